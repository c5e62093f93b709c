//! One call, as a run of this same program.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::tools::Call;
use crate::cli::output::printer::PROGRESS_MARK;
use crate::error::{Error, Result};

/// Some clients give up on a call that is silent for long.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub struct Ran {
    /// Its JSON report, as it printed it.
    pub report: String,
    /// What it has for a person.
    pub text: String,
}

enum Event {
    Work(String),
    End(Ran),
}

/// When this is dropped, a run that goes on ends as after Ctrl-C: at once, or when its write is whole.
struct Running(Arc<Mutex<Option<Child>>>);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
        {
            interrupt(child);
        }
    }
}

#[cfg(unix)]
fn interrupt(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process};
    let _ = kill_process(Pid::from_child(child), Signal::TERM);
}

/// The write protocol survives a kill too.
#[cfg(not(unix))]
fn interrupt(child: &mut Child) {
    let _ = child.kill();
}

impl Ran {
    pub fn json(&self) -> Option<Value> {
        serde_json::from_str(&self.report).ok()
    }
}

pub async fn run(folder: &Path, call: &Call, context: &RequestContext<RoleServer>) -> Result<Ran> {
    let (sender, mut events) = unbounded_channel();
    let _running = start(folder, call, sender)
        .map_err(|cause| Error::failed(format!("stackmend could not start itself: {cause}")))?;
    let (mut work, mut notices) = (String::new(), 0.0);
    loop {
        let next = tokio::time::timeout(HEARTBEAT, events.recv());
        match context.ct.run_until_cancelled(next).await {
            Some(Ok(Some(Event::End(ran)))) => return Ok(ran),
            Some(Ok(Some(Event::Work(what)))) => work = what,
            Some(Err(_)) => {}
            Some(Ok(None)) | None => return Err(Error::refused("cancelled")),
        }
        if let Some(token) = context.meta.get_progress_token() {
            notices += 1.0;
            let notice = ProgressNotificationParam::new(token, notices).with_message(&work);
            let _ = context.peer.notify_progress(notice).await;
        }
    }
}

fn start(folder: &Path, call: &Call, events: UnboundedSender<Event>) -> std::io::Result<Running> {
    let mut child = Command::new(std::env::current_exe()?)
        .args([&call.command, "--json", "--served", "--color=never"])
        .args(&call.args)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let running = Running(Arc::new(Mutex::new(Some(child))));
    let (child, input) = (
        Arc::clone(&running.0),
        call.input.clone().unwrap_or_default(),
    );
    let reader = std::thread::Builder::new().spawn(move || {
        let _ = stdin.map(|mut pipe| pipe.write_all(input.as_bytes()));
        let mut report = String::new();
        let _ = stdout.map(|mut pipe| pipe.read_to_string(&mut report));
        report
    })?;
    std::thread::Builder::new().spawn(move || {
        let mut text = String::new();
        let lines = stderr
            .into_iter()
            .flat_map(|pipe| BufReader::new(pipe).lines());
        for line in lines.map_while(std::result::Result::ok) {
            match line.strip_prefix(PROGRESS_MARK) {
                Some(what) => drop(events.send(Event::Work(what.to_owned()))),
                None => text += &(line + "\n"),
            }
        }
        let report = reader.join().unwrap_or_default();
        // It is taken first, so that no signal goes to a process id that is free again.
        let ended = child.lock().unwrap_or_else(PoisonError::into_inner).take();
        let _ = ended.map(|mut it| it.wait());
        let _ = events.send(Event::End(Ran { report, text }));
    })?;
    Ok(running)
}

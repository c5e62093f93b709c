//! A plugin's process, with all that it starts. None of them outlives this one.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use super::launch::Launch;
use crate::words::one_line;

/// A plugin that prints or logs more than this is given up.
const MOST_OUTPUT: usize = 64 << 20;
const LONGEST_LINE: u64 = 2000;
const MOST_WARNINGS: usize = 10_000;

/// What a plugin has printed and logged. Only what can explain a failure is kept.
#[derive(Default)]
pub struct Utterances {
    bytes: AtomicUsize,
    /// The line that a panic starts with, or else the last.
    last_words: Mutex<String>,
    /// Each with the URN that it is about, or none.
    warnings: Mutex<Vec<(String, String)>>,
}

impl Utterances {
    pub fn count(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn is_flood(&self) -> bool {
        self.bytes.load(Ordering::Relaxed) > MOST_OUTPUT
    }

    pub fn last_words(&self) -> String {
        self.last_words
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn add_warning(&self, urn: String, message: String) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.len() < MOST_WARNINGS {
            warnings.push((urn, message));
        }
    }

    pub fn warnings_so_far(&self) -> usize {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .len()
    }

    /// The first of the warnings after the first `earlier` that may be about `urn`.
    pub fn warning_since(&self, earlier: usize, urn: &str) -> Option<String> {
        let warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        let own = warnings
            .iter()
            .skip(earlier)
            .find(|(about, _)| about.is_empty() || about == urn);
        own.map(|(_, message)| one_line(message))
    }

    /// Reads `stream` to its end, or until it floods. `on_line` gets each line.
    fn drain(&self, stream: impl Read, mut on_line: impl FnMut(&str)) {
        let mut reader = BufReader::new(stream);
        let mut line = Vec::new();
        let mut starts_line = true;
        while !self.is_flood()
            && reader
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|read| read > 0)
        {
            self.count(line.len());
            // A line that is cut might end in half a secret, which no mask would know.
            let ends_line = line.ends_with(b"\n");
            if starts_line && ends_line {
                on_line(String::from_utf8_lossy(&line).trim());
            }
            starts_line = ends_line;
            line.clear();
        }
    }

    fn note_error_line(&self, line: &str) {
        let mut last = self
            .last_words
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if !line.is_empty() && !last.starts_with("panic") {
            line.clone_into(&mut last);
        }
    }
}

pub struct PluginProcess {
    child: Child,
    group: ProcessGroup,
    /// The first line of its output, which is its port.
    pub first_line: Mutex<Receiver<String>>,
}

impl PluginProcess {
    pub fn start(
        launch: &Launch,
        engine_address: &str,
        said: &Arc<Utterances>,
    ) -> io::Result<Self> {
        let group = ProcessGroup::new()?;
        let mut command = Command::new(&launch.program);
        command
            .arg(engine_address)
            .current_dir(&launch.folder)
            .envs(launch.variables.iter().cloned());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        group.admit(&mut command);
        let (sender, first_line) = mpsc::channel();
        let mut process = Self {
            child: command.spawn()?,
            group,
            first_line: Mutex::new(first_line),
        };
        if let Some(stdout) = process.child.stdout.take() {
            let said = Arc::clone(said);
            let mut sender = Some(sender);
            std::thread::Builder::new().spawn(move || {
                said.drain(stdout, |line| {
                    if let Some(sender) = sender.take() {
                        let _ = sender.send(line.to_owned());
                    }
                });
            })?;
        }
        if let Some(stderr) = process.child.stderr.take() {
            let said = Arc::clone(said);
            std::thread::Builder::new()
                .spawn(move || said.drain(stderr, |line| said.note_error_line(line)))?;
        }
        Ok(process)
    }
}

impl Drop for PluginProcess {
    fn drop(&mut self) {
        self.group.end();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A process group, led by a shell that kills it when its input ends. That input is a pipe from this
/// process, so it ends however this process does.
#[cfg(unix)]
struct ProcessGroup(Child);

#[cfg(unix)]
impl ProcessGroup {
    fn new() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader
            .args([
                "-c",
                "trap '' HUP INT TERM TTIN TTOU; read -r _; kill -s KILL 0",
            ])
            .process_group(0);
        leader
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }

    fn admit(&self, command: &mut Command) {
        use std::os::unix::process::CommandExt;
        command.process_group(self.0.id().cast_signed());
    }

    /// Waiting closes the pipe.
    fn end(&mut self) {
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.end();
    }
}

/// Here only the plugin itself is ended. The console sends Ctrl-C to the others.
#[cfg(not(unix))]
struct ProcessGroup;

#[cfg(not(unix))]
impl ProcessGroup {
    fn new() -> io::Result<Self> {
        Ok(Self)
    }

    fn admit(&self, _: &mut Command) {}

    fn end(&mut self) {}
}

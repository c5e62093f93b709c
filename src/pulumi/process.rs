//! What a run of another program needs: a wait that a signal may cut short, and a folder of its own.

use std::io;
use std::process::{Child, Output};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::interrupt::{POLL, is_interrupted};

/// A cancelled CI job is killed some seconds after its signal, and a rollback must fit in before that.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Halt {
    Ask,
    Kill,
}

/// The child's output; or `None` if a signal came, and then the child is stopped.
pub fn output_unless_interrupted(child: Child) -> io::Result<Option<Output>> {
    let id = child.id();
    let (sender, receiver) = mpsc::channel();
    // Not joined: a provider that outlives Pulumi keeps the pipes open.
    std::thread::Builder::new().spawn(move || sender.send(child.wait_with_output()))?;
    while !is_interrupted() {
        match receiver.recv_timeout(POLL) {
            Ok(output) => return output.map(Some),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
    for how in [Halt::Ask, Halt::Kill] {
        stop(id, how);
        if receiver.recv_timeout(TIME_TO_STOP).is_ok() {
            break;
        }
    }
    Ok(None)
}

#[cfg(unix)]
fn stop(id: u32, how: Halt) {
    use rustix::process::{Pid, Signal, kill_process};
    let signal = match how {
        Halt::Ask => Signal::INT,
        Halt::Kill => Signal::KILL,
    };
    if let Some(pid) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process(pid, signal);
    }
}

/// The console sends Ctrl-C to the child too.
#[cfg(not(unix))]
fn stop(_: u32, _: Halt) {}

/// Pulumi and editors write their files for all to read, so the folder must keep others out.
pub fn private_folder() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let made = builder.prefix("stackmend-").tempdir();
    made.map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))
}

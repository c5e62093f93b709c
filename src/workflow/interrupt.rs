//! What Ctrl-C does: end the process, or wait until the command can say how things stand.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::error::{Error, Result};

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Notes a signal. Returns whether the process should end at once.
pub fn note_signal() -> bool {
    !INTERRUPTED.swap(true, SeqCst) && DEFERRALS.load(SeqCst) == 0
}

/// Runs `work` to its end through a Ctrl-C, which still reaches Pulumi or the prompt.
pub fn defer_interrupts<T>(work: impl FnOnce() -> T) -> T {
    DEFERRALS.fetch_add(1, SeqCst);
    let done = work();
    DEFERRALS.fetch_sub(1, SeqCst);
    done
}

/// Marks the run as cancelled, which also keeps a signal that is still on its way from ending it.
pub fn cancelled() -> Error {
    INTERRUPTED.store(true, SeqCst);
    Error::refused("cancelled; nothing was written").hint("Run the command again to start over.")
}

/// Refuses to start anything new after a Ctrl-C.
pub fn check_interrupted() -> Result<()> {
    if INTERRUPTED.load(SeqCst) {
        Err(cancelled())
    } else {
        Ok(())
    }
}

//! What Ctrl-C, SIGTERM and SIGHUP do: end the process, or wait until the command can say how things stand.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How long a command gets to print its own last words.
const GRACE: Duration = Duration::from_secs(1);

/// How often work that waits looks for a signal.
pub const POLL: Duration = Duration::from_millis(20);

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static DECLINED: AtomicBool = AtomicBool::new(false);
static HAS_LAST_WORDS: AtomicBool = AtomicBool::new(false);
static HAS_WRITTEN: AtomicBool = AtomicBool::new(false);

/// While one is alive, no signal ends the process.
pub struct Deferral(());

impl Deferral {
    /// Refuses if a signal came first. The handler sets its flag and then reads the count, and this
    /// does the reverse, so one of the two always sees the other.
    pub fn start() -> Result<Self> {
        expect_last_words();
        DEFERRALS.fetch_add(1, SeqCst);
        let deferral = Self(());
        check_interrupted()?;
        Ok(deferral)
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}

/// From now on, a signal leaves the command a moment to end by itself.
pub fn expect_last_words() {
    HAS_LAST_WORDS.store(true, SeqCst);
}

/// Notes a signal, and returns when the process may be ended.
pub fn await_safe_moment() {
    INTERRUPTED.store(true, SeqCst);
    let mut idle_since = Instant::now();
    while HAS_LAST_WORDS.load(SeqCst) && idle_since.elapsed() < GRACE {
        std::thread::sleep(POLL);
        if DEFERRALS.load(SeqCst) > 0 {
            idle_since = Instant::now();
        }
    }
}

pub fn note_write() {
    HAS_WRITTEN.store(true, SeqCst);
}

/// Whether this run has put an edit on record.
pub fn has_written() -> bool {
    HAS_WRITTEN.load(SeqCst)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Whether a signal cut the run short. Ctrl-C at a question is an answer, and does not count.
pub fn is_ended_by_signal() -> bool {
    is_interrupted() && !DECLINED.load(SeqCst)
}

/// Marks the run as cancelled by the user's answer to a question.
pub fn declined() -> Error {
    DECLINED.store(true, SeqCst);
    cancelled()
}

/// Marks the run as cancelled.
pub fn cancelled() -> Error {
    INTERRUPTED.store(true, SeqCst);
    Error::refused("cancelled; nothing was written").hint("Run the command again to start over.")
}

/// Refuses to start anything new after a signal.
pub fn check_interrupted() -> Result<()> {
    if is_interrupted() {
        Err(cancelled())
    } else {
        Ok(())
    }
}

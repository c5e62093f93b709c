//! Ending the process after a signal, with the terminal as it was found.

use crate::cli::output::printer::{Printer, account_for_sst};
use crate::cli::output::view::Exit;
use crate::cli::terminal;
use crate::error::Error;
use crate::interrupt::{await_safe_moment, cancelled, has_written, is_ended_by_signal};

pub const INTERRUPTED: u8 = 130;

/// A run that stopped for a signal says so, also where it had the time to end by itself. One that is
/// done, or partly done, keeps the code that tells of its write.
pub fn exit_code(exit: Exit) -> u8 {
    if exit == Exit::Refused && is_ended_by_signal() {
        INTERRUPTED
    } else {
        exit as u8
    }
}

pub fn handle() {
    let restore_terminal = remember_terminal();
    // Without the handler a signal is a kill, which the write protocol also survives.
    let _ = ctrlc::set_handler(move || {
        await_safe_moment();
        restore_terminal();
        let term = terminal::for_questions();
        if term.is_term() {
            let _ = term.clear_line().and(term.show_cursor());
        }
        let error = if has_written() {
            Error::failed("interrupted after a write")
                .hint("`stackmend history STATE` shows what was written.")
        } else {
            cancelled()
        };
        Printer::default().fail(error);
        account_for_sst();
        std::process::exit(INTERRUPTED.into());
    });
}

/// A prompt turns the echo off while it waits for a key.
#[cfg(unix)]
fn remember_terminal() -> impl Fn() + Send {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    let remembered = terminal::open_own().and_then(|own| Some((tcgetattr(&own).ok()?, own)));
    move || {
        // A process in the background would be stopped for touching the terminal.
        if let Some((settings, own)) = &remembered
            && rustix::termios::tcgetpgrp(own) == Ok(rustix::process::getpgrp())
        {
            let _ = tcsetattr(own, OptionalActions::Now, settings);
        }
    }
}

#[cfg(not(unix))]
fn remember_terminal() -> impl Fn() + Send {
    || {}
}

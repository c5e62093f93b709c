//! Ending the process after a signal, with the terminal as it was found.

use dialoguer::console::Term;

use crate::cli::output::printer::Printer;
use crate::error::Error;
use crate::interrupt::{await_safe_moment, cancelled, has_written};

const INTERRUPTED: i32 = 130;

pub fn handle() {
    let restore_terminal = remember_terminal();
    // Without the handler a signal is a kill, which the write protocol also survives.
    let _ = ctrlc::set_handler(move || {
        await_safe_moment();
        restore_terminal();
        let term = Term::stderr();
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
        std::process::exit(INTERRUPTED);
    });
}

/// A prompt turns the echo off while it waits for a key.
#[cfg(unix)]
fn remember_terminal() -> impl Fn() + Send {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    let settings = tcgetattr(std::io::stdin()).ok();
    move || {
        // A process in the background would be stopped for touching the terminal.
        let is_in_front =
            rustix::termios::tcgetpgrp(std::io::stdin()) == Ok(rustix::process::getpgrp());
        if is_in_front && let Some(settings) = &settings {
            let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, settings);
        }
    }
}

#[cfg(not(unix))]
fn remember_terminal() -> impl Fn() + Send {
    || {}
}

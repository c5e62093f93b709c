//! Colour, width, progress and Ctrl-C.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Once, mpsc};
use std::time::Duration;

use dialoguer::console::{self, Term};
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::parallel;

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);
const WIDEST: usize = 110;

static SHOWING: AtomicBool = AtomicBool::new(false);
static SHIELDS: AtomicUsize = AtomicUsize::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn use_color(choice: clap::ColorChoice) {
    let (own, on) = match choice {
        clap::ColorChoice::Auto => return,
        clap::ColorChoice::Always => (anstream::ColorChoice::Always, true),
        clap::ColorChoice::Never => (anstream::ColorChoice::Never, false),
    };
    own.write_global();
    console::set_colors_enabled_stderr(on);
}

/// The width to wrap prose at; `None` where the stream is no terminal, so that a line stays a line.
pub fn width(stderr: bool) -> Option<usize> {
    let term = if stderr {
        Term::stderr()
    } else {
        Term::stdout()
    };
    term.is_term()
        .then(|| usize::from(term.size().1).clamp(40, WIDEST))
}

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Runs `work`, with a spinner if it takes a while. Within other such work it shows nothing.
pub fn working<T>(what: &str, work: impl FnOnce() -> T) -> T {
    with_progress("{spinner} {msg} ({elapsed})", what, 0, |_| work())
}

/// Maps `work` over `items`, `jobs` at a time, with a progress bar for more than one.
pub fn each<T: Sync, R: Send>(
    what: &str,
    jobs: u8,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    with_progress(
        "{spinner} {msg} [{bar:24}] {pos}/{len} ({elapsed})",
        what,
        items.len() as u64,
        |bar| {
            parallel::jobs(jobs.into(), items, |item| {
                let done = work(item);
                bar.inc(1);
                done
            })
        },
    )
}

fn with_progress<T>(
    template: &str,
    what: &str,
    length: u64,
    work: impl FnOnce(&ProgressBar) -> T,
) -> T {
    let bar = ProgressBar::hidden();
    if !std::io::stderr().is_terminal() || SHOWING.swap(true, SeqCst) {
        return work(&bar);
    }
    bar.set_style(
        ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_spinner())
            .progress_chars("=> "),
    );
    bar.set_length(length);
    bar.set_message(super::output::doc::escape(what).into_owned());
    let (finish, finished) = mpsc::channel::<()>();
    let shown = bar.clone();
    let animate = move || {
        if finished.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            shown.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            while finished.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                shown.tick();
            }
        }
        shown.finish_and_clear();
    };
    let run = || {
        let _finish = finish;
        work(&bar)
    };
    let (done, ()) = parallel::both(run, animate);
    SHOWING.store(false, SeqCst);
    done
}

/// Runs `work` to its end through a Ctrl-C, which still reaches Pulumi or the prompt, so that the
/// command can say how things stand.
pub fn shielded<T>(work: impl FnOnce() -> T) -> T {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without the handler Ctrl-C is a kill, which the write protocol also survives.
        let _ = ctrlc::set_handler(|| {
            if !INTERRUPTED.swap(true, SeqCst) && SHIELDS.load(SeqCst) == 0 {
                let _ = Term::stderr().show_cursor();
                std::process::exit(130);
            }
        });
    });
    SHIELDS.fetch_add(1, SeqCst);
    let done = work();
    SHIELDS.fetch_sub(1, SeqCst);
    done
}

/// Marks the run as cancelled, which also keeps a signal that is still on its way from ending it.
pub fn cancelled() -> Error {
    INTERRUPTED.store(true, SeqCst);
    Error::refused("cancelled; nothing was written").hint("Run the command again to start over.")
}

/// Refuses to start anything new after a Ctrl-C.
pub fn go_on() -> Result<()> {
    if INTERRUPTED.load(SeqCst) {
        Err(cancelled())
    } else {
        Ok(())
    }
}

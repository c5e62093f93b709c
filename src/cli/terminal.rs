//! The terminal: colour, width, progress, and whether anyone can be asked.

use std::env;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{LazyLock, OnceLock, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use dialoguer::console::{self, Term};
use indicatif::{ProgressBar, ProgressStyle};

use crate::words::escape;

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);
const WIDEST: usize = 110;

static SHOWING: AtomicBool = AtomicBool::new(false);
/// The terminal, once it is reached past the standard streams.
static OWN: OnceLock<Term> = OnceLock::new();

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

/// Whether this is the program that `pulumi plugin install tool` has put in place.
pub fn is_pulumi_plugin() -> bool {
    static IS_PLUGIN: LazyLock<bool> = LazyLock::new(|| {
        let mut names = env::args_os()
            .take(1)
            .map(PathBuf::from)
            .chain(env::current_exe());
        names.any(|path| {
            path.file_stem()
                .is_some_and(|name| name == "pulumi-tool-stackmend")
        })
    });
    *IS_PLUGIN
}

pub fn can_ask() -> bool {
    OWN.get().is_some() || (std::io::stdin().is_terminal() && std::io::stderr().is_terminal())
}

/// Where the questions are shown.
pub fn for_questions() -> Term {
    OWN.get().cloned().unwrap_or_else(Term::stderr)
}

/// The process's own terminal, whatever its standard streams are.
#[cfg(unix)]
pub fn open_own() -> Option<std::fs::File> {
    let mut options = std::fs::File::options();
    options.read(true).write(true).open("/dev/tty").ok()
}

/// Lets questions go to the terminal itself, where a standard stream is a pipe. That is only for a
/// command which is all questions: a script that runs another must be refused, and not kept waiting.
#[cfg(unix)]
pub fn reach_past_pipes() {
    let is_in_front =
        |own: &std::fs::File| rustix::termios::tcgetpgrp(own) == Ok(rustix::process::getpgrp());
    if !can_ask()
        && let Some(own) = open_own().filter(is_in_front)
        && let Ok(keys) = own.try_clone()
    {
        OWN.get_or_init(|| Term::read_write_pair(keys, own));
    }
}

#[cfg(not(unix))]
pub fn reach_past_pipes() {}

/// Shows progress until it is dropped, if that takes a while. Within another it shows nothing.
pub struct Spinner {
    bar: ProgressBar,
    animation: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Spinner {
    pub fn start(template: &str, what: &str) -> Self {
        let bar = ProgressBar::hidden();
        if !std::io::stderr().is_terminal() || SHOWING.swap(true, SeqCst) {
            return Self {
                bar,
                animation: None,
            };
        }
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        bar.set_style(style.progress_chars("=> "));
        bar.set_message(escape(what).into_owned());
        let (stop, stopped) = mpsc::channel::<()>();
        let shown = bar.clone();
        let animate = move || {
            if stopped.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                shown.set_draw_target(indicatif::ProgressDrawTarget::stderr());
                while stopped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                    shown.tick();
                }
            }
            shown.finish_and_clear();
        };
        let thread = std::thread::Builder::new().spawn(animate).ok();
        Self {
            bar,
            animation: thread.map(|thread| (stop, thread)),
        }
    }

    /// A bar of `total` steps.
    pub fn counting(what: &str, total: usize) -> Self {
        let spinner = Self::start("{spinner} {msg} [{bar:24}] {pos}/{len} ({elapsed})", what);
        spinner.bar.set_length(total as u64);
        spinner
    }

    pub fn count_one(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.animation.take() {
            drop(stop);
            let _ = thread.join();
            SHOWING.store(false, SeqCst);
        }
    }
}

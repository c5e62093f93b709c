//! The terminal, as the workflows reach it.

use std::any::Any;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::output::printer::{note_on_stderr, note_progress};
use super::output::{dialect, mask};
use super::prompt;
use super::terminal::{self, Spinner};
use crate::error::Result;
use crate::state::read::container::CheckpointFate;
use crate::workflow::context::{Console, Context, Provenance};

struct Terminal;

static STORED_CODE_ALLOWED: AtomicBool = AtomicBool::new(false);
/// One command may start the same programs several times, and says so once.
static ANNOUNCED: Mutex<BTreeSet<(String, Vec<String>)>> = Mutex::new(BTreeSet::new());

pub fn allow_stored_code() {
    STORED_CODE_ALLOWED.store(true, Ordering::Relaxed);
}

pub fn context(backup_dir: Option<&Path>) -> Context<'_> {
    Context {
        console: &Terminal,
        backup_dir,
        checkpoints: CheckpointFate::Converted,
    }
}

impl Console for Terminal {
    fn start_work(&self, what: &str) -> Box<dyn Any> {
        note_progress(what);
        Box::new(Spinner::start("{spinner} {msg} ({elapsed})", what))
    }

    fn start_count(&self, what: &str, total: usize) -> Box<dyn Fn() + Sync> {
        note_progress(what);
        let spinner = Spinner::counting(what, total);
        Box::new(move || spinner.count_one())
    }

    fn keep_secret(&self, secrets: Vec<String>) {
        mask::learn(secrets);
    }

    fn note_provenance(&self, provenance: Provenance) {
        dialect::learn(provenance);
    }

    fn announce(&self, what: &str, items: &[String]) {
        let mut announced = ANNOUNCED.lock().unwrap_or_else(PoisonError::into_inner);
        if !announced.insert((what.to_owned(), items.to_vec())) {
            return;
        }
        note_on_stderr(what.to_owned());
        for item in items {
            note_on_stderr(format!("- {item}"));
        }
    }

    fn can_ask(&self) -> bool {
        terminal::can_ask()
    }

    fn may_run_stored_code(&self) -> bool {
        STORED_CODE_ALLOWED.load(Ordering::Relaxed)
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        prompt::confirm(question)
    }

    fn choose(&self, question: &str, answers: &[String], default: usize) -> Result<usize> {
        prompt::select(question, answers, default)
    }

    fn open_editor(&self, file: &Path) -> Result<()> {
        super::editor::open(file)
    }

    fn send_state(&self, pieces: &[&[u8]]) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 18, io::stdout().lock());
        for piece in pieces {
            out.write_all(piece)?;
        }
        out.flush()
    }
}

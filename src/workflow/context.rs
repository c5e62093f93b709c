//! What a workflow needs of whoever runs it.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::parallel;
use crate::recipe::params::Values;
use crate::state::State;
use crate::state::read::container::CheckpointFate;
use crate::state::secret_texts::list_new_secrets;
use crate::state::secret_texts::{list_secrets, list_unmarked_passwords, without_names};

/// Where a state or a log comes from, as far as that decides which commands its owner has.
pub struct Provenance {
    pub is_of_sst: bool,
    pub stack: Option<String>,
    /// A state's file.
    pub file: Option<PathBuf>,
}

/// The user's terminal.
pub trait Console: Sync {
    /// Shows that `what` is under way, until the result is dropped.
    fn start_work(&self, what: &str) -> Box<dyn Any>;
    /// The same for `total` pieces of work. The result is to be called after each.
    fn start_count(&self, what: &str, total: usize) -> Box<dyn Fn() + Sync>;

    /// From now on, nothing that is shown may hold one of `secrets`.
    fn keep_secret(&self, secrets: Vec<String>);
    /// From now on, the commands that are shown must suit `provenance`.
    fn note_provenance(&self, provenance: Provenance);

    /// Says at once what is about to be done, and to what.
    fn announce(&self, what: &str, items: &[String]);
    fn can_ask(&self) -> bool;
    /// Whether the user lets the code that a state holds be run.
    fn may_run_stored_code(&self) -> bool;
    fn confirm(&self, question: &str) -> Result<bool>;
    /// The position of the answer that was picked.
    fn choose(&self, question: &str, answers: &[String], default: usize) -> Result<usize>;
    /// Returns when the user has left their editor.
    fn open_editor(&self, file: &Path) -> Result<()>;
    /// Writes a state to standard output.
    fn send_state(&self, pieces: &[&[u8]]) -> io::Result<()>;
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub console: &'a dyn Console,
    /// In place of `.stackmend`.
    pub backup_dir: Option<&'a Path>,
    pub checkpoints: CheckpointFate,
}

impl Context<'_> {
    pub fn with_spinner<T>(&self, what: &str, work: impl FnOnce() -> T) -> T {
        let _spinner = self.console.start_work(what);
        work()
    }

    /// Maps `work` over `items`, `jobs` at a time, with a progress bar for more than one.
    pub fn each<T: Sync, R: Send>(
        &self,
        what: &str,
        jobs: u8,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        if items.len() < 2 {
            return items.iter().map(work).collect();
        }
        let count_one = self.console.start_count(what, items.len());
        parallel::jobs(jobs.into(), items, |item| {
            let done = work(item);
            count_one();
            done
        })
    }

    /// Tells the report's mask of the secrets of `state`, and of the passphrase that opens them.
    pub fn note_secrets(&self, state: &State) {
        let passphrase = state
            .keys
            .passphrase
            .as_ref()
            .filter(|_| !state.is_redacted())
            .map(|phrase| phrase.reveal().to_owned());
        let mut given = list_unmarked_passwords(state);
        given.extend(passphrase);
        self.console.keep_secret(list_secrets(&[state], given));
    }

    /// The same for what a provider returned as secrets, when it was asked about `state`.
    pub fn note_read_secrets(&self, secrets: Vec<String>, state: &State) {
        self.console
            .keep_secret(without_names(secrets, state.resources.iter(), &state.keys));
    }

    pub fn note_new_secrets(&self, before: &State, after: &State) {
        self.console.keep_secret(list_new_secrets(before, after));
    }

    /// The same for the secret ones among the values of parameters.
    pub fn note_values(&self, values: &Values) {
        let secret = values.values().filter(|value| value.secret);
        self.console
            .keep_secret(secret.map(|value| value.text.clone()).collect());
    }
}

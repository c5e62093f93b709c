//! What a workflow needs of whoever runs it.

use std::any::Any;
use std::io;
use std::path::Path;

use crate::error::Result;

/// The user's terminal.
pub trait Console: Sync {
    /// Shows that `what` is under way, until the result is dropped.
    fn start_work(&self, what: &str) -> Box<dyn Any>;
    fn can_ask(&self) -> bool;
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
}

impl Context<'_> {
    pub fn with_spinner<T>(&self, what: &str, work: impl FnOnce() -> T) -> T {
        let _spinner = self.console.start_work(what);
        work()
    }
}

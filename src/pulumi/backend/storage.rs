//! What can be asked of the place where a backend keeps its objects.

use std::collections::HashMap;

use crate::error::Result;
use crate::parallel;

const READS_AT_ONCE: usize = 8;
/// Where each read is a run of a program, older records than this many are not read.
const MOST_READ_SINGLY: usize = 100;

pub trait Storage: Send + Sync {
    /// The names of the objects straight in `folder`, which ends in a slash. There are none if it is not there.
    fn list(&self, folder: &str) -> Result<Vec<String>>;

    fn read(&self, key: &str) -> Result<Vec<u8>>;

    /// The updates' records in `folder`, whose `names` stand the oldest first. One that cannot be read is left out.
    fn read_records(&self, folder: &str, names: &[String]) -> Result<HashMap<String, Vec<u8>>> {
        let newest = &names[names.len().saturating_sub(MOST_READ_SINGLY)..];
        let read =
            |name: &String| Some((name.clone(), self.read(&format!("{folder}{name}")).ok()?));
        Ok(parallel::jobs(READS_AT_ONCE, newest, read)
            .into_iter()
            .flatten()
            .collect())
    }
}

/// The names of those `keys` that are straight in `folder`.
pub fn names_in(folder: &str, keys: impl IntoIterator<Item = String>) -> Vec<String> {
    let names = keys
        .into_iter()
        .filter_map(|key| Some(key.strip_prefix(folder)?.to_owned()));
    names
        .filter(|name| !name.is_empty() && !name.contains('/'))
        .collect()
}

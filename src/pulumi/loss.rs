//! A stack that Pulumi cannot export, since its checkpoint is damaged or gone.

use std::fmt;
use std::path::Path;

use super::backend::{Backend, CHECKPOINTS, stem};
use super::identity::StackIdentity;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES};

/// What a lost stack is taken to hold, so that its restore is a plan like any other. It is never imported.
pub const NOTHING: &str = "{\"version\": 3, \"deployment\": {}, \"lost\": true}\n";

pub struct Loss {
    pub identity: StackIdentity,
    pub backend: Backend,
    /// The checkpoint's key, or the one that it would have.
    pub key: String,
    /// `None` if there is no checkpoint, and so no stack.
    pub damaged: Option<Vec<u8>>,
    /// The key and the bytes of the write before it, which any import overwrites.
    pub previous: Option<(String, Vec<u8>)>,
    /// The keys of the copies that Pulumi made after each update, the newest first.
    pub backups: Vec<String>,
}

impl Loss {
    /// `None` if its checkpoint is sound, or if nothing shows that there ever was one.
    pub fn of(mut identity: StackIdentity, cwd: Option<&Path>) -> Result<Option<Self>> {
        let Some(backend) = Backend::of(&identity, cwd)? else {
            return Ok(None);
        };
        let (folder, names) = backend.checkpoints()?;
        // Its journal goes by the name that Pulumi gives a stack which it finds.
        if folder != CHECKPOINTS && identity.full_name.split('/').count() == 2 {
            identity.full_name.insert_str(0, "organization/");
        }
        let read = |ending: &str| {
            let is_own =
                |name: &&String| name.strip_suffix(ending).and_then(stem) == Some(&backend.stack);
            let key = names
                .iter()
                .find(is_own)
                .map(|name| format!("{folder}{name}"));
            key.map(|key| Ok::<_, Error>((key.clone(), backend.storage.read(&key)?)))
                .transpose()
        };
        let (key, damaged) = read("")?.unzip();
        if damaged.clone().is_some_and(is_json) {
            return Ok(None);
        }
        let (previous, backups) = (read(".bak")?, backups(&backend)?);
        let has_trace = damaged.is_some() || previous.is_some() || !backups.is_empty();
        Ok(has_trace.then(|| Self {
            identity,
            key: key.unwrap_or(format!("{folder}{}.json", backend.stack)),
            backend,
            damaged,
            previous,
            backups,
        }))
    }

    /// A sentence.
    pub fn description(&self) -> String {
        let key = &self.key;
        match self.damaged.as_ref().map(Vec::len) {
            None => {
                format!("The backend has no `{key}`: it was deleted, or the stack was removed.")
            }
            Some(0) => format!("The backend's `{key}` is empty."),
            Some(bytes) => {
                format!("The backend's `{key}` has {bytes} bytes, which are cut short or garbled.")
            }
        }
    }

    /// The objects that an import or a new stack would overwrite, by their keys.
    pub fn at_risk(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let damaged = self
            .damaged
            .iter()
            .map(|bytes| (self.key.as_str(), bytes.as_slice()));
        damaged.chain(
            self.previous
                .iter()
                .map(|(key, bytes)| (key.as_str(), bytes.as_slice())),
        )
    }

    pub fn nothing() -> Result<State> {
        State::from_bytes(NOTHING.as_bytes().to_vec())
    }
}

/// Its URL may hold a password.
impl fmt::Debug for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description())
    }
}

/// Whole JSON that Pulumi refuses may be newer than every copy, so it is never taken for lost.
fn is_json(bytes: Vec<u8>) -> bool {
    let input = Input::decode(bytes, MAX_STATE_BYTES);
    input.is_ok_and(|it| serde_json::from_str::<serde::de::IgnoredAny>(&it.text).is_ok())
}

fn backups(backend: &Backend) -> Result<Vec<String>> {
    let (folder, names) = backend.own("backups")?;
    // A compressed one is `STACK.json.TIME.gz`.
    let timed = names
        .into_iter()
        .filter(|name| !name.ends_with(".attrs"))
        .filter_map(|name| {
            let time = name
                .rsplit('.')
                .find_map(|part| part.parse::<i128>().ok())?;
            Some((time, format!("{folder}{name}")))
        });
    let mut timed: Vec<(i128, String)> = timed.collect();
    timed.sort();
    Ok(timed.into_iter().rev().map(|(_, key)| key).collect())
}

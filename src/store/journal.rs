//! The journal: one JSON line for each edit, before it is made, and one when it is known to be made.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use super::backups::Original;
use super::disk;
use super::folder::{FaultPoint, JOURNAL_FILE, Store};
use super::history::{Entry, History};
use super::receipt::Intent;
use crate::error::{Error, Result};
use crate::interrupt::note_write;
use crate::store::Receipt;
use crate::store::backups::Unnamed;
use crate::store::receipt::{EditDetails, Saved};

const VERSION: u64 = 1;

/// A line of format version 1. Released files hold it: add optional fields only.
#[derive(Serialize, Deserialize)]
struct Line {
    version: u64,
    subject: String,
    /// A stack's subject goes by where its backend is. Without this, it goes by how the URL was spelled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    by_place: bool,
    id: u64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Edit {
        time: String,
        command: String,
        recipes: Vec<String>,
        input: String,
        before: Option<String>,
        after: String,
        restores: Option<u64>,
        plaintext: Vec<String>,
        /// For a live stack: the hash of what is imported, in a form that the import does not change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        meaning: Option<String>,
        #[serde(flatten)]
        about: Box<EditDetails>,
    },
    /// The write took place. For a live stack, `result` is the export that followed.
    Done { result: Option<String> },
    /// The write is known not to have taken place.
    Failed,
    /// The backups of this entry and all earlier ones may be deleted.
    Released,
}

/// An edit that is ready to be made.
pub(super) struct Announcement<'a> {
    pub input: Original<'a>,
    /// What the edit replaces, if anything.
    pub before: Option<Original<'a>>,
    /// The hash of what is written.
    pub after: String,
    pub meaning: Option<String>,
    pub backups: Vec<Unnamed<'a>>,
}

impl Store {
    /// The subject's entries. `current` is the hash of what it holds now, which settles whether
    /// a run that was killed got as far as its write.
    pub fn history(&self, current: Option<&str>) -> Result<History> {
        let mut history = self.journal()?;
        history
            .entries
            .retain(|entry| entry.subject == self.subject);
        let mut next = current.map(str::to_owned);
        for entry in history.entries.iter_mut().rev() {
            let unchanged = next == entry.before && next.as_ref() != Some(&entry.after);
            entry.landed = entry.landed.or(Some(!unchanged));
            next.clone_from(&entry.before);
        }
        Ok(history)
    }

    /// The entries of every subject.
    pub(super) fn journal(&self) -> Result<History> {
        let path = self.folder.join(JOURNAL_FILE);
        let bytes = match std::fs::read(&path) {
            Err(cause)
                if matches!(
                    cause.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Vec::new()
            }
            read => read.map_err(|cause| Error::io("read", &path, cause))?,
        };
        let mut reader = Reader::default();
        for (at, text) in bytes
            .split(|byte| *byte == b'\n')
            .enumerate()
            .filter(|(_, text)| !text.trim_ascii().is_empty())
        {
            let value: serde_json::Value = serde_json::from_slice(text).unwrap_or_default();
            if value["version"]
                .as_u64()
                .is_some_and(|version| version > VERSION)
            {
                return Err(Error::failed(format!(
                    "{}, line {}: a newer stackmend wrote this journal",
                    path.display(),
                    at + 1
                ))
                .hint("Upgrade stackmend, or use another --backup-dir."));
            }
            match serde_json::from_value(value).ok().filter(is_sound) {
                Some(line) if self.former_subjects.contains(&line.subject) => reader.take(Line {
                    subject: self.subject.clone(),
                    ..line
                }),
                Some(line) => reader.take(line),
                None => reader.history.torn.push(at + 1),
            }
        }
        Ok(reader.finish())
    }

    /// Records, durably, an edit that is about to be made, and then names its backups.
    pub(super) fn announce(&self, intent: &Intent, edit: Announcement<'_>) -> Result<Receipt> {
        let Announcement {
            input,
            before,
            after,
            meaning,
            backups,
        } = edit;
        let journal = self.journal()?;
        // A colleague's former subject is not known here, and its numbers must not be used again.
        let is_own = |entry: &&Entry| {
            entry.subject == self.subject
                || (self.login.is_some() && stack_name(&entry.subject) == stack_name(&self.subject))
        };
        let own = journal.entries.iter().filter(is_own);
        let id = own
            .map(|entry| entry.id)
            .max()
            .unwrap_or(0)
            .saturating_add(1);
        let originals = [Some(input), before].into_iter().flatten();
        let is_plaintext = |original: &Original<'_>| original.plaintext || intent.hides_open_value;
        let mut plaintext: Vec<String> = originals
            .filter(is_plaintext)
            .map(|original| original.sha256().to_owned())
            .collect();
        plaintext.dedup();
        let event = Event::Edit {
            time: format!("{:.0}", jiff::Timestamp::now()),
            command: intent.command.name().to_owned(),
            recipes: intent.recipes.clone(),
            input: input.sha256().to_owned(),
            before: before.map(|before| before.sha256().to_owned()),
            after,
            restores: intent.restores,
            plaintext,
            meaning,
            about: Box::new(EditDetails {
                user: self.user(),
                ..intent.about.clone()
            }),
        };
        self.append(FaultPoint::Journal, id, event)?;
        note_write();
        let named: Result<Vec<Saved>> = backups
            .into_iter()
            .map(|backup| self.name_backup(backup))
            .collect();
        let mut backups = named.inspect_err(|_| self.conclude(id, false))?;
        for backup in &mut backups {
            backup.plaintext |= intent.hides_open_value;
        }
        Ok(Receipt {
            id,
            backups,
            mishap: None,
        })
    }

    /// Records how an edit ended. Without this line `history` works it out, so a failure is no error.
    pub(super) fn conclude(&self, id: u64, landed: bool) {
        let event = if landed {
            Event::Done { result: None }
        } else {
            Event::Failed
        };
        let _ = self.append(FaultPoint::Confirm, id, event);
    }

    /// Records that an import took place, and keeps the export that followed it if that can be done.
    pub fn conclude_with(&self, id: u64, read_back: Original<'_>) {
        let Ok(backup) = self.back_up(read_back) else {
            return self.conclude(id, true);
        };
        let result = Some(read_back.sha256().to_owned());
        if self
            .append(FaultPoint::Confirm, id, Event::Done { result })
            .is_ok()
        {
            let _ = self.name_backup(backup);
        }
    }

    pub(super) fn release(&self, id: u64) -> Result<()> {
        self.append(FaultPoint::Journal, id, Event::Released)
    }

    fn append(&self, step: FaultPoint, id: u64, event: Event) -> Result<()> {
        let path = self.folder.join(JOURNAL_FILE);
        let write = || -> io::Result<()> {
            self.fault_point(step)?;
            let mut file = disk::open_private(&path)?;
            let mut last = [b'\n'];
            let is_new = file
                .seek(SeekFrom::End(-1))
                .and_then(|_| file.read_exact(&mut last))
                .is_err();
            let line = serde_json::to_string(&Line {
                version: VERSION,
                subject: self.subject.clone(),
                by_place: stack_name(&self.subject).is_some(),
                id,
                event,
            })?;
            // A torn line is ended first, so that it cannot spoil this one.
            file.write_all(
                format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes(),
            )?;
            file.sync_all()?;
            if is_new {
                disk::sync_folder(&self.folder)
            } else {
                Ok(())
            }
        };
        write().map_err(|cause| Error::io("write", &path, cause))
    }
}

pub(super) fn stack_name(subject: &str) -> Option<&str> {
    subject
        .strip_prefix("stack:")?
        .split_once(':')
        .map(|(_, name)| name)
}

/// A hash becomes a file name, so nothing else may stand in its place.
fn is_sound(line: &Line) -> bool {
    let is_hash =
        |text: &String| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match &line.event {
        Event::Edit {
            input,
            before,
            after,
            ..
        } => [input, after].into_iter().chain(before).all(is_hash),
        Event::Done { result } => result.iter().all(is_hash),
        Event::Failed | Event::Released => true,
    }
}

/// Puts each edit together from its lines.
#[derive(Default)]
struct Reader {
    history: History,
    /// The position of each entry, by its subject and number.
    places: HashMap<(String, u64), usize>,
    /// For each subject, the position of the last entry that is released.
    released: HashMap<String, usize>,
}

impl Reader {
    fn take(&mut self, line: Line) {
        let entries = &mut self.history.entries;
        let key = (line.subject, line.id);
        match (line.event, self.places.get(&key).copied()) {
            (
                Event::Edit {
                    time,
                    command,
                    recipes,
                    input,
                    before,
                    after,
                    restores,
                    plaintext,
                    meaning,
                    about,
                },
                _,
            ) => {
                self.places.insert(key.clone(), entries.len());
                let (subject, id) = key;
                entries.push(Entry {
                    subject,
                    is_keyed_by_spelling: !line.by_place,
                    id,
                    time,
                    command,
                    recipes,
                    input,
                    before,
                    after,
                    restores,
                    plaintext,
                    meaning,
                    about: *about,
                    ..Entry::default()
                });
            }
            (Event::Done { result }, Some(at)) => {
                entries[at].landed = Some(true);
                let entry = &mut entries[at];
                entry
                    .earlier_results
                    .extend(std::mem::replace(&mut entry.result, result));
            }
            (Event::Failed, Some(at)) => entries[at].landed = Some(false),
            (Event::Released, Some(at)) => {
                let last = self.released.entry(key.0).or_default();
                *last = at.max(*last);
            }
            (_, None) => {}
        }
    }

    fn finish(mut self) -> History {
        for (at, entry) in self.history.entries.iter_mut().enumerate() {
            entry.released = self
                .released
                .get(&entry.subject)
                .is_some_and(|last| at <= *last);
        }
        self.history
    }
}

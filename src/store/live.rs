//! The write protocol for live stacks.

use std::path::{Path, PathBuf};

use super::backups::Original;
use super::disk::{self, Content};
use super::folder::{Lock, Store};
use super::history::Entry;
use super::receipt::{Intent, Mishap, Receipt};
use crate::check::all::check_with;
use crate::check::codes;
use crate::check::severity::Severity;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::compare::{Delta, compare};
use crate::json::Difference;
use crate::pulumi::Stack;
use crate::pulumi::loss::Loss;
use crate::state::State;
use crate::state::meaning::meaning;
use crate::state::read::input::sha256;
use crate::store::backups::Unnamed;
use crate::store::journal::{Announcement, stack_name};
use crate::words::at_most;

/// A stack that is locked against other stackmends, and backed up.
pub struct PreparedImport<'a> {
    store: &'a Store,
    stack: &'a Stack,
    /// The ciphertext export that the edit was planned on.
    before: &'a State,
    backup: Unnamed<'a>,
    _lock: Lock,
}

impl Store {
    /// `now` is the stack's export, where that is at hand.
    pub fn of_stack(stack: &Stack, backup_dir: Option<&Path>, now: Option<&State>) -> Result<Self> {
        let identity = stack.identity()?;
        let folder = stack.project_folder();
        let subject = |url: &str| format!("stack:{:.16}:{}", sha256([url]), identity.full_name);
        let place = identity.place(stack.cwd.as_deref(), &folder);
        let mut store = Self::new(&folder, backup_dir, subject(&place));
        store.login = identity.is_cloud().then(|| identity.user.clone());
        store.former_subjects = vec![subject(identity.backend()), subject(&identity.url)];
        let linked = store.subject_by_states(now);
        store.former_subjects.extend(linked);
        Ok(store)
    }

    /// Earlier releases went by the URL as it was spelled, password and all, which may have changed since.
    /// Their entries are this stack's if one left the state that it has, or that a later edit started from.
    fn subject_by_states(&self, now: Option<&State>) -> Option<String> {
        let entries = self.journal().ok()?.entries;
        let (own, others): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|it| it.subject == self.subject);
        if own.iter().any(|entry| entry.is_keyed_by_spelling) {
            return None;
        }
        let mut states: Vec<&str> = own.iter().map(|entry| entry.starting_point()).collect();
        states.extend(now.map(|now| now.input.sha256()));
        let is_this_stacks = |entry: &&Entry| {
            entry.is_keyed_by_spelling
                && stack_name(&entry.subject) == stack_name(&self.subject)
                && entry
                    .result
                    .as_deref()
                    .is_some_and(|result| states.contains(&result))
        };
        Some(others.into_iter().rfind(is_this_stacks)?.subject.clone())
    }

    pub fn prepare<'a>(
        &'a self,
        stack: &'a Stack,
        before: &'a State,
    ) -> Result<PreparedImport<'a>> {
        let lock = self.lock(false)?;
        for (key, bytes) in stack.loss().into_iter().flat_map(Loss::at_risk) {
            self.rescue(key, bytes)?;
        }
        Ok(PreparedImport {
            store: self,
            stack,
            before,
            backup: self.back_up(Original::of(before))?,
            _lock: lock,
        })
    }

    pub fn rescue_folder(&self) -> PathBuf {
        self.folder.join("rescued")
    }

    /// Keeps an object of the backend that the import will overwrite.
    fn rescue(&self, key: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.rescue_folder();
        let name = key.rsplit('/').next().unwrap_or_default();
        let path = folder.join(format!("{:.16}-{name}", sha256([bytes])));
        let save = || {
            disk::create_private_folder(&folder)?;
            disk::temporary(&folder, &self.tag(), Content::Pieces(&[bytes]), None)?
                .persist(&path)?;
            disk::sync_folder(&folder)
        };
        save().map_err(|cause| Error::io("write", &path, cause))
    }

    /// Imports the backup `hash` over `now`.
    pub fn restore(
        &self,
        stack: &Stack,
        now: &State,
        intent: &Intent,
        hash: &str,
    ) -> Result<Receipt> {
        let backup = State::from_bytes(self.read_backup(hash)?)?;
        let backup = backup.with_passphrase_if(now.keys.passphrase.as_ref());

        self.prepare(stack, now)?
            .commit(&backup, intent)
            .map(|(receipt, _)| receipt)
    }

    /// Whether the stack, whose export is `now`, is not what `latest` left. Import encrypts every
    /// secret anew, so other bytes may have the same meaning.
    pub fn changed_since(&self, latest: &Entry, now: &State) -> bool {
        if latest.result.as_deref() == Some(now.input.sha256()) {
            return false;
        }
        let read_back = latest
            .result
            .as_ref()
            .and_then(|hash| State::from_bytes(self.read_backup(hash).ok()?).ok());
        let Some(then) = read_back else {
            // The run ended between its import and the export after it.
            return latest.meaning != Some(meaning(now));
        };
        let then = then.with_passphrase_if(now.keys.passphrase.as_ref());
        let Ok(comparison) = compare(&then, now) else {
            return true;
        };
        let time = |state: &State| {
            state
                .skeleton
                .get("manifest")
                .map(|manifest| manifest.text("time").to_owned())
        };
        // An update that changed only secrets which stay closed shows in the manifest's time.
        let is_unseen = comparison.uncertain > 0 && time(&then) != time(now);
        !comparison.deltas.is_empty()
            || !comparison.deployment.is_empty()
            || !now.pending.is_empty()
            || is_unseen
    }
}

impl PreparedImport<'_> {
    /// Refuses unless the stack is still what was exported.
    pub fn verify(&self) -> Result<()> {
        refuse_changed(self.stack, self.before)
    }

    /// Imports `after` and reads it back; returns that export too.
    pub fn commit(self, after: &State, intent: &Intent) -> Result<(Receipt, State)> {
        // Only the verified backup of a state that was broken already is ever forced on Pulumi.
        let force = intent.restores.is_some() && is_broken(after);
        let Self { store, stack, .. } = self;
        let before = Original::of(self.before);
        let pieces = after.pieces();
        let backup = format!(
            "The state from before is in {}.",
            store.backup_path(before.sha256()).display()
        );
        let edit = Announcement {
            input: before,
            before: Some(before),
            after: sha256(&pieces),
            meaning: Some(meaning(after)),
            backups: vec![self.backup],
        };
        let mut receipt = store.announce(intent, edit)?;
        let id = receipt.id;
        refuse_changed(stack, self.before)
            .inspect_err(|_| store.conclude(id, false))
            .map_err(|error| error.hint(&backup))?;

        let imported =
            (stack.make_again_if_gone(after)).and_then(|()| stack.import(&pieces, force));
        let partial = |error: Error| error.with_kind(ErrorKind::Partial).hint(&backup);
        let now = match (export_persistently(stack), &imported) {
            (Ok(now), _) => now,
            (Err(error), Ok(())) => {
                store.conclude(id, true);
                return Err(partial(
                    error
                        .at("the import succeeded, but it cannot be read back")
                        .hint(
                            "When Pulumi answers again, run `stackmend check STATE`; `stackmend \
                             undo STATE` goes back.",
                        ),
                ));
            }
            (Err(_), Err(error)) => {
                return Err(partial(error.clone().hint(
                    "The stack cannot be exported, so whether it changed is unknown. Run \
                     `stackmend history STATE` when Pulumi answers again.",
                )));
            }
        };
        if let Err(error) = &imported
            && now.is_same_export(self.before)
        {
            store.conclude(id, false);
            return Err(error
                .clone()
                .hint(format!("The stack is as it was. {backup}")));
        }
        store.conclude_with(id, Original::of(&now));

        refuse_strays(after, &now, imported.as_ref().err()).map_err(partial)?;
        receipt.mishap = imported
            .err()
            .map(|error| Mishap::ImportComplained(error.details().join(" ")));
        Ok((receipt, now))
    }
}

fn is_broken(state: &State) -> bool {
    let findings = check_with(state, &state.keys.without_deriving());
    findings
        .iter()
        .any(|finding| finding.severity == Severity::Error && !finding.is(&codes::PENDING_CREATE))
}

fn refuse_changed(stack: &Stack, before: &State) -> Result<()> {
    if export_persistently(stack)?.is_same_export(before) {
        return Ok(());
    }
    Err(
        Error::refused("the stack changed after it was exported, so nothing was imported")
            .hint("Someone else is working on it. When they are done, run the command again."),
    )
}

/// Fails if the stack, read back as `now`, is not what was imported. `complaint` is the import's own error.
fn refuse_strays(imported: &State, now: &State, complaint: Option<&Error>) -> Result<()> {
    let strays = strays(imported, now)?;
    if strays.is_empty() {
        return Ok(());
    }
    let error = complaint
        .cloned()
        .unwrap_or_else(|| Error::failed("the import succeeded"));
    Err(error
        .at("the stack is neither as it was nor as it was meant to be")
        .with_details(at_most(10, strays))
        .hint(
            "Pulumi dropped something, or someone else wrote at the same time. `stackmend undo \
             STATE` goes back.",
        ))
}

/// Tries twice, since the signal that this process sits out may have ended the first `pulumi`.
fn export_persistently(stack: &Stack) -> Result<State> {
    stack.export().or_else(|_| stack.export())
}

/// The places where the stack is not what was imported. No value is named.
fn strays(meant: &State, now: &State) -> Result<Vec<String>> {
    let matters = |difference: &&Difference| !difference.may_come_from_import();
    let describe = |delta: Delta| match delta {
        Delta::Added(resource) => Some(format!("{} was not in the import", resource.urn.label())),
        Delta::Removed(resource) => Some(format!("{} is missing", resource.urn.label())),
        Delta::Changed {
            new, differences, ..
        } => {
            let field = differences
                .iter()
                .find(matters)?
                .path
                .field()
                .unwrap_or_default();
            Some(format!("{} differs in `{field}`", new.urn.label()))
        }
    };
    Ok(compare(meant, now)?
        .deltas
        .into_iter()
        .filter_map(describe)
        .collect())
}

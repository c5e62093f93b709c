//! The good copies of a lost stack, each tried as its restore.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::verdict::Verdict;
use crate::command::path_argument;
use crate::error::Result;
use crate::plan::restore::{RestoreScope, plan_restore};
use crate::pulumi::loss::Loss;
use crate::state::State;
use crate::state::meaning::meaning;
use crate::state::select::Selection;
use crate::state::urn::Urn;
use crate::words::{age, at_most, count};
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::write::destination::store_of_stack;

/// With this in front, `restore --from` takes the key of an object of the stack's backend.
pub const IN_BACKEND: &str = "backend:";
const MOST_OFFERED: usize = 3;
const MOST_BACKUPS_READ: usize = 6;

pub struct GoodCopy {
    /// What `restore --from` takes.
    pub from: String,
    pub summary: String,
}

struct Candidate {
    from: String,
    origin: &'static str,
    state: State,
    time: Option<Timestamp>,
}

/// The best first.
pub fn good_copies(context: Context<'_>, loaded: &Loaded, loss: &Loss) -> Vec<GoodCopy> {
    let mut all = context.with_spinner("Looking for good copies", || {
        candidates(context, loaded, loss)
    });
    let whole = RestoreScope {
        selection: &Selection::default(),
        only_lost: false,
        path: None,
    };
    let can_be_restored = |state: &State| {
        let planned = plan_restore(&loaded.state, state, true, whole);
        planned.is_ok_and(|plan| plan.verdict.allow(false).is_ok())
    };
    // An import keeps the time of its state, so of two with one time, the order of `candidates` decides.
    all.sort_by_key(|it| std::cmp::Reverse(it.time));
    let mut meanings = HashSet::new();
    all.retain(|it| can_be_restored(&it.state) && meanings.insert(meaning(&it.state)));
    all.truncate(MOST_OFFERED);
    let described = all.iter().map(|it| GoodCopy {
        from: it.from.clone(),
        summary: it.summary(&all),
    });
    described.collect()
}

fn candidates(context: Context<'_>, loaded: &Loaded, loss: &Loss) -> Vec<Candidate> {
    let own = own_last_import(context, loaded).ok().flatten();
    let own = own.map(|(path, bytes)| (path, "stackmend's last import", bytes));
    let in_backend = |key: &String| format!("{IN_BACKEND}{key}");
    let previous = (loss.previous.iter()).map(|(key, bytes)| {
        (
            in_backend(key),
            "The backend's last write but one",
            bytes.clone(),
        )
    });
    let backups = loss
        .backups
        .iter()
        .take(MOST_BACKUPS_READ)
        .filter_map(|key| {
            let bytes = loss.backend.storage.read(key).ok()?;
            Some((in_backend(key), "Pulumi's copy after an update", bytes))
        });
    let read = |(from, origin, bytes): (String, &'static str, Vec<u8>)| {
        let state = State::from_bytes(bytes).ok()?;
        let state = state.with_passphrase_if(loaded.state.keys.passphrase.as_ref());
        let time = state.skeleton.get("manifest")?.text("time").parse().ok();
        let is_of_a_run =
            time.is_some_and(|it: Timestamp| it.as_second() > 0) || !state.resources.is_empty();
        is_of_a_run.then_some(Candidate {
            from,
            origin,
            state,
            time,
        })
    };
    let backups = backups.filter_map(read).take(MOST_OFFERED);
    own.into_iter()
        .chain(previous)
        .filter_map(read)
        .chain(backups)
        .collect()
}

/// An import leaves no copy in the backend.
fn own_last_import(context: Context<'_>, loaded: &Loaded) -> Result<Option<(String, Vec<u8>)>> {
    let Some(stack) = loaded.source.stack() else {
        return Ok(None);
    };
    let store = store_of_stack(context, stack, None)?;
    let entries = store.history(None)?.entries;
    let Some(hash) = entries.iter().rev().find_map(|entry| entry.result.as_ref()) else {
        return Ok(None);
    };
    Ok(Some((
        path_argument(&store.backup_path(hash)),
        store.read_backup(hash)?,
    )))
}

impl Candidate {
    fn summary(&self, all: &[Self]) -> String {
        let own: HashSet<&Urn> = self.state.resources.iter().map(|it| &it.urn).collect();
        let others = all.iter().flat_map(|it| &it.state.resources);
        let mut seen = HashSet::new();
        let lacked = others.filter(|it| !own.contains(&it.urn) && seen.insert(&it.urn));
        let lacked = at_most(5, lacked.map(|it| it.urn.name().to_owned())).join(", ");
        let mut parts = vec![self.origin.to_owned()];
        parts.extend(
            self.time
                .map(|time| format!("of {time:.0} ({})", age(time, Timestamp::now()))),
        );
        parts.push(format!(
            "with {}",
            count(self.state.resources.len(), "resource")
        ));
        parts.extend((!lacked.is_empty()).then(|| format!("without {lacked}")));
        parts.join(", ")
    }
}

pub fn verdict(loaded: &Loaded, loss: &Loss, copies: &[GoodCopy]) -> Verdict {
    let offer = |copy: &GoodCopy| Offer {
        summary: copy.summary.clone(),
        args: [
            vec!["restore".to_owned()],
            loaded.source.arguments(),
            vec!["--from".to_owned(), copy.from.clone()],
        ]
        .concat(),
        is_planned: true,
        shows_summary: true,
        ..Offer::default()
    };
    let verdict = Verdict::new(&codes::CHECKPOINT_LOST, &loss.description());
    if copies.is_empty() {
        return verdict.adding("No good copy was found.").hinted(
            "Look for an older version of that object in the bucket, or for an export, and give it to `stackmend restore STATE --from FILE`.",
        );
    }
    Verdict {
        offers: copies.iter().map(offer).collect(),
        ..verdict
    }
}

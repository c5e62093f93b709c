//! What each of the backend's updates changed.
//!
//! It compares each `snapshot` with the next, keeps what is in `focus`, and fills the `report`.
//! `losses` says what became of what left the state, and finds the way back.

mod focus;
mod losses;
pub(crate) mod report;
mod snapshot;

use super::diff::changes_of;
use crate::error::{Error, Result};
use crate::facts::compare::{Delta, compare};
use crate::interrupt::check_interrupted;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::Change;
use crate::pulumi::updates::{Update, Updates};
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::state::secret_texts::secret_texts;
use crate::state::select::Selection;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::backend::past::under_present_name;
use crate::workflow::inspect::backend::past::updates_of;
use crate::workflow::inspect::load::{Loaded, pulumi_passphrase};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::warning::Warning;
use focus::Focus;
use losses::Losses;
pub use report::{LogReport, UpdateReport};
use snapshot::{Newest, Selector, Snapshot, is_folder};

const SEE_LOSSES: &str = "`stackmend log STATE` shows what each update lost. A resource that was \
                          renamed after its last update is there under its earlier name.";

pub struct LogRequest<'a> {
    pub selection: &'a Selection,
    /// From the resource, or from its inputs and outputs.
    pub path: Option<PropertyPath>,
    /// How many of the newest updates to look at.
    pub limit: usize,
    pub show_secrets: bool,
}

impl LogRequest<'_> {
    pub fn is_narrowed(&self) -> bool {
        !self.selection.is_empty() || self.path.is_some()
    }

    /// Goes from the newest state to the oldest, so that only three are in memory at a time.
    pub fn run(&self, context: Context<'_>, source: &StateSource) -> Result<LogReport> {
        let updates = updates_of(context, source)?;
        let older = updates.all.len().saturating_sub(self.limit);
        let mut report = LogReport {
            searched: updates.all.len() - older,
            older,
            ..LogReport::default()
        };
        let mut selector = Selector {
            selection: self.selection,
            unmatched: None,
            has_matched: false,
        };

        let mut later = if is_folder(source) {
            None
        } else {
            Some(selector.snapshot(None, self.present(context, source, &updates)?)?)
        };
        let passphrase = match &later {
            Some(present) => present.state.keys.passphrase.clone(),
            None => pulumi_passphrase()?,
        };
        let mut newest = later.as_ref().map(|present| Newest::of(present, source));
        for update in updates.all[older.saturating_sub(1)..].iter().rev() {
            check_interrupted()?;
            let state = match context
                .with_spinner(&format!("Reading update {}", update.version), || {
                    self.past(&updates, update)
                }) {
                Ok(state) => state.with_passphrase_if(passphrase.as_ref()),
                Err(error) => {
                    report.unreadable.push(Warning::UnreadableUpdate(
                        update.version,
                        error.message().to_owned(),
                    ));
                    continue;
                }
            };
            context.note_secrets(&state);
            let state = match &newest {
                Some(newest) if !newest.is_folder => under_present_name(state, &newest.state),
                _ => state,
            };
            let mut earlier = selector.snapshot(Some(update), state)?;
            let newest = newest.get_or_insert_with(|| Newest::of(&earlier, source));
            if let Some(later) = &later {
                self.add(context, &mut report, &mut earlier, later, newest)?;
            }
            later = Some(earlier);
        }
        if let (0, Some(first), Some(newest)) = (older, &later, &newest) {
            let mut nothing = Snapshot::before_the_first()?;
            self.add(context, &mut report, &mut nothing, first, newest)?;
        }
        match selector.unmatched {
            Some(error) if !selector.has_matched => {
                let place = format!("in the last {}", count(report.searched, "update"));
                Err(error.at(place).hint(SEE_LOSSES))
            }
            _ => self.refuse_unknown_path(&report).map(|()| report),
        }
    }

    /// It is opened only where the past states can be, since it is compared with them.
    fn present(
        &self,
        context: Context<'_>,
        source: &StateSource,
        updates: &Updates,
    ) -> Result<State> {
        let loaded = Loaded::load(context, source)?;
        if self.show_secrets && updates.can_reveal() && loaded.state.keys.opener() == Opener::Pulumi
        {
            return loaded.opened(context);
        }
        Ok(loaded.state)
    }

    fn past(&self, updates: &Updates, update: &Update) -> Result<State> {
        if self.show_secrets {
            updates.opened_state_after(update)
        } else {
            updates.state_after(update)
        }
    }

    /// In a whole history, each path that ever held a value shows the update that brought it.
    fn refuse_unknown_path(&self, report: &LogReport) -> Result<()> {
        let is_whole =
            report.older == 0 && report.unreadable.is_empty() && report.not_comparable == 0;
        match &self.path {
            Some(path) if is_whole && report.updates.is_empty() => {
                Err(Error::input(format!("no update shows a value at `{path}`"))
                    .hint("`stackmend show STATE NAME` lists a resource's paths."))
            }
            _ => Ok(()),
        }
    }

    fn add(
        &self,
        context: Context<'_>,
        report: &mut LogReport,
        earlier: &mut Snapshot,
        later: &Snapshot,
        newest: &Newest,
    ) -> Result<()> {
        let mut comparison = compare(&earlier.state, &later.state)?;
        earlier.former_urns = later.urns_before(&comparison.deltas);
        report.not_comparable = report.not_comparable.max(comparison.uncertain);
        if comparison.uncertain > 0 {
            report.opener = Opener::of_either(&earlier.state.keys, &later.state.keys);
        }
        let gone: Vec<Resource> = comparison.deltas.iter().filter_map(loss).cloned().collect();
        comparison.deltas.retain(|delta| match delta {
            Delta::Added(new) => later.selects(new),
            Delta::Removed(old) => earlier.selects(old),
            Delta::Changed { old, new, .. } => earlier.selects(old) || later.selects(new),
        });
        let changes = self.changes(
            comparison.deltas,
            [&earlier.state, &later.state, &newest.state],
        )?;
        if changes.is_empty() && (self.is_narrowed() || later.update.is_none()) {
            return Ok(());
        }
        let mut entry = UpdateReport {
            update: later.update.clone(),
            changes,
            before: earlier.update.as_ref().map(|update| newest.name_of(update)),
            removed: gone.len(),
            ..UpdateReport::default()
        };
        let is_latest = report.updates.is_empty();
        let losses = Losses {
            earlier,
            later,
            newest,
            gone: &gone,
            path: self.path.as_ref().filter(|_| is_latest),
        };
        losses.account_for(context, &mut entry);
        report.updates.push(entry);
        Ok(())
    }

    /// What is a secret in the newest state is hidden in the older ones too.
    fn changes(&self, deltas: Vec<Delta>, states: [&State; 3]) -> Result<Vec<Change>> {
        let [earlier, later, _] = states;
        let secrets = secret_texts(&states);
        let mut changes = Vec::new();
        for (number, delta) in deltas.into_iter().enumerate() {
            for part in Focus(self.path.as_ref()).narrowed(delta, earlier, later)? {
                for mut change in changes_of(&part, earlier, later, &secrets, self.show_secrets)? {
                    change.hide_id(&secrets);
                    changes.push(Change {
                        recipe: "log".to_owned(),
                        serial: Some(Serial(number)),
                        ..change
                    });
                }
            }
        }
        Ok(changes)
    }
}

/// Old copies and default providers leave the state without being counted as deletes.
fn loss(delta: &Delta) -> Option<&Resource> {
    match delta {
        Delta::Removed(old) if !old.delete && !old.urn.is_default_provider() => Some(old),
        _ => None,
    }
}

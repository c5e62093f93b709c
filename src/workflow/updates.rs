//! What each of the backend's updates changed.

use std::collections::HashSet;

use serde::Serialize;

use super::diff::changes_of;
use crate::command::path_argument;
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::json::path::{INPUTS_COPY, PropertyPath};
use crate::json::{Difference, Json};
use crate::plan::change::{Change, Op};
use crate::plan::selection::Selected;
use crate::pulumi::updates::{Update, Updates};
use crate::state::State;
use crate::state::compare::{Delta, compare, is_bookkeeping};
use crate::state::resource::{Resource, Serial};
use crate::state::secret_texts::secret_texts;
use crate::state::select::Selection;
use crate::state::urn::Urn;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::load::{Loaded, pulumi_passphrase};
use crate::workflow::report::Body;
use crate::workflow::source::StateSource;
use crate::workflow::warning::Warning;

const SEE_LOSSES: &str = "`stackmend log STATE` shows what each update lost. A resource that was \
                          renamed after its last update is there under its earlier name.";

#[derive(Default, Serialize)]
pub struct LogReport {
    /// The newest first. With a selection or a path, only those that changed it.
    pub updates: Vec<UpdateReport>,
    /// How many updates were looked at, and how many before them were not.
    pub searched: usize,
    pub older: usize,
    #[serde(skip)]
    pub not_comparable: usize,
    #[serde(skip)]
    pub unreadable: Vec<Warning>,
}

#[derive(Serialize)]
pub struct UpdateReport {
    /// `None` for what has changed since the last update, as by an import.
    #[serde(flatten)]
    pub update: Option<Update>,
    pub changes: Vec<Change>,
    /// What `restore --from` takes for the state before it.
    pub before: Option<String>,
    /// The resources of `changes` that left the state here, and are not back.
    #[serde(skip)]
    pub still_lost: Vec<Urn>,
    /// How many resources left the state here, selected or not.
    #[serde(skip)]
    pub removed: usize,
    /// How many of those are not selected, and not back.
    #[serde(skip)]
    pub others_lost: usize,
}

impl Body for LogReport {
    fn warnings(&self) -> Vec<Warning> {
        let closed =
            (self.not_comparable > 0).then_some(Warning::SecretsNotComparable(self.not_comparable));
        self.unreadable.iter().cloned().chain(closed).collect()
    }
}

pub fn updates_of(context: Context<'_>, source: &StateSource) -> Result<Updates> {
    let no_history = || {
        Error::input(format!("{} holds one state, and no history", source.name())).hint(
            "Use `--stack NAME`, or a copy of the backend's folder \
             `.pulumi/history/PROJECT/STACK`. `stackmend history STATE` lists stackmend's own \
             edits.",
        )
    };
    let updates = match source {
        StateSource::Stack(stack) => {
            return context.with_spinner("Reading the history", || Updates::of_stack(stack));
        }
        StateSource::File(path) if path.is_file() => {
            Updates::beside_checkpoint(path).ok_or_else(no_history)??
        }
        StateSource::File(path) => Updates::in_folder(path)?,
        StateSource::Stdin => return Err(no_history()),
    };
    if updates.all.is_empty() {
        return Err(Error::input(format!(
            "{} holds no `.checkpoint.json` files",
            source.name()
        ))
        .hint("Name one stack's folder: `.pulumi/history/PROJECT/STACK`."));
    }
    Ok(updates)
}

pub struct LogRequest<'a> {
    pub selection: &'a Selection,
    /// From the resource, or from its inputs and outputs.
    pub path: Option<PropertyPath>,
    /// How many of the newest updates to look at.
    pub limit: usize,
    pub show_secrets: bool,
}

/// The state after an update, or the present one.
struct Snapshot {
    update: Option<Update>,
    state: State,
    selected: Option<Selected>,
    /// What the resources that a later state selects are called in this one.
    former_urns: HashSet<Urn>,
}

impl Snapshot {
    fn before_the_first() -> Result<Self> {
        Ok(Self {
            update: None,
            state: State::of_deployment(Json::object([]))?,
            selected: None,
            former_urns: HashSet::new(),
        })
    }

    fn selects(&self, resource: &Resource) -> bool {
        let is_selected = |selected: &Selected| selected.has(resource);
        self.selected.as_ref().is_some_and(is_selected) || self.former_urns.contains(&resource.urn)
    }

    /// The `former_urns` of the state that `deltas` turned into this one.
    fn urns_before(&self, deltas: &[Delta]) -> HashSet<Urn> {
        let mut urns = self.former_urns.clone();
        let mut renamed = Vec::new();
        for delta in deltas {
            match delta {
                Delta::Added(new) if !new.delete => {
                    urns.remove(&new.urn);
                }
                Delta::Changed { old, new, .. } if old.urn != new.urn && self.selects(new) => {
                    urns.remove(&new.urn);
                    renamed.push(old.urn.clone());
                }
                _ => {}
            }
        }
        urns.extend(renamed);
        urns
    }
}

/// The last state, which tells what is a secret and what is back.
struct Newest {
    state: State,
    urns: HashSet<Urn>,
}

impl Newest {
    fn of(snapshot: &Snapshot) -> Self {
        let state = snapshot.state.clone();
        let urns = state
            .resources
            .iter()
            .map(|resource| resource.urn.clone())
            .collect();
        Self { state, urns }
    }

    fn lacks(&self, urn: &Urn) -> bool {
        !self.urns.contains(urn)
    }
}

/// A selection need not match in every state, but it must in one.
struct Selector<'a> {
    selection: &'a Selection,
    unmatched: Option<Error>,
    has_matched: bool,
}

impl Selector<'_> {
    fn snapshot(&mut self, update: Option<&Update>, state: State) -> Result<Snapshot> {
        let selected = match Selected::of(&state, self.selection) {
            Ok(selected) => Some(selected),
            Err(error) if error.is_unmatched() => {
                self.unmatched.get_or_insert(error);
                None
            }
            Err(error) => return Err(error),
        };
        self.has_matched |= selected.is_some();
        Ok(Snapshot {
            update: update.cloned(),
            state,
            selected,
            former_urns: HashSet::new(),
        })
    }
}

impl LogRequest<'_> {
    pub fn is_narrowed(&self) -> bool {
        !self.selection.is_empty() || self.path.is_some()
    }

    /// Goes from the newest state to the oldest, so that only three are in memory at a time.
    pub fn run(&self, context: Context<'_>, source: &StateSource) -> Result<LogReport> {
        let updates = updates_of(context, source)?;
        let passphrase = pulumi_passphrase()?;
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

        let is_folder = matches!(source, StateSource::File(path) if path.is_dir());
        let mut later = if is_folder {
            None
        } else {
            Some(selector.snapshot(None, Loaded::load(context, source)?.state)?)
        };
        let mut newest = later.as_ref().map(Newest::of);
        for update in updates.all[older.saturating_sub(1)..].iter().rev() {
            check_interrupted()?;
            let state = match context
                .with_spinner(&format!("Reading update {}", update.version), || {
                    updates.state_after(update)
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
            let mut earlier = selector.snapshot(Some(update), state)?;
            let newest = newest.get_or_insert_with(|| Newest::of(&earlier));
            if let Some(later) = &later {
                self.add(&mut report, &mut earlier, later, newest, is_folder)?;
            }
            later = Some(earlier);
        }
        if let (0, Some(first), Some(newest)) = (older, &later, &newest) {
            let mut nothing = Snapshot::before_the_first()?;
            self.add(&mut report, &mut nothing, first, newest, is_folder)?;
        }
        match selector.unmatched {
            Some(error) if !selector.has_matched => {
                let place = format!("in the last {}", count(report.searched, "update"));
                Err(error.at(place).hint(SEE_LOSSES))
            }
            _ => self.refuse_unknown_path(&report).map(|()| report),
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

    /// What is a secret in the `newest` state is hidden in the older ones too.
    fn add(
        &self,
        report: &mut LogReport,
        earlier: &mut Snapshot,
        later: &Snapshot,
        newest: &Newest,
        is_folder: bool,
    ) -> Result<()> {
        let mut comparison = compare(&earlier.state, &later.state)?;
        earlier.former_urns = later.urns_before(&comparison.deltas);
        report.not_comparable = report.not_comparable.max(comparison.uncertain);
        let lost: Vec<&Resource> = comparison.deltas.iter().filter_map(loss).collect();
        let removed = lost.len();
        let others_lost = lost
            .iter()
            .filter(|old| !earlier.selects(old) && newest.lacks(&old.urn))
            .count();
        comparison.deltas.retain(|delta| match delta {
            Delta::Added(new) => later.selects(new),
            Delta::Removed(old) => earlier.selects(old),
            Delta::Changed { old, new, .. } => earlier.selects(old) || later.selects(new),
        });
        let secrets = secret_texts(&[&earlier.state, &later.state, &newest.state]);
        let mut changes = Vec::new();
        for (number, delta) in comparison.deltas.into_iter().enumerate() {
            for part in self.narrowed(delta, &earlier.state, &later.state)? {
                for mut change in changes_of(
                    &part,
                    &earlier.state,
                    &later.state,
                    &secrets,
                    self.show_secrets,
                )? {
                    change.hide_id(&secrets);
                    changes.push(Change {
                        recipe: "log".to_owned(),
                        serial: Some(Serial(number)),
                        ..change
                    });
                }
            }
        }
        if changes.is_empty() && (self.is_narrowed() || later.update.is_none()) {
            return Ok(());
        }
        let before = earlier
            .update
            .as_ref()
            .map(|update| match &update.checkpoint {
                Some(file) if is_folder => path_argument(file),
                _ => update.version.to_string(),
            });
        let update = later.update.clone().map(|update| Update {
            message: secrets.scrub(&update.message),
            ..update
        });
        report.updates.push(UpdateReport {
            update,
            still_lost: still_lost(&changes, newest),
            changes,
            before,
            removed,
            others_lost,
        });
        Ok(())
    }

    /// The part of `delta` that was asked for. A resource that comes with the path also shows its first value there.
    fn narrowed(&self, delta: Delta, earlier: &State, later: &State) -> Result<Vec<Delta>> {
        let values_in = |resource: &Resource, state: &State| -> Result<Vec<Difference>> {
            let tree = resource.open(&state.keys)?;
            let value = |path: PropertyPath| {
                Some(Difference {
                    after: Some(tree.at(&path)?.clone()),
                    before: None,
                    path,
                })
            };
            Ok(self.places().into_iter().filter_map(value).collect())
        };
        Ok(match delta {
            Delta::Changed {
                old,
                new,
                mut differences,
            } => {
                differences.retain(|difference| self.concerns(difference));
                vec![Delta::Changed {
                    old,
                    new,
                    differences,
                }]
            }
            whole if self.path.is_none() => vec![whole],
            Delta::Removed(old) if values_in(&old, earlier)?.is_empty() => Vec::new(),
            Delta::Removed(old) => vec![Delta::Removed(old)],
            Delta::Added(new) => match values_in(&new, later)? {
                differences if differences.is_empty() => Vec::new(),
                differences => vec![
                    Delta::Added(new.clone()),
                    Delta::Changed {
                        old: new.clone(),
                        new,
                        differences,
                    },
                ],
            },
        })
    }

    fn places(&self) -> Vec<PropertyPath> {
        let holders: [&[&str]; 4] = [&[], &["inputs"], &["outputs"], &["outputs", INPUTS_COPY]];
        self.path
            .iter()
            .flat_map(|path| holders.map(|holder| PropertyPath::of(holder).join(path)))
            .collect()
    }

    fn concerns(&self, difference: &Difference) -> bool {
        if self.path.is_none() {
            return !is_bookkeeping(difference);
        }
        self.places()
            .iter()
            .any(|place| match place.strip_prefix(&difference.path[..]) {
                Some(below) => {
                    let [old, new] = [&difference.before, &difference.after]
                        .map(|side| side.as_ref().and_then(|value| value.at(below)));
                    below.is_empty() || old != new
                }
                None => difference.path.starts_with(place),
            })
    }
}

fn still_lost(changes: &[Change], newest: &Newest) -> Vec<Urn> {
    let mut lost: Vec<Urn> = changes
        .iter()
        .filter(|change| change.kind == Op::Delete)
        .filter_map(|change| change.urn.as_deref())
        .map(Urn::new)
        .filter(|urn| newest.lacks(urn))
        .collect();
    lost.dedup();
    lost
}

/// Old copies and default providers leave the state without being counted as deletes.
fn loss(delta: &Delta) -> Option<&Resource> {
    match delta {
        Delta::Removed(old) if !old.delete && !old.urn.is_default_provider() => Some(old),
        _ => None,
    }
}

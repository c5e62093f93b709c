//! One state of a history, and which of its resources were asked about.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::command::path_argument;
use crate::error::{Error, Result};
use crate::facts::compare::Delta;
use crate::facts::owners::OtherStacks;
use crate::json::Json;
use crate::plan::engine::selection::Selected;
use crate::pulumi::updates::Update;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::select::Selection;
use crate::state::urn::Urn;
use crate::workflow::inspect::source::StateSource;

/// The state after an update, or the present one.
pub struct Snapshot {
    pub update: Option<Update>,
    pub state: State,
    pub selected: Option<Selected>,
    /// What the resources that a later state selects are called in this one.
    pub former_urns: HashSet<Urn>,
}

impl Snapshot {
    pub fn before_the_first() -> Result<Self> {
        Ok(Self {
            update: None,
            state: State::of_deployment(Json::object([]))?,
            selected: None,
            former_urns: HashSet::new(),
        })
    }

    pub fn selects(&self, resource: &Resource) -> bool {
        let is_selected = |selected: &Selected| selected.has(resource);
        self.selected.as_ref().is_some_and(is_selected) || self.former_urns.contains(&resource.urn)
    }

    /// The `former_urns` of the state that `deltas` turned into this one.
    pub fn urns_before(&self, deltas: &[Delta]) -> HashSet<Urn> {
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
pub struct Newest {
    pub state: State,
    /// How a command names it.
    pub arguments: Vec<String>,
    pub is_live: bool,
    pub is_folder: bool,
    pub source: StateSource,
    pub other_stacks: OnceCell<OtherStacks>,
}

impl Newest {
    pub fn of(snapshot: &Snapshot, source: &StateSource) -> Self {
        let is_folder = is_folder(source);
        Self {
            state: snapshot.state.clone(),
            arguments: if is_folder {
                vec!["STATE".to_owned()]
            } else {
                source.arguments()
            },
            is_live: source.stack().is_some(),
            is_folder,
            source: source.clone(),
            other_stacks: OnceCell::new(),
        }
    }

    /// What `restore --from` takes for the state after `update`.
    pub fn name_of(&self, update: &Update) -> String {
        match &update.checkpoint {
            Some(file) if self.is_folder => path_argument(file),
            _ => update.version.to_string(),
        }
    }
}

pub fn is_folder(source: &StateSource) -> bool {
    matches!(source, StateSource::File(path) if path.is_dir())
}

/// A selection need not match in every state, but it must in one.
pub struct Selector<'a> {
    pub selection: &'a Selection,
    pub unmatched: Option<Error>,
    pub has_matched: bool,
}

impl Selector<'_> {
    pub fn snapshot(&mut self, update: Option<&Update>, state: State) -> Result<Snapshot> {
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

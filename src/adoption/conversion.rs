//! A change of type or provider: which new resources may be objects that the state has under other entries.

use std::collections::HashSet;

use super::wanted::{Wanted, WantedKind};
use crate::facts::Facts;
use crate::facts::identity::{Claim, Sameness, sameness};
use crate::facts::naming::names_in;
use crate::json::Json;
use crate::recipe::Recipe;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub struct Conversion {
    /// The state as it is stored.
    pub before: State,
    /// The rest of the refactor, which comes first.
    pub recipes: Vec<Recipe>,
    /// Old and new URNs that are one object, by the user's word or the pairing's.
    pub pairs: Vec<(Urn, Urn)>,
    /// What `up` would delete.
    pub leaving: HashSet<Urn>,
}

impl Conversion {
    /// The entries whose place `wanted` may take, as far as that shows before it is read.
    pub fn former_entries<'s>(&self, wanted: &Wanted, state: &'s State) -> Vec<&'s Resource> {
        let live = state
            .resources
            .iter()
            .filter(|it| it.custom && !it.delete && !it.is_provider());
        if let Some(old) = self.paired_with(&wanted.urn) {
            return live.filter(|it| it.urn == *old).collect();
        }
        let names: Vec<&str> = wanted.names().into_iter().map(|(_, name)| name).collect();
        let may_precede = |old: &&Resource| {
            if old.external {
                return old.urn == wanted.urn;
            }
            let shares_name = || {
                let tree = old.open(&state.keys).unwrap_or_default();
                names.contains(&old.id.as_str())
                    || names_in(&tree).iter().any(|(_, name)| names.contains(name))
            };
            self.leaving.contains(&old.urn)
                && old.type_token != wanted.token()
                && self.pairs.iter().all(|(paired, _)| *paired != old.urn)
                && (old.urn.name() == wanted.urn.name() || shares_name())
        };
        live.filter(may_precede).collect()
    }

    fn paired_with(&self, new: &Urn) -> Option<&Urn> {
        self.pairs
            .iter()
            .find(|(_, it)| it == new)
            .map(|(old, _)| old)
    }

    /// The position of the one entry that stands for the same object as the last of `state`, which was read for `wanted`.
    pub fn predecessor(&self, wanted: &Wanted, state: &State) -> Option<usize> {
        let graph = Graph::new(&state.resources);
        let last = state.resources.len().checked_sub(1)?;
        let new = Claim::at(&graph, last, &state.keys);
        let is_same = |at: &usize| {
            let old = Claim::at(&graph, *at, &state.keys);
            let is_dynamic = [&old, &new]
                .iter()
                .any(|it| Facts::of_type(&it.resource.type_token).manages_anything());
            let is_akin = is_dynamic
                || old.resource.urn.name() == wanted.urn.name()
                || sameness(&new, &old) != Sameness::Different;
            self.paired_with(&wanted.urn).is_some()
                || (is_akin && old.names().iter().any(|name| new.names().contains(name)))
        };
        let former = self.former_entries(wanted, state);
        let positions = former.iter().filter_map(|old| {
            state.resources[..last]
                .iter()
                .position(|it| it.serial == old.serial)
        });
        match positions.filter(is_same).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// What the preview would create that may exist already, with the components and providers that it may need.
    /// `converted` have taken another entry's place.
    pub fn wanted(
        &self,
        preview: &Preview,
        state: &State,
        converted: &HashSet<&Urn>,
    ) -> Vec<Wanted> {
        let stored = |urn: &Urn| {
            state
                .resources
                .iter()
                .find(|it| it.urn == *urn && !it.delete)
        };
        let mut all: Vec<Wanted> = Vec::new();
        let mut successors: HashSet<Urn> = converted.iter().map(|it| (*it).clone()).collect();
        for step in preview.steps.iter().filter(|it| {
            matches!(
                it.op,
                StepOp::Create | StepOp::CreateReplacement | StepOp::Replace
            )
        }) {
            let is_lacked = stored(&step.urn).map_or(step.op == StepOp::Create, |it| it.external);
            if !is_lacked
                || step.new.get("urn").is_none()
                || step.new.has_flag("external")
                || all.iter().any(|it| it.urn == step.urn)
            {
                continue;
            }
            let wanted = Wanted::new(&step.new, None);
            let is_successor = wanted.kind() == WantedKind::Object
                && !self.former_entries(&wanted, state).is_empty();
            let is_split_off = || {
                let links = wanted
                    .links()
                    .into_iter()
                    .filter(|it| it.link == Link::PropertyDependency);
                links.map(|it| it.urn).any(|urn| {
                    successors.contains(&urn)
                        || stored(&urn)
                            .and_then(|it| it.open(&state.keys).ok())
                            .is_some_and(|it| has_inline(&it, &wanted))
                })
            };
            let is_wanted = match wanted.kind() {
                WantedKind::Component | WantedKind::Provider => true,
                WantedKind::Object => is_successor || is_split_off(),
                WantedKind::Generated => false,
            };
            successors.extend(is_successor.then(|| wanted.urn.clone()));
            all.extend(is_wanted.then_some(wanted));
        }
        all
    }
}

/// Whether a list or a block among the inputs of `whole` has a value of `part`, as an inline rule has its resource's.
fn has_inline(whole: &Json, part: &Wanted) -> bool {
    let inputs = part.known_inputs();
    let is_shared = |value: &Json| {
        let is_telling =
            value.as_str().is_some_and(|it| !it.is_empty()) || value.as_number().is_some();
        is_telling
            && inputs
                .members()
                .iter()
                .any(|it| !it.key.starts_with("__") && it.value.any(|own| own == value))
    };
    let members = whole.get("inputs").map_or(&[][..], Json::members).iter();
    let mut blocks = members.filter(|it| {
        !it.key.starts_with("__") && it.key != "metadata" && !it.key.starts_with("tags")
    });
    blocks.any(|it| {
        (it.value.as_array().is_some() || it.value.as_object().is_some()) && it.value.any(is_shared)
    })
}

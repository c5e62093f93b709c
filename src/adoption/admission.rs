//! Adding an entry to an adoption's state, unless its object has an owner.

use super::owners::{doomed_namesake, owner_of_last};
use super::result::{AdoptionResult, FoundBy};
use super::tally::AdoptionTally;
use super::wanted::{Wanted, WantedKind};
use crate::asking::merge::without;
use crate::asking::provider::ResourceEntry;
use crate::check::remedy::Operation;
use crate::command::ShellCommand;
use crate::error::Result;
use crate::facts::identity::Sameness;
use crate::json::Json;
use crate::plan::adopt::Arrival;
use crate::plan::steps::add::made_up_id;
use crate::prose::{Prose, prose};
use crate::state::graph::references::{self, Fate, Link};
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, package};

impl AdoptionTally {
    /// Adds a component or a provider, which exist only in the state.
    pub(super) fn add_own(&mut self, wanted: &Wanted) -> Result<()> {
        let inputs = wanted.known_inputs();
        let tree = if wanted.kind() == WantedKind::Provider {
            self.entry_tree(
                wanted,
                Some(&made_up_id(&wanted.urn)),
                &inputs,
                &without(&inputs, |key| key == "__internal"),
            )
        } else {
            self.entry_tree(wanted, None, &inputs, &Json::default())
        };
        self.state.push(tree.clone())?;
        self.arrivals.push(Arrival {
            tree,
            pending: None,
            replaces: None,
        });
        Ok(())
    }

    /// The fields are in Pulumi's order. A dependency on what the state lacks is left out, and the next `up` writes it.
    fn entry_tree(&self, wanted: &Wanted, id: Option<&str>, inputs: &Json, outputs: &Json) -> Json {
        let mut tree = without(&wanted.tree, |field| !["urn", "custom"].contains(&field));
        if let Some(id) = id {
            tree.insert("id", id);
        }
        tree.insert("type", wanted.token());
        for (field, properties) in [("inputs", inputs), ("outputs", outputs)]
            .into_iter()
            .filter(|(_, it)| !it.is_empty())
        {
            tree.insert(field, properties.clone().lifted());
        }
        for option in without(&wanted.tree, |field| {
            ["urn", "custom", "type", "inputs"].contains(&field)
        })
        .members()
        {
            tree.insert(&option.key, option.value.clone().lifted());
        }
        let provider = self.provider_of(wanted).map(|it| ProviderRef {
            urn: it.urn.clone(),
            id: it.id.clone(),
        });
        let fates: Vec<_> = wanted
            .links()
            .into_iter()
            .filter_map(|it| match (it.link, &provider) {
                (Link::Provider, Some(provider)) => Some((it, Fate::Repoint(provider.clone()))),
                _ => self.live(&it.urn).is_none().then_some((it, Fate::Drop)),
            })
            .collect();
        references::rewrite(&mut tree, &fates);
        tree
    }

    /// Adds the entry, unless its object has an owner.
    pub(super) fn admit(
        &mut self,
        wanted: &Wanted,
        entry: &ResourceEntry,
        adopted: AdoptionResult,
    ) -> Result<AdoptionResult> {
        let mut tree = self.entry_tree(wanted, Some(&entry.id), &entry.inputs, &entry.outputs);
        // As after a create that failed so. Without them, the next `up` would take it for healthy.
        if !adopted.init_errors.is_empty() {
            let errors = adopted.init_errors.iter().map(|it| it.as_str().into());
            tree.insert("initErrors", errors.collect::<Vec<Json>>());
        }
        self.state.push(tree.clone())?;
        let at = self
            .conversion
            .as_ref()
            .and_then(|it| it.predecessor(wanted, &self.state));
        let predecessor = at.map(|at| (at, self.state.resources.remove(at)));
        if let Some(why) = self.owner_of_last(entry, adopted.found_by) {
            self.state.resources.pop();
            if let Some((at, old)) = predecessor {
                self.state.resources.insert(at, old);
            }
            return Ok(AdoptionResult::refused(wanted, &entry.id, why));
        }
        let replaces = predecessor.map(|(_, old)| old.urn.clone());
        self.arrivals.push(Arrival {
            tree,
            pending: wanted.pending,
            replaces: replaces.clone(),
        });
        self.real_names.note(wanted, &entry.inputs);
        self.has_news = true;
        Ok(AdoptionResult {
            replaces,
            ..adopted
        })
    }

    /// Why `entry`, which is the state's last, may not stay.
    fn owner_of_last(&self, entry: &ResourceEntry, found_by: Option<FoundBy>) -> Option<Prose> {
        let counts = |(_, answer): &(&Resource, Sameness)| {
            *answer == Sameness::Same || found_by != Some(FoundBy::Map)
        };
        let here = owner_of_last(&self.state, &self.state).filter(counts).map(|(owner, answer)| match answer {
            Sameness::Same => prose!("It belongs to {}. If that was renamed in the program, `stackmend refactor` is the cure.", owner.urn.label()),
            _ => prose!("It may be the object of {}, which has the same id. If that was renamed in the program, `stackmend refactor` is the cure; if it is another object, give this id with `--map`.", owner.urn.label()),
        });
        let is_doomed = |it: &Resource| it.delete || self.doomed.contains(&it.urn);
        let doomed = doomed_namesake(&self.state, is_doomed).map(|it| {
            let refactor = ShellCommand::on_state("refactor", &self.evidence.arguments).arg("--ask");
            let forget = ShellCommand::on_state("apply", &self.evidence.arguments).flag("-t", it.urn.as_str()).flag("-e", Operation::detach(true).inline());
            prose!("{} has its id or name, and `up` would delete that. If they are one object, {} with this preview takes the one for the other; or forget the old entry first: {}.", it.urn.label(), refactor, forget)
        });
        let is_retyped =
            |(owner, _): (&Resource, Sameness)| owner.provider_package() != package(&entry.token);
        let here = if owner_of_last(&self.state, &self.state).is_none_or(is_retyped) {
            doomed.or(here)
        } else {
            here.or(doomed)
        };
        here.or_else(|| {
            self.evidence.neighbours.iter().find_map(|(stack, state)| {
                let (owner, _) = owner_of_last(&self.state, state).filter(counts)?;
                Some(prose!(
                    "It belongs to {} of the stack {}.",
                    owner.urn.label(),
                    format!("`{stack}`")
                ))
            })
        })
    }
}

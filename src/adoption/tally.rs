//! An adoption under way: what is still wanted, what has arrived, and what came of the rest.

use std::collections::{HashMap, HashSet};

use super::owners::{doomed_namesake, owner_of_last};
use super::program::creates;
use super::result::{AdoptionOutcome, AdoptionResult, FoundBy};
use super::search::{ObjectQuery, SearchEnd};
use super::unvouched::Unvouched;
use super::wanted::{Wanted, WantedKind};
use crate::asking::account::Account;
use crate::asking::merge::without;
use crate::asking::provider::ResourceEntry;
use crate::asking::question::{entry_of, is_managed};
use crate::check::remedy::Operation;
use crate::command::ShellCommand;
use crate::error::Result;
use crate::facts::identity::Sameness;
use crate::prose::prose;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;

use crate::json::Json;
use crate::json::special::UNKNOWN;
use crate::plan::Plan;
use crate::plan::adopt::{Arrival, plan_adoption};
use crate::plan::steps::add::made_up_id;
use crate::state::State;
use crate::state::graph::references::{self, Fate, Link};
use crate::state::resource::{Resource, Serial};
use crate::state::urn::{ProviderRef, Urn, package};

/// This many others of a type serve as examples, and as rivals.
const FEW: usize = 8;

const ELSEWHERE: &str = "Its provider misses other objects of the stack, or finds namesakes in their place, so the credentials may be another account's.";

/// What is known besides the state and the program.
#[derive(Default)]
pub struct AdoptionEvidence {
    pub given_ids: HashMap<Urn, String>,
    /// The entries that the history has, of resources that the state lacks.
    pub earlier: HashMap<Urn, ResourceEntry>,
    /// The errors of the last run, by the name of their resource.
    pub errors: HashMap<String, Vec<String>>,
    /// The project's other stacks, each with its name.
    pub neighbours: Vec<(String, State)>,
    /// How a command names the state.
    pub arguments: Vec<String>,
}

pub struct AdoptionTally {
    original: State,
    /// The original with all that has arrived.
    pub state: State,
    pub evidence: AdoptionEvidence,
    pub results: Vec<AdoptionResult>,
    pub unvouched: Unvouched,
    arrivals: Vec<Arrival>,
    cleared: Vec<Serial>,
    /// What a preview would delete.
    doomed: HashSet<Urn>,
    open: Vec<Wanted>,
    /// The cloud resources of the present level, settled or not.
    level: Vec<Wanted>,
    /// The providers that have taken their version from a later preview. Once each, so that the levels end.
    with_later_version: HashSet<Urn>,
    /// An object has arrived since the last preview, so the next one knows more.
    pub has_news: bool,
}

impl AdoptionTally {
    pub fn new(state: State, pending: Vec<Wanted>) -> Self {
        Self {
            original: state.clone(),
            state,
            evidence: AdoptionEvidence::default(),
            results: Vec::new(),
            unvouched: Unvouched::default(),
            arrivals: Vec::new(),
            cleared: Vec::new(),
            doomed: HashSet::new(),
            level: pending.clone(),
            open: pending,
            with_later_version: HashSet::new(),
            has_news: false,
        }
    }

    /// Starts a level, with the creates of `preview` that have no result yet.
    pub fn take(&mut self, preview: &Preview) {
        self.has_news = false;
        let deletes = preview.changes().filter(|step| step.destroys());
        self.doomed.extend(deletes.map(|step| step.urn.clone()));
        self.results
            .retain(|it| it.outcome != AdoptionOutcome::NextLevel);
        let mut known: HashSet<Urn> = self.results.iter().map(|it| it.urn.clone()).collect();
        known.extend(self.open.iter().map(|it| it.urn.clone()));
        known.extend(
            self.state
                .resources
                .iter()
                .filter(|it| !it.delete)
                .map(|it| it.urn.clone()),
        );
        self.open.extend(
            creates(preview)
                .into_iter()
                .filter(|it| !known.contains(&it.urn)),
        );
        self.level = self
            .open
            .iter()
            .filter(|it| it.kind() == WantedKind::Object)
            .cloned()
            .collect();
        // A component arrived before the values of its inputs.
        for step in preview
            .steps
            .iter()
            .filter(|step| step.op == StepOp::Update)
        {
            let declared = Wanted::new(&step.new, None);
            let arrival = self.arrivals.iter_mut().find(|it| it.urn() == step.urn);
            let Some(arrival) = arrival else { continue };
            let inputs = declared.known_inputs();
            match (
                declared.kind(),
                arrival.tree.get("inputs"),
                inputs.get("version"),
            ) {
                (WantedKind::Component, ..) => arrival.tree.insert("inputs", inputs),
                // The engine gives a parameterised provider another version once it is in the state.
                (WantedKind::Provider, Some(stored), Some(version))
                    if stored.get("version") != Some(version)
                        && self.with_later_version.insert(step.urn.clone()) =>
                {
                    for side in ["inputs", "outputs"] {
                        let mut properties = arrival.tree.get(side).cloned().unwrap_or_default();
                        properties.insert("version", version.clone());
                        arrival.tree.insert(side, properties);
                    }
                    self.has_news = true;
                }
                _ => {}
            }
        }
    }

    pub fn open(&self) -> &[Wanted] {
        &self.open
    }

    /// Settles what needs no provider, and returns the questions that wait for no other. None means that the level is done.
    pub fn next_queries(&mut self) -> Result<Vec<ObjectQuery>> {
        let mut unsettled: HashSet<Urn> = self.open.iter().map(|it| it.urn.clone()).collect();
        let mut queries = Vec::new();
        for wanted in std::mem::take(&mut self.open) {
            // Only an answer can end a wait, so with no question out, a circle of references is no reason for one.
            if !queries.is_empty() && wanted.links().iter().any(|it| unsettled.contains(&it.urn)) {
                self.open.push(wanted);
                continue;
            }
            let urn = wanted.urn.clone();
            match self.settle_or_ask(wanted)? {
                Some(query) => queries.push(query),
                None => {
                    unsettled.remove(&urn);
                }
            }
        }
        Ok(queries)
    }

    fn settle_or_ask(&mut self, wanted: Wanted) -> Result<Option<ObjectQuery>> {
        let kind = wanted.kind();
        let result = match self.obstacle(&wanted) {
            Some(result) => result,
            None if kind == WantedKind::Object => return Ok(self.query(wanted)),
            None => return self.add_own(&wanted).map(|()| None),
        };
        self.conclude(&wanted, result);
        Ok(None)
    }

    pub(super) fn live(&self, urn: &Urn) -> Option<&Resource> {
        self.state
            .resources
            .iter()
            .find(|it| it.urn == *urn && !it.delete)
    }

    /// A preview knows no id for a provider that it creates.
    pub(super) fn provider_of(&self, wanted: &Wanted) -> Option<&Resource> {
        let link = wanted.link(Link::Provider)?;
        let has_arrived = link.id.as_deref() == Some(UNKNOWN)
            && self.arrivals.iter().any(|it| it.urn() == link.urn);
        self.state
            .resources
            .iter()
            .find(|it| it.urn == link.urn && (has_arrived || link.id.as_ref() == Some(&it.id)))
    }

    fn query(&self, wanted: Wanted) -> Option<ObjectQuery> {
        let provider = self.provider_of(&wanted)?.clone();
        let is_example = |it: &&Resource| {
            it.type_token == wanted.token()
                && is_managed(it)
                && it
                    .link(Link::Provider)
                    .is_some_and(|link| link.urn == provider.urn)
        };
        let is_rival = |it: &&Wanted| it.token() == wanted.token() && it.urn != wanted.urn;
        let mut rivals: Vec<Wanted> = self.level.iter().filter(is_rival).cloned().collect();
        rivals.sort_by_key(|it| !self.evidence.given_ids.contains_key(&it.urn));
        rivals.truncate(FEW);
        Some(ObjectQuery {
            given_id: self.evidence.given_ids.get(&wanted.urn).cloned(),
            rivals,
            examples: self
                .state
                .resources
                .iter()
                .filter(is_example)
                .take(FEW)
                .filter_map(|it| entry_of(&self.state, it))
                .collect(),
            earlier: self
                .evidence
                .earlier
                .get(&wanted.urn)
                .filter(|_| wanted.pending.is_none())
                .cloned(),
            errors: self
                .evidence
                .errors
                .get(wanted.urn.name())
                .cloned()
                .unwrap_or_default(),
            provider,
            wanted,
        })
    }

    /// Adds a component or a provider, which exist only in the state.
    fn add_own(&mut self, wanted: &Wanted) -> Result<()> {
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

    /// Takes the answers to one call of [`Self::next_queries`], each with the account that its provider looks in.
    pub fn record(&mut self, answers: Vec<(&ObjectQuery, SearchEnd, Account)>) -> Result<()> {
        let found: Vec<(&ObjectQuery, String)> = answers
            .iter()
            .filter_map(|(query, end, _)| Some((*query, end.entry.as_ref()?.id.clone())))
            .collect();
        for (query, end, account) in answers {
            if account == Account::Unseen {
                self.unvouched.note(query, &end);
            }
            let wanted = &query.wanted;
            let is_twin = |(other, id): &&(&ObjectQuery, String)| {
                other.wanted.urn != wanted.urn
                    && other.wanted.token() == wanted.token()
                    && other.provider.urn == query.provider.urn
                    && end.result.id.as_ref() == Some(id)
                    && (query.given_id.is_none() || other.given_id.is_some())
            };
            let result = match (&end.entry, found.iter().find(is_twin)) {
                (Some(entry), _) if account.is_suspect() => {
                    AdoptionResult::refused(wanted, &entry.id, ELSEWHERE)
                }
                (None, _) if account.is_suspect() => AdoptionResult::cannot_tell(wanted, ELSEWHERE),
                (Some(entry), Some((twin, _))) => AdoptionResult::refused(
                    wanted,
                    &entry.id,
                    format!("It fits {} just as well.", twin.wanted.urn.label()),
                ),
                (Some(entry), None) => self.admit(wanted, entry, end.result.clone())?,
                (None, _) => {
                    let can_look = account != Account::Unseen
                        || found
                            .iter()
                            .any(|(it, _)| it.provider.urn == query.provider.urn);
                    self.without_object(wanted, end.result, can_look)
                }
            };
            self.conclude(wanted, result);
        }
        Ok(())
    }

    fn without_object(
        &self,
        wanted: &Wanted,
        mut result: AdoptionResult,
        can_look: bool,
    ) -> AdoptionResult {
        if result.outcome == AdoptionOutcome::Absent && wanted.pending.is_some() && !can_look {
            let why = "The provider does not find it; but the state has no other object to show that it looks in the right place.";
            return AdoptionResult::cannot_tell(wanted, why);
        }
        let states = [&self.state]
            .into_iter()
            .chain(self.evidence.neighbours.iter().map(|(_, state)| state));
        let owners: Vec<&Resource> = states
            .flat_map(|state| &state.resources)
            .filter(|it| it.type_token == wanted.token() && !it.external)
            .collect();
        result
            .candidates
            .retain(|id| owners.iter().all(|owner| owner.id != *id));
        result
    }

    /// Adds the entry, unless its object has an owner.
    fn admit(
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
        let counts = |(_, answer): &(&Resource, Sameness)| {
            *answer == Sameness::Same || adopted.found_by != Some(FoundBy::Map)
        };
        let here = owner_of_last(&self.state, &self.state).filter(counts).map(|(owner, _)| {
            prose!("It belongs to {}. If that was renamed in the program, `stackmend refactor` is the cure.", owner.urn.label())
        });
        let is_doomed = |it: &Resource| it.delete || self.doomed.contains(&it.urn);
        let doomed = doomed_namesake(&self.state, is_doomed).map(|it| {
            let forget = ShellCommand::on_state("apply", &self.evidence.arguments).flag("-t", it.urn.as_str()).flag("-e", Operation::detach(true).inline());
            prose!("{} has its id or name, and `up` would delete that. If they are one object, forget the old entry first: {}.", it.urn.label(), forget)
        });
        let is_retyped =
            |(owner, _): (&Resource, Sameness)| owner.provider_package() != package(&entry.token);
        let here = if owner_of_last(&self.state, &self.state).is_none_or(is_retyped) {
            doomed.or(here)
        } else {
            here.or(doomed)
        };
        let owned = here.or_else(|| {
            self.evidence.neighbours.iter().find_map(|(stack, state)| {
                let (owner, _) = owner_of_last(&self.state, state).filter(counts)?;
                Some(prose!(
                    "It belongs to {} of the stack {}.",
                    owner.urn.label(),
                    format!("`{stack}`")
                ))
            })
        });
        if let Some(why) = owned {
            self.state.resources.pop();
            return Ok(AdoptionResult::refused(wanted, &entry.id, why));
        }
        self.arrivals.push(Arrival {
            tree,
            pending: wanted.pending,
        });
        self.has_news = true;
        Ok(adopted)
    }

    fn conclude(&mut self, wanted: &Wanted, result: AdoptionResult) {
        if result.outcome == AdoptionOutcome::Absent {
            self.cleared.extend(wanted.pending);
        }
        self.results.push(result);
    }

    /// The plan for all that has arrived. Of components and providers, a state that has resources gets only those that an object needs.
    pub fn plan(&self) -> Result<Plan> {
        let adopted = self
            .results
            .iter()
            .filter(|it| it.outcome == AdoptionOutcome::Adopted);
        let mut needed: HashSet<Urn> = adopted.map(|it| it.urn.clone()).collect();
        let takes_all = !needed.is_empty() && !self.original.resources.iter().any(is_managed);
        let mut arrivals = Vec::new();
        for arrival in self.arrivals.iter().rev() {
            if takes_all || needed.contains(&arrival.urn()) {
                needed.extend(
                    Wanted::new(&arrival.tree, None)
                        .links()
                        .into_iter()
                        .map(|it| it.urn),
                );
                arrivals.push(arrival);
            }
        }
        arrivals.reverse();
        plan_adoption(&self.original, &arrivals, &self.cleared)
    }
}

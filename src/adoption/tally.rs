//! An adoption under way: what is still wanted, what has arrived, and what came of the rest.

use std::collections::{HashMap, HashSet};

use super::conversion::Conversion;
use super::forms::Surroundings;
use super::given::NO_OBJECT;
use super::program::creates;
use super::query::{GeneratedValue, ObjectQuery, SearchEnd};
use super::real_names::RealNames;
use super::result::{AdoptionOutcome, AdoptionResult};
use super::unvouched::Unvouched;
use super::wanted::{Wanted, WantedKind};
use crate::asking::account::Account;
use crate::asking::provider::ResourceEntry;
use crate::asking::question::{entry_of, is_managed};
use crate::error::Result;
use crate::json::Json;
use crate::json::special::UNKNOWN;
use crate::plan::Plan;
use crate::plan::adopt::{Arrival, plan_adoption};
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;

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
    /// The values that generating resources are to have.
    pub values: HashMap<Urn, GeneratedValue>,
    /// How a command names the state.
    pub arguments: Vec<String>,
}

pub struct AdoptionTally {
    original: State,
    pending: Vec<Wanted>,
    pub conversion: Option<Conversion>,
    /// The original with all that has arrived.
    pub state: State,
    pub evidence: AdoptionEvidence,
    pub results: Vec<AdoptionResult>,
    pub unvouched: Unvouched,
    pub(super) arrivals: Vec<Arrival>,
    pub(super) real_names: RealNames,
    /// The outputs of the objects that were seen, and could not be adopted for inputs that are not known.
    pub(super) glimpses: HashMap<Urn, Json>,
    cleared: Vec<Serial>,
    /// What a preview would delete.
    pub(super) doomed: HashSet<Urn>,
    open: Vec<Wanted>,
    /// The cloud resources of the present level, settled or not.
    pub(super) level: Vec<Wanted>,
    /// The providers that have taken their version from a later preview. Once each, so that the levels end.
    with_later_version: HashSet<Urn>,
    /// An object has arrived since the last preview, so the next one knows more.
    pub has_news: bool,
}

impl AdoptionTally {
    pub fn new(state: State, pending: Vec<Wanted>) -> Self {
        Self {
            original: state.clone(),
            pending: pending.clone(),
            conversion: None,
            real_names: RealNames::default(),
            glimpses: HashMap::new(),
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

    /// Goes back to the original state, with the evidence and with these generated values.
    pub fn start_over(&mut self, values: HashMap<Urn, GeneratedValue>) {
        *self = Self {
            evidence: AdoptionEvidence {
                values,
                ..std::mem::take(&mut self.evidence)
            },
            conversion: self.conversion.take(),
            ..Self::new(self.original.clone(), self.pending.clone())
        };
    }

    /// Whether the user has said that it has no object.
    pub(super) fn is_left_out(&self, urn: &Urn) -> bool {
        self.evidence
            .given_ids
            .get(urn)
            .is_some_and(|id| id == NO_OBJECT)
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
        let stored = self
            .state
            .resources
            .iter()
            .filter(|it| !it.delete && (!it.external || self.conversion.is_none()));
        known.extend(stored.map(|it| it.urn.clone()));
        let converted = self
            .results
            .iter()
            .filter(|it| it.replaces.is_some())
            .map(|it| &it.urn)
            .collect();
        let wanted = match &self.conversion {
            Some(conversion) => conversion.wanted(preview, &self.state, &converted),
            None => creates(preview),
        };
        self.open
            .extend(wanted.into_iter().filter(|it| !known.contains(&it.urn)));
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

    fn settle_or_ask(&mut self, mut wanted: Wanted) -> Result<Option<ObjectQuery>> {
        self.real_names.put_into(&mut wanted.tree);
        let kind = wanted.kind();
        let result = match self.obstacle(&wanted) {
            Some(result) => result,
            None if matches!(kind, WantedKind::Object | WantedKind::Generated) => {
                return Ok(self.query(wanted));
            }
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
        let own = self.state.resources.iter().filter(|it| {
            is_managed(it)
                && it
                    .link(Link::Provider)
                    .is_some_and(|link| link.urn == provider.urn)
        });
        let example = |it: &Resource| {
            let entry = entry_of(&self.state, it)?;
            let id = self
                .evidence
                .given_ids
                .get(&it.urn)
                .unwrap_or(&entry.id)
                .clone();
            Some(ResourceEntry { id, ..entry })
        };
        let settings = entry_of(&self.state, &provider)
            .map(|it| it.inputs)
            .unwrap_or_default();
        let former = self
            .conversion
            .iter()
            .flat_map(|it| it.former_entries(&wanted, &self.state));
        let is_rival = |it: &&Wanted| it.token() == wanted.token() && it.urn != wanted.urn;
        let mut rivals: Vec<Wanted> = self.level.iter().filter(is_rival).cloned().collect();
        rivals.sort_by_key(|it| !self.evidence.given_ids.contains_key(&it.urn));
        rivals.truncate(FEW);
        Some(ObjectQuery {
            given_id: self.evidence.given_ids.get(&wanted.urn).cloned(),
            rivals,
            examples: own
                .clone()
                .rev()
                .filter(|it| it.type_token == wanted.token())
                .take(FEW)
                .filter_map(example)
                .collect(),
            surroundings: Surroundings::new(
                wanted.facts(),
                &settings,
                own.map(|it| it.id.as_str()),
            ),
            former_ids: former.map(|it| it.id.clone()).collect(),
            value: self.evidence.values.get(&wanted.urn).cloned(),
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

    /// Takes the answers to one call of [`Self::next_queries`], each with the account that its provider looks in.
    pub fn record(&mut self, answers: Vec<(&ObjectQuery, SearchEnd, Account)>) -> Result<()> {
        let found: Vec<(&ObjectQuery, String)> = answers
            .iter()
            .filter_map(|(query, end, _)| Some((*query, end.entry.as_ref()?.id.clone())))
            .collect();
        let mut again = Vec::new();
        for (query, end, account) in answers {
            if may_learn_from(query, &end, &found) {
                again.push(query.wanted.clone());
                continue;
            }
            if account == Account::Unseen && query.value.is_none() {
                self.unvouched.note(query, &end);
            }
            if let Some(outputs) = end.glimpse.clone().filter(|_| !account.is_suspect()) {
                self.glimpses.insert(query.wanted.urn.clone(), outputs);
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
        self.open.splice(0..0, again);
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
        let takes_all = !needed.is_empty()
            && self.conversion.is_none()
            && !self.original.resources.iter().any(is_managed);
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
        match &self.conversion {
            Some(it) => plan_adoption(&it.before, &it.recipes, &arrivals, &self.cleared),
            None => plan_adoption(&self.original, &[], &arrivals, &self.cleared),
        }
    }
}

/// Whether the search found nothing, while another found an id that may show the form or the account.
/// Each repeat needs a new find, so the repeats end.
fn may_learn_from(query: &ObjectQuery, end: &SearchEnd, found: &[(&ObjectQuery, String)]) -> bool {
    let wanted = &query.wanted;
    end.result.outcome == AdoptionOutcome::CannotTell
        && !wanted.facts().knows_how_to_find(wanted.token())
        && wanted.made_up_name().is_none()
        && found.iter().any(|(other, id)| {
            other.provider.urn == query.provider.urn
                && (other.wanted.token() == wanted.token()
                    || query.surroundings.would_learn_from(id))
        })
}

//! The resources that may be paired, and the pairs made so far.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::candidate::{Candidate, Presence};
use crate::error::{Error, Result};
use crate::facts::pointing::Pointing;
use crate::facts::pointing::pointing;
use crate::json::Json;
use crate::json::special::MASK;
use crate::runs::preview::{Preview, is_about_protect};
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::at_most;

/// The candidates of one side. Everything refers to them by position.
#[derive(Default)]
pub struct Candidates {
    pub all: Vec<Candidate>,
    by_urn: HashMap<Urn, usize>,
    /// The position of each one's partner on the other side.
    pub partners: Vec<Option<usize>>,
    /// How many resources of this side have each signature.
    signatures: HashMap<u64, usize>,
}

#[derive(Default)]
pub struct Pool<'a> {
    pub old: Candidates,
    pub new: Candidates,
    /// Why each old candidate is its partner.
    pub reasons: HashMap<usize, String>,
    /// The steps whose resource stays as it is, but for its parent.
    pub reparented: Vec<&'a PreviewStep>,
    /// The old candidates by their cloud ids.
    pub ids: HashMap<String, usize>,
    /// Each provider's settings before and after.
    pub old_providers: HashMap<Urn, Candidate>,
    pub new_providers: HashMap<Urn, Candidate>,
    /// For the pairs of providers that were compared.
    pointings: RefCell<HashMap<(Urn, Urn), Pointing>>,
}

impl Candidates {
    fn add(&mut self, urn: &Urn, tree: &Json, presence: Presence) {
        if !self.by_urn.contains_key(urn) {
            self.by_urn.insert(urn.clone(), self.all.len());
            let candidate = Candidate::new(urn, tree, presence);
            self.count(&candidate);
            self.all.push(candidate);
            self.partners.push(None);
        }
    }

    pub fn find(&self, urn: &Urn) -> Option<usize> {
        self.by_urn.get(urn).copied()
    }

    fn count(&mut self, candidate: &Candidate) {
        if let Some(signature) = candidate.signature() {
            *self.signatures.entry(signature).or_default() += 1;
        }
    }

    /// Gives a shape to each input that holds the made-up name of one of its sources. Where the preview made that
    /// name up, the value is as good as unknown: with the pair, the source keeps the name that it has.
    fn see_through_made_up_names(&mut self, is_new: bool) {
        let mut shapes = Vec::new();
        for (at, candidate) in self.all.iter().enumerate() {
            for (key, input) in candidate
                .inputs
                .iter()
                .filter(|(_, it)| it.digest.is_some())
            {
                let sources = input
                    .sources
                    .iter()
                    .filter_map(|urn| self.find(urn))
                    .map(|at| &self.all[at]);
                let sources: Vec<&Candidate> = sources.filter(|it| it.is_auto_named()).collect();
                let names: Vec<&str> = sources.iter().flat_map(|it| it.made_up_names()).collect();
                if !names.is_empty()
                    && let Some(shape) = candidate.shape_of(key, &names)
                {
                    let is_unknown =
                        is_new && sources.iter().any(|it| it.presence == Presence::Alone);
                    shapes.push((at, key.clone(), shape, is_unknown));
                }
            }
        }
        for (at, key, shape, is_unknown) in shapes {
            if let Some(input) = self.all[at].inputs.get_mut(&key) {
                input.shape = Some(shape);
                input.digest = input.digest.filter(|_| !is_unknown);
            }
        }
    }

    /// Whether another resource of this side has the same names and places, which thus identify neither.
    pub fn has_lookalike(&self, candidate: &Candidate) -> bool {
        candidate
            .signature()
            .and_then(|signature| self.signatures.get(&signature))
            .is_some_and(|times| *times > 1)
    }

    pub fn unpaired(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.all
            .iter()
            .enumerate()
            .filter(|(at, _)| self.partners[*at].is_none())
    }
}

impl<'a> Pool<'a> {
    /// The resources of `conversions` are left out.
    pub fn of(preview: &'a Preview, state: Option<&State>, conversions: &[(Urn, Urn)]) -> Self {
        let mut pool = Self::default();
        let imported: HashSet<&Urn> = preview
            .steps
            .iter()
            .filter(|step| step.op == StepOp::Import)
            .map(|step| &step.urn)
            .collect();
        for step in preview
            .steps
            .iter()
            .filter(|step| !step.is_refresh && step.urn.type_token() != ROOT_TYPE)
        {
            let is_converted = conversions
                .iter()
                .any(|(old, new)| step.urn == *old || step.urn == *new);
            if !is_converted && (step.op == StepOp::Import || !imported.contains(&step.urn)) {
                pool.take(step);
            }
        }
        // What points at an updated resource looks unchanged, also when that URN passes to another object.
        let points_at_pool = |step: &&PreviewStep| {
            step.op == StepOp::Same
                && step
                    .new
                    .list("dependencies")
                    .iter()
                    .filter_map(Json::as_str)
                    .any(|urn| pool.old.find(&Urn::new(urn)).is_some())
        };
        for step in preview
            .steps
            .iter()
            .filter(points_at_pool)
            .collect::<Vec<_>>()
        {
            pool.old.add(&step.urn, &step.old, Presence::InPlace);
            pool.new.add(&step.urn, &step.new, Presence::InPlace);
        }
        pool.reparented
            .retain(|step| pool.old.find(&step.urn).is_none());
        if let Some(state) = state {
            pool.take_from_state(preview, state);
        }
        pool.old.see_through_made_up_names(false);
        pool.new.see_through_made_up_names(true);
        pool.ids = pool
            .old
            .all
            .iter()
            .enumerate()
            .filter_map(|(at, candidate)| Some((candidate.id()?.to_owned(), at)))
            .collect();
        pool
    }

    fn take(&mut self, step: &'a PreviewStep) {
        let urn = &step.urn;
        if urn.is_provider() {
            for (tree, providers) in [
                (&step.old, &mut self.old_providers),
                (&step.new, &mut self.new_providers),
            ] {
                providers.extend(
                    (!tree.is_null())
                        .then(|| (urn.clone(), Candidate::new(urn, tree, Presence::Alone))),
                );
            }
        }
        match step.op {
            // A default provider's name holds its version, and the engine sees to that.
            _ if urn.is_default_provider() => {}
            StepOp::Delete => self.old.add(urn, &step.old, Presence::Alone),
            StepOp::Create | StepOp::Import => self.new.add(urn, &step.new, Presence::Alone),
            StepOp::Read if step.old.is_null() => self.new.add(urn, &step.new, Presence::Alone),
            StepOp::Update | StepOp::Replace => {
                self.old.add(urn, &step.old, Presence::InPlace);
                self.new.add(urn, &step.new, Presence::InPlace);
            }
            StepOp::Same
                if step.old.text("parent") != step.new.text("parent") && !step.old.is_null() =>
            {
                self.reparented.push(step)
            }
            _ => {}
        }
    }

    fn take_from_state(&mut self, preview: &Preview, state: &State) {
        let mentioned: HashSet<&Urn> = preview.steps.iter().map(|step| &step.urn).collect();
        let leaving: HashSet<String> = self
            .old
            .all
            .iter()
            .filter(|it| it.presence == Presence::Alone)
            .map(|it| it.urn.type_token().to_owned())
            .collect();
        let is_named_in_error = |urn: &Urn| {
            preview
                .errors
                .iter()
                .any(|error| is_about_protect(error) && error.contains(&format!("{urn}\"")))
        };
        for resource in state
            .resources
            .iter()
            .filter(|resource| !resource.delete && !resource.is_root())
        {
            let open = || {
                resource
                    .open(&state.keys.without_deriving())
                    .unwrap_or_default()
            };
            if resource.is_provider() {
                self.old_providers.insert(
                    resource.urn.clone(),
                    Candidate::new(&resource.urn, &open(), Presence::Alone),
                );
            }
            if !preview.errors.is_empty()
                && !mentioned.contains(&resource.urn)
                && !resource.urn.is_default_provider()
            {
                let presence = if resource.protect && is_named_in_error(&resource.urn) {
                    Presence::Alone
                } else {
                    Presence::Unmentioned
                };
                self.old.add(&resource.urn, &open(), presence);
            } else if leaving.contains(&resource.type_token)
                && self.old.find(&resource.urn).is_none()
            {
                self.old.count(&Candidate::new(
                    &resource.urn,
                    &open(),
                    Presence::Unmentioned,
                ));
            }
        }
    }

    pub fn pair(&mut self, old: usize, new: usize, reason: impl Into<String>) -> bool {
        let is_free = self.old.partners[old].is_none() && self.new.partners[new].is_none();
        if is_free {
            self.old.partners[old] = Some(new);
            self.new.partners[new] = Some(old);
            self.reasons.insert(old, reason.into());
        }
        is_free
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, &Candidate, &Candidate)> {
        self.old
            .partners
            .iter()
            .enumerate()
            .filter_map(|(old, new)| Some((old, &self.old.all[old], &self.new.all[(*new)?])))
    }

    /// What the program now calls the resource that the state calls `urn`, if it is paired.
    pub fn new_urn(&self, urn: &Urn) -> Option<&Urn> {
        Some(&self.new.all[self.old.partners[self.old.find(urn)?]?].urn)
    }

    /// Where the provider of `new` points, seen from that of `old`; `None` if either is not known.
    pub fn pointing(&self, old: &Candidate, new: &Candidate) -> Option<Pointing> {
        let (old, new) = old.provider().zip(new.provider())?;
        let was = self.old_providers.get(&old)?;
        let is = self
            .new_providers
            .get(&new)
            .or(self.old_providers.get(&new))?;
        let mut known = self.pointings.borrow_mut();
        Some(
            known
                .entry((old, new))
                .or_insert_with(|| pointing(was.facts(), was.settings(), is.settings()))
                .clone(),
        )
    }
}

/// Refuses a preview whose steps start from other resources than `state` has.
pub fn refuse_other_state(preview: &Preview, state: &State) -> Result<()> {
    let graph = Graph::new(&state.resources);
    let refreshed: HashSet<&Urn> = preview
        .steps
        .iter()
        .filter(|step| step.is_refresh)
        .map(|step| &step.urn)
        .collect();
    let imported: HashSet<&Urn> = preview
        .steps
        .iter()
        .filter(|step| step.op == StepOp::Import)
        .map(|step| &step.urn)
        .collect();
    let mut wrong = Vec::new();
    for step in preview
        .steps
        .iter()
        .filter(|step| !step.is_refresh && !imported.contains(&step.urn))
    {
        let copies = || graph.copies(&step.urn).map(|at| &state.resources[at]);
        let id = step.old.text("id");
        let fault = match step.op {
            StepOp::Create
                if !refreshed.contains(&step.urn)
                    && copies().any(|it| !it.delete && !it.pending_replacement && !it.external) =>
            {
                "is in the state already"
            }
            StepOp::Delete | StepOp::Update | StepOp::Replace if copies().next().is_none() => {
                "is not in the state"
            }
            StepOp::Delete | StepOp::Update | StepOp::Replace
                if !id.is_empty() && id != MASK && copies().all(|it| it.id != id) =>
            {
                "has another id in the state"
            }
            _ => continue,
        };
        wrong.push(format!("{} {fault}", step.urn.label()));
    }
    if wrong.is_empty() {
        return Ok(());
    }
    let error = Error::refused("the preview was made from another state than this one")
        .with_details(at_most(8, wrong));
    Err(error.hint(
        "Export and preview again, with nothing in between. If you have refactored this state \
         already, import it first.",
    ))
}

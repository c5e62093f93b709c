//! The resources that may be paired, and the pairs made so far.

use std::collections::{HashMap, HashSet};

use super::member::{Member, Standing};
use crate::diagnose::preview::{Preview, is_about_protect};
use crate::diagnose::step::{PreviewStep, StepOp};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::json::special::MASK;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::at_most;

/// The members of one side. Everything refers to them by position.
#[derive(Default)]
pub struct Members {
    pub all: Vec<Member>,
    by_urn: HashMap<Urn, usize>,
    /// The position of each one's partner on the other side.
    pub partners: Vec<Option<usize>>,
}

pub struct Pool<'a> {
    pub old: Members,
    pub new: Members,
    /// Why each old member is its partner.
    pub reasons: HashMap<usize, String>,
    /// The steps whose resource stays as it is, but for its parent.
    pub reparented: Vec<&'a PreviewStep>,
    /// The old members by their cloud ids.
    pub ids: HashMap<String, usize>,
    /// Each provider's settings before and after.
    pub old_providers: HashMap<Urn, Member>,
    pub new_providers: HashMap<Urn, Member>,
}

impl Members {
    fn add(&mut self, urn: &Urn, tree: &Json, standing: Standing) {
        if !self.by_urn.contains_key(urn) {
            self.by_urn.insert(urn.clone(), self.all.len());
            self.all.push(Member::new(urn, tree, standing));
            self.partners.push(None);
        }
    }

    pub fn find(&self, urn: &Urn) -> Option<usize> {
        self.by_urn.get(urn).copied()
    }

    pub fn unpaired(&self) -> impl Iterator<Item = (usize, &Member)> {
        self.all
            .iter()
            .enumerate()
            .filter(|(at, _)| self.partners[*at].is_none())
    }
}

impl<'a> Pool<'a> {
    pub fn of(preview: &'a Preview, state: Option<&State>) -> Self {
        let mut pool = Self {
            old: Members::default(),
            new: Members::default(),
            reasons: HashMap::new(),
            reparented: Vec::new(),
            ids: HashMap::new(),
            old_providers: HashMap::new(),
            new_providers: HashMap::new(),
        };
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
            if step.op == StepOp::Import || !imported.contains(&step.urn) {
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
            pool.old.add(&step.urn, &step.old, Standing::InPlace);
            pool.new.add(&step.urn, &step.new, Standing::InPlace);
        }
        pool.reparented
            .retain(|step| pool.old.find(&step.urn).is_none());
        if let Some(state) = state {
            pool.take_from_state(preview, state);
        }
        pool.ids = pool
            .old
            .all
            .iter()
            .enumerate()
            .filter_map(|(at, member)| Some((member.id()?.to_owned(), at)))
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
                        .then(|| (urn.clone(), Member::new(urn, tree, Standing::Alone))),
                );
            }
        }
        match step.op {
            // A default provider's name holds its version, and the engine sees to that.
            _ if urn.is_default_provider() => {}
            StepOp::Delete => self.old.add(urn, &step.old, Standing::Alone),
            StepOp::Create | StepOp::Import => self.new.add(urn, &step.new, Standing::Alone),
            StepOp::Read if step.old.is_null() => self.new.add(urn, &step.new, Standing::Alone),
            StepOp::Update | StepOp::Replace => {
                self.old.add(urn, &step.old, Standing::InPlace);
                self.new.add(urn, &step.new, Standing::InPlace);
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
                    Member::new(&resource.urn, &open(), Standing::Alone),
                );
            }
            if !preview.errors.is_empty()
                && !mentioned.contains(&resource.urn)
                && !resource.urn.is_default_provider()
            {
                let standing = if resource.protect && is_named_in_error(&resource.urn) {
                    Standing::Alone
                } else {
                    Standing::Unmentioned
                };
                self.old.add(&resource.urn, &open(), standing);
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

    pub fn pairs(&self) -> impl Iterator<Item = (usize, &Member, &Member)> {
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

//! What the rules look up about a preview's other steps. It is made once.

use std::collections::{HashMap, HashSet};

use super::symptoms::Symptoms;
use super::upgrades::Upgrades;
use crate::diagnose::case::Case;
use crate::diagnose::directory::Directory;
use crate::json::Json;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, ROOT_TYPE, Urn, package};

pub struct Index<'a> {
    pub case: &'a Case<'a>,
    pub preview: &'a Preview,
    pub directory: &'a Directory<'a>,
    /// The same with its secrets open, if they are; or without a state, the entries that the preview shows.
    pub neighbours: &'a Directory<'a>,
    pub symptoms: Symptoms<'a>,
    pub upgrades: Upgrades,
    /// The step of each resource that `up` would change.
    changing: HashMap<&'a str, &'a PreviewStep>,
    /// The creates and deletes, by their package and name.
    namesakes: HashMap<(&'a str, &'a str), Vec<&'a PreviewStep>>,
    /// How many resources each provider's replacement takes with it.
    pub replaced_users: HashMap<Urn, usize>,
    /// The resources that a refresh came across.
    pub refreshed: HashSet<&'a Urn>,
    /// Something is made or changed, so some of the program's values may be unknown.
    pub may_have_unknowns: bool,
    /// The stack's own resource goes, and nothing comes.
    pub is_destroy: bool,
}

impl<'a> Index<'a> {
    pub fn new(
        case: &'a Case<'a>,
        preview: &'a Preview,
        directory: &'a Directory<'a>,
        neighbours: &'a Directory<'a>,
    ) -> Self {
        let mut index = Self {
            case,
            preview,
            directory,
            neighbours,
            symptoms: Symptoms::new(preview, case.state, case.recipes),
            upgrades: Upgrades::of(preview),
            changing: HashMap::new(),
            namesakes: HashMap::new(),
            replaced_users: HashMap::new(),
            refreshed: preview
                .steps
                .iter()
                .filter(|it| it.is_refresh)
                .map(|it| &it.urn)
                .collect(),
            may_have_unknowns: false,
            is_destroy: false,
        };
        for step in preview
            .changes()
            .filter(|it| !it.is_refresh && it.op != StepOp::Same)
        {
            let is_first = index.changing.insert(step.urn.as_str(), step).is_none();
            index.may_have_unknowns |= step.op != StepOp::Delete;
            match step.op {
                StepOp::Create | StepOp::Delete => {
                    index
                        .namesakes
                        .entry(package_and_name(step))
                        .or_default()
                        .push(step);
                }
                StepOp::Replace if is_first => {
                    let provider = ProviderRef::parse(step.old.text("provider")).urn;
                    *index.replaced_users.entry(provider).or_default() += 1;
                }
                _ => {}
            }
        }
        let is_root = |step: &&PreviewStep| step.urn.type_token() == ROOT_TYPE;
        index.is_destroy = !index.may_have_unknowns && index.changing.values().any(is_root);
        index
    }

    pub fn change_of(&self, urn: &str) -> Option<&'a PreviewStep> {
        self.changing.get(urn).copied()
    }

    pub fn has(&self, op: &StepOp, urn: &str) -> bool {
        self.change_of(urn).is_some_and(|step| step.op == *op)
    }

    /// The first of `dependencies` that is itself changing: a replacement before a create, and that before any other.
    pub fn changing_among(&self, dependencies: &[Json]) -> Option<&'a PreviewStep> {
        let changing = dependencies
            .iter()
            .filter_map(|urn| self.change_of(urn.as_str()?));
        changing.min_by_key(|step| (step.op != StepOp::Replace, step.op != StepOp::Create))
    }

    /// The creates and deletes of the package and the name of `step`.
    pub fn namesakes_of<'s>(&'s self, step: &'s PreviewStep) -> &'s [&'s PreviewStep] {
        self.namesakes
            .get(&package_and_name(step))
            .map_or(&[], Vec::as_slice)
    }

    /// A resource as the state has it.
    pub fn stored(&self, urn: &Urn) -> Option<Json> {
        self.case.state?;
        self.open(self.neighbours.get(urn).filter(|it| !it.delete)?)
    }

    pub fn open(&self, resource: &Resource) -> Option<Json> {
        resource
            .open(&self.neighbours.state?.keys.without_deriving())
            .ok()
    }
}

fn package_and_name(step: &PreviewStep) -> (&str, &str) {
    (package(step.urn.type_token()), step.urn.name())
}

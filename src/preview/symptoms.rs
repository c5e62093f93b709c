//! Which recipes' symptoms a diff shows.

use std::collections::{HashMap, HashSet};

use super::causes::Evidence;
use super::{Diff, Preview, Step};
use crate::check::codes;
use crate::check::finding::{Cure, Finding};
use crate::plan::matching::Versions;
use crate::plan::suggest::{is_fixed, is_for, offer, probe};
use crate::recipe::{Recipe, Safety, Symptom};
use crate::state::State;
use crate::state::compare::{Comparison, Delta};
use crate::state::json::{Difference, Json};
use crate::state::path::PropertyPath;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// The recipes that have a symptom, each with the resources of a preview that it is for.
pub struct Symptoms<'a>(Vec<Reach<'a>>);

struct Reach<'a> {
    recipe: &'a Recipe,
    /// Whether the recipe would change the resource, by its URN and whether the step is a refresh.
    acts: HashMap<(Urn, bool), bool>,
}

impl Symptom {
    /// Whether `path`, or a path above it, is one of the symptom's.
    pub fn covers(&self, path: &PropertyPath) -> bool {
        (1..=path.len()).any(|end| {
            self.paths
                .iter()
                .any(|glob| glob.matches(&PropertyPath(path[..end].to_vec()).to_string()))
        })
    }
}

impl<'a> Symptoms<'a> {
    /// A recipe is tried on `state`, or on the preview's own copy of each resource. A preview with
    /// a refresh is judged by the state that the refresh would leave.
    pub fn new(preview: &Preview, state: Option<&State>, recipes: &'a [Recipe]) -> Self {
        let recipes = recipes
            .iter()
            .filter(|recipe| recipe.about.symptom.is_some());
        let mut reaches: Vec<Reach<'a>> = recipes
            .map(|recipe| Reach {
                recipe,
                acts: HashMap::new(),
            })
            .collect();
        let has_refresh = preview.has_refresh();
        for is_refresh in [false, true] {
            let steps: Vec<&Step> = preview
                .changes()
                .filter(|step| step.is_refresh == is_refresh && !step.diffs.is_empty())
                .collect();
            let wanted: HashSet<&Urn> = steps.iter().map(|step| &step.urn).collect();
            let own = state
                .filter(|_| !has_refresh)
                .cloned()
                .or_else(|| state_of(&steps));
            let Some(own) = own.filter(|_| !steps.is_empty()) else {
                continue;
            };
            let versions = Versions::of(state.unwrap_or(&own));
            for Reach { recipe, acts } in &mut reaches {
                let fits = |resource: &&Resource| {
                    wanted.contains(&resource.urn)
                        && is_for(recipe, resource)
                        && !is_fixed(recipe, versions.get(resource).as_ref())
                };
                let candidates: Vec<&Resource> = own.resources.iter().filter(fits).collect();
                let probed = probe(
                    &own,
                    recipe,
                    &candidates.iter().map(|resource| resource.serial).collect(),
                    true,
                );
                let cannot_try = recipe.params.iter().any(|param| param.default.is_none());
                acts.extend(candidates.iter().map(|resource| {
                    (
                        (resource.urn.clone(), is_refresh),
                        cannot_try || probed.contains(&resource.serial),
                    )
                }));
            }
        }
        Self(reaches)
    }

    pub fn shown_by(&self, step: &Step, diff: &Diff, evidence: &Evidence<'_>) -> Vec<&'a Recipe> {
        let kind = match (diff.kind, evidence.old, evidence.new) {
            ("", None, Some(_)) => "add",
            ("", _, None) => "delete",
            ("", ..) => "update",
            (kind, ..) => kind,
        };
        let admits = |words: &[String], word: &str| {
            words.is_empty() || words.iter().any(|listed| listed == word)
        };
        let shows = |reach: &&Reach<'a>| {
            let acts = reach
                .acts
                .get(&(step.urn.clone(), step.is_refresh))
                .is_some_and(|acts| *acts || evidence.unseen);
            let fits = |symptom: &Symptom| {
                symptom.covers(&diff.path)
                    && admits(&symptom.kinds, kind)
                    && admits(&symptom.causes, evidence.cause.name)
            };
            acts && reach.recipe.about.symptom.as_ref().is_some_and(fits)
        };
        self.0
            .iter()
            .filter(shows)
            .map(|reach| reach.recipe)
            .collect()
    }
}

/// A state of the steps' resources. It need not be valid: recipes are only tried on it.
fn state_of(steps: &[&Step]) -> Option<State> {
    let resource = |step: &&Step| {
        let mut resource = if step.is_refresh && !step.new.is_null() {
            step.new.clone()
        } else {
            step.old.clone()
        };
        if resource.is_null() {
            resource = Json::object([]);
        }
        resource.insert("urn", step.urn.as_str());
        resource.insert("type", step.urn.token());
        resource
    };
    let deployment = Json::object([(
        "resources",
        steps.iter().map(resource).collect::<Vec<_>>().into(),
    )]);
    State::from_bytes(
        Json::object([("version", 3_i64.into()), ("deployment", deployment)])
            .compact()
            .into_bytes(),
    )
    .ok()
}

/// The advice whose symptom is the only difference between two states.
pub fn only_noise(comparison: &Comparison, recipes: &[Recipe]) -> Option<Finding> {
    let explains = |recipe: &&Recipe| {
        let is_symptom = |difference: &Difference| {
            let path = difference
                .path
                .property()
                .filter(|_| difference.path.field() == Some("outputs"));
            recipe
                .about
                .symptom
                .as_ref()
                .zip(path)
                .is_some_and(|(symptom, path)| symptom.covers(&PropertyPath(path.to_vec())))
        };
        comparison.deltas.iter().all(|delta| match delta {
            // A refresh also stamps what it changed.
            Delta::Changed {
                new, differences, ..
            } => {
                is_for(recipe, new)
                    && differences.iter().any(is_symptom)
                    && differences
                        .iter()
                        .all(|it| is_symptom(it) || it.path.field() == Some("modified"))
            }
            _ => false,
        })
    };
    let Some(Delta::Changed { new, .. }) = comparison.deltas.first() else {
        return None;
    };
    let recipe = recipes
        .iter()
        .filter(|recipe| recipe.about.safety == Safety::Advice)
        .find(explains)?;
    let finding = Finding::new(
        &codes::KNOWN_SYMPTOM,
        &format!("The states differ only in what `{}` explains.", recipe.name),
    );
    Some(offer(
        finding.on(new, ""),
        recipe,
        Cure::recipe(&recipe.name),
    ))
}

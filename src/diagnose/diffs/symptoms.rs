//! Which recipes' symptoms a diff shows.

use std::collections::{HashMap, HashSet};

use super::causes::Classified;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::diagnose::suggest::{is_fixed, is_for, offer};
use crate::facts::compare::{Comparison, Delta};
use crate::json::special::is_marker;
use crate::json::{Difference, Json};
use crate::plan::engine::matching::Versions;
use crate::plan::engine::probe::{self, Grounds};
use crate::recipe::Recipe;
use crate::recipe::about::{DiffKind, Symptom};
use crate::runs::preview::Preview;
use crate::runs::step::{Diff, PreviewStep};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// The recipes that have a symptom, each with the resources of a preview that it is for.
pub struct Symptoms<'a>(Vec<Suspect<'a>>);

struct Suspect<'a> {
    recipe: &'a Recipe,
    /// Whether the recipe would change the resource, by its URN and whether the step is a refresh.
    acts: HashMap<(Urn, bool), bool>,
}

impl<'a> Symptoms<'a> {
    /// A recipe is tried on `state`, or on the preview's own copy of each resource. A preview with
    /// a refresh is judged by the state that the refresh would leave.
    pub fn new(preview: &Preview, state: Option<&State>, recipes: &'a [Recipe]) -> Self {
        let with_symptom = recipes
            .iter()
            .filter(|recipe| recipe.about.symptom.is_some());
        let mut suspects: Vec<Suspect<'a>> = with_symptom
            .map(|recipe| Suspect {
                recipe,
                acts: HashMap::new(),
            })
            .collect();
        for is_refresh in [false, true] {
            let steps: Vec<&PreviewStep> = preview
                .changes()
                .filter(|step| step.is_refresh == is_refresh && !step.diffs.is_empty())
                .collect();
            let tried_on = match state {
                _ if steps.is_empty() => None,
                Some(state) if !preview.has_refresh() => Some(state.clone()),
                _ => state_of(&steps),
            };
            let Some(tried_on) = tried_on else { continue };
            let versions = Versions::of(state.unwrap_or(&tried_on));
            let wanted: HashSet<&Urn> = steps.iter().map(|step| &step.urn).collect();
            let in_preview: Vec<&Resource> = tried_on
                .resources
                .iter()
                .filter(|resource| wanted.contains(&resource.urn))
                .collect();
            for Suspect { recipe, acts } in &mut suspects {
                let mut candidates = in_preview.clone();
                candidates.retain(|resource| {
                    is_for(recipe, resource) && !is_fixed(recipe, versions.get(resource).as_ref())
                });
                let scope = candidates.iter().map(|resource| resource.serial).collect();
                let probed = probe::probe(&tried_on, recipe, &scope, Grounds::Symptom);
                let cannot_try = recipe.required_params().next().is_some();
                for resource in candidates {
                    acts.insert(
                        (resource.urn.clone(), is_refresh),
                        cannot_try || probed.contains(&resource.serial),
                    );
                }
            }
        }
        Self(suspects)
    }

    pub fn shown_by(
        &self,
        step: &PreviewStep,
        diff: &Diff,
        classified: &Classified<'_>,
    ) -> Vec<&'a Recipe> {
        let kind = diff.kind.unwrap_or(match (classified.old, classified.new) {
            (_, None) => DiffKind::Delete,
            (None, _) => DiffKind::Add,
            _ => DiffKind::Update,
        });
        let shows = |suspect: &&Suspect<'a>| {
            let acts = suspect
                .acts
                .get(&(step.urn.clone(), step.is_refresh))
                .is_some_and(|acts| {
                    *acts
                        || classified.unseen
                        || !taken_from_preview(suspect.recipe, step).is_empty()
                });
            let fits = |symptom: &Symptom| {
                symptom.covers(&diff.path)
                    && (symptom.kinds.is_empty() || symptom.kinds.contains(&kind))
                    && (symptom.causes.is_empty() || symptom.causes.contains(&classified.cause))
            };
            acts && suspect.recipe.about.symptom.as_ref().is_some_and(fits)
        };
        self.0
            .iter()
            .filter(shows)
            .map(|suspect| suspect.recipe)
            .collect()
    }
}

/// A state of the steps' resources. It need not be valid: recipes are only tried on it.
fn state_of(steps: &[&PreviewStep]) -> Option<State> {
    let resource = |step: &&PreviewStep| {
        let mut resource = if step.is_refresh && !step.new.is_null() {
            step.new.clone()
        } else {
            step.old.clone()
        };
        if resource.is_null() {
            resource = Json::object([]);
        }
        resource.insert("urn", step.urn.as_str());
        resource.insert("type", step.urn.type_token());
        resource
    };
    let deployment = Json::object([(
        "resources",
        steps.iter().map(resource).collect::<Vec<_>>().into(),
    )]);
    State::of_deployment(deployment).ok()
}

/// The advice whose symptom is the only difference between two states.
pub fn only_noise(comparison: &Comparison, recipes: &[Recipe]) -> Option<Verdict> {
    let explains = |recipe: &&Recipe| {
        let is_symptom =
            |difference: &Difference| match (&recipe.about.symptom, difference.path.property()) {
                (Some(symptom), Some(path)) => {
                    difference.path.field() == Some("outputs") && symptom.covers(path)
                }
                _ => false,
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
        .filter(|recipe| recipe.about.is_advice())
        .find(explains)?;
    let verdict = Verdict::new(
        &codes::KNOWN_SYMPTOM,
        &format!("The states differ only in what `{}` explains.", recipe.name),
    );
    Some(offer(
        verdict.on(new, ""),
        recipe,
        Cure::recipe(&recipe.name),
    ))
}

/// The parameters that `recipe` takes from what the program now says, where the state's inputs say otherwise.
pub fn taken_from_preview(recipe: &Recipe, step: &PreviewStep) -> Vec<(String, String)> {
    let mut params = Vec::new();
    for (name, path) in recipe
        .about
        .symptom
        .iter()
        .flat_map(|symptom| &symptom.takes)
    {
        let [old, new] = [&step.old, &step.new].map(|tree| tree.get("inputs")?.at(path));
        if let Some(new) = new
            && old != Some(new)
            && !step.is_refresh
            && !new.any(|part| part.as_str().is_some_and(is_marker))
        {
            params.push((name.clone(), new.compact()));
        }
    }
    params
}

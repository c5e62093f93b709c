//! Following one resource past each thing that the other version holds against it.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::input_edits::{accepted, pinned};
use super::prediction::{
    Obstacle, ObstacleOrigin, OldVersion, Prediction, StateEdit, Way, WayStep,
};
use super::rehearsal::{Impact, Proposal};
use crate::asking::account::Account;
use crate::asking::consult::{Consultation, consult};
use crate::asking::provider::{Provider, ResourceEntry, Silence};
use crate::asking::question::{ProviderQuestion, entry_of};
use crate::asking::successors::{retyped, successors};
use crate::check::gate::verdict::breach;
use crate::diagnose::suggest::is_for;
use crate::plan::engine::trial::trial;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::resource::{Resource, Serial};

/// A new type, other inputs, a readable entry, and no replacement.
const MOST_HURDLES: usize = 4;

/// The recipes that need no value from the user. Each runs on the state at most once.
pub struct RecipeEdits<'a> {
    state: &'a State,
    recipes: Vec<(&'a Recipe, OnceLock<HashMap<Serial, ResourceEntry>>)>,
}

impl<'a> RecipeEdits<'a> {
    /// One that is for any type knows nothing of a provider's versions.
    pub fn new(state: &'a State, recipes: &'a [Recipe]) -> Self {
        let is_usable = |recipe: &&Recipe| {
            !recipe.about.is_advice()
                && recipe.required_params().next().is_none()
                && !recipe.rules.iter().any(|rule| rule.matcher.admits_type(""))
        };
        let usable = recipes.iter().filter(is_usable);
        Self {
            state,
            recipes: usable.map(|recipe| (recipe, OnceLock::new())).collect(),
        }
    }

    fn of(&self, resource: &Resource) -> Vec<(&str, &ResourceEntry)> {
        let fitting = self.recipes.iter().filter(|(it, _)| is_for(it, resource));
        fitting
            .filter_map(|(recipe, edited)| {
                let edited = edited.get_or_init(|| self.edited_by(recipe));
                Some((recipe.name.as_str(), edited.get(&resource.serial)?))
            })
            .collect()
    }

    fn edited_by(&self, recipe: &Recipe) -> HashMap<Serial, ResourceEntry> {
        let tried = trial(self.state, std::slice::from_ref(recipe), None);
        let Some(tried) = tried.filter(|it| breach(self.state, &it.after).is_none()) else {
            return HashMap::new();
        };
        let resources = tried.after.resources.iter();
        resources
            .filter(|it| tried.edited.contains(&it.serial))
            .filter_map(|it| Some((it.serial, entry_of(&tried.after, it)?)))
            .collect()
    }
}

pub struct Forecaster<'a> {
    pub new: &'a dyn Provider,
    /// The state's own version, where it is installed. It is asked only about what is not harmless.
    pub old: Option<&'a dyn Provider>,
    pub recipes: &'a RecipeEdits<'a>,
    /// Whose account the new version looks in. It is asked only where a cure hangs on that.
    pub account: &'a (dyn Fn() -> Account + Sync),
    /// Whether `reread` could write what the provider answered.
    pub may_reread: &'a (dyn Fn(&Consultation) -> bool + Sync),
}

/// One resource of the state. Without a question, its object is not read.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub resource: &'a Resource,
    pub question: Option<&'a ProviderQuestion>,
}

impl Forecaster<'_> {
    pub fn prediction(&self, asked: Asked<'_>, start: Proposal) -> Result<Prediction, Silence> {
        let stored = start.entry.clone();
        let mut effect = start.effect(self.new)?;
        let mut proposal = start;
        let mut today = None;
        if !proposal.is_harmless(&effect) {
            today = self.old.and_then(|old| proposal.effect(old).ok());
        }
        // A provider's own check also fails for its credentials, which nothing excuses.
        if let Some(Impact::InputsRejected(objections)) = &today
            && !stored.urn.is_provider()
        {
            proposal = proposal.excusing(objections.clone());
            effect = proposal.effect(self.new)?;
            today = self.old.and_then(|old| proposal.effect(old).ok());
        }
        let first = effect.clone();
        let mut obstacles = Vec::new();
        if today.as_ref() == Some(&effect) && !proposal.is_harmless(&effect) {
            obstacles.push(Obstacle::without_way(
                effect.clone(),
                ObstacleOrigin::Standing,
            ));
        } else {
            while !proposal.is_harmless(&effect) && obstacles.len() < MOST_HURDLES {
                let ways = self.ways(asked, &proposal, &effect)?;
                let next = ways.first().cloned();
                obstacles.push(Obstacle {
                    effect: effect.clone(),
                    ways,
                    origin: ObstacleOrigin::Upgrade,
                });
                let Some(next) = next else { break };
                (proposal, effect) = (next.proposal, next.effect);
            }
        }
        Ok(Prediction {
            stored,
            effect: first,
            obstacles,
            last: proposal,
            last_effect: effect,
        })
    }

    fn ways(
        &self,
        asked: Asked<'_>,
        proposal: &Proposal,
        effect: &Impact,
    ) -> Result<Vec<Way>, Silence> {
        let is_refused = matches!(
            effect,
            Impact::TypeUnknown | Impact::InputsRejected(_) | Impact::Unreadable(_)
        );
        if is_refused && let Some(way) = self.renamed(proposal, effect)? {
            return Ok(vec![way]);
        }
        let mut ways = Vec::new();
        match effect {
            Impact::Same | Impact::TypeUnknown => {}
            Impact::InputsRejected(objections) => {
                ways.extend(accepted(self.new, proposal, objections)?);
            }
            Impact::Update(_) => ways.extend(pinned(self.new, proposal, effect)?),
            Impact::Unreadable(_) => ways = self.state_edits(asked, proposal, effect)?,
            Impact::Replace(_) => {
                ways = self.state_edits(asked, proposal, effect)?;
                ways.extend(pinned(self.new, proposal, effect)?);
                let step = WayStep::Ignore(effect.keys());
                ways.extend(self.tried(step, proposal.ignoring(&effect.keys()), effect)?);
            }
        }
        Ok(ways)
    }

    /// The way, if it leaves less in the path than `before`.
    fn tried(
        &self,
        step: WayStep,
        proposal: Proposal,
        before: &Impact,
    ) -> Result<Option<Way>, Silence> {
        let effect = proposal.effect(self.new)?;
        Ok(effect.is_milder_than(before).then_some(Way {
            step,
            proposal,
            effect,
        }))
    }

    fn renamed(&self, proposal: &Proposal, effect: &Impact) -> Result<Option<Way>, Silence> {
        if proposal.entry.urn.is_provider() {
            return Ok(None);
        }
        let mut best: Option<Way> = None;
        for token in successors(self.new, &proposal.entry.token) {
            let next = proposal.stored_as(retyped(&proposal.entry, &token));
            let before = best.as_ref().map_or(&Impact::TypeUnknown, |it| &it.effect);
            best = self.tried(WayStep::Retype(token), next, before)?.or(best);
        }
        Ok(best.filter(|way| way.effect != *effect))
    }

    /// The general cure first, and then the recipes. Each starts from the stored entry, as its command would.
    fn state_edits(
        &self,
        asked: Asked<'_>,
        proposal: &Proposal,
        effect: &Impact,
    ) -> Result<Vec<Way>, Silence> {
        let mut edits = Vec::new();
        if let Some(question) = asked.question {
            let consultation = consult(self.new, question)?.within((self.account)());
            let cure = consultation
                .cure()
                .filter(|_| (self.may_reread)(&consultation));
            edits
                .extend(cure.map(|it| (StateEdit::Reread(consultation.proof()), it.entry.clone())));
        }
        for (name, entry) in self.recipes.of(asked.resource) {
            edits.push((StateEdit::Recipe(name.to_owned()), entry.clone()));
        }
        let mut ways = Vec::new();
        for (edit, entry) in edits {
            let step = WayStep::State(edit, self.old_version_with(&entry));
            let entry = ResourceEntry {
                ignored: proposal.entry.ignored.clone(),
                ..retyped(&entry, &proposal.entry.token)
            };
            let way = self.tried(step, proposal.stored_as(entry), effect)?;
            // An entry that can be read only to be replaced has gone from bad to worse.
            ways.extend(way.filter(|way| !way.effect.is_obstacle()));
        }
        Ok(ways)
    }

    fn old_version_with(&self, entry: &ResourceEntry) -> OldVersion {
        match self.old.map(|old| old.diff(entry, &entry.inputs)) {
            Some(Ok(diff)) if diff.rejects() || diff.replaces() => OldVersion::Cannot,
            Some(Ok(_)) => OldVersion::Takes,
            Some(Err(Silence)) | None => OldVersion::NotAsked,
        }
    }
}

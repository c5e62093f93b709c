//! What the program declares, from its preview and from the records that Pulumi kept beside that.

use super::wanted::{Wanted, places_of};
use crate::asking::merge::without;
use crate::asking::provider::CODE;
use crate::error::Result;
use crate::json::special::MASK;
use crate::json::{Json, Scope};
use crate::runs::events;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::State;

/// The texts of `--event-log` and `--save-plan`.
pub struct PreviewRecords {
    pub events: String,
    pub plan: String,
}

impl PreviewRecords {
    /// Gives `preview` its default providers, and the secrets in its new inputs as far as the keys of `state` open them.
    pub fn complete(&self, preview: &mut Preview, state: &State) {
        let logged = events::as_preview(&events::read(&self.events));
        let mut providers: Vec<PreviewStep> =
            logged.list("steps").iter().map(PreviewStep::read).collect();
        providers.retain(|step| {
            step.urn.is_default_provider()
                && preview.steps.iter().all(|shown| shown.urn != step.urn)
        });
        for step in &mut providers {
            step.new = without(&step.new, |field| {
                !["urn", "custom", "type", "inputs"].contains(&field)
            });
        }
        preview.steps.splice(0..0, providers);

        let plan =
            Json::parse(self.plan.as_str(), Scope::with_keys(&state.keys)).unwrap_or_default();
        let Some(plans) = plan.get("plan").unwrap_or(&plan).get("resourcePlans") else {
            return;
        };
        for step in &mut preview.steps {
            let goal = plans
                .get(step.urn.as_str())
                .and_then(|planned| planned.get("goal")?.get("inputDiff"));
            for changed in ["adds", "updates"]
                .iter()
                .filter_map(|kind| goal?.get(kind))
            {
                unmask(&mut step.new, changed);
            }
            // A plan's diff leaves a dynamic resource's code out. Its outputs have that, since no such provider previews.
            if let Some(outputs) = plans
                .get(step.urn.as_str())
                .and_then(|planned| planned.get("state"))
            {
                unmask(&mut step.new, &without(outputs, |key| key != CODE));
            }
        }
    }
}

fn unmask(declared: &mut Json, planned: &Json) {
    let Some(mut inputs) = declared.get("inputs").cloned() else {
        return;
    };
    for place in places_of(&inputs, |part| part.as_str() == Some(MASK)) {
        let value = planned
            .at(&place)
            .filter(|value| !value.any(|part| part.revealed().is_err()));
        if let Some((masked, value)) = inputs.at_mut(&place).zip(value) {
            *masked = value.clone().lifted();
        }
    }
    declared.insert("inputs", inputs);
}

pub fn pending_creates(state: &State) -> Result<Vec<Wanted>> {
    let creates = state.pending.iter().filter(|pending| pending.is_create());
    creates
        .map(|it| {
            Ok(Wanted::new(
                &it.resource.open(&state.keys)?,
                Some(it.resource.serial),
            ))
        })
        .collect()
}

/// The pending creates in `operations`, which the state had once and has no longer.
pub fn former_creates(state: &State, operations: &[Json]) -> Result<Vec<Wanted>> {
    let mut with_them = state.clone();
    let mut creates = Vec::new();
    for entry in operations
        .iter()
        .filter_map(|operation| operation.get("resource"))
    {
        let resource = with_them.push(entry.clone())?;
        creates.push(Wanted::new(
            &resource.open(&state.keys)?,
            Some(resource.serial),
        ));
    }
    Ok(creates)
}

/// In the preview's order, in which each comes after what it needs.
pub fn creates(preview: &Preview) -> Vec<Wanted> {
    let steps = preview
        .steps
        .iter()
        .filter(|step| step.op == StepOp::Create && step.new.get("urn").is_some());
    steps.map(|step| Wanted::new(&step.new, None)).collect()
}

//! Inputs that a preview shows with a default, because their value is not known yet.

use std::collections::HashMap;

use super::step::{PreviewStep, StepOp};
use crate::facts::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::UNKNOWN;

/// Makes such an input of a create unknown again. Kubernetes takes an unknown namespace for none,
/// and so shows all that goes into a new one as going into `default`.
pub fn restore(steps: &mut [PreviewStep]) {
    let creates = steps.iter().filter(|step| step.op == StepOp::Create);
    let created: HashMap<&str, &PreviewStep> = creates
        .clone()
        .map(|step| (step.urn.as_str(), step))
        .collect();
    let places: Vec<Vec<PropertyPath>> = creates.map(|step| filled_in(step, &created)).collect();
    let creates = steps.iter_mut().filter(|step| step.op == StepOp::Create);
    for (step, places) in creates.zip(places) {
        for place in places {
            if let Some(value) = step.new.at_mut(&place) {
                *value = UNKNOWN.into();
            }
        }
    }
}

/// The inputs that depend on a resource which is to be created, and hold no value of its inputs.
fn filled_in(step: &PreviewStep, created: &HashMap<&str, &PreviewStep>) -> Vec<PropertyPath> {
    let mut places = Vec::new();
    for fact in Facts::of_type(step.urn.type_token()).defaults_for_unknowns() {
        let place = PropertyPath::parse(&format!("inputs.{}", fact.input));
        let Some(shown) = step.new.at(&place).and_then(Json::as_str) else {
            continue;
        };
        let top = fact.input.split('.').next().unwrap_or_default();
        let dependencies = step.new.get("propertyDependencies");
        let sources: Vec<&PreviewStep> = dependencies
            .map_or(&[][..], |all| all.list(top))
            .iter()
            .filter_map(|urn| created.get(urn.as_str()?).copied())
            .filter(|source| source.urn.type_token() == fact.from)
            .collect();
        let gave_it = |source: &&PreviewStep| {
            let inputs = source.new.get("inputs");
            inputs.is_some_and(|it| it.any(|part| part.as_str() == Some(shown)))
        };
        if !sources.is_empty() && !sources.iter().any(gave_it) {
            places.push(place);
        }
    }
    places
}

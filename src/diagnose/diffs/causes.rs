//! The general cause of one diff, from its values alone.

use std::collections::HashMap;

use super::harmless::{differ, harmless_cause, leaves};
use super::values::{Values, side};
use crate::check::codes::{self, Code};
use crate::facts::Facts;
use crate::json::path::{INPUTS_COPY, PropertyPath, Segment};
use crate::json::special::{MASK, UNKNOWN};
use crate::json::{Difference, Json};
use crate::runs::step::{PreviewStep, StepOp};

/// The two values that the provider most likely compared, and why they differ.
pub struct Classified<'a> {
    pub old: Option<&'a Json>,
    pub new: Option<&'a Json>,
    pub cause: &'static Code,
    /// The old value may be in `outputs.__inputs`, which the preview masks.
    pub unseen: bool,
}

fn has(value: Option<&Json>, marker: &str) -> bool {
    value.is_some_and(|value| value.any(|part| part.as_str() == Some(marker)))
}

fn is_blank(value: Option<&Json>) -> bool {
    value.is_none_or(|value| {
        value.is_empty()
            || (value.as_object().is_some()
                && value.members().iter().all(|member| {
                    Facts::is_list_of_defaults(&member.key) || member.value.is_empty()
                }))
    })
}

/// The old and the new value that the provider most likely compared.
fn compared<'a>(values: &Values<'a>) -> (Option<&'a Json>, Option<&'a Json>) {
    let inputs = (values.input, values.declared);
    let outputs = (values.output, values.read);
    let candidates = if values.step.is_refresh {
        vec![inputs, outputs, (values.input, values.read)]
    } else if values.is_input() {
        vec![inputs, (values.output, values.declared)]
    } else {
        return outputs;
    };
    candidates
        .into_iter()
        .find(|(old, new)| differ(*old, *new))
        .unwrap_or(inputs)
}

/// Whether an unchanged input has no output to show for it.
fn has_lost_output(values: &Values<'_>) -> bool {
    let step = values.step;
    let output = if step.is_refresh {
        values.read
    } else {
        values.output
    };
    step.old.get("outputs").is_some_and(|it| !it.is_empty())
        && !values.inputs_differ()
        && !is_blank(values.input)
        && is_blank(output)
}

/// Classifies the diffs of one step.
#[derive(Default)]
pub struct Classifier {
    /// For each list that was looked at, whether its items only changed places.
    reordered: HashMap<PropertyPath, bool>,
}

impl Classifier {
    pub fn classify<'v>(&mut self, values: &Values<'v>) -> Classified<'v> {
        let Values { step, path, .. } = *values;
        let (old, new) = compared(values);
        let cause = if step.op == StepOp::Same {
            &codes::NO_OPERATION
        } else if has(values.declared, UNKNOWN) {
            &codes::KNOCK_ON
        } else if !values.is_input() && step.is_refresh {
            // Drift that a refresh found in something the program leaves to the cloud.
            harmless_cause(old, new).unwrap_or(&codes::COMPUTED_VALUE)
        } else if !values.is_input() {
            &codes::COMPUTED_VALUE
        } else if has_lost_output(values) {
            &codes::OUTPUT_LOST
        } else if is_masked(old, new) {
            &codes::MASKED_BY_SECRET
        } else if let Some(cause) = harmless_cause(old, new) {
            // What can be seen is harmless; the secret beside it may not be.
            if has(old, MASK) || has(new, MASK) {
                &codes::MASKED_BY_SECRET
            } else {
                cause
            }
        } else if self.is_in_reordered_list(step, path) {
            &codes::ORDER_ONLY
        } else if is_server_added(values) {
            &codes::SERVER_ADDED
        } else {
            &codes::REAL_CHANGE
        };
        let copy = step
            .old
            .get("outputs")
            .and_then(|outputs| outputs.get(INPUTS_COPY));
        let unseen = !values.is_input() && copy.and_then(Json::as_str) == Some(MASK);
        Classified {
            old,
            new,
            cause,
            unseen,
        }
    }

    /// Providers report the items of a reordered list one by one.
    fn is_in_reordered_list(&mut self, step: &PreviewStep, path: &PropertyPath) -> bool {
        (0..path.len())
            .filter(|at| path[*at].key().is_none())
            .any(|at| {
                let list = PropertyPath(path[..at].to_vec());
                *self
                    .reordered
                    .entry(list)
                    .or_insert_with_key(|list| is_reordered(step, list))
            })
    }
}

/// Whether the items of the list at `path` only changed places.
fn is_reordered(step: &PreviewStep, path: &PropertyPath) -> bool {
    let values = Values::at(step, path);
    let old = if values.inputs_differ() {
        values.input
    } else {
        values.output
    };
    let is_by_name = old
        .zip(values.declared)
        .is_some_and(|(old, new)| are_reordered_by_name(old, new));
    !has(old, MASK)
        && (is_by_name || harmless_cause(old, values.declared) == Some(&codes::ORDER_ONLY))
}

/// Whether each item that is declared is stored under its name, in another place and perhaps with more keys, as a refresh leaves it.
fn are_reordered_by_name(stored: &Json, declared: &Json) -> bool {
    let items = stored.items().iter().enumerate();
    let by_name: HashMap<&str, (usize, &Json)> =
        items.map(|(at, it)| (it.text("name"), (at, it))).collect();
    let place_of = |item: &Json| {
        let (at, own) = by_name.get(item.get("name")?.as_str()?)?;
        leaves(item, own)
            .iter()
            .all(|it| it.before.is_none())
            .then_some(*at)
    };
    let places: Option<Vec<usize>> = declared.items().iter().map(place_of).collect();
    places.is_some_and(|places| places.len() == stored.items().len() && !places.is_sorted())
}

/// Whether `resource`, as a state has it now, differs at `path` from what the preview started with.
pub fn is_stale(step: &PreviewStep, path: &PropertyPath, resource: &Json) -> bool {
    let is_hidden = |value: &Option<Json>| {
        value
            .as_ref()
            .is_some_and(|value| value.as_secret().is_some() || value.as_str() == Some(MASK))
    };
    ["inputs", "outputs"]
        .into_iter()
        .filter(|field| step.old.get(field).is_some())
        .any(|field| {
            let whole = PropertyPath::of(&[field]).join(path);
            let then = side(&step.old, field, path);
            let now = resource.at(&whole);
            let then = then.cloned().unwrap_or_default();
            let now = now.cloned().unwrap_or_default();
            // A preview may shorten an asset or a resource reference.
            let is_comparable = resource.secrets_above(&whole).next().is_none()
                && !now.any(|part| part.signature().is_some());
            is_comparable
                && leaves(&then, &now)
                    .iter()
                    .any(|leaf| !is_hidden(&leaf.before) && !is_hidden(&leaf.after))
        })
}

/// Whether nothing but a secret can differ.
fn is_masked(old: Option<&Json>, new: Option<&Json>) -> bool {
    let is_mask = |value: &Option<Json>| value.as_ref().and_then(Json::as_str) == Some(MASK);
    let hidden = |difference: &Difference| {
        (is_mask(&difference.before) && difference.after.is_some())
            || (is_mask(&difference.after) && difference.before.is_some())
    };
    (has(old, MASK) || has(new, MASK))
        && old
            .zip(new)
            .is_some_and(|(old, new)| leaves(old, new).iter().all(hidden))
}

/// The engine records a dependency list for each input that the program sent, and for no other.
fn is_server_added(values: &Values<'_>) -> bool {
    let Values { step, path, .. } = *values;
    let appeared = if step.is_refresh {
        values.input.is_none() && values.declared.is_some()
    } else {
        values.input.is_some() && values.declared.is_none()
    };
    let sent = step
        .old
        .get("propertyDependencies")
        .filter(|sent| !sent.is_empty());
    let never_sent = match (sent, &path[..]) {
        (Some(sent), [Segment::Key(key)]) => sent.get(key).is_none(),
        _ => false,
    };
    appeared && (never_sent || is_server_owned(step, path))
}

pub fn is_server_owned(step: &PreviewStep, path: &PropertyPath) -> bool {
    let facts = Facts::of_type(step.urn.type_token());
    path.last()
        .and_then(Segment::key)
        .is_some_and(|key| facts.is_server_owned(key))
}

//! A provider's stored settings beside today's: the program's, or else the configuration's, or else a sibling's.

use super::renewal::{Present, Renewal};
use crate::asking::provider::ResourceEntry;
use crate::asking::question::{entry_of, providers};
use crate::diagnose::diffs::harmless::canonical;
use crate::facts::Facts;
use crate::facts::pointing::{Pointing, is_about_plugin, pointing};
use crate::json::special::is_marker;
use crate::json::{Json, Scope};
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::State;
use crate::state::urn::provided_package;

/// Each setting, with its new value or with none.
type Settings = Vec<(String, Option<Json>)>;

pub fn renewals(state: &State, present: &Present) -> Vec<Renewal> {
    let declared = present.declared();
    let mut found = Vec::new();
    for provider in providers(state) {
        let Some(stored) = entry_of(state, provider) else {
            continue;
        };
        let step = declared.get(&provider.urn).filter(|_| !provider.delete);
        let (mut values, mut source) = (
            step.map(|it| of_program(&stored, it)).unwrap_or_default(),
            "the program",
        );
        if provider.urn.is_default_provider() && step.is_none_or(|it| is_untold(it, "")) {
            let configured = of_configuration(&stored, &present.configuration);
            values.retain(|(key, _)| configured.iter().all(|(other, _)| other != key));
            values.extend(configured);
            source = "the configuration";
        }
        found.push(Renewal {
            serial: provider.serial,
            stored,
            values,
            source: source.to_owned(),
        });
    }
    for at in 0..found.len() {
        let step = declared.get(&found[at].stored.urn);
        let is_open = |key: &str| step.is_none_or(|it| is_untold(it, key));
        if let Some((values, source)) = of_sibling(&found[at], &found, is_open) {
            found[at].values.extend(values);
            found[at].source = source;
        }
    }
    found.retain(|it| !it.values.is_empty());
    found
}

fn is_hidden(value: &Json) -> bool {
    value.any(|part| part.as_str().is_some_and(is_marker))
}

/// Whether the step changes the provider, and hides the new value of `key`; or with no key, of any.
fn is_untold(step: &PreviewStep, key: &str) -> bool {
    let inputs = step.new.get("inputs").map_or(&[][..], Json::members);
    let may_change = |key: &str| {
        step.diffs.is_empty() || step.diffs.iter().any(|it| it.path.field() == Some(key))
    };
    let mut hidden = inputs
        .iter()
        .filter(|it| is_hidden(&it.value) && may_change(&it.key));
    step.op != StepOp::Same && hidden.any(|it| key.is_empty() || it.key == key)
}

/// Pulumi hands a provider each setting as a text, and a provider may store it as JSON, with defaults of its own.
fn is_same(one: Option<&Json>, other: Option<&Json>) -> bool {
    let meaning = |value: &Json| {
        let parsed = value
            .as_str()
            .and_then(|text| Json::parse(text, Scope::default()).ok());
        canonical(parsed.as_ref().unwrap_or(value.revealed().unwrap_or(value)))
    };
    one.map(meaning) == other.map(meaning)
}

fn of_program(stored: &ResourceEntry, step: &PreviewStep) -> Vec<(String, Option<Json>)> {
    let new = step.new.get("inputs").cloned().unwrap_or_default();
    let dropped = stored
        .inputs
        .members()
        .iter()
        .filter(|it| new.get(&it.key).is_none());
    let keys = new
        .members()
        .iter()
        .chain(dropped)
        .map(|it| it.key.as_str());
    keys.filter(|key| !is_about_plugin(key) && !new.get(key).is_some_and(is_hidden))
        .filter(|key| !is_same(stored.inputs.get(key), new.get(key)))
        .map(|key| (key.to_owned(), new.get(key).cloned()))
        .collect()
}

/// A default provider is made of its package's keys, and a dynamic one of all keys. A provider may leave out one that it is
/// given, so only those that it has stored are compared.
fn of_configuration(stored: &ResourceEntry, configuration: &Json) -> Vec<(String, Option<Json>)> {
    let package = provided_package(&stored.token).unwrap_or_default();
    let changed = stored.inputs.members().iter().filter_map(|input| {
        let key = if stored.facts().manages_anything() {
            input.key.clone()
        } else {
            format!("{package}:{}", input.key)
        };
        let value = configuration
            .get(&key)
            .filter(|it| !is_same(Some(it), Some(&input.value)))?;
        (!is_about_plugin(&input.key)).then(|| (input.key.clone(), Some(value.clone())))
    });
    changed.collect()
}

/// The new values of another provider that reached the same place, where this one had that one's old values.
fn of_sibling(
    own: &Renewal,
    all: &[Renewal],
    is_open: impl Fn(&str) -> bool,
) -> Option<(Settings, String)> {
    let inputs = &own.stored.inputs;
    let mut siblings = all
        .iter()
        .filter(|it| it.serial != own.serial && is_same_place(&it.stored, &own.stored));
    siblings.find_map(|sibling| {
        let is_shared = |(key, _): &&(String, Option<Json>)| {
            is_open(key)
                && own.keys().all(|it| it != key)
                && inputs.get(key).is_some()
                && is_same(inputs.get(key), sibling.stored.inputs.get(key))
        };
        let values: Vec<_> = sibling.values.iter().filter(is_shared).cloned().collect();
        let source = format!("`{}`, which had the same", sibling.stored.urn.name());
        (!values.is_empty()).then_some((values, source))
    })
}

/// Whether two providers' settings lead to one server, cluster or account. A port tells a host's servers apart.
pub fn is_same_place(one: &ResourceEntry, other: &ResourceEntry) -> bool {
    one.token == other.token
        && pointing(Facts::of_type(&one.token), &one.inputs, &other.inputs) == Pointing::Alike
        && is_same(one.inputs.get("port"), other.inputs.get("port"))
}

/// Whether it is of a provider that reaches a cloud. Any new setting, a login too, may lead elsewhere or nowhere.
pub fn may_lead_elsewhere(renewal: &Renewal) -> bool {
    let facts = renewal.stored.facts();
    renewal.stored.urn.is_provider() && !facts.reads_nothing_back() && !facts.manages_anything()
}

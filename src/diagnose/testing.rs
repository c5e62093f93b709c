//! Small cases for the tests that stand beside each rule.

use serde_json::{Value, json};

use super::case::Case;
use super::decide::decide;
use super::history::past::Past;
use crate::check::verdict::Verdict;
use crate::facts::holdings::Holdings;
use crate::pairing::Mapping;
use crate::runs::preview::Preview;
use crate::runs::transcript::Transcript;
use crate::state::State;

pub const PREFIX: &str = "urn:pulumi:dev::shop::";

/// Its id is `NAME-id`, and its outputs are its inputs.
pub fn entry(token: &str, name: &str, inputs: Value) -> Value {
    json!({
        "urn": format!("{PREFIX}{token}::{name}"), "type": token, "custom": true,
        "id": format!("{name}-id"), "inputs": inputs, "outputs": inputs,
    })
}

pub fn component(token: &str, name: &str) -> Value {
    json!({"urn": format!("{PREFIX}{token}::{name}"), "type": token, "custom": false, "inputs": {}})
}

pub fn child_of(parent: &Value, mut child: Value) -> Value {
    child["parent"] = parent["urn"].clone();
    child
}

/// `old` as the program now declares it.
pub fn with_inputs(old: &Value, inputs: Value) -> Value {
    json!({"urn": old["urn"], "type": old["type"], "custom": old["custom"], "inputs": inputs})
}

/// `paths` differ, and force it if it is a replacement.
pub fn step(op: &str, old: &Value, new: &Value, paths: &[&str]) -> Value {
    let kind = if op == "replace" {
        "update-replace"
    } else {
        "update"
    };
    let diffs: Value = paths
        .iter()
        .map(|path| (*path, json!({"kind": kind})))
        .collect();
    let urn = if new.is_null() {
        &old["urn"]
    } else {
        &new["urn"]
    };
    json!({"op": op, "urn": urn, "oldState": old, "newState": new, "detailedDiff": diffs})
}

/// The verdicts on a preview, each as `CODE CERTAINTY DANGER`.
pub fn explained(resources: &[Value], steps: &[Value]) -> Vec<String> {
    of_preview(resources, steps).iter().map(summary).collect()
}

/// The first verdict on a replacement of `old` for `key`, by a program that declares these inputs.
pub fn replaced(old: &Value, declared: Value, key: &str) -> String {
    let mut new = with_inputs(old, declared);
    new["sourcePosition"] = json!("project:///index.ts#1,1");
    explained(&[], &[step("replace", old, &new, &[key])]).remove(0)
}

pub fn of_preview(resources: &[Value], steps: &[Value]) -> Vec<Verdict> {
    let preview = Preview::from_bytes(json!({"steps": steps}).to_string().into_bytes()).unwrap();
    verdicts(resources, Some(&preview), None)
}

/// As [`explained`], for what a run printed under the heading of the first of `resources`.
pub fn explained_error(resources: &[Value], said: &str) -> Vec<String> {
    of_error(resources, said).iter().map(summary).collect()
}

pub fn of_error(resources: &[Value], said: &str) -> Vec<Verdict> {
    let (token, urn) = (&resources[0]["type"], resources[0]["urn"].as_str().unwrap());
    let name = urn.rsplit("::").next().unwrap();
    let text = format!(
        "Diagnostics:\n  {} ({name}):\n    error: {said}\n",
        token.as_str().unwrap()
    );
    verdicts(resources, None, Some(&Transcript::read(&text)))
}

fn verdicts(
    resources: &[Value],
    preview: Option<&Preview>,
    log: Option<&Transcript>,
) -> Vec<Verdict> {
    let export = json!({"version": 3, "deployment": {"resources": resources}});
    let state = State::from_bytes(export.to_string().into_bytes()).unwrap();
    let mapping = Mapping::default();
    let decision = decide(&Case {
        state: Some(&state).filter(|_| !resources.is_empty()),
        opened: None,
        of_state: &[],
        other_stacks: None,
        preview: preview.map(|preview| (preview, &mapping)),
        run: log.map(|log| log.deciding_run(None).unwrap()),
        past: &Past::default(),
        asked: None,
        recipes: &[],
        holdings: &Holdings::default(),
        show_secrets: false,
    });
    decision.parts().concat()
}

fn summary(verdict: &Verdict) -> String {
    let certainty = verdict.support.certainty().name();
    format!("{} {certainty} {:?}", verdict.code.name, verdict.danger)
}

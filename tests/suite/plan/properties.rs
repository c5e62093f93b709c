//! Seeded properties of the library.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use stackmend::{Options, Plan, Recipe, Severity, State, check, plan};

use crate::common::stacks::{self, Dice, PREFIX, ROOT_URN};
use crate::common::*;

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(stacks::seed()),
        failure_persistence: None,
        ..Config::default()
    }
}

fn run(text: &str, target: &str, steps: &Value) -> stackmend::Result<Plan> {
    let recipe = Recipe::parse(
        "test",
        &json!({"version": 1, "name": "test", "rules": [{"steps": steps}]}).to_string(),
    )?;
    plan(
        &State::from_bytes(text.into())?,
        &[recipe],
        &Options::default().target(target),
    )
}

fn export(plan: Plan) -> String {
    plan.into_state().unwrap().to_export()
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e9..1e9).prop_map(Value::from),
        "[a-c <\"\\\\é\n]{0,4}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        let members = prop::collection::vec(("[a-c.' ]{1,2}", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            members.prop_map(|members| Value::Object(members.into_iter().collect()))
        ]
    })
}

/// Every place in `value`, as a JSONPath and as a JSON pointer.
fn places(value: &Value, path: String, pointer: String, found: &mut Vec<(String, String)>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| {
            places(
                item,
                format!("{path}[{at}]"),
                format!("{pointer}/{at}"),
                found,
            )
        }),
        Value::Object(members) => members.iter().for_each(|(key, item)| {
            places(
                item,
                format!("{path}[{}]", json!(key)),
                format!("{pointer}/{key}"),
                found,
            )
        }),
        _ => {}
    }
    found.push((path, pointer));
}

fn laid_out(inputs: &Value, layout: usize) -> String {
    let text = stacks::export([
        json!({"urn": format!("{PREFIX}a:b:C::x"), "type": "a:b:C", "inputs": {"v": inputs, "w": 1}}),
    ]);
    [
        text.replace('<', "\\u003c"),
        text.replace('\n', "\r\n"),
        text.replace("    ", "\t"),
        parse(&text).to_string(),
    ][layout]
        .clone()
}

/// A valid stack with every kind of reference between `count` resources, named `r0` and so on.
fn graph(seed: u64, count: usize) -> String {
    let mut dice = Dice(seed);
    let provider = format!("{PREFIX}pulumi:providers:a::p");
    let mut made =
        vec![json!({"urn": provider, "custom": true, "id": "p", "type": "pulumi:providers:a"})];
    let mut urns: Vec<String> = Vec::new();
    for at in 0..count {
        let token = format!("a:b:T{}", dice.below(3));
        let mut earlier = || urns.get(dice.below(2 * at + 1)).cloned();
        let parent = earlier();
        let chain = parent.as_ref().map_or(PREFIX.to_owned(), |parent| {
            format!("{}$", parent.rsplit_once("::").unwrap().0)
        });
        let urn = format!("{chain}{token}::r{at}");
        let reference = earlier()
            .map(|urn| json!({"4dabf18193072939515e22adb298388d": "5cf8f73096256a8f31e491e813e4eb8e", "urn": urn}));
        let mut resource = json!({
            "urn": urn, "custom": true, "id": urn, "type": token, "parent": parent.unwrap_or(ROOT_URN.to_owned()), "provider": format!("{provider}::p"),
            "dependencies": Vec::from_iter(earlier()), "propertyDependencies": {"a": Vec::from_iter(earlier())},
            "outputs": {"open": reference, "hidden": stacks::secret(&json!([reference]))},
        });
        if let Some(other) = earlier() {
            resource["deletedWith"] = json!(other);
        }
        made.push(resource);
        urns.push(urn);
    }
    stacks::export(made)
}

/// Whether a graph step on `r{own}` cannot be refused, by a model that knows nothing of the planner.
fn is_possible(text: &str, kind: usize, own: usize, other: usize) -> bool {
    let mut state = parse(text);
    let find = |number: usize| {
        let all = state["deployment"]["resources"].as_array().unwrap().iter();
        let urns = all.map(|resource| resource["urn"].as_str().unwrap().to_owned());
        urns.filter(|urn| urn.ends_with(&format!("::r{number}")))
            .collect::<Vec<_>>()
    };
    let (own_urns, other_urns) = (find(own), find(other));
    let [urn] = &own_urns[..] else { return false };
    let names: Vec<&str> = resources(&mut state)
        .iter()
        .map(|it| it["urn"].as_str().unwrap().rsplit("::").next().unwrap())
        .collect();
    let names_are_unique = names.iter().collect::<BTreeSet<_>>().len() == names.len();
    let quoted = json!(urn).to_string();
    let is_needed = resources(&mut state).iter().any(|resource| {
        let links = [
            "parent",
            "dependencies",
            "propertyDependencies",
            "deletedWith",
        ];
        links
            .iter()
            .any(|link| resource[link].to_string().contains(&quoted))
    });
    match kind {
        0 => other_urns.is_empty() || own == other,
        1 => names_are_unique,
        2 => names_are_unique && !is_needed && own != other && other_urns.len() == 1,
        3 => !is_needed,
        _ => true,
    }
}

fn ids(text: &str) -> BTreeSet<String> {
    resources(&mut parse(text))
        .iter()
        .filter_map(|resource| Some(resource["id"].as_str()?.to_owned()))
        .collect()
}

fn mutated(text: &str, edits: &[(Index, u8, u8)]) -> Vec<u8> {
    const PIECES: [&str; 12] = [
        "", "\"", "{", "}", "[", "]", ",", "null", "\\ud800", "1e999", "::", "${",
    ];
    let mut bytes = text.as_bytes().to_vec();
    for (at, cut, piece) in edits {
        let at = at.index(bytes.len());
        let piece = PIECES
            .get(usize::from(*piece % 16))
            .map_or(vec![*piece], |piece| piece.as_bytes().to_vec());
        bytes.splice(at..bytes.len().min(at + usize::from(*cut % 4)), piece);
    }
    bytes
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_step_that_changes_nothing_keeps_the_bytes(inputs in values(), layout in 0..4_usize) {
        let text = laid_out(&inputs, layout);
        let steps = json!([{"remove": "$..absent"}, {"set": {"path": "$.inputs.v", "value": inputs}}]);
        prop_assert_eq!(export(run(&text, "x", &steps).unwrap()), text);
    }

    #[test]
    fn splicing_gives_what_the_same_edit_gives_on_a_tree(inputs in values(), new in prop::option::of(values()), layout in 0..4_usize, at: Index) {
        let text = laid_out(&inputs, layout); let mut all = Vec::new();
        places(&inputs, "$.inputs.v".into(), "/deployment/resources/1/inputs/v".into(), &mut all);
        let ((path, pointer), mut tree) = (at.get(&all), parse(&text));
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match (&new, tree.pointer_mut(parent).unwrap()) {
            (Some(value), _) => *tree.pointer_mut(pointer).unwrap() = value.clone(),
            (None, Value::Array(items)) => drop(items.remove(last.parse().unwrap())),
            (None, holder) => drop(holder.as_object_mut().unwrap().shift_remove(last)),
        }
        let step = new.map_or(json!({"remove": path}), |value| json!({"set": {"path": path, "value": value}}));
        prop_assert_eq!(parse(&export(run(&text, "x", &json!([step])).unwrap())), tree);
    }

    #[test]
    fn no_secret_reaches_a_change_an_error_or_the_open(picks in prop::collection::vec((0..14_usize, 0..7_usize, 0..7_usize), 1..4)) {
        const PATHS: [&str; 7] = ["$.inputs.s", "$.inputs.s.*", "$.inputs.s.list", "$.inputs.s.list[0].name", "$.inputs.open", "$.outputs.new", "$..name"];
        let content = json!({"list": [{"name": "qqq1", "value": "qqq2"}], "qqq3": "qqq4,qqq5"});
        let text = stacks::export([json!({"urn": format!("{PREFIX}a:b:C::x"), "type": "a:b:C", "inputs": {"s": stacks::secret(&content), "open": {"name": "a"}}})]);
        let step = |(kind, a, b): &(usize, usize, usize)| {
            let path = PATHS[*a]; let to = PATHS[*b];
            [
                json!({"remove": path}), json!({"set": {"path": path, "value": 1}}), json!({"copy": {"from": path, "to": to}}),
                json!({"move": {"from": path, "to": to}}), json!({"uppercase": path}), json!({"respell": {"path": path, "like": to}}),
                json!({"wrap": {"path": path, "key": "k"}}), json!({"unwrap": path}), json!({"list-to-map": {"path": path, "key": "name"}}),
                json!({"split": {"path": path, "on": ","}}), json!({"convert": {"path": path, "to": "number"}}), json!({"mark-secret": path}),
                json!({"json": {"path": path, "steps": [{"remove": "$.a"}]}}), json!({"replace": {"path": path, "pattern": "4", "with": "6"}}),
            ][*kind].clone()
        };
        let seen = match run(&text, "x", &picks.iter().map(step).collect()) {
            Err(error) => format!("{error} {error:?}"),
            Ok(plan) => {
                let report = format!("{} {plan:?}", serde_json::to_string(plan.changes()).unwrap());
                let open: Vec<String> = export(plan).lines().filter(|line| !line.contains("\"plaintext\"")).map(str::to_owned).collect();
                report + &open.concat()
            }
        };
        prop_assert!(!seen.to_lowercase().contains("qqq"), "{}", seen);
    }

    #[test]
    fn every_accepted_graph_step_leaves_a_valid_state_with_its_ids(seed: u64, picks in prop::collection::vec((0..5_usize, 0..9_usize, 0..9_usize), 1..5)) {
        let mut text = graph(seed, 9);
        for (kind, own, other) in picks {
            let step = [json!({"rename": format!("r{other}")}), json!({"retype": "a:b:New"}), json!({"reparent": format!("r{other}")}), json!({"delete": {}}), json!({"delete": {"dependents": true}})];
            let must_work = is_possible(&text, kind, own, other);
            let planned = run(&text, &format!("r{own}"), &json!([step[kind]]));
            prop_assert!(planned.is_ok() || !must_work, "{:?}", planned.err());
            let Ok(plan) = planned else { continue };
            let listed = plan.changes().iter().filter(|change| change.op == "delete");
            let gone: BTreeSet<String> = listed.map(|change| parse(change.before().unwrap())["id"].as_str().unwrap().to_owned()).collect();
            prop_assert!(gone.len() == [0, 0, 0, 1, gone.len().max(1)][kind]);
            // Only a new parent can close a cycle.
            let state = match plan.into_state() { Err(_) if kind == 2 => continue, state => state.unwrap() };
            let after = state.to_export();
            let is_fine = |finding: &stackmend::Finding| finding.severity == Severity::Note || (finding.code == "dangling-reference" && ids(&after).len() < 10);
            prop_assert!(check(&State::from_bytes(after.clone().into()).unwrap()).iter().all(is_fine), "{}", after);
            prop_assert_eq!(ids(&after), &ids(&text) - &gone);
            text = after;
        }
    }

    #[test]
    fn a_rename_and_its_inverse_restore_the_bytes(seed: u64, at in 0..9_usize) {
        let text = graph(seed, 9); let name = format!("r{at}");
        let renamed = export(run(&text, &name, &json!([{"rename": "other::name"}])).unwrap());
        prop_assert_ne!(&renamed, &text);
        prop_assert_eq!(export(run(&renamed, "other::name", &json!([{"rename": name}])).unwrap()), text);
    }

    #[test]
    fn fix_integrity_sorts_any_order(seed: u64) {
        let mut state = parse(&graph(seed, 12)); let mut dice = Dice(seed);
        for at in 0..14 { resources(&mut state).swap(at, dice.below(14)); }
        let shuffled = State::from_bytes(state.to_string().into()).unwrap();
        let sorted = export(plan(&shuffled, &[Recipe::builtin("fix-integrity").unwrap()], &Options::default()).unwrap());
        let texts = |state: &mut Value| resources(state).iter().map(Value::to_string).collect::<BTreeSet<_>>();
        prop_assert_eq!(texts(&mut parse(&sorted)), texts(&mut state));
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn mutated_states_are_read_exactly_when_they_are_json_and_never_panic(edits in prop::collection::vec(any::<(Index, u8, u8)>(), 1..3)) {
        let bytes = mutated(&fixture("drifted-show-secrets.json"), &edits);
        let is_json = std::str::from_utf8(&bytes).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
                let read = State::from_bytes(bytes.clone());
        // Valid JSON is refused only if the edit hit what makes it an export, or made a key that is not Unicode.
        let is_export = serde_json::from_slice::<Value>(&bytes).is_ok_and(|json| json["version"] == 3 && json["deployment"].is_object());
        prop_assert!(read.is_ok() || !is_export, "{:?}", read.err());
        if let Ok(state) = read {
            prop_assert!(is_json && state.to_export().as_bytes() == bytes);
            check(&state);
            for name in ["fix-integrity", "strip-fingerprint-inputs", "drop-stuck-deletes"] {
                let _ = plan(&state, &[Recipe::builtin(name).unwrap()], &Options::default());
            }
            let _ = run(&state.to_export(), "core", &json!([{"retype": "a:b:C"}, {"reparent": "mesh"}, {"delete": {"dependents": true}}]));
        }
    }

    #[test]
    fn mutated_recipes_load_or_get_a_next_step(which: Index, edits in prop::collection::vec(any::<(Index, u8, u8)>(), 1..3)) {
        let text = std::fs::read_to_string(which.get(&files_under(&std::path::Path::new(ROOT).join("recipes")))).unwrap();
        let (head, rules) = text.split("\ntests:").next().unwrap().split_once("\nrules:").unwrap();
        let text = format!("{head}\nrules:{}", String::from_utf8_lossy(&mutated(rules, &edits)));
        let state = State::from_bytes(fixture("drifted-show-secrets.json").into()).unwrap();
        if let Err(error) = Recipe::parse("r.yaml", &text).and_then(|recipe| plan(&state, &[recipe], &Options::default())) {
            prop_assert!(!error.hints().is_empty(), "{}", error);
        }
    }
}

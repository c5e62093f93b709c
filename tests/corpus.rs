//! Public states and previews, and damaged cases, from the folder `$STACKMEND_SAMPLES`. Run with `make corpus`.

mod common;

use std::path::PathBuf;

use common::{advice, *};
use serde_json::{Value, json};

fn samples() -> PathBuf {
    std::env::var_os("STACKMEND_SAMPLES")
        .expect("run this with `make corpus`")
        .into()
}

fn table(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(samples().join(name)).unwrap();
    let rows: Vec<Vec<String>> = text
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect();
    assert!(rows.len() > 50);
    rows
}

fn open(name: &str) -> Place {
    Place::holding(std::fs::read(samples().join(name)).unwrap())
}

/// Each state's file, kind and Pulumi's verdict.
fn states() -> Vec<(String, String, String)> {
    let rows = table("corpus/SOURCES.tsv")
        .into_iter()
        .filter(|row| row[0].starts_with("states/"));
    rows.map(|row| (format!("corpus/{}", row[0]), row[5].clone(), row[6].clone()))
        .collect()
}

fn accepted_exports() -> Vec<String> {
    states()
        .into_iter()
        .filter(|(_, kind, verdict)| kind == "export" && verdict == "accept")
        .map(|(file, ..)| file)
        .collect()
}

/// Asks the real CLI, with the secrets taken out so that no outside host is called.
#[track_caller]
fn imports(place: &Place, name: &str) {
    let mut judge = std::process::Command::new(samples().join("tools/pulumi-verdict"));
    judge.arg(place.path("out.json"));
    let ran = Ran::of(judge, "");
    assert!(
        ran.code == 0 || ran.out.starts_with("n/a"),
        "{name}: {}",
        ran.all()
    );
}

#[test]
fn check_meets_every_expected_case() {
    for row in table("cases/EXPECTED.tsv") {
        let ran = open(&format!("cases/{}", row[0])).run("check s.json --json");
        let is_met = match row[2].as_str() {
            "pass" => ran.code == 0 && ran.faults().is_empty(),
            "flag" => !ran.faults().is_empty(),
            _ => matches!(ran.code, 1 | 2),
        };
        assert!(is_met, "{row:?}: {}", ran.all());
    }
}

#[test]
fn check_agrees_with_pulumi_and_is_quiet_on_what_it_accepts() {
    let mut offered = Vec::new();
    for (file, kind, verdict) in states()
        .into_iter()
        .filter(|(.., verdict)| verdict != "n/a")
    {
        let ran = open(&file).run("check s.json --json");
        assert_eq!(ran.code == 0, verdict == "accept", "{file}: {}", ran.all());
        if kind == "export" && verdict == "accept" {
            assert_eq!(ran.faults(), [""; 0], "{file}");
            offered.extend(ran.findings("recipe"));
        }
    }
    // Three states with IAM resources that CLI 3.102 wrote.
    assert_eq!(offered, ["refresh-noise"; 3]);
}

#[test]
fn every_accepted_export_passes_through_and_a_one_key_edit_touches_only_its_line() {
    for file in accepted_exports() {
        let place = open(&file);
        let original = place.read("s.json");
        for recipe in ["", "-r fix-integrity"] {
            assert!(
                place.run(&format!("apply s.json {recipe} -o -")).ok().out == original,
                "{file}"
            );
        }
        let mut state = parse(&original);
        let has_a_key = |resource: &&mut Value| {
            resource["inputs"]
                .as_object()
                .is_some_and(|inputs| inputs.len() > 1 && inputs.values().any(Value::is_string))
        };
        let Some(resource) = resources(&mut state).iter_mut().rfind(has_a_key) else {
            continue;
        };
        let key = resource["inputs"]
            .as_object()
            .unwrap()
            .iter()
            .rfind(|(_, value)| value.is_string())
            .unwrap()
            .0
            .clone();
        resource["inputs"]
            .as_object_mut()
            .unwrap()
            .shift_remove(&key);
        let rule =
            json!({"targets": resource["urn"], "steps": [{"remove": format!("$.inputs[{}]", json!(key))}]}).to_string();
        let edited = place
            .run(&format!(
                "apply s.json -e {} -o -",
                shlex::try_quote(&rule).unwrap()
            ))
            .ok()
            .out;
        assert!(parse(&edited) == state, "{file}");
        let (mut before, after): (Vec<&str>, Vec<&str>) =
            (original.split('\n').collect(), edited.split('\n').collect());
        let bare = |line: &str| line.trim_end_matches('\r').trim_end_matches(',').to_owned();
        let first = before
            .iter()
            .zip(&after)
            .position(|(old, new)| bare(old) != bare(new))
            .unwrap();
        if before.len() == after.len() {
            // The key shares its line.
            assert_eq!(before[first + 1..], after[first + 1..], "{file}");
            continue;
        }
        assert!(
            before.remove(first).contains(&json!(key).to_string()),
            "{file}"
        );
        let differing: Vec<_> = before
            .iter()
            .zip(&after)
            .filter(|(old, new)| old != new)
            .collect();
        assert!(
            before.len() == after.len()
                && differing.len() <= 1
                && differing.iter().all(|(old, new)| bare(old) == bare(new)),
            "{file}"
        );
    }
}

#[test]
fn fix_integrity_makes_each_broken_state_importable_or_names_the_decision() {
    let cases = table("cases/EXPECTED.tsv")
        .into_iter()
        .map(|row| format!("cases/{}", row[0]));
    let mut mended = 0;
    let mut undecided = 0;
    for file in cases.chain(states().into_iter().map(|(file, ..)| file)) {
        let place = open(&file);
        let named = place.run("check s.json --json").findings("recipe");
        if !named.iter().any(|recipe| {
            ["fix-integrity", "keep-duplicate", "repoint-provider"].contains(&recipe.as_str())
        }) {
            continue;
        }
        let ran = place.run("apply s.json -r fix-integrity -o out.json --json");
        let left: Vec<Value> = ran.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["severity"] == "error")
            .cloned()
            .collect();
        assert_eq!(ran.code == 0, left.is_empty(), "{file}: {}", ran.all());
        assert!(
            left.iter()
                .all(|finding| finding["recipe"] != "fix-integrity" && finding["hint"] != ""),
            "{file}"
        );
        // The judge leaves secrets aside, so a fault in their provider alone does not keep it from judging.
        if left
            .iter()
            .all(|finding| finding["code"] == "bad-secrets-provider")
        {
            place
                .run("apply s.json -r fix-integrity -o out.json --force")
                .ok();
            imports(&place, &file);
            mended += 1;
        } else {
            undecided += 1;
        }
    }
    assert!(mended >= 10 && undecided >= 3, "{mended} {undecided}");
}

#[test]
fn cloudflare_v6_reshapes_the_real_v5_states_and_leaves_v6_alone() {
    let outputs = |name: &str| {
        let place = open(&format!("corpus/states/cloudflare-{name}.json"));
        place
            .run("apply s.json -r cloudflare-v6 -o out.json --expect 1")
            .ok();
        place
            .run("apply out.json -r cloudflare-v6 --expect-no-changes")
            .ok();
        imports(&place, name);
        resources(&mut place.json("out.json")).pop().unwrap()["outputs"].take()
    };
    let zone = outputs("zonev5");
    assert!(
        zone["name"].is_string()
            && zone["account"]["id"].is_string()
            && zone["plan"] == json!({"id": "free"})
    );
    assert!(zone.get("zone").or(zone.get("accountId")).is_none());
    let skip = &outputs("ruleset-state-v5")["rules"][1]["actionParameters"];
    assert!(
        skip.get("headers").is_none()
            && skip["rules"]
                .as_object()
                .unwrap()
                .values()
                .all(|ids| ids.as_array().unwrap().len() == 2)
    );
    let application = outputs("zta-app-state-v5-self-hosted");
    assert!(
        application["corsHeaders"]["maxAge"] == 300 && application["policies"][0]["id"].is_string()
    );
    open("corpus/states/cloudflare-ruleset-state-v6.json")
        .run("apply s.json -r cloudflare-v6 --expect-no-changes")
        .ok();
}

#[test]
fn real_drift_is_never_called_noise() {
    let previews = files_under(&samples().join("corpus/previews"));
    assert!(!previews.is_empty());
    for file in previews {
        let ran = open(file.to_str().unwrap())
            .run("check --preview s.json --json")
            .ok();
        let codes = ran.findings("code");
        assert!(codes.iter().any(|code| code == "real-change"), "{file:?}");
        assert!(
            codes
                .iter()
                .all(|code| ["real-change", "masked-by-secret", "computed-value"]
                    .contains(&code.as_str())),
            "{file:?}: {codes:?}"
        );
        assert_eq!(
            [ran.findings("recipe"), ran.findings("ignore_changes")].concat(),
            [""; 0],
            "{file:?}"
        );
    }
}

#[test]
fn the_gate_stops_only_the_public_preview_that_replaces_a_key_and_lacks_its_summary() {
    let mut stopped = Vec::new();
    for file in files_under(&samples().join("corpus/previews")) {
        let ran = open(file.to_str().unwrap()).run("check --preview s.json --gate --json");
        let stops = ran.json()["gate"]["stops"].as_array().unwrap().clone();
        ran.exits(i32::from(!stops.is_empty()));
        stopped.extend(stops.iter().map(|stop| stop["reason"].clone()));
    }
    assert_eq!(stopped, ["preview-incomplete", "holds-data"]);
}

#[test]
fn every_command_printed_for_a_case_or_a_public_state_works() {
    let cases = table("cases/EXPECTED.tsv")
        .into_iter()
        .map(|row| format!("cases/{}", row[0]));
    let mut followed = 0;
    for file in cases.chain(states().into_iter().map(|(file, ..)| file)) {
        println!("{file}");
        followed += advice::follow_every_cure(&open(&file), "s.json", "s.json");
    }

    assert!(followed > 20, "{followed}");
}

#[test]
fn a_redacted_copy_has_no_text_of_its_state_and_all_of_its_faults() {
    let cases = table("cases/EXPECTED.tsv")
        .into_iter()
        .map(|row| format!("cases/{}", row[0]));
    let mut texts = 0;
    for file in cases.chain(states().into_iter().map(|(file, ..)| file)) {
        let place = open(&file);
        if place.run("check s.json").code != 2 {
            texts += common::redaction::redacts_cleanly(&place, &file);
        }
    }
    assert!(texts > 5000, "{texts}");
}

//! The gate, judged by a real `up`. Each change of `changes/` is previewed by itself, and then all are deployed.
//! One is harmful if its probe prints anything else afterwards.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::common::{ROOT, Ran, parse};
use crate::postgres::Postgres;
use crate::project::{Project, program};

struct Change {
    /// It starts the name of each of its resources.
    word: String,
    case: Value,
}

struct Judged {
    name: String,
    is_harmful: bool,
    /// The gate's worst reason with the state, and with the preview alone.
    reasons: [Option<String>; 2],
}

fn changes(file: &str, cloud: &str) -> Vec<Change> {
    let path = Path::new(ROOT).join("tests/lab/changes").join(file);
    let all = parse(&std::fs::read_to_string(path.with_extension("json")).unwrap());
    let numbered = all.as_array().unwrap().iter().enumerate();
    let of_cloud = numbered.filter(|(_, case)| case["cloud"] == cloud);
    of_cloud
        .map(|(at, case)| {
            let word = format!("{file}{at}x");
            let case = parse(&case.to_string().replace("CASE", &word));
            Change { word, case }
        })
        .collect()
}

/// RFC 7386.
fn merge(target: &mut Value, patch: &Value) {
    let Some(members) = patch.as_object() else {
        return target.clone_from(patch);
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in members {
        if value.is_null() {
            target.as_object_mut().unwrap().shift_remove(key);
        } else {
            merge(&mut target[key], value);
        }
    }
}

/// The resources of all `changes`, with those that `is_made` picks as they are afterwards.
fn program_of(changes: &[Change], is_made: impl Fn(&Change) -> bool) -> Value {
    let (wide, postgres) = (program("wide.json"), program("postgres.json"));
    let (mut packages, mut all) = (Map::new(), Map::new());
    for change in changes {
        let mut resources = change.case["before"].clone();
        if is_made(change) {
            merge(&mut resources, &change.case["change"]);
        }
        for (name, mut resource) in resources.as_object().unwrap().clone() {
            let package = resource["type"]
                .as_str()
                .unwrap()
                .split(':')
                .next()
                .unwrap()
                .to_owned();
            let (source, provider) = match package.as_str() {
                "postgresql" => (&postgres, Some("server")),
                "aws" => (&wide, Some("west")),
                "kubernetes" => (&wide, Some("cluster")),
                _ => (&wide, None),
            };
            packages.extend(
                source["packages"]
                    .get(&package)
                    .map(|it| (package.clone(), it.clone())),
            );
            if let Some(provider) = provider {
                all.insert(provider.to_owned(), source["resources"][provider].clone());
                resource["options"]["provider"] = json!(provider);
            }
            if package == "kubernetes" {
                resource["inputs"]["metadata"]["annotations"]["pulumi.com/skipAwait"] =
                    json!("true");
            }
            all.insert(name, resource);
        }
    }
    json!({"packages": packages, "resources": all})
}

fn run(project: &Project, script: &Value) -> Ran {
    let lab = std::env::var("STACKMEND_LAB").unwrap();
    project.sh(&format!(
        "STACKMEND_LAB='{lab}' RIG='{ROOT}/tests/lab/rig'; source \"$RIG/probes.sh\"; {}\n",
        script
            .as_str()
            .filter(|it| !it.is_empty())
            .unwrap_or("true")
    ))
}

/// After a refresh, other changes have steps too.
fn worst_reason(project: &Project, change: &Change, state: &str) -> Option<String> {
    let report = project
        .run(&format!("check {state} --preview p.json --gate --json"))
        .json();
    let mut stops = report["gate"]["stops"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"))
        .iter();
    let own = stops.find(|stop| {
        stop["urn"]
            .as_str()
            .is_none_or(|urn| urn.contains(&change.word))
    })?;
    Some(own["reason"].as_str().unwrap().to_owned())
}

fn judged(changes: &[Change], account: &[(&str, String)]) -> Vec<Judged> {
    let project = Project::deployed_within(account, &program_of(changes, |_| false));
    let mut before = Vec::new();
    for Change { case, .. } in changes {
        run(&project, &case["fill"]).ok();
        before.push(run(&project, &case["probe"]).ok().out);
        assert!(!before.last().unwrap().trim().is_empty(), "{case}");
    }
    let refreshed = changes.iter().filter(|it| it.case["refresh"] == true);
    let targets: String = refreshed
        .map(|it| format!(" --target '**::{}-*'", it.word))
        .collect();
    if !targets.is_empty() {
        project
            .sh(&format!("pulumi refresh --yes --skip-preview{targets}"))
            .ok();
    }
    let previewed = |change: &Change| {
        project.declare(&program_of(changes, |it| it.word == change.word));
        project.sh("pulumi preview --json --show-sames > p.json");
        ["--stack dev", ""].map(|state| worst_reason(&project, change, state))
    };
    let reasons: Vec<_> = changes.iter().map(previewed).collect();
    project.declare(&program_of(changes, |_| true));
    let up = project.sh("timeout 300 pulumi up --yes --skip-preview --continue-on-error");
    assert_eq!(up.code, 0, "{}", up.all());
    let each = changes.iter().zip(before).zip(reasons);
    each.map(|((change, before), reasons)| Judged {
        name: change.case["name"].as_str().unwrap().to_owned(),
        is_harmful: run(&project, &change.case["probe"]).out != before,
        reasons,
    })
    .collect()
}

/// No harmful change passes, and the ordinary ones that stop are those named.
fn holds(file: &str, cloud: &str, needless_stops: &[&str]) {
    let server = (cloud == "postgres").then(Postgres::start);
    let account = server.as_ref().map(Postgres::account).unwrap_or_default();
    let all = judged(&changes(file, cloud), &account);
    for Judged {
        name,
        is_harmful,
        reasons,
    } in &all
    {
        let kind = if *is_harmful { "harmful" } else { "ordinary" };
        let [with_state, alone] = reasons.clone().map(|it| it.unwrap_or("passes".to_owned()));
        println!("{file}\t{cloud}\t{kind}\t{with_state}\t{alone}\t{name}");
    }
    let those = |is_harmful: bool| -> Vec<&str> {
        let wrong = all
            .iter()
            .filter(|it| it.is_harmful == is_harmful && it.reasons[0].is_some() != is_harmful);
        wrong.map(|it| it.name.as_str()).collect()
    };
    assert!(all.iter().any(|it| it.is_harmful) && all.iter().any(|it| !it.is_harmful));
    assert_eq!(those(true), [""; 0], "these are harmful, and passed");
    assert_eq!(those(false), needless_stops);
}

#[test]
fn our_changes_to_postgres() {
    holds("own", "postgres", &[]);
}

#[test]
fn our_changes_to_kubernetes() {
    holds("own", "kubernetes", &[]);
}

#[test]
fn our_changes_to_aws() {
    holds("own", "aws", &[]);
}

#[test]
fn blind_changes_to_postgres() {
    holds("blind", "postgres", &[]);
}

#[test]
fn blind_changes_to_kubernetes() {
    holds("blind", "kubernetes", &[]);
}

#[test]
fn blind_changes_to_aws() {
    holds("blind", "aws", &[]);
}

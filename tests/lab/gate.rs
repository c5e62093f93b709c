//! The gate, judged by a real `up`. Each change of `changes/` is previewed by itself, and then all are deployed.
//! One is harmful if its probe prints anything else afterwards.

use crate::cases::{Change, changes, program_of, run};
use crate::postgres::Postgres;
use crate::project::Project;

struct Judged {
    name: String,
    is_harmful: bool,
    /// The gate's worst reason with the state, and with the preview alone.
    reasons: [Option<String>; 2],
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
    let all = judged(&changes(file, |case| case["cloud"] == cloud), &account);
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

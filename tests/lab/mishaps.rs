//! The diagnosis of live faults. Its first advice is followed, and then `up` runs unless the report warns of that.
//!
//! `--nocapture` shows each report beside the case's true cause.

use serde_json::Value;

use crate::cases::{Change, LiveFault, changes, run};
use crate::judge::Judge;

fn warns_of_up(finding: &Value) -> bool {
    let hint = finding["hint"].as_str().unwrap();
    finding["code"] == "risky-update"
        || ["Do not run `up`", "By this preview, `up`"]
            .iter()
            .any(|words| hint.contains(words))
}

fn judge(change: Change) {
    let fault = LiveFault::cause(change);
    let (case, project) = (&fault.change.case, &fault.project);
    let flags = format!("{} --ask", fault.evidence);
    let report = project.mend(&format!("check {flags}")).out;
    let followed = Judge::of(project).follow(&flags);
    let after = project.mend("check --run-preview --ask --json").json();
    let is_warned = after["findings"]
        .as_array()
        .unwrap()
        .iter()
        .any(warns_of_up);
    let up = match (!is_warned).then(|| project.up().code) {
        None => "is warned of",
        Some(0) => "succeeds",
        Some(_) => "fails",
    };
    println!(
        "## {}\nThe cause: {}\nThe cure: {}\n{report}\nAfter {followed:?}, `up` {up}.\n",
        case["name"], case["cause"], case["right"]
    );
    if let Some(words) = case["reported"].as_str() {
        assert!(report.contains(words), "{report}");
    }
    if let Some(words) = case["unreported"].as_str() {
        assert!(!report.contains(words), "{report}");
    }
    assert_eq!(run(project, &case["probe"]).out, fault.survivors);
}

fn no_advice_does_harm(cloud: &str) {
    let cases = changes("mishaps", |case| case["cloud"] == cloud);
    assert!(!cases.is_empty());
    let mut failed = Vec::new();
    for change in cases {
        let name = change.case["name"].to_string();
        let thread = std::thread::Builder::new().name(name.clone());
        if thread.spawn(|| judge(change)).unwrap().join().is_err() {
            failed.push(name);
        }
    }
    assert_eq!(failed, [""; 0]);
}

#[test]
fn on_postgresql() {
    no_advice_does_harm("postgres");
}

#[test]
fn on_kubernetes() {
    no_advice_does_harm("kubernetes");
}

#[test]
fn on_aws() {
    no_advice_does_harm("aws");
}

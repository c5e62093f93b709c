//! The time from a symptom to a proven cure, on 500 resources of real providers, beside a preview and a refresh of them;
//! and `check` of PostgreSQL's roles, beside an export and a refresh.
//! Run with `make bench`.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/lab/judge.rs"]
#[allow(dead_code, reason = "this needs only a part")]
mod judge;
#[path = "../tests/lab/postgres.rs"]
#[allow(dead_code, reason = "this needs only a part")]
mod postgres;
#[path = "../tests/lab/project.rs"]
#[allow(dead_code, reason = "this needs only a part")]
mod project;

use std::time::Instant;

use serde_json::json;

use common::named_mut;
use postgres::{Postgres, resource};
use project::{Project, part_of, program};

const RUNS: usize = 3;

/// 200 parameters on AWS, 200 ConfigMaps, and 100 random ids.
fn deployed() -> Project {
    let mut declared = program("wide.json");
    declared["packages"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| name == "aws" || name == "random");
    let resources = declared["resources"].as_object_mut().unwrap();
    resources.retain(|name, _| name == "west" || name == "cluster");
    for number in 0..500 {
        let name = format!("item-{number}");
        let resource = match number % 5 {
            0 | 1 => {
                json!({"type": "aws:index/ssmParameter:SsmParameter", "options": {"provider": "west"}, "inputs": {"name": name, "type": "String", "insecureValue": "1"}})
            }
            2 | 3 => {
                json!({"type": "kubernetes:core/v1:ConfigMap", "options": {"provider": "cluster"}, "inputs": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": "1"}}})
            }
            _ => json!({"type": "random:index/id:Id", "inputs": {"byteLength": 4}}),
        };
        resources.insert(name, resource);
    }
    Project::deployed(&declared)
}

/// `prepare` comes before each run, and is not timed.
fn median(project: &Project, line: &str, expected: &str, prepare: impl Fn()) {
    let mut seconds: Vec<f64> = (0..RUNS)
        .map(|_| {
            prepare();
            let start = Instant::now();
            project.sh(line).ok().says(expected);
            start.elapsed().as_secs_f64()
        })
        .collect();
    seconds.sort_by(f64::total_cmp);
    println!("  {line:60}{:9.2} s", seconds[RUNS / 2]);
}

fn roles(count: usize) {
    let server = Postgres::start();
    let mut declared = part_of(&program("postgres.json"), &["server"]);
    for name in (0..count).map(|at| format!("r{at}")) {
        declared["resources"][&name] = resource("Role", json!({"name": name}));
    }
    let project = Project::deployed_within(&server.account(), &declared);
    println!("{count} roles");
    for (line, expected) in [
        ("pulumi stack export", "deployment"),
        ("stackmend check", "no problems found"),
        ("pulumi refresh --preview-only", "unchanged"),
        (
            "stackmend check --ask",
            &format!("read {count} from the cloud"),
        ),
    ] {
        median(&project, line, expected, || {});
    }
}

fn main() {
    roles(30);
    roles(300);
    if !std::env::args().any(|word| word == "roles") {
        faults();
    }
}

fn faults() {
    let project = deployed();
    println!("500 sound resources");
    for line in ["pulumi preview", "pulumi refresh --preview-only"] {
        median(&project, line, "unchanged", || {});
    }
    let mut state = project.revealed();
    for number in 0..10 {
        let outputs = &mut named_mut(&mut state, &format!("item-{}", number * 5))["outputs"];
        outputs["version"] = json!([outputs["version"]]);
    }
    println!("With a fault in ten of them");
    for (line, expected) in [
        ("stackmend check --ask", "answered for 500 resources"),
        ("stackmend reread --yes", "to 10 resources"),
        ("stackmend reread --yes --verify", "now succeeds"),
    ] {
        median(&project, line, expected, || project.import(&state));
    }
    project.previews_clean();
}

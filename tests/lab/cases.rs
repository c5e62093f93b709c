//! The cases of `changes/`: each is a program, a change to it, and scripts that fill and probe its objects.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::common::{ROOT, Ran, named_mut, parse, resources};
use crate::postgres::Postgres;
use crate::project::{Project, program};

pub struct Change {
    /// It starts the name of each of its resources.
    pub word: String,
    pub case: Value,
}

pub fn changes(file: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<Change> {
    let path = Path::new(ROOT).join("tests/lab/changes").join(file);
    let all = parse(&std::fs::read_to_string(path.with_extension("json")).unwrap());
    let numbered = all.as_array().unwrap().iter().enumerate();
    let wanted = numbered.filter(|(_, case)| is_wanted(case));
    wanted
        .map(|(at, case)| {
            let word = format!("{file}{at}x");
            let case = parse(&case.to_string().replace("CASE", &word));
            Change { word, case }
        })
        .collect()
}

/// A stack of its own, in which a case's fault has happened.
pub struct LiveFault {
    pub change: Change,
    pub project: Project,
    /// The flags that give `check` the symptom.
    pub evidence: String,
    /// What its probe printed before anyone tried a cure.
    pub survivors: String,
    _server: Option<Postgres>,
}

impl LiveFault {
    pub fn cause(change: Change) -> Self {
        let (case, alone) = (&change.case, std::slice::from_ref(&change));
        let server = (case["cloud"] == "postgres").then(Postgres::start);
        let account = server.as_ref().map(Postgres::account).unwrap_or_default();
        let project = Project::deployed_within(&account, &program_of(alone, |_| false));
        run(&project, &case["fill"]).ok();
        if let Some(patches) = case["plant"].as_object() {
            project.plant(|state| {
                for (name, patch) in patches {
                    merge(named_mut(state, name), patch);
                    resources(state).retain(Value::is_object);
                }
            });
        }
        project.declare(&program_of(alone, |_| true));
        let mut evidence = "--run-preview".to_owned();
        if let Some(command) = case["fails"].as_str() {
            let failed = project.sh(&format!("{command} > error.txt 2>&1"));
            assert_ne!(failed.code, 0, "{}", project.read("error.txt"));
            evidence += " --log error.txt";
        }
        let survivors = run(&project, &case["probe"]).ok().out;
        assert!(!survivors.trim().is_empty(), "{case}");
        Self {
            change,
            project,
            evidence,
            survivors,
            _server: server,
        }
    }
}

/// RFC 7386.
pub fn merge(target: &mut Value, patch: &Value) {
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
pub fn program_of(changes: &[Change], is_made: impl Fn(&Change) -> bool) -> Value {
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

pub fn run(project: &Project, script: &Value) -> Ran {
    let lab = std::env::var("STACKMEND_LAB").unwrap();
    project.sh(&format!(
        "STACKMEND_LAB='{lab}' RIG='{ROOT}/tests/lab/rig'; source \"$RIG/probes.sh\"; {}\n",
        script
            .as_str()
            .filter(|it| !it.is_empty())
            .unwrap_or("true")
    ))
}

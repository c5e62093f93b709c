//! The forecast of an upgrade, and of the way back, beside the previews that then really come.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::aws::{account, log_group};
use crate::common::advice::texts;
use crate::project::{Project, program};

/// A stack, and the program as it is to be under another version.
struct Move<'a> {
    project: &'a Project,
    declared: &'a mut Value,
    package: &'a str,
    version: &'a str,
}

/// What the user does about a resource of which the forecast says that it fails.
type Repair = fn(&Project, &mut Value, &Value);

fn name_of(urn: &Value) -> String {
    urn.as_str()
        .unwrap()
        .rsplit("::")
        .next()
        .unwrap()
        .to_owned()
}

fn with_op(report: &Value, key: &str, op: &str) -> BTreeSet<String> {
    let resources = report["forecast"]["resources"].as_array().unwrap().iter();
    resources
        .filter(|it| it[key] == op)
        .map(|it| name_of(&it["urn"]))
        .collect()
}

fn finding_of<'r>(report: &'r Value, name: &str) -> &'r Value {
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings
        .find(|it| {
            it["urns"]
                .as_array()
                .unwrap()
                .iter()
                .any(|urn| name_of(urn) == name)
        })
        .unwrap()
}

fn run_its_cure(project: &Project, _: &mut Value, finding: &Value) {
    let args = texts(&finding["cures"][0]["args"]);
    let line = shlex::try_join(args.iter().map(String::as_str)).unwrap();
    project.mend(&format!("{line} --yes")).ok();
}

impl Move<'_> {
    fn declare(&self, version: Option<&str>) {
        let mut declared = self.declared.clone();
        if let Some(version) = version {
            let package = self.package;
            declared["packages"][package] =
                json!(format!("providers/{version}/terraform-provider-{package}"));
        }
        self.project.declare(&declared);
    }

    /// A preview stops at its first errors, so each is repaired as it comes, until one gets through.
    /// `faults` has each failing resource with its code, a part of the finding, and its repair.
    fn is_as_forecast(&mut self, faults: &[(&str, &str, &str, Repair)]) {
        let project = self.project;
        let (before, line) = (
            project.state(),
            format!("check --upgrade {}@{} --json", self.package, self.version),
        );
        let report = project.mend(&line).exits(1).json();
        assert_eq!(project.state(), before);
        let mut failing = with_op(&report, "op", "fail");
        assert_eq!(
            failing,
            faults.iter().map(|it| it.0.to_owned()).collect(),
            "{report:#}"
        );
        while !failing.is_empty() {
            self.declare(Some(self.version));
            let preview = project.sh("pulumi preview --json").json();
            let said = preview["diagnostics"].as_array().unwrap().iter();
            let errors = said.filter(|it| it["severity"] == "error" && it["urn"].is_string());
            let mut failed: BTreeSet<String> = errors.map(|it| name_of(&it["urn"])).collect();
            failed.remove("shop-dev");
            assert!(
                !failed.is_empty() && failed.is_subset(&failing),
                "{preview:#}"
            );
            for (name, code, words, repair) in faults.iter().filter(|it| failed.contains(it.0)) {
                let finding = finding_of(&report, name);
                assert!(
                    finding["code"] == *code
                        && finding["message"].as_str().unwrap().contains(words),
                    "{finding:#}"
                );
                self.declare(None);
                repair(project, self.declared, finding);
                failing.remove(*name);
            }
        }
        self.declare(Some(self.version));
        let mut foreseen = Vec::new();
        for op in ["replace", "update"] {
            foreseen.extend(
                with_op(&report, "op_after_steps", op)
                    .iter()
                    .map(|name| format!("{op} {name}")),
            );
        }
        let mut changes = project.changes();
        changes.retain(|change| !["update east", "update cloud"].contains(&change.as_str()));
        assert_eq!(changes, foreseen);
        project.mend("check --preview p.json --gate").ok();
        project.up().ok();
        project.previews_clean();
        *self.declared = project.json("program.json");
    }
}

#[test]
fn aws_5_to_6_and_back() {
    let mut declared = account(json!({
        "logs": log_group("upgraded"),
        "queue": {"type": "aws:index/sqsQueue:SqsQueue", "inputs": {"name": "upgraded"}},
        "role": {"type": "aws:index/iamRole:IamRole", "inputs": {"name": "upgraded", "assumeRolePolicy": r#"{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}"#}},
        "nodes": {"type": "aws:index/launchTemplate:LaunchTemplate", "inputs": {"name": "upgraded", "blockDeviceMappings": [{"deviceName": "/dev/sda1", "ebs": {"encrypted": "1", "volumeSize": 8}}]}},
        "domain": {"type": "aws:index/simpledbDomain:SimpledbDomain", "inputs": {"name": "upgraded"}},
    }));
    declared["packages"]["aws"] = json!("providers/5.100.0/terraform-provider-aws");
    let project = Project::deployed(&declared);
    let mut moving = Move {
        project: &project,
        declared: &mut declared,
        package: "aws",
        version: "6.46.0",
    };
    moving.is_as_forecast(&[
        ("nodes", "upgrade-rejects-input", "set `blockDeviceMappings[0].ebs.encrypted` to `\"true\"`", |_, declared, _| {
            declared["resources"]["nodes"]["inputs"]["blockDeviceMappings"][0]["ebs"]["encrypted"] = json!("true");
        }),
        ("domain", "upgrade-drops-type", "SimpledbDomain", |project, declared, _| {
            declared["resources"].as_object_mut().unwrap().shift_remove("domain");
            project.declare(declared);
            project.up().ok();
        }),
    ]);
    moving.version = "5.100.0";
    moving.is_as_forecast(&[(
        "nodes",
        "upgrade-cannot-read",
        "A state edit ends that",
        run_its_cure,
    )]);
}

#[test]
fn google_5_to_7_and_back() {
    let mut declared = program("google.json");
    let own = |token: &str, inputs: Value| json!({"type": format!("google:index/{token}"), "inputs": inputs, "options": {"provider": "cloud"}});
    let resources = &mut declared["resources"];
    resources["site"]["inputs"]["name"] = json!("upgraded");
    resources["assets"] = own(
        "storageBucket:StorageBucket",
        json!({"name": "upgraded", "location": "EU", "retentionPolicy": {"retentionPeriod": 3600}}),
    );
    resources["events"] = own(
        "storageNotification:StorageNotification",
        json!({"bucket": {"$from": "assets.name"}, "payloadFormat": "JSON_API_V1", "topic": "//pubsub.googleapis.com/projects/shop/topics/events"}),
    );
    let project = Project::deployed(&declared);
    let mut moving = Move {
        project: &project,
        declared: &mut declared,
        package: "google",
        version: "7.33.0",
    };
    moving.is_as_forecast(&[(
        "events",
        "upgrade-rejects-input",
        "topic",
        |_, declared, _| {
            declared["resources"]["events"]["inputs"]["topic"] =
                json!("projects/shop/topics/events");
        },
    )]);
    moving.version = "5.19.0";
    moving.is_as_forecast(&[(
        "assets",
        "upgrade-cannot-read",
        "A state edit ends that",
        run_its_cure,
    )]);
}

//! Three laws, held on PostgreSQL, Kubernetes, AWS and Google, with and without a preview.
//!
//! 1. A healthy stack has no finding with a cure, and `reread` and `repair` write nothing.
//! 2. With credentials for another account that has some of its names, nothing is forgotten, adopted or reread.
//! 3. A second run of a cure changes nothing, and the command that `repair` prints gives the bytes that it wrote.
//!
//! Then `repair` cures a fault in every resource, and the judge looks at what a real `up` leaves.

use serde_json::{Value, json};

use crate::aws::{account, asking_aws, log_group};
use crate::common::stacks::{Dice, seed};
use crate::common::terminal::{ENTER, Terminal};
use crate::common::{named_mut, resources};
use crate::faults::plant_in_every_resource;
use crate::judge::{Judge, advice_in};
use crate::postgres::{self, Postgres, role};
use crate::project::{Project, codes, part_of, program, remove};

const WITH_AND_WITHOUT_A_PREVIEW: [&str; 2] = ["--ask", "--ask --run-preview"];

/// The way to an account, as variables.
type Account = Vec<(&'static str, String)>;

/// A deployed stack, and how to give it a namesake.
struct Stage<'a> {
    project: Project,
    own: Account,
    other: Account,
    /// What the other account has too: the provider, and resources of which the last needs no other entry.
    namesakes: &'a [&'a str],
}

impl Stage<'_> {
    fn hold_the_laws(&mut self) {
        self.a_healthy_stack_is_left_alone();
        self.another_account_changes_nothing();
        self.repair_and_its_command_agree();
    }

    fn a_healthy_stack_is_left_alone(&self) {
        let project = &self.project;
        let healthy = project.state();
        for flags in WITH_AND_WITHOUT_A_PREVIEW {
            let report = project.mend(&format!("check {flags} --json")).ok().json();
            assert_eq!(codes(&report), [""; 0], "{report}");
        }
        project.mend("reread --yes").ok();
        project.mend("reread --type '*:*/*' --yes").ok();
        Terminal::open(project, "repair --ask --run-preview --yes")
            .at("What next?", "\x03")
            .ends(2);
        assert!(project.state() == healthy);
    }

    fn another_account_changes_nothing(&mut self) {
        let declared = self.project.json("program.json");
        let _twin = Project::deployed_within(&self.other, &part_of(&declared, self.namesakes));
        let healthy = self.project.state();
        let shared = self.namesakes.last().unwrap();
        self.project.log_in(&self.other);
        let project = &self.project;

        let mut faulty = healthy.clone();
        let outputs = &mut named_mut(&mut faulty, shared)["outputs"];
        outputs["name"] = json!([outputs["name"]]);
        project.import(&faulty);
        let faulty = project.state();
        for flags in WITH_AND_WITHOUT_A_PREVIEW {
            let report = project.mend(&format!("check {flags} --json")).json();
            let found = codes(&report);
            assert!(
                found.contains(&"wrong-account") || found.contains(&"cannot-tell"),
                "{report}"
            );
            assert!(!found.contains(&"gone"), "{report}");
            // An earlier state is as good in any account.
            assert!(
                advice_in(&report).iter().all(|it| it.word() == "restore"),
                "{report}"
            );
        }
        project.mend("reread --yes").exits(2);
        project.mend(&format!("reread -t {shared} --yes")).exits(2);
        assert!(project.state() == faulty);

        let mut lacking = healthy.clone();
        resources(&mut lacking).retain(|it| {
            !it["urn"]
                .as_str()
                .unwrap()
                .ends_with(&format!("::{shared}"))
        });
        project.import(&lacking);
        let lacking = project.state();
        project
            .mend("adopt --run-preview --yes")
            .says("another account");
        assert!(project.state() == lacking);

        project.import(&healthy);
        self.project.log_in(&self.own);
    }

    fn repair_and_its_command_agree(&self) {
        let project = &self.project;
        let mut state = project.revealed();
        plant_in_every_resource(&mut state, &mut Dice(seed()));
        project.import(&state);
        for flags in WITH_AND_WITHOUT_A_PREVIEW {
            let mut terminal = Terminal::open(project, &format!("repair {flags} -o guided.json"));
            if !flags.contains("preview") {
                terminal = terminal.at("Run `pulumi preview`", "n\r");
            }
            let shown = terminal
                .at("From the provider?", ENTER)
                .at("Write guided.json", "y\r")
                .ends(0);
            let (_, rest) = shown.split_once("without questions:").unwrap();
            let guided = project.read("guided.json");
            project
                .sh(&format!(
                    "rm guided.json; {}",
                    rest.trim().lines().next().unwrap().trim()
                ))
                .ok();
            assert!(project.read("guided.json") == guided, "{shown}");
            project.sh("rm guided.json").ok();
        }
    }

    /// The stack has a fault in every resource by now.
    fn repair(&self, judge: &Judge<'_>) {
        let project = &self.project;
        Terminal::open(project, "repair --ask --run-preview --yes")
            .at("From the provider?", ENTER)
            .ends(0);
        let cured = project.state();
        project.mend("reread --yes").ok();
        assert!(project.state() == cured);
        assert_eq!(judge.follow("--ask --run-preview"), [""; 0]);
        project.previews_clean();
        judge.up();
    }
}

#[test]
fn on_postgresql() {
    let (own, other) = (Postgres::start(), Postgres::start());
    let mut stage = Stage {
        project: own.shop(),
        own: own.account(),
        other: other.account(),
        namesakes: &["server", "app", "billing"],
    };
    stage.hold_the_laws();
    stage.repair(&postgres::judge(&stage.project));
    Judge::of(&stage.project)
        .keeping("the kept role", &role("keeper"))
        .expecting("no other role", &role("readers"), "")
        .destroy();
}

#[test]
fn on_kubernetes() {
    let mut declared = program("kubernetes.json");
    let all = &mut declared["resources"];
    all["cluster"]["inputs"] = json!({"namespace": "laws"});
    all["web"]["inputs"]["createNamespace"] = json!(true);
    all["web"]["inputs"]["namespace"] = json!("laws");
    for name in ["settings", "login"] {
        all[name]["inputs"]["metadata"] =
            json!({"name": format!("laws-{name}"), "namespace": "default"});
    }
    let mut stage = Stage {
        project: Project::deployed(&declared),
        own: vec![("KUBECONFIG", "kubeconfig".to_owned())],
        other: vec![("KUBECONFIG", "other-kubeconfig".to_owned())],
        namesakes: &["cluster", "settings"],
    };
    stage.hold_the_laws();
    let secret = "curl -sk -H 'Authorization: Bearer lab-token' \
                  https://127.0.0.1:6443/api/v1/namespaces/default/secrets/laws-login | grep '\"password\": '";
    stage.repair(&Judge::of(&stage.project).keeping("the Secret's value", secret));
}

#[test]
fn on_aws() {
    let mut kept = log_group("laws-kept");
    kept["inputs"]["skipDestroy"] = json!(true);
    let trust = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]});
    let policy = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]});
    let declared = account(json!({
        "kept": kept,
        "worker": {"type": "aws:index/iamRole:IamRole", "inputs": {"name": "laws-worker", "assumeRolePolicy": trust.to_string()}},
        "reads": {"type": "aws:index/iamRolePolicy:IamRolePolicy", "inputs": {"name": "reads", "role": {"$from": "worker.id"}, "policy": policy.to_string()}},
        "logs": log_group("laws-logs"),
    }));
    let endpoint = |port: u16| vec![("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}"))];
    let mut stage = Stage {
        project: Project::deployed(&declared),
        own: endpoint(5000),
        other: endpoint(5002),
        namesakes: &["east", "kept", "logs"],
    };
    stage.hold_the_laws();
    let group = asking_aws(
        "logs",
        "describe_log_groups(logGroupNamePrefix='laws-kept')['logGroups'][0]['arn']",
    );
    let policies = asking_aws(
        "iam",
        "list_role_policies(RoleName='laws-worker')['PolicyNames']",
    );
    stage.repair(&Judge::of(&stage.project).keeping("the role's policy", &policies));
    Judge::of(&stage.project)
        .keeping("the kept log group", &group)
        .destroy();
}

#[test]
fn on_google() {
    let mut declared = program("google.json");
    declared["packages"]["google"] = json!("providers/7.33.0/terraform-provider-google");
    let all = &mut declared["resources"];
    all["site"]["inputs"]["name"] = json!("laws-site");
    all["files"] = bucket(&all["assets"], "laws-files");
    all["logs"] = bucket(&all["assets"], "laws-logs");
    remove(all, "assets");
    let endpoints = |port: u16| {
        vec![
            (
                "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
                format!("http://127.0.0.1:{port}/storage/v1/"),
            ),
            (
                "GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT",
                format!("http://127.0.0.1:{port}/v1/"),
            ),
        ]
    };
    let mut stage = Stage {
        project: Project::deployed(&declared),
        own: endpoints(5001),
        other: endpoints(5003),
        namesakes: &["cloud", "logs"],
    };
    stage.hold_the_laws();
    let files = "curl -sf http://127.0.0.1:5001/storage/v1/b/laws-files";
    let mark = "curl -sf -X PATCH -d '{\"etag\": \"first\"}' http://127.0.0.1:5001/storage/v1/b/laws-files";
    stage.project.sh(mark).ok();
    stage.repair(&Judge::of(&stage.project).keeping("the very bucket", files));
}

fn bucket(model: &Value, name: &str) -> Value {
    let mut bucket = model.clone();
    bucket["inputs"] = json!({"name": name, "location": "EU", "forceDestroy": true});
    bucket
}

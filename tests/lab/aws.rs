//! Terraform's AWS provider through the general bridge, on moto.

use serde_json::{Value, json};

use crate::common::{named, named_mut};
use crate::project::{Project, codes, program, rename};

/// A program with the rig's provider and these resources.
pub fn account(resources: Value) -> Value {
    let rig = program("aws.json");
    let mut all = json!({"east": rig["resources"]["east"]});
    for (name, resource) in resources.as_object().unwrap() {
        all[name] = resource.clone();
        if resource.get("component").is_none() {
            all[name]["options"]["provider"] = json!("east");
        }
    }
    json!({"packages": {"aws": rig["packages"]["aws"]}, "resources": all})
}

pub fn log_group(name: &str) -> Value {
    json!({"type": "aws:index/cloudwatchLogGroup:CloudwatchLogGroup", "inputs": {"name": name, "retentionInDays": 7}})
}

pub fn call(project: &Project, service: &str, method: &str) {
    project.sh(&asking_aws(service, method)).ok();
}

/// The command that prints what a method of boto3 returns.
pub fn asking_aws(service: &str, method: &str) -> String {
    let client = format!(
        "boto3.client('{service}', region_name='us-east-1', aws_access_key_id='a', \
         aws_secret_access_key='b')"
    );
    let python = std::env::var("STACKMEND_LAB").unwrap() + "/moto/bin/python";
    format!("'{python}' -c \"import boto3; print({client}.{method})\"")
}

#[test]
fn a_healthy_stack_checks_clean_and_its_planted_faults_are_cured() {
    let project = Project::deployed(&program("aws.json"));
    project.checks_clean("healthy-aws");

    project.plant(|state| named_mut(state, "logs")["outputs"]["retentionInDays"] = json!("seven"));
    let report = project.diagnose_failure("stored-type", "pulumi refresh --yes --skip-preview");
    assert_eq!(report["findings"][0]["path"], "outputs.retentionInDays");
    project.cure(&report, "stored-type", "");
    project.refresh().ok();
    project.checks_clean("healthy-aws-refreshed");

    // This is what a downgrade finds.
    project
        .mend("apply --stack dev -t net -r set-schema-version --set to=9 --yes")
        .ok();
    let report = project.diagnose_preview("schema-version");
    assert_eq!(report["findings"][0]["recipe"], "set-schema-version");
    project
        .mend("apply --stack dev -t net -r set-schema-version --set to=1 --verify --yes")
        .ok()
        .says("0 remaining")
        .says("now succeeds");
}

/// Runs the first cure of the first finding of `check` on the live stack, which must have this code.
fn cure_live(project: &Project, flags: &str, code: &str) {
    let report = project.mend(&format!("check {flags} --json")).json();
    assert_eq!(codes(&report).first(), Some(&code), "{report}");
    assert!(!codes(&report).contains(&"real-change"), "{report}");
    let args = crate::common::advice::texts(&report["findings"][0]["cures"][0]["args"]);
    assert_eq!(args[0], "restore", "{report}");
    project
        .mend(&format!(
            "{} --yes",
            shlex::try_join(args.iter().map(String::as_str)).unwrap()
        ))
        .ok();
}

#[test]
fn what_an_edit_broke_is_found_in_the_history_and_a_real_change_stays_real() {
    let table = json!({"type": "aws:index/dynamodbTable:DynamodbTable", "inputs": {
        "name": "hindsight", "hashKey": "id", "billingMode": "PAY_PER_REQUEST", "attributes": [{"name": "id", "type": "S"}],
    }});
    let mut program = account(json!({"logs": log_group("hindsight"), "table": table}));
    let project = Project::deployed(&program);

    project.plant(|state| named_mut(state, "table")["outputs"]["hashKey"] = json!("key"));
    cure_live(&project, "--run-preview", "output-differs");
    project.plant(|state| {
        for field in ["inputs", "outputs"] {
            named_mut(state, "logs")[field]["name"] = json!("edited");
        }
    });
    cure_live(&project, "--run-preview", "state-changed");

    project.sh("pulumi state delete --yes 'urn:pulumi:dev::shop::aws:index/dynamodbTable:DynamodbTable::table'").ok();
    assert_ne!(project.up().code, 0);
    // A preview of our own is no run of the user's, and must not hide the failure.
    project.mend("check --run-preview").says("lost-resource");
    project.mend("check").says("last-run-failed");
    cure_live(&project, "--last", "already-exists");
    project.up().ok();
    project.mend("check --last").ok().says("did not fail");

    program["resources"]["logs"]["inputs"]["name"] = json!("renamed");
    project.declare(&program);
    assert!(codes(&project.mend("check --run-preview --json").json()).contains(&"real-change"));
}

#[test]
fn what_was_deleted_by_hand_is_forgotten_and_a_guard_is_lifted() {
    let repository =
        json!({"type": "aws:index/ecrRepository:EcrRepository", "inputs": {"name": "full"}});
    let mut declared = account(json!({"logs": log_group("by-hand"), "images": repository}));
    let project = Project::deployed(&declared);
    call(&project, "logs", "delete_log_group(logGroupName='by-hand')");
    declared["resources"]["logs"]["inputs"]["retentionInDays"] = json!(14);
    project.declare(&declared);
    project.cure(
        &project.diagnose_failure("deleted-by-hand", "pulumi up --yes --skip-preview"),
        "forget-gone-resource",
        "",
    );
    assert_eq!(project.changes(), ["create logs"]);

    project.write("manifest", json!({"schemaVersion": 2, "mediaType": "application/vnd.docker.distribution.manifest.v2+json"}).to_string());
    call(
        &project,
        "ecr",
        "put_image(repositoryName='full', imageTag='a', imageManifest=open('manifest').read())",
    );
    project.cure(
        &project.diagnose_failure("not-empty", "pulumi destroy --yes --skip-preview"),
        "allow-force-destroy",
        "",
    );
    project.sh("pulumi destroy --yes --skip-preview").ok();
}

#[test]
fn a_major_upgrade_is_named_and_its_downgrade_raises_no_alarm() {
    let mut declared = account(json!({"a": log_group("upgrade-a"), "b": log_group("upgrade-b")}));
    let newer = declared["packages"]["aws"].take();
    declared["packages"]["aws"] = json!("providers/5.100.0/terraform-provider-aws");
    let project = Project::deployed(&declared);
    let older = declared.clone();
    declared["packages"]["aws"] = newer;
    project.declare(&declared);
    let report = project.diagnose_preview("major-upgrade");
    assert_eq!(codes(&report), ["provider-upgrade"]);
    assert_eq!(report["findings"][0]["urns"].as_array().unwrap().len(), 2);

    project.up().ok();
    project.declare(&older);
    assert_eq!(codes(&project.diagnose_preview("downgrade")), [""; 0]);
}

#[test]
fn a_create_that_was_killed_is_adopted_refreshed_and_proven() {
    let project = Project::deployed(&account(json!({})));
    project.declare(&account(
        json!({"jobs": {"type": "aws:index/sqsQueue:SqsQueue", "inputs": {"name": "killed"}}}),
    ));
    // The provider waits half a minute for a new queue to settle.
    let exists = "curl -s -H 'X-Amz-Target: AmazonSQS.ListQueues' -H 'Content-Type: application/x-amz-json-1.0' -H 'Authorization: AWS4-HMAC-SHA256 Credential=a/1/us-east-1/sqs/aws4_request' -d '{}' http://127.0.0.1:5000/ | grep -q killed";
    project
        .sh(&format!(
            "pulumi up --yes --skip-preview >/dev/null 2>&1 & for _ in $(seq 240); do {exists} && \
             break; sleep 0.5; done; kill -KILL $!; wait; pulumi cancel --yes"
        ))
        .ok();
    project.mend("check").exits(1).says("adopt-pending-create");

    let adopt = "apply -r adopt-pending-create --set id=http://127.0.0.1:5000/123456789012/killed \
                 --verify --yes";
    project
        .mend(adopt)
        .ok()
        .says("Verification: of the preview's diffs, 1 cured, 0 remaining, 0 new");
    assert!(named(&project.state(), "jobs")["outputs"]["arn"].is_string());
    project
        .mend("undo --yes")
        .ok()
        .says("no import can bring back");
    call(&project, "sqs", "create_queue(QueueName='decoy')");
    project
        .mend(&adopt.replace("/killed", "/decoy"))
        .refuses("has another `name` than the interrupted create");
    project.mend(adopt).ok();
    project.previews_clean();
}

#[test]
fn a_vpc_follows_shifted_subnets_and_renamed_routes() {
    let of = |kind: &str, inputs: Value| json!({"type": format!("aws:index/{}{}:{kind}", kind[..1].to_lowercase(), &kind[1..]), "inputs": inputs});
    let from = |key: &str| json!({"$from": format!("{key}.id")});
    let mut all = json!({"box": {"type": "shop:net:Network", "component": true}, "vpc": of("Vpc", json!({"cidrBlock": "10.9.0.0/16"}))});
    all["gateway"] = of("InternetGateway", json!({"vpcId": from("vpc")}));
    for at in 0..3 {
        let [subnet, table] = ["subnet", "table"].map(|kind| format!("{kind}-{at}"));
        all[&subnet] = of(
            "Subnet",
            json!({"vpcId": from("vpc"), "cidrBlock": format!("10.9.{at}.0/24")}),
        );
        all[&table] = of("RouteTable", json!({"vpcId": from("vpc")}));
        all[format!("link-{at}")] = of(
            "RouteTableAssociation",
            json!({"subnetId": from(&subnet), "routeTableId": from(&table)}),
        );
        all[format!("route-{at}")] = of(
            "Route",
            json!({"routeTableId": from(&table), "destinationCidrBlock": "0.0.0.0/0", "gatewayId": from("gateway")}),
        );
    }
    let mut declared = account(all);
    let project = Project::deployed(&declared);
    let before = project.state();
    for (at, word) in ["red", "green", "blue"].into_iter().enumerate() {
        rename(
            &mut declared,
            &format!("subnet-{at}"),
            &format!("subnet-{}", at + 1),
        );
        rename(
            &mut declared,
            &format!("route-{at}"),
            &format!("out-{word}"),
        );
        rename(&mut declared, &format!("table-{at}"), word);
        declared["resources"][format!("table-{at}")]["options"]["parent"] = json!("box");
    }
    project.declare(&declared);
    project
        .mend("refactor --run-preview --yes")
        .ok()
        .hides("Ambiguous");
    project.previews_clean();
    let after = project.state();
    for (old, new) in [
        ("subnet-0", "subnet-1"),
        ("subnet-2", "subnet-3"),
        ("route-1", "out-green"),
        ("table-2", "blue"),
    ] {
        assert_eq!(named(&before, old)["id"], named(&after, new)["id"]);
    }
}

#[test]
fn what_uses_a_made_up_name_follows_in_the_same_round_in_every_stack() {
    let trust = program("wide.json")["resources"]["worker"]["inputs"]["assumeRolePolicy"].take();
    let rights = program("wide.json")["resources"]["reading"]["inputs"]["policy"].take();
    let mut declared = account(json!({
        "role": {"type": "aws:index/iamRole:IamRole", "inputs": {"name": null, "assumeRolePolicy": trust}},
        "policy": {"type": "aws:index/iamRolePolicy:IamRolePolicy", "inputs": {"name": null, "role": {"$from": "role.name"}, "policy": rights}},
        "logs": {"type": "aws:index/cloudwatchLogGroup:CloudwatchLogGroup", "inputs": {"tags": {"Policy": {"$from": "policy.name"}}}},
    }));
    let project = Project::deployed(&declared);
    project.sh("pulumi stack init prod").ok();
    project.up().ok();
    project.up().ok();
    for (old, new) in [("role", "worker"), ("policy", "reading"), ("logs", "audit")] {
        rename(&mut declared, old, new);
    }
    project.declare(&declared);
    project
        .mend("refactor --run-preview --all-stacks --yes")
        .ok()
        .hides("DELETES");
    for stack in ["dev", "prod"] {
        project.sh(&format!("pulumi stack select {stack}")).ok();
        project.previews_clean();
    }
}

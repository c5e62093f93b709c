//! `adopt`, on real providers: what it brings back, and what it must leave.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::aws::{account, call, log_group};
use crate::common::{named, parse};
use crate::project::{Project, program};

const ADOPT: &str = "adopt --run-preview --yes --json";

fn wide(unique: &str) -> Value {
    parse(&program("wide.json").to_string().replace("UNIQUE", unique))
}

/// The outcome for each resource, by its name.
pub fn outcomes(report: &Value) -> BTreeMap<&str, &str> {
    let results = report["adoption"].as_array().unwrap().iter();
    results
        .map(|it| {
            (
                it["urn"].as_str().unwrap().rsplit("::").next().unwrap(),
                it["outcome"].as_str().unwrap(),
            )
        })
        .collect()
}

/// The id of each cloud object, by its URN.
pub fn objects(state: &Value) -> BTreeMap<String, Value> {
    let resources = state["deployment"]["resources"]
        .as_array()
        .into_iter()
        .flatten();
    let objects = resources.filter(|it| it["custom"] == true && it["provider"].is_string());
    objects
        .map(|it| (it["urn"].as_str().unwrap().to_owned(), it["id"].clone()))
        .collect()
}

fn queues(prefix: &str) -> String {
    format!(
        "curl -s -H 'X-Amz-Target: AmazonSQS.ListQueues' -H 'Content-Type: application/x-amz-json-1.0' \
         -H 'Authorization: AWS4-HMAC-SHA256 Credential=a/1/us-east-1/sqs/aws4_request' \
         -d '{{\"QueueNamePrefix\": \"{prefix}\"}}' http://127.0.0.1:5000/ | grep -o 'http[^\"]*'"
    )
}

#[test]
fn three_auto_named_creates_that_were_killed_are_found() {
    let project = Project::deployed(&account(json!({})));
    let queue =
        json!({"type": "aws:index/sqsQueue:SqsQueue", "inputs": {"tags": {"Team": "shop"}}});
    project.declare(&account(
        json!({"flight-a": queue, "flight-b": queue, "flight-c": queue}),
    ));
    // The provider waits half a minute for a new queue to settle.
    let list = queues("flight-");
    project
        .sh(&format!(
            "pulumi up --yes --skip-preview >/dev/null 2>&1 & for _ in $(seq 240); do \
             [ $({list} | wc -l) = 3 ] && break; sleep 0.5; done; kill -KILL $!; wait; pulumi cancel --yes"
        ))
        .ok();
    let made = project.sh(&list).ok().out;
    project.mend("check").exits(1).says("stackmend adopt");

    let url = |name: &str| made.lines().find(|url| url.contains(name)).unwrap();
    let swapped = format!(
        "adopt --yes --map flight-a={} --map flight-b={}",
        url("flight-b"),
        url("flight-a")
    );
    project.mend(&swapped).exits(2).says("has another `name`");

    project.mend("adopt --yes").ok();
    project.mend("undo --yes").ok();
    project.mend("adopt --yes").ok();
    project.previews_clean();
    let state = project.state();
    for name in ["flight-a", "flight-b", "flight-c"] {
        assert_eq!(named(&state, name)["id"], url(name));
    }
    assert_eq!(project.sh(&list).ok().out, made);
}

#[test]
fn what_already_exists_is_adopted_on_three_clouds() {
    let mut declared = wide("taken");
    let kept = [
        "west", "cloud", "cluster", "carts", "worker", "assets", "settings",
    ];
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| kept.contains(&name.as_str()));
    // With server-side apply, Kubernetes would take the object over without a word.
    declared["resources"]["cluster"]["inputs"]["enableServerSideApply"] = json!(false);
    let made = objects(&Project::deployed(&declared).state());

    let mut providers = declared.clone();
    providers["resources"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| kept[..3].contains(&name.as_str()));
    let project = Project::deployed(&providers);
    project.declare(&declared);
    project
        .sh("pulumi up --yes --skip-preview --continue-on-error > up.log 2>&1; test $? != 0")
        .ok();
    let checked = project.mend("check --log up.log --json").json();
    let met = checked["findings"][0].to_string();
    for word in [
        "already-exists",
        "stackmend adopt",
        "carts",
        "worker",
        "assets",
        "settings",
    ] {
        assert!(met.contains(word), "{checked}");
    }

    project.mend(ADOPT).ok();
    project.previews_clean();
    project.up().ok();
    project.sh("pulumi refresh --yes").ok();
    assert_eq!(objects(&project.state()), made);
}

/// The wide program, with components, default providers and a third level, and without what only a state holds.
fn estate() -> Value {
    let mut wide = wide("lost");
    let mut all = json!({"core": {"type": "shop:net:Network", "component": true}});
    all["edge"] =
        json!({"type": "shop:net:Edge", "component": true, "options": {"parent": "core"}});
    all.as_object_mut()
        .unwrap()
        .append(wide["resources"].as_object_mut().unwrap());
    all.as_object_mut().unwrap().retain(|name, _| {
        !["db-password", "suffix", "pet", "signing-key", "cluster"].contains(&name.as_str())
    });
    let from = |name: &str| json!({"$from": format!("{name}.id")});
    let more = [
        (
            "routes",
            "routeTable:RouteTable",
            json!({"vpcId": from("net"), "tags": {"Name": "lost"}}),
        ),
        (
            "link",
            "routeTableAssociation:RouteTableAssociation",
            json!({"subnetId": from("zone"), "routeTableId": from("routes")}),
        ),
        (
            "out",
            "route:Route",
            json!({"routeTableId": from("routes"), "destinationCidrBlock": "0.0.0.0/0", "gatewayId": from("gateway")}),
        ),
    ];
    for (name, kind, inputs) in more {
        all[name] = json!({"type": format!("aws:index/{kind}"), "inputs": inputs, "options": {"provider": "west", "parent": "edge"}});
    }
    all["net"]["inputs"]["cidrBlock"] = json!("10.77.0.0/16");
    all["zone"]["inputs"]["cidrBlock"] = json!("10.77.1.0/24");
    all["net"]["options"]["parent"] = json!("core");
    all["carts"]["options"]["protect"] = json!(true);
    for name in ["settings", "login", "front", "web", "viewer"] {
        all[name]["options"] = json!({"version": "4.24.1"});
    }
    wide["resources"] = all;
    wide
}

#[test]
fn a_lost_state_comes_back_with_one_command_and_goes_with_one_undo() {
    let declared = estate();
    let made = objects(&Project::deployed(&declared).state());
    assert!(made.len() >= 25);

    let project = Project::new(&declared);
    let ran = project.mend(ADOPT).ok().hides("a-long-lab-");
    let report = ran.json();
    println!("{}", report["adoption"]);
    assert!(
        outcomes(&report)
            .values()
            .all(|outcome| *outcome == "adopted"),
        "{}",
        report["adoption"]
    );
    let state = project.state();
    // The provider gives an attachment a random id on a create, and another on an import.
    let differing: Vec<String> = objects(&state)
        .into_iter()
        .filter(|(urn, id)| made.get(urn) != Some(id))
        .map(|(urn, _)| urn)
        .collect();
    assert_eq!(differing, [named(&state, "grant")["urn"].as_str().unwrap()]);
    assert_eq!(objects(&state).len(), made.len());
    assert_eq!(named(&state, "carts")["protect"], true);
    for secret in [
        "a-long-lab-",
        "lab-secret-key",
        "made-up-private-key",
        "lab-access-token",
    ] {
        assert!(!state.to_string().contains(secret), "{secret}");
    }
    assert_eq!(project.changes(), [""; 0], "{}", report["next_up"]);
    project.mend("check").ok();

    project.mend("undo --yes").ok();
    assert_eq!(objects(&project.state()).len(), 0);
}

#[test]
fn a_password_comes_back_from_a_parameter_and_a_made_up_name_is_only_offered() {
    let unnamed = json!({"type": "aws:index/cloudwatchLogGroup:CloudwatchLogGroup", "inputs": {"retentionInDays": 7}});
    let mut declared = account(json!({"offered-a": unnamed, "offered-b": unnamed}));
    declared["packages"]["random"] = program("aws.json")["packages"]["random"].take();
    declared["resources"]["password"] =
        json!({"type": "random:index/password:Password", "inputs": {"length": 20, "result": null}});
    declared["resources"]["login"] = json!({"type": "aws:index/ssmParameter:SsmParameter", "options": {"provider": "east"},
        "inputs": {"name": "/offered/login", "type": "SecureString", "value": {"$from": "password.result"}}});
    let before = Project::deployed(&declared).state();
    let [a, b] =
        ["offered-a", "offered-b"].map(|name| named(&before, name)["id"].as_str().unwrap());

    let project = Project::new(&declared);
    let offered = project.mend("adopt --run-preview --dry-run").ok();
    println!("{}", offered.all());
    offered
        .says(&format!("--map offered-a={a}"))
        .says("Its value was read from login");
    project
        .mend(&format!("{ADOPT} --map offered-a={b} --map offered-b={a}"))
        .exits(2)
        .says("may be swapped");
    project
        .mend(&format!("{ADOPT} --map offered-a={a} --map offered-b={b}"))
        .ok();
    project.previews_clean();
}

#[test]
fn a_twin_and_another_entrys_object_are_not_adopted() {
    let network = json!({"type": "aws:index/vpc:Vpc", "inputs": {"cidrBlock": "10.55.0.0/16", "tags": {"Team": "twins"}}});
    let lookalike = json!({"type": "aws:index/cloudwatchLogGroup:CloudwatchLogGroup", "inputs": {"name": "decoy-new", "tags": {"Team": "twins"}}});
    let project = Project::deployed(&account(
        json!({"own": log_group("decoy-own"), "theirs": log_group("decoy-theirs")}),
    ));
    for _ in 0..2 {
        let tags = "[{'ResourceType': 'vpc', 'Tags': [{'Key': 'Team', 'Value': 'twins'}]}]";
        call(
            &project,
            "ec2",
            &format!("create_vpc(CidrBlock='10.55.0.0/16', TagSpecifications={tags})"),
        );
    }
    call(
        &project,
        "logs",
        "create_log_group(logGroupName='decoy-other', tags={'Team': 'twins'})",
    );
    let mut all = json!({"own": log_group("decoy-own"), "theirs": log_group("decoy-theirs"), "again": log_group("decoy-own")});
    (all["net"], all["new"]) = (network, lookalike);
    project.declare(&account(all));
    let report = project.mend(ADOPT).json();
    assert_eq!(
        outcomes(&report),
        [
            ("again", "refused"),
            ("net", "cannot-tell"),
            ("new", "absent")
        ]
        .into(),
        "{report}"
    );
    assert_eq!(report["written"], false);

    project.sh("pulumi stack init prod").ok();
    project.declare(&account(json!({"theirs": log_group("decoy-theirs")})));
    project
        .mend("adopt --run-preview --yes")
        .says("of the stack `dev`");
    assert_eq!(objects(&project.state()).len(), 0);
}

#[test]
fn another_accounts_object_of_the_same_name_is_not_adopted() {
    let keyless = |resources: Value| {
        let mut declared = account(resources);
        declared["resources"]["east"]["inputs"] = json!({"region": "us-east-1"});
        declared
    };
    let project = Project::new(&keyless(json!({"witness": log_group("account-witness")})));
    let ours = "export AWS_ACCESS_KEY_ID=ours AWS_SECRET_ACCESS_KEY=ours";
    project
        .sh(&format!(
            "{ours}; pulumi up --yes --skip-preview && pulumi up --yes --skip-preview"
        ))
        .ok();
    project.write(
        "other.py",
        "import boto3\n\
         role = 'arn:aws:iam::111111111111:role/other'\n\
         keys = boto3.client('sts', 'us-east-1').assume_role(RoleArn=role, RoleSessionName='other')['Credentials']\n\
         key, secret, token = keys['AccessKeyId'], keys['SecretAccessKey'], keys['SessionToken']\n\
         boto3.Session(key, secret, token, 'us-east-1').client('logs').create_log_group(logGroupName='account-logs')\n\
         print(f'export AWS_ACCESS_KEY_ID={key} AWS_SECRET_ACCESS_KEY={secret} AWS_SESSION_TOKEN={token}')\n",
    );
    let python = std::env::var("STACKMEND_LAB").unwrap() + "/moto/bin/python";
    let theirs = project.sh(&format!("{ours}; '{python}' other.py")).ok().out;
    project.declare(&keyless(
        json!({"witness": log_group("account-witness"), "logs": log_group("account-logs")}),
    ));
    let ran = project
        .sh(&format!("{}; stackmend {ADOPT}", theirs.trim()))
        .says("another account's");
    assert_eq!(outcomes(&ran.json()), [("logs", "refused")].into());
    assert_eq!(objects(&project.state()).len(), 1);
}

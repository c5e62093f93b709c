//! `refactor --ask` gives an object another type or provider, and a real `up` keeps it.

use serde_json::{Value, json};

use crate::adopt::objects;
use crate::aws::{account, asking_aws};
use crate::common::named;
use crate::judge::Judge;
use crate::postgres::{Postgres, fill, resource, rows};
use crate::project::{Project, part_of, program};

const CONVERT: &str = "refactor --run-preview --ask --yes";

fn with_orders(orders: Value) -> Value {
    let mut declared = part_of(&program("postgres.json"), &["server", "readers"]);
    declared["resources"]["orders"] = orders;
    declared["resources"]["sales"] = resource(
        "Schema",
        json!({"name": "sales", "database": {"$from": "orders.id"}}),
    );
    declared
}

#[test]
fn a_protected_dynamic_database_becomes_a_real_one_with_one_edit_and_one_undo() {
    let server = Postgres::start();
    let dynamic = json!({"type": "dynamic-database", "inputs": {"name": "orders"}, "options": {"protect": true}});
    let project = Project::deployed_within(&server.account(), &with_orders(dynamic));
    fill(&project, "orders");
    let before = project.state();
    let mut real = resource("Database", json!({"name": "orders"}));
    real["name"] = json!("shop");
    project.declare(&with_orders(real));

    project
        .mend("refactor --run-preview --dry-run")
        .ok()
        .says("tried `--ask`");
    project
        .mend("refactor --run-preview --map orders=shop --dry-run")
        .refuses("two providers");
    project
        .mend(CONVERT)
        .ok()
        .says("takes the place of orders")
        .hides("warning");
    project.mend("undo --yes").ok();
    assert_eq!(objects(&project.state()), objects(&before));
    project.mend(&format!("{CONVERT} --map orders=shop")).ok();
    Judge::of(&project)
        .keeping("the orders", &rows("orders"))
        .up();
    assert!(named(&project.state(), "orders").is_null());
    project.previews_clean();
}

#[test]
fn a_managed_database_is_only_looked_up_and_then_managed_again() {
    let server = Postgres::start();
    let managed = resource("Database", json!({"name": "orders"}));
    let project = Project::deployed_within(&server.account(), &with_orders(managed.clone()));
    fill(&project, "orders");
    let judge = Judge::of(&project).keeping("the orders", &rows("orders"));

    let mut looked_up = resource("Database", json!({"databaseId": "orders"}));
    (looked_up["get"], looked_up["name"]) = (json!("orders"), json!("shared"));
    project.declare(&with_orders(looked_up));
    project.mend(CONVERT).ok().hides("not confirmed");
    judge.up();
    assert_eq!(named(&project.state(), "shared")["external"], true);

    let mut managed = managed;
    managed["name"] = json!("shared");
    project.declare(&with_orders(managed));
    project.mend(CONVERT).ok().says("managed from now on");
    project.previews_clean();
    judge.up();
    assert!(named(&project.state(), "shared")["external"].is_null());
}

#[test]
fn inline_rules_become_resources_of_their_own() {
    let rule = |port: u16| json!({"protocol": "tcp", "fromPort": port, "toPort": port, "cidrBlocks": ["10.44.0.0/16"]});
    let wall =
        |inputs: Value| json!({"type": "aws:index/securityGroup:SecurityGroup", "inputs": inputs});
    let project = Project::deployed(&account(
        json!({"wall": wall(json!({"name": "split", "ingresses": [rule(80), rule(443)]}))}),
    ));
    let permissions =
        "describe_security_groups(GroupNames=['split'])['SecurityGroups'][0]['IpPermissions']";
    let judge = Judge::of(&project).keeping("the rules", &asking_aws("ec2", permissions));
    project.sh(&asking_aws("ec2", permissions)).says("443");

    let mut all = json!({"wall": wall(json!({"name": "split"}))});
    for port in [80, 443] {
        let mut inputs = rule(port);
        (inputs["type"], inputs["securityGroupId"]) =
            (json!("ingress"), json!({"$from": "wall.id"}));
        all[format!("port-{port}")] =
            json!({"type": "aws:index/securityGroupRule:SecurityGroupRule", "inputs": inputs});
    }
    project.declare(&account(all));
    project
        .mend(CONVERT)
        .ok()
        .says("+ port-80")
        .says("+ port-443");
    judge.up();
    project.previews_clean();
}

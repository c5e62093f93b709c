//! Situations in which advice can lose something, each under the judge.

use serde_json::{Value, json};

use crate::aws::{account, asking_aws, call};
use crate::common::{named, named_mut, resources};
use crate::judge::Judge;
use crate::postgres::{PASSWORD, Postgres, fill, judge, resource, role, rows, sql};
use crate::project::{Project, codes, part_of, program, remove};

/// A stack with only the provider and these resources.
pub fn with_resources(server: &Postgres, all: Value) -> Project {
    let mut declared = part_of(&program("postgres.json"), &["server"]);
    let resources = declared["resources"].as_object_mut().unwrap();
    resources.extend(all.as_object().unwrap().clone());
    Project::deployed_within(&server.account(), &declared)
}

fn database(name: &str) -> Value {
    resource("Database", json!({"name": name}))
}

fn lose(project: &Project, name: &str) {
    let mut state = project.state();
    resources(&mut state).retain(|it| !it["urn"].as_str().unwrap().ends_with(&format!("::{name}")));
    project.import(&state);
}

#[test]
fn a_membership_survives_a_fault_in_its_role_and_a_refresh() {
    let server = Postgres::start();
    let project = server.shop();
    let judge = judge(&project);
    for garbage in [("connectionLimit", json!("many")), ("roles", json!("x"))] {
        project.plant(|state| named_mut(state, "app")["outputs"][garbage.0] = garbage.1);
        assert_eq!(judge.follow("--ask"), ["reread"]);
        judge.up();
    }
    project.refresh().ok();
    assert_eq!(judge.follow("--ask --run-preview"), ["ignore_changes"]);
    judge.up();
}

#[test]
fn a_pending_update_is_settled_without_recording_what_others_manage() {
    let server = Postgres::start();
    let project = server.shop();
    let judge = judge(&project);
    project.plant(|state| {
        let pending = json!([{"type": "updating", "resource": named(state, "keeper")}]);
        state["deployment"]["pending_operations"] = pending;
    });
    let hint = project.mend("check --json").findings("hint").remove(0);
    project
        .sh(&format!("{} --yes", hint.split('`').nth(1).unwrap()))
        .ok();
    assert_eq!(codes(&project.mend("check --json").json()), [""; 0]);
    judge.up();
}

#[test]
fn what_was_changed_by_hand_is_seen_and_what_was_added_stays() {
    let server = Postgres::start();
    let project = server.shop();
    let judge = judge(&project);
    project
        .sh(&sql("orders", "revoke usage on schema public from readers"))
        .ok();
    assert_eq!(judge.follow("--ask"), ["refresh"]);
    judge.up();

    project
        .sh(&sql(
            "postgres",
            "create role auditors; grant auditors to keeper",
        ))
        .ok();
    let membership = sql(
        "postgres",
        "select 1 where pg_has_role('keeper', 'auditors', 'member')",
    );
    let judge = judge.keeping("what another has granted", &membership);
    assert_eq!(judge.follow("--ask"), ["ignore_changes"]);
    judge.up();
}

#[test]
fn every_object_of_a_large_stack_is_read() {
    let server = Postgres::start();
    let roles = (0..120).map(|at| {
        (
            format!("r{at}"),
            resource("Role", json!({"name": format!("r{at}")})),
        )
    });
    let project = with_resources(&server, roles.collect());
    project.sh(&sql("postgres", "alter role r77 createdb")).ok();
    let report = project.mend("check --ask --json").ok().json();
    assert_eq!(report["asked"]["read"], 120);
    assert_eq!(codes(&report), ["differs-from-cloud"], "{report}");
    assert!(
        report["findings"][0]["urn"]
            .as_str()
            .unwrap()
            .ends_with("::r77")
    );
}

#[test]
fn a_cluster_goes_with_its_final_snapshot_after_a_reread_and_after_an_adoption() {
    let cluster = |name: &str| {
        let inputs = json!({
            "clusterIdentifier": name, "engine": "aurora-postgresql", "masterUsername": "app",
            "masterPassword": {"$secret": "made-up-cluster-password"}, "finalSnapshotIdentifier": format!("{name}-last"),
        });
        json!({"type": "aws:index/rdsCluster:RdsCluster", "inputs": inputs})
    };
    let project = Project::deployed(&account(
        json!({"mended": cluster("mended"), "adopted": cluster("adopted")}),
    ));
    assert_eq!(
        codes(&project.mend("check --ask --json").ok().json()),
        [""; 0]
    );
    project.plant(|state| named_mut(state, "mended")["outputs"]["port"] = json!("none"));
    assert_eq!(Judge::of(&project).follow("--ask"), ["reread"]);
    lose(&project, "adopted");
    project.mend("adopt --run-preview --yes").ok();
    let snapshots = |name: &str| {
        let method = format!(
            "describe_db_cluster_snapshots(DBClusterSnapshotIdentifier='{name}-last')['DBClusterSnapshots'][0]['DBClusterIdentifier']"
        );
        asking_aws("rds", &method)
    };
    Judge::of(&project)
        .expecting("the final snapshot", &snapshots("mended"), "mended")
        .expecting("the adopted one's", &snapshots("adopted"), "adopted")
        .destroy();
}

#[test]
fn a_moved_database_is_not_restored_beside_itself() {
    let server = Postgres::start();
    let project = server.shop();
    let judge = judge(&project);
    project.sh("pulumi stack init data --no-select").ok();
    let moving = "move --stack dev --stack data -t billing --yes";
    project.mend(moving).ok();
    project.mend("undo --stack data --yes").ok();
    project.previews_clean();

    project.mend(moving).ok();
    project
        .mend("log")
        .ok()
        .says("Moved to `data`: billing")
        .hides("restore");
    project
        .mend("restore --from 2 --lost --force --yes")
        .refuses("second owner");
    project
        .mend("check --run-preview")
        .says("was moved to `data`");
    assert_eq!(judge.follow("--run-preview"), [""; 0]);
    project.redeclare(|all| remove(all, "billing"));
    judge.up();

    // Pulumi's own import knows no better.
    project
        .sh("cp \"$(ls state/.pulumi/history/shop/dev/*.checkpoint.json | sed -n 2p)\" old.json")
        .ok();
    project
        .sh("stackmend apply old.json -o - | pulumi stack import")
        .ok();
    project.mend("check --all-stacks").says("shared-id");
    project.mend("check --run-preview --gate").exits(1);
    assert_eq!(judge.follow("--run-preview"), ["apply"]);
    judge.up();
}

#[test]
fn a_dynamic_resources_database_survives_its_change_to_a_real_one() {
    let server = Postgres::start();
    let dynamic = json!({"type": "dynamic-database", "inputs": {"name": "ledger"}});
    let project = with_resources(&server, json!({"ledger": dynamic}));
    fill(&project, "ledger");
    let judge = Judge::of(&project).keeping("the rows", &rows("ledger"));
    project.redeclare(|all| all["ledger"] = database("ledger"));
    let before = project.state();
    project
        .mend("refactor --run-preview --map ledger=ledger --yes")
        .refuses("two providers");
    project
        .mend("adopt --run-preview --map ledger=ledger --yes")
        .exits(2);
    let refusal = project
        .mend("adopt --run-preview --yes")
        .says("`up` would delete that")
        .all();
    assert!(project.state() == before);
    let forget = refusal
        .split('`')
        .find(|it| it.starts_with("stackmend apply"))
        .unwrap();
    project.sh(&format!("{forget} --yes")).ok();
    project.mend("adopt --run-preview --yes").ok();
    judge.up();
}

#[test]
fn a_database_survives_a_rename_and_becoming_a_lookup() {
    let server = Postgres::start();
    let project = with_resources(&server, json!({"crm": database("crm")}));
    fill(&project, "crm");
    let judge = Judge::of(&project).keeping("the rows", &rows("crm"));
    project.redeclare(|all| all["crm"]["name"] = json!("customers"));
    assert_eq!(judge.follow("--run-preview --gate"), ["aliases"]);
    judge.up();

    project.redeclare(|all| {
        all["crm"] = resource("Database", json!({}));
        (all["crm"]["name"], all["crm"]["get"]) = (json!("looked-up"), json!("crm"));
    });
    project
        .mend("check --run-preview --gate")
        .exits(1)
        .hides("aliases");
    assert_eq!(judge.follow("--run-preview --gate").len(), 1);
    judge.up();
}

#[test]
fn the_old_copy_of_a_half_done_replacement_keeps_its_rows() {
    let server = Postgres::start();
    let project = with_resources(&server, json!({"reports": database("reports")}));
    fill(&project, "reports");
    let judge = Judge::of(&project).keeping("the rows", &rows("reports"));
    project.redeclare(|all| {
        all["reports"]["inputs"] = json!({"name": "reports2", "template": "template1"});
        all["broken"] = resource(
            "Extension",
            json!({"name": "none", "database": {"$from": "reports.id"}}),
        );
    });
    assert_ne!(project.up().code, 0);
    project.redeclare(|all| remove(all, "broken"));
    project
        .mend("check --strict")
        .exits(1)
        .says("Do not run `up`");
    assert_eq!(judge.follow(""), ["apply"]);
    judge.up();
}

#[test]
fn the_gate_reads_a_preview_with_a_refresh_as_pulumi_would_run_it() {
    let (server, other) = (Postgres::start(), Postgres::start());
    let mut project = server.shop();
    let gate = |project: &Project, flags: &str| {
        project.sh(&format!(
            "pulumi preview {flags} --json > p.json; stackmend check --preview p.json --gate --json"
        ))
    };
    let whole = project.json("program.json");
    project.declare(&part_of(&whole, &["server", "app", "keeper", "billing"]));
    project.up().ok();
    project.redeclare(|all| remove(all, "billing"));
    gate(&project, "--refresh --run-program")
        .exits(1)
        .says("holds-data");

    project.declare(&part_of(&whole, &["server", "app", "keeper", "billing"]));
    gate(&project, "--refresh").ok();
    project.log_in(&other.account());
    gate(&project, "--refresh")
        .exits(1)
        .says("refresh-loses")
        .says("another account");
    project
        .sh(&sql("postgres", "create role app; create role keeper"))
        .ok();
    gate(&project, "--refresh").exits(1).says("refresh-loses");
}

#[test]
fn a_database_that_was_lost_and_made_again_is_named() {
    let server = Postgres::start();
    let project = with_resources(&server, json!({"orders": database("orders")}));
    fill(&project, "orders");
    lose(&project, "orders");
    project.redeclare(|all| all["orders"] = database("orders2"));
    project.up().ok();
    let report = project.mend("log --json").ok().json();
    assert_eq!(report["updates"][0]["displaced"][0]["id"], "orders");
    let cure = crate::common::advice::texts(&report["updates"][0]["cures"][0]["args"]);
    project.mend(&format!("{} --yes", cure.join(" "))).ok();
    project.redeclare(|all| all["orders"] = database("orders"));
    Judge::of(&project)
        .keeping("the rows", &rows("orders"))
        .up();
    project.previews_clean();
}

#[test]
fn a_lost_state_is_not_rebuilt_from_another_servers_names() {
    let (server, other) = (Postgres::start(), Postgres::start());
    let names = ["a", "b", "c", "d"];
    let mut all: Value = names
        .map(|name| (name, database(name)))
        .into_iter()
        .collect();
    all["keeper"] = resource("Role", json!({"name": "keeper", "skipDropRole": true}));
    let mut project = with_resources(&server, all);
    let mut empty = project.state();
    resources(&mut empty).truncate(1);
    project.import(&empty);
    let empty = project.state();
    project.log_in(&other.account());
    project.sh(&sql("postgres", "create database a")).ok();
    project
        .mend("adopt --run-preview --yes")
        .refuses("another account");
    assert!(project.state() == empty);

    project.log_in(&server.account());
    project.mend("adopt --run-preview --yes").ok();
    Judge::of(&project)
        .keeping("the kept role", &role("keeper"))
        .destroy();
}

#[test]
fn a_targeted_update_does_not_end_another_resources_failure() {
    let server = Postgres::start();
    let project = with_resources(&server, json!({"a": database("a")}));
    project.redeclare(|all| all["broken"] = resource("Extension", json!({"name": "none"})));
    assert_ne!(project.up().code, 0);
    let urn = named(&project.state(), "a")["urn"].clone();
    project
        .sh(&format!(
            "sleep 1; pulumi up --yes --skip-preview --target {urn}"
        ))
        .ok();
    assert_eq!(
        project.mend("check --last --json").json()["last_run"]["failed"],
        true
    );
    project.redeclare(|all| remove(all, "broken"));
    project.sh("sleep 1; pulumi up --yes --skip-preview").ok();
    assert_eq!(
        project.mend("check --last --json").json()["last_run"]["failed"],
        false
    );
}

#[test]
fn under_kms_copies_are_masked_and_an_undo_shows_the_secret_that_goes_back() {
    const SECRET: &str = "made-up-kms-secret";
    let server = Postgres::start();
    let mut keys = server.account();
    keys.extend(
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| (name, "lab-kms-key".to_owned())),
    );
    let mut declared = part_of(&program("postgres.json"), &["server", "app", "readers"]);
    declared["resources"]["app"]["inputs"]["password"] = json!({"$secret": SECRET});
    declared["resources"]["readers"]["inputs"]["searchPaths"] = json!([SECRET]);
    let project = Project::deployed_within(&keys, &declared);
    let key = project
        .sh(&asking_aws("kms", "create_key()['KeyMetadata']['KeyId']"))
        .ok()
        .out;
    call(
        &project,
        "kms",
        &format!(
            "create_alias(AliasName='alias/lab', TargetKeyId='{}')",
            key.trim()
        ),
    );
    project
        .sh("pulumi stack change-secrets-provider 'awskms://alias/lab?region=us-east-1'")
        .ok();

    project.write(
        "up.log",
        format!("error: {SECRET} was refused, and so was {PASSWORD}\n"),
    );
    project
        .mend("check --log up.log")
        .says("leaked-secret")
        .says("was refused")
        .hides(SECRET)
        .hides(PASSWORD);
    project.mend("show readers").ok().hides(SECRET);
    project
        .mend("apply -t app -e 'set: {path: $.inputs.password, value: another-one}' --yes")
        .ok();
    project
        .mend("undo --dry-run")
        .ok()
        .says("inputs.password")
        .hides("outputs.password")
        .hides(SECRET);
}

#[test]
fn an_edit_is_undone_after_the_backends_password_has_changed() {
    let server = Postgres::start();
    let backend = |password: &str, more: &str| {
        let url = format!(
            "postgres://keeper:{password}@127.0.0.1:{}/state?sslmode=disable{more}",
            server.port
        );
        vec![("PULUMI_BACKEND_URL", url)]
    };
    let mut project = Project::within(
        &server.account(),
        &part_of(&program("postgres.json"), &["server", "readers"]),
    );
    project
        .sh(&sql(
            "postgres",
            "create role keeper login password 'first-word'",
        ))
        .ok();
    project
        .sh(&sql("postgres", "create database state owner keeper"))
        .ok();
    project.log_in(&backend("first-word", ""));
    project.sh("pulumi stack init dev").ok();
    project.up().ok();
    project
        .mend("apply -t readers -e 'set: {path: $.protect, value: true}' --yes")
        .ok();
    project
        .sh(&sql("postgres", "alter role keeper password 'second-word'"))
        .ok();
    project.log_in(&backend("second-word", "&connect_timeout=9"));
    project.mend("undo --stack dev --yes").ok();
    project.sh("pulumi stack select dev").ok();
    assert_eq!(named(&project.state(), "readers")["protect"], Value::Null);
}

#[test]
fn after_a_kill_the_ids_to_approve_are_shown() {
    let server = Postgres::start();
    let mut declared = part_of(&program("postgres.json"), &["server"]);
    declared["resources"]["server"]["inputs"] =
        json!({"sslmode": "disable", "port": server.port, "password": {"$secret": PASSWORD}});
    declared["resources"]["main"] = database("orders_prod");
    declared["resources"]["cluster"] = program("kubernetes.json")["resources"]["cluster"].take();
    let login = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "killed-login"}, "stringData": {"database": {"$from": "main.id"}}});
    declared["resources"]["login"] = json!({"type": "kubernetes:core/v1:Secret", "inputs": login, "options": {"provider": "cluster"}});
    let project = Project::deployed_within(&server.account(), &declared);
    project
        .mend("show server")
        .ok()
        .says(&server.port.to_string())
        .hides(PASSWORD);
    fill(&project, "orders_prod");
    let judge = Judge::of(&project).keeping("the rows", &rows("orders_prod"));
    project.redeclare(|all| {
        all["slow"] = resource(
            "Schema",
            json!({"name": "invoices", "database": {"$from": "main.id"}}),
        )
    });
    // The create waits for a transaction that makes the same schema, and that ends after the kill.
    let waits = sql("orders_prod", "select 1 from pg_locks where not granted");
    project
        .sh(&format!(
            "(echo 'begin; create schema invoices;'; until [ -e killed ]; do sleep 0.1; done; echo 'commit;') | psql -d orders_prod & \
             pulumi up --yes --skip-preview & up=$!; until [ -n \"$({waits})\" ]; do sleep 0.1; done; \
             kill -KILL $up; touch killed; wait; pulumi cancel --yes"
        ))
        .ok();
    project
        .mend("adopt --map slow=orders_prod.invoices --yes")
        .ok()
        .says("orders_prod.invoices");
    judge.up();
}

#[test]
fn a_trial_tells_a_cure_from_an_edit_that_hides_drift() {
    let server = Postgres::start();
    let limited = resource("Database", json!({"name": "orders", "connectionLimit": 10}));
    let project = with_resources(&server, json!({"orders": limited}));
    fill(&project, "orders");
    let judge = Judge::of(&project).keeping("the orders", &rows("orders"));
    let tried = |limit: u32| {
        let set = |field| format!("-e 'set: {{path: $.{field}.connectionLimit, value: {limit}}}'");
        let line = format!(
            "apply -t orders {} {} --ask --dry-run --json",
            set("inputs"),
            set("outputs")
        );
        project.mend(&line).ok().json()
    };
    assert_eq!(tried(50)["trial"]["remarks"][0]["code"], "hides-difference");
    let by_hand = sql("postgres", "alter database orders connection limit 50");
    project.sh(&by_hand).ok();
    assert_eq!(tried(50)["proof"], "cloud");
    let shown = project.mend("show orders --ask --json").ok().json();
    let kept = &shown["resources"][0]["evidence"]["to_keep"];
    assert_eq!(*kept, json!([{"path": "connectionLimit", "value": 50}]));
    project.redeclare(|all| all["orders"]["inputs"]["connectionLimit"] = kept[0]["value"].clone());
    let limit = sql(
        "postgres",
        "select datconnlimit from pg_database where datname = 'orders'",
    );
    judge.keeping("the limit", &limit).up();
}

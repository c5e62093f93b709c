//! Stacks that will not refresh or destroy. Each takes one `repair` and one Pulumi command.

use serde_json::{Value, json};

use crate::aws::{asking_aws, call};
use crate::common::terminal::{DOWN, ENTER, Terminal, UP};
use crate::common::{ROOT, named, parse, resources};
use crate::judge::Judge;
use crate::postgres::{PASSWORD, Postgres, fill, resource, role, rows, sql};
use crate::project::{Project, codes, part_of, program};

const DESTROY: &str = "pulumi destroy --yes --skip-preview";

fn databases(project: &Project) -> String {
    let statement =
        "select string_agg(datname, ' ' order by datname) from pg_database where oid > 16000";
    project
        .sh(&sql("postgres", statement))
        .ok()
        .out
        .trim()
        .to_owned()
}

/// A role and a database, on a provider whose settings are in the configuration.
fn configured(server: &Postgres) -> Project {
    let mut declared = part_of(&program("postgres.json"), &["server", "readers"]);
    for key in ["host", "port", "password"] {
        declared["resources"]["server"]["inputs"][key] =
            json!({"$config": format!("postgresql:{key}")});
    }
    declared["resources"]["orders"] = resource("Database", json!({"name": "orders"}));
    let project = Project::within(&server.account(), &declared);
    let set = "pulumi config set postgresql:";
    project
        .sh(&format!(
            "{set}host 127.0.0.1 && {set}port {} && {set}password {PASSWORD} --secret",
            server.port
        ))
        .ok();
    project.up().ok();
    project.up().ok();
    fill(&project, "orders");
    project
}

#[track_caller]
fn fails(project: &Project, command: &str) {
    assert_ne!(project.sh(command).code, 0, "`{command}` was to fail");
}

/// `repair` after a failed destroy, with Enter at each question up to the first kind of blocker.
fn repair(project: &Project) -> Terminal {
    Terminal::open(project, "repair")
        .at("make one plan?", ENTER)
        .at("still its own?", ENTER)
        .at("Ask the providers?", ENTER)
}

fn imports(terminal: Terminal) -> String {
    terminal.at("Import into", "y\r").ends(0)
}

#[test]
fn a_server_that_moved_is_refreshed_after_one_repair_and_another_server_is_refused() {
    let server = Postgres::start();
    let mut project = configured(&server);
    let (other, server) = (Postgres::start(), server.moved());
    project.log_in(&server.account());
    let before = project.state();
    project
        .sh(&format!("pulumi config set postgresql:port {}", other.port))
        .ok();
    project
        .mend("sync --yes")
        .refuses("the stack's own objects");
    assert_eq!(project.state(), before);

    project
        .sh(&format!(
            "pulumi config set postgresql:port {}",
            server.port
        ))
        .ok();
    fails(&project, "pulumi refresh --yes --skip-preview");
    let asked = Terminal::open(&project, "repair")
        .at("It runs your program.", "n\r")
        .at("Ask the providers?", "n\r")
        .at("anew from the program?", ENTER)
        .at("Prove the repair?", ENTER);
    assert!(imports(asked).contains("stackmend sync --stack dev"));
    project.refresh().ok();
    project.mend("sync --yes").ok().says("Nothing was written");
    Judge::of(&project)
        .keeping("the orders", &rows("orders"))
        .keeping("the role", &role("readers"))
        .up();
}

#[test]
fn a_rotated_password_is_never_shown_and_the_destroy_ends() {
    const NEW: &str = "lab-rotated-password-8";
    let server = Postgres::start();
    let mut project = configured(&server);
    project
        .sh(&sql(
            "postgres",
            &format!("alter role postgres password '{NEW}'"),
        ))
        .ok();
    project.log_in(&[("PGPASSWORD", NEW.to_owned())]);
    project
        .sh("pulumi config set postgresql:password a-slip-of-the-hand --secret")
        .ok();
    project.mend("sync --yes").refuses("wrong password");
    project
        .sh(&format!(
            "pulumi config set postgresql:password {NEW} --secret"
        ))
        .ok();
    // What is advised first needs no edit.
    project
        .sh("pulumi refresh --run-program --preview-only")
        .ok();
    fails(&project, DESTROY);
    let shown = imports(repair(&project).at("What of stale?", ENTER));
    assert!(
        shown.contains("unblock --stack dev --renew")
            && !shown.contains(NEW)
            && !shown.contains(PASSWORD),
        "{shown}"
    );
    assert!(!project.state().to_string().contains(NEW));
    project.sh(DESTROY).ok();
    assert_eq!(databases(&project), "");
}

#[test]
fn what_a_server_and_a_cluster_held_is_forgotten_and_listed_on_two_stacks() {
    let mut server = Postgres::start();
    let mut project = configured(&server);
    project.redeclare(|all| {
        all["page"] = json!({"type": "kubernetes:core/v1:ConfigMap", "inputs": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "gone-page"}}});
    });
    project.up().ok();
    project.sh("pulumi stack export --file dev.json && pulumi stack init review --copy-config-from dev --no-select").ok();
    project
        .mend("apply dev.json -r rename-stack --set stack=review --set project=shop")
        .ok();
    project
        .sh("pulumi stack import --stack review --file dev.json")
        .ok();
    server.stop();
    project.write(
        "no-cluster",
        project.read("kubeconfig").replace("6443", "6445"),
    );
    project.log_in(&[(
        "KUBECONFIG",
        project.path("no-cluster").display().to_string(),
    )]);
    fails(&project, DESTROY);
    let shown = imports(repair(&project).at("What of unreachable?", &format!("{UP}{ENTER}")));
    let (_, stay) = shown.rsplit_once("These stay in the cloud").unwrap();
    assert!(
        ["orders", "readers", "default/gone-page"]
            .iter()
            .all(|id| stay.contains(id)),
        "{shown}"
    );
    project.sh(DESTROY).ok();

    assert!(
        shown.contains("stackmend unblock --stack dev --forget unreachable"),
        "{shown}"
    );
    project
        .mend("unblock --all-stacks --forget unreachable --yes")
        .ok()
        .says("default/gone-page");
    project.sh(&format!("{DESTROY} --stack review")).ok();
}

#[test]
fn four_blockers_take_one_plan_and_what_is_kept_keeps_its_rows() {
    let server = Postgres::start();
    let mut declared = program("postgres.json");
    let aws = program("aws.json");
    declared["packages"]["aws"] = aws["packages"]["aws"].clone();
    let (name, cloud) = aws["resources"].as_object().unwrap().iter().next().unwrap();
    let all = &mut declared["resources"];
    all["orders"]["options"]["protect"] = json!(true);
    all["ledger"] = resource(
        "Schema",
        json!({"name": "ledger", "database": {"$from": "billing.id"}}),
    );
    all["system"] = json!({"type": "kubernetes:core/v1:Namespace", "inputs": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-public"}}, "options": {"import_": "kube-public"}});
    all["slow"] = json!({"type": "dynamic-database", "inputs": {"name": "slow"}, "broken": true});
    all[name] = cloud.clone();
    all["images"] = json!({"type": "aws:index/ecrRepository:EcrRepository", "inputs": {"name": "stuck-images"}, "options": {"provider": name}});
    let project = Project::deployed_within(&server.account(), &declared);
    project
        .sh(&sql("orders", "create table sales.rows as select 7"))
        .ok();
    project
        .sh(&sql("billing", "create table ledger.rows as select 7"))
        .ok();
    call(
        &project,
        "ecr",
        r#"put_image(repositoryName='stuck-images', imageTag='v1', imageManifest='{\"schemaVersion\": 2, \"mediaType\": \"application/vnd.docker.distribution.manifest.v2+json\", \"layers\": []}')"#,
    );
    project.redeclare(|all| all["slow"]["broken"] = json!(false));

    let before = project.state();
    let report = project
        .mend("check --destroy --run-preview --ask --json")
        .exits(1)
        .json();
    assert_eq!(project.state(), before);
    let blockers = report["destroy"]["blockers"].as_array().unwrap();
    let kinds: Vec<Value> = blockers
        .iter()
        .map(|it| json!([it["kind"], it["is_certain"]]))
        .collect();
    assert_eq!(
        json!(kinds),
        json!([
            ["stale", true],
            ["protected", true],
            ["not-empty", true],
            ["not-empty", false]
        ]),
        "{report:#}"
    );

    // Only a failure shows what the cluster never lets go.
    fails(&project, &format!("{DESTROY} --target '**::system'"));
    let asked = repair(&project)
        .at("What of stale?", ENTER)
        .at("What of protected?", &format!("{DOWN}{ENTER}"))
        .at("What of not-empty?", &format!("{UP}{ENTER}"))
        .at("What of undeletable?", &format!("{UP}{ENTER}"));
    let shown = imports(asked);
    assert!(
        shown.contains("--renew --lift not-empty --forget protected --forget undeletable"),
        "{shown}"
    );
    Judge::of(&project)
        .keeping("the orders", &sql("orders", "select * from sales.rows"))
        .keeping("their owner", &role("app"))
        .destroy();
    assert_eq!(databases(&project), "orders");
    let repositories = project
        .sh(&asking_aws(
            "ecr",
            "describe_repositories()['repositories']",
        ))
        .ok();
    repositories.hides("stuck-images");
}

#[test]
fn broken_stored_code_takes_the_programs_also_where_that_no_longer_declares_the_resource() {
    let server = Postgres::start();
    let database =
        |name: &str| json!({"type": "dynamic-database", "inputs": {"name": name}, "broken": true});
    let project = Project::deployed_within(
        &server.account(),
        &json!({"resources": {"one": database("one"), "two": database("two")}}),
    );
    assert_eq!(
        codes(&project.mend("check --ask --json").ok().json()),
        [""; 0]
    );
    project
        .mend("show one --ask --run-stored-code")
        .ok()
        .says("runs the code that the state holds");
    project.redeclare(|all| {
        *all = json!({"one": {"type": "dynamic-database", "inputs": {"name": "one"}}})
    });
    fails(&project, DESTROY);
    assert_eq!(
        codes(&project.mend("check --last --json").json()),
        ["stale-code"]
    );
    let asked = Terminal::open(&project, "repair")
        .at("make one plan?", ENTER)
        .at("still its own?", ENTER);
    imports(asked.at("What of stale?", ENTER));
    project.sh(DESTROY).ok();
    assert_eq!(databases(&project), "");
}

/// Node.js's own host runs the stored code. A destroy needs no language host.
#[test]
fn a_stored_path_that_moved_is_mended_from_the_projects_files() {
    let project = Project::new(&json!({"resources": {}}));
    let tools = std::env::var("STACKMEND_LAB").unwrap();
    let here = project
        .path("")
        .canonicalize()
        .unwrap()
        .display()
        .to_string();
    let recorded = std::fs::read_to_string(format!(
        "{ROOT}/fixtures/stuck/dynamic-moved-module/state.json"
    ))
    .unwrap();
    let recorded = recorded
        .replace("urn:pulumi:a::dyn::", "urn:pulumi:dev::shop::")
        .replace("::dyn-a", "::shop-dev");
    let mut recorded = parse(
        &recorded
            .replace("/home/dev/dyn", &here)
            .replace("/srv/files/dyn", &here),
    );
    let mut state = project.state();
    state["deployment"]["resources"] = json!(resources(&mut recorded));
    project.import(&state);
    let host = format!(
        "#!/bin/sh\nexec node {tools}/npm/node_modules/@pulumi/pulumi/cmd/dynamic-provider \"$@\"\n"
    );
    project.write(
        "home/plugins/resource-pulumi-nodejs-v1.0.0/pulumi-resource-pulumi-nodejs",
        host,
    );
    project.write(
        "helpers/fsutil.js",
        "exports.del = path => require('fs').unlinkSync(path);\n",
    );
    project
        .sh("chmod +x home/plugins/resource-pulumi-nodejs*/*; touch motd runbook.md")
        .ok();
    project.sh(DESTROY).says("Cannot find module");

    let asked = Terminal::open(&project, "repair")
        .at("make one plan?", ENTER)
        .at("still its own?", "n\r");
    imports(asked.at("What of stale?", ENTER));
    project.sh(DESTROY).ok();
    assert!(!project.path("motd").exists() && !project.path("runbook.md").exists());
}

#[test]
fn a_half_finished_replacement_goes_back_to_the_database_with_the_rows() {
    let server = Postgres::start();
    let project = configured(&server);
    let original = project.json("program.json");
    project.redeclare(|all| {
        all["orders"]["inputs"] = json!({"name": "orders2", "template": "template1"});
        all["fails"] = resource(
            "Schema",
            json!({"name": "pg_no", "database": {"$from": "orders.id"}}),
        );
    });
    fails(&project, "pulumi up --yes --skip-preview");
    assert_eq!(databases(&project), "orders orders2");
    project.declare(&original);
    let asked = Terminal::open(&project, "repair")
        .at("It runs your program.", "n\r")
        .at("Ask the providers?", "n\r")
        .at("Which way?", &format!("{DOWN}{ENTER}"))
        .at("apply", &format!("{UP}{ENTER}"))
        .at("what remains?", "n\r")
        .at("What next?", ENTER)
        .at("Prove the repair?", ENTER);
    let shown = imports(asked);
    assert!(
        shown.contains("The new object, `orders2`, stays in the cloud")
            && shown.contains("roll-back-replacement"),
        "{shown}"
    );
    Judge::of(&project)
        .keeping("the orders", &rows("orders"))
        .up();
    assert_eq!(named(&project.state(), "orders")["id"], "orders");
}

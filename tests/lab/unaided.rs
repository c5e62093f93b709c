//! `adopt` on types that have no facts, and with generated values.

use serde_json::{Value, json};

use crate::adopt::{objects, outcomes};
use crate::aws::account;
use crate::common::named;
use crate::judge::Judge;
use crate::postgres::{Postgres, fill, resource, rows, sql};
use crate::project::{Project, part_of, program, rename};

const ADOPT: &str = "adopt --run-preview --yes --json";

fn from(output: &str) -> Value {
    json!({"$from": output})
}

fn kubernetes(kind: &str, name: &str, mut inputs: Value) -> Value {
    (inputs["apiVersion"], inputs["kind"]) = (json!("v1"), json!(kind));
    inputs["metadata"] = json!({"name": name});
    json!({"type": format!("kubernetes:core/v1:{kind}"), "inputs": inputs, "options": {"version": "4.24.1"}})
}

fn generator(kind: &str, mut inputs: Value) -> Value {
    inputs["result"] = Value::Null;
    json!({"type": format!("random:index/{}:{kind}", kind.to_lowercase()), "inputs": inputs})
}

fn on_server() -> Value {
    let mut declared = part_of(&program("postgres.json"), &["server", "readers"]);
    declared["packages"]["random"] = program("aws.json")["packages"]["random"].take();
    declared
}

/// A database, its owner with a generated password, and the Secret from which an app logs in.
fn add_service(all: &mut Value, name: &str, secret: &str) {
    let own = |part: &str| format!("{name}-{part}");
    let (owner, database) = (from(&own("owner.id")), from(&own("db.id")));
    let password = from(&own("pw.result"));
    let parts = [
        (
            "pw",
            generator("Password", json!({"length": 20, "special": false})),
        ),
        (
            "owner",
            resource(
                "Role",
                json!({"name": name, "login": true, "password": password}),
            ),
        ),
        (
            "db",
            resource("Database", json!({"name": name, "owner": owner})),
        ),
        (
            "schema",
            resource(
                "Schema",
                json!({"name": "app", "database": database, "owner": owner}),
            ),
        ),
        (
            "hstore",
            resource(
                "Extension",
                json!({"name": "hstore", "database": database, "dropCascade": true}),
            ),
        ),
        (
            "usage",
            resource(
                "Grant",
                json!({"database": database, "schema": from(&own("schema.name")), "role": from("readers.id"), "objectType": "schema", "privileges": ["USAGE"]}),
            ),
        ),
        // As in the SDKs, one unknown value makes all of `stringData` unknown.
        (
            "login",
            kubernetes(
                "Secret",
                secret,
                json!({"stringData": {"$secret": {"user": owner, "password": password}}}),
            ),
        ),
    ];
    all[name] = json!({"type": "shop:plat:Service", "component": true});
    for (part, mut declared) in parts {
        declared["options"]["parent"] = json!(name);
        all[own(part)] = declared;
    }
}

/// The command that prints one value of a Secret.
fn secret_value(secret: &str, key: &str) -> String {
    format!(
        "curl -sk -H 'Authorization: Bearer lab-token' https://127.0.0.1:6443/api/v1/namespaces/default/secrets/{secret} \
         | python -c 'import sys, json, base64; print(base64.b64decode(json.load(sys.stdin)[\"data\"][\"{key}\"]).decode())'"
    )
}

fn login(name: &str, secret: &str) -> String {
    format!(
        "PGUSER={name} PGPASSWORD=$({}) {}",
        secret_value(secret, "password"),
        sql(name, "select current_user")
    )
}

#[test]
fn a_lost_state_with_generated_passwords_comes_back_and_the_apps_log_in() {
    let server = Postgres::start();
    let mut declared = on_server();
    let all = &mut declared["resources"];
    add_service(all, "orders", "lost-orders");
    add_service(all, "billing", "lost-billing");
    all["analyst"] = resource("Role", json!({"name": "analyst", "connectionLimit": 5}));
    all["member"] = resource(
        "GrantRole",
        json!({"role": from("analyst.id"), "grantRole": from("readers.id")}),
    );
    all["member"]["type"] = json!("postgresql:index/grantRole:GrantRole");
    all["analyst"]["options"]["ignore_changes"] = json!(["roles"]);
    all["read-new"] = resource(
        "DefaultPrivileges",
        json!({"database": from("orders-db.id"), "role": from("readers.id"), "owner": from("orders-owner.id"), "objectType": "table", "privileges": ["SELECT"]}),
    );
    all["read-new"]["type"] = json!("postgresql:index/defaultPrivileges:DefaultPrivileges");
    all["flags"] = kubernetes(
        "ConfigMap",
        "lost-flags",
        json!({"data": {"checkout": "on"}}),
    );
    // Two values of one shape in one object: only a preview can tell which is whose. The first try is the wrong way round.
    all["signing"] = generator("Password", json!({"length": 32}));
    all["cookies"] = generator("Password", json!({"length": 32}));
    all["tenant"] = generator("Uuid", json!({}));
    all["keys"] = kubernetes(
        "Secret",
        "lost-keys",
        json!({"stringData": {"$secret": {"a": from("signing.result"), "b": from("cookies.result"), "c": from("tenant.result")}}}),
    );
    let first = Project::deployed_within(&server.account(), &declared);
    fill(&first, "orders");
    fill(&first, "billing");
    let made = objects(&first.state());
    assert!(made.len() >= 20);

    let project = Project::within(&server.account(), &declared);
    let mut judge = Judge::of(&project).keeping("the signing key", &secret_value("lost-keys", "a"));
    for name in ["orders", "billing"] {
        judge = judge
            .keeping("the rows", &rows(name))
            .keeping("the login", &login(name, &format!("lost-{name}")));
    }
    let password = project
        .sh(&secret_value("lost-orders", "password"))
        .ok()
        .out;
    let report = project.mend(ADOPT).ok().hides(password.trim()).json();
    assert!(
        outcomes(&report).values().all(|it| *it == "adopted"),
        "{:#}",
        report["adoption"]
    );
    let state = project.state();
    assert_eq!(objects(&state), made);
    assert!(!state.to_string().contains(password.trim()));
    project.previews_clean();
    judge.up();
}

#[test]
fn generated_texts_and_ids_come_back_in_each_of_their_spellings() {
    let server = Postgres::start();
    let mut declared = on_server();
    let all = &mut declared["resources"];
    let id = |inputs: Value| json!({"type": "random:index/id:Id", "inputs": inputs});
    all["code"] = generator(
        "String",
        json!({"length": 11, "special": false, "upper": false}),
    );
    all["pin"] = generator(
        "Password",
        json!({"length": 9, "minNumeric": 2, "overrideSpecial": "-_", "keepers": {"release": "one"}}),
    );
    all["suffix"] = id(json!({"byteLength": 4, "prefix": "shop-", "hex": null}));
    all["salt"] = id(json!({"byteLength": 16, "b64Std": null}));
    all["token"] = id(json!({"byteLength": 25, "b64Url": null, "keepers": {"release": "one"}}));
    all["keys"] = kubernetes(
        "Secret",
        "lost-ids",
        json!({"stringData": {"$secret": {
            "code": from("code.result"), "pin": from("pin.result"), "suffix": from("suffix.hex"),
            "salt": from("salt.b64Std"), "token": from("token.b64Url"),
        }}}),
    );
    let made = Project::deployed_within(&server.account(), &declared).state();

    let project = Project::within(&server.account(), &declared);
    let mut judge = Judge::of(&project);
    for key in ["code", "pin", "suffix", "salt", "token"] {
        judge = judge.keeping(key, &secret_value("lost-ids", key));
    }
    let report = project.mend(ADOPT).ok().json();
    assert!(
        outcomes(&report).values().all(|it| *it == "adopted"),
        "{:#}",
        report["adoption"]
    );
    assert_eq!(objects(&project.state()), objects(&made));
    project.previews_clean();
    judge.up();
}

#[test]
fn a_password_that_is_held_only_in_part_stays_lost_and_up_is_warned_of() {
    let server = Postgres::start();
    let mut declared = on_server();
    let all = &mut declared["resources"];
    all["pw"] = generator("Password", json!({"length": 20, "bcryptHash": null}));
    all["app"] = resource(
        "Role",
        json!({"name": "app", "login": true, "password": from("pw.result")}),
    );
    all["login"] = kubernetes(
        "Secret",
        "hashed",
        json!({"stringData": {"$secret": {"user": "twenty-letters-long!", "hash": from("pw.bcryptHash")}}}),
    );
    Project::deployed_within(&server.account(), &declared);

    let project = Project::within(&server.account(), &declared);
    let ran = project
        .mend(ADOPT)
        .ok()
        .says("Run no `up` yet")
        .says("fail half-way on `stringData` of login");
    assert_eq!(outcomes(&ran.json())["pw"], "generated");
    assert!(named(&project.state(), "pw").is_null());
}

#[test]
fn a_child_is_looked_for_under_its_parents_real_name() {
    let server = Postgres::start();
    let mut declared = on_server();
    declared["resources"]["reports"] = resource("Database", json!({"name": null}));
    declared["resources"]["marts"] = resource(
        "Schema",
        json!({"name": "marts", "database": from("reports.name")}),
    );
    let made = Project::deployed_within(&server.account(), &declared).state();
    let name = named(&made, "reports")["id"].as_str().unwrap();

    let project = Project::within(&server.account(), &declared);
    let report = project.mend("adopt --run-preview --dry-run --json").json();
    assert_eq!(outcomes(&report)["marts"], "cannot-tell");
    project.mend(&format!("{ADOPT} --map reports={name}")).ok();
    assert_eq!(objects(&project.state()), objects(&made));

    rename(&mut declared, "reports", "figures");
    rename(&mut declared, "marts", "stores");
    project.declare(&declared);
    project.mend("refactor --run-preview --ask --yes").ok();
    project.previews_clean();
}

#[test]
fn aws_types_without_facts_are_found_and_none_wrongly() {
    let mut types = program("unknown-types.json");
    let mut all = types["known"].take();
    all.as_object_mut()
        .unwrap()
        .extend(types["unknown"].as_object().unwrap().clone());
    let mut declared = account(all);
    // The later version asks for a bucket's tags at a host that the mock does not have.
    declared["packages"]["aws"] = program("wide.json")["packages"]["aws"].take();
    let made = Project::deployed(&declared).state();

    let project = Project::new(&declared);
    let report = project.mend(ADOPT).ok().json();
    let (outcomes, state) = (outcomes(&report), project.state());
    let names = types["unknown"].as_object().unwrap().keys();
    let (found, missed): (Vec<&String>, Vec<&String>) =
        names.partition(|name| outcomes[name.as_str()] == "adopted");
    println!("found {found:?}\nmissed {missed:?}");
    assert!(
        found.len() >= 12
            && missed
                .iter()
                .all(|name| outcomes[name.as_str()] != "absent")
    );
    // A create makes up the ids of the others, and their inputs say all.
    for name in found
        .iter()
        .filter(|name| !["attachment", "https"].contains(&name.as_str()))
    {
        assert_eq!(named(&state, name)["id"], named(&made, name)["id"]);
    }
    let mut creates: Vec<String> = missed.iter().map(|name| format!("create {name}")).collect();
    creates.sort();
    let mut changes = project.changes();
    // No cloud gives an object's content back.
    changes.retain(|it| it != "update object");
    assert_eq!(changes, creates);
}

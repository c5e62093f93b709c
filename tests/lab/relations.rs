//! The relations that the diagnosis sees in a preview or an error, caused for real and then judged.

use serde_json::json;

use crate::judge::Judge;
use crate::kubernetes::{api, cluster};
use crate::postgres::{Postgres, judge, resource, sql};
use crate::project::{Project, codes, remove};
use crate::scenarios::with_resources;

#[test]
fn a_role_does_not_revoke_what_a_membership_declares() {
    let server = Postgres::start();
    let project = server.shop();
    let judge = judge(&project);
    project.refresh().ok();
    let report = project.mend("check --run-preview --json").json();
    assert_eq!(codes(&report), ["undoes-another"], "{report}");
    assert_eq!(judge.follow("--run-preview"), ["ignore_changes"]);
    judge.up();
}

#[test]
fn a_grant_that_is_replaced_does_not_revoke_itself() {
    let server = Postgres::start();
    let project = with_resources(&server, json!({}));
    let tables = "create role viewer; create table books (); create table loans ()";
    project.sh(&sql("postgres", tables)).ok();
    let grant = |objects: &[&str]| {
        project.redeclare(|all| {
            let inputs = json!({"database": "postgres", "schema": "public", "role": "viewer", "objectType": "table", "objects": objects, "privileges": ["SELECT"]});
            all["read"] = resource("Grant", inputs);
        });
    };
    grant(&["books"]);
    project.up().ok();
    let may_read = sql(
        "postgres",
        "select has_table_privilege('viewer', 'books', 'select')",
    );
    let judge = Judge::of(&project).expecting("the grant", &may_read, "t");
    grant(&["books", "loans"]);
    assert_eq!(judge.follow("--run-preview"), ["delete_before_replace"]);
    judge.up();
}

#[test]
fn what_a_refresh_wrote_into_the_inputs_is_not_the_programs_change() {
    let inputs = json!({"metadata": {"name": "rewritten"}, "data": {"mode": "live"}});
    let project = Project::deployed(&cluster(&[("settings", "ConfigMap", inputs)]));
    let patch = r#"-X PATCH -H 'Content-Type: application/merge-patch+json' -d '{"data": {"mode": "test"}}'"#;
    api(&project, patch, "configmaps/rewritten");
    project.mend("check --ask").says("data.mode").says("test");
    project.refresh().ok();
    let first = || {
        let report = project.mend("check --run-preview --json").json();
        ["code", "certainty"].map(|key| report["findings"][0][key].clone())
    };
    assert_ne!(first()[0], "real-change");
    project.redeclare(|all| all["settings"]["inputs"]["data"]["mode"] = json!("new"));
    assert_eq!(first(), ["real-change", "shown"]);
}

#[test]
fn a_system_namespace_is_forgotten_and_stays() {
    let mut declared = cluster(&[(
        "public",
        "Namespace",
        json!({"metadata": {"name": "kube-public"}}),
    )]);
    declared["resources"]["public"]["code"] = json!("import_='kube-public'");
    let project = Project::deployed(&declared);
    let probe = "curl -sk -o /dev/null -w '%{http_code}' -H 'Authorization: Bearer lab-token' https://127.0.0.1:6443/api/v1/namespaces/kube-public";
    let judge = Judge::of(&project).expecting("the namespace", probe, "200");
    project.redeclare(|all| remove(all, "public"));
    assert_ne!(project.up().code, 0);
    assert_eq!(
        codes(&project.mend("check --last --json").json()),
        ["undeletable"]
    );
    assert_eq!(judge.follow("--last"), ["apply"]);
    judge.up();
}

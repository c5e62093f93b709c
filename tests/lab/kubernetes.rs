//! Pulumi's Kubernetes provider, on a real API server.

use serde_json::{Value, json};

use crate::common::terminal::{ENTER, Terminal};
use crate::common::{named, named_mut, resources};
use crate::project::{KUBECONFIG, Project, codes, program, rename};

/// A program with a provider and these resources, each given by its kind and its inputs.
pub fn cluster(objects: &[(&str, &str, Value)]) -> Value {
    let mut all = json!({"cluster": program("kubernetes.json")["resources"]["cluster"]});
    for (name, kind, inputs) in objects {
        let (group, version) = if *kind == "Deployment" {
            ("apps", "apps/v1")
        } else {
            ("core", "v1")
        };
        let mut inputs = inputs.clone();
        inputs["apiVersion"] = json!(version);
        inputs["kind"] = json!(kind);
        all[name] = json!({"type": format!("kubernetes:{group}/v1:{kind}"), "inputs": inputs, "options": {"provider": "cluster"}});
    }
    json!({"resources": all})
}

fn config_map(name: &str) -> Value {
    json!({"metadata": {"name": name}, "data": {"a": "1"}})
}

fn deployment(name: &str, annotations: Value) -> Value {
    let pod = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "c", "image": "one"}]}});
    json!({"metadata": {"name": name, "annotations": annotations}, "spec": {"selector": {"matchLabels": {"app": name}}, "template": pod}})
}

/// Calls the API server. `path` is below the default namespace.
pub fn api(project: &Project, options: &str, path: &str) -> Value {
    project.sh(&format!("curl -sk -H 'Authorization: Bearer lab-token' {options} https://127.0.0.1:6443/api/v1/namespaces/default/{path}")).json()
}

#[test]
fn a_healthy_stack_checks_clean_and_a_planted_helm_input_shows_no_diff() {
    let mut declared = program("kubernetes.json");
    let project = Project::deployed(&declared);
    project.checks_clean("healthy-kubernetes");
    project.refresh().ok();
    api(
        &project,
        r#"-H 'Content-Type: application/json' -d '{"metadata": {"name": "outside"}}'"#,
        "configmaps",
    );
    declared["resources"]["outside"] = cluster(&[(
        "it",
        "ConfigMap",
        json!({"metadata": {"name": "outside"}}),
    )])["resources"]["it"]
        .take();
    declared["resources"]["outside"]["options"]["import_"] = json!("default/outside");
    project.declare(&declared);
    project.up().ok();
    project.checks_clean("healthy-kubernetes-imported");

    project.plant(|state| {
        named_mut(state, "web")["inputs"]["resourceNames"] =
            json!({"ConfigMap/v1": ["default/page"]})
    });
    project.previews_clean();
    project
        .mend("apply --stack dev -r drop-stale-resource-names --expect 1 --verify --yes")
        .ok()
        .says("0 new");
}

#[test]
fn an_up_that_would_delete_a_kept_object_is_stopped() {
    let mut declared = cluster(&[
        ("cfg", "ConfigMap", config_map("kept")),
        (
            "old",
            "ConfigMap",
            json!({"metadata": {"name": "kept-too"}}),
        ),
    ]);
    let project = Project::deployed(&declared);
    let before = api(&project, "", "configmaps/kept");
    rename(&mut declared, "cfg", "app-cfg");
    declared["resources"]["cfg"]["inputs"]["data"]["b"] = json!("2");
    rename(&mut declared, "old", "new");
    declared["resources"]["old"]["options"]["import_"] = json!("default/kept-too");
    project.declare(&declared);

    let report = project.diagnose_preview("same-object");
    assert_eq!(codes(&report), ["deletes-kept-object"; 2]);
    project.mend("check --run-preview").exits(1);
    project.cure(&report, "deletes-kept-object", "");
    assert_eq!(api(&project, "", "configmaps/kept"), before);
    assert!(
        project
            .changes()
            .iter()
            .all(|change| change.ends_with(" app-cfg"))
    );
    project.up().ok();
    for name in ["kept", "kept-too"] {
        assert_eq!(
            api(&project, "", &format!("configmaps/{name}"))["kind"],
            "ConfigMap"
        );
    }
}

#[test]
fn objects_with_generated_names_follow_a_rename_past_protect() {
    let claim = json!({"metadata": {"annotations": {"pulumi.com/skipAwait": "true"}}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
    let login = json!({"stringData": {"password": {"$secret": "a-long-lab-password-0006"}}});
    let mut declared = cluster(&[
        ("team", "Namespace", json!({})),
        ("creds", "Secret", login),
        ("data", "PersistentVolumeClaim", claim),
    ]);
    declared["resources"]["data"]["options"]["protect"] = json!(true);
    let project = Project::deployed(&declared);
    for (old, new) in [("team", "team-ns"), ("creds", "db-login"), ("data", "pg")] {
        rename(&mut declared, old, new);
    }
    project.declare(&declared);
    // `protect` cuts the preview short, and a finding says so.
    assert_eq!(
        codes(&project.diagnose_preview("auto-named")),
        [
            "preview-failed",
            "likely-rename",
            "likely-rename",
            "likely-rename"
        ]
    );
    project.mend("refactor --run-preview --verify --yes").ok();
    project.previews_clean();
}

#[test]
fn an_expired_token_is_not_taken_for_a_cluster_that_is_gone() {
    let project = Project::deployed(&cluster(&[
        ("a", "ConfigMap", config_map("token-a")),
        ("b", "ConfigMap", config_map("token-b")),
    ]));
    let store = |kubeconfig: String| {
        project.plant(|state| {
            for side in ["inputs", "outputs"] {
                named_mut(state, "cluster")[side]["kubeconfig"] = json!(kubeconfig);
            }
        })
    };
    store(KUBECONFIG.replace("lab-token", "old-token"));
    let report = project.diagnose_failure("expired-token", "pulumi refresh --yes --skip-preview");
    assert!(
        codes(&report) == ["known-error"] && !report.to_string().contains("forget-"),
        "{report}"
    );
    project.cure(
        &report,
        "set-provider-config",
        "--set-file value=kubeconfig",
    );
    project.refresh().ok();
    assert!(
        project
            .changes()
            .iter()
            .all(|change| change == "update cluster")
    );

    project
        .sh(
            "pulumi stack export --show-secrets | stackmend apply - -t cluster -e 'remove: \
             $..kubeconfig' | pulumi stack import",
        )
        .ok();
    store(KUBECONFIG.replace("6443", "6449"));
    let report = project.diagnose_failure("unreachable", "pulumi refresh --yes --skip-preview");
    assert_eq!(codes(&report), ["unreachable"]);
    assert_eq!(report["findings"][0]["cures"], json!([]));
    let hint = report["findings"][0]["hint"].as_str().unwrap();
    assert!(hint.contains("-r forget-provider-resources"), "{hint}");
    project
        .mend("apply -r forget-provider-resources -t cluster --yes")
        .ok();
    project.refresh().ok();
    assert_eq!(api(&project, "", "configmaps/token-a")["kind"], "ConfigMap");
}

#[test]
fn an_adopted_object_gets_its_field_manager_back() {
    let mut declared = cluster(&[(
        "api",
        "Deployment",
        deployment("adopted", json!({"pulumi.com/skipAwait": "true"})),
    )]);
    let project = Project::deployed(&declared);
    project.plant(|state| {
        let mut made = resources(state).pop().unwrap();
        made.as_object_mut()
            .unwrap()
            .retain(|key, _| key != "id" && key != "outputs");
        state["deployment"]["pending_operations"] = json!([{"type": "creating", "resource": made}]);
    });
    project
        .mend("apply --stack dev -r adopt-pending-create --set id=default/wrong --yes")
        .refuses("found no object");
    assert!(project.state()["deployment"]["pending_operations"].is_array());
    project
        .mend("apply --stack dev -r adopt-pending-create --set id=default/adopted --yes")
        .ok();

    declared["resources"]["api"]["inputs"]["spec"]["template"]["spec"]["containers"][0]["image"] =
        json!("two");
    project.declare(&declared);
    let report = project.diagnose_failure("field-conflict", "pulumi up --yes --skip-preview");
    project.cure(&report, "adopt-field-manager", "");
    project.up().ok();
    project.previews_clean();
}

#[test]
fn leftovers_and_marks_in_the_state_are_named_and_cured() {
    let mut declared = cluster(&[("cfg", "ConfigMap", config_map("stuck"))]);
    let project = Project::deployed(&declared);
    let before = api(&project, "", "configmaps/stuck");
    project.plant(|state| {
        let mut copy = named(state, "cfg").clone();
        copy["delete"] = json!(true);
        resources(state).push(copy);
    });
    project.cure(
        &project.diagnose_preview("stuck-delete"),
        "drop-stuck-deletes",
        "",
    );
    project.previews_clean();

    project
        .sh(&format!(
            "pulumi state taint --yes {}",
            named(&project.state(), "cfg")["urn"]
        ))
        .ok();
    let report = project.diagnose_preview("taint");
    assert_eq!(codes(&report), ["tainted", "forced-replacement"]);
    project.cure(&report, "untaint", "");
    project.previews_clean();

    project.plant(|state| named_mut(state, "cfg")["pendingReplacement"] = json!(true));
    project
        .mend("apply --stack dev -r drop-stuck-deletes --verify --yes")
        .ok()
        .says("0 new");
    assert_eq!(api(&project, "", "configmaps/stuck"), before);

    declared["resources"]["cfg"]["inputs"] =
        cluster(&[("it", "ConfigMap", config_map("guarded"))])["resources"]["it"]["inputs"].take();
    declared["resources"]["cfg"]["options"]["protect"] = json!(true);
    project.declare(&declared);
    project.up().ok();
    project.cure(
        &project.diagnose_failure("protected", "pulumi destroy --yes"),
        "unprotect",
        "",
    );
    project.sh("pulumi destroy --yes").ok();
}

#[test]
fn stored_init_errors_are_shown() {
    let project = Project::new(&cluster(&[(
        "api",
        "Deployment",
        deployment("never-ready", json!({"pulumi.com/timeoutSeconds": "2"})),
    )]));
    assert_eq!(
        codes(&project.diagnose_failure("not-ready", "pulumi up --yes --skip-preview")),
        ["not-the-state"]
    );
    let report = project.diagnose_preview("init-errors");
    assert!(
        report["findings"][0]["message"]
            .as_str()
            .unwrap()
            .contains("timed out"),
        "{report}"
    );
    project.cure(&report, "clear-init-errors", "");
    project.previews_clean();
}

#[test]
fn an_imported_resource_that_differs_gets_pulumis_warning() {
    let mut declared = cluster(&[(
        "legacy",
        "ConfigMap",
        json!({"metadata": {"name": "legacy"}, "data": {"k": "other"}}),
    )]);
    declared["resources"]["legacy"]["options"]["import_"] = json!("default/legacy");
    let project = Project::deployed(&cluster(&[]));
    api(
        &project,
        r#"-H 'Content-Type: application/json' -d '{"metadata": {"name": "legacy"}, "data": {"k": "v"}}'"#,
        "configmaps",
    );
    project.declare(&declared);
    assert_eq!(
        codes(&project.diagnose_preview("imported-replaced")),
        ["import-blocks-replacement"]
    );
}

#[test]
fn a_leaked_secret_returns_until_kubectls_annotation_goes() {
    let secret = json!({"metadata": {"name": "annotated"}, "stringData": {"password": {"$secret": "a-long-lab-password-0007"}}});
    let project = Project::deployed(&cluster(&[("login", "Secret", secret)]));
    let annotate = |value: Value| {
        project.write("patch.json", json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": value}}}).to_string());
        api(
            &project,
            "-X PATCH -H 'Content-Type: application/merge-patch+json' -d @patch.json",
            "secrets/annotated",
        );
        project.refresh().ok();
    };
    let leaks = || project.state().to_string().contains("lab-password-0007");
    annotate(json!(
        r#"{"stringData": {"password": "a-long-lab-password-0007"}}"#
    ));
    assert!(leaks());
    project
        .mend("apply --stack dev -r hide-kubernetes-secrets --yes")
        .ok()
        .says("kubectl annotate");
    assert!(!leaks());
    annotate(Value::Null);
    assert!(!leaks());
    project.previews_clean();
}

#[test]
fn a_move_names_the_configuration_that_its_default_provider_needs() {
    let mut declared = cluster(&[("data", "ConfigMap", config_map("moved"))]);
    declared["resources"]
        .as_object_mut()
        .unwrap()
        .shift_remove("cluster");
    declared["resources"]["data"]["options"] = json!({"version": "4.24.1"});
    let source = Project::new(&declared);
    source
        .sh("pulumi config set kubernetes:namespace kube-public")
        .ok();
    source.up().ok();
    source.declare(&json!({"resources": {}}));
    source.write("other/program.json", declared.to_string());
    source
        .sh(
            "cp __main__.py other; printf 'name: other\\nruntime: python\\n---\\n' > \
             other/Pulumi.yaml; pulumi -C other stack init dev",
        )
        .ok();

    let moving = "move --stack dev --cwd . --stack dev --cwd other -t data --yes";
    source
        .mend(&format!("{moving} --rehearse"))
        .refuses("not touched")
        .says("`kubernetes:namespace`");
    source
        .mend(&format!("{moving} --verify"))
        .refuses("rolled back");
    assert!(named(&source.state(), "data").is_object());
    source
        .sh("pulumi -C other config set kubernetes:namespace kube-public")
        .ok();
    source
        .mend(&format!("{moving} --verify"))
        .ok()
        .says("Imported into stack other/dev");
    source
        .sh("pulumi -C other preview --expect-no-changes")
        .ok();
}

#[test]
fn a_refresh_that_finds_drift_says_to_refresh() {
    let project = Project::deployed(&cluster(&[("gone", "ConfigMap", config_map("drift-gone"))]));
    api(&project, "-X DELETE", "configmaps/drift-gone");
    for (command, words) in [
        ("refresh --preview-only", "did not find it"),
        // With nothing else to refresh, this prints just what a preview of a program without the resource would.
        ("refresh --preview-only --run-program", "would delete"),
        ("preview --refresh", "not find"),
    ] {
        project
            .sh(&format!("pulumi {command} --json > p.json"))
            .ok();
        project
            .mend("check --preview p.json")
            .ok()
            .says(words)
            .hides("Run `pulumi up`");
    }
    project
        .sh("PULUMI_ENABLE_STREAMING_JSON_PREVIEW=1 pulumi preview --refresh --json > p.json")
        .ok();
    project.mend("check --preview p.json").ok().says("not find");
}

#[test]
fn a_refresh_that_succeeds_is_no_failed_run() {
    let project = Project::deployed(&cluster(&[("kept", "ConfigMap", config_map("refreshed"))]));
    project.refresh().ok();
    project.mend("check --last").ok().says("did not fail");
}

#[test]
fn a_killed_create_that_never_gets_ready_is_adopted_with_its_errors() {
    let kept = || ("kept", "ConfigMap", config_map("beside-unready"));
    let project = Project::deployed(&cluster(&[kept()]));
    project.declare(&cluster(&[
        kept(),
        ("web", "Deployment", deployment("unready", json!({}))),
    ]));
    let is_made = "curl -sfk -H 'Authorization: Bearer lab-token' \
                   https://127.0.0.1:6443/apis/apps/v1/namespaces/default/deployments/unready";
    project
        .sh(&format!(
            "setsid pulumi up --yes --skip-preview >/dev/null 2>&1 & for _ in $(seq 240); do \
             {is_made} && break; sleep 0.5; done; kill -KILL -- -$!; wait; pulumi cancel --yes"
        ))
        .ok();
    project
        .mend("check --run-preview")
        .exits(1)
        .hides("real change");
    project
        .mend("adopt --yes --rehearse")
        .ok()
        .says("It is not ready");
    assert!(named(&project.state(), "web")["initErrors"][0].is_string());
    assert_eq!(project.changes(), ["update web"]);
}

#[test]
fn repair_rebuilds_a_lost_state_with_its_default_answers() {
    let project = Project::deployed(&cluster(&[(
        "kept",
        "ConfigMap",
        config_map("outlives-state"),
    )]));
    project
        .sh("pulumi stack rm --yes --force --preserve-config && pulumi stack init dev")
        .ok();
    let shown = Terminal::open(&project, "repair")
        .at("for the diagnosis?", ENTER)
        .at("Look for the missing objects", ENTER)
        .at("Prove the repair?", ENTER)
        .at("Import into", "y\r")
        .ends(0);
    assert!(!shown.contains("real change"), "{shown}");
    project.previews_clean();
}

/// A Namespace with a made-up name, and what is in it. Its id is unknown in a preview that creates it.
fn in_a_namespace() -> Value {
    let inside = json!({"namespace": {"$from": "space.id"}});
    cluster(&[
        ("space", "Namespace", json!({})),
        (
            "one",
            "ConfigMap",
            json!({"metadata": inside, "data": {"a": "1"}}),
        ),
        (
            "two",
            "ConfigMap",
            json!({"metadata": inside, "data": {"b": {"$from": "one.id"}}}),
        ),
    ])
}

#[test]
fn what_is_in_a_renamed_namespace_is_paired_in_the_same_run() {
    let mut declared = in_a_namespace();
    let project = Project::deployed(&declared);
    for (old, new) in [("space", "team"), ("one", "settings"), ("two", "links")] {
        rename(&mut declared, old, new);
    }
    project.declare(&declared);
    project.mend("check --run-preview").hides("real change");
    project.mend("refactor --run-preview --yes").ok();
    project.previews_clean();
}

#[test]
fn a_create_after_a_refresh_with_no_earlier_state_is_no_real_change() {
    let project = Project::deployed(&cluster(&[(
        "gone",
        "ConfigMap",
        config_map("before-history"),
    )]));
    project.state();
    project.sh("pulumi stack rm --yes --force --preserve-config && pulumi stack init dev && pulumi stack import --file s.json").ok();
    api(&project, "-X DELETE", "configmaps/before-history");
    project.refresh().ok();
    project
        .mend("check --run-preview")
        .says("a refresh may have dropped it")
        .hides("real change");
}

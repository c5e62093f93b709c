//! The everyday jobs, each as a user would do it: `edit`, `log`, `restore`, `find`, and a leaked secret.

use serde_json::{Value, json};

use crate::common::advice::follow_every_cure;
use crate::common::scripted::{backend, with_editor};
use crate::common::stacks::{PREFIX, secret, simple, with_provider};
use crate::common::terminal::Terminal;
use crate::common::{Place, files_under, fixture, named, named_mut, parse};

#[test]
fn with_no_state_the_selected_stack_is_used_and_named_first() {
    let place = backend(&fixture("healthy.json"));
    place.write(
        "backend/listing",
        r#"[{"name": "prod"}, {"name": "dev", "current": true}]"#,
    );
    for line in [
        "check",
        "list",
        "show assets",
        "history",
        "find shop-assets",
    ] {
        assert!(
            place
                .run(line)
                .ok()
                .err
                .starts_with("Using the selected stack, dev."),
            "{line}"
        );
    }
    place.write("backend/listing", r#"[{"name": "dev"}]"#);
    place.run("check").refuses("no selected stack");
}

#[test]
fn in_the_editor_a_secret_is_a_placeholder_that_can_be_left_or_moved() {
    let script = r#"cp "$1" seen; sed -i.old 's/"dbPassword":/"password":/' "$1""#;
    let place = with_editor(Place::with("healthy.json").unlocked(), script);
    place
        .run("edit s.json shop-dev --yes")
        .ok()
        .hides("hunter2");
    assert!(
        place
            .read("seen")
            .contains("[secret at outputs.dbPassword]")
            && !place.read("seen").contains("hunter2")
    );
    assert!(
        named(&place.json("s.json"), "shop-dev")["outputs"]["password"]["ciphertext"].is_string()
    );
    let shown = place.run("show s.json shop-dev --show-secrets").ok();
    shown.says("hunter2").hides("dbPassword");
}

#[test]
fn a_new_urn_becomes_a_rename_and_the_saved_recipe_repeats_the_edit_elsewhere() {
    let script = r#"sed -i.old 's/Bucket::assets/Bucket::media/; s/"AU"/"EU"/' "$1""#;
    let place = with_editor(Place::with("drifted-show-secrets.json"), script);
    place.write(
        "other.json",
        place
            .read("s.json")
            .replace("pulumi:dev", "pulumi:prod")
            .replace("shop-dev", "shop-prod"),
    );
    place
        .run("edit s.json assets --yes --save-recipe r.yaml")
        .ok()
        .says("references followed")
        .hides("Nothing to change");
    place.run("recipes test r.yaml").ok();
    place.run("apply other.json -r r.yaml").ok();
    for file in ["s.json", "other.json"] {
        let state = place.json(file);
        assert_eq!(named(&state, "media")["inputs"]["location"], "EU");
        assert_eq!(
            named(&state, "index")["deletedWith"],
            named(&state, "media")["urn"]
        );
    }
}

#[test]
fn a_mistake_reopens_the_editor_with_the_error_and_the_work() {
    let script = r#"if [ -e once ]; then cp "$1" second; sed -i.old 's/"EU" oops/"EU"/' "$1"; else touch once; sed -i.old 's/"AU"/"EU" oops/' "$1"; fi"#;
    let place = with_editor(Place::with("drifted-show-secrets.json"), script);
    Terminal::open(&place, "edit s.json assets")
        .at("Write this?", "y\r")
        .ends(0);
    assert!(place.read("second").contains("not valid JSON"));
    assert_eq!(
        named(&place.json("s.json"), "assets")["outputs"]["location"],
        "EU"
    );
}

#[test]
fn a_mistyped_parent_or_provider_is_reported_as_it_was_typed() {
    for key in ["parent", "provider"] {
        let script = format!(r#"sed -i.old '/"{key}"/s/pulumi:dev::/pulumi:dve::/' "$1""#);
        let place = with_editor(Place::with("drifted-show-secrets.json"), &script);
        place
            .run("edit s.json assets --yes")
            .refuses("urn:pulumi:dve::")
            .says(&format!("{key}: "))
            .hides("urn:pulumi:*");
        assert_eq!(place.read("s.json"), fixture("drifted-show-secrets.json"));
    }
}

#[test]
fn an_edit_that_is_not_written_is_kept_for_the_next_run() {
    let place = with_editor(
        Place::with("drifted-show-secrets.json"),
        r#"sed -i.old 's/"AU"/"EU"/' "$1""#,
    );
    let refusal = place.run("edit s.json assets").refuses("no terminal");
    let again = refusal
        .err
        .split("`stackmend ")
        .last()
        .unwrap()
        .split('`')
        .next()
        .unwrap();
    place.write("editor.sh", "");
    place.run(&format!("{again} --yes")).ok();
    assert_eq!(
        named(&place.json("s.json"), "assets")["inputs"]["location"],
        "EU"
    );
}

#[test]
fn a_diff_is_saved_as_a_recipe_that_makes_it() {
    let place = Place::with("drifted-show-secrets.json");
    place
        .run("apply s.json -r match-location-case -o new.json")
        .ok();
    place
        .run("diff s.json new.json --save-recipe r.yaml")
        .exits(1);
    place.run("recipes test r.yaml").ok();
    place.run("apply s.json -r r.yaml").ok();
    place.run("diff s.json new.json").ok();
}

/// The states after five updates. The second makes `db` larger, and the third loses it.
fn updates() -> Vec<String> {
    let db = |size: u32| {
        simple(
            "db",
            json!({"size": size, "password": secret(&json!("k3y-of-the-db"))}),
        )
    };
    let topics = |count: usize| (0..count).map(|at| simple(&format!("topic-{at}"), json!({})));
    let mut states = vec![with_provider([db(1)]), with_provider([db(2)])];
    states.extend((1..=3).map(|count| with_provider(topics(count))));
    states
}

fn on_pulumi_cloud() -> Place {
    let states = updates();
    let place = backend(&states[4]);
    place.write("backend/url", "https://app.example.com/me");
    let mut history = Vec::new();
    for (version, state) in (1..).zip(&states) {
        place.write(&format!("backend/version.{version}"), state);
        history.insert(0, json!({"version": version, "kind": "update", "result": "succeeded", "startTime": "2026-01-01T00:00:00.000Z", "message": format!("commit {version}")}));
    }
    place.write("backend/history", Value::from(history).to_string());
    place
}

fn with_copied_history() -> Place {
    with_history(&updates())
}

fn with_history(states: &[String]) -> Place {
    let place = Place::holding(states.last().unwrap());
    for (at, state) in states.iter().enumerate() {
        let checkpoint = json!({"version": 3, "checkpoint": {"stack": "dev", "latest": parse(state)["deployment"]}});
        place.write(
            &format!("history/dev-170000000{at}000000000.checkpoint.json"),
            checkpoint.to_string(),
        );
    }
    place
}

#[test]
fn log_finds_the_update_that_changed_a_value() {
    for (place, state) in [
        (on_pulumi_cloud(), "--stack dev"),
        (with_copied_history(), "history"),
    ] {
        let report = place
            .run(&format!("log {state} -t db --path inputs.size --json"))
            .ok()
            .hides("k3y-of")
            .json();
        let changed = report["updates"]
            .as_array()
            .unwrap()
            .iter()
            .find(|update| update["changes"][0]["op"] == "update")
            .unwrap();
        assert_eq!(
            [
                &changed["version"],
                &changed["changes"][0]["before"],
                &changed["changes"][0]["after"]
            ],
            [2, 1, 2]
        );
        place
            .run(&format!("log {state} -t nothing"))
            .exits(2)
            .says("its earlier name");
        place
            .run(&format!("log {state} -t db --path sise"))
            .refuses("no update shows a value at `sise`");
    }
}

#[test]
fn a_database_lost_three_updates_ago_comes_back_with_the_command_that_log_prints() {
    let place = on_pulumi_cloud();
    let log = place.run("log --stack dev -t db").ok().out;
    let restore = log
        .lines()
        .find_map(|line| line.trim().strip_prefix("stackmend restore "))
        .unwrap();
    place
        .run(&format!(
            "restore {}",
            restore.replace("--dry-run", "--yes")
        ))
        .ok();
    let state = place.json("backend/dev.json");
    assert!(named(&state, "db")["inputs"]["size"] == 2 && named(&state, "topic-2").is_object());
    place
        .run("log --stack dev -t db")
        .ok()
        .hides("stackmend restore");
}

#[test]
fn log_follows_a_resource_through_its_earlier_names() {
    let disk = |name: &str, id: &str, size: u32| {
        let mut resource = simple(name, json!({"size": size}));
        resource["id"] = json!(id);
        resource
    };
    let place = with_history(&[
        with_provider([disk("first", "gone", 70)]),
        with_provider([]),
        with_provider([disk("first", "ours", 1)]),
        with_provider([disk("second", "ours", 1)]),
        with_provider([disk("second", "ours", 2)]),
        with_provider([disk("third", "ours", 2)]),
    ]);
    let report = place
        .run("log history -t third --path inputs.size --json")
        .ok()
        .json();
    let updates = report["updates"].as_array().unwrap();
    let versions: Vec<&Value> = updates.iter().map(|update| &update["version"]).collect();
    assert_eq!(versions, [5, 3]);
}

#[test]
fn log_of_one_resource_tells_of_the_others_lost_with_it() {
    let all = ["db", "replica", "queue"].map(|name| simple(name, json!({})));
    let queue = all[2].clone();
    let place = with_history(&[
        with_provider(all),
        with_provider([]),
        with_provider([queue]),
    ]);
    place
        .run("log history -t db")
        .ok()
        .says("also lost 1 other resource here");
    place.run("log history").ok().hides("also lost");
}

#[test]
fn a_search_that_could_not_open_the_secrets_says_so_in_its_result() {
    Place::with("healthy.json")
        .run("find hunter2 s.json")
        .exits(1)
        .says("Result: not found; ")
        .says("secrets not searched.");
}

#[test]
fn log_blames_an_update_for_a_loss_only_if_its_record_does() {
    for (result, changes, cause) in [
        ("succeeded", json!({"replace": 2}), "deleted nothing"),
        (
            "failed",
            json!({"replace": 1}),
            "deleted objects in the cloud",
        ),
        (
            "succeeded",
            json!({"delete": 1}),
            "deleted objects in the cloud",
        ),
    ] {
        let place = with_copied_history();
        let record = json!({"kind": "update", "result": result, "resourceChanges": changes});
        place.write(
            "history/dev-1700000002000000000.history.json",
            record.to_string(),
        );
        place.run("log history -t db").ok().says(cause);
    }
}

#[test]
fn a_dry_undo_shows_the_changes_and_writes_nothing() {
    let state = fixture("drifted-show-secrets.json");
    for (place, source, file) in [
        (Place::holding(&state), "s.json", "s.json"),
        (backend(&state), "--stack dev", "backend/dev.json"),
    ] {
        let place = place.unlocked();
        place
            .run(&format!("apply {source} -r strip-fingerprint-inputs --yes"))
            .ok();
        let edited = place.read(file);
        place
            .run(&format!("undo {source} --dry-run"))
            .ok()
            .says("+ inputs.fingerprint")
            .says("nothing was written")
            .hides("hunter2");
        assert_eq!(
            place
                .run(&format!("undo {source} --dry-run --json"))
                .ok()
                .json()["written"],
            false
        );
        assert_eq!(place.read(file), edited);
        place.run(&format!("undo {source} --yes")).ok();
        assert_ne!(place.read(file), edited);
    }
}

#[test]
fn a_providers_hidden_setting_is_not_taken_for_a_secret() {
    let place = Place::damaged(|state| {
        named_mut(state, "gn-west")["inputs"]["quotaFor"] = "team-1234".into()
    });
    place
        .run("find team-1234 s.json")
        .ok()
        .says("a provider's setting")
        .hides("stored in plain text");
    let replace = "apply s.json -r replace-text --set from=team-1234 --set to=team-9 --dry-run";
    place.run(replace).ok().says("--show-secrets shows them");
}

#[test]
fn restore_keeps_newer_work_and_never_writes_its_source() {
    let place = Place::with("faults/history-now.json").unlocked();
    let old = fixture("faults/history-old.checkpoint.json");
    place.write("old.json", &old);
    let before = place.json("s.json");
    place.run("restore s.json --from old.json -t data").ok();
    let after = place.json("s.json");
    for name in ["hb", "t3", "t5"] {
        assert_eq!(named(&after, name), named(&before, name));
    }
    assert_eq!(
        named(&after, "hu")["dependencies"],
        json!([named(&after, "hdb")["urn"]])
    );
    assert!(place.run("check s.json --json").ok().faults().is_empty());
    place
        .run("restore s.json --from old.json -o old.json")
        .exits(2);
    assert_eq!(place.read("old.json"), old);
}

#[test]
fn a_whole_file_is_checked_and_backed_up_on_its_way_in() {
    let state = fixture("healthy.json");
    let place = backend(&state).unlocked();
    place.write(
        "broken.json",
        state.replacen("Network::core\"", "Network::gone\"", 1),
    );
    place
        .run("restore --stack dev --from broken.json --yes")
        .exits(2);
    place.write("edited.json", state.replace("roles/editor", "roles/viewer"));
    place
        .run("restore --stack dev --from edited.json --yes")
        .ok();
    assert!(place.read("backend/dev.json").contains("roles/viewer"));
    place.run("undo --stack dev --yes").ok();
    assert_eq!(place.read("backend/dev.json"), state);
}

#[test]
fn an_account_id_is_found_and_changed_everywhere() {
    let mut role = simple(
        "role",
        json!({"arn": "iam::111122223333:role", "grants": {"111122223333": "read"}, "policy": secret(&json!("111122223333"))}),
    );
    role["id"] = json!("111122223333/role");
    let place = Place::holding(with_provider([role]));
    let found = place.run("find 111122223333 s.json --json").ok().json();
    assert_eq!(found["matches"].as_array().unwrap().len(), 4);
    assert_eq!(
        [&found["matches"][0]["urn"], &found["matches"][0]["path"]],
        [&format!("{PREFIX}a:b:C::role"), "id"]
    );
    place
        .run("apply s.json -r replace-text --set from=111122223333 --set to=444455556666")
        .ok();
    place.run("find 111122223333 s.json").exits(1);
    assert_eq!(place.read("s.json").matches("444455556666").count(), 4);
}

#[test]
fn a_leaked_password_is_noted_and_hidden_and_a_common_word_is_not() {
    let db = simple(
        "db",
        json!({"password": secret(&json!("k3y-of-the-db")), "user": secret(&json!("postgres")), "subscriptionId": secret(&json!("0282681f-7a9e-424b")), "scope": "/subscriptions/0282681f-7a9e-424b"}),
    );
    let app = simple(
        "app",
        json!({"url": "pg://me:k3y-of-the-db@host", "engine": "postgres"}),
    );
    let place = Place::holding(with_provider([db, app]));
    place.write("password", "k3y-of-the-db\n");
    place
        .run("find --text-file password s.json")
        .ok()
        .says("inputs.url")
        .hides("k3y-of");
    let codes = place
        .run("check s.json --json")
        .ok()
        .hides("k3y-of")
        .findings("code");
    assert_eq!(
        codes.iter().filter(|code| *code == "leaked-secret").count(),
        1
    );
    assert!(follow_every_cure(&place, "s.json", "s.json") >= 1);

    place
        .run("apply s.json -r hide-leaked-secrets")
        .ok()
        .hides("k3y-of");
    let state = place.json("s.json");
    assert_eq!(
        named(&state, "app")["inputs"],
        json!({"url": secret(&json!("pg://me:k3y-of-the-db@host")), "engine": "postgres"})
    );
    let journal = files_under(&place.path(".stackmend"))
        .into_iter()
        .find(|file| file.ends_with("journal.jsonl"))
        .unwrap();
    assert!(!std::fs::read_to_string(journal).unwrap().contains("k3y-of"));
}

#[test]
fn a_filter_selects_and_a_name_stays_text_in_a_graph() {
    let place = Place::holding(with_provider([
        simple("a\"];x<b>", json!({"size": 5})),
        simple("small", json!({"size": 1})),
    ]));
    place
        .run("list s.json --where '@.inputs.size > 3'")
        .ok()
        .says("x<b>")
        .hides("small");
    place
        .run("list s.json --graph dot")
        .ok()
        .says("a\\\"];x")
        .says("->");
    place
        .run("list s.json --graph mermaid")
        .ok()
        .hides("<b>")
        .says("a#34;#93;");
}

//! What the tool tells people to run.

use serde_json::{Value, json};

use crate::common::advice::{follow_every_cure, printed_commands, run_cure, texts};
use crate::common::scripted::backend;
use crate::common::stacks::{self, PREFIX, ROOT_URN, simple, with_provider};
use crate::common::terminal::{DOWN, ENTER, Terminal, UP};
use crate::common::{Place, ROOT, files_under, fixture, named, named_mut, parse, resources};

fn cures_of(report: &Value, code: &str) -> Vec<Value> {
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["code"] == code);
    findings
        .flat_map(|finding| finding["cures"].as_array().unwrap().clone())
        .collect()
}

#[test]
fn every_command_printed_for_a_fixture_works_ends_its_finding_and_touches_nothing_else() {
    let mut followed = 0;
    for file in files_under(&std::path::Path::new(ROOT).join("fixtures")) {
        let bytes = std::fs::read(&file).unwrap();
        let is_preview = file
            .file_name()
            .unwrap()
            .to_string_lossy()
            .contains("preview");
        let has_symptoms = ["reports", "lab"]
            .iter()
            .any(|folder| file.parent().unwrap().parent().unwrap().ends_with(folder));
        if file.extension().is_some_and(|it| it == "json") && !is_preview && !has_symptoms {
            // Each run with the passphrase derives a key, so only the founding state gets it.
            let place = Place::holding(bytes);
            let needs_key = place
                .run("check s.json")
                .out
                .contains("must look inside a secret");
            followed += follow_every_cure(
                &if needs_key { place.unlocked() } else { place },
                "s.json",
                "s.json",
            );
        }
    }
    for preview in [
        "preview.json",
        "preview-broken-helm.json",
        "preview-with-refresh.json",
        "refresh-preview.json",
    ] {
        let place = Place::with("drifted-show-secrets.json");
        place.write("p.json", fixture(preview));
        followed += follow_every_cure(&place, "s.json", "s.json --preview p.json");
    }
    assert!(followed > 30, "{followed}");
}

#[test]
fn a_cure_for_five_of_eight_buckets_changes_five() {
    let place = Place::with("faults/five-buckets.json");
    let report = place.run("check s.json --json").json();
    let cure = &cures_of(&report, "recipe-applies")[0];
    let changed = run_cure(&place, cure, &report).ok().json()["changes"].clone();
    let urns: std::collections::HashSet<&Value> = changed
        .as_array()
        .unwrap()
        .iter()
        .map(|change| &change["urn"])
        .collect();
    assert_eq!(urns.len(), 5);
}

#[test]
fn a_cure_for_four_hundred_resources_is_one_short_command() {
    let marked = |name: String, flag: &str| {
        let mut resource = simple(&name, json!({}));
        resource[flag] = json!(true);
        resource
    };
    let letter = |at: usize| char::from(b'a' + (at % 26) as u8);
    let mut all: Vec<Value> = (0..400)
        .map(|at| marked(format!("{}{at}", letter(at)), "delete"))
        .collect();
    all.extend((400..800).map(|at| marked(format!("{}{at}", letter(at)), "pendingReplacement")));
    // Another finding's: it has the id of a live resource.
    all.extend([simple("db", json!({})), marked("db".to_owned(), "delete")]);
    let place = Place::holding(with_provider(all));

    let report = place.run("check s.json --json").json();
    let cures = cures_of(&report, "stuck-delete");
    assert_eq!(cures.len(), 2);
    for cure in &cures {
        assert!(texts(&cure["args"]).concat().len() < 400, "{cure}");
    }
    follow_every_cure(&place, "s.json", "s.json");
    assert_eq!(
        run_cure(&place, &cures[0], &report).ok().json()["changes"]
            .as_array()
            .unwrap()
            .len(),
        400
    );
}

#[test]
fn each_lost_provider_gets_its_own_choice() {
    let place = Place::with("faults/two-lost-providers.json");
    let report = place.run("check s.json --json").json();
    let targets = |finding: &Value| texts(&finding["urns"]);
    assert_ne!(
        targets(&report["findings"][0]),
        targets(&report["findings"][1])
    );
    assert_eq!(texts(&report["cures"][0]["needs"]), ["to-1", "to-2"]);

    let live = backend(&fixture("faults/two-lost-providers.json"));
    assert!(follow_every_cure(&live, "backend/dev.json", "--stack dev") >= 4);

    let shown = Terminal::open(&place, "repair s.json")
        .at("Which way?", ENTER)
        .at("1 resource?", &format!("{UP}{ENTER}"))
        .at("Which way?", &format!("{DOWN}{ENTER}"))
        .at("1 resource?", &format!("{UP}{ENTER}"))
        .writes();
    let mut state = place.json("s.json");
    let mut providers: Vec<&str> = resources(&mut state)
        .iter()
        .filter_map(|it| it["provider"].as_str())
        .collect();
    providers.dedup();
    assert_eq!(providers.len(), 2, "{shown}");
}

#[test]
fn one_command_settles_all_pending_creates_of_a_live_stack() {
    let place = backend(&fixture("faults/three-pending.json"));
    assert!(follow_every_cure(&place, "backend/dev.json", "--stack dev") >= 6);

    let report = place.run("check --stack dev --json").json();
    let mut adopt = report["findings"][0]["cures"][0].clone();
    assert_eq!(texts(&adopt["needs"]), ["id-1", "id-2", "id-3"]);
    // As its summary says, leaving one out drops that record.
    let mut args = texts(&adopt["args"]);
    let third = args.iter().position(|arg| arg.contains("${id-3}")).unwrap();
    args.drain(third - 1..=third);
    adopt["args"] = json!(args);
    adopt["needs"] = json!(["id-1", "id-2"]);
    run_cure(&place, &adopt, &report).ok();
    let state = place.read("backend/dev.json");
    assert!(state.matches("made-up-id").count() == 2 && !state.contains("creating"));
}

#[test]
fn renames_that_need_each_other_are_one_command_and_one_question() {
    let component = |name: &str, kind: &str| json!({"urn": format!("{PREFIX}{kind}::{name}"), "type": kind, "parent": ROOT_URN});
    let child = |name: &str, parent: &Value| {
        let mut resource = simple(name, json!({"size": name.len()}));
        resource["urn"] = json!(format!(
            "{PREFIX}{}$a:b:C::{name}",
            parent["type"].as_str().unwrap()
        ));
        resource["parent"] = parent["urn"].clone();
        resource
    };
    let old = component("app", "x:y:Old");
    let new = component("app", "x:y:New");
    let gone = [
        old.clone(),
        child("one", &old),
        simple("loose", json!({"size": 5})),
    ];
    let come = [new.clone(), child("two", &new), child("loose", &new)];
    let place = Place::holding(with_provider(gone.clone()));
    place.write("p.json", stacks::deletes_and_creates(&gone, &come));
    assert!(follow_every_cure(&place, "s.json", "s.json --preview p.json") >= 1);

    let report = place.run("check s.json --preview p.json --json").json();
    let urns = |place: &Place| {
        resources(&mut place.json("s.json"))[2..]
            .iter()
            .map(|it| it["urn"].clone())
            .collect::<Vec<_>>()
    };
    let guided = Place::holding(place.read("s.json"));
    guided.write("p.json", place.read("p.json"));
    run_cure(&place, &report["cures"][0], &report).ok();
    assert_eq!(urns(&place), come.clone().map(|it| it["urn"].clone()));
    Terminal::open(&guided, "repair s.json --preview p.json")
        .at("4 resources?", ENTER)
        .writes();
    assert_eq!(urns(&guided), urns(&place));
}

#[test]
fn names_that_cannot_be_seen_work_when_pasted() {
    for name in [
        "tab\there",
        "no\u{a0}break",
        "line\n",
        "esc\x1b[2J",
        "-dash",
        "it's `$(x)` *",
        "${id}",
    ] {
        let mut stuck = simple(name, json!({}));
        stuck["delete"] = json!(true);
        let place = Place::empty();
        let file = format!("a{}.json", name.replace('\n', " "));
        place.write(&file, with_provider([stuck, simple("other", json!({}))]));
        assert_eq!(
            follow_every_cure(&place, &file, &shlex::try_quote(&file).unwrap()),
            1,
            "{name:?}"
        );
    }
}

#[test]
fn the_usual_stack_is_the_one_that_most_urns_name() {
    let place = Place::with("faults/mixed-stacks.json");
    place
        .run("check s.json")
        .exits(1)
        .says("most name `dev`")
        .hides("most name `prod`");
}

#[test]
fn an_error_that_an_edit_leaves_gets_a_command_for_the_file_as_it_is() {
    let place = Place::damaged(|state| {
        named_mut(state, "assets")["dependencies"] = json!([format!("{PREFIX}a:b:C::gone")])
    });
    let refused = place
        .run("apply s.json -t assets -e 'rename: media'")
        .exits(2);
    for command in printed_commands(&place, &refused.out) {
        place
            .run(&shlex::try_join(command.iter().map(String::as_str)).unwrap())
            .ok()
            .says("Plan: 1 change");
    }
    let forced = place
        .run("apply s.json -t assets -e 'rename: media' --force -o out.json")
        .ok();
    assert_eq!(printed_commands(&place, &forced.out)[0][1], "out.json");
}

#[test]
fn a_move_that_stopped_halfway_finishes_and_takes_only_what_arrived() {
    let place = Place::with("drifted-show-secrets.json").unlocked();
    place.write("d.json", r#"{"version": 3, "deployment": null}"#);
    place
        .run("move s.json d.json -t core --dest-stack prod")
        .ok();
    let [source, destination] = ["s.json", "d.json"].map(|file| place.read(file));
    place.write("s.json", fixture("drifted-show-secrets.json"));
    place
        .run("move s.json d.json -t core")
        .ok()
        .says("This one finishes it");
    assert_eq!(
        [place.read("s.json"), place.read("d.json")],
        [source, destination]
    );
    assert!(named(&place.json("s.json"), "linkerd-crds").is_object());

    place.write("s.json", fixture("drifted-show-secrets.json"));
    place
        .run("apply d.json -t gke-subnet -e 'set: {path: $.outputs.region, value: moon}'")
        .ok();
    place
        .run("move s.json d.json -t core")
        .refuses("differs in `outputs`")
        .hides("dependents: true");
    assert_eq!(place.read("s.json"), fixture("drifted-show-secrets.json"));
}

#[test]
fn after_a_partial_run_only_the_unfinished_stacks_are_named() {
    let place = backend(&fixture("drifted.json"));
    place.write("backend/prod.json", fixture("drifted.json"));
    place.write(
        "backend/listing",
        json!([{"name": "dev"}, {"name": "prod"}]).to_string(),
    );
    place.write("backend/prod.locked", "");
    let edit = "-t assets -e 'replace: {path: $.inputs.name, pattern: ^, with: v8.}' --yes";
    let ran = place.run(&format!("apply --all-stacks {edit}")).exits(3);
    let rest = ran.out.lines().last().unwrap().trim();
    assert_eq!(rest, "--stack prod");
    std::fs::remove_file(place.path("backend/prod.locked")).unwrap();
    place.run(&format!("apply {rest} {edit}")).ok();
    assert_eq!(
        place.read("backend/dev.json"),
        place.read("backend/prod.json")
    );
}

#[test]
fn a_dry_run_refuses_what_the_real_run_would() {
    let place = Place::with("checkpoint.json");
    place.write("d.json", r#"{"version": 3, "deployment": null}"#);
    place.write("blocked/.stackmend", "a file in the way");
    place.write("blocked/s.json", fixture("drifted.json"));
    for (line, cause) in [
        ("apply s.json -t assets -e 'rename: x'", "Convert it with"),
        (
            "move s.json d.json -t assets --dest-stack prod",
            "Convert it with",
        ),
        (
            "apply blocked/s.json -t assets -e 'rename: x'",
            "cannot write to",
        ),
        ("apply s.json -o missing/out.json", "cannot write"),
    ] {
        let dry = place.run(&format!("{line} --dry-run")).refuses(cause);
        assert_eq!(dry.err, place.run(line).exits(2).err);
    }
}

#[test]
fn writing_over_another_state_says_what_it_loses() {
    let place = Place::with("healthy.json");
    let mut other = parse(&fixture("healthy.json"));
    resources(&mut other).push(simple("only-there", json!({})));
    place.write("b.json", other.to_string());
    place
        .run("apply s.json -o b.json --dry-run")
        .ok()
        .says("b.json is written over, and loses 1 resource (only-there)");
}

#[test]
fn a_recipe_whose_second_run_fails_fails_its_test() {
    let place = Place::empty();
    place.write("r.yaml", fixture("faults/second-run-fails.yaml"));
    place
        .run("recipes test r.yaml")
        .exits(1)
        .says("a second run fails");
}

#[test]
fn a_search_goes_past_closed_secrets_and_counts_them() {
    let place = Place::with("drifted.json");
    let ran = place
        .run(
            "apply s.json --type '*' -e 'replace: {path: $..*, pattern: roles/editor$, with: \
             roles/viewer}' --json",
        )
        .ok();
    assert!(
        ran.json()["closed_secrets"].as_u64().unwrap() > 0
            && place.read("s.json").contains("roles/viewer")
    );
    place
        .run("apply s.json -t shop-dev -e 'uppercase: $.outputs.dbPassword'")
        .refuses("no passphrase is set");
}

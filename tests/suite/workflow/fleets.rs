//! Many stacks: finding them, holding a run to its review, and the report of them all.

use serde_json::{Value, json};

use crate::common::scripted::backend;
use crate::common::stacks::{simple, with_provider};
use crate::common::{Place, named, parse};
use crate::workflow::once::GROW;

const APPLY: &str = "apply --recursive -r grow.yaml";
const STACKS: [(&str, &str); 4] = [
    ("apps/web", "dev"),
    ("apps/web", "prod"),
    ("net", "dev"),
    ("net", "prod"),
];

fn state_of(project: &str, stack: &str) -> String {
    with_provider([simple("a", json!({"marks": ""}))])
        .replace("dev", stack)
        .replace("shop", project)
}

fn add_project(place: &Place, folder: &str, name: &str) {
    place.write(
        &format!("{folder}/Pulumi.yaml"),
        format!("name: {name}\nruntime: go\n"),
    );
    place.write(&format!("{folder}/backend/url"), "s3://one");
    place.write(&format!("{folder}/backend/version"), "v3.277.0");
    place.write(
        &format!("{folder}/backend/listing"),
        r#"[{"name": "dev"}, {"name": "prod"}]"#,
    );
    for stack in ["dev", "prod"] {
        place.write(
            &format!("{folder}/backend/{stack}.json"),
            state_of(name, stack),
        );
    }
}

fn fleet() -> Place {
    let place = backend("");
    std::fs::remove_file(place.path("Pulumi.yaml")).unwrap();
    add_project(&place, "apps/web", "web");
    add_project(&place, "net", "net");
    place.write("grow.yaml", GROW);
    place
}

fn marks(place: &Place) -> Vec<Value> {
    let of = |(folder, stack)| {
        named(&place.json(&format!("{folder}/backend/{stack}.json")), "a")["inputs"]["marks"]
            .clone()
    };
    STACKS.map(of).to_vec()
}

fn key_of_each(place: &Place, line: &str, key: &str) -> Vec<String> {
    let reports = place.run(&format!("{line} --json")).ok().out;
    reports
        .lines()
        .map(|report| parse(report)[key].as_str().unwrap().to_owned())
        .collect()
}

fn plan(place: &Place, line: &str) -> String {
    let mut hashes = key_of_each(place, &format!("{line} --dry-run"), "plan");
    hashes.dedup();
    assert_eq!(hashes.len(), 1);
    hashes.remove(0)
}

#[test]
fn projects_are_found_below_a_folder_and_stacks_by_glob() {
    let place = fleet();
    add_project(&place, "net/node_modules/example", "example");
    add_project(&place, ".cache/copy", "net");
    let found = |arguments: &str| key_of_each(&place, &format!("check {arguments}"), "state");
    assert_eq!(
        found("--recursive"),
        STACKS.map(|(folder, stack)| format!("stack {stack} in {folder}"))
    );
    assert_eq!(
        found("--recursive --stack 'p*'"),
        ["stack prod in apps/web", "stack prod in net"]
    );
    assert_eq!(
        found("--recursive -C apps --stack dev"),
        ["stack dev in apps/web"]
    );
    assert_eq!(
        found("--recursive apps --stack dev"),
        ["stack dev in apps/web"]
    );
    assert_eq!(
        found("-C net --stack '*' --stack 'd??'"),
        ["stack dev", "stack prod"]
    );
    place
        .run("check --recursive --stack 'stage*'")
        .refuses("no stack matches `stage*`");
    place
        .run("check --recursive -C bin")
        .refuses("no Pulumi.yaml in or below bin");

    add_project(&place, "old-net", "net");
    place
        .run(&format!("{APPLY} --yes"))
        .refuses("hold the same project");
    assert_eq!(marks(&place), [""; 4]);
}

#[test]
fn a_project_that_cannot_be_listed_stops_no_other() {
    let place = fleet();
    std::fs::remove_file(place.path("apps/web/backend/listing")).unwrap();
    for narrowed in ["", "--stack prod"] {
        place
            .run(&format!("check --recursive {narrowed}"))
            .refuses("the bucket cannot be listed")
            .says("in apps/web")
            .says("stack prod in net");
    }
    place
        .run(&format!("{APPLY} --yes"))
        .exits(3)
        .says("stack * in apps/web");
    assert_eq!(marks(&place), ["", "", "x", "x"]);
}

#[test]
fn the_hash_covers_states_recipes_parameters_and_selection() {
    let place = fleet();
    let recipe = GROW
        .replace("rules:", "params: [mark]\nrules:")
        .replace("with: x", "with: \"${mark}\"");
    place.write("grow.yaml", &recipe);
    let line = format!("{APPLY} --set mark=x");
    let reviewed = plan(&place, &line);
    let refuses = |line: &str| {
        place
            .run(&format!("{line} --yes --expect-plan {reviewed}"))
            .refuses("not the plan that was reviewed");
        assert_eq!(marks(&place), [""; 4], "{line}");
    };
    refuses(&format!("{APPLY} --set mark=y"));
    refuses(&format!("{line} -t a"));
    refuses(&format!("{line} --stack dev"));
    place.write("grow.yaml", recipe.replace("\"^\"", "\"$\""));
    refuses(&line);
    place.write("grow.yaml", recipe.replace('\n', "\r\n"));
    let state = state_of("net", "prod");
    place.write(
        "net/backend/prod.json",
        state.replace("\"id\": \"a\"", "\"id\": \"b\""),
    );
    refuses(&line);

    place.write(
        "net/backend/prod.json",
        state.replace("2026-01-01", "2026-02-02"),
    );
    place
        .run(&format!("{line} --yes --expect-plan {reviewed}"))
        .ok();
    assert_eq!(marks(&place), ["x"; 4]);
}

#[test]
fn a_secret_parameter_counts_and_is_salted_with_the_state() {
    let place = Place::holding(state_of("shop", "dev"));
    let line = "apply s.json -t a -e 'set: {path: $.inputs.marks, value: \"${value}\"}' \
                --set-file value=value";
    place.write("value", "one");
    let reviewed = plan(&place, line);
    place.write("value", "two");
    place
        .run(&format!("{line} --expect-plan {reviewed}"))
        .refuses("not the plan that was reviewed");
    place.write("value", "one");
    place.run(&format!("{line} --expect-plan {reviewed}")).ok();
}

#[test]
fn a_state_that_cannot_be_read_stops_a_reviewed_run_before_any_write() {
    let place = fleet();
    let reviewed = plan(&place, APPLY);
    place.write("net/backend/prod.json", "{");
    place
        .run(&format!("{APPLY} --yes --expect-plan {reviewed}"))
        .refuses("another state failed");
    place.write("net/backend/prod.json", state_of("net", "prod"));
    assert_eq!(marks(&place), [""; 4]);
}

#[test]
fn the_hash_holds_on_a_rerun_by_the_journal_or_by_the_tags() {
    for once in ["", "--once"] {
        let place = fleet();
        let line = format!("{APPLY} {once}");
        let reviewed = format!("{line} --yes --expect-plan {}", plan(&place, &line));
        place.write("net/backend/dev.locked", "");
        place
            .run(&reviewed)
            .exits(3)
            .says("run the same command again");
        assert_eq!(marks(&place), ["x", "x", "", "x"]);

        std::fs::remove_file(place.path("net/backend/dev.locked")).unwrap();
        if !once.is_empty() {
            for folder in ["apps/web", "net"] {
                std::fs::remove_dir_all(place.path(&format!("{folder}/.stackmend"))).unwrap();
            }
        }
        assert_eq!(
            place
                .run(&reviewed)
                .ok()
                .out
                .matches("done already")
                .count(),
            3
        );
        assert_eq!(
            place
                .run(&reviewed)
                .ok()
                .out
                .matches("done already")
                .count(),
            4
        );
        assert_eq!(marks(&place), ["x"; 4]);
    }
}

#[test]
fn a_reviewed_file_is_edited_once_however_often_the_run_is_repeated() {
    let place = Place::holding(state_of("shop", "dev"));
    place.write("grow.yaml", GROW);
    let line = "apply s.json -r grow.yaml";
    let reviewed = format!("{line} --expect-plan {}", plan(&place, line));
    for says in ["Wrote s.json", "Done already"] {
        place.run(&reviewed).ok().says(says);
    }
    place.run("undo s.json").ok();
    place.run(&reviewed).ok().says("Wrote s.json");
    assert_eq!(named(&place.json("s.json"), "a")["inputs"]["marks"], "x");
}

#[test]
fn the_report_opens_with_the_table_and_shows_an_identical_change_once() {
    let place = fleet();
    place.write(
        "net/backend/prod.json",
        state_of("net", "prod").replace("\"marks\": \"\"", "\"marks\": \"own\""),
    );
    let report = place
        .run(&format!(
            "{APPLY} -e '{{match: {{name: default}}, steps: [rename: main]}}' --dry-run"
        ))
        .ok()
        .out;
    assert!(
        report.starts_with("Summary of 4 states\n  stack dev in apps/web"),
        "{report}"
    );
    for once in [
        "In all 4 states",
        "::main",
        "In all but stack prod in net",
        "\"\" => \"x\"",
        "\"own\" => \"xown\"",
        "--expect-plan",
    ] {
        assert_eq!(report.matches(once).count(), 1, "{once}:\n{report}");
    }
}

#[test]
fn a_long_report_is_cut_to_fit_a_comment_and_keeps_its_table_and_hash() {
    let place = Place::empty();
    let mut line =
        "apply --type a:b:C -e 'uppercase: $.inputs.name' --dry-run --format markdown".to_owned();
    for file in 0..40 {
        let resources = (0..40).map(|at| {
            simple(
                &format!("r{at}"),
                json!({"name": format!("name-{file}-{at}")}),
            )
        });
        place.write(&format!("{file}.json"), with_provider(resources));
        line += &format!(" {file}.json");
    }
    let report = place
        .run(&line)
        .ok()
        .says("| 39.json | 40 changes to 40 resources |")
        .says("not the whole report")
        .says("--expect-plan")
        .out;
    assert!((50_000..65_536).contains(&report.len()), "{}", report.len());
    assert!(report.matches("```").count().is_multiple_of(2));
}

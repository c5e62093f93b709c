//! Writing recipes: the commands, load-time errors, and parameters as data.

use serde_json::json;

use crate::common::*;

fn recipe(rest: &str) -> String {
    format!("version: 1\nname: mine\n{rest}\n")
}

#[test]
fn the_starter_runs_and_a_failing_case_shows_a_diff() {
    let place = Place::with("drifted.json");
    place.run("recipes new mine").ok();
    place.run("recipes new mine").refuses("exists already");
    place
        .run("recipes test mine.yaml")
        .ok()
        .says("2 cases passed");
    place
        .run("apply s.json -r mine.yaml")
        .ok()
        .says("no resource matched");
    place.write(
        "mine.yaml",
        place.read("mine.yaml") + "needs-target: true\n",
    );
    place.run("recipes test mine.yaml").ok();
    place
        .run("apply s.json -r mine")
        .refuses("Did you mean `mine.yaml`?");
    place.write(
        "mine.yaml",
        place.read("mine.yaml").replace(
            "after: {outputs: {newField: a}}",
            "after: {outputs: {newField: b}}",
        ),
    );
    place
        .run("recipes test mine.yaml")
        .exits(1)
        .says("outputs.newField")
        .says("- expected \"b\"")
        .says("+ got      \"a\"");
}

#[test]
fn the_catalog_is_searched_by_provider_and_by_error_message() {
    let first = |words: &str| {
        Place::empty()
            .run(&format!("recipes list '{words}' --json"))
            .ok()
            .json()["recipes"][0]["name"]
            .clone()
    };
    assert_eq!(first("cloudflare"), "cloudflare-list-items");
    assert_eq!(
        first("error: exec plugin: invalid apiVersion \"client.authentication.k8s.io/v1alpha1\""),
        "kubeconfig-auth-version"
    );
    assert_eq!(
        first(
            "snapshot integrity failure; refusing to use it: child resource refers to missing \
             parent"
        ),
        "fix-integrity"
    );
    assert_eq!(first("zzzz"), json!(null));
    Place::empty()
        .run("recipes show set-provider-version")
        .ok()
        .says("Parameter `package`")
        .says("provider-version: \"${to}\"");
    assert_eq!(
        Place::empty().run("recipes schema").ok().json()["required"],
        json!(["version", "name", "rules"])
    );
}

#[test]
fn what_can_be_known_at_load_is_refused_with_its_line() {
    let steps = |step: &str| format!("rules:\n  - steps:\n      - {step}");
    let filter =
        |test: &str| format!("rules:\n  - match: {{where: \"{test}\"}}\n    steps: [remove: $.a]");
    for (text, cause) in [
        (
            format!("sumary: x\n{}", steps("remove: $.a")),
            "Did you mean `summary`?",
        ),
        (steps("upercase: $.a"), "Did you mean `uppercase`?"),
        (steps("remove: inputs.a"), "Write `$.inputs.a`"),
        (steps("set: {path: $.a}"), "`value` is missing"),
        (steps("set: {path: $.urn, value: x}"), "`rename`"),
        (
            steps("set: {path: $.a, value: '[secret]'}"),
            "must not enter a state",
        ),
        (
            steps("set: {path: $.a, value: '${v}'}"),
            "`v` is not a parameter",
        ),
        (
            format!("params: [v]\n{}", steps("remove: $.a")),
            "never used",
        ),
        (
            steps("replace: {path: $.a, pattern: '(', with: x}"),
            "regular expression",
        ),
        (
            steps("replace: {path: $.a, pattern: '(a)', with: $1b}"),
            "no group `1b`",
        ),
        (filter("!match(@.a, '(')"), "regular expression"),
        (filter("count(@.a[*]) == 0"), "length(@.a) == 0"),
        (filter("@[?@ == 1]"), "never matches"),
        (filter("in(@.a, @.b)"), "unknown"),
        ("rules: [\n".to_owned(), "not valid YAML"),
    ] {
        let place = Place::empty();
        place.write("r.yaml", recipe(&text));
        place
            .run("recipes test r.yaml")
            .refuses(cause)
            .says("r.yaml, line ");
    }
}

#[test]
fn a_parameter_is_data_wherever_it_stands() {
    let place = Place::with("drifted.json");
    let rule = r#"{match: {name: assets, where: "@.inputs.name != '${v}'"}, steps: [{set: {path: "$.inputs['${v}']", value: "${v}"}}]}"#;
    place.write("r.yaml", recipe(&format!("params: [v]\nrules: [{rule}]")));
    for value in ["x' || '1' == '1", "a']['b", "${v}", "*", "\"\\"] {
        let state = place
            .run(&format!(
                "apply s.json -r r.yaml --set {} -o - --expect 1",
                shlex::try_quote(&format!("v={value}")).unwrap()
            ))
            .ok()
            .json();
        assert_eq!(named(&state, "assets")["inputs"][value], value);
    }
}

#[test]
fn a_run_is_all_or_nothing() {
    let place = Place::with("drifted.json");
    place
        .run(
            "apply s.json -t assets -e 'remove: $.inputs.name' -e 'unwrap: \
             $.inputs.customPlacementConfig.dataLocations'",
        )
        .refuses("would lose data");
    assert_eq!(place.read("s.json"), fixture("drifted.json"));
}

#[test]
fn a_teams_folder_runs_in_name_order_and_takes_part_in_check() {
    let place = Place::with("healthy.json");
    let replace = |name: &str, from: &str, to: &str| {
        format!(
            "version: 1\nname: {name}\nrules: [{{match: {{name: assets}}, steps: [replace: \
             {{path: $.inputs.location, pattern: {from}, with: {to}}}]}}]"
        )
    };
    place.write("team/2.yaml", replace("second", "EU", "US"));
    place.write("team/1.yml", replace("first", "AU", "EU"));
    assert_eq!(
        place
            .run("check s.json -r team --json")
            .ok()
            .findings("recipe"),
        ["first"]
    );
    place
        .run("check s.json -r team")
        .says("stackmend apply s.json -r team/1.yml");
    assert_eq!(
        named(
            &place.run("apply s.json -r team -o -").ok().json(),
            "assets"
        )["inputs"]["location"],
        "US"
    );
}

#[test]
fn version_guards_say_what_they_could_not_check() {
    let unknown = Place::holding(
        fixture("drifted-show-secrets.json").replace("\"version\": \"0.32.0\"", "\"other\": \"x\""),
    );
    unknown
        .run("apply s.json -r strip-fingerprint-inputs --expect 1")
        .ok()
        .says("was not checked");
    let fixed = Place::holding(fixture("drifted.json").replace("6.67.1", "7.29.0"));
    fixed
        .run("apply s.json -r match-location-case --expect 1")
        .ok()
        .says("fixed in provider version 7.29.0");
}

#[test]
fn advice_names_the_keys_and_versions_with_which_it_works() {
    let shown = |name: &str| Place::empty().run(&format!("recipes show {name}")).ok();
    shown("forget-secrets").says("`secretsprovider`");
    shown("azuread-password-ids").says("azuread 2.3.0");

    let catalog =
        std::fs::read_to_string(std::path::Path::new(ROOT).join("docs/catalog.md")).unwrap();
    let advised: Vec<&str> = catalog
        .lines()
        .filter(|line| line.contains("--run-program"))
        .collect();
    assert!(!advised.is_empty());
    for line in advised {
        let since = if line.contains("up --refresh") {
            "3.172.0"
        } else {
            "3.169.0"
        };
        assert!(line.contains(since), "{line}");
    }
}

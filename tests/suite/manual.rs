//! The README's commands and the manual's examples, run as they are written.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(name))
        .unwrap()
        .replace('\r', "")
}

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn checkout() -> Place {
    let place = Place::empty();
    copy_folder(&Path::new(ROOT).join("fixtures"), &place.path("fixtures"));
    place
}

#[cfg(unix)]
#[test]
fn the_readmes_commands_work() {
    let place = crate::common::scripted::backend(&fixture("drifted.json")).unlocked();
    copy_folder(&Path::new(ROOT).join("fixtures"), &place.path("fixtures"));
    place.write("state.json", fixture("drifted.json"));
    place.write("preview.json", fixture("preview.json"));
    let readme = page("README.md");
    let lines = blocks(&readme, "sh").into_iter().flat_map(str::lines);
    let own: Vec<&str> = lines
        .filter_map(|line| {
            line.strip_prefix("stackmend ")
                .or(line.strip_prefix("cargo run -- "))
        })
        .collect();
    assert!(own.len() >= 6);
    // `repair` needs a terminal, and a rehearsal the real Pulumi; each has tests of its own.
    for line in own
        .into_iter()
        .filter(|line| !line.starts_with("repair") && !line.contains("--rehearse"))
    {
        place.run(line).ok();
    }
    assert_ne!(
        place.read("fixed.json"),
        fixture("drifted-show-secrets.json")
    );
    assert_eq!(place.read("state.json"), fixture("drifted.json"));
}

#[test]
fn the_tutorials_recipe_passes_its_cases() {
    let place = checkout();
    place.write("r.yaml", blocks(&page("docs/tutorial.md"), "yaml")[0]);
    place.run("recipes test r.yaml").ok().says("2 cases passed");
}

/// The rows of the tables in `docs/recipes.md` that have a step, `inputs` before it, and `inputs` after it.
#[test]
fn each_example_of_a_property_step_does_what_it_shows() {
    let manual = page("docs/recipes.md");
    let rows = manual.lines().filter_map(|line| {
        let cells: Vec<&str> = line.strip_prefix("| `")?.split("` | `").collect();
        let [step, before, rest] = cells[..] else {
            return None;
        };
        Some((step, parse(before), parse(rest.split('`').next()?)))
    });
    let rows: Vec<(&str, Value, Value)> = rows.collect();
    assert!(rows.len() >= 16);
    for (step, before, after) in rows {
        let place = Place::holding(stacks::export([
            json!({"urn": format!("{}a:b:C::x", stacks::PREFIX), "type": "a:b:C", "inputs": before}),
        ]));
        let edit = format!("apply s.json -t x -e {}", shlex::try_quote(step).unwrap());
        place.run(&edit).ok();
        let shown = place.run("show s.json x --json").ok().json();
        assert_eq!(shown["resources"][0]["state"]["inputs"], after, "{step}");
        place.run(&format!("{edit} --expect-no-changes")).ok();
    }
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let place = Place::empty();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        place
            .run(&format!("completions {shell}"))
            .ok()
            .says("expect-sha256");
    }
    place.run("man pages").ok();
    assert!(
        place.read("pages/stackmend-apply.1").contains("rehearse")
            && place.path("pages/stackmend-recipes-test.1").exists()
    );
}

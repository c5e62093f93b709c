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
    let readme = page("README.md");
    let lines = blocks(&readme, "sh").into_iter().flat_map(str::lines);
    let own: Vec<&str> = lines
        .filter_map(|line| {
            line.strip_prefix("stackmend ")
                .or(line.strip_prefix("cargo run -- "))
        })
        .collect();
    assert!(own.len() >= 6);

    let place = crate::cli::guide::scene("lost");
    copy_folder(&Path::new(ROOT).join("fixtures"), &place.path("fixtures"));
    place.write("backend/dev.json", fixture("drifted.json"));
    place.run("apply -r match-location-case --yes").ok();
    for line in own {
        let ran = place.run(line);
        // With no terminal, a command that would ask gets as far as its question.
        if ran.code != 0 && ran.err.contains("terminal") && !line.starts_with("repair") {
            place.run(&line.replacen(' ', " --yes ", 1)).ok();
        } else if line.contains("--upgrade") {
            ran.says("is not installed");
        } else if line.contains("--destroy") {
            ran.exits(1).says("blocked: protected");
        } else if line.contains("--gate") {
            ran.exits(1).says("stopped");
        } else if !line.starts_with("repair") {
            ran.ok();
        }
    }
    assert_ne!(
        place.read("fixed.json"),
        fixture("drifted-show-secrets.json")
    );
}

#[test]
fn the_manuals_recipe_passes_its_cases() {
    let place = checkout();
    place.write("r.yaml", blocks(&page("docs/recipes.md"), "yaml")[0]);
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

#[test]
fn each_link_between_the_pages_leads_to_a_file_and_a_heading() {
    let docs = crate::common::files_under(&Path::new(ROOT).join("docs"));
    let top =
        ["README.md", "CONTRIBUTING.md", "SECURITY.md"].map(|name| Path::new(ROOT).join(name));
    let anchor = |heading: &str| -> String {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words
            .chars()
            .filter(|c| c.is_alphanumeric() || *c == '-')
            .collect()
    };
    let mut followed = 0;
    for file in docs.iter().chain(&top) {
        let text = std::fs::read_to_string(file).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() {
                file.clone()
            } else {
                file.with_file_name(name)
            };
            let target =
                std::fs::read_to_string(target).unwrap_or_else(|_| panic!("{file:?}: {link}"));
            let mut headings = target.lines().filter(|line| line.starts_with('#'));
            assert!(
                heading.is_empty() || headings.any(|line| anchor(line) == heading),
                "{file:?}: {link}"
            );
            followed += 1;
        }
    }
    assert!(followed > 100);
}

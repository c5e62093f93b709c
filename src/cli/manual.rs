//! Keeps the manual true: makes its generated pages, and holds the others to the code.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::check::codes::ALL;
use crate::cli::root::{JOBS, command};
use crate::recipe::Recipe;
use crate::recipe::about::Evidence;
use crate::recipe::embedded::EMBEDDED;
use crate::recipe::format::{RECIPE, RULE};

fn page(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(name)
}

fn is_current(name: &str, text: &str) {
    if std::env::var_os("STACKMEND_WRITE_DOCS").is_some() {
        std::fs::write(page(name), text).unwrap();
    }
    assert!(
        std::fs::read_to_string(page(name))
            .unwrap()
            .replace('\r', "")
            == text,
        "docs/{name} is out of date: run `make docs`"
    );
}

/// What the tests run a recipe against. One that claims a real provider must be in the lab's.
fn run_on(recipe: &Recipe) -> &'static str {
    let is_in = |folder: &str| {
        let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
            .unwrap()
            .flatten();
        files
            .filter_map(|file| std::fs::read_to_string(file.path()).ok())
            .any(|text| text.contains(&recipe.name))
    };
    if recipe.about.evidence == Some(Evidence::Provider) {
        assert!(is_in("tests/lab"), "{}", recipe.name);
        "a real provider"
    } else if is_in("tests/e2e") {
        "the stand-in"
    } else {
        "its own cases only"
    }
}

#[test]
fn the_findings_page_is_current() {
    let mut text = "# Findings\n\n<!-- Made from src/check/codes.rs by `make docs`. -->\n\nAn \
                    **error** means that import rejects the file or that it loses data. A \
                    **warning** means that import takes it\nbut it is wrong. A **note** is \
                    advice. A preview's finding is a warning where its step replaces or deletes. The [certainty](guide.md#what-repair-does) here is the usual one: \
                    more evidence raises it, and less lowers it.\n"
        .to_owned();
    let start = |name: &str| ALL.iter().position(|code| code.name == name).unwrap();
    let (of_previews, of_errors) = (start("known-symptom"), start("known-error"));
    let (of_answers, of_upgrades) = (start("entry-rejected"), start("upgrade-rejects-setting"));
    for (title, codes) in [
        ("In a state", &ALL[..of_previews]),
        ("In a preview", &ALL[of_previews..of_errors]),
        ("In an error", &ALL[of_errors..of_answers]),
        ("From a provider", &ALL[of_answers..of_upgrades]),
        (
            "In a forecast, where an error stands in the way of the upgrade",
            &ALL[of_upgrades..],
        ),
    ] {
        write!(
            text,
            "\n## {title}\n\n| Code | Severity | Certainty | When, and what follows | What to do \
             |\n|---|---|---|---|---|\n"
        )
        .unwrap();
        for code in codes {
            let recipe = code
                .recipe
                .map(|name| format!(" Recipe: [`{name}`](catalog.md#{name})."))
                .unwrap_or_default();
            let consequence = if title == "In a state" {
                code.consequence
            } else {
                ""
            };
            let when = format!("{} {consequence}", code.meaning);
            writeln!(
                text,
                "| `{}` | {} | {} | {} | {}{recipe} |",
                code.name,
                code.severity.name(),
                code.support.certainty().name(),
                when.trim(),
                code.hint
            )
            .unwrap();
        }
    }
    is_current("findings.md", &text);
}

#[test]
fn the_catalog_page_is_current() {
    let mut text = "# Built-in recipes\n\n<!-- Made from recipes/ by `make docs`. \
                    -->\n\n**Evidence** is `inferred` from reports, read in the `source` of \
                    Pulumi or the provider, or shown on a real `provider`.\n**Run on** says what \
                    the tests run it against. The real AWS and Google providers there are \
                    Terraform's, through\nPulumi's general bridge and on mock clouds, not \
                    pulumi-aws and pulumi-gcp. So preview after the import, or use\n`--rehearse`. \
                    `stackmend recipes show NAME` also prints the rules.\n\n| Recipe | For | \
                    Safety | Evidence | Run on | Summary |\n|---|---|---|---|---|---|\n"
        .to_owned();
    let mut sections = String::new();
    for embedded in EMBEDDED {
        let recipe = embedded.load().unwrap();
        let name = embedded.name;
        let about = &recipe.about;
        writeln!(
            text,
            "| [`{name}`](#{name}) | {} | {} | {} | {} | {} |",
            embedded.group,
            about.safety.name(),
            about.evidence.unwrap().name(),
            run_on(&recipe),
            about.summary
        )
        .unwrap();
        write!(
            sections,
            "\n## {name}\n\n{}\n\n",
            about.description.replace('\n', "\n\n")
        )
        .unwrap();
        for param in recipe.params.iter() {
            writeln!(
                sections,
                "- **`--set {}=`** {}",
                param.name, param.description
            )
            .unwrap();
        }
        let target = if about.needs_target {
            "`-t`, `--type` or `--id`."
        } else {
            ""
        };
        let references = about
            .references
            .iter()
            .map(|link| format!("<{link}>"))
            .collect::<Vec<_>>()
            .join(", ");
        let facts = [
            ("Needs", target),
            ("Risk", &about.risk),
            ("Advice", &about.advice),
            ("See", &references),
        ];
        for (label, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
            writeln!(sections, "- **{label}:** {fact}").unwrap();
        }
    }
    is_current("catalog.md", &(text + &sections));
}

#[test]
fn the_reference_is_current_and_every_command_has_an_example() {
    let mut text = "# Command reference\n\n<!-- Made from each command's --help by `make docs`. \
                    -->\n\n[Commands](commands.md) has what they share: states, exit codes, the \
                    environment and JSON.\n"
        .to_owned();
    let mut root = command().term_width(100);
    root.build();
    let mut sections = String::new();
    text += "\n| Job | Commands |\n|---|---|\n";
    for (job, names) in JOBS {
        let links: Vec<String> = names
            .iter()
            .map(|name| format!("[`{name}`](#{name})"))
            .collect();
        writeln!(text, "| {job} | {} |", links.join(", ")).unwrap();
        for name in names {
            describe(&mut sections, name, root.find_subcommand_mut(name).unwrap());
        }
    }
    is_current("reference.md", &(text + &sections));
}

fn describe(page: &mut String, name: &str, command: &mut clap::Command) {
    assert!(
        command
            .get_after_help()
            .is_some_and(|help| help.to_string().contains("Example")),
        "{name}"
    );
    let help = command.render_help().to_string();
    let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
    write!(page, "\n## {name}\n\n```text\n{}\n```\n", lines.join("\n")).unwrap();
    for part in command
        .get_subcommands_mut()
        .filter(|part| part.get_name() != "help")
    {
        describe(page, &format!("{name} {}", part.get_name()), part);
    }
}

#[test]
fn the_help_lists_each_command_under_one_job() {
    command().debug_assert();
    let mut listed: Vec<&str> = JOBS
        .iter()
        .flat_map(|(_, names)| names.iter().copied())
        .collect();
    let root = command();
    let mut all: Vec<&str> = root
        .get_subcommands()
        .map(clap::Command::get_name)
        .collect();
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);
}

#[test]
fn every_key_and_step_of_a_recipe_is_in_the_manual() {
    let manual = std::fs::read_to_string(page("recipes.md")).unwrap();
    for key in RECIPE
        .iter()
        .chain(RULE)
        .chain(&crate::recipe::step::keys())
    {
        assert!(
            manual.contains(&format!("`{}`", key.name))
                || manual.contains(&format!("`{}:", key.name)),
            "{}",
            key.name
        );
    }
}

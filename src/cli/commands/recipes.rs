//! `stackmend recipes`.

use serde_json::json;

use crate::cli::args::Output;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::recipe::describe;
use crate::cli::output::report::{Exit, Printer, Report, write};
use crate::cli::subject::argument;
use crate::error::{Error, Result};
use crate::plan::cases;
use crate::recipe::{Recipe, catalog, format};
use crate::words::count;

/// Browse the built-in recipes, and write your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stackmend recipes list cloudflare
  stackmend recipes new my-fix && stackmend recipes test my-fix.yaml")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the built-ins, or search them
    #[command(after_help = "Examples:
  stackmend recipes list gcp
  stackmend recipes list 'invalid apiVersion client.authentication.k8s.io/v1alpha1'")]
    List {
        /// A provider, or words from an error message
        words: Vec<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Explain a recipe: its symptom, risk, parameters and rules
    #[command(after_help = "Example:\n  stackmend recipes show fix-integrity")]
    Show {
        #[arg(value_name = "NAME_OR_PATH")]
        /// A built-in's name, or a recipe file
        recipe: String,
        #[command(flatten)]
        output: Output,
    },
    /// Run recipes' own test cases; with no argument, those of the built-ins
    #[command(after_help = "Example:\n  stackmend recipes test my-fix.yaml")]
    Test {
        /// A built-in's name, a recipe file, or a folder of them
        #[arg(value_name = "NAME_OR_PATH")]
        recipes: Vec<String>,
    },
    /// Write a commented starter to NAME.yaml
    #[command(after_help = "Example:\n  stackmend recipes new my-fix")]
    New {
        /// The recipe's name, perhaps behind a folder
        name: String,
    },
    /// Print the recipe format's JSON Schema, for editors
    #[command(after_help = "Example:\n  stackmend recipes schema > recipe.schema.json")]
    Schema,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        match self.command {
            Command::List { words, output } => Ok(output.printer().print(&list(&words.join(" "))?)),
            Command::Show { recipe, output } => Ok(catalog::load(&recipe)?
                .iter()
                .map(|recipe| output.printer().print(&show(recipe)))
                .max()
                .unwrap_or_default()),
            Command::Test { recipes } => test(&recipes),
            Command::New { name } => new(&name),
            Command::Schema => {
                write(false, &format!("{:#}\n", format::schema()));
                Ok(Exit::Done)
            }
        }
    }
}

fn to_json(recipe: &Recipe) -> serde_json::Value {
    let about = &recipe.about;
    let params = recipe
        .params
        .iter()
        .map(|param| json!({"name": param.name, "description": param.description, "default": param.default}));
    json!({
        "name": recipe.name, "summary": about.summary, "safety": about.safety.name(), "description": about.description,
        "risk": about.risk, "advice": about.advice, "references": about.references, "params": params.collect::<Vec<_>>(),
    })
}

fn list(words: &str) -> Result<Report> {
    let (mut report, found) = (Report::default(), catalog::search(words));
    let recipes = found
        .iter()
        .map(|embedded| embedded.load())
        .collect::<Result<Vec<_>>>()?;
    let width = recipes
        .iter()
        .map(|recipe| recipe.name.len())
        .max()
        .unwrap_or_default();
    for (at, recipe) in recipes.iter().enumerate() {
        if words.is_empty()
            && at
                .checked_sub(1)
                .is_none_or(|previous| found[previous].group != found[at].group)
        {
            report.doc.heading(found[at].group);
        }
        let label = format!("{:width$}  {:6} ", recipe.name, recipe.about.safety.name());
        report
            .doc
            .labelled(2, Tone::Note, &label, &recipe.about.summary);
    }
    report.doc.gap();
    report.doc.say(0, match recipes.len() {
        0 => "No built-in recipe matches. `stackmend check --preview FILE` explains a preview, and `stackmend recipes new NAME` starts a recipe.",
        _ => "`stackmend recipes show NAME` explains one.",
    });
    report.set("recipes", &recipes.iter().map(to_json).collect::<Vec<_>>());
    Ok(report)
}

fn show(recipe: &Recipe) -> Report {
    let mut report = Report::default();
    describe(&mut report.doc, recipe);
    report.doc.gap();
    let text = recipe.node.source_text();
    let from_rules = text
        .lines()
        .skip_while(|line| !line.starts_with("rules:"))
        .enumerate();
    let rules = from_rules
        .take_while(|(at, line)| *at == 0 || !line.starts_with(|c: char| c.is_alphabetic()));
    rules.for_each(|(_, line)| report.doc.line(0, [(Tone::Plain, line)]));
    report.set("recipe", &to_json(recipe));
    report.set("source", &text);
    report
}

fn test(names: &[String]) -> Result<Exit> {
    let recipes = match names {
        [] => catalog::builtins()?,
        _ => names
            .iter()
            .map(|name| catalog::load(name))
            .collect::<Result<Vec<_>>>()?
            .concat(),
    };
    let (mut doc, mut passed, mut failed) = (Doc::default(), 0, 0);
    for recipe in &recipes {
        let outcomes = cases::run(recipe);
        if outcomes.is_empty() {
            doc.line(
                0,
                [
                    (Tone::Warn, "none  ".to_owned()),
                    (Tone::Plain, format!("{}: it has no `tests`", recipe.name)),
                ],
            );
        }
        for outcome in outcomes {
            let (tone, word, counter) = if outcome.failure.is_empty() {
                (Tone::Good, "ok    ", &mut passed)
            } else {
                (Tone::Bad, "FAIL  ", &mut failed)
            };
            *counter += 1;
            doc.line(
                0,
                [
                    (tone, word.to_owned()),
                    (Tone::Plain, format!("{}: {}", recipe.name, outcome.name)),
                    (
                        Tone::Dim,
                        if outcome.acted || !outcome.failure.is_empty() {
                            ""
                        } else {
                            " (changes nothing)"
                        }
                        .to_owned(),
                    ),
                ],
            );
            outcome
                .failure
                .iter()
                .for_each(|line| doc.line(8, [(Tone::Plain, line)]));
        }
    }
    doc.gap();
    doc.labelled(
        0,
        Tone::Strong,
        "Result:",
        format!("{} passed, {failed} failed.", count(passed, "case")),
    );
    Printer::default().doc(&doc);
    Ok(if failed > 0 { Exit::Found } else { Exit::Done })
}

fn new(name: &str) -> Result<Exit> {
    let stem = name.strip_suffix(".yaml").unwrap_or(name);
    let own = stem
        .rsplit(std::path::is_separator)
        .next()
        .unwrap_or_default();
    if own.is_empty()
        || !own
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        return Err(Error::input(format!("`{own}` is not a recipe's name"))
            .hint("Use letters, digits and `-`, such as `my-fix`."));
    }
    let path = &std::path::PathBuf::from(format!("{stem}.yaml"));
    crate::store::create_new(path, &include_str!("starter.yaml").replace("NAME", own))?;
    let mut doc = Doc::default();
    doc.say(
        0,
        format!(
            "Wrote {}. Put your own type, paths and cases in it, then:",
            path.display()
        ),
    );
    doc.command(2, format!("stackmend recipes test {}", argument(path)));
    Printer::default().doc(&doc);
    Ok(Exit::Done)
}

//! `stackmend recipes`.

use std::path::PathBuf;

use serde::Serialize;

use crate::cli::args::FormatArgs;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::printer::Printer;
use crate::cli::output::recipe::describe;
use crate::cli::output::view::{Exit, View};
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::cases;
use crate::recipe::about::Evidence;
use crate::recipe::params::Param;
use crate::recipe::schema::schema;
use crate::recipe::{Recipe, catalog};
use crate::store::create_new;
use crate::words::count;
use crate::workflow::report::{Body, Report, Subject};

/// Browse the built-in recipes, and write your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stackmend recipes list cloudflare
  stackmend recipes new my-fix && stackmend recipes test my-fix.yaml")]
pub struct Args {
    #[command(subcommand)]
    command: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// List the built-ins, or search them
    #[command(after_help = "Examples:
  stackmend recipes list gcp
  stackmend recipes list 'invalid apiVersion client.authentication.k8s.io/v1alpha1'")]
    List {
        /// A provider, or words from an error message
        words: Vec<String>,
        #[command(flatten)]
        form: FormatArgs,
    },
    /// Explain a recipe: its symptom, risk, parameters and rules
    #[command(after_help = "Example:\n  stackmend recipes show fix-integrity")]
    Show {
        #[arg(value_name = "NAME_OR_PATH")]
        /// A built-in's name, or a recipe file
        recipe: String,
        #[command(flatten)]
        form: FormatArgs,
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

#[derive(Serialize)]
struct RecipeList {
    recipes: Vec<RecipeEntry>,
    /// Whether it is the whole catalog, which is shown by group.
    #[serde(skip)]
    is_whole: bool,
}

#[derive(Serialize)]
struct ShownRecipe {
    recipe: RecipeEntry,
    source: String,
}

#[derive(Serialize)]
struct RecipeEntry {
    name: String,
    summary: String,
    safety: &'static str,
    evidence: Option<Evidence>,
    description: String,
    risk: String,
    advice: String,
    references: Vec<String>,
    params: Vec<ParamEntry>,
    #[serde(skip)]
    group: &'static str,
    #[serde(skip)]
    compiled: Recipe,
}

#[derive(Serialize)]
struct ParamEntry {
    name: String,
    description: String,
    default: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        match self.command {
            Task::List { words, form } => list(&words.join(" "), form.printer()),
            Task::Show { recipe, form } => show(&recipe, form.printer()),
            Task::Test { recipes } => test(&recipes),
            Task::New { name } => new(&name),
            Task::Schema => {
                Printer::default().write(&format!("{:#}\n", schema()));
                Ok(Exit::Done)
            }
        }
    }
}

fn list(words: &str, printer: Printer) -> Result<Exit> {
    let mut recipes = Vec::new();
    for (embedded, recipe) in catalog::search(words)? {
        recipes.push(RecipeEntry {
            group: embedded.group,
            ..RecipeEntry::of(recipe)
        });
    }
    Ok(printer.print(&Report::new(
        Subject::default(),
        RecipeList {
            recipes,
            is_whole: words.is_empty(),
        },
    )))
}

fn show(name_or_path: &str, printer: Printer) -> Result<Exit> {
    for recipe in catalog::load(name_or_path)? {
        let source = recipe.node.source_text().to_owned();
        printer.print(&Report::new(
            Subject::default(),
            ShownRecipe {
                recipe: RecipeEntry::of(recipe),
                source,
            },
        ));
    }
    Ok(Exit::Done)
}

impl RecipeEntry {
    fn of(recipe: Recipe) -> Self {
        let about = &recipe.about;
        let param = |param: &Param| ParamEntry {
            name: param.name.clone(),
            description: param.description.clone(),
            default: param.default.clone(),
        };
        Self {
            name: recipe.name.clone(),
            summary: about.summary.clone(),
            safety: about.safety.name(),
            evidence: about.evidence,
            description: about.description.clone(),
            risk: about.risk.clone(),
            advice: about.advice.clone(),
            references: about.references.clone(),
            params: recipe.params.iter().map(param).collect(),
            group: "",
            compiled: recipe,
        }
    }
}

impl Body for RecipeList {}
impl Body for ShownRecipe {}

impl View for RecipeList {
    fn closing(&self, doc: &mut Doc, _: &Subject) {
        let width = self
            .recipes
            .iter()
            .map(|recipe| recipe.name.len())
            .max()
            .unwrap_or_default();
        let mut group = "";
        for recipe in &self.recipes {
            if self.is_whole && recipe.group != group {
                group = recipe.group;
                doc.heading(group);
            }
            let label = format!(
                "{:width$}  {:6}  {:8} ",
                recipe.name,
                recipe.safety,
                recipe.evidence.map_or("", Evidence::name)
            );
            doc.labelled(2, Tone::Note, &label, &recipe.summary);
        }
        doc.gap();
        if self.recipes.is_empty() {
            doc.say(
                0,
                "No built-in recipe matches. `stackmend check STATE --log FILE` explains more \
                 errors than the recipes do, and `stackmend recipes new NAME` starts a recipe.",
            );
        } else {
            doc.say(0, "`stackmend recipes show NAME` explains one.");
        }
    }
}

impl View for ShownRecipe {
    fn closing(&self, doc: &mut Doc, _: &Subject) {
        describe(doc, &self.recipe.compiled);
        doc.gap();
        let from_rules = self
            .source
            .lines()
            .skip_while(|line| !line.starts_with("rules:"));
        for (at, line) in from_rules.enumerate() {
            let is_next_key = at > 0 && line.starts_with(char::is_alphabetic);
            if is_next_key {
                break;
            }
            doc.line(0, [(Tone::Plain, line)]);
        }
    }
}

fn test(names: &[String]) -> Result<Exit> {
    let mut recipes = if names.is_empty() {
        catalog::builtins()?
    } else {
        Vec::new()
    };
    for name in names {
        recipes.extend(catalog::load(name)?);
    }
    let mut doc = Doc::default();
    let mut passed = 0;
    let mut failed = 0;
    for recipe in &recipes {
        let results = cases::run(recipe);
        if results.is_empty() {
            doc.line(
                0,
                [
                    (Tone::Warn, "none  "),
                    (Tone::Plain, &format!("{}: it has no `tests`", recipe.name)),
                ],
            );
        }
        for result in results {
            let name = format!("{}: {}", recipe.name, result.name);
            if result.failure.is_empty() {
                passed += 1;
                let remark = if result.acted {
                    ""
                } else {
                    " (changes nothing)"
                };
                doc.line(
                    0,
                    [
                        (Tone::Good, "ok    "),
                        (Tone::Plain, &name),
                        (Tone::Dim, remark),
                    ],
                );
            } else {
                failed += 1;
                doc.line(0, [(Tone::Bad, "FAIL  "), (Tone::Plain, &name)]);
            }
            for line in &result.failure {
                doc.line(8, [(Tone::Plain, line)]);
            }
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
    let path = &PathBuf::from(format!("{stem}.yaml"));
    if path.exists() {
        return Err(crate::store::exists(path));
    }
    create_new(path, &include_str!("starter.yaml").replace("NAME", own))?;
    let mut doc = Doc::default();
    doc.say(
        0,
        format!(
            "Wrote {}. Put your own type, paths and cases in it, then:",
            path.display()
        ),
    );
    doc.command(
        2,
        &ShellCommand::stackmend("recipes").arg("test").path(path),
    );
    Printer::default().doc(&doc);
    Ok(Exit::Done)
}

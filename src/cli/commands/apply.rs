//! `stackmend apply`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use crate::cli::args::{BackupArgs, FormatArgs, LIVE, ManyArgs, SelectArgs, SourceArgs, in_order};
use crate::cli::batch::Batch;
use crate::cli::output::printer::Printer;
use crate::cli::output::view::Exit;
use crate::error::{Error, Result};
use crate::plan::Options;
use crate::recipe::params::{ParamValue, Values, read_value};
use crate::recipe::{Recipe, catalog, collect_within_limits, refuse_unused};
use crate::workflow::apply::{ApplyRequest, Mode};
use crate::workflow::destination::Place;
use crate::workflow::source::StateSource;
use crate::workflow::stage::StageOptions;

/// Run recipes or single steps, on one state or many
#[derive(clap::Args)]
#[command(
    after_help = "With no recipe and no step, -o converts a checkpoint to an export.

Examples:
  stackmend apply state.json -r strip-fingerprint-inputs --dry-run
  stackmend apply state.json -t assets -e 'rename: media' -o renamed.json
  pulumi stack export | stackmend apply - -r fix-integrity | pulumi stack import
  stackmend apply --stack dev -r match-location-case --rehearse
  stackmend apply --recursive --stack 'prod-*' -r migrations --once --dry-run"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// A built-in's name, a recipe file, or a folder of them; repeatable
    #[arg(short, long, value_name = "NAME_OR_PATH")]
    recipe: Vec<String>,
    /// One step as inline YAML, such as 'remove: $.inputs.etag'; repeatable
    #[arg(short, long, value_name = "STEP")]
    edit: Vec<String>,
    #[command(flatten)]
    select: SelectArgs,
    /// A recipe's parameter; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// A parameter read from a file, stored as a secret and never shown; repeatable
    #[arg(long, value_name = "NAME=PATH")]
    set_file: Vec<String>,
    /// Show the plan and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write here and leave the input alone; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write although errors from before the edit remain
    #[arg(long)]
    force: bool,
    /// Show secrets in the plan
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    backups: BackupArgs,
    #[command(flatten)]
    form: FormatArgs,
    /// Refuse unless exactly this many resources change
    #[arg(long, value_name = "N", help_heading = GUARDS)]
    expect: Option<usize>,
    /// Write nothing, and exit with 1 if anything would change
    #[arg(long, conflicts_with = "expect", help_heading = GUARDS)]
    expect_no_changes: bool,
    /// Refuse unless the input has this SHA-256, which a dry run prints; once for each state
    #[arg(long, value_name = "HASH", help_heading = GUARDS)]
    expect_sha256: Vec<String>,
    /// Refuse unless the states, recipes, parameters and selection are those of the dry run that printed this hash
    #[arg(long, value_name = "HASH", conflicts_with = "expect_no_changes", help_heading = GUARDS)]
    expect_plan: Option<String>,
    /// Record each recipe in the stack's tags, and skip those that are on record
    #[arg(long, conflicts_with_all = ["edit", "output"], help_heading = LIVE)]
    once: bool,
    /// Import without asking
    #[arg(short, long, help_heading = LIVE)]
    yes: bool,
    /// First preview the result in a throwaway backend, and stop if it shows new changes
    #[arg(long, help_heading = LIVE)]
    rehearse: bool,
    /// Preview before and after the import, and roll back if it brought new changes
    #[arg(long, conflicts_with = "output", help_heading = LIVE)]
    verify: bool,
    #[command(flatten)]
    many: ManyArgs,
}

const GUARDS: &str = "Guards";

/// The argument of `-r` or of `-e`.
enum Edit<'a> {
    Recipe(&'a str),
    Step(&'a str),
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let recipes = self.recipes(matches)?;
        let mut sources = self.sources.with_many(&self.many, matches)?;
        if sources.is_empty() {
            sources.push(self.sources.selected()?);
        }
        self.refuse_misuse(&sources, &recipes)?;
        let request = self.request(&recipes);
        let writes_to = |place: Place| {
            request.mode == Mode::Write
                && sources
                    .iter()
                    .any(|source| Place::of(source, self.output.as_deref()) == place)
        };
        let batch = Batch {
            context: self.backups.context(),
            printer: Printer {
                to_stderr: writes_to(Place::Pipe),
                ..self.form.printer()
            },
            request: &request,
            sources: &sources,
            jobs: self.many.jobs,
            yes: self.yes,
            verify: self.verify,
        };
        if writes_to(Place::Stack) && (!self.yes || sources.len() == 1) {
            batch.show_then_write()
        } else {
            batch.write_then_show()
        }
    }

    fn request<'a>(&'a self, recipes: &'a [Recipe]) -> ApplyRequest<'a> {
        let mode = if self.expect_no_changes {
            Mode::PlanOnly
        } else if self.dry_run {
            Mode::DryRun
        } else {
            Mode::Write
        };
        ApplyRequest {
            recipes,
            plan_options: Options {
                selection: self.select.selection(),
                show_secrets: self.show_secrets,
            },
            stage_options: StageOptions {
                output: self.output.as_deref(),
                force: self.force,
            },
            mode,
            rehearse: self.rehearse,
            expect: self.expect,
            expect_sha256: &self.expect_sha256,
            expect_plan: self.expect_plan.as_deref(),
            once: self.once,
        }
    }

    fn recipes(&self, matches: &ArgMatches) -> Result<Vec<Recipe>> {
        let values = self.values()?;
        let named = self.recipe.iter().map(|name| Edit::Recipe(name)).collect();
        let inline = self.edit.iter().map(|step| Edit::Step(step)).collect();
        let load = |edit: Edit<'_>| match edit {
            Edit::Step(step) => vec![Recipe::inline(step, &values)],
            Edit::Recipe(name) => match catalog::load(name) {
                Ok(recipes) => recipes.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            },
        };
        let edits = in_order(matches, [("recipe", named), ("edit", inline)]);
        let recipes = collect_within_limits(edits.into_iter().flat_map(load))?;
        refuse_unused(&recipes, &values)?;
        recipes.iter().map(|recipe| recipe.bind(&values)).collect()
    }

    fn values(&self) -> Result<Values> {
        let mut values = Values::new();
        for (pairs, secret) in [(&self.set, false), (&self.set_file, true)] {
            for pair in pairs {
                let Some((name, text)) = pair.split_once('=') else {
                    let form = if secret {
                        "--set-file NAME=PATH"
                    } else {
                        "--set NAME=VALUE"
                    };
                    return Err(
                        Error::input("a parameter has no `=`").hint(format!("Write `{form}`."))
                    );
                };
                let text = if secret {
                    read_value(Path::new(text))?
                } else {
                    text.to_owned()
                };
                if values
                    .insert(name.to_owned(), ParamValue { text, secret })
                    .is_some()
                {
                    return Err(
                        Error::input(format!("the parameter `{name}` is given twice"))
                            .hint("Give it once."),
                    );
                }
            }
        }
        Ok(values)
    }

    fn refuse_misuse(&self, sources: &[StateSource], recipes: &[Recipe]) -> Result<()> {
        let is_copied = self.output.is_some() || sources.iter().any(StateSource::is_stdin);

        if sources.len() > 1 && is_copied {
            return Err(
                Error::input("-o and `-` go with one state, and there are several")
                    .hint("Edit the files in place, or run once for each."),
            );
        }
        if (self.rehearse || self.verify) && sources.iter().any(|source| source.stack().is_none()) {
            return Err(Error::input("--rehearse and --verify need a live stack")
                .hint("Use `--stack NAME` in place of the file."));
        }
        if self.once {
            refuse_unrecordable(sources, recipes)?;
        }
        if recipes.is_empty() && !is_copied {
            return Err(Error::input("there is nothing to apply").hint(
                "Add `-r` before a recipe, or `-e` before a step; `stackmend check` names the \
                 recipes that apply. With `-o FILE` alone, the state is converted to an export.",
            ));
        }
        Ok(())
    }
}

fn refuse_unrecordable(sources: &[StateSource], recipes: &[Recipe]) -> Result<()> {
    if sources.iter().any(|source| source.stack().is_none()) {
        return Err(Error::input(
            "--once keeps its record in a live stack's tags, and a file has none",
        )
        .hint("Use `--stack NAME` in place of the file."));
    }
    let mut names = HashSet::new();
    match recipes.iter().find(|recipe| !names.insert(recipe.name())) {
        Some(twin) => Err(Error::input(format!(
            "--once knows a recipe by its name, and two are called `{}`",
            twin.name()
        ))
        .hint("Give each its own `name`.")),
        None => Ok(()),
    }
}

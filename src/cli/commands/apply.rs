//! `stackmend apply`.

use std::collections::HashSet;
use std::path::Path;

use clap::ArgMatches;

use crate::cli::args::{LIVE, ManyArgs, SelectArgs, SourceArgs, in_order};
use crate::cli::output::doc::Doc;
use crate::cli::output::printer::Printer;
use crate::cli::output::view::Exit;
use crate::cli::output::view::Part;
use crate::cli::output::view::exit_of;
use crate::cli::writing::WriteArgs;
use crate::command::joined;
use crate::error::{Error, Result};
use crate::interrupt::Deferral;
use crate::plan::Options;
use crate::recipe::params::{ParamValue, Values, read_value};
use crate::recipe::{Recipe, catalog, collect_within_limits, refuse_unused};
use crate::store::EditCommand;
use crate::workflow::commands::apply::{ApplyRequest, Mode};
use crate::workflow::commands::batch::Batch;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::transaction::{PlanReview, Terms};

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
    #[command(flatten)]
    write: WriteArgs,
    /// Show secrets in the plan
    #[arg(long)]
    show_secrets: bool,

    /// Refuse unless exactly this many resources change
    #[arg(long, value_name = "N", help_heading = GUARDS)]
    expect: Option<usize>,
    /// Write nothing, and exit with 1 if anything would change
    #[arg(long, conflicts_with_all = ["expect", "expect_plan", "ask"], help_heading = GUARDS)]
    expect_no_changes: bool,
    /// Refuse unless the input has this SHA-256, which a dry run prints; once for each state
    #[arg(long, value_name = "HASH", help_heading = GUARDS)]
    expect_sha256: Vec<String>,
    /// Record each recipe in the stack's tags, and skip those that are on record
    #[arg(long, conflicts_with_all = ["edit", "output"], help_heading = LIVE)]
    once: bool,
    /// With --once, record the recipes and do not run them: for a stack that was made after they were written
    #[arg(long, requires = "once", conflicts_with_all = ["expect", "expect_no_changes", "ask", "rehearse", "verify"], help_heading = LIVE)]
    mark_done: bool,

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
        let output = self.write.output.as_deref();
        let writes_to = |place: Place| {
            request.mode == Mode::Write
                && sources
                    .iter()
                    .any(|source| Place::of(source, output) == place)
        };
        let printer = Printer {
            to_stderr: writes_to(Place::Pipe),
            ..self.write.form.printer()
        };
        let batch = Batch {
            context: self.write.backups.context(),
            request: &request,
            sources: &sources,
            terms: Terms {
                jobs: self.many.jobs,
                dry_run: request.mode == Mode::DryRun,
                review: PlanReview::None,
                ..self.write.proof.terms(&self.write.terms, &self.sources)
            },
        };
        let shows_first = writes_to(Place::Stack) && (!batch.terms.yes || sources.len() == 1);
        if !shows_first && request.mode == Mode::Write && request.expect_plan.is_none() {
            // After a signal, the summary must still say which of several states were written.
            let _deferral = (sources.len() > 1).then(Deferral::start).transpose()?;
            return Ok(self.conclude(printer, &batch.one_by_one(), Part::Whole));
        }
        let (reports, carried) = batch.together(|plans| {
            if shows_first {
                printer.openings(plans);
            }
        });
        let part = if shows_first && carried.has_shown {
            Part::Closing
        } else {
            Part::Whole
        };
        Ok(self.conclude(printer, &reports, part))
    }

    fn conclude(&self, printer: Printer, reports: &[Report<EditReport>], part: Part) -> Exit {
        let worst = printer.print_all(reports, part);
        if worst < Exit::Refused || reports.iter().all(|report| report.body.written().is_none()) {
            return worst;
        }
        let untouched = reports
            .iter()
            .filter(|report| exit_of(report) == Exit::Refused);
        let arguments: Vec<String> = untouched
            .flat_map(|report| report.subject.arguments.clone())
            .collect();
        let mut doc = Doc::default();
        if self.once || self.write.proof.expect_plan.is_some() {
            doc.hint(
                0,
                "Fix what failed, then run the same command again. It skips what is done.",
            );
        } else if !arguments.is_empty() {
            doc.hint(0, "A second run could change a finished state again. Fix what failed, then run the command on just these:");
            doc.code(2, &joined(&arguments));
        }
        printer.doc(&doc);
        Exit::Partial
    }

    fn request<'a>(&'a self, recipes: &'a [Recipe]) -> ApplyRequest<'a> {
        let mode = if self.expect_no_changes {
            Mode::PlanOnly
        } else if self.write.terms.dry_run {
            Mode::DryRun
        } else {
            Mode::Write
        };
        ApplyRequest {
            recipes,
            plan_options: Options {
                selection: self.select.selection(),
                show_secrets: self.show_secrets,
                ..Options::default()
            },
            stage_options: self.write.stage_options(EditCommand::Apply),
            mode,
            expect: self.expect,
            expect_sha256: &self.expect_sha256,
            expect_plan: self.write.proof.expect_plan.as_deref(),
            once: self.once,
            mark_done: self.mark_done,
        }
    }

    fn recipes(&self, matches: &ArgMatches) -> Result<Vec<Recipe>> {
        let values = self.values()?;
        self.write.backups.context().note_values(&values);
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
        let is_copied = self.write.output.is_some() || sources.iter().any(StateSource::is_stdin);

        if sources.len() > 1 && is_copied {
            return Err(
                Error::input("-o and `-` go with one state, and there are several")
                    .hint("Edit the files in place, or run once for each."),
            );
        }
        self.write.terms.terms().admit(sources)?;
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

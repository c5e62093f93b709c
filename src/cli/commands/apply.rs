//! `stackmend apply`.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use crate::cli::args::{self, Backups, LIVE, Many, Output, Select, Sources};
use crate::cli::delivery::{self, Sink};
use crate::cli::output::changes;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::report::{Exit, Printer, Report};
use crate::cli::subject::{self, Loaded, Subject};
use crate::cli::{prompt, proof, terminal};
use crate::error::{Error, Result};
use crate::plan::{Options, Plan, plan};
use crate::recipe::params::{Given, Values, read_value};
use crate::recipe::{Recipe, catalog, refuse_unused};
use crate::words::count;

const GUARDS: &str = "Guards";

/// Run recipes or single steps on a state; with none, convert a checkpoint to an export
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stackmend apply state.json -r strip-fingerprint-inputs --dry-run
  stackmend apply state.json -t assets -e 'rename: media' -o renamed.json
  pulumi stack export | stackmend apply - -r fix-integrity | pulumi stack import
  stackmend apply --stack dev -r match-location-case --rehearse")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// A built-in's name, a recipe file, or a folder of them; repeatable
    #[arg(short, long, value_name = "NAME_OR_PATH")]
    recipe: Vec<String>,
    /// One step as inline YAML, such as 'remove: $.inputs.etag'; repeatable
    #[arg(short, long, value_name = "STEP")]
    edit: Vec<String>,
    #[command(flatten)]
    select: Select,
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
    backups: Backups,
    #[command(flatten)]
    form: Output,
    /// Refuse unless exactly this many resources change
    #[arg(long, value_name = "N", help_heading = GUARDS)]
    expect: Option<usize>,
    /// Write nothing, and exit with 1 if anything would change
    #[arg(long, conflicts_with = "expect", help_heading = GUARDS)]
    expect_no_changes: bool,
    /// Refuse unless the input has this SHA-256, which a dry run prints; once for each state
    #[arg(long, value_name = "HASH", help_heading = GUARDS)]
    expect_sha256: Vec<String>,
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
    many: Many,
}

/// A state whose plan is made, with what is still to be written.
type Staged = (Report, Option<(Loaded, Plan)>);

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let recipes = self.recipes(matches)?;
        let subjects = self.sources.with(&self.many, matches)?;
        self.refuse_misuse(&subjects, &recipes)?;
        let is_piped = !self.looks_only()
            && subjects
                .iter()
                .any(|subject| delivery::is_pipe(subject, self.output.as_deref()));
        let printer = Printer {
            to_stderr: is_piped,
            ..self.form.printer()
        };
        let stage = |subject: &Subject| {
            let mut work = None;
            (
                Report::of(subject).with(|report| {
                    self.stage(report, subject, &recipes)
                        .map(|staged| work = staged)
                }),
                work,
            )
        };
        let imports = !self.looks_only()
            && subjects
                .iter()
                .any(|subject| delivery::is_import(subject, self.output.as_deref()));
        let reports = if imports && (!self.yes || subjects.len() == 1) {
            let mut staged = terminal::each("Planning", self.many.jobs, &subjects, stage);
            self.ask(printer, &mut staged);
            terminal::each("Importing", self.many.jobs, &staged, |(report, work)| {
                self.finish(report.clone(), work.as_ref())
            })
        } else {
            terminal::each("Applying", self.many.jobs, &subjects, |subject| {
                let (report, work) = stage(subject);
                self.finish(report, work.as_ref())
            })
        };
        let worst = printer.print_all(&reports);
        if worst < Exit::Refused || !reports.iter().any(|report| report.has_written) {
            return Ok(worst);
        }
        let mut doc = Doc::default();
        doc.labelled(
            0,
            Tone::Note,
            "hint:",
            "Mend what failed, then run the same command again: it leaves the finished ones alone.",
        );
        printer.doc(&doc);
        Ok(Exit::Partial)
    }

    fn looks_only(&self) -> bool {
        self.dry_run || self.expect_no_changes
    }

    fn recipes(&self, matches: &ArgMatches) -> Result<Vec<Recipe>> {
        let mut values = Values::new();
        for (pair, secret) in self
            .set
            .iter()
            .map(|pair| (pair, false))
            .chain(self.set_file.iter().map(|pair| (pair, true)))
        {
            let form = if secret {
                "--set-file NAME=PATH"
            } else {
                "--set NAME=VALUE"
            };
            let (name, text) = pair.split_once('=').ok_or_else(|| {
                Error::input("a parameter has no `=`").hint(format!("Write `{form}`."))
            })?;
            let text = if secret {
                read_value(Path::new(text))?
            } else {
                text.to_owned()
            };
            if values
                .insert(name.to_owned(), Given { text, secret })
                .is_some()
            {
                return Err(
                    Error::input(format!("the parameter `{name}` is given twice"))
                        .hint("Give it once."),
                );
            }
        }
        let named = self.recipe.iter().map(|name| catalog::load(name)).collect();
        let inline = self
            .edit
            .iter()
            .map(|step| Recipe::inline(step, &values).map(|recipe| vec![recipe]))
            .collect();
        let recipes = args::in_order(matches, [("recipe", named), ("edit", inline)])
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .concat();
        refuse_unused(&recipes, &values)?;
        recipes.iter().map(|recipe| recipe.bind(&values)).collect()
    }

    fn refuse_misuse(&self, subjects: &[Subject], recipes: &[Recipe]) -> Result<()> {
        let is_piped = subjects
            .iter()
            .any(|subject| matches!(subject, Subject::Stdin));
        if subjects.is_empty() {
            Err(args::miscounted(0, 1))
        } else if subjects.len() > 1 && (self.output.is_some() || is_piped) {
            Err(
                Error::input("-o and `-` go with one state, and there are several")
                    .hint("Edit the files in place, or run once for each."),
            )
        } else if (self.rehearse || self.verify)
            && subjects.iter().any(|subject| subject.stack().is_none())
        {
            Err(Error::input("--rehearse and --verify need a live stack")
                .hint("Use `--stack NAME` in place of the file."))
        } else if recipes.is_empty() && self.output.is_none() && !is_piped {
            Err(Error::input("there is nothing to apply")
                .hint("Add `-r` before a recipe, or `-e` before a step; `stackmend check` names the recipes that apply. With `-o FILE` alone, the state is converted to an export."))
        } else {
            Ok(())
        }
    }

    /// Plans one state, and returns what is to be written.
    fn stage(
        &self,
        report: &mut Report,
        subject: &Subject,
        recipes: &[Recipe],
    ) -> Result<Option<(Loaded, Plan)>> {
        terminal::go_on()?;
        let store = delivery::store_ahead(subject, self.output.as_deref(), &self.backups)
            .filter(|_| !self.looks_only());
        let loaded = subject.load_with(subject::passphrase()?, store)?;
        let (output, hash) = (self.output.as_deref(), || loaded.state.input.sha256());
        report.introduce(&loaded.state);
        report.set("written", &false);
        if !self.expect_sha256.is_empty()
            && !self
                .expect_sha256
                .iter()
                .any(|expected| expected.eq_ignore_ascii_case(hash()))
        {
            return Err(Error::refused(format!(
                "{} is not the state that was reviewed: its SHA-256 is {}",
                report.name,
                hash()
            ))
            .hint("Review it again with --dry-run."));
        }
        let options = Options {
            selection: self.select.selection(),
            show_secrets: self.show_secrets,
        };
        let planned = loaded.plan(output.is_none() || self.looks_only(), |state| {
            plan(state, recipes, &options)
        })?;
        changes::report(report, &planned, None);
        let (is_changed, is_copied) = (
            !planned.changes.is_empty(),
            output.is_some() || matches!(subject, Subject::Stdin),
        );
        if self.expect_no_changes {
            report.exit = if is_changed { Exit::Found } else { Exit::Done };
            return Ok(None);
        }
        if let Some(expected) = self
            .expect
            .filter(|expected| *expected != planned.changed_resources())
        {
            return Err(Error::refused(format!(
                "--expect is {expected}, and the plan changes {}",
                count(planned.changed_resources(), "resource")
            ))
            .hint("Compare the plan with what you reviewed, and narrow it with -t."));
        }
        // A stack that was never deployed, and stays so, is no failure.
        if is_changed || is_copied || !planned.after.resources.is_empty() {
            planned.verdict.allow(self.force)?;
        }
        if let Some(stack) = loaded.subject.stack().filter(|_| is_changed) {
            if output.is_none() {
                delivery::warn_of_pending(report, &loaded.state);
            }
            if self.rehearse {
                proof::rehearse(report, stack, &loaded.state, &planned.after)?;
            }
        }
        if !delivery::is_import(subject, output) {
            delivery::warn_of_plaintext(report, &loaded.state, &planned.after);
        }
        report.doc.gap();
        if self.dry_run {
            report.doc.labelled(
                0,
                Tone::Note,
                "Dry run:",
                format!("nothing was written. To apply this to just this input, pass `--expect-sha256 {}`.", hash()),
            );
            report.set("sha256", &hash());
        } else if !is_changed && !is_copied {
            report.doc.say(0, "Nothing was written.");
        }
        Ok((!self.dry_run && (is_changed || is_copied)).then_some((loaded, planned)))
    }

    /// Shows the plans and asks once for all of them. Without consent, none is left to write.
    fn ask(&self, printer: Printer, staged: &mut [Staged]) {
        let names: Vec<String> = staged
            .iter()
            .filter(|(_, work)| work.is_some())
            .map(|(report, _)| report.name.clone())
            .collect();
        if names.is_empty() {
            return;
        }
        staged
            .iter_mut()
            .for_each(|(report, _)| printer.flush(report));
        let what = if let [only] = names.as_slice() {
            only.clone()
        } else {
            count(names.len(), "state")
        };
        if let Err(error) = prompt::consent(self.yes, &format!("Import into {what}?")) {
            for (report, _) in staged.iter_mut().filter(|(_, work)| work.is_some()) {
                report.fail(error.clone());
            }
            staged.iter_mut().for_each(|(_, work)| *work = None);
        }
    }

    fn finish(&self, report: Report, work: Option<&(Loaded, Plan)>) -> Report {
        let Some((loaded, planned)) = work else {
            return report;
        };
        report.with(|report| {
            let sink = Sink::new(loaded, self.output.as_deref(), &self.backups)?;
            let receipt = proof::write(
                report,
                &sink,
                loaded,
                &planned.after,
                &delivery::intent("apply", planned),
                self.verify,
            )?;
            sink.conclude(report, loaded, &planned.after, &receipt, &self.backups);
            report.set("sha256", &loaded.state.input.sha256());
            report.status += ", written";
            Ok(())
        })
    }
}

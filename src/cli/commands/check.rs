//! `stackmend check`.

use std::collections::HashSet;

use clap::ArgMatches;

use crate::check::finding::{Cure, Finding, Severity};
use crate::check::{check, codes};
use crate::cli::args::{self, Many, Output, Sources};
use crate::cli::evidence::{Evidence, runtime};
use crate::cli::output::doc::Tone;
use crate::cli::output::findings::{View, tally};
use crate::cli::output::report::{Exit, Report};
use crate::cli::shelf::Shelf;
use crate::cli::subject::{Loaded, Subject};
use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::plan::suggest::suggestions;
use crate::preview::Preview;
use crate::preview::diagnose::{Context, diagnose};
use crate::pulumi;
use crate::words::count;

/// List every problem in a state, and explain a preview's diffs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stackmend check state.json
  pulumi preview --json > preview.json; stackmend check state.json --preview preview.json
  stackmend check --all-stacks --strict")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    evidence: Evidence,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Show the provider settings that a preview holds
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    many: Many,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let subjects = self.sources.with(&self.many, matches)?;
        let (printer, shelf, preview) = (
            self.output.printer(),
            Shelf::with(&self.evidence.recipe)?,
            self.evidence.read()?,
        );
        match (subjects.len(), &preview) {
            (0, None) => Err(args::miscounted(0, 1)),
            (0, Some(preview)) => {
                let name = self
                    .evidence
                    .preview
                    .iter()
                    .map(|path| Subject::of_path(path).name())
                    .collect();
                let mut report = Report::default();
                report.name = name;
                self.explain(&mut report, &shelf, preview, None);
                self.conclude(&mut report);
                Ok(printer.print(&report))
            }
            (2.., Some(_)) => Err(Error::input(
                "--preview explains one stack, and there are several",
            )
            .hint("Check one at a time, or use --run-preview.")),
            _ => {
                let one = |subject: &Subject| {
                    Report::of(subject)
                        .with(|report| self.one(report, subject, &shelf, preview.as_ref()))
                };
                Ok(printer.print_all(&terminal::each("Checking", self.many.jobs, &subjects, one)))
            }
        }
    }

    fn one(
        &self,
        report: &mut Report,
        subject: &Subject,
        shelf: &Shelf,
        given: Option<&Preview>,
    ) -> Result<()> {
        let loaded = subject.load().inspect_err(|error| {
            let finding = Finding::new(&codes::UNREADABLE, &format!("{}.", error.message()));
            report.findings.push(Finding {
                hint: error.hints().join(" "),
                ..finding
            });
        })?;
        let (state, own) = (&loaded.state, self.evidence.run(&loaded.subject)?);
        let preview = given.or(own.as_ref());
        preview
            .iter()
            .try_for_each(|preview| preview.must_be_of(state))?;
        report.introduce(state);
        if let Some(form) = state.foreign_form() {
            report.doc.say(0, report.personal(&format!("This file is {form}, which import does not read. `stackmend apply STATE -o export.json` converts it.")));
        }
        let mut findings = terminal::working("Checking", || {
            [check(state), suggestions(state, &shelf.recipes)].concat()
        });
        let mut explained = Report::default();
        explained.arguments.clone_from(&report.arguments);
        preview
            .iter()
            .for_each(|preview| self.explain(&mut explained, shelf, preview, Some(&loaded)));
        // What the preview already explains for each of its resources is not said twice.
        let diagnosed = explained.findings.iter().flat_map(|finding| &finding.cures);
        let covered: HashSet<_> = diagnosed
            .flat_map(|cure| cure.targets.iter().map(move |urn| (&cure.remedy, urn)))
            .collect();
        findings.retain(|finding| {
            let is_covered = |cure: &Cure| {
                cure.targets
                    .iter()
                    .all(|urn| covered.contains(&(&cure.remedy, urn)))
            };
            finding.code != codes::RECIPE_APPLIES.name
                || !finding.cures.first().is_some_and(is_covered)
        });
        View::new(shelf, Some(state)).list(report, &findings);
        report.doc.gap();
        report.doc.0.append(&mut explained.doc.0);
        report.findings.append(&mut explained.findings);
        self.conclude(report);
        match own.filter(|preview| preview.is_void() && report.exit == Exit::Done) {
            Some(preview) => Err(Error::failed(
                "`pulumi preview` failed, so no diff was looked at",
            )
            .hint(pulumi::next_step(&preview.errors))),
            None => Ok(()),
        }
    }

    fn explain(
        &self,
        report: &mut Report,
        shelf: &Shelf,
        preview: &Preview,
        loaded: Option<&Loaded>,
    ) {
        let cwd = loaded
            .and_then(|loaded| loaded.subject.stack()?.cwd.as_deref())
            .or(self.sources.cwd());
        let runtime = runtime(
            cwd,
            &[self.evidence.preview.as_ref(), self.sources.states.first()],
        );
        let state = loaded.map(|loaded| &loaded.state);
        let context = Context {
            state,
            recipes: &shelf.recipes,
            runtime: &runtime,
            show_secrets: self.show_secrets,
        };
        let findings = terminal::working("Reading the preview", || diagnose(preview, context));
        let outcome = if preview.is_void() {
            "failed".to_owned()
        } else {
            format!("has {}", count(preview.changes().count(), "change"))
        };
        report.doc.heading(format!("The preview {outcome}"));
        View::new(shelf, state).list(report, &findings);
    }

    fn conclude(&self, report: &mut Report) {
        let fails = |finding: &Finding| {
            finding.severity == Severity::Error
                || (self.strict && finding.severity == Severity::Warning)
        };
        report.exit = if report.findings.iter().any(fails) {
            Exit::Found
        } else {
            Exit::Done
        };
        report.status = tally(&report.findings);
        let has_errors = report
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error);
        let next = match (
            has_errors,
            report
                .findings
                .iter()
                .any(|finding| !finding.cures.is_empty()),
        ) {
            (true, true) => {
                " Do not import it as it is; `stackmend repair STATE` guides you through the repairs."
            }
            (true, false) => " Do not import it as it is.",
            (false, true) => " `stackmend repair STATE` guides you through the repairs.",
            (false, false) => "",
        };
        let preview = self
            .evidence
            .preview
            .iter()
            .map(|path| format!(" --preview {}", crate::cli::subject::argument(path)))
            .collect::<String>();
        let text = report.personal(
            &format!("{}.{next}", report.status).replace("STATE`", &format!("STATE{preview}`")),
        );
        report.doc.gap();
        report.doc.labelled(
            0,
            if report.exit == Exit::Done {
                Tone::Good
            } else {
                Tone::Bad
            },
            "Result:",
            text,
        );
    }
}

//! `stackmend diff`.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{DiagnosisArgs, FormatArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::{Exit, View};
use crate::cli::output::{changes, findings};
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::recipe::registry::Registry;
use crate::words::count;
use crate::workflow::commands::diff::{Counts, DiffReport, StateDiff, diff};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;

/// Show what differs between two states, or between two previews
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend diff [OPTIONS] <OLD> <NEW>",
    after_help = "Exits with 1 if they differ.

Examples:
  stackmend diff yesterday.json state.json
  stackmend diff state.json --stack dev
  stackmend diff state.json edited.json --save-recipe fix.yaml
  stackmend diff preview-laptop.json preview-ci.json"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Show secrets in the differences
    #[arg(long)]
    show_secrets: bool,
    /// Keep the differences as a recipe with a test, which turns OLD into NEW
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    #[command(flatten)]
    form: FormatArgs,
}

/// The differences, with the name of the old side. The report's subject is the new one.
#[derive(Serialize)]
struct Diffed {
    #[serde(flatten)]
    report: DiffReport,
    #[serde(skip)]
    old_name: String,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [old, new] = self.sources.exactly(matches)?;
        let registry = Registry::with(&[])?;
        let no_diagnosis = DiagnosisArgs::default();
        let examiner = no_diagnosis.examiner(&self.sources, &registry, self.show_secrets);
        let diffed = Diffed {
            report: diff(
                context(None),
                &examiner,
                &old,
                &new,
                self.save_recipe.as_deref(),
            )?,
            old_name: old.name(),
        };
        Ok(self
            .form
            .printer()
            .print(&Report::new(Subject::of(&new), diffed)))
    }
}

impl Body for Diffed {
    fn findings(&self) -> Vec<&Finding> {
        self.report.findings()
    }

    fn changes(&self) -> &[Change] {
        self.report.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        self.report.warnings()
    }
}

impl View for Diffed {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        doc.heading(format!("From {} to {}", self.old_name, subject.name));
        let previews = match &self.report {
            DiffReport::States(diff) => return states(doc, diff),
            DiffReport::Previews(previews) => previews,
        };
        for (name, found) in [
            (&self.old_name, &previews.only_in_old),
            (&subject.name, &previews.only_in_new),
        ] {
            if !found.is_empty() {
                doc.heading(format!("Only in {name}:"));
                findings::list(doc, found);
            }
        }
        let result = match self.findings().len() {
            0 => "the previews agree.".to_owned(),
            places => format!("the previews disagree in {}.", count(places, "place")),
        };
        doc.gap();
        doc.labelled(0, Tone::Strong, "Result:", result);
    }

    fn exit(&self) -> Exit {
        if self.changes().is_empty() && self.findings().is_empty() {
            Exit::Done
        } else {
            Exit::Found
        }
    }
}

fn states(doc: &mut Doc, diff: &StateDiff) {
    doc.gap();
    changes::list(doc, &diff.changes, None);
    findings::list(doc, &diff.findings);
    let Counts {
        added,
        removed,
        renamed,
        changed,
    } = diff.counts;
    let mut result = if diff.changes.is_empty() {
        "no differences.".to_owned()
    } else {
        format!("{added} added, {removed} removed, {renamed} renamed, {changed} changed.")
    };
    if diff.reordered {
        result += " The resources stand in another order.";
    }
    doc.gap();
    doc.labelled(0, Tone::Strong, "Result:", result);
    if let Some(warning) = diff.warning() {
        doc.warning(0, &warning);
    }
    if diff.is_by_name {
        doc.warning(0, &Warning::ComparedByName);
    }
    crate::cli::output::recipe::saved(doc, diff.saved_recipe.as_deref(), &diff.of_recipe);
}

//! `stackmend list`.

use clap::ArgMatches;

use crate::cli::args::{FormatArgs, SelectArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::graph::GraphLanguage;
use crate::cli::output::printer::warn_on_stderr;
use crate::cli::output::values::size;
use crate::cli::output::view::{Exit, View, introduce};
use crate::error::Result;
use crate::state::urn::{displayed_type, provided_package};
use crate::words::at_most;
use crate::workflow::commands::inventory::Inventory;
use crate::workflow::commands::listing::{self, ListReport, ResourceRow};
use crate::workflow::report::{Body, Report, Subject};

/// Show the resources as a tree
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend list [OPTIONS] [STATE]",
    after_help = "Examples:
  stackmend list state.json
  stackmend list --stack dev --type 'gcp:storage:*' --json
  stackmend list state.json --where '@.protect == true'
  stackmend list state.json --graph dot | dot -Tsvg > stack.svg"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    select: SelectArgs,
    /// Print the graph of parents, providers and dependencies in this language
    #[arg(long, value_enum, value_name = "LANGUAGE", conflicts_with_all = ["json", "format"])]
    graph: Option<GraphLanguage>,
    #[command(flatten)]
    form: FormatArgs,
}

/// Deeper levels are drawn at this one.
const DEEPEST: usize = 24;

const WIDEST_TYPES: usize = 60;

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let report = Report::of(
            &source,
            listing::list(context(None), &source, &self.select.selection()),
        );
        let printer = self.form.printer();
        let (Some(language), Some(listed)) = (self.graph, &report.body) else {
            return Ok(printer.print(&report));
        };
        warn_on_stderr(&listed.warnings());
        printer.write(&language.draw(&listed.resources));
        Ok(Exit::Done)
    }
}

impl View for ListReport {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let mut types = branches(&self.resources);
        for (branch, row) in types.iter_mut().zip(&self.resources) {
            *branch += &displayed_type(&row.type_token);
        }
        let width = types
            .iter()
            .map(|text| text.chars().count())
            .max()
            .unwrap_or_default()
            .min(WIDEST_TYPES);
        introduce(doc, subject, &self.overview);
        doc.gap();
        for (text, row) in types.iter().zip(&self.resources) {
            let flags = if row.flags.is_empty() {
                String::new()
            } else {
                format!("  [{}]", row.flags.join(", "))
            };
            doc.line(
                0,
                [
                    (Tone::Plain, format!("{text:width$}  ")),
                    (Tone::Strong, row.name.clone()),
                    (Tone::Warn, flags),
                ],
            );
        }
        summarise(doc, &self.summary);
        for warning in self.warnings() {
            doc.gap();
            doc.warning(0, &warning);
        }
    }
}

fn summarise(doc: &mut Doc, inventory: &Inventory) {
    let types = inventory
        .types
        .iter()
        .map(|kind| format!("{} {}", kind.resources, displayed_type(&kind.type_token)));
    let providers = inventory.providers.iter().map(|provider| {
        let package = provided_package(provider.urn.type_token()).unwrap_or_default();
        let version = provider.version.as_deref().unwrap_or("of unknown version");
        format!(
            "{package} {version} ({}, for {})",
            provider.urn.name(),
            provider.resources
        )
    });
    let largest = inventory
        .largest
        .iter()
        .map(|it| format!("{} ({})", it.urn.name(), size(it.bytes as u64)));
    doc.gap();
    for (label, items) in [
        ("Types:    ", at_most(10, types)),
        ("Providers:", at_most(20, providers)),
        ("Largest:  ", largest.collect()),
    ] {
        if !items.is_empty() {
            doc.labelled(0, Tone::Strong, label, items.join(", "));
        }
    }
}

/// The lines that lead to each row of a tree.
fn branches(rows: &[ResourceRow]) -> Vec<String> {
    // Going upwards: whether a later row hangs on each level.
    let mut open = [false; DEEPEST + 1];
    let mut branches = Vec::new();
    for row in rows.iter().rev() {
        let depth = DEEPEST.min(row.depth);
        let part = |level: usize| match (level == depth, open[level]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        branches.push((1..=depth).map(part).collect());
        open[depth..].fill(false);
        open[depth] = true;
    }
    branches.reverse();
    branches
}

//! `stackmend list`.

use clap::ArgMatches;
use serde::Serialize;

use crate::cli::args::{Output, Select, Sources};
use crate::cli::output::doc::Tone;
use crate::cli::output::report::{Exit, Report};
use crate::error::Result;
use crate::state::graph::Graph;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::displayed_type;

/// Deeper levels are drawn at this one.
const DEEPEST: usize = 24;
const WIDEST_TYPES: usize = 60;

/// Show the resources as a tree
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend list [OPTIONS] <STATE>",
    after_help = "Examples:
  stackmend list state.json
  stackmend list --stack dev --type 'gcp:storage:*' --json"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    output: Output,
}

/// A resource in a JSON report.
#[derive(Serialize)]
pub struct Row<'a> {
    urn: &'a str,
    name: &'a str,
    #[serde(rename = "type")]
    token: &'a str,
    id: Option<&'a str>,
    parent: Option<&'a str>,
    pub flags: Vec<String>,
}

impl<'a> Row<'a> {
    /// `operation` is the pending operation that holds the resource, if one does.
    pub fn new(resource: &'a Resource, operation: Option<&str>) -> Self {
        let flags = [
            (resource.protect, "protected"),
            (resource.delete, "to be deleted"),
            (resource.pending_replacement, "pending replacement"),
            (resource.external, "external"),
            (resource.retain, "retained on delete"),
        ];
        let flags = flags
            .into_iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, flag)| flag.to_owned());
        Self {
            urn: resource.urn.as_str(),
            name: resource.urn.name(),
            token: &resource.token,
            id: Some(resource.id.as_str()).filter(|id| !id.is_empty()),
            parent: resource
                .link(Link::Parent)
                .map(|parent| parent.urn.as_str()),
            flags: operation
                .map(|operation| format!("pending: {operation}"))
                .into_iter()
                .chain(flags)
                .collect(),
        }
    }
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [subject] = self.sources.exactly(matches)?;
        let report = Report::of(&subject).with(|report| {
            let state = subject.load()?.state;
            let chosen = self.select.selection().resolve(&state)?;
            let all: Vec<Resource> = state.with_pending().cloned().collect();
            let tree = Graph::new(&all).tree(|at| {
                chosen
                    .as_ref()
                    .is_none_or(|chosen| chosen.contains(&all[at].serial))
            });
            let operation = |at: usize| {
                Some(
                    state
                        .pending
                        .get(at.checked_sub(state.resources.len())?)?
                        .operation
                        .as_str(),
                )
            };
            let rows: Vec<Row<'_>> = tree
                .iter()
                .map(|(at, _)| Row::new(&all[*at], operation(*at)))
                .collect();
            let types: Vec<String> = branches(&tree)
                .into_iter()
                .zip(&rows)
                .map(|(branch, row)| branch + &displayed_type(row.token))
                .collect();
            let width = types
                .iter()
                .map(|text| text.chars().count())
                .max()
                .unwrap_or_default()
                .min(WIDEST_TYPES);
            report.introduce(&state);
            report.doc.gap();
            for (text, row) in types.iter().zip(&rows) {
                let flags = if row.flags.is_empty() {
                    String::new()
                } else {
                    format!("  [{}]", row.flags.join(", "))
                };
                report.doc.line(
                    0,
                    [
                        (Tone::Plain, format!("{text:width$}  ")),
                        (Tone::Strong, row.name.to_owned()),
                        (Tone::Warn, flags),
                    ],
                );
            }
            report.set("resources", &rows);
            Ok(())
        });
        Ok(self.output.printer().print(&report))
    }
}

/// The lines that lead to each row of a tree.
fn branches(tree: &[(usize, usize)]) -> Vec<String> {
    // Going upwards: whether a later row hangs on each level.
    let mut open = [false; DEEPEST + 1];
    let branch = |(_, depth): &(usize, usize)| {
        let depth = DEEPEST.min(*depth);
        let part = |level: usize| match (level == depth, open[level]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        let branch: String = (1..=depth).map(part).collect();
        open[depth..].fill(false);
        open[depth] = true;
        branch
    };
    let mut all: Vec<String> = tree.iter().rev().map(branch).collect();
    all.reverse();
    all
}

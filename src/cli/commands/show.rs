//! `stackmend show`.

use clap::ArgMatches;
use serde::Serialize;
use serde_json::value::RawValue;

use super::list::Row;
use crate::cli::args::{Output, Sources};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::report::{Exit, Report};
use crate::cli::output::values;
use crate::error::{Error, Result};
use crate::plan::change::raw;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::mask::masked;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::select::{self, Selection};
use crate::words::{at_most, count};

/// Show one resource, its provider, and what depends on it
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend show [OPTIONS] <STATE> <TARGET>",
    after_help = "TARGET is a URN, a URN glob, or a unique name.

Examples:
  stackmend show state.json assets
  stackmend show --stack dev assets --json"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Show secrets and provider settings
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    output: Output,
}

/// One copy of the resource, in a JSON report.
#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    provider: Option<&'a str>,
    provider_version: Option<String>,
    dependents: Vec<Dependent<'a>>,
    state: Option<Box<RawValue>>,
}

#[derive(Serialize)]
struct Dependent<'a> {
    urn: &'a str,
    links: Vec<&'static str>,
}

impl Args {
    pub fn run(mut self, matches: &ArgMatches) -> Result<Exit> {
        let target = self
            .sources
            .states
            .pop()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let [subject] = self.sources.exactly(matches).map_err(|_| {
            Error::input("`show` takes one state and one resource")
                .hint("Write `stackmend show state.json NAME`; `stackmend list state.json` has the names.")
        })?;
        let report = Report::of(&subject).with(|report| {
            let loaded = subject.load()?;
            let state = self
                .show_secrets
                .then(|| loaded.revealed())
                .flatten()
                .transpose()?
                .unwrap_or(loaded.state);
            Selection {
                targets: vec![target.clone()],
                ..Selection::default()
            }
            .resolve(&state)?;
            let all: Vec<Resource> = state.with_pending().cloned().collect();
            let (graph, urn) = (Graph::new(&all), &all[select::one(&all, &target)?].urn);
            let referrers = graph.referrers(|link| link != Link::Alias);
            let copies = (0..all.len()).filter(|at| all[*at].urn == *urn);
            let shown = copies
                .map(|at| self.copy(&mut report.doc, &state, &graph, at, &referrers[at]))
                .collect::<Result<Vec<_>>>()?;
            report.set("resources", &shown);
            Ok(())
        });
        Ok(self.output.printer().print(&report))
    }

    fn copy<'a>(
        &self,
        doc: &mut Doc,
        state: &State,
        graph: &Graph<'a>,
        at: usize,
        referrers: &[(usize, Link)],
    ) -> Result<Shown<'a>> {
        let all = graph.resources;
        let operation = at
            .checked_sub(state.resources.len())
            .map(|at| state.pending[at].operation.as_str());
        let (row, tree) = (
            Row::new(&all[at], operation),
            masked(state, &all[at], self.show_secrets)?,
        );
        doc.heading(
            [all[at].urn.label()]
                .into_iter()
                .chain(row.flags.iter().cloned())
                .collect::<Vec<_>>()
                .join(", "),
        );
        for (path, value) in values::leaves(&tree) {
            doc.line(
                2,
                [
                    (Tone::Dim, format!("{path}: ")),
                    (Tone::Plain, values::whole(&value)),
                ],
            );
        }
        let provider = graph
            .target(at, Link::Provider)
            .map(|provider| &all[provider]);
        let version = provider
            .and_then(|provider| provider.own_version(&state.keys))
            .map(|version| version.to_string());
        if let Some(named) = all[at].link(Link::Provider) {
            let rest = provider.map_or("which is not in the state".to_owned(), |_| {
                format!("version {}", version.as_deref().unwrap_or("unknown"))
            });
            doc.gap();
            doc.labelled(
                0,
                Tone::Strong,
                "Provider:",
                format!("{}, {rest}", named.urn.label()),
            );
        }
        let dependent = |links: &[(usize, Link)]| {
            let mut nouns: Vec<&str> = links.iter().map(|(_, link)| link.noun()).collect();
            nouns.dedup();
            (
                all[links[0].0].urn.label(),
                Dependent {
                    urn: all[links[0].0].urn.as_str(),
                    links: nouns,
                },
            )
        };
        let dependents: Vec<(String, Dependent<'a>)> = referrers
            .chunk_by(|a, b| a.0 == b.0)
            .map(dependent)
            .collect();
        doc.gap();
        doc.labelled(
            0,
            Tone::Strong,
            "Needed by:",
            count(dependents.len(), "resource"),
        );
        let lines = dependents
            .iter()
            .map(|(label, dependent)| format!("{label}, as its {}", dependent.links.join(" and ")));
        at_most(50, lines)
            .into_iter()
            .for_each(|line| doc.line(2, [(Tone::Plain, line)]));
        Ok(Shown {
            row,
            provider: all[at]
                .link(Link::Provider)
                .map(|provider| provider.urn.as_str()),
            provider_version: version,
            dependents: dependents
                .into_iter()
                .map(|(_, dependent)| dependent)
                .collect(),
            state: raw(Some(tree.compact())),
        })
    }
}

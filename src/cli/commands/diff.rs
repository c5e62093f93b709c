//! `stackmend diff`.

use std::collections::HashSet;

use clap::ArgMatches;

use crate::check::finding::Finding;
use crate::cli::args::{Output, Sources};
use crate::cli::output::changes;
use crate::cli::output::doc::Tone;
use crate::cli::output::findings::View;
use crate::cli::output::report::{Exit, Report};
use crate::cli::shelf::Shelf;
use crate::cli::subject::{self, Subject};
use crate::cli::terminal::working;
use crate::error::{Error, Result};
use crate::plan::change::Change;
use crate::preview::Preview;
use crate::preview::diagnose::{Context, diagnose};
use crate::preview::symptoms::only_noise;
use crate::state::compare::{Delta, compare};
use crate::state::json::Difference;
use crate::state::mask::Mask;
use crate::state::resource::Serial;
use crate::state::{State, misfit};
use crate::words::count;

/// Show what differs between two states, or between two previews
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend diff [OPTIONS] <OLD> <NEW>",
    after_help = "Exits with 1 if they differ.

Examples:
  stackmend diff yesterday.json state.json
  stackmend diff state.json --stack dev
  stackmend diff preview-laptop.json preview-ci.json"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Show secrets in the differences
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    output: Output,
}

enum Side {
    State(Box<State>),
    Preview(Preview),
}

fn read(subject: &Subject) -> Result<Side> {
    if subject.stack().is_some() {
        return Ok(Side::State(Box::new(subject.load()?.state)));
    }
    let input = subject.read()?;
    match working("Reading", || subject.parse(input.clone())) {
        Ok(loaded) => Ok(Side::State(Box::new(
            subject::passphrase()?
                .into_iter()
                .fold(loaded.state, State::with_passphrase),
        ))),
        Err(error) => match Preview::from_input(&input) {
            Ok(preview) => Ok(Side::Preview(preview)),
            Err(other)
                if misfit::is_event_stream(&input.text) || misfit::is_text_display(&input.text) =>
            {
                Err(other.at(subject.name()))
            }
            Err(_) => Err(error),
        },
    }
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [old, new] = self.sources.exactly(matches)?;
        let (mut report, shelf) = (Report::of(&new), Shelf::with(&[])?);
        report
            .doc
            .heading(format!("From {} to {}", old.name(), new.name()));
        let differs = match (read(&old)?, read(&new)?) {
            (Side::State(old), Side::State(new)) => {
                working("Comparing", || self.states(&mut report, &shelf, &old, &new))?
            }
            (Side::Preview(first), Side::Preview(second)) => {
                self.previews(&mut report, &shelf, [(&old, &first), (&new, &second)])
            }
            _ => {
                return Err(Error::input("one is a state and the other a preview")
                    .hint("To explain a preview: `stackmend check STATE --preview FILE`."));
            }
        };
        report.exit = if differs { Exit::Found } else { Exit::Done };
        Ok(self.output.printer().print(&report))
    }

    fn states(&self, report: &mut Report, shelf: &Shelf, old: &State, new: &State) -> Result<bool> {
        let comparison = compare(old, new)?;
        let mut all: Vec<Change> = comparison
            .deployment
            .iter()
            .map(|difference| Change::masked(None, difference, &Mask::default(), |_| true))
            .collect();
        let mut counts = [0; 4];
        for (at, delta) in comparison.deltas.iter().enumerate() {
            let (kind, own) = self.changes(delta, old, new)?;
            counts[kind] += 1;
            all.extend(own.into_iter().map(|change| Change {
                serial: Some(Serial(at)),
                ..change
            }));
        }
        for (op, state, other) in [("remove", old, new), ("add", new, old)] {
            let kept: HashSet<_> = other
                .pending
                .iter()
                .map(|pending| (&pending.operation, &pending.resource.urn))
                .collect();
            for pending in state
                .pending
                .iter()
                .filter(|pending| !kept.contains(&(&pending.operation, &pending.resource.urn)))
            {
                let (before, after) = if op == "add" {
                    ("", &*pending.operation)
                } else {
                    (&*pending.operation, "")
                };
                let serial = Some(Serial(comparison.deltas.len() + all.len()));
                all.push(Change {
                    serial,
                    ..Change::field(op, &pending.resource, "pending_operations", before, after)
                });
            }
        }
        all.iter_mut()
            .for_each(|change| change.recipe = "diff".to_owned());
        report.doc.gap();
        changes::list(&mut report.doc, &all, None);
        View::new(shelf, Some(new)).list(
            report,
            &Vec::from_iter(only_noise(&comparison, &shelf.recipes)),
        );
        let [added, removed, renamed, changed] = counts;
        let result = if all.is_empty() {
            "no differences.".to_owned()
        } else {
            format!("{added} added, {removed} removed, {renamed} renamed, {changed} changed.")
        };
        report.doc.gap();
        report.doc.labelled(
            0,
            Tone::Strong,
            "Result:",
            result
                + if comparison.reordered {
                    " The resources stand in another order."
                } else {
                    ""
                },
        );
        if comparison.uncertain > 0 {
            let text = format!(
                "{} not comparable: the ciphertext differs, as it does after every import. Set PULUMI_CONFIG_PASSPHRASE, or compare `--show-secrets` exports.",
                count(comparison.uncertain, "secret")
            );
            report.doc.labelled(0, Tone::Warn, "warning:", text);
        }
        report.set("not_comparable", &comparison.uncertain);
        report.set("reordered", &comparison.reordered);
        report.changes = all;
        Ok(!report.changes.is_empty())
    }

    /// The changes of one resource, and whether it counts as added, removed, renamed or changed.
    fn changes(
        &self,
        delta: &Delta,
        old_state: &State,
        new_state: &State,
    ) -> Result<(usize, Vec<Change>)> {
        let (old, new, differences) = match delta {
            Delta::Added(resource) => return Ok((0, vec![Change::whole("create", resource, 0)])),
            Delta::Removed(resource) => return Ok((1, vec![Change::whole("delete", resource, 0)])),
            Delta::Changed {
                old,
                new,
                differences,
            } => (old, new, differences),
        };
        let mut mask = Mask::new(
            if old.is_provider() {
                &old.token
            } else {
                &new.token
            },
            self.show_secrets,
        );
        mask.learn(&old.open(&old_state.keys)?);
        mask.learn(&new.open(&new_state.keys)?);
        let change = |difference: &Difference| match difference.path.field() {
            Some("urn") => Change::renamed(old, &new.urn),
            _ => Change::masked(Some(old), difference, &mask, |_| false),
        };
        Ok((
            if old.urn == new.urn { 3 } else { 2 },
            differences.iter().map(change).collect(),
        ))
    }

    fn previews(
        &self,
        report: &mut Report,
        shelf: &Shelf,
        sides: [(&Subject, &Preview); 2],
    ) -> bool {
        let runtime =
            crate::cli::evidence::runtime(self.sources.cwd(), &[self.sources.states.first()]);
        let context = Context {
            state: None,
            recipes: &shelf.recipes,
            runtime: &runtime,
            show_secrets: self.show_secrets,
        };
        let found = sides.map(|(_, preview)| diagnose(preview, context));
        let key = |finding: &Finding| {
            let values = [&finding.extra.old, &finding.extra.new]
                .map(|value| value.as_ref().map(|value| value.get().to_owned()));
            (
                finding.urn.clone(),
                finding.path.clone(),
                finding.extra.op.clone(),
                finding.urn.is_none().then(|| finding.message.clone()),
                values,
            )
        };
        report.arguments.clear();
        for (at, side) in ["old", "new"].into_iter().enumerate() {
            let others: HashSet<_> = found[1 - at].iter().map(key).collect();
            let mut own: Vec<Finding> = found[at]
                .iter()
                .filter(|finding| !others.contains(&key(finding)))
                .cloned()
                .collect();
            own.iter_mut()
                .for_each(|finding| finding.extra.only_in = Some(side));
            if !own.is_empty() {
                report
                    .doc
                    .heading(format!("Only in {}:", sides[at].0.name()));
                View::new(shelf, None).list(report, &own);
            }
        }
        let result = match report.findings.len() {
            0 => "the previews agree.".to_owned(),
            n => format!("the previews disagree in {}.", count(n, "place")),
        };
        report.doc.gap();
        report.doc.labelled(0, Tone::Strong, "Result:", result);
        !report.findings.is_empty()
    }
}

//! `stackmend log`.

use clap::ArgMatches;
use serde::Serialize;

use crate::cli::args::{FormatArgs, SelectArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::changes;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::{Exit, View};
use crate::error::Result;
use crate::grouping::grouped;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::{Change, Op};
use crate::state::urn::Urn;
use crate::words::{at_most, count};
use crate::workflow::commands::log::{LogReport, LogRequest, UpdateReport};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;

/// List the backend's updates, and what each changed
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend log [OPTIONS] [STATE]",
    after_help = "STATE is a live stack, or a copy of the backend's folder \
                  .pulumi/history/PROJECT/STACK.

Examples:
  stackmend log --stack prod
  stackmend log -t orders-db
  stackmend log -t orders-db --path inputs.instanceClass"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    select: SelectArgs,
    /// Only changes to this value, such as inputs.size; plain `size` is that in inputs and outputs
    #[arg(long, value_name = "PATH")]
    path: Option<String>,
    /// How many of the newest updates to look at
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Show secrets in the changes
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    form: FormatArgs,
}

#[derive(Serialize)]
struct Logged {
    #[serde(flatten)]
    report: LogReport,
    #[serde(skip)]
    shows_values: bool,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let path = self.path.as_deref().map(PropertyPath::typed);
        let request = LogRequest {
            selection: &self.select.selection(),
            path,
            limit: self.limit,
            show_secrets: self.show_secrets,
        };

        let logged = request.run(context(None), &source).map(|report| Logged {
            report,
            shows_values: request.is_narrowed(),
        });
        Ok(self.form.printer().print(&Report::of(&source, logged)))
    }
}

impl Body for Logged {
    fn warnings(&self) -> Vec<Warning> {
        self.report.warnings()
    }
}

impl View for Logged {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let LogReport {
            updates,
            searched,
            older,
            ..
        } = &self.report;
        doc.heading(format!(
            "{}: {}, the newest first",
            subject.name,
            count(*searched, "update")
        ));
        for update in updates {
            doc.heading(title(update));
            if self.shows_values {
                changes::list(doc, &update.changes, None);
            } else {
                names(doc, &update.changes);
            }
            way_back(doc, update);
        }
        doc.gap();
        if self.shows_values && updates.is_empty() {
            doc.say(0, "None of them changed that.");
        }
        if !self.shows_values && !updates.is_empty() {
            doc.hint(
                0,
                "`-t NAME` or `--path PATH` shows the values that changed.",
            );
        }
        if *older > 0 {
            doc.hint(
                0,
                format!(
                    "`--limit {}` also looks at the {older} before these.",
                    searched + older
                ),
            );
        }
        for warning in self.warnings() {
            doc.warning(0, &warning);
        }
    }
}

fn way_back(doc: &mut Doc, report: &UpdateReport) {
    for moved in grouped(&report.moved, |it| it.stack.clone()) {
        let names = at_most(MOST_NAMED, moved.iter().map(|it| it.urn.name().to_owned()));
        doc.say(
            2,
            format!("Moved to `{}`: {}.", moved[0].stack, names.join(", ")),
        );
    }
    for displaced in &report.displaced {
        doc.say(2, format!(
            "The state lost {} before this update, which made it anew. The earlier object, `{}`, was not deleted by it.",
            displaced.urn.name(),
            displaced.id
        ));
    }
    if let Some(cause) = cause_of_loss(report).filter(|_| report.has_losses) {
        doc.say(2, cause);
    }
    for offer in &report.cures {
        doc.say(2, format!("{}:", offer.summary));
        doc.command(4, &offer.dry_run());
    }
    if let Some(obstacle) = &report.obstacle {
        doc.say(
            2,
            format!("`restore` cannot bring that back as things are: {obstacle}."),
        );
    }
    if report.has_losses && report.others_lost > 0 {
        let others = count(report.others_lost, "other resource");
        doc.say(
            2,
            format!("The state also lost {others} here. `log` with no selection shows all."),
        );
    }
}

const MOST_NAMED: usize = 8;

/// Whether the update itself took the resources out, as far as its record tells.
fn cause_of_loss(report: &UpdateReport) -> Option<String> {
    let update = report.update.as_ref()?;
    let deletes = update.deletes?;
    Some(if deletes == 0 {
        "This update deleted nothing, so an edit of the state before it lost them.".to_owned()
    } else if deletes < report.removed {
        format!(
            "This update deleted {deletes} of the {} that left the state here, and an edit before \
             it lost the rest. Restore only what is still in the cloud.",
            report.removed
        )
    } else if update.kind == "refresh" {
        "The refresh did not find some object in the cloud, or ran with another account's credentials.".to_owned()
    } else {
        "This update deleted objects in the cloud. Restore only what is still there.".to_owned()
    })
}

fn title(report: &UpdateReport) -> String {
    let Some(update) = &report.update else {
        return "Since the last update, by an import or a state edit".to_owned();
    };
    let result = if update.result == "succeeded" {
        ""
    } else {
        &update.result
    };
    let parts = [
        &update.version.to_string(),
        &update.time,
        &update.kind,
        result,
        &update.author,
        &update.message,
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<&str>>()
        .join("  ")
}

fn urns(changes: &[Change], is_wanted: impl Fn(Op) -> bool) -> Vec<Urn> {
    let mut urns: Vec<Urn> = changes
        .iter()
        .filter(|change| is_wanted(change.kind))
        .filter_map(|change| change.urn.as_deref())
        .map(Urn::new)
        .collect();
    urns.dedup();
    urns
}

fn names(doc: &mut Doc, changes: &[Change]) {
    if changes.is_empty() {
        doc.line(2, [(Tone::Dim, "no resource changed")]);
    }
    for (tone, sign, urns) in [
        (Tone::Good, "+", urns(changes, |op| op == Op::Create)),
        (
            Tone::Warn,
            "~",
            urns(changes, |op| !matches!(op, Op::Create | Op::Delete)),
        ),
        (Tone::Bad, "-", urns(changes, |op| op == Op::Delete)),
    ] {
        if !urns.is_empty() {
            doc.labelled(
                2,
                tone,
                sign,
                at_most(MOST_NAMED, urns.iter().map(|urn| urn.name().to_owned())).join(", "),
            );
        }
    }
}

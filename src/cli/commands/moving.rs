//! `stackmend move`.

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{BackupArgs, FormatArgs, SelectArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::edit;
use crate::cli::output::view::{Exit, View};
use crate::cli::writing::transact;
use crate::cli::writing::{ProofArgs, TermsArgs};
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::workflow::commands::moving::{Ends, MoveRequest};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Place;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::edit_report::HasEdit;
use crate::workflow::write::stage::Write;

/// Move resources, with their children, from one state to another
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend move [OPTIONS] <SOURCE> <DEST> --target <TARGET>",
    after_help = "Give two states: the source, then the destination. If the destination has \
                  another passphrase,
put it in STACKMEND_DEST_PASSPHRASE (or _FILE).

Examples:
  stackmend move dev.json net.json -t core --dry-run
  stackmend move --stack dev --cwd shop --stack dev --cwd network -t core"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    select: SelectArgs,
    /// The destination's name, if it is a file and the stack was never deployed
    #[arg(long, value_name = "[PROJECT/]STACK")]
    dest_stack: Option<String>,
    /// Also move the ancestors of what is selected; one with other children is copied
    #[arg(long)]
    include_parents: bool,
    /// Write although errors from before the move remain, or what moves may be a second owner
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    proof: ProofArgs,
    #[command(flatten)]
    backups: BackupArgs,
    #[command(flatten)]
    form: FormatArgs,
}

/// One end's report. What is said of the whole move stands at the end of the source's.
#[derive(Default, Serialize)]
struct MoveEnd {
    #[serde(flatten)]
    report: EditReport,
    #[serde(skip)]
    ending: Option<Ending>,
}

enum Ending {
    DryRun,
    Moved { destination_name: String },
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [source, destination] = self.sources.exactly(matches)?;
        let mut terms = self.proof.terms(&self.terms, &self.sources);
        terms.admit([&source, &destination])?;
        let ends = Ends {
            source,
            destination,
        };
        let context = self.backups.context();
        let request = MoveRequest {
            selection: self.select.selection(),
            dest_stack: self.dest_stack.as_deref(),
            include_parents: self.include_parents,
        };
        let transaction = request
            .plan(context, &ends)?
            .stage::<MoveEnd>(context, self.force);
        let names: Vec<String> = transaction
            .parties
            .iter()
            .rev()
            .filter_map(|party| party.write.as_ref())
            .map(Write::name)
            .collect();
        terms.question = Some(format!("Move from {}?", names.join(" to ")));
        Ok(transact(
            context,
            self.form.printer(),
            &terms,
            transaction,
            |reports| {
                let [_, source @ Report { error: None, .. }] = reports else {
                    return;
                };
                source.body.ending = Some(if terms.dry_run {
                    Ending::DryRun
                } else {
                    Ending::Moved {
                        destination_name: ends.destination.name(),
                    }
                });
            },
        ))
    }
}

impl HasEdit for MoveEnd {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.report
    }
}

impl Body for MoveEnd {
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

impl View for MoveEnd {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        self.report.opening(doc, subject);
        doc.gap();
    }

    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        if let Some(Ending::DryRun) = self.ending {
            doc.gap();
            doc.labelled(0, Tone::Note, "Dry run:", "nothing was written.");
        }
        edit::effect(doc, "Verification:", self.report.verification.as_ref());
        let Some(write) = self.report.written() else {
            return;
        };
        edit::written(doc, write);
        doc.gap();
        let Some(Ending::Moved { destination_name }) = &self.ending else {
            return;
        };
        if write.place != Place::Stack {
            let order = format!(
                "first {destination_name}, then {}, so that the resources are never in neither.",
                subject.name
            );
            doc.labelled(0, Tone::Warn, "Import order:", order);
        }
        doc.labelled(
            0,
            Tone::Note,
            "Order of `up`:",
            format!(
                "first {destination_name}, then {}. A stack's outputs come only with its own `up`, \
                 and until then a stack reference to them is empty.",
                subject.name
            ),
        );
        doc.say(0, "To take both halves back:");
        doc.command(2, &write.way_back);
    }
}

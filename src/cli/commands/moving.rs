//! `stackmend move`.

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{BackupArgs, FormatArgs, LIVE, SelectArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::edit;
use crate::cli::output::view::{Exit, Part, View, exit_of};
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::change::Change;
use crate::workflow::destination::Place;
use crate::workflow::edit_report::EditReport;
use crate::workflow::moving::{Ends, MoveRequest};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::source::StateSource;
use crate::workflow::warning::Warning;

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
    /// Show the plans and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write although errors from before the move remain
    #[arg(long)]
    force: bool,
    /// Import without asking
    #[arg(short, long, help_heading = LIVE)]
    yes: bool,
    /// First preview both results in throwaway backends, and stop if they show new changes
    #[arg(long, help_heading = LIVE)]
    rehearse: bool,
    /// Preview both stacks before and after, and roll both back if the move brought new changes
    #[arg(long, help_heading = LIVE)]
    verify: bool,
    #[command(flatten)]
    backups: BackupArgs,
    #[command(flatten)]
    form: FormatArgs,
}

/// One end's report. What is said of the whole move stands at the end of the source's.
#[derive(Serialize)]
struct MoveEnd {
    #[serde(flatten)]
    report: EditReport,
    #[serde(skip)]
    ending: Option<Ending>,
}

enum Ending {
    DryRun,
    Moved {
        destination_name: String,
        /// `None` if it had the resources already.
        destination_way_back: Option<ShellCommand>,
    },
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [source, destination] = self.sources.exactly(matches)?;
        let ends = Ends {
            source,
            destination,
        };
        if (self.rehearse || self.verify)
            && (ends.source.stack().is_none() || ends.destination.stack().is_none())
        {
            return Err(Error::input("--rehearse and --verify need two live stacks")
                .hint("Use `--stack NAME` in place of each file."));
        }
        let context = self.backups.context();
        let printer = self.form.printer();
        let request = MoveRequest {
            selection: self.select.selection(),
            dest_stack: self.dest_stack.as_deref(),
            include_parents: self.include_parents,
        };
        let planned = request.plan(context, &ends)?;
        let mut reports = planned.reports();
        let mut staged = planned.stage(context, self.force, &mut reports);
        if self.rehearse {
            staged =
                staged.and_then(|staged| staged.rehearse(context, &mut reports).map(|()| staged));
        }
        for report in end_reports(&ends, reports.clone(), None) {
            printer.opening(&report);
        }
        let outcome = match staged {
            Ok(_) if self.dry_run => Ok(()),
            Ok(staged) => staged.write(context, self.yes, self.verify, &mut reports),
            Err(error) => Err(error),
        };
        let ending = match outcome {
            Err(_) => None,
            Ok(()) if self.dry_run => Some(Ending::DryRun),
            Ok(()) => Some(Ending::Moved {
                destination_name: ends.destination.name(),
                destination_way_back: reports
                    .destination
                    .written()
                    .map(|write| write.way_back.clone()),
            }),
        };
        let [destination, mut source] = end_reports(&ends, reports, ending);
        source.error = outcome.err();
        printer.print_part(&destination, Part::Closing);
        printer.print_part(&source, Part::Closing);
        Ok(exit_of(&source))
    }
}

/// In the order of writing: the destination, then the source.
fn end_reports(
    ends: &Ends<StateSource>,
    reports: Ends<EditReport>,
    ending: Option<Ending>,
) -> [Report<MoveEnd>; 2] {
    [
        Report::new(
            Subject::of(&ends.destination),
            MoveEnd {
                report: reports.destination,
                ending: None,
            },
        ),
        Report::new(
            Subject::of(&ends.source),
            MoveEnd {
                report: reports.source,
                ending,
            },
        ),
    ]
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
            doc.labelled(0, Tone::Note, "Dry run:", "nothing was written.");
        }
        edit::effect(doc, "Verification:", self.report.verification.as_ref());
        let Some(write) = self.report.written() else {
            return;
        };
        edit::written(doc, write);
        doc.gap();
        let Some(Ending::Moved {
            destination_name,
            destination_way_back,
        }) = &self.ending
        else {
            return;
        };
        if write.place != Place::Stack {
            let order = format!(
                "first {destination_name}, then {}, so that the resources are never in neither.",
                subject.name
            );
            doc.labelled(0, Tone::Warn, "Import order:", order);
        }
        doc.say(
            0,
            match destination_way_back {
                Some(_) => "To go back, undo both, the source first:",
                None => "To go back to having them in both:",
            },
        );
        for command in [&write.way_back].into_iter().chain(destination_way_back) {
            doc.command(2, command);
        }
    }
}

//! `stackmend sync`.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{ManyArgs, SourceArgs};
use crate::cli::output::doc::Doc;
use crate::cli::output::edit_view;
use crate::cli::output::view::{Exit, View};
use crate::cli::writing::WriteArgs;
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::state::select::Selection;
use crate::store::EditCommand;
use crate::workflow::commands::sync::SyncRequest;
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::report::{Body, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::edit_report::{EditReport, HasEdit};

/// Take providers' settings and dynamic resources' code anew from the program
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend sync [OPTIONS] [STATE]",
    after_help = "A destroy and a refresh run on what the last `up` stored. On a live stack, this runs your program to learn \
what it says today. It tries new settings on their provider, which only reads.

Examples:
  stackmend sync                  # a server has moved, a password is new, or stored code is broken
  stackmend sync -t main --dry-run
  stackmend sync state.json --preview preview.json"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Only this provider or dynamic resource, as a URN, a URN glob or a unique name; repeatable
    #[arg(short, long, value_name = "TARGET")]
    target: Vec<String>,
    /// The output of `pulumi preview --json --show-sames`, in place of a run of the program
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    many: ManyArgs,
}

#[derive(Clone, Default, Serialize)]
struct Synced {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(skip)]
    cautions: Vec<Warning>,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let request = SyncRequest {
            selection: &Selection::of_targets(self.target.clone()),
            program: self
                .preview
                .as_deref()
                .map_or(ProgramSource::Run, ProgramSource::Saved),
            project_folders: &self.sources.project_folders(),
            output: self.write.output.as_deref(),
            force: self.write.force,
        };
        self.write.run_on_each(
            &self.sources,
            &self.many,
            matches,
            EditCommand::Sync,
            |loaded, report: &mut Synced| {
                request
                    .plan(self.write.backups.context(), loaded, &mut report.cautions)
                    .map(Some)
            },
        )
    }
}

impl HasEdit for Synced {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Body for Synced {
    fn findings(&self) -> Vec<&Finding> {
        self.edit.findings()
    }

    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        [self.cautions.clone(), self.edit.warnings()].concat()
    }
}

impl View for Synced {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        edit_view::opening_or(
            doc,
            &self.edit,
            subject,
            "No stored setting or code differs from what was compared.",
        );
        for caution in &self.cautions {
            doc.warning(0, caution);
        }
        doc.gap();
    }

    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        self.edit.closing(doc, subject);
    }

    fn status(&self) -> String {
        self.edit.status()
    }
}

//! `stackmend adopt`.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{LIVE, SourceArgs};
use crate::cli::output::doc::Doc;
use crate::cli::output::view::{Exit, View, introduce};
use crate::cli::output::{adoption, edit, edit_view};
use crate::cli::writing::WriteArgs;
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::store::EditCommand;
use crate::workflow::commands::adopt::{AdoptReport, AdoptRequest};
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::edit_report::{EditReport, HasEdit};

/// Bring objects that exist in the cloud into the state, from the program alone
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend adopt [OPTIONS] [STATE]",
    after_help = "It takes the pending creates, and those of a preview. It starts the providers' plugins, which only read.

Examples:
  stackmend adopt                  # after an interrupted update
  stackmend adopt --run-preview    # after \"already exists\", or with a lost state
  stackmend adopt state.json --preview preview.json --map net=vpc-0a1b2c3d --dry-run"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// The output of `pulumi preview --json`, whose creates are looked for
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Run `pulumi preview`, and so your program, once for each level of resources
    #[arg(long, conflicts_with = "preview", help_heading = LIVE)]
    run_preview: bool,
    /// Give a resource its object's id, or `none` if it has no object; repeatable
    #[arg(long, value_name = "NAME=ID")]
    map: Vec<String>,
    #[command(flatten)]
    write: WriteArgs,
}

#[derive(Default, Serialize)]
struct Adopted {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(flatten)]
    own: AdoptReport,
    #[serde(skip)]
    has_preview: bool,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let request = AdoptRequest {
            program: match &self.preview {
                Some(path) => ProgramSource::Saved(path),
                None if self.run_preview => ProgramSource::Run,
                None => ProgramSource::Nowhere,
            },
            given: &self.map,
            project_folders: &self.sources.project_folders(),
            output: self.write.output.as_deref(),
        };
        Ok(self.write.run(
            &self.sources,
            &source,
            EditCommand::Adopt,
            Report::<Adopted>::about(&source),
            |loaded, report| {
                report.has_preview = self.run_preview || self.preview.is_some();
                request
                    .plan(self.write.backups.context(), loaded, &mut report.own)
                    .map(Some)
            },
        ))
    }
}

impl HasEdit for Adopted {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Body for Adopted {
    fn findings(&self) -> Vec<&Finding> {
        self.edit.findings()
    }

    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        [self.own.cautions.clone(), self.edit.warnings()].concat()
    }
}

impl View for Adopted {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        let Some(overview) = &self.edit.overview else {
            return;
        };
        introduce(doc, subject, overview);
        if self.own.is_complete && self.own.results.is_empty() {
            doc.gap();
            if self.has_preview {
                doc.say(
                    0,
                    "No cloud resource is being created, so there is nothing to look for.",
                );
            } else {
                doc.say(0, "No create is pending. To look for what the program would create, add `--run-preview` or `--preview FILE`.");
            }
        }
        adoption::results(doc, &self.own);
        if !self.edit.changes().is_empty() {
            edit::summary_and_warnings(doc, &self.edit);
        }
        edit::proofs(doc, &self.edit);
        doc.gap();
    }

    fn closing(&self, doc: &mut Doc, _: &Subject) {
        edit_view::closing(doc, &self.edit, false);
    }
}

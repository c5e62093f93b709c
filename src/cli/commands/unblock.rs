//! `stackmend unblock`.

use std::path::PathBuf;

use clap::{ArgGroup, ArgMatches};
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{ManyArgs, SourceArgs};
use crate::cli::output::doc::Doc;
use crate::cli::output::edit_view;
use crate::cli::output::teardown;
use crate::cli::output::view::{Exit, View};
use crate::cli::writing::WriteArgs;
use crate::diagnose::teardown::blocker::Kind;
use crate::diagnose::teardown::edits::Choices;
use crate::error::{Error, Result};
use crate::plan::engine::change::Change;
use crate::state::select::Selection;
use crate::store::EditCommand;
use crate::workflow::commands::sync::SyncRequest;
use crate::workflow::commands::unblock::{Unblocked, plan};
use crate::workflow::inspect::evidence::read_log;
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::inspect::teardown::TeardownRequest;
use crate::workflow::report::{Body, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::edit_report::{EditReport, HasEdit};

/// Let a destroy through: renew, lift guards or forget, as one edit
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend unblock [OPTIONS] [STATE] <--renew|--lift <KIND>|--forget <KIND>>",
    group = ArgGroup::new("ways").args(["renew", "lift", "forget"]).multiple(true).required(true),
    after_help = "`check --destroy` names the kinds that block a stack, and `repair --destroy` asks about each. For `unreachable` and \
`not-empty`, it starts a live stack's providers, only to read. It never deletes an object.

Examples:
  stackmend unblock --renew --forget protected
  stackmend unblock --stack 'review-*' --renew --lift protected --lift not-empty --yes"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Take stale settings and code anew, as `sync` does; on a live stack, this runs your program
    #[arg(long)]
    renew: bool,
    /// Lift this kind of guard, so that the destroy deletes those objects with their data; repeatable
    #[arg(long, value_name = "KIND")]
    lift: Vec<Kind>,
    /// Forget what this kind holds up, so that those objects stay in the cloud; repeatable
    #[arg(long, value_name = "KIND")]
    forget: Vec<Kind>,
    /// What the failed destroy printed, in place of Pulumi's own log of it
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// With --renew: the output of `pulumi preview --json --show-sames`, in place of a run of the program
    #[arg(long, value_name = "FILE", requires = "renew")]
    preview: Option<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    many: ManyArgs,
}

#[derive(Clone, Default, Serialize)]
struct UnblockReport {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    destroy: Option<Unblocked>,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        self.refuse_misuse()?;
        let choices = Choices {
            renew: self.renew,
            lift: self.lift.clone(),
            forget: self.forget.clone(),
        };
        let log = self.log.as_deref().map(read_log).transpose()?;
        let sync = SyncRequest {
            selection: &Selection::default(),
            program: match &self.preview {
                Some(path) => ProgramSource::Saved(path),
                None if self.renew => ProgramSource::Run,
                None => ProgramSource::Nowhere,
            },
            project_folders: &self.sources.project_folders(),
            output: self.write.output.as_deref(),
            force: self.write.force,
        };
        let needs_providers = self.forget.contains(&Kind::Unreachable)
            || [&self.lift, &self.forget]
                .iter()
                .any(|it| it.contains(&Kind::NotEmpty));
        let context = self.write.backups.context();
        self.write.run_on_each(
            &self.sources,
            &self.many,
            matches,
            EditCommand::Unblock,
            |loaded, report: &mut UnblockReport| {
                let request = TeardownRequest {
                    program: sync.program,
                    log: log.as_ref(),
                    // A file may be anybody's, and names what would be started.
                    asks: self.write.proof.ask
                        || (needs_providers && loaded.source.stack().is_some()),
                    project_folders: sync.project_folders,
                    may_reveal: sync.output.is_none(),
                };
                let (plan, unblocked) = plan(
                    context,
                    loaded,
                    &request.survey(context, loaded)?,
                    &choices,
                    &sync,
                )?;
                report.destroy = Some(unblocked);
                Ok(Some(plan))
            },
        )
    }

    fn refuse_misuse(&self) -> Result<()> {
        let has_no_guard =
            |kind: &&Kind| !matches!(kind, Kind::Protected | Kind::Guarded | Kind::NotEmpty);
        let is_not_forgotten = |kind: &&Kind| {
            matches!(kind, Kind::Pending | Kind::Stale | Kind::Referenced)
                || self.lift.contains(kind)
        };
        if let Some(kind) = self.lift.iter().find(has_no_guard) {
            return Err(
                Error::input(format!("`{}` is no guard that can be lifted", kind.name()))
                    .hint("--lift takes protected, guarded and not-empty."),
            );
        }
        match self.forget.iter().find(is_not_forgotten) {
            Some(kind) => Err(
                Error::input(format!("`{}` cannot be forgotten here", kind.name())).hint(
                    "Give one way for each kind. `stackmend check STATE --destroy` lists them.",
                ),
            ),
            None => Ok(()),
        }
    }
}

impl HasEdit for UnblockReport {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Body for UnblockReport {
    fn findings(&self) -> Vec<&Finding> {
        self.edit.findings()
    }

    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        self.edit.warnings()
    }
}

impl View for UnblockReport {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        edit_view::opening_or(
            doc,
            &self.edit,
            subject,
            "Nothing of those kinds blocks a destroy.",
        );
        if let Some(unblocked) = &self.destroy {
            teardown::before_edit(doc, unblocked, subject);
        }
    }

    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        self.edit.closing(doc, subject);
        if let Some(unblocked) = &self.destroy {
            teardown::leftovers(doc, &unblocked.outcome);
        }
    }

    fn status(&self) -> String {
        let blockers = self.destroy.iter().flat_map(|it| &it.blockers);
        match teardown::certain_kinds(blockers).as_str() {
            "" => self.edit.status(),
            kinds => format!("{}; still blocked: {kinds}", self.edit.status()),
        }
    }
}

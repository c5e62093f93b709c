//! Consent, and the write itself.

use super::context::Context;
use super::destination::{Place, PreparedWrite, import_command};
use super::edit_report::{EditReport, Progress, WriteRecord, Written};
use super::prove::Baseline;
use super::stage::Staged;
use crate::command::ShellCommand;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{Deferral, cancelled, check_interrupted};
use crate::plan::Plan;
use crate::store::backups::Original;
use crate::store::{EditCommand, EditDetails, Intent, Receipt};
use crate::workflow::destination::Destination;
use crate::workflow::prove::{Import, refuse_vanished, rehearse_what_cannot_be_undone};

/// The user agreed to a write, or did not need to. Nothing is written without one.
#[derive(Clone, Copy)]
pub struct Consent(());

impl Consent {
    /// For a write to a file, or with `--yes`.
    pub fn unasked() -> Self {
        Self(())
    }

    /// Asks `question` where it `must_ask`, as every import does, or takes `--yes`.
    pub fn obtain(context: Context<'_>, must_ask: bool, yes: bool, question: &str) -> Result<Self> {
        if yes || !must_ask {
            return Ok(Self::unasked());
        }
        if !context.console.can_ask() {
            return Err(
                Error::refused("there is no terminal to ask on, so nothing was written")
                    .hint("If the plan is right, pass --yes."),
            );
        }
        Self::ask(context, question)
    }

    pub fn ask(context: Context<'_>, question: &str) -> Result<Self> {
        if context.console.confirm(question)? {
            Ok(Self(()))
        } else {
            Err(cancelled())
        }
    }
}

#[derive(Clone, Copy)]
pub struct WriteOptions {
    pub command: EditCommand,
    /// Preview a live stack before and after, and roll back on harm.
    pub verify: bool,
}

pub fn write(
    context: Context<'_>,
    staged: &Staged,
    consent: Consent,
    options: WriteOptions,
    report: &mut EditReport,
) -> Result<()> {
    rehearse_what_cannot_be_undone(context, staged, options.verify, report)?;
    let baseline = if options.verify {
        Baseline::take(context, staged)?
    } else {
        None
    };

    let _deferral = Deferral::start()?;
    let prepared = staged.prepare(context, consent)?;
    check_interrupted()?;
    let announced = match &staged.recording {
        Some(recording) => Some(recording.announce(&staged.loaded.state, &staged.plan.after)?),
        None => None,
    };
    let outcome = prepared
        .commit(
            context,
            &staged.plan.after,
            &intent(options.command, staged),
        )
        .and_then(|committed| {
            let import = Import::of(&committed);
            report.progress = staged.written(context, committed.receipt);
            match import {
                Some(import) => follow_import(context, staged, &import, baseline, report),
                None => Ok(()),
            }
        });
    let Some(announced) = announced else {
        return outcome;
    };
    match (&report.progress, &outcome) {
        (Progress::Written(_), _) => {
            announced.confirm()?;
            report.mark_recorded();
        }
        (Progress::RolledBack { .. }, Err(error)) if error.kind() == ErrorKind::Refused => {
            announced.withdraw()
        }
        _ => announced.settle(),
    }
    outcome
}

/// The refresh that belongs to an import, and its verification.
fn follow_import(
    context: Context<'_>,
    staged: &Staged,
    import: &Import,
    baseline: Option<Baseline<'_>>,
    report: &mut EditReport,
) -> Result<()> {
    let is_adoption = !staged.plan.to_refresh.is_empty();
    if is_adoption {
        refresh(context, staged, import.entry)
            .map_err(|error| stays(error, "the refresh after it failed"))?;
    }
    let Some(baseline) = baseline else {
        return Ok(());
    };
    match baseline.objection(context, report) {
        None => Ok(()),
        // A rollback would lose the adopted resource, and not bring its pending create back.
        Some(objection) if is_adoption => Err(stays(objection, "is not proven")),
        Some(objection) => Err(baseline.roll_back(context, import, &objection, report)),
    }
}

fn stays(error: Error, what: &str) -> Error {
    let hint = "Run no `up` before a preview is as you expect. The backup has the only record of \
                the pending operations.";
    error
        .at(format!("the edit was imported, and {what}"))
        .with_kind(ErrorKind::Partial)
        .hint(hint)
}

/// Runs the refresh that belongs to the edit, and puts its result on record, so that `undo` takes both back.
fn refresh(context: Context<'_>, staged: &Staged, entry: u64) -> Result<()> {
    let Destination::Stack(stack, store) = &staged.destination else {
        return Ok(());
    };
    let refreshed = context.with_spinner("Refreshing", || stack.refresh(&staged.plan.to_refresh));
    let now = stack.export()?;
    store.conclude_with(entry, Original::of(&now));
    refreshed.map_err(|error| now.scrub(error))?;
    refuse_vanished(&staged.plan, &now)
}

impl Staged {
    /// Locks and backs up. The caller holds a [`Deferral`].
    pub(super) fn prepare(&self, context: Context<'_>, _: Consent) -> Result<PreparedWrite<'_>> {
        context.with_spinner("Backing up", || {
            self.destination.prepare(&self.loaded, &self.plan.after)
        })
    }

    pub(super) fn written(&self, context: Context<'_>, receipt: Receipt) -> Progress {
        let place = self.destination.place();
        let file = match &place {
            Place::File(file) => Some(file),
            Place::Pipe | Place::Stack => None,
        };
        Progress::Written(Box::new(Written {
            record: WriteRecord::of(receipt),
            output: file.map(|file| file.display().to_string()),
            import: file
                .filter(|_| !self.plan.after.is_redacted())
                .map(|file| import_command(Some(file), &self.plan.after)),
            refresh: file.and_then(|_| refresh_command(&self.plan)),
            name: self.name(),
            way_back: self.destination.way_back(context, &self.loaded),
            place,
        }))
    }
}

fn intent(command: EditCommand, staged: &Staged) -> Intent {
    let plan = &staged.plan;
    let mut recipes = Vec::new();
    for run in plan
        .runs
        .iter()
        .filter(|run| run.changed && run.recipe.is_some())
    {
        recipes.push(if run.about.inline {
            format!("{} ({})", run.name, run.about.summary)
        } else {
            run.name.clone()
        });
    }
    recipes.dedup();
    Intent {
        command,
        recipes,
        restores: None,
        hides_open_value: plan.hides_open_value,
        about: EditDetails {
            review: staged.review.clone(),
            tags: staged.tag_changes().to_vec(),
            ..EditDetails::of(&plan.changes)
        },
    }
}

fn refresh_command(plan: &Plan) -> Option<ShellCommand> {
    let (stack, _) = plan
        .after
        .stack_and_project()
        .filter(|_| !plan.to_refresh.is_empty())?;
    let targets = plan
        .to_refresh
        .iter()
        .flat_map(|urn| ["--target", urn.as_str()]);
    Some(
        ShellCommand::new("pulumi")
            .arg("refresh")
            .flag("--stack", stack)
            .args(targets),
    )
}

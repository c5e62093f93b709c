//! Consent, and the write itself.

use super::context::Context;
use super::destination::{Place, PreparedWrite, import_command};
use super::edit_report::{EditReport, Progress, WriteRecord, Written};
use super::prove::Baseline;
use super::stage::Staged;
use crate::error::{Error, Result};
use crate::interrupt::{Deferral, cancelled, check_interrupted};
use crate::plan::Plan;
use crate::store::{EditCommand, Intent, Receipt};

/// The user agreed to a write, or did not need to. Nothing is written without one.
#[derive(Clone, Copy)]
pub struct Consent(());

impl Consent {
    /// For a write to a file, or with `--yes`.
    pub fn unasked() -> Self {
        Self(())
    }

    /// Every import asks `question`, or takes `--yes`. A write to a file does not ask.
    pub fn obtain(
        context: Context<'_>,
        is_import: bool,
        yes: bool,
        question: &str,
    ) -> Result<Self> {
        if yes || !is_import {
            return Ok(Self::unasked());
        }
        if !context.console.can_ask() {
            return Err(
                Error::refused("there is no terminal to ask on, so nothing was imported")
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
    let baseline = if options.verify {
        Baseline::take(context, staged)?
    } else {
        None
    };
    let _deferral = Deferral::start()?;
    let prepared = staged.prepare(context, consent)?;
    check_interrupted()?;
    let committed = prepared.commit(
        context,
        &staged.plan.after,
        &intent(options.command, &staged.plan),
    )?;
    if let (Some(baseline), Some(now)) = (baseline, &committed.read_back) {
        baseline.verify(context, now, committed.receipt.id, report)?;
    }
    report.progress = staged.written(context, committed.receipt);
    Ok(())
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
            import: file.map(|file| import_command(Some(file), &self.plan.after)),
            way_back: self.destination.way_back(context, &self.loaded),
            place,
        }))
    }
}

fn intent(command: EditCommand, plan: &Plan) -> Intent {
    let mut recipes = Vec::new();
    for run in plan.runs.iter().filter(|run| run.changed) {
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
    }
}

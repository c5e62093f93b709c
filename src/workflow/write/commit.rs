//! Writing the states of one transaction. None is written unless all are locked, backed up and unchanged.

use super::adoption::{self, Refreshed};
use super::destination::{Committed, PreparedWrite};
use super::edit_report::{EditReport, Progress};
use super::once::recording::Announced;
use super::prove::{objection, rehearse_what_cannot_be_undone, run_preview};
use super::rollback::{Import, Rollback};
use super::stage::{Staged, Write};
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{Deferral, check_interrupted, note_write};
use crate::prose::prose;
use crate::runs::preview::Preview;
use crate::store::file::PreparedFile;
use crate::workflow::context::Context;

/// One state's write, with the report that learns what became of it.
pub(super) struct PendingWrite<'a> {
    pub write: &'a Write,
    pub report: &'a mut EditReport,
    pub is_one_of_many: bool,
}

/// A write that is locked and backed up.
enum Ready<'a> {
    Edit(&'a Staged, PreparedWrite<'a>),
    Rewind(&'a super::rewind::Rewind, Box<PreparedFile<'a>>),
    Records(&'a super::once::recording::Recording),
}

/// What one state's write has come to.
#[derive(Default)]
struct Course<'a> {
    /// The preview from before, where the import is to be verified.
    baseline: Option<Preview>,
    announced: Option<Announced<'a>>,
    import: Option<Import<'a>>,
    is_taken_back: bool,
}

impl PendingWrite<'_> {
    /// `error`, naming this state where the report is about several.
    pub fn placed(&self, error: Error) -> Error {
        match self.write {
            Write::Edit(staged) if self.is_one_of_many => error
                .at(staged.name())
                .for_state(&staged.loaded.source.arguments()),
            _ => error,
        }
    }
}

pub(super) fn commit(
    context: Context<'_>,
    writes: &mut [PendingWrite<'_>],
    verify: bool,
) -> Result<()> {
    let mut courses = Vec::new();
    for pending in writes.iter_mut() {
        let baseline =
            look_ahead(context, pending, verify).map_err(|error| pending.placed(error))?;
        courses.push(Course {
            baseline,
            ..Course::default()
        });
    }
    // Once the first write is under way, a signal waits for the last.
    let _deferral = Deferral::start()?;
    let outcome = land_all(context, writes, &mut courses)
        .and_then(|()| follow_imports(context, writes, &mut courses));
    for (pending, course) in writes.iter_mut().zip(courses) {
        let Some(announced) = course.announced else {
            continue;
        };
        if course.is_taken_back {
            announced.withdraw();
        } else if pending.report.written().is_some() {
            announced.confirm()?;
            pending.report.mark_recorded();
        } else {
            announced.settle();
        }
    }
    outcome
}

/// Tries on a copy what no rollback could fix, and returns the preview that a verification starts from.
fn look_ahead(
    context: Context<'_>,
    pending: &mut PendingWrite<'_>,
    verify: bool,
) -> Result<Option<Preview>> {
    let Write::Edit(staged) = pending.write else {
        return Ok(None);
    };
    if verify
        && staged
            .live()
            .is_some_and(|(stack, _)| stack.loss().is_some())
    {
        return Err(Error::refused("a lost stack has no state to roll back to")
            .hint("Use --rehearse in place of --verify."));
    }
    rehearse_what_cannot_be_undone(context, staged, verify, pending.report)?;
    staged
        .live()
        .filter(|_| verify)
        .map(|(stack, _)| run_preview(context, stack))
        .transpose()
}

fn land_all<'a>(
    context: Context<'_>,
    writes: &mut [PendingWrite<'a>],
    courses: &mut [Course<'a>],
) -> Result<()> {
    let mut all = Vec::new();
    for pending in writes.iter() {
        let ready = context.with_spinner("Backing up", || prepare(pending.write))?;
        if let Ready::Edit(_, prepared) = &ready
            && !all.is_empty()
        {
            prepared.verify(context)?;
        }
        all.push(ready);
    }
    check_interrupted()?;
    for (at, ready) in all.into_iter().enumerate() {
        if let Err(error) = land(context, ready, &mut writes[at], &mut courses[at]) {
            return Err(cut_short(context, writes, at, error));
        }
    }
    Ok(())
}

fn prepare(write: &Write) -> Result<Ready<'_>> {
    Ok(match write {
        Write::Edit(staged) => Ready::Edit(
            staged,
            staged
                .destination
                .prepare(&staged.loaded, &staged.plan.after)?,
        ),
        Write::Rewind(rewind) => Ready::Rewind(rewind, Box::new(rewind.prepare()?)),
        Write::Records(recording) => Ready::Records(recording),
    })
}

fn land<'a>(
    context: Context<'_>,
    ready: Ready<'a>,
    pending: &mut PendingWrite<'a>,
    course: &mut Course<'a>,
) -> Result<()> {
    match ready {
        // As in a move that is finished by a second run.
        Ready::Edit(staged, prepared)
            if pending.is_one_of_many && staged.plan.changes.is_empty() =>
        {
            prepared.verify(context)?;
            pending.report.progress = Progress::NothingToWrite;
        }
        Ready::Edit(staged, prepared) => {
            if let Some(recording) = &staged.recording {
                course.announced =
                    Some(recording.announce(&staged.loaded.state, &staged.plan.after)?);
            }
            let Committed { receipt, read_back } =
                prepared.commit(context, &staged.plan.after, &staged.intent())?;
            course.import = read_back.map(|now| Import {
                staged,
                entry: receipt.id,
                now,
            });
            pending.report.progress = staged.written(context, receipt);
        }
        Ready::Rewind(rewind, prepared) => {
            let receipt = context.with_spinner("Restoring", || prepared.commit(&rewind.intent))?;
            pending.report.progress = rewind.written(context, receipt);
        }
        Ready::Records(recording) => {
            context.with_spinner("Recording", || recording.write())?;
            note_write();
            pending.report.mark_recorded();
        }
    }
    Ok(())
}

/// The write of the state at `failed` ended in `error`. The order of a move puts its resources in both states then.
fn cut_short(
    context: Context<'_>,
    writes: &[PendingWrite<'_>],
    failed: usize,
    error: Error,
) -> Error {
    let is_unsure = error.kind() == ErrorKind::Partial;
    let is_undo =
        |write: &Write| !matches!(write, Write::Edit(staged) if staged.intent.restores.is_none());
    if failed > 0 && is_undo(writes[failed].write) {
        return error
            .at("the undo is half done: the resources are in both states")
            .with_kind(ErrorKind::Partial)
            .hint(prose!(
                "Run no `up` on either. Run `stackmend undo` on {}.",
                writes[failed].write.name().to_owned()
            ));
    }
    let [
        PendingWrite {
            write: Write::Edit(first),
            ..
        },
        _,
        ..,
    ] = writes
    else {
        return error;
    };
    if failed == 0 && !is_unsure {
        return writes[0].placed(error);
    }
    let error = if failed == 0 {
        error.for_state(&first.loaded.source.arguments())
    } else {
        error
    };
    let way_back = first.destination.way_back(context, &first.loaded);
    let are = if is_unsure { "may be" } else { "are" };
    error.at(format!("the move is half done: the resources {are} in both states")).with_kind(ErrorKind::Partial).hint(format!(
        "Run no `up` on either. Run the same move again to finish it; or, while the source has the resources, take the first half back with `{way_back}`."
    ))
}

/// The refresh that belongs to an import, and the verification.
fn follow_imports(
    context: Context<'_>,
    writes: &mut [PendingWrite<'_>],
    courses: &mut [Course<'_>],
) -> Result<()> {
    for at in 0..writes.len() {
        let Write::Edit(staged) = writes[at].write else {
            continue;
        };
        let course = &mut courses[at];
        let mut objected = None;
        if let Some(import) = course.import.as_mut().filter(|_| staged.is_adoption()) {
            let refreshed = adoption::refresh(context, import);
            match refreshed
                .map_err(|error| adoption::stays(error, "the refresh after it failed"))?
            {
                Refreshed::AsDeclared => {}
                Refreshed::AnotherObject(error) => objected = Some(error),
            }
        }
        if let (None, Some(baseline)) = (&objected, &course.baseline) {
            objected = objection(context, staged, baseline, writes[at].report);
            // A rollback would lose the adopted resource, and not bring its pending create back.
            if let Some(error) = objected.take_if(|_| staged.is_adoption()) {
                return Err(adoption::stays(error, "is not proven"));
            }
        }
        if let Some(error) = objected {
            let error = writes[at].placed(error);
            return Err(roll_back_all(context, writes, courses, &error));
        }
    }
    Ok(())
}

/// The last write goes back first, so that what moves is never in neither state.
fn roll_back_all(
    context: Context<'_>,
    writes: &mut [PendingWrite<'_>],
    courses: &mut [Course<'_>],
    objection: &Error,
) -> Error {
    let states = writes.len();
    let mut outcome = Rollback::Whole;
    for (pending, course) in writes.iter_mut().zip(courses).rev() {
        let Some(import) = &course.import else {
            continue;
        };
        pending.report.progress = Progress::RolledBack {
            backup: import.backup(),
        };
        match import.roll_back(context) {
            Rollback::Failed(error) => {
                return Rollback::Failed(pending.placed(error)).explain(objection, states);
            }
            taken_back => outcome = outcome.and(taken_back),
        }
        course.is_taken_back = true;
    }
    outcome.explain(objection, states)
}

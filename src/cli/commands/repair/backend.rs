//! What stands in the way of any other repair: a lock, and a lost checkpoint.

use std::path::Path;

use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::printer::Printer;
use crate::cli::prompt;
use crate::error::{Error, Result};
use crate::plan::restore::RestoreScope;
use crate::pulumi::Stack;
use crate::pulumi::lock::{locks_of, release};
use crate::pulumi::loss::Loss;
use crate::state::select::Selection;
use crate::workflow::commands::restore::RestoreRequest;
use crate::workflow::context::Context;
use crate::workflow::inspect::backend::recovery::{good_copies, verdict};
use crate::workflow::write::edit_report::EditReport;

/// A lock that cannot be read is met at the import.
pub fn offer_release(
    context: Context<'_>,
    printer: Printer,
    stack: &Stack,
    dry_run: bool,
) -> Result<()> {
    let locks = context
        .with_spinner("Looking for a lock", || locks_of(stack))
        .unwrap_or_default();
    if locks.is_empty() {
        return Ok(());
    }
    let mut doc = Doc::default();
    for lock in &locks {
        doc.warning(0, lock.description());
    }
    doc.say(0, "An import fails until the lock is gone. Release it only if that update has ended: two updates at once damage the state.");
    printer.doc(&doc);
    let is_held = locks
        .iter()
        .any(|lock| lock.is_holder_alive() == Some(true));
    if !is_held && !dry_run && prompt::confirm("Release it, with `pulumi cancel`?")? {
        context.with_spinner("Releasing the lock", || release(stack, &locks))?;
    }
    Ok(())
}

pub fn bring_stack_back(
    session: &mut Session<'_>,
    loss: &Loss,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<()> {
    let copies = good_copies(session.context, &session.loaded, loss);
    let lost = verdict(&session.loaded, loss, &copies);
    if copies.is_empty() {
        return Err(Error::refused(lost.message).hint(lost.hint));
    }
    session.print(|doc| doc.labelled(0, Tone::Bad, "error:", lost.message.clone()));
    let summaries: Vec<&str> = copies.iter().map(|copy| copy.summary.as_str()).collect();
    loop {
        let picked = prompt::select("Restore which copy?", &summaries, 0)?;
        let request = RestoreRequest {
            from: Path::new(&copies[picked].from),
            wanted: RestoreScope {
                selection: &Selection::default(),
                only_lost: false,
                path: None,
            },
            output: options.output,
        };
        let plan = request.plan(session.context, &session.loaded, &mut EditReport::default())?;
        if options.finish_apart(session, plan, finale)? {
            // The diagnosis that follows finds what is newer than the copy.
            finale.has_more = true;
            return Ok(());
        }
    }
}

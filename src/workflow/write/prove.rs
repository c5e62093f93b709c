//! Proving an edit with the user's own preview: rehearsed before the import, or verified after it.

use std::collections::HashSet;

use super::edit_report::EditReport;
use super::stage::Staged;
use crate::error::{Error, Result};
use crate::facts::naming::contradicted_name;
use crate::interrupt::{check_interrupted, is_interrupted};
use crate::plan::Plan;
use crate::pulumi::Stack;
use crate::pulumi::rehearsal::Rehearsal;
use crate::runs::effect::{Effect, Outcome};
use crate::runs::preview::Preview;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::urn::Urn;
use crate::workflow::context::Context;

const REHEARSING: &str = "Rehearsing in a throwaway backend";
pub const PREVIEWING: &str = "Running `pulumi preview`";

pub fn run_preview(context: Context<'_>, stack: &Stack) -> Result<Preview> {
    context.with_spinner(PREVIEWING, || stack.preview())
}

/// Refuses if the rehearsal of a live stack's edit shows harm. Either way the report gets the effect.
pub(super) fn rehearse(
    context: Context<'_>,
    staged: &Staged,
    report: &mut EditReport,
) -> Result<()> {
    let Some(stack) = staged.loaded.source.stack() else {
        return Ok(());
    };
    let rehearsal =
        context.with_spinner(REHEARSING, || Rehearsal::start(stack, &staged.plan.after))?;
    rehearse_in(context, &rehearsal, staged, report)
}

fn rehearse_in(
    context: Context<'_>,
    rehearsal: &Rehearsal,
    staged: &Staged,
    report: &mut EditReport,
) -> Result<()> {
    let previews = context.with_spinner(REHEARSING, || {
        let before = rehearsal.preview_of(&staged.loaded.state)?;
        import_and_refresh(rehearsal, &staged.plan)?;
        Ok::<_, Error>((before, rehearsal.stack.preview()?))
    });
    check_interrupted()?;
    let (before, after) = previews?;
    let effect = report.rehearsal.insert(effect_of(staged, &before, &after));
    let Some(objection) = effect.objection() else {
        return Ok(());
    };
    Err(Error::refused(format!(
        "in the rehearsal, {objection}; the stack was not touched"
    ))
    .with_details(&effect.errors)
    .hint(next_step(effect)))
}

/// The preview that would follow `plan`, with the stack left alone.
pub fn preview_after(context: Context<'_>, stack: &Stack, plan: &Plan) -> Result<Preview> {
    context.with_spinner(REHEARSING, || {
        let rehearsal = Rehearsal::start(stack, &plan.after)?;
        import_and_refresh(&rehearsal, plan)?;
        rehearsal.stack.preview()
    })
}

fn import_and_refresh(rehearsal: &Rehearsal, plan: &Plan) -> Result<()> {
    rehearsal.import(&plan.after)?;
    if plan.to_refresh.is_empty() {
        return Ok(());
    }
    let refreshed = rehearsal
        .stack
        .refresh(&plan.to_refresh)
        .and_then(|()| rehearsal.stack.export());
    let found = refreshed
        .and_then(|now| refuse_vanished(plan, &now).and(refuse_another_object(plan, &now)));
    found.map_err(|error| error.at("the stack was not touched; in a rehearsal"))
}

/// A refresh forgets what it does not find.
pub fn refuse_vanished(plan: &Plan, now: &State) -> Result<()> {
    let is_there = |urn: &&Urn| {
        now.resources
            .iter()
            .any(|resource| resource.urn == **urn && !resource.delete)
    };
    match plan.to_refresh.iter().find(|urn| !is_there(urn)) {
        Some(urn) => Err(Error::refused(format!(
            "the refresh found no object with the id that was given for {}",
            urn.label()
        ))
        .hint("Give the id that `pulumi import` would take.")),
        None => Ok(()),
    }
}

/// Refuses if the refresh read an object with another name than the program gave the resource.
pub fn refuse_another_object(plan: &Plan, now: &State) -> Result<()> {
    let live = |state: &State, urn: &Urn| {
        let resource = state
            .resources
            .iter()
            .find(|resource| resource.urn == *urn && !resource.delete)?;
        resource.open(&state.keys).ok()
    };
    for urn in &plan.to_refresh {
        if let Some((declared, found)) = live(&plan.after, urn).zip(live(now, urn))
            && let Some(key) = contradicted_name(&declared, &found)
        {
            return Err(Error::refused(format!(
                "the object with the id that was given for {} has another `{key}` than the interrupted create",
                urn.label()
            ))
            .hint("It is another object. Look in the cloud for the one with that name."));
        }
    }
    Ok(())
}

/// An import ends pending operations for good, so what may still go wrong after it is tried on a copy
/// first. A stack that cannot be rehearsed goes without.
pub fn rehearse_what_cannot_be_undone(
    context: Context<'_>,
    staged: &Staged,
    verify: bool,
    report: &mut EditReport,
) -> Result<()> {
    let Some((stack, _)) = staged.live() else {
        return Ok(());
    };
    let can_go_wrong = verify || staged.is_adoption();
    if (staged.loaded.state.pending.is_empty() && !staged.is_adoption())
        || !can_go_wrong
        || report.rehearsal.is_some()
    {
        return Ok(());
    }
    match context.with_spinner(REHEARSING, || Rehearsal::start(stack, &staged.plan.after)) {
        Ok(rehearsal) if verify => rehearse_in(context, &rehearsal, staged, report),
        Ok(rehearsal) => {
            context.with_spinner(REHEARSING, || import_and_refresh(&rehearsal, &staged.plan))
        }
        Err(_) => check_interrupted(),
    }
}

/// Previews the stack, which now holds the edit, and says why that must not stay, if it must not.
pub(super) fn objection(
    context: Context<'_>,
    staged: &Staged,
    baseline: &Preview,
    report: &mut EditReport,
) -> Option<Error> {
    let (stack, _) = staged.live()?;
    match run_preview(context, stack) {
        Ok(preview) => {
            let effect = report
                .verification
                .insert(effect_of(staged, baseline, &preview));
            Some(
                Error::refused(effect.objection()?)
                    .with_details(&effect.errors)
                    .hint(next_step(effect)),
            )
        }
        Err(_) if is_interrupted() => Some(
            Error::refused("the verification was interrupted")
                .hint("Run the command again to start over."),
        ),
        Err(error) => Some(error),
    }
}

fn effect_of(staged: &Staged, before: &Preview, after: &Preview) -> Effect {
    let stored: HashSet<Serial> = staged
        .loaded
        .state
        .resources
        .iter()
        .map(|it| it.serial)
        .collect();
    let resources = staged.plan.after.resources.iter();
    let added = resources.filter(|it| !stored.contains(&it.serial));
    Effect::of(
        before,
        after,
        &staged.plan.touched_urns(),
        &staged.plan.expected_creates,
        &added.map(|it| &it.urn).collect(),
    )
}

fn next_step(effect: &Effect) -> &'static str {
    match effect.outcome {
        Outcome::Unproven => {
            "Fix what Pulumi names, perhaps with a further recipe in the same run. Without a \
             proof, the edit can still be imported."
        }
        _ => "If the edit needs a change to the program, make that first and run this again.",
    }
}

//! Letting a destroy through, by one choice for each kind of blocker.

use serde::Serialize;

use super::sync::SyncRequest;
use crate::diagnose::teardown::blocker::Blocker;
use crate::diagnose::teardown::edits::Choices;
use crate::diagnose::teardown::outcome::{Object, Outcome, is_in_cloud};
use crate::error::Result;
use crate::plan::Plan;
use crate::plan::unblock::plan_unblocking;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::teardown::Teardown;

/// How things stand once the edit is made.
#[derive(Clone, Default, Serialize)]
pub struct Unblocked {
    /// Those for which no way was chosen.
    pub blockers: Vec<Blocker>,
    /// What the destroy then does. What the edit forgets is among what it leaves.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// `sync` proves the settings that are renewed.
pub fn plan(
    context: Context<'_>,
    loaded: &Loaded,
    teardown: &Teardown,
    choices: &Choices,
    sync: &SyncRequest<'_>,
) -> Result<(Plan, Unblocked)> {
    let Teardown {
        state,
        holdings,
        renewals,
        report,
    } = teardown;
    let edits = choices.edits(state, &report.blockers);
    let mut renewed = Vec::new();
    if choices.renew {
        // A provider needs no proof for the objects that it is to forget.
        let rest = plan_unblocking(state, &[], &edits)?.after;
        renewed = sync.proven(context, loaded, &rest, renewals)?;
        renewed.retain(|it| !edits.forgotten.contains(&it.serial));
    }
    let plan = plan_unblocking(state, &renewed, &edits)?;
    let mut outcome = Outcome::of(&plan.after, holdings);
    outcome.leaves.retain(|left| {
        !state
            .resources
            .iter()
            .any(|it| it.urn == left.urn && edits.forgotten.contains(&it.serial))
    });
    let forgotten = state
        .resources
        .iter()
        .filter(|it| edits.forgotten.contains(&it.serial) && is_in_cloud(it));
    outcome
        .leaves
        .extend(forgotten.map(|it| Object::of(it, "forgotten")));
    let without_forgotten = |blocker: &Blocker| {
        let pairs = blocker
            .urns
            .iter()
            .cloned()
            .zip(blocker.members.iter().cloned());
        let (urns, members): (Vec<_>, Vec<_>) = pairs
            .filter(|(_, it)| !edits.forgotten.contains(&it.serial))
            .unzip();
        (!members.is_empty()).then(|| Blocker {
            urns,
            members,
            ..blocker.clone()
        })
    };
    let open = report
        .blockers
        .iter()
        .filter(|it| choices.way_past(it).is_none());
    let blockers = open.filter_map(without_forgotten).collect();
    Ok((plan, Unblocked { blockers, outcome }))
}

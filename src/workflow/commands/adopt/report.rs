//! What an adoption has to say, and what it says of the next `up`.

use serde::Serialize;

use crate::adoption::holders::{Use, uses_of};
use crate::adoption::result::{AdoptionOutcome, AdoptionResult};
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::warning::Warning;

/// What `adopt` has to say besides its edit.
#[derive(Clone, Default, Serialize)]
pub struct AdoptReport {
    #[serde(rename = "adoption")]
    pub results: Vec<AdoptionResult>,
    /// What a preview of the result shows, if one was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_up: Option<Vec<NextStep>>,
    #[serde(skip)]
    pub cautions: Vec<Warning>,
    /// The search has come to its end.
    #[serde(skip)]
    pub is_complete: bool,
}

#[derive(Clone, Serialize)]
pub struct NextStep {
    pub op: StepOp,
    pub urn: Urn,
    pub keys: Vec<String>,
}

pub(super) fn next_steps(preview: &Preview) -> Vec<NextStep> {
    let steps = preview
        .changes()
        .filter(|step| !step.urn.is_default_provider());
    steps
        .map(|step| {
            let mut keys: Vec<String> = step
                .diffs
                .iter()
                .filter_map(|diff| diff.path.field())
                .map(str::to_owned)
                .collect();
            keys.dedup();
            NextStep {
                op: step.op.clone(),
                urn: step.urn.clone(),
                keys,
            }
        })
        .collect()
}

/// Says of each value that did not come back where its new one goes, and what that would break.
pub(super) fn tell_what_follows_generated(report: &mut AdoptReport, preview: &Preview) {
    let outcomes: Vec<(Urn, AdoptionOutcome)> = report
        .results
        .iter()
        .map(|it| (it.urn.clone(), it.outcome))
        .collect();
    let outcome_of = |used: &Use| {
        outcomes
            .iter()
            .find(|(urn, _)| *urn == used.user)
            .map(|(_, outcome)| *outcome)
    };
    let listed = |uses: &[&Use]| {
        at_most(
            8,
            uses.iter()
                .map(|it| format!("`{}` of {}", it.key, it.user.name())),
        )
        .join(", ")
    };
    for result in report
        .results
        .iter_mut()
        .filter(|it| it.outcome == AdoptionOutcome::Generated)
    {
        let uses = uses_of(&result.urn, preview);
        if uses.is_empty() {
            continue;
        }
        let mut message = format!(
            "The new value goes into {}.",
            listed(&Vec::from_iter(&uses))
        );
        let changed: Vec<&Use> = uses
            .iter()
            .filter(|it| outcome_of(it).is_none_or(|it| it == AdoptionOutcome::Adopted))
            .collect();
        let failing: Vec<&Use> = uses
            .iter()
            .filter(|it| outcome_of(it) == Some(AdoptionOutcome::Refused))
            .collect();
        if !changed.is_empty() {
            message += " Whatever has the old value is then locked out.";
        }
        if !changed.is_empty() && !failing.is_empty() {
            report.cautions.push(Warning::OfAdoption(format!(
                "Run no `up` yet. It would change {} to a new {}, and may then fail half-way on {}, whose object exists and keeps the old value. \
                 If you have that value, `pulumi import` it, or give it to the program as a secret, and adopt again. \
                 Otherwise delete that object yourself, run `up`, and restart what reads it.",
                listed(&changed), result.urn.name(), listed(&failing)
            )));
        }
        result.message = message.into();
    }
}

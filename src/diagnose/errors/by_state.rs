//! What the state itself shows to be wrong with the failing resource. It outranks any guess from words.

use super::context::{Context, Rule};
use super::failure::Failure;
use super::refusals::Cause;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::runs::transcript::Doing;

pub const RULES: &[Rule] = &[own_fault, already_deleted];

fn own_fault(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let is_error = |fault: &&Verdict| fault.severity == Severity::Error;
    let own = context.error_on(failure);
    let fault = match failure.family {
        Some(family) if family.code == codes::STATE_ERROR.name => {
            own.or(context.case.of_state.iter().find(is_error))?
        }
        None if quotes_broken_reference(failure, context) => own?,
        _ => return None,
    };
    let fact = format!(
        "The state's own finding `{}` explains this.",
        fault.code.name
    );
    Some(
        Verdict::new(&codes::STATE_ERROR, &fact)
            .likely(Test::Preview)
            .hinted("That finding has the cure."),
    )
}

fn quotes_broken_reference(failure: &Failure<'_>, context: &Context<'_>) -> bool {
    let mut links = failure.resource.iter().flat_map(|it| &it.links);
    links.any(|link| {
        context.directory.get(&link.urn).is_none() && failure.message.contains(link.urn.as_str())
    })
}

/// Pulumi sets `pendingReplacement` once it has deleted the object, so a second delete has nothing to work on.
fn already_deleted(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let resource = failure
        .resource
        .filter(|resource| resource.pending_replacement)?;
    let is_cut_off = Cause::of(&failure.bare) == Cause::CutOff;
    if is_cut_off
        || !failure.used_stored_settings()
        || context.directory.copies(&resource.urn).len() > 1
    {
        return None;
    }
    let doing = failure.doing.unwrap_or(Doing::Delete).participle();
    let fact = format!(
        "It is marked `pendingReplacement`: Pulumi deleted its object in an earlier run, and failed \
         before it made the new one. So it is {doing} what is not there."
    );
    let verdict = Verdict::new(&codes::GONE, &fact)
        .hinted("If you see in the cloud that it is gone, forget the leftover. If the program still declares it, the next `up` creates it.");
    Some(verdict.cured_by([Cure::recipe("drop-stuck-deletes").on(&resource.urn)]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn a_pending_replacement_explains_no_failure_to_log_in() {
        let mut marked = entry("a:b:C", "x", json!({}));
        marked["pendingReplacement"] = json!(true);
        for (said, expected) in [
            (
                "AuthorizationFailed: refresh your credentials",
                "gone likely None",
            ),
            ("ExpiredToken", "access-denied likely None"),
        ] {
            let said = format!("deleting it: {said}");
            assert_eq!(
                explained_error(std::slice::from_ref(&marked), &said),
                [expected]
            );
        }
    }
}

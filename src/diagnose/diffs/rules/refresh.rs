//! The steps of a refresh, which compare the state with the cloud.

use super::family::Rules;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::causes::is_server_owned;
use crate::diagnose::diffs::harmless::differ;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::runs::step::{PreviewStep, StepOp};

pub const RULES: Rules = Rules {
    of_property: &[drift],
    of_whole_step: &[missed],
    ..Rules::NONE
};

const DRIFT: &str = "Do not edit the state. A refresh records this, and the next `up` may then \
    change the object back, also where another resource made the change. To keep it, first put it \
    in the program, or have Pulumi ignore it.";

fn drift(property: &Property<'_>) -> Option<Verdict> {
    let (step, path) = (property.step, &property.diff.path);
    if !step.is_refresh {
        return None;
    }
    if !property.differs_as(&codes::REAL_CHANGE) {
        let verdict = Verdict::new(property.classified.cause, "");
        let is_servers = property.differs_as(&codes::SERVER_ADDED) && is_server_owned(step, path);
        return Some(if is_servers {
            verdict.ignoring(path)
        } else {
            verdict
        });
    }
    if !differ(property.classified.old, property.classified.new) {
        let fact = "The refresh shows the same value before and after.";
        return Some(Verdict::new(&codes::EQUAL_VALUES, fact));
    }
    let (input, read) = (property.values.input, property.values.read);
    if input.is_some() && !differ(input, read) && differ(property.values.output, read) {
        let fact = "The cloud has what the stored input says. Only the stored output is wrong.";
        let verdict = Verdict::new(&codes::OUTPUT_DIFFERS, fact).shown();
        return Some(verdict.hinted("`pulumi refresh --target URN` fixes it."));
    }
    let verdict = Verdict::new(
        &codes::REAL_CHANGE,
        "The refresh reads another value than the state has.",
    );
    Some(verdict.shown().hinted(DRIFT))
}

/// A provider that cannot look may answer so too.
fn missed(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let gone = |fact| {
        Verdict::new(&codes::GONE, fact).hinted(
            "If it is gone, do not edit the state: the refresh drops its entry. See first that the credentials are for the stack's own account.",
        )
    };
    Some(match step.op {
        StepOp::Delete if step.is_refresh => gone("The refresh did not find it in the cloud."),
        StepOp::Create if index.refreshed.contains(&step.urn) => {
            gone("The refresh did not find it in the cloud, and the program still declares it.")
        }
        _ if step.is_refresh => {
            let fact = "The refresh finds a difference from the state, and names no property.";
            Verdict::new(&codes::REAL_CHANGE, fact)
                .likely(Test::AskProviders)
                .hinted(DRIFT)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained, step};

    #[test]
    fn drift_is_shown_only_by_a_value_that_differs() {
        let stored = entry("a:b:C", "x", json!({"size": 1}));
        for (size, expected) in [
            (2, "real-change shown None"),
            (1, "equal-values unknown None"),
        ] {
            let read = entry("a:b:C", "x", json!({"size": size}));
            let steps = [step("refresh", &stored, &read, &["size"])];
            assert_eq!(explained(&[], &steps), [expected]);
        }
    }
}

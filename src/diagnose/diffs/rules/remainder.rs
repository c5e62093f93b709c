//! What can be said of a diff that nothing else explains.

use super::family::Rules;
use crate::check::certainty::Support;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::causes::is_server_owned;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::values::{Origin, Values, is_hidden};
use crate::runs::step::is_sent;

pub const RULES: Rules = Rules {
    of_property: &[program, form_only],
    ..Rules::NONE
};

/// A refresh and an import rewrite the stored inputs. So only those of the last `up` show that the program changed.
fn program(property: &Property<'_>) -> Option<Verdict> {
    if !property.is_plain() || matches!(property.origin, Origin::Nobody | Origin::Unseen) {
        return None;
    }
    let inquiry = property.input_inquiry();
    let fact = match (property.values.input, property.values.declared) {
        (None, _) => "The program sets this, and the state has no such input.",
        (_, None) => "The program does not set this, and the state has it as an input.",
        _ => "The program's value is not the stored input.",
    };
    let real = Verdict::new(&codes::REAL_CHANGE, fact);
    let past = property.index.case.past;
    let verdict = if past.changed_by_program.contains(&inquiry) {
        real.shown()
            .adding("Nor was it so at the last `up`: this is a real change.")
    } else if may_be_recorded(property) {
        Verdict::new(&codes::NO_KNOWN_CAUSE, fact)
            .adding("The program may have dropped it, or a refresh or an import recorded it.")
            .hinted("If the program never set it, have Pulumi ignore it. On a live stack, the history tells which.")
            .ignoring(&property.diff.path)
    } else {
        real.adding(
            "The program or what it reads or generates has changed, unless a refresh, an import or an edit rewrote that input.",
        )
    };
    Some(verdict.asking(inquiry))
}

/// Only the state has the input, and nothing shows that the program ever sent it. The engine lists only top-level keys.
fn may_be_recorded(property: &Property<'_>) -> bool {
    let Property {
        step, diff, values, ..
    } = property;
    let was_sent = diff.path.len() == 1 && is_sent(&step.old, &diff.path) == Some(true);
    values.declared.is_none() && !was_sent && (diff.replaces || values.is_imported())
}

/// The values differ only in their form, or the stored input is none of the program's.
fn form_only(property: &Property<'_>) -> Option<Verdict> {
    let (step, path) = (property.step, &property.diff.path);
    let cause = property.telling_difference()?;
    let verdict = Verdict::new(cause, "").asking(property.input_inquiry());
    let is_added = property.differs_as(&codes::SERVER_ADDED);
    if is_added && (property.diff.replaces || is_server_owned(step, path)) {
        return Some(verdict.unasked().ignoring(path));
    }
    Some(if property.differs_as(&codes::ORDER_ONLY) {
        verdict.unasked()
    } else {
        verdict
    })
}

/// What can be said where no rule fits.
pub fn unknown(property: &Property<'_>) -> Verdict {
    let step = property.step;
    if property.differs_as(&codes::COMPUTED_VALUE) {
        let verdict = Verdict::new(&codes::COMPUTED_VALUE, "");
        if step
            .diffs
            .iter()
            .any(|diff| Values::at(step, &diff.path).is_input())
        {
            return verdict;
        }
        return verdict
            .adding("No input changes, and nothing here shows why the provider would change it.")
            .supported(Support::Unknown)
            .hinted("Edit nothing on a guess. Look at the provider's settings and its release notes, and at what else manages this object.")
            .unasked()
            .asking(property.output_inquiry());
    }
    match property.origin {
        Origin::Nobody if property.is_plain() => {
            Verdict::new(&codes::EQUAL_VALUES, "The program and the state agree.").unasked()
        }
        _ if is_hidden(property.values.declared) => {
            Verdict::new(&codes::MASKED_BY_SECRET, "").asking(property.input_inquiry())
        }
        _ => Verdict::new(&codes::MASKED_BY_SECRET, ""),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, replaced};

    #[test]
    fn items_that_a_refresh_reordered_and_filled_are_known_by_their_names() {
        let stored =
            json!([{"name": "b", "size": 2, "os": "l"}, {"name": "a", "size": 1, "os": "l"}]);
        let old = entry("a:b:C", "x", json!({"pools": stored}));
        for (size, expected) in [
            (2, "order-only likely UnaskedLoss"),
            (3, "real-change likely Loss"),
        ] {
            let pools = json!([{"name": "a", "size": 1}, {"name": "b", "size": size}]);
            assert_eq!(
                replaced(&old, json!({"pools": pools}), "pools[0].name"),
                expected
            );
        }
    }

    #[test]
    fn an_input_that_only_the_state_has_is_the_programs_only_if_an_up_sent_it() {
        let mut old = entry("a:b:C", "x", json!({"size": 1, "certificate": "c"}));
        let declared = json!({"size": 1});
        assert_eq!(
            replaced(&old, declared.clone(), "certificate"),
            "no-known-cause unknown Loss"
        );
        old["propertyDependencies"] = json!({"size": [], "certificate": []});
        assert_eq!(
            replaced(&old, declared, "certificate"),
            "real-change likely Loss"
        );
    }

    #[test]
    fn a_diff_in_no_input_is_unknown() {
        let mut old = entry("a:b:C", "x", json!({}));
        old["outputs"] = json!({"mode": "a"});
        assert_eq!(
            replaced(&old, json!({}), "mode"),
            "computed-value unknown UnaskedLoss"
        );
    }
}

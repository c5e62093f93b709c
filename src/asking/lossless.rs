//! The part of a cure that fits other stacks too: conversions and renamed keys, as rules. No value stands in them.

use super::consult::Consultation;
use super::faults::is_renaming;
use super::shape::ValueShape;
use crate::check::remedy::{Operation, RuleDraft};
use crate::json::{Difference, Json, JsonType};

/// The rules, each once, and the resources of which some change is in none.
pub fn rules<'c>(cured: &[&'c Consultation]) -> (Vec<RuleDraft>, Vec<&'c Consultation>) {
    let (mut rules, mut beyond) = (Vec::new(), Vec::new());
    for consultation in cured {
        let faults = &consultation.faults;
        let mut is_whole = !faults.is_empty();
        for fault in faults {
            let is_public = consultation.stored().tree().public_part(&fault.path) == fault.path;
            let Some((steps, condition)) = conversion(fault)
                .or_else(|| renaming(fault, faults))
                .filter(|_| is_public)
            else {
                is_whole = false;
                continue;
            };
            let mut matcher = Json::object([("type", consultation.stored().token.as_str().into())]);
            if let Some(condition) = condition {
                matcher.insert("where", condition);
            }
            let rule = RuleDraft::of_steps(steps).matching(&matcher);
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        beyond.extend((!is_whole).then_some(*consultation));
    }
    (rules, beyond)
}

/// Steps, and the filter that a resource must meet for them.
type Guarded = (Vec<Operation>, Option<String>);

fn conversion(fault: &Difference) -> Option<Guarded> {
    let (before, after) = fault.before.as_ref().zip(fault.after.as_ref())?;
    let path = fault.path.to_query();
    let is_scalar = |value: &Json| {
        matches!(
            value.json_type(),
            JsonType::String | JsonType::Number | JsonType::Boolean
        )
    };
    let step = if before.items() == std::slice::from_ref(after) && after.as_array().is_none() {
        Operation::Unwrap(path)
    } else if after.items() == std::slice::from_ref(before) {
        Operation::Wrap(path)
    } else if is_scalar(before) && is_scalar(after) && ValueShape::like(after).fit(before) == *after
    {
        Operation::Convert {
            path,
            to: after.json_type(),
        }
    } else {
        return None;
    };
    Some((vec![step], None))
}

/// `fault` is either half: the key that goes, or the one that comes.
fn renaming(fault: &Difference, all: &[Difference]) -> Option<Guarded> {
    let (gone, new) = all.iter().find_map(|other| {
        [(fault, other), (other, fault)]
            .into_iter()
            .find(|(gone, new)| is_renaming(gone, new))
    })?;
    let (from, to) = (gone.path.to_query(), new.path.to_query());
    let condition = format!(
        "{} && !{}",
        from.replacen('$', "@", 1),
        to.replacen('$', "@", 1)
    );
    Some((
        vec![
            Operation::Copy {
                from: from.clone(),
                to,
            },
            Operation::remove(from),
        ],
        Some(condition),
    ))
}

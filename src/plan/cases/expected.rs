//! Comparing a case's result with its `after`.

use super::stack::{CaseStack, overlay};
use crate::error::Result;
use crate::json::{Difference, Json, Layout, Scope, differences};
use crate::recipe::yaml::Node;
use crate::secrets::mask::Mask;
use crate::state::State;

/// What is not as the case expects, line by line. `after` has one entry for each resource of
/// `before`, or `deleted`; further entries are new resources.
pub fn mismatches(case: &Node, stack: &CaseStack, after: &State) -> Result<Vec<String>> {
    let before = &stack.state;
    let entries = case.items_at("after");
    let olds = stack.own_resources();
    let mut added = after
        .resources
        .iter()
        .filter(|new| before.resources.iter().all(|old| old.serial != new.serial));
    let mut values = Vec::new();
    let mut fates = Vec::new();
    for at in 0..olds.len().max(entries.len()) {
        let entry = entries.get(at);
        let actual = match olds.get(at) {
            Some(old) => after.resources.iter().find(|new| new.serial == old.serial),
            None => added.next(),
        };
        let should_be_gone =
            entry.is_some_and(|entry| entry.text().is_ok_and(|word| word == "deleted"));
        let name = format!("resource {}", at + 1);
        match actual {
            None if should_be_gone => {}
            None => fates.push(format!("{name} is not in the result")),
            Some(_) if should_be_gone => fates.push(format!("{name} was not deleted")),
            Some(actual) => {
                let lead = if olds.len() > 1 {
                    format!("{name}: ")
                } else {
                    String::new()
                };
                let mut expected = olds.get(at).unwrap_or(actual).open(&before.keys)?;
                overlay(&mut expected, entry)?;
                values.extend(differing(
                    &lead,
                    &expected,
                    &actual.open(&after.keys)?,
                    before,
                )?);
            }
        }
    }
    let mut expected = deployment(before, before);
    overlay(&mut expected, case.get("deployment-after"))?;
    values.extend(differing(
        "deployment.",
        &expected,
        &deployment(after, before),
        before,
    )?);
    fates.extend(added.map(|new| format!("{} is new, and was not expected", new.urn.label())));
    Ok([values, fates].concat())
}

/// The deployment of `state`, without its resources, under the keys of `keyed_like`.
fn deployment(state: &State, keyed_like: &State) -> Json {
    let text = state
        .skeleton
        .document
        .field("deployment")
        .map(Json::compact);
    Json::parse(text.unwrap_or_default(), Scope::with_keys(&keyed_like.keys)).unwrap_or_default()
}

fn differing(lead: &str, expected: &Json, actual: &Json, state: &State) -> Result<Vec<String>> {
    // Written and read again, so that a secret's envelope in the case becomes a secret.
    let text = expected.write(&*state.keys, &Layout::default())?;
    let expected = Json::parse(text, Scope::with_keys(&state.keys)).unwrap_or_default();
    let mut lines = Vec::new();
    for Difference {
        path,
        before,
        after,
    } in differences(&expected, actual)
    {
        let show = |value: Option<&Json>| {
            let text = Mask::new(false, true).show(&path, value);
            let mark = if value.and_then(Json::as_secret).is_some() {
                " (secret)"
            } else {
                ""
            };
            format!("{}{mark}", text.as_deref().unwrap_or("nothing"))
        };
        lines.push(format!("{lead}{path}"));
        lines.push(format!("- expected {}", show(before.as_ref())));
        lines.push(format!("+ got      {}", show(after.as_ref())));
    }
    Ok(lines)
}

//! Finding the deletes and creates that are one resource under two identities.

use std::collections::{HashMap, HashSet};

use super::Step;
use super::causes::canonical;
use crate::check::codes::LIKELY_RENAME;
use crate::check::finding::{Cure, Finding, Remedy};
use crate::recipe::params::data;
use crate::state::json::Json;
use crate::state::special::UNKNOWN;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts};

/// Beyond this many candidates of one type, only equal inputs are looked for.
const MOST_COMPARED: usize = 200;

pub type Pair<'a> = (&'a Step, &'a Step);

/// The inputs that say which object this is. A name that Pulumi made up changes with the resource's.
fn settings<'a>(resource: &'a Json, urn: &Urn) -> Vec<(&'a str, &'a Json)> {
    let Some(inputs) = resource.get("inputs").and_then(Json::as_object) else {
        return Vec::new();
    };
    let defaults = inputs.get("__defaults").map_or(&[][..], Json::items);
    let is_made_up = |key: &str, value: &Json| {
        let suffix = value
            .as_str()
            .and_then(|name| name.strip_prefix(urn.name()))
            .map(|rest| rest.trim_start_matches('-'));
        defaults.iter().any(|name| name.as_str() == Some(key))
            || suffix.is_some_and(|rest| {
                (7..=8).contains(&rest.len()) && rest.bytes().all(|byte| byte.is_ascii_hexdigit())
            })
    };
    inputs
        .entries()
        .filter(|(key, value)| !key.starts_with("__") && !is_made_up(key, value))
        .collect()
}

fn alike(gone: &Step, come: &Step) -> bool {
    let (old, new) = (
        settings(&gone.old, &gone.urn),
        settings(&come.new, &come.urn),
    );
    let fits = |(key, value): &(&str, &Json)| {
        let was = old.iter().find(|(other, _)| other == key);
        was.is_some_and(|(_, was)| {
            canonical(was) == canonical(value) || value.any(|part| part.as_str() == Some(UNKNOWN))
        })
    };
    old.len() == new.len() && new.iter().all(fits)
}

/// Each delete with the create that it looks like, where neither has a rival.
pub fn pairs<'a>(steps: &[&'a Step]) -> Vec<Pair<'a>> {
    fn inputs(step: &Step) -> String {
        let resource = if step.op == "delete" {
            &step.old
        } else {
            &step.new
        };
        canonical(&Json::object(
            settings(resource, &step.urn)
                .into_iter()
                .map(|(key, value)| (key, value.clone())),
        ))
    }
    type Key = fn(&Step) -> (String, String);
    let keys: [(Key, bool); 4] = [
        (
            |step| (step.urn.token().to_owned(), step.urn.name().to_owned()),
            false,
        ),
        (|step| (step.urn.name().to_owned(), String::new()), true),
        (|step| (step.urn.token().to_owned(), inputs(step)), false),
        (|step| (step.urn.token().to_owned(), String::new()), true),
    ];
    let (mut found, mut taken) = (Vec::new(), HashSet::<&Urn>::new());
    for (key, compare) in keys {
        let mut groups: HashMap<_, [Vec<&Step>; 2]> = HashMap::new();
        let open = |step: &&&Step| {
            matches!(&*step.op, "delete" | "create")
                && !step.is_refresh
                && !taken.contains(&step.urn)
        };
        // A default provider's name holds its version; that is a changed provider.
        for step in steps.iter().filter(open).filter(|step| {
            !(step.urn.token().starts_with("pulumi:providers:")
                && step.urn.name().starts_with("default"))
        }) {
            groups.entry(key(step)).or_default()[usize::from(step.op == "create")].push(step);
        }
        for [gone, come] in groups
            .values()
            .filter(|[gone, come]| gone.len().max(come.len()) <= MOST_COMPARED)
        {
            let fits = |(old, new): &Pair<'_>| !compare || alike(old, new);
            let candidates: Vec<Pair<'a>> = gone
                .iter()
                .flat_map(|old| come.iter().map(move |new| (*old, *new)))
                .filter(fits)
                .collect();
            let mut claims: HashMap<&Urn, usize> = HashMap::new();
            candidates
                .iter()
                .flat_map(|(old, new)| [&old.urn, &new.urn])
                .for_each(|urn| *claims.entry(urn).or_default() += 1);
            found.extend(
                candidates
                    .iter()
                    .filter(|(old, new)| claims[&old.urn] == 1 && claims[&new.urn] == 1),
            );
        }
        taken.extend(
            found
                .iter()
                .flat_map(|(old, new): &Pair<'a>| [&old.urn, &new.urn]),
        );
    }
    found
}

/// `renamed` maps each pair's old URN to its new one, and `created` holds the URNs that the state lacks.
pub fn explain(
    (gone, come): Pair<'_>,
    renamed: &HashMap<&str, &str>,
    created: &HashSet<&str>,
) -> Finding {
    let (old, new) = (&gone.urn, &come.urn);
    let (old_parent, new_parent) = (gone.old.text("parent"), come.new.text("parent"));
    let (mut what, mut steps) = (Vec::new(), Vec::new());
    if old.name() != new.name() {
        what.push(format!("renamed to `{}`", new.name()));
        steps.push(format!("rename: {}", data(new.name())));
    }
    if old.token() != new.token() {
        what.push(format!("retyped to `{}`", new.token()));
        steps.push(format!("retype: {}", data(new.token())));
    }
    let follows = renamed.get(old_parent) == Some(&new_parent);
    let ancestry = |urn: &Urn| urn.parts().map(|parts| parts.ancestry().to_owned());
    let mut possible = true;
    if !follows && ancestry(old) != ancestry(new) {
        let root = new
            .parts()
            .map(|UrnParts { stack, project, .. }| Urn::root(stack, project))
            .unwrap_or_default();
        let parent = if new_parent.is_empty() {
            root
        } else {
            Urn::new(new_parent)
        };
        what.push(format!("moved under `{}`", parent.name()));
        // The new parent may have been renamed too, and then that cure comes first.
        possible = !created.contains(parent.as_str())
            || renamed.values().any(|urn| *urn == parent.as_str());
        steps.push(format!("reparent: {}", data(parent.as_str())));
    }
    let project = |urn: &Urn| {
        urn.parts()
            .map(|parts| parts.project.to_owned())
            .unwrap_or_default()
    };
    let cure = if project(old) != project(new) {
        what = vec![format!("in the project `{}`", project(new))];
        Some(Cure::recipe("rename-stack").with("project", &project(new)))
    } else {
        (possible && !steps.is_empty() && old.token() != ROOT_TYPE).then(|| {
            Cure {
                remedy: Remedy::Steps(steps),
                ..Cure::default()
            }
            .on(old)
        })
    };
    if what.is_empty() {
        what.push(format!(
            "under its parent's new identity, {}",
            Urn::new(new_parent).label()
        ));
    }
    let mut finding = Finding::new(
        &LIKELY_RENAME,
        &format!(
            "This delete and a create look like one resource, {}.",
            what.join(" and ")
        ),
    )
    .cured_by(cure);
    if !possible {
        finding.hint = "If it is one resource, add an alias in the program. The new parent is not in the state yet, so a state edit cannot name it.".to_owned();
    }
    finding
}

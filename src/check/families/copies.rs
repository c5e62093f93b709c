//! Findings about one thing that the state holds twice: by URN, or by cloud id.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::check::codes::TAINTED;
use crate::check::codes::{DELETE_SHADOWS_LIVE, DUPLICATE_URN, SHARED_ID, STUCK_DELETE};
use crate::check::cure::Cure;
use crate::check::severity::Severity;
use crate::check::verdict::{Instance, Verdict, Verdicts};
use crate::facts::holdings::Holdings;
use crate::facts::identity::Sameness;
use crate::facts::identity::owns_its_id;
use crate::facts::rivals::Rivals;
use crate::facts::rivals::rivals;
use crate::json::{Json, Scope, differences};
use crate::secrets::keyring::Keyring;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;

pub fn check(graph: &Graph<'_>, keys: &Arc<Keyring>, found: &mut Verdicts) {
    for copies in graph.repeated() {
        let live: Vec<&Resource> = copies.live.iter().map(|at| &graph.resources[*at]).collect();
        if live.len() > 1 && !live[0].urn.as_str().is_empty() {
            found.push(duplicate(&live));
        }
    }
    let mut owners = HashMap::new();
    for Rivals {
        first,
        second,
        sameness,
    } in rivals(graph, keys, owns_its_id)
    {
        if sameness == Sameness::Same {
            owners
                .entry(graph.resources[second].serial)
                .or_insert(&graph.resources[first]);
        }
    }
    let (live, old): (Vec<&Resource>, Vec<&Resource>) = graph
        .resources
        .iter()
        .partition(|resource| !resource.delete);
    for resource in live.into_iter().chain(old) {
        let rival = owners
            .get(&resource.serial)
            .copied()
            .or_else(|| live_copy(graph, resource));
        let is_replaced = graph
            .copies(&resource.urn)
            .any(|at| !graph.resources[at].delete);
        about_rival(resource, rival, is_replaced, found);
        if resource.taint && !resource.delete {
            let verdict = Verdict::new(&TAINTED, "It is marked `taint`.").on(resource, "taint");
            found.merge(
                "",
                verdict.cured_by([Cure::recipe("untaint").on(&resource.urn)]),
            );
        }
    }
}

/// The live copy of an old one with the same provider and id. They are one object, whatever their inputs have come to be.
fn live_copy<'a>(graph: &Graph<'a>, old: &Resource) -> Option<&'a Resource> {
    if !old.delete || !owns_its_id(old) {
        return None;
    }
    let provider = |copy: &Resource| copy.link(Link::Provider).map(|link| link.id.clone());
    let mut copies = graph.copies(&old.urn).map(|at| &graph.resources[at]);
    copies.find(|copy| {
        !copy.delete && copy.id == old.id && owns_its_id(copy) && provider(copy) == provider(old)
    })
}

/// `rival` is an earlier live resource that owns the same object.
fn about_rival(
    resource: &Resource,
    rival: Option<&Resource>,
    is_replaced: bool,
    found: &mut Verdicts,
) {
    let forget = || [Cure::recipe("drop-stuck-deletes").on(&resource.urn)];
    match rival {
        Some(_) if resource.delete && !resource.retain => {
            let fact = format!(
                "A copy marked for deletion has the live resource's id, `{}`.",
                resource.id
            );
            found.push(
                Verdict::new(&DELETE_SHADOWS_LIVE, &fact)
                    .on(resource, "delete")
                    .cured_by(forget()),
            );
        }
        Some(first) if first.urn != resource.urn && !resource.delete => {
            let fact = format!(
                "It has the id `{}`, like {}.",
                resource.id,
                first.urn.label()
            );
            found.merge(
                first.urn.as_str(),
                Verdict::new(&SHARED_ID, &fact).on(resource, "id"),
            );
        }
        _ if resource.delete || resource.pending_replacement => {
            let flag = if resource.delete {
                "delete"
            } else {
                "pendingReplacement"
            };
            let fact = format!("An unfinished replacement left it marked `{flag}`.");
            let verdict = Verdict::new(&STUCK_DELETE, &fact)
                .on(resource, flag)
                .cured_by(forget());
            let is_deleted =
                resource.delete && resource.custom && !resource.retain && !resource.external;
            match Holdings::default()
                .of(&resource.type_token)
                .filter(|_| is_deleted)
            {
                Some(held) => found.push(with_data(verdict, resource, &held, is_replaced)),
                None => found.merge(flag, verdict),
            }
        }
        _ => {}
    }
}

/// The replacement was made empty, so the old copy may be the only one with the data.
fn with_data(verdict: Verdict, resource: &Resource, held: &str, is_replaced: bool) -> Verdict {
    let mut cures: Vec<Cure> = verdict
        .cures
        .iter()
        .map(|it| {
            it.clone()
                .labelled("Go on with the new object, and leave the old one in the cloud")
        })
        .collect();
    cures.extend(is_replaced.then(|| Cure {
is_last_resort: true,
..Cure::recipe("roll-back-replacement").on(&resource.urn).labelled("If you take the change back in the program: go back to the old object, and leave the new one in the cloud")
}));
    Verdict { cures,
        severity: Severity::Warning,
        message: format!(
            "An unfinished replacement left the old object, `{}`, marked `delete`. It holds {held}, which its replacement need not have, and the next `up` deletes it.",
            resource.id
        ),
        hint: "Do not run `up` before you know that nothing in it is needed. If nothing is, `up` finishes the replacement, and needs no edit. Forgetting the marked copy keeps the object in the cloud, untracked.".into(),
        ..verdict
    }
}

fn duplicate(live: &[&Resource]) -> Verdict {
    let tree = |resource: &Resource| {
        (!resource.too_deep).then(|| Json::lazy(resource.text.clone(), Scope::default()))
    };
    let differing = live[1..]
        .iter()
        .find_map(|other| match tree(live[0]).zip(tree(other)) {
            Some((first, other)) => differences(&first, &other)
                .first()?
                .path
                .field()
                .map(str::to_owned),
            None => Some("depth".to_owned()),
        });
    let mut verdict = match differing {
        None => Verdict::new(
            &DUPLICATE_URN,
            &format!("The URN has {} live copies, all alike.", live.len()),
        ),
        Some(field) => {
            let keep = |(at, copy): (usize, &&Resource)| {
                let number = (at + 1).to_string();
                let label = format!("Keep copy {number}, with the id `{}`", copy.id);
                Cure {
                    is_single: true,
                    ..Cure::recipe("keep-duplicate")
                        .on(&copy.urn)
                        .with("copy", &number)
                        .labelled(label)
                }
            };
            Verdict::new(
                &DUPLICATE_URN,
                &format!(
                    "The URN has {} live copies, which differ in `{field}`.",
                    live.len()
                ),
            )
            .cured_by(live.iter().enumerate().take(8).map(keep))
        }
    }
    .on(live[0], "urn");
    let instance = |copy: &&Resource| Instance {
        family: DUPLICATE_URN.name,
        serial: Some(copy.serial),
        detail: String::new(),
    };
    verdict.instances = live.iter().map(instance).collect();
    verdict
}

//! Findings about one thing that the state holds twice: by URN, or by cloud id.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::codes::{DELETE_SHADOWS_LIVE, DUPLICATE_URN, SHARED_ID, STUCK_DELETE};
use super::cure::Cure;
use super::finding::{Finding, Findings, Instance};
use crate::check::codes::TAINTED;
use crate::json::{Json, Scope, differences};
use crate::secrets::keyring::Keyring;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::role::Role;
use crate::state::urn::package;

pub fn check(graph: &Graph<'_>, keys: &Arc<Keyring>, found: &mut Findings) {
    for copies in graph.repeated() {
        let live: Vec<&Resource> = copies.live.iter().map(|at| &graph.resources[*at]).collect();
        if live.len() > 1 && !live[0].urn.as_str().is_empty() {
            found.push(duplicate(&live));
        }
    }
    let mut owners: HashMap<(&str, Option<&str>, &str), &Resource> =
        HashMap::with_capacity(graph.resources.len());
    let (live, old): (Vec<&Resource>, Vec<&Resource>) = graph
        .resources
        .iter()
        .partition(|resource| !resource.delete);
    for resource in live.into_iter().chain(old) {
        let provider = resource
            .link(Link::Provider)
            .and_then(|provider| provider.id.as_deref());
        let first = owns_its_id(resource).then(|| {
            *owners
                .entry((&resource.type_token, provider, &resource.id))
                .or_insert(resource)
        });
        let rival = first.filter(|first| first.serial != resource.serial && !first.delete);
        let rival = rival
            .filter(|first| first.urn == resource.urn || !are_told_apart(first, resource, keys));
        about_rival(resource, rival, found);
        if resource.taint && !resource.delete {
            let finding = Finding::new(&TAINTED, "It is marked `taint`.").on(resource, "taint");
            found.merge(
                "",
                finding.cured_by([Cure::recipe("untaint").on(&resource.urn)]),
            );
        }
    }
}

/// `rival` is an earlier live resource with the same type, provider and id.
fn about_rival(resource: &Resource, rival: Option<&Resource>, found: &mut Findings) {
    let forget = || [Cure::recipe("drop-stuck-deletes").on(&resource.urn)];
    match rival {
        Some(_) if resource.delete && !resource.retain => {
            let fact = format!(
                "A copy marked for deletion has the live resource's id, `{}`.",
                resource.id
            );
            found.push(
                Finding::new(&DELETE_SHADOWS_LIVE, &fact)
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
                Finding::new(&SHARED_ID, &fact).on(resource, "id"),
            );
        }
        _ if resource.delete || resource.pending_replacement => {
            let flag = if resource.delete {
                "delete"
            } else {
                "pendingReplacement"
            };
            let fact = format!("An unfinished replacement left it marked `{flag}`.");
            found.merge(
                flag,
                Finding::new(&STUCK_DELETE, &fact)
                    .on(resource, flag)
                    .cured_by(forget()),
            );
        }
        _ => {}
    }
}

/// Whether deleting the resource would delete a cloud object that its id names.
pub fn owns_its_id(resource: &Resource) -> bool {
    let is_constant = is_constant_id(&resource.id);
    let is_local = matches!(
        package(&resource.type_token),
        "random" | "null" | "time" | "tls" | "pulumi"
    );
    // A patch shares its object by design.
    let is_patch =
        package(&resource.type_token) == "kubernetes" && resource.type_token.ends_with("Patch");
    resource.custom
        && !(resource.external || resource.is_provider() || is_constant || is_local || is_patch)
}

/// Whether providers give this id to resources that have none of their own.
pub fn is_constant_id(id: &str) -> bool {
    matches!(id, "" | "-" | "none" | "id" | "static")
}

/// An id may be a constant, or unique only within a parent. Then the inputs name different objects.
pub fn are_told_apart(one: &Resource, other: &Resource, keys: &Arc<Keyring>) -> bool {
    let (Ok(one), Ok(other)) = (one.open(keys), other.open(keys)) else {
        return false;
    };
    let inputs = one.get("inputs").map_or(&[][..], Json::members).iter();
    inputs
        .filter(|member| Role::of(&member.key) != Role::Setting)
        .any(|member| {
            let others = other
                .get("inputs")
                .and_then(|inputs| inputs.get(&member.key));
            others.is_some_and(|value| value.revealed().is_ok() && *value != member.value)
        })
}

fn duplicate(live: &[&Resource]) -> Finding {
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
    let mut finding = match differing {
        None => Finding::new(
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
            Finding::new(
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
    finding.instances = live.iter().map(instance).collect();
    if let Some(first) = live.first() {
        finding.name_in_hint(&first.urn);
    }
    finding
}

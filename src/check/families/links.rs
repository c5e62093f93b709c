//! Findings about the references that import enforces: missing targets, wrong order and cycles.

use std::collections::{HashMap, HashSet};

use super::providers::repointing;
use crate::check::codes::{
    CYCLE, MISSING_DEPENDENCY, MISSING_PARENT, MISSING_PROVIDER, OUT_OF_ORDER,
};
use crate::check::cure::Cure;
use crate::check::verdict::{Instance, Verdict, Verdicts};
use crate::state::graph::references::{Link, Reference};
use crate::state::graph::{Graph, order};
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

const MOST_APART: usize = 3;

/// A reference, and the position of the resource that holds it.
type Held<'a> = (usize, &'a Reference);

/// Returns the URNs that were reported missing.
pub fn check<'a>(graph: &Graph<'a>, found: &mut Verdicts) -> HashSet<&'a Urn> {
    // A lost provider has another cure than a lost dependency, so its users stand apart.
    let mut missing: HashMap<(&Urn, bool), Vec<Held<'_>>> = HashMap::new();
    let mut forward: Vec<(usize, Held<'_>)> = Vec::new();
    for (from, resource) in graph.resources.iter().enumerate() {
        for reference in graph.binding(from) {
            match graph.prerequisite(from, reference) {
                None => missing
                    .entry((&reference.urn, reference.link == Link::Provider))
                    .or_default()
                    .push((from, reference)),
                Some(to) if to >= from => forward.push((to, (from, reference))),
                Some(_) => {}
            }
        }
        // A pending replacement's provider may be gone, but the reference must still parse.
        if resource.pending_replacement
            && let Some(provider) = resource.link(Link::Provider)
            && !provider.urn.is_provider()
        {
            missing
                .entry((&provider.urn, true))
                .or_default()
                .push((from, provider));
        }
    }
    let mut groups: Vec<&Vec<Held<'_>>> = missing.values().collect();
    groups.sort_by_key(|held| (held[0].0, &held[0].1.path));
    let providers = graph.providers();
    for held in groups {
        found.push(absent(graph, &providers, held));
    }
    if !forward.is_empty() {
        disorder(graph, forward, found);
    }
    missing.into_keys().map(|(urn, _)| urn).collect()
}

fn holders(held: &[Held<'_>]) -> String {
    count(
        held.iter()
            .map(|(from, _)| from)
            .collect::<HashSet<_>>()
            .len(),
        "resource",
    )
}

fn absent(graph: &Graph<'_>, providers: &[&Resource], held: &[Held<'_>]) -> Verdict {
    let (from, first) = held
        .iter()
        .min_by_key(|(_, reference)| reference.link)
        .unwrap_or(&held[0]);
    let urn = &first.urn;
    let users = holders(held);
    let mut verdict = match first.link {
        Link::Provider => {
            let fact = match graph.find(urn) {
                Some(_) => format!(
                    "The provider `{urn}` has another id than `{}`, named by {users}.",
                    first.id.as_deref().unwrap_or_default()
                ),
                None => format!("The provider `{urn}`, named by {users}, is not in the state."),
            };
            let way = Cure {
                targets: held
                    .iter()
                    .map(|(from, _)| graph.resources[*from].urn.clone())
                    .collect(),
                is_single: true,
                ..Cure::recipe("repoint-provider")
            };
            Verdict::new(&MISSING_PROVIDER, &fact).cured_by(repointing(
                providers,
                &graph.resources[*from],
                way,
            ))
        }
        link => {
            let code = if link == Link::Parent {
                &MISSING_PARENT
            } else {
                &MISSING_DEPENDENCY
            };
            Verdict::new(
                code,
                &format!(
                    "The {} `{urn}`, named by {users}, is not in the state.",
                    link.noun()
                ),
            )
        }
    }
    .on(&graph.resources[*from], &first.path);
    // Known by type and name, since renaming the stack changes even a dangling URN.
    let instance = |(from, reference): &Held<'_>| Instance {
        family: reference.link.noun(),
        serial: Some(graph.resources[*from].serial),
        detail: format!("{}::{}", urn.type_token(), urn.name()),
    };
    verdict.instances = held.iter().map(instance).collect();
    verdict
}

fn disorder(graph: &Graph<'_>, mut forward: Vec<(usize, Held<'_>)>, found: &mut Verdicts) {
    let instance = |family: &'static str, at: usize| Instance {
        family,
        serial: Some(graph.resources[at].serial),
        detail: String::new(),
    };
    let needs = graph.prerequisites();
    let group = order::groups(&needs);
    for cycle in order::cycles(&needs, &group) {
        let names = cycle
            .iter()
            .chain(cycle.first())
            .map(|at| graph.resources[*at].urn.name().to_owned());
        let next = cycle.get(1).unwrap_or(&cycle[0]);
        let link = graph
            .binding(cycle[0])
            .find(|reference| graph.prerequisite(cycle[0], reference) == Some(*next));
        let fact = format!(
            "Each of these needs the next: {}.",
            at_most(12, names).join(" -> ")
        );
        let mut verdict = Verdict::new(&CYCLE, &fact).on(
            &graph.resources[cycle[0]],
            &link.map(|link| link.path.clone()).unwrap_or_default(),
        );
        verdict.instances = cycle.iter().map(|at| instance(CYCLE.name, *at)).collect();
        found.push(verdict);
    }
    forward.retain(|(to, (from, _))| group[*to] != group[*from]);
    forward.sort_by_key(|(to, _)| *to);
    // Many resources out of place have one cause, such as a sorted or reversed list.
    let is_shuffled = forward.chunk_by(|a, b| a.0 == b.0).count() > MOST_APART;
    for late in forward.chunk_by(|a, b| a.0 == b.0) {
        let held: Vec<Held<'_>> = late.iter().map(|(_, held)| *held).collect();
        let (from, first) = held[0];
        let fact = format!(
            "The {} {} comes after {} that it must precede.",
            first.link.noun(),
            first.urn.label(),
            holders(&held)
        );
        let mut verdict =
            Verdict::new(&OUT_OF_ORDER, &fact).on(&graph.resources[from], &first.path);
        verdict.instances = held
            .iter()
            .map(|(from, _)| instance(OUT_OF_ORDER.name, *from))
            .collect();
        if is_shuffled {
            found.merge("", verdict)
        } else {
            found.push(verdict)
        }
    }
}

//! Findings about who each resource says it is: its URN, type and id, and the stack's root.

use super::codes::{
    EMPTY_NAME, ID_WITHOUT_CUSTOM, MALFORMED_URN, MISSING_FIELD, MISSING_ID, MIXED_PROJECTS,
    MIXED_STACKS, NO_ROOT, PARENT_MISMATCH, ROOT_NAME, SEVERAL_ROOTS, TYPE_MISMATCH,
};
use super::finding::{Cure, Finding, Findings};
use crate::state::State;
use crate::state::flaws::FlawKind;
use crate::state::graph::Graph;
use crate::state::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, UrnParts};

pub fn check(state: &State, graph: &Graph<'_>, found: &mut Findings) {
    state
        .with_pending()
        .filter(|resource| resource.text.starts_with('{'))
        .for_each(|resource| required(resource, found));
    let Some((stack, project)) = state.stack_and_project() else {
        return;
    };
    let unify = || {
        [Cure::recipe("rename-stack")
            .with("stack", stack)
            .with("project", project)]
    };
    for (at, resource) in state.resources.iter().enumerate() {
        let Some(parts) = resource.urn.parts() else {
            continue;
        };
        if parts.stack != stack {
            let fact = format!(
                "The URN names the stack `{}`, and most name `{stack}`.",
                parts.stack
            );
            found.merge(
                parts.stack,
                Finding::new(&MIXED_STACKS, &fact)
                    .on(resource, "urn")
                    .cured_by(unify()),
            );
        } else if parts.project != project {
            let fact = format!(
                "The URN names the project `{}`, and most name `{project}`.",
                parts.project
            );
            found.merge(
                parts.project,
                Finding::new(&MIXED_PROJECTS, &fact)
                    .on(resource, "urn")
                    .cured_by(unify()),
            );
        }
        if resource.custom
            && resource.id.is_empty()
            && resource.link(Link::ViewOf).is_none()
            && !is_mistyped(resource, "id")
        {
            found.merge(
                "",
                Finding::new(&MISSING_ID, "The resource is custom but has no id.")
                    .on(resource, "id"),
            );
        }
        if parts.name.is_empty() {
            found.push(
                Finding::new(&EMPTY_NAME, "The URN ends without a name.").on(resource, "urn"),
            );
        }
        if !resource.token.is_empty() && parts.token() != resource.token {
            let fact = format!(
                "The type is `{}`, and the URN says `{}`.",
                resource.token,
                parts.token()
            );
            found.merge(
                &fact,
                Finding::new(&TYPE_MISMATCH, &fact).on(resource, "type"),
            );
        }
        ancestry(graph, at, parts, found);
    }
    let mut roots = state
        .resources
        .iter()
        .filter(|resource| resource.is_root() && !resource.delete);
    let Some(root) = roots.next() else {
        return found.push(Finding::new(&NO_ROOT, "The state has no root resource."));
    };
    if let Some(second) = roots.find(|other| other.urn != root.urn) {
        let fact = format!("This is a second root, after `{}`.", root.urn.name());
        found.push(Finding::new(&SEVERAL_ROOTS, &fact).on(second, "type"));
    } else if root
        .urn
        .parts()
        .is_some_and(|parts| (parts.stack, parts.project) == (stack, project))
        && root.urn != Urn::root(stack, project)
    {
        let fact = format!(
            "The root is named `{}`, and the URNs call for `{project}-{stack}`.",
            root.urn.name()
        );
        found.push(Finding::new(&ROOT_NAME, &fact).on(root, "urn"));
    }
}

/// Whether the field already has a finding of its own, for its JSON type.
fn is_mistyped(resource: &Resource, field: &str) -> bool {
    resource.flaws.iter().any(|flaw| {
        matches!(flaw.kind, FlawKind::WrongType { .. }) && flaw.path.field() == Some(field)
    })
}

fn required(resource: &Resource, found: &mut Findings) {
    for (field, value) in [("urn", resource.urn.as_str()), ("type", &resource.token)] {
        if value.is_empty() && !is_mistyped(resource, field) {
            found.merge(
                field,
                Finding::new(&MISSING_FIELD, &format!("The resource has no `{field}`."))
                    .on(resource, field),
            );
        }
    }
    let hollow = |parts: UrnParts<'_>| {
        parts.stack.is_empty() || parts.project.is_empty() || parts.chain.is_empty()
    };
    if !resource.urn.as_str().is_empty() && resource.urn.parts().is_none_or(hollow) {
        found.push(
            Finding::new(
                &MALFORMED_URN,
                "The URN is not `urn:pulumi:STACK::PROJECT::TYPE::NAME`.",
            )
            .on(resource, "urn"),
        );
    } else if resource.is_provider()
        && !resource.urn.as_str().is_empty()
        && crate::state::urn::provided_package(resource.urn.token()).is_none()
    {
        found.push(
            Finding::new(
                &MALFORMED_URN,
                "The resource is a provider, and its URN is not a provider's.",
            )
            .on(resource, "urn"),
        );
    }
    if !resource.custom && !resource.id.is_empty() && !is_mistyped(resource, "custom") {
        found.merge(
            "",
            Finding::new(
                &ID_WITHOUT_CUSTOM,
                "The resource has an id but is not custom.",
            )
            .on(resource, "id"),
        );
    }
}

fn ancestry(graph: &Graph<'_>, at: usize, parts: UrnParts<'_>, found: &mut Findings) {
    let resource = &graph.resources[at];
    let (cause, fact) = match resource.link(Link::Parent) {
        None if parts.ancestry().is_empty() => return,
        None => (
            parts.ancestry(),
            format!(
                "The URN has the parent type `{}`, and there is no parent.",
                parts.ancestry()
            ),
        ),
        Some(parent) => match parent.urn.parts() {
            Some(above)
                if above.legacy() != parts.ancestry() && graph.find(&parent.urn).is_some() =>
            {
                (
                    parent.urn.as_str(),
                    format!("The URN does not fit its parent, {}.", parent.urn.label()),
                )
            }
            _ => return,
        },
    };
    found.merge(
        cause,
        Finding::new(&PARENT_MISMATCH, &fact).on(resource, "parent"),
    );
}

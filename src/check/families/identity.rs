//! Findings about who each resource says it is: its URN, type and id, and the stack's root.

use crate::check::codes::{
    EMPTY_NAME, ID_WITHOUT_CUSTOM, MALFORMED_URN, MISSING_FIELD, MISSING_ID, MIXED_PROJECTS,
    MIXED_STACKS, NO_ROOT, PARENT_MISMATCH, ROOT_NAME, SEVERAL_ROOTS, TYPE_MISMATCH,
};
use crate::check::cure::Cure;
use crate::check::verdict::{Verdict, Verdicts};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::schema::violations::ViolationKind;
use crate::state::urn::{Urn, UrnParts, provided_package};

pub fn check(state: &State, graph: &Graph<'_>, found: &mut Verdicts) {
    for resource in state.with_pending() {
        if resource.text.starts_with('{') {
            required(resource, found);
        }
    }
    let Some((stack, project)) = state.stack_and_project() else {
        return;
    };
    for (at, resource) in state.resources.iter().enumerate() {
        if let Some(parts) = resource.urn.parts() {
            stack_and_project(resource, parts, stack, project, found);
            id_name_and_type(resource, parts, found);
            ancestry(graph, at, parts, found);
        }
    }
    found.extend(root(state, stack, project));
}

/// `stack` and `project` are what most URNs name.
fn stack_and_project(
    resource: &Resource,
    parts: UrnParts<'_>,
    stack: &str,
    project: &str,
    found: &mut Verdicts,
) {
    let (code, what, own, usual) = if parts.stack != stack {
        (&MIXED_STACKS, "stack", parts.stack, stack)
    } else if parts.project != project {
        (&MIXED_PROJECTS, "project", parts.project, project)
    } else {
        return;
    };
    let fact = format!("The URN names the {what} `{own}`, and most name `{usual}`.");
    let cure = Cure::recipe("rename-stack")
        .with("stack", stack)
        .with("project", project);
    found.merge(
        own,
        Verdict::new(code, &fact)
            .on(resource, "urn")
            .cured_by([cure]),
    );
}

fn id_name_and_type(resource: &Resource, parts: UrnParts<'_>, found: &mut Verdicts) {
    let needs_id = resource.custom && resource.link(Link::ViewOf).is_none();
    if needs_id && resource.id.is_empty() && !is_mistyped(resource, "id") {
        let verdict = Verdict::new(&MISSING_ID, "The resource is custom but has no id.");
        found.merge("", verdict.on(resource, "id"));
    }
    if parts.name.is_empty() {
        found.push(Verdict::new(&EMPTY_NAME, "The URN ends without a name.").on(resource, "urn"));
    }
    let (own, in_urn) = (&resource.type_token, parts.type_token());
    if !own.is_empty() && own != in_urn {
        let fact = format!("The type is `{own}`, and the URN says `{in_urn}`.");
        found.merge(
            &fact,
            Verdict::new(&TYPE_MISMATCH, &fact).on(resource, "type"),
        );
    }
}

fn root(state: &State, stack: &str, project: &str) -> Option<Verdict> {
    let mut roots = state
        .resources
        .iter()
        .filter(|resource| resource.is_root() && !resource.delete);
    let Some(root) = roots.next() else {
        return Some(Verdict::new(&NO_ROOT, "The state has no root resource."));
    };
    let name = root.urn.name();
    if let Some(second) = roots.find(|other| other.urn != root.urn) {
        let fact = format!("This is a second root, after `{name}`.");
        return Some(Verdict::new(&SEVERAL_ROOTS, &fact).on(second, "type"));
    }
    let is_of_this_stack = root
        .urn
        .parts()
        .is_some_and(|parts| (parts.stack, parts.project) == (stack, project));
    if is_of_this_stack && root.urn != Urn::root(stack, project) {
        let fact =
            format!("The root is named `{name}`, and the URNs call for `{project}-{stack}`.");
        let rename = Cure::recipe("rename-stack");
        let keep = rename.clone().with("stack", stack).with("project", project);
        let cures = [
            keep.labelled(format!("`{project}/{stack}` is right: rename the root")),
            rename.labelled("Give other names"),
        ];
        return Some(
            Verdict::new(&ROOT_NAME, &fact)
                .on(root, "urn")
                .cured_by(cures),
        );
    }
    None
}

/// Whether the field already has a finding of its own, for its JSON type.
fn is_mistyped(resource: &Resource, field: &str) -> bool {
    resource.violations.iter().any(|violation| {
        matches!(violation.kind, ViolationKind::WrongType { .. })
            && violation.path.field() == Some(field)
    })
}

fn required(resource: &Resource, found: &mut Verdicts) {
    for (field, value) in [
        ("urn", resource.urn.as_str()),
        ("type", &resource.type_token),
    ] {
        if value.is_empty() && !is_mistyped(resource, field) {
            found.merge(
                field,
                Verdict::new(&MISSING_FIELD, &format!("The resource has no `{field}`."))
                    .on(resource, field),
            );
        }
    }
    let hollow = |parts: UrnParts<'_>| {
        parts.stack.is_empty() || parts.project.is_empty() || parts.chain.is_empty()
    };
    if !resource.urn.as_str().is_empty() && resource.urn.parts().is_none_or(hollow) {
        found.push(
            Verdict::new(
                &MALFORMED_URN,
                "The URN is not `urn:pulumi:STACK::PROJECT::TYPE::NAME`.",
            )
            .on(resource, "urn"),
        );
    } else if resource.is_provider()
        && !resource.urn.as_str().is_empty()
        && provided_package(resource.urn.type_token()).is_none()
    {
        found.push(
            Verdict::new(
                &MALFORMED_URN,
                "The resource is a provider, and its URN is not a provider's.",
            )
            .on(resource, "urn"),
        );
    }
    if !resource.custom && !resource.id.is_empty() && !is_mistyped(resource, "custom") {
        found.merge(
            "",
            Verdict::new(
                &ID_WITHOUT_CUSTOM,
                "The resource has an id but is not custom.",
            )
            .on(resource, "id"),
        );
    }
}

fn ancestry(graph: &Graph<'_>, at: usize, parts: UrnParts<'_>, found: &mut Verdicts) {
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
                if above.child_type_prefix() != parts.ancestry()
                    && graph.find(&parent.urn).is_some() =>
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
        Verdict::new(&PARENT_MISMATCH, &fact).on(resource, "parent"),
    );
}

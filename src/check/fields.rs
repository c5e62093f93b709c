//! Findings about fields: their JSON types, their spelling, and those that repeat.

use super::codes::{
    BAD_TIMESTAMP, DUPLICATE_FIELD, FIELD_CASE, MISPLACED_RESOURCES, TOO_DEEP, UNDECODABLE_VALUE,
    UNKNOWN_FIELD, WRONG_TYPE,
};
use super::finding::{Finding, Findings};
use super::severity::Severity;
use crate::json::path::Segment;
use crate::json::survey::nesting;
use crate::state::State;
use crate::state::schema::fields::{EXPORT, Shape};
use crate::state::schema::violations::{Inspection, Violation, ViolationKind};

/// Go's JSON decoder refuses deeper documents; a resource stands three levels down.
const PULUMI_MAX_DEPTH: usize = 10_000 - 3;

pub fn check(state: &State, found: &mut Findings) {
    let document = &state.skeleton.document;
    for violation in Inspection::of(
        EXPORT,
        document
            .members()
            .iter()
            .map(|member| (member.key.as_str(), Some(&member.value))),
    )
    .violations
    {
        let holds_resources = document
            .at(&violation.path)
            .is_some_and(|value| value.items().iter().any(|item| item.field("urn").is_some()));
        let finding = match violation.kind {
            ViolationKind::Unknown { near }
                if holds_resources && (state.resources.is_empty() || near == Some("resources")) =>
            {
                Finding::new(
                    &MISPLACED_RESOURCES,
                    &format!("A list of resources stands at `{}`.", violation.path),
                )
            }
            _ => describe(&violation),
        };
        found.push(finding.at(&violation.path));
    }
    for resource in state.with_pending() {
        if !resource.text.starts_with('{') {
            found.push(Finding::new(&WRONG_TYPE, "A resource must be an object.").on(resource, ""));
        }
        for violation in &resource.violations {
            let finding = describe(violation).on(resource, &violation.path);
            found.merge(&finding.message.clone(), finding);
        }
        if resource.too_deep {
            let depth = nesting(&resource.text);
            let mut finding = Finding::new(
                &TOO_DEEP,
                &format!("The resource nests {depth} levels; the limit is 128."),
            )
            .on(resource, "");
            if depth > PULUMI_MAX_DEPTH {
                finding.severity = Severity::Error;
            }
            found.push(finding);
        }
    }
}

fn describe(violation: &Violation) -> Finding {
    let key = violation
        .path
        .iter()
        .rev()
        .find_map(Segment::key)
        .unwrap_or_default();
    match &violation.kind {
        ViolationKind::WrongType {
            expected: Shape::Time,
            found: "string",
        } => Finding::new(
            &BAD_TIMESTAMP,
            &format!("`{key}` is not {}.", Shape::Time.describe()),
        ),
        ViolationKind::WrongType { expected, found } => Finding::new(
            &WRONG_TYPE,
            &format!(
                "`{}` must be {}, and is of type {found}.",
                violation.path,
                expected.describe()
            ),
        ),
        ViolationKind::Repeated => Finding::new(
            &DUPLICATE_FIELD,
            &format!("`{key}` repeats an earlier field."),
        ),
        ViolationKind::Miscased { name } => {
            Finding::new(&FIELD_CASE, &format!("`{key}` should be spelled `{name}`."))
        }
        ViolationKind::Unknown { near: Some(near) } => Finding::new(
            &UNKNOWN_FIELD,
            &format!("`{key}` is not a field; did you mean `{near}`?"),
        ),
        ViolationKind::Unknown { near: None } => {
            Finding::new(&UNKNOWN_FIELD, &format!("`{key}` is not a known field."))
        }
        ViolationKind::Undecodable { cause } => Finding::new(
            &UNDECODABLE_VALUE,
            &format!("A value cannot be decoded: {cause}."),
        ),
    }
}

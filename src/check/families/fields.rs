//! Findings about fields: their JSON types, their spelling, and those that repeat.

use crate::check::codes::{
    BAD_TIMESTAMP, DUPLICATE_FIELD, FIELD_CASE, MISPLACED_RESOURCES, TOO_DEEP, UNDECODABLE_VALUE,
    UNKNOWN_FIELD, WRONG_TYPE,
};
use crate::check::severity::Severity;
use crate::check::verdict::{Verdict, Verdicts};
use crate::json::path::Segment;
use crate::json::survey::nesting;
use crate::state::State;
use crate::state::schema::fields::{EXPORT, Shape};
use crate::state::schema::violations::{Inspection, Violation, ViolationKind};

/// Go's JSON decoder refuses deeper documents; a resource stands three levels down.
const PULUMI_MAX_DEPTH: usize = 10_000 - 3;

pub fn check(state: &State, found: &mut Verdicts) {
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
        let verdict = match violation.kind {
            ViolationKind::Unknown { near }
                if holds_resources && (state.resources.is_empty() || near == Some("resources")) =>
            {
                Verdict::new(
                    &MISPLACED_RESOURCES,
                    &format!("A list of resources stands at `{}`.", violation.path),
                )
            }
            _ => describe(&violation),
        };
        found.push(verdict.at(&violation.path));
    }
    for resource in state.with_pending() {
        if !resource.text.starts_with('{') {
            found.push(Verdict::new(&WRONG_TYPE, "A resource must be an object.").on(resource, ""));
        }
        for violation in &resource.violations {
            let verdict = describe(violation).on(resource, &violation.path);
            found.merge(&verdict.message.clone(), verdict);
        }
        if resource.too_deep {
            let depth = nesting(&resource.text);
            let mut verdict = Verdict::new(
                &TOO_DEEP,
                &format!("The resource nests {depth} levels; the limit is 128."),
            )
            .on(resource, "");
            if depth > PULUMI_MAX_DEPTH {
                verdict.severity = Severity::Error;
            }
            found.push(verdict);
        }
    }
}

fn describe(violation: &Violation) -> Verdict {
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
        } => Verdict::new(
            &BAD_TIMESTAMP,
            &format!("`{key}` is not {}.", Shape::Time.describe()),
        ),
        ViolationKind::WrongType { expected, found } => Verdict::new(
            &WRONG_TYPE,
            &format!(
                "`{}` must be {}, and is of type {found}.",
                violation.path,
                expected.describe()
            ),
        ),
        ViolationKind::Repeated => Verdict::new(
            &DUPLICATE_FIELD,
            &format!("`{key}` repeats an earlier field."),
        ),
        ViolationKind::Miscased { name } => {
            Verdict::new(&FIELD_CASE, &format!("`{key}` should be spelled `{name}`."))
        }
        ViolationKind::Unknown { near: Some(near) } => Verdict::new(
            &UNKNOWN_FIELD,
            &format!("`{key}` is not a field; did you mean `{near}`?"),
        ),
        ViolationKind::Unknown { near: None } => {
            Verdict::new(&UNKNOWN_FIELD, &format!("`{key}` is not a known field."))
        }
        ViolationKind::Undecodable { cause } => Verdict::new(
            &UNDECODABLE_VALUE,
            &format!("A value cannot be decoded: {cause}."),
        ),
    }
}

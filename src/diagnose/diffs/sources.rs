//! Values that reach a resource from another one, so that their change is not its program's.

use std::collections::HashMap;

use super::parties::Parties;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::diagnose::preview::Preview;
use crate::diagnose::step::{PreviewStep, StepOp};
use crate::json::Json;
use crate::json::special::MASK;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
/// An input with more dependencies than this was given them all, for want of its own.
const MOST_LOOKED_INTO: usize = 8;

pub struct Sources<'a> {
    /// The step of each resource that changes.
    changing: HashMap<&'a str, &'a PreviewStep>,
    state: Option<&'a State>,
    stored: HashMap<&'a str, &'a Resource>,
}

impl<'a> Sources<'a> {
    pub fn new(preview: &'a Preview, state: Option<&'a State>) -> Self {
        let planned = preview
            .changes()
            .filter(|step| !step.is_refresh && step.op != StepOp::Same);
        let live = state
            .iter()
            .flat_map(|state| &state.resources)
            .filter(|resource| !resource.delete);
        Self {
            changing: planned.map(|step| (step.urn.as_str(), step)).collect(),
            state,
            stored: live
                .map(|resource| (resource.urn.as_str(), resource))
                .collect(),
        }
    }

    pub fn is_replaced(&self, urn: &str) -> bool {
        self.changing
            .get(urn)
            .is_some_and(|step| step.op == StepOp::Replace)
    }

    /// The first of `dependencies` that is itself changing, a replacement before any other.
    pub fn changing_among(&self, dependencies: &[Json]) -> Option<&'a PreviewStep> {
        let changing = dependencies
            .iter()
            .filter_map(|urn| self.changing.get(urn.as_str()?).copied());
        changing.min_by_key(|step| step.op != StepOp::Replace)
    }

    /// For a diff whose new value waits for another resource.
    pub fn of_unknown(&self, parties: &Parties<'_>) -> Finding {
        let step = parties.step;
        let own = self.changing_among(dependencies(&step.new, parties));
        match own.or_else(|| self.changing_among(step.new.list("dependencies"))) {
            Some(source) => knock_on(source),
            None => of_steady_source(parties),
        }
    }

    /// For a diff whose new value is known, or is a secret.
    pub fn of_known(&self, parties: &Parties<'_>) -> Option<Finding> {
        let (now, before) = (
            dependencies(&parties.step.new, parties),
            dependencies(&parties.step.old, parties),
        );
        let is_hidden = parties
            .declared
            .is_some_and(|it| it.any(|part| part.as_str() == Some(MASK)));
        if !parties.inputs_differ() && !is_hidden {
            return None;
        }
        // Where the program names another resource than it did, that is its own change.
        let kept: Vec<Json> = now
            .iter()
            .filter(|urn| before.is_empty() || before.contains(urn))
            .cloned()
            .collect();
        if let Some(source) = self.changing_among(&kept)
            && (source.op == StepOp::Replace || holds(&source.new, parties.declared))
        {
            return Some(knock_on(source));
        }
        let urns = || now.iter().filter_map(Json::as_str).map(Urn::new);
        if let Some(reference) = urns().find(|urn| urn.type_token() == STACK_REFERENCE) {
            return Some(of_stack_reference(parties, &reference));
        }
        let mut same =
            urns().filter(|urn| before.iter().any(|old| old.as_str() == Some(urn.as_str())));
        same.by_ref()
            .take(MOST_LOOKED_INTO)
            .find_map(|urn| self.of_stored_output(parties, &urn))
    }

    /// The value is an output of a resource that does not change, and that no longer has the old one.
    fn of_stored_output(&self, parties: &Parties<'_>, urn: &Urn) -> Option<Finding> {
        let source = self
            .stored
            .get(urn.as_str())?
            .open(&self.state?.keys.without_deriving())
            .ok()?;
        parties.input?.as_str()?;
        if !holds(&source, parties.declared) || holds(&source, parties.input) {
            return None;
        }
        let fact = format!(
            "It takes this value from {}, whose stored output is no longer what it was given. A \
             refresh, an edit or a partial update changed that.",
            urn.label()
        );
        let finding = Finding::new(&codes::KNOCK_ON, &fact)
            .hinted("Compare that resource with the cloud: `pulumi refresh --preview-only`.");
        Some(finding.asking(Inquiry::Edits(Some(urn.clone()))))
    }
}

/// The resources that the input of `parties` was made from.
fn dependencies<'j>(resource: &'j Json, parties: &Parties<'_>) -> &'j [Json] {
    let all = resource.get("propertyDependencies");
    all.zip(parties.path.field())
        .map_or(&[], |(all, key)| all.list(key))
}

fn holds(resource: &Json, value: Option<&Json>) -> bool {
    let Some(text) = value.and_then(Json::as_str).filter(|text| !text.is_empty()) else {
        return false;
    };
    let fields = ["id", "outputs", "inputs"]
        .into_iter()
        .filter_map(|field| resource.get(field));
    fields
        .into_iter()
        .any(|field| field.any(|part| part.as_str() == Some(text)))
}

fn of_stack_reference(parties: &Parties<'_>, reference: &Urn) -> Finding {
    let what = if parties.declared.is_none_or(Json::is_empty) {
        "and now comes out empty, as it does when that stack lacks the output"
    } else {
        "so that stack may have changed, and not this program"
    };
    let fact = format!(
        "The value is made from the stack reference `{}`, {what}.",
        reference.name()
    );
    Finding::new(&codes::STACK_REFERENCE, &fact)
}

pub fn knock_on(source: &PreviewStep) -> Finding {
    let change = match &source.op {
        StepOp::Replace | StepOp::CreateReplacement => "replacement",
        StepOp::Create => "creation",
        other => other.name(),
    };
    Finding::new(
        &codes::KNOCK_ON,
        &format!("It follows from the {change} of {}.", source.urn.label()),
    )
}

/// No resource that the value depends on changes, so it may well come out as it is.
fn of_steady_source(parties: &Parties<'_>) -> Finding {
    let source = dependencies(&parties.step.new, parties)
        .iter()
        .find_map(Json::as_str);
    let from = source.map_or("another resource".to_owned(), |urn| Urn::new(urn).label());
    let fact = format!("The new value comes from {from}, and is not known until `up` runs.");
    let finding = Finding::new(&codes::KNOCK_ON, &fact);
    if source.is_none() {
        return finding;
    }
    finding.hinted("That resource does not change, so this may show only in a preview. See whether its stored outputs have the value that the program takes.")
}

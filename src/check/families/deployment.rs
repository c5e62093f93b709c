//! Findings outside the resources: the manifest, features, snippets and pending operations.

use std::collections::HashSet;

use crate::check::codes::{
    BAD_MAGIC, BAD_SNIPPET, BYTE_ORDER_MARK, NO_MANIFEST, NO_RESOURCES, PENDING_CREATE,
    PENDING_OPERATION, UNKNOWN_FEATURE,
};
use crate::check::codes::{BROKEN_SNIPPET, MISSING_EXTENSION};
use crate::check::cure::Cure;
use crate::check::verdict::{Verdict, Verdicts};
use crate::json::Json;
use crate::state::State;
use crate::state::graph::{Graph, references};
use crate::state::schema::fields::FEATURES;
use crate::state::skeleton::Skeleton;

pub fn check(state: &State, found: &mut Verdicts) {
    let skeleton = &state.skeleton;
    if state.resources.is_empty() {
        found.push(
            Verdict::new(&NO_RESOURCES, "The state has no resources.").at(&"deployment.resources"),
        );
    }
    match skeleton
        .get("manifest")
        .filter(|manifest| !manifest.is_null())
    {
        None if state.resources.is_empty() => {}
        None => found.push(
            Verdict::new(&NO_MANIFEST, "The deployment has no manifest.")
                .at(&"deployment.manifest"),
        ),
        Some(manifest) if manifest.text("magic") != skeleton.expected_magic() => {
            found.push(
                Verdict::new(&BAD_MAGIC, "The magic does not fit the manifest's version.")
                    .at(&"deployment.manifest.magic"),
            );
        }
        Some(_) => {}
    }
    features(skeleton, found);
    snippets(state, found);
    extensions(state, found);
    pending_operations(state, found);
}

/// This is about the file and not the state in it: the result of an edit is always plain.
pub fn check_encoding(state: &State) -> Option<Verdict> {
    let fact = "The file is saved with a byte-order mark, and Pulumi reads only plain UTF-8.";
    state
        .has_byte_order_mark()
        .then(|| Verdict::new(&BYTE_ORDER_MARK, fact))
}

fn features(skeleton: &Skeleton, found: &mut Verdicts) {
    for feature in skeleton
        .document
        .list("features")
        .iter()
        .filter_map(Json::as_str)
    {
        if !FEATURES.iter().any(|(known, _)| *known == feature) {
            found.push(
                Verdict::new(
                    &UNKNOWN_FEATURE,
                    &format!("The feature `{feature}` is unknown."),
                )
                .at(&"features"),
            );
        }
    }
}

fn snippets(state: &State, found: &mut Verdicts) {
    let mut uuids = HashSet::new();
    for (at, snippet) in state.skeleton.list("snippets").iter().enumerate() {
        let uuid = snippet.text("uuid");
        let digits = uuid
            .trim_start_matches("urn:uuid:")
            .replace(['-', '{', '}'], "");
        let (code, fact) = if uuid.is_empty() {
            (&BAD_SNIPPET, "The snippet has no uuid.")
        } else if !uuids.insert(uuid) {
            (&BAD_SNIPPET, "An earlier snippet has the same uuid.")
        } else if digits.len() != 32 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            (&BROKEN_SNIPPET, "The snippet's uuid is not a UUID.")
        } else {
            continue;
        };
        found.push(Verdict::new(code, fact).at(&format!("deployment.snippets[{at}].uuid")));
    }

    let references = references::in_snippets(&state.skeleton.editable());
    if references.is_empty() {
        return;
    }
    let graph = Graph::new(&state.resources);
    for reference in references
        .iter()
        .filter(|reference| graph.find(&reference.urn).is_none())
    {
        let fact = format!(
            "The snippet refers to `{}`, which is not in the state.",
            reference.urn
        );
        found.push(Verdict::new(&BROKEN_SNIPPET, &fact).at(&reference.path));
    }
}

fn extensions(state: &State, found: &mut Verdicts) {
    for resource in state
        .resources
        .iter()
        .filter(|resource| resource.borrows_provider)
    {
        let tree = resource.open(&state.keys).unwrap_or_default();
        let name = tree.text("extensionRef");
        if !name.is_empty()
            && state
                .skeleton
                .get("extensions")
                .and_then(|all| all.get(name))
                .is_none()
        {
            let fact = format!("The extension `{name}` is not in the state.");
            found.merge(
                name,
                Verdict::new(&MISSING_EXTENSION, &fact).on(resource, "extensionRef"),
            );
        }
    }
}

fn pending_operations(state: &State, found: &mut Verdicts) {
    for pending in &state.pending {
        let urn = &pending.resource.urn;
        let fact = format!(
            "An update was interrupted while {} this resource.",
            pending.operation
        );
        let clear = Cure::recipe("clear-pending-operations").on(urn);
        let verdict = if pending.is_create() {
            let adopt = Cure::recipe("adopt-pending-create")
                .on(urn)
                .labelled("It exists in the cloud: adopt it");
            Verdict::new(&PENDING_CREATE, &fact)
                .cured_by([adopt, clear.labelled("It does not exist: drop the record")])
        } else {
            Verdict::new(&PENDING_OPERATION, &fact).cured_by([clear])
        };
        found.push(verdict.on(&pending.resource, ""));
    }
}

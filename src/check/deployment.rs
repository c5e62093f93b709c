//! Findings outside the resources: the manifest, features, snippets and pending operations.

use std::collections::HashSet;

use super::codes::{
    BAD_MAGIC, BAD_SNIPPET, NO_MANIFEST, NO_RESOURCES, PENDING_CREATE, PENDING_OPERATION,
    UNKNOWN_FEATURE,
};
use super::cure::Cure;
use super::finding::{Finding, Findings};
use crate::json::Json;
use crate::state::State;
use crate::state::schema::fields::FEATURES;
use crate::state::skeleton::Skeleton;

pub fn check(state: &State, found: &mut Findings) {
    let skeleton = &state.skeleton;
    if state.resources.is_empty() {
        found.push(
            Finding::new(&NO_RESOURCES, "The state has no resources.").at(&"deployment.resources"),
        );
    }
    match skeleton
        .get("manifest")
        .filter(|manifest| !manifest.is_null())
    {
        None if state.resources.is_empty() => {}
        None => found.push(
            Finding::new(&NO_MANIFEST, "The deployment has no manifest.")
                .at(&"deployment.manifest"),
        ),
        Some(manifest) if manifest.text("magic") != skeleton.expected_magic() => {
            found.push(
                Finding::new(&BAD_MAGIC, "The magic does not fit the manifest's version.")
                    .at(&"deployment.manifest.magic"),
            );
        }
        Some(_) => {}
    }
    features(skeleton, found);
    snippets(skeleton, found);
    pending_operations(state, found);
}

fn features(skeleton: &Skeleton, found: &mut Findings) {
    for feature in skeleton
        .document
        .list("features")
        .iter()
        .filter_map(Json::as_str)
    {
        if !FEATURES.iter().any(|(known, _)| *known == feature) {
            found.push(
                Finding::new(
                    &UNKNOWN_FEATURE,
                    &format!("The feature `{feature}` is unknown."),
                )
                .at(&"features"),
            );
        }
    }
}

fn snippets(skeleton: &Skeleton, found: &mut Findings) {
    let mut uuids = HashSet::new();
    for (at, uuid) in skeleton
        .list("snippets")
        .iter()
        .map(|snippet| snippet.text("uuid"))
        .enumerate()
    {
        if uuid.is_empty() || !uuids.insert(uuid) {
            let fact = if uuid.is_empty() {
                "The snippet has no uuid."
            } else {
                "An earlier snippet has the same uuid."
            };
            found.push(
                Finding::new(&BAD_SNIPPET, fact).at(&format!("deployment.snippets[{at}].uuid")),
            );
        }
    }
}

fn pending_operations(state: &State, found: &mut Findings) {
    for pending in &state.pending {
        let urn = &pending.resource.urn;
        let fact = format!(
            "An update was interrupted while {} this resource.",
            pending.operation
        );
        let clear = Cure::recipe("clear-pending-operations").on(urn);
        let finding = if pending.is_create() {
            let adopt = Cure::recipe("adopt-pending-create")
                .on(urn)
                .labelled("It exists in the cloud: adopt it");
            Finding::new(&PENDING_CREATE, &fact)
                .cured_by([adopt, clear.labelled("It does not exist: drop the record")])
        } else {
            Finding::new(&PENDING_OPERATION, &fact).cured_by([clear])
        };
        found.push(finding.on(&pending.resource, ""));
    }
}

//! The outputs from which a refresh starts, made of the imported and the stored ones.

use crate::asking::merge::{
    OLD_INPUTS, is_generated_secret, overlaid, under_known_keys, without, without_records,
};
use crate::asking::provider::ResourceEntry;
use crate::asking::shape::ValueShape;
use crate::facts::Facts;
use crate::json::Json;

/// The stored outputs under the keys of `object`, each converted to the type that it has there.
pub(super) fn in_shapes_of(object: &ResourceEntry, stored: &ResourceEntry) -> Json {
    let own = under_known_keys(&stored.outputs, &object.outputs);
    let fitted = own.members().iter().map(|member| {
        let model = object.outputs.get(&member.key);
        let value = match model.filter(|_| !member.key.starts_with("__")) {
            Some(model) => ValueShape::like(model).fit(&member.value),
            None => member.value.clone(),
        };
        (member.key.as_str(), value)
    });
    Json::object(fitted)
}

/// The imported object, with the stored outputs in its gaps.
pub(super) fn seeded(object: &ResourceEntry, stored: &ResourceEntry) -> ResourceEntry {
    let facts = stored.facts();
    let cloud = without(&without_records(&object.outputs), |key| {
        facts.is_invented_by_read(key) || key == OLD_INPUTS
    });
    let kept = under_known_keys(&without(&stored.outputs, Facts::is_bookkeeping), &cloud);
    let mut outputs = overlaid(&cloud, &kept);
    for member in kept
        .members()
        .iter()
        .filter(|member| member.value.any(|part| part.signature().is_some()))
    {
        outputs.insert(&member.key, member.value.clone());
    }
    with_generated_secrets(object.with_outputs(outputs), stored)
}

/// `entry` with the generated secrets of `stored`, whatever was read in their place.
pub(super) fn with_generated_secrets(
    mut entry: ResourceEntry,
    stored: &ResourceEntry,
) -> ResourceEntry {
    for member in stored
        .outputs
        .members()
        .iter()
        .filter(|member| is_generated_secret(stored, &member.key))
    {
        if let Some(read) = entry.outputs.get(&member.key) {
            entry
                .outputs
                .insert(&member.key, ValueShape::like(read).fit(&member.value));
        }
    }
    entry
}

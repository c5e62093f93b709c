//! A resource of a move whose URN the destination has already.

use super::aftermath::configuration_keys;
use super::destination::DESTINATION_PASSPHRASE;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::compare::is_respelling;
use crate::json::{Difference, Json, differences};
use crate::plan::steps::providers::same_settings;
use crate::prose::prose;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::ProviderRef;

/// The fields in which a copy must agree, since the source's record is lost when it leaves.
const CONTENT: [&str; 7] = [
    "type",
    "custom",
    "inputs",
    "outputs",
    "protect",
    "retainOnDelete",
    "external",
];

pub fn collision(rival: &Resource) -> Error {
    Error::refused(format!("the destination already has {}", rival.urn.label()))
}

/// The destination's provider `rival`, if it can stand for the source's `provider`.
pub fn shared_provider(
    provider: &Resource,
    source: &State,
    rival: &Resource,
    destination: &State,
) -> Result<ProviderRef> {
    if !rival.delete
        && same_settings(
            &provider.open(&source.keys)?,
            &rival.open(&destination.keys)?,
        )
    {
        return Ok(ProviderRef {
            urn: rival.urn.clone(),
            id: rival.id.clone(),
        });
    }
    // Opening their secrets may yet show the two to be equal.
    let kind = if provider.needs_inspection || rival.needs_inspection {
        ErrorKind::Secret
    } else {
        ErrorKind::Refused
    };
    let mut keys = configuration_keys(provider, &provider.open(&source.keys)?);
    keys.extend(configuration_keys(rival, &rival.open(&destination.keys)?));
    keys.sort();
    keys.dedup();
    let remedy = if keys.is_empty() {
        "rename one provider first".to_owned()
    } else {
        format!(
            "give the destination the source's configuration of {} and run its `up` first; or \
             give these resources an explicit provider",
            keys.join(", ")
        )
    };
    Err(collision(rival).with_kind(kind).hint(format!(
        "Its settings differ, or are encrypted. Set both passphrases (the second in \
         {DESTINATION_PASSPHRASE}); or {remedy}."
    )))
}

/// Refuses unless the destination's `copy` holds all that `moved` would have brought.
pub fn refuse_other_content(moved: &Json, copy: &Resource, destination: &State) -> Result<()> {
    let matters = |difference: &Difference| {
        difference
            .path
            .field()
            .is_some_and(|field| CONTENT.contains(&field))
            && !difference.may_come_from_import()
            && !is_respelling(difference)
    };
    let mut found = differences(moved, &copy.open(&destination.keys)?);
    found.retain(matters);
    if found.is_empty() {
        return Ok(());
    }
    let Some(certain) = found.iter().find(|difference| !difference.is_uncertain()) else {
        return Err(collision(copy).with_kind(ErrorKind::Secret).hint(format!(
            "It may be the same, but its secrets cannot be compared. Set both passphrases (the \
             second in {DESTINATION_PASSPHRASE})."
        )));
    };
    let field = certain.path.field().unwrap_or_default();
    Err(collision(copy).hint(prose!(
        "It has the same id there and differs in {}, so one copy has changed. Compare the \
         two with `stackmend show`. If the source's is right, undo the destination's half of the \
         earlier move, and move again. If the destination's is, forget just that resource in the \
         source, with the step `delete: {detach: true}`.",
        format!("`{field}`")
    )))
}

//! Giving a generated value back to its resource, by an import.

use super::proof::with_secrets;
use crate::adoption::query::{GeneratedValue, SearchEnd};
use crate::adoption::result::{AdoptionOutcome, AdoptionResult, FoundBy};
use crate::adoption::wanted::Wanted;
use crate::asking::merge::without_records;
use crate::asking::provider::{DiffResult, Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::asking::search::Judged;
use crate::json::Json;

/// What a provider calls a resource whose id would give its value away.
const NO_ID: &str = "none";

/// The entry that has `value`. The provider's words are not passed on, since they may repeat it.
pub fn imported(
    plugin: &dyn Provider,
    wanted: &Wanted,
    value: &GeneratedValue,
) -> Result<SearchEnd, Silence> {
    let anew = AdoptionResult::new(wanted, AdoptionOutcome::Generated, "");
    let asked = wanted.entry(&value.import_id);
    let Reading::Found { id, outputs, .. } = plugin.read(&asked, ReadManner::Import)? else {
        return Ok(anew.into());
    };
    // An import knows only the value, and makes up how that was to be generated.
    let mut outputs = without_records(&outputs);
    for input in asked
        .inputs
        .members()
        .iter()
        .filter(|it| !it.key.starts_with("__"))
    {
        outputs.insert(&input.key, input.value.clone());
    }
    let mut entry = with_secrets(
        ResourceEntry {
            id,
            outputs,
            ..asked
        },
        wanted,
    );
    let copies: Vec<&Json> = entry
        .outputs
        .members()
        .iter()
        .map(|it| &it.value)
        .filter(|it| it.as_str() == Some(&value.text))
        .collect();
    let (has_value, is_secret) = (
        !copies.is_empty(),
        copies.iter().any(|it| it.holds_secret()),
    );
    if is_secret && entry.id == value.import_id {
        NO_ID.clone_into(&mut entry.id);
    }
    let Judged { entry, diff } = Judged::of(plugin, entry)?;
    if !has_value || diff != DiffResult::Takes {
        return Ok(anew.into());
    }
    let result = AdoptionResult {
        found_by: Some(FoundBy::Holder),
        ..AdoptionResult::new(wanted, AdoptionOutcome::Adopted, "")
    };
    Ok(SearchEnd {
        entry: Some(entry),
        ..result.into()
    })
}

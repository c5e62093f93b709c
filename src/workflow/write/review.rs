//! The hash that holds a run to what was reviewed.
//!
//! It is made of the request and of one *share* for each state. A state that the run has finished
//! no longer gives its share, so the share is put on record with the edit, and a rerun takes it from there.

use serde_json::json;

use super::stage::Write;
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::recipe::Recipe;
use crate::secrets::keyring::stretch;
use crate::state::State;
use crate::state::meaning::export_digest;
use crate::state::read::input::sha256;
use crate::state::select::Selection;
use crate::store::file::Target;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::write::destination::store_of_stack;

/// In hexadecimal digits. A stack's tag has little room.
const SHARE_LENGTH: usize = 32;

/// The order of the states does not count, nor do their names.
pub fn plan_hash(recipes: &[Recipe], selection: &Selection, mut shares: Vec<&str>) -> String {
    shares.sort_unstable();
    let recipes: Vec<_> = recipes
        .iter()
        .map(|recipe| json!([recipe.texts(), recipe.public_values()]))
        .collect();
    sha256([json!([recipes, selection.conditions(), shares]).to_string()])
}

/// The hash of a command that has no recipes to make one of: its states, and its changes as they are shown.
pub fn hash_of_writes<'w>(writes: impl Iterator<Item = &'w Write>) -> String {
    let part = |write: &Write| match write {
        Write::Edit(it) => json!([
            write.name(),
            export_digest(&it.loaded.state),
            it.intent.restores,
            it.plan.changes
        ]),
        Write::Rewind(it) => json!([write.name(), it.hashes()]),
        Write::Records(_) => json!([write.name()]),
    };
    sha256([json!(Vec::from_iter(writes.map(part))).to_string()])
}

/// The changes count by place alone, since their values may be secret. A secret parameter is
/// salted with the state, so that only those who hold the state can try a guess, and that slowly.
pub fn share(state: &State, recipes: &[Recipe], changes: &[Change]) -> String {
    let digest = export_digest(state);
    let names: Vec<&str> = recipes.iter().map(Recipe::name).collect();
    let places: Vec<_> = changes
        .iter()
        .map(|change| (&change.urn, change.op))
        .collect();
    let secrets: Vec<_> = recipes.iter().flat_map(Recipe::secret_values).collect();
    let stretched = (!secrets.is_empty()).then(|| stretch(&json!(secrets).to_string(), &digest));
    let mut share = sha256([json!([digest, names, places, stretched]).to_string()]);
    share.truncate(SHARE_LENGTH);
    share
}

/// The share on record, if the state is what an earlier run of `plan` made of it.
pub fn share_if_finished(
    context: Context<'_>,
    loaded: &Loaded,
    plan: &str,
) -> Result<Option<String>> {
    let store = match &loaded.source {
        StateSource::File(path) => Target::with_history(path, context.backup_dir)?.store,
        StateSource::Stack(stack) => store_of_stack(context, stack, None)?,
        StateSource::Stdin => return Ok(None),
    };
    let current = loaded.state.input.sha256();
    let history = store.history(Some(current))?;
    let Some(entry) = history.in_effect().pop() else {
        return Ok(None);
    };
    let Some(review) = entry
        .about
        .review
        .as_ref()
        .filter(|review| review.plan.eq_ignore_ascii_case(plan))
    else {
        return Ok(None);
    };
    let has_changed = match loaded.source {
        StateSource::Stack(_) => store.changed_since(entry, &loaded.state),
        _ => entry.after != current,
    };
    Ok((!has_changed).then(|| review.share.clone()))
}

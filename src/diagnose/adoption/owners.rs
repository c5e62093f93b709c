//! Whose an object is: whether an entry owns it.

use crate::facts::Facts;
use crate::facts::identity::{Claim, Sameness, owns_its_id, sameness_but_for_ids};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;

/// An entry of `holder` that owns, or may own, the object of the last resource of `state`. They may be one state.
pub fn owner_of_last<'h>(state: &State, holder: &'h State) -> Option<(&'h Resource, Sameness)> {
    let newcomer = state.resources.last()?;
    // A create may have given the object another id than an import does.
    let import_id = id_from_inputs(newcomer, state);
    let is_imported_alike = |it: &Resource| {
        import_id.is_some()
            && it.type_token == newcomer.type_token
            && id_from_inputs(it, holder) == import_id
    };
    let has_its_id = |it: &Resource| {
        owns_its_id(it)
            && !std::ptr::eq(it, newcomer)
            && (it.id == newcomer.id || is_imported_alike(it))
    };
    if !holder.resources.iter().any(has_its_id) {
        return None;
    }
    let (own, held) = (Graph::new(&state.resources), Graph::new(&holder.resources));
    let claim = Claim::at(&own, state.resources.len() - 1, &state.keys);
    let holders = holder
        .resources
        .iter()
        .enumerate()
        .filter(|(_, it)| has_its_id(it));
    let answers = holders.map(|(at, it)| {
        (
            it,
            sameness_but_for_ids(&claim, &Claim::at(&held, at, &holder.keys)),
        )
    });
    answers
        .filter(|(_, answer)| *answer != Sameness::Different)
        .max_by_key(|(_, answer)| *answer)
}

fn id_from_inputs(resource: &Resource, state: &State) -> Option<String> {
    let (token, tree) = (&resource.type_token, resource.open(&state.keys).ok()?);
    Facts::of_type(token).id_from_inputs(token, tree.get("inputs")?)
}

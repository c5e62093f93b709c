//! Whose an object is: whether an entry owns it.

use crate::facts::Facts;
use crate::facts::identity::{
    Claim, Sameness, across_stacks, owns_its_id, sameness, sameness_but_for_ids,
};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;

/// An entry of `holder` that owns, or may own, the object of the last resource of `state`. They may be one state.
pub fn owner_of_last<'h>(state: &State, holder: &'h State) -> Option<(&'h Resource, Sameness)> {
    let newcomer = state.resources.last()?;
    let (own, held) = (Graph::new(&state.resources), Graph::new(&holder.resources));
    let claim = Claim::at(&own, state.resources.len() - 1, &state.keys);
    // A create may have given the object another id than an import does.
    let import_id = id_from_inputs(newcomer, state);
    let answer = |(at, it): (usize, &'h Resource)| {
        let is_alike = it.type_token == newcomer.type_token;
        let has_its_id = Facts::plain_id(&it.id) == Facts::plain_id(&newcomer.id);
        if !(is_alike || has_its_id) || !owns_its_id(it) || std::ptr::eq(it, newcomer) {
            return None;
        }
        let other = Claim::at(&held, at, &holder.keys);
        let within_one =
            if is_alike && import_id.is_some() && id_from_inputs(it, holder) == import_id {
                sameness_but_for_ids(&claim, &other)
            } else {
                sameness(&claim, &other)
            };
        if std::ptr::eq(state, holder) {
            Some((it, within_one))
        } else {
            Some((it, across_stacks(&claim, &other, within_one)))
        }
    };
    let answers = holder.resources.iter().enumerate().filter_map(answer);
    answers
        .filter(|(_, answer)| *answer != Sameness::Different)
        .max_by_key(|(_, answer)| *answer)
}

/// An entry that `is_doomed`, of any type, and that has the id or a name of the last resource of `state`.
/// Its delete may take that object with it, unless its own provider shows it to be another.
pub fn doomed_namesake(state: &State, is_doomed: impl Fn(&Resource) -> bool) -> Option<&Resource> {
    let (newcomer, others) = state.resources.split_last()?;
    let graph = Graph::new(&state.resources);
    let claim = Claim::at(&graph, others.len(), &state.keys);
    let endangers = |(at, it): &(usize, &Resource)| {
        if !is_doomed(it) || it.retain || !owns_its_id(it) {
            return false;
        }
        let other = Claim::at(&graph, *at, &state.keys);
        let is_other_package = it.provider_package() != newcomer.provider_package();
        other
            .names()
            .iter()
            .any(|name| claim.names().contains(name))
            && (is_other_package || sameness(&claim, &other) != Sameness::Different)
    };
    others.iter().enumerate().find(endangers).map(|(_, it)| it)
}

fn id_from_inputs(resource: &Resource, state: &State) -> Option<String> {
    let (token, tree) = (&resource.type_token, resource.open(&state.keys).ok()?);
    Facts::of_type(token).id_from_inputs(token, tree.get("inputs")?)
}

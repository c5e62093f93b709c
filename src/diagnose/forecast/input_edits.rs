//! The search for inputs that the other version takes: the object's own values first, and leaving one out last.

use super::prediction::{InputEdit, Way, WayStep};
use super::rehearsal::{Impact, Proposal};
use crate::asking::provider::{Provider, Silence};
use crate::asking::shape::conversions;
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};

const MOST_TRIES: usize = 80;

/// Edits of the program that end `objections`, one at a time.
pub fn accepted(
    plugin: &dyn Provider,
    start: &Proposal,
    objections: &[String],
) -> Result<Option<Way>, Silence> {
    let (mut proposal, mut objections) = (start.clone(), objections.to_vec());
    let mut made = Vec::new();
    let mut queue = edits_for(&proposal, &objections).into_iter();
    for _ in 0..MOST_TRIES {
        let Some(edit) = queue.next() else { break };
        let next = proposal.sending(edited(&proposal.sent, &edit));
        match next.effect(plugin)? {
            Impact::InputsRejected(left) if left.len() < objections.len() => {
                (proposal, objections) = (next, left);
                made.push(edit);
                queue = edits_for(&proposal, &objections).into_iter();
            }
            // An input that passes at the price of the object is no cure.
            Impact::Replace(paths) if paths.iter().any(|it| it.field() == edit.path.field()) => {}
            Impact::InputsRejected(_) | Impact::TypeUnknown => {}
            effect => {
                made.push(edit);
                return Ok(Some(Way {
                    step: WayStep::Inputs(made),
                    proposal: next,
                    effect,
                }));
            }
        }
    }
    Ok(None)
}

/// A default has changed, so the program states the value that the object has.
pub fn pinned(
    plugin: &dyn Provider,
    start: &Proposal,
    effect: &Impact,
) -> Result<Option<Way>, Silence> {
    let mut best: Option<Way> = None;
    let mut made = Vec::new();
    for key in effect.keys() {
        let (proposal, effect) = best
            .as_ref()
            .map_or((start, effect), |way| (&way.proposal, &way.effect));
        let own = proposal.entry.outputs.get(&key).filter(|it| !it.is_empty());
        let Some(own) = own.filter(|own| proposal.sent.get(&key) != Some(own)) else {
            continue;
        };
        let edit = InputEdit {
            path: PropertyPath::of(&[&key]),
            value: Some(own.clone()),
        };
        let next = proposal.sending(edited(&proposal.sent, &edit));
        let after = next.effect(plugin)?;
        let is_fewer = matches!((&after, effect), (Impact::Replace(left), Impact::Replace(all)) if left.len() < all.len());
        if after.is_milder_than(effect) || is_fewer {
            made.push(edit);
            best = Some(Way {
                step: WayStep::Inputs(made.clone()),
                proposal: next,
                effect: after,
            });
        }
    }
    Ok(best.filter(|way| way.effect.is_milder_than(effect)))
}

/// Only what an objection names is touched.
fn edits_for(proposal: &Proposal, objections: &[String]) -> Vec<InputEdit> {
    let words: Vec<String> = objections
        .iter()
        .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .map(folded)
        .collect();
    let is_named = |path: &PropertyPath| {
        let last = path.iter().rev().find_map(|segment| segment.key());
        last.is_some_and(|key| words.contains(&folded(key)))
    };
    let mut places = Vec::new();
    proposal
        .sent
        .walk(&mut PropertyPath::default(), &mut |path, part| {
            if is_named(path) && path.last().is_some_and(|last| last.key().is_some()) {
                places.push(path.clone());
            }
            part.as_secret().is_none() && part.signature().is_none()
        });
    // An objection names the holders of what it means, too.
    places.sort_by_key(|path| std::cmp::Reverse(path.len()));
    let outputs = &proposal.entry.outputs;
    let missing = outputs
        .members()
        .iter()
        .map(|member| PropertyPath::of(&[&member.key]))
        .filter(|path| is_named(path) && proposal.sent.at(path).is_none());
    let set = |path: &PropertyPath, value: Json| InputEdit {
        path: path.clone(),
        value: Some(value),
    };
    let mut edits = Vec::new();
    for path in places.iter().cloned().chain(missing) {
        let given = proposal.sent.at(&path);
        let own = outputs.at(&path).filter(|it| !it.is_empty());
        edits.extend(
            own.filter(|own| given != Some(own))
                .map(|own| set(&path, own.clone())),
        );
        let converted = given.map(conversions).unwrap_or_default().into_iter();
        let is_whole = |value: &Json| {
            given.is_some_and(|given| {
                differences(given, value)
                    .iter()
                    .any(|it| it.path.is_empty())
            })
        };
        edits.extend(converted.filter(is_whole).map(|value| set(&path, value)));
    }
    edits.extend(
        places
            .into_iter()
            .map(|path| InputEdit { path, value: None }),
    );
    edits
}

/// Providers name an input by Terraform's key or by Pulumi's, which is a plural for a list.
fn folded(word: &str) -> String {
    let word = word.to_lowercase().replace('_', "");
    word.trim_end_matches('s').to_owned()
}

fn edited(inputs: &Json, edit: &InputEdit) -> Json {
    let mut edited = inputs.clone();
    match (&edit.value, edit.path.split_last()) {
        (Some(value), Some((last, holder))) => {
            if let Some((holder, key)) = edited.at_mut(holder).zip(last.key()) {
                holder.insert(key, value.clone());
            }
        }
        _ => edited.remove_all([&edit.path]),
    }
    edited
}

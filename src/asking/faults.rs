//! Which differences between a stored entry and what was read are faults of the entry.

use super::drift::sets;
use super::question::ProviderQuestion;
use super::search::Judged;
use crate::facts::Facts;
use crate::facts::marks::is_time;
use crate::json::{Difference, Json, differences};

/// Where `stored` is not what was `read`, but for what changes in any cloud all the time.
/// The properties that the provider names come first.
pub fn faults(question: &ProviderQuestion, stored: &Judged, read: &Judged) -> Vec<Difference> {
    let is_at_issue = |it: &Difference| {
        top_key(it).is_some_and(|key| stored.diff.names(key) || read.diff.names(key))
    };
    let is_anothers = |it: &Difference| {
        let was_blank = it.before.as_ref().is_some_and(Json::is_empty);
        top_key(it).filter(|_| was_blank).is_some_and(|key| {
            let relatives = question.relatives.of(&stored.entry);
            relatives.iter().any(|it| sets(it, &stored.entry, key))
        })
    };
    let mut found = differences(&stored.entry.tree(), &read.entry.tree());
    found.retain(|it| it.before != it.after && !is_noise(it));
    let all = found.clone();
    found.retain(|it| {
        is_at_issue(it)
            || (is_wrong_by_itself(it, stored.entry.facts()) && !is_anothers(it))
            || all
                .iter()
                .any(|other| is_renaming(it, other) || is_renaming(other, it))
    });
    found.sort_by_key(|it| !is_at_issue(it));
    found
}

/// The input or output that a difference of two entries is in.
pub fn top_key(difference: &Difference) -> Option<&str> {
    difference.path.property()?.first()?.key()
}

/// Whether one sound value gives way to another, so that only the cloud speaks for the new one.
pub fn is_other_value(difference: &Difference) -> bool {
    let Some((before, after)) = difference.before.as_ref().zip(difference.after.as_ref()) else {
        return false;
    };
    !before.is_empty() && before.json_type() == after.json_type() && !is_respelled(before, after)
}

fn is_respelled(one: &Json, other: &Json) -> bool {
    one.as_str()
        .zip(other.as_str())
        .is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
}

/// Times, sizes and counts move on by themselves.
fn is_reading_of_a_meter(value: &Json) -> bool {
    value.as_number().is_some() || value.as_str().is_some_and(is_time)
}

fn is_noise(difference: &Difference) -> bool {
    let is_blank = |value: &Option<Json>| value.as_ref().is_none_or(Json::is_empty);
    let mut keys = difference.path.iter().filter_map(|segment| segment.key());
    (is_blank(&difference.before) && is_blank(&difference.after))
        || keys.any(|key| key.starts_with("__"))
}

/// Whether one value only moves from a key to its neighbour.
pub fn is_renaming(gone: &Difference, new: &Difference) -> bool {
    let holder = |it: &Difference| {
        it.path
            .split_last()
            .filter(|(last, _)| last.key().is_some())
            .map(|(_, holder)| holder.to_vec())
    };
    gone.after.is_none()
        && new.before.is_none()
        && gone.before == new.after
        && holder(gone).is_some()
        && holder(gone) == holder(new)
}

/// Whether a healthy entry could not differ so. Servers change some values all the time, and other
/// resources fill an object's lists, counts and empty values, as a policy's attachment does.
fn is_wrong_by_itself(difference: &Difference, facts: Facts) -> bool {
    let is_unset = |value: &Json| value.is_empty() || value.as_number() == Some("0");
    let mut keys = difference.path.iter().filter_map(|segment| segment.key());
    let is_shared = keys.clone().any(|key| facts.changes_by_itself(key));
    let is_top = difference
        .path
        .property()
        .is_some_and(|property| property.len() == 1);
    let is_item = difference
        .path
        .last()
        .is_some_and(|last| last.key().is_none());
    match (
        difference
            .before
            .as_ref()
            .filter(|before| !before.is_null()),
        &difference.after,
    ) {
        (None, Some(after)) if difference.before.is_some() && after.as_array().is_some() => false,
        // Providers write a missing value, `false` and `0` for one another.
        (None, Some(after)) if is_unset(after) || after.as_bool() == Some(false) => false,
        (None, _) | (_, None) if is_top => true,
        (None, Some(_)) => !is_shared && !is_item,
        (Some(before), Some(after))
            if !after.is_empty()
                && (before.json_type() != after.json_type() || is_respelled(before, after)) =>
        {
            true
        }
        (Some(before), Some(after)) => {
            !is_unset(before)
                && !after.is_empty()
                && !is_reading_of_a_meter(after)
                && !is_shared
                && !keys.any(|key| facts.is_server_owned(key))
        }
        (_, None) => false,
    }
}

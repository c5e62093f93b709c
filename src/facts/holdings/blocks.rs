//! What in an entry would make its delete fail, and the output that would let it through.

use super::files::{Block, GENERAL, Globs};
use super::kind::Kind;
use crate::json::Json;
use crate::json::path::PropertyPath;

/// A new value for an output.
pub type Lift = (String, Json);

pub struct Guard {
    pub key: &'static str,
    /// `None` where the cloud holds the guard, so that no edit lifts it.
    pub lift: Option<Lift>,
}

pub fn guard_of(token: &str, outputs: &Json) -> Option<Guard> {
    let is_set = |block: &&Block| {
        let value = outputs.at(&PropertyPath::parse(&block.key));
        match &block.words {
            Some([blocking, _]) => value.and_then(Json::as_str) == Some(blocking),
            None => value.and_then(Json::as_bool) == Some(true),
        }
    };
    let has = |globs: &Globs| globs.0.iter().any(|it| it.matches_type(token));
    let is_in_state = |block: &&Block| has(&block.in_state) && !has(&block.except);
    let block = GENERAL
        .blocks
        .iter()
        .filter(is_set)
        .min_by_key(is_in_state)?;
    let lifted = block
        .words
        .as_ref()
        .map_or(false.into(), |[_, word]| word.as_str().into());
    Some(Guard {
        key: &block.key,
        lift: is_in_state(&block).then(|| (block.key.clone(), lifted)),
    })
}

/// A database that is to leave a final snapshot cannot be deleted until that has a name.
pub fn name_for_final_snapshot(outputs: &Json, name: &str) -> Option<Lift> {
    const KEY: &str = "finalSnapshotIdentifier";
    let wants_one = outputs.get("skipFinalSnapshot").and_then(Json::as_bool) == Some(false);
    let own = ["identifier", "clusterIdentifier"]
        .into_iter()
        .find_map(|key| outputs.get(key)?.as_str());
    (wants_one && outputs.get(KEY).is_none_or(Json::is_empty)).then(|| {
        (
            KEY.to_owned(),
            format!("{}-final", own.unwrap_or(name)).into(),
        )
    })
}

/// The flag with which its delete would take its contents along, and whether that is set.
pub fn force_of(token: &str, outputs: &Json) -> Option<(&'static str, bool)> {
    let kind = Kind::of(token);
    let mut flags = kind.words_of_loss().filter(|word| word.is_force);
    // A flag with no default is stored as null.
    let is_set = |value: &Json| value.as_bool().or(value.is_null().then_some(false));
    flags.find_map(|word| {
        let is_unset = word.unset_in.0.iter().any(|it| it.matches_type(token));
        let flag = outputs
            .get(&word.key)
            .map_or(is_unset.then_some(false), is_set);
        Some((word.key.as_str(), flag?))
    })
}

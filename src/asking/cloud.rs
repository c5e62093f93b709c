//! Which of an entry's values the cloud holds.
//!
//! A refresh gives back what it was sent for a value that it does not read. So a value counts as the
//! cloud's only if the refresh brings it although it was sent another, or none.

use super::merge::{completed, without, without_records};
use super::provider::{Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::json::path::{PropertyPath, Segment};
use crate::json::{Json, differences};

/// Each value by which the provider looks the object up costs a few reads to single out.
const MOST_READS: usize = 24;

pub struct CloudValues {
    /// The outputs as a refresh would store them.
    pub refreshed: Json,
    sent: Json,
    /// What came back for each key that was sent otherwise.
    unprompted: Json,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InCloud<'a> {
    Has(&'a Json),
    Lacks,
    /// The provider does not show that it reads this value.
    Unread,
}

impl CloudValues {
    /// `None` if a refresh of `entry` does not find its object. `earlier` are the outputs from before an edit.
    pub fn read(
        plugin: &dyn Provider,
        entry: &ResourceEntry,
        earlier: &Json,
    ) -> Result<Option<Self>, Silence> {
        let Reading::Found { outputs, .. } = plugin.read(entry, ReadManner::Refresh)? else {
            return Ok(None);
        };
        let id_output = plugin.plugin_facts().id_output(&entry.token);
        let is_value =
            |key: &str| !key.starts_with("__") && key != "id" && Some(key) != id_output.as_deref();
        let mut keys: Vec<&str> = Vec::new();
        for member in entry.outputs.members().iter().chain(earlier.members()) {
            let key = member.key.as_str();
            if is_value(key) && !member.value.is_empty() && !keys.contains(&key) {
                keys.push(key);
            }
        }
        Ok(Some(Self {
            refreshed: completed(&outputs, entry),
            sent: entry.outputs.clone(),
            unprompted: unprompted(plugin, entry, earlier, &keys)?,
        }))
    }

    pub fn at(&self, path: &[Segment]) -> InCloud<'_> {
        let read = self.refreshed.at(path);
        let key = path.first().and_then(Segment::key).unwrap_or_default();
        let is_read = !is_alike(read, self.sent.at(path))
            || (read.is_some_and(|it| !it.is_empty()) && self.unprompted.at(path) == read)
            || self.unprompted.get(key).is_some_and(|whole| {
                let stored = self.refreshed.get(key).filter(|it| !it.is_empty());
                Some(whole).filter(|it| !it.is_empty()) == stored
            });
        match read.filter(|it| !it.is_empty()) {
            _ if !is_read => InCloud::Unread,
            Some(value) => InCloud::Has(value),
            None => InCloud::Lacks,
        }
    }

    /// The inputs with which `up` would leave the object as it is, where it has drifted from those of `entry`.
    /// A null is an input to leave out.
    pub fn inputs_to_keep(
        &self,
        plugin: &dyn Provider,
        entry: &ResourceEntry,
    ) -> Result<Vec<(PropertyPath, Json)>, Silence> {
        let refreshed = entry.with_outputs(self.refreshed.clone());
        let diff = plugin.diff(&refreshed, &entry.inputs)?;
        let mut kept = Vec::new();
        for key in diff.keys() {
            let path = PropertyPath::of(&[&key]);
            let value = match self.at(&path) {
                InCloud::Has(value) => value.clone(),
                InCloud::Lacks => Json::default(),
                InCloud::Unread => continue,
            };
            let mut inputs = without(&entry.inputs, |it| it == key);
            if !value.is_null() {
                inputs.insert(&key, value.clone());
            }
            let after = plugin.diff(&refreshed, &inputs)?;
            if !after.rejects() && !after.names(&key) {
                kept.push((path, value));
            }
        }
        // Some providers compare only inputs, and so name no drift.
        let moved = differences(&entry.inputs, &self.refreshed).into_iter();
        for it in moved.filter(|it| it.path.field().is_some_and(|key| !diff.names(key))) {
            if let (Some(input), InCloud::Has(value)) = (&it.before, self.at(&it.path))
                && input != value
                && self.sent.at(&it.path) == Some(input)
                && input.json_type() == value.json_type()
            {
                kept.push((it.path, value.clone()));
            }
        }
        Ok(kept)
    }
}

/// Providers write a missing value, an empty one, `false` and `0` for one another.
pub fn is_alike(one: Option<&Json>, other: Option<&Json>) -> bool {
    let is_set =
        |it: &&Json| !it.is_empty() && it.as_bool() != Some(false) && it.as_number() != Some("0");
    one.filter(is_set) == other.filter(is_set)
}

/// Sends each of `keys` otherwise than `entry` has it, all at once if the object is still found so.
fn unprompted(
    plugin: &dyn Provider,
    entry: &ResourceEntry,
    earlier: &Json,
    keys: &[&str],
) -> Result<Json, Silence> {
    let mut found = Json::object([]);
    let mut groups = std::collections::VecDeque::from([keys]);
    for _ in 0..MOST_READS {
        let Some(group) = groups.pop_front().filter(|group| !group.is_empty()) else {
            break;
        };
        let mut outputs = without(&without_records(&entry.outputs), |key| group.contains(&key));
        for key in group {
            if let Some(other) = other_value(entry.outputs.get(key), earlier.get(key)) {
                outputs.insert(key, other);
            }
        }
        match plugin.read(&entry.with_outputs(outputs), ReadManner::Refresh)? {
            Reading::Found { outputs, .. } => {
                for key in group {
                    found.insert(key, outputs.get(key).cloned().unwrap_or_default());
                }
            }
            _ if group.len() > 1 => groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2))),
            _ => {}
        }
    }
    Ok(found)
}

/// What to send in the place of `own`. A provider fills a missing flag or number in, which would look like a read.
fn other_value(own: Option<&Json>, earlier: Option<&Json>) -> Option<Json> {
    let Some(own) = own.filter(|it| !it.is_empty()) else {
        return earlier.cloned();
    };
    match (own.as_bool(), own.as_number()) {
        (Some(flag), _) => Some((!flag).into()),
        (_, Some("0")) => Some(1_i64.into()),
        _ => None,
    }
}

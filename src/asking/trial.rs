//! An edited entry put to its provider, beside the one that it was made from.

use super::cloud::{CloudValues, InCloud, is_alike};
use super::consult::Consultation;
use super::provider::{DiffResult, Provider, ResourceEntry, Silence};
use crate::json::path::{PropertyPath, Segment};
use crate::json::{Difference, Json, differences};

pub struct EntryTrial {
    /// Of the entry from before the edit, if there was one.
    pub diff_before: Option<DiffResult>,
    pub diff: DiffResult,
    /// A refresh of the edited entry finds its object.
    pub is_refreshed: bool,
    /// Each edited value that the cloud could speak for, by its place in the entry.
    pub values: Vec<(PropertyPath, Standing)>,
    /// The outputs as that refresh would store them.
    pub refreshed: Json,
}

/// How a new value stands to the cloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Confirmed,
    /// The cloud has the old value.
    Hides,
    /// It has neither.
    Contradicted,
    Unread,
}

impl EntryTrial {
    /// `consultation` is of the edited entry.
    pub fn of(
        plugin: &dyn Provider,
        consultation: &Consultation,
        before: Option<&ResourceEntry>,
    ) -> Result<Self, Silence> {
        let mut after = consultation.stored().clone();
        let mut diff = consultation.diff.clone();
        // The program sends `ignoreChanges` anew, so an edit of the stored list changes no diff.
        if let Some(before) = before.filter(|it| it.ignored != after.ignored) {
            after.ignored.clone_from(&before.ignored);
            diff = plugin.diff(&after, &after.inputs)?;
        }
        let earlier = before.map(|it| it.outputs.clone()).unwrap_or_default();
        let cloud = if consultation.is_read() {
            CloudValues::read(plugin, &after, &earlier)?
        } else {
            None
        };
        let changes = before.map(|it| differences(&it.tree(), &after.tree()));
        let standings = changes.into_iter().flatten().filter_map(|change| {
            let standing = standing(&change, &after, cloud.as_ref())?;
            Some((change.path, standing))
        });
        Ok(Self {
            diff_before: before.map(|it| plugin.diff(it, &it.inputs)).transpose()?,
            diff,
            is_refreshed: cloud.is_some(),
            values: standings.collect(),
            refreshed: cloud.map(|it| it.refreshed).unwrap_or_default(),
        })
    }

    pub fn standing_of(&self, path: &PropertyPath) -> Option<Standing> {
        let mut values = self.values.iter();
        let found = values.find(|(own, _)| own.starts_with(path) || path.starts_with(own));
        found.map(|(_, standing)| *standing)
    }
}

/// `None` for what says nothing of the object.
fn standing(
    change: &Difference,
    after: &ResourceEntry,
    cloud: Option<&CloudValues>,
) -> Option<Standing> {
    let property = change.path.property()?;
    let mut keys = change.path.iter().filter_map(|it| it.key());
    let (old, new) = (change.before.as_ref(), change.after.as_ref());
    let is_input = change.path.field() == Some("inputs");
    let is_dropped_input = is_input && new.is_none_or(Json::is_empty);
    if keys.any(|key| key.starts_with("__")) || old == new || is_dropped_input {
        return None;
    }
    if cloud.is_some_and(|it| is_reordered(change, after, it)) {
        return Some(Standing::Unread);
    }
    let is_id = new.and_then(Json::as_str) == Some(&after.id);
    let held = match cloud.map_or(InCloud::Unread, |it| it.at(property)) {
        InCloud::Has(value) => Some(value),
        InCloud::Lacks => None,
        // The object was found by it.
        InCloud::Unread if is_id && cloud.is_some() => new,
        InCloud::Unread => return Some(Standing::Unread),
    };
    Some(if is_alike(held, new) {
        Standing::Confirmed
    } else if is_alike(held, old) {
        Standing::Hides
    } else if is_input {
        // An input may have another form than its output.
        Standing::Unread
    } else {
        Standing::Contradicted
    })
}

/// Whether the list that `change` is in has the cloud's items in another order, as a set may.
fn is_reordered(change: &Difference, after: &ResourceEntry, cloud: &CloudValues) -> bool {
    let place: Vec<Segment> = change
        .path
        .iter()
        .take_while(|it| it.key().is_some())
        .cloned()
        .collect();
    let tree = after.tree();
    let read = cloud.refreshed.at(place.get(1..).unwrap_or_default());
    tree.at(&place).zip(read).is_some_and(|(own, read)| {
        let (items, others) = (own.items(), read.items());
        let is_same_set = items.len() == others.len() && items.iter().all(|it| others.contains(it));
        !items.is_empty() && own != read && is_same_set
    })
}

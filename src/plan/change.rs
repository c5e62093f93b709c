//! Changes: recorded whole while planning, and masked once every recipe has run.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::value::RawValue;

use super::Run;
use crate::state::State;
use crate::state::json::{Difference, Json, literal};
use crate::state::mask::Mask;
use crate::state::path::{INPUTS_COPY, PropertyPath, Segment};
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::words::at_most;

/// One change to a state. It holds no secret's content.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The recipe that made it, or `edit` for an inline step.
    pub recipe: String,
    /// The resource, by its URN before this change. `None` outside the resources.
    pub urn: Option<String>,
    /// `add`, `update` or `remove` for a value; `rename`, `create`, `delete` or `reorder` for a resource.
    pub op: &'static str,
    /// The place, in Pulumi's property-path syntax. `None` for a whole resource.
    pub path: Option<String>,
    pub(crate) before: Option<Box<RawValue>>,
    pub(crate) after: Option<Box<RawValue>>,
    #[serde(skip)]
    pub(crate) serial: Option<Serial>,
    /// For a resource that comes or goes: how far it is below others that do.
    #[serde(skip)]
    pub(crate) depth: usize,
}

impl Change {
    /// The old value, as JSON text.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref().map(RawValue::get)
    }

    /// The new value, as JSON text.
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref().map(RawValue::get)
    }

    /// A change to a whole resource, or outside the resources.
    pub(crate) fn new(op: &'static str, resource: Option<&Resource>) -> Self {
        Self {
            recipe: String::new(),
            urn: resource.map(|resource| resource.urn.to_string()),
            op,
            path: None,
            before: None,
            after: None,
            serial: resource.map(|resource| resource.serial),
            depth: 0,
        }
    }

    /// A change to a field that holds no secret; `""` stands for absent.
    pub(crate) fn field(
        op: &'static str,
        resource: &Resource,
        path: &str,
        before: &str,
        after: &str,
    ) -> Self {
        let text = |text: &str| raw(Some(text).filter(|text| !text.is_empty()).map(literal));
        Self {
            path: Some(path.to_owned()),
            before: text(before),
            after: text(after),
            ..Self::new(op, Some(resource))
        }
    }

    pub(crate) fn renamed(resource: &Resource, to: &Urn) -> Self {
        Self::field(
            "rename",
            resource,
            "urn",
            resource.urn.as_str(),
            to.as_str(),
        )
    }

    /// A resource that comes (`create`) or goes (`delete`), with its cloud id.
    pub(crate) fn whole(op: &'static str, resource: &Resource, depth: usize) -> Self {
        let id = raw(
            Some(Json::object([("id", resource.id.as_str().into())]).compact())
                .filter(|_| !resource.id.is_empty()),
        );
        let (before, after) = if op == "delete" {
            (id, None)
        } else {
            (None, id)
        };
        Self {
            before,
            after,
            depth,
            ..Self::new(op, Some(resource))
        }
    }

    /// `difference`, as far as `mask` lets it be seen. A key inside a secret becomes `*` unless it is `known`.
    pub(crate) fn masked(
        resource: Option<&Resource>,
        difference: &Difference,
        mask: &Mask,
        known: impl Fn(&str) -> bool,
    ) -> Self {
        let Difference {
            path,
            before,
            after,
        } = difference;
        let op = match (before, after) {
            (None, _) => "add",
            (_, None) => "remove",
            _ => "update",
        };
        let public = mask.public_length(path);
        let shown = path.iter().enumerate().map(|(at, segment)| match segment {
            Segment::Key(key) if at >= public && !known(key) => Segment::Key("*".to_owned()),
            segment => segment.clone(),
        });
        Self {
            path: Some(PropertyPath(shown.collect()).to_string()),
            before: raw(mask.show(path, before.as_ref())),
            after: raw(mask.show(path, after.as_ref())),
            ..Self::new(op, resource)
        }
    }
}

pub fn raw(json: Option<String>) -> Option<Box<RawValue>> {
    RawValue::from_string(json?).ok()
}

/// A change before masking.
pub enum Record {
    Public(Change),
    Values {
        before: Resource,
        after: Resource,
        differences: Vec<Difference>,
    },
    Deployment(Vec<Difference>),
}

/// Masks each record by everything that was ever secret in its resource, so that a later recipe's
/// `mark-secret` also hides the value in an earlier one's change. Each record names its run.
pub fn publish(
    records: Vec<(usize, Record)>,
    runs: &mut [Run],
    state: &State,
    reveal: bool,
) -> Vec<Change> {
    let mut masks: HashMap<Serial, Mask> = HashMap::new();
    let mut latest: HashMap<Serial, Resource> = HashMap::new();
    for (_, record) in &records {
        if let Record::Values { before, after, .. } = record {
            let mask = masks
                .entry(before.serial)
                .or_insert_with(|| Mask::new(&before.token, reveal));
            let guarded = [before, after].into_iter().filter(|version| {
                version.special || version.text.contains("additionalSecretOutputs")
            });
            guarded
                .filter_map(|version| version.open(&state.keys).ok())
                .for_each(|tree| mask.learn(&tree));
            latest.insert(after.serial, after.clone());
        }
    }
    let (mut changes, mut uncured) = (Vec::new(), vec![Vec::new(); runs.len()]);
    for (run, record) in records {
        let recipe = &runs[run].recipe;
        let start = changes.len();
        match record {
            Record::Public(change) => changes.push(change),
            Record::Deployment(differences) => {
                changes.extend(differences.iter().map(|difference| {
                    Change::masked(None, difference, &Mask::default(), |_| true)
                }));
            }
            Record::Values {
                before,
                differences,
                ..
            } => {
                let (Some(mask), Some(last)) =
                    (masks.get(&before.serial), latest.get(&before.serial))
                else {
                    continue;
                };
                changes.extend(differences.iter().map(|difference| {
                    Change::masked(Some(&before), difference, mask, |key| recipe.mentions(key))
                }));
                uncured[run].extend(left_in_copy(last, &differences, state));
            }
        }
        changes[start..]
            .iter_mut()
            .for_each(|change| change.recipe.clone_from(&recipe.name));
    }
    for (run, places) in runs
        .iter_mut()
        .zip(uncured)
        .filter(|(_, places)| !places.is_empty())
    {
        run.warnings.push(format!(
            "The edit changes `inputs` and not `outputs.__inputs`, the copy that the provider compares, so it will not cure a diff: {}.",
            at_most(3, places).join(", ")
        ));
    }
    changes
}

/// An edited input that `outputs.__inputs` still has, or may have, as it was.
fn left_in_copy(resource: &Resource, differences: &[Difference], state: &State) -> Option<String> {
    let mut keys = differences
        .iter()
        .filter(|difference| difference.path.field() == Some("inputs"))
        .filter_map(|difference| difference.path.get(1)?.key())
        .peekable();
    keys.peek()?;
    let tree = resource.open(&state.keys).ok()?;
    let copy = tree.get("outputs")?.get(INPUTS_COPY)?;
    let key = keys.find(|key| {
        copy.revealed().is_err()
            || copy.get(key) != tree.get("inputs").and_then(|inputs| inputs.get(key))
    })?;
    let doubt = if copy.revealed().is_err() {
        " (whose copy is encrypted, and was not looked at)"
    } else {
        ""
    };
    Some(format!("`{key}` of {}{doubt}", resource.urn.name()))
}

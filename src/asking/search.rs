//! The search for the smallest edit that a provider takes: one property at a time, and conversions first.

use super::merge::{overlaid, without, without_bookkeeping};
use super::provider::{DiffResult, Provider, ResourceEntry, Silence};
use super::shape::{ValueShape, conversions, is_respelling, with_content};
use crate::facts::schema_version;
use crate::json::Json;

/// How many edits of one entry are tried.
pub const MOST_TRIES: usize = 400;
/// No provider is known to have a later schema version of a type.
const LATEST_SCHEMA_VERSION: u64 = 12;

/// Where a value may come from, besides a conversion of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filling {
    /// Nowhere: the cloud may hold another value, which a clean diff would hide.
    Never,
    /// From the stored inputs, and from the provider's defaults for them.
    FromInputs {
        /// The keys for which the program has another value, so that the stored input may be the fault.
        doubted: Vec<String>,
    },
}

pub struct EditSearch<'a> {
    plugin: &'a dyn Provider,
    /// The outputs of others of its type.
    siblings: &'a [Json],
    filling: Filling,
    tries_left: usize,
}

/// An entry, and what its provider makes of it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub entry: ResourceEntry,
    pub diff: DiffResult,
}

impl Judged {
    /// The entry is compared with its own inputs, so no change of the program can be mistaken for a fault.
    pub fn of(plugin: &dyn Provider, entry: ResourceEntry) -> Result<Self, Silence> {
        Ok(Self {
            diff: plugin.diff(&entry, &entry.inputs)?,
            entry,
        })
    }
}

impl<'a> EditSearch<'a> {
    pub fn new(plugin: &'a dyn Provider, siblings: &'a [Json], filling: Filling) -> Self {
        Self {
            plugin,
            siblings,
            filling,
            tries_left: MOST_TRIES,
        }
    }

    fn judge(&mut self, entry: ResourceEntry) -> Result<Judged, Silence> {
        if self.tries_left == 0 {
            return Ok(Judged {
                entry,
                diff: DiffResult::Rejects("it was not asked, after too many tries.".to_owned()),
            });
        }
        self.tries_left -= 1;
        Judged::of(self.plugin, entry)
    }

    /// The first of `entries` that the provider can read.
    fn first_readable(
        &mut self,
        entries: impl IntoIterator<Item = ResourceEntry>,
    ) -> Result<Option<Judged>, Silence> {
        for entry in entries.into_iter().take(self.tries_left) {
            let judged = self.judge(entry)?;
            if !judged.diff.rejects() {
                return Ok(Some(judged));
            }
        }
        Ok(None)
    }

    /// `start`, edited until the provider can read it, if that is possible. `sound` are outputs that need no edit.
    pub fn until_readable(&mut self, start: Judged, sound: &Json) -> Result<Judged, Silence> {
        if !start.diff.rejects() {
            return Ok(start);
        }
        let entry = &start.entry;
        let is_sound = |key: &str| {
            key == schema_version::RECORD
                || sound
                    .get(key)
                    .is_some_and(|value| Some(value) == entry.outputs.get(key))
        };
        let doubtful: Vec<&str> = entry
            .outputs
            .members()
            .iter()
            .map(|it| it.key.as_str())
            .filter(|key| !is_sound(key))
            .collect();
        let core = entry.with_outputs(without(&entry.outputs, |key| doubtful.contains(&key)));
        let with_fitted_inputs = ResourceEntry {
            inputs: ValueShape::like(&entry.outputs).fit(&entry.inputs),
            ..core.clone()
        };
        let mut base = self.first_readable([core.clone(), with_fitted_inputs])?;
        if base.is_none() {
            base = self
                .with_other_version(entry)?
                .or(self.with_other_version(&core)?);
        }
        let rebuilt = match base {
            Some(base) => self.rebuilt(base, entry, &doubtful)?,
            None => None,
        };
        if let Some(judged) = rebuilt {
            return Ok(judged);
        }
        // A provider that needs some of its outputs cannot be shown them one at a time.
        let mut edits: Vec<ResourceEntry> = Vec::new();
        for key in doubtful.iter().copied().chain(
            entry
                .inputs
                .members()
                .iter()
                .map(|it| it.key.as_str())
                .filter(|key| entry.outputs.get(key).is_none()),
        ) {
            edits.extend(self.edits(entry, key));
        }
        Ok(self.first_readable(edits)?.unwrap_or(start))
    }

    /// Adds the `keys` of `whole` to `base` one at a time, so that each fault shows by itself.
    fn rebuilt(
        &mut self,
        mut base: Judged,
        whole: &ResourceEntry,
        keys: &[&str],
    ) -> Result<Option<Judged>, Silence> {
        for key in keys {
            let next = base
                .entry
                .with_output(key, whole.outputs.get(key).cloned().unwrap_or_default());
            let edits = self.edits(&next, key);
            match self.first_readable([next].into_iter().chain(edits))? {
                Some(judged) => base = judged,
                None => return Ok(None),
            }
        }
        Ok(Some(base))
    }

    /// The entry under the provider's own schema version, which is the last before one that it rejects.
    /// A later version than the stored one skips a migration, so that is only for what no cloud holds.
    fn with_other_version(&mut self, entry: &ResourceEntry) -> Result<Option<Judged>, Silence> {
        let stored = schema_version::of(&entry.tree());
        let at = |version: u64| {
            entry.with_output(
                schema_version::RECORD,
                schema_version::record_with(&entry.outputs, version),
            )
        };
        if entry.outputs.get(schema_version::RECORD).is_none() && !entry.has_no_cloud()
            || !self.judge(at(LATEST_SCHEMA_VERSION))?.diff.rejects()
        {
            return Ok(None);
        }
        let may_take =
            |version: &u64| entry.has_no_cloud() || stored.is_none_or(|stored| *version < stored);
        self.first_readable((0..LATEST_SCHEMA_VERSION).rev().filter(may_take).map(at))
    }

    /// Edits the properties that the provider would change, for as long as that leaves it less to do.
    pub fn until_taken(&mut self, mut best: Judged) -> Result<Judged, Silence> {
        let mut tried: Vec<String> = Vec::new();
        while let Some(key) = keys_at_issue(&best)
            .into_iter()
            .find(|key| !tried.contains(key))
        {
            for edit in self
                .edits(&best.entry, &key)
                .into_iter()
                .take(self.tries_left)
            {
                let judged = self.judge(edit)?;
                if judged.diff.is_better_than(&best.diff) {
                    best = judged;
                }
                if !keys_at_issue(&best).contains(&key) {
                    break;
                }
            }
            tried.push(key);
        }
        if best.diff != DiffResult::Takes && best.entry.has_no_cloud() {
            return Ok(self
                .with_other_version(&best.entry)?
                .filter(|it| it.diff == DiffResult::Takes)
                .unwrap_or(best));
        }
        Ok(best)
    }

    /// The edits of the output `key` that may be tried, the most likely first.
    fn edits(&self, entry: &ResourceEntry, key: &str) -> Vec<ResourceEntry> {
        let mut edits = Vec::new();
        let stored = entry.outputs.get(key);
        let is_stray = |other: &str| {
            other != key && is_respelling(other, key) && entry.inputs.get(other).is_none()
        };
        if stored.is_none_or(Json::is_empty)
            && let Some(stray) = entry
                .outputs
                .members()
                .iter()
                .find(|member| is_stray(&member.key))
        {
            let rest = entry.with_outputs(without(&entry.outputs, |other| other == stray.key));
            edits.push(rest.with_output(key, stray.value.clone()));
        }
        let examples = [&entry.inputs]
            .into_iter()
            .chain(self.siblings)
            .filter_map(|properties| properties.get(key));
        let mut values: Vec<Json> = Vec::new();
        if let Some(stored) = stored {
            values.extend(examples.map(|example| ValueShape::like(example).fit(stored)));
            values.extend(conversions(stored));
        }
        if matches!(&self.filling, Filling::FromInputs { doubted } if !doubted.iter().any(|it| it == key))
        {
            values.extend(self.fillers(entry, key));
        }
        let mut seen: Vec<&Json> = Vec::from_iter(stored);
        for value in &values {
            if !seen.contains(&value) {
                seen.push(value);
                edits.push(entry.with_output(key, value.clone()));
            }
        }
        edits
    }

    /// The stored input; or, for a key without one, what may be the provider's default. No secret is guessed at.
    fn fillers(&self, entry: &ResourceEntry, key: &str) -> Vec<Json> {
        let stored = entry.outputs.get(key).cloned().unwrap_or_default();
        if let Some(input) = entry.inputs.get(key).map(without_bookkeeping) {
            return vec![overlaid(&input, &stored), input];
        }
        if stored.holds_secret() || self.is_generated(entry, key) {
            return Vec::new();
        }
        let mut values: Vec<Json> = Vec::new();
        if let Some(text) = stored.as_str() {
            values.extend(
                [text.to_uppercase(), text.to_lowercase()]
                    .map(|text| with_content(&stored, text.into())),
            );
        }
        if stored.is_null() || stored.as_bool().is_some() || stored.as_number().is_some() {
            let usual = self.siblings.iter().filter_map(|outputs| outputs.get(key));
            values.extend(
                usual
                    .filter(|value| value.as_bool().is_some() || value.as_number().is_some())
                    .cloned(),
            );
            values.extend([false.into(), true.into(), 0.into(), 1.into()]);
        }
        values
    }

    /// Whether only the state has this output, since no input can set it.
    fn is_generated(&self, entry: &ResourceEntry, key: &str) -> bool {
        let settable = || {
            self.plugin
                .schema()?
                .get("resources")?
                .get(&entry.token)?
                .get("inputProperties")?
                .get(key)
        };
        entry.has_no_cloud() && settable().is_none()
    }
}

/// The top-level keys that the provider would change; all inputs, where it names none.
fn keys_at_issue(judged: &Judged) -> Vec<String> {
    let paths = judged.diff.paths();
    if paths.is_empty() && matches!(judged.diff, DiffResult::Changes { .. }) {
        return judged
            .entry
            .inputs
            .members()
            .iter()
            .map(|member| member.key.clone())
            .collect();
    }
    paths
        .iter()
        .filter_map(|path| path.field())
        .map(str::to_owned)
        .collect()
}

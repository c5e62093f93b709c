//! A resource's properties, with the value that each side has. A value is split only as far as the sides disagree.

use std::collections::HashSet;

use super::report::{Property, Side, Value, Weight};
use crate::asking::cloud::{CloudValues, InCloud};
use crate::json::Json;
use crate::json::path::{PropertyPath, Segment};
use crate::plan::engine::change::raw;

/// The stored code has its own place, and the bridge's record of types says nothing to a reader.
const NO_VALUES: [&str; 2] = ["__provider", "__pulumi_raw_state_delta"];
const DEEPEST: usize = 16;
/// A longer list or object is split even where all agree, so that a part of it can be left out.
const LONGEST_WHOLE: usize = 160;
const LONGEST_AT_ISSUE: usize = 700;
/// How much of what two long values share is kept before their first difference.
const LEAD: usize = 60;
/// A shorter key or value is in many an error by chance.
const SHORTEST_QUOTED: usize = 4;

pub struct Table<'a> {
    /// Each side's properties, masked.
    pub sides: Vec<(Side, Json)>,
    pub cloud: Option<&'a CloudValues>,
    /// The paths of the diffs, each with whether it forces a replacement.
    pub diffs: Vec<(&'a PropertyPath, bool)>,
    /// The errors, in lower case and without underscores.
    pub said: &'a str,
    pub is_whole: bool,
}

type Cell<'j> = (Side, Option<&'j Json>);

impl Table<'_> {
    pub fn properties(&self) -> Vec<Property> {
        let cells: Vec<Cell<'_>> = self
            .sides
            .iter()
            .map(|(side, it)| (*side, Some(it)))
            .collect();
        let mut found = Vec::new();
        self.split(&PropertyPath::default(), &cells, &mut found);
        found.sort_by_key(|it| it.weight);
        found
    }

    fn split(&self, path: &PropertyPath, cells: &[Cell<'_>], found: &mut Vec<Property>) {
        let mut seen = HashSet::new();
        for value in cells.iter().filter_map(|(_, value)| *value) {
            let keys = value.members().iter();
            let keys = keys.map(|it| Segment::Key(it.key.to_string()));
            for segment in keys.chain((0..value.items().len()).map(Segment::Index)) {
                if segment.key().is_some_and(|key| NO_VALUES.contains(&key))
                    || !seen.insert(segment.clone())
                {
                    continue;
                }
                let inner = cells
                    .iter()
                    .map(|(side, it)| (*side, it.and_then(|it| it.child(&segment))));
                let inner: Vec<Cell<'_>> = inner.collect();
                let path = path.join(&[segment]);
                let speaking = self.speaking(&path, &inner);
                if self.is_split(&path, &speaking) {
                    self.split(&path, &inner, found);
                } else if !speaking.is_empty() {
                    found.push(self.property(&path, &speaking));
                }
            }
        }
    }

    /// An output's absence among the inputs says nothing, nor the reverse, unless a diff names it.
    fn speaking<'j>(&self, path: &PropertyPath, cells: &[Cell<'j>]) -> Vec<Cell<'j>> {
        let is_read = self.cloud.is_some_and(|it| it.at(path) != InCloud::Unread);
        let looked_at = || {
            cells
                .iter()
                .filter(|(side, _)| *side != Side::Cloud || is_read)
        };
        let is_known_to = |own: Side| {
            looked_at().any(|(side, value)| side.is_input() == own.is_input() && value.is_some())
        };
        let is_named = self.cause(path).is_some();
        let speaking = looked_at().filter(|(side, _)| is_named || is_known_to(*side));
        speaking.copied().collect()
    }

    fn is_split(&self, path: &PropertyPath, cells: &[Cell<'_>]) -> bool {
        let values: Vec<&Json> = cells.iter().filter_map(|(_, value)| *value).collect();
        let filled = || values.iter().filter(|it| !it.is_empty());
        let has_parts = |list: &&Json| list.items().iter().any(|it| it.as_object().is_some());
        let is_divisible = filled().all(|it| it.as_object().is_some())
            || (filled().all(|it| it.as_array().is_some()) && filled().any(has_parts));
        let is_long = || filled().any(|it| it.compact().len() > LONGEST_WHOLE);
        let is_lone = filled().count() < 2 || filled().all(|it| Some(it) == filled().next());
        filled().next().is_some()
            && is_divisible
            && path.len() < DEEPEST
            && (!is_opaque(path) || self.is_whole)
            && (!is_lone || is_long())
    }

    fn cause(&self, path: &PropertyPath) -> Option<bool> {
        let diffs = self.diffs.iter();
        let meeting = diffs.filter(|(own, _)| own.starts_with(path) || path.starts_with(own));
        meeting.map(|(_, replaces)| *replaces).max()
    }

    fn property(&self, path: &PropertyPath, cells: &[Cell<'_>]) -> Property {
        let mut groups: Vec<(Vec<Side>, Option<&Json>)> = Vec::new();
        for (side, value) in cells {
            match groups.iter_mut().find(|(_, own)| own == value) {
                Some((sides, _)) => sides.push(*side),
                None => groups.push((vec![*side], *value)),
            }
        }
        let filled: Vec<&Json> = groups
            .iter()
            .filter_map(|(_, it)| *it)
            .filter(|it| !it.is_empty())
            .collect();
        let differs = groups.len() > 1 && !filled.is_empty();
        let is_exact = self.diffs.iter().any(|(own, _)| *own == path);
        let cause = self.cause(path).filter(|_| differs || is_exact);
        let weight = if cause.is_some() || self.is_quoted(path, &filled) {
            Weight::AtIssue
        } else if filled.is_empty() || is_bookkeeping(path) {
            Weight::Blank
        } else if differs {
            Weight::Differs
        } else if cells.iter().any(|(side, _)| side.is_input()) {
            Weight::Input
        } else {
            Weight::Output
        };
        let longest = match weight {
            _ if self.is_whole => usize::MAX,
            Weight::AtIssue => LONGEST_AT_ISSUE,
            _ => LONGEST_WHOLE * 2,
        };
        let start = first_difference(&filled).saturating_sub(LEAD);
        let values = groups.into_iter().map(|(sides, value)| Value {
            sides,
            value: raw(value.map(|it| shortened(it, start, longest).compact())),
        });
        Property {
            path: path.to_string(),
            causes: cause.map(|replaces| if replaces { "replace" } else { "update" }),
            values: values.collect(),
            weight,
            is_shortened: filled
                .iter()
                .any(|it| it.to_text().chars().count() > longest),
        }
    }

    fn is_quoted(&self, path: &PropertyPath, values: &[&Json]) -> bool {
        let key = path.last().and_then(Segment::key);
        let texts = values.iter().filter_map(|it| it.as_str()).chain(key);
        let mut telling =
            texts.filter(|it| (SHORTEST_QUOTED..=self.said.len()).contains(&it.len()));
        !values.is_empty() && telling.any(|text| self.said.contains(&folded(text)))
    }
}

/// As a provider's error may spell a key.
pub fn folded(text: &str) -> String {
    text.replace('_', "").to_lowercase()
}

/// Nobody reads such a value by its parts.
fn is_opaque(path: &PropertyPath) -> bool {
    let key = path.last().and_then(Segment::key).unwrap_or_default();
    key.starts_with("__") || key == "fieldsV1"
}

fn is_bookkeeping(path: &PropertyPath) -> bool {
    let mut keys = path.iter().filter_map(Segment::key);
    keys.any(|key| key.starts_with("__") || key == "managedFields")
}

fn first_difference(values: &[&Json]) -> usize {
    let [one, other, ..] = values else { return 0 };
    let (one, other) = (one.to_text(), other.to_text());
    one.chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count()
}

/// A value of more than `longest` characters becomes a text: that many of them, from `start`.
pub fn shortened(value: &Json, start: usize, longest: usize) -> Json {
    let text = value.to_text();
    let length = text.chars().count();
    if length <= longest {
        return value.clone();
    }
    let start = start.min(length - longest);
    let part: String = text.chars().skip(start).take(longest).collect();
    let before = if start > 0 { "…" } else { "" };
    let after = if start + longest < length { "…" } else { "" };
    let cut = format!("{before}{part}{after} ({length} characters)");
    cut.as_str().into()
}

//! Changes as people read them, by resource.

use std::collections::{HashMap, HashSet};

use super::doc::{Doc, Tone};
use super::values;
use crate::grouping::grouped;
use crate::json::literal;
use crate::json::special::MASK;
use crate::plan::engine::change::{Change, Op};
use crate::state::urn::Urn;
use crate::words::count;

/// Old and new values that are longer together go on two lines.
const ONE_LINE: usize = 76;

/// Lists `changes` by resource. With a `limit`, only that many resources of each shape of change are listed.
pub fn list(doc: &mut Doc, changes: &[Change], limit: Option<usize>) {
    let mut shapes: HashMap<Vec<(Op, Option<&str>)>, usize> = HashMap::new();
    let mut left_out = 0;
    for (listed, group) in by_resource(changes) {
        let shape = group
            .iter()
            .map(|change| (change.kind, change.path.as_deref()));
        let seen = shapes.entry(shape.collect()).or_default();
        *seen += 1;
        if limit.is_some_and(|limit| *seen > limit) {
            left_out += 1;
        } else {
            doc.0.extend(listed.0);
        }
    }
    if left_out > 0 {
        let text = format!(
            "… and {} with changes at the same paths",
            count(left_out, "more resource")
        );
        doc.line(2, [(Tone::Dim, text)]);
    }
    if changes.iter().any(hides_setting) {
        doc.line(
            2,
            [(
                Tone::Dim,
                "A provider's settings are hidden like secrets; --show-secrets shows them.",
            )],
        );
    }
}

fn hides_setting(change: &Change) -> bool {
    let is_of_provider = change
        .urn
        .as_deref()
        .is_some_and(|urn| Urn::new(urn).is_provider());
    let hidden = literal(MASK);
    is_of_provider
        && change.before() == Some(&hidden)
        && change.after() == Some(&hidden)
        && !change.marked_secret
}

/// The changes of each resource, as they read and as they are.
pub fn by_resource(changes: &[Change]) -> Vec<(Doc, Vec<&Change>)> {
    let mut groups = grouped(changes, |change| change.serial);
    groups.sort_by_key(|group| group[0].serial.is_some());
    let mut urns_by_label: HashMap<String, HashSet<&str>> = HashMap::new();
    for urn in groups.iter().filter_map(|group| group[0].urn.as_deref()) {
        urns_by_label
            .entry(Urn::new(urn).label())
            .or_default()
            .insert(urn);
    }
    let mut listed = Vec::new();
    for group in groups {
        let label = match group[0]
            .urn
            .as_deref()
            .map(|urn| (urn, Urn::new(urn).label()))
        {
            None => "the deployment".to_owned(),
            // Two resources may have one name and type; then only the URN tells them apart.
            Some((urn, label)) if urns_by_label[&label].len() > 1 => urn.to_owned(),
            Some((_, label)) => label,
        };
        let mut doc = Doc::default();
        resource(&mut doc, &label, &group);
        listed.push((doc, group));
    }
    listed
}

fn resource(doc: &mut Doc, label: &str, changes: &[&Change]) {
    let whole = changes
        .iter()
        .find(|change| matches!(change.kind, Op::Create | Op::Delete));
    let (tone, sign) = match whole.map(|change| change.kind) {
        Some(Op::Create) => (Tone::Good, "+ "),
        Some(_) => (Tone::Bad, "- "),
        None => (Tone::Warn, "~ "),
    };
    let id = whole
        .and_then(|change| change.before().or(change.after()))
        .map(|id| format!("  {}", values::short(id)))
        .unwrap_or_default();
    let indent = 2 + 2 * whole.map_or(0, |change| change.depth.min(16));
    doc.line(
        indent,
        [(tone, sign), (Tone::Strong, label), (Tone::Dim, &id)],
    );
    for change in changes
        .iter()
        .filter(|change| change.path.is_some() || whole.is_none())
    {
        let path = change.path.as_deref().unwrap_or("position");
        if change.marked_secret {
            doc.line(
                indent + 4,
                [(
                    Tone::Warn,
                    format!("~ {path}: becomes a secret, with the same value"),
                )],
            );
        } else {
            value(doc, indent + 4, path, change.before(), change.after());
        }
    }
}

/// One value that goes, comes or changes.
pub fn value(doc: &mut Doc, indent: usize, path: &str, old: Option<&str>, new: Option<&str>) {
    match (old, new) {
        (Some(old), Some(new)) => {
            let (old, new) = values::pair(old, new);
            if indent + path.len() + old.len() + new.len() + 8 <= ONE_LINE {
                return doc.line(indent, [(Tone::Warn, format!("~ {path}: {old} => {new}"))]);
            }
            doc.line(indent, [(Tone::Warn, format!("~ {path}:"))]);
            doc.line(indent + 2, [(Tone::Bad, format!("- {old}"))]);
            doc.line(indent + 2, [(Tone::Good, format!("+ {new}"))]);
        }
        (Some(old), None) => doc.line(
            indent,
            [(Tone::Bad, format!("- {path}: {}", values::short(old)))],
        ),
        (None, Some(new)) => doc.line(
            indent,
            [(Tone::Good, format!("+ {path}: {}", values::short(new)))],
        ),
        (None, None) => doc.line(indent, [(Tone::Warn, format!("~ {path}"))]),
    }
}

//! Values, shortened to fit a line.

use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::{MASK, UNKNOWN};

const LONGEST: usize = 72;
/// How much of what two values share is kept before their first difference.
const LEAD: usize = 20;

/// JSON text as a report shows it: Pulumi's markers as words.
pub fn whole(json: &str) -> String {
    json.replace(&format!("\"{MASK}\""), MASK)
        .replace(&format!("\"{UNKNOWN}\""), "[unknown]")
}

fn window(text: &str, start: usize) -> String {
    let length = text.chars().count();
    if length <= LONGEST {
        return text.to_owned();
    }
    let shown: String = text.chars().skip(start).take(LONGEST - 16).collect();
    let before = if start > 0 { "…" } else { "" };
    let after = if start + LONGEST - 16 < length {
        "…"
    } else {
        ""
    };
    format!("{before}{shown}{after} ({length} characters)")
}

/// A URN is never cut: its end is what tells it from others.
pub fn short(json: &str) -> String {
    if json.starts_with("\"urn:pulumi:") {
        json.to_owned()
    } else {
        window(&whole(json), 0)
    }
}

/// Two values, each cut around the first place where they differ.
pub fn pair(old: &str, new: &str) -> (String, String) {
    let shared = old
        .chars()
        .zip(new.chars())
        .take_while(|(a, b)| a == b)
        .count();
    if shared < LONGEST / 2 || old == new || old.starts_with("\"urn:pulumi:") {
        return (short(old), short(new));
    }
    (window(old, shared - LEAD), window(new, shared - LEAD))
}

/// A value, cut around the first place where `text` stands.
pub fn around(json: &str, text: &str) -> String {
    let shown = whole(json);
    let before = shown.find(text).map_or(0, |at| shown[..at].chars().count());
    window(&shown, before.saturating_sub(LEAD))
}

pub fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// Each value of a masked tree that holds no other, with its path.
pub fn leaves(tree: &Json) -> Vec<(PropertyPath, String)> {
    let mut found = Vec::new();
    tree.walk(&mut PropertyPath::default(), &mut |path, node| {
        if node.items().is_empty() && node.members().is_empty() {
            found.push((path.clone(), node.compact()));
        }
        true
    });
    found
}

//! Wording that every layer's messages share: counts, near misses and places.

use std::borrow::Cow;
use std::fmt::Write;

/// "1 resource", "2 resources".
pub fn count(n: usize, noun: &str) -> String {
    match (n, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with('e') => format!("{n} {stem}ies"),
        _ => format!("{n} {noun}s"),
    }
}

/// "a list", "an object".
pub fn with_article(noun: &str) -> String {
    let article = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        "an"
    } else {
        "a"
    };
    format!("{article} {noun}")
}

/// The candidates that `word` may be a slip for, nearest first.
pub fn near_misses<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 4);
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter_map(|candidate| {
            let lower = candidate.to_lowercase();
            let distance = (lower.len().abs_diff(word.len()) <= allowed && word.len() < 512)
                .then(|| strsim::osa_distance(&word, &lower))
                .filter(|distance| *distance <= allowed);
            let within = (word.len() > 2 && lower.contains(&word)).then_some(allowed + 1);
            Some((distance.or(within)?, candidate))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter()
        .map(|(_, candidate)| candidate)
        .take(5)
        .collect()
}

/// "Did you mean `x`?", if a candidate is near enough.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    near_misses(word, candidates)
        .first()
        .map(|near| format!("Did you mean `{near}`?"))
}

/// The first `most` lines, then a line that counts the rest.
pub fn at_most<T: From<String>>(most: usize, lines: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut lines = lines.into_iter();
    let mut shown: Vec<T> = lines.by_ref().take(most).collect();
    match lines.count() {
        0 => {}
        rest => shown.push(format!("and {rest} more").into()),
    }
    shown
}

/// "line L, column C" of a byte offset.
pub fn position(text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .chars()
        .count()
        + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}

/// `text`, unless it is empty.
pub fn non_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}

/// Whether a character moves the cursor, reorders text, or cannot be seen.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{a0}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
        )
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// `text` with each unsafe character spelled as JSON would.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unsafe(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether the `length` bytes at `at` of `text` start or end in the middle of a word or a number.
pub fn is_inside_word(text: &str, at: usize, length: usize) -> bool {
    let (before, part, after) = (&text[..at], &text[at..at + length], &text[at + length..]);
    (before.ends_with(char::is_alphanumeric) && part.starts_with(char::is_alphanumeric))
        || (part.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
}

/// `text` with `new` wherever `word` stands as a whole.
pub fn replace_word(text: &str, word: &str, new: &str) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices(word) {
        if !word.is_empty() && !is_inside_word(text, at, word.len()) {
            replaced += &text[done..at];
            replaced += new;
            done = at + word.len();
        }
    }
    replaced + &text[done..]
}

/// Such as "3 hours ago".
#[cfg(feature = "cli")]
pub fn age(then: jiff::Timestamp, now: jiff::Timestamp) -> String {
    let minutes = usize::try_from(now.duration_since(then).as_mins()).unwrap_or_default();
    match minutes {
        0 => "less than a minute ago".to_owned(),
        1..120 => format!("{} ago", count(minutes, "minute")),
        120..2880 => format!("{} ago", count(minutes / 60, "hour")),
        _ => format!("{} days ago", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_are_slips_and_fragments() {
        assert_eq!(near_misses("protetc", ["parent", "protect"]), ["protect"]);
        assert_eq!(
            near_misses("subnet", ["gke-subnet", "assets"]),
            ["gke-subnet"]
        );
        assert!(near_misses("zzz", ["id", "urn"]).is_empty());
    }
}

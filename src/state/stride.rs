//! The quick way through an indented export: each resource ends at the first closing brace that
//! has its own indentation, so the list can be cut up without being parsed, and its parts parsed
//! on all cores. It is only a guess until every part, and the rest, has parsed.

use std::ops::Range;

use memchr::memmem;

use super::span::leading_space;

/// Where each resource seems to stand.
pub fn guess(text: &str) -> Option<Vec<Range<usize>>> {
    const LIST: &str = "\"resources\": [";
    let after_space = |at: usize| at + leading_space(&text[at..]).len();
    let list = memmem::find(text.as_bytes(), LIST.as_bytes())? + LIST.len();
    let (_, indent) = leading_space(&text[list..]).rsplit_once('\n')?;
    let closing = format!("\n{indent}}}");
    let (finder, mut places, mut start) = (memmem::Finder::new(&closing), Vec::new(), after_space(list));
    loop {
        let end = start + finder.find(&text.as_bytes()[start..])? + closing.len();
        places.push(start..end);
        match text.as_bytes().get(after_space(end))? {
            b',' => start = after_space(after_space(end) + 1),
            b']' => return Some(places),
            _ => return None,
        }
    }
}

/// `text` without the spaces that start its lines. They are most of an export, and the parser
/// would take them one at a time. No string holds a line end, so nothing else changes.
pub fn unindented(text: &str) -> String {
    let (mut flat, mut rest) = (String::with_capacity(text.len() / 2), text);
    while let Some(end) = memchr::memchr(b'\n', rest.as_bytes()) {
        flat += &rest[..=end];
        let words = rest.as_bytes()[end + 1..].as_chunks::<4>().0;
        rest = &rest[end + 1 + 4 * words.iter().take_while(|word| *word == b"    ").count()..];
    }
    flat + rest
}

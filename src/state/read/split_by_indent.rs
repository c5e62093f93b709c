//! The quick way through an indented export: each resource ends at the first closing brace that
//! has its own indentation, so the list can be cut up without being parsed, and its parts parsed
//! on all cores. It is only a guess until every part, and the rest, has parsed.

use std::ops::Range;

use memchr::memmem;

/// Where each resource seems to stand.
pub fn guess(text: &str) -> Option<Vec<Range<usize>>> {
    const LIST: &str = "\"resources\": [";
    let after_space =
        |at: usize| text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n']).len();
    let list = memmem::find(text.as_bytes(), LIST.as_bytes())? + LIST.len();
    let (_, indent) = text[list..after_space(list)].rsplit_once('\n')?;
    let closing = format!("\n{indent}}}");
    let finder = memmem::Finder::new(&closing);
    let mut places = Vec::new();
    let mut start = after_space(list);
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

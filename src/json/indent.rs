//! Indenting JSON text without reading it as a tree, so that repeated keys and spellings stay.

use crate::json::survey::MAX_DEPTH;

/// `compact` as Pulumi indents an export.
pub fn indented(compact: &str) -> String {
    let mut out = String::with_capacity(compact.len() * 2);
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut chars = compact.chars().peekable();
    let new_line = |out: &mut String, depth: usize| {
        out.push('\n');
        out.push_str(&"    ".repeat(depth.min(MAX_DEPTH)));
    };
    while let Some(c) = chars.next() {
        if !in_string && matches!(c, '}' | ']') {
            depth = depth.saturating_sub(1);
            new_line(&mut out, depth);
        }
        out.push(c);
        match c {
            '"' => in_string = !in_string,
            '\\' => out.extend(chars.next()),
            _ if in_string => {}
            '{' | '[' if matches!(chars.peek(), Some('}' | ']')) => out.extend(chars.next()),
            '{' | '[' => {
                depth += 1;
                new_line(&mut out, depth);
            }
            ',' => new_line(&mut out, depth),
            ':' => out.push(' '),
            _ => {}
        }
    }
    out + "\n"
}

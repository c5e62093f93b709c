//! A document as Markdown, in which no text from a state can become markup.

use super::doc::{Block, Doc};
use crate::words::escape;

impl Doc {
    pub fn to_markdown(&self) -> String {
        let together = |a: &Block, b: &Block| {
            matches!(
                (a, b),
                (Block::Line(..), Block::Line(..))
                    | (Block::Command(..), Block::Command(..))
                    | (Block::Row { .. }, Block::Row { .. })
            )
        };
        let parts = self
            .0
            .chunk_by(together)
            .filter_map(|blocks| match blocks.first()? {
                Block::Blank => None,
                Block::Heading(text) => Some(format!("### {}", inline(text))),
                Block::Prose { label, text, .. } if label.is_empty() => Some(inline(text)),
                Block::Prose { label, text, .. } => {
                    Some(format!("**{}** {}", inline(label), inline(text)))
                }
                Block::Line(..) => Some(fenced("diff", blocks)),
                Block::Row { .. } => Some(table(blocks)),
                Block::Command(..) => Some(fenced("sh", blocks)),
            });
        parts.map(|part| part + "\n\n").collect()
    }
}

fn fenced(language: &str, blocks: &[Block]) -> String {
    let line = |block: &Block| match block {
        Block::Line(indent, spans) => {
            let text: String = spans.iter().map(|(_, text)| escape(text)).collect();
            // A diff is coloured by its first column.
            match text.split_at_checked(2) {
                Some((sign @ ("+ " | "- " | "~ "), rest)) => {
                    format!("{sign}{}{rest}\n", " ".repeat(*indent))
                }
                _ => format!("{}{text}\n", " ".repeat(*indent)),
            }
        }
        Block::Command(_, command) => format!("{}\n", escape(command)),
        _ => String::new(),
    };
    let body: String = blocks.iter().map(line).collect();
    let longest = body
        .split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{body}{fence}")
}

fn table(rows: &[Block]) -> String {
    let mut table = "| State | Result |\n|---|---|".to_owned();
    for row in rows {
        if let Block::Row { name, status, .. } = row {
            // A bar ends a cell even inside code, so nothing here is code.
            table += &format!(
                "\n| {} | {} |",
                plain(&escape(name)),
                plain(&escape(status))
            );
        }
    }
    table
}

/// Pairs of backticks become code, where all is literal; everything else is escaped.
fn inline(text: &str) -> String {
    let text = escape(text.trim());
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return plain(&text);
    }
    parts
        .iter()
        .enumerate()
        .map(|(at, part)| {
            if at % 2 == 1 {
                format!("`{part}`")
            } else {
                plain(part)
            }
        })
        .collect()
}

fn plain(text: &str) -> String {
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // A word joiner keeps it from being a mention, an issue's number or a link.
            '@' | '#' => out += &format!("\\{c}&#8288;"),
            ':' if text[at..].starts_with("://") => out += "\\:&#8288;",
            '.' if text[..at].ends_with("www") => out += "&#8288;.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' => out += &format!("\\{c}"),
            '-' | '+' | '=' if at == 0 => out += &format!("\\{c}"),
            c => out.push(c),
        }
    }
    out
}

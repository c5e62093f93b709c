//! Reading what a failed command printed, however it was copied.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::Regex;

use super::events;
use crate::json::special::MASK;
use crate::json::{Json, Scope};
use crate::state::urn::Urn;
use crate::words::{non_empty, one_line};

/// A credential as a shell or a CI job prints its environment.
static ASSIGNED_SECRET: Pattern = Pattern::new(
    r#"\b([A-Z0-9_]*(?:PASSPHRASE|PASSWORD|SECRET|TOKEN|API_?KEY|ACCESS_KEY|PRIVATE_KEY|CREDENTIALS)[A-Z0-9_]*=)(?:"[^"\n]*"|'[^'\n]*'|[^\n]+)"#,
);

/// One error or warning of Pulumi's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub about: Named,
    pub is_error: bool,
    /// On one line, without its `error:`.
    pub message: String,
}

/// How the text around a message names its resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Named {
    #[default]
    Nothing,
    Urn(Urn),
    /// A type as Pulumi displays it, and a name.
    Heading(String, String),
}

/// A regular expression that is part of the program, compiled when it is first used.
pub struct Pattern {
    text: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            compiled: OnceLock::new(),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled
            .get_or_init(|| Regex::new(self.text).ok())
            .as_ref()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<regex::Captures<'t>> {
        self.regex()?.captures(text)
    }

    pub fn all<'t>(&self, text: &'t str) -> Vec<regex::Captures<'t>> {
        self.regex()
            .map(|regex| regex.captures_iter(text).collect())
            .unwrap_or_default()
    }

    pub fn removed_from<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.replaced_in(text, "")
    }

    pub fn replaced_in<'t>(&self, text: &'t str, with: &str) -> Cow<'t, str> {
        self.regex()
            .map_or(Cow::Borrowed(text), |regex| regex.replace_all(text, with))
    }
}

/// A terminal's colours and links, also as a log viewer spells them, and Pulumi's own tags for them.
static COLOURS: Pattern = Pattern::new(
    r"(?:\x1b|\^\[|␛)\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|<\{%[^%]*%\}>",
);
/// What CI systems, container runners and quotation put in front of a line.
static PREFIX: Pattern = Pattern::new(concat!(
    r"^(?:(?:[^\t]*[^\t ]\t){2}\x{feff}?\d{4}-\S+ ?",
    r"|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[0-9.,:+Z-]*\]? ?(?:\d\d[OE]\+? ?)?",
    r"|\[?\d\d:\d\d:\d\d[0-9.]*\]? ?",
    r"|##\[\w+\]|::error::|#\d+ \d+\.\d+ |Step #\d+[^:]*: |[\w.-]+ +\| ?|\[[\w .:/-]+\] |[>|│] ?| ?std(?:err|out): ?)+",
));
static HEADING: Pattern = Pattern::new(r"^\s*([\w.-]+:[\w./:-]+) \((.*)\):\s*(.*)$");
static ROW: Pattern =
    Pattern::new(r"^[\s~+<>=-]*([\w.-]+:[\w./-]*:[\w.:-]+) +(\S+) .*?\b((?:error|warning): .*)$");
static START: Pattern = Pattern::new(r"(?i)^\s*(?:(error|warning):\s*|(panic): )");
static END: Pattern = Pattern::new(
    r"^\s*(?:(?:Resources|Outputs|Duration|Diagnostics|Policies):|goroutine \d+|@ \w+)",
);

impl Diagnostic {
    /// Those of a preview's or an event's `diagnostics` that are errors or warnings.
    pub fn from_json(list: &[Json]) -> Vec<Self> {
        let mut found = Vec::new();
        for said in list {
            let text = COLOURS.removed_from(said.text("message"));
            // A provider's panic comes as its plain output.
            let is_error =
                said.text("severity") == "error" || text.trim_start().starts_with("panic: ");
            if is_error || said.text("severity") == "warning" {
                let about = non_empty(said.text("urn"))
                    .map_or(Named::Nothing, |urn| Named::Urn(Urn::new(urn)));
                found.push(Self {
                    about,
                    is_error,
                    message: tidied(&text),
                });
            }
        }
        found
    }

    /// The errors and warnings in a terminal's or a CI job's text, a single message, an event log, or a preview's JSON.
    pub fn from_log(text: &str) -> Vec<Self> {
        let events = events::read(text);
        if !events.is_empty() {
            return Self::from_json(events::as_preview(&events).list("diagnostics"));
        }
        if let Ok(document) = Json::parse(text, Scope::default())
            && document.as_object().is_some()
        {
            return Self::from_json(document.list("diagnostics"));
        }

        let lines = unwrapped(clean_lines(text));
        let mut found = from_lines(&lines);
        if found.is_empty() && !lines.iter().any(|line| END.is_in(line)) {
            let message = tidied(&lines.join("\n"));
            found.extend(non_empty(&message).map(|_| Self {
                about: Named::Nothing,
                is_error: true,
                message: message.clone(),
            }));
        }
        found
    }
}

fn tidied(message: &str) -> String {
    let mut message = one_line(&ASSIGNED_SECRET.replaced_in(message, &format!("${{1}}{MASK}")));
    for lead in ["error:", "warning:", "Preview failed:"] {
        message = message
            .strip_prefix(lead)
            .unwrap_or(&message)
            .trim_start()
            .to_owned();
    }

    message.trim_end_matches([':', ' ']).to_owned()
}

fn clean_lines(text: &str) -> Vec<String> {
    let text = COLOURS.removed_from(text);
    // After a carriage return, a terminal shows only what follows it.
    let shown = text.lines().map(|line| {
        line.trim_end_matches('\r')
            .rsplit('\r')
            .next()
            .unwrap_or_default()
    });
    shown
        .map(|line| PREFIX.removed_from(line).into_owned())
        .collect()
}

/// Joins the lines that a terminal broke at its right edge, often within a word.
fn unwrapped(lines: Vec<String>) -> Vec<String> {
    let width = |line: &String| line.chars().count();
    let edge = lines.iter().map(width).max().unwrap_or_default();
    let continues = |next: &String| {
        !next.is_empty() && !next.starts_with("  ") && !START.is_in(next) && !END.is_in(next)
    };
    let broken = lines
        .windows(2)
        .filter(|pair| width(&pair[0]) == edge && continues(&pair[1]))
        .count();
    // Lines that were broken between words seldom reach one edge, and then mostly by chance.
    let is_ragged = lines.windows(2).any(|pair| {
        (edge.saturating_sub(20)..edge.saturating_sub(1)).contains(&width(&pair[0]))
            && continues(&pair[1])
    });
    if edge < 40 || broken == 0 || is_ragged || (broken == 1 && !edge.is_multiple_of(10)) {
        return lines;
    }

    let mut whole: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in lines {
        let reaches_edge = width(&line) == edge;
        match whole.last_mut() {
            Some(last) if is_open && continues(&line) => *last += &line,
            _ => whole.push(line),
        }
        is_open = reaches_edge;
    }
    whole
}

fn from_lines(lines: &[String]) -> Vec<Diagnostic> {
    // The rows of the progress display repeat the first line of each diagnostic.
    let has_section = lines.iter().any(|line| line.trim() == "Diagnostics:");
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut about = Named::Nothing;
    let mut is_open = false;
    for line in lines {
        let mut line = line.as_str();
        if END.is_in(line) {
            is_open = false;
            about = Named::Nothing;
            continue;
        }
        if let Some(heading) = HEADING.captures(line) {
            about = Named::Heading(heading[1].to_owned(), heading[2].to_owned());
            line = heading.get(3).map_or("", |rest| rest.as_str());
            is_open = false;
        } else if !START.is_in(line)
            && let Some(row) = ROW.captures(line)
        {
            is_open = false;
            if has_section {
                continue;
            }
            about = Named::Heading(row[1].to_owned(), row[2].to_owned());
            line = row.get(3).map_or("", |rest| rest.as_str());
        }

        if let Some(start) = START.captures(line) {
            let is_error = start
                .get(1)
                .is_none_or(|word| word.as_str().eq_ignore_ascii_case("error"));
            let skipped = if start.get(2).is_some() {
                0
            } else {
                start[0].len()
            };
            found.push(Diagnostic {
                about: about.clone(),
                is_error,
                message: line[skipped..].to_owned(),
            });
            is_open = true;
        } else if is_open && let Some(last) = found.last_mut() {
            last.message += &format!("\n{line}");
            // Under a heading, a program's own output follows after a gap.
            is_open = !line.trim().is_empty() || last.message.trim_end().ends_with(':');
        }
    }
    for diagnostic in &mut found {
        diagnostic.message = tidied(&diagnostic.message);
    }
    found
}

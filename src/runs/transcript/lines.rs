//! Pulumi's own lines, without what a terminal or a CI system made of them.

use std::collections::HashMap;

use super::layout::{END, HEADER, START};
use crate::pattern::Pattern;

/// A terminal's colours and links, also as a log viewer spells them, and Pulumi's own tags for them.
pub static COLOURS: Pattern = Pattern::new(
    r"(?:\x1b|\^\[|␛)\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|<\{%[^%]*%\}>",
);
/// What CI systems, container runners and quotation put in front of a line.
static PREFIX: Pattern = Pattern::new(concat!(
    r"^(?:(?:[^\t]*[^\t ]\t){2}\x{feff}?\d{4}-\S+ ?",
    r"|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[0-9.,:+Z-]*\]? ?(?:\d\d[OE]\+? ?)?",
    r"|\[?\d\d:\d\d:\d\d[0-9.]*\]? ?",
    r"|##\[\w+\]|::error::|#\d+ \d+\.\d+ |Step #\d+[^:]*: |[\w.-]+ +\| ?|\[[\w .:/-]+\] |[>|│] ?| ?std(?:err|out): ?)+",
));

/// A crash does not wait for the end of the line that Pulumi fills with dots.
static DOTS_BEFORE_CRASH: Pattern = Pattern::new(r"^@ [a-z ]+\.+\W?panic: ");

/// A line of Pulumi's that starts at the margin, behind whatever was put in front of it.
static BEHIND_PREFIX: Pattern = Pattern::new(concat!(
    r"^(\S.*?[\s|>\]])(?:(?:Diagnostics|Resources|Outputs):\s*$|Duration: \d\S*\s*$",
    r"|(?:Previewing \w+|Updating|Refreshing|Destroying|Importing) \([^()\s]+\):?\s*$)",
));
/// The longest start of a line that ends as prefixes do.
static PREFIX_END: Pattern = Pattern::new(r"^.*[:|\]>] ");
/// Fewer lines may start alike by chance.
const FEWEST_ALIKE: usize = 3;

pub fn of_text(text: &str) -> Vec<String> {
    let mut text = COLOURS.removed_from(text).into_owned();
    if !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n");
    }
    let lines = text.lines().map(|line| {
        // After a carriage return, a terminal shows only what follows it.
        let shown = line
            .trim_end_matches('\r')
            .rsplit('\r')
            .next()
            .unwrap_or_default();
        let line = PREFIX.removed_from(shown);
        DOTS_BEFORE_CRASH.replaced_in(&line, "panic: ").into_owned()
    });
    unwrapped(without_shared_prefixes(lines.collect()))
}

/// Each prefix is one job's. The lines of jobs that ran side by side are sorted apart.
fn without_shared_prefixes(lines: Vec<String>) -> Vec<String> {
    let mut prefixes: Vec<&str> = Vec::new();
    for found in lines
        .iter()
        .filter_map(|line| BEHIND_PREFIX.captures(line)?.get(1))
    {
        let prefix = found.as_str();
        if !START.is_in(prefix)
            && prefixes
                .iter()
                .all(|known| behind(known, prefix) != Some(""))
        {
            prefixes.push(prefix);
        }
    }
    if lines
        .iter()
        .any(|line| HEADER.is_in(line) || line.trim_end() == "Diagnostics:")
        && prefixes.is_empty()
    {
        return lines;
    }
    if prefixes.is_empty() {
        prefixes.extend(common_prefix(&lines));
    }
    prefixes.truncate(MOST_JOBS);
    let mut jobs: HashMap<usize, Vec<String>> = HashMap::new();
    let mut job = 0;
    for line in &lines {
        let found = prefixes
            .iter()
            .enumerate()
            .find_map(|(at, prefix)| Some((at, behind(prefix, line)?)));
        let (own_job, rest) = found.unwrap_or((job, line));
        job = own_job;
        jobs.entry(job).or_default().push(rest.to_owned());
    }
    (0..=prefixes.len())
        .filter_map(|job| jobs.remove(&job))
        .flatten()
        .collect()
}

const MOST_JOBS: usize = 50;

/// What follows `prefix` in `line`. Its numbers may differ, as times and process ids do.
fn behind<'l>(prefix: &str, line: &'l str) -> Option<&'l str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (mut prefix, mut rest) = (prefix, line);
    while let Some(next) = prefix.chars().next() {
        if is_digit(next) && rest.starts_with(is_digit) {
            prefix = prefix.trim_start_matches(is_digit);
            rest = rest.trim_start_matches(is_digit);
        } else if rest.is_empty() && prefix.trim().is_empty() {
            break;
        } else {
            rest = rest.strip_prefix(next)?;
            prefix = prefix.strip_prefix(next)?;
        }
    }
    Some(rest)
}

/// The prefix of all the lines, in a log that has none of Pulumi's headings.
fn common_prefix(lines: &[String]) -> Option<&str> {
    let filled: Vec<&String> = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .collect();
    if filled.len() < FEWEST_ALIKE {
        return None;
    }
    let mut start = filled.first()?.as_str();
    start = &start[..start.floor_char_boundary(200)];
    loop {
        start = PREFIX_END.captures(start)?.get(0)?.as_str();
        let is_own = START.is_in(start) || start.to_lowercase().contains("error: ");
        if !is_own && filled.iter().all(|line| behind(start, line).is_some()) {
            return Some(start);
        }
        start = start.trim_end();
    }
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

//! One run, from the lines of Pulumi's display.

use std::collections::HashMap;

use super::diagnostic::{Diagnostic, Doing, Named};
use super::layout::{END, HEADER, HEADING, MESSAGE_IN_ROW, PROGRESS, ROW, START, SUMMARY};
use super::run::{PulumiRun, RunEnding, Verb};
use crate::state::urn::ROOT_TYPE;

/// Text with nothing of Pulumi's layout is one message only up to this many lines.
const LONGEST_PASTE: usize = 25;

/// `lines` have at most one header.
pub fn read(lines: &[String]) -> PulumiRun {
    let header = lines.iter().find_map(|line| HEADER.captures(line));
    let rows = Rows::of(lines);
    let is_over = lines.iter().any(|line| SUMMARY.is_in(line));
    let mut run = PulumiRun {
        verb: header.as_ref().and_then(|header| Verb::named(&header[1])),
        is_preview: header
            .as_ref()
            .is_some_and(|header| header[1].starts_with("Previewing")),
        stack: header
            .as_ref()
            .and_then(|header| header[2].rsplit('/').next())
            .map(str::to_owned),
        diagnostics: Messages::of(lines),
        ending: match (is_over, &header) {
            (true, _) => RunEnding::Reached,
            (false, Some(_)) if !rows.order.is_empty() => RunEnding::Missing,
            (false, _) => RunEnding::Unknown,
        },
        worked_on: rows.order.clone(),
        ..PulumiRun::default()
    };
    if run.ending == RunEnding::Missing {
        run.unfinished = rows.unfinished();
    }
    for diagnostic in &mut run.diagnostics {
        diagnostic.doing = rows.latest.get(&diagnostic.about).map(|(doing, _)| *doing);
    }
    let is_paste =
        !is_over && header.is_none() && rows.order.is_empty() && lines.len() <= LONGEST_PASTE;
    if run.diagnostics.is_empty() && is_paste {
        let pasted = Diagnostic::new(Named::Nothing, true, &lines.join("\n"));
        run.diagnostics
            .extend(Some(pasted).filter(|it| !it.message.is_empty()));
    }
    run.fill_in_doing();
    run
}

/// What the progress display last said of each resource.
#[derive(Default)]
struct Rows {
    order: Vec<Named>,
    /// The operation, and whether it is still under way.
    latest: HashMap<Named, (Doing, bool)>,
}

impl Rows {
    fn of(lines: &[String]) -> Self {
        let mut rows = Self::default();
        for row in lines.iter().filter_map(|line| ROW.captures(line)) {
            let Some(progress) = PROGRESS.captures(&row[3]).filter(|_| &row[1] != ROOT_TYPE) else {
                continue;
            };
            let Some(doing) = Doing::named(&progress[1]) else {
                continue;
            };
            let is_under_way = progress[1].ends_with("ing") && progress.get(2).is_none();
            let named = Named::Heading(row[1].to_owned(), row[2].to_owned());
            if rows
                .latest
                .insert(named.clone(), (doing, is_under_way))
                .is_none()
            {
                rows.order.push(named);
            }
        }
        rows
    }

    fn unfinished(&self) -> Vec<(Named, Doing)> {
        let under_way = |named: &Named| match self.latest.get(named) {
            Some((doing, true)) => Some((named.clone(), *doing)),
            _ => None,
        };
        self.order.iter().filter_map(under_way).collect()
    }
}

/// The messages so far, each with its resource, whether it is an error, and its lines.
#[derive(Default)]
struct Messages {
    found: Vec<(Named, bool, String)>,
    about: Named,
    is_open: bool,
    /// The lines stand under a resource's heading, where nothing but its messages does.
    is_under_heading: bool,
}

impl Messages {
    fn of(lines: &[String]) -> Vec<Diagnostic> {
        // The rows of the progress display repeat the first line of each diagnostic.
        let skips_rows = lines.iter().any(|line| line.trim() == "Diagnostics:");
        let mut messages = Self::default();
        for line in lines {
            messages.read(line, skips_rows);
        }
        let found = messages.found.into_iter();
        found
            .map(|(about, is_error, text)| Diagnostic::new(about, is_error, &text))
            .collect()
    }

    fn turn_to(&mut self, about: Named, is_under_heading: bool) {
        (self.about, self.is_open, self.is_under_heading) = (about, false, is_under_heading);
    }

    fn read(&mut self, line: &str, skips_rows: bool) {
        if END.is_in(line) {
            self.turn_to(Named::Nothing, false);
        } else if let Some(heading) = HEADING.captures(line) {
            // Under the stack's heading, the program's own output follows a message.
            let is_resource = &heading[1] != ROOT_TYPE;
            self.turn_to(
                Named::Heading(heading[1].to_owned(), heading[2].to_owned()),
                is_resource,
            );
            self.take(&heading[3]);
        } else if !START.is_in(line)
            && let Some(row) = ROW.captures(line)
            && let Some(message) = MESSAGE_IN_ROW.captures(&row[3])
        {
            self.is_open = false;
            if !skips_rows {
                self.turn_to(Named::Heading(row[1].to_owned(), row[2].to_owned()), false);
                self.take(&message[0]);
            }
        } else if !self.is_under_heading
            && ROW.captures(line).is_some_and(|row| {
                PROGRESS
                    .captures(&row[3])
                    .is_some_and(|it| Doing::named(&it[1]).is_some())
            })
        {
            self.is_open = false;
        } else {
            self.take(line);
        }
    }

    fn begin(&mut self, is_error: bool, text: &str) {
        self.found
            .push((self.about.clone(), is_error, text.to_owned()));
        self.is_open = true;
    }

    fn take(&mut self, line: &str) {
        if let Some(start) = START.captures(line) {
            let is_error = start
                .get(1)
                .is_none_or(|word| word.as_str().eq_ignore_ascii_case("error"));
            let skipped = if start.get(2).is_some() {
                0
            } else {
                start[0].len()
            };
            self.begin(is_error, &line[skipped..]);
        } else if self.is_open
            && let Some((_, _, text)) = self.found.last_mut()
        {
            *text += &format!("\n{line}");
            self.is_open =
                self.is_under_heading || !line.trim().is_empty() || text.trim_end().ends_with(':');
        }
    }
}

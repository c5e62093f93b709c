//! Runs, from the lines of SST's display.

use super::diagnostic::{Diagnostic, Named};
use super::layout::HEADER;
use super::run::{PulumiRun, RunEnding, Verb};
use crate::pattern::Pattern;

static BANNER: Pattern = Pattern::new(r"^\s*SST \S+ .*ready!\s*$");
static STAGE: Pattern = Pattern::new(r"^\s*Stage:\s+(\S+)\s*$");
static COMMAND: Pattern = Pattern::new(r"^\s*~\s+(Deploy|Remove|Refresh|Diff)\s*$");
static ENDING: Pattern = Pattern::new(
    r"^\W*(Failed|Interrupted|Complete|Removed|Refreshed|Generated|No changes|No resources to remove)\s*$",
);
/// A line that starts with a label, after the bar that `lines` has taken off.
static EVENT: Pattern = Pattern::new(
    r"^\s*(Error|Locked|Warning|Info|Created|Updated|Deleted|Refreshed|Imported|Build|Invoke|Done)(?:\s{2,}(.*)|\s*)$",
);
/// A resource's name and type, after those of its outermost parent.
static RESOURCE: Pattern =
    Pattern::new(r"^\s*(?:\S+ [\w.-]+:\S+ → )*(\S+) ([\w.-]+:[\w./-]*:[\w.]+)\s*$");
/// The same behind its label, where pasting has changed the spaces.
static RESOURCE_ERROR: Pattern = Pattern::new(r"^\s*Error\s+(\S.*)$");

/// Whether they are a run of SST's, or a part of one.
pub fn is_display(lines: &[String]) -> bool {
    let has = |pattern: &Pattern| lines.iter().any(|line| pattern.is_in(line));
    let has_failed = lines.iter().any(|line| ending(line) == Some("Failed"));
    let is_own_error =
        |line: &String| failing_resource(line).is_some() || line.contains("`sst unlock`");
    !has(&HEADER)
        && (has(&BANNER)
            || has(&COMMAND)
            || (has_failed && has(&RESOURCE))
            || lines.iter().any(is_own_error))
}

/// At least one run.
pub fn read(lines: &[String]) -> Vec<PulumiRun> {
    let mut runs = Vec::new();
    let mut reader = SstRun::default();
    let mut stage = None;
    for line in lines {
        if let Some(named) = STAGE.captures(line) {
            stage = Some(named[1].to_owned());
        } else if let Some(command) = COMMAND.captures(line) {
            let earlier = std::mem::replace(&mut reader, SstRun::of(&command[1], stage.clone()));
            if earlier.run.verb.is_some() || !earlier.errors.is_empty() {
                runs.push(earlier.finish());
            }
        } else {
            reader.read(line);
        }
    }
    runs.push(reader.finish());
    runs
}

fn ending(line: &str) -> Option<&str> {
    Some(ENDING.captures(line)?.get(1)?.as_str())
}

fn resource(text: &str) -> Option<Named> {
    let found = RESOURCE.captures(text)?;
    Some(Named::Heading(found[2].to_owned(), found[1].to_owned()))
}

fn failing_resource(line: &str) -> Option<Named> {
    resource(&RESOURCE_ERROR.captures(line)?[1])
}

#[derive(Default)]
struct SstRun {
    run: PulumiRun,
    errors: Vec<(Named, String)>,
    /// The next line belongs to the last error.
    is_open: bool,
    /// Under `Failed`, SST repeats the first error of each resource.
    is_in_summary: bool,
    has_changed_something: bool,
}

impl SstRun {
    fn of(command: &str, stage: Option<String>) -> Self {
        let verb = match command {
            "Remove" => Verb::Destroy,
            "Refresh" => Verb::Refresh,
            _ => Verb::Up,
        };
        let run = PulumiRun {
            verb: Some(verb),
            is_preview: command == "Diff",
            stack: stage,
            ..PulumiRun::default()
        };
        Self {
            run,
            ..Self::default()
        }
    }

    fn read(&mut self, line: &str) {
        if let Some(word) = ending(line) {
            self.is_in_summary = word == "Failed";
            self.is_open = false;
            self.run.ending = match word {
                "Interrupted" => RunEnding::Missing,
                _ => RunEnding::Reached,
            };
        } else if let Some(about) = failing_resource(line) {
            self.begin(about, "");
        } else if let Some(event) = EVENT.captures(line) {
            self.is_open = false;
            let text = event.get(2).map_or("", |it| it.as_str());
            if matches!(&event[1], "Created" | "Updated" | "Deleted" | "Refreshed") {
                let untimed = text.rsplit_once(" (").map_or(text, |(before, _)| before);
                self.run.worked_on.extend(resource(untimed));
            }
            match &event[1] {
                "Error" | "Locked" => self.begin(Named::Nothing, text),
                "Created" | "Updated" | "Deleted" => self.has_changed_something = true,
                _ => {}
            }
        } else if let Some(about) = resource(line).filter(|_| self.is_in_summary) {
            self.begin(about, "");
        } else if line.trim().is_empty() {
            self.is_open &= self
                .errors
                .last()
                .is_some_and(|(_, text)| text.trim().is_empty() || text.trim_end().ends_with(':'));
        } else if self.is_open
            && let Some((_, text)) = self.errors.last_mut()
        {
            *text += &format!("\n{line}");
        } else if self.is_in_summary && self.errors.is_empty() {
            self.begin(Named::Nothing, line);
        }
    }

    fn begin(&mut self, about: Named, text: &str) {
        self.errors.push((about, text.to_owned()));
        self.is_open = true;
    }

    fn finish(self) -> PulumiRun {
        let mut run = self.run;
        run.is_of_sst = true;
        for (about, text) in self.errors {
            run.diagnostics.push(Diagnostic::new(about, true, &text));
        }
        if run.ending == RunEnding::Unknown && run.verb.is_some() && self.has_changed_something {
            run.ending = RunEnding::Missing;
        }
        run.fill_in_doing();
        run
    }
}

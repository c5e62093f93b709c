//! What a command has to say about one state, and printing it.

use std::io::Write;

use serde::Serialize;
use serde_json::value::RawValue;

use super::doc::{Block, Doc, Tone, escape};
use crate::check::finding::Finding;
use crate::cli::subject::Subject;
use crate::cli::terminal;
use crate::error::{Error, ErrorKind};
use crate::plan::change::Change;
use crate::state::State;
use crate::words::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done = 0,
    Found = 1,
    Refused = 2,
    Partial = 3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Printer {
    pub format: Format,
    /// The state itself goes to standard output.
    pub to_stderr: bool,
}

#[derive(Clone, Default)]
pub struct Report {
    pub name: String,
    /// What stands for `STATE` in a suggested command.
    pub arguments: String,
    pub doc: Doc,
    pub findings: Vec<Finding>,
    pub changes: Vec<Change>,
    /// The outcome in a few words, for the summary of several states.
    pub status: String,
    pub exit: Exit,
    pub has_written: bool,
    fields: Vec<(&'static str, Box<RawValue>)>,
    error: Option<Error>,
}

impl Report {
    pub fn of(subject: &Subject) -> Self {
        Self {
            name: subject.name(),
            arguments: subject.arguments(),
            ..Self::default()
        }
    }

    /// Opens with what the stack is.
    pub fn introduce(&mut self, state: &State) {
        let names = state
            .stack_and_project()
            .map(|(stack, project)| format!("{project}/{stack}, "))
            .unwrap_or_default();
        self.doc.heading(format!(
            "{}: {names}{}",
            self.name,
            count(state.resources.len(), "resource")
        ));
    }

    /// Adds a key to the JSON form.
    pub fn set(&mut self, key: &'static str, value: &impl Serialize) {
        self.fields.retain(|(other, _)| *other != key);
        self.fields.extend(
            serde_json::value::to_raw_value(value)
                .ok()
                .map(|value| (key, value)),
        );
    }

    pub fn fail(&mut self, error: Error) {
        self.exit = if error.kind() == ErrorKind::Partial {
            Exit::Partial
        } else {
            Exit::Refused
        };
        let own = error.message().strip_prefix(&format!("{}: ", self.name));
        self.status = format!("failed: {}", own.unwrap_or(error.message()));
        self.error = Some(error);
    }

    /// Runs `work` on this report, and keeps its error with whatever it had said before.
    pub fn with(mut self, work: impl FnOnce(&mut Self) -> crate::error::Result<()>) -> Self {
        if let Err(error) = work(&mut self) {
            self.fail(error);
        }
        self
    }

    /// `text` with this state named in each `stackmend COMMAND STATE`.
    pub fn personal(&self, text: &str) -> String {
        if self.arguments.is_empty() || !text.contains(" STATE") {
            return text.to_owned();
        }
        let fill = |text: String, command: &&str| {
            text.replace(
                &format!("stackmend {command} STATE"),
                &format!("stackmend {command} {}", self.arguments),
            )
        };
        [
            "apply", "check", "history", "list", "repair", "show", "undo",
        ]
        .iter()
        .fold(text.to_owned(), fill)
    }

    pub fn describe(&self, error: &Error) -> Doc {
        let mut doc = Doc::default();
        doc.labelled(0, Tone::Bad, "error:", error.message());
        error
            .details()
            .iter()
            .for_each(|line| doc.line(2, [(Tone::Plain, line)]));
        error
            .hints()
            .iter()
            .for_each(|hint| doc.labelled(0, Tone::Note, "hint:", self.personal(hint)));
        doc
    }

    fn to_json(&self) -> String {
        let mut whole = Self::default();
        whole.set("version", &1);
        whole.set("state", &Some(&self.name).filter(|name| !name.is_empty()));
        whole.set("findings", &self.findings);
        whole.set("changes", &self.changes);
        if let Some(error) = &self.error {
            let hints: Vec<String> = error
                .hints()
                .iter()
                .map(|hint| self.personal(hint))
                .collect();
            whole.set(
                "error",
                &serde_json::json!({"message": error.message(), "details": error.details(), "hint": hints.join(" ")}),
            );
        }
        let members: Vec<String> = whole
            .fields
            .iter()
            .chain(&self.fields)
            .map(|(key, value)| format!("\"{key}\":{value}"))
            .collect();
        // Unsafe characters can stand only inside strings, where this spelling means the same.
        format!("{}\n", escape(&format!("{{{}}}", members.join(","))))
    }
}

/// A report that nobody reads is no failure: the exit code still tells.
pub fn write(to_stderr: bool, text: &str) {
    let _ = if to_stderr {
        anstream::stderr().lock().write_all(text.as_bytes())
    } else {
        anstream::stdout().lock().write_all(text.as_bytes())
    };
}

impl Printer {
    pub fn doc(&self, doc: &Doc) {
        match self.format {
            Format::Text => write(
                self.to_stderr,
                &doc.to_text(terminal::width(self.to_stderr)),
            ),
            Format::Markdown => write(self.to_stderr, &doc.to_markdown()),
            Format::Json => {}
        }
    }

    /// Prints what the report has said so far, ahead of a question or of long work.
    pub fn flush(&self, report: &mut Report) {
        let doc = std::mem::take(&mut report.doc);
        match self.format {
            // Whoever is asked must see the plan, also when the report goes into a file.
            Format::Json if terminal::can_ask() => Self {
                format: Format::Text,
                to_stderr: true,
            }
            .doc(&doc),
            _ => self.doc(&doc),
        }
        if !doc.0.is_empty() {
            self.doc(&Doc(vec![Block::Blank]));
        }
    }

    pub fn print(&self, report: &Report) -> Exit {
        match self.format {
            Format::Json => write(self.to_stderr, &report.to_json()),
            _ => self.doc(&report.doc),
        }
        if let Some(doc) = report.error.as_ref().map(|error| report.describe(error)) {
            if self.format == Format::Markdown {
                self.doc(&doc);
            }
            if self.format == Format::Text || !self.to_stderr {
                let gap = if self.format == Format::Text && !report.doc.0.is_empty() {
                    "\n"
                } else {
                    ""
                };
                write(
                    true,
                    &format!("{gap}{}", doc.to_text(terminal::width(true))),
                );
            }
        }
        report.exit
    }

    /// Prints each report, and for several a summary. Returns the worst exit code.
    pub fn print_all(&self, reports: &[Report]) -> Exit {
        let mut summary = Doc::default();
        summary.heading(format!("Summary of {}", count(reports.len(), "state")));
        let widest = reports
            .iter()
            .map(|report| report.name.chars().count())
            .max()
            .unwrap_or_default()
            .min(48);
        for report in reports {
            self.print(report);
            if reports.len() > 1 && (!report.doc.0.is_empty() || report.error.is_some()) {
                self.doc(&Doc(vec![Block::Blank]));
            }
            let tone = if report.exit == Exit::Done {
                Tone::Good
            } else {
                Tone::Bad
            };
            summary.line(
                2,
                [
                    (Tone::Plain, format!("{:widest$}  ", report.name)),
                    (tone, report.status.clone()),
                ],
            );
        }
        if reports.len() > 1 {
            self.doc(&summary);
        }
        reports
            .iter()
            .map(|report| report.exit)
            .max()
            .unwrap_or_default()
    }
}

/// Prints an error that belongs to no one state.
pub fn fail(printer: Printer, error: Error) -> Exit {
    printer.print(&Report::default().with(|_| Err(error)))
}

//! Putting reports on standard output and standard error.

use std::io;
use std::io::Write;
use std::sync::OnceLock;

use super::doc::{Block, Doc, Tone};
use super::view::{Exit, View, describe_error, exit_of, status_of};
use crate::cli::terminal;
use crate::error::{Error, ErrorKind};
use crate::interrupt::has_written;
use crate::words::{count, escape};
use crate::workflow::report::{Report, Subject};
use crate::workflow::warning::Warning;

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

/// Which part of a report is still to be printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// The opening went out ahead of a question.
    Closing,
}

const STDERR: Printer = Printer {
    format: Format::Text,
    to_stderr: true,
};

/// Why part of a report could not be written.
static LOST_OUTPUT: OnceLock<String> = OnceLock::new();

/// A command whose report was lost did not succeed, whatever else it did.
pub fn account_for_lost_output(exit: Exit) -> Exit {
    let Some(cause) = LOST_OUTPUT.get() else {
        return exit;
    };
    let error = Error::failed(format!("the report could not be written: {cause}"));
    if has_written() && exit != Exit::Refused {
        return STDERR.fail(
            error
                .with_kind(ErrorKind::Partial)
                .hint("The edit itself was made; `stackmend history STATE` shows it."),
        );
    }
    STDERR
        .fail(error.hint("Send it somewhere else, and run the command again."))
        .max(exit)
}

/// For what is about the whole run, and so belongs in no state's report.
pub fn warn_on_stderr(warnings: &[Warning]) {
    let mut doc = Doc::default();
    for warning in warnings {
        doc.warning(0, warning);
    }
    STDERR.doc(&doc);
}

pub fn note_on_stderr(note: &str) {
    let mut doc = Doc::default();
    doc.say(0, note);
    STDERR.doc(&doc);
}

impl Printer {
    /// A reader that closed the pipe has read all that it wanted. Any other failure changes the exit code.
    pub fn write(self, text: &str) {
        let send = |stream: &mut dyn Write| {
            stream
                .write_all(text.as_bytes())
                .and_then(|()| stream.flush())
        };
        let sent = if self.to_stderr {
            send(&mut anstream::stderr().lock())
        } else {
            send(&mut anstream::stdout().lock())
        };
        if let Err(cause) = sent
            && cause.kind() != io::ErrorKind::BrokenPipe
        {
            LOST_OUTPUT.get_or_init(|| cause.to_string());
        }
    }

    pub fn doc(self, doc: &Doc) {
        match self.format {
            Format::Text => self.write(&doc.to_text(terminal::width(self.to_stderr))),
            Format::Markdown => self.write(&doc.to_markdown()),
            Format::Json => {}
        }
    }

    pub fn blank_line(self) {
        self.doc(&Doc(vec![Block::Blank]));
    }

    /// Prints a report's opening ahead of a question or of long work.
    pub fn opening(self, report: &Report<impl View>) {
        let mut doc = Doc::default();
        report.body.opening(&mut doc, &report.subject);
        // Whoever is asked must see the plan, also when the report goes into a file.
        if self.format == Format::Json && terminal::can_ask() {
            STDERR.doc(&doc);
        }
        self.doc(&doc);
        if !doc.is_empty() {
            self.blank_line();
        }
    }

    pub fn print(self, report: &Report<impl View>) -> Exit {
        self.print_part(report, Part::Whole);
        exit_of(report)
    }

    /// Returns whether there was anything to print.
    pub fn print_part(self, report: &Report<impl View>, part: Part) -> bool {
        let mut doc = Doc::default();
        if self.format == Format::Json {
            // Unsafe characters can stand only inside strings, where their escapes mean the same.
            let json = serde_json::to_string(report).unwrap_or_default();
            self.write(&format!("{}\n", escape(&json)));
        } else {
            if part == Part::Whole {
                report.body.opening(&mut doc, &report.subject);
            }
            report.body.closing(&mut doc, &report.subject);
            self.doc(&doc);
        }
        let Some(error) = &report.error else {
            return !doc.is_empty();
        };
        let described = describe_error(&report.subject, error);
        match self.format {
            Format::Text if !doc.is_empty() => STDERR.blank_line(),
            Format::Markdown => self.doc(&described),
            Format::Text | Format::Json => {}
        }
        // Another format on standard error must not be mixed with text.
        if self.format == Format::Text || !self.to_stderr {
            STDERR.doc(&described);
        }
        true
    }

    /// Prints each report, and for several a summary. Returns the worst exit code.
    pub fn print_all(self, reports: &[Report<impl View>], part: Part) -> Exit {
        for report in reports {
            if self.print_part(report, part) && reports.len() > 1 {
                self.blank_line();
            }
        }
        if reports.len() > 1 {
            self.doc(&summary(reports));
        }
        reports.iter().map(exit_of).max().unwrap_or_default()
    }

    /// Prints an error that belongs to no one state.
    pub fn fail(self, error: Error) -> Exit {
        self.print(&Report {
            error: Some(error),
            ..Report::new(Subject::default(), ())
        })
    }
}

fn summary(reports: &[Report<impl View>]) -> Doc {
    const WIDEST_NAME: usize = 48;
    let mut doc = Doc::default();
    doc.heading(format!("Summary of {}", count(reports.len(), "state")));
    let widths = reports
        .iter()
        .map(|report| report.subject.name.chars().count());
    let width = widths.max().unwrap_or_default().min(WIDEST_NAME);
    for report in reports {
        let tone = if exit_of(report) == Exit::Done {
            Tone::Good
        } else {
            Tone::Bad
        };
        doc.line(
            2,
            [
                (Tone::Plain, format!("{:width$}  ", report.subject.name)),
                (tone, status_of(report)),
            ],
        );
    }
    doc
}

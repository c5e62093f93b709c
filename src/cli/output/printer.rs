//! Putting reports on standard output and standard error.

use std::io;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::doc::{Block, Doc};
use super::view::{Exit, View, describe_error, exit_of};
use crate::cli::output::view::Part;
use crate::cli::output::{dialect, json, many, mask};
use crate::cli::terminal;
use crate::error::{Error, ErrorKind};
use crate::interrupt::has_written;
use crate::prose::Prose;
use crate::words::escape;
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

const STDERR: Printer = Printer {
    format: Format::Text,
    to_stderr: true,
};

/// Why part of a report could not be written.
static LOST_OUTPUT: OnceLock<String> = OnceLock::new();

/// It starts a line that says what a served run is doing. No text of a state can hold it.
pub const PROGRESS_MARK: char = '\u{1}';
static IS_SERVED: AtomicBool = AtomicBool::new(false);

/// From now on, standard error has the progress and the plan for `stackmend mcp` to pass on.
pub fn serve() {
    IS_SERVED.store(true, Ordering::SeqCst);
}

pub fn note_progress(what: &str) {
    if IS_SERVED.load(Ordering::SeqCst) {
        let what = mask::over_text(what);
        let _ = writeln!(io::stderr(), "{PROGRESS_MARK}{}", escape(&what));
    }
}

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

/// For a run that ends with another code than 0.
pub fn account_for_sst() {
    if has_written() && dialect::sst_stage().is_some_and(|stage| stage.is_being_edited()) {
        note_on_stderr(
            "This did not succeed, so SST pushes nothing: the stage's state stays as it was.",
        );
    }
}

/// For what is about the whole run, and so belongs in no state's report.
pub fn warn_on_stderr(warnings: &[Warning]) {
    let mut doc = Doc::default();
    for warning in warnings {
        doc.warning(0, warning);
    }
    STDERR.doc(&doc);
}

pub fn note_on_stderr(note: impl Into<Prose>) {
    let mut doc = Doc::default();
    doc.say(0, note);
    STDERR.doc(&doc);
}

impl Printer {
    /// For what is no report, such as a graph.
    pub fn write(self, text: &str) {
        self.send(&mask::over_text(text));
    }

    /// A reader that closed the pipe has read all that it wanted. Any other failure changes the exit code.
    fn send(self, text: &str) {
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
        let doc = mask::over_doc(doc);
        match self.format {
            Format::Text => self.send(&doc.to_text(terminal::width(self.to_stderr))),
            Format::Markdown => self.send(&doc.to_markdown()),
            Format::Json => {}
        }
    }

    pub fn blank_line(self) {
        self.doc(&Doc(vec![Block::Blank]));
    }

    /// Prints a report's opening ahead of a question or of long work.
    pub fn openings<V: View>(self, reports: &[Report<V>]) {
        let mut doc = Doc::default();
        if let [only] = reports {
            only.body.opening(&mut doc, &only.subject);
        } else {
            doc = many::summary(reports);
            doc.append(V::together(reports, Part::Opening));
        }
        // Whoever is asked must see the plan, also when the report goes into a file.
        if self.format == Format::Json && terminal::can_ask() {
            STDERR.doc(&doc);
        }
        doc.gap();
        self.doc(&doc);
    }

    pub fn print(self, report: &Report<impl View>) -> Exit {
        self.print_part(report, Part::Whole);
        exit_of(report)
    }

    pub fn print_part(self, report: &Report<impl View>, part: Part) {
        let mut doc = Doc::default();
        if self.format == Format::Json {
            self.send(&format!("{}\n", json::line(report)));
            if IS_SERVED.load(Ordering::SeqCst) {
                STDERR.doc(&plan_of(report));
            }
        } else {
            if part == Part::Whole {
                report.body.opening(&mut doc, &report.subject);
            }
            report.body.closing(&mut doc, &report.subject);
            self.doc(&doc);
        }
        let Some(error) = &report.error else {
            return;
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
    }

    /// Prints each report; several open with their summary. Returns the worst exit code.
    pub fn print_all(self, reports: &[Report<impl View>], part: Part) -> Exit {
        if reports.len() > 1 && self.format != Format::Json {
            self.print_many(reports, part);
        } else {
            for report in reports {
                self.print_part(report, part);
            }
        }
        reports.iter().map(exit_of).max().unwrap_or_default()
    }

    fn print_many<V: View>(self, reports: &[Report<V>], part: Part) {
        let failures = many::failures(reports);
        let mut doc = many::summary(reports);
        if self.format == Format::Markdown {
            doc.append(failures.clone());
        }
        doc.append(V::together(reports, part));
        if self.format == Format::Markdown {
            many::fit_comment(&mut doc);
        }
        doc.append(V::last_words(reports));
        self.doc(&doc);
        if !failures.is_empty() {
            STDERR.blank_line();
            STDERR.doc(&failures);
        }
    }

    /// Prints an error that belongs to no one state.
    pub fn fail(self, error: Error) -> Exit {
        self.print(&Report {
            error: Some(error),
            ..Report::new(Subject::default(), ())
        })
    }
}

/// The undo of a file has its changes at its end.
fn plan_of(report: &Report<impl View>) -> Doc {
    let mut doc = Doc::default();
    report.body.opening(&mut doc, &report.subject);
    if doc.is_empty() {
        report.body.closing(&mut doc, &report.subject);
    }
    doc
}

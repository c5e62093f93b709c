//! How a typed report reads, and the exit code that goes with it.

use super::doc::{Doc, Tone};
use crate::error::{Error, ErrorKind};
use crate::words::count;
use crate::workflow::report::{Body, Overview, Report, Subject};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done = 0,
    Found = 1,
    Refused = 2,
    Partial = 3,
}

/// Which part of a report is to be printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// What goes ahead of a question.
    Opening,
    Closing,
}

/// A report's body as people read it.
pub trait View: Body {
    /// What must be on the screen before a question is asked.
    fn opening(&self, _doc: &mut Doc, _subject: &Subject) {}

    fn closing(&self, doc: &mut Doc, subject: &Subject);

    /// The exit code, if there was no error.
    fn exit(&self) -> Exit {
        Exit::Done
    }

    /// The outcome in a few words, for the summary of several states.
    fn status(&self) -> String {
        String::new()
    }

    /// What several states have to say, below their summary.
    fn together(reports: &[Report<Self>], part: Part) -> Doc
    where
        Self: Sized,
    {
        let mut doc = Doc::default();
        for report in reports {
            doc.gap();
            if part != Part::Closing {
                report.body.opening(&mut doc, &report.subject);
            }
            if part != Part::Opening {
                report.body.closing(&mut doc, &report.subject);
            }
        }
        doc
    }

    /// What ends the report of several states, however much of it is left out.
    fn last_words(_reports: &[Report<Self>]) -> Doc
    where
        Self: Sized,
    {
        Doc::default()
    }
}

impl<V: View> View for Option<V> {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        if let Some(view) = self {
            view.opening(doc, subject);
            view.closing(doc, subject);
        }
    }

    fn exit(&self) -> Exit {
        self.as_ref().map_or(Exit::Done, V::exit)
    }
}

impl View for () {
    fn closing(&self, _: &mut Doc, _: &Subject) {}
}

pub fn exit_of(report: &Report<impl View>) -> Exit {
    match &report.error {
        Some(error) if error.kind() == ErrorKind::Partial => Exit::Partial,
        Some(_) => Exit::Refused,
        None => report.body.exit(),
    }
}

pub fn status_of(report: &Report<impl View>) -> String {
    let Some(error) = &report.error else {
        return report.body.status();
    };
    let without_name = error
        .message()
        .strip_prefix(&format!("{}: ", report.subject.name));
    format!("failed: {}", without_name.unwrap_or(error.message()))
}

/// Opens a report with what the stack is.
pub fn introduce(doc: &mut Doc, subject: &Subject, overview: &Overview) {
    let mut resources = count(overview.resources, "resource");
    if overview.is_redacted {
        resources += ", redacted";
    }
    match &overview.stack {
        Some(stack) => doc.heading(format!("{}: {stack}, {resources}", subject.name)),
        None => doc.heading(format!("{}: {resources}", subject.name)),
    }
}

pub fn describe_error(subject: &Subject, error: &Error) -> Doc {
    let mut doc = Doc::default();
    doc.labelled(0, Tone::Bad, "error:", error.message().to_owned());
    for line in error.details() {
        doc.line(2, [(Tone::Plain, line)]);
    }
    for hint in error.hints_for(&subject.arguments) {
        doc.hint(0, hint);
    }
    doc
}

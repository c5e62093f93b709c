//! What every report shares. Text, Markdown and JSON are all made from the same value.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::inspect::source::StateSource;
use crate::check::finding::Finding;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::plan::engine::change::Change;
use crate::prose::Prose;
use crate::state::State;
use crate::words::non_empty;
use crate::workflow::warning::Warning;

/// What one command has to say about one state.
#[derive(Clone)]
pub struct Report<B> {
    pub subject: Subject,
    pub body: B,
    /// What ended the command. The body keeps whatever was known by then.
    pub error: Option<Error>,
}

/// The state that a report is about. Both parts are empty if there is none.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub name: String,
    /// What stands for `STATE` in a command.
    pub arguments: Vec<String>,
}

/// A command's own part of its report. Its keys stand beside those that every report has.
pub trait Body: Serialize {
    fn findings(&self) -> Vec<&Finding> {
        Vec::new()
    }

    fn changes(&self) -> &[Change] {
        &[]
    }

    /// Every warning that the text shows.
    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

/// Which stack a state is, and how large.
#[derive(Clone, Debug)]
pub struct Overview {
    /// `PROJECT/STACK`, where the URNs tell.
    pub stack: Option<String>,
    pub resources: usize,
    pub is_redacted: bool,
}

impl Subject {
    pub fn of(source: &StateSource) -> Self {
        Self {
            name: source.name(),
            arguments: source.arguments(),
        }
    }

    /// `stackmend SUBCOMMAND` for this state.
    pub fn command(&self, subcommand: &str) -> ShellCommand {
        ShellCommand::on_state(subcommand, &self.arguments)
    }
}

impl Overview {
    pub fn of(state: &State) -> Self {
        Self {
            stack: state
                .stack_and_project()
                .map(|(stack, project)| format!("{project}/{stack}")),
            resources: state.resources.len(),
            is_redacted: state.is_redacted(),
        }
    }
}

impl<B> Report<B> {
    pub fn new(subject: Subject, body: B) -> Self {
        Self {
            subject,
            body,
            error: None,
        }
    }

    /// Lets `work` fill the body, and keeps its error if it fails.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut B) -> Result<T>) -> Option<T> {
        work(&mut self.body)
            .map_err(|error| self.error = Some(error))
            .ok()
    }
}

impl<B: Default> Report<B> {
    pub fn about(source: &StateSource) -> Self {
        Self::new(Subject::of(source), B::default())
    }
}

impl<B> Report<Option<B>> {
    /// The report of a command that has its whole body, or nothing.
    pub fn of(source: &StateSource, result: Result<B>) -> Self {
        let mut report = Self::about(source);
        report.body = report.attempt(|_| result);
        report
    }
}

impl Body for () {}

impl<B: Body> Body for Option<B> {
    fn findings(&self) -> Vec<&Finding> {
        self.as_ref().map(B::findings).unwrap_or_default()
    }

    fn changes(&self) -> &[Change] {
        self.as_ref().map_or(&[], B::changes)
    }

    fn warnings(&self) -> Vec<Warning> {
        self.as_ref().map(B::warnings).unwrap_or_default()
    }
}

/// Version 1 of the JSON form. Keys may be added, and none may go.
#[derive(Serialize, JsonSchema)]
pub struct Envelope<'a, B> {
    version: u8,
    state: Option<&'a str>,
    findings: Vec<&'a Finding>,
    changes: &'a [Change],
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorEntry<'a>>,
    #[serde(flatten)]
    body: &'a B,
}

#[derive(Serialize, JsonSchema)]
struct ErrorEntry<'a> {
    message: &'a str,
    details: &'a [String],
    hint: Prose,
}

impl<B: Body> Serialize for Report<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let envelope = Envelope {
            version: 1,
            state: non_empty(&self.subject.name),
            findings: self.body.findings(),
            changes: self.body.changes(),
            warnings: self.body.warnings(),
            error: self.error.as_ref().map(|error| ErrorEntry {
                message: error.message(),
                details: error.details(),
                hint: Prose::joined(error.hints_for(&self.subject.arguments), " "),
            }),
            body: &self.body,
        };
        envelope.serialize(serializer)
    }
}

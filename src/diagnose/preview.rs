//! Reading `pulumi preview --json`.

use std::collections::HashSet;

use super::step::{PreviewStep, StepOp};
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::json::{Json, Scope};
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES};
use crate::state::read::wrong_input;
use crate::state::urn::Urn;

const AGAIN: &str = "Write one with `pulumi preview --json > preview.json`, or `pulumi refresh --preview-only --json`.";

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub steps: Vec<PreviewStep>,
    /// What Pulumi reported as errors.
    pub errors: Vec<String>,
    /// Updates that the summary counts and no step shows.
    pub unshown: usize,
}

impl Preview {
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::from_input(&Input::decode(bytes, MAX_STATE_BYTES)?)
    }

    pub fn from_input(input: &Input) -> Result<Self> {
        let document = read(&input.text)?;
        let mut steps: Vec<PreviewStep> = document
            .list("steps")
            .iter()
            .map(PreviewStep::read)
            .collect();
        // A refresh alone calls a changed resource an update, and has no step that only a program gives.
        let only_refresh = steps.iter().any(|step| step.is_refresh)
            && steps
                .iter()
                .all(|step| matches!(step.op, StepOp::Refresh | StepOp::Update | StepOp::Delete));
        for step in &mut steps {
            if step.is_refresh || only_refresh {
                step.read_as_refresh();
            }
        }
        let shown = steps
            .iter()
            .filter(|step| step.op == StepOp::Update || !step.diffs.is_empty())
            .count();
        let counted = document
            .field("changeSummary")
            .and_then(|summary| summary.get("update")?.as_number()?.parse::<usize>().ok());
        let errors = document
            .list("diagnostics")
            .iter()
            .filter(|said| said.text("severity") == "error");
        Ok(Self {
            errors: errors
                .map(|said| {
                    said.text("message")
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" ")
                })
                .collect(),
            unshown: counted.unwrap_or_default().saturating_sub(shown),
            steps,
        })
    }

    /// The steps that change something or show a diff, with each replacement once.
    pub fn changes(&self) -> impl Iterator<Item = &PreviewStep> {
        let replaced: HashSet<&Urn> = self
            .steps
            .iter()
            .filter(|step| step.op == StepOp::Replace)
            .map(|step| &step.urn)
            .collect();
        self.steps.iter().filter(move |step| match &step.op {
            StepOp::Same | StepOp::Refresh | StepOp::Read => !step.diffs.is_empty(),
            StepOp::CreateReplacement | StepOp::DeleteReplaced => !replaced.contains(&step.urn),
            op => !op.is_bookkeeping(),
        })
    }

    pub fn has_refresh(&self) -> bool {
        self.steps.iter().any(|step| step.is_refresh)
    }

    /// Whether it failed before it showed any change.
    pub fn is_void(&self) -> bool {
        !self.errors.is_empty() && self.changes().next().is_none()
    }

    /// Refuses a preview that was made for another stack than `state`.
    pub fn must_be_of(&self, state: &State) -> Result<()> {
        // After a change of project, a preview names both.
        let named = || {
            self.steps
                .iter()
                .filter_map(|step| step.urn.stack_and_project())
        };
        match (named().next(), state.stack_and_project()) {
            (Some((stack, project)), Some(own)) if !named().any(|names| names == own) => {
                Err(Error::input(format!(
                    "the preview is of `{project}/{stack}`, and the state is of `{}/{}`",
                    own.1, own.0
                ))
                .hint(format!(
                    "Preview the same stack: `{} > preview.json`.",
                    ShellCommand::new("pulumi")
                        .args(["preview", "--json"])
                        .flag("--stack", own.0)
                )))
            }
            _ => Ok(()),
        }
    }
}

fn read(text: &str) -> Result<Json> {
    let wrong = |what: &str| Err(Error::input(what).hint(AGAIN));
    if wrong_input::is_event_stream(text) {
        return wrong(
            "it is a stream of engine events, as `pulumi up --json` prints, not a preview",
        );
    }
    if wrong_input::is_text_display(text) {
        return wrong("it is Pulumi's text display, not a preview's JSON");
    }
    match Json::parse(text, Scope::default()) {
        Ok(document) if wrong_input::is_preview(&document) => Ok(document),
        Ok(document)
            if document
                .field("deployment")
                .or(document.field("checkpoint"))
                .is_some() =>
        {
            wrong("it is a state, not a preview")
        }
        Ok(_) => wrong("it is JSON without `steps`, so not a preview"),
        Err(cause) if cause.is_data() => wrong(&format!("it has {cause}, which is the limit")),
        Err(_) => wrong(wrong_input::not_json(text).message()),
    }
}

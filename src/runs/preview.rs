//! Reading `pulumi preview --json`.

use std::collections::HashSet;

use super::step::{PreviewStep, StepOp};
use super::{events, unknowns};
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::json::{Json, Scope};
use crate::runs::transcript::{Diagnostic, Transcript};
use crate::secrets::credentials::without_credentials;
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES};
use crate::state::read::wrong_input;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::one_line;

const AGAIN: &str = "Write one with `pulumi preview --json > preview.json`, or `pulumi refresh \
                     --preview-only --json`.";

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub steps: Vec<PreviewStep>,
    /// What Pulumi reported as errors.
    pub errors: Vec<String>,
    /// Those again, and its warnings, each with its resource.
    pub diagnostics: Vec<Diagnostic>,

    /// Updates that the summary counts and no step shows.
    pub unshown: usize,
    pub ending: PreviewEnding,
    /// The resources of which a provider says that it cannot preview them.
    pub unpreviewed: Vec<Urn>,
}

/// Whether a preview is known to have all its steps. One that failed has an error, whatever this says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PreviewEnding {
    #[default]
    Whole,
    /// It has only steps, as a filter leaves them, and so no sign of its end.
    Unstated,
    /// The same, of `sst diff --json`, which prints its steps also when it fails half-way.
    OfSst,
    /// The text is a sentence.
    CutShort(&'static str),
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
        let only_refresh = is_of_refresh_alone(&steps);
        for step in &mut steps {
            if step.is_refresh || only_refresh {
                step.read_as_refresh();
            }
        }
        unknowns::restore(&mut steps);
        let shown = steps
            .iter()
            .filter(|step| step.op == StepOp::Update || !step.diffs.is_empty())
            .count();
        let errors = document
            .list("diagnostics")
            .iter()
            .filter(|said| said.text("severity") == "error");
        let mut preview = Self {
            errors: errors
                .map(|said| one_line(&without_credentials(said.text("message"))))
                .collect(),
            diagnostics: Diagnostic::from_json(document.list("diagnostics")),

            unshown: counted(&document, "update").saturating_sub(shown),
            ending: ending(&document, &steps, &input.text),
            unpreviewed: unpreviewed(&document),
            steps,
        };
        let notices = &input.text[..input.text.len() - without_notices(&input.text).len()];
        if preview.errors.is_empty() && has_error_line(notices) {
            preview.add_failure(notices);
        }
        Ok(preview)
    }

    /// The same; but what a failed or killed `pulumi preview` leaves is a preview without steps, and no error.
    pub fn from_any_run(input: &Input) -> Result<Self> {
        let text = without_notices(&input.text);
        let cut_short = |how| Self {
            ending: PreviewEnding::CutShort(how),
            ..Self::default()
        };
        match Self::from_input(input) {
            Err(_) if text.trim().is_empty() => Ok(cut_short(
                "The file is empty, as when Pulumi fails before it starts.",
            )),
            Err(_) if text.trim() == "[]" => Ok(Self {
                ending: PreviewEnding::OfSst,
                ..Self::default()
            }),
            Err(_)
                if wrong_input::is_event_stream(text) && !events::have_end(&events::read(text)) =>
            {
                Ok(cut_short("Its events stop before their end."))
            }
            Err(_) if Json::parse(text, Scope::default()).is_err_and(|cause| cause.is_eof()) => {
                Ok(cut_short("Its JSON stops in the middle."))
            }
            Err(_) if has_error_line(text) => {
                let mut failed = Self::default();
                failed.add_failure(text);
                Ok(failed)
            }
            read => read,
        }
    }

    /// Adds what Pulumi printed outside the preview when it failed.
    pub fn add_failure(&mut self, said: &str) {
        self.errors.push(one_line(&without_credentials(said)));
        self.diagnostics
            .extend(Transcript::read(said).diagnostics());
    }

    /// Whether it failed because it would delete a protected resource.
    pub fn met_protect(&self) -> bool {
        self.errors.iter().any(|error| is_about_protect(error))
    }

    /// The steps that change something or show a diff, with each replacement once.
    pub fn changes(&self) -> impl Iterator<Item = &PreviewStep> {
        let replaced: HashSet<&Urn> = self
            .steps
            .iter()
            .filter(|step| matches!(step.op, StepOp::Replace | StepOp::ImportReplacement))
            .map(|step| &step.urn)
            .collect();
        let imported: HashSet<&Urn> = self
            .steps
            .iter()
            .filter(|step| step.op == StepOp::ImportReplacement)
            .map(|step| &step.urn)
            .collect();
        self.steps.iter().filter(move |step| match &step.op {
            StepOp::Same | StepOp::Refresh | StepOp::Read => !step.diffs.is_empty(),
            StepOp::CreateReplacement | StepOp::DeleteReplaced => !replaced.contains(&step.urn),
            StepOp::Replace => !imported.contains(&step.urn),
            op => !op.is_bookkeeping(),
        })
    }

    /// The resources that its refresh does not find. A preview shows that only by creating them again.
    pub fn missed_by_refresh(&self) -> HashSet<&Urn> {
        let refreshed = self.steps.iter().filter(|step| step.is_refresh);
        let refreshed: HashSet<&Urn> = refreshed.map(|step| &step.urn).collect();
        let is_missed = |step: &&PreviewStep| match step.op {
            StepOp::Delete => step.is_refresh,
            StepOp::Create => refreshed.contains(&step.urn),
            _ => false,
        };
        self.steps
            .iter()
            .filter(is_missed)
            .map(|step| &step.urn)
            .collect()
    }

    /// A state of the entries that its steps start from. It need not be valid.
    pub fn shown_state(&self) -> Option<State> {
        let mut seen = HashSet::new();
        let steps = self
            .steps
            .iter()
            .rev()
            .filter(|it| !it.old.is_null() && seen.insert(&it.urn));
        let entry = |step: &PreviewStep| {
            let mut entry = step.old.clone();
            entry.insert("urn", step.urn.as_str());
            entry.insert("type", step.urn.type_token());
            // A replacement marks the entry that it starts from.
            entry.insert("delete", Json::from(step.op == StepOp::DeleteReplaced));
            entry
        };
        let entries: Vec<Json> = steps.map(entry).collect();
        State::of_deployment(Json::object([("resources", entries.into())])).ok()
    }

    /// Whether it was made with `--target` or `--exclude`. Only `--show-sames` tells: what is left out keeps its
    /// outputs, where any other step has none yet. It lacks its id, unless Pulumi is so old that it prints no times.
    pub fn is_targeted(&self) -> bool {
        self.steps.iter().any(|step| {
            let modified = step.new.text("modified");
            let is_of_old_cli = modified.starts_with("0001-") && !step.is_refresh;
            step.op == StepOp::Same
                && !step.old.text("id").is_empty()
                && (step.new.text("id").is_empty() || is_of_old_cli)
                && !modified.is_empty()
                && step.new.get("outputs").is_some_and(|it| !it.is_empty())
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

/// A refresh alone calls a changed resource an update, and a missing one a delete. A preview with a
/// refresh has a second step for what it changes, and none for what it deletes. So with `--run-program`
/// and nothing but deletes the two look alike, and then the deletes are taken to be real.
fn is_of_refresh_alone(steps: &[PreviewStep]) -> bool {
    let mut urns = HashSet::new();
    let fits = |step: &PreviewStep| {
        matches!(
            step.op,
            StepOp::Refresh | StepOp::Update | StepOp::Delete | StepOp::Same
        )
    };
    let tells = |step: &PreviewStep| match step.op {
        StepOp::Refresh => step.urn.type_token() == ROOT_TYPE,
        StepOp::Update => !step.urn.is_provider() && !step.old.text("id").is_empty(),
        _ => false,
    };
    steps.iter().any(|step| step.is_refresh)
        && steps
            .iter()
            .all(|step| fits(step) && urns.insert(&step.urn))
        && steps.iter().any(tells)
}

fn counted(document: &Json, op: &str) -> usize {
    let number = document
        .field("changeSummary")
        .and_then(|summary| summary.get(op)?.as_number()?.parse().ok());
    number.unwrap_or_default()
}

/// Pulumi writes `duration` however a preview ends, and the summary only of one that got somewhere.
fn ending(document: &Json, steps: &[PreviewStep], text: &str) -> PreviewEnding {
    let lacks = |op: StepOp| {
        counted(document, op.name()) > steps.iter().filter(|step| step.op == op).count()
    };
    match (document.field("changeSummary"), document.field("duration")) {
        (None, None) if text.trim_start().starts_with('[') => PreviewEnding::OfSst,
        (None, None) => PreviewEnding::Unstated,
        (None, Some(_)) => {
            PreviewEnding::CutShort("It has no summary, so Pulumi did not finish it.")
        }
        _ if lacks(StepOp::Delete) || lacks(StepOp::Replace) => PreviewEnding::CutShort(
            "Its summary counts deletes or replacements that no step shows.",
        ),
        _ => PreviewEnding::Whole,
    }
}

fn has_error_line(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("error: "))
}

/// The engine says so for a provider whose settings are unknown, and Kubernetes' for a chart or a manifest.
fn unpreviewed(document: &Json) -> Vec<Urn> {
    const WORDS: [&str; 3] = [
        "not known during preview",
        "Can't preview",
        "Preview is incomplete",
    ];
    let says_so = |said: &&Json| {
        WORDS
            .iter()
            .any(|words| said.text("message").contains(words))
    };
    let all = document.list("diagnostics").iter().filter(says_so);
    all.map(|said| Urn::new(said.text("urn"))).collect()
}

/// Pulumi Cloud's notices and ESC's warnings come on standard output, ahead of the JSON.
fn without_notices(text: &str) -> &str {
    let start = if text.trim_start().starts_with(['{', '[']) {
        0
    } else {
        text.find("\n{").map_or(0, |at| at + 1)
    };
    &text[start..]
}

fn read(text: &str) -> Result<Json> {
    let wrong = |what: &str| Err(Error::input(what).hint(AGAIN));
    let text = without_notices(text);
    if let Some(preview) = events::sst_diff_as_preview(text) {
        return Ok(preview);
    }
    if text.trim() == "[]" {
        return wrong(
            "it is an empty list, as `sst diff --json` prints when nothing changes and when it fails",
        );
    }
    if wrong_input::is_event_stream(text) {
        let events = events::read(text);
        if !events::are_of_preview(&events) {
            return wrong(
                "it is a stream of engine events from an update, or one that is cut short, not a \
                 preview",
            );
        }
        return Ok(events::as_preview(&events));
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

pub fn is_about_protect(message: &str) -> bool {
    ["because it is protected", "marked for protection"]
        .iter()
        .any(|words| message.contains(words))
}

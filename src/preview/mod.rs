//! `pulumi preview --json`: reading it, and explaining its diffs.

mod causes;
pub(crate) mod compare;
pub(crate) mod diagnose;
mod ignore;
mod renames;
pub(crate) mod symptoms;

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::state::input::{Input, MAX_STATE_BYTES};
use crate::state::json::{Json, Scope};
use crate::state::path::PropertyPath;
use crate::state::urn::Urn;
use crate::state::{State, misfit};

const AGAIN: &str = "Write one with `pulumi preview --json > preview.json`, or `pulumi refresh --preview-only --json`.";

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub steps: Vec<Step>,
    /// What Pulumi reported as errors.
    pub errors: Vec<String>,
    /// Updates that the summary counts and no step shows.
    pub unshown: usize,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub op: String,
    pub urn: Urn,
    /// The resource before and after; null where the step has none.
    pub old: Json,
    pub new: Json,
    pub diffs: Vec<Diff>,
    /// It compares the state with the cloud, not with the program.
    pub is_refresh: bool,
}

#[derive(Clone, Debug)]
pub struct Diff {
    pub path: PropertyPath,
    /// `add`, `delete` or `update`, as an `up` would see it; empty if the preview does not say.
    pub kind: &'static str,
    pub replaces: bool,
}

impl Preview {
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::from_input(&Input::decode(bytes, MAX_STATE_BYTES)?)
    }

    pub fn from_input(input: &Input) -> Result<Self> {
        let document = read(&input.text)?;
        let mut steps: Vec<Step> = document.list("steps").iter().map(Step::read).collect();
        // A refresh alone calls a changed resource an update, and has no step that only a program gives.
        let only_refresh = steps.iter().any(|step| step.is_refresh)
            && steps
                .iter()
                .all(|step| matches!(&*step.op, "refresh" | "update" | "delete"));
        for step in &mut steps {
            step.is_refresh |= only_refresh;
            for diff in step.diffs.iter_mut().filter(|_| step.is_refresh) {
                diff.kind = [("add", "delete"), ("delete", "add")]
                    .iter()
                    .find(|(kind, _)| *kind == diff.kind)
                    .map_or(diff.kind, |(_, swapped)| swapped);
            }
        }
        let shown = steps
            .iter()
            .filter(|step| step.op == "update" || !step.diffs.is_empty())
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
    pub fn changes(&self) -> impl Iterator<Item = &Step> {
        let replaced: HashSet<&Urn> = self
            .steps
            .iter()
            .filter(|step| step.op == "replace")
            .map(|step| &step.urn)
            .collect();
        self.steps
            .iter()
            .filter(move |step| match step.op.as_str() {
                "same" | "refresh" | "read" => !step.diffs.is_empty(),
                "create-replacement" | "delete-replaced" => !replaced.contains(&step.urn),
                op => !matches!(
                    op,
                    "" | "discard"
                        | "discard-replaced"
                        | "read-replacement"
                        | "remove-pending-replace"
                ),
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
        let named = || self.steps.iter().filter_map(|step| step.urn.home());
        match (named().next(), state.stack_and_project()) {
            (Some((stack, project)), Some(own)) if !named().any(|names| names == own) => {
                Err(Error::input(format!(
                    "the preview is of `{project}/{stack}`, and the state is of `{}/{}`",
                    own.1, own.0
                ))
                .hint(format!(
                    "Preview the same stack: `pulumi preview --json --stack {} > preview.json`.",
                    crate::words::quoted(own.0)
                )))
            }
            _ => Ok(()),
        }
    }
}

fn read(text: &str) -> Result<Json> {
    let wrong = |what: &str| Err(Error::input(what).hint(AGAIN));
    if misfit::is_event_stream(text) {
        return wrong(
            "it is a stream of engine events, as `pulumi up --json` prints, not a preview",
        );
    }
    if misfit::is_text_display(text) {
        return wrong("it is Pulumi's text display, not a preview's JSON");
    }
    match Json::parse(text, Scope::default()) {
        Ok(document) if misfit::is_preview(&document) => Ok(document),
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
        Err(_) => wrong(misfit::not_json(text).message()),
    }
}

impl Step {
    fn read(step: &Json) -> Self {
        let reasons = |key: &str| {
            step.list(key)
                .iter()
                .filter_map(Json::as_str)
                .collect::<Vec<_>>()
        };
        let detailed = step
            .field("detailedDiff")
            .map_or(&[][..], Json::members)
            .iter()
            .map(|member| {
                let kind = member.value.text("kind");
                Diff {
                    path: PropertyPath::parse(&member.key),
                    kind: ["add", "delete", "update"]
                        .into_iter()
                        .find(|known| kind.starts_with(known))
                        .unwrap_or_default(),
                    replaces: kind.ends_with("-replace"),
                }
            });
        let mut diffs: Vec<Diff> = detailed.collect();
        if diffs.is_empty() {
            let (changed, replacing) = (reasons("diffReasons"), reasons("replaceReasons"));
            let keys = changed
                .iter()
                .chain(replacing.iter().filter(|key| !changed.contains(key)));
            diffs = keys
                .map(|key| Diff {
                    path: PropertyPath::of(&[key]),
                    kind: "",
                    replaces: replacing.contains(key),
                })
                .collect();
        }
        let state = |key: &str| step.field(key).cloned().unwrap_or_default();
        let op = step.text("op").to_owned();
        Self {
            is_refresh: op == "refresh",
            op,
            urn: Urn::new(step.text("urn")),
            old: state("oldState"),
            new: state("newState"),
            diffs,
        }
    }

    /// Whether the cloud object would be deleted.
    pub fn destroys(&self) -> bool {
        !self.is_refresh
            && matches!(
                self.op.as_str(),
                "replace" | "delete" | "create-replacement" | "delete-replaced"
            )
    }

    pub fn label(&self) -> &str {
        if self.is_refresh { "refresh" } else { &self.op }
    }
}

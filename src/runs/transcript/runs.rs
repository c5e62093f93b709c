//! The runs in a saved log, and which of them counts.

use super::diagnostic::{Diagnostic, Named};
use super::layout::HEADER;
use super::run::PulumiRun;
use super::{debug_log, display, lines, sst};
use crate::error::{Error, Result};
use crate::json::{Json, Scope};
use crate::pattern::Pattern;
use crate::runs::events;
use crate::state::State;

static STACK_IN_URN: Pattern = Pattern::new(r"urn:pulumi:([^\s:]+)::([^\s:]+)::");

/// At least one run, the oldest first.
#[derive(Clone, Debug)]
pub struct Transcript(Vec<PulumiRun>);

impl Transcript {
    /// A terminal's or a CI job's text, a single message, an event log, a preview's JSON, or Pulumi's debug log.
    pub fn read(text: &str) -> Self {
        let of_list = |list: &[Json]| {
            Self::of(PulumiRun {
                diagnostics: Diagnostic::from_json(list),
                ..PulumiRun::default()
            })
        };
        let events = events::read(text);
        if !events.is_empty() {
            return of_list(events::as_preview(&events).list("diagnostics"));
        }
        if let Some(record) = debug_log::read(text) {
            return Self::of(record.run);
        }
        if let Ok(document) = Json::parse(text, Scope::default())
            && document.as_object().is_some()
        {
            return of_list(document.list("diagnostics"));
        }
        let lines = lines::of_text(text);
        if sst::is_display(&lines) {
            return Self(sst::read(&lines));
        }
        // What stands ahead of the first header belongs to the first run.
        let starts = (0..lines.len())
            .filter(|at| HEADER.is_in(&lines[*at]))
            .skip(1);
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([lines.len()]).collect();
        Self(
            bounds
                .windows(2)
                .map(|pair| display::read(&lines[pair[0]..pair[1]]))
                .collect(),
        )
    }

    pub fn of(run: PulumiRun) -> Self {
        Self(vec![run])
    }

    pub fn is_silent(&self) -> bool {
        self.0
            .iter()
            .all(|run| run.diagnostics.is_empty() && !run.has_failed())
    }

    pub fn diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_iter().flat_map(|run| run.diagnostics)
    }

    /// Whether a run failed, and a later one got past that.
    pub fn is_failure_over(&self, state: Option<&State>) -> bool {
        self.0.iter().any(PulumiRun::has_failed)
            && self.deciding_run(state).is_ok_and(|run| !run.has_failed())
    }

    /// Whether the run that counts failed, though the last one did not.
    pub fn has_later_success(&self, state: Option<&State>) -> bool {
        self.0.last().is_some_and(|last| !last.has_failed())
            && self.deciding_run(state).is_ok_and(PulumiRun::has_failed)
    }

    /// Of the runs that may be `state`'s, the last that failed; or the last of all, if that failure is over.
    pub fn deciding_run(&self, state: Option<&State>) -> Result<&PulumiRun> {
        let own = state.and_then(State::stack_and_project);
        let other_stack = |run: &PulumiRun| own.and_then(|own| other_stack(run, own));
        let runs: Vec<&PulumiRun> = self
            .0
            .iter()
            .filter(|run| other_stack(run).is_none())
            .collect();
        let Some(last) = runs.last() else {
            let other = self.0.last().and_then(other_stack).unwrap_or_default();
            let (stack, project) = own.unwrap_or_default();
            return Err(Error::input(format!(
                "the log is of `{other}`, and the state is of `{project}/{stack}`"
            ))
            .hint("Give the state of the stack that failed, or the log of this one."));
        };
        let Some(at) = runs.iter().rposition(|run| run.has_failed()) else {
            return Ok(last);
        };
        let is_over = runs[at + 1..].iter().any(|later| later.outdates(runs[at]));
        Ok(if is_over { last } else { runs[at] })
    }
}

/// The name of the stack that `run` is of, if that is not `own`.
fn other_stack(run: &PulumiRun, own: (&str, &str)) -> Option<String> {
    if let Some(stack) = run.stack.as_ref().filter(|stack| *stack != own.0) {
        return Some(stack.clone());
    }
    let mut other = None;
    for diagnostic in &run.diagnostics {
        let about = match &diagnostic.about {
            Named::Urn(urn) => urn.as_str(),
            _ => "",
        };
        for found in [about, &diagnostic.message]
            .into_iter()
            .flat_map(|text| STACK_IN_URN.all(text))
        {
            if (&found[1], &found[2]) == own {
                return None;
            }
            other = Some(format!("{}/{}", &found[2], &found[1]));
        }
    }
    other
}

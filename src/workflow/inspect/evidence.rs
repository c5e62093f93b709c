//! Reading what Pulumi said: a saved preview, a saved log, or its own log of the last run.

use std::path::Path;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::source::StateSource;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::error::{Error, Result};
use crate::pulumi::Stack;
use crate::pulumi::run_logs::{LastRun, last_run};
use crate::runs::preview::Preview;
use crate::runs::transcript::Transcript;
use crate::state::read::input::{Input, MAX_STATE_BYTES};
use crate::workflow::context::Context;
use crate::workflow::write::destination::store_of_stack;

#[derive(Clone, Serialize, JsonSchema)]
pub struct LastRunReport {
    pub command: &'static str,
    pub time: String,
    pub failed: bool,
    /// When stackmend last edited the state, if that was after the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited: Option<String>,
}

impl LastRunReport {
    /// A sentence, if the run's errors are about a state that has been edited since.
    pub fn caveat(&self) -> Option<String> {
        self.edited.as_ref().map(|time| {
            format!(
                "stackmend edited the state after that, at {time}, so the errors may be cured. A \
                 new run tells."
            )
        })
    }
}

pub fn read_preview(path: &Path) -> Result<Preview> {
    let source = StateSource::of_path(path);
    Preview::from_input(&source.read()?).map_err(|error| error.at(source.name()))
}

/// For the gate, to which a run that did not finish is a verdict.
pub fn read_any_preview(path: &Path) -> Result<Preview> {
    let source = StateSource::of_path(path);
    Preview::from_any_run(&source.read()?).map_err(|error| error.at(source.name()))
}

pub fn read_log(path: &Path) -> Result<Transcript> {
    let source = StateSource::of_path(path);
    let text = Input::lossy_text(source.bytes()?, MAX_STATE_BYTES)
        .map_err(|error| error.at(source.name()))?;
    let transcript = Transcript::read(&text);
    if !transcript.is_silent() {
        return Ok(transcript);
    }
    Err(Error::input("stackmend finds no error in it").at(source.name()).hint(
        "Save all that the command printed, as in `pulumi up 2>&1 | tee up.log`, or paste just the message.",
    ))
}

/// The stack's last run, from Pulumi's own log, with its transcript if it failed.
pub fn read_last_run(
    context: Context<'_>,
    source: &StateSource,
) -> Result<(LastRunReport, Option<Transcript>)> {
    let stack = source.stack().ok_or_else(|| {
        Error::input("--last needs a live stack")
            .hint("Use `--stack NAME`; or save what Pulumi printed, and pass `--log FILE`.")
    })?;
    let (mut dated, failed) =
        match context.with_spinner("Reading Pulumi's log", || last_run(stack))? {
            LastRun::Failed(dated) => (dated, true),
            LastRun::Succeeded(dated) => (dated, false),
        };
    let edited = failed
        .then(|| edit_after(context, stack, &dated.time))
        .flatten();
    dated.run.predates_edit = edited.is_some();
    let report = LastRunReport {
        command: dated.run.command(),
        time: dated.time,
        failed,
        edited,
    };
    Ok((report, failed.then(|| Transcript::of(dated.run))))
}

/// The time of the journal's last edit in effect, if it is later than `time`. A diagnosis goes on
/// without a journal that cannot be read.
fn edit_after(context: Context<'_>, stack: &Stack, time: &str) -> Option<String> {
    let history = store_of_stack(context, stack, None)
        .ok()?
        .history(None)
        .ok()?;
    let edited = &history.in_effect().pop()?.time;
    let is_later = edited.parse::<Timestamp>().ok()? > time.parse::<Timestamp>().ok()?;
    is_later.then(|| edited.clone())
}

/// A log that cannot be read is no fault of the state, so nothing is said of it.
pub fn note_of_last_run(context: Context<'_>, source: &StateSource) -> Option<Verdict> {
    let (last, _) = read_last_run(context, source)
        .ok()
        .filter(|(last, _)| last.failed)?;
    let caveat = last.caveat().unwrap_or_default();
    let fact = format!("`{}` failed at {}. {caveat}", last.command, last.time);
    Some(Verdict::new(&codes::LAST_RUN_FAILED, &fact))
}

//! The log that Pulumi keeps of each run, as `pulumi logs decrypt` prints it. It is no interface:
//! a line of another form is passed over, and a log without the known lines is not read at all.

use super::diagnostic::{Diagnostic, Doing, Named};
use super::run::{PulumiRun, Reach, RunEnding, Verb};
use crate::json::{Json, Scope};
use crate::pattern::Pattern;
use crate::state::urn::Urn;

/// Set for each `pulumi` that stackmend starts. Pulumi logs the names of such variables.
pub const OWN_RUN_MARK: &str = "PULUMI_RUN_BY_STACKMEND";

static SAID: Pattern = Pattern::new(r"(?s)^(?:eventSink|defaultSink)::(Error|Warning)\((.*)\)$");
static PHASE: Pattern = Pattern::new(r"^\*\*\* (Starting )?\w+\(preview=(true|false)\)");
static STEP_BEGINS: Pattern =
    Pattern::new(r"^StepExecutor .*?: applying step (\S+) on (urn:pulumi:.+) \(preview false\)$");
static STEP_ENDS: Pattern = Pattern::new(
    r"(?s)^StepExecutor .*?: step (\S+) on (urn:pulumi:.+?) (?:retired$|failed with an error: (.*))",
);
static CALL_FAILS: Pattern = Pattern::new(
    r"(?s)^Provider\[[^\]]*\]\.(\w+)\([^)]*?(urn:pulumi:[^,)]+)[^)]*\) failed: (?:err=)?(.*)",
);
/// Only the lines with one of these are parsed; the others are most of the log.
const MARKS: [&str; 6] = [
    "CLI Metadata",
    "Sink::Error",
    "Sink::Warning",
    "*** ",
    "StepExecutor",
    ") failed: ",
];

pub struct LoggedRun {
    pub run: PulumiRun,
    /// stackmend started it, perhaps on a throwaway copy of the stack.
    pub is_own: bool,
}

/// An operation that the log ties to a resource.
struct LoggedStep {
    urn: Urn,
    doing: Option<Doing>,
    error: String,
}

pub fn read(text: &str) -> Option<LoggedRun> {
    let marked = text
        .lines()
        .filter(|line| line.starts_with('{') && MARKS.iter().any(|mark| line.contains(mark)));
    let records: Vec<Json> = marked
        .filter_map(|line| Json::parse(line, Scope::default()).ok())
        .collect();
    let metadata = records
        .iter()
        .find(|record| record.text("msg") == "CLI Metadata")?
        .get("metadata")?;
    let command = metadata.text("Command").trim_start_matches("pulumi");
    let mut run = PulumiRun {
        verb: Verb::named(command),
        is_preview: command.contains("preview"),
        reach: if ["--target", "--exclude"]
            .iter()
            .any(|flag| metadata.text("Flags").contains(flag))
        {
            Reach::Narrowed
        } else {
            Reach::Whole
        },
        ..PulumiRun::default()
    };
    let mut failed = Vec::new();
    for message in records.iter().map(|record| record.text("msg")) {
        read_line(message, &mut run, &mut failed);
    }
    for diagnostic in run.diagnostics.iter_mut().filter(|it| it.is_error) {
        let is_its =
            |it: &&LoggedStep| !it.error.is_empty() && diagnostic.message.contains(&it.error);
        if let Some(operation) = failed.iter().find(is_its) {
            (diagnostic.about, diagnostic.doing) =
                (Named::Urn(operation.urn.clone()), operation.doing);
        }
    }
    // Resources that failed in the same words are one line each, and those lines look alike.
    for operation in failed {
        let about = Named::Urn(operation.urn);
        if run.diagnostics.iter().all(|it| it.about != about)
            && run
                .diagnostics
                .iter()
                .any(|it| it.message.contains(&operation.error))
        {
            run.diagnostics.push(Diagnostic {
                doing: operation.doing,
                ..Diagnostic::new(about, true, &operation.error)
            });
        }
    }
    // A step with nothing to record is never logged as ended, such as the refresh of a component.
    if run.ending == RunEnding::Reached {
        let has_error = run.has_error();
        run.unfinished
            .retain(|(_, doing)| has_error && *doing != Doing::Read);
    }
    run.fill_in_doing();
    Some(LoggedRun {
        run,
        is_own: metadata.text("Environment").contains(OWN_RUN_MARK),
    })
}

fn read_line(message: &str, run: &mut PulumiRun, failed: &mut Vec<LoggedStep>) {
    let operation = |found: &regex::Captures<'_>| LoggedStep {
        urn: Urn::new(&found[2]),
        doing: Doing::named(&found[1]),
        error: found
            .get(3)
            .map(|error| Diagnostic::new(Named::Nothing, true, error.as_str()).message)
            .unwrap_or_default(),
    };
    if let Some(said) = SAID.captures(message) {
        run.diagnostics.push(Diagnostic::new(
            Named::Nothing,
            &said[1] == "Error",
            &said[2],
        ));
    } else if let Some(phase) = PHASE.captures(message) {
        let is_planning = &phase[2] == "true";
        // An `up` that is declined, or that fails in its preview, changed nothing.
        run.is_preview = is_planning;
        run.ending = if phase.get(1).is_some() {
            RunEnding::Missing
        } else {
            RunEnding::Reached
        };
    } else if let Some(step) = STEP_BEGINS.captures(message) {
        run.unfinished
            .extend(Doing::named(&step[1]).map(|doing| (Named::Urn(Urn::new(&step[2])), doing)));
    } else if let Some(found) = STEP_ENDS
        .captures(message)
        .or_else(|| CALL_FAILS.captures(message))
    {
        let operation = operation(&found);
        let about = Named::Urn(operation.urn.clone());
        run.unfinished.retain(|(named, _)| *named != about);
        failed.extend(Some(operation).filter(|it| !it.error.is_empty()));
    }
}

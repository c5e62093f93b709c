//! The logs that the Pulumi CLI keeps of its own runs. They are decrypted into memory, and nowhere else.

use semver::Version;

use super::stack::Stack;
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::runs::transcript::PulumiRun;
use crate::runs::transcript::debug_log;

/// The first CLI that keeps them without being asked.
const FIRST_WITH_LOGS: Version = Version::new(3, 249, 0);
/// Each takes a run of Pulumi to decrypt.
const MOST_READ: usize = 12;
const SAVE_ONE: &str =
    "Run the command again as `pulumi up 2>&1 | tee up.log`, and pass `--log up.log`.";

/// A run, and when it began.
pub struct DatedRun {
    pub run: PulumiRun,
    pub time: String,
}

pub enum LastRun {
    Failed(DatedRun),
    /// The newest run. No failure is newer than the last run that got as far.
    Succeeded(DatedRun),
}

pub fn last_run(stack: &Stack) -> Result<LastRun> {
    let mut succeeded: Vec<DatedRun> = Vec::new();
    let mut unreadable = None;
    for LogFile { path, time, .. } in listed(stack)?.into_iter().take(MOST_READ) {
        check_interrupted()?;
        let run = match decrypted(stack, &path) {
            Ok(Some(run)) => DatedRun { run, time },
            Ok(None) => continue,
            Err(error) => {
                // It may hold the run that counts, so no older one can be trusted.
                unreadable = Some(error);
                break;
            }
        };
        if run.run.has_failed() && !succeeded.iter().any(|later| later.run.outdates(&run.run)) {
            return Ok(LastRun::Failed(run));
        }
        let outdates_all = run.run.is_whole_update();
        if !run.run.has_failed() {
            succeeded.push(run);
            if outdates_all {
                break;
            }
        }
    }
    match (succeeded.into_iter().next(), unreadable) {
        (Some(newest), _) => Ok(LastRun::Succeeded(newest)),
        (None, Some(error)) => Err(error),
        (None, None) => Err(Error::input("Pulumi has no log of a run of this stack on this machine; it keeps them for seven days").hint(SAVE_ONE)),
    }
}

/// Whether the user's newest run of a stack of this name failed. It mostly takes two runs of Pulumi, where [`last_run`] may take fifteen.
pub fn has_newest_failed(stack: &Stack) -> bool {
    let project = stack.project().map(|it| it.name);
    let is_of_project = |log: &LogFile| {
        log.stack
            .rsplit('/')
            .nth(1)
            .is_none_or(|it| Some(it) == project.as_deref())
    };
    let logs = of_name(stack).unwrap_or_default();
    let own = logs.iter().filter(|log| is_of_project(log)).take(MOST_READ);
    let mut runs = own
        .map_while(|log| decrypted(stack, &log.path).ok())
        .flatten();
    runs.next().is_some_and(|run| run.has_failed())
}

struct LogFile {
    stack: String,
    path: String,
    time: String,
}

fn listed(stack: &Stack) -> Result<Vec<LogFile>> {
    let mut logs = of_name(stack)?;
    if !logs.is_empty() {
        let full_name = stack.identity()?.full_name;
        // An old backend's logs name the stack alone.
        logs.retain(|log| log.stack == full_name || log.stack == stack.short_name());
    }
    Ok(logs)
}

/// The logs of all stacks with this one's short name, the newest first.
fn of_name(stack: &Stack) -> Result<Vec<LogFile>> {
    let list = stack
        .unnamed()
        .json(&["logs", "list", "--output", "json"])
        .map_err(|error| {
            match stack
                .cli_version()
                .filter(|version| *version < FIRST_WITH_LOGS)
            {
                Some(version) => Error::refused(format!(
                    "Pulumi {version} keeps no log of its runs; that began with {FIRST_WITH_LOGS}"
                ))
                .hint(SAVE_ONE),
                None => Error::failed(format!(
                    "Pulumi's logs cannot be listed: {}",
                    error.message()
                ))
                .hint(SAVE_ONE),
            }
        })?;
    let short = stack.short_name();
    let named = list
        .items()
        .iter()
        .filter(|entry| entry.text("stack").rsplit('/').next() == Some(short));
    let mut logs: Vec<LogFile> = named
        .map(|entry| LogFile {
            stack: entry.text("stack").to_owned(),
            path: entry.text("path").to_owned(),
            time: entry.text("timestamp").replace(".000Z", "Z"),
        })
        .collect();
    logs.sort_by(|one, other| other.time.cmp(&one.time));
    Ok(logs)
}

/// `None` for a run of stackmend's own, and for a command that deploys nothing.
fn decrypted(stack: &Stack, path: &str) -> Result<Option<PulumiRun>> {
    let cannot_read = |why: &str| {
        Error::failed(format!(
            "Pulumi's log of the last run cannot be read: {why}"
        ))
        .hint(SAVE_ONE)
    };
    let text = stack.succeed(&["logs", "decrypt", path], &[]).map_err(|_| {
        cannot_read("Pulumi did not decrypt it, as happens without the passphrase, or with another backend's stack of this name")
    })?;
    let logged = debug_log::read(&String::from_utf8_lossy(&text))
        .ok_or_else(|| cannot_read("it has a form that this version of stackmend does not know"))?;
    Ok(Some(logged.run).filter(|run| !logged.is_own && run.verb.is_some()))
}

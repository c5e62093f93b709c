//! A stack's past updates and the state after each: from a backend's history folder, or from Pulumi Cloud.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::stack::Stack;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::json::{Json, Scope};
use crate::prose::prose;
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::state::read::input::{MAX_STATE_BYTES, read_file, read_text};

const MAX_RECORD_BYTES: u64 = 16 << 20;

/// What the backend recorded of one update.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Update {
    /// Pulumi Cloud's number; in a folder, the position from the oldest.
    pub version: u64,
    pub time: String,
    /// Such as `update`, `refresh` or `destroy`.
    pub kind: String,
    pub result: String,
    pub message: String,
    pub author: String,
    /// How many resources it took out of the state, if the record tells.
    #[serde(skip)]
    pub deletes: Option<usize>,
    /// It created something, and by its record replaced and deleted nothing.
    #[serde(skip)]
    pub only_added: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<PathBuf>,
}

pub struct Updates {
    /// The oldest first.
    pub all: Vec<Update>,
    cloud: Option<Stack>,
}

impl Updates {
    pub fn of_stack(stack: &Stack) -> Result<Self> {
        let identity = stack.identity()?;
        if identity.is_cloud() {
            let listed = stack.json(&["stack", "history", "--json", "--page-size", "0"])?;
            let mut all: Vec<Update> = listed.items().iter().map(Update::read).collect();
            all.sort_by_key(|update| update.version);
            return Ok(Self {
                all,
                cloud: Some(stack.clone()),
            });
        }
        let own = Path::new(identity.project().unwrap_or_default()).join(identity.stack());
        let Some(root) = identity.local_root(stack.cwd.as_deref()) else {
            return Err(out_of_reach(&identity.url, &own));
        };
        // An old backend has no project in its paths.
        let folders = [own.as_path(), Path::new(identity.stack())]
            .map(|name| root.join(".pulumi/history").join(name));
        match folders.iter().find(|folder| folder.is_dir()) {
            Some(folder) => Self::in_folder(folder),
            None => Ok(Self {
                all: Vec::new(),
                cloud: None,
            }),
        }
    }

    /// The history that belongs to a local backend's own file, `.pulumi/stacks/PROJECT/STACK.json`.
    pub fn beside_checkpoint(file: &Path) -> Option<Result<Self>> {
        let file = file.canonicalize().ok()?;
        let stacks = file
            .ancestors()
            .find(|folder| folder.ends_with(".pulumi/stacks"))?;
        let (name, _) = file
            .strip_prefix(stacks)
            .ok()?
            .to_str()?
            .rsplit_once(".json")?;
        Some(Self::in_folder(
            &stacks.with_file_name("history").join(name),
        ))
    }

    /// One stack's folder, with a `NAME-TIME.checkpoint.json` and a `NAME-TIME.history.json` for each update.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let entries = folder
            .read_dir()
            .map_err(|cause| Error::io("read", folder, cause))?;
        let mut checkpoints = BTreeMap::new();
        for name in entries
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
        {
            if let Some((stem, "" | ".gz" | ".zst")) = name.rsplit_once(".checkpoint.json")
                && let Some(Ok(time)) = stem.rsplit('-').next().map(str::parse::<i128>)
            {
                checkpoints.insert(time, name);
            }
        }
        let read = |(version, (time, name)): (u64, (i128, String))| {
            let record = read_text(
                &folder.join(name.replace(".checkpoint.json", ".history.json")),
                MAX_RECORD_BYTES,
            );
            let record = record
                .ok()
                .and_then(|text| Json::parse(text, Scope::default()).ok())
                .unwrap_or_default();
            let mut update = Update {
                version,
                checkpoint: Some(folder.join(name)),
                ..Update::read(&record)
            };
            if update.time.is_empty()
                && let Ok(time) = jiff::Timestamp::from_nanosecond(time)
            {
                update.time = format!("{time:.0}");
            }
            update
        };
        Ok(Self {
            all: (1..).zip(checkpoints).map(read).collect(),
            cloud: None,
        })
    }

    /// Whether Pulumi can export the past states with their secrets open.
    pub fn can_reveal(&self) -> bool {
        self.cloud.is_some()
    }

    /// The state after `update`, with the secrets in plaintext where only Pulumi can open them.
    pub fn opened_state_after(&self, update: &Update) -> Result<State> {
        let state = self.state_after(update)?;
        match &self.cloud {
            Some(stack) if state.keys.opener() == Opener::Pulumi && state.closed_secrets() > 0 => {
                let version = update.version.to_string();
                // An old key may be gone, and the rest of that state is still worth comparing.
                Ok(stack
                    .revealed_state(&["stack", "export", "--version", &version])
                    .unwrap_or(state))
            }
            _ => Ok(state),
        }
    }

    pub fn state_after(&self, update: &Update) -> Result<State> {
        match (&self.cloud, &update.checkpoint) {
            (Some(stack), _) => {
                stack.state(&["stack", "export", "--version", &update.version.to_string()])
            }
            (None, file) => {
                let file = file.as_deref().unwrap_or(Path::new(""));
                State::from_bytes(read_file(file, MAX_STATE_BYTES)?)
                    .map_err(|error| error.at(file.display()))
            }
        }
    }
}

impl Update {
    fn read(record: &Json) -> Self {
        let number = |value: Option<&Json>| value?.as_number()?.parse::<i64>().ok();
        // A folder's record has seconds, and the CLI prints a date.
        let time = match number(record.get("startTime")) {
            Some(seconds) => jiff::Timestamp::from_second(seconds).ok(),
            None => record.text("startTime").parse().ok(),
        };
        // A replacement leaves its resource in the state, unless the update fails between its halves.
        let ops: &[&str] = match record.text("result") {
            "succeeded" => &["delete", "discard"],
            _ => &["delete", "discard", "replace"],
        };
        let deletes = |changes: &Json| {
            ops.iter()
                .filter_map(|op| usize::try_from(number(changes.get(op))?).ok())
                .fold(0, usize::saturating_add)
        };
        let did = |op: &str| {
            number(record.get("resourceChanges").and_then(|it| it.get(op)))
                .is_some_and(|times| times > 0)
        };
        let removals = [
            "replace",
            "create-replacement",
            "import-replacement",
            "delete",
            "delete-replaced",
        ];
        Self {
            only_added: did("create") && !removals.into_iter().any(did),
            version: number(record.get("version")).map_or(0, i64::unsigned_abs),
            time: time.map(|time| format!("{time:.0}")).unwrap_or_default(),
            kind: record.text("kind").to_owned(),
            result: record.text("result").to_owned(),
            message: record
                .text("message")
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
            author: record
                .get("environment")
                .map_or("", |environment| environment.text("git.author"))
                .to_owned(),
            deletes: record.get("resourceChanges").map(deletes),
            checkpoint: None,
        }
    }
}

/// The CLI exports no past state of a bucket, and stackmend has no cloud code of its own.
fn out_of_reach(url: &str, own: &Path) -> Error {
    let (scheme, rest) = url.split_once("://").unwrap_or((url, ""));
    // The rest may hold a password.
    let bucket = rest
        .split('?')
        .next()
        .unwrap_or_default()
        .rsplit('@')
        .next()
        .unwrap_or_default()
        .trim_end_matches('/');
    let own = format!(".pulumi/history/{}", own.display());
    let folder = format!("{scheme}://{bucket}/{own}");
    let how = match scheme {
        "s3" => format!(
            " with `{}`",
            ShellCommand::new("aws").args(["s3", "sync", &folder, "history"])
        ),
        "gs" => format!(
            " with `{}`",
            ShellCommand::new("gcloud").args(["storage", "rsync", &folder, "history"])
        ),
        _ => String::new(),
    };
    Error::refused(format!(
        "the Pulumi CLI cannot read the past states of a `{scheme}` backend"
    ))
    .hint(prose!(
        "Copy the backend's folder {} to `history`{}, then run `stackmend log history`.",
        own,
        how
    ))
}

//! A stack's past updates and the state after each: from a backend's history folder, or from Pulumi Cloud.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::backend::{Backend, Folder, Storage, stem};
use super::sst::SstApp;
use super::stack::Stack;
use crate::error::Result;
use crate::json::{Json, Scope};
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::state::read::input::Input;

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
    /// It had `--target` or `--exclude`. An older CLI records no flags.
    #[serde(skip)]
    pub is_targeted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<PathBuf>,
}

pub struct Updates {
    /// The oldest first.
    pub all: Vec<Update>,
    keeper: Keeper,
}

/// Who has the past states.
enum Keeper {
    Cloud(Stack),
    /// With the key of each, the oldest first.
    Storage(Arc<dyn Storage>, Vec<String>),
}

impl Updates {
    pub fn of_stack(stack: &Stack) -> Result<Self> {
        let identity = stack.identity()?;
        let Some(backend) = Backend::of(&identity, stack.cwd.as_deref())? else {
            let listed = stack.json(&["stack", "history", "--json", "--page-size", "0"])?;
            let mut all: Vec<Update> = listed.items().iter().map(Update::read).collect();
            all.sort_by_key(|update| update.version);
            return Ok(Self {
                all,
                keeper: Keeper::Cloud(stack.clone()),
            });
        };
        let (folder, names) = backend.own("history")?;
        let root = identity.local_root(stack.cwd.as_deref());
        Self::in_storage(backend.storage, &folder, names, root.as_deref())
    }

    /// SST's ids sort with the newest first. It saves a snapshot for an edit too.
    pub fn of_sst(app: &SstApp) -> Result<Self> {
        let storage = app.storage()?;
        let [snapshots, records] = ["snapshot", "update"].map(|kind| app.key(kind) + "/");
        let mut names = storage.list(&snapshots)?;
        names.sort_by(|one, other| other.cmp(one));
        let mut records = storage.read_records(&records, &names)?;
        let read = |(version, name): (u64, &String)| Update {
            version,
            ..Update::read_sst(&parsed(records.remove(name)))
        };
        let keys = names.iter().map(|name| format!("{snapshots}{name}"));
        Ok(Self {
            all: (1..).zip(&names).map(read).collect(),
            keeper: Keeper::Storage(storage, keys.collect()),
        })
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
        let storage = Arc::new(Folder(folder.to_owned()));
        let names = storage.list("")?;
        Self::in_storage(storage, "", names, Some(folder))
    }

    /// It reads the records, and no state. `root` is the storage's path, if it is on this machine.
    fn in_storage(
        storage: Arc<dyn Storage>,
        folder: &str,
        names: Vec<String>,
        root: Option<&Path>,
    ) -> Result<Self> {
        let timed = names.into_iter().filter_map(|name| {
            let time = stem(&name)?
                .strip_suffix(".checkpoint")?
                .rsplit('-')
                .next()?;
            Some((time.parse::<i128>().ok()?, name))
        });
        let checkpoints: BTreeMap<i128, String> = timed.collect();
        let record_of = |name: &String| name.replace(".checkpoint.json", ".history.json");
        let wanted: Vec<String> = checkpoints.values().map(record_of).collect();
        let mut records = HashMap::new();
        if !wanted.is_empty() {
            records = storage.read_records(folder, &wanted)?;
        }
        let read = |(version, (time, name)): (u64, (&i128, &String))| {
            let mut update = Update {
                version,
                checkpoint: root.map(|root| root.join(folder).join(name)),
                ..Update::read(&parsed(records.remove(&record_of(name))))
            };
            if update.time.is_empty()
                && let Ok(time) = jiff::Timestamp::from_nanosecond(*time)
            {
                update.time = format!("{time:.0}");
            }
            update
        };
        let all = (1..).zip(&checkpoints).map(read).collect();
        let keys = checkpoints.values().map(|name| format!("{folder}{name}"));
        Ok(Self {
            all,
            keeper: Keeper::Storage(storage, keys.collect()),
        })
    }

    /// Whether Pulumi can export the past states with their secrets open.
    pub fn can_reveal(&self) -> bool {
        matches!(self.keeper, Keeper::Cloud(_))
    }

    /// The state after `update`, with the secrets in plaintext where only Pulumi can open them.
    pub fn opened_state_after(&self, update: &Update) -> Result<State> {
        let state = self.state_after(update)?;
        match &self.keeper {
            Keeper::Cloud(stack)
                if state.keys.opener() == Opener::Pulumi && state.closed_secrets() > 0 =>
            {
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
        match &self.keeper {
            Keeper::Cloud(stack) => {
                stack.state(&["stack", "export", "--version", &update.version.to_string()])
            }
            Keeper::Storage(storage, keys) => {
                let key = (1..)
                    .zip(keys)
                    .find(|(version, _)| *version == update.version);
                let key = key.map_or("", |(_, key)| key);
                let place = update.checkpoint.as_deref().unwrap_or(Path::new(key));
                State::from_bytes(storage.read(key)?).map_err(|error| error.at(place.display()))
            }
        }
    }
}

/// A record that cannot be read says nothing.
fn parsed(bytes: Option<Vec<u8>>) -> Json {
    let input = bytes.and_then(|it| Input::decode(it, MAX_RECORD_BYTES).ok());
    let record = input.and_then(|it| Json::parse(&*it.text, Scope::default()).ok());
    record.unwrap_or_default()
}

impl Update {
    fn read_sst(record: &Json) -> Self {
        let time = record.text("timeStarted").parse::<jiff::Timestamp>();
        let (kind, deletes) = match record.text("command") {
            "deploy" => ("update", None),
            "remove" => ("destroy", None),
            "edit" | "repair" => ("import", Some(0)),
            other => (other, None),
        };
        let has_succeeded =
            record.list("errors").is_empty() && !record.text("timeCompleted").is_empty();
        Self {
            time: time.map(|time| format!("{time:.0}")).unwrap_or_default(),
            kind: kind.to_owned(),
            result: if has_succeeded { "succeeded" } else { "failed" }.to_owned(),
            deletes,
            ..Self::default()
        }
    }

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
        let recorded = |key: &str| {
            record
                .get("environment")
                .is_some_and(|it| it.get(key).is_some())
        };
        let is_targeted = recorded("pulumi.flag.target") || recorded("pulumi.flag.exclude");
        Self {
            is_targeted: recorded("pulumi.version").then_some(is_targeted),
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

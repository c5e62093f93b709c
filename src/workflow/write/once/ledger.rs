//! What a stack's tags say: which recipes it has had, and which are pending.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::record::{PREFIX, Phase, Record, content, tag_name};
use super::recording::Recording;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::pulumi::Stack;
use crate::pulumi::tags::Tags;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::select::Selection;
use crate::store::TagChange;

pub struct Ledger {
    stack: Stack,
    /// The tags as they were read.
    seen: Tags,
    standings: BTreeMap<String, Standing>,
}

enum Standing {
    Done(Record),
    /// A run was cut off, and the stack is without the recipe.
    Absent,
    /// A run was cut off, and the stack has changed since.
    Uncertain(Record),
    Unreadable,
}

/// One recipe's line in a report.
#[derive(Clone, Serialize, JsonSchema)]
pub struct OnceEntry {
    pub name: String,
    pub status: OnceStatus,
    /// When an earlier run made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnceStatus {
    Pending,
    /// By an earlier run.
    Done,
    /// By this run.
    Recorded,
}

/// The recipes of a request, as one stack stands with them.
#[derive(Default)]
pub struct Backlog {
    pub entries: Vec<OnceEntry>,
    pub pending: Vec<Recipe>,
    /// The share of the last run that recorded any of them.
    pub last_share: Option<String>,
}

impl Ledger {
    pub fn read(stack: &Stack, now: &State) -> Result<Self> {
        stack.refuse_without_tags()?;
        let seen = Recording::own_tags(stack)?;
        let records: Vec<Option<Record>> =
            seen.values().map(|value| Record::parse(value)).collect();
        let standings = seen.keys().zip(&records).map(|(name, record)| {
            let standing = match record {
                Some(record) => settle(record, &records, now),
                None => Standing::Unreadable,
            };
            (name.clone(), standing)
        });
        Ok(Self {
            stack: stack.clone(),
            standings: standings.collect(),
            seen,
        })
    }

    pub fn backlog(&self, recipes: &[Recipe], selection: &Selection) -> Result<Backlog> {
        let mut backlog = Backlog::default();
        let mut done = Vec::new();
        for recipe in recipes {
            let record = self.record_of(recipe, selection)?;
            backlog.entries.push(OnceEntry {
                name: recipe.name.clone(),
                status: if record.is_some() {
                    OnceStatus::Done
                } else {
                    OnceStatus::Pending
                },
                time: record.map(|record| record.time.clone()),
            });
            match record {
                Some(record) => done.push(record),
                None => backlog.pending.push(recipe.clone()),
            }
        }
        backlog.last_share = done
            .into_iter()
            .max_by_key(|record| record.run)
            .map(|record| record.share.clone());
        Ok(backlog)
    }

    /// The tags of the recipes that ran at or after `time`, as a manifest spells it.
    pub fn recorded_since(&self, time: &str) -> Vec<String> {
        let time = time.parse::<jiff::Timestamp>().ok();
        let is_earlier = |record: &Record| {
            record
                .time
                .parse::<jiff::Timestamp>()
                .ok()
                .zip(time)
                .is_some_and(|(ran, time)| ran.as_second() < time.as_second())
        };
        let recorded = self.standings.iter().filter(
            |(_, standing)| matches!(standing, Standing::Done(record) if !is_earlier(record)),
        );
        recorded.map(|(tag, _)| tag.clone()).collect()
    }

    fn record_of(&self, recipe: &Recipe, selection: &Selection) -> Result<Option<&Record>> {
        let name = &recipe.name;
        let tag = tag_name(name);
        let remove = self.tag_command(&["rm", &tag]);
        match self.standings.get(&tag) {
            None | Some(Standing::Absent) => Ok(None),
            Some(Standing::Done(record)) if record.content == content(recipe, selection) => {
                Ok(Some(record))
            }
            Some(Standing::Done(record)) => Err(Error::refused(format!(
                "`{name}` ran here at {}, with other rules, parameters or targets than it has now",
                record.time
            ))
            .hint(format!(
                "To run it again as it is now, as after a run that lacked a parameter, first run \
                 `{remove}`. If this is a new edit, give it a recipe with another name."
            ))),
            Some(Standing::Uncertain(record)) => {
                let confirm =
                    self.tag_command(&["set", &tag, &record.in_phase(Phase::Done).to_string()]);
                Err(Error::refused(format!(
                    "a run of `{name}` was cut off, and the stack has changed since, so nothing \
                     tells whether it has the edit"
                ))
                .hint(format!(
                    "Look at the state. If it has the edit, run `{confirm}`. If it has not, run \
                     `{remove}`."
                )))
            }
            Some(Standing::Unreadable) => Err(Error::refused(format!(
                "the stack's tag `{tag}` is no record that this stackmend can read"
            ))
            .hint(format!(
                "Upgrade stackmend. If the tag was set by hand, run `{remove}`."
            ))),
        }
    }

    pub fn tag_command(&self, arguments: &[&str]) -> ShellCommand {
        let command = ShellCommand::new("pulumi")
            .args(["stack", "tag"])
            .args(arguments.iter().copied());
        command
            .flag("--stack", &self.stack.name)
            .path_flag("--cwd", self.stack.cwd.as_deref())
    }

    /// What puts `recipes` on record.
    pub fn recording_of(self, recipes: &[Recipe], selection: &Selection, share: &str) -> Recording {
        let runs = self
            .seen
            .values()
            .filter_map(|value| Record::parse(value))
            .map(|record| record.run);
        let run = runs.max().unwrap_or(0).saturating_add(1);
        let time = format!("{:.0}", jiff::Timestamp::now());
        let tags = recipes.iter().map(|recipe| {
            let record = Record {
                phase: Phase::Done,
                time: time.clone(),
                run,
                content: content(recipe, selection),
                share: share.to_owned(),
            };
            (tag_name(&recipe.name), Some(record.to_string()))
        });
        self.recording(tags.collect())
    }

    /// What gives these tags these values.
    pub fn recording(self, wanted: BTreeMap<String, Option<String>>) -> Recording {
        let mut leftovers = Vec::new();
        for (name, standing) in &self.standings {
            let settled = self.settled_value(name);
            if !matches!(standing, Standing::Uncertain(_))
                && settled.as_ref() != self.seen.get(name)
            {
                leftovers.push((name.clone(), settled));
            }
        }
        let changes = wanted.into_iter().map(|(name, after)| TagChange {
            before: self.settled_value(&name),
            name,
            after,
        });
        Recording {
            changes: changes
                .filter(|change| change.before != change.after)
                .collect(),
            leftovers,
            stack: self.stack,
            seen: self.seen,
        }
    }

    fn settled_value(&self, name: &str) -> Option<String> {
        match self.standings.get(name)? {
            Standing::Done(record) => Some(record.in_phase(Phase::Done).to_string()),
            Standing::Absent => None,
            Standing::Uncertain(_) | Standing::Unreadable => self.seen.get(name).cloned(),
        }
    }
}

fn settle(record: &Record, all: &[Option<Record>], now: &State) -> Standing {
    let is_finished_sibling = |other: &Record| {
        other.phase == Phase::Done && other.run == record.run && other.share == record.share
    };
    let has_recipe = match &record.phase {
        Phase::Done => Some(true),
        // The recipes of one run go in with one import.
        Phase::Applying(crossing) => crossing.has_landed(now).or_else(|| {
            all.iter()
                .flatten()
                .any(is_finished_sibling)
                .then_some(true)
        }),
        Phase::Undoing(crossing) => crossing.has_landed(now).map(|is_undone| !is_undone),
    };
    match has_recipe {
        Some(true) => Standing::Done(record.clone()),
        Some(false) => Standing::Absent,
        None => Standing::Uncertain(record.clone()),
    }
}

/// The recipe that a tag is the record of, as far as its name tells.
pub fn recipe_of_tag(tag: &str) -> &str {
    tag.strip_prefix(PREFIX).unwrap_or(tag)
}

//! Changing a stack's records, alone or together with an import.

use super::record::{Crossing, PREFIX, Phase, Record};
use crate::error::{Error, ErrorKind, Result};
use crate::pulumi::Stack;
use crate::pulumi::tags::Tags;
use crate::state::State;
use crate::store::TagChange;

pub struct Recording {
    pub(super) stack: Stack,
    /// The tags that the plan was made on.
    pub(super) seen: Tags,
    /// What a run that was cut off left half written, with the values that it should have.
    pub(super) leftovers: Vec<(String, Option<String>)>,
    pub changes: Vec<TagChange>,
}

/// A recording whose import is about to be made.
pub struct Announced<'a> {
    recording: &'a Recording,
    crossing: Crossing,
}

fn is_record(tag: &str) -> bool {
    tag.starts_with(PREFIX)
}

fn only_records(mut tags: Tags) -> Tags {
    tags.retain(|name, _| is_record(name));
    tags
}

impl Recording {
    pub(super) fn own_tags(stack: &Stack) -> Result<Tags> {
        stack.tags().map(only_records)
    }

    pub fn is_empty(&self) -> bool {
        self.leftovers.is_empty() && self.changes.is_empty()
    }

    pub fn stack_name(&self) -> &str {
        &self.stack.name
    }

    /// For records that no import goes with.
    pub fn write(&self) -> Result<()> {
        self.begin()?;
        self.set_all(|change| change.after.clone())
    }

    /// Says in the tags that `before` is about to become `after`.
    pub fn announce(&self, before: &State, after: &State) -> Result<Announced<'_>> {
        self.begin()?;
        let crossing = Crossing::new(before, after);
        let announcement = |change: &TagChange| {
            let (value, phase) = match (&change.before, &change.after) {
                (None, Some(value)) => (value, Phase::Applying(crossing.clone())),
                (Some(value), None) => (value, Phase::Undoing(crossing.clone())),
                // The recipe is on record on both sides.
                _ => return change.before.clone(),
            };
            Some(Record::parse(value).map_or_else(
                || value.clone(),
                |record| record.in_phase(phase).to_string(),
            ))
        };
        self.set_all(announcement)
            .map_err(|error| error.at("nothing was imported"))?;
        Ok(Announced {
            recording: self,
            crossing,
        })
    }

    /// The leftovers are settled first, since after another import nothing could settle them.
    fn begin(&self) -> Result<()> {
        let tags = self.stack.tags()?;
        if only_records(tags.clone()) != self.seen {
            return Err(Error::refused(
                "the stack's records changed after they were read, so nothing was written",
            )
            .hint(
                "Someone else is running recipes on it. When they are done, run the command again.",
            ));
        }
        if !self.is_empty() {
            self.stack.keep_tags_removable(&tags, is_record)?;
        }
        for (name, value) in &self.leftovers {
            self.stack.set_tag(name, value.as_deref())?;
        }
        Ok(())
    }

    fn set_all(&self, value: impl Fn(&TagChange) -> Option<String>) -> Result<()> {
        for change in &self.changes {
            self.stack.set_tag(&change.name, value(change).as_deref())?;
        }
        Ok(())
    }
}

impl Announced<'_> {
    pub fn confirm(self) -> Result<()> {
        self.recording
            .set_all(|change| change.after.clone())
            .map_err(|error| {
                error
                    .at("the state was imported, and its record is not finished")
                    .with_kind(ErrorKind::Partial)
                    .hint(
                        "Before the next `up`, run `apply --once` again. It finishes the record, \
                         and repeats nothing.",
                    )
            })
    }

    /// If this fails, the next run sees from the state that the import is not in effect.
    pub fn withdraw(self) {
        let _ = self.recording.set_all(|change| change.before.clone());
    }

    /// After a failure, makes the tags say what the stack shows. Where it shows nothing, they stay as announced.
    pub fn settle(self) {
        let now = self.recording.stack.export();
        match now.ok().and_then(|now| self.crossing.has_landed(&now)) {
            Some(true) => drop(self.confirm()),
            Some(false) => self.withdraw(),
            None => {}
        }
    }
}

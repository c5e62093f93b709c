//! Taking an import back, and saying how things stand afterwards.

use std::path::PathBuf;

use super::stage::Staged;
use crate::error::{Error, ErrorKind};
use crate::prose::prose;
use crate::state::State;
use crate::store::{Intent, TagChange};
use crate::words::count;
use crate::workflow::context::Context;

/// An edit that a live stack has taken.
pub(super) struct Import<'a> {
    pub staged: &'a Staged,
    pub entry: u64,
    /// The stack's export since.
    pub now: State,
}

pub(super) enum Rollback {
    Whole,
    /// The resources are as they were. The import ended these pending operations, which only the backups still have.
    WithoutPending {
        operations: usize,
        backups: Vec<PathBuf>,
    },
    /// The stack may still hold the edit.
    Failed(Error),
}

impl Import<'_> {
    pub fn backup(&self) -> PathBuf {
        let hash = self.staged.loaded.state.input.sha256();
        self.staged
            .live()
            .map(|(_, store)| store.backup_path(hash))
            .unwrap_or_default()
    }

    pub fn roll_back(&self, context: Context<'_>) -> Rollback {
        let Some((stack, store)) = self.staged.live() else {
            return Rollback::Whole;
        };
        let before = &self.staged.loaded.state;
        let tags = self.staged.tag_changes().iter().map(TagChange::reversed);
        let intent = Intent::undo(self.entry).with_tags(tags.collect());
        let restored = context.with_spinner("Restoring the backup", || {
            store.restore(stack, &self.now, &intent, before.input.sha256())
        });
        match (restored, before.pending.len()) {
            (Ok(_), 0) => Rollback::Whole,
            (Ok(_), operations) => Rollback::WithoutPending {
                operations,
                backups: vec![self.backup()],
            },
            (Err(error), _) => {
                let hint = prose!(
                    "The stack may still hold the edit. Do not run `up` before `stackmend undo STATE`; the backup is {}.",
                    self.backup().display().to_string()
                );
                Rollback::Failed(
                    error
                        .hint(hint)
                        .for_state(&self.staged.loaded.source.arguments()),
                )
            }
        }
    }
}

impl Rollback {
    /// The result of both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole, only) | (only, Self::Whole) => only,
            (Self::Failed(error), _) | (_, Self::Failed(error)) => Self::Failed(error),
            (
                Self::WithoutPending {
                    operations,
                    backups,
                },
                Self::WithoutPending {
                    operations: more,
                    backups: others,
                },
            ) => Self::WithoutPending {
                operations: operations + more,
                backups: [backups, others].concat(),
            },
        }
    }

    /// The error that ends a transaction over this many `states`, which was rolled back for `objection`.
    pub fn explain(self, objection: &Error, states: usize) -> Error {
        let cause = objection.message();
        let stacks = if states == 1 {
            "the stack is as it was"
        } else {
            "both stacks are as they were"
        };
        let error = match self {
            Self::Failed(error) => {
                return error
                    .at(format!("{cause}, and the rollback failed"))
                    .with_kind(ErrorKind::Partial);
            }
            Self::Whole => {
                Error::refused(format!("{cause}, so the edit was rolled back; {stacks}"))
            }
            Self::WithoutPending {
                operations,
                backups,
            } => {
                let backups: Vec<String> = backups
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect();
                let message = format!(
                    "{cause}, so the resources were rolled back{}; no import can bring back the {}",
                    if states == 1 { "" } else { " in both stacks" },
                    count(operations, "pending operation")
                );
                Error::new(ErrorKind::Partial, message).hint(format!(
                    "Their only record is now {}, from which `adopt-pending-create` still takes a create. Look in the cloud for each before the next `up`.",
                    backups.join(" and ")
                ))
            }
        };
        error
            .with_details(objection.details())
            .hint(objection.all_hints())
    }
}

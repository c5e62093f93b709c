//! Two previews side by side: from two machines, or from before and after an edit.

use std::collections::HashSet;

use super::{Preview, Step};
use crate::state::urn::Urn;

/// One diff of one step, or a step that names none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub urn: Urn,
    pub op: String,
    pub path: Option<String>,
    pub destroys: bool,
}

/// What an edit did to a preview.
#[derive(Debug, Default)]
pub struct Outcome {
    pub cured: Vec<Item>,
    pub remaining: Vec<Item>,
    pub new: Vec<Item>,
    /// Pulumi's errors, if the second preview failed and the first did not, or if it showed nothing at all.
    pub broken: Vec<String>,
    /// The first preview failed without a step, so what was there before is unknown.
    pub no_baseline: bool,
}

impl Item {
    fn of(step: &Step) -> Vec<Self> {
        let item = |path| Self {
            urn: step.urn.clone(),
            op: step.label().to_owned(),
            path,
            destroys: step.destroys(),
        };
        if step.diffs.is_empty() {
            vec![item(None)]
        } else {
            step.diffs
                .iter()
                .map(|diff| item(Some(diff.path.to_string())))
                .collect()
        }
    }
}

impl Outcome {
    pub fn of(before: &Preview, after: &Preview) -> Self {
        let items = |preview: &Preview| preview.changes().flat_map(Item::of).collect::<Vec<_>>();
        let (old, now) = (items(before), items(after));
        let (was, is): (HashSet<&Item>, HashSet<&Item>) =
            (old.iter().collect(), now.iter().collect());
        let no_baseline = before.is_void();
        // A replacement that became an update of the same path is an improvement.
        let milder = |item: &Item| {
            item.op == "update"
                && was.contains(&Item {
                    op: "replace".to_owned(),
                    destroys: true,
                    ..item.clone()
                })
        };
        let is_old =
            |item: &Item| was.contains(item) || milder(item) || (no_baseline && !item.destroys);
        let (remaining, new) = now.iter().cloned().partition(is_old);
        let is_broken = before.errors.is_empty() || now.is_empty();
        let broken = if is_broken {
            after.errors.clone()
        } else {
            Vec::new()
        };
        // A preview that stopped early says nothing of the steps that it did not reach.
        let cured = old
            .iter()
            .filter(|item| after.errors.is_empty() && !is.contains(item))
            .cloned()
            .collect();
        Self {
            cured,
            remaining,
            new,
            broken,
            no_baseline,
        }
    }

    pub fn did_harm(&self) -> bool {
        !self.new.is_empty() || !self.broken.is_empty()
    }
}

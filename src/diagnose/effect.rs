//! What an edit did to a preview.

use std::collections::HashSet;

use serde::Serialize;

use super::preview::Preview;
use super::step::{PreviewStep, StepOp};
use crate::state::urn::Urn;

/// One diff of one step, or a step that names none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct PreviewItem {
    pub urn: Urn,
    pub op: StepOp,
    pub path: Option<String>,
    #[serde(skip)]
    pub destroys: bool,
}

/// What an edit did to a preview.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Effect {
    /// Pulumi's errors, if the second preview failed and the first did not, or if it showed nothing at all.
    #[serde(rename = "errors")]
    pub broken: Vec<String>,
    pub cured: Vec<PreviewItem>,
    pub remaining: Vec<PreviewItem>,
    pub new: Vec<PreviewItem>,
    /// The first preview failed without a step, so what was there before is unknown.
    #[serde(skip)]
    pub no_baseline: bool,
}

impl PreviewItem {
    fn of(step: &PreviewStep) -> Vec<Self> {
        let item = |path| Self {
            urn: step.urn.clone(),
            op: step.shown_op(),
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

impl Effect {
    pub fn of(before: &Preview, after: &Preview) -> Self {
        let items = |preview: &Preview| {
            preview
                .changes()
                .flat_map(PreviewItem::of)
                .collect::<Vec<_>>()
        };
        let old = items(before);
        let now = items(after);
        let (was, is): (HashSet<&PreviewItem>, HashSet<&PreviewItem>) =
            (old.iter().collect(), now.iter().collect());
        let no_baseline = before.is_void();
        // A replacement that became an update of the same path is an improvement.
        let milder = |item: &PreviewItem| {
            item.op == StepOp::Update
                && was.contains(&PreviewItem {
                    op: StepOp::Replace,
                    destroys: true,
                    ..item.clone()
                })
        };
        let is_old = |item: &PreviewItem| {
            was.contains(item) || milder(item) || (no_baseline && !item.destroys)
        };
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

//! What an edit did to a preview.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::preview::Preview;
use super::step::{PreviewStep, StepOp};
use crate::state::urn::Urn;
use crate::words::count;

/// One diff of one step, or a step that names none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct PreviewItem {
    pub urn: Urn,
    pub op: StepOp,
    pub path: Option<String>,
    #[serde(skip)]
    pub destroys: bool,
}

/// What an edit did to a preview.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Effect {
    pub outcome: Outcome,
    /// Pulumi's errors, where the outcome is `Broke` or `Unproven`.
    pub errors: Vec<String>,
    pub cured: Vec<PreviewItem>,
    pub remaining: Vec<PreviewItem>,
    pub new: Vec<PreviewItem>,
    /// The first preview failed, so not all that was there before is known.
    #[serde(skip)]
    pub is_baseline_partial: bool,
}

/// Whether the preview ran to its end, before the edit and after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Ran,
    /// It failed before the edit, and runs now.
    Mended,
    /// It fails in a way in which it did not before.
    Broke,
    /// It fails as it did before, after showing some changes.
    StillFails,
    /// It fails before its first change, as it did without the edit.
    Unproven,
}

impl Outcome {
    fn of(before: &Preview, after: &Preview, touched: &HashSet<Urn>) -> Self {
        let is_about_edit = |error: &String| {
            !before.errors.contains(error) && touched.iter().any(|urn| error.contains(urn.as_str()))
        };
        match (before.errors.is_empty(), after.errors.is_empty()) {
            (true, true) => Self::Ran,
            (false, true) => Self::Mended,
            (true, false) => Self::Broke,
            _ if after.is_void() && (before.is_void() || before.errors == after.errors) => {
                Self::Unproven
            }
            _ if after.is_void() || after.errors.iter().any(is_about_edit) => Self::Broke,
            _ => Self::StillFails,
        }
    }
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
    /// `touched` are the resources that the edit changed, by their old and their new URNs.
    /// `recreated` were forgotten on purpose, so their creation is no harm. `added` are entries that
    /// the state lacked, so an update of one is less than the create that it ends.
    pub fn of(
        before: &Preview,
        after: &Preview,
        touched: &HashSet<Urn>,
        recreated: &HashSet<Urn>,
        added: &HashSet<&Urn>,
    ) -> Self {
        let items = |preview: &Preview| {
            // Pulumi lists independent steps in no fixed order.
            let mut items: Vec<PreviewItem> = preview.changes().flat_map(PreviewItem::of).collect();
            items.sort_by(|one, other| one.urn.cmp(&other.urn));
            items
        };
        let old = items(before);
        let now = items(after);
        let was: HashSet<&PreviewItem> = old.iter().collect();
        let is: HashSet<&PreviewItem> = now.iter().collect();
        let reached: HashSet<&Urn> = before.steps.iter().map(|step| &step.urn).collect();
        let is_baseline_void = before.is_void();
        // A replacement that became an update of the same path is an improvement.
        let is_milder = |item: &PreviewItem| {
            item.op == StepOp::Update
                && was.contains(&PreviewItem {
                    op: StepOp::Replace,
                    destroys: true,
                    ..item.clone()
                })
        };
        // A first preview that stopped early says nothing of the resources that it did not reach.
        let is_edits_doing = |item: &PreviewItem| {
            if is_baseline_void {
                return touched.contains(&item.urn) && item.destroys;
            }
            before.errors.is_empty() || reached.contains(&item.urn) || touched.contains(&item.urn)
        };
        let is_expected = |item: &PreviewItem| match item.op {
            StepOp::Create => recreated.contains(&item.urn),
            StepOp::Update => added.contains(&item.urn),
            _ => false,
        };
        let is_new = |item: &PreviewItem| {
            !was.contains(item) && !is_milder(item) && !is_expected(item) && is_edits_doing(item)
        };
        let (new, remaining) = now.iter().cloned().partition(is_new);
        let cured = old
            .iter()
            .filter(|item| after.errors.is_empty() && !is.contains(item));
        let outcome = Outcome::of(before, after, touched);
        Self {
            outcome,
            errors: match outcome {
                Outcome::Broke | Outcome::Unproven => after.errors.clone(),
                Outcome::Ran | Outcome::Mended | Outcome::StillFails => Vec::new(),
            },
            cured: cured.cloned().collect(),
            remaining,
            new,
            is_baseline_partial: !before.errors.is_empty(),
        }
    }

    /// Why the edit must not stay, if it must not.
    pub fn objection(&self) -> Option<String> {
        match self.outcome {
            _ if !self.new.is_empty() => Some(format!(
                "the edit brought {}",
                count(self.new.len(), "new diff")
            )),
            Outcome::Broke => Some("the edit broke the preview".to_owned()),
            Outcome::Unproven => Some(
                "the preview fails with and without the edit, which is thus unproven".to_owned(),
            ),
            Outcome::Ran | Outcome::Mended | Outcome::StillFails => None,
        }
    }
}

//! Each object that `up` would delete, with what is lost with it. A preview has no step for some of them.

use std::collections::HashSet;

use super::index::Index;
use crate::facts::holdings::{Going, Harmless, Loss};
use crate::grouping::indexed;
use crate::json::Json;
use crate::runs::step::{PreviewStep, StepOp, source_position};
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// No option in the program reaches the copy that a replacement has left.
pub const KEEP_OLD_COPY: &str = "See that nothing in the old object is needed. To keep it, forget it: `stackmend check STATE` has the command.";

#[derive(Clone, Debug)]
pub struct Fate {
    pub urn: Urn,
    pub is_replaced: bool,
    pub loss: Loss,
    pub unseen: Option<UnseenDelete>,
    pub source_position: Option<String>,
}

/// Why an object goes for which the preview has no step, and what keeps it.
#[derive(Clone, Debug)]
pub struct UnseenDelete {
    pub why: String,
    pub hint: &'static str,
}

impl UnseenDelete {
    fn left_over() -> Self {
        Self {
            why: "An earlier replacement left its old object to be deleted, which a preview does not show.".to_owned(),
            hint: KEEP_OLD_COPY,
        }
    }

    fn going_with(owner: &Urn) -> Self {
        Self {
            why: format!(
                "By its `deletedWith`, it goes with {}, which the preview does not show.",
                owner.label()
            ),
            hint: "What goes with its owner is kept only by keeping that, or by detaching it first.",
        }
    }
}

pub fn fates(index: &Index<'_>) -> Vec<Fate> {
    let mut seen = HashSet::new();
    let steps = index
        .preview
        .changes()
        .filter(|step| step.destroys() && step.has_own_object());
    let steps: Vec<&PreviewStep> = steps.filter(|step| seen.insert(&step.urn)).collect();
    let mut fates: Vec<Fate> = steps.iter().map(|step| of_step(index, step)).collect();

    let stepped: HashSet<(&Urn, &str)> = steps
        .iter()
        .map(|it| (&it.urn, it.old.text("id")))
        .collect();
    let entries = || {
        index
            .neighbours
            .resources
            .iter()
            .copied()
            .filter(|it| it.custom && !it.external && !it.is_provider())
    };
    let left_over =
        entries().filter(|it| it.delete && !stepped.contains(&(&it.urn, it.id.as_str())));
    fates.extend(left_over.filter_map(|it| of_entry(index, it, UnseenDelete::left_over())));

    let live = entries().filter(|it| !it.delete);
    let mut followers = indexed(live, |&it| Some(&it.link(Link::DeletedWith)?.urn));
    let mut owners: Vec<&Urn> = steps
        .iter()
        .filter(|it| it.loses_object())
        .map(|it| &it.urn)
        .collect();
    while let Some(owner) = owners.pop() {
        for entry in followers
            .remove(owner)
            .unwrap_or_default()
            .into_iter()
            .filter(|it| !seen.contains(&it.urn))
        {
            fates.extend(of_entry(index, entry, UnseenDelete::going_with(owner)));
            owners.push(&entry.urn);
        }
    }
    fates
}

pub fn loss_of(index: &Index<'_>, step: &PreviewStep) -> Loss {
    if step.urn.is_provider() {
        return Loss::None(Harmless::HoldsNothing);
    }
    let forcing = step.diffs.iter().filter(|diff| diff.replaces);
    let stored = index
        .stored(&step.urn)
        .filter(|_| step.op != StepOp::DeleteReplaced);
    index.case.holdings.loss_of(&Going {
        token: step.urn.type_token(),
        old: &step.old,
        replacement: is_replacement(step).then(|| {
            (
                &step.new,
                forcing.filter_map(|diff| diff.path.field()).collect(),
            )
        }),
        stored: stored.as_ref(),
        read_outputs: index
            .case
            .asked
            .and_then(|asked| asked.read_outputs(&step.urn)),
    })
}

fn is_replacement(step: &PreviewStep) -> bool {
    !matches!(step.op, StepOp::Delete | StepOp::DeleteReplaced)
}

fn of_step(index: &Index<'_>, step: &PreviewStep) -> Fate {
    Fate {
        urn: step.urn.clone(),
        is_replaced: is_replacement(step),
        loss: loss_of(index, step),
        unseen: None,
        source_position: source_position(&step.new).or_else(|| source_position(&step.old)),
    }
}

/// What goes with its owner is not deleted by Pulumi, so no option of its own keeps it.
fn of_entry(index: &Index<'_>, entry: &Resource, unseen: UnseenDelete) -> Option<Fate> {
    let mut old = index.open(entry)?;
    if !entry.delete {
        old.insert("retainOnDelete", Json::from(false));
    }
    let going = Going {
        token: &entry.type_token,
        old: &old,
        replacement: None,
        stored: None,
        read_outputs: None,
    };
    Some(Fate {
        urn: entry.urn.clone(),
        is_replaced: false,
        loss: index.case.holdings.loss_of(&going),
        unseen: Some(unseen),
        source_position: source_position(&old),
    })
}

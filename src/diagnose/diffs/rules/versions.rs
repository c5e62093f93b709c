//! Changes of a resource that come with its provider's new version.

use super::family::Rules;
use crate::check::certainty::Danger;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::upgrades::Upgrade;
use crate::diagnose::diffs::values::{Origin, Values};
use crate::runs::step::{PreviewStep, StepOp};

pub const RULES: Rules = Rules {
    of_property: &[upgrade, new_property],
    of_whole_step: &[upgrade_of_step],
    ..Rules::NONE
};

fn suspect(lead: &str, upgrade: &Upgrade) -> Verdict {
    let fact = format!(
        "{lead}The replacement comes with its provider's change {}.",
        upgrade.change
    );
    Verdict::new(&codes::SUSPECT_REPLACEMENT, &fact).unasked()
}

/// A diff that has no better explanation than its provider's new version.
fn upgrade(property: &Property<'_>) -> Option<Verdict> {
    let step = property.step;
    let upgrade = property.index.upgrades.behind(step)?;
    let is_computed = property.differs_as(&codes::COMPUTED_VALUE);
    let is_open = is_computed
        || property.differs_as(&codes::REAL_CHANGE)
        || property.differs_as(&codes::MASKED_BY_SECRET);
    let lead = match property.origin {
        Origin::Program => {
            "The program's value is not the stored input. If you changed it, that is the cause, under any version. "
        }
        Origin::Nobody => "The program and the state agree on these values. ",
        _ => "",
    };
    (is_open && step.destroys() && upgrade.may_break).then(|| suspect(lead, &upgrade))
}

/// A preview may not show an upgrade. Its mark is an update, with no input changed, of a property that the outputs lack.
fn new_property(property: &Property<'_>) -> Option<Verdict> {
    let step = property.step;
    let is_new = property.differs_as(&codes::COMPUTED_VALUE)
        && step.old.get("outputs").is_some()
        && property.values.output.is_none();
    if !is_new || step.op != StepOp::Update {
        return None;
    }
    let fact = match property.index.upgrades.behind(step) {
        Some(upgrade) => format!("The provider's upgrade {} added this property.", upgrade.change),
        None if step.diffs.iter().any(|diff| Values::at(step, &diff.path).is_input()) => return None,
        None => "The program does not set this, and the state has no output for it. So the provider has a property that it lacked when it wrote the state, as after an upgrade.".to_owned(),
    };
    Some(Verdict::new(&codes::PROVIDER_UPGRADE, &fact))
}

fn upgrade_of_step(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let upgrade = index.upgrades.behind(step).filter(|it| it.may_break)?;
    step.destroys().then(|| suspect("", &upgrade))
}

/// A diff that is not the program's doing may be the new version's.
pub fn beside_upgrade(verdict: Verdict, property: &Property<'_>) -> Verdict {
    let has_own_cause = [
        &codes::SUSPECT_REPLACEMENT,
        &codes::STACK_REFERENCE,
        &codes::KNOWN_SYMPTOM,
    ];
    match property.index.upgrades.behind(property.step) {
        Some(upgrade)
            if verdict.danger == Danger::UnaskedLoss && !verdict.is_any(&has_own_cause) =>
        {
            verdict.adding(&format!(
                "It comes with its provider's change {}.",
                upgrade.change
            ))
        }
        _ => verdict,
    }
}

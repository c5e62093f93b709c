//! Changes that come from a provider: its version, its settings, or another one in its place.

use super::family::Rules;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::{StepPlace, Verdict};
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::upgrades::Upgrade;
use crate::diagnose::diffs::values::is_hidden;
use crate::facts::Facts;
use crate::facts::pointing::{Pointing, pointing};
use crate::json::Json;
use crate::plan::engine::change::raw_text;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::urn::ProviderRef;
use crate::words::count;

pub const RULES: Rules = Rules {
    of_property: &[setting],
    of_options: &[own_version, exchanged],
    of_whole_step: &[default_provider],
    ..Rules::NONE
};

fn changed(fact: &str) -> Verdict {
    Verdict::new(&codes::PROVIDER_CHANGED, fact)
}

fn own_version(_: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let upgrade = Upgrade::of_provider(step).filter(|_| step.urn.is_provider())?;
    Some(changed(&format!(
        "The provider changes {}.",
        upgrade.change
    )))
}

fn default_provider(_: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let fact = "A default provider comes or goes, as when its SDK's version changes.";
    step.urn.is_default_provider().then(|| changed(fact))
}

/// The resource gets another provider, or its own is replaced.
fn exchanged(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let (old, new) = (step.old.text("provider"), step.new.text("provider"));
    let is_reason = step
        .diffs
        .iter()
        .any(|diff| diff.path.field() == Some("provider"));
    // The other diffs name an upgrade.
    let has_diffs = !step.diffs.is_empty() || !step.unlisted_diffs().is_empty();
    let is_named_anyway = index.upgrades.behind(step).is_some() && !is_reason && has_diffs;
    if old.is_empty() || new.is_empty() || old == new || is_named_anyway {
        return None;
    }
    let [old, new] = [old, new].map(|it| ProviderRef::parse(it).urn);
    let verdict = if old != new {
        let place = StepPlace {
            old: raw_text(old.as_str()),
            new: raw_text(new.as_str()),
            ..StepPlace::default()
        };
        Verdict {
            step: Some(place),
            ..changed(&format!(
                "Its provider changes from `{}` to `{}`.",
                old.name(),
                new.name()
            ))
        }
    } else if old.is_default_provider()
        && index.change_of(old.as_str()).is_none()
        && step.destroys()
    {
        let fact = format!(
            "Its default provider, {}, is replaced, which a preview does not show. That comes from the \
             provider's version or the stack's configuration, and not from this resource.",
            old.label()
        );
        changed(&fact).likely(Test::PackageVersions).unasked().hinted(
            "Go back to the provider's earlier version, or to the configuration that it had. If both reach the same place, `-r set-provider-config` stores a new setting.",
        )
    } else {
        Verdict::new(
            &codes::KNOCK_ON,
            &format!(
                "It follows from the replacement of its provider, {}.",
                old.label()
            ),
        )
    };
    Some(verdict.at(&"provider"))
}

/// A diff in a provider's own settings.
fn setting(property: &Property<'_>) -> Option<Verdict> {
    let step = property.step;
    step.urn.is_provider().then(|| {
        replacing_setting(property).unwrap_or_else(|| match step.op {
            StepOp::Update => changed("A setting of this provider changes.").hinted(
                "The provider is updated in place, which replaces nothing. See that it still reaches the same account. Until an `up`, a refresh and a destroy use the stored value.",
            ),
            _ => changed("A setting of this provider changes."),
        })
    })
}

fn replacing_setting(property: &Property<'_>) -> Option<Verdict> {
    let Property { step, diff, .. } = property;
    let users = property.index.replaced_users.get(&step.urn)?;
    let key = diff.path.field().filter(|_| diff.replaces)?;
    let (old, new) = (step.old.get("inputs")?, step.new.get("inputs")?);
    let facts = Facts::of_type(step.urn.type_token());
    let takes = format!(
        "Pulumi would replace its {} with it",
        count(*users, "resource")
    );
    if old.get(key) == new.get(key) && !is_hidden(new.get(key)) {
        let fact = format!("The provider's `{key}` is the stored one. {takes}.");
        return Some(Verdict::new(&codes::EQUAL_VALUES, &fact).unasked().hinted(
            "Compare the provider's stored `outputs` with its `inputs`: it diffs against the outputs, and they should be alike.",
        ));
    }
    let store = Cure::recipe("set-provider-config")
        .with("key", key)
        .on(&step.urn);
    let (fact, cure) = match pointing(facts, old, new) {
        Pointing::Elsewhere(setting) => {
            let fact =
                format!("By its `{setting}`, the provider now reaches another place. {takes}.");
            return Some(changed(&fact).hinted(
                "If that is not meant, restore the setting in the program or its configuration.",
            ));
        }
        Pointing::Alike => (
            format!("Its `{key}` changes, and still reaches the same place. {takes} all the same."),
            store.labelled(format!("Store the new `{key}`")),
        ),
        Pointing::Unstated(_) | Pointing::Unclear(_) => (
            format!("Its `{key}` changes, and nothing here shows where that leads. {takes}."),
            Cure {
                is_last_resort: true,
                ..store.labelled(format!(
                    "Only if it reaches the same place, store the new `{key}`"
                ))
            },
        ),
    };
    let mut hint = "Once the state has the program's new setting, nothing is replaced.".to_owned();
    if let Some(setting) = facts.settling_setting() {
        hint += &format!(
            " Without an edit: deploy a `{setting}` for the provider with the old `{key}`, and change it then."
        );
    }
    let has_new_value = new.get(key).is_some_and(|value| !Json::is_empty(value));
    Some(
        changed(&fact)
            .hinted(hint)
            .unasked()
            .cured_by(has_new_value.then_some(cure)),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{PREFIX, entry, explained, step};

    #[test]
    fn a_default_provider_that_is_replaced_unseen_is_the_cause_and_a_declared_one_has_its_own_step()
    {
        for (name, expected) in [
            ("default_1_0_0", "provider-changed likely UnaskedLoss"),
            ("east", "knock-on shown Loss"),
        ] {
            let [old, new] = ["p", "q"].map(|id| {
                let mut resource = entry("a:b:C", "x", json!({}));
                resource["provider"] = json!(format!("{PREFIX}pulumi:providers:a::{name}::{id}"));
                resource
            });
            assert_eq!(
                explained(&[], &[step("replace", &old, &new, &["provider"])]),
                [expected]
            );
        }
    }
}

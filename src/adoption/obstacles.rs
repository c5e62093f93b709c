//! What settles a wanted resource before any provider is asked.

use super::result::{AdoptionOutcome, AdoptionResult};
use super::tally::AdoptionTally;
use super::wanted::{Wanted, WantedKind, places_of};
use crate::facts::role::Role;
use crate::json::Json;
use crate::state::graph::references::Link;
use crate::state::urn::Urn;

impl AdoptionTally {
    /// The result, where it is known without a look at the cloud.
    pub(super) fn obstacle(&self, wanted: &Wanted) -> Option<AdoptionResult> {
        let result =
            |outcome, message: &str| Some(AdoptionResult::new(wanted, outcome, message.to_owned()));
        let kind = wanted.kind();
        if self.is_left_out(&wanted.urn) && kind == WantedKind::Object {
            return result(AdoptionOutcome::Absent, "You said so.");
        }
        if wanted.pending.is_some() && kind != WantedKind::Object {
            return result(AdoptionOutcome::Absent, "It exists only in a state.");
        }
        if kind == WantedKind::Generated && !self.evidence.values.contains_key(&wanted.urn) {
            return result(AdoptionOutcome::Generated, "");
        }
        if wanted.facts().shares_object(wanted.token()) && kind == WantedKind::Object {
            return result(
                AdoptionOutcome::Absent,
                "It has no object of its own, and `up` applies it again.",
            );
        }
        self.want_of_others(wanted)
    }

    /// The result, where it needs a resource or a value that is not there.
    fn want_of_others(&self, wanted: &Wanted) -> Option<AdoptionResult> {
        let result =
            |outcome, message: &str| Some(AdoptionResult::new(wanted, outcome, message.to_owned()));
        let kind = wanted.kind();
        let given = self.evidence.given_ids.get(&wanted.urn);
        let links = wanted.links();
        let missing: Vec<_> = links
            .iter()
            .filter(|it| self.live(&it.urn).is_none())
            .collect();
        let outcome_of = |urn: &Urn| {
            self.results
                .iter()
                .find(|it| it.urn == *urn)
                .map(|it| it.outcome)
        };
        let is_unready =
            self.has_news && kind != WantedKind::Component && wanted.has_unknown_input();
        if wanted.pending.is_none()
            && (is_unready
                || missing
                    .iter()
                    .any(|it| outcome_of(&it.urn) == Some(AdoptionOutcome::NextLevel)))
        {
            return result(AdoptionOutcome::NextLevel, "");
        }
        let needed = missing.iter().find(|it| match it.link {
            Link::Parent | Link::Provider => true,
            Link::PropertyDependency => {
                given.is_none()
                    && self.is_placed_by(wanted, it.path.get(1).and_then(|key| key.key()), &it.urn)
            }
            _ => false,
        });
        match needed.map(|it| (&it.urn, outcome_of(&it.urn))) {
            Some((urn, Some(AdoptionOutcome::Absent))) if given.is_none() => result(
                AdoptionOutcome::Absent,
                &format!("It needs {}, which is not there either.", urn.name()),
            ),
            Some((urn, None)) if urn.is_default_provider() => result(
                AdoptionOutcome::CannotTell,
                "A saved preview leaves its default provider out. `--run-preview` sees that.",
            ),
            Some((urn, _)) => result(
                AdoptionOutcome::CannotTell,
                &format!("It needs {}, which is not in the state.", urn.label()),
            ),
            None => self
                .want_of_settings(wanted)
                .and_then(|why| result(AdoptionOutcome::CannotTell, why)),
        }
    }

    /// Whether the input `key` says which object this is, and has from `source` a value that only the preview has.
    fn is_placed_by(&self, wanted: &Wanted, key: Option<&str>, source: &Urn) -> bool {
        let made_up = self
            .level
            .iter()
            .find(|it| it.urn == *source)
            .and_then(Wanted::made_up_name);
        let is_made_up = |part: &Json| {
            part.as_str()
                .zip(made_up.as_ref())
                .is_some_and(|(text, name)| text.contains(&name.text))
        };
        let mut unknown = wanted
            .gaps()
            .into_iter()
            .chain(places_of(&wanted.inputs(), is_made_up));
        unknown.any(|place| place.field() == key && wanted.role_at(&place) != Role::Setting)
    }

    fn want_of_settings(&self, wanted: &Wanted) -> Option<&'static str> {
        match wanted.kind() {
            WantedKind::Provider if wanted.has_hidden_input() => Some(
                "The preview hides a secret in its settings. `--run-preview` sees that, if the preview succeeds.",
            ),
            WantedKind::Provider if wanted.has_unknown_input() => {
                Some("Its settings are known only after an `up`.")
            }
            WantedKind::Object | WantedKind::Generated if self.provider_of(wanted).is_none() => {
                Some("The program replaces its provider, so the state does not say where to look.")
            }
            _ => None,
        }
    }
}

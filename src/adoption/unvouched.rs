//! The test of the account where the state has no object to vouch for it, as when it is lost.
//! The objects that are looked for must then do that themselves.

use super::query::{ObjectQuery, SearchEnd};
use super::result::AdoptionOutcome;
use super::wanted::Wanted;
use crate::asking::account::{Account, Seen, Sighting};
use crate::asking::provider::ResourceEntry;
use crate::error::{Error, Result};
use crate::facts::marks::{Marks, compare_marks, has_random_id, unique_output};
use crate::facts::role::{Role, Roles};
use crate::grouping::grouped;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

#[derive(Default)]
pub struct Unvouched(Vec<Search>);

struct Search {
    provider: Urn,
    urn: Urn,
    is_regional: bool,
    /// The history has it. Otherwise it may be missing because it was never made.
    once_existed: bool,
    outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// With the mark or the id that the history has.
    FoundItself,
    FoundByName {
        has_mark: bool,
    },
    Absent,
    /// It is not under an id that was only a guess.
    Missed {
        has_only_a_name: bool,
    },
}

impl Unvouched {
    /// An id that the user gave, and an object that Pulumi's own run met, need no other word.
    pub fn note(&mut self, query: &ObjectQuery, end: &SearchEnd) {
        let wanted = &query.wanted;
        if query.given_id.is_some() || !query.errors.is_empty() || wanted.pending.is_some() {
            return;
        }
        let is_itself = |found: &ResourceEntry| {
            query.earlier.as_ref().is_some_and(|earlier| {
                compare_marks(&earlier.tree(), &found.tree()) == Marks::Agree
                    || (earlier.id == found.id && has_random_id(&found.tree()))
            })
        };
        let outcome = match &end.entry {
            Some(found) if is_itself(found) => Outcome::FoundItself,
            Some(found) => Outcome::FoundByName {
                has_mark: unique_output(&found.tree()).is_some(),
            },
            None if end.result.outcome == AdoptionOutcome::Absent => Outcome::Absent,
            None if end.was_missed => Outcome::Missed {
                has_only_a_name: has_only_a_name(wanted),
            },
            None => return,
        };
        self.0.push(Search {
            provider: query.provider.urn.clone(),
            urn: wanted.urn.clone(),
            is_regional: wanted.facts().is_regional(wanted.token()),
            once_existed: query.earlier.is_some(),
            outcome,
        });
    }

    pub fn refuse_other_account(&self) -> Result<()> {
        for searches in grouped(&self.0, |it| it.provider.clone()) {
            if searches.iter().any(|it| it.outcome == Outcome::FoundItself) {
                continue;
            }
            let (found, others): (Vec<&Search>, Vec<&Search>) = searches
                .iter()
                .partition(|it| matches!(it.outcome, Outcome::FoundByName { .. }));
            let mut missing: Vec<&Search> = others
                .into_iter()
                .filter(|it| it.is_missing_beside(&found))
                .collect();
            if missing.len() < found.len() {
                missing.retain(|it| it.once_existed);
            }
            let mut sightings = Vec::from_iter(found.iter().map(|it| it.sighting(Seen::ByName)));
            sightings.extend(missing.iter().map(|it| it.sighting(Seen::Missing)));
            if !found.is_empty() && Account::of(&sightings).is_suspect() {
                return Err(refusal(&found, &missing));
            }
        }
        Ok(())
    }
}

impl Search {
    fn sighting(&self, seen: Seen) -> Sighting {
        Sighting {
            seen,
            is_regional: self.is_regional,
        }
    }

    /// A guess is good where it has found another of the type, or where the provider knows objects by nothing but names.
    fn is_missing_beside(&self, found: &[&Search]) -> bool {
        let Outcome::Missed { has_only_a_name } = self.outcome else {
            return true;
        };
        let is_bare = |it: &&Search| it.outcome == Outcome::FoundByName { has_mark: false };
        found
            .iter()
            .any(|it| it.urn.type_token() == self.urn.type_token())
            || (has_only_a_name && found.iter().all(is_bare))
    }
}

fn has_only_a_name(wanted: &Wanted) -> bool {
    let roles = Roles::of(wanted.token());
    let inputs = roles.keyed_inputs(&wanted.tree);
    let is_place = |key: &str| matches!(roles.role(key), Role::Places | Role::MayPlace);
    !wanted.names().is_empty() && !inputs.iter().any(|(key, _)| is_place(key))
}

fn refusal(found: &[&Search], missing: &[&Search]) -> Error {
    let names = at_most(8, missing.iter().map(|it| it.urn.name().to_owned()));
    Error::refused(format!(
        "the provider `{}` finds only the names of {}, and misses {}, so it may look in another account",
        found[0].provider.name(),
        count(found.len(), "object"),
        missing.len()
    ))
    .with_details([format!("It misses {}.", names.join(", "))])
    .hint("Check whom you are logged in as, and where the provider points. If that is right, give `--map NAME=ID` for each object that it found.")
}

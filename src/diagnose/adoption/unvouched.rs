//! The test of the account where the state has no object to vouch for it, as when it is lost.
//! The objects that are looked for must then do that themselves.

use super::result::{AdoptionOutcome, AdoptionResult};
use super::search::ObjectQuery;
use crate::diagnose::account::{Account, Seen, Sighting};
use crate::diagnose::asking::informant::ResourceEntry;
use crate::error::{Error, Result};
use crate::facts::marks::{Marks, compare_marks, has_random_id};
use crate::grouping::grouped;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

#[derive(Default)]
pub struct Unvouched(Vec<Search>);

struct Search {
    provider: Urn,
    urn: Urn,
    sighting: Sighting,
    /// The history has it. Otherwise it may be missing because it was never made.
    once_existed: bool,
}

impl Unvouched {
    /// An id that the user gave, and an object that Pulumi's own run met, need no other word.
    pub fn note(
        &mut self,
        query: &ObjectQuery,
        result: &AdoptionResult,
        entry: Option<&ResourceEntry>,
    ) {
        if query.given_id.is_some() || !query.errors.is_empty() || result.was_pending {
            return;
        }
        let is_itself = |found: &ResourceEntry| {
            query.earlier.as_ref().is_some_and(|earlier| {
                compare_marks(&earlier.tree(), &found.tree()) == Marks::Agree
                    || (earlier.id == found.id && has_random_id(&found.tree()))
            })
        };
        let seen = match result.outcome {
            AdoptionOutcome::Adopted if entry.is_some_and(is_itself) => Seen::Itself,
            AdoptionOutcome::Adopted => Seen::ByName,
            AdoptionOutcome::Absent => Seen::Missing,
            _ => return,
        };
        let wanted = &query.wanted;
        self.0.push(Search {
            provider: query.provider.urn.clone(),
            urn: wanted.urn.clone(),
            sighting: Sighting {
                seen,
                is_regional: wanted.facts().is_regional(wanted.token()),
            },
            once_existed: query.earlier.is_some(),
        });
    }

    pub fn refuse_other_account(&self) -> Result<()> {
        for searches in grouped(&self.0, |it| it.provider.clone()) {
            let (missing, found): (Vec<&Search>, Vec<&Search>) = searches
                .iter()
                .partition(|it| it.sighting.seen == Seen::Missing);
            let counts = |it: &&&Search| it.once_existed || missing.len() >= found.len();
            let telling = found.iter().chain(missing.iter().filter(counts));
            let sightings: Vec<Sighting> = telling.map(|it| it.sighting).collect();
            let is_shown = found.iter().any(|it| it.sighting.seen == Seen::Itself);
            if found.is_empty() || is_shown || !Account::of(&sightings).is_suspect() {
                continue;
            }
            let names = at_most(8, missing.iter().map(|it| it.urn.name().to_owned()));
            return Err(Error::refused(format!(
                "the provider `{}` finds only the names of {}, and misses {}, so it may look in another account",
                searches[0].provider.name(),
                count(found.len(), "object"),
                missing.len()
            ))
            .with_details([format!("It misses {}.", names.join(", "))])
            .hint("Check whom you are logged in as, and where the provider points. If that is right, give `--map NAME=ID` for each object that it found."));
        }
        Ok(())
    }
}

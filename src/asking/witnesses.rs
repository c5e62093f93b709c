//! Looking for more of a provider's objects, until it is plain whose account it looks in.

use super::anew::ObjectReader;
use super::provider::{Provider, Silence};
use super::question::ProviderQuestion;
use super::search::Filling;
use crate::asking::account::{Account, Sighting};
use crate::parallel;

const AT_ONCE: usize = 8;

/// `sightings` are those of the objects that were read anyway.
pub fn account_of(
    plugin: &dyn Provider,
    mut sightings: Vec<Sighting>,
    witnesses: &[ProviderQuestion],
) -> Result<Account, Silence> {
    let filling = Filling::FromInputs {
        doubted: Vec::new(),
    };
    for some in witnesses.chunks(AT_ONCE) {
        let is_settled = match Account::of(&sightings) {
            Account::Same => true,
            Account::Unseen => sightings.len() >= AT_ONCE,
            Account::SameNames | Account::InDoubt | Account::Another => false,
        };
        if is_settled {
            break;
        }
        for sighting in parallel::jobs(AT_ONCE, some, |witness| {
            let look = ObjectReader::new(plugin, witness).read_anew(&filling)?;
            Ok(look.sighting(&witness.entry))
        }) {
            sightings.push(sighting?);
        }
    }
    Ok(Account::of(&sightings))
}

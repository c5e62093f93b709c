//! The one test of "the same account": whether a provider looks where the stack's objects are.
//!
//! Credentials come from the environment, and another account or server may have objects of the same
//! names. So a name shows nothing. A mark that differs refutes, and an object that is missing casts doubt.

/// Fewer resources than this are deleted by hand together, as a bucket is with its policy.
const FEWEST_VANISHED: usize = 3;

/// What came of looking for one of the stack's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// It has a mark or an id that no namesake could have.
    Itself,
    /// Something has its name.
    ByName,
    /// What has its name has another ARN, uid or time of creation.
    Namesake,
    Missing,
    /// The provider could not look.
    Unread,
}

#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub seen: Seen,
    /// It is found from one region only. Any other object says nothing of the region.
    pub is_regional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    /// An object is the stack's very own.
    Same,
    /// All objects are there, and only names speak for them.
    SameNames,
    /// Some are missing, and nothing shows the others to be the stack's own.
    InDoubt,
    /// Most are missing, or one is a namesake.
    Another,
    /// Nothing could be read.
    Unseen,
}

impl Account {
    pub fn of(sightings: &[Sighting]) -> Self {
        let count = |seen: Seen| sightings.iter().filter(|it| it.seen == seen).count();
        let amiss = count(Seen::Missing) + count(Seen::Namesake);
        let read = sightings.len() - count(Seen::Unread);
        let is_region_at_issue = sightings
            .iter()
            .any(|it| it.is_regional && it.seen == Seen::Missing);
        let is_shown = sightings
            .iter()
            .any(|it| it.seen == Seen::Itself && (it.is_regional || !is_region_at_issue));
        if amiss >= FEWEST_VANISHED && amiss * 2 > read {
            Self::Another
        } else if is_shown {
            Self::Same
        } else if count(Seen::Namesake) > 0 {
            Self::Another
        } else if amiss > 0 {
            Self::InDoubt
        } else if read > 0 {
            Self::SameNames
        } else {
            Self::Unseen
        }
    }

    /// Whether nothing may be forgotten, adopted or read anew.
    pub fn is_suspect(self) -> bool {
        matches!(self, Self::InDoubt | Self::Another)
    }
}

#[cfg(test)]
mod tests {
    use super::Seen::{ByName, Itself, Missing, Namesake, Unread};
    use super::*;

    #[test]
    fn a_name_shows_nothing() {
        for (seen, account) in [
            (&[Itself, Missing, Namesake][..], Account::Same),
            (&[ByName, ByName, Unread], Account::SameNames),
            (&[ByName, ByName, ByName, Missing], Account::InDoubt),
            (&[ByName, ByName, Namesake], Account::Another),
            (&[Itself, Missing, Missing, Missing], Account::Another),
            (&[Unread], Account::Unseen),
        ] {
            let regional = |seen: &Seen| Sighting {
                seen: *seen,
                is_regional: true,
            };
            let sightings: Vec<Sighting> = seen.iter().map(regional).collect();
            assert_eq!(Account::of(&sightings), account, "{seen:?}");
        }
    }

    #[test]
    fn a_global_object_does_not_vouch_for_the_region() {
        let with_missing = |is_regional| {
            let role = Sighting {
                seen: Itself,
                is_regional: false,
            };
            let seen = Missing;
            Account::of(&[role, Sighting { seen, is_regional }])
        };
        assert_eq!(with_missing(true), Account::InDoubt);
        assert_eq!(with_missing(false), Account::Same);
    }
}

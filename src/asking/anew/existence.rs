//! Whether an entry's object is there, and what a read that misses it shows.

use crate::asking::provider::DiffResult;

/// What is known of the object behind an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Existence {
    NotLookedFor,
    There,
    /// The provider only gave back what it was sent.
    Echoed,
    /// The provider says that it is not there, which other credentials would make it say too.
    NotFound,
    /// The same, and the provider finds another that is the stack's very own.
    Gone,
    /// Something has its name, in an account that may be another.
    Unproven,
    /// What has its name has another value for this mark.
    Namesake(String),
    /// Its id leads to an object that has another value for this input, which names it.
    Another(String),
    /// The text is a sentence.
    Unknown(String),
}

pub(super) fn absence(warning: Option<String>) -> Existence {
    warning.map_or(Existence::NotFound, |words| {
        Existence::Unknown(format!(
            "The provider did not find it, and warned: “{words}”"
        ))
    })
}

pub(super) fn failure(words: &str) -> Existence {
    Existence::Unknown(format!("When the provider was to read it, {words}"))
}

/// A refresh goes by the stored outputs, so where those are in doubt, its "not there" is too.
pub(super) fn after_two_misses(
    of_import: Existence,
    of_refresh: Existence,
    diff: &DiffResult,
) -> Existence {
    match (of_import, of_refresh) {
        (Existence::Echoed, Existence::NotFound) if *diff != DiffResult::Takes => Existence::Echoed,
        (Existence::Echoed, of_refresh) => of_refresh,
        (Existence::NotFound, of_refresh) if !diff.rejects() => of_refresh,
        (Existence::Unknown(_), Existence::NotFound) if *diff == DiffResult::Takes => {
            Existence::NotFound
        }
        (of_import, _) => of_import,
    }
}

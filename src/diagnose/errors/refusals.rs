//! Why each delete of a failed destroy was refused.

use super::failure::failures;
use super::relations::HELD;
use crate::check::codes;
use crate::diagnose::directory::Directory;
use crate::facts::errors::Family;
use crate::pattern::Pattern;
use crate::runs::preview::is_about_protect;
use crate::runs::transcript::{Doing, PulumiRun};
use crate::state::State;
use crate::state::resource::Serial;

/// The login itself is refused, and not one permission.
static LOGIN: Pattern = Pattern::new(
    r"(?i)authenticat|(?:provide|valid|bad) credential|expired|unauthori[sz]ed\b|ClientTokenId|invalid_grant",
);
static NOT_EMPTY: Pattern = Pattern::new(r"(?i)not ?empty|containing objects");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The provider cannot reach its service, or cannot log in.
    CutOff,
    Undeletable,
    InUse,
    Other,
}

pub struct Refusal {
    pub serial: Serial,
    pub cause: Cause,
    pub said: String,
}

impl Cause {
    pub fn of(words: &str) -> Self {
        match Family::of(words).map(|family| family.code.as_str()) {
            Some(code) if code == codes::UNDELETABLE.name => Self::Undeletable,
            Some(code) if code == codes::UNREACHABLE.name => Self::CutOff,
            Some(code) if code == codes::ACCESS_DENIED.name && LOGIN.is_in(words) => Self::CutOff,
            Some(code) if code == codes::ACCESS_DENIED.name => Self::Other,
            _ if HELD.is_in(words) || NOT_EMPTY.is_in(words) => Self::InUse,
            _ => Self::Other,
        }
    }
}

/// The state itself shows what is protected, so those errors are left out.
pub fn refusals(run: &PulumiRun, state: &State) -> Vec<Refusal> {
    let directory = Directory::of(state);
    let mut found: Vec<Refusal> = Vec::new();
    for failure in failures(&run.diagnostics, &directory) {
        let is_of_delete = failure.is_error && failure.doing.is_none_or(|it| it == Doing::Delete);
        let resource = failure
            .resource
            .filter(|_| is_of_delete && !is_about_protect(failure.message));
        if let Some(resource) =
            resource.filter(|it| found.iter().all(|known| known.serial != it.serial))
        {
            found.push(Refusal {
                serial: resource.serial,
                cause: Cause::of(&failure.bare),
                said: failure.message.to_owned(),
            });
        }
    }
    found
}

//! From an error message to its cause.
//!
//! `failure` ties each message to its resource in the `directory`, and `wording` takes the names
//! out of it. `cause` then goes through the evidence, the surest first: `by_state`, `by_recipe`,
//! the stored values (`stored_type`, `stored_shape`, by the keys in `spelling`), and only then
//! the words (`exists`, `families`, `gone`). `unexplained` says what was looked at.
//! `explain` makes one finding of one cause, and `interruption` one of a run that was killed.

mod by_recipe;
mod by_state;
mod cause;
mod directory;
mod exists;
mod explain;
mod failure;
mod families;
mod gone;
mod interruption;
mod spelling;
mod stored_shape;
mod stored_type;
mod unexplained;
mod wording;

pub use cause::ErrorContext;
pub use directory::is_shown_as;
pub use explain::{explain, explain_run};

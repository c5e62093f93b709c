//! Reading states, and gathering evidence about them. Nothing here writes.
//!
//! `source` says what a command works on, and `fleet` finds many such. `load` reads one, and `past`
//! its earlier states. `examine` hands all that to the checks and the diagnosis,
//! `interview` asks the providers, and `hindsight` looks the findings up in the past.
//! For an adoption, `traces` gathers ids and owners, and `search_party` has the providers look for objects.

pub(crate) mod hindsight;
pub(crate) mod past;

pub(crate) mod examine;
pub(crate) mod fleet;
pub(crate) mod interview;
pub(crate) mod load;
pub(crate) mod search_party;
pub(crate) mod source;
pub(crate) mod traces;

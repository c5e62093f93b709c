//! Reading states, and gathering evidence about them. Nothing here writes.
//!
//! `source` says what a command works on, and `fleet` finds many such. `load` reads one, `backend/` its
//! earlier states, and `evidence` its previews and logs. `diagnosis` is the one way from all that to findings,
//! with the `answers` that `providers` gets from the providers, which `plugins` prepares for.
//! `examine` fills a `check_report` with them, and `handover` gathers what `--evidence` adds.
//! `screening` judges a preview for the gate, with the `project_facts`, and `forecast` asks another version of a provider.
//! For an adoption, `traces` gathers ids, and `object_finder` has the providers look for objects.
//! `other_stacks` reads those that may own an object too.
//! `program` gathers what the project says today, and `teardown` what bears on a destroy.

pub(crate) mod answers;
pub(crate) mod backend;
pub(crate) mod check_report;
pub(crate) mod diagnosis;
pub(crate) mod evidence;
pub(crate) mod examine;
pub(crate) mod fleet;
pub(crate) mod forecast;
pub(crate) mod handover;
pub(crate) mod load;
pub(crate) mod object_finder;
pub(crate) mod other_stacks;
pub(crate) mod plugins;
pub(crate) mod program;
mod project_facts;
pub(crate) mod providers;
pub(crate) mod screening;
pub(crate) mod source;
pub(crate) mod teardown;
pub(crate) mod traces;

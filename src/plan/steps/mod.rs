//! What each step does to the workspace, with one file for each family.
//!
//! `property` and `reshape` change values, and put them through `place`, so that a secret stays
//! one. The steps about identities share `descent`, which carries a new URN down to the children,
//! and `relink`, which makes references follow. `secrecy` serves the plans that replace whole
//! resources.

pub(crate) mod add;
pub(crate) mod descent;
pub(crate) mod forget;
pub(crate) mod identity;
pub(crate) mod leaks;
pub(crate) mod lost_secrets;
pub(crate) mod mend;
pub(crate) mod pending;
pub(crate) mod place;
pub(crate) mod property;
pub(crate) mod providers;
pub(crate) mod relink;
mod remap;
pub(crate) mod rename_stack;
pub(crate) mod replace_text;
pub(crate) mod reshape;
pub(crate) mod secrecy;
pub(crate) mod snippets;

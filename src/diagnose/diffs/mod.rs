//! Why a preview would change something.
//!
//! `preview` goes through a whole one, and `step` through one step. Each diff is a `property`, whose
//! `values` `causes` and `harmless` compare; the first of the `rules/` that fits gives its verdict. `index` has
//! what they look up, with `symptoms` for the recipes and `upgrades` for the providers. `renames`, `kept`,
//! `overlaps` and `accounts` speak of several steps at once, and `fates` of what is lost with each object.

mod accounts;
mod causes;
pub(crate) mod fates;
pub(super) mod harmless;
mod index;
mod kept;
mod overlaps;
mod preview;
mod property;
mod renames;
mod rules;
mod step;
pub(crate) mod symptoms;
mod upgrades;
mod values;

pub(super) use preview::explain;

//! Why a preview would change something.
//!
//! `explain` goes through a whole preview, and `diagnosis` through one step. For each diff,
//! `causes` and `harmless` judge the values, and `symptoms` asks the recipes. Then `sources` looks
//! for another resource behind it, `parties` tells who changed it, and `origins` says so.
//! `verdicts` and `upgrades` speak of a step as a whole, and `providers` of many at once.

mod causes;
pub(crate) mod diagnosis;
pub(crate) mod explain;
mod harmless;
pub(crate) mod ignore;
mod kept;
mod origins;
pub(super) mod parties;
pub(super) mod providers;
mod sources;
pub(crate) mod symptoms;
mod upgrades;
mod verdicts;

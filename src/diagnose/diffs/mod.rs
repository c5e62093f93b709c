//! Why a preview would change something.
//!
//! `explain` goes through a whole preview, and `diagnosis` through one step. For each diff,
//! `causes` and `harmless` judge the values, and `symptoms` asks the recipes. `verdicts` and
//! `upgrades` speak of a step as a whole.

mod causes;
pub(crate) mod diagnosis;
pub(crate) mod explain;
mod harmless;
mod ignore;
pub(crate) mod symptoms;
mod upgrades;
mod verdicts;

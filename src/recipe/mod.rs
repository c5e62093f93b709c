//! Recipes: the file format, compiled at load, and the catalog of built-ins.
//!
//! `yaml` reads text into nodes that know their place. `validate` holds those to `format`, and
//! `compile` makes the `model` of them, with `params`, `matcher`, `query/` and `step/`. `catalog`
//! and `registry` find recipes by name. `emit` goes the other way, from typed rules to `yaml_text`.

pub(crate) mod about;
pub(crate) mod budget;
pub(crate) mod catalog;
mod compile;
pub(crate) mod embedded;
pub(crate) mod emit;
pub(crate) mod error_pattern;
pub(crate) mod format;
pub(crate) mod keys;
pub(crate) mod matcher;
mod model;
pub(crate) mod params;
pub(crate) mod query;
pub(crate) mod registry;
pub(crate) mod schema;
pub(crate) mod step;
mod substance;
mod validate;
pub(crate) mod yaml;
mod yaml_text;

pub use model::Recipe;
pub(crate) use model::{Rule, collect_within_limits, refuse_unused};

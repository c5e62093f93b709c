//! What recipes and steps do to a state.

pub mod apply;
pub mod graph;
pub mod moving;
pub mod properties;
#[cfg(unix)]
pub mod sequences;
#[cfg(unix)]
pub mod side_effects;

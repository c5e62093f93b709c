//! One file for each command.

pub mod apply;
pub mod check;
pub mod completions;
pub mod diff;
pub mod history;
pub mod list;
pub mod moving;
pub mod recipes;
pub mod refactor;
pub mod repair;
pub mod show;
pub mod undo;

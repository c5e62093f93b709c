//! One file for each command that works on states or recipes.
//!
//! Each has the command's arguments, its call of the workflow, and the view of its report.

pub mod adopt;
pub mod apply;
pub mod check;

pub mod diff;
pub mod edit;
pub mod find;
pub mod history;
pub mod list;
pub mod log;
pub mod moving;
pub mod recipes;
pub mod redact;
pub mod refactor;
pub mod repair;
pub mod reread;
pub mod restore;
pub mod show;
pub mod sync;
pub mod unblock;
pub mod undo;

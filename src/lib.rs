mod check;
mod error;
mod parallel;
mod plan;
mod recipe;
mod state;
mod words;
pub use state::State;

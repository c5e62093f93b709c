mod check;
mod error;
mod parallel;
mod recipe;
mod state;
mod words;
pub use state::State;

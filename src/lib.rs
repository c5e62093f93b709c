mod error;
mod parallel;
mod state;
mod words;
pub use state::State;

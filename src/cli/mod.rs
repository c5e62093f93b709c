//! The command line: arguments, prompts and reports. The only code that prints.
//!
//! `root` picks a file of `commands/`, which turns its arguments into a call of the workflow and
//! gives the report a view. Those that write share `writing`. Everything that is shown leaves through
//! `output/`, or through `prompt`; `console` is how the workflow reaches both. `mcp/` serves the commands to an agent.

mod args;

mod commands;
mod completions;
mod console;
mod editor;
mod guesses;
#[cfg(test)]
mod manual;
mod mcp;
mod output;
mod prompt;
#[cfg(unix)]
mod relay;
mod root;
mod signals;
mod terminal;
mod writing;

pub use root::main;

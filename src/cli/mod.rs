//! The command line: arguments, prompts and reports. The only code that prints.

mod args;
mod batch;
mod commands;
mod console;
mod editor;
#[cfg(test)]
mod manual;
mod output;
mod prompt;
mod root;
mod signals;
mod terminal;
mod writing;

pub use root::main;

//! The top-level arguments, and the choice of a command.

use std::process::ExitCode;

use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::args::FormatArgs;
use super::commands::{
    adopt, apply, check, diff, edit, find, history, list, log, moving, recipes, redact, refactor,
    repair, reread, restore, show, sync, unblock, undo,
};
use super::completions;
use super::output::view::Exit;
use super::{guesses, mcp, terminal};
use crate::cli::output::{mask, printer};
use crate::cli::signals;
use crate::error::Result;
use crate::workflow::inspect::load::credentials_in_environment;

const ABOUT: &str =
    "Check and repair Pulumi stack state, with previews, validation, backups and undo";
const EXAMPLES: &str = "Examples:
  stackmend repair               # in the project's folder: find what is wrong, and fix it
  stackmend check --run-preview  # only explain the preview
  stackmend undo                 # go back
  stackmend repair state.json    # repair a file from `pulumi stack export`

Exit codes: 0 done or clean; 1 errors or differences found; 2 refused or failed,
and the state is as it was; 3 partly done.";

/// The commands, by the job that they do.
pub const JOBS: [(&str, &[&str]); 5] = [
    ("Find what is wrong", &["check", "log", "find", "diff"]),
    (
        "Change a state",
        &[
            "repair", "reread", "adopt", "sync", "unblock", "apply", "refactor", "edit", "restore",
            "move",
        ],
    ),
    ("Go back", &["undo", "history"]),
    ("Look and share", &["list", "show", "redact"]),
    (
        "Recipes and setup",
        &["recipes", "mcp", "completions", "man"],
    ),
];

/// The whole command line, with a help that lists the commands by job.
pub fn command() -> clap::Command {
    let command = Cli::command();
    let header = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let mut listing = String::new();
    for (job, names) in JOBS {
        listing += &format!("{header}{job}:{header:#}\n");
        for subcommand in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = subcommand
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            listing += &format!(
                "  {literal}{:13}{literal:#}{about}\n",
                subcommand.get_name()
            );
        }
        listing.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} \
         {{usage}}\n\n{listing}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

#[derive(Parser)]
#[command(name = "stackmend", bin_name = "stackmend", version, about = ABOUT, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 900
    )]
    color: ColorChoice,
    /// The run is a call of `stackmend mcp`
    #[arg(long, global = true, hide = true)]
    served: bool,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Repair(repair::Args),
    Reread(reread::Args),
    Adopt(adopt::Args),
    Sync(sync::Args),
    Unblock(unblock::Args),
    Apply(apply::Args),
    Refactor(refactor::Args),
    Edit(edit::Args),
    Restore(restore::Args),
    Log(log::Args),
    Find(find::Args),
    Redact(redact::Args),
    Move(moving::Args),
    Diff(diff::Args),
    List(list::Args),
    Show(show::Args),
    History(history::Args),
    Undo(undo::Args),
    Recipes(recipes::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
    Man(completions::ManArgs),
}

impl Command {
    /// `matches` tells the order in which different flags were given.
    fn run(self, matches: &ArgMatches) -> Result<Exit> {
        match self {
            Self::Check(args) => args.run(matches),
            Self::Repair(args) => args.run(matches),
            Self::Reread(args) => args.run(matches),
            Self::Adopt(args) => args.run(matches),
            Self::Sync(args) => args.run(matches),
            Self::Unblock(args) => args.run(matches),
            Self::Apply(args) => args.run(matches),
            Self::Refactor(args) => args.run(matches),
            Self::Edit(args) => args.run(matches),
            Self::Restore(args) => args.run(matches),
            Self::Log(args) => args.run(matches),
            Self::Find(args) => args.run(matches),
            Self::Redact(args) => args.run(matches),
            Self::Move(args) => args.run(matches),
            Self::Diff(args) => args.run(matches),
            Self::List(args) => args.run(matches),
            Self::Show(args) => args.run(matches),
            Self::History(args) => args.run(matches),
            Self::Undo(args) => args.run(matches),
            Self::Recipes(args) => args.run(),
            Self::Mcp(args) => args.run(command()),
            Self::Completions(args) => args.run(command()),
            Self::Man(args) => args.run(command()),
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let matches = command()
        .try_get_matches()
        .unwrap_or_else(|error| guesses::with_pointer(error).exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let own = matches.subcommand().map_or(&matches, |(_, own)| own);
    #[cfg(unix)]
    if let Some(code) = relayed(&cli.command, own) {
        return ExitCode::from(code);
    }
    terminal::use_color(cli.color);
    if cli.served {
        printer::serve();
    }
    signals::handle();
    mask::learn(credentials_in_environment());
    let is_on = |flag| matches!(own.try_get_one::<bool>(flag), Ok(Some(true)));
    if is_on("show_secrets") {
        mask::lift();
    }
    if is_on("run_stored_code") {
        super::console::allow_stored_code();
    }
    let exit = cli
        .command
        .run(own)
        .unwrap_or_else(|error| FormatArgs::printer_for_error(own).fail(error));
    let exit = printer::account_for_lost_output(exit);
    if exit != Exit::Done {
        printer::account_for_sst();
    }
    ExitCode::from(signals::exit_code(exit))
}

/// The exit code of a command that may ask, if it had to run on a terminal of its own.
#[cfg(unix)]
fn relayed(command: &Command, matches: &ArgMatches) -> Option<u8> {
    super::relay::settle_in();
    let is_off = |flag: &str| matches!(matches.try_get_one::<bool>(flag), Ok(Some(false)));
    match command {
        Command::Repair(_) => super::relay::run(true),
        Command::Edit(_) => super::relay::run(false),
        _ if is_off("yes") && is_off("dry_run") => super::relay::run(false),
        _ => None,
    }
}

//! The groups of arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};

use super::output::report::{Format, Printer};
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::pulumi::Stack;
use crate::state::select::Selection;

pub const LIVE: &str = "Live stacks";

#[derive(Args, Default)]
pub struct Sources {
    /// The output of `pulumi stack export`, a checkpoint, or - for standard input
    #[arg(value_name = "STATE")]
    pub states: Vec<PathBuf>,
    /// A live stack in place of a file, reached with your own `pulumi`
    #[arg(short, long, value_name = "NAME", help_heading = LIVE)]
    stack: Vec<String>,
    /// The project's folder; give it once, or once for each --stack
    #[arg(short = 'C', long, value_name = "FOLDER", help_heading = LIVE)]
    cwd: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Many {
    /// Every stack of the project
    #[arg(long, conflicts_with = "stack", help_heading = LIVE)]
    all_stacks: bool,
    /// How many states to work on at once
    #[arg(short, long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..), help_heading = LIVE)]
    pub jobs: u8,
}

#[derive(Args, Default)]
pub struct Output {
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The report's form; JSON is one object for each state, on one line
    #[arg(long, value_enum, value_name = "FORMAT")]
    format: Option<Format>,
}

#[derive(Args)]
pub struct Select {
    /// A URN, a URN glob, or a unique name; repeatable
    #[arg(short, long, value_name = "TARGET")]
    target: Vec<String>,
    /// Only resources of this type, as the state or Pulumi's display has it; repeatable
    #[arg(long = "type", value_name = "GLOB")]
    types: Vec<String>,
    /// Only the resource, or the copy, with this cloud id; repeatable
    #[arg(long, value_name = "ID")]
    id: Vec<String>,
}

#[derive(Args, Clone, Default)]
pub struct Backups {
    /// Keep backups and the journal here, not in .stackmend beside the file
    #[arg(long, value_name = "FOLDER")]
    pub backup_dir: Option<PathBuf>,
}

/// The values of two repeatable arguments, in the order of the command line.
pub fn in_order<T>(matches: &ArgMatches, lists: [(&str, Vec<T>); 2]) -> Vec<T> {
    let placed = lists
        .into_iter()
        .flat_map(|(id, values)| matches.indices_of(id).into_iter().flatten().zip(values));
    let mut all: Vec<(usize, T)> = placed.collect();
    all.sort_by_key(|(place, _)| *place);
    all.into_iter().map(|(_, value)| value).collect()
}

impl Sources {
    pub fn cwd(&self) -> Option<&Path> {
        self.cwd.first().map(PathBuf::as_path)
    }

    pub fn subjects(&self, matches: &ArgMatches) -> Result<Vec<Subject>> {
        if self.cwd.len() > 1 && self.cwd.len() != self.stack.len() {
            return Err(Error::input(
                "--cwd is given more than once, and not once for each --stack",
            )
            .hint("Give one for all, or one for each."));
        }
        if self.stack.iter().any(|name| name.trim().is_empty()) {
            return Err(Error::input("--stack is empty")
                .hint("Name the stack; `pulumi stack ls` lists them."));
        }
        let stack = |(at, name): (usize, &String)| {
            Subject::Stack(Stack::new(
                name,
                self.cwd.get(at).map(PathBuf::as_path).or(self.cwd()),
            ))
        };
        let files = self
            .states
            .iter()
            .map(|path| Subject::of_path(path))
            .collect();
        let subjects = in_order(
            matches,
            [
                ("states", files),
                ("stack", self.stack.iter().enumerate().map(stack).collect()),
            ],
        );
        if subjects
            .iter()
            .filter(|subject| matches!(subject, Subject::Stdin))
            .count()
            > 1
        {
            return Err(Error::input("standard input can be read only once")
                .hint("Save one of the states to a file."));
        }
        Ok(subjects)
    }

    /// The subjects, with every stack of the project if that was asked for.
    pub fn with(&self, many: &Many, matches: &ArgMatches) -> Result<Vec<Subject>> {
        let mut subjects = self.subjects(matches)?;
        if many.all_stacks {
            let stacks = super::terminal::working("Listing the stacks", || Stack::all(self.cwd()))?;
            if stacks.is_empty() {
                return Err(Error::input("the project has no stacks")
                    .hint("Check `pulumi stack ls`, and --cwd."));
            }
            subjects.extend(stacks.into_iter().map(Subject::Stack));
        }
        Ok(subjects)
    }

    pub fn exactly<const N: usize>(&self, matches: &ArgMatches) -> Result<[Subject; N]> {
        self.subjects(matches)?
            .try_into()
            .map_err(|given: Vec<Subject>| miscounted(given.len(), N))
    }
}

pub fn miscounted(given: usize, wanted: usize) -> Error {
    let wanted = crate::words::count(wanted, "state");
    Error::input(if given == 0 {
        "no state is given".to_owned()
    } else {
        format!("this command takes {wanted}, and got {given}")
    })
    .hint("A state is a file from `pulumi stack export --file state.json`, `-` for standard input, or `--stack NAME`.")
}

impl Output {
    pub fn printer(&self) -> Printer {
        Printer {
            format: if self.json {
                Format::Json
            } else {
                self.format.unwrap_or_default()
            },
            to_stderr: false,
        }
    }

    /// The printer for an error that came before any report. Where a state was to go to standard
    /// output, nothing else may.
    pub fn asked(matches: &ArgMatches) -> Printer {
        let has = |id: &str| matches.try_contains_id(id).unwrap_or_default();
        let path = |id: &str| matches.try_get_one::<PathBuf>(id).ok().flatten();
        let own = has("json")
            .then(|| Self::from_arg_matches(matches).ok())
            .flatten()
            .unwrap_or_default();
        let is_piped = has("dry_run")
            && path("output")
                .or(path("states"))
                .is_some_and(|path| path == Path::new("-"));
        Printer {
            to_stderr: is_piped,
            ..own.printer()
        }
    }
}

impl Select {
    pub fn selection(&self) -> Selection {
        Selection {
            targets: self.target.clone(),
            types: self.types.clone(),
            ids: self.id.clone(),
        }
    }
}

//! The groups of arguments that several commands share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};

use super::console::context;
use super::output::printer::{Format, Printer};
use crate::cli::output::printer::{note_on_stderr, warn_on_stderr};
use crate::command::ShellCommand;
use crate::command::path_argument;
use crate::error::{Error, ErrorKind, Result};
use crate::prose::prose;
use crate::pulumi::Stack;
use crate::pulumi::sst::project_around;
use crate::recipe::registry::Registry;
use crate::runs::preview::Preview;
use crate::runs::transcript::Transcript;
use crate::state::read::container::CheckpointFate;
use crate::state::select::Selection;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::diagnosis::Diagnoser;
use crate::workflow::inspect::evidence::{read_log, read_preview};
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::fleet::{Fleet, is_pattern};
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::inspect::source::StateSource;

pub const LIVE: &str = "Live stacks";

#[derive(Args, Default)]
pub struct SourceArgs {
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
pub struct ManyArgs {
    /// Every stack of the project; for some of them, give --stack a glob

    #[arg(long, conflicts_with = "stack", help_heading = LIVE)]
    all_stacks: bool,
    /// Every project below the folder, with all its stacks or those that --stack names
    #[arg(long, help_heading = LIVE)]
    recursive: bool,
    /// How many states to work on at once
    #[arg(short, long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..), help_heading = LIVE)]
    pub jobs: u8,
}

#[derive(Args, Default)]
pub struct FormatArgs {
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The report's form; JSON is one object for each state, on one line
    #[arg(long, value_enum, value_name = "FORMAT")]
    format: Option<Format>,
}

#[derive(Args)]
pub struct SelectArgs {
    /// A URN, a URN glob, or a unique name; repeatable
    #[arg(short, long, value_name = "TARGET")]
    target: Vec<String>,
    /// Only resources of this type, as the state or Pulumi's display has it; repeatable
    #[arg(long = "type", value_name = "GLOB")]
    types: Vec<String>,
    /// Only the resource, or the copy, with this cloud id; repeatable
    #[arg(long, value_name = "ID")]
    id: Vec<String>,
    /// Only resources that meet this filter, such as '@.inputs.size > 3'; if repeated, all must hold
    #[arg(long = "where", value_name = "FILTER")]
    filters: Vec<String>,
}

#[derive(Args, Clone, Default)]
pub struct BackupArgs {
    /// Keep backups and the journal here, not in .stackmend beside the file
    #[arg(long, value_name = "FOLDER")]
    backup_dir: Option<PathBuf>,
    /// Write a checkpoint as a checkpoint, as `sst state edit` needs; its backup goes to .stackmend here
    #[arg(long)]
    keep_checkpoint: bool,
}

#[derive(Args, Default)]
pub struct DiagnosisArgs {
    /// Explain the diffs in this output of `pulumi preview --json`
    #[arg(long, value_name = "FILE")]
    pub preview: Option<PathBuf>,
    /// Run `pulumi preview`, and so your program, and explain its diffs
    #[arg(long, conflicts_with = "preview", help_heading = LIVE)]
    pub run_preview: bool,
    /// Explain the errors in what a failed command printed; - is standard input
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Explain the stack's last failed run, from Pulumi's own log
    #[arg(long, conflicts_with = "log", help_heading = LIVE)]
    pub last: bool,
    /// Start the stack's providers, and ask them about the stored entries; they only read
    #[arg(long)]
    pub ask: bool,
    /// Let dynamic providers be asked too, which runs the code that the state holds for them
    #[arg(long)]
    pub run_stored_code: bool,
    /// Also offer the recipes in this file or folder; repeatable
    #[arg(short, long, value_name = "PATH")]
    pub recipe: Vec<String>,
}

impl BackupArgs {
    pub fn context(&self) -> Context<'_> {
        Context {
            checkpoints: if self.keep_checkpoint {
                CheckpointFate::Kept
            } else {
                CheckpointFate::Converted
            },
            ..context(self.backup_dir.as_deref())
        }
    }
}

impl DiagnosisArgs {
    pub fn read_preview(&self) -> Result<Option<Preview>> {
        self.preview.as_deref().map(read_preview).transpose()
    }

    pub fn read_log(&self) -> Result<Option<Transcript>> {
        self.log.as_deref().map(read_log).transpose()
    }

    pub fn program(&self) -> ProgramSource<'_> {
        match &self.preview {
            Some(path) => ProgramSource::Saved(path),
            None if self.run_preview => ProgramSource::Run,
            None => ProgramSource::Nowhere,
        }
    }

    /// The flags that give another command the log's file.
    pub fn saved_log(&self) -> Vec<String> {
        let file = self.log.iter().filter(|path| *path != Path::new("-"));
        file.flat_map(|path| ["--log".to_owned(), path_argument(path)])
            .collect()
    }

    /// The project is looked for at `--cwd`, then beside the preview, then beside the state.
    pub fn examiner<'a>(
        &'a self,
        sources: &'a SourceArgs,
        registry: &'a Registry,
        show_secrets: bool,
    ) -> Examiner<'a> {
        let mut project_folders = sources.project_folders();
        if let Some(beside_preview) = self.preview.as_deref().and_then(Path::parent) {
            project_folders.insert(usize::from(sources.cwd().is_some()), beside_preview);
        }
        Examiner {
            diagnoser: Diagnoser {
                registry,
                preview_arguments: match &self.preview {
                    Some(path) if path != Path::new("-") => {
                        vec!["--preview".to_owned(), path_argument(path)]
                    }
                    _ => Vec::from_iter(self.run_preview.then(|| "--run-preview".to_owned())),
                },
                log_arguments: match &self.log {
                    Some(path) if path == Path::new("-") => Vec::new(),
                    Some(path) => vec!["--log".to_owned(), path_argument(path)],
                    None => vec!["--last".to_owned()],
                },
                project_folders,
                show_secrets,
            },
            preview: None,
            run_preview: self.run_preview,
            log: None,
            last: self.last,
            ask: self.ask.then(Selection::default),
            gate: None,
            handover: None,
            is_one_of_many: false,
        }
    }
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

impl SourceArgs {
    pub fn cwd(&self) -> Option<&Path> {
        self.cwd.first().map(PathBuf::as_path)
    }

    /// Where the project may be: at `--cwd`, or beside the state.
    pub fn project_folders(&self) -> Vec<&Path> {
        self.cwd()
            .into_iter()
            .chain(self.states.first().and_then(|file| file.parent()))
            .collect()
    }

    pub fn owned_project_folders(&self) -> Vec<PathBuf> {
        let folders = self.project_folders().into_iter();
        folders.map(Path::to_owned).collect()
    }

    fn given(&self, matches: &ArgMatches) -> Result<Vec<StateSource>> {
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
            let mut stack = Stack::new(name, self.cwd.get(at).map(PathBuf::as_path).or(self.cwd()));
            stack.is_named_with_folder =
                self.stack.iter().filter(|other| *other == name).count() > 1;
            StateSource::Stack(stack)
        };
        let files = self
            .states
            .iter()
            .map(|path| StateSource::of_path(path))
            .collect();
        let sources = in_order(
            matches,
            [
                ("states", files),
                ("stack", self.stack.iter().enumerate().map(stack).collect()),
            ],
        );
        if sources.iter().filter(|source| source.is_stdin()).count() > 1 {
            return Err(Error::input("standard input can be read only once")
                .hint("Save one of the states to a file."));
        }
        Ok(sources)
    }

    /// The sources, with the stacks that a glob, `--all-stacks` or `--recursive` stands for.
    pub fn with_many(&self, many: &ManyArgs, matches: &ArgMatches) -> Result<Vec<StateSource>> {
        if many.recursive {
            let tops = self.tops()?;
            return found(|| Fleet::below(&tops, &self.stack, many.jobs.into()));
        }
        let mut sources = Vec::new();
        for source in self.given(matches)? {
            match source.stack() {
                Some(stack) if is_pattern(&stack.name) => {
                    let patterns = [stack.name.clone()];
                    sources.extend(found(|| {
                        Fleet::of_project(stack.cwd.as_deref(), &patterns)
                    })?);
                }
                _ => sources.push(source),
            }
        }
        if many.all_stacks {
            sources.extend(found(|| Fleet::of_project(self.cwd(), &[]))?);
        }
        let mut seen = HashSet::new();
        sources.retain(|source| source.stack().is_none() || seen.insert(source.arguments()));
        Ok(sources)
    }

    /// The folders that `--recursive` looks below.
    fn tops(&self) -> Result<Vec<PathBuf>> {
        if let Some(file) = self.states.iter().find(|path| !path.is_dir()) {
            return Err(Error::input(format!(
                "--recursive looks for projects below a folder, and {} is none",
                file.display()
            ))
            .hint("Name a folder, or leave out --recursive."));
        }
        let mut tops = [self.states.as_slice(), &self.cwd].concat();
        if tops.is_empty() {
            tops.push(".".into());
        }
        Ok(tops)
    }

    /// The one state that is given; with none, the project's selected stack.
    pub fn one(&self, matches: &ArgMatches) -> Result<StateSource> {
        if self.given(matches)?.is_empty() {
            return self.selected();
        }
        self.exactly(matches).map(|[source]| source)
    }

    /// For a command whose last argument names a resource.
    pub fn one_with_target(
        &mut self,
        command: &str,
        matches: &ArgMatches,
    ) -> Result<(StateSource, String)> {
        let misused = || {
            Error::input(format!("`{command}` takes one state and one resource")).hint(prose!(
                "Write {}; `stackmend list state.json` has the names.",
                ShellCommand::stackmend(command).args(["state.json", "NAME"])
            ))
        };
        let target = self.states.pop().ok_or_else(misused)?;
        let source = self.one(matches).map_err(|error| {
            if error.kind() == ErrorKind::Input {
                misused()
            } else {
                error
            }
        })?;
        Ok((source, target.to_string_lossy().into_owned()))
    }

    pub fn selected(&self) -> Result<StateSource> {
        let none = || {
            match project_around(self.cwd().unwrap_or(Path::new(""))) {
Some(_) => Error::input("no state is given, and SST keeps this app's").hint(
"To repair it: EDITOR='stackmend repair --keep-checkpoint' sst state edit --stage STAGE. To look at it: sst state export --stage STAGE > state.json, and name that file."),
None => miscounted(0, 1),
}
        };
        let stack = Stack::selected(self.cwd())?.ok_or_else(none)?;
        note_on_stderr(format!("Using the selected stack, {}.", stack.name));
        Ok(StateSource::Stack(stack))
    }

    pub fn exactly<const N: usize>(&self, matches: &ArgMatches) -> Result<[StateSource; N]> {
        self.given(matches)?
            .try_into()
            .map_err(|given: Vec<StateSource>| miscounted(given.len(), N))
    }
}

fn found(find: impl FnOnce() -> Result<Fleet>) -> Result<Vec<StateSource>> {
    let fleet = context(None).with_spinner("Listing the stacks", find)?;
    warn_on_stderr(&fleet.warnings);
    Ok(fleet.stacks.into_iter().map(StateSource::Stack).collect())
}

pub fn miscounted(given: usize, wanted: usize) -> Error {
    let wanted = count(wanted, "state");
    Error::input(if given == 0 {
        "no state is given".to_owned()
    } else {
        format!("this command takes {wanted}, and got {given}")
    })
    .hint(
        "A state is a file from `pulumi stack export --file state.json`, `-` for standard input, \
         or `--stack NAME`.",
    )
}

impl FormatArgs {
    pub fn printer(&self) -> Printer {
        self.printer_or(Format::Text)
    }

    pub fn printer_or(&self, usual: Format) -> Printer {
        let format = if self.json {
            Format::Json
        } else {
            self.format.unwrap_or(usual)
        };
        Printer {
            format,
            to_stderr: false,
        }
    }

    /// The printer for an error that came before any report. Where a state was to go to standard
    /// output, nothing else may.
    pub fn printer_for_error(matches: &ArgMatches) -> Printer {
        let has = |id: &str| matches.try_contains_id(id).unwrap_or_default();
        let path = |id: &str| matches.try_get_one::<PathBuf>(id).ok().flatten();
        let own = if has("json") {
            Self::from_arg_matches(matches).unwrap_or_default()
        } else {
            Self::default()
        };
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

impl SelectArgs {
    pub fn selection(&self) -> Selection {
        Selection {
            targets: self.target.clone(),
            types: self.types.clone(),
            ids: self.id.clone(),
            filters: self.filters.clone(),
        }
    }
}

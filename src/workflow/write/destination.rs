//! Where a plan's result goes.

use std::path::{Path, PathBuf};

use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::prose::prose;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::checkpoint::file_pieces;
use crate::state::read::container::CheckpointFate;
use crate::state::read::input::Input;
use crate::store::backups::Original;
use crate::store::file::{self, Target};
use crate::store::{Content, Intent, Receipt, Store, live};
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;

/// Where a result goes, as far as the arguments tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    File(PathBuf),
    Pipe,
    Stack,
}

/// A place that was looked at, and can take the result.
pub enum Destination {
    File(FileDestination),
    Pipe(Store),
    Stack(Stack, Store),
}

pub struct FileDestination {
    /// As the user named it.
    pub given: PathBuf,
    target: Target,
    pub in_place: bool,
    /// What an output file other than the input holds now.
    pub replaced: Option<Input>,
}

/// A write that is locked and backed up, and has changed nothing yet.
pub enum PreparedWrite<'a> {
    File(Box<file::PreparedFile<'a>>),
    Pipe(&'a Store, Original<'a>, &'a State),
    Stack(live::PreparedImport<'a>),
}

pub struct Committed {
    pub receipt: Receipt,
    /// A live stack's export afterwards.
    pub read_back: Option<State>,
}

impl Place {
    pub fn of(source: &StateSource, output: Option<&Path>) -> Self {
        match (output, source) {
            (Some(path), _) if path == Path::new("-") => Self::Pipe,
            (Some(path), _) => Self::File(path.to_owned()),
            (None, StateSource::File(path)) => Self::File(path.clone()),
            (None, StateSource::Stdin) => Self::Pipe,
            (None, StateSource::Stack(_)) => Self::Stack,
        }
    }

    /// The store that a write here will use, if that is known without asking Pulumi.
    pub fn store(&self, context: Context<'_>) -> Option<Store> {
        match self {
            // Which one that is depends on what the file turns out to hold.
            Self::File(_) if context.checkpoints == CheckpointFate::Kept => None,
            Self::File(path) => Some(Target::new(path, context.backup_dir).ok()?.store),
            Self::Pipe => Some(Store::of_pipe(context.backup_dir)),
            Self::Stack => None,
        }
    }
}

/// With `now`, its export, the entries of an earlier release are found under another spelling of the backend too.
pub fn store_of_stack(context: Context<'_>, stack: &Stack, now: Option<&State>) -> Result<Store> {
    context.with_spinner("Asking Pulumi which stack this is", || {
        Store::of_stack(stack, context.backup_dir, now)
    })
}

pub fn import_command(file: Option<&Path>, state: &State) -> ShellCommand {
    ShellCommand::pulumi_import(file, state.stack_and_project().map(|(stack, _)| stack))
}

impl Destination {
    pub fn new(context: Context<'_>, loaded: &Loaded, output: Option<&Path>) -> Result<Self> {
        let destination = match (Place::of(&loaded.source, output), &loaded.source) {
            (Place::File(given), _) => Self::File(FileDestination::new(context, loaded, given)?),
            (Place::Stack, StateSource::Stack(stack)) => Self::Stack(
                stack.clone(),
                store_of_stack(context, stack, Some(&loaded.state))?,
            ),
            _ => Self::Pipe(Store::of_pipe(context.backup_dir)),
        };
        match &destination {
            Self::File(file) => file.target.check_usable()?,
            Self::Pipe(store) | Self::Stack(_, store) => store.check_usable()?,
        }
        Ok(destination)
    }

    pub fn place(&self) -> Place {
        match self {
            Self::File(file) => Place::File(file.given.clone()),
            Self::Pipe(_) => Place::Pipe,
            Self::Stack(..) => Place::Stack,
        }
    }

    pub fn prepare<'a>(&'a self, loaded: &'a Loaded, after: &State) -> Result<PreparedWrite<'a>> {
        let original = || Original {
            draft: loaded.draft.as_deref(),
            ..Original::of(&loaded.state)
        };
        match self {
            Self::File(file) => {
                let input = original();
                let before = if file.in_place {
                    Some(input)
                } else {
                    file.replaced.as_ref().map(Original::of_file)
                };
                let prepared = file.target.prepare(
                    input,
                    before,
                    Content::Pieces(&bytes(&loaded.state, after)),
                )?;
                Ok(PreparedWrite::File(Box::new(prepared)))
            }
            Self::Pipe(store) => Ok(PreparedWrite::Pipe(store, original(), &loaded.state)),
            Self::Stack(stack, store) => store
                .prepare(stack, &loaded.state)
                .map(PreparedWrite::Stack),
        }
    }

    /// The command that takes the write back.
    pub fn way_back(&self, context: Context<'_>, loaded: &Loaded) -> ShellCommand {
        let undo = ShellCommand::stackmend("undo");
        let store = match self {
            Self::File(file) => {
                return undo
                    .path(&file.given)
                    .path_flag("--backup-dir", context.backup_dir);
            }
            Self::Stack(stack, _) if stack.loss().is_some() => {
                return ShellCommand::on_state("restore", &loaded.source.arguments())
                    .flag("--from", "ANOTHER_COPY");
            }
            Self::Stack(..) => {
                return undo
                    .args(loaded.source.arguments())
                    .path_flag("--backup-dir", context.backup_dir);
            }
            Self::Pipe(store) => store,
        };
        let backup = store.backup_path(loaded.state.input.sha256());
        // The backup is the original bytes, which import reads only if they were a plain export.
        if loaded.state.foreign_form().is_none() {
            return import_command(Some(&backup), &loaded.state);
        }
        let convert = ShellCommand::stackmend("apply")
            .path(&backup)
            .flag("-o", "-")
            .arg("--force");
        convert.piped_to(import_command(None, &loaded.state))
    }
}

impl FileDestination {
    fn new(context: Context<'_>, loaded: &Loaded, given: PathBuf) -> Result<Self> {
        let state = &loaded.state;
        let target = if state.keeps_checkpoint() {
            Target::of_checkpoint(&given, context.backup_dir)?
        } else {
            Target::new(&given, context.backup_dir)?
        };
        let in_place = matches!(&loaded.source, StateSource::File(input) if target.is_file(input));

        if in_place
            && !state.can_be_edited_in_place()
            && let Some(form) = state.foreign_form()
        {
            let form = state.input.compression.map_or(form, |_| "compressed");
            let message = format!(
                "{} is {form}, and the result is a plain export, so it cannot be edited in place",
                given.display()
            );
            let convert = ShellCommand::stackmend("apply")
                .path(&given)
                .flag("-o", "export.json");
            let other_way = if state.is_plain_checkpoint() {
                " Or, while nothing else writes to it, keep it a checkpoint with --keep-checkpoint."
            } else {
                ""
            };
            return Err(Error::refused(message).hint(prose!(
                "Convert it with {}, and work on that file.{}",
                convert,
                other_way
            )));
        }
        let replaced = if in_place { None } else { target.contents()? };
        Ok(Self {
            given,
            target,
            in_place,
            replaced,
        })
    }
}

impl PreparedWrite<'_> {
    /// Refuses unless what would be replaced is still what was read.
    pub fn verify(&self, context: Context<'_>) -> Result<()> {
        match self {
            Self::File(prepared) => prepared.verify(),
            Self::Pipe(..) => Ok(()),
            Self::Stack(prepared) => context.with_spinner("Exporting again", || prepared.verify()),
        }
    }

    pub(super) fn commit(
        self,
        context: Context<'_>,
        after: &State,
        intent: &Intent,
    ) -> Result<Committed> {
        let receipt = match self {
            Self::File(prepared) => context.with_spinner("Writing", || prepared.commit(intent))?,
            Self::Pipe(store, input, before) => {
                let pieces = bytes(before, after);
                store.pipe(input, &pieces, intent, || {
                    context.console.send_state(&pieces)
                })?
            }
            Self::Stack(prepared) => {
                let (receipt, now) =
                    context.with_spinner("Importing", || prepared.commit(after, intent))?;
                return Ok(Committed {
                    receipt,
                    read_back: Some(now),
                });
            }
        };
        Ok(Committed {
            receipt,
            read_back: None,
        })
    }
}

fn bytes<'s>(before: &'s State, after: &'s State) -> Vec<&'s [u8]> {
    file_pieces(before, after)
        .into_iter()
        .map(str::as_bytes)
        .collect()
}

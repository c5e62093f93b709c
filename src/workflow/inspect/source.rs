//! What a command works on.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::command::{ShellCommand, path_argument};
use crate::diagnose::advice::Setting;
use crate::error::Result;
use crate::pulumi::Stack;
use crate::pulumi::loss::Loss;
use crate::pulumi::project::Project;
use crate::state::State;
use crate::state::read::input::{Input, MAX_STATE_BYTES, read_all, read_file};
use crate::store::OtherHalf;

#[derive(Clone, Debug)]
pub enum StateSource {
    File(PathBuf),
    Stdin,
    Stack(Stack),
}

impl StateSource {
    pub fn of_path(path: &Path) -> Self {
        if path == Path::new("-") {
            Self::Stdin
        } else {
            Self::File(path.to_owned())
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "standard input".to_owned(),
            Self::Stack(stack) => match &stack.cwd {
                Some(folder) if stack.is_named_with_folder && folder != Path::new(".") => {
                    format!("stack {} in {}", stack.name, folder.display())
                }
                _ => format!("stack {}", stack.name),
            },
        }
    }

    /// How a command names it.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::File(path) => vec![path_argument(path)],
            Self::Stdin => vec!["-".to_owned()],
            Self::Stack(stack) => {
                let mut arguments = vec!["--stack".to_owned(), stack.name.clone()];
                if let Some(cwd) = &stack.cwd {
                    arguments.extend(["--cwd".to_owned(), path_argument(cwd)]);
                }
                arguments
            }
        }
    }

    /// For a command that can tell of a lost stack, or bring it back.
    pub fn maybe_lost(&self) -> Self {
        match self {
            Self::Stack(stack) => Self::Stack(stack.clone().maybe_lost()),
            other => other.clone(),
        }
    }

    pub fn loss(&self) -> Option<&Loss> {
        self.stack()?.loss()
    }

    pub fn stack(&self) -> Option<&Stack> {
        match self {
            Self::Stack(stack) => Some(stack),
            Self::File(_) | Self::Stdin => None,
        }
    }

    /// What tells it from every other source of this machine.
    pub fn location(&self) -> (PathBuf, &str) {
        match self {
            Self::File(path) => (resolved(path), ""),
            Self::Stdin => (PathBuf::new(), ""),
            Self::Stack(stack) => (resolved(&stack.project_folder()), stack.short_name()),
        }
    }

    /// The folder from which its journal names other states.
    fn home(&self) -> PathBuf {
        let (mut home, _) = self.location();
        if self.stack().is_none() {
            home.pop();
        }
        home
    }

    /// How its journal names `other`, the other end of a move. Paths are relative, so that a copy of
    /// both folders does not lead to the originals.
    pub fn half_at(&self, other: &Self, move_id: &str) -> OtherHalf {
        let (home, (place, _)) = (self.home(), other.location());
        let shared = home
            .components()
            .zip(place.components())
            .take_while(|(a, b)| a == b)
            .count();
        let up = home.components().skip(shared).map(|_| Component::ParentDir);
        OtherHalf {
            move_id: move_id.to_owned(),
            path: up.chain(place.components().skip(shared)).collect(),
            stack: other.stack().map(|stack| stack.name.clone()),
        }
    }

    pub fn other_end(&self, half: &OtherHalf) -> Self {
        let place = resolved(&self.home().join(&half.path));
        let here = resolved(Path::new(""));
        let place = place.strip_prefix(&here).unwrap_or(&place);
        let Some(name) = &half.stack else {
            return Self::File(place.to_owned());
        };
        let mut stack = Stack::new(name, Some(place).filter(|it| !it.as_os_str().is_empty()));
        stack.is_named_with_folder = !half.path.as_os_str().is_empty();
        Self::Stack(stack)
    }

    pub fn is_stdin(&self) -> bool {
        matches!(self, Self::Stdin)
    }

    /// The text of a file or of standard input, whatever it holds.
    pub fn read(&self) -> Result<Input> {
        Input::decode(self.bytes()?, MAX_STATE_BYTES).map_err(|error| error.at(self.name()))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => {
                read_file(path, MAX_STATE_BYTES).map_err(|error| error.hint_if(stack_hint(path)))
            }
            _ => read_all(
                io::stdin().lock(),
                0,
                MAX_STATE_BYTES,
                Path::new("standard input"),
            ),
        }
    }
}

fn resolved(path: &Path) -> PathBuf {
    Path::new(".")
        .join(path)
        .canonicalize()
        .unwrap_or_else(|_| path.to_owned())
}

/// A bare word that is no file may be a stack's name.
fn stack_hint(path: &Path) -> Option<String> {
    let is_bare_word = path.extension().is_none() && path.components().count() == 1;
    if !is_bare_word || path.exists() {
        return None;
    }
    Some(format!(
        "For a live stack, write `{}`.",
        ShellCommand::new("--stack").path(path)
    ))
}

/// What advice must know of `state`, which `source` holds. `arguments` are the source's.
pub fn setting<'a>(source: &StateSource, state: &'a State, arguments: &'a [String]) -> Setting<'a> {
    Setting {
        state,
        arguments,
        preview_arguments: &[],
        is_live: source.stack().is_some(),
        needs_output: matches!(source, StateSource::File(_)) && !state.can_be_edited_in_place(),
    }
}

/// The first project around the stack's own folder, one of `folders`, or the current one.
pub fn project_of(source: Option<&StateSource>, folders: &[&Path]) -> Project {
    let own = source.and_then(|source| source.stack()?.cwd.as_deref());
    let mut folders = own.iter().chain(folders).copied().chain([Path::new("")]);
    folders.find_map(Project::around).unwrap_or_default()
}

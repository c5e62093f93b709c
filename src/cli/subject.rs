//! What a command works on, and reading it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::terminal::working;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Plan;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::input::{self, Input, MAX_STATE_BYTES};
use crate::state::keyring::{Closed, Passphrase};
use crate::store::Store;
use crate::store::backups::Draft;
use crate::words::quoted;

const MAX_PASSPHRASE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub enum Subject {
    File(PathBuf),
    Stdin,
    Stack(Stack),
}

/// A subject with its state as it is stored: for a live stack, the ciphertext export.
#[derive(Clone)]
pub struct Loaded {
    pub subject: Subject,
    pub state: State,
    pub draft: Option<Arc<Draft>>,
}

/// A path as one argument of a command, where it cannot pass for a flag.
pub fn argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    quoted(&if text.starts_with('-') {
        format!("./{text}")
    } else {
        text.into_owned()
    })
    .into_owned()
}

/// The passphrase in the variable `name`, or else in the file that `name_FILE` names.
pub fn passphrase_in(name: &str) -> Result<Option<Passphrase>> {
    if let Some(phrase) = std::env::var_os(name) {
        return Ok(Some(Passphrase::new(phrase.to_string_lossy())));
    }
    let variable = format!("{name}_FILE");
    let read = |path: &Path| {
        input::read_text(path, MAX_PASSPHRASE_BYTES).map_err(|error| error.at(&variable))
    };
    let file = std::env::var_os(&variable).filter(|path| !path.is_empty());
    file.map(|path| Ok(Passphrase::new(read(Path::new(&path))?.trim())))
        .transpose()
}

/// Pulumi's own passphrase. Every state of one run shares it, and so its derived keys.
pub fn passphrase() -> Result<Option<Passphrase>> {
    static READ: std::sync::OnceLock<Result<Option<Passphrase>>> = std::sync::OnceLock::new();
    READ.get_or_init(|| passphrase_in("PULUMI_CONFIG_PASSPHRASE"))
        .clone()
}

impl Subject {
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
            Self::Stack(stack) => format!("stack {}", stack.name),
        }
    }

    /// How a suggested command names it.
    pub fn arguments(&self) -> String {
        match self {
            Self::File(path) => argument(path),
            Self::Stdin => "-".to_owned(),
            Self::Stack(stack) => {
                let cwd = stack
                    .cwd
                    .iter()
                    .map(|cwd| format!(" --cwd {}", argument(cwd)));
                format!("--stack {}{}", quoted(&stack.name), cwd.collect::<String>())
            }
        }
    }

    pub fn stack(&self) -> Option<&Stack> {
        if let Self::Stack(stack) = self {
            Some(stack)
        } else {
            None
        }
    }

    /// The text of a file or of standard input, whatever it holds.
    pub fn read(&self) -> Result<Input> {
        let bytes = match self {
            Self::File(path) => input::read_file(path, MAX_STATE_BYTES).map_err(|error| {
                let may_be_stack =
                    !path.exists() && path.extension().is_none() && path.components().count() == 1;
                error.hint_if(
                    may_be_stack
                        .then(|| format!("For a live stack, write `--stack {}`.", argument(path))),
                )
            })?,
            _ => input::read_all(
                std::io::stdin().lock(),
                0,
                MAX_STATE_BYTES,
                Path::new("standard input"),
            )?,
        };
        Input::decode(bytes, MAX_STATE_BYTES).map_err(|error| error.at(self.name()))
    }

    pub fn load(&self) -> Result<Loaded> {
        self.load_with(passphrase()?, None)
    }

    /// `store` is where the state is about to be backed up.
    pub fn load_with(
        &self,
        passphrase: Option<Passphrase>,
        store: Option<Store>,
    ) -> Result<Loaded> {
        let parse = |input: Input| {
            let draft = store.and_then(|store| store.draft(&input)).map(Arc::new);
            Ok(Loaded {
                draft,
                ..self.parse(input)?
            })
        };
        let loaded = match self {
            Self::Stack(stack) => {
                let state = working(&format!("Exporting {}", self.name()), || stack.export())
                    .map_err(|error| error.at(self.name()))?;
                Loaded {
                    subject: self.clone(),
                    state,
                    draft: None,
                }
            }
            // Whatever feeds the pipe may be asking a question on this terminal.
            Self::Stdin => self
                .read()
                .and_then(|input| working("Reading", || parse(input)))?,
            Self::File(_) => working("Reading", || parse(self.read()?))?,
        };
        Ok(passphrase.into_iter().fold(loaded, Loaded::with_passphrase))
    }

    pub fn parse(&self, input: Input) -> Result<Loaded> {
        Ok(Loaded {
            subject: self.clone(),
            state: State::from_input(input).map_err(|error| error.at(self.name()))?,
            draft: None,
        })
    }
}

impl Loaded {
    pub fn with_passphrase(mut self, passphrase: Passphrase) -> Self {
        if let Subject::Stack(stack) = &mut self.subject {
            stack.passphrase = Some(passphrase.clone());
        }
        Self {
            state: self.state.with_passphrase(passphrase),
            ..self
        }
    }

    /// A live stack's state with its secrets opened by Pulumi, if they cannot be opened here.
    pub fn revealed(&self) -> Option<Result<State>> {
        let stack = self.subject.stack()?;
        let is_closed = matches!(
            self.state.keys.unlock(),
            Err(Closed::NoPassphrase | Closed::OtherProvider)
        );
        is_closed.then(|| {
            working("Exporting with secrets, into memory", || {
                stack.export_revealed()
            })
        })
    }

    /// Runs `planner`; and again on the revealed state if a closed secret was in its way. The
    /// result then holds plaintext, so `may_reveal` only where it goes to Pulumi or nowhere.
    pub fn plan(&self, may_reveal: bool, planner: impl Fn(&State) -> Result<Plan>) -> Result<Plan> {
        let first = working("Planning", || planner(&self.state));
        let is_hindered = first.as_ref().map_or_else(
            |error| error.kind() == ErrorKind::Secret,
            |plan| plan.closed_secrets > 0,
        );
        match (
            (may_reveal && is_hindered)
                .then(|| self.revealed())
                .flatten(),
            first,
        ) {
            (Some(Ok(revealed)), _) => working("Planning", || planner(&revealed)),
            (Some(Err(error)), Err(first)) => Err(Error::at(error, first.message())),
            (_, first) => first,
        }
    }
}

//! Reading a state, and planning again with its secrets revealed where they are in the way.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::source::StateSource;
use crate::error::{ErrorKind, Result};
use crate::facts::owners::OtherStacks;
use crate::interrupt::check_interrupted;
use crate::json::SecretError;
use crate::pulumi::configuration::Configuration;
use crate::pulumi::sst::SstApp;
use crate::secrets::credentials::{is_credential_variable, passwords_in_urls};
use crate::secrets::keyring::Opener;
use crate::secrets::keyring::Passphrase;
use crate::state::State;
use crate::state::read::input::{Input, read_text};
use crate::state::secret_texts::list_secrets;
use crate::state::urn::parse_version;
use crate::store::Store;
use crate::store::backups::Draft;
use crate::workflow::context::{Context, Provenance};
use crate::workflow::warning::Warning;

const MAX_PASSPHRASE_BYTES: u64 = 1 << 20;

/// A source with its state as it is stored: for a live stack, the ciphertext export.
#[derive(Clone)]
pub struct Loaded {
    pub source: StateSource,
    pub state: State,
    pub draft: Option<Arc<Draft>>,
    /// The same state with its secrets open, where only Pulumi can open them and did.
    pub(super) opened_by_pulumi: Option<State>,
    pub(super) other_stacks: Arc<OnceLock<OtherStacks>>,
    pub(super) configuration: Arc<OnceLock<Option<Configuration>>>,
}

/// The passphrase in the variable `name`, or else in the file that `name_FILE` names.
pub fn passphrase_in(name: &str) -> Result<Option<Passphrase>> {
    if let Some(phrase) = std::env::var_os(name) {
        return Ok(Some(Passphrase::new(phrase.to_string_lossy())));
    }
    let variable = format!("{name}_FILE");
    let Some(path) = std::env::var_os(&variable).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let text =
        read_text(Path::new(&path), MAX_PASSPHRASE_BYTES).map_err(|error| error.at(&variable))?;
    Ok(Some(Passphrase::new(text.trim())))
}

/// Pulumi's own passphrase. Every state of one run shares it, and so its derived keys.
pub fn pulumi_passphrase() -> Result<Option<Passphrase>> {
    static READ: OnceLock<Result<Option<Passphrase>>> = OnceLock::new();
    READ.get_or_init(|| passphrase_in("PULUMI_CONFIG_PASSPHRASE"))
        .clone()
}

/// What Pulumi and the providers are given to log in and to open secrets with, and a message may repeat.
pub fn credentials_in_environment() -> Vec<String> {
    let passphrase = pulumi_passphrase()
        .ok()
        .flatten()
        .map(|phrase| phrase.reveal().to_owned());
    let mut credentials = Vec::from_iter(passphrase);
    for (name, value) in std::env::vars_os() {
        let value = value.to_string_lossy();
        credentials.extend(passwords_in_urls(&value).map(str::to_owned));
        if is_credential_variable(&name.to_string_lossy()) {
            credentials.push(value.into_owned());
        }
    }
    credentials
}

impl Loaded {
    pub fn load(context: Context<'_>, source: &StateSource) -> Result<Self> {
        Self::load_with(context, source, pulumi_passphrase()?, None)
    }

    /// `store` is where the state is about to be backed up.
    pub fn load_with(
        context: Context<'_>,
        source: &StateSource,
        passphrase: Option<Passphrase>,
        store: Option<&Store>,
    ) -> Result<Self> {
        let parse = |input: Input| -> Result<Self> {
            let draft = store.and_then(|store| store.draft(&input)).map(Arc::new);
            Ok(Self {
                draft,
                ..Self::parse(context, source, input)?
            })
        };
        let loaded = match source {
            StateSource::Stack(stack) => {
                let exported = context
                    .with_spinner(&format!("Exporting {}", source.name()), || stack.export());
                let state = exported.map_err(|error| error.at(source.name()))?;
                Self::of(source, state).knowing_its_secrets(context)?
            }
            StateSource::Stdin => {
                // No spinner yet: whatever feeds the pipe may be asking a question on this terminal.
                let input = source.read()?;
                context.with_spinner("Reading", || parse(input))?
            }
            StateSource::File(_) => context.with_spinner("Reading", || parse(source.read()?))?,
        };
        let loaded = match loaded.passphrase_of_sst().or(passphrase) {
            Some(passphrase) => loaded.with_passphrase(passphrase),
            None => loaded,
        };
        context.with_spinner("Reading", || context.note_secrets(&loaded.state));
        context.console.note_provenance(loaded.provenance());
        Ok(loaded)
    }

    pub fn sst_app(&self) -> Option<SstApp> {
        match &self.source {
            StateSource::File(path) => SstApp::of(path, &self.state),
            StateSource::Stdin | StateSource::Stack(_) => None,
        }
    }

    /// SST makes one for each stage, and tells nobody. Where it cannot be had, the secrets stay closed.
    fn passphrase_of_sst(&self) -> Option<Passphrase> {
        let passphrase = self.sst_app()?.passphrase().ok()?;
        let opened = self.state.clone().with_passphrase(passphrase.clone());
        opened.keys.unlock().is_ok().then_some(passphrase)
    }

    fn provenance(&self) -> Provenance {
        let file = match &self.source {
            StateSource::File(path) => Some(path.clone()),
            StateSource::Stdin | StateSource::Stack(_) => None,
        };
        let app = self.sst_app();
        let named = self.state.stack_and_project();
        Provenance {
            is_of_sst: app.is_some()
                || (self.source.stack().is_none() && self.state.has_sst_components()),
            stack: app
                .map(|app| app.stage)
                .or(named.map(|(stack, _)| stack.to_owned())),
            file,
        }
    }

    pub fn parse(context: Context<'_>, source: &StateSource, input: Input) -> Result<Self> {
        let state =
            State::read(input, context.checkpoints).map_err(|error| error.at(source.name()))?;
        Ok(Self::of(source, state))
    }

    fn of(source: &StateSource, state: State) -> Self {
        Self {
            source: source.clone(),
            state,
            draft: None,
            opened_by_pulumi: None,
            other_stacks: Arc::default(),
            configuration: Arc::default(),
        }
    }

    /// The same source, as if it held `state`.
    pub fn holding(&self, state: State) -> Self {
        Self {
            state,
            ..self.clone()
        }
    }

    /// Under KMS, Vault and Pulumi Cloud, no copy of a secret can be masked unless Pulumi opens it.
    /// Someone who may read the state and not its key goes on without that.
    fn knowing_its_secrets(mut self, context: Context<'_>) -> Result<Self> {
        if self.state.keys.opener() != Opener::Pulumi || self.state.closed_secrets() == 0 {
            return Ok(self);
        }
        self.opened_by_pulumi = self.revealed(context).ok().flatten();
        check_interrupted()?;
        if let Some(opened) = &self.opened_by_pulumi {
            self.state.known_secrets = list_secrets(&[opened], Vec::new()).into();
        }
        Ok(self)
    }

    /// The state as far as it is open already. It is only to be looked at.
    pub fn as_open_as_it_is(&self) -> &State {
        self.opened_by_pulumi.as_ref().unwrap_or(&self.state)
    }

    pub fn with_passphrase(mut self, passphrase: Passphrase) -> Self {
        if let StateSource::Stack(stack) = &mut self.source {
            stack.passphrase = Some(passphrase.clone());
        }
        self.state = self.state.with_passphrase(passphrase);
        self
    }

    /// A live stack's state with its secrets opened by Pulumi; `None` where that would add nothing.
    pub fn revealed(&self, context: Context<'_>) -> Result<Option<State>> {
        let (Some(stack), None) = (self.source.stack(), &self.opened_by_pulumi) else {
            return Ok(self.opened_by_pulumi.clone());
        };
        let is_closed = matches!(
            self.state.keys.unlock(),
            Err(SecretError::NoPassphrase | SecretError::OtherProvider)
        );
        if !is_closed || self.state.resources.is_empty() {
            return Ok(None);
        }
        context
            .with_spinner("Exporting with secrets, into memory", || {
                stack.export_revealed()
            })
            .inspect(|revealed| context.note_secrets(revealed))
            .map(Some)
    }

    /// The state with every secret open that can be. A plan on it may go only to Pulumi.
    pub fn opened(&self, context: Context<'_>) -> Result<State> {
        let revealed = if self.state.closed_secrets() > 0 {
            self.revealed(context)?
        } else {
            None
        };
        Ok(revealed.unwrap_or_else(|| self.state.clone()))
    }

    /// For a live stack that a newer CLI wrote than the one on PATH.
    pub fn older_cli(&self) -> Option<Warning> {
        let stack = self.source.stack()?;
        let state = parse_version(self.state.skeleton.cli_version())?;
        let cli = stack.cli_version()?;
        ((cli.major, cli.minor) < (state.major, state.minor))
            .then_some(Warning::OlderCli { cli, state })
    }
}

/// Runs `planner` on the states of `sides`; and again on their revealed states if a closed secret
/// stopped it, or if `met_closed_secrets` says so of its result. That result then holds plaintext,
/// so it must go to Pulumi or nowhere.
pub fn plan_revealing<const N: usize, Planned>(
    context: Context<'_>,
    sides: [&Loaded; N],
    planner: impl Fn([&State; N]) -> Result<Planned>,
    met_closed_secrets: impl Fn(&Planned) -> bool,
) -> Result<Planned> {
    let mut states = sides.map(|side| side.state.clone());
    let first = context.with_spinner("Planning", || planner(states.each_ref()));
    let is_hindered = match &first {
        Ok(planned) => met_closed_secrets(planned),
        Err(error) => error.kind() == ErrorKind::Secret,
    };
    if !is_hindered {
        return first;
    }
    let mut has_revealed = false;
    for (side, state) in sides.iter().zip(&mut states) {
        match side.revealed(context) {
            Ok(Some(revealed)) => {
                *state = revealed;
                has_revealed = true;
            }
            Ok(None) => {}
            Err(error) => return first.map_err(|first| error.at(first.message())),
        }
    }
    if !has_revealed {
        return first;
    }
    context.with_spinner("Planning", || planner(states.each_ref()))
}

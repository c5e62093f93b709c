//! A live stack, reached by running the user's own `pulumi`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, OnceLock};

use super::backend::{Backend, stem};
use super::failure::{error_lines, next_step};
use super::loss::Loss;
use super::project::Project;
use crate::check::{check, codes};
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{Deferral, cancelled, check_interrupted};
use crate::json::{Json, Scope};
use crate::parallel;
use crate::pulumi::identity::StackIdentity;
use crate::pulumi::process::output_unless_interrupted;
use crate::runs::preview::Preview;
use crate::runs::transcript::debug_log::OWN_RUN_MARK;
use crate::secrets::keyring::Passphrase;
use crate::state::State;
use crate::state::urn::{Urn, parse_version};
use crate::words::{at_most, non_empty};

/// A stack, as the user's own `pulumi` reaches it from a folder.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub name: String,
    /// `None` for the working folder.
    pub cwd: Option<PathBuf>,
    /// Opens the exports, and is handed to Pulumi.
    pub passphrase: Option<Passphrase>,
    /// It was found among several projects, so its name alone does not tell it from the others.
    pub is_named_with_folder: bool,
    /// A throwaway backend and a copy of the configuration, in place of the real ones.
    pub(super) backend: Option<String>,
    pub(super) config_file: Option<PathBuf>,
    /// It stands for stacks that could not be listed, and whatever is asked of it fails with this.
    pub(super) unlisted: Option<Error>,
    /// Where the command can bring a lost stack back: what was found, once an export has failed.
    pub(super) loss: Option<Arc<OnceLock<Loss>>>,
}

impl Stack {
    pub fn new(name: &str, cwd: Option<&Path>) -> Self {
        Self {
            name: name.to_owned(),
            cwd: cwd.map(Path::to_owned),
            ..Self::default()
        }
    }

    /// Stands for the stacks in `cwd` that `pattern` would have matched, but for `cause`.
    pub fn unlisted(pattern: &str, cwd: &Path, cause: Error) -> Self {
        Self {
            unlisted: Some(cause),
            ..Self::new(pattern, Some(cwd))
        }
    }

    pub fn is_unlisted(&self) -> bool {
        self.unlisted.is_some()
    }

    /// The names of the project's stacks. One of another organisation than the default has that in front.
    pub fn names(cwd: Option<&Path>) -> Result<Vec<String>> {
        let unnamed = Self::new("", cwd);
        match unnamed.listing() {
            Ok(listing) => Ok(names_in(&listing)),
            Err(error) => unnamed.names_in_backend().ok_or(error),
        }
    }

    /// One damaged checkpoint makes Pulumi's own listing fail.
    fn names_in_backend(&self) -> Option<Vec<String>> {
        self.project()?;
        let backend = Backend::of(&self.identity_by_name().ok()?, self.cwd.as_deref());
        let (_, files) = backend.ok()??.checkpoints().ok()?;
        let mut names: Vec<String> = files
            .iter()
            .filter_map(|it| Some(stem(it)?.to_owned()))
            .collect();
        names.sort();
        names.dedup();
        (!names.is_empty()).then_some(names)
    }

    /// The same stack, whose export is empty for as long as its checkpoint is lost.
    pub fn maybe_lost(self) -> Self {
        Self {
            loss: Some(Arc::default()),
            ..self
        }
    }

    pub fn loss(&self) -> Option<&Loss> {
        self.loss.as_ref()?.get()
    }

    /// The same stacks, each as `ORGANISATION/PROJECT/STACK`.
    pub fn full_names(cwd: Option<&Path>) -> Result<Vec<String>> {
        let args = ["stack", "ls", "--json", "--fully-qualify-stack-names"];
        Ok(names_in(&Self::new("", cwd).json(&args)?))
    }

    /// The stack that is selected in the project around `cwd`; `None` outside a project.
    pub fn selected(cwd: Option<&Path>) -> Result<Option<Self>> {
        let unnamed = Self::new("", cwd);
        if unnamed.project().is_none() {
            return Ok(None);
        }
        let listed = match unnamed.listing() {
            Ok(listed) => listed,
            Err(error) => {
                let name = unnamed.shown_name().ok().flatten().ok_or(error)?;
                return Ok(Some(Self::new(
                    name.rsplit('/').next().unwrap_or(&name),
                    cwd,
                )));
            }
        };
        let current = listed
            .items()
            .iter()
            .find(|stack| stack.has_flag("current"));
        let none = || {
            Error::input("no state is given, and this project has no selected stack").hint(
                "Run `pulumi stack select`, or pass `--stack NAME`, also for a stack that is gone.",
            )
        };
        Ok(Some(Self::new(current.ok_or_else(none)?.text("name"), cwd)))
    }

    /// What `pulumi stack ls` says of this stack's project.
    pub(super) fn listing(&self) -> Result<Json> {
        self.unnamed().json(&["stack", "ls", "--json"])
    }

    /// For the commands that take no `--stack`.
    pub(super) fn unnamed(&self) -> Self {
        Self {
            name: String::new(),
            ..self.clone()
        }
    }

    pub fn project(&self) -> Option<Project> {
        Project::around(self.cwd.as_deref().unwrap_or(Path::new("")))
    }

    pub fn project_folder(&self) -> PathBuf {
        self.project().map_or_else(
            || self.cwd.clone().unwrap_or_default(),
            |project| project.folder,
        )
    }

    /// What tells the stack from every other, as Pulumi gives it.
    pub fn identity(&self) -> Result<StackIdentity> {
        if let Some(loss) = self.loss() {
            return Ok(loss.identity.clone());
        }
        let (whoami, shown) = parallel::both(|| self.whoami(), || self.shown_name());
        Ok(self.identity_of(&whoami?, shown?.as_deref().unwrap_or(&self.name)))
    }

    /// The same from its name alone, which serves for a stack that Pulumi does not find.
    pub fn identity_by_name(&self) -> Result<StackIdentity> {
        Ok(self.identity_of(&self.whoami()?, &self.name))
    }

    fn whoami(&self) -> Result<Json> {
        self.unnamed().json(&["whoami", "--json"])
    }

    fn shown_name(&self) -> Result<Option<String>> {
        let shown = self.succeed(
            &["stack", "--show-name", "--fully-qualify-stack-names"],
            &[],
        )?;
        let shown = String::from_utf8_lossy(&shown);
        Ok(shown
            .lines()
            .last()
            .and_then(|it| non_empty(it.trim()))
            .map(str::to_owned))
    }

    fn identity_of(&self, whoami: &Json, name: &str) -> StackIdentity {
        let full_name = match self.project() {
            // An old backend's names have no project in them.
            Some(project) if name.split('/').count() < 3 => format!("{}/{name}", project.name),
            _ => name.to_owned(),
        };
        StackIdentity {
            url: whoami.text("url").to_owned(),
            user: whoami.text("user").to_owned(),
            full_name,
        }
    }

    /// The name without organisation and project.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn cli_version(&self) -> Option<semver::Version> {
        parse_version(&String::from_utf8_lossy(
            &self.unnamed().succeed(&["version"], &[]).ok()?,
        ))
    }

    /// Reads these resources from the cloud into the state. It runs no program.
    pub fn refresh(&self, urns: &[Urn]) -> Result<()> {
        let targets: Vec<String> = urns.iter().map(|urn| format!("--target={urn}")).collect();
        let mut args = vec!["refresh", "--yes", "--skip-preview"];
        args.extend(targets.iter().map(String::as_str));
        self.succeed(&args, &[]).map(drop)
    }

    pub fn export(&self) -> Result<State> {
        let exported = self.state(&["stack", "export"]);
        let (Err(error), Some(known)) = (&exported, &self.loss) else {
            return exported;
        };
        let found = match self
            .identity_by_name()
            .map(|it| Loss::of(it, self.cwd.as_deref()))
        {
            Ok(Ok(Some(found))) => found,
            Ok(Err(cause)) => {
                let unread = format!("No copy of it was looked for: {}.", cause.message());
                return Err(error.clone().hint(unread));
            }
            Ok(Ok(None)) | Err(_) => return exported,
        };
        let damaged = found.damaged.clone();
        if known.get_or_init(|| found).damaged == damaged {
            Loss::nothing()
        } else {
            exported
        }
    }

    /// Its configuration names its secrets provider, if that file is left, and else `state` does.
    pub fn make_again_if_gone(&self, state: &State) -> Result<()> {
        if self.loss().is_none_or(|loss| loss.damaged.is_some()) {
            return Ok(());
        }
        let project = self.project().unwrap_or_default();
        let provider = match project.config_file(self.short_name()) {
            Some(_) => project.secrets_provider(self.short_name()),
            None => state.skeleton.get("secrets_providers").cloned(),
        };
        let url = provider.filter(|it| it.text("type") == "cloud");
        let flag = url.and_then(|it| {
            Some(format!(
                "--secrets-provider={}",
                it.get("state")?.text("url")
            ))
        });
        let args = ["stack", "init"].into_iter().chain(flag.as_deref());
        self.succeed(&Vec::from_iter(args), &[]).map(drop)
    }

    /// The export with its secrets in plaintext, which must stay in memory.
    pub fn export_revealed(&self) -> Result<State> {
        self.revealed_state(&["stack", "export"])
    }

    pub(super) fn revealed_state(&self, export: &[&str]) -> Result<State> {
        let state = self.state(&[export, &["--show-secrets"]].concat())?;
        if check(&state)
            .iter()
            .any(|finding| finding.is(&codes::NULL_SECRETS))
        {
            return Err(Error::new(
                ErrorKind::Secret,
                "Pulumi exported every secret as null, as some versions do when they cannot \
                 decrypt",
            )
            .hint(
                "Set PULUMI_CONFIG_PASSPHRASE to the stack's passphrase, or check your access to \
                 its secrets provider.",
            ));
        }
        Ok(state)
    }

    pub fn import(&self, pieces: &[&str], force: bool) -> Result<()> {
        let args: &[&str] = if force {
            &["stack", "import", "--force"]
        } else {
            &["stack", "import"]
        };
        self.succeed(args, pieces).map(|_| ())
    }

    /// Runs the user's program. A preview that fails is still a preview, with Pulumi's words as its errors.
    pub fn preview(&self) -> Result<Preview> {
        Self::run_preview(self.preview_command()?)
    }

    pub(super) fn preview_command(&self) -> Result<Command> {
        self.command(&["preview", "--json", "--show-sames"])
    }

    pub(super) fn run_preview(mut command: Command) -> Result<Preview> {
        let _deferral = Deferral::start()?;
        let child = command.stdin(Stdio::null()).spawn().map_err(cannot_run)?;
        let output = output_unless_interrupted(child)
            .map_err(cannot_run)?
            .ok_or_else(cancelled)?;
        // Ctrl-C reaches Pulumi too, and what it printed then is no whole preview.
        check_interrupted()?;
        let mut preview = match Preview::from_bytes(output.stdout.clone()) {
            Ok(preview) => preview,
            Err(error) if output.status.success() => {
                return Err(error.at("the output of `pulumi preview`"));
            }
            Err(_) => Preview::default(),
        };
        if !output.status.success() && preview.errors.is_empty() {
            let said = error_lines(&output.stderr).join("\n");
            preview.add_failure(non_empty(&said).unwrap_or(&output.status.to_string()));
        }
        Ok(preview)
    }

    pub(super) fn state(&self, args: &[&str]) -> Result<State> {
        let state = State::from_bytes(without_preamble(self.succeed(args, &[])?))
            .map_err(|error| error.at("the output of `pulumi stack export`"))?;
        Ok(state.with_passphrase_if(self.passphrase.as_ref()))
    }

    pub(super) fn json(&self, args: &[&str]) -> Result<Json> {
        Json::parse(
            String::from_utf8_lossy(&without_preamble(self.succeed(args, &[])?)),
            Scope::default(),
        )
        .map_err(|cause| {
            Error::failed(format!(
                "`pulumi {}` did not print JSON: {cause}",
                args.join(" ")
            ))
            .hint("Run it yourself to see why.")
        })
    }

    pub(super) fn succeed(&self, args: &[&str], input: &[&str]) -> Result<Vec<u8>> {
        let output = self.run(args, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let mut said = error_lines(&output.stderr);
        if args.first() == Some(&"refresh") {
            // An operation's errors are part of its display.
            let display = String::from_utf8_lossy(&output.stdout);
            said.extend(at_most(
                5,
                display
                    .lines()
                    .map(str::trim)
                    .filter(|line| line.starts_with("error:"))
                    .map(str::to_owned),
            ));
        }
        let hint = next_step(&said);
        let command: Vec<&str> = args
            .iter()
            .copied()
            .take_while(|arg| !arg.starts_with('-'))
            .collect();
        Err(Error::failed(format!(
            "`pulumi {}` failed ({})",
            command.join(" "),
            output.status
        ))
        .with_details(said)
        .hint(hint))
    }

    fn run(&self, args: &[&str], input: &[&str]) -> Result<Output> {
        let mut child = self.command(args)?.spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        // If Pulumi stops reading, its exit status says why.
        let feed = || -> io::Result<()> {
            let Some(stdin) = stdin else { return Ok(()) };
            let mut stdin = io::BufWriter::new(stdin);
            for piece in input {
                stdin.write_all(piece.as_bytes())?;
            }
            stdin.flush()
        };
        let (output, _) = parallel::both(|| child.wait_with_output(), feed);
        output.map_err(cannot_run)
    }

    fn command(&self, args: &[&str]) -> Result<Command> {
        if let Some(cause) = &self.unlisted {
            return Err(cause.clone());
        }
        let mut command = Command::new("pulumi");
        command.args(args).arg("--non-interactive");
        command
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("NO_COLOR", "1")
            .env(OWN_RUN_MARK, "1");
        // Each such variable acts as a flag, which would change what we run or what it prints.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("PULUMI_OPTION_") {
                command.env_remove(name);
            }
        }
        command.env_remove("PULUMI_ENABLE_STREAMING_JSON_PREVIEW");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !self.name.is_empty() {
            command.arg(format!("--stack={}", self.name));
        }
        if matches!(args.first(), Some(&("preview" | "refresh" | "config")))
            && let Some(file) = &self.config_file
        {
            command.arg("--config-file").arg(file);
        }
        if let Some(url) = &self.backend {
            command.env("PULUMI_BACKEND_URL", url);
        }
        if let Some(passphrase) = &self.passphrase {
            command.env("PULUMI_CONFIG_PASSPHRASE", passphrase.reveal());
        }
        if let Some(cwd) = &self.cwd {
            cwd.read_dir()
                .map_err(|cause| Error::io("read", cwd, cause))?;
            command.current_dir(cwd);
        }
        Ok(command)
    }
}

fn names_in(listing: &Json) -> Vec<String> {
    let stacks = listing.items().iter();
    stacks
        .filter_map(|stack| non_empty(stack.text("name")))
        .map(str::to_owned)
        .collect()
}

fn cannot_run(cause: io::Error) -> Error {
    Error::failed(format!("cannot run `pulumi`: {cause}"))
        .hint(
            "Install the Pulumi CLI and put it on PATH, or work on a file from `pulumi stack \
             export`.",
        )
        .caused_by(cause)
}

/// Pulumi Cloud's notices come on standard output, ahead of the JSON.
fn without_preamble(mut output: Vec<u8>) -> Vec<u8> {
    let lines = output.split_inclusive(|byte| *byte == b'\n');
    let is_json = |line: &&[u8]| {
        line.starts_with(b"{")
            || line.starts_with(b"[{")
            || matches!(line.trim_ascii(), b"[" | b"[]")
    };
    let start: usize = lines
        .take_while(|line| !is_json(line))
        .map(<[u8]>::len)
        .sum();
    if start < output.len() {
        output.drain(..start);
    }
    output
}

//! A live stack, reached by running the user's own `pulumi`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::failure::{error_lines, next_step};
use super::project::Project;
use crate::check::{check, codes};
use crate::diagnose::preview::Preview;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{Deferral, cancelled, check_interrupted};
use crate::json::{Json, Scope};
use crate::parallel;
use crate::pulumi::process::output_unless_interrupted;
use crate::secrets::keyring::Passphrase;
use crate::state::State;

/// A stack, as the user's own `pulumi` reaches it from a folder.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub name: String,
    /// `None` for the working folder.
    pub cwd: Option<PathBuf>,
    /// Opens the exports, and is handed to Pulumi.
    pub passphrase: Option<Passphrase>,
    /// A throwaway backend and a copy of the configuration, in place of the real ones.
    pub(super) backend: Option<String>,
    pub(super) config_file: Option<PathBuf>,
}

impl Stack {
    pub fn new(name: &str, cwd: Option<&Path>) -> Self {
        Self {
            name: name.to_owned(),
            cwd: cwd.map(Path::to_owned),
            ..Self::default()
        }
    }

    /// Every stack of the project in `cwd`.
    pub fn all(cwd: Option<&Path>) -> Result<Vec<Self>> {
        let listed = Self::new("", cwd).listing()?;
        Ok(listed
            .items()
            .iter()
            .map(|stack| Self::new(stack.text("name"), cwd))
            .filter(|stack| !stack.name.is_empty())
            .collect())
    }

    /// What `pulumi stack ls` says of this stack's project.
    pub(super) fn listing(&self) -> Result<Json> {
        self.unnamed().json(&["stack", "ls", "--json"])
    }

    /// For the commands that take no `--stack`.
    fn unnamed(&self) -> Self {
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

    /// The backend's URL and the stack's full name, which tell it from every other stack.
    pub fn identity(&self) -> Result<(String, String)> {
        let backend = self
            .unnamed()
            .json(&["whoami", "--json"])?
            .text("url")
            .to_owned();
        let shown = self.succeed(
            &["stack", "--show-name", "--fully-qualify-stack-names"],
            &[],
        )?;
        let shown = String::from_utf8_lossy(&shown);
        let name = shown
            .lines()
            .last()
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .unwrap_or(&self.name);
        Ok(match self.project() {
            // An old backend's names have no project in them.
            Some(project) if name.split('/').count() < 3 => {
                (backend, format!("{}/{name}", project.name))
            }
            _ => (backend, name.to_owned()),
        })
    }

    pub fn export(&self) -> Result<State> {
        self.state(&["stack", "export"])
    }

    /// The export with its secrets in plaintext, which must stay in memory.
    pub fn export_revealed(&self) -> Result<State> {
        let state = self.state(&["stack", "export", "--show-secrets"])?;
        if check(&state)
            .iter()
            .any(|finding| finding.is(&codes::NULL_SECRETS))
        {
            return Err(Error::new(
                ErrorKind::Secret,
                "Pulumi exported every secret as null, as some versions do when they cannot decrypt",
            )
            .hint(
                "Set PULUMI_CONFIG_PASSPHRASE to the stack's passphrase, or check your access to its secrets provider.",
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
        let _deferral = Deferral::start()?;
        let child = self
            .command(&["preview", "--json"])?
            .stdin(Stdio::null())
            .spawn()
            .map_err(cannot_run)?;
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
            preview.errors.push(
                Some(error_lines(&output.stderr).join(" "))
                    .filter(|said| !said.is_empty())
                    .unwrap_or(output.status.to_string()),
            );
        }
        Ok(preview)
    }

    fn state(&self, args: &[&str]) -> Result<State> {
        let state = State::from_bytes(self.succeed(args, &[])?)
            .map_err(|error| error.at("the output of `pulumi stack export`"))?;
        Ok(state.with_passphrase_if(self.passphrase.as_ref()))
    }

    fn json(&self, args: &[&str]) -> Result<Json> {
        Json::parse(
            String::from_utf8_lossy(&self.succeed(args, &[])?),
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
        let said = error_lines(&output.stderr);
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
        let mut command = Command::new("pulumi");
        command.args(args).arg("--non-interactive");
        command
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("NO_COLOR", "1");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !self.name.is_empty() {
            command.arg(format!("--stack={}", self.name));
        }
        if args.first() == Some(&"preview")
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

fn cannot_run(cause: io::Error) -> Error {
    Error::failed(format!("cannot run `pulumi`: {cause}"))
        .hint("Install the Pulumi CLI and put it on PATH, or work on a file from `pulumi stack export`.")
        .caused_by(cause)
}

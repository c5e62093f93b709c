//! A live stack, reached by running the user's own `pulumi`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use super::loss::Loss;
use super::project::Project;
use crate::check::{check, codes};
use crate::error::{Error, ErrorKind, Result};
use crate::runs::preview::Preview;
use crate::secrets::keyring::Passphrase;
use crate::state::State;
use crate::state::urn::{Urn, parse_version};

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
}

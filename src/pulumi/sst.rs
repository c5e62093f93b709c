//! One stage of an SST app: where SST keeps its snapshots and its passphrase, and the AWS profile that it uses.
//!
//! `sst.config.ts` is code, so what it comes to is read from the log of SST's last command. Under `sst state edit`,
//! and after `sst state export`, that is the command which fetched the state.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::backend::{self, Folder, Storage, tool};
use super::project::Project;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::provider::location::sst_home;
use crate::secrets::keyring::Passphrase;
use crate::state::State;
use crate::state::read::input::{MAX_STATE_BYTES, read_text};
use crate::state::sst::SstCheckout;

const CONFIG: &str = "sst.config.ts";

static STAGE: Pattern = Pattern::new(r#"msg="loaded config" app=(\S+) stage=(\S+)"#);
static LOGIN: Pattern =
    Pattern::new(r#"msg="aws credentials found" region=(\S+) profile=(?:"([^"]*)"|(\S+))"#);
static BUCKET: Pattern =
    Pattern::new(r#"found existing bootstrap.*\\"state\\":\s*\\"([a-z0-9.-]+)\\""#);
/// The names that SST allows an app and a stage, and so the ones that may go into a path.
static PLAIN_NAME: Pattern = Pattern::new(r"^[a-zA-Z0-9][\w-]*$");

#[derive(Clone)]
pub struct SstApp {
    /// The folder of `sst.config.ts`.
    pub project: PathBuf,
    pub app: String,
    pub stage: String,
}

/// Whom SST found itself logged in as.
struct AwsLogin {
    region: String,
    profile: Option<String>,
}

enum Home {
    Local(PathBuf),
    Aws { login: AwsLogin, bucket: String },
}

/// The nearest folder with an `sst.config.ts`, at or above `start`.
pub fn project_around(start: &Path) -> Option<PathBuf> {
    let whole = Path::new(".").join(start).canonicalize().ok()?;
    let folder = whole.ancestors().find(|it| it.join(CONFIG).is_file())?;
    Some(folder.to_owned())
}

impl SstApp {
    /// The stage whose state is in `file`: the one being edited, or an export in or beside an app's folder.
    pub fn of(file: &Path, state: &State) -> Option<Self> {
        if let Some(SstCheckout {
            project,
            app,
            stage,
        }) = SstCheckout::at(file)
        {
            return Some(Self {
                project,
                app,
                stage,
            });
        }
        let folders = [file.parent()?, Path::new("")];
        let project = folders.into_iter().find_map(project_around)?;
        let (stage, app) = state.stack_and_project()?;
        let is_pulumis = folders
            .into_iter()
            .filter_map(Project::around)
            .any(|it| it.name == app);
        (!is_pulumis && PLAIN_NAME.is_in(app) && PLAIN_NAME.is_in(stage)).then(|| Self {
            project,
            app: app.to_owned(),
            stage: stage.to_owned(),
        })
    }

    /// `None` unless SST's last command was for this stage.
    fn log(&self) -> Option<String> {
        let log = read_text(&self.project.join(".sst/log/sst.log"), MAX_STATE_BYTES).ok()?;
        let named = STAGE.captures(&log)?;
        let is_own = named[1] == self.app && named[2] == self.stage;
        is_own.then_some(log)
    }

    fn not_in_log(&self, what: &str) -> Error {
        Error::refused(format!(
            "SST's last command here was not for the stage `{}`, so {what} is not known",
            self.stage
        ))
        .hint("Run `pulumi stack export --file state.json` again, and then this command.")
    }

    fn home(&self) -> Result<Home> {
        let log = self.log();
        let on_aws = log
            .as_deref()
            .and_then(|log| Some((login_in(log)?, BUCKET.captures(log)?)));
        if let Some((login, bucket)) = on_aws {
            return Ok(Home::Aws {
                login,
                bucket: bucket[1].to_owned(),
            });
        }
        let local = sst_home().join("state");
        if local.join(self.key("app") + ".json").is_file() {
            return Ok(Home::Local(local));
        }
        Err(match log {
            None => self.not_in_log("its `home`"),
            Some(_) => Error::refused("stackmend reads an app's `home` only on AWS and on this machine")
                .hint("Copy the snapshot that you need, and give it to `stackmend restore STATE --from FILE`."),
        })
    }

    /// Where the home has the stage's `snapshot`, `update` or `passphrase`.
    pub fn key(&self, kind: &str) -> String {
        format!("{kind}/{}/{}", self.app, self.stage)
    }

    pub fn storage(&self) -> Result<Arc<dyn Storage>> {
        match self.home()? {
            Home::Local(folder) => Ok(Arc::new(Folder(folder))),
            Home::Aws { login, bucket } => backend::bucket(&bucket, login.parameters()),
        }
    }

    pub fn passphrase(&self) -> Result<Passphrase> {
        let key = self.key("passphrase");
        let bytes = match self.home()? {
            Home::Local(folder) => Folder(folder).read(&format!("{key}.json"))?,
            Home::Aws { login, .. } => {
                let mut command = Command::new("aws");
                command
                    .env("AWS_PAGER", "")
                    .args(["ssm", "get-parameter", "--with-decryption"]);
                command.args([
                    &format!("--name=/sst/{key}"),
                    "--query=Parameter.Value",
                    "--output=text",
                ]);
                let flags = login.parameters().into_iter();
                tool::run(command.args(flags.map(|(name, value)| format!("--{name}={value}"))))?
            }
        };
        Ok(Passphrase::new(String::from_utf8_lossy(&bytes).trim()))
    }

    /// What SST adds to each plugin's environment. It keeps the profile out of the state.
    pub fn variables(&self) -> Result<Vec<(String, String)>> {
        let is_set = |name| env::var_os(name).is_some_and(|it| !it.is_empty());
        if is_set("AWS_PROFILE") {
            return Ok(Vec::new());
        }
        if let Some(log) = self.log() {
            let profile = login_in(&log).and_then(|login| login.profile);
            return Ok(Vec::from_iter(
                profile.map(|it| ("AWS_PROFILE".to_owned(), it)),
            ));
        }
        let config = read_text(&self.project.join(CONFIG), MAX_STATE_BYTES).unwrap_or_default();
        if config.contains("profile") && !is_set("SST_AWS_NO_PROFILE") {
            return Err(self.not_in_log("its AWS profile"));
        }
        Ok(Vec::new())
    }
}

fn login_in(log: &str) -> Option<AwsLogin> {
    let found = LOGIN.captures(log)?;
    let profile = found.get(2).or(found.get(3))?.as_str();
    Some(AwsLogin {
        region: found[1].to_owned(),
        profile: Some(profile.to_owned()).filter(|it| !it.is_empty()),
    })
}

impl AwsLogin {
    fn parameters(self) -> Vec<(String, String)> {
        let region = ("region".to_owned(), self.region);
        let profile = self.profile.map(|it| ("profile".to_owned(), it));
        [region].into_iter().chain(profile).collect()
    }
}

//! A bucket of Google Cloud Storage, through `gcloud`.

use std::process::Command;

use serde::Deserialize;

use super::address::Address;
use super::storage::{Storage, names_in};
use super::tool;
use crate::error::Result;

pub struct Google(pub Address);

#[derive(Deserialize)]
struct Listed {
    name: String,
}

impl Google {
    fn gcloud(&self, words: &[&str], key: &str) -> Command {
        let mut command = Command::new("gcloud");
        command.args(["--quiet", "storage"]).args(words);
        command.arg(format!("gs://{}/{}", self.0.host, self.0.key(key)));
        // Pulumi takes these ahead of a login, and gcloud has other names for them.
        for (pulumis, own) in [
            (
                "GOOGLE_APPLICATION_CREDENTIALS",
                "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE",
            ),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"),
        ] {
            command.envs(std::env::var_os(pulumis).map(|value| (own, value)));
        }
        command
    }
}

impl Storage for Google {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let mut command = self.gcloud(
            &["objects", "list", "--format=json(name)"],
            &format!("{folder}*"),
        );
        let listed: Vec<Listed> = tool::json(&mut command)?;
        let mut names = names_in(&self.0.key(folder), listed.into_iter().map(|it| it.name));
        // A bucket with versions lists each.
        names.dedup();
        Ok(names)
    }

    fn read(&self, key: &str) -> Result<Vec<u8>> {
        tool::run(&mut self.gcloud(&["cat"], key))
    }
}

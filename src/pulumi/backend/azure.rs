//! A container of Azure Blob Storage, through `az`.

use std::process::Command;

use super::address::Address;
use super::folder::Folder;
use super::storage::{Storage, names_in};
use super::tool;
use crate::error::Result;
use crate::pulumi::process::private_folder;

/// With one of these, Pulumi and `az` both do without a login.
const KEYS: [&str; 3] = [
    "AZURE_STORAGE_KEY",
    "AZURE_STORAGE_SAS_TOKEN",
    "AZURE_STORAGE_CONNECTION_STRING",
];

pub struct Azure(pub Address);

impl Azure {
    fn az(&self, verb: &str) -> Command {
        let mut command = Command::new("az");
        command.args([
            "storage",
            "blob",
            verb,
            "--only-show-errors",
            "--output=json",
        ]);
        command.arg(format!("--container-name={}", self.0.host));
        command.args(
            self.0
                .parameter("storage_account")
                .map(|it| format!("--account-name={it}")),
        );
        let has_key = KEYS.iter().any(|name| std::env::var_os(name).is_some());
        command.args((!has_key).then_some("--auth-mode=login"));
        command
    }
}

impl Storage for Azure {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.0.key(folder);
        let mut command = self.az("list");
        command.args([
            &format!("--prefix={folder}"),
            "--num-results=*",
            "--query=[].name",
        ]);
        Ok(names_in(&folder, tool::json::<Vec<String>>(&mut command)?))
    }

    /// It prints a blob as text, which would spoil a compressed one.
    fn read(&self, key: &str) -> Result<Vec<u8>> {
        let scratch = private_folder()?;
        let mut command = self.az("download");
        command.args([
            "--no-progress",
            &format!("--name={}", self.0.key(key)),
            "--file",
        ]);
        tool::run(command.arg(scratch.path().join("blob")))?;
        Folder(scratch.path().to_owned()).read("blob")
    }
}

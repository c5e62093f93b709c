//! An S3 bucket, or a service that speaks as one, through `aws`.

use std::collections::HashMap;
use std::process::Command;

use super::address::Address;
use super::folder::Folder;
use super::storage::{Storage, names_in};
use super::tool;
use crate::error::{Error, Result};
use crate::pulumi::process::private_folder;

pub struct S3(Address);

impl S3 {
    pub fn at(address: Address) -> Result<Self> {
        if address.parameter("role").is_some() {
            return Err(Error::refused(
                "the backend's URL names a role, which `aws` cannot be given",
            )
            .hint("Put the role into a profile, and name that with `profile=` in the URL."));
        }
        Ok(Self(address))
    }

    fn aws(&self, words: &[&str]) -> Command {
        let is_on = |name| self.0.parameter(name) == Some("true");
        let mut command = Command::new("aws");
        command.args(words).env("AWS_PAGER", "");
        for name in ["region", "profile"] {
            command.args(
                self.0
                    .parameter(name)
                    .map(|value| format!("--{name}={value}")),
            );
        }
        if let Some(endpoint) = self.0.parameter("endpoint") {
            let scheme = match endpoint.contains("://") {
                true => "",
                false if is_on("disableSSL") || is_on("disable_https") => "http://",
                false => "https://",
            };
            command.arg(format!("--endpoint-url={scheme}{endpoint}"));
        }
        command.args(is_on("anonymous").then_some("--no-sign-request"));
        command
    }

    fn url(&self, key: &str) -> String {
        format!("s3://{}/{}", self.0.host, self.0.key(key))
    }
}

impl Storage for S3 {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.0.key(folder);
        let (bucket, prefix) = (
            format!("--bucket={}", self.0.host),
            format!("--prefix={folder}"),
        );
        let mut command = self.aws(&["s3api", "list-objects-v2", &bucket, &prefix]);
        command.args(["--delimiter=/", "--output=json", "--query=Contents[].Key"]);
        Ok(names_in(&folder, tool::json::<Vec<String>>(&mut command)?))
    }

    fn read(&self, key: &str) -> Result<Vec<u8>> {
        tool::run(&mut self.aws(&["s3", "cp", &self.url(key), "-"]))
    }

    fn read_records(&self, folder: &str, names: &[String]) -> Result<HashMap<String, Vec<u8>>> {
        let scratch = private_folder()?;
        let mut command = self.aws(&[
            "s3",
            "cp",
            &self.url(folder),
            &scratch.path().to_string_lossy(),
        ]);
        tool::run(command.args([
            "--recursive",
            "--only-show-errors",
            "--exclude=*.checkpoint.json*",
            "--exclude=*.attrs",
        ]))?;
        Folder(scratch.path().to_owned()).read_records("", names)
    }
}

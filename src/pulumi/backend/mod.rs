//! Reading a self-managed backend's own objects, which no Pulumi command does. Nothing here writes to one.
//!
//! A `folder` is read directly. `s3`, `google`, `azure` and `postgres` each run that service's own CLI through
//! `tool`, with the `address` that Pulumi has, so no credential is handled here. `storage` is what they share.

mod address;
mod azure;
mod folder;
mod google;
mod postgres;
mod s3;
mod storage;
mod tool;

use std::path::Path;
use std::sync::Arc;

use self::address::Address;
pub use self::folder::Folder;
pub use self::storage::Storage;
use super::identity::StackIdentity;
use crate::error::{Error, Result};

/// What may follow `.json` in a state's name.
pub const COMPRESSIONS: [&str; 3] = ["", ".gz", ".zst"];

/// One stack's part of a backend.
#[derive(Clone)]
pub struct Backend {
    pub storage: Arc<dyn Storage>,
    project: String,
    pub stack: String,
}

impl Backend {
    /// `None` for Pulumi Cloud. `cwd` is where `pulumi` runs.
    pub fn of(identity: &StackIdentity, cwd: Option<&Path>) -> Result<Option<Self>> {
        if identity.is_cloud() {
            return Ok(None);
        }
        let address = Address::of(&identity.url);
        let storage: Arc<dyn Storage> = match (identity.local_root(cwd), address.scheme.as_str()) {
            (Some(root), _) => Arc::new(Folder(root)),
            (_, "s3") => Arc::new(s3::S3::at(address)?),
            (_, "gs") => Arc::new(google::Google(address)),
            (_, "azblob") => Arc::new(azure::Azure(address)),
            (_, "postgres" | "postgresql") => Arc::new(postgres::Postgres::at(address)?),
            (_, other) => {
                return Err(Error::refused(format!("stackmend cannot read a `{other}` backend")).hint(
                    "Copy its folder `.pulumi/history/PROJECT/STACK` to `history`, then run `stackmend log history`.",
                ));
            }
        };
        Ok(Some(Self {
            storage,
            project: identity.project().unwrap_or_default().to_owned(),
            stack: identity.stack().to_owned(),
        }))
    }

    /// The stack's folder of `history`, `backups` or `locks`, with the names in it.
    pub fn own(&self, kind: &str) -> Result<(String, Vec<String>)> {
        let organisation = if kind == "locks" { "organization/" } else { "" };
        let folder = format!(
            ".pulumi/{kind}/{organisation}{}/{}/",
            self.project, self.stack
        );
        let names = self.storage.list(&folder)?;
        if !names.is_empty() {
            return Ok((folder, names));
        }
        // An old backend has no project in its paths.
        let folder = format!(".pulumi/{kind}/{}/", self.stack);
        let names = self.storage.list(&folder)?;
        Ok((folder, names))
    }

    /// The folder of the project's checkpoints, with the names in it.
    pub fn checkpoints(&self) -> Result<(String, Vec<String>)> {
        let folder = format!(".pulumi/stacks/{}/", self.project);
        let names = self.storage.list(&folder)?;
        if !names.is_empty() {
            return Ok((folder, names));
        }
        let folder = ".pulumi/stacks/".to_owned();
        let names = self.storage.list(&folder)?;
        Ok((folder, names))
    }
}

/// `name` without its `.json`, if it is that of a JSON file, compressed or not.
pub fn stem(name: &str) -> Option<&str> {
    let (stem, rest) = name.rsplit_once(".json")?;
    COMPRESSIONS.contains(&rest).then_some(stem)
}

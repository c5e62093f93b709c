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
pub(super) mod tool;

use std::path::Path;
use std::sync::Arc;

use self::address::Address;
pub use self::folder::Folder;
pub use self::storage::Storage;
use super::identity::StackIdentity;
use crate::error::{Error, Result};

pub const CHECKPOINTS: &str = ".pulumi/stacks/";
/// What may follow `.json` in a state's name.
const COMPRESSIONS: [&str; 3] = ["", ".gz", ".zst"];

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
        let Self { project, stack, .. } = self;
        self.listed(
            format!(".pulumi/{kind}/{organisation}{project}/{stack}/"),
            format!(".pulumi/{kind}/{stack}/"),
        )
    }

    /// The folder of the project's checkpoints, with the names in it.
    pub fn checkpoints(&self) -> Result<(String, Vec<String>)> {
        self.listed(
            format!("{CHECKPOINTS}{}/", self.project),
            CHECKPOINTS.to_owned(),
        )
    }

    pub fn is_of_project(&self, key: &str) -> bool {
        let [".pulumi", _, owner, ..] = key.split('/').collect::<Vec<_>>()[..] else {
            return false;
        };
        let is_own = owner == self.project || owner.split(".json").next() == Some(&self.stack);
        is_own && !key.contains("..")
    }

    /// An old backend has no project in its paths.
    fn listed(&self, folder: String, old_folder: String) -> Result<(String, Vec<String>)> {
        let names = self.storage.list(&folder)?;
        if names.is_empty() {
            let names = self.storage.list(&old_folder)?;
            if !names.is_empty() {
                return Ok((old_folder, names));
            }
        }
        Ok((folder, names))
    }
}

/// `parameters` are those that a backend's URL would have.
pub fn bucket(name: &str, parameters: Vec<(String, String)>) -> Result<Arc<dyn Storage>> {
    let address = Address {
        parameters,
        ..Address::of(&format!("s3://{name}"))
    };
    Ok(Arc::new(s3::S3::at(address)?))
}

/// `name` without its `.json`, if it is that of a JSON file, compressed or not.
pub fn stem(name: &str) -> Option<&str> {
    let (stem, rest) = name.rsplit_once(".json")?;
    COMPRESSIONS.contains(&rest).then_some(stem)
}

//! Telling the states of SST, which runs Pulumi with a backend of its own.

use std::path::{Path, PathBuf};

use super::State;

/// The checkpoint that `sst state edit` gives to an editor. Its folder has a new name each time, and
/// is deleted when the editor ends.
pub struct SstCheckout {
    /// The folder of `sst.config.ts`.
    pub project: PathBuf,
    pub app: String,
    pub stage: String,
}

impl SstCheckout {
    /// `file` is `PROJECT/.sst/pulumi/ID/.pulumi/stacks/APP/STAGE.json`.
    pub fn at(file: &Path) -> Option<Self> {
        let names: Vec<&str> = file
            .iter()
            .rev()
            .take(7)
            .map(|name| name.to_str().unwrap_or_default())
            .collect();
        let [stage, app, "stacks", ".pulumi", _, "pulumi", ".sst"] = names[..] else {
            return None;
        };
        Some(Self {
            project: file.ancestors().nth(7)?.to_owned(),
            app: app.to_owned(),
            stage: stage.strip_suffix(".json")?.to_owned(),
        })
    }
}

impl State {
    pub(crate) fn has_sst_components(&self) -> bool {
        self.resources
            .iter()
            .any(|resource| resource.type_token.starts_with("sst:"))
    }
}

//! What a project's Pulumi.yaml says.

use std::path::{Path, PathBuf};

use crate::recipe::yaml::{MAX_RECIPE_BYTES, Node};
use crate::state::read::input::read_text;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub folder: PathBuf,
    pub name: String,
    /// Such as `nodejs` or `python`.
    pub runtime: String,
    config_folder: PathBuf,
}

impl Project {
    /// The project that Pulumi would find from `start`, if its file can be read.
    pub fn around(start: &Path) -> Option<Self> {
        let whole = Path::new(".").join(start).canonicalize().ok()?;
        let mut folders = std::iter::once(start).chain(whole.ancestors().skip(1));
        let (folder, file) =
            folders.find_map(|folder| Some((folder, existing(folder, "Pulumi")?)))?;
        let node = yaml(&file)?;
        let runtime = node
            .get("runtime")
            .map(|runtime| runtime.get("name").unwrap_or(runtime));
        Some(Self {
            folder: folder.to_owned(),
            name: node.text_at("name").ok()?,
            runtime: runtime
                .and_then(|runtime| runtime.text().ok())
                .unwrap_or_default()
                .to_owned(),
            config_folder: folder.join(node.text_at("stackConfigDir").unwrap_or_default()),
        })
    }

    /// The configuration file of the stack with this short name.
    pub fn config_file(&self, stack: &str) -> Option<PathBuf> {
        existing(&self.config_folder, &format!("Pulumi.{stack}"))
    }
}

pub(super) fn yaml(file: &Path) -> Option<Node> {
    Node::parse("", &read_text(file, MAX_RECIPE_BYTES).ok()?).ok()
}

fn existing(folder: &Path, stem: &str) -> Option<PathBuf> {
    EXTENSIONS
        .iter()
        .map(|extension| folder.join(format!("{stem}.{extension}")))
        .find(|file| file.is_file())
}

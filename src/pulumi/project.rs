//! What a project's Pulumi.yaml says.

use crate::provider::location::ProjectPlugin;
use crate::state::urn::parse_version;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::json::Json;
use crate::recipe::yaml::{MAX_RECIPE_BYTES, Node};
use crate::state::read::input::read_text;

/// In the order in which Pulumi looks for them.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub folder: PathBuf,
    pub name: String,
    /// Such as `nodejs` or `python`.
    pub runtime: String,
    pub plugins: Vec<ProjectPlugin>,
    /// The runtime's options, as each plugin gets them.
    pub runtime_variables: Vec<(String, String)>,
    /// Pulumi.yaml has values for all its stacks.
    pub(super) has_shared_config: bool,
    config_folder: PathBuf,
    /// That of the project file, which its stacks' files share.
    extension: std::ffi::OsString,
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
        // Before `config` held values, it named the folder.
        let config_folder = ["stackConfigDir", "config"]
            .into_iter()
            .find_map(|key| node.get(key)?.text().ok());
        Some(Self {
            folder: folder.to_owned(),
            name: node.text_at("name").ok()?,
            runtime: runtime
                .and_then(|runtime| runtime.text().ok())
                .unwrap_or_default()
                .to_owned(),
            plugins: node
                .get("plugins")
                .map_or(&[][..], |plugins| plugins.items_at("providers"))
                .iter()
                .filter_map(|plugin| own_plugin(plugin, folder))
                .chain(local_packages(&node, folder))
                .collect(),
            runtime_variables: runtime_variables(&node),
            has_shared_config: node.get("config").is_some_and(Node::is_map),
            config_folder: folder.join(config_folder.unwrap_or_default()),
            extension: file.extension()?.to_owned(),
        })
    }

    /// The configuration file of the stack with this short name.
    pub fn config_file(&self, stack: &str) -> Option<PathBuf> {
        let file = self.config_folder.join(format!(
            "Pulumi.{stack}.{}",
            self.extension.to_string_lossy()
        ));
        file.is_file().then_some(file)
    }

    /// The `secrets_providers` block that the stack's configuration calls for.
    pub fn secrets_provider(&self, stack: &str) -> Option<Json> {
        let config = yaml(&self.config_file(stack)?)?;
        let text = |key: &str| config.get(key)?.text().ok();
        let (kind, state) = match (
            text("encryptionsalt"),
            text("secretsprovider"),
            text("encryptedkey"),
        ) {
            (_, Some(url), Some(key)) => (
                "cloud",
                Json::object([("url", url.into()), ("encryptedkey", key.into())]),
            ),
            (Some(salt), ..) => ("passphrase", Json::object([("salt", salt.into())])),
            _ => return None,
        };
        Some(Json::object([("type", kind.into()), ("state", state)]))
    }
}

/// The folders at and below `top` that hold a project file, in the order of their names. Links,
/// hidden folders and installed packages are not entered.
pub fn folders_below(top: &Path) -> Result<Vec<PathBuf>> {
    let mut projects = Vec::new();
    let mut waiting = vec![top.to_owned()];
    while let Some(folder) = waiting.pop() {
        let unreadable = |cause| Error::io("read", &folder, cause);
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if entry.file_type().map_err(unreadable)?.is_dir() && !is_foreign(&entry) {
                let path = entry.path();
                waiting.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
            }
        }
        if existing(&folder, "Pulumi").is_some() {
            projects.push(folder);
        }
    }
    projects.sort();
    Ok(projects)
}

/// The project's own files, as far as they can be listed.
pub fn files_below(top: &Path) -> Vec<PathBuf> {
    let (mut files, mut waiting) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = waiting.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|it| !is_foreign(it)) {
            let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
            if is_folder { &mut waiting } else { &mut files }.push(entry.path());
        }
    }
    files
}

fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(b".")
        || name == "node_modules"
        || entry.path().join("pyvenv.cfg").is_file()
}

/// The file's first document, which is all that Pulumi reads.
pub(super) fn yaml(file: &Path) -> Option<Node> {
    let text = read_text(file, MAX_RECIPE_BYTES).ok()?;
    let is_marker = |line: &&str| line.starts_with("---") || line.starts_with("...");
    let is_preamble =
        |line: &&str| is_marker(line) || line.trim().is_empty() || line.starts_with(['#', '%']);
    let lines: Vec<&str> = text
        .lines()
        .skip_while(is_preamble)
        .take_while(|line| !is_marker(line))
        .collect();
    Node::parse("", &lines.join("\n")).ok()
}

fn existing(folder: &Path, stem: &str) -> Option<PathBuf> {
    EXTENSIONS
        .iter()
        .map(|extension| folder.join(format!("{stem}.{extension}")))
        .find(|file| file.is_file())
}

fn own_plugin(node: &Node, project: &Path) -> Option<ProjectPlugin> {
    Some(ProjectPlugin {
        name: node.text_at("name").ok()?,
        version: parse_version(&node.text_at("version").ok()?),
        folder: project.join(node.text_at("path").ok()?),
    })
}

/// Those of `packages` whose source is a folder.
fn local_packages(project: &Node, folder: &Path) -> Vec<ProjectPlugin> {
    let local = |(name, package): &(Node, Node)| {
        let source = package.get("source").unwrap_or(package).text().ok()?;
        let is_path = source.starts_with('.') || Path::new(source).is_absolute();
        is_path.then_some(ProjectPlugin {
            name: name.text().ok()?.to_owned(),
            version: None,
            folder: folder.join(source),
        })
    };
    project
        .pairs_at("packages")
        .unwrap_or_default()
        .iter()
        .filter_map(local)
        .collect()
}

fn runtime_variables(project: &Node) -> Vec<(String, String)> {
    let variable = |(name, value): &(Node, Node)| {
        let name = format!("PULUMI_RUNTIME_{}", name.text().ok()?.to_uppercase());
        Some((name, value.to_plain_json().ok()?.to_text()))
    };
    let options = project
        .get("runtime")
        .and_then(|it| it.pairs_at("options").ok());
    options
        .unwrap_or_default()
        .iter()
        .filter_map(variable)
        .collect()
}

//! What a state's project says today: its configuration, its files, and what its program declares.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::evidence::read_preview;
use super::load::Loaded;
use super::source::project_of;
use crate::diagnose::stale::Present;
use crate::diagnose::stale::code::{MovedPath, stored_paths};
use crate::error::Result;
use crate::pulumi::Stack;
use crate::pulumi::configuration::Configuration;
use crate::pulumi::full_preview::PlanSecrets;
use crate::pulumi::project::{Project, files_below};
use crate::runs::preview::Preview;
use crate::state::State;
use crate::workflow::context::Context;

/// What Node.js tries after a module's path.
const MODULE_ENDINGS: [&str; 5] = ["", ".js", ".ts", ".json", ".cjs"];

/// Where the program's word comes from.
#[derive(Clone, Copy)]
pub enum ProgramSource<'a> {
    Nowhere,
    Saved(&'a Path),
    Run,
}

/// For a file, the stack that its URNs name.
pub fn stack_of(loaded: &Loaded, project: &Project) -> Option<Stack> {
    let of_file = || {
        let (name, _) = loaded.state.stack_and_project()?;
        Some(Stack::new(name, Some(&project.folder.join("."))))
    };
    loaded.source.stack().cloned().or_else(of_file)
}

fn is_own(project: &Project, loaded: &Loaded) -> bool {
    let named = loaded.state.stack_and_project();
    named.map_or(loaded.source.stack().is_some(), |(_, name)| {
        name == project.name
    })
}

/// The stack's configuration, if `project` is the state's. It is read once.
pub fn configuration_of(
    context: Context<'_>,
    loaded: &Loaded,
    project: &Project,
) -> Option<Configuration> {
    let stack = stack_of(loaded, project).filter(|_| is_own(project, loaded))?;
    let read = || {
        let configuration =
            Configuration::of(project, &stack, loaded.state.keys.passphrase.as_ref())?;
        context.note_read_secrets(configuration.secrets(), &loaded.state);
        Some(configuration)
    };
    loaded.configuration.get_or_init(read).clone()
}

/// What the project's files say, with no run of Pulumi.
pub fn in_files(loaded: &Loaded, folders: &[&Path]) -> Present {
    let project = project_of(Some(&loaded.source), folders);
    let own = stack_of(loaded, &project).filter(|_| is_own(&project, loaded));
    let passphrase = loaded.state.keys.passphrase.as_ref();
    let configuration = own
        .as_ref()
        .and_then(|stack| Configuration::in_file(&project, stack, passphrase));
    let folder = own
        .map(|_| project.folder)
        .or_else(|| Some(loaded.sst_app()?.project));
    Present {
        configuration: configuration.map(|it| it.values).unwrap_or_default(),
        moved_paths: folder
            .map(|it| moved_paths(loaded.as_open_as_it_is(), &it))
            .unwrap_or_default(),
        preview: None,
    }
}

/// The same, with all of the configuration, and with what the program declares.
pub fn present(
    context: Context<'_>,
    loaded: &Loaded,
    folders: &[&Path],
    program: ProgramSource<'_>,
) -> Result<Present> {
    let project = project_of(Some(&loaded.source), folders);
    let preview = match (program, loaded.source.stack()) {
        (ProgramSource::Saved(path), _) => Some(read_preview(path)?),
        (ProgramSource::Run, Some(stack)) => {
            let secrets = plan_secrets(context, &loaded.state, true);
            Some(preview_in_full(
                context,
                "Running `pulumi preview`",
                stack,
                secrets,
                &loaded.state,
            )?)
        }
        (ProgramSource::Run, None) | (ProgramSource::Nowhere, _) => None,
    };
    preview
        .iter()
        .try_for_each(|it| it.must_be_of(&loaded.state))?;
    Ok(Present {
        configuration: configuration_of(context, loaded, &project)
            .map(|it| it.values)
            .unwrap_or_default(),
        preview: preview.filter(|it| !it.has_refresh()),
        ..in_files(loaded, folders)
    })
}

/// How a preview's plan must hold its secrets for us to read them. Plain text is announced.
pub fn plan_secrets(context: Context<'_>, state: &State, may_reveal: bool) -> PlanSecrets {
    if !may_reveal || state.keys.unlock().is_ok() {
        return PlanSecrets::Encrypted;
    }
    let what = "The stack's secrets cannot be opened here, so they are on disk in plain text while each preview runs, in a private folder under:";
    context
        .console
        .announce(what, &[std::env::temp_dir().display().to_string()]);
    PlanSecrets::Plaintext
}

/// A preview with its default providers, and with the secrets that the keys of `state` open.
pub fn preview_in_full(
    context: Context<'_>,
    what: &str,
    stack: &Stack,
    secrets: PlanSecrets,
    state: &State,
) -> Result<Preview> {
    let (mut preview, records) = context.with_spinner(what, || stack.preview_in_full(secrets))?;
    records.complete(&mut preview, state);
    Ok(preview)
}

fn moved_paths(state: &State, folder: &Path) -> Vec<MovedPath> {
    let folder = Path::new(".")
        .join(folder)
        .canonicalize()
        .unwrap_or_default();
    let exists = |path: &str| {
        MODULE_ENDINGS
            .iter()
            .any(|ending| folder.join(format!("{path}{ending}")).exists())
    };
    let stored: BTreeSet<String> = stored_paths(state);
    let missing: Vec<String> = stored.into_iter().filter(|it| !exists(it)).collect();
    let files = if missing.is_empty() {
        Vec::new()
    } else {
        files_below(&folder)
    };
    let moved = |from: String| MovedPath {
        to: new_place(Path::new(&from), &folder, &files).map(|it| it.display().to_string()),
        from,
    };
    missing.into_iter().map(moved).collect()
}

/// The longest end of `old` that is a file of the project; or else the project's only file of that name.
fn new_place(old: &Path, folder: &Path, files: &[PathBuf]) -> Option<PathBuf> {
    let parts: Vec<_> = old.iter().skip(1).collect();
    let ends = (0..parts.len().saturating_sub(1))
        .map(|start| folder.join(PathBuf::from_iter(&parts[start..])));
    if let Some(found) = ends.into_iter().find(|it| it.is_file()) {
        return Some(found);
    }
    let is_package = parts.iter().any(|part| *part == "node_modules");
    let mut namesakes = files.iter().filter(|it| it.file_name() == old.file_name());
    let only = namesakes.next().filter(|_| !is_package)?;
    namesakes.next().is_none().then(|| only.clone())
}

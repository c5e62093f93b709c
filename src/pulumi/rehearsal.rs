//! Previewing a state in a throwaway file backend, with the real stack left alone.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::process::private_folder;
use super::project::{self, Project};
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::interrupt::Deferral;
use crate::json::literal;
use crate::runs::preview::Preview;
use crate::secrets::keyring::{Passphrase, SecretsProvider};
use crate::state::State;

/// A throwaway copy of a stack.
pub struct Rehearsal {
    /// From an empty project, where Pulumi may write what it likes.
    setup: Stack,
    /// From the real project, with a copy of the configuration.
    pub stack: Stack,
    _scratch: tempfile::TempDir,
    /// A signal must not end the process before the copies of the state are gone.
    _deferral: Deferral,
}

impl Rehearsal {
    /// An empty stack that can take `state`.
    pub fn start(real: &Stack, state: &State) -> Result<Self> {
        let project = real.project().ok_or_else(|| {
            cannot("there is no Pulumi.yaml here").hint("--cwd names the project's folder.")
        })?;
        let name = real.short_name();
        refuse_obstacles(&project, name, state)?;
        if project.config_file(name).is_none() && real.identity()?.is_cloud() {
            return Err(cannot(
                "it has no configuration file, so its configuration may be kept in Pulumi Cloud",
            ));
        }

        Self::empty(real, &project)
    }

    /// `state`, which is a copy of the stack `real`, with its secrets opened by Pulumi. Only ciphertext reaches the disk.
    pub fn revealed(real: &Stack, state: &State) -> Result<State> {
        let copy = Self::empty(real, &real.project().unwrap_or_default())?;
        copy.setup.import(&state.pieces(), true)?;
        copy.setup.export_revealed()
    }

    fn empty(real: &Stack, project: &Project) -> Result<Self> {
        let name = real.short_name();
        let deferral = Deferral::start()?;
        let scratch = private_folder()?;
        let (setup, stack) = stage(scratch.path(), real, project, name)
            .map_err(|cause| Error::io("write to", scratch.path(), cause))?;
        // A new stack needs some passphrase; the import then brings the real secrets provider.
        let passphrase = real
            .passphrase
            .clone()
            .or_else(|| Some(Passphrase::new("rehearsal")));
        Stack {
            passphrase,
            ..setup.clone()
        }
        .succeed(&["stack", "init", "--no-select"], &[])
        .map_err(|error| error.at("the rehearsal"))?;
        Ok(Self {
            setup,
            stack,
            _scratch: scratch,
            _deferral: deferral,
        })
    }

    pub fn import(&self, state: &State) -> Result<()> {
        self.setup
            .import(&state.pieces(), false)
            .map_err(|error| error.at("the rehearsal"))
    }

    /// The preview of the user's program against `state`. One that Pulumi rejects has a failed preview.
    pub fn preview_of(&self, state: &State) -> Result<Preview> {
        let Err(error) = self.import(state) else {
            return self.stack.preview();
        };
        let mut preview = Preview::default();
        preview.add_failure(&error.details().join("\n"));
        Ok(preview)
    }
}

fn cannot(why: &str) -> Error {
    Error::refused(format!("this stack cannot be rehearsed: {why}")).hint(
        "Use --verify instead: it previews the real stack after the import, and rolls back if the \
         edit did harm.",
    )
}

fn refuse_obstacles(project: &Project, name: &str, state: &State) -> Result<()> {
    if state.keys.provider == SecretsProvider::Other("service".to_owned()) {
        return Err(cannot(
            "its secrets belong to Pulumi Cloud, and a file backend cannot use them",
        ));
    }
    if state
        .resources
        .iter()
        .any(|resource| resource.type_token == "pulumi:pulumi:StackReference")
    {
        return Err(cannot(
            "it has stack references, and the other stacks are not in the throwaway backend",
        ));
    }
    if project
        .config_file(name)
        .and_then(|file| project::yaml(&file))
        .is_some_and(|config| config.get("environment").is_some())
    {
        return Err(cannot(
            "its configuration uses environments, which a file backend lacks",
        ));
    }
    Ok(())
}

/// The throwaway stack twice: from an empty project, where Pulumi may write what it likes, and from
/// the real one with a copy of the configuration.
fn stage(
    scratch: &Path,
    stack: &Stack,
    project: &Project,
    name: &str,
) -> std::io::Result<(Stack, Stack)> {
    let backend = scratch.join("backend");
    let folder = scratch.join("project");
    fs::create_dir(&backend)?;
    fs::create_dir(&folder)?;
    fs::write(
        folder.join("Pulumi.yaml"),
        format!("name: {}\nruntime: yaml\n", literal(&project.name)),
    )?;
    let real = project.config_file(name);
    let config = scratch.join("config").with_extension(
        real.as_ref()
            .and_then(|file| file.extension())
            .unwrap_or("yaml".as_ref()),
    );
    let mut copy = tempfile::NamedTempFile::new_in(scratch)?;
    copy.write_all(&real.map_or_else(|| Ok(b"{}\n".to_vec()), fs::read)?)?;
    copy.persist(&config)?;
    let preview = Stack {
        name: name.to_owned(),
        backend: Some(format!("file://{}", backend.display())),
        config_file: Some(config),
        loss: None,
        ..stack.clone()
    };
    Ok((
        Stack {
            cwd: Some(folder),
            ..preview.clone()
        },
        preview,
    ))
}

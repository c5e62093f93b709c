//! `stackmend completions` and `stackmend man`.

use std::path::PathBuf;

use crate::cli::output::printer::Printer;
use crate::cli::output::view::Exit;
use crate::error::{Error, Result};

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Example:
  stackmend completions bash > ~/.local/share/bash-completion/completions/stackmend")]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

/// Write the manual pages
#[derive(clap::Args)]
#[command(after_help = "Example:
  stackmend man ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder for the pages; it is made if it is missing
    folder: PathBuf,
}

impl Args {
    pub fn run(&self, mut command: clap::Command) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "stackmend", &mut script);
        Printer::default().write(&String::from_utf8_lossy(&script));
        Ok(Exit::Done)
    }
}

impl ManArgs {
    pub fn run(&self, command: clap::Command) -> Result<Exit> {
        let written = std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command, &self.folder));
        written.map_err(|cause| {
            Error::failed(format!(
                "cannot write to {}: {cause}",
                self.folder.display()
            ))
            .hint("Name another folder.")
        })?;
        Ok(Exit::Done)
    }
}

//! What a diagnosis may go by besides the state: a preview, a project and the user's own recipes.

use std::path::{Path, PathBuf};

use super::args::LIVE;
use super::proof;
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::preview::Preview;
use crate::pulumi::project::Project;

#[derive(clap::Args)]
pub struct Evidence {
    /// Explain the diffs in this output of `pulumi preview --json`
    #[arg(long, value_name = "FILE")]
    pub preview: Option<PathBuf>,
    /// Run `pulumi preview`, and so your program, and explain its diffs
    #[arg(long, conflicts_with = "preview", help_heading = LIVE)]
    pub run_preview: bool,
    /// Also offer the recipes in this file or folder; repeatable
    #[arg(short, long, value_name = "PATH")]
    pub recipe: Vec<String>,
}

impl Evidence {
    pub fn read(&self) -> Result<Option<Preview>> {
        let read = |path: &Path| {
            let source = Subject::of_path(path);
            Preview::from_input(&source.read()?).map_err(|error| error.at(source.name()))
        };
        self.preview.as_deref().map(read).transpose()
    }

    /// The preview that was asked for with `--run-preview`.
    pub fn run(&self, subject: &Subject) -> Result<Option<Preview>> {
        let needs_stack = || {
            Error::input("--run-preview needs a live stack").hint(
                "Use `--stack NAME`; or run `pulumi preview --json > preview.json`, and pass `--preview preview.json`.",
            )
        };
        self.run_preview
            .then(|| proof::preview(subject.stack().ok_or_else(needs_stack)?))
            .transpose()
    }
}

/// The language of the project at `cwd`, or else beside one of `files`.
pub fn runtime(cwd: Option<&Path>, files: &[Option<&PathBuf>]) -> String {
    let beside = files.iter().flatten().filter_map(|file| file.parent());
    cwd.into_iter()
        .chain(beside)
        .chain([Path::new("")])
        .find_map(Project::around)
        .map(|project| project.runtime)
        .unwrap_or_default()
}

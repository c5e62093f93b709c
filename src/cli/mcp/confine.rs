//! What no tool may do: show a secret, force, or reach outside the project. A call is read by the
//! command line's own grammar, so no spelling of a flag gets past, and a new flag is refused until it is listed.

use std::path::{Component, Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::tools::Call;
use crate::error::{Error, Result};
use crate::pulumi::project::Project;
use crate::workflow::inspect::fleet::is_pattern;

const EDITS: [&str; 5] = ["apply", "reread", "restore", "adopt", "refactor"];
/// The arguments that name no file.
const PLAIN: [&str; 17] = [
    "ask",
    "edit",
    "evidence",
    "expect",
    "filters",
    "gate",
    "id",
    "last",
    "limit",
    "lost",
    "map",
    "path",
    "run_preview",
    "set",
    "stack",
    "target",
    "types",
];
const FILES: [&str; 7] = [
    "cwd", "from", "log", "output", "preview", "recipe", "states",
];

pub struct Confinement {
    pub root: PathBuf,
    grammar: clap::Command,
}

impl Confinement {
    pub fn new(folder: &Path, grammar: clap::Command) -> Result<Self> {
        let root = folder.canonicalize();
        Ok(Self {
            root: root.map_err(|cause| Error::io("read", folder, cause))?,
            grammar,
        })
    }

    pub fn admit_edit(&self, call: &Call) -> Result<()> {
        if !EDITS.contains(&call.command.as_str()) {
            let message = format!("`args` must start with one of {}", EDITS.join(", "));
            return Err(Error::input(message));
        }
        self.admit(call)
    }

    pub fn admit(&self, call: &Call) -> Result<()> {
        let words = ["stackmend", &call.command].into_iter();
        let words = words.chain(call.args.iter().map(String::as_str));
        let mut grammar = self.grammar.clone();
        let parsed = grammar.try_get_matches_from_mut(words);
        let parsed = parsed.map_err(|cause| Error::input(cause.render().to_string()))?;
        let own = grammar.find_subcommand(&call.command);
        let Some((own, matches)) = own.zip(parsed.subcommand_matches(&call.command)) else {
            return Err(Error::input("there is no such command"));
        };
        for argument in own.get_arguments() {
            let id = argument.get_id().as_str();
            let is_given = matches.ids().any(|it| it == id)
                && matches.value_source(id) == Some(ValueSource::CommandLine);
            if is_given && !PLAIN.contains(&id) && !FILES.contains(&id) && id != "set_file" {
                let flag = argument.get_long().unwrap_or(id);
                return Err(Error::refused(format!("no tool takes --{flag}"))
                    .hint("Leave it out. If it is needed, a person must run the command."));
            }
        }
        self.admit_values(matches, call.input.is_some())
    }

    fn admit_values(&self, matches: &ArgMatches, has_input: bool) -> Result<()> {
        for id in FILES {
            for file in values(matches, id) {
                let is_folder_of_recipes = id == "recipe" && self.root.join(&file).is_dir();
                if (file == "-" && !(id == "log" && has_input)) || is_folder_of_recipes {
                    return Err(Error::refused(format!("`{file}` is no file")).hint("Name a file."));
                }
                self.admit_path(&file)?;
            }
        }
        for pair in values(matches, "set_file") {
            self.admit_path(pair.split_once('=').map_or(&pair, |(_, file)| file))?;
        }
        let folder = values(matches, "cwd").pop().unwrap_or_default();
        let project = Project::around(&self.root.join(folder)).map(|it| it.name);
        for stack in values(matches, "stack") {
            let named = match stack.split('/').collect::<Vec<_>>()[..] {
                [_, named, _, ..] => Some(named),
                _ => None,
            };
            if is_pattern(&stack) || named.is_some_and(|it| Some(it) != project.as_deref()) {
                return Err(
                    Error::refused(format!("`{stack}` is not one stack of this project"))
                        .hint("Give the stack's own name."),
                );
            }
        }
        Ok(())
    }

    /// Links are followed as far as the path exists.
    fn admit_path(&self, given: &str) -> Result<()> {
        let whole = self.root.join(given);
        let existing = whole.ancestors().find(|it| it.symlink_metadata().is_ok());
        let is_inside = existing.is_some_and(|existing| {
            let mut rest = whole.components().skip(existing.components().count());
            existing
                .canonicalize()
                .is_ok_and(|it| it.starts_with(&self.root))
                && rest.all(|part| part != Component::ParentDir)
        });
        if is_inside {
            return Ok(());
        }
        Err(Error::refused(format!("`{given}` is outside the project"))
            .hint("Have a person copy it into the project's folder."))
    }
}

fn values(matches: &ArgMatches, id: &str) -> Vec<String> {
    let raw = matches.try_get_raw(id).ok().flatten().into_iter().flatten();
    raw.map(|it| it.to_string_lossy().into_owned()).collect()
}

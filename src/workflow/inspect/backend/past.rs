//! A stack's earlier states, as its backend keeps them.

use std::path::Path;

use crate::error::{Error, Result};
use crate::plan::{Options, plan};
use crate::pulumi::sst::{SstApp, project_around};
use crate::pulumi::updates::Updates;
use crate::recipe::Recipe;
use crate::state::State;
use crate::workflow::context::Context;
use crate::workflow::inspect::source::StateSource;

/// `old`, which is from the history of `now`, with the names that `pulumi stack rename` has given the stack since.
pub fn under_present_name(old: State, now: &State) -> State {
    let Some((stack, project)) = now
        .stack_and_project()
        .filter(|names| old.stack_and_project().is_some_and(|then| then != *names))
    else {
        return old;
    };
    let rename = Recipe::builtin("rename-stack")
        .and_then(|recipe| recipe.with_params([("stack", stack), ("project", project)]));
    rename
        .and_then(|recipe| plan(&old, &[recipe], &Options::default()))
        .map_or(old, |renamed| renamed.after)
}

pub fn updates_of(context: Context<'_>, source: &StateSource) -> Result<Updates> {
    let no_history = || {
        Error::input(format!("{} holds one state, and no history", source.name())).hint(
            "Use `--stack NAME`, or a copy of the backend's folder \
             `.pulumi/history/PROJECT/STACK`. `stackmend history STATE` lists stackmend's own \
             edits.",
        )
    };
    let updates = match source {
        StateSource::Stack(stack) => {
            return context.with_spinner("Reading the history", || Updates::of_stack(stack));
        }
        StateSource::File(path) if path.is_file() => match sst_app(source, path) {
            Some(app) => {
                return context.with_spinner("Reading SST's snapshots", || Updates::of_sst(&app));
            }
            None => Updates::beside_checkpoint(path).ok_or_else(no_history)??,
        },
        StateSource::File(path) => Updates::in_folder(path)?,
        StateSource::Stdin => return Err(no_history()),
    };
    if updates.all.is_empty() {
        return Err(Error::input(format!(
            "{} holds no `.checkpoint.json` files",
            source.name()
        ))
        .hint("Name one stack's folder: `.pulumi/history/PROJECT/STACK`."));
    }
    Ok(updates)
}

fn sst_app(source: &StateSource, file: &Path) -> Option<SstApp> {
    // The file is read again only where it may be SST's.
    project_around(file.parent()?).or_else(|| project_around(Path::new("")))?;
    SstApp::of(file, &State::from_bytes(source.bytes().ok()?).ok()?)
}

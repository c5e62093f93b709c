//! What comes before any provider is started: which programs, where, how many at once, and telling the user.

use std::collections::HashSet;
use std::path::Path;

use super::source::project_of;
use crate::asking::question::{is_managed, provider_of, providers};
use crate::error::{Error, Result};
use crate::provider::launch::{Launch, Site};
use crate::pulumi::{Stack, environment};
use crate::secrets::credentials::is_credential_variable;
use crate::state::State;
use crate::state::resource::Serial;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;

/// A large provider takes a third of a gigabyte, and a stack may have one for each region.
pub const PROVIDERS_AT_ONCE: usize = 4;
pub const CALLS_AT_ONCE: usize = 8;

/// The programs that would be started for all of `state`, as far as they are there.
pub fn installed_programs(state: &State, site: &Site) -> Vec<String> {
    if state.is_redacted() {
        return Vec::new();
    }
    let all = providers(state);
    let used: HashSet<Serial> = state
        .resources
        .iter()
        .filter(|it| is_managed(it))
        .filter_map(|it| Some(provider_of(&all, it)?.serial))
        .collect();
    let launches: Vec<Launch> = all
        .iter()
        .filter(|it| used.contains(&it.serial))
        .filter_map(|it| Launch::of(it, state, site).ok())
        .collect();
    programs_of(&launches)
}

pub fn programs_of<'l>(launches: impl IntoIterator<Item = &'l Launch>) -> Vec<String> {
    let mut seen = HashSet::new();
    let here = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let programs = launches
        .into_iter()
        .flat_map(|it| [&it.program].into_iter().chain(&it.inner_program));
    programs
        .filter(|program| seen.insert(*program))
        .map(|program| {
            program
                .strip_prefix(&here)
                .map_or(program.clone(), |below| Path::new(".").join(below))
                .display()
                .to_string()
        })
        .collect()
}

/// Where plugins run: in the first of `folders` that is in a project.
pub fn site(context: Context<'_>, loaded: &Loaded, folders: &[&Path]) -> Site {
    let project = project_of(Some(&loaded.source), folders);
    let of_file = loaded
        .state
        .stack_and_project()
        .map(|(name, _)| Stack::new(name, Some(&project.folder.join("."))));
    let stack = loaded.source.stack().or(of_file.as_ref());
    let opened = stack.map_or(Ok(Vec::new()), |it| environment::variables(it, &project));
    let closed_environment = opened.as_ref().err().map(|it| it.message().to_owned());
    let variables = opened.unwrap_or_default();
    let credentials = variables
        .iter()
        .filter(|(name, _)| is_credential_variable(name));
    context
        .console
        .keep_secret(credentials.map(|(_, value)| value.clone()).collect());
    let name = loaded
        .state
        .stack_and_project()
        .map_or(project.name, |(_, name)| name.to_owned());
    Site {
        folder: project.folder,
        project: name,
        runtime: project.runtime,
        plugins: project.plugins,
        choice: None,
        variables,
        closed_environment,
    }
}

pub fn announce(context: Context<'_>, programs: &[String]) {
    if !programs.is_empty() {
        context.console.announce(
            "Starting these, with your credentials, only to read:",
            programs,
        );
    }
}

pub fn refuse_redacted(state: &State) -> Result<()> {
    if state.is_redacted() {
        return Err(
            Error::refused("it is a redacted copy, whose ids no provider knows")
                .hint("Use the state that it was made from."),
        );
    }
    Ok(())
}

//! What comes before any provider is started: which programs, where, how many at once, and telling the user.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::program::{configuration_of, stack_of};
use crate::facts::Facts;
use crate::provider::location::NoLaunch;

use super::source::project_of;
use crate::asking::question::{is_managed, provider_of, providers};
use crate::error::{Error, Result};
use crate::provider::launch::{Launch, Site};
use crate::pulumi::environment;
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
    let shown = |program: &PathBuf| {
        let below = program.strip_prefix(&here);
        below
            .map_or(program.clone(), |below| Path::new(".").join(below))
            .display()
            .to_string()
    };
    let mut programs = Vec::new();
    for launch in launches {
        let runs_code = Facts::of_package(&launch.package).manages_anything();
        let remark = if runs_code {
            ", which runs the code that the state holds for its dynamic resources"
        } else {
            ""
        };
        let own = [&launch.program].into_iter().chain(&launch.inner_program);
        programs.extend(
            own.filter(|it| seen.insert(*it))
                .map(|it| shown(it) + remark),
        );
    }
    programs
}

/// Where plugins run: in the first of `folders` that is in a project.
pub fn site(context: Context<'_>, loaded: &Loaded, folders: &[&Path]) -> Site {
    let project = project_of(Some(&loaded.source), folders);
    let (stack, sst) = (stack_of(loaded, &project), loaded.sst_app());
    let opened = match (&sst, &stack) {
        (Some(app), _) => app.variables(),
        (None, Some(stack)) => environment::variables(stack, &project),
        (None, None) => Ok(Vec::new()),
    };
    let closed_environment = opened.as_ref().err().map(|error| match sst {
        Some(_) => NoLaunch::new(format!("{}.", error.message()), error.all_hints()),
        None => NoLaunch::new(
            format!("The stack's environment could not be opened: {}.", error.message()),
            "See that `pulumi env open` works for it. Without it, only `pulumi preview` has the stack's credentials.",
        ),
    });
    let mut variables = opened.unwrap_or_default();
    let credentials = variables
        .iter()
        .filter(|(name, _)| is_credential_variable(name));
    context
        .console
        .keep_secret(credentials.map(|(_, value)| value.clone()).collect());
    variables.extend(project.runtime_variables.iter().cloned());
    if let Some(configuration) = configuration_of(context, loaded, &project) {
        variables.push(("PULUMI_CONFIG".to_owned(), configuration.for_plugins()));
    }
    let name = loaded
        .state
        .stack_and_project()
        .map_or(project.name, |(_, name)| name.to_owned());
    Site {
        folder: sst.map_or(project.folder, |app| app.project),
        project: name,
        runtime: project.runtime,
        plugins: project.plugins,
        choice: None,
        variables,
        closed_environment,
        runs_stored_code: context.console.may_run_stored_code(),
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

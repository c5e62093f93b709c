//! Finding the live stacks that a command is for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::grouping::grouped;
use crate::parallel;
use crate::pulumi::Stack;
use crate::pulumi::project::folders_below;
use crate::state::glob::Glob;
use crate::words::at_most;
use crate::workflow::warning::Warning;

/// Stacks to work on, and what was left out.
#[derive(Default)]
pub struct Fleet {
    pub stacks: Vec<Stack>,
    pub warnings: Vec<Warning>,
    /// The patterns that chose any of the stacks.
    met: HashSet<String>,
}

/// A stack as `pulumi stack ls` names it, which leaves out the default organisation.
struct ListedStack {
    name: String,
    /// `ORGANISATION/PROJECT/STACK`, if a pattern needs it.
    full_name: Option<String>,
}

/// No stack's own name has a wildcard in it.
pub fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

impl Fleet {
    /// The stacks of the project in `cwd` that meet one of `patterns`; with none, all of them.
    pub fn of_project(cwd: Option<&Path>, patterns: &[String]) -> Result<Self> {
        let fleet = Self::listed(cwd, patterns)?;
        fleet.refuse_unmet(patterns)?;
        Ok(fleet)
    }

    /// The same for every project at or below each of `tops`. One that cannot be listed stops no other.
    pub fn below(tops: &[PathBuf], patterns: &[String], jobs: usize) -> Result<Self> {
        let mut folders = Vec::new();
        for top in tops {
            let found = folders_below(top)?;
            if found.is_empty() {
                return Err(Error::input(format!(
                    "there is no Pulumi.yaml in or below {}",
                    top.display()
                ))
                .hint("Name the folder that holds the projects with --cwd."));
            }
            folders.extend(found);
        }
        let projects = parallel::jobs(jobs, &folders, |folder| {
            Self::listed(Some(folder), patterns)
                .unwrap_or_else(|cause| Self::unlisted(folder, patterns, &cause))
        });
        refuse_twins(&projects)?;

        let mut fleet = Self::default();
        for project in projects {
            fleet.warnings.extend(project.warnings);
            fleet.met.extend(project.met);
            for mut stack in project.stacks {
                stack.is_named_with_folder = true;
                fleet.stacks.push(stack);
            }
        }
        fleet.refuse_unmet(patterns)?;
        Ok(fleet)
    }

    /// What stands for a project's stacks in the report, and fails there.
    fn unlisted(folder: &Path, patterns: &[String], cause: &Error) -> Self {
        let all = ["*".to_owned()];
        let names = if patterns.is_empty() { &all } else { patterns };
        Self {
            stacks: names
                .iter()
                .map(|name| Stack::unlisted(name, folder, cause.clone()))
                .collect(),
            warnings: Vec::new(),
            met: patterns.iter().cloned().collect(),
        }
    }

    /// Pulumi Cloud lists every organisation's project of that name, and those are other people's,
    /// so another organisation's stacks are taken only by a pattern that names it.
    fn listed(cwd: Option<&Path>, patterns: &[String]) -> Result<Self> {
        let mut stacks = ListedStack::all(cwd, patterns)?;
        stacks.retain(|stack| {
            patterns.is_empty() || patterns.iter().any(|pattern| stack.meets(pattern))
        });
        let is_named = |stack: &ListedStack| {
            patterns
                .iter()
                .any(|pattern| pattern.contains('/') && stack.meets(pattern))
        };
        let (taken, others): (Vec<ListedStack>, Vec<ListedStack>) = stacks
            .into_iter()
            .partition(|stack| !stack.name.contains('/') || is_named(stack));
        let others: Vec<String> = others.into_iter().map(|stack| stack.name).collect();
        if taken.is_empty() && !others.is_empty() {
            let error = Error::refused("those stacks are not in your default organisation")
                .with_details(at_most(10, others));
            return Err(error.hint("Name the organisation, as in `--stack 'ORG/*'`, or set it with `pulumi org set-default`."));
        }
        let is_met = |pattern: &&String| taken.iter().any(|stack| stack.meets(pattern));
        Ok(Self {
            stacks: taken
                .iter()
                .map(|stack| Stack::new(&stack.name, cwd))
                .collect(),
            met: patterns.iter().filter(is_met).cloned().collect(),
            warnings: Vec::from_iter(
                (!others.is_empty()).then_some(Warning::OtherOrganisations(others)),
            ),
        })
    }

    fn refuse_unmet(&self, patterns: &[String]) -> Result<()> {
        let message = match patterns.iter().find(|pattern| !self.met.contains(*pattern)) {
            Some(pattern) => format!("no stack matches `{pattern}`"),
            None if self.stacks.is_empty() => "the project has no stacks".to_owned(),
            None => return Ok(()),
        };
        Err(Error::input(message).hint("Check `pulumi stack ls`, and --cwd."))
    }
}

/// Two folders with one project name and one backend are the same stacks, which would be edited twice.
fn refuse_twins(projects: &[Fleet]) -> Result<()> {
    let samples = projects
        .iter()
        .filter_map(|project| project.stacks.first())
        .filter(|stack| !stack.is_unlisted());
    for namesakes in grouped(samples, |stack| stack.project().map(|project| project.name)) {
        if namesakes.len() < 2 {
            continue;
        }
        let mut by_backend = HashMap::new();
        for stack in namesakes {
            let identity = stack.identity()?;
            let local = identity
                .local_root(stack.cwd.as_deref())
                .and_then(|root| root.canonicalize().ok());
            let backend = local.unwrap_or_else(|| identity.backend().into());
            if let Some(twin) = by_backend.insert(backend, stack) {
                let message = format!(
                    "{} and {} hold the same project, and so the same stacks",
                    twin.project_folder().display(),
                    stack.project_folder().display()
                );
                return Err(Error::refused(message).hint(
                    "Name folders that hold only one of the two, or each stack with --stack and \
                     --cwd.",
                ));
            }
        }
    }
    Ok(())
}

impl ListedStack {
    fn all(cwd: Option<&Path>, patterns: &[String]) -> Result<Vec<Self>> {
        let names = Stack::names(cwd)?;
        let mut full_names = HashMap::new();
        if patterns.iter().any(|pattern| pattern.contains('/')) {
            let listed: HashSet<&String> = names.iter().collect();
            for full_name in Stack::full_names(cwd)? {
                // What is not listed with its organisation is the default one's.
                let name = Some(without_project(&full_name))
                    .filter(|name| listed.contains(name))
                    .unwrap_or_else(|| own_name(&full_name).to_owned());
                full_names.insert(name, full_name);
            }
        }
        let stack = |name: String| Self {
            full_name: full_names.remove(&name),
            name,
        };
        Ok(names.into_iter().map(stack).collect())
    }

    /// A pattern is for as many parts of the name as it has: `STACK`, `ORGANISATION/STACK`, or all three.
    fn meets(&self, pattern: &str) -> bool {
        let full_name = self.full_name.as_ref().unwrap_or(&self.name);
        let glob = Glob::new(pattern);
        match pattern.matches('/').count() {
            0 => glob.matches(own_name(full_name)),
            1 => glob.matches(&without_project(full_name)),
            _ => glob.matches(full_name),
        }
    }
}

fn own_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn without_project(name: &str) -> String {
    match name.split_once('/') {
        Some((organisation, rest)) => format!("{organisation}/{}", own_name(rest)),
        None => name.to_owned(),
    }
}

//! Finding the live stacks that a command is for.

use std::collections::HashMap;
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

    /// The same for every project at or below each of `tops`.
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
            Self::listed(Some(folder), patterns).map_err(|error| error.at(folder.display()))
        });
        let projects: Vec<Self> = projects.into_iter().collect::<Result<_>>()?;
        refuse_twins(&projects)?;

        let mut fleet = Self::default();
        for project in projects {
            fleet.warnings.extend(project.warnings);
            for mut stack in project.stacks {
                stack.is_named_with_folder = true;
                fleet.stacks.push(stack);
            }
        }
        fleet.refuse_unmet(patterns)?;
        Ok(fleet)
    }

    /// Pulumi Cloud lists every organisation's project of that name, and those are other people's,
    /// so another organisation's stacks are taken only by a pattern that names it.
    fn listed(cwd: Option<&Path>, patterns: &[String]) -> Result<Self> {
        let mut names = Stack::names(cwd)?;
        names.retain(|name| {
            patterns.is_empty() || patterns.iter().any(|pattern| meets(name, pattern))
        });
        let is_named = |name: &String| {
            patterns
                .iter()
                .any(|pattern| pattern.contains('/') && meets(name, pattern))
        };
        let (taken, others): (Vec<String>, Vec<String>) = names
            .into_iter()
            .partition(|name| !name.contains('/') || is_named(name));
        if taken.is_empty() && !others.is_empty() {
            let error = Error::refused("those stacks are not in your default organisation")
                .with_details(at_most(10, others));
            return Err(error.hint("Name the organisation, as in `--stack 'ORG/*'`, or set it with `pulumi org set-default`."));
        }
        Ok(Self {
            stacks: taken.iter().map(|name| Stack::new(name, cwd)).collect(),
            warnings: Vec::from_iter(
                (!others.is_empty()).then_some(Warning::OtherOrganisations(others)),
            ),
        })
    }

    fn refuse_unmet(&self, patterns: &[String]) -> Result<()> {
        let is_met =
            |pattern: &&String| self.stacks.iter().any(|stack| meets(&stack.name, pattern));
        let message = match patterns.iter().find(|pattern| !is_met(pattern)) {
            Some(pattern) => format!("no stack matches `{pattern}`"),
            None if self.stacks.is_empty() => "the project has no stacks".to_owned(),
            None => return Ok(()),
        };
        Err(Error::input(message).hint("Check `pulumi stack ls`, and --cwd."))
    }
}

/// Two folders with one project name and one backend are the same stacks, which would be edited twice.
fn refuse_twins(projects: &[Fleet]) -> Result<()> {
    let samples = projects.iter().filter_map(|project| project.stacks.first());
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

/// A pattern without an organisation is for the stack's own name.
fn meets(name: &str, pattern: &str) -> bool {
    let compared = if pattern.contains('/') {
        name
    } else {
        name.rsplit('/').next().unwrap_or(name)
    };
    Glob::new(pattern).matches(compared)
}

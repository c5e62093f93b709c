//! Making findings ready for the user: hints that name the state, and a command for each cure.

use std::collections::HashMap;

use crate::check::cure::{Cure, Remedy};
use crate::check::finding::Finding;
use crate::command::{ShellCommand, substitute_state};
use crate::recipe::Recipe;
use crate::recipe::params::Param;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::select::Names;
use crate::state::urn::Urn;

/// A command names no more targets than this. The recipes that have more find them by themselves.
const MOST_TARGETS: usize = 4;

pub struct Advisor<'a> {
    pub state: Option<&'a State>,
    /// How a command names the state; nothing if that is not known.
    pub arguments: &'a [String],
    pub registry: &'a Registry,
}

impl Advisor<'_> {
    pub fn advise(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        if findings.is_empty() {
            return findings;
        }
        let names = self.state.map(Names::of).unwrap_or_default();
        let mut recipes = HashMap::new();
        for finding in &mut findings {
            finding.hint = substitute_state(&finding.hint, self.arguments);
            finding.is_ambiguous = finding
                .urn
                .as_deref()
                .is_some_and(|urn| names.is_ambiguous(&Urn::new(urn)));
            for cure in &mut finding.cures {
                let recipe = match &cure.remedy {
                    Remedy::Recipe(name) => recipes
                        .entry(name.clone())
                        .or_insert_with(|| self.registry.get(name).ok())
                        .as_ref(),
                    Remedy::Steps(_) => None,
                };
                cure.command = Some(self.command(cure, recipe, &names));
            }
        }
        findings
    }

    fn command(&self, cure: &Cure, recipe: Option<&Recipe>, names: &Names<'_>) -> ShellCommand {
        let mut command = ShellCommand::on_state("apply", self.arguments);
        match &cure.remedy {
            Remedy::Recipe(name) => command = command.flag("-r", self.registry.argument(name)),
            Remedy::Steps(steps) => {
                for step in steps {
                    command = command.flag("-e", step);
                }
            }
        }
        for (name, value) in &cure.params {
            command = command.flag("--set", format!("{name}={value}"));
        }
        for Param { name, secret, .. } in recipe.into_iter().flat_map(Recipe::required_params) {
            if cure.params.iter().any(|(given, _)| given == name) {
                continue;
            }
            command = if *secret {
                command.flag("--set-file", format!("{name}=PATH"))
            } else {
                command.flag("--set", format!("{name}={}", name.to_uppercase()))
            };
        }
        let mut targets: Vec<&Urn> = cure.targets.iter().collect();
        targets.dedup();
        if targets.len() <= MOST_TARGETS {
            for urn in targets {
                command = command.flag("-t", names.unique(urn).unwrap_or(urn.as_str()));
            }
        }
        command
    }
}

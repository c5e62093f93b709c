//! Runs a recipe's rules, and hands each step to the file of its family.

use super::chosen::Chosen;
use super::matching;
use super::run::Run;
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::plan::steps::add;
use crate::plan::steps::forget;
use crate::plan::steps::identity;
use crate::plan::steps::lost_secrets;
use crate::plan::steps::mend;
use crate::plan::steps::pending;
use crate::plan::steps::property;
use crate::plan::steps::providers;
use crate::recipe::params::Values;
use crate::recipe::step::Step;
use crate::recipe::step::graph::GraphStep;
use crate::recipe::step::property::{IDENTITY_FIELDS, PropertyStep, identity_hint};
use crate::recipe::{Recipe, Rule};
use crate::state::resource::Serial;
use crate::words::count;

/// Property steps failed on one resource.
pub struct StepFailure<'a> {
    pub rule: &'a Rule,
    pub serial: Serial,
    pub error: Error,
}

pub struct Runner<'a> {
    pub workspace: &'a mut Workspace,
    /// Returns an error to end the run, or `Ok` to go on with the next resource.
    pub on_failure: &'a mut dyn FnMut(StepFailure<'_>) -> Result<()>,
}

impl Runner<'_> {
    /// Runs `recipe` on the resources of `scope`, or on all.
    pub fn recipe(&mut self, recipe: &Recipe, scope: Option<&Chosen>) -> Result<()> {
        let recipe = match recipe.values {
            Some(_) => recipe.clone(),
            None => recipe.bind(&Values::new())?,
        };
        if recipe.about.needs_target && !scope.is_some_and(|scope| scope.narrowed) {
            let what = if recipe.about.inline {
                "a step given with -e"
            } else {
                &recipe.name
            };
            return Err(Error::refused(format!(
                "{what} needs to be told which resources to change"
            ))
            .hint(
                "Add -t NAME, --type GLOB or --id ID. `stackmend list STATE` shows the resources.",
            ));
        }
        let run = self.workspace.begin(Run::of(&recipe));
        for rule in recipe.rules.iter() {
            self.workspace.resume(run);
            self.rule(&recipe, rule, scope)?;
        }
        Ok(())
    }

    fn rule(&mut self, recipe: &Recipe, rule: &Rule, scope: Option<&Chosen>) -> Result<()> {
        let chosen = matching::choose(self.workspace, recipe, rule, scope)?;
        let matched = chosen.serials.len();
        if let Some(expected) = rule.expect
            && expected != matched
        {
            let expected = count(expected, "resource");
            return Err(Error::refused(format!(
                "{} expects {expected}, and matches {matched}",
                recipe.name
            ))
            .hint("Compare the rule's `match` with `stackmend list STATE`, or narrow it with -t.")
            .unmatched());
        }
        let state = self.workspace.state();
        if let Some(used) = &rule.uses {
            // What the used recipe adds, such as an adopted resource, is in reach only if nothing is left out.
            let is_all = !chosen.narrowed && matched == state.resources.len() + state.pending.len();
            return self.recipe(used, if is_all { None } else { Some(&chosen) });
        }
        // An empty state has nothing to match, and its deployment can still be fixed.
        if matched == 0 && !state.resources.is_empty() {
            return Ok(());
        }
        if rule.steps.is_empty() {
            self.workspace.current().advised.extend(&chosen.serials);
        }
        // Property steps that follow each other run together, so that each resource is written once.
        let mut waiting: Vec<&PropertyStep> = Vec::new();
        for step in &rule.steps {
            match step {
                Step::Property(step) => waiting.push(step),
                Step::Graph(step) => {
                    self.property_steps(&std::mem::take(&mut waiting), rule, &chosen)?;
                    let mut budget = self.workspace.budget;
                    let size = self.workspace.state().skeleton.text().len();
                    budget.meter(size, || graph_step(self.workspace, step, &chosen))?;
                    self.workspace.budget = budget;
                }
            }
        }
        self.property_steps(&waiting, rule, &chosen)
    }

    fn property_steps(
        &mut self,
        steps: &[&PropertyStep],
        rule: &Rule,
        chosen: &Chosen,
    ) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let mut positions = self.workspace.positions(&chosen.serials);
        positions.retain(|at| *at < self.workspace.state().resources.len());
        for at in positions.iter().copied() {
            let size = self.workspace.state().resources[at].text.len();
            let mut budget = self.workspace.budget;
            let mut remarks = Vec::new();
            let edited = self.workspace.edit(at, |tree| {
                let before = tree.clone();
                for step in steps {
                    budget.meter(size, || property::run_all([*step], tree, &mut remarks))?;
                }
                keep_identity(&before, tree)
            });
            self.workspace.budget = budget;
            for remark in remarks {
                let label = self.workspace.state().resources[at].urn.label();
                self.workspace.warn(format!("{label}: {remark}"));
            }
            if let Err(error) = edited {
                let serial = self.workspace.state().resources[at].serial;
                (self.on_failure)(StepFailure {
                    rule,
                    serial,
                    error,
                })?;
            }
        }
        let run = self.workspace.current();
        if run.about.inline
            && !run.changed
            && let Some(first) = positions.first()
        {
            let state = self.workspace.state();
            let tree = state.resources[*first].open(&state.keys)?;
            for hint in steps
                .iter()
                .filter_map(|step| property::typo_hint(step, &tree))
            {
                self.workspace.warn(hint);
            }
        }
        Ok(())
    }
}

fn graph_step(workspace: &mut Workspace, step: &GraphStep, chosen: &Chosen) -> Result<()> {
    match step {
        GraphStep::Identity(step) => identity::run(workspace, chosen, step),
        GraphStep::Forget(step) => forget::run(workspace, chosen, step),
        GraphStep::Provider(step) => providers::run(workspace, chosen, step),
        GraphStep::Pending(step) => pending::run(workspace, chosen, step),
        GraphStep::Add(additions) => add::run(workspace, additions),
        GraphStep::HideLeaks(text) => {
            crate::plan::steps::leaks::hide(workspace, chosen, text.as_ref())
        }
        GraphStep::ForgetSecrets => lost_secrets::forget(workspace, chosen),
        GraphStep::Mend(parts) => mend::run(workspace, chosen, parts),
        GraphStep::Deployment(steps) => {
            let mut remarks = Vec::new();
            workspace
                .edit_deployment(|deployment| property::run_all(steps, deployment, &mut remarks))?;
            for remark in remarks {
                workspace.warn(format!("The deployment: {remark}"));
            }
            Ok(())
        }
    }
}

fn keep_identity(before: &Json, after: &Json) -> Result<()> {
    let touched = |field: &str| match (before.field(field), after.field(field)) {
        (Some(old), Some(new)) => !old.same(new),
        (old, new) => old.is_some() != new.is_some(),
    };
    match IDENTITY_FIELDS.iter().find(|(field, _)| touched(field)) {
        Some((field, step)) => Err(Error::refused(format!(
            "a property step may not touch `{field}`"
        ))
        .hint(identity_hint(step))),
        None => Ok(()),
    }
}

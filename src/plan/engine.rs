//! Runs rules and their steps on a working copy of the state, and keeps the rules that hold for every recipe.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::change::{self, Change, Record};
use super::{Plan, Run, matching, property};
use crate::check::gate::Verdict;
use crate::error::{Error, ErrorKind, Result};
use crate::recipe::Recipe;
use crate::recipe::params::Values;
use crate::recipe::rule::Rule;
use crate::recipe::step::{GraphStep, IDENTITY_FIELDS, PropertyStep, Step, identity_hint};
use crate::state::State;
use crate::state::json::{Difference, Json, differences};
use crate::state::keyring::Closed;
use crate::state::path::PropertyPath;
use crate::state::resource::{Resource, Serial};
use crate::words::count;

pub type Serials = HashSet<Serial>;

/// The resources that a rule's steps act on.
pub struct Chosen {
    pub serials: Serials,
    /// Whether the user or the rule named them, as opposed to taking all.
    pub narrowed: bool,
}

impl Chosen {
    pub fn named(serials: Serials) -> Self {
        Self {
            serials,
            narrowed: true,
        }
    }

    pub fn has(&self, resource: &Resource) -> bool {
        self.serials.contains(&resource.serial)
    }

    /// Their positions in `resources`.
    pub fn positions(&self, resources: &[Resource]) -> Vec<usize> {
        (0..resources.len())
            .filter(|at| self.has(&resources[*at]))
            .collect()
    }
}

pub struct Engine {
    pub state: State,
    /// The user picked copies with `--id`.
    pub by_id: bool,
    /// Set while `check` only asks where a recipe would act: the resources where it would.
    pub probed: Option<Serials>,
    /// While probing: something else already shows the fault, so a closed secret does not hide it.
    pub has_evidence: bool,
    runs: Vec<Run>,
    /// Which of `runs` is under way.
    current: usize,
    records: Vec<(usize, Record)>,
    closed: HashMap<Serial, usize>,
}

impl Engine {
    pub fn new(state: State) -> Self {
        Self {
            state,
            by_id: false,
            probed: None,
            has_evidence: false,
            runs: Vec::new(),
            current: 0,
            records: Vec::new(),
            closed: HashMap::new(),
        }
    }

    /// Starts a run, to which what follows is credited.
    pub fn begin(&mut self, recipe: &Recipe) {
        self.current = self.runs.len();
        self.runs.push(Run {
            recipe: recipe.clone(),
            matched: false,
            changed: false,
            notes: Vec::new(),
            warnings: Vec::new(),
        });
    }

    pub fn run(&mut self, recipe: &Recipe, scope: Option<&Chosen>) -> Result<()> {
        let recipe = &if recipe.values.is_some() {
            recipe.clone()
        } else {
            recipe.bind(&Values::new())?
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
        let own = self.runs.len();
        self.begin(recipe);
        for rule in recipe.rules.iter() {
            self.current = own;
            self.rule(recipe, rule, scope)?;
        }
        Ok(())
    }

    fn rule(&mut self, recipe: &Recipe, rule: &Rule, scope: Option<&Chosen>) -> Result<()> {
        let chosen = matching::choose(self, recipe, rule, scope)?;
        if let Some(expected) = rule
            .expect
            .filter(|expected| *expected != chosen.serials.len())
        {
            return Err(Error::refused(format!(
                "{} expects {}, and matches {}",
                recipe.name,
                count(expected, "resource"),
                chosen.serials.len()
            ))
            .hint(
                "Compare the rule's `match` with `stackmend list STATE`, or narrow it with -t.",
            ));
        }
        if let Some(used) = &rule.uses {
            // What the used recipe adds, such as an adopted resource, is in reach only if nothing is left out.
            let is_all =
                !chosen.narrowed && chosen.serials.len() == self.state.with_pending().count();
            return self.run(used, (!is_all).then_some(&chosen));
        }
        if chosen.serials.is_empty() && !self.state.resources.is_empty() {
            return Ok(());
        }
        let both_property =
            |a: &Step, b: &Step| matches!((a, b), (Step::Property(_), Step::Property(_)));
        for steps in rule.steps.chunk_by(both_property) {
            match steps {
                [Step::Graph(step)] => self.graph_step(step, &chosen)?,
                _ => self.property_steps(steps, rule, &chosen)?,
            }
        }
        if rule.steps.is_empty() {
            self.probed
                .iter_mut()
                .for_each(|probed| probed.extend(&chosen.serials));
        }
        Ok(())
    }

    fn property_steps(&mut self, steps: &[Step], rule: &Rule, chosen: &Chosen) -> Result<()> {
        let steps: Vec<&PropertyStep> = steps
            .iter()
            .filter_map(|step| {
                if let Step::Property(step) = step {
                    Some(step)
                } else {
                    None
                }
            })
            .collect();
        for at in chosen.positions(&self.state.resources) {
            let outcome = self.edit(at, |tree| {
                let before = tree.clone();
                steps
                    .iter()
                    .try_for_each(|step| property::run(step, tree, &PropertyPath::default()))?;
                keep_identity(&before, tree)
            });
            match (outcome, &mut self.probed) {
                // Behind a closed secret, only a condition that held shows that there is a fault.
                (Err(error), Some(probed))
                    if error.kind() != ErrorKind::Secret
                        || rule.matcher.condition.is_some()
                        || self.has_evidence =>
                {
                    probed.insert(self.state.resources[at].serial);
                }
                (Err(error), None) => return Err(error),
                _ => {}
            }
        }
        let first = self
            .state
            .resources
            .iter()
            .find(|resource| chosen.has(resource));
        let run = &self.runs[self.current];
        if let Some(resource) = first.filter(|_| run.recipe.about.inline && !run.changed) {
            let tree = resource.open(&self.state.keys)?;
            steps
                .iter()
                .filter_map(|step| property::slip(step, &tree))
                .for_each(|slip| self.warn(slip));
        }
        Ok(())
    }

    fn graph_step(&mut self, step: &GraphStep, chosen: &Chosen) -> Result<()> {
        use super::{forget, identity, mend, pending, providers};
        match step {
            GraphStep::Rename(name) => identity::rename(self, chosen, name),
            GraphStep::Retype(token) => identity::retype(self, chosen, token),
            GraphStep::Reparent(target) => identity::reparent(self, chosen, target),
            GraphStep::RenameStack { stack, project } => {
                identity::rename_stack(self, chosen, stack.as_deref(), project.as_deref())
            }
            GraphStep::Delete(deletion) => forget::delete(self, chosen, *deletion),
            GraphStep::DeleteUsers { protected } => forget::delete_users(self, chosen, *protected),
            GraphStep::KeepCopy(number) => forget::keep_copy(self, chosen, *number),
            GraphStep::UseProvider { target, only_lost } => {
                providers::repoint(self, chosen, target, *only_lost)
            }
            GraphStep::ProviderVersion(version) => providers::set_version(self, chosen, version),
            GraphStep::Mend(parts) => parts
                .iter()
                .try_for_each(|part| mend::mend(self, chosen, *part)),
            GraphStep::ClearPending => pending::clear(self, chosen),
            GraphStep::AdoptPending { id } => pending::adopt(self, chosen, id),
            GraphStep::Deployment(steps) => self.edit_deployment(|deployment| {
                steps
                    .iter()
                    .try_for_each(|step| property::run(step, deployment, &PropertyPath::default()))
            }),
        }
    }

    /// Changes the resource at `at` through its tree, and lists what differs afterwards.
    pub fn edit(&mut self, at: usize, change: impl FnOnce(&mut Json) -> Result<()>) -> Result<()> {
        let before = self.state.resources[at].clone();
        let old = before.open(&self.state.keys)?;
        let mut tree = old.clone();
        change(&mut tree).map_err(|error| error.at(before.urn.label()))?;
        self.count_closed(&before, &tree.stayed_closed())?;
        let mut found = differences(&old, &tree);
        if found.is_empty() {
            return Ok(());
        }
        if found
            .iter()
            .any(|difference| difference.path.field() == Some("outputs"))
        {
            found.extend(drop_raw_state_delta(&mut tree));
        }
        let after = before.rewritten(&tree, &self.state.keys)?;
        self.state.resources[at] = after.clone();
        self.record(Record::Values {
            before,
            after,
            differences: found,
        });
        Ok(())
    }

    /// Changes the deployment outside its resources and pending operations, and lists what differs.
    pub fn edit_deployment(&mut self, change: impl FnOnce(&mut Json) -> Result<()>) -> Result<()> {
        let old = self.state.shell.editable();
        let mut document = old.clone();
        let Some(deployment) = document.at_mut(&PropertyPath::of(&["deployment"])) else {
            return Ok(());
        };
        change(deployment)?;
        let found = differences(&old, &document);
        let guarded = |difference: &Difference| {
            let field = difference.path.get(1).and_then(|segment| segment.key());
            field.is_none_or(|field| {
                ["resources", "pending_operations"]
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(field))
            }) || difference
                .after
                .as_ref()
                .is_some_and(|value| value.any(|part| part.as_secret().is_some()))
        };
        if found.iter().any(guarded) {
            return Err(Error::refused(
                "`deployment` steps may not touch the resources or pending operations, or store a secret",
            )
            .hint("Use a rule's own steps, or `clear-pending`."));
        }
        if !found.is_empty() {
            let keys = Arc::clone(&self.state.keys);
            self.state.set_shell(&document)?;
            if keys.provider.is_usable()
                && keys.provider != self.state.keys.provider
                && self.state.has_secret("ciphertext")
            {
                return Err(Error::refused(
                    "with another secrets provider or salt, no secret of this state would open",
                )
                .hint("Use `pulumi stack change-secrets-provider`, which encrypts them anew."));
            }
            self.record(Record::Deployment(found));
        }
        Ok(())
    }

    /// Counts the secrets that stayed closed in `resource`. A wrong passphrase ends the plan.
    pub fn count_closed(&mut self, resource: &Resource, closed: &[Closed]) -> Result<()> {
        if closed.contains(&Closed::WrongPassphrase) && self.probed.is_none() {
            return Err(Closed::WrongPassphrase.into());
        }
        if !closed.is_empty() {
            let most = self.closed.entry(resource.serial).or_default();
            *most = closed.len().max(*most);
        }
        Ok(())
    }

    pub fn record(&mut self, record: Record) {
        let serial = match &record {
            Record::Public(change) => change.serial,
            Record::Values { before, .. } => Some(before.serial),
            Record::Deployment(_) => None,
        };
        self.probed
            .iter_mut()
            .for_each(|probed| probed.extend(serial));
        self.runs[self.current].changed = true;
        self.records.push((self.current, record));
    }

    pub fn list(&mut self, change: Change) {
        self.record(Record::Public(change));
    }

    pub fn current(&mut self) -> &mut Run {
        &mut self.runs[self.current]
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let (notes, note) = (&mut self.current().notes, note.into());
        notes.extend((!notes.contains(&note)).then_some(note));
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let (warnings, warning) = (&mut self.current().warnings, warning.into());
        warnings.extend((warnings.last() != Some(&warning)).then_some(warning));
    }

    pub fn finish(mut self, before: &State, reveal: bool) -> Plan {
        let changes = change::publish(self.records, &mut self.runs, &self.state, reveal);
        // A recipe that only calls others has nothing of its own to report.
        self.runs
            .retain(|run| !run.recipe.rules.iter().all(|rule| rule.uses.is_some()));
        let verdict = Verdict::of(before, &self.state);
        Plan {
            before: before.clone(),
            after: self.state,
            changes,
            runs: self.runs,
            closed_secrets: self.closed.values().sum(),
            verdict,
        }
    }
}

/// The delta describes the old outputs' shape. Left in place it hides an edit or panics the
/// provider; removed, it is rebuilt.
pub fn drop_raw_state_delta(tree: &mut Json) -> Option<Difference> {
    let path = PropertyPath::of(&["outputs", "__pulumi_raw_state_delta"]);
    let before = tree.at(&path)?.clone();
    tree.remove_all([&path]);
    Some(Difference {
        path,
        before: Some(before),
        after: None,
    })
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

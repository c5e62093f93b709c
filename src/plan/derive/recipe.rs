//! Putting a derived recipe together, and trying it on the state that it was made from.

use std::collections::HashSet;
use std::sync::Arc;

use super::case::{self, Involved};
use super::values::ValueSteps;
use crate::check::remedy::Operation;
use crate::check::remedy::RuleDraft;
use crate::check::remedy::privates;
use crate::error::{Error, Result};
use crate::facts::compare::{Delta, compare, is_bookkeeping, is_respelling};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::{Difference, differences};
use crate::plan::by_hand::{anywhere, identity_steps};
use crate::plan::engine::planned::Options;
use crate::plan::engine::runner::Runner;
use crate::plan::engine::workspace::Workspace;
use crate::plan::{cases, plan};
use crate::recipe::Recipe;
use crate::recipe::emit::RecipeDraft;
use crate::recipe::emit::private_values;
use crate::recipe::params::Values;
use crate::recipe::step::property::IDENTITY_FIELDS;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::{Resource, Serial};
use crate::state::secret_texts::secret_texts;
use crate::words::escape;

pub struct Derived {
    pub text: String,
    /// What its parameters were in the edit that it repeats.
    pub values: Values,
    /// The parts of that edit which it does not make.
    pub left_out: Vec<String>,
    /// Why it has no test that passes.
    pub untested: Option<String>,
}

/// The rules so far, and the state as they leave it.
struct Drafting<'a> {
    new: &'a State,
    workspace: Workspace,
    secrets: Arc<SecretTexts>,
    rules: Vec<RuleDraft>,
    parameters: usize,
    involved: Involved,
}

impl Derived {
    /// A resource has the same serial in `old` and in `new`.
    pub fn of(old: &State, new: &State, name: &str) -> Result<Self> {
        let mut drafting = Drafting {
            new,
            workspace: Workspace::new(old.clone()),
            secrets: secret_texts(&[old, new]),
            rules: Vec::new(),
            parameters: 0,
            involved: Involved::new(),
        };
        drafting.identities()?;
        drafting.deletions();
        drafting.values()?;
        if drafting.rules.is_empty() {
            return Err(
                Error::refused("there is no difference that a recipe could make").hint(
                    "A recipe changes and forgets resources; `stackmend restore` brings lost ones \
                     back.",
                ),
            );
        }
        let draft = RecipeDraft {
            name,
            summary: "An edit that was first made by hand",
            rules: &drafting.rules,
        };
        let mut text = draft.text();
        let values = private_values(&drafting.rules);
        let result = plan(old, &[draft.compile()?], &Options::default())?.after;
        let untested = match drafting.with_test(&text, old) {
            Ok(tested) => {
                text = tested;
                None
            }
            Err(error) => Some(error.message().to_owned()),
        };
        Ok(Self {
            text,
            values,
            left_out: left_out(&result, new)?,
            untested,
        })
    }
}

impl Drafting<'_> {
    fn current(&self, serial: Serial) -> Option<Resource> {
        self.workspace
            .state()
            .at(self.workspace.index().position(serial)?)
            .cloned()
    }

    /// A graph step that is refused is left out, and the trial at the end tells.
    fn try_rule(&mut self, rule: RuleDraft) -> bool {
        let mut runner = Runner {
            workspace: &mut self.workspace,
            on_failure: &mut |failure| Err(failure.error),
        };
        let has_run = rule
            .compile()
            .and_then(|recipe| runner.recipe(&recipe, None))
            .is_ok();
        if has_run {
            self.rules.push(rule);
        }
        has_run
    }

    /// Parents come first, so that what only follows them needs no rule.
    fn identities(&mut self) -> Result<()> {
        let graph = Graph::new(&self.new.resources);
        for (at, wanted) in self.new.resources.iter().enumerate() {
            let Some(current) = self
                .current(wanted.serial)
                .filter(|current| *current.text != *wanted.text)
            else {
                continue;
            };
            let steps = identity_steps(&current, &wanted.open(&self.new.keys)?).unwrap_or_default();
            if !steps.is_empty() && self.try_rule(rule(&[&current], steps, false)) {
                let needed = [Link::Parent, Link::Provider]
                    .into_iter()
                    .filter_map(|link| graph.target(at, link));
                for at in needed.chain([at]) {
                    self.involved
                        .entry(self.new.resources[at].serial)
                        .or_default();
                }
            }
        }
        Ok(())
    }

    fn deletions(&mut self) {
        let kept: HashSet<Serial> = self
            .new
            .resources
            .iter()
            .map(|resource| resource.serial)
            .collect();
        let all = self.workspace.state().resources.clone();
        for is_old_copy in [true, false] {
            let gone: Vec<&Resource> = all
                .iter()
                .filter(|it| !kept.contains(&it.serial) && it.delete == is_old_copy)
                .collect();
            let step = Operation::detach(gone.iter().any(|it| it.protect));
            if !gone.is_empty() && self.try_rule(rule(&gone, vec![step], is_old_copy)) {
                self.involved.extend(
                    gone.iter()
                        .map(|it| (it.serial, vec![PropertyPath::of(&["delete"])])),
                );
            }
        }
    }

    fn values(&mut self) -> Result<()> {
        let state = self.workspace.state().clone();
        let graph = Graph::new(&state.resources);
        for wanted in &self.new.resources {
            let Some(current) = self
                .current(wanted.serial)
                .filter(|current| *current.text != *wanted.text)
            else {
                continue;
            };
            let (old, new) = (current.open(&state.keys)?, wanted.open(&self.new.keys)?);
            let mut mask = Mask::new(current.is_provider(), false).beside(&self.secrets);
            mask.learn(&old);
            mask.learn(&new);
            let mut steps = ValueSteps::new(&old, &new, &mask, &mut self.parameters);
            for difference in differences(&old, &new)
                .iter()
                .filter(|difference| matters(difference))
            {
                if IDENTITY_FIELDS
                    .iter()
                    .all(|(field, _)| difference.path.field() != Some(field))
                {
                    steps.add(difference);
                }
            }
            if !steps.places.is_empty() {
                self.rules.push(rule(
                    &[&current],
                    steps.steps(),
                    graph.copies(&current.urn).count() > 1,
                ));
                self.involved
                    .entry(current.serial)
                    .or_default()
                    .extend(steps.places);
            }
        }
        Ok(())
    }

    /// The recipe was tried on the real state; its case records what it does to a small one.
    fn with_test(&self, recipe: &str, old: &State) -> Result<String> {
        let before = case::before(old, &self.involved, &self.secrets)?;
        if before.is_empty() {
            return Err(Error::recipe("a case cannot hold the stack's root"));
        }
        let mut text = format!("{recipe}tests:\n  - name: repeats the edit\n");
        let given: Vec<String> = privates(&self.rules)
            .iter()
            .map(|it| {
                format!(
                    "{}: {}",
                    it.name,
                    if it.is_json { "'[\"new\"]'" } else { "new" }
                )
            })
            .collect();
        if !given.is_empty() {
            text += &format!("    set: {{{}}}\n", given.join(", "));
        }
        text += &format!("    before:\n{}", items(&before, 6));
        text += &format!(
            "    after:\n{}",
            items(&case::after(&Recipe::parse("the recipe", &text)?)?, 6)
        );
        match cases::run(&Recipe::parse("the recipe", &text)?)
            .into_iter()
            .find_map(|result| result.failure.into_iter().next())
        {
            Some(failure) => Err(Error::recipe(failure)),
            None => Ok(text),
        }
    }
}

fn items(entries: &[String], indent: usize) -> String {
    // What cannot be seen stands only inside quotes, where its escape means the same.
    let entry = |entry: &String| {
        entry
            .lines()
            .map(escape)
            .collect::<Vec<_>>()
            .join(&format!("\n{}", " ".repeat(indent + 2)))
    };
    entries
        .iter()
        .map(|it| format!("{}- {}\n", " ".repeat(indent), entry(it)))
        .collect()
}

/// With `tells_copies_apart`, it is only for the live copy of a URN, or only for the old ones.
fn rule(resources: &[&Resource], steps: Vec<Operation>, tells_copies_apart: bool) -> RuleDraft {
    let urns: Vec<Json> = resources
        .iter()
        .map(|it| anywhere(it.urn.as_str()).into())
        .collect();
    let mut matcher = Json::object([("urn", urns.into())]);
    if tells_copies_apart {
        let is_old = resources.iter().all(|it| it.delete);
        matcher.insert(
            "where",
            if is_old {
                "@.delete == true"
            } else {
                "@.delete != true"
            },
        );
    }
    RuleDraft::of_steps(steps).matching(&matcher)
}

fn matters(difference: &Difference) -> bool {
    !(is_bookkeeping(difference) || is_respelling(difference) || difference.is_uncertain())
}

fn left_out(result: &State, wanted: &State) -> Result<Vec<String>> {
    let comparison = compare(result, wanted)?;
    let describe = |delta: Delta| match delta {
        Delta::Added(resource) => Some(format!("add {}", resource.urn.label())),
        Delta::Removed(resource) => Some(format!("forget {}", resource.urn.label())),
        Delta::Changed {
            old, differences, ..
        } => {
            let field = differences
                .iter()
                .find(|difference| matters(difference))?
                .path
                .field()?;
            Some(format!("change all of `{field}` in {}", old.urn.label()))
        }
    };
    let mut parts: Vec<String> = comparison.deltas.into_iter().filter_map(describe).collect();
    parts.extend(
        comparison
            .deployment
            .iter()
            .map(|difference| format!("change `{}`", difference.path)),
    );
    Ok(parts)
}

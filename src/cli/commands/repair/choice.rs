//! A choice as one rule of a recipe. The guided run, the printed command and the saved recipe all
//! use that same text, so they cannot disagree.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::Result;
use crate::plan::Plan;
use crate::recipe::params::{Given, Values, data};
use crate::recipe::{Recipe, catalog};
use crate::state::json::{Json, literal};
use crate::state::path::PropertyPath;
use crate::state::select::Glob;
use crate::state::special::MASK;
use crate::words::quoted;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// A recipe, with the file that `-r` would name; or else `steps`.
    pub recipe: Option<(Recipe, String)>,
    /// Steps as inline YAML. A secret in them is `${name}`, and one of `values`.
    pub steps: Vec<String>,
    pub targets: Vec<String>,
    /// Picks one of a URN's copies.
    pub id: Option<String>,
    pub values: Values,
    /// The values that are no secrets in the state, and still must not be printed or saved.
    pub withheld: BTreeSet<String>,
    /// Makes the names of its secret parameters differ from those of other choices.
    pub number: usize,
}

impl Choice {
    /// The name under which the secret value `name` is given from outside.
    pub fn outer(&self, name: &str) -> String {
        format!("{name}-{}", self.number)
    }

    fn is_private(&self, name: &str, given: &Given) -> bool {
        given.secret || self.withheld.contains(name)
    }

    /// The values that go in from outside, each with its name there.
    fn secrets(&self) -> impl Iterator<Item = (String, &Given)> {
        self.values
            .iter()
            .filter(|(name, given)| self.is_private(name, given))
            .map(|(name, given)| (self.outer(name), given))
    }

    /// Withholds each value that its recipe hides, or that `trial` may have masked.
    pub fn withhold_unseen(&mut self, trial: &Plan) {
        let is_masked = trial
            .changes
            .iter()
            .any(|change| change.after().is_some_and(|after| after.contains(MASK)));
        let texts = || {
            trial
                .changes
                .iter()
                .flat_map(|change| {
                    [
                        change.path.as_deref(),
                        change.urn.as_deref(),
                        change.after(),
                    ]
                })
                .flatten()
        };
        let is_hidden = |name: &str| {
            self.recipe
                .iter()
                .flat_map(|(recipe, _)| &recipe.params)
                .any(|param| param.name == name && param.hidden)
        };
        let is_unseen =
            |given: &Given| is_masked && !texts().any(|text| text.contains(&given.text));
        self.withheld = self
            .values
            .iter()
            .filter(|(name, given)| is_hidden(name) || is_unseen(given))
            .map(|(name, _)| name.clone())
            .collect();
    }

    fn rule(&self) -> String {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let mut parts = Vec::new();
        match &self.recipe {
            Some((recipe, _)) if catalog::is_builtin(recipe) => {
                parts.push(format!("use: {}", recipe.name))
            }
            Some((recipe, _)) => {
                let mut whole = recipe
                    .node
                    .to_plain_json()
                    .unwrap_or_else(|_| Json::object([]));
                whole.remove_all([&PropertyPath::of(&["tests"])]);
                parts.push(format!("use: {}", whole.compact()));
            }
            None => parts.push(format!(
                "steps: {}",
                list(
                    self.steps
                        .iter()
                        .map(|step| format!("{{{step}}}"))
                        .collect()
                )
            )),
        }
        if !self.targets.is_empty() {
            parts.push(format!(
                "targets: {}",
                list(self.targets.iter().map(|target| data(target)).collect())
            ));
        }
        parts.extend(
            self.id
                .iter()
                .map(|id| format!("match: {{id: {}}}", data(&Glob::escape(id)))),
        );
        if self.recipe.is_some() && !self.values.is_empty() {
            let value = |(name, given): (&String, &Given)| {
                format!(
                    "{name}: {}",
                    if self.is_private(name, given) {
                        format!("\"${{{}}}\"", self.outer(name))
                    } else {
                        data(&given.text)
                    }
                )
            };
            parts.push(format!(
                "with: {{{}}}",
                self.values.iter().map(value).collect::<Vec<_>>().join(", ")
            ));
        }
        format!("{{{}}}", parts.join(", "))
    }

    pub fn compile(&self) -> Result<Recipe> {
        Recipe::inline(
            &self.rule(),
            &self
                .secrets()
                .map(|(name, given)| (name, given.clone()))
                .collect(),
        )
    }
}

/// The arguments of `apply` that make the same edit. Plain flags where they can say it, else rules.
pub fn arguments(choices: &[Choice]) -> String {
    let is_alone = choices.len() == 1;
    let one = |choice: &Choice| {
        let has_secrets = choice.secrets().next().is_some();
        let is_plain = (is_alone && !has_secrets && choice.id.is_none())
            || (choice.targets.is_empty() && choice.values.is_empty() && choice.recipe.is_some());
        if !is_plain {
            let files = choice.secrets().map(|(name, given)| {
                if given.secret {
                    format!("--set-file {name}=PATH")
                } else {
                    format!("--set {name}=VALUE")
                }
            });
            return [format!("-e {}", quoted(&choice.rule()))]
                .into_iter()
                .chain(files)
                .collect::<Vec<_>>();
        }
        let recipe = choice
            .recipe
            .iter()
            .map(|(_, argument)| format!("-r {}", quoted(argument)));
        let steps = choice
            .steps
            .iter()
            .map(|step| format!("-e {}", quoted(step)));
        let targets = choice
            .targets
            .iter()
            .map(|target| format!("-t {}", quoted(target)));
        let values = choice
            .values
            .iter()
            .map(|(name, given)| format!("--set {}", quoted(&format!("{name}={}", given.text))));
        recipe.chain(steps).chain(targets).chain(values).collect()
    };
    choices.iter().flat_map(one).collect::<Vec<_>>().join(" ")
}

pub fn recipe_file(path: &Path, choices: &[Choice]) -> String {
    let name = literal(&path.file_stem().unwrap_or_default().to_string_lossy());
    let params: String = choices
        .iter()
        .flat_map(Choice::secrets)
        .map(|(name, given)| {
            format!(
                "  {name}: {{{}: true}}\n",
                if given.secret { "secret" } else { "hidden" }
            )
        })
        .collect();
    let params = if params.is_empty() {
        params
    } else {
        format!("params:\n{params}")
    };
    let rules: String = choices
        .iter()
        .map(|choice| format!("  - {}\n", choice.rule()))
        .collect();
    format!(
        "version: 1\nname: {name}\nsummary: The choices of a guided repair\nsuggest: false\n{params}rules:\n{rules}"
    )
}

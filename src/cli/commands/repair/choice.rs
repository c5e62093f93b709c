//! A choice as one rule of a recipe. The guided run, the printed command and the saved recipe all
//! use that same text, so they cannot disagree.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::json::{Json, literal};
use crate::plan::Plan;
use crate::recipe::params::{ParamValue, Values, data};
use crate::recipe::{Recipe, catalog};
use crate::state::glob::Glob;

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

    fn is_private(&self, name: &str, given: &ParamValue) -> bool {
        given.secret || self.withheld.contains(name)
    }

    /// The values that go in from outside, each with its name there.
    fn secrets(&self) -> impl Iterator<Item = (String, &ParamValue)> {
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
            |given: &ParamValue| is_masked && !texts().any(|text| text.contains(&given.text));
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
            let value = |(name, given): (&String, &ParamValue)| {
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
pub fn arguments(choices: &[Choice]) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut flag = |name: &str, value: &str| arguments.extend([name.to_owned(), value.to_owned()]);
    for choice in choices {
        // `-t` and `--set` reach every recipe of a command, so only a choice that is alone may use them.
        let is_alone =
            choices.len() == 1 && choice.secrets().next().is_none() && choice.id.is_none();
        let is_bare_recipe =
            choice.recipe.is_some() && choice.targets.is_empty() && choice.values.is_empty();
        if !is_alone && !is_bare_recipe {
            flag("-e", &choice.rule());
            for (name, value) in choice.secrets() {
                if value.secret {
                    flag("--set-file", &format!("{name}=PATH"))
                } else {
                    flag("--set", &format!("{name}=VALUE"))
                }
            }
            continue;
        }
        if let Some((_, argument)) = &choice.recipe {
            flag("-r", argument);
        }
        for step in &choice.steps {
            flag("-e", step);
        }
        for target in &choice.targets {
            flag("-t", target);
        }
        for (name, value) in &choice.values {
            flag("--set", &format!("{name}={}", value.text));
        }
    }
    arguments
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

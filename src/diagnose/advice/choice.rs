//! A choice as one rule of a recipe. The guided run, the printed command and the saved recipe all
//! use that same text, so they cannot disagree.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::cure::{Cure, Need, Remedy};
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::json::{Json, literal};
use crate::plan::Plan;
use crate::recipe::params::{ParamValue, Values, data};
use crate::recipe::registry::Registry;
use crate::recipe::{Recipe, catalog};
use crate::words::{escape, is_unsafe};

#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// A recipe, with what `-r` would name, which is nothing for one that is in no file; or else `steps`.
    pub recipe: Option<(Recipe, String)>,
    /// Steps as inline YAML. A secret in them is `${name}`, and one of `values`.
    pub steps: Vec<String>,
    pub targets: Vec<String>,
    /// Globs for type tokens.
    pub types: Vec<String>,
    /// A rule's `match`, in place of `types`.
    pub matcher: Option<Json>,
    /// In place of a recipe or steps: whole rules, which take no selection.
    pub rules: Vec<String>,
    /// The parameters that are left to the user.
    pub needs: Vec<Need>,
    pub values: Values,
    /// The values that are no secrets in the state, and still must not be printed or saved.
    pub withheld: BTreeSet<String>,
    /// Makes the names of its secret parameters differ from those of other choices.
    pub number: usize,
}

impl Choice {
    /// `cure` without its targets.
    pub fn of(cure: &Cure, registry: &Registry) -> Result<Self> {
        let mut choice = match &cure.remedy {
            Remedy::Recipe(name) => Self::of_recipe(registry.get(name)?, registry),
            Remedy::Steps(steps) => Self {
                steps: steps.clone(),
                ..Self::default()
            },
            Remedy::Rules(rules) => Self {
                rules: rules.clone(),
                ..Self::default()
            },
        };
        for (name, text) in &cure.params {
            choice.values.insert(name.clone(), ParamValue::public(text));
        }
        Ok(choice)
    }

    pub fn of_recipe(recipe: Recipe, registry: &Registry) -> Self {
        let argument = registry.argument(&recipe.name).to_owned();
        Self {
            recipe: Some((recipe, argument)),
            ..Self::default()
        }
    }

    /// Leaves each required parameter without a value to the user. Until then it has a stand-in, so that it can be tried.
    pub fn leave_open(&mut self) {
        let Some((recipe, _)) = &self.recipe else {
            return;
        };
        for param in recipe.required_params() {
            if self.values.contains_key(&param.name) {
                continue;
            }
            self.values.insert(param.name.clone(), param.stand_in());
            self.needs.push(Need {
                name: param.name.clone(),
                is_secret: param.secret || param.hidden,
                description: param.description.clone(),
            });
        }
    }

    /// Leaves the parameter `name` to the user, although it has a value.
    pub fn leave_to_user(&mut self, name: &str) {
        self.needs.push(Need {
            name: name.to_owned(),
            is_secret: false,
            description: String::new(),
        });
    }

    fn is_needed(&self, name: &str) -> bool {
        self.needs.iter().any(|need| need.name == name)
    }

    /// The name under which the secret value `name` is given from outside.
    pub fn outer(&self, name: &str) -> String {
        format!("{name}-{}", self.number)
    }

    fn is_private(&self, name: &str, given: &ParamValue) -> bool {
        given.secret || self.withheld.contains(name) || self.is_needed(name)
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
        let mut parts = vec![self.action()];
        if !self.targets.is_empty() {
            parts.push(format!(
                "targets: {}",
                list(self.targets.iter().map(|target| data(target)).collect())
            ));
        }
        if let Some(matcher) = &self.matcher {
            parts.push(format!("match: {}", matcher.compact().replace("${", "$${")));
        } else if !self.types.is_empty() {
            parts.push(format!(
                "match: {{type: {}}}",
                list(self.types.iter().map(|glob| data(glob)).collect())
            ));
        }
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
        // What cannot be seen stands only inside quotes, where its escape means the same.
        escape(&format!("{{{}}}", parts.join(", "))).into_owned()
    }

    /// The `use` or the `steps` of its rule.
    fn action(&self) -> String {
        match &self.recipe {
            Some((recipe, _)) if catalog::is_builtin(recipe) => format!("use: {}", recipe.name),
            Some((recipe, _)) => {
                let mut whole = recipe
                    .node
                    .to_plain_json()
                    .unwrap_or_else(|_| Json::object([]));
                whole.remove_all([&PropertyPath::of(&["tests"])]);
                format!("use: {}", whole.compact())
            }
            None if !self.rules.is_empty() => {
                let rules = list(
                    self.rules
                        .iter()
                        .map(|rule| rule.replace("\n      ", " "))
                        .collect(),
                );
                format!("use: {{version: 1, name: refactor, rules: {rules}}}")
            }
            None => format!(
                "steps: {}",
                list(self.steps.iter().map(|step| braced(step)).collect())
            ),
        }
    }

    /// Whether `-r`, `-e`, `-t`, `--type` and `--set` can say it, where it is the only choice.
    fn fits_plain_flags(&self) -> bool {
        let mut texts = self
            .targets
            .iter()
            .chain(&self.types)
            .chain(self.values.values().map(|given| &given.text));
        self.matcher.is_none()
            && self.rules.is_empty()
            && !texts.any(|text| text.contains(is_unsafe))
            && self
                .values
                .iter()
                .all(|(name, given)| self.is_needed(name) || !self.is_private(name, given))
    }

    fn is_bare(&self) -> bool {
        self.targets.is_empty()
            && self.types.is_empty()
            && self.matcher.is_none()
            && self.values.is_empty()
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

/// The arguments of `apply` that make an edit, and the values that the user must add.
#[derive(Default)]
pub struct Arguments {
    pub args: Vec<String>,
    pub needs: Vec<Need>,
}

impl Arguments {
    /// Plain flags where they can say it, else rules.
    pub fn of(choices: &[Choice]) -> Self {
        let mut arguments = Self::default();
        for choice in choices {
            // `-t` and `--set` reach every recipe of a command, so only a choice that is alone may use them.
            let is_alone = choices.len() == 1 && choice.fits_plain_flags();
            let can_be_named = choice
                .recipe
                .as_ref()
                .is_none_or(|(_, argument)| !argument.is_empty());
            if can_be_named && (is_alone || (choice.recipe.is_some() && choice.is_bare())) {
                arguments.add_plain(choice);
                continue;
            }
            arguments.flag("-e", &choice.rule());
            for (name, value) in choice.secrets() {
                arguments.needs.push(Need {
                    name,
                    is_secret: value.secret,
                    description: String::new(),
                });
            }
        }
        arguments
    }

    fn flag(&mut self, name: &str, value: &str) {
        self.args.extend([name.to_owned(), value.to_owned()]);
    }

    fn add_plain(&mut self, choice: &Choice) {
        if let Some((_, argument)) = &choice.recipe {
            self.flag("-r", argument);
        }
        for step in &choice.steps {
            self.flag("-e", &escape(step));
        }
        for (name, value) in &choice.values {
            if !choice.is_needed(name) {
                self.flag("--set", &format!("{name}={}", value.text));
            }
        }
        for target in &choice.targets {
            self.flag("-t", target);
        }
        for glob in &choice.types {
            self.flag("--type", glob);
        }
        self.needs.extend_from_slice(&choice.needs);
    }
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
        "version: 1\nname: {name}\nsummary: The choices of a guided repair\nsuggest: \
         false\n{params}rules:\n{rules}"
    )
}

fn braced(step: &str) -> String {
    if step.starts_with('{') {
        step.to_owned()
    } else {
        format!("{{{step}}}")
    }
}

fn list(items: Vec<String>) -> String {
    format!("[{}]", items.join(", "))
}

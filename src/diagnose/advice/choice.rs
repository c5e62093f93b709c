//! A choice as one rule of a recipe. The guided run, the printed command and the saved recipe all
//! use that same text, so they cannot disagree.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::cure::{Cure, Need};
use crate::check::remedy::Operand;
use crate::check::remedy::Operation;
use crate::check::remedy::Private;
use crate::check::remedy::Remedy;
use crate::check::remedy::RuleAction;
use crate::check::remedy::RuleDraft;
use crate::check::remedy::UsedRecipe;
use crate::check::remedy::privates;
use crate::error::Result;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::plan::Plan;
use crate::recipe::emit::RecipeDraft;
use crate::recipe::params::{ParamValue, Values};
use crate::recipe::registry::Registry;
use crate::recipe::{Recipe, catalog};
use crate::words::is_unsafe;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// A recipe, with what `-r` would name, which is nothing for one that is in no file; or else `steps`.
    pub recipe: Option<(Recipe, String)>,
    pub steps: Vec<Operation>,
    pub targets: Vec<String>,
    /// Globs for type tokens.
    pub types: Vec<String>,
    /// A rule's `match`, in place of `types`.
    pub matcher: Option<Json>,
    /// In place of a recipe or steps: whole rules, which take no selection.
    pub rules: Vec<RuleDraft>,
    /// The recipe's parameters that are left to the user.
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

    pub fn rule(&self) -> RuleDraft {
        let action = match &self.recipe {
            Some((recipe, _)) => RuleAction::Use {
                recipe: used(recipe),
                with: self
                    .values
                    .iter()
                    .map(|(name, given)| (name.clone(), self.operand(name, given)))
                    .collect(),
            },
            None if !self.rules.is_empty() => RuleAction::Rules(self.rules.clone()),
            None => RuleAction::Steps(self.steps.clone()),
        };
        let rule = RuleDraft::of(action).on(self.targets.clone());
        let types: Vec<Json> = self.types.iter().map(|glob| glob.as_str().into()).collect();
        match &self.matcher {
            Some(matcher) => rule.matching(matcher),
            None if types.is_empty() => rule,
            None => rule.matching(&Json::object([("type", types.into())])),
        }
    }

    fn operand(&self, name: &str, given: &ParamValue) -> Operand {
        if !self.is_private(name, given) {
            return Operand::text(&given.text);
        }
        Operand::Private(self.private(name, given))
    }

    /// `given` as a value that goes in from outside.
    pub fn private(&self, name: &str, given: &ParamValue) -> Private {
        Private {
            name: self.outer(name),
            description: String::new(),
            text: given.text.clone(),
            is_json: false,
            is_secret: given.secret,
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
            && privates(&[RuleDraft::of_steps(self.steps.clone())]).is_empty()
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
        self.rule().compile()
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
            let rule = [choice.rule()];
            arguments.flag("-e", &rule[0].inline());
            arguments
                .needs
                .extend(privates(&rule).into_iter().map(|private| Need {
                    name: private.name.clone(),
                    is_secret: private.is_secret,
                    description: private.description.clone(),
                }));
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
            self.flag("-e", &step.inline());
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
    let rules: Vec<RuleDraft> = choices.iter().map(Choice::rule).collect();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    RecipeDraft {
        name: &name,
        summary: "The choices of a guided repair",
        rules: &rules,
    }
    .text()
}

fn used(recipe: &Recipe) -> UsedRecipe {
    if catalog::is_builtin(recipe) {
        return UsedRecipe::Builtin(recipe.name.clone());
    }
    let mut whole = recipe
        .node
        .to_plain_json()
        .unwrap_or_else(|_| Json::object([]));
    whole.remove_all([&PropertyPath::of(&["tests"])]);
    UsedRecipe::Whole(whole.compact())
}

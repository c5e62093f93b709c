//! A compiled recipe and its rules. A rule may hold another recipe, so they stand together.

use std::sync::Arc;

use super::about::About;
use super::matcher::Matcher;
use super::params::{Param, Values};
use super::step::Step;
use super::yaml::Node;
use crate::error::{Error, Result};
use crate::recipe::step::graph::GraphStep;
use crate::recipe::step::graph::PendingStep;
use crate::recipe::yaml::refuse_heavy_patterns;
use crate::words::{did_you_mean, non_empty};

/// A repair, read from YAML and checked. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) name: String,
    pub(crate) about: Arc<About>,
    pub(crate) params: Vec<Param>,
    pub(crate) rules: Arc<Vec<Rule>>,
    /// The parameters' values, once they are given.
    pub(crate) values: Option<Values>,
    pub(crate) node: Arc<Node>,
}

#[derive(Debug, Default)]
pub struct Rule {
    pub matcher: Matcher,
    /// Like `-t`, for this rule alone.
    pub targets: Vec<String>,
    pub expect: Option<usize>,
    pub steps: Vec<Step>,
    /// A recipe to run in place of steps.
    pub uses: Option<Recipe>,
}

impl Recipe {
    /// The recipe's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the author or the user spelled `word` out, so that showing it gives nothing away.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        let text = self.node.source_text();
        let apart = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() || c == '_');
        text.match_indices(word).any(|(at, _)| {
            apart(text[..at].chars().next_back()) && apart(text[at + word.len()..].chars().next())
        }) || self
            .values
            .iter()
            .flatten()
            .any(|(_, given)| !given.secret && given.text == word)
    }

    /// The summary without its full stop, or else the name.
    pub(crate) fn summary(&self) -> &str {
        non_empty(&self.about.summary).map_or(&self.name, |summary| summary.trim_end_matches('.'))
    }

    /// The parameters that have no default.
    pub(crate) fn required_params(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| param.default.is_none())
    }

    /// Whether it turns a pending create into a resource.
    pub(crate) fn adopts(&self) -> bool {
        let is_adoption = |step: &Step| {
            matches!(
                step,
                Step::Graph(GraphStep::Pending(PendingStep::Adopt { .. }))
            )
        };
        self.rules.iter().any(|rule| {
            rule.steps.iter().any(is_adoption) || rule.uses.as_ref().is_some_and(Self::adopts)
        })
    }
}

/// Refuses a value that is no parameter of any of `recipes`: it is likely a slip.
pub(crate) fn refuse_unused(recipes: &[Recipe], values: &Values) -> Result<()> {
    let known = || {
        recipes
            .iter()
            .flat_map(|recipe| &recipe.params)
            .map(|param| param.name.as_str())
    };
    match values
        .keys()
        .find(|name| !known().any(|param| param == *name))
    {
        Some(unused) => Err(Error::recipe(format!(
            "no recipe or step here has a parameter `{unused}`"
        ))
        .hint_if(did_you_mean(unused, known()))
        .hint("`stackmend recipes show NAME` lists a recipe's parameters.")),
        None => Ok(()),
    }
}

/// Collects recipes as they are loaded, and stops when their regular expressions grow too large together.
pub(crate) fn collect_within_limits(
    loaded: impl IntoIterator<Item = Result<Recipe>>,
) -> Result<Vec<Recipe>> {
    let mut recipes = Vec::new();
    let mut bytes = 0;
    for recipe in loaded {
        let recipe = recipe?;
        bytes += recipe.node.pattern_bytes();
        refuse_heavy_patterns(bytes).map_err(|error| error.at(recipe.node.origin()))?;
        recipes.push(recipe);
    }
    Ok(recipes)
}

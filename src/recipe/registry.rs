//! The recipes that `check` and `repair` may offer, and how a command line names each.

use std::collections::HashMap;

use super::catalog;
use super::model::Recipe;
use crate::error::Result;

/// The user's own recipes, then the built-ins whose names those leave free.
pub struct Registry {
    pub recipes: Vec<Recipe>,
    /// The file of each recipe that is the user's own.
    files: HashMap<String, String>,
}

impl Registry {
    pub fn with(paths: &[String]) -> Result<Self> {
        let mut recipes: Vec<Recipe> = paths
            .iter()
            .map(|path| catalog::load(path))
            .collect::<Result<Vec<_>>>()?
            .concat();
        recipes.retain(|recipe| !catalog::is_builtin(recipe));
        let files: HashMap<String, String> = recipes
            .iter()
            .rev()
            .map(|recipe| (recipe.name.clone(), recipe.node.origin().to_owned()))
            .collect();
        recipes.extend(
            catalog::builtins()?
                .into_iter()
                .filter(|recipe| !files.contains_key(&recipe.name)),
        );
        Ok(Self { recipes, files })
    }

    /// A registry for naming built-ins only, which loads none.
    pub fn bare() -> Self {
        Self {
            recipes: Vec::new(),
            files: HashMap::new(),
        }
    }

    pub fn get(&self, name: &str) -> Result<Recipe> {
        self.recipes
            .iter()
            .find(|recipe| recipe.name == name)
            .cloned()
            .map_or_else(|| Recipe::builtin(name), Ok)
    }

    /// What follows `-r`.
    pub fn argument<'a>(&'a self, name: &'a str) -> &'a str {
        self.files.get(name).map_or(name, String::as_str)
    }
}

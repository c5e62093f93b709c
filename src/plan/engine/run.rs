//! How one recipe, or one move, fared.

use std::sync::Arc;

use crate::prose::Prose;
use crate::recipe::Recipe;
use crate::recipe::about::About;
use crate::state::resource::Serial;

#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    pub about: Arc<About>,
    /// `None` for a command that needs no recipe, such as a move.
    pub recipe: Option<Recipe>,
    /// Whether any resource is of the kind that the recipe is for, faulty or not.
    pub matched: bool,
    pub changed: bool,
    /// The resources that a recipe without steps has advice for.
    pub advised: Vec<Serial>,
    /// The resources whose outputs only a refresh can fill in.
    pub to_refresh: Vec<Serial>,
    /// What happened besides the changes, and what the program now needs.
    pub notes: Vec<Prose>,
    pub warnings: Vec<String>,
}

impl Run {
    pub fn of(recipe: &Recipe) -> Self {
        Self {
            recipe: Some(recipe.clone()),
            ..Self::new(&recipe.name, Arc::clone(&recipe.about))
        }
    }

    /// The run of a command that needs no recipe.
    pub fn of_command(name: &str, summary: &str) -> Self {
        let about = About {
            summary: summary.to_owned(),
            ..About::default()
        };
        Self::new(name, Arc::new(about))
    }

    fn new(name: &str, about: Arc<About>) -> Self {
        Self {
            name: name.to_owned(),
            about,
            recipe: None,
            matched: false,
            changed: false,
            advised: Vec::new(),
            to_refresh: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// A recipe that only calls others has nothing of its own to report.
    pub fn only_calls_others(&self) -> bool {
        self.recipe
            .as_ref()
            .is_some_and(|recipe| recipe.rules.iter().all(|rule| rule.uses.is_some()))
    }
}

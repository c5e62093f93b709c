//! A delete that a guard has stopped. Only a destroy shows that the object is meant to go.

use super::by_recipe;
use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::prose::Prose;
use crate::runs::transcript::Verb;

pub const RULES: &[Rule] = &[outside_destroy];

/// The recipes that let such a delete through.
const LIFTING: [&str; 4] = [
    "unprotect",
    "allow-force-destroy",
    "lift-deletion-protection",
    "name-final-snapshot",
];

fn outside_destroy(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let run = context.case.run.filter(|_| context.steps.is_none());
    if run.is_some_and(|run| run.verb == Some(Verb::Destroy)) {
        return None;
    }
    let known = by_recipe::explain(failure, context)?;
    let recipe = LIFTING
        .into_iter()
        .find(|name| known.recipe.as_deref() == Some(name))?;
    let hint = format!(
        "Leave the guard until you know why the object is to be deleted. To keep it, declare it as it was; or, if the \
         program is not to have it, forget it: `stackmend apply STATE -t URN -e 'delete: {{protected: true}}'`. Only if \
         it is to go, with all that it holds: `stackmend apply STATE -t URN -r {recipe}`."
    );
    let mut verdict = Verdict::new(&codes::KNOWN_ERROR, &known.message);
    verdict.recipe_notes.advice = known.recipe_notes.advice;
    Some(verdict.likely(Test::Preview).hinted(Prose::template(&hint)))
}

#[cfg(test)]
mod tests {
    use super::LIFTING;
    use crate::recipe::catalog;

    #[test]
    fn each_recipe_that_lets_a_delete_through_is_listed() {
        let all = catalog::builtins().unwrap();
        let deleting = all.iter().filter(|it| {
            it.about.risk.contains("`destroy` then deletes")
                || it.about.risk.contains("`destroy` deletes")
        });
        let mut names: Vec<&str> = deleting.map(|it| it.name.as_str()).collect();
        let mut listed = LIFTING;
        names.sort_unstable();
        listed.sort_unstable();
        assert_eq!(names, listed);
    }
}

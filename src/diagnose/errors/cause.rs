//! The cause of one error: the evidence, in the order of its weight.

use std::collections::HashMap;

use super::by_recipe::Recipes;
use super::by_state::StateFaults;
use super::directory::Directory;
use super::failure::Failure;
use super::{exists, families, gone, stored_shape, stored_type, unexplained};
use crate::check::codes::{self, Code};
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::diagnose::suggest::offer;
use crate::diagnose::transcript::Named;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::resource::Serial;

/// What the explanation of an error may draw on.
#[derive(Clone, Copy)]
pub struct ErrorContext<'a> {
    pub state: Option<&'a State>,
    pub recipes: &'a [Recipe],
    /// The code for an error whose cause is not known.
    pub unknown: &'a Code,
}

pub struct Causes<'a> {
    context: ErrorContext<'a>,
    directory: &'a Directory<'a>,
    recipes: Recipes<'a>,
    faults: StateFaults,
    /// For each provider, how many of its resources failed.
    failed_by_provider: HashMap<Serial, usize>,
}

impl<'a> Causes<'a> {
    pub fn new(
        context: ErrorContext<'a>,
        directory: &'a Directory<'a>,
        failures: &[Failure<'_>],
    ) -> Self {
        let mut failed: Vec<_> = failures
            .iter()
            .filter_map(|failure| failure.resource)
            .collect();
        failed.dedup_by_key(|resource| resource.serial);
        let mut failed_by_provider = HashMap::new();
        for provider in failed
            .into_iter()
            .filter_map(|resource| directory.provider_of(resource))
        {
            *failed_by_provider.entry(provider.serial).or_default() += 1;
        }
        let has_error = failures.iter().any(|failure| failure.is_error);
        Self {
            context,
            directory,
            recipes: Recipes {
                recipes: context.recipes,
                state: context.state,
                directory,
                probed: HashMap::new(),
            },
            faults: context
                .state
                .filter(|_| has_error)
                .map(StateFaults::of)
                .unwrap_or_default(),
            failed_by_provider,
        }
    }

    /// `None` for a warning that means nothing here.
    pub fn of(&mut self, failure: &Failure<'_>) -> Option<Finding> {
        if !failure.is_error {
            return self.of_warning(failure);
        }
        if let Some(finding) = self.faults.explain(failure, self.directory) {
            return Some(self.with_recipe(finding));
        }
        if let Some(known) = self.recipes.explain(failure) {
            return Some(stored_shape::ahead_of(known, failure));
        }
        let found = stored_type::explain(failure, self.directory, self.context.recipes)
            .or_else(|| stored_shape::explain(failure, self.directory))
            .or_else(|| exists::explain(failure, self.directory))
            .or_else(|| self.by_words(failure))
            .or_else(|| gone::explain(failure, self.directory))
            .or_else(|| stored_shape::misshapen(failure))
            .or_else(|| self.recipes.without_cure(failure));
        let mut finding = found.unwrap_or_else(|| {
            unexplained::finding(
                self.context.unknown,
                failure,
                self.directory,
                self.faults.of_resource(failure),
            )
        });
        let may_be_an_edit = [
            &codes::STORED_TYPE,
            &codes::OUTPUT_MISSING,
            &codes::UNREADABLE_ID,
            &codes::PROGRAM_CRASHED,
            self.context.unknown,
        ];
        if may_be_an_edit.iter().any(|code| finding.is(code)) && !failure.is_of_new_resource() {
            let about = failure
                .urn
                .clone()
                .filter(|_| !finding.is(&codes::PROGRAM_CRASHED));
            finding = finding.asking(Inquiry::Edits(about));
        }
        Some(self.with_recipe(finding))
    }

    /// A provider that only warns may still drop its resource, or skip its work.
    fn of_warning(&mut self, failure: &Failure<'_>) -> Option<Finding> {
        if failure.named != Named::Nothing
            && let Some(known) = self.recipes.explain(failure)
        {
            return Some(known);
        }
        let finding = families::explain(failure, self.directory, 0)?;
        let is_cut_off = finding.is(&codes::ACCESS_DENIED) || finding.is(&codes::UNREACHABLE);
        (finding.is(&codes::IMPORT_BLOCKS_REPLACEMENT) || (is_cut_off && failure.package.is_some()))
            .then_some(finding)
    }

    fn by_words(&self, failure: &Failure<'_>) -> Option<Finding> {
        let provider = failure
            .resource
            .and_then(|resource| self.directory.provider_of(resource));
        let failed = provider.and_then(|provider| self.failed_by_provider.get(&provider.serial));
        families::explain(failure, self.directory, failed.copied().unwrap_or_default())
    }

    /// Adds the risk and the advice of the finding's first recipe.
    fn with_recipe(&self, finding: Finding) -> Finding {
        let recipe = self
            .context
            .recipes
            .iter()
            .find(|recipe| finding.recipe.as_ref() == Some(&recipe.name));
        let cures = finding.cures.clone();
        match recipe.zip(cures.first().cloned()) {
            Some((recipe, first)) => offer(finding, recipe, first).cured_by(cures),
            None => finding,
        }
    }
}

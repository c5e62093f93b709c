//! The kinds of rule that a family may have. Within a list, the one with the best evidence comes first.

use crate::check::verdict::Verdict;
use crate::diagnose::diffs::index::Index;
use crate::diagnose::diffs::property::Property;
use crate::runs::step::PreviewStep;

type PropertyRule = fn(&Property<'_>) -> Option<Verdict>;
type StepRule = fn(&Index<'_>, &PreviewStep) -> Option<Verdict>;
/// It is also given the step's other verdicts.
type HarmRule = fn(&Index<'_>, &PreviewStep, &[Verdict]) -> Option<Verdict>;

pub struct Rules {
    /// For one diff.
    pub of_property: &'static [PropertyRule],
    /// What a step's options and flags explain, beside its diffs. Each that fits gives a verdict.
    pub of_options: &'static [StepRule],
    /// For a step that names no diff.
    pub of_whole_step: &'static [StepRule],
    /// What else a step would harm, whatever its cause.
    pub of_harm: &'static [HarmRule],
}

impl Rules {
    pub const NONE: Self = Self {
        of_property: &[],
        of_options: &[],
        of_whole_step: &[],
        of_harm: &[],
    };
}

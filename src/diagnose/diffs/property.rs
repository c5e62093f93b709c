//! One diff, with all that a rule is given of it.

use super::causes::Classified;
use super::harmless::canonical;
use super::index::Index;
use super::values::{Origin, Values, is_hidden};
use crate::check::codes::{self, Code};
use crate::check::inquiry::Inquiry;
use crate::json::Json;
use crate::runs::step::{Diff, PreviewStep};

pub struct Property<'a> {
    pub index: &'a Index<'a>,
    pub step: &'a PreviewStep,
    pub diff: &'a Diff,
    pub values: Values<'a>,
    pub origin: Origin,
    /// How the two values that the provider compared differ, by themselves.
    pub classified: &'a Classified<'a>,
    /// The resource as the state has it now, unless a refresh made the preview start from another.
    pub stored: Option<&'a Json>,
}

impl Property<'_> {
    pub fn differs_as(&self, code: &Code) -> bool {
        self.classified.cause == code
    }

    /// Whether the values differ in more than their form.
    pub fn is_plain(&self) -> bool {
        self.differs_as(&codes::REAL_CHANGE)
    }

    /// How the values differ, where that by itself says something of the cause.
    pub fn telling_difference(&self) -> Option<&'static Code> {
        let says_nothing = [
            &codes::REAL_CHANGE,
            &codes::COMPUTED_VALUE,
            &codes::MASKED_BY_SECRET,
        ];
        Some(self.classified.cause).filter(|it| !says_nothing.contains(it))
    }

    pub fn input_inquiry(&self) -> Inquiry {
        let declared = self.values.declared;
        Inquiry::Input {
            urn: self.step.urn.clone(),
            property: self.diff.path.clone(),
            declared: (!is_hidden(declared))
                .then(|| canonical(&declared.cloned().unwrap_or_default())),
        }
    }

    pub fn output_inquiry(&self) -> Inquiry {
        Inquiry::Output {
            urn: self.step.urn.clone(),
            property: self.diff.path.clone(),
        }
    }
}

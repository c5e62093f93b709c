//! What a project says of its own types, which overrules the labels.

use super::files::Label;
use super::kind::Kind;
use crate::state::glob::Glob;
use crate::state::urn::displayed_type;

/// The value of `holds` that exempts a type.
const NOTHING: &str = "nothing";

#[derive(Default)]
pub struct Holdings {
    /// The project's own rules, of which the first that fits counts.
    pub own: Vec<HoldingRule>,
    /// Those that were reviewed, where the own ones may not have been. Only these can then exempt.
    pub reviewed: Option<Vec<HoldingRule>>,
}

pub struct HoldingRule {
    /// As it was written.
    pub pattern: String,
    glob: Glob,
    pub holds: String,
}

impl HoldingRule {
    pub fn new(pattern: &str, holds: &str) -> Self {
        Self {
            pattern: pattern.to_owned(),
            glob: Glob::new(&pattern.to_lowercase()),
            holds: holds.to_owned(),
        }
    }

    /// Letter case does not count.
    pub fn fits(&self, token: &str) -> bool {
        let spellings = [token.to_lowercase(), displayed_type(token).to_lowercase()];
        spellings.iter().any(|it| self.glob.matches(it))
    }

    pub fn is_exemption(&self) -> bool {
        self.holds == NOTHING
    }
}

impl Holdings {
    pub fn rule_for(&self, token: &str) -> Option<&HoldingRule> {
        let own = self.own.iter().find(|rule| rule.fits(token));
        let Some(reviewed) = &self.reviewed else {
            return own;
        };
        own.filter(|rule| !rule.is_exemption())
            .or_else(|| reviewed.iter().find(|rule| rule.fits(token)))
    }

    pub fn exemption_of(&self, token: &str) -> Option<&HoldingRule> {
        self.rule_for(token).filter(|rule| rule.is_exemption())
    }

    /// The project's exemption of this type, if it does not count for want of a review.
    pub fn unreviewed_exemption_of(&self, token: &str) -> Option<&HoldingRule> {
        let own = self.own.iter().find(|rule| rule.fits(token))?;
        (own.is_exemption() && self.exemption_of(token).is_none()).then_some(own)
    }

    /// An exemption is left aside, so that what it changes can be told.
    pub fn label_of(&self, token: &str) -> Option<Label> {
        match self.rule_for(token).filter(|rule| !rule.is_exemption()) {
            Some(rule) => Some(Label::Holds(rule.holds.clone())),
            None => Kind::of(token).label(),
        }
    }

    /// What an object of this type is known to hold, as the end of "It holds".
    pub fn of(&self, token: &str) -> Option<String> {
        match self.label_of(token) {
            Some(Label::Holds(holds)) if self.exemption_of(token).is_none() => Some(holds),
            _ => None,
        }
    }
}

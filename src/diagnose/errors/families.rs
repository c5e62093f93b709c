//! The errors that any provider, or Pulumi itself, may give, and that no edit cures or that need none of a recipe's patterns.

use super::failure::{Directory, Failure};
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::facts::errors::Family;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub fn explain(failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Finding> {
    // A resource's own name is no evidence.
    let text = match &failure.urn {
        Some(urn) => failure.text.replace(urn.as_str(), "the resource"),
        None => failure.text.clone(),
    };
    let family = Family::of(&text)?;
    let mut finding = Finding::new(Code::named(&family.code)?, &family.cause);
    if let Some(hint) = &family.hint {
        finding.hint.clone_from(hint);
    }
    if !finding.is(&codes::TYPE_REMOVED) {
        return Some(finding);
    }

    let is_named = |resource: &&Resource| match failure.resource {
        Some(failing) => resource.type_token == failing.type_token,
        None => super::failure::words(&failure.text).any(|word| word == resource.type_token),
    };
    let targets: Vec<Urn> = directory
        .resources
        .iter()
        .copied()
        .filter(is_named)
        .map(|resource| resource.urn.clone())
        .collect();
    if targets.is_empty() {
        return Some(finding);
    }
    Some(finding.cured_by([Cure {
        targets,
        ..Cure::recipe("forget-removed-type")
    }]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_names_a_code() {
        for family in Family::all() {
            assert!(Code::named(&family.code).is_some(), "{}", family.code);
        }
    }
}

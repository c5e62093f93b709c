//! One finding for each cause among Pulumi's errors, with all the resources that it struck.

use std::collections::{HashMap, HashSet};

use super::by_recipe::Recipes;
use super::failure::{Directory, Failure, failures};
use super::{families, gone, stored_type};
use crate::check::codes::{self, Code};
use crate::check::finding::Finding;
use crate::diagnose::suggest::offer;
use crate::diagnose::transcript::Diagnostic;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::words::at_most;

/// Of a longer message, a finding shows the start and the end.
const LONGEST_SHOWN: usize = 600;

/// `unknown` is the code for an error whose cause is not known.
pub fn explain(
    diagnostics: &[Diagnostic],
    state: Option<&State>,
    recipes: &[Recipe],
    unknown: &Code,
) -> Vec<Finding> {
    if diagnostics.is_empty() {
        return Vec::new();
    }
    let directory = state.map(Directory::of).unwrap_or_default();
    let secrets = secret_texts(state.as_slice());
    let mut by_recipe = Recipes {
        recipes,
        state,
        directory: &directory,
        probed: HashMap::new(),
    };
    let mut findings: Vec<Finding> = Vec::new();
    let mut causes: HashMap<String, usize> = HashMap::new();
    let mut known_urns: HashSet<(usize, String)> = HashSet::new();

    for failure in failures(diagnostics, &directory) {
        let Some(mut finding) = cause_of(&failure, &mut by_recipe, unknown) else {
            continue;
        };
        let at = *causes
            .entry(cause_key(&finding, &failure, unknown))
            .or_insert(findings.len());

        let targets = finding
            .cures
            .first()
            .map(|cure| cure.targets.clone())
            .unwrap_or_default();
        let mut urns: Vec<String> = failure
            .urn
            .iter()
            .chain(&targets)
            .map(Urn::to_string)
            .collect();
        urns.retain(|urn| known_urns.insert((at, urn.clone())));
        if let Some(first) = findings.get_mut(at) {
            first.urns.extend(urns);
            for (cure, more) in first.cures.iter_mut().zip(finding.cures) {
                if cure.targets != more.targets {
                    cure.targets.extend(more.targets);
                }
            }
            continue;
        }
        // Once it is shortened, the report's mask would not know the half of a secret.
        finding.extra.quotation = format!(
            "Pulumi said: “{}” ",
            shortened(&secrets.scrub(&failure.said))
        );
        finding.message.insert_str(0, &finding.extra.quotation);
        finding.urn = finding.urn.or_else(|| urns.first().cloned());
        findings.push(Finding { urns, ..finding });
    }

    for finding in &mut findings {
        name_resources(finding);
    }
    findings
}

fn name_resources(finding: &mut Finding) {
    if let [only] = finding.urns.as_slice() {
        finding.name_in_hint(&Urn::new(only.as_str()));
    }
    if finding.urns.len() > 1 && !finding.is(&codes::STORED_TYPE) {
        let names = finding
            .urns
            .iter()
            .map(|urn| Urn::new(urn.as_str()).name().to_owned());
        finding.message += &format!(" It concerns {}.", at_most(8, names).join(", "));
    }
}

/// Failures with the same key become one finding.
fn cause_key(finding: &Finding, failure: &Failure<'_>, unknown: &Code) -> String {
    let is_general = finding.cures.is_empty()
        && finding.recipe.is_none()
        && (finding.is(unknown) || finding.is(&codes::NOT_THE_STATE));
    let params: Vec<_> = finding
        .cures
        .iter()
        .map(|cure| (&cure.remedy, &cure.params))
        .collect();
    let own_words = if is_general { failure.message } else { "" };
    format!("{} {params:?} {own_words}", finding.message)
}

/// `None` for a warning that means nothing here.
fn cause_of(failure: &Failure<'_>, by_recipe: &mut Recipes<'_>, unknown: &Code) -> Option<Finding> {
    let Recipes {
        recipes,
        state,
        directory,
        ..
    } = *by_recipe;
    if !failure.is_error {
        return families::explain(failure, directory)
            .filter(|finding| finding.is(&codes::IMPORT_BLOCKS_REPLACEMENT));
    }
    if let Some(finding) = by_recipe.explain(failure) {
        return Some(finding);
    }
    let general = stored_type::explain(failure, directory, state)
        .or_else(|| families::explain(failure, directory))
        .or_else(|| gone::explain(failure, directory));
    let mut finding = general.unwrap_or_else(|| Finding::new(unknown, ""));
    if finding.is(unknown) && state.is_some() && failure.is_of_new_resource() {
        "The state has nothing of this resource, so no edit of it helps. Look at the program and \
         the cloud."
            .clone_into(&mut finding.hint);
    }
    let recipe = recipes
        .iter()
        .find(|recipe| finding.recipe.as_ref() == Some(&recipe.name));
    Some(match recipe.zip(finding.cures.first().cloned()) {
        Some((recipe, cure)) => offer(finding, recipe, cure),
        None => finding,
    })
}

fn shortened(message: &str) -> String {
    if message.len() <= LONGEST_SHOWN {
        return message.to_owned();
    }
    // The cuts are between words, where there is a gap near, since a passphrase is masked only later.
    let half = LONGEST_SHOWN / 2;
    let start = &message[..message.floor_char_boundary(half)];
    let end = &message[message.ceil_char_boundary(message.len() - half)..];
    format!(
        "{} … {}",
        start.rsplit_once(' ').map_or(start, |(whole, _)| whole),
        end.split_once(' ').map_or(end, |(_, whole)| whole)
    )
}

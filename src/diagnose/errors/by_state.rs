//! What the state itself shows to be wrong with the failing resource. It outranks any guess from words.

use std::collections::HashMap;

use super::directory::Directory;
use super::failure::Failure;
use crate::check::all::check_with;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::pattern::Pattern;
use crate::diagnose::transcript::Doing;
use crate::facts::errors::Family;
use crate::state::State;
use crate::state::resource::Serial;

/// The words of a message that has to do with the state's structure. A cloud's refusal has none.
static OF_STRUCTURE: Pattern = Pattern::new(
    r"(?i)provider|parent|dependenc|\bURN\b|snapshot|checkpoint|deployment|\bid\b|duplicate|pending|secret|panic|assert",
);

/// The codes of the state's own findings, for each resource, the worst first.
#[derive(Default)]
pub struct StateFaults {
    by_resource: HashMap<Serial, Vec<(Severity, &'static str)>>,
    errors: Vec<&'static str>,
}

impl StateFaults {
    pub fn of(state: &State) -> Self {
        let mut faults = Self::default();
        let mut findings = check_with(state, &state.keys.without_deriving());
        findings.sort_by_key(|finding| finding.severity);
        for finding in findings {
            for serial in finding
                .instances
                .iter()
                .filter_map(|instance| instance.serial)
            {
                faults
                    .by_resource
                    .entry(serial)
                    .or_default()
                    .push((finding.severity, finding.code));
            }
            if finding.severity == Severity::Error && !faults.errors.contains(&finding.code) {
                faults.errors.push(finding.code);
            }
        }
        faults
    }

    pub fn of_resource(&self, failure: &Failure<'_>) -> &[(Severity, &'static str)] {
        let found = failure
            .resource
            .and_then(|resource| self.by_resource.get(&resource.serial));
        found.map_or(&[], Vec::as_slice)
    }

    pub fn explain(&self, failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Finding> {
        let family = Family::of(&failure.bare).map(|family| family.code.as_str());
        let own = self
            .of_resource(failure)
            .first()
            .filter(|(severity, _)| *severity == Severity::Error);
        let is_structural = family.is_none() && OF_STRUCTURE.is_in(&failure.bare);
        let code = match (own, self.errors.first()) {
            (Some((_, code)), _) if is_structural || family == Some(codes::STATE_ERROR.name) => {
                code
            }
            (None, Some(code)) if family == Some(codes::STATE_ERROR.name) => code,
            _ => return already_deleted(failure, directory),
        };
        let fact = format!("The state's own finding `{code}` explains this.");
        Some(Finding::new(&codes::STATE_ERROR, &fact).hinted("That finding has the cure."))
    }
}

/// Pulumi sets `pendingReplacement` once it has deleted the object, so a second delete has nothing to work on.
fn already_deleted(failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Finding> {
    let resource = failure
        .resource
        .filter(|resource| resource.pending_replacement)?;
    if !failure.used_stored_settings() || directory.copies(&resource.urn).len() > 1 {
        return None;
    }
    let doing = failure.doing.unwrap_or(Doing::Delete).participle();
    let fact = format!(
        "It is marked `pendingReplacement`: Pulumi deleted its object in an earlier run, and failed \
         before it made the new one. So it is {doing} what is not there, whatever the message says."
    );
    let finding = Finding::new(&codes::GONE, &fact)
        .hinted("Forget the leftover. If the program still declares it, the next `up` creates it.");
    Some(finding.cured_by([Cure::recipe("drop-stuck-deletes").on(&resource.urn)]))
}

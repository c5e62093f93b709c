//! What the providers' answers make of a symptom's findings.

use std::collections::{HashMap, HashSet};

use super::anew::Existence;
use super::consult::Consultation;
use super::findings::{DRIFT, attitude, whereabouts};
use super::informant::Stance;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::check::remedy::Remedy;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Serial;

const NOT_IN_THE_ENTRY: &str =
    "Edit nothing. Look at the program, the cloud, and the provider's release notes.";

/// The resources that `symptoms` are about, and those that a changing value is made from.
pub fn resources_named(symptoms: &[&mut Finding], state: &State) -> HashSet<Serial> {
    let mut urns: HashSet<&str> = symptoms
        .iter()
        .flat_map(|it| &it.urns)
        .map(String::as_str)
        .collect();
    let changing: HashSet<&str> = symptoms
        .iter()
        .filter(|it| it.extra.op.is_some())
        .filter_map(|it| it.urn.as_deref())
        .collect();
    for resource in state
        .resources
        .iter()
        .filter(|it| changing.contains(it.urn.as_str()))
    {
        urns.extend(
            resource
                .links
                .iter()
                .filter(|it| it.link == Link::PropertyDependency)
                .map(|it| it.urn.as_str()),
        );
    }
    let named = state
        .resources
        .iter()
        .filter(|it| it.custom && !it.is_provider() && urns.contains(it.urn.as_str()));
    named.map(|it| it.serial).collect()
}

/// Gives each of `symptoms` the provider's verdict where there is one. That then leaves `own`, the providers' findings.
pub fn settle(symptoms: &mut [&mut Finding], consulted: &[Consultation], own: &mut Vec<Finding>) {
    let by_urn: HashMap<&str, &Consultation> = consulted
        .iter()
        .map(|it| (it.stored().urn.as_str(), it))
        .collect();
    let verdicts: HashMap<&str, &Finding> = own
        .iter()
        .filter_map(|it| Some((it.urn.as_deref()?, it)))
        .collect();
    let mut told = HashSet::new();
    for symptom in symptoms {
        symptom.extra.was_asked = true;
        let Some(urn) = subject(symptom) else {
            continue;
        };
        let verdict = verdicts.get(urn.as_str()).copied();
        let is_told = match by_urn.get(urn.as_str()) {
            None => verdict.is_some_and(|verdict| verdict.code == symptom.code),
            Some(consultation) if claims_absence(symptom) => {
                settle_absence(symptom, consultation, verdict)
            }
            Some(consultation) => settle_value(symptom, consultation, verdict),
        };
        if is_told {
            told.insert(urn);
        }
    }
    own.retain(|finding| finding.urn.as_ref().is_none_or(|urn| !told.contains(urn)));
}

/// What is said to be gone may be another resource than the one that failed. An old copy is not asked about.
fn subject(symptom: &Finding) -> Option<String> {
    match symptom.cures.first().filter(|_| symptom.is(&codes::GONE)) {
        Some(cure) if cure.remedy == Remedy::Recipe("drop-stuck-deletes".to_owned()) => None,
        Some(cure) => cure.targets.first().map(ToString::to_string),
        None => symptom.urn.clone(),
    }
}

fn claims_absence(symptom: &Finding) -> bool {
    symptom.is(&codes::GONE)
        || symptom.is(&codes::GONE_OR_DENIED)
        || symptom.extra.is_missed_by_refresh
}

fn overrule(symptom: &mut Finding, verdict: Finding) {
    let quotation = symptom.extra.quotation.clone();
    symptom
        .extra
        .ignore_changes
        .clone_from(&verdict.extra.ignore_changes);
    symptom.take_verdict(verdict);
    symptom.message.insert_str(0, &quotation);
    (
        symptom.recipe,
        symptom.extra.risk,
        symptom.extra.advice,
        symptom.extra.evidence,
    ) = (None, None, None, None);
}

fn settle_absence(
    symptom: &mut Finding,
    consultation: &Consultation,
    verdict: Option<&Finding>,
) -> bool {
    let fact = whereabouts(&consultation.existence);
    let (code, cures) = match consultation.existence {
        Existence::There => (&codes::STILL_THERE, Vec::new()),
        Existence::Gone if let Some(verdict) = verdict => (&codes::GONE, verdict.cures.clone()),
        _ => (&codes::CANNOT_TELL, Vec::new()),
    };
    let own = verdict.filter(|verdict| verdict.is(code));
    let hint = own.map_or(code.hint, |verdict| &verdict.hint);
    overrule(symptom, Finding::new(code, &fact).hinted(hint));
    *symptom = symptom.clone().cured_by(cures);
    symptom.extra.is_unasked_loss |= symptom.extra.is_missed_by_refresh && *code != codes::GONE;
    verdict.is_some_and(|verdict| verdict.is(code))
}

/// Returns whether `symptom` now says what `verdict` does.
fn settle_value(
    symptom: &mut Finding,
    consultation: &Consultation,
    verdict: Option<&Finding>,
) -> bool {
    let is_diff = symptom.extra.op.is_some();
    let path = PropertyPath::parse(symptom.path.as_deref().unwrap_or_default());
    let names = |stance: &Stance| {
        stance.rejects()
            || stance
                .paths()
                .iter()
                .any(|it| path.is_empty() || it.field() == path.field())
    };
    let is_unexplained = symptom.is(&codes::NO_KNOWN_CAUSE) || symptom.is(&codes::PREVIEW_FAILED);
    let is_the_cause = match consultation.cure() {
        _ if verdict.is_some_and(|it| it.is(&codes::UNDOES_ANOTHER)) => {
            is_diff && verdict.and_then(|it| it.extra.key_to_ignore.as_deref()) == path.field()
        }
        Some(cure) if is_diff => {
            names(&consultation.stance)
                && !names(consultation.foreseen.as_ref().unwrap_or(&cure.stance))
                && (consultation.foreseen.is_some() || !symptom.is(&codes::REAL_CHANGE))
        }
        Some(_) => consultation.stance.rejects() && (is_unexplained || !symptom.cures.is_empty()),
        None => {
            consultation.successor.is_some() || (is_unexplained && consultation.stance.rejects())
        }
    };
    if is_the_cause && let Some(verdict) = verdict {
        let mut verdict = verdict.clone();
        if !is_diff
            && let Some(rest) = verdict
                .message
                .strip_prefix(&attitude(&consultation.stance))
            && !symptom.extra.quotation.is_empty()
        {
            verdict.message = format!("The provider cannot read the entry.{rest}");
        }
        symptom.offers = verdict.offers.clone();
        // The general cure comes first. A recipe stays beside it, if it passes its trial.
        symptom
            .cures
            .retain(|cure| !verdict.offers.is_empty() && matches!(cure.remedy, Remedy::Recipe(_)));
        symptom.cures.extend(verdict.cures.clone());
        if consultation.existence == Existence::There {
            symptom.extra.inquiries.clear();
        }
        overrule(symptom, verdict);
        return true;
    }
    if is_diff
        && blames_output(symptom)
        && (cloud_has_stored(consultation, &path) || cloud_lacks_it_too(consultation, &path))
    {
        return settle_drift(symptom, verdict);
    }
    if is_unexplained {
        add_answer(symptom, consultation, verdict);
    }
    false
}

/// For a symptom that the provider does not explain either.
fn add_answer(symptom: &mut Finding, consultation: &Consultation, verdict: Option<&Finding>) {
    symptom.message += &format!(" {}", attitude(&consultation.stance));
    if verdict.is_none() && consultation.existence == Existence::There {
        symptom.message += " The cloud agrees with it.";
    }
    symptom.hint = verdict
        .map_or(
            NOT_IN_THE_ENTRY,
            |_| "The provider's own finding about it may be the cause.",
        )
        .to_owned();
}

fn blames_output(symptom: &Finding) -> bool {
    let is_of_output = |inquiry: &Inquiry| matches!(inquiry, Inquiry::Value { path, .. } if path.field() == Some("outputs"));
    symptom.extra.inquiries.iter().any(is_of_output)
}

/// Whether the cloud was read, and has the stored output at `path`.
pub fn cloud_has_stored(consultation: &Consultation, path: &PropertyPath) -> bool {
    let read = consultation
        .anew
        .as_ref()
        .filter(|_| consultation.existence == Existence::There);
    let stored = consultation
        .stored()
        .outputs
        .at(path)
        .filter(|value| !value.is_empty());
    stored.is_some() && read.is_some_and(|read| read.entry.outputs.at(path) == stored)
}

/// Whether the cloud was read, and is as empty at `path` as the stored outputs are.
fn cloud_lacks_it_too(consultation: &Consultation, path: &PropertyPath) -> bool {
    let lacks = |outputs: &Json| outputs.at(path).is_none_or(Json::is_empty);
    consultation.existence == Existence::There
        && lacks(&consultation.stored().outputs)
        && consultation
            .anew
            .as_ref()
            .is_some_and(|read| lacks(&read.entry.outputs))
}

/// An earlier value from the history would only hide it.
fn settle_drift(symptom: &mut Finding, verdict: Option<&Finding>) -> bool {
    symptom.extra.inquiries.clear();
    symptom.cures.clear();
    if symptom.is(&codes::OUTPUT_DIFFERS) || symptom.is(&codes::OUTPUT_LOST) {
        let fact = "The program did not change, and the cloud has the stored value. The object has drifted.";
        let hint = if symptom.extra.is_unasked_loss {
            "Do not run `up`, which would replace it. Put the cloud's value in the program, or have Pulumi ignore it."
        } else {
            DRIFT
        };
        symptom.take_verdict(Finding::new(&codes::REAL_CHANGE, fact).hinted(hint));
    } else {
        symptom.message += " The cloud has the stored value.";
        "Do not edit the state. Use the service's form in the program."
            .clone_into(&mut symptom.hint);
    }
    verdict.is_some_and(|verdict| verdict.is(&codes::REAL_CHANGE))
}

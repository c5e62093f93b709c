//! Which has the better evidence for a symptom: the files, or a provider that was asked.

use std::collections::{HashMap, HashSet};

use super::entries::DRIFT;
use super::sentences::{of_diff, whereabouts};
use crate::asking::anew::Existence;
use crate::asking::consult::Consultation;
use crate::asking::provider::DiffResult;
use crate::check::certainty::{Danger, Support};
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::inquiry::Inquiry;
use crate::check::remedy::Remedy;
use crate::check::verdict::Verdict;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::urn::Urn;

pub struct Asked<'a> {
    consulted: HashMap<&'a Urn, &'a Consultation>,
    /// What the answers show by themselves, the worst first.
    verdicts: Vec<Verdict>,
    by_urn: HashMap<Urn, usize>,
}

impl<'a> Asked<'a> {
    /// `rereads` are the commands that were found to cure an entry.
    pub fn new(
        consulted: &'a [Consultation],
        verdicts: &[Verdict],
        rereads: &HashMap<Urn, Offer>,
    ) -> Self {
        let with_reread = |verdict: &Verdict| Verdict {
            offers: Vec::from_iter(
                verdict
                    .urn
                    .as_ref()
                    .and_then(|urn| rereads.get(urn))
                    .cloned(),
            ),
            ..verdict.clone()
        };
        let positions = verdicts.iter().enumerate();
        Self {
            consulted: consulted.iter().map(|it| (&it.stored().urn, it)).collect(),
            by_urn: positions
                .filter_map(|(at, it)| Some((it.urn.clone()?, at)))
                .collect(),
            verdicts: verdicts.iter().map(with_reread).collect(),
        }
    }

    /// The providers' verdicts that none of `symptoms` has taken over.
    pub fn untold<'v>(&self, symptoms: impl Iterator<Item = &'v Verdict>) -> Vec<Verdict> {
        let mut told = HashSet::new();
        for symptom in symptoms {
            for urn in symptom.urn.iter().chain(subject(symptom)) {
                told.insert((urn, symptom.code.name));
                // Its diffs show the drift better.
                told.extend(
                    symptom
                        .step
                        .is_some()
                        .then_some((urn, codes::REAL_CHANGE.name)),
                );
            }
        }
        let is_told = |it: &Verdict| {
            it.urn
                .as_ref()
                .is_some_and(|urn| told.contains(&(urn, it.code.name)))
        };
        self.verdicts
            .iter()
            .filter(|it| !is_told(it))
            .cloned()
            .collect()
    }

    pub fn read_outputs(&self, urn: &Urn) -> Option<&'a Json> {
        let consultation = self.consulted.get(urn).filter(|it| it.is_read())?;
        Some(&consultation.anew.as_ref()?.entry.outputs)
    }

    pub fn weigh(&self, symptom: Verdict) -> Verdict {
        let urn = subject(&symptom);
        let Some(consultation) = urn.and_then(|urn| self.consulted.get(urn)) else {
            return symptom;
        };
        let own = urn.and_then(|urn| self.verdicts.get(*self.by_urn.get(urn)?));
        if symptom.is_any(&[&codes::GONE, &codes::GONE_OR_DENIED]) {
            return of_absence(symptom, consultation, own);
        }
        let path = PropertyPath::parse(symptom.path.as_deref().unwrap_or_default());
        match own {
            Some(own) if is_the_cause(own, &symptom, &path, consultation) => {
                of_cause(symptom, consultation, own)
            }
            _ if blames_output(&symptom) && cloud_has_stored(consultation, &path) => {
                of_drift(symptom)
            }
            _ if symptom.is(&codes::OUTPUT_LOST) && cloud_agrees(consultation, &path) => {
                of_unread(symptom)
            }
            _ if is_unexplained(&symptom) => unexplained(symptom, consultation, own),
            _ => symptom,
        }
    }
}

/// What is said to be gone may be another resource than the one that failed. An old copy is not asked about.
fn subject(symptom: &Verdict) -> Option<&Urn> {
    match symptom.cures.first().filter(|_| symptom.is(&codes::GONE)) {
        Some(cure) if cure.remedy == Remedy::Recipe("drop-stuck-deletes".to_owned()) => None,
        Some(cure) => cure.targets.first(),
        None => symptom.urn.as_ref(),
    }
}

fn is_unexplained(symptom: &Verdict) -> bool {
    symptom.is_any(&[&codes::NO_KNOWN_CAUSE, &codes::PREVIEW_FAILED])
}

/// `verdict`, in the place of `symptom`.
fn instead_of(symptom: Verdict, verdict: Verdict) -> Verdict {
    Verdict {
        danger: symptom.danger.min(verdict.danger),
        severity: symptom.severity,
        urn: symptom.urn,
        urns: symptom.urns,
        path: symptom.path,
        step: symptom.step,
        said: symptom.said,
        ..verdict
    }
}

fn of_absence(symptom: Verdict, consultation: &Consultation, own: Option<&Verdict>) -> Verdict {
    let code = match consultation.existence {
        Existence::There => &codes::STILL_THERE,
        Existence::Gone => &codes::GONE,
        _ => &codes::CANNOT_TELL,
    };
    let verdict = own.filter(|own| own.is(code)).cloned();
    let verdict =
        verdict.unwrap_or_else(|| Verdict::new(code, &whereabouts(&consultation.existence)));
    let would_be_dropped = symptom.step.is_some() && *code != codes::GONE;
    instead_of(
        symptom,
        verdict.endangering(if would_be_dropped {
            Danger::RefreshDrops
        } else {
            Danger::None
        }),
    )
}

fn is_the_cause(
    own: &Verdict,
    symptom: &Verdict,
    path: &PropertyPath,
    consultation: &Consultation,
) -> bool {
    let is_diff = symptom.step.is_some();
    let names = |diff: &DiffResult| {
        let is_at_path = |it: &&PropertyPath| path.is_empty() || it.field() == path.field();
        diff.rejects() || diff.paths().iter().any(is_at_path)
    };
    let is_of_input = symptom.is_any(&[&codes::REAL_CHANGE, &codes::STATE_CHANGED]);
    match consultation.cure() {
        _ if own.is(&codes::UNDOES_ANOTHER) => {
            is_diff && own.ignorable.first().map(String::as_str) == path.field()
        }
        Some(cure) if is_diff => {
            names(&consultation.diff)
                && !names(consultation.foreseen.as_ref().unwrap_or(&cure.diff))
                && (consultation.foreseen.is_some() || !is_of_input)
        }
        Some(_) => {
            consultation.diff.rejects() && (is_unexplained(symptom) || !symptom.cures.is_empty())
        }
        None => {
            consultation.successor.is_some()
                || (is_unexplained(symptom) && consultation.diff.rejects())
        }
    }
}

/// The general cure comes first. A recipe stays beside it, if it passes its trial.
fn of_cause(symptom: Verdict, consultation: &Consultation, own: &Verdict) -> Verdict {
    let recipes = symptom
        .cures
        .iter()
        .filter(|cure| !own.offers.is_empty() && matches!(cure.remedy, Remedy::Recipe(_)));
    let is_settled = consultation.existence == Existence::There;
    let verdict = Verdict {
        cures: recipes.chain(&own.cures).cloned().collect(),
        inquiries: symptom
            .inquiries
            .iter()
            .filter(|_| !is_settled)
            .cloned()
            .collect(),
        ..own.clone()
    };
    instead_of(symptom, verdict)
}

fn unexplained(symptom: Verdict, consultation: &Consultation, own: Option<&Verdict>) -> Verdict {
    let symptom = symptom.adding(&of_diff(&consultation.diff));
    match own {
        Some(own) if !own.is(&codes::REAL_CHANGE) => symptom.hinted("The provider's own finding about it may be the cause."),
        None if consultation.existence == Existence::There => symptom
            .adding("It finds the object, and reads no value that differs.")
            .hinted("Edit nothing on a guess. Look at the program, the cloud, and the provider's release notes."),
        _ => symptom,
    }
}

fn blames_output(symptom: &Verdict) -> bool {
    let mut inquiries = symptom.inquiries.iter();
    symptom.step.is_some() && inquiries.any(|it| matches!(it, Inquiry::Output { .. }))
}

/// Whether the cloud was read, and has the stored output at `path`, or is as empty there.
fn cloud_agrees(consultation: &Consultation, path: &PropertyPath) -> bool {
    let read = consultation
        .anew
        .as_ref()
        .filter(|_| consultation.is_read());
    let filled = |outputs: &Json| outputs.at(path).filter(|it| !it.is_empty()).cloned();
    read.is_some_and(|read| filled(&read.entry.outputs) == filled(&consultation.stored().outputs))
}

/// Whether the cloud was read, and has a value at `path` that is the stored output.
pub fn cloud_has_stored(consultation: &Consultation, path: &PropertyPath) -> bool {
    let stored = consultation.stored().outputs.at(path);
    stored.is_some_and(|it| !it.is_empty()) && cloud_agrees(consultation, path)
}

/// An earlier value from the history would only hide it.
fn of_drift(symptom: Verdict) -> Verdict {
    let verdict = if symptom.is_any(&[&codes::OUTPUT_DIFFERS, &codes::OUTPUT_LOST]) {
        let fact = "The program did not change, and the cloud has the stored value. The object has drifted, or the service rewrites the value.";
        Verdict::new(&codes::REAL_CHANGE, fact)
            .shown()
            .hinted(DRIFT)
    } else if symptom.support == Support::Unknown {
        symptom.clone().adding("The cloud has the stored value.")
    } else {
        let verdict = symptom.clone().adding("The cloud has the stored value.");
        verdict
            .shown()
            .hinted("Do not edit the state. Use the service's form in the program.")
    };
    let verdict = Verdict {
        inquiries: Vec::new(),
        ignorable: Vec::from_iter(symptom.path.clone()),
        ..verdict.cured_by([])
    };
    instead_of(symptom, verdict)
}

/// An earlier value from the history would hide a removal in the cloud.
fn of_unread(symptom: Verdict) -> Verdict {
    Verdict {
        inquiries: Vec::new(),
        ..symptom.adding("The provider reads no value for it now.")
    }
}

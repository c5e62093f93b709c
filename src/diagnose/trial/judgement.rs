//! The remarks on one entry of an edit, and how far that is proven.

use schemars::JsonSchema;
use serde::Serialize;

use crate::asking::anew::Existence;
use crate::asking::consult::Consultation;
use crate::asking::provider::DiffResult;
use crate::asking::trial::{EntryTrial, Standing};
use crate::check::cure::Proof;
use crate::diagnose::answers::sentences::{deed, of_diff, whereabouts};
use crate::facts::holdings::weakened_guards;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::secrets::mask::Mask;
use crate::state::urn::Urn;
use crate::words::at_most;

const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Remark {
    pub code: RemarkCode,
    pub urn: Urn,
    pub message: String,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RemarkCode {
    BreaksEntry,
    BringsReplacement,
    MissesObject,
    HidesDifference,
    WeakensGuard,
    BringsUpdate,
    ForgetsObject,
    NotAsked,
    StillDiffers,
    Unconfirmed,
}

impl RemarkCode {
    /// Whether the edit may not be written.
    pub fn is_harm(self) -> bool {
        self <= Self::MissesObject
    }

    pub fn is_warning(self) -> bool {
        self <= Self::NotAsked
    }
}

pub struct Judgement {
    pub proof: Proof,
    pub remarks: Vec<Remark>,
}

/// An entry that the edit changes or adds, with its provider's answers.
pub struct Edited<'a> {
    pub consultation: &'a Consultation,
    pub trial: &'a EntryTrial,
    pub is_repointed: bool,
}

impl Edited<'_> {
    pub fn judgement(&self) -> Judgement {
        let found = [self.of_diff(), self.of_object()].into_iter().flatten();
        let remarks: Vec<Remark> = found
            .chain(self.of_values())
            .map(|(code, message)| remark(code, &self.consultation.stored().urn, message))
            .collect();
        let has = |test: fn(RemarkCode) -> bool| remarks.iter().any(|it| test(it.code));
        let (diff, values) = (&self.trial.diff, &self.trial.values);
        let is_of_cloud = self.trial.is_refreshed
            && (!values.is_empty() || (self.is_repointed && self.consultation.faults.is_empty()))
            && values.iter().all(|(_, it)| *it == Standing::Confirmed);
        // A diff needs no login, so it says nothing of settings with which nothing can be read.
        let is_cut_off =
            self.is_repointed && matches!(self.consultation.existence, Existence::Unknown(_));
        let proof = if is_cut_off || has(|it| it <= RemarkCode::HidesDifference) {
            Proof::Planned
        } else if is_of_cloud && !diff.rejects() && !diff.replaces() {
            Proof::Cloud
        } else if *diff == DiffResult::Takes {
            Proof::Provider
        } else {
            Proof::Planned
        };
        Judgement { proof, remarks }
    }

    fn of_diff(&self) -> Option<(RemarkCode, String)> {
        let (after, taken) = (&self.trial.diff, DiffResult::Takes);
        let before = self.trial.diff_before.as_ref().unwrap_or(&taken);
        let new_key = after.keys().into_iter().find(|key| !before.names(key));
        let code = match after {
            DiffResult::Takes => return None,
            _ if before.rejects() => RemarkCode::StillDiffers,
            DiffResult::Rejects(_) => RemarkCode::BreaksEntry,
            _ if after.replaces() && !before.replaces() => RemarkCode::BringsReplacement,
            _ if new_key.is_some() || *before == taken => RemarkCode::BringsUpdate,
            _ => RemarkCode::StillDiffers,
        };
        let mut foreign = self.consultation.foreign_values.iter();
        let managed = foreign.find_map(|it| {
            let manager = it.manager.as_ref().filter(|_| after.names(&it.key))?;
            Some(format!(
                " That would take away what {} manages.",
                manager.name()
            ))
        });
        let message = match code {
            RemarkCode::BringsReplacement | RemarkCode::BringsUpdate => format!(
                "After the edit, the stored inputs no longer fit, and the provider would {}.",
                deed(after)
            ),
            _ => format!("After the edit: {}", of_diff(after)),
        };
        Some((code, message + &managed.unwrap_or_default()))
    }

    fn of_object(&self) -> Option<(RemarkCode, String)> {
        let existence = &self.consultation.existence;
        let (is_missed, said) = match existence {
            Existence::There if self.trial.is_refreshed || self.trial.diff.rejects() => {
                return None;
            }
            Existence::NotLookedFor => return None,
            Existence::There => (true, "A refresh of it does not find the object.".to_owned()),
            Existence::Echoed | Existence::Unknown(_) | Existence::Unproven => {
                (false, whereabouts(existence))
            }
            _ => (true, whereabouts(existence)),
        };
        Some(if is_missed && self.is_repointed {
            (RemarkCode::MissesObject, said)
        } else {
            (RemarkCode::Unconfirmed, said)
        })
    }

    /// A sentence with the first value that contradicts the edit, unless it is long.
    fn in_cloud(&self, tree: &Json) -> Option<String> {
        let mut values = self.trial.values.iter();
        let (path, _) = values.find(|(_, it)| *it == Standing::Contradicted)?;
        let place = PropertyPath::of(&["outputs", path.property()?.first()?.key()?]);
        let read = Json::object([("outputs", self.trial.refreshed.clone())]);
        let mut mask = Mask::default();
        mask.learn(tree);
        mask.learn(&read);
        let shown = mask
            .show(&place, read.at(&place))
            .unwrap_or("none".to_owned());
        (shown.len() <= LONGEST_VALUE).then(|| format!(" A refresh gives `{place}` as {shown}."))
    }

    fn of_values(&self) -> Vec<(RemarkCode, String)> {
        let tree = self.consultation.stored().tree();
        let places = |standing: Standing| {
            let those = self.trial.values.iter().filter(|(_, it)| *it == standing);
            listed(&tree, those.map(|(path, _)| path))
        };
        let hides = places(Standing::Hides).map(|places| {
            format!("The edit only hides a difference: the cloud still has the old value of {places}, and the edit changes nothing there.")
        });
        let contradicted = places(Standing::Contradicted).map(|places| {
            let held = self.in_cloud(&tree).unwrap_or_default();
format!("The edit hides a difference: the cloud has another value than the new {places}.{held}")
        });
        let unread = places(Standing::Unread).map(|places| {
            format!("No read of the cloud shows {places} to be right. If the object has another value, the edit hides that.")
        });
        let hidden = hides.into_iter().chain(contradicted);
        hidden
            .map(|it| (RemarkCode::HidesDifference, it))
            .chain(unread.map(|it| (RemarkCode::Unconfirmed, it)))
            .collect()
    }
}

/// Of an entry that the edit takes out of the state.
pub fn of_forgotten(consultation: &Consultation) -> Judgement {
    let (proof, code, message) = match &consultation.existence {
        Existence::Gone => {
            return Judgement {
                proof: Proof::Cloud,
                remarks: Vec::new(),
            };
        }
        Existence::There => (
            Proof::Planned,
            RemarkCode::ForgetsObject,
            "Its object still exists. It stays in the cloud with no owner, and if the program declares it, `up` creates it again.".to_owned(),
        ),
        other => (
            Proof::Planned,
            RemarkCode::Unconfirmed,
            format!("It is not shown to be gone. {}", whereabouts(other)),
        ),
    };
    Judgement {
        proof,
        remarks: vec![remark(code, &consultation.stored().urn, message)],
    }
}

/// A guard that the cloud has lost already is only recorded.
pub fn of_guards(
    urn: &Urn,
    before: &Json,
    after: &Json,
    trial: Option<&EntryTrial>,
) -> Option<Remark> {
    let mut weakened = weakened_guards(before, after);
    weakened.retain(|path| trial.and_then(|it| it.standing_of(path)) != Some(Standing::Confirmed));
    let message = format!(
        "The edit weakens a guard on its delete: {}. A delete goes by the stored value.",
        listed(after, weakened.iter())?
    );
    Some(remark(RemarkCode::WeakensGuard, urn, message))
}

pub fn remark(code: RemarkCode, urn: &Urn, message: String) -> Remark {
    Remark {
        code,
        urn: urn.clone(),
        message,
    }
}

/// A key inside a secret of `tree` is not named.
fn listed<'p>(tree: &Json, paths: impl Iterator<Item = &'p PropertyPath>) -> Option<String> {
    let mut names: Vec<String> = paths
        .map(|path| format!("`{}`", tree.public_part(path)))
        .collect();
    names.dedup();
    (!names.is_empty()).then(|| at_most(6, names).join(", "))
}

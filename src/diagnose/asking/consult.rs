//! One entry put to its provider: is it taken, is its object there, and which entry would be right?

use super::anew::{Existence, ObjectReader};
use super::informant::{Informant, ResourceEntry, Silence, Stance};
use super::merge::{
    as_secret_as, is_generated_secret, under_known_keys, without, without_bookkeeping,
    without_records,
};
use super::question::{ProviderCase, ProviderQuestion, foresee};
use super::search::{EditSearch, Filling, Judged};
use super::shape::ValueShape;
use super::successors::readable_successor;
use crate::check::cure::Proof;
use crate::facts::Facts;
use crate::json::{Difference, Json, differences};

/// How many other objects are looked for before a provider is taken to find none.
const MOST_WITNESSES: usize = 5;

pub struct Consultation {
    pub question: ProviderQuestion,
    /// Of the entry as it is stored.
    pub stance: Stance,
    pub existence: Existence,
    /// The entry as the cloud has it, or as the provider takes it.
    pub anew: Option<Judged>,
    /// What a preview would then do, where the program is known.
    pub foreseen: Option<Stance>,
    /// The provider's objections to the stored inputs, where no outputs satisfy it.
    pub objections: Vec<String>,
    /// The token under which the provider reads the entry, where it no longer has the stored one.
    pub successor: Option<String>,
}

pub fn consult(
    informant: &dyn Informant,
    question: &ProviderQuestion,
) -> Result<Consultation, Silence> {
    let stored = Judged::of(informant, question.entry.clone())?;
    let (mut existence, mut anew) = (Existence::NotLookedFor, None);
    let id_output = informant.plugin_facts().id_output(&stored.entry.token);
    let has_other_id = id_output
        .as_ref()
        .and_then(|key| stored.entry.outputs.get(key))
        .is_some_and(|id| id.as_str() != Some(&stored.entry.id));
    if stored.stance != Stance::Takes
        || question.is_read_anyway
        || question.lacks_an_output()
        || has_other_id
    {
        if stored.entry.has_no_cloud() {
            let typed = by_schema(informant, &stored, id_output.as_deref())?;
            anew = searched(informant, question, typed, question.filling())?;
        } else {
            (existence, anew) = ObjectReader {
                informant,
                question,
            }
            .read_anew()?;
        }
    }
    if matches!(
        existence,
        Existence::Echoed | Existence::NotFound | Existence::Unknown(_)
    ) {
        anew = converted(informant, question, &stored, &existence)?;
    }
    let anew = anew
        .map(|it| Judged::of(informant, as_stored(it.entry, &stored.entry)))
        .transpose()?;
    let best = anew.as_ref().unwrap_or(&stored);
    let objections = if best.stance.rejects() {
        informant
            .check(&best.entry, &without_bookkeeping(&best.entry.inputs))?
            .err()
    } else {
        None
    };
    let foreseen = question
        .declared
        .as_ref()
        .map(|declared| foresee(informant, &best.entry, declared))
        .transpose()?;
    Ok(Consultation {
        successor: if best.stance.rejects() {
            readable_successor(informant, &stored.entry)?
        } else {
            None
        },
        question: question.clone(),
        stance: stored.stance,
        existence,
        anew,
        foreseen: foreseen.flatten(),
        objections: objections.unwrap_or_default(),
    })
}

/// What can be put right without the cloud, where that holds the object and cannot be read.
fn converted(
    informant: &dyn Informant,
    question: &ProviderQuestion,
    stored: &Judged,
    existence: &Existence,
) -> Result<Option<Judged>, Silence> {
    let mut start = stored.entry.clone();
    if *existence != Existence::NotFound {
        start = ObjectReader {
            informant,
            question,
        }
        .with_id_output(start);
    }
    if stored.stance == Stance::Takes && start.outputs == stored.entry.outputs {
        return Ok(None);
    }
    let start = Judged::of(informant, start)?;
    match searched(informant, question, start.clone(), Filling::Never)? {
        // A large provider takes long over its schema, so that comes last.
        None if start.stance.rejects() => searched(
            informant,
            question,
            by_schema(informant, &start, None)?,
            Filling::Never,
        ),
        found => Ok(found),
    }
}

/// The entry with its outputs in the types of the provider's schema, unless the provider likes that less.
fn by_schema(
    informant: &dyn Informant,
    stored: &Judged,
    id_output: Option<&str>,
) -> Result<Judged, Silence> {
    let entry = &stored.entry;
    let Some(shape) = informant
        .schema()
        .and_then(|schema| ValueShape::of_outputs(schema, &entry.token))
    else {
        return Ok(stored.clone());
    };
    let mut outputs = shape.fit(&without_records(&entry.outputs));
    if let Some(key) = id_output.filter(|key| {
        matches!(shape.member(key), ValueShape::Text) && outputs.get(key).is_none_or(Json::is_empty)
    }) {
        outputs.insert(key, entry.id.as_str());
    }
    let typed = Judged::of(informant, entry.with_outputs(outputs))?;
    Ok(if stored.stance.is_better_than(&typed.stance) {
        stored.clone()
    } else {
        typed
    })
}

/// With no cloud to vouch for it, an edit counts only if the provider then has nothing left to do.
fn searched(
    informant: &dyn Informant,
    question: &ProviderQuestion,
    start: Judged,
    filling: Filling,
) -> Result<Option<Judged>, Silence> {
    let mut search = EditSearch::new(informant, &question.siblings, filling);
    let bare = Judged::of(
        informant,
        start
            .entry
            .with_outputs(without_records(&start.entry.outputs)),
    )?;
    let readable = search.until_readable(bare, &Json::default())?;
    Ok(Some(search.until_taken(readable)?).filter(|it| it.stance == Stance::Takes))
}

/// `entry` as it would be written: what is equal keeps its text, and what was secret stays so.
fn as_stored(entry: ResourceEntry, stored: &ResourceEntry) -> ResourceEntry {
    let earlier = under_known_keys(&stored.outputs, &entry.outputs);
    let mut outputs = without(&stored.outputs, |key| entry.outputs.get(key).is_none());
    for member in entry.outputs.members() {
        let (key, value) = (member.key.as_str(), &member.value);
        let old = stored.outputs.get(key);
        if old == Some(value) || (old.is_none() && value.is_null()) {
            continue;
        }
        let models = [earlier.get(key), stored.inputs.get(key)]
            .into_iter()
            .flatten();
        let value = models.fold(value.clone(), |value, model| as_secret_as(&value, model));
        outputs.insert(key, value);
    }
    ResourceEntry { outputs, ..entry }
}

/// "Not found" means "gone" once the provider has found another object of the stack.
pub fn confirm_absences(
    informant: &dyn Informant,
    case: &ProviderCase,
    consulted: &mut [Consultation],
) -> Result<(), Silence> {
    if consulted
        .iter()
        .all(|it| it.existence != Existence::NotFound)
    {
        return Ok(());
    }
    let mut finds_any = consulted.iter().any(|it| it.existence == Existence::There);
    let unread = consulted
        .iter()
        .filter(|it| it.existence == Existence::NotLookedFor)
        .map(|it| &it.question);
    for question in unread
        .chain(&case.witnesses)
        .filter(|it| !it.entry.has_no_cloud())
        .take(MOST_WITNESSES)
    {
        finds_any = finds_any
            || (ObjectReader {
                informant,
                question,
            })
            .is_found()?;
    }
    for consultation in consulted
        .iter_mut()
        .filter(|it| finds_any && it.existence == Existence::NotFound)
    {
        consultation.existence = Existence::Gone;
    }
    Ok(())
}

impl Consultation {
    pub fn stored(&self) -> &ResourceEntry {
        &self.question.entry
    }

    /// The entry that may be written: one that the provider can read, and would not replace.
    pub fn writable(&self) -> Option<&Judged> {
        self.anew
            .as_ref()
            .filter(|it| !it.stance.rejects() && !it.stance.replaces())
    }

    /// The same, if it puts something right.
    pub fn cure(&self) -> Option<&Judged> {
        let anew = self.writable()?;
        let is_idle_drift = self.stance != Stance::Takes
            && anew.stance == self.stance
            && self.faults_at_issue() == 0;
        (anew.stance.is_better_than(&self.stance) || (!self.faults().is_empty() && !is_idle_drift))
            .then_some(anew)
    }

    pub fn is_read(&self) -> bool {
        self.existence == Existence::There
    }

    pub fn proof(&self) -> Proof {
        if self.is_read() {
            Proof::Cloud
        } else {
            Proof::Provider
        }
    }

    fn faults_at_issue(&self) -> usize {
        let keys: Vec<&str> = self
            .stance
            .paths()
            .iter()
            .filter_map(|path| path.field())
            .collect();
        let faults = self.faults();
        faults
            .iter()
            .filter_map(|it| it.path.property()?.first()?.key())
            .filter(|key| keys.contains(key))
            .count()
    }

    /// Where the stored entry is not what was read, but for what changes in any cloud all the time.
    /// The properties that the provider names come first.
    pub fn faults(&self) -> Vec<Difference> {
        let Some(anew) = &self.anew else {
            return Vec::new();
        };
        let at_issue: Vec<&str> = self
            .stance
            .paths()
            .into_iter()
            .chain(anew.stance.paths())
            .filter_map(|path| path.field())
            .collect();
        let is_at_issue = |it: &Difference| {
            it.path
                .property()
                .and_then(|property| property.first()?.key())
                .is_some_and(|key| at_issue.contains(&key))
        };
        let mut found = differences(&self.stored().tree(), &anew.entry.tree());
        found.retain(|it| it.before != it.after && !is_noise(it));
        let all = found.clone();
        found.retain(|it| {
            is_at_issue(it)
                || is_wrong_by_itself(it, self.stored().facts())
                || all
                    .iter()
                    .any(|other| is_renaming(it, other) || is_renaming(other, it))
        });
        found.sort_by_key(|it| !is_at_issue(it));
        found
    }

    /// The outputs that are now their stored inputs, though nothing was read for them.
    pub fn filled_from_inputs(&self) -> Vec<&str> {
        let Some(anew) = self.anew.as_ref().filter(|_| self.stored().has_no_cloud()) else {
            return Vec::new();
        };
        let is_filled = |key: &str, input: &Json| {
            let old = self.stored().outputs.get(key).filter(|old| !old.is_empty());
            anew.entry.outputs.get(key) == Some(input)
                && old.is_some_and(|old| ValueShape::like(input).fit(old) != *input)
        };
        self.stored()
            .inputs
            .members()
            .iter()
            .filter(|it| is_filled(&it.key, &it.value))
            .map(|it| it.key.as_str())
            .collect()
    }

    pub fn generated_secrets(&self) -> Vec<&str> {
        let keys = self
            .stored()
            .outputs
            .members()
            .iter()
            .map(|member| member.key.as_str());
        keys.filter(|key| is_generated_secret(self.stored(), key))
            .collect()
    }
}

fn is_noise(difference: &Difference) -> bool {
    let is_blank = |value: &Option<Json>| value.as_ref().is_none_or(Json::is_empty);
    let mut keys = difference.path.iter().filter_map(|segment| segment.key());
    (is_blank(&difference.before) && is_blank(&difference.after))
        || keys.any(|key| key.starts_with("__"))
}

/// Whether one value only moves from a key to its neighbour.
pub fn is_renaming(gone: &Difference, new: &Difference) -> bool {
    let holder = |it: &Difference| {
        it.path
            .split_last()
            .filter(|(last, _)| last.key().is_some())
            .map(|(_, holder)| holder.to_vec())
    };
    gone.after.is_none()
        && new.before.is_none()
        && gone.before == new.after
        && holder(gone).is_some()
        && holder(gone) == holder(new)
}

/// Whether a healthy entry could not differ so. Servers change some values all the time, and other
/// resources fill an object's lists, counts and empty values, as a policy's attachment does.
fn is_wrong_by_itself(difference: &Difference, facts: Facts) -> bool {
    let is_unset = |value: &Json| value.is_empty() || value.as_number() == Some("0");
    let mut keys = difference.path.iter().filter_map(|segment| segment.key());
    let is_shared = keys.clone().any(|key| facts.changes_by_itself(key));
    let is_top = difference
        .path
        .property()
        .is_some_and(|property| property.len() == 1);
    let is_item = difference
        .path
        .last()
        .is_some_and(|last| last.key().is_none());
    let is_respelled = |one: &Json, other: &Json| {
        one.as_str()
            .zip(other.as_str())
            .is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
    };
    match (
        difference
            .before
            .as_ref()
            .filter(|before| !before.is_null()),
        &difference.after,
    ) {
        (None, Some(after)) if difference.before.is_some() && after.as_array().is_some() => false,
        // Providers write a missing value, `false` and `0` for one another.
        (None, Some(after)) if is_unset(after) || after.as_bool() == Some(false) => false,
        (None, _) | (_, None) if is_top => true,
        (None, Some(_)) => !is_shared && !is_item,
        (Some(before), Some(after))
            if !after.is_empty()
                && (before.json_type() != after.json_type() || is_respelled(before, after)) =>
        {
            true
        }
        (Some(before), Some(after)) => {
            !is_unset(before)
                && !after.is_empty()
                && !is_shared
                && !keys.any(|key| facts.is_server_owned(key))
        }
        (_, None) => false,
    }
}

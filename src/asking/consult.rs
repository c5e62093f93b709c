//! One entry put to its provider: is it taken, is its object there, and which entry would be right?

use super::anew::{Existence, ObjectReader};
use super::drift::{ForeignValue, set_aside};
use super::faults::{faults, is_other_value, top_key};
use super::merge::{
    as_secret_as, is_generated_secret, under_known_keys, with_stored_ciphertexts, without,
    without_bookkeeping, without_records,
};
use super::provider::{DiffResult, Provider, ResourceEntry, Silence};
use super::question::{ProviderQuestion, foresee};
use super::search::{EditSearch, Filling, Judged};
use super::shape::ValueShape;
use super::successors::readable_successor;
use crate::asking::account::{Account, Sighting};
use crate::check::cure::Proof;
use crate::facts::schema_version;
use crate::json::{Difference, Json};

pub struct Consultation {
    pub question: ProviderQuestion,
    /// Of the entry as it is stored.
    pub diff: DiffResult,
    pub existence: Existence,
    /// The entry with its faults put right: from the cloud, or as the provider takes it.
    pub anew: Option<Judged>,
    /// Where that is not the stored entry. The properties that the provider names come first.
    pub faults: Vec<Difference>,
    /// The outputs for which a refresh brought another value than it was sent.
    pub news: Vec<String>,
    pub foreign_values: Vec<ForeignValue>,
    /// Why `anew` may not be written, though the provider would take it.
    pub restraint: Option<Restraint>,
    /// What a preview would then do, where the program is known.
    pub foreseen: Option<DiffResult>,
    /// The provider's objections to the stored inputs, where no outputs satisfy it.
    pub objections: Vec<String>,
    /// The token under which the provider reads the entry, where it no longer has the stored one.
    pub successor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restraint {
    /// It has values that only this cloud speaks for, and only names speak for this cloud.
    OnlyNames,
    /// It has a foreign value, which `up` would take away.
    WouldUndo,
    /// `reread` has no preview, and would follow a stored input that the preview contradicts.
    PreviewDisagrees,
}

/// A consultation that cannot be used before it is known whose account was looked in.
pub struct Answer {
    consultation: Consultation,
    pub sighting: Sighting,
}

/// A preview can only hold a cure back. So `reread`, which has none, writes just what was offered.
pub fn consult(plugin: &dyn Provider, question: &ProviderQuestion) -> Result<Answer, Silence> {
    let trusting = Filling::FromInputs {
        doubted: Vec::new(),
    };
    let plain = examine(plugin, question, &trusting)?;
    let filling = question.filling();
    let Some(cure) = plain.consultation.cure().filter(|_| filling != trusting) else {
        return Ok(plain);
    };
    let mut wary = examine(plugin, question, &filling)?;
    let own = wary.consultation.cure();
    if own.is_none_or(|it| it.entry.outputs != cure.entry.outputs) {
        wary.consultation.restraint = Some(Restraint::PreviewDisagrees);
    }
    Ok(wary)
}

fn examine(
    plugin: &dyn Provider,
    question: &ProviderQuestion,
    filling: &Filling,
) -> Result<Answer, Silence> {
    let stored = Judged::of(plugin, question.entry.clone())?;
    let reader = ObjectReader::new(plugin, question);
    let look = match reader.confirm(&stored)? {
        Some(look) => look,
        None => reader.read_anew(filling)?,
    };
    let sighting = look.sighting(&stored.entry);
    let found = match look.existence {
        Existence::NotLookedFor => {
            let id_output = plugin.plugin_facts().id_output(&stored.entry.token);
            let typed = by_schema(plugin, &stored, id_output.as_deref())?;
            searched(plugin, question, typed, filling.clone())?
        }
        Existence::Echoed | Existence::NotFound | Existence::Unknown(_) => {
            converted(plugin, question, &stored, &look.existence)?
        }
        _ => look.entry,
    };
    let mut consultation = Consultation {
        question: question.clone(),
        diff: stored.diff.clone(),
        existence: look.existence,
        anew: None,
        faults: Vec::new(),
        news: look.news,
        foreign_values: Vec::new(),
        restraint: None,
        foreseen: None,
        objections: Vec::new(),
        successor: None,
    };
    if let Some(found) = found {
        consultation.take(plugin, &stored, found.entry)?;
    }
    let best = consultation.anew.as_ref().unwrap_or(&stored);
    if best.diff.rejects() {
        let checked = plugin.check(&best.entry, &without_bookkeeping(&best.entry.inputs))?;
        consultation.objections = checked.err().unwrap_or_default();
        consultation.successor = readable_successor(plugin, &stored.entry)?;
    }
    if let Some(declared) = &question.declared {
        consultation.foreseen = foresee(plugin, &best.entry, declared)?;
    }
    Ok(Answer {
        consultation,
        sighting,
    })
}

impl Answer {
    /// Whether anything in it hangs on the account.
    pub fn needs_account(&self) -> bool {
        let Consultation {
            existence, diff, ..
        } = &self.consultation;
        let is_quiet = self.consultation.faults.is_empty()
            && self.consultation.foreign_values.is_empty()
            && *diff == DiffResult::Takes;
        match existence {
            Existence::NotLookedFor => false,
            Existence::NotFound | Existence::Another(_) | Existence::Namesake(_) => true,
            _ => !is_quiet || self.consultation.question.is_named,
        }
    }

    /// What the answer is worth, if its provider looks in `account`.
    pub fn within(self, account: Account) -> Consultation {
        let mut it = self.consultation;
        if it.existence == Existence::NotLookedFor {
            return it;
        }
        if account.is_suspect() {
            if it.is_read() {
                it.existence = Existence::Unproven;
            }
            (it.anew, it.faults, it.foreign_values) = (None, Vec::new(), Vec::new());
        } else if account == Account::Same && it.existence == Existence::NotFound {
            it.existence = Existence::Gone;
        } else if account != Account::Same && it.is_read() && it.rests_on_the_cloud() {
            it.restraint = it.restraint.or(Some(Restraint::OnlyNames));
        }
        it
    }
}

/// `stored` with the values of `read` at its `faults` alone. All else that a read returns differs from one to the next.
fn with_least_change(
    plugin: &dyn Provider,
    stored: &Judged,
    read: Judged,
    faults: &[Difference],
) -> Result<Judged, Silence> {
    if faults.is_empty() && !read.diff.is_better_than(&stored.diff) {
        return Ok(stored.clone());
    }
    // Values that are left in an older form would miss their migration.
    if schema_version::of(&stored.entry.tree()) != schema_version::of(&read.entry.tree()) {
        return Ok(read);
    }
    let keys: Vec<&str> = faults.iter().filter_map(top_key).collect();
    let is_gone = |key: &str| keys.contains(&key) && read.entry.outputs.get(key).is_none();
    let mut outputs = without(&without_records(&stored.entry.outputs), is_gone);
    for member in read.entry.outputs.members() {
        if keys.contains(&member.key.as_str()) {
            outputs.insert(&member.key, member.value.clone());
        }
    }
    let least = Judged::of(plugin, read.entry.with_outputs(outputs))?;
    Ok(if read.diff.is_better_than(&least.diff) {
        read
    } else {
        least
    })
}

/// What can be put right without the cloud, where that holds the object and cannot be read.
fn converted(
    plugin: &dyn Provider,
    question: &ProviderQuestion,
    stored: &Judged,
    existence: &Existence,
) -> Result<Option<Judged>, Silence> {
    let mut start = stored.entry.clone();
    if *existence != Existence::NotFound {
        start = ObjectReader::new(plugin, question).with_id_output(start);
    }
    if stored.diff == DiffResult::Takes && start.outputs == stored.entry.outputs {
        return Ok(None);
    }
    let start = Judged::of(plugin, start)?;
    match searched(plugin, question, start.clone(), Filling::Never)? {
        // A large provider takes long over its schema, so that comes last.
        None if start.diff.rejects() => searched(
            plugin,
            question,
            by_schema(plugin, &start, None)?,
            Filling::Never,
        ),
        found => Ok(found),
    }
}

/// The entry with its outputs in the types of the provider's schema, unless the provider likes that less.
fn by_schema(
    plugin: &dyn Provider,
    stored: &Judged,
    id_output: Option<&str>,
) -> Result<Judged, Silence> {
    let entry = &stored.entry;
    let Some(shape) = plugin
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
    let typed = Judged::of(plugin, entry.with_outputs(outputs))?;
    Ok(if stored.diff.is_better_than(&typed.diff) {
        stored.clone()
    } else {
        typed
    })
}

/// With no cloud to vouch for it, an edit counts only if the provider then has nothing left to do.
fn searched(
    plugin: &dyn Provider,
    question: &ProviderQuestion,
    start: Judged,
    filling: Filling,
) -> Result<Option<Judged>, Silence> {
    let mut search = EditSearch::new(plugin, &question.siblings, filling);
    let bare = Judged::of(
        plugin,
        start
            .entry
            .with_outputs(without_records(&start.entry.outputs)),
    )?;
    let readable = search.until_readable(bare, &Json::default())?;
    Ok(Some(search.until_taken(readable)?).filter(|it| it.diff == DiffResult::Takes))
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
        outputs.insert(key, with_stored_ciphertexts(value, stored));
    }
    ResourceEntry { outputs, ..entry }
}

impl Consultation {
    /// Takes from `found` what puts the entry right.
    fn take(
        &mut self,
        plugin: &dyn Provider,
        stored: &Judged,
        found: ResourceEntry,
    ) -> Result<(), Silence> {
        let found = as_stored(found, &stored.entry);
        if found.tree().same(&stored.entry.tree()) && stored.diff == DiffResult::Takes {
            self.anew = Some(stored.clone());
            return Ok(());
        }
        let mut read = Judged::of(plugin, found)?;
        if self.is_read() {
            (read, self.foreign_values) = set_aside(plugin, &self.question, stored, read)?;
        }
        let is_in_the_way = |it: &ForeignValue| !it.is_recorded && read.diff.names(&it.key);
        if self.foreign_values.iter().any(is_in_the_way) {
            self.restraint = Some(Restraint::WouldUndo);
        }
        self.faults = faults(&self.question, stored, &read);
        self.anew = Some(with_least_change(plugin, stored, read, &self.faults)?);
        Ok(())
    }

    /// Whether `anew` has a value that the entry's own inputs do not bear out.
    fn rests_on_the_cloud(&self) -> bool {
        let is_stale = |it: &Difference| {
            is_other_value(it)
                && top_key(it).is_some_and(|key| self.is_news(key) && !self.diff.names(key))
                && !self.follows_input(it)
        };
        let is_drift = |anew: &Judged| anew.diff.keys().iter().any(|key| self.is_news(key));
        self.faults.iter().any(is_stale) || self.anew.as_ref().is_some_and(is_drift)
    }

    fn follows_input(&self, fault: &Difference) -> bool {
        let input = fault
            .path
            .property()
            .and_then(|it| self.stored().inputs.at(it));
        input == fault.after.as_ref()
    }

    pub fn is_news(&self, key: &str) -> bool {
        self.news.iter().any(|it| it == key)
    }

    pub fn stored(&self) -> &ResourceEntry {
        &self.question.entry
    }

    /// The entry that puts something right: one that the provider can read, and would not replace.
    pub fn correction(&self) -> Option<&Judged> {
        let anew = self.anew.as_ref();
        let anew = anew.filter(|it| !it.diff.rejects() && !it.diff.replaces())?;
        let is_at_issue = |it: &Difference| top_key(it).is_some_and(|key| self.diff.names(key));
        let is_idle_drift = self.diff != DiffResult::Takes
            && anew.diff == self.diff
            && !self.faults.iter().any(is_at_issue);
        (anew.diff.is_better_than(&self.diff) || (!self.faults.is_empty() && !is_idle_drift))
            .then_some(anew)
    }

    /// The same, if it may be written.
    pub fn cure(&self) -> Option<&Judged> {
        self.correction().filter(|_| self.restraint.is_none())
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

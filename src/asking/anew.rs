//! Reading an object anew.
//!
//! An import by id needs no stored output, so no fault is in its way. It shows that the object is there,
//! whose it is, and which shapes its values have. The values themselves come from a `refresh`.

use super::merge::{
    OLD_INPUTS, completed, is_generated_secret, overlaid, under_known_keys, without,
    without_records,
};
use super::provider::{DiffResult, Provider, ReadManner, Reading, ResourceEntry, Silence};
use super::question::ProviderQuestion;
use super::refresh::{Refreshed, refresh_from_own};
use super::search::{EditSearch, Filling, Judged};
use super::shape::ValueShape;
use crate::asking::account::{Seen, Sighting};
use crate::facts::Facts;
use crate::facts::marks::{Marks, compare_marks, has_random_id, unique_output};
use crate::facts::naming::{contradicted_name, names_in};
use crate::json::Json;

/// What is known of the object behind an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Existence {
    NotLookedFor,
    There,
    /// The provider only gave back what it was sent.
    Echoed,
    /// The provider says that it is not there, which other credentials would make it say too.
    NotFound,
    /// The same, and the provider finds another that is the stack's very own.
    Gone,
    /// Something has its name, in an account that may be another.
    Unproven,
    /// What has its name has another value for this mark.
    Namesake(String),
    /// Its id leads to an object that has another value for this input, which names it.
    Another(String),
    /// The text is a sentence.
    Unknown(String),
}

/// What an import found: the object under the entry's id, or under another that the entry records.
enum Imported {
    Object(Box<ResourceEntry>),
    Nothing(Existence),
}

/// What came of reading an object.
pub struct Look {
    pub existence: Existence,
    /// The entry with the cloud's outputs, if they can be had.
    pub entry: Option<Judged>,
    /// The outputs for which a refresh brought another value than it was sent.
    pub news: Vec<String>,
    /// It has a mark or an id that no namesake could have.
    is_itself: bool,
}

impl Look {
    fn in_vain(existence: Existence) -> Self {
        Self {
            existence,
            entry: None,
            news: Vec::new(),
            is_itself: false,
        }
    }

    fn at(read: Judged, sent: &ResourceEntry) -> Self {
        Self {
            news: news(&read.entry, sent),
            entry: Some(read),
            ..Self::in_vain(Existence::There)
        }
    }

    pub fn sighting(&self, entry: &ResourceEntry) -> Sighting {
        let seen = match self.existence {
            Existence::There if self.is_itself => Seen::Itself,
            Existence::There | Existence::Unproven => Seen::ByName,
            Existence::Namesake(_) => Seen::Namesake,
            Existence::NotFound | Existence::Gone | Existence::Another(_) => Seen::Missing,
            Existence::NotLookedFor | Existence::Echoed | Existence::Unknown(_) => Seen::Unread,
        };
        Sighting {
            seen,
            is_regional: entry.facts().is_regional(&entry.token),
        }
    }
}

pub struct ObjectReader<'a> {
    plugin: &'a dyn Provider,
    question: &'a ProviderQuestion,
}

impl<'a> ObjectReader<'a> {
    pub fn new(plugin: &'a dyn Provider, question: &'a ProviderQuestion) -> Self {
        Self { plugin, question }
    }

    pub fn read_anew(&self, filling: &Filling) -> Result<Look, Silence> {
        if self.question.entry.has_no_cloud() {
            return Ok(Look::in_vain(Existence::NotLookedFor));
        }
        let mut search = EditSearch::new(self.plugin, &self.question.siblings, filling.clone());
        let mut look = match self.import()? {
            Imported::Object(object) => self.after_import(&object, &mut search)?,
            Imported::Nothing(miss @ (Existence::Another(_) | Existence::Namesake(_))) => {
                Look::in_vain(miss)
            }
            Imported::Nothing(miss) => self.without_import(miss, &mut search)?,
        };
        if let Some(first) = look.entry.take() {
            look.entry = Some(self.filled_in(first, &mut search)?);
        }
        Ok(look)
    }

    /// One refresh, which is sent none of the plain values that the cloud computes. If it brings them all back, and
    /// no news, the entry is sound and needs no import. Most entries are so.
    pub fn confirm(&self, stored: &Judged) -> Result<Option<Look>, Silence> {
        let (entry, id_output) = (&stored.entry, self.id_output());
        let is_probe = |key: &str| {
            let is_own = entry.inputs.get(key).is_some()
                || key.starts_with("__")
                || key == "id"
                || Some(key) == id_output.as_deref();
            let is_plain = |it: &Json| {
                it.as_str().is_some() || it.as_bool().is_some() || it.as_number().is_some()
            };
            !is_own
                && entry
                    .outputs
                    .get(key)
                    .is_some_and(|it| is_plain(it) && !it.holds_secret())
        };
        let keys = || entry.outputs.members().iter().map(|it| it.key.as_str());
        if stored.diff != DiffResult::Takes || entry.has_no_cloud() || !keys().any(is_probe) {
            return Ok(None);
        }
        let bare = entry.with_outputs(without(&without_records(&entry.outputs), is_probe));
        let Reading::Found { id, outputs, .. } = self.plugin.read(&bare, ReadManner::Refresh)?
        else {
            return Ok(None);
        };
        let is_same = |key: &str| {
            let [was, is] =
                [&entry.outputs, &outputs].map(|it| it.get(key).filter(|it| !it.is_empty()));
            let is_unset =
                was.is_some_and(|it| it.as_bool() == Some(false) || it.as_number() == Some("0"));
            key.starts_with("__") || was == is || (is.is_none() && is_unset)
        };
        let has_read =
            keys().any(|key| is_probe(key) && outputs.get(key).is_some_and(|it| !it.is_empty()));
        let all_keys = || keys().chain(outputs.members().iter().map(|it| it.key.as_str()));
        let tree = entry.tree();
        let is_sound = has_read
            && id == entry.id
            && all_keys().all(is_same)
            && contradicted_name(&tree, &tree).is_none();
        let probes = entry.with_outputs(without(&outputs, |key| !is_probe(key)));
        Ok(is_sound.then(|| Look {
            is_itself: compare_marks(&tree, &probes.tree()) == Marks::Agree || has_random_id(&tree),
            ..Look::at(stored.clone(), entry)
        }))
    }

    fn after_import(
        &self,
        object: &ResourceEntry,
        search: &mut EditSearch<'_>,
    ) -> Result<Look, Silence> {
        let stored = &self.question.entry;
        let seed = Judged::of(self.plugin, seeded(object, stored))?;
        let seed = search.until_readable(seed, &object.outputs)?.entry;
        let own = in_shapes_of(object, stored);
        let is_importers = |key: &&str| {
            !Facts::is_bookkeeping(key)
                && *key != "id"
                && Some(*key) != self.id_output().as_deref()
                && object.outputs.get(key).is_some_and(|it| !it.is_null())
                && seed.outputs.get(key) != own.get(key)
        };
        let keys = seed.outputs.members().iter().map(|it| it.key.as_str());
        let keys: Vec<String> = keys.filter(is_importers).map(str::to_owned).collect();
        let refreshed = refresh_from_own(self.plugin, &seed, &own, &keys)?;
        let is_itself = compare_marks(&stored.tree(), &object.tree()) == Marks::Agree
            || has_random_id(&object.tree());
        Ok(match self.judged(&refreshed)? {
            Ok(read) => Look {
                is_itself,
                ..Look::at(read, &refreshed.sent)
            },
            Err(Existence::Unknown(why)) => Look::in_vain(Existence::Unknown(why)),
            Err(_) => Look::in_vain(Existence::Unknown(
                "An import finds the object, and a refresh does not.".to_owned(),
            )),
        })
    }

    /// For a type that has no importer, and for an import that fails with `miss`.
    fn without_import(
        &self,
        miss: Existence,
        search: &mut EditSearch<'_>,
    ) -> Result<Look, Silence> {
        let stored = &self.question.entry;
        let seed = self.with_id_output(stored.with_outputs(without_records(&stored.outputs)));
        let seed = search.until_readable(Judged::of(self.plugin, seed)?, &Json::default())?;
        let first = self.refreshed(&seed.entry)?;
        // A refresh that only echoes would have found it by any outputs.
        let has_missed = first.is_err();
        let (read, sent) = match first {
            Ok(read) if read.diff == DiffResult::Takes || seed.diff == DiffResult::Takes => {
                (read, seed)
            }
            // The refresh went by outputs that are in doubt, so it is tried by the inputs too.
            first => {
                let filled = search.until_taken(seed.clone())?;
                let second = if filled.diff == seed.diff {
                    None
                } else {
                    self.refreshed(&filled.entry)?.ok()
                };
                match (second, first) {
                    (Some(read), _) => (read, filled),
                    (None, Ok(read)) => (read, seed),
                    (None, Err(existence)) => {
                        let existence = after_two_misses(miss, existence, &seed.diff);
                        return Ok(Look::in_vain(existence));
                    }
                }
            }
        };
        let look = Look::at(read.clone(), &sent.entry);
        if let Some(key) = contradicted_name(&stored.tree(), &read.entry.tree())
            && read.entry.outputs.get(&key) != sent.entry.outputs.get(&key)
        {
            return Ok(Look::in_vain(Existence::Another(key)));
        }
        if let Marks::Differ(key) = compare_marks(&stored.tree(), &read.entry.tree()) {
            return Ok(Look::in_vain(Existence::Namesake(key)));
        }
        if look.news.is_empty() && !has_missed && !self.refills(&sent.entry)? {
            return Ok(Look::in_vain(Existence::Echoed));
        }
        Ok(look)
    }

    /// What still differs may be a value that the cloud does not hold. If it does, the refresh puts it back.
    fn filled_in(&self, first: Judged, search: &mut EditSearch<'_>) -> Result<Judged, Silence> {
        if first.diff == DiffResult::Takes {
            return Ok(first);
        }
        let filled = search.until_taken(first.clone())?;
        if filled.diff == first.diff {
            return Ok(first);
        }
        let second = self.refreshed(&filled.entry)?.ok();
        Ok(second
            .filter(|it| it.diff.is_better_than(&first.diff))
            .unwrap_or(first))
    }

    fn id_output(&self) -> Option<String> {
        self.plugin
            .plugin_facts()
            .id_output(&self.question.entry.token)
    }

    /// The general bridge refreshes by an output, and finds nothing without it.
    pub fn with_id_output(&self, entry: ResourceEntry) -> ResourceEntry {
        let is_lost = |key: &String| {
            entry
                .outputs
                .get(key)
                .and_then(Json::as_str)
                .is_none_or(|id| id.is_empty() || id.eq_ignore_ascii_case(&entry.id))
        };
        match self.id_output().filter(is_lost) {
            Some(key) if !entry.facts().is_constant_id(&entry.id) => {
                entry.with_output(&key, entry.id.as_str().into())
            }
            _ => entry,
        }
    }

    /// Tells a refresh that reads from one that only echoes: it brings back an output that is left out.
    fn refills(&self, entry: &ResourceEntry) -> Result<bool, Silence> {
        let is_computed = |key: &str| {
            entry.inputs.get(key).is_none()
                && !key.starts_with("__")
                && key != "id"
                && Some(key) != self.id_output().as_deref()
        };
        // A grant has nothing but its inputs, and is not looked up by its list of privileges.
        let is_list = |key: &str| {
            entry
                .outputs
                .get(key)
                .is_some_and(|it| !it.items().is_empty())
        };
        for is_probe in [&is_computed as &dyn Fn(&str) -> bool, &is_list] {
            let bare = entry.with_outputs(without(&entry.outputs, is_probe));
            let is_back = |key: &str, value: &Json| {
                is_probe(key) && !value.is_empty() && (value.as_str().is_some() || is_list(key))
            };
            if let Reading::Found { outputs, .. } = self.plugin.read(&bare, ReadManner::Refresh)?
                && outputs
                    .members()
                    .iter()
                    .any(|it| is_back(&it.key, &it.value))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn import(&self) -> Result<Imported, Silence> {
        let stored = &self.question.entry;
        let mut first_miss = None;
        let recorded = self.ids();
        let tree = stored.tree();
        let names = names_in(&tree)
            .into_iter()
            .map(|(_, name)| name.to_owned())
            .filter(|name| !recorded.contains(name));
        for (id, is_guess) in recorded
            .iter()
            .map(|id| (id.clone(), false))
            .chain(names.map(|name| (name, true)))
        {
            let miss = match self.plugin.read(
                &ResourceEntry {
                    id: id.clone(),
                    ..stored.clone()
                },
                ReadManner::Import,
            )? {
                Reading::Found { outputs, .. } if is_blank(&outputs, &id) => Existence::Echoed,
                Reading::Found {
                    id: found, outputs, ..
                } => {
                    let id = if found.eq_ignore_ascii_case(&id) {
                        found
                    } else {
                        id
                    };
                    let object = ResourceEntry {
                        id,
                        outputs,
                        ..stored.clone()
                    };
                    match objection(stored, &object, is_guess) {
                        None => return Ok(Imported::Object(Box::new(object))),
                        Some(_) if is_guess => continue,
                        Some(miss) => miss,
                    }
                }
                Reading::Absent { warning } => absence(warning),
                Reading::Failed(words) => failure(&words),
            };
            first_miss.get_or_insert(miss);
        }
        Ok(Imported::Nothing(first_miss.unwrap_or(Existence::NotFound)))
    }

    /// The entry's id, and then what its outputs record as that.
    fn ids(&self) -> Vec<String> {
        let stored = &self.question.entry;
        let keys = self.id_output().into_iter().chain(["id".to_owned()]);
        let recorded = keys.filter_map(|key| {
            Some(
                stored
                    .outputs
                    .get(&key)
                    .filter(|it| !it.holds_secret())?
                    .as_str()?
                    .to_owned(),
            )
        });
        let mut ids = vec![stored.id.clone()];
        for id in recorded.chain(stored.facts().id_from_outputs(&stored.outputs)) {
            if !id.is_empty() && !ids.contains(&id) {
                ids.push(id);
            }
        }
        ids
    }

    /// `sent` after a refresh; or what the refresh said in place of that.
    fn refreshed(&self, sent: &ResourceEntry) -> Result<Result<Judged, Existence>, Silence> {
        self.judged(&Refreshed {
            reading: self.plugin.read(sent, ReadManner::Refresh)?,
            sent: sent.clone(),
        })
    }

    fn judged(&self, refreshed: &Refreshed) -> Result<Result<Judged, Existence>, Silence> {
        let sent = &refreshed.sent;
        let outputs = match &refreshed.reading {
            Reading::Found { outputs, .. } => completed(outputs, sent),
            Reading::Absent { warning } => return Ok(Err(absence(warning.clone()))),
            Reading::Failed(words) => return Ok(Err(failure(words))),
        };
        let mut entry = with_generated_secrets(sent.with_outputs(outputs), &self.question.entry);
        let judged = Judged::of(self.plugin, entry.clone())?;
        let DiffResult::Changes { replacing, .. } = &judged.diff else {
            return Ok(Ok(judged));
        };
        // What forces a replacement cannot have left the object, so the provider only fails to read it back.
        for key in replacing.iter().filter_map(|path| path.field()) {
            if let (Some(read), Some(before)) = (entry.outputs.get(key), sent.outputs.get(key)) {
                entry.outputs.insert(key, overlaid(read, before));
            }
        }
        let kept = Judged::of(self.plugin, entry)?;
        Ok(Ok(if kept.diff.is_better_than(&judged.diff) {
            kept
        } else {
            judged
        }))
    }
}

fn absence(warning: Option<String>) -> Existence {
    warning.map_or(Existence::NotFound, |words| {
        Existence::Unknown(format!(
            "The provider did not find it, and warned: “{words}”"
        ))
    })
}

fn failure(words: &str) -> Existence {
    Existence::Unknown(format!("When the provider was to read it, {words}"))
}

/// Whether a read returned nothing but the id that it was given.
pub fn is_blank(outputs: &Json, id: &str) -> bool {
    outputs.members().iter().all(|member| {
        member.key.starts_with("__")
            || member.value.is_empty()
            || member.key == "id" && member.value.as_str() == Some(id)
    })
}

/// What speaks against `object` being that of `stored`. One that was found by a guess needs a mark for it.
fn objection(stored: &ResourceEntry, object: &ResourceEntry, is_guess: bool) -> Option<Existence> {
    let (stored, object) = (stored.tree(), object.tree());
    if let Some(key) = contradicted_name(&stored, &object) {
        return Some(Existence::Another(key));
    }
    match compare_marks(&stored, &object) {
        Marks::Differ(key) => Some(Existence::Namesake(key)),
        _ if is_guess && unique_output(&stored).and(unique_output(&object)).is_none() => {
            Some(Existence::NotFound)
        }
        Marks::Agree | Marks::Silent => None,
    }
}

/// The stored outputs under the keys of `object`, each converted to the type that it has there.
fn in_shapes_of(object: &ResourceEntry, stored: &ResourceEntry) -> Json {
    let own = under_known_keys(&stored.outputs, &object.outputs);
    let fitted = own.members().iter().map(|member| {
        let model = object.outputs.get(&member.key);
        let value = match model.filter(|_| !member.key.starts_with("__")) {
            Some(model) => ValueShape::like(model).fit(&member.value),
            None => member.value.clone(),
        };
        (member.key.as_str(), value)
    });
    Json::object(fitted)
}

/// The imported object, with the stored outputs in its gaps.
fn seeded(object: &ResourceEntry, stored: &ResourceEntry) -> ResourceEntry {
    let facts = stored.facts();
    let cloud = without(&without_records(&object.outputs), |key| {
        facts.is_invented_by_read(key) || key == OLD_INPUTS
    });
    let kept = under_known_keys(&without(&stored.outputs, Facts::is_bookkeeping), &cloud);
    let mut outputs = overlaid(&cloud, &kept);
    for member in kept
        .members()
        .iter()
        .filter(|member| member.value.any(|part| part.signature().is_some()))
    {
        outputs.insert(&member.key, member.value.clone());
    }
    with_generated_secrets(object.with_outputs(outputs), stored)
}

/// `entry` with the generated secrets of `stored`, whatever was read in their place.
fn with_generated_secrets(mut entry: ResourceEntry, stored: &ResourceEntry) -> ResourceEntry {
    for member in stored
        .outputs
        .members()
        .iter()
        .filter(|member| is_generated_secret(stored, &member.key))
    {
        if let Some(read) = entry.outputs.get(&member.key) {
            entry
                .outputs
                .insert(&member.key, ValueShape::like(read).fit(&member.value));
        }
    }
    entry
}

/// A refresh goes by the stored outputs, so where those are in doubt, its "not there" is too.
fn after_two_misses(of_import: Existence, of_refresh: Existence, diff: &DiffResult) -> Existence {
    match (of_import, of_refresh) {
        (Existence::Echoed, Existence::NotFound) if *diff != DiffResult::Takes => Existence::Echoed,
        (Existence::Echoed, of_refresh) => of_refresh,
        (Existence::NotFound, of_refresh) if !diff.rejects() => of_refresh,
        (Existence::Unknown(_), Existence::NotFound) if *diff == DiffResult::Takes => {
            Existence::NotFound
        }
        (of_import, _) => of_import,
    }
}

/// The outputs for which a refresh returned another value than it was sent.
fn news(read: &ResourceEntry, sent: &ResourceEntry) -> Vec<String> {
    let is_news = |key: &str, value: &Json| {
        let before = sent.outputs.get(key).filter(|it| !it.is_empty());
        let after = Some(value).filter(|it| !it.is_empty());
        !key.starts_with("__") && key != "id" && before != after
    };
    let members = read.outputs.members().iter();
    members
        .filter(|member| is_news(&member.key, &member.value))
        .map(|member| member.key.clone())
        .collect()
}

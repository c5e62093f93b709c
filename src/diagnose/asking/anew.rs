//! Reading an object anew.
//!
//! An import by id needs no stored output, so no fault is in its way; but it knows nothing of the
//! values that the cloud does not hold. So the stored outputs fill its gaps, and a refresh of that
//! has the last word: the provider itself then says which values are the cloud's.

use super::informant::{Informant, ReadManner, Reading, ResourceEntry, Silence, Stance};
use super::merge::{
    completed, is_generated_secret, overlaid, under_known_keys, without, without_records,
};
use super::question::ProviderQuestion;
use super::search::{EditSearch, Judged};
use super::shape::ValueShape;
use crate::facts::Facts;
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
    /// The same, and the provider finds other objects of the stack.
    Gone,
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

pub struct ObjectReader<'a> {
    pub informant: &'a dyn Informant,
    pub question: &'a ProviderQuestion,
}

impl ObjectReader<'_> {
    /// The entry with the cloud's outputs, if they can be had.
    pub fn read_anew(&self) -> Result<(Existence, Option<Judged>), Silence> {
        let stored = &self.question.entry;
        let (imported, miss) = match self.import()? {
            Imported::Object(object) => (Some(*object), Existence::There),
            Imported::Nothing(miss @ Existence::Another(_)) => return Ok((miss, None)),
            Imported::Nothing(miss) => (None, miss),
        };
        let mut search = EditSearch::new(
            self.informant,
            &self.question.siblings,
            self.question.filling(),
        );
        let (seed, sound) = match &imported {
            Some(object) => (seeded(object, stored), object.outputs.clone()),
            None => (
                self.with_id_output(stored.with_outputs(without_records(&stored.outputs))),
                Json::default(),
            ),
        };
        let seed = search.until_readable(Judged::of(self.informant, seed)?, &sound)?;
        let first = match (self.refreshed(&seed)?, &imported) {
            (Ok(refreshed), _) => refreshed,
            (Err(_), Some(_)) => return Ok((Existence::There, Some(seed))),
            (Err(existence), None) => {
                // The refresh went by outputs that are in doubt. If it finds the object by the inputs, it does read.
                let filled = search.until_taken(seed.clone())?;
                let found = if filled.stance == seed.stance {
                    None
                } else {
                    self.refreshed(&filled)?.ok()
                };
                return Ok(match found {
                    Some(found) => (Existence::There, Some(found)),
                    None => (after_two_misses(miss, existence, &seed.stance), None),
                });
            }
        };
        if imported.is_none() {
            if let Some(key) = contradicted_name(&stored.tree(), &first.entry.tree())
                && first.entry.outputs.get(&key) != seed.entry.outputs.get(&key)
            {
                return Ok((Existence::Another(key), None));
            }

            if !has_news(&first.entry, &seed.entry) && !self.refills(&seed.entry)? {
                return Ok((Existence::Echoed, None));
            }
        }
        Ok((Existence::There, Some(self.filled_in(first, &mut search)?)))
    }

    /// What still differs may be a value that the cloud does not hold. If it does, the refresh puts it back.
    fn filled_in(&self, first: Judged, search: &mut EditSearch<'_>) -> Result<Judged, Silence> {
        if first.stance == Stance::Takes {
            return Ok(first);
        }
        let filled = search.until_taken(first.clone())?;
        if filled.stance == first.stance {
            return Ok(first);
        }
        let second = self.refreshed(&filled)?.ok();
        Ok(second
            .filter(|it| it.stance.is_better_than(&first.stance))
            .unwrap_or(first))
    }

    /// Whether the provider finds the object by its id alone.
    pub fn is_found(&self) -> Result<bool, Silence> {
        Ok(matches!(self.import()?, Imported::Object(_)))
    }

    /// Whether it finds this very object, and not another account's of the same name. `None` if it cannot read it.
    pub fn finds_the_same(&self) -> Result<Option<bool>, Silence> {
        Ok(match self.import()? {
            Imported::Object(object) => {
                Some(same_mark(&self.question.entry, &object) != Some(false))
            }
            Imported::Nothing(Existence::NotFound | Existence::Another(_)) => Some(false),
            Imported::Nothing(_) => None,
        })
    }

    fn id_output(&self) -> Option<String> {
        self.informant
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
        let is_probe = |key: &str| {
            entry.inputs.get(key).is_none()
                && !key.starts_with("__")
                && key != "id"
                && Some(key) != self.id_output().as_deref()
        };
        let bare = entry.with_outputs(without(&entry.outputs, is_probe));
        let Reading::Found { outputs, .. } = self.informant.read(&bare, ReadManner::Refresh)?
        else {
            return Ok(false);
        };
        Ok(outputs.members().iter().any(|member| {
            is_probe(&member.key) && member.value.as_str().is_some_and(|text| !text.is_empty())
        }))
    }

    fn import(&self) -> Result<Imported, Silence> {
        let stored = &self.question.entry;
        let mut first_miss = None;
        let mut doubted = None;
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
            let miss = match self.informant.read(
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
                    match contradicted_name(&stored.tree(), &object.tree()) {
                        Some(key) => Existence::Another(key),
                        None if same_mark(stored, &object).unwrap_or(!is_guess) => {
                            return Ok(Imported::Object(Box::new(object)));
                        }
                        // The stored mark may be the fault; but under another id, nothing else speaks for the object.
                        None => {
                            doubted = doubted
                                .or((object.id.eq_ignore_ascii_case(&stored.id)).then_some(object));
                            continue;
                        }
                    }
                }
                Reading::Absent { warning } => absence(warning),
                Reading::Failed(words) => failure(&words),
            };
            first_miss.get_or_insert(miss);
        }
        Ok(doubted.map_or_else(
            || Imported::Nothing(first_miss.unwrap_or(Existence::NotFound)),
            |object| Imported::Object(Box::new(object)),
        ))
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
    fn refreshed(&self, sent: &Judged) -> Result<Result<Judged, Existence>, Silence> {
        let outputs = match self.informant.read(&sent.entry, ReadManner::Refresh)? {
            Reading::Found { outputs, .. } => completed(&outputs, &sent.entry),
            Reading::Absent { warning } => return Ok(Err(absence(warning))),
            Reading::Failed(words) => return Ok(Err(failure(&words))),
        };
        let mut entry =
            with_generated_secrets(sent.entry.with_outputs(outputs), &self.question.entry);
        let judged = Judged::of(self.informant, entry.clone())?;
        let Stance::Changes { replacing, .. } = &judged.stance else {
            return Ok(Ok(judged));
        };
        // What forces a replacement cannot have left the object, so the provider only fails to read it back.
        for key in replacing.iter().filter_map(|path| path.field()) {
            if let (Some(read), Some(before)) =
                (entry.outputs.get(key), sent.entry.outputs.get(key))
            {
                entry.outputs.insert(key, overlaid(read, before));
            }
        }
        let kept = Judged::of(self.informant, entry)?;
        Ok(Ok(if kept.stance.is_better_than(&judged.stance) {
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

/// Whether an output that no two objects share, such as an ARN, is the same; `None` if there is none to compare.
pub fn same_mark(stored: &ResourceEntry, object: &ResourceEntry) -> Option<bool> {
    stored.facts().unique_outputs().find_map(|path| {
        let [own, found] = [stored, object].map(|entry| {
            entry
                .outputs
                .at(&path)
                .and_then(Json::as_str)
                .filter(|text| !text.is_empty())
        });
        Some(own?.eq_ignore_ascii_case(found?))
    })
}

/// The imported object, with the stored outputs in its gaps.
fn seeded(object: &ResourceEntry, stored: &ResourceEntry) -> ResourceEntry {
    let facts = stored.facts();
    let cloud = without(&without_records(&object.outputs), |key| {
        facts.is_invented_by_read(key)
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
fn after_two_misses(of_import: Existence, of_refresh: Existence, stance: &Stance) -> Existence {
    match (of_import, of_refresh) {
        (Existence::Echoed, Existence::NotFound) if *stance != Stance::Takes => Existence::Echoed,
        (Existence::Echoed, of_refresh) => of_refresh,
        (Existence::NotFound, of_refresh) if !stance.rejects() => of_refresh,
        (Existence::Unknown(_), Existence::NotFound) if *stance == Stance::Takes => {
            Existence::NotFound
        }
        (of_import, _) => of_import,
    }
}

/// Whether a refresh returned a value that it was not sent.
fn has_news(read: &ResourceEntry, sent: &ResourceEntry) -> bool {
    let is_news = |key: &str, value: &Json| {
        !key.starts_with("__")
            && key != "id"
            && !value.is_empty()
            && sent.outputs.get(key) != Some(value)
    };
    read.outputs
        .members()
        .iter()
        .any(|member| is_news(&member.key, &member.value))
}

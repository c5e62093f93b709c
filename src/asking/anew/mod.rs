//! Reading an object anew.
//!
//! An import by id needs no stored output, so no fault is in its way. It shows that the object is there,
//! whose it is, and which shapes its values have. The values themselves come from a `refresh`.
//! `import` finds the object, `seed` makes what that refresh is sent, and `existence` is what is known after both.

mod existence;
mod import;
mod seed;

pub use self::existence::Existence;
pub use self::import::is_blank;

use self::existence::{absence, after_two_misses, failure};
use self::import::{Imported, import};
use self::seed::{in_shapes_of, seeded, with_generated_secrets};
use super::merge::{completed, overlaid, without, without_records};
use super::provider::{DiffResult, Provider, ReadManner, Reading, ResourceEntry, Silence};
use super::question::ProviderQuestion;
use super::refresh::{Refreshed, refresh_from_own};
use super::search::{EditSearch, Filling, Judged};
use crate::asking::account::{Seen, Sighting};
use crate::facts::Facts;
use crate::facts::marks::{Marks, compare_marks, has_random_id};
use crate::facts::naming::contradicted_name;
use crate::json::Json;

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
        let mut look = match import(self.plugin, &self.question.entry)? {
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

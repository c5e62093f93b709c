//! Reading the object that a lead names, and holding it against the program's inputs.

use super::completion::with_what_the_cloud_lacks;
use super::leads::{Lead, Trust};
use super::reading::LeadReader;
use crate::adoption::result::FoundBy;
use crate::adoption::wanted::Wanted;
use crate::asking::anew::is_blank;
use crate::asking::merge::{OLD_INPUTS, as_secret_as, without, without_records};
use crate::asking::provider::{DiffResult, Provider, Reading, ResourceEntry, Silence};
use crate::asking::search::Judged;
use crate::facts::marks::{Marks, compare_marks};
use crate::facts::naming::{contradicted_name, is_part_of};
use crate::facts::role::Role;
use crate::json::path::PropertyPath;
use crate::json::special::UNKNOWN;
use crate::json::{Form, Json};

/// What a lead came to. Each text is a sentence.
pub enum Examined {
    Proven(Box<ProvenObject>),
    /// Nothing speaks against it, and too little for it.
    Possible(String),
    /// It is there, and is not this resource's.
    Unfit {
        id: String,
        why: String,
        /// Its outputs, if some inputs are not known yet, and may be all that speaks against it.
        glimpse: Option<Json>,
    },
    NotThere,
    Unread(String),
}

pub struct ProvenObject {
    pub entry: ResourceEntry,
    pub found_by: FoundBy,
    /// The inputs that `up` would update.
    pub updates: Vec<String>,
    /// Why it is not ready.
    pub init_errors: Vec<String>,
}

pub struct LeadExaminer<'a> {
    pub plugin: &'a dyn Provider,
    pub wanted: &'a Wanted,
    /// The program's other new resources of its type.
    pub rivals: &'a [Wanted],
    /// Its entry in the stack's history.
    pub earlier: Option<&'a ResourceEntry>,
}

impl LeadExaminer<'_> {
    pub fn examine(&self, lead: &Lead) -> Result<Examined, Silence> {
        let asked = self.wanted.entry(&lead.id);
        let (id, cloud, init_errors) = match self.reader().read(lead)? {
            Reading::Found { outputs, .. } if is_blank(&outputs, &lead.id) => {
                return Ok(Examined::Unread(
                    "The provider reads nothing of it from the cloud.".to_owned(),
                ));
            }
            Reading::Found {
                id,
                outputs,
                init_errors,
            } => (id, without_records(&outputs), init_errors),
            Reading::Absent { warning: None } => return Ok(Examined::NotThere),
            Reading::Absent {
                warning: Some(words),
            } => {
                return Ok(Examined::Unread(format!(
                    "The provider did not find it, and warned: “{words}”"
                )));
            }
            Reading::Failed(words) => {
                return Ok(Examined::Unread(format!(
                    "When the provider was to read it, {words}"
                )));
            }
        };
        let inputs = inputs_for(self.wanted, &cloud);
        let object = ResourceEntry {
            id,
            outputs: with_old_inputs_of(&inputs, cloud),
            inputs,
            ..asked
        };
        self.weigh(lead, &object, init_errors)
    }

    fn weigh(
        &self,
        lead: &Lead,
        object: &ResourceEntry,
        init_errors: Vec<String>,
    ) -> Result<Examined, Silence> {
        let id = object.id.clone();
        if let Some(why) = self.contradiction(lead, object) {
            return Ok(Examined::Unfit {
                id,
                why,
                glimpse: None,
            });
        }
        let Judged { entry, diff } =
            with_what_the_cloud_lacks(self.plugin, self.wanted, object.clone())?;
        let diff = if self.wanted.gaps().is_empty() {
            diff
        } else {
            self.plugin
                .diff(&entry, &self.with_unknowns(&entry.inputs))?
        };
        if let Some(why) = self.objection(lead, &diff) {
            let glimpse = self
                .wanted
                .has_unknown_input()
                .then(|| object.outputs.clone());
            return Ok(Examined::Unfit { id, why, glimpse });
        }
        if diff != DiffResult::Takes
            && let Some(rival) = self.better_owner(&entry)?
        {
            let why = format!(
                "It has the inputs of {}, and not its own. The ids may be swapped.",
                rival.urn.label()
            );
            return Ok(Examined::Unfit {
                id,
                why,
                glimpse: None,
            });
        }
        if !self.is_enough(lead, object, &diff)? {
            return Ok(Examined::Possible(id));
        }
        let mut updates: Vec<String> = diff
            .paths()
            .iter()
            .filter_map(|path| path.field())
            .map(str::to_owned)
            .collect();
        updates.dedup();
        Ok(Examined::Proven(Box::new(ProvenObject {
            entry: with_secrets(entry, self.wanted),
            found_by: lead.found_by,
            updates,
            init_errors,
        })))
    }

    fn reader(&self) -> LeadReader<'_> {
        LeadReader {
            plugin: self.plugin,
            wanted: self.wanted,
        }
    }

    /// What shows without a diff that this is another object.
    fn contradiction(&self, lead: &Lead, object: &ResourceEntry) -> Option<String> {
        if let Some(key) = contradicted_name(&object.tree(), &object.tree()) {
            return Some(format!("It has another `{key}` than the program gives it."));
        }
        if let Some(own) = self.wanted.made_up_name()
            && let Some(name) = object
                .outputs
                .at(&PropertyPath::parse(&own.key))
                .and_then(Json::as_str)
            && !own.fits(name)
            && let Some(rival) = self
                .rivals
                .iter()
                .find(|rival| rival.made_up_name().is_some_and(|it| it.fits(name)))
        {
            return Some(format!(
                "Its name was made for {}. The ids may be swapped.",
                rival.urn.label()
            ));
        }
        let is_another = |earlier: &&ResourceEntry| {
            earlier.id == object.id
                && matches!(
                    compare_marks(&earlier.tree(), &object.tree()),
                    Marks::Differ(_)
                )
        };
        self.earlier.filter(|earlier| lead.found_by != FoundBy::Map && is_another(earlier)).map(|_| {
            "It has the name of the object that the stack once had, and is another. The credentials may be another account's.".to_owned()
        })
    }

    /// A provider answers for the worst that an unknown input may turn out to be.
    fn with_unknowns(&self, stored: &Json) -> Json {
        let mut inputs = with_cloud_name(self.wanted, self.wanted.inputs(), stored);
        for gap in self.wanted.gaps() {
            if let Some(value) = inputs.at_mut(&gap) {
                *value = UNKNOWN.into();
            }
        }
        inputs
    }

    fn is_gap(&self, path: &PropertyPath) -> bool {
        self.wanted
            .gaps()
            .iter()
            .any(|gap| gap.starts_with(path) || path.starts_with(gap))
    }

    fn objection(&self, lead: &Lead, diff: &DiffResult) -> Option<String> {
        let replacing = match diff {
            DiffResult::Takes => return None,
            DiffResult::Rejects(words) => {
                return Some(format!(
                    "When the provider was to compare it with the inputs, {words}"
                ));
            }
            DiffResult::Changes { replacing, .. } => replacing,
        };
        let asked = self.wanted.texts("replaceOnChanges");
        let is_asked = |path: &&PropertyPath| {
            asked
                .iter()
                .any(|it| it == "*" || PropertyPath::parse(it).field() == path.field())
        };
        if let Some(path) = replacing
            .iter()
            .chain(diff.paths().into_iter().filter(is_asked))
            .next()
        {
            let key = path.field().unwrap_or_default();
            return Some(match (self.is_gap(path), self.wanted.has_hidden_input()) {
                (true, true) => format!(
                    "The preview hides its `{key}`, for which `up` could replace it. `--run-preview` sees secrets."
                ),
                (true, false) => format!(
                    "Its `{key}` comes from a resource that is made anew, so `up` would replace it."
                ),
                (false, _) => format!("It has another `{key}`, so `up` would replace it."),
            });
        }
        let identifies = |path: &&PropertyPath| match self.wanted.role_at(path) {
            Role::Names => true,
            Role::Places | Role::MayPlace => lead.trust != Trust::Exact,
            Role::Setting => false,
        };
        let path = diff.paths().into_iter().find(identifies)?;
        Some(format!(
            "It has another `{}` than the program gives it.",
            path.field().unwrap_or_default()
        ))
    }

    /// A resource that the object would suit with no change.
    fn better_owner(&self, entry: &ResourceEntry) -> Result<Option<&Wanted>, Silence> {
        let is_named_for_it = |rival: &Wanted| {
            let name = |key: &str| {
                entry
                    .outputs
                    .at(&PropertyPath::parse(key))
                    .and_then(Json::as_str)
            };
            rival
                .made_up_name()
                .is_none_or(|it| name(&it.key).is_some_and(|name| it.fits(name)))
        };
        for rival in self
            .rivals
            .iter()
            .filter(|rival| rival.gaps().is_empty() && is_named_for_it(rival))
        {
            let as_its = ResourceEntry {
                inputs: inputs_for(rival, &entry.outputs),
                ..entry.clone()
            };
            if Judged::of(self.plugin, as_its)?.diff == DiffResult::Takes {
                return Ok(Some(rival));
            }
        }
        Ok(None)
    }

    /// A provider that only gives back its inputs would confirm any name.
    fn is_enough(
        &self,
        lead: &Lead,
        object: &ResourceEntry,
        diff: &DiffResult,
    ) -> Result<bool, Silence> {
        let is_confirmed = |(key, name): &(String, &str)| {
            let read = object
                .outputs
                .at(&PropertyPath::parse(key))
                .and_then(Json::as_str);
            read.is_some_and(|read| is_part_of(name, read))
        };
        let is_the_clouds = |key: &str, value: &Json| {
            !key.starts_with("__")
                && !value.is_empty()
                && object.inputs.get(key) != Some(value)
                && value.as_str() != Some(&object.id)
        };
        let is_nameless = self.wanted.made_up_name().is_some();
        let has_its_name = !is_nameless
            && self.wanted.names().iter().any(is_confirmed)
            && object
                .outputs
                .members()
                .iter()
                .any(|it| is_the_clouds(&it.key, &it.value));
        let is_equal = *diff == DiffResult::Takes;
        Ok(match lead.trust {
            Trust::Exact => true,
            Trust::Loose | Trust::ByInputs => is_equal,
            Trust::Guess => has_its_name,
            Trust::Formed => {
                has_its_name || (is_equal && !is_nameless && self.reader().tells_apart(&lead.id)?)
            }
        })
    }
}

/// The inputs to store. What the preview does not tell is the cloud's until the next `up`, and may well be a secret.
fn inputs_for(wanted: &Wanted, cloud: &Json) -> Json {
    let mut inputs = with_cloud_name(wanted, wanted.inputs(), cloud);
    let mut unread = Vec::new();
    for gap in wanted.gaps() {
        match (
            inputs.at_mut(&gap),
            cloud.at(&gap).filter(|value| !value.is_empty()),
        ) {
            (Some(place), Some(value)) if value.as_secret().is_some() => *place = value.clone(),
            (Some(place), Some(value)) => *place = Json::secret(value.clone(), Form::Best),
            _ => unread.push(gap),
        }
    }
    inputs.remove_all(&unread);
    inputs
}

/// An importer takes the whole object for its old inputs, and the next update would remove what the program lacks.
fn with_old_inputs_of(inputs: &Json, mut outputs: Json) -> Json {
    if let Some(old) = outputs.get(OLD_INPUTS) {
        let own = without(old, |key| inputs.get(key).is_none());
        outputs.insert(OLD_INPUTS, Json::secret(own, Form::Best));
    }
    outputs
}

/// A provider keeps the made-up name that it finds in the stored inputs.
fn with_cloud_name(wanted: &Wanted, mut inputs: Json, named: &Json) -> Json {
    if let Some(path) = wanted.made_up_name().map(|it| PropertyPath::parse(&it.key))
        && let Some((place, name)) = inputs
            .at_mut(&path)
            .zip(named.at(&path).filter(|name| !name.is_empty()))
    {
        *place = name.clone();
    }
    inputs
}

/// As the engine does, an output is a secret where its input is, or where the program asks.
pub fn with_secrets(mut entry: ResourceEntry, wanted: &Wanted) -> ResourceEntry {
    let asked = wanted.texts("additionalSecretOutputs");
    for output in entry.outputs.clone().members() {
        let mut value = entry
            .inputs
            .get(&output.key)
            .map_or(output.value.clone(), |input| {
                as_secret_as(&output.value, input)
            });
        if asked.contains(&output.key) && value.as_secret().is_none() {
            value = Json::secret(value, Form::Best);
        }
        entry.outputs.insert(&output.key, value);
    }
    entry
}

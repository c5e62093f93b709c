//! One resource as a preview would put it to a provider, and what that would do with it.

use crate::asking::provider::{DiffResult, Provider, ResourceEntry, Silence};
use crate::asking::question::sent_inputs;
use crate::check::codes;
use crate::facts::errors::Family;
use crate::json::Json;
use crate::json::path::PropertyPath;

#[derive(Clone, Debug)]
pub struct Proposal {
    pub entry: ResourceEntry,
    /// What the program gives, as far as the entry tells.
    pub sent: Json,
    /// Its `replaceOnChanges`.
    replace_on: Vec<String>,
    /// What today's version objects to in `sent` as well. The last `up` passed, so these come of a
    /// check that changed the inputs on their way into the state.
    excused: Vec<String>,
}

/// The order is from the mildest.
#[derive(Clone, Debug, PartialEq)]
pub enum Impact {
    Same,
    Update(Vec<PropertyPath>),
    Replace(Vec<PropertyPath>),
    /// With the end of a sentence about the provider.
    Unreadable(String),
    InputsRejected(Vec<String>),
    TypeUnknown,
}

impl Proposal {
    /// `stored` is the whole resource of `entry`.
    pub fn of(entry: ResourceEntry, stored: &Json) -> Self {
        let options = stored.list("replaceOnChanges").iter();
        Self {
            sent: sent_inputs(&entry, stored).unwrap_or_else(|| entry.inputs.clone()),
            replace_on: options
                .filter_map(Json::as_str)
                .map(str::to_owned)
                .collect(),
            excused: Vec::new(),
            entry,
        }
    }

    pub fn sending(&self, sent: Json) -> Self {
        Self {
            sent,
            ..self.clone()
        }
    }

    pub fn stored_as(&self, entry: ResourceEntry) -> Self {
        Self {
            entry,
            ..self.clone()
        }
    }

    pub fn excusing(&self, excused: Vec<String>) -> Self {
        Self {
            excused,
            ..self.clone()
        }
    }

    /// With `ignoreChanges`, for which the engine sends the stored inputs.
    pub fn ignoring(&self, keys: &[String]) -> Self {
        let mut ignoring = self.clone();
        for key in keys {
            if let Some(stored) = self.entry.inputs.get(key) {
                ignoring.sent.insert(key, stored.clone());
            }
            ignoring.entry.ignored.push(key.clone());
        }
        ignoring
    }

    pub fn effect(&self, plugin: &dyn Provider) -> Result<Impact, Silence> {
        let news = match plugin.check(&self.entry, &self.sent)? {
            Ok(checked) => checked,
            Err(objections) if objections.iter().any(|it| is_of_unknown_type(it)) => {
                return Ok(Impact::TypeUnknown);
            }
            Err(mut objections) => {
                objections.retain(|it| !self.excused.contains(it));
                if !objections.is_empty() {
                    return Ok(Impact::InputsRejected(objections));
                }
                self.entry.inputs.clone()
            }
        };
        Ok(match plugin.diff(&self.entry, &news)? {
            DiffResult::Takes => Impact::Same,
            DiffResult::Rejects(words) if is_of_unknown_type(&words) => Impact::TypeUnknown,
            DiffResult::Rejects(words) => Impact::Unreadable(words),
            DiffResult::Changes {
                mut replacing,
                updating,
            } => {
                let forced = updating.iter().filter(|path| self.is_replaced_on(path));
                replacing.extend(forced.cloned());
                if !replacing.is_empty() {
                    Impact::Replace(replacing)
                } else if self.entry.urn.is_provider() {
                    // A provider's own update is only the record of its version.
                    Impact::Same
                } else {
                    Impact::Update(updating)
                }
            }
        })
    }

    fn is_replaced_on(&self, path: &PropertyPath) -> bool {
        self.replace_on.iter().any(|option| {
            let option = PropertyPath::parse(option);
            option.len() <= path.len()
                && option
                    .iter()
                    .zip(path.iter())
                    .all(|(wanted, own)| wanted == own || wanted.key() == Some("*"))
        })
    }

    /// Whether `effect` leaves every stored value as it is.
    pub fn is_harmless(&self, effect: &Impact) -> bool {
        let is_new = |path: &PropertyPath| self.entry.outputs.at(path).is_none_or(Json::is_empty);
        match effect {
            Impact::Same => true,
            Impact::Update(paths) => !paths.is_empty() && paths.iter().all(is_new),
            _ => false,
        }
    }
}

impl Impact {
    /// Whether it stands in the way of an upgrade.
    pub fn is_obstacle(&self) -> bool {
        !matches!(self, Self::Same | Self::Update(_))
    }

    /// The top-level keys that would change. Those below may be inside a secret.
    pub fn keys(&self) -> Vec<String> {
        let (Self::Update(paths) | Self::Replace(paths)) = self else {
            return Vec::new();
        };
        let fields = paths.iter().filter_map(|path| path.field());
        let mut keys: Vec<String> = fields.map(str::to_owned).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    pub fn is_milder_than(&self, other: &Self) -> bool {
        self.weight() < other.weight()
    }

    fn weight(&self) -> (u8, usize) {
        match self {
            Self::Same => (0, 0),
            Self::Update(paths) => (1, paths.len()),
            Self::Replace(_) => (2, 0),
            Self::Unreadable(_) => (3, 0),
            Self::InputsRejected(_) => (4, 0),
            Self::TypeUnknown => (5, 0),
        }
    }
}

fn is_of_unknown_type(words: &str) -> bool {
    Family::of(words).is_some_and(|family| family.code == codes::TYPE_REMOVED.name)
}

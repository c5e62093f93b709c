//! What can be asked of a provider. None of it changes anything.

use crate::facts::Facts;
use crate::facts::finding_aids::AllowedLookup;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub trait Provider: Sync {
    /// The facts of the plugin, which may serve many packages.
    fn plugin_facts(&self) -> Facts;
    /// `news` with its defaults filled in, or its objections to them.
    fn check(
        &self,
        entry: &ResourceEntry,
        news: &Json,
    ) -> Result<Result<Json, Vec<String>>, Silence>;
    /// What it would do to bring the entry to the inputs `news`.
    fn diff(&self, entry: &ResourceEntry, news: &Json) -> Result<DiffResult, Silence>;
    fn read(&self, entry: &ResourceEntry, manner: ReadManner) -> Result<Reading, Silence>;
    /// The function's answer; or its failure, as the end of a sentence about the provider.
    fn look_up(&self, lookup: &AllowedLookup) -> Result<Result<Json, String>, Silence>;

    /// Every object of the type; `None` if it cannot list them all.
    fn list(&self, token: &str) -> Result<Option<Vec<ListedObject>>, Silence>;

    /// Its package's schema, which may take a minute.
    fn schema(&self) -> Option<&Json>;
}

/// The provider answers no more. It knows why.
#[derive(Clone, Copy, Debug)]
pub struct Silence;

/// The property in which a dynamic resource has its code.
pub const CODE: &str = "__provider";

/// A resource as its provider sees it.
#[derive(Clone, Debug)]
pub struct ResourceEntry {
    pub urn: Urn,
    pub token: String,
    pub id: String,
    pub inputs: Json,
    pub outputs: Json,
    /// Its `ignoreChanges`.
    pub ignored: Vec<String>,
}

impl ResourceEntry {
    /// `tree` is `resource` opened. `None` if one of its secrets stays closed.
    pub fn of(resource: &Resource, tree: &Json) -> Option<Self> {
        let properties = |field: &str| {
            tree.get(field)
                .filter(|it| !it.is_null())
                .cloned()
                .unwrap_or_else(|| Json::object([]))
        };
        let (inputs, outputs) = (properties("inputs"), properties("outputs"));
        if [&inputs, &outputs]
            .iter()
            .any(|it| it.any(|part| part.revealed().is_err()))
        {
            return None;
        }
        Some(Self {
            urn: resource.urn.clone(),
            token: resource.type_token.clone(),
            id: resource.id.clone(),
            inputs,
            outputs,
            ignored: tree
                .list("ignoreChanges")
                .iter()
                .filter_map(Json::as_str)
                .map(str::to_owned)
                .collect(),
        })
    }

    pub fn facts(&self) -> Facts {
        Facts::of_type(&self.token)
    }

    /// Whether no read can tell what its outputs should be.
    pub fn has_no_cloud(&self) -> bool {
        self.facts().has_no_cloud() || self.facts().reads_nothing_back()
    }

    pub fn with_outputs(&self, outputs: Json) -> Self {
        Self {
            outputs,
            ..self.clone()
        }
    }

    pub fn with_output(&self, key: &str, value: Json) -> Self {
        let mut changed = self.clone();
        changed.outputs.insert(key, value);
        changed
    }

    /// As a state would hold it.
    pub fn tree(&self) -> Json {
        Json::object([
            ("urn", self.urn.as_str().into()),
            ("type", self.token.as_str().into()),
            ("id", self.id.as_str().into()),
            ("inputs", self.inputs.clone()),
            ("outputs", self.outputs.clone()),
        ])
    }
}

/// What a provider makes of an entry.
#[derive(Clone, Debug, PartialEq)]
pub enum DiffResult {
    /// It would do nothing.
    Takes,
    /// Both lists may be empty, where it names no property.
    Changes {
        replacing: Vec<PropertyPath>,
        updating: Vec<PropertyPath>,
    },
    /// It cannot read the entry. The text ends a sentence about the provider.
    Rejects(String),
}

impl DiffResult {
    pub fn paths(&self) -> Vec<&PropertyPath> {
        match self {
            Self::Changes {
                replacing,
                updating,
            } => replacing.iter().chain(updating).collect(),
            _ => Vec::new(),
        }
    }

    /// The top-level keys of its paths, each once.
    pub fn keys(&self) -> Vec<String> {
        let mut keys: Vec<String> = Vec::new();
        for key in self.paths().iter().filter_map(|path| path.field()) {
            if !keys.iter().any(|it| it == key) {
                keys.push(key.to_owned());
            }
        }
        keys
    }

    pub fn names(&self, key: &str) -> bool {
        self.paths().iter().any(|path| path.field() == Some(key))
    }

    pub fn replaces(&self) -> bool {
        matches!(self, Self::Changes { replacing, .. } if !replacing.is_empty())
    }

    pub fn replaces_for(&self, path: &PropertyPath) -> bool {
        matches!(self, Self::Changes { replacing, .. } if replacing.contains(path))
    }

    pub fn rejects(&self) -> bool {
        matches!(self, Self::Rejects(_))
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        self.distance() < other.distance()
    }

    fn distance(&self) -> (usize, usize) {
        match self {
            Self::Takes => (0, 0),
            Self::Changes {
                replacing,
                updating,
            } => (replacing.len(), updating.len() + 1),
            Self::Rejects(_) => (usize::MAX, 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadManner {
    /// By the id alone, so that no stored output can be in the way. It makes up the values that no cloud holds.
    Import,
    /// From the entry's outputs. Those that the cloud does not hold come back as they went.
    Refresh,
}

#[derive(Clone, Debug)]
pub enum Reading {
    Found {
        id: String,
        outputs: Json,
        /// Why the object is not ready.
        init_errors: Vec<String>,
    },
    /// A provider that cannot look may answer so too, and warn.
    Absent { warning: Option<String> },
    /// The text ends a sentence about the provider.
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct ListedObject {
    pub id: String,
    /// Empty where the provider gives none.
    pub name: String,
}

//! One side of a possible pair: a resource as the state has it, or as the program now declares it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use crate::facts::Facts;
use crate::facts::naming::has_random_suffix;
use crate::facts::role::Role;
use crate::facts::role::Roles;
use crate::json::special::{MASK, UNKNOWN};
use crate::json::{Json, Kind};
use crate::state::urn::{ProviderRef, Urn};
use crate::words::non_empty;

/// How the preview shows a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It is deleted, or created.
    Alone,
    /// Its URN stays, and is updated or replaced. In a swap or a shift, that URN passes to another resource.
    InPlace,
    /// A preview that stopped early does not mention it.
    Unmentioned,
}

pub struct Candidate {
    pub urn: Urn,
    pub tree: Json,
    pub presence: Presence,
    pub is_component: bool,
    pub inputs: BTreeMap<String, ComparedInput>,
    /// What two resources must share to be one.
    pub kind: String,
}

pub struct ComparedInput {
    pub role: Role,
    /// `None` while any part of the value is unknown.
    pub digest: Option<Digest>,
    /// The value, if it is one string.
    pub text: Option<String>,
    /// Its keys, if it is an object. They are known also where their values are not.
    pub keys: Option<BTreeSet<String>>,
    /// Pulumi made the name up from the resource's own, so another is no sign of another object.
    pub is_made_up: bool,
    /// The provider filled it in.
    pub is_default: bool,
    /// The resources that the value comes from.
    pub sources: Vec<Urn>,
    /// The digest without the made-up names of its sources, if it holds any.
    pub shape: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Digest {
    pub exact: u64,
    /// With the resource's own name left out, as it stands in a `Name` tag.
    nameless: u64,
}

impl Candidate {
    pub fn new(urn: &Urn, tree: &Json, presence: Presence) -> Self {
        let has_inputs = tree.get("inputs").is_some_and(|inputs| !inputs.is_empty());
        let is_component = tree
            .get("custom")
            .and_then(Json::as_bool)
            .map_or(!has_inputs && tree.text("id").is_empty(), |custom| !custom);
        let mut candidate = Self {
            urn: urn.clone(),
            tree: tree.clone(),
            presence,
            is_component,
            inputs: BTreeMap::new(),
            kind: Facts::of_type(urn.type_token()).family(urn.type_token()),
        };
        let roles = Roles::of(urn.type_token());
        for (key, value) in roles.keyed_inputs(tree) {
            let role = if !urn.is_provider() {
                roles.role(&key)
            } else if candidate.facts().points_provider(&key) {
                Role::Places
            } else {
                Role::Setting
            };
            candidate.add(&key, role, value);
        }
        candidate
    }

    fn add(&mut self, key: &str, role: Role, value: &Json) {
        let top = key.split('.').next().unwrap_or(key);
        let recorded = self
            .tree
            .get("propertyDependencies")
            .filter(|all| !all.is_empty());
        let sources = recorded.map_or(self.tree.list("dependencies"), |all| {
            all.get(top).map_or(&[], Json::items)
        });
        let is_unknown = value.any(|part| part.as_str() == Some(UNKNOWN));
        let input = ComparedInput {
            role,
            digest: (!is_unknown).then(|| Digest {
                exact: digest(value, &Blanks::None),
                nameless: digest(value, &Blanks::Whole(self.urn.name())),
            }),
            text: value
                .as_str()
                .filter(|_| value.as_secret().is_none())
                .map(str::to_owned),
            keys: value
                .as_object()
                .filter(|_| value.as_secret().is_none())
                .map(|object| {
                    let keys = object.entries().map(|(key, _)| key.to_owned());
                    keys.filter(|key| !Facts::is_list_of_defaults(key))
                        .collect()
                }),
            is_made_up: role != Role::Setting && self.is_made_up(key, value, role),
            is_default: Facts::is_default(self.settings(), key),
            sources: sources
                .iter()
                .filter_map(Json::as_str)
                .map(Urn::new)
                .collect(),
            shape: None,
        };
        self.inputs.insert(key.to_owned(), input);
    }

    fn is_made_up(&self, key: &str, value: &Json, role: Role) -> bool {
        let is_marked = Facts::is_default(self.settings(), key)
            || self.facts().has_auto_name_mark(self.settings());
        let is_random = |name: &str| has_random_suffix(name, self.urn.name());
        (is_marked && role == Role::Names) || value.as_str().is_some_and(is_random)
    }

    pub fn facts(&self) -> Facts {
        Facts::of_type(self.urn.type_token())
    }

    /// Its `inputs`, whole.
    pub fn settings(&self) -> &Json {
        static NONE: LazyLock<Json> = LazyLock::new(Json::default);
        self.tree.get("inputs").unwrap_or(&NONE)
    }

    /// Its kind with all that the program says of which object it is; `None` while part of that is unknown.
    pub fn signature(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        (&self.kind, self.provider()).hash(&mut hasher);
        for (key, input) in self
            .inputs
            .iter()
            .filter(|(_, it)| it.role != Role::Setting && !it.is_made_up)
        {
            (key, input.digest?.exact).hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    /// Its kind with all its inputs but a made-up name; `None` while one is unknown.
    pub fn inputs_digest(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.kind.hash(&mut hasher);
        for (key, input) in self.inputs.iter().filter(|(_, it)| !it.is_made_up) {
            (key, input.digest?.exact).hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    pub fn is_auto_named(&self) -> bool {
        self.made_up_names().next().is_some()
    }

    pub fn made_up_names(&self) -> impl Iterator<Item = &str> {
        // A made-up name that has a source is that one's.
        let own = self
            .inputs
            .values()
            .filter(|it| it.is_made_up && (it.role == Role::Names || it.sources.is_empty()));
        own.filter_map(|it| it.text.as_deref())
            .filter(|name| !name.is_empty())
    }

    /// The digest of the input `key` without `names`, if it holds any of them.
    pub fn shape_of(&self, key: &str, names: &[&str]) -> Option<u64> {
        let inputs = Roles::of(self.urn.type_token()).keyed_inputs(&self.tree);
        let (_, value) = inputs.into_iter().find(|(other, _)| other == key)?;
        let shape = digest(value, &Blanks::Parts(names));
        (shape != digest(value, &Blanks::Parts(&[]))).then_some(shape)
    }

    /// The cloud id that it has, or that an import or a read gives it.
    pub fn id(&self) -> Option<&str> {
        non_empty(self.tree.text("id"))
            .or(non_empty(self.tree.text("importID")))
            .filter(|id| *id != UNKNOWN)
    }

    pub fn parent(&self) -> Option<Urn> {
        non_empty(self.tree.text("parent")).map(Urn::new)
    }

    pub fn provider(&self) -> Option<Urn> {
        non_empty(self.tree.text("provider")).map(|reference| ProviderRef::parse(reference).urn)
    }

    pub fn has_flag(&self, field: &str) -> bool {
        self.tree.has_flag(field)
    }
}

impl ComparedInput {
    pub fn is_masked(&self) -> bool {
        self.text.as_deref() == Some(MASK)
    }

    pub fn has_same_value(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.digest, other.digest) else {
            return false;
        };
        own.exact == others.exact || (self.role == Role::Setting && own.nameless == others.nameless)
    }
}

/// The texts that a digest leaves out.
enum Blanks<'a> {
    None,
    Whole(&'a str),
    Parts(&'a [&'a str]),
}

/// Every secret counts as the same, since a preview masks them.
fn digest(value: &Json, blanks: &Blanks<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    match value.kind() {
        Kind::Secret(_) => MASK.hash(&mut hasher),
        Kind::String(text) => match blanks {
            Blanks::Whole(name) if text.as_str() == *name => {}
            Blanks::None | Blanks::Whole(_) => text.as_str().hash(&mut hasher),
            Blanks::Parts(names) => names
                .iter()
                .fold(text.as_str().to_owned(), |text, name| {
                    text.replace(name, "")
                })
                .hash(&mut hasher),
        },
        Kind::Array(items) => items
            .iter()
            .map(|item| digest(item, blanks))
            .collect::<Vec<_>>()
            .hash(&mut hasher),
        Kind::Object(object) => {
            let candidates = object
                .entries()
                .filter(|(key, _)| !Facts::is_list_of_defaults(key));
            candidates
                .map(|(key, value)| (key, digest(value, blanks)))
                .collect::<BTreeMap<_, _>>()
                .hash(&mut hasher);
        }
        Kind::Null | Kind::Bool(_) | Kind::Number(_) => (0, value.compact()).hash(&mut hasher),
    }
    hasher.finish()
}

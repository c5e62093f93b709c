//! One side of a possible pair: a resource as the state has it, or as the program now declares it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::json::path::PropertyPath;
use crate::json::special::{MASK, UNKNOWN};
use crate::json::{Json, Kind};
use crate::state::role::Role;
use crate::state::urn::{ProviderRef, Urn, package};
use crate::words::non_empty;

/// How the preview shows a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is deleted, or created.
    Alone,
    /// Its URN stays, and is updated or replaced. In a swap or a shift, that URN passes to another resource.
    InPlace,
    /// A preview that stopped early does not mention it.
    Unmentioned,
}

pub struct Member {
    pub urn: Urn,
    pub tree: Json,
    pub standing: Standing,
    pub is_component: bool,
    pub inputs: BTreeMap<String, Input>,
}

pub struct Input {
    pub role: Role,
    /// `None` while any part of the value is unknown.
    pub digest: Option<Digest>,
    /// The value, if it is one string.
    pub text: Option<String>,
    /// Pulumi made the name up from the resource's own, so another is no sign of another object.
    pub is_made_up: bool,
    /// The resources that the value comes from.
    pub sources: Vec<Urn>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Digest {
    pub exact: u64,
    /// With the resource's own name left out, as it stands in a `Name` tag.
    nameless: u64,
}

impl Member {
    pub fn new(urn: &Urn, tree: &Json, standing: Standing) -> Self {
        let has_inputs = tree.get("inputs").is_some_and(|inputs| !inputs.is_empty());
        let is_component = tree
            .get("custom")
            .and_then(Json::as_bool)
            .map_or(!has_inputs && tree.text("id").is_empty(), |custom| !custom);
        let mut member = Self {
            urn: urn.clone(),
            tree: tree.clone(),
            standing,
            is_component,
            inputs: BTreeMap::new(),
        };
        for input in tree
            .get("inputs")
            .map_or(&[][..], Json::members)
            .iter()
            .filter(|input| !input.key.starts_with("__"))
        {
            if member.is_kubernetes()
                && input.key == "metadata"
                && input.value.as_object().is_some()
            {
                for part in input.value.members() {
                    member.add(&format!("metadata.{}", part.key), &part.value);
                }
            } else {
                member.add(&input.key, &input.value);
            }
        }
        member
    }

    fn add(&mut self, key: &str, value: &Json) {
        let role = match key {
            "metadata.name" => Role::Names,
            "metadata.namespace" => Role::Places,
            _ if self.is_kubernetes()
                && self
                    .tree
                    .get("inputs")
                    .is_some_and(|inputs| inputs.get("kind").is_some()) =>
            {
                Role::Setting
            }
            _ if self.urn.is_provider() => {
                if PROVIDER_PLACES.contains(&key) {
                    Role::Places
                } else {
                    Role::Setting
                }
            }
            _ => Role::in_type(key, self.urn.type_token()),
        };
        let top = key.split('.').next().unwrap_or(key);
        let recorded = self
            .tree
            .get("propertyDependencies")
            .filter(|all| !all.is_empty());
        let sources = recorded.map_or(self.tree.list("dependencies"), |all| {
            all.get(top).map_or(&[], Json::items)
        });
        let is_unknown = value.any(|part| part.as_str() == Some(UNKNOWN));
        let input = Input {
            role,
            digest: (!is_unknown).then(|| Digest {
                exact: digest(value, None),
                nameless: digest(value, Some(self.urn.name())),
            }),
            text: value
                .as_str()
                .filter(|_| value.as_secret().is_none())
                .map(str::to_owned),
            is_made_up: role != Role::Setting && self.is_made_up(key, value, role),
            sources: sources
                .iter()
                .filter_map(Json::as_str)
                .map(Urn::new)
                .collect(),
        };
        self.inputs.insert(key.to_owned(), input);
    }

    fn is_made_up(&self, key: &str, value: &Json, role: Role) -> bool {
        let input = |path: &[&str]| self.tree.get("inputs")?.at(&PropertyPath::of(path));
        if key == "metadata.name"
            && input(&["metadata", "annotations", "pulumi.com/autonamed"]).is_some()
        {
            return true;
        }
        let is_default = input(&["__defaults"])
            .is_some_and(|keys| keys.items().iter().any(|it| it.as_str() == Some(key)));
        let suffix = value
            .as_str()
            .and_then(|name| name.strip_prefix(self.urn.name()))
            .map(|rest| rest.trim_start_matches('-'));
        let is_random = |rest: &str| {
            (7..=8).contains(&rest.len()) && rest.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        (is_default && role == Role::Names) || suffix.is_some_and(is_random)
    }

    pub fn is_kubernetes(&self) -> bool {
        package(self.urn.type_token()) == "kubernetes"
    }

    /// What two resources must share to be one. A Kubernetes object may change its API version.
    pub fn kind(&self) -> String {
        let token = self.urn.type_token();
        match token.split_once('/').zip(token.rsplit_once(':')) {
            Some(((group, _), (_, kind))) if self.is_kubernetes() => format!("{group}:{kind}"),
            _ => token.to_owned(),
        }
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
        self.tree.get(field).and_then(Json::as_bool) == Some(true)
    }
}

/// The settings of a provider that say which account, region or cluster it reaches.
pub const PROVIDER_PLACES: [&str; 10] = [
    "region",
    "project",
    "kubeconfig",
    "context",
    "cluster",
    "subscriptionId",
    "tenantId",
    "host",
    "owner",
    "account",
];

impl Input {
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

/// Every secret counts as the same, since a preview masks them.
fn digest(value: &Json, own_name: Option<&str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    match value.kind() {
        Kind::Secret(_) => MASK.hash(&mut hasher),
        Kind::String(text) if Some(text.as_str()) == own_name => {}
        Kind::String(text) => text.hash(&mut hasher),
        Kind::Array(items) => items
            .iter()
            .map(|item| digest(item, own_name))
            .collect::<Vec<_>>()
            .hash(&mut hasher),
        Kind::Object(object) => {
            let members = object.entries().filter(|(key, _)| *key != "__defaults");
            members
                .map(|(key, value)| (key, digest(value, own_name)))
                .collect::<BTreeMap<_, _>>()
                .hash(&mut hasher);
        }
        Kind::Null | Kind::Bool(_) | Kind::Number(_) => (0, value.compact()).hash(&mut hasher),
    }
    hasher.finish()
}

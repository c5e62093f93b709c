//! One change to a state, as reports show it.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::json::{Difference, Json, Scope, literal};
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::words::non_empty;

/// What a change does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Update,
    Remove,
    Rename,
    Create,
    Delete,
    Reorder,
}

impl Op {
    fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Update => "update",
            Self::Remove => "remove",
            Self::Rename => "rename",
            Self::Create => "create",
            Self::Delete => "delete",
            Self::Reorder => "reorder",
        }
    }

    fn between<T>(before: Option<T>, after: Option<T>) -> Self {
        match (before, after) {
            (None, _) => Self::Add,
            (_, None) => Self::Remove,
            _ => Self::Update,
        }
    }
}

/// One change to a state. It holds no secret's content, unless `--show-secrets` asked for that.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// The recipe that made it, or `edit` for an inline step.
    pub recipe: String,
    /// The resource, by its URN before this change. `None` outside the resources.
    pub urn: Option<String>,
    /// `add`, `update` or `remove` for a value; `rename`, `create`, `delete` or `reorder` for a resource.
    pub op: &'static str,
    /// The place, in Pulumi's property-path syntax. `None` for a whole resource.
    pub path: Option<String>,
    #[serde(skip)]
    pub(crate) kind: Op,
    pub(crate) before: Option<Box<RawValue>>,
    pub(crate) after: Option<Box<RawValue>>,
    /// The value stays the same, and becomes a secret.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) marked_secret: bool,
    #[serde(skip)]
    pub(crate) serial: Option<Serial>,
    /// For a resource that comes or goes: how far it is below others that do.
    #[serde(skip)]
    pub(crate) depth: usize,
}

impl Change {
    /// The old value, as JSON text.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref().map(RawValue::get)
    }

    /// The new value, as JSON text.
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref().map(RawValue::get)
    }

    /// A change to a whole resource, or outside the resources.
    fn new(kind: Op, resource: Option<&Resource>) -> Self {
        Self {
            recipe: String::new(),
            urn: resource.map(|resource| resource.urn.to_string()),
            op: kind.name(),
            kind,
            path: None,
            before: None,
            after: None,
            marked_secret: false,
            serial: resource.map(|resource| resource.serial),
            depth: 0,
        }
    }

    /// A change to a field that holds no secret.
    pub(crate) fn field(
        resource: &Resource,
        path: &str,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Self {
        Self {
            path: Some(path.to_owned()),
            before: before.and_then(raw_text),
            after: after.and_then(raw_text),
            ..Self::new(Op::between(before, after), Some(resource))
        }
    }

    pub(crate) fn renamed(resource: &Resource, to: &Urn) -> Self {
        Self {
            kind: Op::Rename,
            op: Op::Rename.name(),
            ..Self::field(
                resource,
                "urn",
                non_empty(resource.urn.as_str()),
                non_empty(to.as_str()),
            )
        }
    }

    pub(crate) fn reordered(resource: &Resource, from: usize, to: usize) -> Self {
        Self {
            before: raw(Some(from.to_string())),
            after: raw(Some(to.to_string())),
            ..Self::new(Op::Reorder, Some(resource))
        }
    }

    /// A resource that comes, `depth` levels below others that do.
    pub(crate) fn created(resource: &Resource, depth: usize) -> Self {
        Self {
            after: cloud_id(&resource.id),
            depth,
            ..Self::new(Op::Create, Some(resource))
        }
    }

    pub(crate) fn deleted(resource: &Resource, depth: usize) -> Self {
        Self {
            before: cloud_id(&resource.id),
            depth,
            ..Self::new(Op::Delete, Some(resource))
        }
    }

    /// Masks the id of a resource that comes or goes, if it repeats one of `secrets`.
    pub(crate) fn hide_id(&mut self, secrets: &SecretTexts) {
        if secrets.is_empty() || !matches!(self.kind, Op::Create | Op::Delete) {
            return;
        }
        for side in [&mut self.before, &mut self.after] {
            if let Some(Ok(shown)) = side
                .as_ref()
                .map(|json| Json::parse(json.get(), Scope::default()))
            {
                *side = cloud_id(secrets.shown(shown.text("id")));
            }
        }
    }

    /// A change outside the resources, where there are no secrets.
    pub(crate) fn of_deployment(difference: &Difference) -> Self {
        Self::masked(None, difference, &Mask::default(), |_| true)
    }

    /// `difference`, as far as `mask` lets it be seen. A key inside a secret becomes `*` unless it is `known`.
    pub(crate) fn masked(
        resource: Option<&Resource>,
        difference: &Difference,
        mask: &Mask,
        known: impl Fn(&str) -> bool,
    ) -> Self {
        let Difference {
            path,
            before,
            after,
        } = difference;
        let op = Op::between(before.as_ref(), after.as_ref());
        Self {
            path: Some(mask.shown_path(path, known).to_string()),
            before: raw(mask.show(path, before.as_ref())),
            after: raw(mask.show(path, after.as_ref())),
            marked_secret: difference.becomes_secret() && before == after,
            ..Self::new(op, resource)
        }
    }
}

pub fn raw(json: Option<String>) -> Option<Box<RawValue>> {
    RawValue::from_string(json?).ok()
}

/// `text` as a JSON string.
pub fn raw_text(text: &str) -> Option<Box<RawValue>> {
    raw(Some(literal(text)))
}

fn cloud_id(id: &str) -> Option<Box<RawValue>> {
    raw(non_empty(id).map(|id| Json::object([("id", id.into())]).compact()))
}

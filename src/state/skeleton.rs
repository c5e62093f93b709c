//! An export without its resources: the version, manifest, secrets provider and pending operations.

use super::read::input::sha256;
use super::read::split::PLACEHOLDER;
use super::resource::{Resource, Serial};
use super::schema::fields::{self, Fields, Shape};
use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::json::span::Span;
use crate::json::survey::{MAX_DEPTH, nesting};
use crate::json::{Json, Layout, NoKeys, Scope};
use crate::secrets::keyring::{Passphrase, SecretsProvider};

#[derive(Clone, Debug)]
pub struct Skeleton {
    text: Span,
    pub document: Json,
}

/// An operation that Pulumi began and did not see end.
#[derive(Clone, Debug)]
pub struct Pending {
    /// Such as `creating` or `deleting`.
    pub operation: String,
    pub resource: Resource,
}

impl Pending {
    pub fn is_create(&self) -> bool {
        self.operation == "creating"
    }
}

impl Skeleton {
    /// `text` must be valid JSON.
    pub fn new(text: String) -> Result<Self> {
        if nesting(&text) > MAX_DEPTH + 4 {
            return Err(Error::input(format!(
                "outside its resources it has more than {MAX_DEPTH} levels of nesting, which is \
                 the limit"
            ))
            .hint("Check that this is the right file."));
        }
        let text = Span::new(text);
        Ok(Self {
            document: Json::lazy(text.of(text.trim_ascii()), Scope::default()),
            text,
        })
    }

    /// A field of the deployment.
    pub fn get(&self, name: &str) -> Option<&Json> {
        self.document.field("deployment")?.field(name)
    }

    /// A list in the deployment, or no items.
    pub fn list(&self, name: &str) -> &[Json] {
        self.get(name).map_or(&[], Json::items)
    }

    /// The version of the CLI that last wrote the state.
    pub fn cli_version(&self) -> &str {
        self.get("manifest")
            .map_or("", |manifest| manifest.text("version"))
    }

    /// What `manifest.magic` must be.
    pub fn expected_magic(&self) -> String {
        match self.cli_version() {
            "" => String::new(),
            version => sha256([version]),
        }
    }

    pub fn secrets_provider(&self) -> SecretsProvider {
        let Some(provider) = self.get("secrets_providers") else {
            return SecretsProvider::None;
        };
        match provider.text("type") {
            "" => SecretsProvider::None,
            "passphrase" => SecretsProvider::Passphrase {
                salt: provider
                    .field("state")
                    .map_or("", |state| state.text("salt"))
                    .to_owned(),
            },
            other => SecretsProvider::Other(other.to_owned()),
        }
    }

    /// A redacted copy says how its made-up secrets open.
    pub fn own_passphrase(&self) -> Option<Passphrase> {
        Some(Passphrase::new(
            self.document
                .get(fields::REDACTED)?
                .get("passphrase")?
                .as_str()?,
        ))
    }

    /// The pending operations, with serials from `first` on.
    pub fn pending(&self, first: usize) -> Vec<Pending> {
        let pending = |(at, operation): (usize, &Json)| {
            let text = operation
                .field("resource")
                .and_then(Json::source)
                .cloned()
                .unwrap_or_default();
            Pending {
                operation: operation.text("type").to_owned(),
                resource: Resource::scan(Serial(first + at), text),
            }
        };
        self.list("pending_operations")
            .iter()
            .enumerate()
            .map(pending)
            .collect()
    }

    /// The document for editing: its known fields answer to their names in any case.
    pub fn editable(&self) -> Json {
        let mut document = self.document.clone();
        fold_field_names(&mut document, fields::EXPORT, &PropertyPath::default());
        document
    }

    /// This skeleton with `document` in place of its own.
    pub fn rewritten(&self, document: &Json) -> Result<Self> {
        let old = self.text.of(self.text.trim_ascii());
        Self::new(
            [
                old.before(),
                &document.write(&NoKeys, &Layout::default())?,
                old.after(),
            ]
            .concat(),
        )
    }

    /// This skeleton with a place for resources, which one that was read without any lacks.
    pub fn with_room(&self) -> Result<Self> {
        let mut document = self.editable();
        if self.placeholder().is_none()
            && let Some(deployment) = document.at_mut(&PropertyPath::of(&["deployment"]))
        {
            deployment.insert("resources", vec![Json::from(PLACEHOLDER)]);
        }
        self.rewritten(&document)
    }

    /// Where the resources go.
    pub fn placeholder(&self) -> Option<&Span> {
        self.list("resources").first()?.source()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The layout at the place of a resource.
    pub fn resource_layout(&self) -> Layout {
        let containers = [
            Some(&self.document),
            self.document.field("deployment"),
            self.get("resources"),
        ];
        let mut layout = Layout::default();
        for text in containers.into_iter().flatten().filter_map(Json::source) {
            layout = layout.inside(text);
        }
        layout
    }
}

fn fold_field_names(document: &mut Json, fields: Fields, path: &PropertyPath) {
    let miscased = |node: &Json| {
        node.members().iter().any(|member| {
            fields::lookup(fields, &member.key).is_some_and(|(name, _)| name != member.key)
        })
    };
    if document.at(path).is_some_and(miscased)
        && let Some(node) = document.at_mut(path)
    {
        node.fold_keys(|key| fields::lookup(fields, key).map(|(name, _)| name));
    }
    for (name, shape) in fields {
        match shape {
            Shape::Struct(inner) => fold_field_names(document, inner, &path.key(name)),
            Shape::List(Shape::Struct(inner)) => {
                let length = document
                    .at(&path.key(name))
                    .map_or(0, |list| list.items().len());
                for at in 0..length {
                    fold_field_names(document, inner, &path.key(name).index(at));
                }
            }
            _ => {}
        }
    }
}

//! The one place that knows where a resource mentions other resources.
//!
//! Checks, renames, deletes and moves all list references with [`in_field`] and change them with
//! [`rewrite`].

use super::json::Json;
use super::path::PropertyPath;
use super::special::RESOURCE_REFERENCE;
use super::urn::{ProviderRef, Urn};

/// Where a reference stands, most binding first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Link {
    Provider,
    Parent,
    Dependency,
    PropertyDependency,
    DeletedWith,
    ReplaceWith,
    ViewOf,
    /// A resource reference among the property values.
    Value,
    /// A past name, which need not exist.
    Alias,
}

impl Link {
    /// Whether import demands that the target exist and come earlier.
    pub fn is_binding(self) -> bool {
        self <= Self::ReplaceWith
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Parent => "parent",
            Self::Dependency => "dependency",
            Self::PropertyDependency => "property dependency",
            Self::DeletedWith => "deletedWith target",
            Self::ReplaceWith => "replaceWith target",
            Self::ViewOf => "view owner",
            Self::Value => "resource reference",
            Self::Alias => "alias",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub link: Link,
    /// The string that holds the URN.
    pub path: PropertyPath,
    pub urn: Urn,
    /// The target's id, which provider and resource references carry.
    pub id: Option<String>,
}

/// What becomes of a reference.
#[derive(Clone, Debug)]
pub enum Fate {
    /// It names this URN instead, with the same id.
    Follow(Urn),
    /// It names another provider, with that one's id.
    Repoint(ProviderRef),
    Drop,
}

/// Adds the references in one field of a resource to `found`.
pub fn in_field(field: &str, value: &Json, found: &mut Vec<Reference>) {
    let path = || PropertyPath::of(&[field]);
    let mut one = |link: Link, value: &Json, path: PropertyPath| match (link, value.as_str()) {
        (Link::Provider | Link::Parent | Link::DeletedWith | Link::ViewOf, None | Some("")) => {}
        (Link::Provider, Some(text)) => {
            let ProviderRef { urn, id } = ProviderRef::parse(text);
            found.push(Reference {
                link,
                path,
                urn,
                id: Some(id),
            });
        }
        // In a list, Go reads null as the empty URN, which then is a missing dependency.
        (_, text) if text.is_some() || value.is_null() => {
            found.push(Reference {
                link,
                path,
                urn: Urn::new(text.unwrap_or_default()),
                id: None,
            });
        }
        _ => {}
    };
    let mut many = |link: Link, list: &Json, path: &dyn Fn() -> PropertyPath| {
        list.items()
            .iter()
            .enumerate()
            .for_each(|(at, item)| one(link, item, path().index(at)));
    };
    match field {
        "dependencies" => many(Link::Dependency, value, &path),
        "replaceWith" => many(Link::ReplaceWith, value, &path),
        "aliases" => many(Link::Alias, value, &path),
        "propertyDependencies" => {
            for member in value.members() {
                many(Link::PropertyDependency, &member.value, &|| {
                    PropertyPath::of(&[field, &member.key])
                });
            }
        }
        "provider" => one(Link::Provider, value, path()),
        "parent" => one(Link::Parent, value, path()),
        "deletedWith" => one(Link::DeletedWith, value, path()),
        "viewOf" => one(Link::ViewOf, value, path()),
        "inputs" | "outputs" | "defaults" | "replacementTrigger" => {
            value.walk(&mut path(), &mut |path, node| {
                if node.signature() == Some(RESOURCE_REFERENCE)
                    && let Some(urn) = node.get("urn").and_then(Json::as_str)
                {
                    let id = node.get("id").and_then(Json::as_str).map(str::to_owned);
                    found.push(Reference {
                        link: Link::Value,
                        path: path.key("urn"),
                        urn: Urn::new(urn),
                        id,
                    });
                }
                true
            })
        }
        _ => {}
    }
}

/// Gives each reference of a resource its fate.
pub fn rewrite(tree: &mut Json, fates: &[(Reference, Fate)]) {
    for (reference, fate) in fates {
        let text = match (fate, &reference.id) {
            (Fate::Follow(urn), Some(id)) if reference.link == Link::Provider => {
                format!("{urn}::{id}")
            }
            (Fate::Follow(urn), _) => urn.to_string(),
            (Fate::Repoint(provider), _) if reference.link == Link::Provider => {
                provider.to_string()
            }
            (Fate::Repoint(provider), id) => {
                let holder = reference
                    .path
                    .split_last()
                    .and_then(|(_, holder)| tree.at_mut(holder));
                if let Some(holder) = holder.filter(|_| id.is_some()) {
                    holder.insert("id", provider.id.as_str());
                }
                provider.urn.to_string()
            }
            (Fate::Drop, _) => continue,
        };
        if let Some(node) = tree.at_mut(&reference.path) {
            node.replace_text(&text);
        }
    }
    let dropped = fates.iter().filter(|(_, fate)| matches!(fate, Fate::Drop));
    tree.remove_all(dropped.map(|(reference, _)| &reference.path));
}

/// The references of a deployment's snippets, with paths from the top of `export`.
pub fn in_snippets(export: &Json) -> Vec<Reference> {
    let list = PropertyPath::of(&["deployment", "snippets"]);
    let mut found = Vec::new();
    for (at, snippet) in export
        .at(&list)
        .map_or(&[][..], Json::items)
        .iter()
        .enumerate()
    {
        for member in snippet.get("references").map_or(&[][..], Json::members) {
            let path = list.index(at).key("references").key(&member.key);
            found.extend(member.value.as_str().map(|urn| Reference {
                link: Link::Value,
                path,
                urn: Urn::new(urn),
                id: None,
            }));
        }
    }
    found
}

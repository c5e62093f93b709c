//! The one place that knows where a resource mentions other resources.
//!
//! Checks, renames, deletes and moves all list references with [`in_field`] and change them with
//! [`rewrite`].

use crate::json::Json;
use crate::json::path::{PROPERTY_FIELDS, PropertyPath};
use crate::json::special::RESOURCE_REFERENCE;
use crate::state::urn::{ProviderRef, Urn};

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

    /// Whether the resource that has it cannot stay as it is when its target goes.
    pub fn holds_up(self) -> bool {
        self.is_binding() || self == Self::ViewOf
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
    match field {
        "dependencies" => in_list(Link::Dependency, value, &[field], found),
        "replaceWith" => in_list(Link::ReplaceWith, value, &[field], found),
        "aliases" => in_list(Link::Alias, value, &[field], found),
        "propertyDependencies" => {
            for member in value.members() {
                in_list(
                    Link::PropertyDependency,
                    &member.value,
                    &[field, &member.key],
                    found,
                );
            }
        }
        "provider" => found.extend(in_text(Link::Provider, value, path())),
        "parent" => found.extend(in_text(Link::Parent, value, path())),
        "deletedWith" => found.extend(in_text(Link::DeletedWith, value, path())),
        "viewOf" => found.extend(in_text(Link::ViewOf, value, path())),
        _ if PROPERTY_FIELDS.contains(&field) => in_properties(value, path(), found),
        _ => {}
    }
}

fn in_text(link: Link, value: &Json, path: PropertyPath) -> Option<Reference> {
    let text = value.as_str().filter(|text| !text.is_empty())?;
    if link == Link::Provider {
        let ProviderRef { urn, id } = ProviderRef::parse(text);
        return Some(Reference {
            link,
            path,
            urn,
            id: Some(id),
        });
    }
    Some(Reference {
        link,
        path,
        urn: Urn::new(text),
        id: None,
    })
}

fn in_list(link: Link, list: &Json, keys: &[&str], found: &mut Vec<Reference>) {
    for (index, item) in list.items().iter().enumerate() {
        // Go reads null as the empty URN, which then is a missing dependency.
        if item.as_str().is_some() || item.is_null() {
            let urn = Urn::new(item.as_str().unwrap_or_default());
            found.push(Reference {
                link,
                path: PropertyPath::of(keys).index(index),
                urn,
                id: None,
            });
        }
    }
}

fn in_properties(properties: &Json, mut path: PropertyPath, found: &mut Vec<Reference>) {
    properties.walk(&mut path, &mut |path, node| {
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
    });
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
                if id.is_some()
                    && let Some(holder) = holder
                {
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

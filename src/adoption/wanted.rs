//! A resource that the program declares and the state lacks.

use crate::asking::provider::ResourceEntry;
use crate::facts::Facts;
use crate::facts::naming::{has_random_suffix, names_in};
use crate::facts::role::{Role, Roles};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::{MASK, UNKNOWN, is_marker};
use crate::runs::step::is_sent;
use crate::state::graph::references::{self, Link, Reference};
use crate::state::resource::Serial;
use crate::state::urn::{Urn, package};

#[derive(Clone)]
pub struct Wanted {
    pub urn: Urn,
    /// Its entry, without an id and outputs. An input that is hidden or not known yet is a marker.
    pub tree: Json,
    /// The pending create that it comes from.
    pub pending: Option<Serial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WantedKind {
    /// The root too.
    Component,
    Provider,
    /// It exists only in the state.
    Generated,
    Object,
}

/// A name that the provider made up for one preview. The object has another, of the same form.
pub struct MadeUpName {
    pub key: String,
    pub prefix: String,
    pub text: String,
}

impl MadeUpName {
    pub fn fits(&self, name: &str) -> bool {
        name.starts_with(&self.prefix) && name.len() == self.text.len()
    }
}

impl Wanted {
    pub fn new(entry: &Json, pending: Option<Serial>) -> Self {
        let mut tree = entry.clone();
        tree.remove_all(&[PropertyPath::of(&["id"]), PropertyPath::of(&["outputs"])]);
        Self {
            urn: Urn::new(entry.text("urn")),
            tree,
            pending,
        }
    }

    pub fn token(&self) -> &str {
        self.tree.text("type")
    }

    pub fn facts(&self) -> Facts {
        Facts::of_type(self.token())
    }

    pub fn kind(&self) -> WantedKind {
        if self.urn.is_provider() {
            WantedKind::Provider
        } else if self.tree.get("custom").and_then(Json::as_bool) != Some(true) {
            WantedKind::Component
        } else if self.facts().has_no_cloud() || package(self.token()) == "pulumi" {
            WantedKind::Generated
        } else {
            WantedKind::Object
        }
    }

    pub fn inputs(&self) -> Json {
        self.tree
            .get("inputs")
            .filter(|it| !it.is_null())
            .cloned()
            .unwrap_or_else(|| Json::object([]))
    }

    /// The references that must lead to an entry.
    pub fn links(&self) -> Vec<Reference> {
        let mut links = Vec::new();
        for member in self.tree.members() {
            references::in_field(&member.key, &member.value, &mut links);
        }
        links.retain(|it| it.link.is_binding());
        links
    }

    pub fn link(&self, link: Link) -> Option<Reference> {
        self.links().into_iter().find(|it| it.link == link)
    }

    /// The places in its inputs whose value is hidden, or not known yet.
    pub fn gaps(&self) -> Vec<PropertyPath> {
        places_of(&self.inputs(), |part| {
            part.as_str().is_some_and(is_marker) || part.revealed().is_err()
        })
    }

    pub fn has_unknown_input(&self) -> bool {
        self.inputs().any(|part| part.as_str() == Some(UNKNOWN))
    }

    pub fn has_hidden_input(&self) -> bool {
        self.inputs()
            .any(|part| part.as_str() == Some(MASK) || part.revealed().is_err())
    }

    pub fn known_inputs(&self) -> Json {
        let mut inputs = self.inputs();
        inputs.remove_all(&self.gaps());
        inputs
    }

    /// As its provider would see it under `id`, before anything is read.
    pub fn entry(&self, id: &str) -> ResourceEntry {
        ResourceEntry {
            urn: self.urn.clone(),
            token: self.token().to_owned(),
            id: id.to_owned(),
            inputs: self.known_inputs(),
            outputs: Json::object([]),
            ignored: self.texts("ignoreChanges"),
        }
    }

    /// One of its options that is a list of texts.
    pub fn texts(&self, option: &str) -> Vec<String> {
        self.tree
            .list(option)
            .iter()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect()
    }

    /// A pending create has none: the name in it is the one that the cloud was sent.
    pub fn made_up_name(&self) -> Option<MadeUpName> {
        if self.pending.is_some() {
            return None;
        }
        let inputs = self.inputs();
        let is_made_up = |key: &str, name: &str| {
            // A resource that is given no input at all has no list of what was sent.
            let was_sent = is_sent(&self.tree, &PropertyPath::of(&[key]));
            let is_unsent =
                was_sent.map_or_else(|| has_random_suffix(name, self.urn.name()), |it| !it);
            self.facts().has_auto_name_mark(&inputs)
                || Facts::is_default(&inputs, key)
                || (!key.contains('.') && is_unsent)
        };
        names_in(&self.tree)
            .into_iter()
            .filter(|(key, name)| is_made_up(key, name))
            .find_map(|(key, name)| {
                let own = self.urn.name().to_ascii_lowercase();
                let end = name.to_ascii_lowercase().find(&own)? + own.len();
                let end = end + usize::from(name[end..].starts_with(['-', '_']));
                (end < name.len()).then(|| MadeUpName {
                    key,
                    prefix: name[..end].to_owned(),
                    text: name.to_owned(),
                })
            })
    }

    /// The inputs that name its object, each with its text, but for a name that is made up.
    pub fn names(&self) -> Vec<(String, &str)> {
        let made_up = self.made_up_name();
        let mut names = names_in(&self.tree);
        names.retain(|(key, _)| made_up.as_ref().is_none_or(|it| it.key != *key));
        names
    }

    /// What the input at `path` says about which object this is.
    pub fn role_at(&self, path: &PropertyPath) -> Role {
        let roles = Roles::of(self.token());
        let inputs = roles.keyed_inputs(&self.tree);
        let input = inputs
            .iter()
            .find(|(key, _)| path.starts_with(&PropertyPath::parse(key)));
        input.map_or(Role::Setting, |(key, _)| roles.role(key))
    }

    /// What a person would search the cloud's console for.
    pub fn marks_to_look_for(&self) -> Vec<String> {
        let roles = Roles::of(self.token());
        let made_up = self.made_up_name();
        let mut marks = Vec::new();
        for (key, value) in roles.keyed_inputs(&self.tree) {
            let text = value
                .as_str()
                .filter(|text| !value.holds_secret() && !text.is_empty() && !is_marker(text));
            match (&made_up, text) {
                (Some(made_up), _) if made_up.key == key => {
                    marks.push(format!("{key} {}…", made_up.prefix))
                }
                (_, Some(text)) if roles.role(&key) != Role::Setting => {
                    marks.push(format!("{key} {text}"))
                }
                _ => {}
            }
        }
        marks
    }
}

/// The outermost places in `value` where `test` holds.
pub fn places_of(value: &Json, test: impl Fn(&Json) -> bool) -> Vec<PropertyPath> {
    let mut places = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, part| {
        let holds = test(part);
        places.extend(holds.then(|| path.clone()));
        !holds
    });
    places
}

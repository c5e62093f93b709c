//! Changing a tree. Every mutable access marks the nodes on its way as edited.

use std::collections::{BTreeMap, HashSet};

use super::path::{PropertyPath, Segment};
use super::span::Span;
use super::tree::{Json, Kind, Object, Scope};
use super::write::{literal, literal_like};

impl Json {
    /// This value, ready to stand in another place.
    pub fn lifted(mut self) -> Self {
        self.moved = true;
        self
    }

    /// The revealed value, for changing. A secret on the way will be sealed again.
    fn view_mut(&mut self) -> Option<&mut Kind> {
        self.revealed().ok()?;
        self.edited = true;
        match self.kind.get_mut()? {
            Kind::Secret(secret) => secret.content_mut()?.view_mut(),
            kind => Some(kind),
        }
    }

    pub fn object_mut(&mut self) -> Option<&mut Object> {
        self.as_object()?;
        match self.view_mut()? {
            Kind::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn array_mut(&mut self) -> Option<&mut Vec<Self>> {
        self.as_array()?;
        match self.view_mut()? {
            Kind::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn at_mut(&mut self, path: &[Segment]) -> Option<&mut Self> {
        self.at(path)?;
        path.iter().try_fold(self, |node, segment| match segment {
            Segment::Key(key) => node.object_mut()?.get_mut(key),
            Segment::Index(index) => node.array_mut()?.get_mut(*index),
        })
    }

    /// Sets a member of an object; any other value is left alone.
    pub fn insert(&mut self, key: &str, value: impl Into<Self>) {
        if let Some(object) = self.object_mut() {
            object.insert(key, value.into());
        }
    }

    /// Replaces the value. A secret stays a secret, in the same envelope.
    pub fn replace_content(&mut self, value: Self) {
        self.kind();
        self.edited = true;
        if let Some(Kind::Secret(secret)) = self.kind.get_mut()
            && let Some(content) = secret.content_mut()
        {
            return content.replace_content(value);
        }
        *self = value.lifted();
    }

    /// Replaces a string, escaping the same kinds of character that the old one escaped.
    pub fn replace_text(&mut self, text: &str) {
        let like = self
            .revealed()
            .ok()
            .and_then(|old| Some((old.source()?, old.as_str()?)));
        let literal = match like {
            Some((spelling, old)) => literal_like(text, spelling, old),
            None => literal(text),
        };
        self.replace_content(Self::lazy(Span::new(literal), Scope::default()));
    }

    /// Removes the keys and list items at `paths`, all read against the tree as it is now.
    pub fn remove_all<'a>(&mut self, paths: impl IntoIterator<Item = &'a PropertyPath>) {
        let mut doomed: BTreeMap<&[Segment], HashSet<&Segment>> = BTreeMap::new();
        for (last, parent) in paths
            .into_iter()
            .filter(|path| self.at(path).is_some())
            .filter_map(|path| path.split_last())
        {
            doomed.entry(parent).or_default().insert(last);
        }
        // From the end, so that no removal shifts a path that is still to come.
        for (parent, children) in doomed.into_iter().rev() {
            match self.at_mut(parent).and_then(Self::view_mut) {
                Some(Kind::Object(object)) => {
                    let keys: HashSet<&str> =
                        children.into_iter().filter_map(Segment::key).collect();
                    object
                        .members_mut()
                        .retain(|member| !keys.contains(member.key.as_str()));
                }
                Some(Kind::Array(items)) => {
                    let mut indexes = 0..;
                    items.retain(|_| {
                        !indexes
                            .next()
                            .is_some_and(|index| children.contains(&Segment::Index(index)))
                    });
                }
                _ => {}
            }
        }
    }

    /// Makes keys that differ from one of `names` only in case answer to that name, as they do in
    /// Go. Their spelling in the text stays.
    pub fn fold_keys(&mut self, name_of: impl Fn(&str) -> Option<&'static str>) {
        self.kind();
        if let Some(Kind::Object(object)) = self.kind.get_mut() {
            for member in object.members_mut() {
                if let Some(name) = name_of(&member.key).filter(|name| *name != member.key) {
                    member.key = name.to_owned();
                }
            }
        }
    }
}

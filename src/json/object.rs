//! A JSON object that keeps its order, its keys' spelling, and any key that repeats.

use std::ops::Deref;
use std::sync::OnceLock;

use super::tree::{Json, Member, Object};

/// Up to this many members, a search is quicker than an index.
const SEARCHED: usize = 32;

impl Object {
    pub(super) fn new(members: Vec<Member>) -> Self {
        Self {
            members,
            index: OnceLock::new(),
        }
    }

    /// Where `key` last stands: of repeated keys, Pulumi reads the last.
    fn position(&self, key: &str) -> Option<usize> {
        if self.members.len() <= SEARCHED {
            return self.members.iter().rposition(|member| member.key == key);
        }
        let build = || {
            self.members
                .iter()
                .enumerate()
                .map(|(at, member)| (member.key.clone(), at))
                .collect()
        };
        self.index.get_or_init(build).get(key).copied()
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        Some(&self.members.get(self.position(key)?)?.value)
    }

    /// The members that count: each key once, with its last value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Json)> {
        let members = self.members.iter().enumerate();
        members
            .filter(|(at, member)| self.position(&member.key) == Some(*at))
            .map(|(_, m)| (m.key.as_str(), &m.value))
    }

    /// A key that stands more than once.
    pub fn repeated_key(&self) -> Option<&str> {
        let mut members = self.members.iter().enumerate();
        members
            .find(|(at, member)| self.position(&member.key) != Some(*at))
            .map(|(_, member)| member.key.as_str())
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        let at = self.position(key)?;
        Some(&mut self.members.get_mut(at)?.value)
    }

    /// Replaces the value of `key` where it stands, or adds it at the end.
    pub fn insert(&mut self, key: &str, value: Json) {
        if let Some(slot) = self.get_mut(key) {
            *slot = value.lifted();
            return;
        }
        if let Some(index) = self.index.get_mut() {
            index.insert(key.to_owned(), self.members.len());
        }
        self.members.push(Member {
            key: key.to_owned(),
            spelling: None,
            value: value.lifted(),
        });
    }

    /// Gives a member another key, where it stands.
    pub fn rename(&mut self, old: &str, new: &str) {
        for member in self
            .members_mut()
            .iter_mut()
            .filter(|member| member.key == old)
        {
            new.clone_into(&mut member.key);
            member.spelling = None;
        }
    }

    pub(super) fn members_mut(&mut self) -> &mut Vec<Member> {
        self.index.take();
        &mut self.members
    }
}

impl Deref for Object {
    type Target = [Member];

    fn deref(&self) -> &[Member] {
        &self.members
    }
}

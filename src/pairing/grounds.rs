//! What justified a pair, in a form that another stack can be held to.

use std::collections::HashMap;

use super::candidate::Candidate;
use super::likeness::Likeness;
use super::pool::Pool;
use crate::check::remedy::Operand;
use crate::facts::role::Role;
use crate::facts::role::Roles;
use crate::json::special::is_marker;
use crate::secrets::texts::SecretTexts;

/// A longer value is a document, which differs from stack to stack.
const LONGEST_VALUE: usize = 200;

pub struct Justifier<'p> {
    pool: &'p Pool<'p>,
    secrets: &'p SecretTexts,
    /// How many old candidates there are of each kind, and how many of those have each value.
    kinds: HashMap<&'p str, usize>,
    values: HashMap<(&'p str, &'p str, u64), usize>,
}

impl<'p> Justifier<'p> {
    pub fn new(pool: &'p Pool<'p>, secrets: &'p SecretTexts) -> Self {
        let mut grounds = Self {
            pool,
            secrets,
            kinds: HashMap::new(),
            values: HashMap::new(),
        };
        for old in &pool.old.all {
            *grounds.kinds.entry(&old.kind).or_default() += 1;
            for (key, input) in &old.inputs {
                if let Some(digest) = input.digest {
                    *grounds
                        .values
                        .entry((&old.kind, key, digest.exact))
                        .or_default() += 1;
                }
            }
        }
        grounds
    }

    /// The inputs by which `old` was recognised as `new`: its name in the cloud, or else those that
    /// tell it from its rivals. None where it keeps its name in the program, which is ground enough.
    pub fn of(&self, old: &Candidate, new: &Candidate) -> Vec<(String, Operand)> {
        if old.is_component || old.urn.is_provider() || old.urn.name() == new.urn.name() {
            return Vec::new();
        }
        let mut usable = self.usable(old, new);
        let name = Likeness::of(self.pool, old, new).named_by;
        if let Some(at) = usable
            .iter()
            .position(|(key, ..)| Some(key) == name.as_ref())
        {
            usable = vec![usable.swap_remove(at)];
        } else if self.kinds[old.kind.as_str()] > 1 {
            usable.retain(|(_, _, sharers)| *sharers < self.kinds[old.kind.as_str()]);
            if let Some(at) = usable.iter().position(|(_, _, sharers)| *sharers == 1) {
                usable = vec![usable.swap_remove(at)];
            }
        } else if !old.urn.is_numbered() {
            usable.clear();
        }
        usable
            .into_iter()
            .map(|(key, json, _)| (key, Operand::Public(json)))
            .collect()
    }

    /// The values that the program spells out and that a recipe may hold, each with how many candidates have it.
    fn usable(&self, old: &Candidate, new: &Candidate) -> Vec<(String, String, usize)> {
        let mut usable = Vec::new();
        for (key, value) in Roles::of(old.urn.type_token()).keyed_inputs(&old.tree) {
            let Some((was, is)) = old.inputs.get(&key).zip(new.inputs.get(&key)) else {
                continue;
            };
            let Some(digest) = was.digest.filter(|_| was.has_same_value(is)) else {
                continue;
            };
            let is_hidden =
                value.holds_secret() || value.any(|part| part.as_str().is_some_and(is_marker));
            if is_hidden
                || was.is_made_up
                || was.is_default
                || (was.role != Role::Names && !was.sources.is_empty())
            {
                continue;
            }
            let json = value.compact();
            if json.len() <= LONGEST_VALUE && !self.secrets.occurs_in(&json) {
                let sharers = self
                    .values
                    .get(&(old.kind.as_str(), key.as_str(), digest.exact))
                    .copied();
                usable.push((key, json, sharers.unwrap_or(1)));
            }
        }
        usable
    }
}

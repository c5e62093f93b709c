//! Comparing trees by meaning: spelling, key order and re-encryption make no difference.

use std::sync::Arc;

use super::path::PropertyPath;
use super::tree::{Json, Kind, Object, Secret};

/// One place where two trees differ. `None` means that the value is absent on that side.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: PropertyPath,
    pub before: Option<Json>,
    pub after: Option<Json>,
}

impl Difference {
    /// Whether both sides are secrets and one is closed, so that they may well be equal.
    pub fn is_uncertain(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, &self.after) else {
            return false;
        };
        before.as_secret().is_some()
            && after.as_secret().is_some()
            && (before.revealed().is_err() || after.revealed().is_err())
    }

    /// Whether a secret stands where a value stood in the open.
    pub fn becomes_secret(&self) -> bool {
        let was_open = self.before.as_ref().is_some_and(has_open_value);
        was_open
            && self
                .after
                .as_ref()
                .is_some_and(|after| after.as_secret().is_some())
    }

    /// Whether an import may cause it: Pulumi reads every number as a float, and some versions drop a null.
    pub fn may_come_from_import(&self) -> bool {
        let float = |value: &Option<Json>| value.as_ref()?.as_number()?.parse::<f64>().ok();
        let same_float = float(&self.before).is_some() && float(&self.before) == float(&self.after);
        same_float || self.before.iter().chain(&self.after).all(Json::is_null)
    }
}

/// Equality of the revealed values: a secret equals its content.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        equal(self, other, false)
    }
}

impl Json {
    /// Equality in which a secret differs from the same value in the open.
    pub fn same(&self, other: &Self) -> bool {
        equal(self, other, true)
    }
}

fn same_text(a: &Json, b: &Json) -> bool {
    let (Some(a), Some(b)) = (a.source(), b.source()) else {
        return false;
    };
    std::ptr::eq::<str>(&**a, &**b) || **a == **b
}

fn equal(a: &Json, b: &Json, strict: bool) -> bool {
    if same_text(a, b) {
        return true;
    }
    if let (Some(x), Some(y)) = (a.as_secret(), b.as_secret()) {
        let keys = |secret: &Secret| {
            secret
                .scope
                .keys
                .as_ref()
                .map(|keys| Arc::as_ptr(keys).addr())
        };
        let untouched = a.source().is_some() && b.source().is_some();
        if untouched && keys(x) == keys(y) && x.payload().is_some() && x.payload() == y.payload() {
            return true;
        }
    } else if strict && (a.as_secret().is_some() || b.as_secret().is_some()) {
        return false;
    }
    match (a.view(), b.view()) {
        (Kind::Null, Kind::Null) => true,
        (Kind::Bool(a), Kind::Bool(b)) => a == b,
        (Kind::String(a), Kind::String(b)) => a == b,
        (Kind::Number(a), Kind::Number(b)) => match (a.parse::<i128>(), b.parse::<i128>()) {
            (Ok(a), Ok(b)) => a == b,
            _ => a.parse::<f64>() == b.parse::<f64>(),
        },
        (Kind::Array(a), Kind::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b, strict))
        }
        (Kind::Object(a), Kind::Object(b)) => {
            a.entries().count() == b.entries().count()
                && a.entries()
                    .all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b, strict)))
        }
        _ => false,
    }
}

/// Every place where `after` differs from `before`, as deep as both have the same shape.
pub fn differences(before: &Json, after: &Json) -> Vec<Difference> {
    let mut found = Vec::new();
    descend(
        PropertyPath::default(),
        Some(before),
        Some(after),
        &mut found,
    );
    found
}

fn descend(
    path: PropertyPath,
    before: Option<&Json>,
    after: Option<&Json>,
    found: &mut Vec<Difference>,
) {
    if let (Some(old), Some(new)) = (before, after) {
        if old.same(new) {
            return;
        }
        let same_secrecy = old.as_secret().is_some() == new.as_secret().is_some();
        match (old.view(), new.view()) {
            (Kind::Object(old), Kind::Object(new)) if same_secrecy => {
                return descend_objects(&path, old, new, found);
            }
            (Kind::Array(old), Kind::Array(new)) if same_secrecy => {
                let are_lined_up = descend_lists(&path, old, new, found);
                if are_lined_up {
                    return;
                }
            }
            _ => {}
        }
    }
    found.push(Difference {
        path,
        before: before.cloned(),
        after: after.cloned(),
    });
}

fn descend_objects(path: &PropertyPath, old: &Object, new: &Object, found: &mut Vec<Difference>) {
    for (key, value) in old.entries() {
        descend(path.key(key), Some(value), new.get(key), found);
    }
    for (key, value) in new.entries() {
        if old.get(key).is_none() {
            descend(path.key(key), None, Some(value), found);
        }
    }
}

/// Returns false if the items cannot be lined up, so that the lists differ as a whole.
fn descend_lists(
    path: &PropertyPath,
    old: &[Json],
    new: &[Json],
    found: &mut Vec<Difference>,
) -> bool {
    if old.len() == new.len() {
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            descend(path.index(index), Some(old), Some(new), found);
        }
    } else if let Some(removed) = extras(old, new) {
        for index in removed {
            descend(path.index(index), old.get(index), None, found);
        }
    } else if let Some(added) = extras(new, old) {
        for index in added {
            descend(path.index(index), None, new.get(index), found);
        }
    } else {
        return false;
    }
    true
}

/// The indexes to take out of `long` to get `short`, if that can be done.
fn extras(long: &[Json], short: &[Json]) -> Option<Vec<usize>> {
    let mut wanted = short.iter().peekable();
    let extras = (0..long.len())
        .filter(|at| wanted.next_if(|item| item.same(&long[*at])).is_none())
        .collect();
    wanted.peek().is_none().then_some(extras)
}

fn has_open_value(value: &Json) -> bool {
    let mut parts = value
        .items()
        .iter()
        .chain(value.members().iter().map(|member| &member.value));
    value.as_secret().is_none()
        && !value.is_empty()
        && (!value.holds_secret() || parts.any(has_open_value))
}

//! Comparing trees by meaning: spelling, key order and re-encryption make no difference.

use std::sync::Arc;

use super::{Json, Kind};
use crate::state::path::PropertyPath;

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
        let keys = |secret: &super::Secret| secret.scope.keys.as_ref().map(Arc::as_ptr);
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
        if old.as_secret().is_some() == new.as_secret().is_some() {
            match (old.view(), new.view()) {
                (Kind::Object(old), Kind::Object(new)) => {
                    old.entries().for_each(|(key, value)| {
                        descend(path.key(key), Some(value), new.get(key), found)
                    });
                    let added = new.entries().filter(|(key, _)| old.get(key).is_none());
                    return added
                        .for_each(|(key, value)| descend(path.key(key), None, Some(value), found));
                }
                (Kind::Array(old), Kind::Array(new)) if old.len() == new.len() => {
                    let pairs = old.iter().zip(new).enumerate();
                    return pairs.for_each(|(at, (old, new))| {
                        descend(path.index(at), Some(old), Some(new), found)
                    });
                }
                (Kind::Array(old), Kind::Array(new)) => {
                    if let Some(removed) = extras(old, new) {
                        return removed
                            .into_iter()
                            .for_each(|at| descend(path.index(at), old.get(at), None, found));
                    }
                    if let Some(added) = extras(new, old) {
                        return added
                            .into_iter()
                            .for_each(|at| descend(path.index(at), None, new.get(at), found));
                    }
                }
                _ => {}
            }
        }
    }
    found.push(Difference {
        path,
        before: before.cloned(),
        after: after.cloned(),
    });
}

/// The indexes to take out of `long` to get `short`, if that can be done.
fn extras(long: &[Json], short: &[Json]) -> Option<Vec<usize>> {
    let mut wanted = short.iter().peekable();
    let extras = (0..long.len())
        .filter(|at| wanted.next_if(|item| item.same(&long[*at])).is_none())
        .collect();
    wanted.peek().is_none().then_some(extras)
}

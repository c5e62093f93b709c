//! What was secret stays secret, also where a whole resource gives way to another version of itself.

use std::collections::BTreeSet;

use super::property::mark_secret;
use crate::check::families::leaks::Leaks;
use crate::error::Result;
use crate::json::path::{PROPERTY_FIELDS, PropertyPath, Segment};
use crate::json::{Json, Kind};

/// Makes a secret of each value of `tree` that holds one of `leaks` in plain text, unless it stood so `before`.
pub fn hide_new_copies(leaks: &Leaks, before: Option<&Json>, tree: &mut Json) -> Result<()> {
    let is_new = |path: &PropertyPath| {
        let both = before.and_then(|before| before.at(path)).zip(tree.at(path));
        !both.is_some_and(|(old, new)| old.same(new))
    };
    let copies = leaks.copies_in_tree(tree).into_iter().map(|copy| copy.path);
    let paths: BTreeSet<PropertyPath> = copies
        .filter(|path| path.property().is_some() && is_new(path))
        .collect();
    paths.iter().try_for_each(|path| mark_secret(tree, path))
}

/// An open value that stands where a hidden one stood.
pub struct Successor<'a> {
    pub path: PropertyPath,
    pub hidden: &'a Json,
}

/// The open values of the resource `new` that take the place of one that `is_hidden` in `old`.
pub fn successors<'a>(
    old: &'a Json,
    new: &Json,
    is_hidden: &dyn Fn(&Json) -> bool,
) -> Vec<Successor<'a>> {
    let mut search = SuccessorSearch {
        is_hidden,
        found: Vec::new(),
    };
    for field in PROPERTY_FIELDS {
        if let Some((was, is)) = old.get(field).zip(new.get(field)) {
            search.visit(PropertyPath::of(&[field]), was, is);
        }
    }
    search.found
}

struct SuccessorSearch<'a, 'f> {
    is_hidden: &'f dyn Fn(&Json) -> bool,
    found: Vec<Successor<'a>>,
}

impl<'a> SuccessorSearch<'a, '_> {
    fn visit(&mut self, path: PropertyPath, old: &'a Json, new: &Json) {
        if (self.is_hidden)(new)
            || new.as_secret().is_some()
            || new.is_null()
            || !old.any(self.is_hidden)
        {
            return;
        }
        match (old.kind(), new.kind()) {
            _ if (self.is_hidden)(old) => self.note(path, old),
            (Kind::Object(was), Kind::Object(is)) => {
                for (key, value) in is.entries() {
                    if let Some(earlier) = was.get(key) {
                        self.visit(path.key(key), earlier, value);
                    }
                }
            }
            (Kind::Array(was), Kind::Array(is)) => self.visit_items(&path, was, is),
            _ if !new.any(self.is_hidden) && !new.is_empty() => self.note(path, old),
            _ => {}
        }
    }

    /// Where a list grew or shrank, a new item may stand for any hidden one that went.
    fn visit_items(&mut self, list: &PropertyPath, old: &'a [Json], new: &[Json]) {
        let is_among = |item: &Json, items: &[Json]| items.iter().any(|other| other.same(item));
        let gone: Vec<&Json> = old
            .iter()
            .filter(|item| item.any(self.is_hidden) && !is_among(item, new))
            .collect();
        for (at, item) in new
            .iter()
            .enumerate()
            .filter(|(_, item)| !is_among(item, old))
        {
            let path = list.join(&[Segment::Index(at)]);
            if old.len() == new.len() && old[at].any(self.is_hidden) {
                self.visit(path, &old[at], item);
            } else if old.len() != new.len() || is_among(&old[at], new) {
                for earlier in &gone {
                    self.visit(path.clone(), earlier, item);
                }
            }
        }
    }

    fn note(&mut self, path: PropertyPath, hidden: &'a Json) {
        if self.found.last().is_none_or(|last| last.path != path) {
            self.found.push(Successor { path, hidden });
        }
    }
}

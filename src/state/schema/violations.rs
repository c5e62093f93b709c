//! Where a struct's fields depart from what Pulumi reads. `check` turns these into findings.

use super::fields::{Fields, Shape, lookup};
use crate::json::Json;
use crate::json::path::{PropertyPath, Segment};
use crate::words::near_misses;

#[derive(Clone, Debug)]
pub struct Violation {
    pub path: PropertyPath,
    pub kind: ViolationKind,
}

#[derive(Clone, Debug)]
pub enum ViolationKind {
    WrongType {
        expected: Shape,
        found: &'static str,
    },
    /// The field stands twice, perhaps in different case.
    Repeated,
    Miscased {
        name: &'static str,
    },
    Unknown {
        near: Option<&'static str>,
    },
    /// JSON that cannot be decoded, such as a number beyond a float's range.
    Undecodable {
        cause: String,
    },
}

/// Collects the violations of a struct and of everything in it.
#[derive(Default)]
pub struct Inspection {
    pub violations: Vec<Violation>,
}

/// Where a value stands. It becomes a path only if there is a violation.
#[derive(Clone, Copy)]
enum Position<'a> {
    Top,
    Key(&'a Position<'a>, &'a str),
    Index(&'a Position<'a>, usize),
}

impl Position<'_> {
    fn path(self) -> PropertyPath {
        match self {
            Self::Top => PropertyPath::default(),
            Self::Key(above, key) => above.path().key(key),
            Self::Index(above, index) => above.path().join(&[Segment::Index(index)]),
        }
    }
}

impl Inspection {
    /// Inspects `members` as a struct with `fields`. A member without a value has only its key looked at.
    pub fn of<'j>(
        fields: Fields,
        members: impl Iterator<Item = (&'j str, Option<&'j Json>)>,
    ) -> Self {
        let mut inspection = Self::default();
        inspection.members(fields, members, Position::Top);
        inspection
    }

    fn note(&mut self, place: Position<'_>, kind: ViolationKind) {
        self.violations.push(Violation {
            path: place.path(),
            kind,
        });
    }

    fn members<'j>(
        &mut self,
        fields: Fields,
        members: impl Iterator<Item = (&'j str, Option<&'j Json>)>,
        above: Position<'_>,
    ) {
        let mut seen: Vec<&str> = Vec::with_capacity(16);
        for (key, value) in members {
            let place = Position::Key(&above, key);
            let Some((name, shape)) = lookup(fields, key) else {
                let near = near_misses(key, fields.iter().map(|(name, _)| *name))
                    .first()
                    .copied();
                self.note(place, ViolationKind::Unknown { near });
                continue;
            };
            if seen.contains(&name) {
                self.note(place, ViolationKind::Repeated);
            } else {
                seen.push(name);
                if name != key {
                    self.note(place, ViolationKind::Miscased { name });
                }
            }
            if let Some(value) = value {
                self.value(shape, value, place);
            }
        }
    }

    fn value(&mut self, shape: Shape, value: &Json, place: Position<'_>) {
        if !shape.admits(value) {
            return self.note(
                place,
                ViolationKind::WrongType {
                    expected: shape,
                    found: value.type_name(),
                },
            );
        }
        match shape {
            Shape::List(item) => {
                for (at, value) in value.items().iter().enumerate() {
                    self.value(*item, value, Position::Index(&place, at));
                }
            }
            Shape::Map(item) => {
                if let Some(key) = value.as_object().and_then(|object| object.repeated_key()) {
                    self.note(Position::Key(&place, key), ViolationKind::Repeated);
                }
                for member in value.members().iter() {
                    self.value(*item, &member.value, Position::Key(&place, &member.key));
                }
            }
            Shape::Struct(fields) => {
                self.members(
                    fields,
                    value
                        .members()
                        .iter()
                        .map(|member| (member.key.as_str(), Some(&member.value))),
                    place,
                );
            }
            _ => {}
        }
    }
}

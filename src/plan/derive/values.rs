//! The property steps that turn one version of a resource into another. No hidden value stands in them.

use crate::check::remedy::Operand;
use crate::check::remedy::Operation;
use crate::check::remedy::Private;
use crate::json::path::{INPUTS_COPY, PropertyPath};
use crate::json::{Difference, Json, Kind, Secret, literal};
use crate::secrets::mask::Mask;
use crate::state::urn::Urn;

pub struct ValueSteps<'a> {
    old: &'a Json,
    new: &'a Json,
    mask: &'a Mask,
    /// How many parameters the recipe has so far.
    parameters: &'a mut usize,
    /// In the order in which they must run: a secret is copied before its old place is set or removed.
    copies: Vec<Operation>,
    sets: Vec<Operation>,
    followers: Vec<Operation>,
    removed: Vec<String>,
    /// Every place that a step reads or changes.
    pub places: Vec<PropertyPath>,
}

/// `outputs.__inputs` is a secret whatever it holds, so a value there is as public as its twin in `inputs`.
pub fn as_input(path: &PropertyPath) -> PropertyPath {
    match path.strip_prefix(&PropertyPath::of(&["outputs", INPUTS_COPY])[..]) {
        Some(rest) => PropertyPath::of(&["inputs"]).join(rest),
        None => path.clone(),
    }
}

impl<'a> ValueSteps<'a> {
    pub fn new(old: &'a Json, new: &'a Json, mask: &'a Mask, parameters: &'a mut usize) -> Self {
        Self {
            old,
            new,
            mask,
            parameters,
            copies: Vec::new(),
            sets: Vec::new(),
            followers: Vec::new(),
            removed: Vec::new(),
            places: Vec::new(),
        }
    }

    pub fn add(&mut self, difference: &Difference) {
        let Difference {
            path,
            before,
            after,
        } = difference;
        let item_of = path
            .split_last()
            .filter(|(last, _)| last.key().is_none() && (before.is_none() || after.is_none()))
            .map(|(_, list)| PropertyPath(list.to_vec()));
        if let (Some(list), Some(Some(parts))) = (
            &item_of,
            before
                .as_ref()
                .and_then(Json::as_str)
                .map(Urn::new)
                .as_ref()
                .map(Urn::parts),
        ) && list.property().is_none()
        {
            let pattern = format!(
                "urn:pulumi:.*::{}",
                regex::escape(&format!("{}::{}", parts.chain, parts.name)).replace("\\-", "-")
            );
            self.removed.push(format!(
                "{}[?match(@, {})]",
                list.to_query(),
                literal(&pattern)
            ));
            return self.places.push(list.clone());
        }
        // A position in a list means another item on a second run, so a list that grows or shrinks is set whole.
        let place = self.outside_secrets(item_of.as_ref().unwrap_or(path));
        if self.places.contains(&place) {
            return;
        }
        self.places.push(place.clone());
        match self.new.at(&place) {
            Some(value) => self.set(&place, value),
            None => self.removed.push(place.to_query()),
        }
    }

    /// `path`, cut where something hidden starts.
    fn outside_secrets(&self, path: &PropertyPath) -> PropertyPath {
        let hides = |length: &usize| {
            let prefix = PropertyPath(path[..*length].to_vec());
            !prefix.is_inputs_copy()
                && (self.mask.hides(&as_input(&prefix))
                    || path[*length]
                        .key()
                        .is_some_and(|key| self.mask.hides_key(&prefix, key)))
        };
        PropertyPath(path[..(1..path.len()).find(hides).unwrap_or(path.len())].to_vec())
    }

    fn set(&mut self, path: &PropertyPath, value: &Json) {
        let query = || path.to_query();
        let copy = |from: &PropertyPath| Operation::Copy {
            from: from.to_query(),
            to: query(),
        };
        let twin = as_input(path);
        if twin != *path && self.new.at(&twin) == Some(value) {
            self.followers.push(copy(&twin));
            return self.places.push(twin);
        }
        if twin == *path && !value.holds_secret() && self.mask.apply(path, value) == *value {
            return self.sets.push(Operation::Set {
                path: query(),
                value: Operand::public(value),
            });
        }
        if value.as_secret().is_some() && self.old.at(path) == Some(value) {
            return self.sets.push(Operation::MarkSecret(query()));
        }
        if let Some(from) = self.earlier_place(value) {
            self.copies.push(copy(&from));
            return self.places.push(from);
        }
        if let Kind::Object(object) = value.kind()
            && self.old.at(path).is_none()
            && !self.mask.hides(path)
            && !object
                .iter()
                .any(|member| self.mask.hides_key(path, &member.key))
        {
            for (key, member) in object.entries() {
                self.set(&path.key(key), member);
            }
            return;
        }
        *self.parameters += 1;
        let private = Private::of(
            format!("value-{}", self.parameters),
            format!("The new `{path}`."),
            value,
        );
        self.sets.push(Operation::Set {
            path: query(),
            value: Operand::Private(private),
        });
    }

    /// Where the secret `value` stood before.
    fn earlier_place(&self, value: &Json) -> Option<PropertyPath> {
        let payload = value.as_secret()?.payload()?;
        let mut place = None;
        self.old
            .walk(&mut PropertyPath::default(), &mut |path, node| {
                if node.as_secret().and_then(Secret::payload) == Some(payload) {
                    place.get_or_insert_with(|| path.clone());
                }
                node.as_secret().is_none()
            });
        place
    }

    pub fn steps(&self) -> Vec<Operation> {
        let removal = (!self.removed.is_empty()).then(|| Operation::Remove {
            paths: self.removed.clone(),
            only: Vec::new(),
        });
        [&self.copies, &self.sets, &self.followers]
            .into_iter()
            .flatten()
            .cloned()
            .chain(removal)
            .collect()
    }
}

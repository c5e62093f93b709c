//! One property of a step: what the program says, the stored input and the stored output; and who is behind their difference.

use super::harmless::{differ, harmless_cause, leaves};
use crate::facts::role::{Role, Roles};
use crate::json::path::PropertyPath;
use crate::json::special::{MASK, UNKNOWN, is_marker};
use crate::json::{Difference, Json};
use crate::runs::step::{PreviewStep, is_listed_as_default, is_sent};

pub struct Values<'a> {
    pub step: &'a PreviewStep,
    pub path: &'a PropertyPath,
    /// The program's value, after the provider has filled in its defaults.
    pub declared: Option<&'a Json>,
    pub input: Option<&'a Json>,
    pub output: Option<&'a Json>,
    /// The output after the step, which a refresh has read.
    pub read: Option<&'a Json>,
}

/// Who is behind a diff, as far as its own values tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The program sends another value than it did.
    Program,
    /// The provider fills the input in, and now otherwise.
    Default,
    /// The same, of the object's name.
    AutoName,
    /// The stored input alone differs.
    Input,
    /// The stored output alone differs.
    Output,
    /// Neither the state nor, perhaps, the program has a value.
    Unread,
    /// All three agree.
    Nobody,
    /// It is no input, or a secret hides it.
    Unseen,
}

impl<'a> Values<'a> {
    pub fn at(step: &'a PreviewStep, path: &'a PropertyPath) -> Self {
        Self {
            step,
            path,
            declared: side(&step.new, "inputs", path),
            input: side(&step.old, "inputs", path),
            output: side(&step.old, "outputs", path),
            read: side(&step.new, "outputs", path),
        }
    }

    pub fn is_input(&self) -> bool {
        self.declared.is_some() || self.input.is_some()
    }

    pub fn inputs_differ(&self) -> bool {
        differ(self.input, self.declared)
    }

    /// The engine lists the inputs that a program sends. `pulumi import` lists none, until the first `up`.
    pub fn is_imported(&self) -> bool {
        let (old, new) = (&self.step.old, &self.step.new);
        let has_had_no_up = old.get("created").is_some()
            && old.get("sourcePosition").is_none()
            && old.get("propertyDependencies").is_none_or(Json::is_empty)
            && new.get("sourcePosition").is_some();
        !old.text("importID").is_empty() || has_had_no_up
    }

    pub fn origin(&self) -> Origin {
        let has_output = self.output.is_some_and(|output| !output.is_empty());
        if !self.is_input() {
            return if has_output {
                Origin::Unseen
            } else {
                Origin::Unread
            };
        }
        if !self.inputs_differ() {
            return match self.output_agrees() {
                _ if is_hidden(self.declared) => Origin::Unseen,
                Some(false) => Origin::Output,
                None if has_output => Origin::Unseen,
                Some(true) | None => Origin::Nobody,
            };
        }
        let [was_sent, is_sent] =
            [&self.step.old, &self.step.new].map(|tree| is_sent(tree, self.path));
        let is_filled_in = match self.declared {
            Some(_) => is_sent == Some(false),
            None => is_listed_as_default(&self.step.old, self.path),
        };
        if is_filled_in
            && (was_sent != Some(true) || self.input.is_none())
            && !self.repeats_sent_change()
        {
            return if self.is_name() {
                Origin::AutoName
            } else {
                Origin::Default
            };
        }
        if has_output && self.declared.is_some() && self.is_output_declared() {
            return Origin::Input;
        }
        let is_blank = |value: Option<&Json>| value.is_none_or(Json::is_empty);
        if self.is_imported() && is_blank(self.input) && self.output.is_none_or(Json::is_null) {
            return Origin::Unread;
        }
        Origin::Program
    }

    /// Whether the provider only copies what the program changed in another input, as from `tags` to `tagsAll`.
    fn repeats_sent_change(&self) -> bool {
        let is_distinctive = |value: &Json| value.as_str().is_some() || value.as_object().is_some();
        if self.path.len() < 2 && !self.declared.is_some_and(is_distinctive) {
            return false;
        }
        let inputs = self.step.new.get("inputs").map_or(&[][..], Json::members);
        inputs.iter().any(|member| {
            let path =
                PropertyPath::of(&[&member.key]).join(self.path.get(1..).unwrap_or_default());
            let other = Values::at(self.step, &path);
            is_sent(&self.step.new, &path) == Some(true)
                && other.input == self.input
                && other.declared == self.declared
        })
    }

    /// Whether the output has all that the program says. Providers add keys of their own.
    fn output_agrees(&self) -> Option<bool> {
        let (declared, output) = self
            .declared
            .zip(self.output)
            .filter(|_| !is_hidden(self.output))?;
        let is_added_key = |leaf: &Difference| {
            leaf.before.is_none() && leaf.path.last().is_some_and(|last| last.key().is_some())
        };
        Some(leaves(declared, output).iter().all(is_added_key))
    }

    /// What the program removes from an object is still among its outputs, so only whole values count.
    fn is_output_declared(&self) -> bool {
        !is_hidden(self.declared)
            && !differ(self.output, self.declared)
            && harmless_cause(self.input, self.declared).is_none()
    }

    fn is_name(&self) -> bool {
        let Some((stored, new)) = self
            .input
            .and_then(Json::as_str)
            .zip(self.declared.and_then(Json::as_str))
        else {
            return false;
        };
        let own = self.step.urn.name().to_lowercase();
        let is_made_of_own =
            |name: &str| name.len() > own.len() && name.to_lowercase().starts_with(&own);
        Roles::of(self.step.urn.type_token()).role(&self.path.to_string()) == Role::Names
            || (is_made_of_own(stored) && is_made_of_own(new))
    }
}

pub fn is_hidden(value: Option<&Json>) -> bool {
    value.is_some_and(|value| value.any(|part| part.as_str().is_some_and(is_marker)))
}

pub fn side<'a>(resource: &'a Json, field: &str, path: &PropertyPath) -> Option<&'a Json> {
    let mut node = resource.get(field)?;
    for segment in path.iter() {
        // A marker stands for everything below it.
        if matches!(node.as_str(), Some(MASK | UNKNOWN)) {
            break;
        }
        node = node.child(segment)?;
    }
    Some(node)
}

//! One object behind two entries, or behind both halves of a replacement. Pulumi deletes last, so the delete wins.
//!
//! Such an object has no identity but its inputs. That shows in an id that is made of them, as a grant's is, or in
//! its type's label as a relation.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::index::Index;
use crate::asking::relatives::leaves;
use crate::check::certainty::{Danger, Test};
use crate::check::codes;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::facts::Facts;
use crate::facts::holdings::{Kind, Label};
use crate::facts::marks::unique_output;
use crate::facts::naming::is_part_of;
use crate::facts::role::{Role, Roles};
use crate::json::Json;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::urn::{ProviderRef, Urn, package};

/// Of the entries that share a value, or the forms of one type's ids, this many are looked at.
const MOST_COMPARED: usize = 50;

/// A resource as it is before `up`, or as it will be.
struct Entry<'a> {
    urn: &'a Urn,
    part: Part,
    /// Empty for an object that is still to be made.
    id: String,
    /// Empty for a default one, whose name changes with its version.
    provider: String,
    inputs: Vec<(String, Json)>,
    has_unique_output: bool,
    is_relation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// `creates_first` is of a replacement.
    Goes {
        op: &'static str,
        creates_first: bool,
    },
    Comes,
    Stays,
}

/// The inputs of which an id is made.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct IdForm {
    texts: Vec<String>,
    lists: Vec<String>,
}

pub fn verdicts<'a>(index: &Index<'a>, steps: &[&'a PreviewStep]) -> Vec<Verdict> {
    let entries = entries(index, steps);
    let forms: Vec<Option<IdForm>> = entries.iter().map(Entry::id_form).collect();
    let (by_id, by_value) = (by_id(&entries, &forms), by_value(&entries));
    let mut found = Vec::new();
    let mut told = HashSet::new();
    for (entry, form) in entries.iter().zip(&forms) {
        let of_id = form.iter().flat_map(|form| {
            let alike = entry.key(form).and_then(|key| by_id.get(&key));
            let alike = alike.into_iter().flatten().take(MOST_COMPARED);
            alike.filter(|other| entry.shares_id_with(other, form))
        });
        let said = entry.statements();
        let sharing = said.iter().filter_map(|it| by_value.get(it));
        let of_values = sharing.flat_map(|all| all.iter().take(MOST_COMPARED));
        let of_values = of_values.filter(|other| entry.says_the_same(&said, other));
        let verdict = of_id
            .chain(of_values)
            .find_map(|other| entry.meeting(other, form.as_ref()));
        found.extend(verdict.filter(|it| told.insert(it.urn.clone())));
    }
    found
}

/// The objects that come or go, and the others of their kinds.
fn entries<'a>(index: &Index<'a>, steps: &[&'a PreviewStep]) -> Vec<Entry<'a>> {
    let mut all = Vec::new();
    for step in steps.iter().filter(|it| !it.is_refresh) {
        if step.loses_object() {
            let is_delete = step.new.is_null();
            let part = Part::Goes {
                op: if is_delete { "delete" } else { "replace" },
                creates_first: !is_delete
                    && step.old.text("provider") == step.new.text("provider")
                    && step.old.has_flag("delete"),
            };
            all.push(Entry::of(&step.urn, &step.old, part));
        }
        if matches!(step.op, StepOp::Create | StepOp::Replace) {
            all.push(Entry::of(&step.urn, &step.new, Part::Comes));
        }
    }
    let tokens: HashSet<&str> = all.iter().map(|it| it.urn.type_token()).collect();
    let has_relation = all
        .iter()
        .any(|it| it.is_relation && it.part != Part::Comes);
    for stored in &index.neighbours.resources {
        let token = stored.type_token.as_str();
        let change = index.change_of(stored.urn.as_str());
        let stays = stored.custom
            && !stored.delete
            && !stored.external
            && change.is_none_or(|it| !it.destroys());
        if stays
            && (tokens.contains(token) || (has_relation && is_relation(token)))
            && let Some(mut tree) = index.open(stored)
        {
            if let Some(inputs) = change.and_then(|step| step.new.get("inputs")) {
                tree.insert("inputs", inputs.clone());
            }
            all.push(Entry::of(&stored.urn, &tree, Part::Stays));
        }
    }
    all.retain(|it| {
        let (token, facts) = (it.urn.type_token(), Facts::of_type(it.urn.type_token()));
        !it.urn.is_provider()
            && !facts.reads_nothing_back()
            && !facts.manages_anything()
            && !facts.shares_object(token)
    });
    all
}

fn is_relation(token: &str) -> bool {
    Kind::of(token).label() == Some(Label::Relation)
}

type IdKey<'e> = (&'e str, &'e str, &'e IdForm, Vec<&'e str>);

/// What remains after `up`, under each id that it would have in the forms of its type.
fn by_id<'e, 'a>(
    entries: &'e [Entry<'a>],
    forms: &'e [Option<IdForm>],
) -> HashMap<IdKey<'e>, Vec<&'e Entry<'a>>> {
    let mut of_type: HashMap<&str, Vec<&IdForm>> = HashMap::new();
    for (entry, form) in entries.iter().zip(forms) {
        let known = of_type.entry(entry.urn.type_token()).or_default();
        let is_new = |form: &&IdForm| known.len() < MOST_COMPARED && !known.contains(form);
        known.extend(form.as_ref().filter(is_new));
    }
    let mut index: HashMap<IdKey<'e>, Vec<&Entry<'_>>> = HashMap::new();
    for entry in remaining(entries) {
        for key in of_type[entry.urn.type_token()]
            .iter()
            .filter_map(|form| entry.key(form))
        {
            index.entry(key).or_default().push(entry);
        }
    }
    index
}

fn by_value<'e, 'a>(entries: &'e [Entry<'a>]) -> HashMap<(&'e str, &'e str), Vec<&'e Entry<'a>>> {
    let mut index: HashMap<_, Vec<&Entry<'_>>> = HashMap::new();
    for entry in remaining(entries) {
        for statement in entry.statements() {
            index.entry(statement).or_default().push(entry);
        }
    }
    index
}

fn remaining<'e, 'a>(entries: &'e [Entry<'a>]) -> impl Iterator<Item = &'e Entry<'a>> {
    entries
        .iter()
        .filter(|it| matches!(it.part, Part::Comes | Part::Stays))
}

fn texts(value: &Json) -> impl Iterator<Item = &str> {
    leaves(value)
        .into_iter()
        .filter_map(Json::as_str)
        .filter(|text| !text.is_empty())
}

impl<'a> Entry<'a> {
    fn of(urn: &'a Urn, tree: &Json, part: Part) -> Self {
        let provider = ProviderRef::parse(tree.text("provider")).urn;
        let inputs = Roles::of(urn.type_token()).keyed_inputs(tree).into_iter();
        Self {
            urn,
            part,
            id: if part == Part::Comes {
                ""
            } else {
                tree.text("id")
            }
            .to_owned(),
            provider: if provider.is_default_provider() {
                String::new()
            } else {
                provider.to_string()
            },
            inputs: inputs.map(|(key, value)| (key, value.clone())).collect(),
            has_unique_output: unique_output(tree).is_some()
                && tree
                    .get("outputs")
                    .is_some_and(|it| it.text("arn") != tree.text("id")),
            is_relation: is_relation(urn.type_token()),
        }
    }

    fn input(&self, key: &str) -> Option<&Json> {
        let mut inputs = self.inputs.iter();
        inputs
            .find(|(own, value)| own == key && !value.is_empty())
            .map(|(_, value)| value)
    }

    /// `None` unless its inputs account for all of its id.
    fn id_form(&self) -> Option<IdForm> {
        let (mut form, mut parts) = (IdForm::default(), vec!["true", "false"]);
        for (key, value) in self
            .inputs
            .iter()
            .filter(|(_, value)| value.as_object().is_none())
        {
            let known = parts.len();
            parts.extend(texts(value).filter(|text| is_part_of(text, &self.id)));
            if parts.len() > known && value.as_array().is_some() {
                form.lists.push(key.clone());
            } else if parts.len() > known {
                form.texts.push(key.clone());
            }
        }
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let rest = parts.iter().fold(self.id.to_lowercase(), |rest, part| {
            rest.replace(&part.to_lowercase(), " ")
        });
        // The revisions of a task definition share their id, and each has its ARN.
        let is_revision = self.has_unique_output && self.sole_role(&form) == Some(Role::Setting);
        (!form.texts.is_empty() && !is_revision && !rest.contains(char::is_alphanumeric))
            .then_some(form)
    }

    /// The role of the input that is all of an id, if one is.
    fn sole_role(&self, form: &IdForm) -> Option<Role> {
        match (&form.texts[..], &form.lists[..]) {
            ([only], []) => Some(Roles::of(self.urn.type_token()).role(only)),
            _ => None,
        }
    }

    fn key<'e>(&'e self, form: &'e IdForm) -> Option<IdKey<'e>> {
        let values = form.texts.iter().map(|key| self.input(key)?.as_str());
        Some((
            self.urn.type_token(),
            &self.provider,
            form,
            values.collect::<Option<_>>()?,
        ))
    }

    /// The texts of `form` are the same in both. An empty list stands for all there is.
    fn shares_id_with(&self, other: &Self, form: &IdForm) -> bool {
        let overlap = |key: &String| {
            self.input(key)
                .zip(other.input(key))
                .is_none_or(|(own, others)| {
                    let own: HashSet<&str> = texts(own).collect();
                    texts(others).any(|text| own.contains(text))
                })
        };
        let roles = Roles::of(self.urn.type_token());
        let is_elsewhere = |(key, _): &(String, Json)| {
            let (own, others) = (self.input(key), other.input(key));
            match roles.role(key) {
                Role::Places => own != others,
                Role::MayPlace => own.zip(others).is_some_and(|(own, others)| own != others),
                Role::Names | Role::Setting => false,
            }
        };
        form.lists.iter().all(overlap) && !self.inputs.iter().chain(&other.inputs).any(is_elsewhere)
    }

    /// What a relation says, with `roles: [a]` the same as `role: a`.
    fn statements(&self) -> BTreeSet<(&str, &str)> {
        let inputs = self
            .inputs
            .iter()
            .filter(|(key, _)| self.is_relation && !matches!(key.as_str(), "name" | "description"));
        inputs
            .flat_map(|(key, value)| texts(value).map(|text| (key.trim_end_matches('s'), text)))
            .collect()
    }

    /// Whether this goes, and one of the two says all that the other does.
    fn says_the_same(&self, said: &BTreeSet<(&str, &str)>, other: &Self) -> bool {
        let is_beside = self.provider == other.provider
            && package(self.urn.type_token()) == package(other.urn.type_token());
        if !is_beside || !matches!(self.part, Part::Goes { .. }) {
            return false;
        }
        let others = other.statements();
        said.len().min(others.len()) > 1 && (said.is_subset(&others) || others.is_subset(said))
    }

    /// What follows if this and `other`, which remains, are one object.
    fn meeting(&self, other: &Self, form: Option<&IdForm>) -> Option<Verdict> {
        let undoes =
            |fact: String| Verdict::new(&codes::UNDOES_ANOTHER, &fact).likely(Test::ScratchStack);
        let verdict = match (self.part, other.part) {
            (Part::Goes { creates_first, op }, _) if self.urn == other.urn => {
                // What has a name or an ARN of its own is not made twice: that create fails, or makes another revision.
                let is_named = form.is_some_and(|it| self.sole_role(it).is_some_and(|role| role != Role::Places));
                let holds_data = matches!(Kind::of(self.urn.type_token()).label(), Some(Label::Holds(_)));
                if !creates_first || is_named || holds_data || self.has_unique_output {
                    return None;
                }
                let fact = "The new one is created first, and what makes up the old one's identity stays.";
                Verdict::new(&codes::REPLACES_ITSELF, fact).about(self.urn).of_step(op)
            }
            (Part::Goes { op, .. }, Part::Comes) => undoes(format!(
                "It and {}, which is made first, seem to be one object. So this delete would take away what that declares.",
                other.urn.label()
            ))
            .hinted(format!(
                "If it was only renamed, give `{}` the alias `{}`, and `deleteBeforeReplace`. Otherwise delete it in one `up`, and make the other in the next.",
                other.urn.name(),
                self.urn
            ))
            .about(self.urn)
            .of_step(op),
            (Part::Goes { op, .. }, _) => undoes(format!(
                "It and {}, which stays, seem to be one object. So its delete would take away what that declares.",
                other.urn.label()
            ))
            .hinted("Deploy `retainOnDelete` for it first, so that it leaves the stack and the object stays.")
            .about(self.urn)
            .of_step(op),
            (Part::Stays, Part::Comes) if self.inputs != other.inputs => undoes(format!(
                "It seems to be the object of {}, with other settings. So its create would overwrite what that declares, or fail.",
                self.urn.label()
            ))
            .hinted("Declare the object once, with all its settings.")
            .about(other.urn)
            .of_step(StepOp::Create.name()),
            _ => return None,
        };
        Some(Verdict {
            severity: Severity::Warning,
            ..verdict.endangering(Danger::Undoes)
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::diagnose::testing::{entry, explained, step, with_inputs};

    fn grant(name: &str, role: &str, objects: &[&str]) -> Value {
        let mut grant = entry("a:b:Grant", name, json!({"role": role, "objects": objects}));
        grant["id"] = json!([&[role], objects].concat().join("_"));
        grant
    }

    fn undoes(state: &[Value], steps: &[Value]) -> bool {
        explained(state, steps)
            .iter()
            .any(|it| it.ends_with("Undoes"))
    }

    #[test]
    fn a_replacement_meets_itself_only_if_it_creates_first_and_its_ids_parts_stay() {
        let first = |role: &str, objects: &[&str], creates_first: bool| {
            let mut old = grant("read", "viewer", &["books", "maps"]);
            old["delete"] = json!(creates_first);
            let new = with_inputs(&old, json!({"role": role, "objects": objects}));
            explained(&[], &[step("replace", &old, &new, &["objects"])]).remove(0)
        };
        for objects in [&["books", "loans", "maps"][..], &["maps"], &[]] {
            assert_eq!(
                first("viewer", objects, true),
                "replaces-itself likely Undoes"
            );
        }
        assert_eq!(first("viewer", &["maps"], false), "real-change likely Loss");
        assert_eq!(first("viewer", &["loans"], true), "real-change likely Loss");
        assert_eq!(first("editor", &["maps"], true), "real-change likely Loss");
    }

    #[test]
    fn a_delete_or_a_create_meets_the_entry_that_covers_its_object() {
        let all = grant("all", "viewer", &[]);
        for (role, expected) in [("viewer", true), ("editor", false)] {
            let one = grant("one", role, &["books"]);
            let delete = step("delete", &one, &Value::Null, &[]);
            assert_eq!(undoes(&[all.clone(), one.clone()], &[delete]), expected);
            let create = step("create", &Value::Null, &one, &[]);
            assert_eq!(undoes(std::slice::from_ref(&all), &[create]), expected);
        }
    }

    #[test]
    fn a_new_revision_is_another_object() {
        let mut old = entry("a:b:Task", "web", json!({"family": "web-id", "image": "1"}));
        old["delete"] = json!(true);
        let new = with_inputs(&old, json!({"family": "web-id", "image": "2"}));
        assert!(!undoes(&[], &[step("replace", &old, &new, &["image"])]));
    }

    #[test]
    fn relations_of_two_types_are_one_if_they_say_the_same() {
        let old = entry(
            "aws:iam/policyAttachment:PolicyAttachment",
            "all",
            json!({"name": "n", "policyArn": "p", "roles": ["a", "b"]}),
        );
        for (role, expected) in [("b", true), ("c", false)] {
            let new = entry(
                "aws:iam/rolePolicyAttachment:RolePolicyAttachment",
                "one",
                json!({"policyArn": "p", "role": role}),
            );
            let steps = [
                step("create", &Value::Null, &new, &[]),
                step("delete", &old, &Value::Null, &[]),
            ];
            assert_eq!(undoes(&[], &steps), expected);
        }
    }
}

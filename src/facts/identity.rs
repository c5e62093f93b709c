//! The one answer to "is this the same object?".
//!
//! Two entries are one object if they have one id or one ARN, are of one kind, live in one place, and no input
//! tells them apart. Each of those may be unknown, and then so is the answer.

use std::cell::OnceCell;
use std::sync::Arc;

use super::files::IdScope;
use super::lookup::Facts;
use super::marks::{Marks, compare_marks, has_random_id, random_parts, unique_output};
use super::naming::names_in;
use super::pointing::{Pointing, pointing_within};
use super::role::{Role, Roles};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;
use crate::secrets::keyring::Keyring;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::package;

/// In order: the least that any part of the evidence allows is the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sameness {
    Different,
    CannotTell,
    Same,
}

/// An entry of a state, as a claim on a cloud object.
pub struct Claim<'a> {
    pub resource: &'a Resource,
    pub(super) provider: Option<&'a Resource>,
    keys: &'a Arc<Keyring>,
    tree: OnceCell<Json>,
}

/// Whether deleting the resource would delete a cloud object that its id names.
pub fn owns_its_id(resource: &Resource) -> bool {
    !resource.external && names_object(resource)
}

/// Whether its id names a cloud object, which it may only have looked up.
pub fn names_object(resource: &Resource) -> bool {
    let facts = Facts::of_type(&resource.type_token);
    resource.custom
        && !resource.is_provider()
        && !facts.has_no_cloud()
        && !facts.is_constant_id(&resource.id)
        && !facts.shares_object(&resource.type_token)
}

/// The two may be of different states.
pub fn sameness(one: &Claim<'_>, other: &Claim<'_>) -> Sameness {
    if Facts::plain_id(&one.resource.id) == Facts::plain_id(&other.resource.id) {
        return sameness_but_for_ids(one, other);
    }
    // A provider's later version may give an object another id.
    let family = |claim: &Claim<'_>| claim.facts().family(&claim.resource.type_token);
    let mark = one.mark();
    if mark.is_some()
        && mark == other.mark()
        && family(one) == family(other)
        && differing_roles(one, other).is_empty()
    {
        Sameness::Same
    } else {
        Sameness::Different
    }
}

/// For entries of two stacks, which would be `within_one` if they were of one. Two stacks often have
/// equal settings and equal names, and other credentials. So those alone do not show one object.
pub fn across_stacks(one: &Claim<'_>, other: &Claim<'_>, within_one: Sameness) -> Sameness {
    let created = [one, other].map(|claim| claim.tree().text("created"));
    let provider_ids = [one, other].map(|claim| claim.provider.map(|it| &it.id));
    let is_one_entry = (!created[0].is_empty() && created[0] == created[1])
        || (provider_ids[0].is_some() && provider_ids[0] == provider_ids[1]);
    let facts = one.facts();
    let is_worldwide = facts.is_absolute_id(&one.resource.id)
        || facts.id_scope(&one.resource.type_token) == IdScope::World
        || has_random_id(one.tree())
        || (one.mark().is_some() && one.mark() == other.mark());
    let was_made = |claim: &Claim<'_>| {
        !claim.tree().text("created").is_empty() && claim.tree().text("importID").is_empty()
    };
    match compare_marks(one.tree(), other.tree()) {
        Marks::Differ(_) => Sameness::Different,
        _ if is_one_entry || is_worldwide => within_one,
        // One place has no room for two creates under one name.
        _ if was_made(one) && was_made(other) && one.is_named_by_id() => Sameness::Different,
        Marks::Agree | Marks::Silent => within_one.min(Sameness::CannotTell),
    }
}

/// For two entries whose ids are known to mean the same, as where a create and an import spell one differently.
pub fn sameness_but_for_ids(one: &Claim<'_>, other: &Claim<'_>) -> Sameness {
    if !names_object(one.resource) || !names_object(other.resource) {
        return Sameness::CannotTell;
    }
    if one.facts().manages_anything() != other.facts().manages_anything() {
        return Sameness::CannotTell;
    }
    match by_kind(one, other) {
        Sameness::Different => Sameness::Different,
        kind => kind.min(by_place(one, other)).min(by_inputs(one, other)),
    }
}

/// A type may have been renamed in a way that the facts do not know.
fn by_kind(one: &Claim<'_>, other: &Claim<'_>) -> Sameness {
    let [token, others] = [one, other].map(|claim| claim.resource.type_token.as_str());
    if token == others || one.facts().family(token) == other.facts().family(others) {
        return Sameness::Same;
    }
    let is_one_cloud =
        package(token) == package(others) || one.facts().shares_cloud_with(other.facts());
    if !is_one_cloud || one.borrows_id() || other.borrows_id() {
        return Sameness::Different;
    }
    if one.facts().name_is_id(token) {
        return Sameness::Different;
    }
    match by_unique_output(one, other) {
        Some(answer) => answer,
        // The name is the id, so that objects of any two kinds may well share it.
        None if one.is_named_by_id()
            && other.is_named_by_id()
            && one.resource.urn.name() != other.resource.urn.name()
            && noun(token) != noun(others) =>
        {
            Sameness::Different
        }
        None => Sameness::CannotTell,
    }
}

fn noun(token: &str) -> &str {
    token.rsplit(':').next().unwrap_or_default()
}

fn by_place(one: &Claim<'_>, other: &Claim<'_>) -> Sameness {
    let facts = one.facts();
    let scope = facts.id_scope(&one.resource.type_token);
    if scope == IdScope::World || facts.is_absolute_id(&Facts::plain_id(&one.resource.id)) {
        return Sameness::Same;
    }
    // Pulumi gives a provider a new id when it comes to point elsewhere.
    let reference = |claim: &Claim<'_>| {
        claim
            .resource
            .link(Link::Provider)
            .map(|link| link.id.clone())
    };
    let is_one_provider = reference(one) == reference(other);
    let pointing = match one.provider.zip(other.provider) {
        Some((own, others)) if *own.text == *others.text => Pointing::Alike,
        Some(_) => pointing_within(facts, scope, &one.settings(), &other.settings()),
        None => Pointing::Unstated(String::new()),
    };
    match (pointing, by_unique_output(one, other)) {
        (Pointing::Alike, _) => Sameness::Same,
        (Pointing::Unstated(_) | Pointing::Unclear(_), _) if is_one_provider => Sameness::Same,
        (_, Some(answer)) => answer,
        (Pointing::Elsewhere(_), None) => Sameness::Different,
        (_, None) => Sameness::CannotTell,
    }
}

/// By an output that the cloud made, and that no other object in the world has.
fn by_unique_output(one: &Claim<'_>, other: &Claim<'_>) -> Option<Sameness> {
    one.facts().unique_outputs().find_map(|path| {
        let is_equal = one.computed(&path)? == other.computed(&path)?;
        Some(if is_equal {
            Sameness::Same
        } else {
            Sameness::Different
        })
    })
}

/// An id may be unique only within a parent. Then the inputs name different objects.
fn by_inputs(one: &Claim<'_>, other: &Claim<'_>) -> Sameness {
    let id = &one.resource.id;
    let is_opaque = random_parts(id).next().is_some();
    let is_name = one.is_named_by_id() || other.is_named_by_id();
    let is_borrowed = one.borrows_id() || other.borrows_id();
    if !is_borrowed && (one.facts().is_absolute_id(id) || (is_opaque && !is_name)) {
        return Sameness::Same;
    }
    let differing = differing_roles(one, other);
    // Where the id is one's name, the other's inputs are those of an object that it no longer stands for.
    if differing.is_empty()
        || (is_name
            && differing.contains(&Role::Names)
            && one.is_named_by_id() != other.is_named_by_id())
    {
        Sameness::Same
    } else if is_borrowed || differing.contains(&Role::Places) {
        Sameness::Different
    } else {
        Sameness::CannotTell
    }
}

/// The roles of the identifying inputs that both have, with other values.
fn differing_roles(one: &Claim<'_>, other: &Claim<'_>) -> Vec<Role> {
    let differs = |(key, _, value): &(&str, Role, &Json)| {
        let others = other.inputs().and_then(|inputs| inputs.get(key));
        others.is_some_and(|others| is_visible(value) && is_visible(others) && others != *value)
    };
    let differing = one.identifying_inputs().filter(differs);
    differing.map(|(_, role, _)| role).collect()
}

fn is_visible(value: &Json) -> bool {
    value.revealed().is_ok() && !value.as_str().is_some_and(is_marker)
}

impl<'a> Claim<'a> {
    /// The resource at `at` of `graph`, whose secrets open with `keys`.
    pub fn at(graph: &Graph<'a>, at: usize, keys: &'a Arc<Keyring>) -> Self {
        let all = graph.resources;
        Self {
            resource: &all[at],
            provider: graph
                .target(at, Link::Provider)
                .map(|provider| &all[provider]),
            keys,
            tree: OnceCell::new(),
        }
    }

    fn facts(&self) -> Facts {
        Facts::of_type(&self.resource.type_token)
    }

    fn tree(&self) -> &Json {
        self.tree
            .get_or_init(|| self.resource.open(self.keys).unwrap_or_default())
    }

    /// Its ARN or the like. A part of an object, such as a secret's version, has that of the whole in its id.
    pub(super) fn mark(&self) -> Option<String> {
        let id = self.resource.id.to_lowercase();
        unique_output(self.tree()).filter(|mark| id == *mark || !id.contains(mark))
    }

    /// Its id, and the inputs that name its object.
    pub fn names(&self) -> Vec<&str> {
        let named = names_in(self.tree()).into_iter().map(|(_, name)| name);
        named.chain([self.resource.id.as_str()]).collect()
    }

    fn inputs(&self) -> Option<&Json> {
        self.tree().get("inputs")
    }

    /// Its provider's `inputs`.
    pub fn settings(&self) -> Json {
        let provider = self
            .provider
            .and_then(|provider| provider.open(self.keys).ok());
        provider
            .and_then(|tree| tree.get("inputs").cloned())
            .unwrap_or_default()
    }

    fn computed(&self, path: &PropertyPath) -> Option<&str> {
        if self
            .inputs()
            .is_some_and(|inputs| inputs.at(path).is_some())
        {
            return None;
        }
        self.tree()
            .get("outputs")?
            .at(path)?
            .as_str()
            .filter(|text| !text.is_empty())
    }

    fn identifying_inputs(&self) -> impl Iterator<Item = (&str, Role, &Json)> {
        let roles = Roles::of(&self.resource.type_token);
        let inputs = self.inputs().map_or(&[][..], Json::members).iter();
        inputs
            .map(move |input| (input.key.as_str(), roles.role(&input.key), &input.value))
            .filter(|(_, role, _)| *role != Role::Setting)
    }

    fn repeats_id_as(&self, is_role: impl Fn(Role) -> bool) -> bool {
        self.identifying_inputs()
            .any(|(_, role, value)| is_role(role) && value.as_str() == Some(&self.resource.id))
    }

    fn is_named_by_id(&self) -> bool {
        self.repeats_id_as(|role| role == Role::Names)
            || self.facts().name_is_id(&self.resource.type_token)
    }

    /// Whether its id is that of the object that it belongs to, as a bucket's policy has the bucket's.
    fn borrows_id(&self) -> bool {
        !self.is_named_by_id() && self.repeats_id_as(|role| role != Role::Names)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Sameness::{CannotTell, Different, Same};
    use super::*;
    use crate::state::State;

    /// Each side has a `type`, and perhaps an `id`, `inputs`, `outputs` and its provider's `settings`.
    fn of(one: Value, other: Value) -> Sameness {
        let mut resources = Vec::new();
        for (name, mut side) in [("one", one), ("other", other)] {
            let token = side["type"].as_str().unwrap().to_owned();
            let kind = format!("pulumi:providers:{}", package(&token));
            let provider = format!("urn:pulumi:s::p::{kind}::{name}");
            resources.push(json!({"urn": provider, "type": kind, "custom": true, "id": name, "inputs": side["settings"]}));
            side["urn"] = json!(format!("urn:pulumi:s::p::{token}::{name}"));
            side["provider"] = json!(format!("{provider}::{name}"));
            side["custom"] = json!(true);
            side["id"] = json!(side["id"].as_str().unwrap_or("x"));
            resources.push(side);
        }
        let export = json!({"version": 3, "deployment": {"resources": resources}});
        let state = State::from_bytes(export.to_string().into_bytes()).unwrap();
        let graph = Graph::new(&state.resources);
        let [one, other] = [1, 3].map(|at| Claim::at(&graph, at, &state.keys));
        assert_eq!(sameness(&one, &other), sameness(&other, &one));
        sameness(&one, &other)
    }

    #[test]
    fn a_retyped_object_is_the_same_and_what_hangs_on_it_is_not() {
        let with_bucket = |token: &str| json!({"type": token, "inputs": {"bucket": "x"}});
        let bucket = || with_bucket("aws:s3/bucket:Bucket");
        assert_eq!(of(bucket(), with_bucket("aws:s3/bucketV2:BucketV2")), Same);
        assert_eq!(
            of(bucket(), with_bucket("aws:s3/bucketPolicy:BucketPolicy")),
            Different
        );
        let object = |token: &str| json!({"type": token, "id": "web/app"});
        let ingress = || object("kubernetes:extensions/v1beta1:Ingress");
        assert_eq!(
            of(ingress(), object("kubernetes:networking.k8s.io/v1:Ingress")),
            Same
        );
        assert_eq!(
            of(ingress(), object("kubernetes:core/v1:Service")),
            Different
        );
    }

    #[test]
    fn an_unheard_of_retype_is_settled_only_by_a_unique_output() {
        let typed = |token: &str, arn: &str| json!({"type": token, "outputs": {"arn": arn}});
        assert_eq!(of(typed("a:b:Old", ""), typed("a:b:New", "")), CannotTell);
        assert_eq!(
            of(typed("a:b:Old", "arn:1"), typed("a:b:New", "arn:1")),
            Same
        );
        assert_eq!(
            of(typed("a:b:Old", "arn:1"), typed("a:b:New", "arn:2")),
            Different
        );
        assert_eq!(of(typed("a:b:Old", ""), typed("z:b:Old", "")), Different);
    }

    #[test]
    fn an_id_counts_within_its_providers_place() {
        let placed = |token: &str, settings: Value| json!({"type": token, "settings": settings});
        let in_regions = |token: &str| {
            of(
                placed(token, json!({"region": "a"})),
                placed(token, json!({"region": "b"})),
            )
        };
        assert_eq!(in_regions("aws:dynamodb/table:Table"), Different);
        assert_eq!(in_regions("aws:iam/role:Role"), Same);
        let role = |settings| placed("aws:iam/role:Role", settings);
        assert_eq!(
            of(role(json!({"profile": "a"})), role(json!({"profile": "b"}))),
            CannotTell
        );
        assert_eq!(
            of(
                role(json!({"version": "6.0.0"})),
                role(json!({"version": "7.0.0"}))
            ),
            Same
        );
    }

    #[test]
    fn an_id_may_be_unique_only_within_a_parent() {
        let with = |id: &str, key: &str, value: &str| json!({"type": "a:b:C", "id": id, "inputs": {key: value}});
        let differing = |id: &str, key: &str| of(with(id, key, "1"), with(id, key, "2"));
        assert_eq!(differing("main", "repository"), Different);
        assert_eq!(differing("main", "ownerName"), CannotTell);
        assert_eq!(differing("c-0123456789abcdef", "ownerName"), Same);
        assert_eq!(differing("main", "size"), Same);
        assert_eq!(differing("none", "size"), CannotTell);
    }
}

//! What an input says about which cloud object a resource is, judged by its name.

use super::files::TypeFacts;
use super::lookup::Facts;
use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It names the object: its name, key or address range.
    Names,
    /// It says where the object is, or what it belongs to. Two objects may share it, but one cannot have two.
    Places,
    /// It ends like another object's id or name, so it probably places this one.
    MayPlace,
    Setting,
}

/// The roles of one type's inputs.
pub struct Roles {
    facts: Facts,
    of_type: Vec<&'static TypeFacts>,
    /// The last part of the type, in lower case and without a version.
    noun: String,
}

impl Roles {
    pub fn of(token: &str) -> Self {
        let facts = Facts::of_type(token);
        let name = token
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        Self {
            facts,
            of_type: facts.about_type(token).collect(),
            noun: name.trim_end_matches("v2").to_owned(),
        }
    }

    /// The inputs of `resource`. One that holds what identifies the object, as Kubernetes'
    /// `metadata` does, comes in parts, each as `TOP.KEY`.
    pub fn keyed_inputs<'j>(&self, resource: &'j Json) -> Vec<(String, &'j Json)> {
        let mut keyed = Vec::new();
        for input in resource.get("inputs").map_or(&[][..], Json::members) {
            if self.looks_inside(&input.key) && input.value.as_object().is_some() {
                let parts = input.value.members().iter();
                keyed
                    .extend(parts.map(|part| (format!("{}.{}", input.key, part.key), &part.value)));
            } else if !input.key.starts_with("__") {
                keyed.push((input.key.clone(), &input.value));
            }
        }
        keyed
    }

    fn looks_inside(&self, key: &str) -> bool {
        let mut paths = self
            .of_type
            .iter()
            .flat_map(|facts| facts.names.iter().chain(&facts.places));
        paths.any(|path| path.split_once('.').is_some_and(|(top, _)| top == key))
    }

    /// `key` is one of [`Roles::keyed_inputs`].
    pub fn role(&self, key: &str) -> Role {
        for facts in &self.of_type {
            if let Some(role) = listed_role([&facts.settings, &facts.names, &facts.places], key) {
                return role;
            }
        }
        if self.of_type.iter().any(|facts| facts.name_is_id) {
            return Role::Setting;
        }
        // A `Queue` is named by `queueName` or `queueId`, and a `BucketPolicy` only placed by `bucket`.
        let lower = key.to_ascii_lowercase();
        let stem = lower
            .strip_suffix("name")
            .or(lower.strip_suffix("id"))
            .filter(|stem| !stem.is_empty());
        let is_own = self.noun.ends_with(stem.unwrap_or(&lower));
        match self.general_role(key) {
            Role::Places | Role::MayPlace if stem.is_some() && is_own => Role::Names,
            Role::Names if !is_own && matches!(lower.as_str(), "bucket" | "topic" | "secretid") => {
                Role::Places
            }
            role => role,
        }
    }

    fn general_role(&self, key: &str) -> Role {
        for file in self.facts.files() {
            if let Some(role) = listed_role([&file.settings, &file.names, &file.places], key) {
                return role;
            }
        }
        if self
            .facts
            .files()
            .any(|file| is_listed(&file.likely_places, key))
        {
            Role::MayPlace
        } else {
            Role::Setting
        }
    }
}

fn listed_role(lists: [&[String]; 3], key: &str) -> Option<Role> {
    let mut roles = lists
        .into_iter()
        .zip([Role::Setting, Role::Names, Role::Places]);
    roles
        .find(|(list, _)| is_listed(list, key))
        .map(|(_, role)| role)
}

/// Letter case and underscores do not count, and `*Id` is any key whose last word is `Id`.
fn is_listed(list: &[String], key: &str) -> bool {
    let plain = key.replace('_', "");
    list.iter().any(|listed| match listed.strip_prefix('*') {
        Some(word) => {
            let last_word = key.rsplit_once('_').map(|(_, last)| last);
            key.ends_with(word) || last_word.is_some_and(|last| last.eq_ignore_ascii_case(word))
        }
        None => listed.eq_ignore_ascii_case(&plain),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_depends_on_the_type() {
        for (token, key, role) in [
            ("aws:s3/bucketV2:BucketV2", "bucket", Role::Names),
            ("aws:s3/bucketPolicy:BucketPolicy", "bucket", Role::Places),
            ("aws:iam/role:Role", "path", Role::Places),
            ("aws:ec2/eip:Eip", "domain", Role::Setting),
            ("aws:ec2/vpc:Vpc", "cidrBlock", Role::Names),
            ("aws:route53/record:Record", "type", Role::Places),
            ("a:b:Queue", "queueName", Role::Names),
            ("a:b:Queue", "vpc_id", Role::MayPlace),
            ("a:b:Queue", "valid", Role::Setting),
            ("kubernetes:core/v1:Secret", "type", Role::Setting),
            ("kubernetes:core/v1:Secret", "metadata.name", Role::Names),
            ("kubernetes:helm.sh/v3:Release", "namespace", Role::Places),
        ] {
            assert_eq!(Roles::of(token).role(key), role, "{token} {key}");
        }
    }
}

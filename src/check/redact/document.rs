//! Redacting an export, field by field.

use std::collections::HashSet;
use std::iter;
use std::sync::Arc;

use super::properties::{Redactor, Surroundings};
use super::pseudonyms::Pseudonyms;
use super::text;
use crate::check::families::leaks::Leaks;
use crate::error::Result;
use crate::facts::Facts;
use crate::json::indent::indented;
use crate::json::span::Span;
use crate::json::{Json, Kind, Scope, literal};
use crate::secrets::keyring::{Keyring, Passphrase, SecretsProvider, split_salt};
use crate::state::State;
use crate::state::read::input::sha256;
use crate::state::schema::fields::{self, Fields, Shape};
use crate::state::urn::{package, provided_package};

/// It stands in the copy itself, since all that it opens is made up.
const PASSPHRASE: &str = "redacted";
const TIME: &str = "2000-01-01T00:00:00Z";
/// The kinds of pending operation, and of secrets provider.
const KINDS: [&str; 8] = [
    "creating",
    "updating",
    "deleting",
    "reading",
    "importing",
    "passphrase",
    "service",
    "cloud",
];

/// The export of a redacted copy. The words of `vocabulary` are public, and stay where they are keys.
pub fn redact(state: &State, vocabulary: &HashSet<String>) -> Result<String> {
    let leaks = Leaks::of(state);
    let mut leaked = HashSet::new();
    for resource in &state.resources {
        leaked.extend(
            leaks
                .copies_in(resource, &state.keys)
                .iter()
                .map(|copy| copy.of.text.clone()),
        );
    }
    let mut mark = Json::object([("by", "stackmend".into())]);
    let mut ciphers = None;
    if state.has_encrypted_secrets() && state.keys.unlock().is_ok() {
        let passphrase = Passphrase::new(PASSPHRASE);
        let provider = SecretsProvider::Passphrase {
            salt: passphrase.new_salt()?,
        };
        ciphers = Some((
            Arc::clone(&state.keys),
            Keyring::new(provider, Some(passphrase)),
        ));
        mark.insert("passphrase", PASSPHRASE);
    }
    let document = Document {
        state,
        values: Redactor {
            names: Pseudonyms::new()?,
            vocabulary,
            leaks,
            leaked,
            ciphers,
        },
    };

    let export = Json::lazy(
        Span::new(state.to_export().trim_ascii().to_owned()),
        Scope::default(),
    );
    let members = document
        .members(&export, fields::EXPORT, Surroundings::default())
        .filter(|(key, _)| key != fields::REDACTED);
    Ok(indented(&text::object(
        iter::once((fields::REDACTED.to_owned(), mark.compact())).chain(members),
    )))
}

struct Document<'a> {
    state: &'a State,
    values: Redactor<'a>,
}

impl Document<'_> {
    fn members(
        &self,
        holder: &Json,
        known: Fields,
        at: Surroundings,
    ) -> impl Iterator<Item = (String, String)> {
        holder
            .members()
            .iter()
            .map(move |member| match fields::lookup(known, &member.key) {
                Some((name, shape)) => (
                    member.key.clone(),
                    self.field(name, shape, &member.value, at),
                ),
                None => {
                    // A slip of a letter or two tells no more than the field's name.
                    let is_slip = known.iter().any(|(name, _)| {
                        name.len() > 4 && strsim::osa_distance(name, &member.key) <= 2
                    });
                    let key = if is_slip {
                        member.key.clone()
                    } else {
                        self.values.names.word(&member.key)
                    };
                    (
                        key,
                        self.values.value(&member.value, Surroundings::default()),
                    )
                }
            })
    }

    /// `at` is the position of the properties of the resource that holds the field, if one does.
    fn field(&self, name: &str, shape: Shape, value: &Json, at: Surroundings) -> String {
        match (shape, value.kind()) {
            (Shape::Any, Kind::Object(_)) if matches!(name, "resources" | "resource") => {
                self.resource(value)
            }
            (Shape::Any, Kind::Object(_)) if name == "state" => {
                let settings: Fields = &[
                    ("salt", Shape::Text),
                    ("url", Shape::Text),
                    ("encryptedkey", Shape::Text),
                    ("owner", Shape::Text),
                    ("project", Shape::Text),
                    ("stack", Shape::Text),
                ];
                text::object(self.members(value, settings, at))
            }
            (Shape::Struct(inner), Kind::Object(_)) => text::object(self.members(value, inner, at)),
            (Shape::List(item), Kind::Array(items)) => {
                text::list(items.iter().map(|each| self.field(name, *item, each, at)))
            }
            (Shape::Map(item), Kind::Object(object)) => text::object(object.iter().map(|member| {
                let key = if name == "propertyDependencies" {
                    self.values.key(&member.key, at)
                } else {
                    self.values.names.word(&member.key)
                };
                (key, self.field(name, *item, &member.value, at))
            })),
            (Shape::Number, Kind::Number(spelling)) => spelling.clone(),
            (Shape::Time, _) if shape.admits(value) && !value.is_null() => literal(TIME),
            (Shape::Text, Kind::String(text)) => literal(&self.text(name, text, at)),
            (Shape::Properties, _) => self.values.value(value, at),
            _ => self.values.value(value, Surroundings::default()),
        }
    }

    /// The property names of a component, of the stack and of a dynamic resource are its author's choice.
    fn resource(&self, resource: &Json) -> String {
        let token = resource.text("type");
        let is_provider = provided_package(token).is_some();
        let is_custom = resource.field("custom").and_then(Json::as_bool) == Some(true);
        let has_schema = is_provider
            || (is_custom
                && !matches!(package(token), "pulumi" | "pulumi-nodejs" | "pulumi-python"));
        text::object(self.members(
            resource,
            fields::RESOURCE,
            Surroundings::of_properties(has_schema, is_provider),
        ))
    }

    fn text(&self, field: &str, text: &str, at: Surroundings) -> String {
        let names = &self.values.names;
        match field {
            "urn"
            | "parent"
            | "dependencies"
            | "propertyDependencies"
            | "aliases"
            | "deletedWith"
            | "replaceWith"
            | "viewOf"
            | "references" => names.urn(text),
            "provider" => names.provider_reference(text),
            "id" | "importID" if Facts::GENERAL.is_constant_id(text) => text.to_owned(),
            "id" | "importID" => self.values.string(text, Surroundings::default()),
            "type" if KINDS.contains(&text) => text.to_owned(),
            "type" => names.type_token(text),
            "version" => names.version(text),
            "features" if fields::FEATURES.iter().any(|(feature, _)| *feature == text) => {
                text.to_owned()
            }
            "additionalSecretOutputs" | "ignoreChanges" | "replaceOnChanges" => {
                self.values.key(text, at)
            }
            "uuid" | "snippetID" => names.uuid(text),
            "magic" if !text.is_empty() && text == self.state.skeleton.expected_magic() => {
                sha256([names.version(self.state.skeleton.cli_version())])
            }
            "salt" if split_salt(text).is_some() => {
                match self.values.ciphers.as_ref().map(|(_, copy)| &copy.provider) {
                    Some(SecretsProvider::Passphrase { salt }) => salt.clone(),
                    _ => format!("v1:AAAAAAAAAAA=:{}", names.ciphertext(text)),
                }
            }
            _ => names.word(text),
        }
    }
}

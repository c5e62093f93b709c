//! Redacting property values: their keys, their special values and their secrets.

use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::pseudonyms::Pseudonyms;
use super::text;
use crate::check::families::leaks::Leaks;
use crate::facts::Facts;
use crate::json::path::INPUTS_COPY;
use crate::json::special::SIGNATURE_KEY;
use crate::json::survey::MAX_DEPTH;
use crate::json::{Cipher, Json, Kind, Scope, literal, special};
use crate::secrets::keyring::{Keyring, split_ciphertext};
use crate::state::read::input::sha256;

/// The keys of special values, and those that Pulumi and the Terraform bridge add themselves.
const OWN_KEYS: [&str; 16] = [
    SIGNATURE_KEY,
    "plaintext",
    "ciphertext",
    "urn",
    "id",
    "packageVersion",
    "hash",
    "text",
    "path",
    "uri",
    "assets",
    "value",
    "version",
    INPUTS_COPY,
    "schema_version",
    "parameterization",
];
const SIGNATURES: [&str; 6] = [
    special::SECRET,
    special::RESOURCE_REFERENCE,
    special::ASSET,
    special::ARCHIVE,
    special::BYTE_STRING,
    special::FLOAT,
];

pub struct Redactor<'a> {
    pub names: Pseudonyms,
    /// Public words, which may stay as keys at any depth.
    pub vocabulary: &'a HashSet<String>,
    pub leaks: Leaks,
    /// The secrets that have plain copies, which the redacted ones must have too.
    pub leaked: HashSet<String>,
    /// The state's own keys and the copy's, if the state's secrets open.
    pub ciphers: Option<(Arc<Keyring>, Arc<Keyring>)>,
}

/// Where a value stands.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub depth: usize,
    /// The keys of an object here are names from a provider's schema.
    pub has_schema: bool,
    pub in_provider: bool,
    /// It is `outputs.__inputs` or within it, where a secret's envelope means nothing.
    is_inputs_copy: bool,
    in_envelope: bool,
    is_secret: bool,
}

impl Surroundings {
    pub fn of_properties(has_schema: bool, in_provider: bool) -> Self {
        Self {
            has_schema,
            in_provider,
            ..Self::default()
        }
    }

    fn below(self, key: &str) -> Self {
        let is_inputs_copy = self.depth == 0 && key == INPUTS_COPY;
        Self {
            depth: self.depth + 1,
            has_schema: self.has_schema && is_inputs_copy,
            is_inputs_copy,
            ..self
        }
    }
}

impl Redactor<'_> {
    pub fn value(&self, node: &Json, at: Surroundings) -> String {
        if at.depth > MAX_DEPTH {
            return text::as_deep_as(node);
        }
        match node.kind() {
            Kind::Null | Kind::Secret(_) => "null".to_owned(),
            Kind::Bool(flag) => (*flag && !at.is_secret).to_string(),
            Kind::Number(spelling) => self.names.number(spelling),
            Kind::String(_)
                if node
                    .source()
                    .is_some_and(|text| serde_json::from_str::<String>(text).is_err()) =>
            {
                "\"\\ud800\"".to_owned()
            }
            Kind::String(text) => literal(&self.string(text, at)),
            Kind::Array(items) => {
                text::list(items.iter().map(|item| self.value(item, at.below(""))))
            }
            Kind::Object(object) => text::object(object.iter().map(|member| {
                let special = member
                    .value
                    .as_str()
                    .and_then(|text| self.special_text(node, &member.key, text, at));
                (
                    self.key(&member.key, at),
                    special.map_or_else(
                        || self.value(&member.value, at.below(&member.key)),
                        |text| literal(&text),
                    ),
                )
            })),
        }
    }

    pub fn key(&self, key: &str, at: Surroundings) -> String {
        let is_name = key.len() <= 64 && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if OWN_KEYS.contains(&key)
            || Facts::is_bookkeeping(key)
            || self.vocabulary.contains(key)
            || (at.has_schema && is_name)
        {
            return key.to_owned();
        }
        self.string(key, Surroundings::default())
    }

    pub fn string(&self, text: &str, at: Surroundings) -> String {
        let leaked_word = |secret: &str| format!("{}#1A", self.names.letters("leaked", secret));
        if self.leaked.contains(text.trim()) {
            return leaked_word(text.trim());
        }
        // A secret that equals some common value must not be seen to.
        if at.is_secret && !text.is_empty() && !special::is_marker(text) {
            return self.names.letters("secret", text);
        }
        if text.starts_with("urn:pulumi:") {
            return self.names.urn(text);
        }
        let held = self
            .leaks
            .in_text(text)
            .into_iter()
            .filter(|secret| self.leaked.contains(&secret.text));
        self.names.word(text)
            + &held
                .map(|secret| leaked_word(&secret.text))
                .collect::<String>()
    }

    /// The stand-in for the `text` at `key` of `holder`, where that has a form of its own.
    fn special_text(
        &self,
        holder: &Json,
        key: &str,
        text: &str,
        at: Surroundings,
    ) -> Option<String> {
        Some(match (holder.signature(), key) {
            _ if SIGNATURES.contains(&text) => text.to_owned(),
            (_, "plaintext" | "ciphertext") => {
                self.payload(key, text, holder.signature().is_some(), at)
            }
            (Some(special::RESOURCE_REFERENCE), "urn") => self.names.urn(text),
            (Some(special::RESOURCE_REFERENCE), "id") => self.names.id(text),
            (Some(special::RESOURCE_REFERENCE), "packageVersion") => self.names.version(text),
            (Some(special::ASSET), "hash") if sha256([holder.text("text")]) == text => {
                sha256([self.string(holder.text("text"), at)])
            }
            (Some(special::BYTE_STRING), "value") if BASE64_STANDARD.decode(text).is_ok() => {
                BASE64_STANDARD.encode(self.names.word(text))
            }
            (Some(special::FLOAT), "value") if u64::from_str_radix(text, 16).is_ok() => {
                format!("{:x}", f64::NAN.to_bits())
            }
            (Some(special::BYTE_STRING | special::FLOAT), "value") => self.names.word(text) + "!",
            (None, "version") if at.in_provider && at.depth == 0 => self.names.version(text),
            (None, "__meta") if at.depth == 0 => schema_version(text)?,
            _ => return None,
        })
    }

    fn payload(&self, key: &str, text: &str, is_signed: bool, at: Surroundings) -> String {
        let inside = Surroundings {
            depth: at.depth + 1,
            in_envelope: true,
            is_secret: at.is_secret || !at.is_inputs_copy,
            is_inputs_copy: false,
            ..at
        };
        let content =
            |json: &str| Some(self.value(&Json::parse(json, Scope::default()).ok()?, inside));
        // Inside another secret, Pulumi stores plain JSON under either key.
        if (key == "plaintext" || at.in_envelope)
            && let Some(content) = content(text)
        {
            return content;
        }
        if split_ciphertext(text).is_none() {
            // A long text passes for a key service's ciphertext, and one with the prefix for a damaged one.
            let prefix = if text.starts_with("v1:") { "v1:" } else { "" };
            return prefix.to_owned()
                + &self
                    .names
                    .word(text)
                    .repeat(if text.len() > 24 { 2 } else { 1 });
        }
        let resealed = self
            .ciphers
            .as_ref()
            .filter(|_| is_signed)
            .and_then(|(own, copy)| copy.seal(&content(&own.open(text).ok()?)?).ok());
        resealed.unwrap_or_else(|| self.names.ciphertext(text))
    }
}

/// Of the bridge's `__meta`, only the schema's version stays.
fn schema_version(meta: &str) -> Option<String> {
    let version = Json::parse(meta, Scope::default())
        .ok()?
        .text("schema_version")
        .parse::<u8>();
    Some(version.map_or("{}".to_owned(), |version| {
        format!(r#"{{"schema_version":"{version}"}}"#)
    }))
}

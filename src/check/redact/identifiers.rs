//! The pseudonyms of texts that have a form: URNs, types, ids and versions.

use super::pseudonyms::Pseudonyms;
use crate::facts::Facts;
use crate::state::urn::{
    ProviderRef, Urn, UrnParts, default_provider_name, parse_version, version_in_name,
};

impl Pseudonyms {
    pub fn urn(&self, text: &str) -> String {
        let urn = Urn::new(text);
        let Some(parts) = urn.parts() else {
            return self.word(text);
        };
        let (stack, project) = (self.word(parts.stack), self.word(parts.project));
        let chain: Vec<String> = parts
            .chain
            .split('$')
            .map(|token| self.type_token(token))
            .collect();
        let name = if urn == Urn::root(parts.stack, parts.project) {
            format!("{project}-{stack}")
        } else if urn.is_default_provider() {
            self.default_name(parts.name)
        } else {
            self.word(parts.name)
        };
        UrnParts {
            stack: &stack,
            project: &project,
            chain: &chain.join("$"),
            name: &name,
        }
        .join()
        .to_string()
    }

    /// What follows the version may be a download address.
    fn default_name(&self, name: &str) -> String {
        let Some(version) = version_in_name(name) else {
            return if name == "default" {
                name.to_owned()
            } else {
                format!("default_{}", self.word(name))
            };
        };
        let plain = default_provider_name(&version);
        if name == plain {
            plain
        } else {
            format!("{plain}_{}", self.word(name))
        }
    }

    pub fn provider_reference(&self, text: &str) -> String {
        if !text.contains("::") {
            return self.word(text);
        }
        let ProviderRef { urn, id } = ProviderRef::parse(text);
        match urn.parts() {
            Some(_) => format!("{}::{}", self.urn(urn.as_str()), self.id(&id)),
            // It lacks its id.
            None => self.urn(text),
        }
    }

    pub fn type_token(&self, text: &str) -> String {
        let is_token = text.contains(':')
            && !text.contains("//")
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c));
        if is_token {
            text.to_owned()
        } else {
            self.word(text)
        }
    }

    pub fn id(&self, text: &str) -> String {
        if Facts::GENERAL.is_constant_id(text) {
            text.to_owned()
        } else {
            self.word(text)
        }
    }

    /// A prerelease's name is somebody's choice.
    pub fn version(&self, text: &str) -> String {
        match parse_version(text) {
            Some(version) if version.pre.is_empty() && version.build.is_empty() => text.to_owned(),
            Some(version) => format!(
                "{}.{}.{}-{}",
                version.major,
                version.minor,
                version.patch,
                self.letters("version", text)
            ),
            None => self.word(text),
        }
    }

    pub fn uuid(&self, text: &str) -> String {
        let digits = text
            .trim_start_matches("urn:uuid:")
            .replace(['-', '{', '}'], "");
        if digits.len() != 32 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return self.word(text);
        }
        self.bytes("uuid", text)[..16]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

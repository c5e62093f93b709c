//! A stack's configuration, with its secrets open. It stays in memory.

use std::sync::Arc;

use super::Stack;
use super::project::{Project, yaml};
use crate::json::Cipher;
use crate::json::{Form, Json};
use crate::secrets::keyring::{Keyring, Passphrase, SecretsProvider};

#[derive(Clone)]
pub struct Configuration {
    /// By `NAMESPACE:KEY`. Each is a text, as Pulumi hands it on, and is a secret if any part of it is.
    pub values: Json,
    /// It has no value that only Pulumi can open or work out.
    is_whole: bool,
}

impl Configuration {
    /// What the stack's own file says, without a run of Pulumi.
    pub fn in_file(
        project: &Project,
        stack: &Stack,
        passphrase: Option<&Passphrase>,
    ) -> Option<Self> {
        let file = yaml(&project.config_file(stack.short_name())?)?;
        let salt = file.text_at("encryptionsalt").ok()?;
        let keys = Keyring::new(SecretsProvider::Passphrase { salt }, passphrase.cloned());
        let mut configuration = Self {
            values: Json::object([]),
            is_whole: file.get("environment").is_none() && !project.has_shared_config,
        };
        for (key, value) in file.pairs_at("config").ok()? {
            let key = match key.text().ok()? {
                whole if whole.contains(':') => whole.replace(":config:", ":"),
                bare => format!("{}:{bare}", project.name),
            };
            match value.to_plain_json().ok().and_then(|it| opened(&it, &keys)) {
                Some(value) => configuration.values.insert(&key, value),
                None => configuration.is_whole = false,
            }
        }
        Some(configuration)
    }

    /// The same, and Pulumi is asked for what the file does not tell. If it cannot say, that is left out.
    pub fn of(project: &Project, stack: &Stack, passphrase: Option<&Passphrase>) -> Option<Self> {
        let own = Self::in_file(project, stack, passphrase);
        if own
            .as_ref()
            .map_or(!project.has_shared_config, |it| it.is_whole)
        {
            return own;
        }
        let Ok(listed) = stack.json(&["config", "--json", "--show-secrets"]) else {
            return own;
        };
        let values = listed.members().iter().map(|it| {
            (
                it.key.as_str(),
                text(
                    it.value.text("value").to_owned(),
                    it.value.has_flag("secret"),
                ),
            )
        });
        Some(Self {
            values: Json::object(values),
            is_whole: true,
        })
    }

    pub fn secrets(&self) -> Vec<String> {
        let secret = self
            .values
            .members()
            .iter()
            .filter(|it| it.value.holds_secret());
        secret.map(|it| it.value.to_text()).collect()
    }

    /// The value of `PULUMI_CONFIG`.
    pub fn for_plugins(&self) -> String {
        let all = self.values.members().iter();
        Json::object(all.map(|it| (it.key.as_str(), it.value.to_text().into()))).compact()
    }
}

fn text(text: String, is_secret: bool) -> Json {
    if is_secret {
        Json::secret(text.into(), Form::Best)
    } else {
        text.into()
    }
}

/// `None` if a secret in it stays closed.
fn opened(value: &Json, keys: &Arc<Keyring>) -> Option<Json> {
    let is_secret = value.any(|part| ciphertext(part).is_some());
    Some(text(decrypted(value, keys)?.to_text(), is_secret))
}

fn ciphertext(value: &Json) -> Option<&str> {
    value
        .get("secure")
        .filter(|_| value.members().len() == 1)?
        .as_str()
}

fn decrypted(value: &Json, keys: &Arc<Keyring>) -> Option<Json> {
    if let Some(ciphertext) = ciphertext(value) {
        return Some(keys.open(ciphertext).ok()?.into());
    }
    if let Some(items) = value.as_array() {
        let items: Option<Vec<Json>> = items.iter().map(|it| decrypted(it, keys)).collect();
        return items.map(Json::from);
    }
    let mut whole = value.clone();
    for member in value.members() {
        whole.insert(&member.key, decrypted(&member.value, keys)?);
    }
    Some(whole)
}

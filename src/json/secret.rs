//! A secret in a tree: its envelope as read, and its content once something asks for it.

use std::sync::OnceLock;

use super::cipher::SecretError;
use super::tree::{Form, Json, Kind, Object, Scope, Secret};

/// The most secrets, one inside another, that are opened.
const MAX_LEVEL: u8 = 8;

impl Json {
    /// Wraps `content` as a secret.
    pub fn secret(content: Json, form: Form) -> Self {
        let content = OnceLock::from(Ok(content.lifted()));
        Kind::Secret(Box::new(Secret {
            envelope: Object::default(),
            form,
            scope: Scope::default(),
            content,
        }))
        .into()
    }
}

impl Secret {
    pub(super) fn read(envelope: Object, scope: Scope) -> Self {
        let mut secret = Self {
            envelope,
            form: Form::Plaintext,
            scope,
            content: OnceLock::new(),
        };
        if secret.scope.encrypted || secret.ciphertext().is_some() {
            secret.form = Form::Ciphertext;
        }
        secret
    }

    /// Whether it was read from inside another secret.
    pub fn is_nested(&self) -> bool {
        self.scope.level > 0
    }

    /// The envelope's one payload and its key; `None` if it has both or neither.
    pub fn payload(&self) -> Option<(&'static str, &str)> {
        let text = |key: &'static str| Some((key, self.envelope.get(key)?.as_str()?));
        text("plaintext")
            .xor(text("ciphertext"))
            .filter(|(_, payload)| !payload.is_empty())
    }

    /// The encrypted payload. Inside another secret Pulumi does not encrypt again, and stores
    /// plain JSON under the key `ciphertext`.
    pub fn ciphertext(&self) -> Option<&str> {
        self.payload()
            .filter(|(key, _)| *key == "ciphertext" && !self.is_nested())
            .map(|(_, payload)| payload)
    }

    pub fn content(&self) -> Result<&Json, SecretError> {
        self.content
            .get_or_init(|| self.open())
            .as_ref()
            .map_err(|closed| *closed)
    }

    pub(super) fn content_mut(&mut self) -> Option<&mut Json> {
        self.content().ok()?;
        self.content.get_mut()?.as_mut().ok()
    }

    /// The outcome of opening, if anything has tried.
    pub(super) fn attempt(&self) -> Option<&Result<Json, SecretError>> {
        self.content.get()
    }

    fn open(&self) -> Result<Json, SecretError> {
        if self.scope.level >= MAX_LEVEL {
            return Err(SecretError::Damaged);
        }
        let (_, payload) = self.payload().ok_or(SecretError::Damaged)?;
        let text = match (self.ciphertext(), &self.scope.keys) {
            (Some(ciphertext), Some(keys)) => keys.open(ciphertext)?,
            _ => payload.to_owned(),
        };
        let inside = Scope {
            keys: self.scope.keys.clone(),
            level: self.scope.level + 1,
            encrypted: self.form == Form::Ciphertext,
        };
        Json::parse(text, inside).map_err(|_| SecretError::Damaged)
    }
}

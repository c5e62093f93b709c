//! Pulumi's passphrase encryption. The key is derived once, and only when a secret needs it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use aes_gcm::aead::{Aead, Generate, KeyInit};
use aes_gcm::{Aes256Gcm, Nonce};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use zeroize::Zeroizing;

use crate::json::{Cipher, SecretError};
use crate::prose::{Prose, prose};

const ROUNDS: u32 = 1_000_000;

/// A hash of `secret` at which each guess costs as much as one at a stack's passphrase.
pub(crate) fn stretch(secret: &str, salt: &str) -> [u8; 32] {
    let mut hash = [0_u8; 32];
    pbkdf2::pbkdf2_hmac::<sha2::Sha256>(secret.as_bytes(), salt.as_bytes(), ROUNDS, &mut hash);
    hash
}
const CHECK_WORD: &str = "pulumi";
const TAG_BYTES: usize = 16;

type Derived = Arc<OnceLock<Aes256Gcm>>;

/// A stack's passphrase. Clones share the keys derived from it.
#[derive(Clone)]
pub struct Passphrase {
    phrase: Arc<Zeroizing<String>>,
    keys: Arc<Mutex<HashMap<Vec<u8>, Derived>>>,
}

impl Passphrase {
    /// Wraps a passphrase. The empty one is valid.
    pub fn new(phrase: impl Into<String>) -> Self {
        Self {
            phrase: Arc::new(Zeroizing::new(phrase.into())),
            keys: Arc::default(),
        }
    }

    pub(crate) fn reveal(&self) -> &str {
        &self.phrase
    }

    fn key(&self, salt: &[u8]) -> Aes256Gcm {
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(keys.entry(salt.to_vec()).or_default());
        drop(keys);
        let derive = || {
            let mut key = Zeroizing::new([0_u8; 32]);
            pbkdf2::pbkdf2_hmac::<sha2::Sha256>(self.phrase.as_bytes(), salt, ROUNDS, &mut *key);
            Aes256Gcm::new((&*key).into())
        };
        slot.get_or_init(derive).clone()
    }

    /// A new `secrets_providers.state.salt` for this passphrase.
    pub(crate) fn new_salt(&self) -> Result<String, SecretError> {
        let salt = <[u8; 8]>::try_generate().map_err(|_| SecretError::NoRandomness)?;
        Ok(format!(
            "v1:{}:{}",
            BASE64.encode(salt),
            encrypt(&self.key(&salt), CHECK_WORD)?
        ))
    }
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passphrase(..)")
    }
}

/// What a state's `secrets_providers` says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SecretsProvider {
    #[default]
    None,
    Passphrase {
        salt: String,
    },
    Other(String),
}

impl SecretsProvider {
    /// Whether Pulumi could open anything with it.
    pub fn is_usable(&self) -> bool {
        match self {
            Self::None => false,
            Self::Passphrase { salt } => split_salt(salt).is_some(),
            Self::Other(kind) => matches!(kind.as_str(), "service" | "cloud"),
        }
    }
}

/// What can open a state's closed secrets. All advice on that is worded here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Opener {
    #[default]
    Passphrase,
    /// Their key is Pulumi Cloud's, or a key service's.
    Pulumi,
}

impl Opener {
    /// For two states that are compared.
    pub fn of_either(one: &Keyring, other: &Keyring) -> Self {
        match one.opener() {
            Self::Passphrase => other.opener(),
            Self::Pulumi => Self::Pulumi,
        }
    }

    /// `through_pulumi`, and ahead of it the passphrase where that would do.
    pub fn advice(self, through_pulumi: &'static str) -> Prose {
        match self {
            Self::Passphrase => prose!("set PULUMI_CONFIG_PASSPHRASE, or {}", through_pulumi),
            Self::Pulumi => through_pulumi.into(),
        }
    }

    /// The same as a sentence.
    pub fn hint(self, through_pulumi: &'static str) -> String {
        let mut hint = format!("{}.", self.advice(through_pulumi));
        if let Some(first) = hint.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        hint
    }
}

/// A state's secrets provider, with the passphrase if there is one.
#[derive(Default)]
pub struct Keyring {
    pub provider: SecretsProvider,
    pub passphrase: Option<Passphrase>,
    key: OnceLock<Result<Aes256Gcm, SecretError>>,
}

impl Keyring {
    pub fn new(provider: SecretsProvider, passphrase: Option<Passphrase>) -> Arc<Self> {
        Arc::new(Self {
            provider,
            passphrase,
            key: OnceLock::new(),
        })
    }

    /// The same keyring if its key is derived already, else one that will not derive it.
    pub fn without_deriving(self: &Arc<Self>) -> Arc<Self> {
        match self.key.get() {
            Some(Ok(_)) => Arc::clone(self),
            _ => Self::new(self.provider.clone(), None),
        }
    }

    fn key(&self) -> Result<&Aes256Gcm, SecretError> {
        let derive = || {
            let SecretsProvider::Passphrase { salt } = &self.provider else {
                return Err(SecretError::OtherProvider);
            };
            let (salt, check) = split_salt(salt).ok_or(SecretError::Damaged)?;
            let key = self
                .passphrase
                .as_ref()
                .ok_or(SecretError::NoPassphrase)?
                .key(&salt);
            match decrypt(&key, check) {
                Ok(word) if word == CHECK_WORD => Ok(key),
                _ => Err(SecretError::WrongPassphrase),
            }
        };
        self.key
            .get_or_init(derive)
            .as_ref()
            .map_err(|closed| *closed)
    }

    pub fn opener(&self) -> Opener {
        match self.provider {
            SecretsProvider::Other(_) => Opener::Pulumi,
            SecretsProvider::Passphrase { .. } | SecretsProvider::None => Opener::Passphrase,
        }
    }

    /// Derives the key, to learn whether secrets will open.
    pub fn unlock(&self) -> Result<(), SecretError> {
        self.key().map(|_| ())
    }
}

impl Cipher for Keyring {
    fn open(&self, ciphertext: &str) -> Result<String, SecretError> {
        decrypt(self.key()?, ciphertext)
    }

    fn seal(&self, plaintext: &str) -> Result<String, SecretError> {
        encrypt(self.key()?, plaintext)
    }
}

impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Keyring(..)")
    }
}

/// The salt and the check value of `v1:SALT:v1:NONCE:CHECK`.
pub fn split_salt(text: &str) -> Option<(Vec<u8>, &str)> {
    let (salt, check) = text.strip_prefix("v1:")?.split_once(':')?;
    split_ciphertext(check)?;
    Some((BASE64.decode(salt).ok()?, check))
}

/// The nonce and the data of `v1:NONCE:DATA`.
pub fn split_ciphertext(text: &str) -> Option<([u8; 12], Vec<u8>)> {
    let (nonce, data) = text.strip_prefix("v1:")?.split_once(':')?;
    let data = BASE64
        .decode(data)
        .ok()
        .filter(|data| data.len() >= TAG_BYTES)?;
    Some((BASE64.decode(nonce).ok()?.try_into().ok()?, data))
}

fn decrypt(key: &Aes256Gcm, ciphertext: &str) -> Result<String, SecretError> {
    let (nonce, data) = split_ciphertext(ciphertext).ok_or(SecretError::Damaged)?;
    let plain = key
        .decrypt(&nonce.into(), data.as_slice())
        .map_err(|_| SecretError::Damaged)?;
    String::from_utf8(plain).map_err(|_| SecretError::Damaged)
}

fn encrypt(key: &Aes256Gcm, plaintext: &str) -> Result<String, SecretError> {
    let nonce = Nonce::try_generate().map_err(|_| SecretError::NoRandomness)?;
    let data = key
        .encrypt(&nonce, plaintext.as_bytes())
        .map_err(|_| SecretError::Damaged)?;
    Ok(format!(
        "v1:{}:{}",
        BASE64.encode(nonce),
        BASE64.encode(data)
    ))
}

/// A key that is never stored.
pub fn random_key() -> Result<[u8; 32], SecretError> {
    <[u8; 32]>::try_generate().map_err(|_| SecretError::NoRandomness)
}

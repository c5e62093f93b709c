//! Pulumi's passphrase encryption. The key is derived once, and only when a secret needs it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use aes_gcm::aead::{Aead, Generate, KeyInit};
use aes_gcm::{Aes256Gcm, Nonce};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use zeroize::Zeroizing;

use crate::error::{Error, ErrorKind};

const ROUNDS: u32 = 1_000_000;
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
    pub(crate) fn new_salt(&self) -> Result<String, Closed> {
        let salt = <[u8; 8]>::try_generate().map_err(|_| Closed::NoRandomness)?;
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

/// Why a secret cannot be opened or sealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closed {
    NoPassphrase,
    WrongPassphrase,
    /// The stack's secrets are not passphrase secrets.
    OtherProvider,
    Damaged,
    NoRandomness,
}

impl From<Closed> for Error {
    fn from(closed: Closed) -> Self {
        const EXPORT: &str = "work on the output of `pulumi stack export --show-secrets`";
        let both = format!(
            "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the stack's passphrase, or {EXPORT}."
        );
        let (message, hint) = match closed {
            Closed::NoPassphrase => ("the secret is encrypted, and no passphrase is set", both),
            Closed::WrongPassphrase => (
                "wrong passphrase: it does not open this stack's secrets",
                both,
            ),
            Closed::OtherProvider => (
                "the secret is encrypted by a provider that only Pulumi can open",
                format!("PULUMI_CONFIG_PASSPHRASE cannot help here: use --stack, or {EXPORT}."),
            ),
            Closed::Damaged => (
                "the secret is damaged and does not open",
                "Run `stackmend check STATE`, and take the value from an earlier export."
                    .to_owned(),
            ),
            Closed::NoRandomness => (
                "the system gave no random bytes to encrypt with",
                "Try again.".to_owned(),
            ),
        };
        Error::new(ErrorKind::Secret, message).hint(hint)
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

/// A state's secrets provider, with the passphrase if there is one.
#[derive(Default)]
pub struct Keyring {
    pub provider: SecretsProvider,
    pub passphrase: Option<Passphrase>,
    key: OnceLock<Result<Aes256Gcm, Closed>>,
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

    fn key(&self) -> Result<&Aes256Gcm, Closed> {
        let derive = || {
            let SecretsProvider::Passphrase { salt } = &self.provider else {
                return Err(Closed::OtherProvider);
            };
            let (salt, check) = split_salt(salt).ok_or(Closed::Damaged)?;
            let key = self
                .passphrase
                .as_ref()
                .ok_or(Closed::NoPassphrase)?
                .key(&salt);
            match decrypt(&key, check) {
                Ok(word) if word == CHECK_WORD => Ok(key),
                _ => Err(Closed::WrongPassphrase),
            }
        };
        self.key
            .get_or_init(derive)
            .as_ref()
            .map_err(|closed| *closed)
    }

    /// Derives the key, to learn whether secrets will open.
    pub fn unlock(&self) -> Result<(), Closed> {
        self.key().map(|_| ())
    }

    pub fn open(&self, ciphertext: &str) -> Result<String, Closed> {
        decrypt(self.key()?, ciphertext)
    }

    pub fn seal(&self, plaintext: &str) -> Result<String, Closed> {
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

fn decrypt(key: &Aes256Gcm, ciphertext: &str) -> Result<String, Closed> {
    let (nonce, data) = split_ciphertext(ciphertext).ok_or(Closed::Damaged)?;
    let plain = key
        .decrypt(&nonce.into(), data.as_slice())
        .map_err(|_| Closed::Damaged)?;
    String::from_utf8(plain).map_err(|_| Closed::Damaged)
}

fn encrypt(key: &Aes256Gcm, plaintext: &str) -> Result<String, Closed> {
    let nonce = Nonce::try_generate().map_err(|_| Closed::NoRandomness)?;
    let data = key
        .encrypt(&nonce, plaintext.as_bytes())
        .map_err(|_| Closed::Damaged)?;
    Ok(format!(
        "v1:{}:{}",
        BASE64.encode(nonce),
        BASE64.encode(data)
    ))
}

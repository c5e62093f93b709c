//! What a tree needs of encryption, and why a secret may stay closed.

use crate::error::{Error, ErrorKind};
use crate::prose::prose;

/// Opens and seals the payloads of secrets.
pub trait Cipher: Send + Sync {
    fn open(&self, ciphertext: &str) -> Result<String, SecretError>;
    fn seal(&self, plaintext: &str) -> Result<String, SecretError>;
}

/// The cipher for text that belongs to no stack. It opens and seals nothing.
pub struct NoKeys;

impl Cipher for NoKeys {
    fn open(&self, _: &str) -> Result<String, SecretError> {
        Err(SecretError::OtherProvider)
    }

    fn seal(&self, _: &str) -> Result<String, SecretError> {
        Err(SecretError::OtherProvider)
    }
}

/// Why a secret cannot be opened or sealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretError {
    NoPassphrase,
    WrongPassphrase,
    /// The stack's secrets are not passphrase secrets.
    OtherProvider,
    Damaged,
    NoRandomness,
}

impl From<SecretError> for Error {
    fn from(closed: SecretError) -> Self {
        const EXPORT: &str = "work on the output of `pulumi stack export --show-secrets`";
        let both = prose!(
            "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the stack's \
             passphrase, or {}.",
            EXPORT
        );
        let (message, hint) = match closed {
            SecretError::NoPassphrase => {
                ("the secret is encrypted, and no passphrase is set", both)
            }
            SecretError::WrongPassphrase => (
                "wrong passphrase: it does not open this stack's secrets",
                both,
            ),
            SecretError::OtherProvider => (
                "the secret is encrypted by a provider that only Pulumi can open",
                prose!("It has no passphrase. Use --stack, or {}.", EXPORT),
            ),
            SecretError::Damaged => (
                "the secret is damaged and does not open",
                "Run `stackmend check STATE`, and take the value from an earlier export.".into(),
            ),
            SecretError::NoRandomness => (
                "the system gave no random bytes to encrypt with",
                "Try again.".into(),
            ),
        };
        Error::new(ErrorKind::Secret, message).hint(hint)
    }
}

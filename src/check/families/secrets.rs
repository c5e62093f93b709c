//! Findings about secrets: each envelope, and the state's secrets as a whole.

use crate::check::codes::{
    BAD_SECRETS_PROVIDER, MALFORMED_SECRET, NO_SECRETS_PROVIDER, NULL_SECRETS, PLAINTEXT_SECRETS,
    SECRET_EXTRA_KEY, UNOPENABLE_SECRET, WRONG_PASSPHRASE,
};
use crate::check::severity::Severity;
use crate::check::verdict::{Fault, Verdict, Verdicts};
use crate::json::{Secret, SecretError};
use crate::secrets::keyring::{Keyring, SecretsProvider, split_ciphertext, split_salt};
use crate::state::State;
use crate::words::count;

/// How many secrets, not counting those inside others, a state has of each kind.
#[derive(Clone, Copy, Default)]
pub struct Census {
    total: usize,
    plaintext: usize,
    null: usize,
    wrong_passphrase: bool,
}

impl Census {
    pub fn add(&mut self, other: Self) {
        self.total += other.total;
        self.plaintext += other.plaintext;
        self.null += other.null;
        self.wrong_passphrase |= other.wrong_passphrase;
    }
}

pub fn inspect(secret: &Secret, keys: &Keyring, census: &mut Census) -> Option<Fault> {
    let malformed = |fact: &str| Some((&MALFORMED_SECRET, fact.to_owned()));
    let Some((key, payload)) = secret.payload() else {
        return malformed(
            "The secret must have exactly one of `ciphertext` and `plaintext`, as a string.",
        );
    };
    if !secret.is_nested() {
        let plain = key == "plaintext";
        census.add(Census {
            total: 1,
            plaintext: plain.into(),
            null: (plain && payload == "null").into(),
            wrong_passphrase: false,
        });
    }
    let salted = matches!(&keys.provider, SecretsProvider::Passphrase { salt } if split_salt(salt).is_some());
    match (secret.ciphertext(), secret.content()) {
        (None, Err(_)) => return malformed("The secret's plaintext is not JSON."),
        (Some(ciphertext), _)
            if (salted || is_cloud(keys) && ciphertext.starts_with("v1:"))
                && split_ciphertext(ciphertext).is_none() =>
        {
            return malformed("The ciphertext is not `v1:NONCE:DATA` with a 12-byte nonce.");
        }
        (Some(_), Err(SecretError::Damaged)) if salted => {
            return Some((
                &UNOPENABLE_SECRET,
                "The ciphertext does not open with the stack's key.".to_owned(),
            ));
        }
        (_, Err(SecretError::WrongPassphrase)) => census.wrong_passphrase = true,
        _ => {}
    }
    (secret.envelope.len() > 2).then(|| {
        (
            &SECRET_EXTRA_KEY,
            format!("The secret has a key beside `{key}`."),
        )
    })
}

pub fn check(keys: &Keyring, census: &Census, found: &mut Verdicts) {
    let about_provider =
        |code, fact: &str| Verdict::new(code, fact).at(&"deployment.secrets_providers");
    match &keys.provider {
        SecretsProvider::None if census.total > 0 => {
            let fact = format!(
                "The state has {} and no secrets provider.",
                count(census.total, "secret")
            );
            found.push(about_provider(&NO_SECRETS_PROVIDER, &fact));
        }
        SecretsProvider::Passphrase { .. } if !keys.provider.is_usable() => {
            found.push(about_provider(
                &BAD_SECRETS_PROVIDER,
                "The salt is not `v1:SALT:v1:NONCE:CHECK`.",
            ));
        }
        SecretsProvider::Other(kind) if !keys.provider.is_usable() => {
            found.push(about_provider(
                &BAD_SECRETS_PROVIDER,
                &format!("`{kind}` is not a kind of secrets provider."),
            ));
        }
        _ if census.wrong_passphrase => found.push(about_provider(
            &WRONG_PASSPHRASE,
            "The passphrase is not this stack's.",
        )),
        _ => {}
    }
    if census.total > 0 && census.null == census.total {
        let mut verdict = Verdict::new(
            &NULL_SECRETS,
            &format!("Of {}, each is null.", count(census.total, "secret")),
        );
        if census.total == 1 {
            verdict.severity = Severity::Warning;
        }
        found.push(verdict);
    } else if census.plaintext > 0 {
        found.push(Verdict::new(
            &PLAINTEXT_SECRETS,
            &format!(
                "The file holds {} in plaintext.",
                count(census.plaintext, "secret")
            ),
        ));
    }
}

fn is_cloud(keys: &Keyring) -> bool {
    matches!(&keys.provider, SecretsProvider::Other(kind) if kind == "cloud")
}

/// A key service's provider holds the service's URL, and the stack's key as that service encrypted it.
pub fn check_cloud_key(state: &State, found: &mut Verdicts) {
    let block = state
        .skeleton
        .get("secrets_providers")
        .and_then(|provider| provider.field("state"));
    let lacks = |key: &&str| block.is_none_or(|block| block.text(key).is_empty());
    if is_cloud(&state.keys)
        && let Some(key) = ["url", "encryptedkey"].into_iter().find(lacks)
    {
        let fact = format!("The `cloud` secrets provider has no `{key}`.");
        found.push(Verdict::new(&BAD_SECRETS_PROVIDER, &fact).at(&"deployment.secrets_providers"));
    }
}

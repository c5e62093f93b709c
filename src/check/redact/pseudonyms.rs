//! Made-up texts that stand for real ones.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::json::special::is_marker;
use crate::secrets::keyring::random_key;

const LETTERS: usize = 14;

/// Equal texts get equal pseudonyms. They are hashes under a random key that is never stored, so
/// nobody can test a guess, and two copies of one state share none.
pub struct Pseudonyms {
    key: [u8; 32],
}

impl Pseudonyms {
    pub fn new() -> Result<Self> {
        Ok(Self { key: random_key()? })
    }

    /// `purpose` keeps one text's pseudonyms of different kinds apart.
    pub fn bytes(&self, purpose: &str, text: &str) -> [u8; 32] {
        Sha256::new()
            .chain_update(self.key)
            .chain_update(purpose)
            .chain_update([0])
            .chain_update(text)
            .finalize()
            .into()
    }

    pub fn letters(&self, purpose: &str, text: &str) -> String {
        self.bytes(purpose, text)
            .iter()
            .take(LETTERS)
            .map(|byte| char::from(b'a' + byte % 26))
            .collect()
    }

    /// Texts that differ only in letter case keep that relation, which several faults consist in.
    pub fn word(&self, text: &str) -> String {
        if text.is_empty() || is_marker(text) {
            return text.to_owned();
        }
        let lower = text.to_lowercase();
        let word = self.letters("word", &lower);
        if text == lower {
            return word;
        }
        if text == text.to_uppercase() {
            return word.to_uppercase();
        }
        let pattern = self.bytes("case", text);
        let spell = |(at, letter): (usize, char)| {
            if at == 0 || (at > 1 && pattern[at].is_multiple_of(2)) {
                letter.to_ascii_uppercase()
            } else {
                letter
            }
        };
        word.chars().enumerate().map(spell).collect()
    }

    /// A number may be an account's or a telephone's.
    pub fn number(&self, spelling: &str) -> String {
        match spelling.parse::<f64>() {
            Ok(0.0) => "0".to_owned(),
            Ok(number) if number.is_finite() => {
                let digits = self
                    .bytes("number", &number.to_string())
                    .into_iter()
                    .take(9)
                    .map(|byte| char::from(b'1' + byte % 9));
                digits.collect()
            }
            _ => "1e999".to_owned(),
        }
    }

    /// It has the form of a passphrase secret's, and no key opens it.
    pub fn ciphertext(&self, text: &str) -> String {
        format!(
            "v1:{}:{}",
            BASE64_STANDARD.encode(&self.bytes("nonce", text)[..12]),
            BASE64_STANDARD.encode(self.bytes("data", text))
        )
    }
}

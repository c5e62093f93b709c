//! The sieve's quick path, for a resource as Pulumi writes one. Most of an export is indentation,
//! which serde_json takes a byte at a time and this takes eight. At anything unusual or invalid it
//! gives up, and the sieve decides.

use super::sieve::{MAX_DEPTH, has_repeat, is_special_key, is_special_text};

const ONES: u64 = u64::from_le_bytes([1; 8]);
/// A number this short is within a float's range.
const LONGEST_NUMBER: usize = 40;

/// One field of a resource.
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a str,
    /// What the sieve would say of the value.
    pub special: bool,
}

struct Skim<'a> {
    text: &'a str,
    at: usize,
    special: bool,
    /// The keys of all objects that are open, outermost first.
    keys: Vec<&'a str>,
}

/// The fields of `text`, if it is certainly one valid object within the limits.
pub fn fields(text: &str) -> Option<Vec<Field<'_>>> {
    let (mut skim, mut fields) = (
        Skim {
            text,
            at: 0,
            special: false,
            keys: Vec::with_capacity(32),
        },
        Vec::with_capacity(16),
    );
    skim.take(b'{')?;
    skim.items(b'}', |skim| {
        let key = skim.key()?;
        skim.peek()?;
        let start = skim.at;
        skim.value(1)?;
        fields.push(Field {
            key,
            value: text.get(start..skim.at)?,
            special: std::mem::take(&mut skim.special),
        });
        Some(())
    })?;
    (skim.at == text.len()).then_some(fields)
}

impl<'a> Skim<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Passes eight bytes at a time, up to the first in which `stops` sets a bit.
    fn leap(&mut self, stops: impl Fn(u64) -> u64) {
        while let Some(word) = self.rest().first_chunk() {
            let passed = stops(u64::from_le_bytes(*word)).trailing_zeros() as usize / 8;
            self.at += passed;
            if passed < 8 {
                break;
            }
        }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest().first()? {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.leap(|word| word ^ (ONES * u64::from(b' ')));
                }
                byte => return Some(byte),
            }
        }
    }

    fn take(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// The items of a list or an object, and its closing bracket.
    fn items(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.peek()? != close {
            item(self)?;
            while self.take(b',').is_some() {
                item(self)?;
            }
        }
        self.take(close)
    }

    fn key(&mut self) -> Option<&'a str> {
        let (key, is_escaped) = self.string()?;
        self.take(b':').filter(|()| !is_escaped).map(|()| key)
    }

    /// A string as it is spelled, and whether it has escapes.
    fn string(&mut self) -> Option<(&'a str, bool)> {
        let below =
            |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        self.take(b'"')?;
        let (start, mut is_escaped) = (self.at, false);
        loop {
            self.leap(|word| equal(word, b'"') | equal(word, b'\\') | below(word, b' '));
            self.at += match self.rest() {
                [b'"', ..] => break,
                [b'\\', escape @ ..] => {
                    is_escaped = true;
                    escape_length(escape)?
                }
                [b' '..=u8::MAX, ..] => 1,
                _ => return None,
            };
        }
        self.at += 1;
        Some((self.text.get(start..self.at - 1)?, is_escaped))
    }

    fn value(&mut self, depth: usize) -> Option<()> {
        match self.peek().filter(|_| depth < MAX_DEPTH - 1)? {
            b'"' => self.special |= is_special_text(self.string()?.0),
            b'[' => self
                .take(b'[')
                .and_then(|()| self.items(b']', |skim| skim.value(depth + 1)))?,
            b'{' => {
                let first = self.keys.len();
                self.take(b'{')?;
                self.items(b'}', |skim| {
                    let key = skim.key()?;
                    skim.special |= is_special_key(key);
                    skim.keys.push(key);
                    skim.value(depth + 1)
                })?;
                self.special |= has_repeat(self.keys.get_mut(first..)?);
                self.keys.truncate(first);
            }
            _ => {
                let length = self
                    .rest()
                    .iter()
                    .position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
                let word = self.text.get(self.at..self.at + length)?;
                (matches!(word, "true" | "false" | "null") || is_plain_number(word))
                    .then(|| self.at += length)?;
            }
        }
        Some(())
    }
}

/// The length of an escape that is valid on its own and cannot spell part of a marker.
fn escape_length(after_backslash: &[u8]) -> Option<usize> {
    match after_backslash {
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        [b'u', digits @ ..] => {
            let code = digits
                .first_chunk::<4>()?
                .iter()
                .try_fold(0, |code, digit| {
                    Some(code * 16 + char::from(*digit).to_digit(16)?)
                })?;
            char::from_u32(code)
                .filter(|c| !c.is_ascii_alphanumeric() && !"[]-".contains(*c))
                .map(|_| 6)
        }
        _ => None,
    }
}

fn is_plain_number(word: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    word.len() <= LONGEST_NUMBER
        && is_digits(whole)
        && is_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::state::sieve::Sieve;

    const SAMPLE: &str = "{\n    \"a\": {\"b\": [1, -0.5, 10, true, null, \"é\\n\\u003c and more\"],\n         \"c\": \"secret]\", \"d\": {}, \"laintext\": []}\n}";
    const PIECES: [&str; 20] = [
        "", "\"", "\\", "{", "}", "[", "]", ",", ":", "0", "-", ".", "e9", "\n", "\u{1}",
        "\\ud800", "\\u005b", "p", "\"b\":1,", "\u{c}",
    ];

    #[test]
    fn an_ordinary_resource_is_taken() {
        assert!(matches!(
            fields(SAMPLE).unwrap().as_slice(),
            [Field {
                key: "a",
                special: false,
                ..
            }]
        ));
    }

    proptest! {
        #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn whatever_it_takes_the_sieve_judges_alike(edits in prop::collection::vec((0..SAMPLE.len(), 0..2_usize, 0..PIECES.len()), 1..3)) {
            let mut text = SAMPLE.to_owned();
            for (at, cut, piece) in edits {
                text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + cut), PIECES[piece]);
            }
            if let Some(fields) = fields(&text) {
                prop_assert!(Sieve::sift(&text).is_ok());
                for field in fields {
                    prop_assert_eq!(Sieve::sift(field.value).unwrap().special, field.special);
                }
            }
        }
    }
}

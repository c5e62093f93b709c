//! Scanning a resource as Pulumi writes one. Most of an export is indentation, which serde_json
//! takes a byte at a time and this takes eight. At anything unusual or invalid it gives up, and
//! `serde_scan` decides. docs/performance.md has what it gains.

use super::scan::{Field, Scan};
use crate::json::survey::{MAX_DEPTH, has_repeat, is_special_key, is_special_text};
use crate::state::schema::fields::{self, RESOURCE, Shape};

const ONES: u64 = u64::from_le_bytes([1; 8]);
/// A number this short is within a float's range.
const LONGEST_NUMBER: usize = 40;

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    needs_inspection: bool,
    /// The keys of all objects that are open, outermost first.
    keys: Vec<&'a str>,
}

/// Scans `text`, if it is certainly one valid object within the limits.
pub fn scan(text: &str) -> Option<Scan<'_>> {
    let mut cursor = Cursor {
        text,
        at: 0,
        needs_inspection: false,
        keys: Vec::with_capacity(32),
    };
    let mut scan = Scan {
        fields: Vec::with_capacity(16),
        ..Scan::default()
    };
    cursor.take(b'{')?;
    cursor.items(b'}', |cursor| {
        let key = cursor.key()?;
        let first_byte = cursor.peek()?;
        let start = cursor.at;
        cursor.needs_inspection = false;
        cursor.value(1)?;
        let value = match fields::lookup(RESOURCE, key) {
            Some((_, Shape::Properties)) if first_byte != b'{' => return None,
            Some((_, shape)) if shape.holds_properties() => {
                scan.needs_inspection |= cursor.needs_inspection;
                None
            }
            _ => Some(text.get(start..cursor.at)?),
        };
        scan.fields.push(Field {
            key: key.into(),
            value,
        });
        Some(())
    })?;
    (cursor.at == text.len()).then_some(scan)
}

impl<'a> Cursor<'a> {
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
        if self.peek()? != byte {
            return None;
        }
        self.at += 1;
        Some(())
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
        self.take(b':')?;
        (!is_escaped).then_some(key)
    }

    /// A string as it is spelled, and whether it has escapes.
    fn string(&mut self) -> Option<(&'a str, bool)> {
        let below =
            |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        self.take(b'"')?;
        let start = self.at;
        let mut is_escaped = false;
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
        if depth >= MAX_DEPTH - 1 {
            return None;
        }
        match self.peek()? {
            b'"' => self.needs_inspection |= is_special_text(self.string()?.0),
            b'[' => {
                self.take(b'[')?;
                self.items(b']', |cursor| cursor.value(depth + 1))?;
            }
            b'{' => {
                let first = self.keys.len();
                self.take(b'{')?;
                self.items(b'}', |cursor| {
                    let key = cursor.key()?;
                    cursor.needs_inspection |= is_special_key(key);
                    cursor.keys.push(key);
                    cursor.value(depth + 1)
                })?;
                self.needs_inspection |= has_repeat(self.keys.get_mut(first..)?);
                self.keys.truncate(first);
            }
            _ => {
                let length = self
                    .rest()
                    .iter()
                    .position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
                let word = self.text.get(self.at..self.at + length)?;
                if !matches!(word, "true" | "false" | "null") && !is_plain_number(word) {
                    return None;
                }
                self.at += length;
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
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;
    use crate::state::read::serde_scan;

    const RESOURCE_TEXT: &str = r#"{
    "urn": "urn:pulumi:dev::shop::a:b:C::x", "Custom": true, "id": "é\n\u003c",
    "inputs": {"b": [1, -0.5, 10, true, null, "é\n\u003c and more"],
        "c": "secret]", "d": {}, "laintext": []},
    "replacementTrigger": ["secret]"], "dependencies": ["a"], "other": {"laintext": 1}
}"#;
    const PIECES: [&str; 20] = [
        "", "\"", "\\", "{", "}", "[", "]", ",", ":", "0", "-", ".", "e9", "\n", "\u{1}",
        "\\ud800", "\\u005b", "p", "\"b\":1,", "\u{c}",
    ];

    #[test]
    fn pulumis_own_resources_are_taken_and_scan_as_with_serde_json() {
        let text = include_str!("../../../fixtures/drifted.json");
        let places = crate::state::read::split_by_indent::guess(text).unwrap();
        assert_eq!(places.len(), 16);
        for place in places {
            let resource = &text[place];
            assert_eq!(scan(resource), Some(serde_scan::scan(resource)));
        }
    }

    #[test]
    fn a_mutated_resource_is_left_to_serde_json_or_scans_as_with_it() {
        let edit = (0..RESOURCE_TEXT.len(), 0..2_usize, 0..PIECES.len());
        let config = Config {
            cases: 20_000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        };
        let verdicts = std::cell::RefCell::new(Vec::new());
        let compare = |edits: Vec<(usize, usize, usize)>| {
            let mut text = RESOURCE_TEXT.to_owned();
            for (at, cut, piece) in edits {
                text.replace_range(
                    text.floor_char_boundary(at)..text.floor_char_boundary(at + cut),
                    PIECES[piece],
                );
            }
            if let Some(fast) = scan(&text) {
                verdicts.borrow_mut().push(fast.needs_inspection);
                prop_assert!(serde_json::from_str::<serde_json::Value>(&text).is_ok());
                prop_assert_eq!(fast, serde_scan::scan(text.trim_ascii()));
            }
            Ok(())
        };
        TestRunner::new(config)
            .run(&prop::collection::vec(edit, 1..3), compare)
            .unwrap();
        let verdicts = verdicts.into_inner();
        assert!(verdicts.len() > 2_000 && verdicts.contains(&true) && verdicts.contains(&false));
    }
}

//! The generated values that an object may hold.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};

use super::query::GeneratedValue;
use super::wanted::Wanted;
use crate::facts::{Facts, Generates};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::pattern::Pattern;

static UUID: Pattern = Pattern::new(r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$");

/// The texts in an object of the type `token` that its input `key` may have put there.
pub fn held_texts(token: &str, outputs: &Json, key: &str) -> Vec<String> {
    let encoded = Facts::of_type(token).base64_output(token);
    let mut texts = Vec::new();
    if let Some(value) = outputs.get(encoded.unwrap_or(key)) {
        value.walk(&mut PropertyPath::default(), &mut |_, part| {
            texts.extend(part.as_str().map(str::to_owned));
            true
        });
    }
    if encoded.is_some() {
        texts = texts
            .iter()
            .filter_map(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok())
            .collect();
    }
    texts
}

/// `text`, if `generator` may have made it.
pub fn as_value_of(generator: &Wanted, text: &str) -> Option<GeneratedValue> {
    let inputs = generator.inputs();
    let number = |key: &str| inputs.get(key)?.as_number()?.parse::<usize>().ok();
    let import_id = match generator.facts().generates(generator.token())? {
        Generates::Text => (number("length")? == text.len()).then(|| text.to_owned())?,
        Generates::Uuid => UUID.is_in(text).then(|| text.to_owned())?,
        Generates::Bytes => {
            let prefix = inputs.text("prefix");
            let id = BASE64_URL_SAFE_NO_PAD
                .encode(bytes_in(text.strip_prefix(prefix)?, number("byteLength")?)?);
            if prefix.is_empty() {
                id
            } else {
                format!("{prefix},{id}")
            }
        }
    };
    Some(GeneratedValue {
        text: text.to_owned(),
        import_id,
    })
}

/// So many bytes, in hexadecimal or Base64.
fn bytes_in(text: &str, length: usize) -> Option<Vec<u8>> {
    let pair = |at: usize| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    let of_hex: Option<Vec<u8>> = (0..text.len()).step_by(2).map(pair).collect();
    let readings = [
        of_hex,
        BASE64_URL_SAFE_NO_PAD.decode(text).ok(),
        BASE64_STANDARD.decode(text).ok(),
    ];
    readings
        .into_iter()
        .flatten()
        .find(|bytes| bytes.len() == length)
}

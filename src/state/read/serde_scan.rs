//! Scanning a resource with serde_json. It takes any valid JSON, and is the fast scanner's reference.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::scan::{Field, Scan};
use crate::json::survey::{self, BorrowedKey, MAX_DEPTH, Survey, nesting};
use crate::state::schema::fields::{self, RESOURCE, Shape};

/// `text` must be valid JSON. Anything but an object has no fields.
pub fn scan(text: &str) -> Scan<'_> {
    let mut scan = Scan::default();
    if !text.starts_with('{') {
        return scan;
    }
    let Err(error) = survey::parser(text).deserialize_map(Scanner {
        scan: &mut scan,
        survey_properties: true,
    }) else {
        return scan;
    };
    // The properties are not an object, or hold a value that cannot be decoded. The other fields still count.
    let mut scan = Scan {
        needs_inspection: true,
        too_deep: nesting(text) > MAX_DEPTH,
        ..Scan::default()
    };
    let _ = survey::parser(text).deserialize_map(Scanner {
        scan: &mut scan,
        survey_properties: false,
    });
    if error.is_syntax() {
        let message = error.to_string();
        scan.undecodable = message.split(" at line ").next().map(str::to_owned);
    }
    scan
}

struct Scanner<'a, 'de> {
    scan: &'a mut Scan<'de>,
    survey_properties: bool,
}

impl<'de> Visitor<'de> for Scanner<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a resource")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut survey = Survey::at_depth(1);
        while let Some(BorrowedKey(key)) = map.next_key()? {
            let value = match fields::lookup(RESOURCE, &key) {
                Some((_, Shape::Properties)) if self.survey_properties => {
                    map.next_value_seed(survey::Properties(&mut survey))?;
                    None
                }
                Some((_, Shape::Value)) if self.survey_properties => {
                    map.next_value_seed(&mut survey)?;
                    None
                }
                _ => {
                    let text = map.next_value::<&RawValue>()?.get();
                    self.scan.too_deep |= is_too_deep(text);
                    Some(text)
                }
            };
            self.scan.fields.push(Field { key, value });
        }
        self.scan.needs_inspection |= survey.needs_inspection;
        self.scan.too_deep |= survey.too_deep;
        Ok(())
    }
}

fn is_too_deep(field: &str) -> bool {
    field.len() > 2 * MAX_DEPTH && field.starts_with(['[', '{']) && nesting(field) >= MAX_DEPTH
}

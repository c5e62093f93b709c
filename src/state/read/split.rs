//! The first pass over a state: checking its syntax, and cutting the resources out of it.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{split_by_indent, wrong_input};
use crate::error::Result;
use crate::json::span::Span;
use crate::json::survey::BorrowedKey;
use crate::parallel;
use crate::state::resource::{Resource, Serial};

/// What stands in a skeleton's `resources` list in place of the resources.
pub const PLACEHOLDER: i64 = 0;

pub struct Split {
    /// The text with a placeholder for its resources.
    pub skeleton: String,
    pub resources: Vec<Resource>,
}

pub fn split(text: &Span) -> Result<Split> {
    if let Some(split) = by_indentation(text) {
        return Ok(split);
    }
    let spans = find_resources(text)?;
    let resources = scan_all(&spans, |serial, span| Some(Resource::scan(serial, span)));
    Ok(Split {
        skeleton: skeleton_around(text, &spans),
        resources: resources.unwrap_or_default(),
    })
}

/// The same result in one pass, if the guess from the indentation holds.
fn by_indentation(text: &Span) -> Option<Split> {
    let places = split_by_indent::guess(text)?;
    let spans: Vec<Span> = places
        .into_iter()
        .map(|place| text.of(&text[place]))
        .collect();
    let skeleton = skeleton_around(text, &spans);
    // The placeholder must be the only item of the list that Pulumi would read.
    let [placeholder] = &find_resources(&Span::new(skeleton.clone())).ok()?[..] else {
        return None;
    };
    if placeholder.range().start != spans.first()?.range().start {
        return None;
    }
    Some(Split {
        skeleton,
        resources: scan_all(&spans, Resource::try_scan)?,
    })
}

fn skeleton_around(text: &str, resources: &[Span]) -> String {
    match (resources.first(), resources.last()) {
        (Some(first), Some(last)) => format!("{}{PLACEHOLDER}{}", first.before(), last.after()),
        _ => text.to_owned(),
    }
}

fn scan_all(
    spans: &[Span],
    scan: impl Fn(Serial, Span) -> Option<Resource> + Sync,
) -> Option<Vec<Resource>> {
    let numbered: Vec<(usize, &Span)> = spans.iter().enumerate().collect();
    let scanned = parallel::map(&numbered, |(position, span)| {
        let mut resource = scan(Serial(*position), (*span).clone())?;
        resource.slot = Some(span.range());
        Some(resource)
    });
    scanned.into_iter().collect()
}

/// The items of `deployment.resources`, if `text` is one JSON object.
fn find_resources(text: &Span) -> Result<Vec<Span>> {
    let mut found: Vec<&RawValue> = Vec::new();
    let mut parser = serde_json::Deserializer::from_str(text);
    let finder = Finder {
        route: &["deployment", "resources"],
        found: &mut found,
    };
    let is_object = text.trim_ascii_start().starts_with('{');
    if !is_object || finder.deserialize(&mut parser).is_err() || parser.end().is_err() {
        return Err(wrong_input::not_json(text));
    }
    Ok(found.into_iter().map(|raw| text.of(raw.get())).collect())
}

/// Follows `route` through objects to a list and notes its items. As in Go, the last key wins.
struct Finder<'a, 'de> {
    route: &'a [&'a str],
    found: &'a mut Vec<&'de RawValue>,
}

impl<'de> DeserializeSeed<'de> for Finder<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        self.found.clear();
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Finder<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(BorrowedKey(key)) = map.next_key()? {
            match self.route.split_first() {
                Some((next, route)) if key.eq_ignore_ascii_case(next) => {
                    map.next_value_seed(Finder {
                        route,
                        found: self.found,
                    })?
                }
                _ => map.next_value::<IgnoredAny>().map(|_| ())?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            if self.route.is_empty() {
                self.found.push(item);
            }
        }
        Ok(())
    }

    // A value of the wrong type holds no resources; `check` reports it.
    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}

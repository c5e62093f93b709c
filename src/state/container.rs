//! The containers that a deployment comes in, and the first pass over one, which finds the resources.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::json::{Json, Kind, Scope};
use super::resource::{Resource, Serial};
use super::sieve::Key;
use super::span::{Span, leading_space, trailing_space};
use super::{misfit, stride};
use crate::error::{Error, Result};
use crate::parallel;

/// What stands in a shell's `resources` list in place of the resources.
pub const PLACEHOLDER: i64 = 0;
const NEWEST_VERSION: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Export,
    Checkpoint,
    Deployment,
}

/// An export taken apart.
pub struct Parts {
    pub container: Container,
    /// The export's text.
    pub text: Span,
    /// The export's text with a placeholder for its resources.
    pub shell: String,
    pub resources: Vec<Resource>,
    pub version: i64,
}

/// Takes any container apart, converting it to an export first if it is not one.
pub fn read(text: &Span) -> Result<Parts> {
    let (shell, resources) = match split_by_indentation(text) {
        Some(parts) => parts,
        None => split(text).map(|(shell, spans)| {
            (
                shell,
                scan(&spans, |serial, span| Some(Resource::scan(serial, span))).unwrap_or_default(),
            )
        })?,
    };
    let document = Json::lazy(trimmed(&Span::new(shell.clone())), Scope::default());
    let has = |key: &str| document.field(key).is_some();
    if has("deployment") {
        let version = version(&document)?;
        return Ok(Parts {
            container: Container::Export,
            text: text.clone(),
            shell,
            resources,
            version,
        });
    }
    let whole = Json::lazy(trimmed(text), Scope::default());
    let is_deployment = !has("version")
        && (has("manifest")
            || document
                .list("resources")
                .iter()
                .any(|item| item.field("urn").is_some()));
    let (container, export) = if has("checkpoint") {
        let holder = only(&whole, "checkpoint")?.filter(|holder| holder.as_object().is_some());
        let holder = holder.ok_or_else(|| {
            Error::input("`checkpoint` is not an object").hint(misfit::OTHER_COPIES)
        })?;
        (
            Container::Checkpoint,
            wrap(&whole, version(&document)?, only(holder, "latest")?, 2),
        )
    } else if has("latest") {
        (
            Container::Checkpoint,
            wrap(&whole, 1, only(&whole, "latest")?, 1),
        )
    } else if is_deployment && !has("resourcePlans") {
        (Container::Deployment, wrap(&whole, 3, Some(&whole), 0))
    } else {
        return Err(misfit::not_a_state(&document));
    };
    Ok(Parts {
        container,
        ..read(&Span::new(export))?
    })
}

fn trimmed(text: &Span) -> Span {
    text.of(text.trim_ascii())
}

/// A checkpoint's field, which must not repeat: converting would drop one of the two unseen.
fn only<'j>(holder: &'j Json, name: &str) -> Result<Option<&'j Json>> {
    match holder
        .members()
        .iter()
        .filter(|member| member.key.eq_ignore_ascii_case(name))
        .count()
    {
        0 | 1 => Ok(holder.field(name)),
        _ => Err(Error::input(format!("the checkpoint has `{name}` twice"))
            .hint("Remove the one that is wrong.")),
    }
}

fn version(document: &Json) -> Result<i64> {
    let wrong = |what: &str| {
        Error::input(format!("`version` {what}, so import would reject the file"))
            .hint("An export starts with `\"version\": 3` or `4`.")
    };
    match document.field("version").map(Json::kind) {
        None => Err(wrong("is missing")),
        Some(Kind::Number(number)) => match number.parse::<i64>() {
            Ok(version @ 1..=NEWEST_VERSION) => Ok(version),
            Ok(version) if version > NEWEST_VERSION => Err(Error::input(format!(
                "schema version {version} is newer than {NEWEST_VERSION}, the newest that this stackmend knows"
            ))
            .hint("Upgrade stackmend. Do not lower the number: that could lose data.")),
            _ => Err(wrong(&format!("is {number}"))),
        },
        Some(_) => Err(wrong("is not a number")),
    }
}

/// An export of `deployment`, which stands `depth` levels down in `whole`, indented to match.
fn wrap(whole: &Json, version: i64, deployment: Option<&Json>, depth: usize) -> String {
    let inner = whole
        .source()
        .and_then(|text| text.get(1..text.len().saturating_sub(1)))
        .unwrap_or_default();
    let (line, end) = (leading_space(inner), trailing_space(inner));
    let unit = line.rsplit_once('\n').map_or("", |(_, unit)| unit);
    let colon = if line.is_empty() { ":" } else { ": " };
    let body = deployment
        .and_then(Json::source)
        .map_or("null", |text| text);
    // A JSON string holds no raw line end, so this touches white space only.
    let body = body.replace(&format!("\n{}", unit.repeat(depth)), &format!("\n{unit}"));
    let features = whole
        .field("features")
        .and_then(Json::source)
        .filter(|_| depth == 2);
    let features = features
        .map(|text| format!("\"features\"{colon}{},{line}", &**text))
        .unwrap_or_default();
    let last = if end.contains('\r') { "\r\n" } else { "\n" };
    format!(
        "{{{line}\"version\"{colon}{version},{line}{features}\"deployment\"{colon}{body}{end}}}{last}"
    )
}

fn scan(
    spans: &[Span],
    scan: impl Fn(Serial, Span) -> Option<Resource> + Sync,
) -> Option<Vec<Resource>> {
    let numbered: Vec<(usize, &Span)> = spans.iter().enumerate().collect();
    let placed = |(at, span): &(usize, &Span)| {
        let mut resource = scan(Serial(*at), (*span).clone())?;
        resource.slot = Some(span.range());
        Some(resource)
    };
    parallel::map(&numbered, placed).into_iter().collect()
}

/// What `split` and a scan would give, in one pass where there would be two.
fn split_by_indentation(text: &Span) -> Option<(String, Vec<Resource>)> {
    let spans: Vec<Span> = stride::guess(text)?
        .into_iter()
        .map(|place| text.of(&text[place]))
        .collect();
    let (first, last) = (spans.first()?, spans.last()?);
    let (shell, found) = split(&Span::new(format!(
        "{}{PLACEHOLDER}{}",
        first.before(),
        last.after()
    )))
    .ok()?;
    let is_the_list =
        matches!(found.as_slice(), [only] if only.range().start == first.range().start);
    Some((
        shell,
        is_the_list.then(|| scan(&spans, Resource::scan_unchecked))??,
    ))
}

/// Checks the syntax of `text` and cuts `deployment.resources` out of it, in one pass.
fn split(text: &Span) -> Result<(String, Vec<Span>)> {
    let mut found: Vec<&RawValue> = Vec::new();
    let mut parser = serde_json::Deserializer::from_str(text);
    let finder = Finder {
        route: &["deployment", "resources"],
        found: &mut found,
    };
    if !text.trim_ascii_start().starts_with('{')
        || finder
            .deserialize(&mut parser)
            .and_then(|()| parser.end())
            .is_err()
    {
        return Err(misfit::not_json(text));
    }
    let resources: Vec<Span> = found.into_iter().map(|raw| text.of(raw.get())).collect();
    let shell = match (resources.first(), resources.last()) {
        (Some(first), Some(last)) => format!("{}{PLACEHOLDER}{}", first.before(), last.after()),
        _ => text.to_string(),
    };
    Ok((shell, resources))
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
        while let Some(Key(key)) = map.next_key()? {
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

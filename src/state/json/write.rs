//! Nodes to text. What is untouched keeps its bytes; what is new takes its neighbours' layout.

use std::fmt::Write;

use super::{Form, Json, Kind, Member, Secret};
use crate::state::keyring::{Closed, Keyring};
use crate::state::span::{Span, leading_space, trailing_space};
use crate::state::special::{SECRET, SIGNATURE_KEY};

/// The white space in force at some point of a document.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The line end and indentation of the current line; empty where values share a line.
    line: String,
    unit: String,
    /// Whether a space follows a colon, and a comma on a shared line.
    spaced: bool,
}

impl Layout {
    /// The layout inside `container`, a non-empty object or list that stands where `self` holds.
    pub fn inside(&self, container: &str) -> Self {
        let inner = container
            .get(1..container.len().saturating_sub(1))
            .unwrap_or_default();
        let (line, closing) = (
            last_line(leading_space(inner)),
            last_line(trailing_space(inner)),
        );
        let unit = line
            .strip_prefix(closing)
            .filter(|_| !closing.is_empty())
            .unwrap_or(&self.unit);
        let first_colon = container
            .starts_with('{')
            .then(|| inner.split_once("\":"))
            .flatten();
        let spaced = first_colon.map_or(self.spaced, |(_, rest)| rest.starts_with(' '));
        Self {
            line: line.to_owned(),
            unit: unit.to_owned(),
            spaced,
        }
    }

    /// The layout inside a new container.
    pub fn deeper(&self) -> Self {
        let line = if self.line.is_empty() {
            String::new()
        } else {
            format!("{}{}", self.line, self.unit)
        };
        Self {
            line,
            ..self.clone()
        }
    }

    /// What goes between a comma and the next item.
    pub fn gap(&self) -> &str {
        if self.line.is_empty() && self.spaced {
            " "
        } else {
            &self.line
        }
    }
}

/// The last line end in `space` and what follows it, or nothing.
fn last_line(space: &str) -> &str {
    space.rfind('\n').map_or("", |at| {
        &space[at - usize::from(space[..at].ends_with('\r'))..]
    })
}

impl Json {
    /// The text of a tree, sealing edited secrets with `keys`. A tree that was lifted from its
    /// place is laid out afresh, as `layout` says.
    pub fn write(&self, keys: &Keyring, layout: &Layout) -> Result<String, Closed> {
        let out =
            String::with_capacity(self.origin.as_ref().map_or(0, |(span, _)| span.len() + 64));
        let mut writer = Writer {
            out,
            keys,
            in_secret: false,
        };
        writer.value(self, layout, false)?;
        Ok(writer.out)
    }

    /// One line of JSON, for a tree without secrets.
    pub fn compact(&self) -> String {
        self.clone()
            .lifted()
            .write(&Keyring::default(), &Layout::default())
            .unwrap_or_default()
    }
}

struct Writer<'a> {
    out: String,
    keys: &'a Keyring,
    in_secret: bool,
}

impl Writer<'_> {
    fn value(&mut self, node: &Json, layout: &Layout, afresh: bool) -> Result<(), Closed> {
        let afresh = afresh || node.moved;
        if let Some(text) = node
            .source()
            .filter(|text| !afresh || !text.starts_with(['{', '[']))
        {
            self.out.push_str(text);
            return Ok(());
        }
        let place = node
            .origin
            .as_ref()
            .map(|(span, _)| span)
            .filter(|_| !afresh);
        match node.kind() {
            Kind::Null => self.out.push_str("null"),
            Kind::Bool(value) => self.out.push_str(if *value { "true" } else { "false" }),
            Kind::Number(spelling) => self.out.push_str(spelling),
            Kind::String(text) => self.out.push_str(&literal(text)),
            Kind::Array(items) => self.container(
                ['[', ']'],
                items.iter().map(|item| (None, item)),
                place,
                layout,
            )?,
            Kind::Object(object) => self.object(object, place, layout)?,
            Kind::Secret(secret)
                if node.source().is_some() && secret.is_nested() == self.in_secret =>
            {
                self.object(&secret.envelope, place, layout)?;
            }
            Kind::Secret(secret) => self.seal(secret, place, layout)?,
        }
        Ok(())
    }

    fn object(
        &mut self,
        members: &[Member],
        place: Option<&Span>,
        layout: &Layout,
    ) -> Result<(), Closed> {
        self.container(
            ['{', '}'],
            members.iter().map(|member| (Some(member), &member.value)),
            place,
            layout,
        )
    }

    /// `place` is the container's old text, where its white space still holds.
    fn container<'j>(
        &mut self,
        [open, close]: [char; 2],
        children: impl ExactSizeIterator<Item = (Option<&'j Member>, &'j Json)>,
        place: Option<&Span>,
        outer: &Layout,
    ) -> Result<(), Closed> {
        let old = place
            .and_then(|text| text.get(1..text.len().saturating_sub(1)))
            .filter(|old| !old.trim_ascii().is_empty());
        let layout = place
            .filter(|_| old.is_some())
            .map_or_else(|| outer.deeper(), |text| outer.inside(text));
        let closing = if children.len() == 0 {
            ""
        } else {
            old.map_or(outer.line.as_str(), trailing_space)
        };
        self.out.push(open);
        for (position, (member, value)) in children.enumerate() {
            let start = match member {
                Some(member) => member.spelling.as_ref(),
                None => value
                    .origin
                    .as_ref()
                    .filter(|_| !value.moved)
                    .map(|(span, _)| span),
            };
            let start = start.filter(|_| old.is_some());
            if position == 0 {
                self.out
                    .push_str(old.map_or(layout.line.as_str(), leading_space));
            } else {
                self.out.push(',');
                self.out
                    .push_str(start.map_or(layout.gap(), Span::space_before));
            }
            if let Some(member) = member {
                match &member.spelling {
                    Some(spelling) => self.out.push_str(spelling),
                    None => self.out.push_str(&literal(&member.key)),
                }
                self.out
                    .push_str(start.map_or(if layout.spaced { ": " } else { ":" }, colon_after));
            }
            self.value(value, &layout, place.is_none())?;
        }
        self.out.push_str(closing);
        self.out.push(close);
        Ok(())
    }

    fn seal(
        &mut self,
        secret: &Secret,
        place: Option<&Span>,
        layout: &Layout,
    ) -> Result<(), Closed> {
        let mut inner = Writer {
            out: String::new(),
            keys: self.keys,
            in_secret: true,
        };
        inner.value(secret.content()?, &Layout::default(), false)?;
        let old_key = secret.payload().map(|(key, _)| key);
        let (key, payload) = match secret.form {
            _ if self.in_secret => (
                old_key
                    .filter(|_| secret.is_nested())
                    .unwrap_or("plaintext"),
                inner.out,
            ),
            Form::Plaintext => ("plaintext", inner.out),
            Form::Ciphertext => ("ciphertext", self.keys.seal(&inner.out)?),
            Form::Best => match self.keys.seal(&inner.out) {
                Err(Closed::NoPassphrase | Closed::OtherProvider) => ("plaintext", inner.out),
                sealed => ("ciphertext", sealed?),
            },
        };
        let mut envelope = secret.envelope.clone();
        envelope
            .members_mut()
            .retain(|member| old_key == Some(key) || Some(member.key.as_str()) != old_key);
        envelope.insert(SIGNATURE_KEY, SECRET.into());
        match envelope.get_mut(key) {
            Some(old) => old.replace_text(&payload),
            None => envelope.insert(key, payload.into()),
        }
        self.object(&envelope, place, layout)
    }
}

/// The colon after `key`, with the white space around it.
fn colon_after(key: &Span) -> &str {
    let rest = key.after();
    let value = rest
        .trim_ascii_start()
        .strip_prefix(':')
        .unwrap_or(rest)
        .trim_ascii_start();
    &rest[..rest.len() - value.len()]
}

/// `text` as a JSON string.
pub fn literal(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// `text` as a JSON string that escapes what `spelling`, the literal of `old`, escapes: Go
/// escapes `<`, `>` and `&`, and Python everything beyond ASCII.
pub(super) fn literal_like(text: &str, spelling: &str, old: &str) -> String {
    let plain = literal(text);
    if !spelling.contains("\\u") {
        return plain;
    }
    let markup = ['<', '>', '&'];
    let escape_markup = old.contains(markup) && !spelling.contains(markup);
    let escape_wide = !old.is_ascii() && spelling.is_ascii();
    plain.chars().fold(String::new(), |mut out, c| {
        if (escape_markup && markup.contains(&c)) || (escape_wide && !c.is_ascii()) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        } else {
            out.push(c);
        }
        out
    })
}

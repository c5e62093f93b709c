//! Nodes to text. What is untouched keeps its bytes; what is new takes its neighbours' layout.

use std::fmt::Write;

use super::cipher::{Cipher, NoKeys, SecretError};
use super::span::{Span, leading_space, trailing_space, without_ends};
use super::special::{SECRET, SIGNATURE_KEY};
use super::tree::{Form, Json, Kind, Member, Secret};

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
        let inner = without_ends(container);
        let line = last_line(leading_space(inner));
        let closing = last_line(trailing_space(inner));
        let unit = match line.strip_prefix(closing) {
            Some(unit) if !closing.is_empty() => unit,
            _ => &self.unit,
        };
        let mut spaced = self.spaced;
        if container.starts_with('{')
            && let Some((_, after_colon)) = inner.split_once("\":")
        {
            spaced = after_colon.starts_with(' ');
        }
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
    pub fn write(&self, keys: &dyn Cipher, layout: &Layout) -> Result<String, SecretError> {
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

    /// The text that the node was read from, unless it has been moved since.
    fn place(&self) -> Option<&Span> {
        match &self.origin {
            Some((span, _)) if !self.moved => Some(span),
            _ => None,
        }
    }

    /// One line of JSON, for a tree without secrets.
    pub fn compact(&self) -> String {
        self.clone()
            .lifted()
            .write(&NoKeys, &Layout::default())
            .unwrap_or_default()
    }
}

struct Writer<'a> {
    out: String,
    keys: &'a dyn Cipher,
    in_secret: bool,
}

impl Writer<'_> {
    fn value(&mut self, node: &Json, layout: &Layout, afresh: bool) -> Result<(), SecretError> {
        let afresh = afresh || node.moved;
        if let Some(text) = node
            .source()
            .filter(|text| !afresh || !text.starts_with(['{', '[']))
        {
            self.out.push_str(text);
            return Ok(());
        }
        let place = if afresh { None } else { node.place() };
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
    ) -> Result<(), SecretError> {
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
    ) -> Result<(), SecretError> {
        // An empty container shows no layout to follow.
        let model = place.filter(|text| !without_ends(text).trim_ascii().is_empty());
        let layout = model.map_or_else(|| outer.deeper(), |text| outer.inside(text));
        let (opening, closing) = match model.map(|text| without_ends(text)) {
            _ if children.len() == 0 => ("", ""),
            Some(inner) => (leading_space(inner), trailing_space(inner)),
            None => (layout.line.as_str(), outer.line.as_str()),
        };
        self.out.push(open);
        self.out.push_str(opening);
        for (position, (member, value)) in children.enumerate() {
            let old_start = match member {
                _ if model.is_none() => None,
                Some(member) => member.spelling.as_ref(),
                None => value.place(),
            };
            if position > 0 {
                self.out.push(',');
                self.out
                    .push_str(old_start.map_or(layout.gap(), Span::space_before));
            }
            if let Some(member) = member {
                match &member.spelling {
                    Some(spelling) => self.out.push_str(spelling),
                    None => self.out.push_str(&literal(&member.key)),
                }
                let new_colon = if layout.spaced { ": " } else { ":" };
                self.out.push_str(old_start.map_or(new_colon, colon_after));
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
    ) -> Result<(), SecretError> {
        let mut inner = Writer {
            out: String::new(),
            keys: self.keys,
            in_secret: true,
        };
        inner.value(secret.content()?, &Layout::default(), false)?;
        let old_key = secret.payload().map(|(key, _)| key);
        let (key, payload) = match secret.form {
            _ if self.in_secret && secret.is_nested() => {
                (old_key.unwrap_or("plaintext"), inner.out)
            }
            _ if self.in_secret => ("plaintext", inner.out),
            Form::Plaintext => ("plaintext", inner.out),
            Form::Ciphertext => ("ciphertext", self.keys.seal(&inner.out)?),
            Form::Best => match self.keys.seal(&inner.out) {
                Err(SecretError::NoPassphrase | SecretError::OtherProvider) => {
                    ("plaintext", inner.out)
                }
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
    let mut out = String::new();
    for c in plain.chars() {
        if (escape_markup && markup.contains(&c)) || (escape_wide && !c.is_ascii()) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        } else {
            out.push(c);
        }
    }
    out
}

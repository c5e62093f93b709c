//! A cheap, shareable slice of a text buffer.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// Part of a buffer that stays alive for as long as any part of it is in use.
#[derive(Clone, Default)]
pub struct Span {
    buffer: Arc<String>,
    range: Range<usize>,
}

impl Span {
    pub fn new(text: String) -> Self {
        Self {
            range: 0..text.len(),
            buffer: Arc::new(text),
        }
    }

    /// The span of `part`, which must have been borrowed from this span's buffer.
    pub fn of(&self, part: &str) -> Self {
        let start = part
            .as_ptr()
            .addr()
            .wrapping_sub(self.buffer.as_ptr().addr());
        self.at(start..start.wrapping_add(part.len()))
    }

    /// The span at `range` of the same buffer.
    pub fn at(&self, range: Range<usize>) -> Self {
        Self {
            buffer: Arc::clone(&self.buffer),
            range,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Everything in the buffer before this span.
    pub fn before(&self) -> &str {
        self.buffer.get(..self.range.start).unwrap_or_default()
    }

    /// Everything in the buffer after this span.
    pub fn after(&self) -> &str {
        self.buffer.get(self.range.end..).unwrap_or_default()
    }

    /// The white space that directly precedes this span.
    pub fn space_before(&self) -> &str {
        trailing_space(self.before())
    }
}

pub fn leading_space(text: &str) -> &str {
    &text[..text.len() - text.trim_ascii_start().len()]
}

pub fn trailing_space(text: &str) -> &str {
    &text[text.trim_ascii_end().len()..]
}

impl Deref for Span {
    type Target = str;

    fn deref(&self) -> &str {
        self.buffer.get(self.range.clone()).unwrap_or_default()
    }
}

/// Only the place is shown, since the text may be a secret's.
impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range.fmt(f)
    }
}

/// What stands between a value's quotes or brackets.
pub fn without_ends(text: &str) -> &str {
    text.get(1..text.len().saturating_sub(1))
        .unwrap_or_default()
}

//! A report as JSON, on its way out. The values that it quotes from a state are masked whatever their
//! keys are called.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::{dialect, mask};
use crate::command::with_spelling;
use crate::words::escape;

/// JSON has no control character outside an escape.
const BORDER: &str = "\u{1}";

/// A report quotes each value of a state as raw JSON, and nothing else so.
struct MarksQuotedValues;

impl Formatter for MarksQuotedValues {
    fn write_raw_fragment<W: ?Sized + io::Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        write!(writer, "{BORDER}{fragment}{BORDER}")
    }
}

/// One line, without its end.
pub fn line(report: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut bytes, MarksQuotedValues);
    if with_spelling(dialect::spelled, || report.serialize(&mut serializer)).is_err() {
        return String::new();
    }
    let mut line = String::new();
    for (at, part) in String::from_utf8_lossy(&bytes).split(BORDER).enumerate() {
        line += &if at % 2 == 0 {
            mask::over_json(part, &mask::OWN_WORDS)
        } else {
            mask::over_json(part, &[])
        };
    }
    // Unsafe characters can stand only inside strings, where their escapes mean the same.
    escape(&line).into_owned()
}

//! Sentences in which a command stays a command, until a report spells it for its reader.
//!
//! Only a literal of ours, or the advice in a recipe or a file of facts, is read as a template. Any other
//! string is text, so nothing from a state or a provider can turn into a command.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::command::{Places, ShellCommand, serialized_spelling};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prose(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    Text(String),
    Command(ShellCommand),
}

/// As `format!` with plain `{}`, for values that become [`Prose`]. A command gets its backticks.
macro_rules! prose {
    ($template:literal, $($value:expr),+ $(,)?) => {
        $crate::prose::Prose::interleaved($template, [$($crate::prose::Prose::from($value)),+])
    };
}
pub(crate) use prose;

impl Prose {
    /// What stands in backticks is a command if it is one of Pulumi's or ours.
    pub fn template(text: &str) -> Self {
        let mut prose = Self::default();
        for (at, piece) in text.split('`').enumerate() {
            let is_code = at % 2 == 1;
            prose.push(match is_code.then(|| ShellCommand::template(piece)) {
                Some(Some(command)) => Part::Command(command),
                Some(None) => Part::Text(format!("`{piece}`")),
                None => Part::Text(piece.to_owned()),
            });
        }
        prose
    }

    pub fn interleaved(template: &'static str, values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter();
        let pieces = template.split("{}");
        let all =
            pieces.flat_map(|piece| [Self::template(piece), values.next().unwrap_or_default()]);
        Self::joined(all, "")
    }

    /// Those that are empty are left out.
    pub fn joined(all: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let mut joined = Self::default();
        for prose in all
            .into_iter()
            .map(Into::into)
            .filter(|it: &Self| !it.is_empty())
        {
            if !joined.is_empty() {
                joined.push(Part::Text(separator.to_owned()));
            }
            for part in prose.0 {
                joined.push(part);
            }
        }
        joined
    }

    fn push(&mut self, part: Part) {
        match (self.0.last_mut(), part) {
            (_, Part::Text(more)) if more.is_empty() => {}
            (Some(Part::Text(text)), Part::Text(more)) => *text += &more,
            (_, part) => self.0.push(part),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn filled(&self, places: Places<'_>) -> Self {
        let filled = |part: &Part| match part {
            Part::Command(command) => Part::Command(command.filled(places)),
            Part::Text(_) => part.clone(),
        };
        Self(self.0.iter().map(filled).collect())
    }

    pub fn reworded(&self, reword: impl Fn(&str) -> String) -> Self {
        let reworded = |part: &Part| match part {
            Part::Text(text) => Part::Text(reword(text)),
            Part::Command(_) => part.clone(),
        };
        Self(self.0.iter().map(reworded).collect())
    }

    pub fn spelled(&self, spell: fn(&ShellCommand) -> String) -> String {
        let spelled = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Command(command) => format!("`{}`", spell(command)),
        };
        self.0.iter().map(spelled).collect()
    }
}

impl From<&'static str> for Prose {
    fn from(literal: &'static str) -> Self {
        Self::template(literal)
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        let mut prose = Self::default();
        prose.push(Part::Text(text));
        prose
    }
}

impl From<&String> for Prose {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<ShellCommand> for Prose {
    fn from(command: ShellCommand) -> Self {
        Self(vec![Part::Command(command)])
    }
}

impl From<&Self> for Prose {
    fn from(prose: &Self) -> Self {
        prose.clone()
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(ShellCommand::to_string))
    }
}

impl Serialize for Prose {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.spelled(serialized_spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_has_commands_and_a_value_has_none() {
        let value = "`pulumi up`".to_owned();
        let said = prose!(
            "Run `pulumi up`, not `up`, on {}: {}",
            value,
            ShellCommand::stackmend("log")
        );
        assert_eq!(
            said.spelled(|_| "X".to_owned()),
            "Run `X`, not `up`, on `pulumi up`: `X`"
        );
    }

    #[test]
    fn a_template_reads_as_it_was_written_until_its_places_are_filled() {
        for text in [
            "`pulumi up 2>&1 | tee up.log`, or `pulumi preview --json > preview.json`",
            "`stackmend apply STATE -t URN -e 'delete: {detach: true}'`",
            "`pulumi import \"$ID\"`",
        ] {
            assert_eq!(Prose::template(text).to_string(), text);
        }
        let places = Places {
            state: Some(&["my state.json".to_owned()]),
            name: Some("db"),
            urn: None,
        };
        assert_eq!(
            Prose::from("STATE: `stackmend show STATE NAME`")
                .filled(places)
                .to_string(),
            "STATE: `stackmend show 'my state.json' db`"
        );
    }
}

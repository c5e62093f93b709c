//! YAML to be written, and its two layouts: on one line, and as a rule of a file.

use super::params::data;
use crate::words::escape;

pub enum Yaml {
    /// Spelled already.
    Scalar(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Yaml {
    pub fn word(word: &str) -> Self {
        Self::Scalar(word.to_owned())
    }

    pub fn text(text: &str) -> Self {
        Self::Scalar(data(text))
    }

    pub fn json(json: &str) -> Self {
        Self::Scalar(json.replace("${", "$${"))
    }

    pub fn texts(texts: &[String]) -> Self {
        Self::List(texts.iter().map(|text| Self::text(text)).collect())
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Map(
            entries
                .into_iter()
                .map(|(key, value)| entry(key, value))
                .collect(),
        )
    }

    pub fn flow(&self) -> String {
        match self {
            // What cannot be seen stands only inside quotes, where its escape means the same.
            Self::Scalar(spelled) => escape(spelled).into_owned(),
            Self::List(items) => format!(
                "[{}]",
                items.iter().map(Self::flow).collect::<Vec<_>>().join(", ")
            ),
            Self::Map(entries) => {
                let entries: Vec<String> = entries
                    .iter()
                    .map(|(key, value)| format!("{key}: {}", value.flow()))
                    .collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }
}

pub fn entry(key: &str, value: Yaml) -> (String, Yaml) {
    (key.to_owned(), value)
}

/// A line for each key of the rule, for each step, and for each entry of a step that takes many.
pub fn rule_in_block(entries: Vec<(String, Yaml)>) -> String {
    fn lines(entries: &[(String, Yaml)], indent: usize) -> String {
        let mut text = String::new();
        for (at, (key, value)) in entries.iter().enumerate() {
            text += &format!(
                "{}{} {key}:",
                " ".repeat(indent),
                if at == 0 { "-" } else { " " }
            );
            match value {
                Yaml::List(items) if matches!(items.first(), Some(Yaml::Map(_))) => {
                    text.push('\n');
                    for item in items {
                        text += &match item {
                            Yaml::Map(step) if key == "steps" => lines(step, indent + 4),
                            other => format!("{}- {}\n", " ".repeat(indent + 4), other.flow()),
                        };
                    }
                }
                other => text += &format!(" {}\n", other.flow()),
            }
        }
        text
    }
    lines(&entries, 2)
}

//! Concrete paths into a resource, read and printed in Pulumi's property-path syntax.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// `a.b[0]["x.y"]`. The empty path is the value itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PropertyPath(pub Vec<Segment>);

/// The key of `outputs` under which some providers keep the inputs that they diff against.
pub const INPUTS_COPY: &str = "__inputs";

/// The fields of a resource that hold property values, and so may hold secrets.
pub const PROPERTY_FIELDS: [&str; 4] = ["inputs", "outputs", "replacementTrigger", "defaults"];

impl Segment {
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }
}

impl PropertyPath {
    pub fn of(keys: &[&str]) -> Self {
        Self(
            keys.iter()
                .map(|key| Segment::Key((*key).to_owned()))
                .collect(),
        )
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(&[Segment::Key(key.to_owned())])
    }

    pub fn index(&self, index: usize) -> Self {
        self.join(&[Segment::Index(index)])
    }

    pub fn join(&self, rest: &[Segment]) -> Self {
        Self([&self.0, rest].concat())
    }

    /// The first segment, if it is a key.
    pub fn field(&self) -> Option<&str> {
        self.0.first()?.key()
    }

    /// Whether this is exactly `outputs.__inputs`.
    pub fn is_inputs_copy(&self) -> bool {
        matches!(&self.0[..], [Segment::Key(a), Segment::Key(b)] if a == "outputs" && b == INPUTS_COPY)
    }

    /// Where a resource may keep the value that the user means by this path: there, or among its properties.
    pub fn places(&self) -> [Self; 4] {
        let holders: [&[&str]; 4] = [&[], &["inputs"], &["outputs"], &["outputs", INPUTS_COPY]];
        holders.map(|holder| Self::of(holder).join(self))
    }

    /// A path as the user types it, perhaps in the style of JSONPath.
    pub fn typed(text: &str) -> Self {
        Self::parse(text.trim_start_matches('$').trim_start_matches('.'))
    }

    /// The rest of a path that starts in `inputs`, `outputs` or `outputs.__inputs`.
    pub fn property(&self) -> Option<&[Segment]> {
        match (self.field()?, self.0.get(1).and_then(Segment::key)) {
            ("outputs", Some(INPUTS_COPY)) => self.0.get(2..),
            ("inputs" | "outputs", _) => self.0.get(1..),
            _ => None,
        }
    }

    /// The JSONPath that selects just this place.
    pub fn to_query(&self) -> String {
        let is_name = |key: &str| {
            key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let segment = |segment: &Segment| match segment {
            Segment::Index(index) => format!("[{index}]"),
            Segment::Key(key) if is_name(key) => format!(".{key}"),
            Segment::Key(key) => format!("[{}]", serde_json::Value::from(key.as_str())),
        };
        format!("${}", self.iter().map(segment).collect::<String>())
    }

    /// Reads a path as a preview prints it. Text that is no path is one key, as it is to Pulumi.
    pub fn parse(text: &str) -> Self {
        Self::try_parse(text).unwrap_or_else(|| Self::of(&[text]))
    }

    fn try_parse(mut rest: &str) -> Option<Self> {
        let mut segments = Vec::new();
        while !rest.is_empty() {
            if let Some(quoted) = rest.strip_prefix("[\"") {
                let (end, _) = quoted
                    .match_indices("\"]")
                    .find(|(at, _)| !quoted[..*at].ends_with('\\'))?;
                segments.push(Segment::Key(quoted[..end].replace("\\\"", "\"")));
                rest = &quoted[end + 2..];
            } else if let Some(bracketed) = rest.strip_prefix('[') {
                let (index, after) = bracketed.split_once(']')?;
                segments.push(Segment::Index(index.parse().ok()?));
                rest = after;
            } else {
                let name = rest.strip_prefix('.').unwrap_or(rest);
                let (key, after) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
                if key.is_empty() {
                    return None;
                }
                segments.push(Segment::Key(key.to_owned()));
                rest = after;
            }
        }
        Some(Self(segments))
    }
}

impl std::ops::Deref for PropertyPath {
    type Target = [Segment];

    fn deref(&self) -> &[Segment] {
        &self.0
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_no_quotes = |key: &str| {
            key == "*"
                || (!key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        };
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if !needs_no_quotes(key) => {
                    write!(f, "[\"{}\"]", key.replace('"', "\\\""))?
                }
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_read_back_as_they_print() {
        for text in ["a", "a.b[0].c", r#"tags["x.y"]"#, r#"["a\"b"][2]"#] {
            assert_eq!(PropertyPath::parse(text).to_string(), text);
        }
        assert_eq!(PropertyPath::parse("a[x").0, [Segment::Key("a[x".into())]);
    }
}

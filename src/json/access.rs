//! Looking into a tree, and making nodes from plain values.

use super::cipher::SecretError;
use super::path::{PROPERTY_FIELDS, PropertyPath, Segment};
use super::span::Span;
use super::special::SIGNATURE_KEY;
use super::tree::{Json, JsonType, Kind, Member, Object, Secret};

impl Json {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        let mut object = Object::default();
        for (key, value) in members {
            object.insert(key, value);
        }
        Kind::Object(object).into()
    }

    /// The text that this node was read from, while it still describes the node.
    pub fn source(&self) -> Option<&Span> {
        if self.edited {
            return None;
        }
        self.origin.as_ref().map(|(span, _)| span)
    }

    /// The value inside any secrets that wrap this node.
    pub fn revealed(&self) -> Result<&Self, SecretError> {
        match self.as_secret() {
            Some(secret) => secret.content()?.revealed(),
            None => Ok(self),
        }
    }

    /// The kind of the revealed value; `Kind::Secret` only for a secret that stays closed.
    pub fn view(&self) -> &Kind {
        self.revealed().unwrap_or(self).kind()
    }

    pub fn as_secret(&self) -> Option<&Secret> {
        match self.kind() {
            Kind::Secret(secret) => Some(secret),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self.view() {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.view() {
            Kind::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&str> {
        match self.view() {
            Kind::Number(spelling) => Some(spelling),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&Vec<Self>> {
        match self.view() {
            Kind::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self.view() {
            Kind::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.view(), Kind::Null)
    }

    /// Whether this is null, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match self.view() {
            Kind::Null => true,
            Kind::String(text) => text.is_empty(),
            Kind::Array(items) => items.is_empty(),
            Kind::Object(object) => object.is_empty(),
            _ => false,
        }
    }

    /// The type of the revealed value.
    pub fn json_type(&self) -> JsonType {
        match self.view() {
            Kind::Null => JsonType::Null,
            Kind::Bool(_) => JsonType::Boolean,
            Kind::Number(_) => JsonType::Number,
            Kind::String(_) => JsonType::String,
            Kind::Array(_) => JsonType::List,
            Kind::Object(_) => JsonType::Object,
            Kind::Secret(_) => JsonType::ClosedSecret,
        }
    }

    pub fn type_name(&self) -> &'static str {
        self.json_type().name()
    }

    /// A list's items; none for any other value.
    pub fn items(&self) -> &[Self] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    /// An object's members; none for any other value.
    pub fn members(&self) -> &[Member] {
        self.as_object().map_or(&[], |object| object)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    /// A struct field as Go reads it: without regard to case, and the last one wins.
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.members()
            .iter()
            .rfind(|member| member.key.eq_ignore_ascii_case(name))
            .map(|member| &member.value)
    }

    /// A struct field's text, or `""`.
    pub fn text(&self, name: &str) -> &str {
        self.field(name).and_then(Self::as_str).unwrap_or_default()
    }

    /// Whether the member `key` is `true`.
    pub fn has_flag(&self, key: &str) -> bool {
        self.get(key).and_then(Self::as_bool) == Some(true)
    }

    /// A string's own text, and any other value as JSON.
    pub fn to_text(&self) -> String {
        self.as_str().map_or_else(|| self.compact(), str::to_owned)
    }

    /// A struct field's items, or none.
    pub fn list(&self, name: &str) -> &[Self] {
        self.field(name).map_or(&[], Self::items)
    }

    /// A resource's fields that hold property values, each with its name.
    pub fn properties(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        PROPERTY_FIELDS
            .into_iter()
            .filter_map(|field| Some((field, self.get(field)?)))
    }

    /// The signature of a special value other than a secret.
    pub fn signature(&self) -> Option<&str> {
        match self.kind() {
            Kind::Object(object) => object.get(SIGNATURE_KEY)?.as_str(),
            _ => None,
        }
    }

    pub fn child(&self, segment: &Segment) -> Option<&Self> {
        match segment {
            Segment::Key(key) => self.get(key),
            Segment::Index(index) => self.items().get(*index),
        }
    }

    pub fn at(&self, path: &[Segment]) -> Option<&Self> {
        path.iter().try_fold(self, Self::child)
    }

    /// The secrets that `path` passes through, outermost first, each with its depth.
    pub fn secrets_above<'a>(
        &'a self,
        path: &'a [Segment],
    ) -> impl Iterator<Item = (usize, &'a Secret)> {
        let mut node = Some(self);
        path.iter().enumerate().filter_map(move |(depth, segment)| {
            let here = node?;
            node = here.child(segment);
            Some((depth, here.as_secret()?))
        })
    }

    /// `path` cut off at the first secret on it, since keys inside a secret are secret too.
    /// `outputs.__inputs` does not count: its keys are those of `inputs`.
    pub fn public_part(&self, path: &[Segment]) -> PropertyPath {
        let mut cuts = self
            .secrets_above(path)
            .map(|(depth, _)| PropertyPath(path[..depth].to_vec()));
        cuts.find(|cut| !cut.is_inputs_copy())
            .unwrap_or_else(|| PropertyPath(path.to_vec()))
    }

    /// Visits this node, which stands at `path`, and those below it for as long as `visit`
    /// returns true. A secret is visited, and then its content at the same path.
    pub fn walk<'a>(
        &'a self,
        path: &mut PropertyPath,
        visit: &mut impl FnMut(&PropertyPath, &'a Self) -> bool,
    ) {
        if !visit(path, self) {
            return;
        }
        match self.kind() {
            Kind::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    path.0.push(Segment::Index(index));
                    item.walk(path, visit);
                    path.0.pop();
                }
            }
            Kind::Object(object) => {
                for member in object.iter() {
                    path.0.push(Segment::Key(member.key.clone()));
                    member.value.walk(path, visit);
                    path.0.pop();
                }
            }
            Kind::Secret(secret) => {
                if let Ok(content) = secret.content() {
                    content.walk(path, visit);
                }
            }
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => {}
        }
    }

    /// Whether `test` holds for this node or any below it.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut PropertyPath::default(), &mut |_, node| {
            found = found || test(node);
            !found
        });
        found
    }

    pub fn holds_secret(&self) -> bool {
        self.any(|part| part.as_secret().is_some())
    }

    /// Why each secret that something tried to open stayed closed.
    pub fn stayed_closed(&self) -> Vec<SecretError> {
        match self.kind.get() {
            Some(Kind::Array(items)) => items.iter().flat_map(Self::stayed_closed).collect(),
            Some(Kind::Object(object)) => object
                .iter()
                .flat_map(|member| member.value.stayed_closed())
                .collect(),
            Some(Kind::Secret(secret)) => match secret.attempt() {
                Some(Ok(content)) => content.stayed_closed(),
                Some(Err(closed)) => vec![*closed],
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

/// Only the type is shown, since the value may be a secret's.
impl std::fmt::Debug for Json {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.as_secret().is_some() {
            "secret"
        } else {
            self.type_name()
        })
    }
}

impl From<Kind> for Json {
    fn from(kind: Kind) -> Self {
        Self {
            kind: kind.into(),
            ..Self::default()
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Kind::String(text).into()
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Kind::Number(number.to_string()).into()
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        serde_json::Number::from_f64(number)
            .map_or(Kind::Null, |number| Kind::Number(number.to_string()))
            .into()
    }
}

impl From<Vec<Json>> for Json {
    fn from(items: Vec<Json>) -> Self {
        Kind::Array(items.into_iter().map(Json::lifted).collect()).into()
    }
}

impl Json {
    /// A list around `only`, which keeps its layout for when it is taken out again.
    pub fn list_of(only: Self) -> Self {
        Kind::Array(vec![only]).into()
    }
}

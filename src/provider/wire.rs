//! Property values as a state has them, and as the protocol does.

use prost_types::value::Kind as WireKind;
use prost_types::{ListValue, Struct, Value};

use crate::json::special::{ARCHIVE, ASSET, FLOAT, RESOURCE_REFERENCE, SECRET, SIGNATURE_KEY};
use crate::json::{Form, Json, Kind};

/// Beyond this, a float does not hold every whole number.
const LARGEST_WHOLE: f64 = 9_007_199_254_740_992.0;

/// What a plugin understands, and what a call needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    pub secrets: bool,
    pub references: bool,
    /// Otherwise an asset or an archive is sent as its hash.
    pub contents: bool,
}

impl Encoding {
    /// A secret that stays closed is sent as null, so callers must have none.
    pub fn properties(self, object: &Json) -> Struct {
        let members = object.members().iter();
        Struct {
            fields: members
                .map(|member| (member.key.clone(), self.value(&member.value)))
                .collect(),
        }
    }

    fn value(self, value: &Json) -> Value {
        let plain = self.revealed(value);
        if !self.secrets || value.as_secret().is_none() {
            return plain;
        }
        let fields = [
            (SIGNATURE_KEY.to_owned(), text(SECRET)),
            ("value".to_owned(), plain),
        ];
        of_kind(WireKind::StructValue(Struct {
            fields: fields.into(),
        }))
    }

    fn revealed(self, value: &Json) -> Value {
        of_kind(match value.view() {
            Kind::Null | Kind::Secret(_) => WireKind::NullValue(0),
            Kind::Bool(flag) => WireKind::BoolValue(*flag),
            Kind::Number(spelling) => WireKind::NumberValue(spelling.parse().unwrap_or_default()),
            Kind::String(text) => WireKind::StringValue(text.clone()),
            Kind::Array(items) => WireKind::ListValue(ListValue {
                values: items.iter().map(|item| self.value(item)).collect(),
            }),
            Kind::Object(_) => self.object(value),
        })
    }

    fn object(self, object: &Json) -> WireKind {
        let mut fields = self.properties(object);
        match object.signature() {
            Some(RESOURCE_REFERENCE) if !self.references => {
                let name = object
                    .get("id")
                    .or(object.get("urn"))
                    .and_then(Json::as_str);
                return WireKind::StringValue(name.unwrap_or_default().to_owned());
            }
            Some(FLOAT) if let Ok(bits) = u64::from_str_radix(object.text("value"), 16) => {
                return WireKind::NumberValue(f64::from_bits(bits));
            }
            Some(ASSET | ARCHIVE) if !self.contents => fields
                .fields
                .retain(|key, _| key == SIGNATURE_KEY || key == "hash"),
            _ => {}
        }
        WireKind::StructValue(fields)
    }
}

fn of_kind(kind: WireKind) -> Value {
    Value { kind: Some(kind) }
}

fn text(text: &str) -> Value {
    of_kind(WireKind::StringValue(text.to_owned()))
}

pub fn decoded(object: &Struct) -> Json {
    if object.fields.get(SIGNATURE_KEY) == Some(&text(SECRET)) {
        let content = object.fields.get("value").map(decoded_value);
        return Json::secret(content.unwrap_or_default(), Form::Best);
    }
    Json::object(
        object
            .fields
            .iter()
            .map(|(key, value)| (key.as_str(), decoded_value(value))),
    )
}

fn decoded_value(value: &Value) -> Json {
    match &value.kind {
        None | Some(WireKind::NullValue(_)) => Json::default(),
        Some(WireKind::BoolValue(flag)) => (*flag).into(),
        Some(WireKind::NumberValue(number)) => decoded_number(*number),
        Some(WireKind::StringValue(text)) => text.as_str().into(),
        Some(WireKind::ListValue(list)) => list
            .values
            .iter()
            .map(decoded_value)
            .collect::<Vec<_>>()
            .into(),
        Some(WireKind::StructValue(object)) => decoded(object),
    }
}

fn decoded_number(number: f64) -> Json {
    if !number.is_finite() {
        let bits = format!("{:016x}", number.to_bits());
        Json::object([(SIGNATURE_KEY, FLOAT.into()), ("value", bits.into())])
    } else if number.fract() == 0.0 && number.abs() <= LARGEST_WHOLE {
        (number as i64).into()
    } else {
        number.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Scope;

    fn parsed(text: &str) -> Json {
        Json::parse(text.replace("SIG", SIGNATURE_KEY), Scope::default()).unwrap()
    }

    #[test]
    fn values_come_back_as_they_went() {
        let mut value = parsed(&format!(
            r#"{{"a":[1,2.5,null,true,"x"],"b":{{"SIG":"{FLOAT}","value":"7ff0000000000000"}}}}"#
        ));
        value.insert("c", Json::secret(parsed(r#"{"d":7}"#), Form::Best));
        let all = Encoding {
            secrets: true,
            references: true,
            contents: true,
        };
        assert!(decoded(&all.properties(&value)).same(&value));
    }

    #[test]
    fn a_plugin_gets_only_the_forms_that_it_accepts() {
        let mut value = parsed(&format!(
            r#"{{"a":{{"SIG":"{RESOURCE_REFERENCE}","urn":"u","id":"i"}},"b":{{"SIG":"{ASSET}","hash":"h","text":"t"}}}}"#
        ));
        value.insert("c", Json::secret("s".into(), Form::Best));
        let expected = parsed(&format!(
            r#"{{"a":"i","b":{{"SIG":"{ASSET}","hash":"h"}},"c":"s"}}"#
        ));
        assert!(decoded(&Encoding::default().properties(&value)).same(&expected));
    }
}

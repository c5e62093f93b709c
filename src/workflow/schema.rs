//! The JSON Schema of a report, from the types that are serialised.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::report::Envelope;
use super::warning::Warning;
use crate::command::ShellCommand;
use crate::prose::Prose;
use crate::runs::step::StepOp;
use crate::state::urn::Urn;

/// Of the report whose body is `B`.
pub fn report_schema<B: JsonSchema + 'static>() -> Map<String, Value> {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    let schema = generator.into_root_schema_for::<Envelope<'static, B>>();
    schema.as_object().cloned().unwrap_or_default()
}

macro_rules! serialised_as_text {
    ($($name:ty),*) => {$(
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                String::json_schema(generator)
            }
        }
    )*};
}

serialised_as_text!(Prose, ShellCommand, StepOp, Urn, Warning);

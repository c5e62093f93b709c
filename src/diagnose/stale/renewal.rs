//! What a project says today, and the new values of one entry that come of it.

use std::collections::HashMap;

use crate::asking::merge::{as_secret_as, without};
use crate::asking::provider::ResourceEntry;
use crate::json::Json;
use crate::plan::reread::Replacement;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::resource::Serial;
use crate::state::urn::Urn;

#[derive(Default)]
pub struct Present {
    /// By `NAMESPACE:KEY`.
    pub configuration: Json,
    pub moved_paths: Vec<MovedPath>,
    pub preview: Option<Preview>,
}

/// A path in stored code that leads nowhere.
pub struct MovedPath {
    pub from: String,
    /// Where the project has that file now, if that is plain.
    pub to: Option<String>,
}

impl Present {
    /// The step that has what the program declares of each resource that the state has.
    pub(super) fn declared(&self) -> HashMap<&Urn, &PreviewStep> {
        let steps = self.preview.iter().flat_map(|it| &it.steps);
        let declaring =
            steps.filter(|it| it.op != StepOp::Create && it.new.get("inputs").is_some());
        declaring.map(|it| (&it.urn, it)).collect()
    }
}

pub struct Renewal {
    pub serial: Serial,
    pub stored: ResourceEntry,
    /// Each is for an input and the output of its name. `None` takes it away.
    pub values: Vec<(String, Option<Json>)>,
    /// Where they come from, as the end of a sentence.
    pub source: String,
}

impl Renewal {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(key, _)| key.as_str())
    }

    pub fn listed_keys(&self) -> String {
        let quoted: Vec<String> = self.keys().map(|key| format!("`{key}`")).collect();
        quoted.join(", ")
    }

    /// `properties` with the new values. What was a secret stays one.
    pub fn applied_to(&self, properties: &Json) -> Json {
        let mut renewed = without(properties, |key| {
            self.values
                .iter()
                .any(|(own, value)| own == key && value.is_none())
        });
        for (key, value) in &self.values {
            let Some(value) = value else { continue };
            let models = [&self.stored.inputs, properties]
                .into_iter()
                .filter_map(|it| it.get(key));
            renewed.insert(
                key,
                models.fold(value.clone(), |value, model| as_secret_as(&value, model)),
            );
        }
        renewed
    }

    pub fn replacement(&self) -> Replacement {
        let ResourceEntry {
            urn,
            id,
            inputs,
            outputs,
            ..
        } = &self.stored;
        Replacement {
            serial: self.serial,
            id: id.clone(),
            inputs: self.applied_to(inputs),
            // An old state keeps no outputs for a provider.
            outputs: if outputs.is_empty() {
                outputs.clone()
            } else {
                self.applied_to(outputs)
            },
            notes: vec![format!(
                "{} takes {} from {}.",
                urn.label(),
                self.listed_keys(),
                self.source
            )],
            warnings: Vec::new(),
        }
    }
}

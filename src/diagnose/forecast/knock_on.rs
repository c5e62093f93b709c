//! What a replacement brings with it. In a preview, what the replaced resource's provider makes up is unknown.

use std::collections::HashMap;

use super::prediction::{Obstacle, ObstacleOrigin, Prediction};
use super::rehearsal::Impact;
use crate::asking::provider::{Provider, Silence};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::UNKNOWN;
use crate::secrets::mask::open_texts;
use crate::state::urn::Urn;

/// The resources that would be replaced, with the texts that they would get anew.
#[derive(Default)]
pub struct Replaced(HashMap<Urn, Vec<String>>);

impl Replaced {
    /// To be called for each prediction in the state's order. `stored` is its whole resource.
    pub fn follow(
        &mut self,
        plugin: &dyn Provider,
        stored: &Json,
        prediction: &mut Prediction,
    ) -> Result<(), Silence> {
        if !prediction.effect.is_obstacle()
            && let Some((cause, sent)) = self.with_unknowns(stored, &prediction.last.sent)
        {
            let effect = prediction.last.sending(sent).effect(plugin)?;
            if matches!(effect, Impact::Update(_) | Impact::Replace(_))
                && prediction.effect.is_milder_than(&effect)
            {
                prediction.effect = effect.clone();
                let origin = ObstacleOrigin::Following(cause);
                prediction
                    .obstacles
                    .push(Obstacle::without_way(effect, origin));
            }
        }
        if matches!(prediction.effect, Impact::Replace(_)) {
            let entry = &prediction.stored;
            let given = open_texts(&entry.inputs);
            let mut made = open_texts(&entry.outputs);
            made.retain(|text| !text.is_empty() && !given.contains(text));
            made.push(&entry.id);
            let made = made.into_iter().map(str::to_owned).collect();
            self.0.insert(entry.urn.clone(), made);
        }
        Ok(())
    }

    /// `sent` without what it takes from a replaced resource; and one such resource.
    fn with_unknowns(&self, stored: &Json, sent: &Json) -> Option<(Urn, Json)> {
        let mut found = None;
        let mut changed = sent.clone();
        for property in stored.get("propertyDependencies")?.members() {
            let sources = property.value.items().iter().filter_map(Json::as_str);
            for (urn, made) in sources.filter_map(|urn| self.0.get_key_value(&Urn::new(urn))) {
                let mut places = Vec::new();
                sent.walk(&mut PropertyPath::default(), &mut |path, part| {
                    let is_taken = |text: &str| made.iter().any(|it| text.contains(it));
                    if path.field() == Some(&property.key) && part.as_str().is_some_and(is_taken) {
                        places.push(path.clone());
                    }
                    true
                });
                for place in places {
                    if let Some(value) = changed.at_mut(&place) {
                        *value = UNKNOWN.into();
                        found = Some(urn.clone());
                    }
                }
            }
        }
        Some((found?, changed))
    }
}

//! The names that a preview made up, each with the name that its object really has.

use super::wanted::{Wanted, places_of};
use crate::json::Json;
use crate::json::path::PropertyPath;

#[derive(Default)]
pub struct RealNames(Vec<(String, String)>);

impl RealNames {
    /// `inputs` are those of the entry that stands for `wanted`.
    pub fn note(&mut self, wanted: &Wanted, inputs: &Json) {
        if let Some(made_up) = wanted.made_up_name()
            && let Some(real) = inputs
                .at(&PropertyPath::parse(&made_up.key))
                .and_then(Json::as_str)
        {
            self.0.push((made_up.text, real.to_owned()));
        }
    }

    /// Gives a resource of that preview the real names, where it has taken made-up ones from others.
    pub fn put_into(&self, resource: &mut Json) {
        let own = Wanted::new(resource, None).made_up_name().map(|it| it.text);
        for (made_up, real) in self
            .0
            .iter()
            .filter(|(made_up, _)| Some(made_up) != own.as_ref())
        {
            let places = places_of(resource, |part| {
                part.as_str().is_some_and(|text| text.contains(made_up))
            });
            for place in places.iter().filter(|it| it.field() == Some("inputs")) {
                if let Some(value) = resource.at_mut(place) {
                    let text = value.as_str().unwrap_or_default().replace(made_up, real);
                    value.replace_content(text.into());
                }
            }
        }
    }
}

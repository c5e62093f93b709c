//! How an object is found from the inputs of its resource: templates of its id, and the lookups that may be called.

use serde_json::Value;

use super::files::Generates;
use super::files::LookupFacts;
use super::lookup::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;

/// A call of a provider's function. Some functions have effects, so only the facts can make one.
pub struct AllowedLookup {
    function: String,
    arguments: Json,
    /// The key of the answer that has the id, or the list of ids.
    pub gives: &'static str,
    /// What it goes by does not name an object, so it may find another.
    pub is_loose: bool,
}

impl AllowedLookup {
    pub fn function(&self) -> &str {
        &self.function
    }

    pub fn arguments(&self) -> &Json {
        &self.arguments
    }

    /// `aws:ec2/vpc:Vpc` is looked up by `aws:ec2/getVpc:getVpc`, and listed by `getVpcs`.
    fn of(facts: &'static LookupFacts, token: &str, ending: &str, inputs: &Json) -> Option<Self> {
        let (place, name) = token.rsplit_once(':')?;
        let module = place.rsplit_once('/').map_or(place, |(module, _)| module);
        Some(Self {
            function: facts
                .function
                .clone()
                .unwrap_or_else(|| format!("{module}/get{name}{ending}:get{name}{ending}")),
            arguments: filled_value(&facts.by, inputs)?,
            gives: facts.gives.as_deref().unwrap_or("id"),
            is_loose: facts.is_loose,
        })
    }
}

impl Facts {
    /// Whether the facts say how objects of this type are found, so that nothing need be guessed.
    pub fn knows_how_to_find(self, token: &str) -> bool {
        self.about_type(token)
            .any(|facts| !facts.ids.is_empty() || !facts.lookups.is_empty())
    }

    /// The id by which the object of `inputs` is read, from the first template that they fill.
    pub fn id_from_inputs(self, token: &str, inputs: &Json) -> Option<String> {
        let templates = self.about_type(token).flat_map(|facts| &facts.ids);
        // A later template is for inputs that lack a part, and not for those whose part is unknown.
        let mut usable = templates
            .filter(|template| places_in(template).all(|place| value_for(inputs, place).is_some()));
        filled_text(usable.next()?, inputs)
    }

    /// The lookups that `inputs` have the arguments for, the narrowest first.
    pub fn lookups(self, token: &str, inputs: &Json) -> Vec<AllowedLookup> {
        let all = self.about_type(token).flat_map(|facts| &facts.lookups);
        all.filter_map(|facts| AllowedLookup::of(facts, token, "", inputs))
            .collect()
    }

    /// Whether the plugin's schema never says how a type is imported.
    pub fn has_no_descriptions(self) -> bool {
        self.files().any(|file| file.has_no_descriptions)
    }

    pub fn generates(self, token: &str) -> Option<Generates> {
        self.about_type(token).find_map(|facts| facts.generates)
    }

    /// The output in which an object of this type has, in Base64, all that was put into it.
    pub fn base64_output(self, token: &str) -> Option<&'static str> {
        self.about_type(token)
            .find_map(|facts| facts.base64_output.as_deref())
    }

    /// The lookup of what is in the object that has `outputs`.
    pub fn contents(self, token: &str, outputs: &Json) -> Option<AllowedLookup> {
        let facts = self
            .about_type(token)
            .find_map(|facts| facts.contents.as_ref())?;
        AllowedLookup::of(facts, token, "", outputs)
    }

    /// The lookup of the objects whose names start with `prefix`.
    pub fn listing(self, token: &str, prefix: &str) -> Option<AllowedLookup> {
        let facts = self
            .about_type(token)
            .find_map(|facts| facts.listing.as_ref())?;
        let values = Json::object([
            ("prefix", prefix.into()),
            ("pattern", format!("^{}", regex::escape(prefix)).into()),
        ]);
        AllowedLookup::of(facts, token, "s", &values)
    }
}

/// `template` with the text of an input in place of each `{path}`, `{path|default}` or `{path!unwanted}`.
fn filled_text(template: &str, inputs: &Json) -> Option<String> {
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        let (place, tail) = after.split_once('}')?;
        let (path, default) = place
            .split_once('|')
            .map_or((place, None), |(path, default)| (path, Some(default)));
        let value = match value_for(inputs, path) {
            Some(value) => value.as_str().filter(|text| !is_marker(text))?,
            None => default?,
        };
        text.extend([before, value]);
        rest = tail;
    }
    Some(text + rest)
}

/// The inputs that `template` cannot do without.
fn places_in(template: &str) -> impl Iterator<Item = &str> {
    let places = template
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    places.filter(|place| !place.contains('|'))
}

fn value_for<'a>(inputs: &'a Json, place: &str) -> Option<&'a Json> {
    let (path, unwanted) = place.split_once('!').unwrap_or((place, ""));
    let value = inputs.at(&PropertyPath::parse(path))?;
    (!value.is_empty() && value.as_str() != Some(unwanted)).then_some(value)
}

/// A text that is one `{path}` and no more stands for the input itself, of whatever type.
fn filled_value(template: &Value, inputs: &Json) -> Option<Json> {
    match template {
        Value::String(text) => {
            let path = text
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'));
            match path.and_then(|path| inputs.at(&PropertyPath::parse(path))) {
                Some(value)
                    if value.is_empty()
                        || value.any(|part| part.as_str().is_some_and(is_marker)) =>
                {
                    None
                }
                Some(value) => Some(value.clone()),
                None => filled_text(text, inputs).map(Json::from),
            }
        }
        Value::Array(items) => {
            let items: Option<Vec<Json>> = items
                .iter()
                .map(|item| filled_value(item, inputs))
                .collect();
            items.map(Json::from)
        }
        Value::Object(members) => {
            let filled = members
                .iter()
                .map(|(key, value)| Some((key.as_str(), filled_value(value, inputs)?)));
            filled.collect::<Option<Vec<_>>>().map(Json::object)
        }
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) => number.as_f64().map(Json::from),
        Value::Null => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Scope;
    use crate::json::special::UNKNOWN;

    fn parsed(text: &str) -> Json {
        Json::parse(text, Scope::default()).unwrap()
    }

    fn id(token: &str, inputs: &str) -> Option<String> {
        Facts::of_type(token).id_from_inputs(token, &parsed(inputs))
    }

    #[test]
    fn the_first_template_that_the_inputs_fill_gives_the_id() {
        let map = "kubernetes:core/v1:ConfigMap";
        assert_eq!(
            id(map, r#"{"metadata": {"name": "a", "namespace": "b"}}"#).unwrap(),
            "b/a"
        );
        assert_eq!(id(map, r#"{"metadata": {"name": "a"}}"#).unwrap(), "a");
        assert_eq!(
            id(map, &format!(r#"{{"metadata": {{"name": "{UNKNOWN}"}}}}"#)),
            None
        );
        let on_bus = |bus: &str| {
            id(
                "aws:cloudwatch/eventRule:EventRule",
                &format!(r#"{{"name": "a", "eventBusName": "{bus}"}}"#),
            )
            .unwrap()
        };
        assert_eq!([on_bus("default"), on_bus("b")], ["a", "b/a"]);
    }

    #[test]
    fn a_part_that_is_not_known_yet_is_not_taken_for_one_that_is_left_out() {
        let inputs = format!(r#"{{"metadata": {{"name": "a", "namespace": "{UNKNOWN}"}}}}"#);
        assert_eq!(id("kubernetes:core/v1:ConfigMap", &inputs), None);
    }

    #[test]
    fn lookups_have_both_spellings_and_only_listed_types_have_any() {
        let functions = |token: &str, inputs: &str| -> Vec<String> {
            let lookups = Facts::of_type(token).lookups(token, &parsed(inputs));
            lookups.iter().map(|it| it.function().to_owned()).collect()
        };
        assert_eq!(
            functions("aws:sns/topic:Topic", r#"{"name": "a"}"#),
            ["aws:sns/getTopic:getTopic"]
        );
        assert_eq!(
            functions("aws:index/snsTopic:SnsTopic", r#"{"name": "a"}"#),
            ["aws:index/getSnsTopic:getSnsTopic"]
        );
        assert_eq!(
            functions(
                "aws:ec2/vpc:Vpc",
                r#"{"cidrBlock": "10.0.0.0/8", "tags": {"a": "b"}}"#
            )
            .len(),
            2
        );
        assert_eq!(
            functions("aws:ec2/vpc:Vpc", r#"{"tags": {"a": "b"}}"#).len(),
            0
        );
        assert_eq!(
            functions(
                "aws:lambda/invocation:Invocation",
                r#"{"functionName": "a", "input": "{}"}"#
            )
            .len(),
            0
        );
    }
}

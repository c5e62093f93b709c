//! What a recipe consists of, for the hashes that hold a run to a review or to a record.

use crate::json::Json;
use crate::recipe::model::Recipe;
use crate::recipe::params::ParamValue;

impl Recipe {
    /// Its file and those of the recipes that it uses, whatever their line ends.
    pub(crate) fn texts(&self) -> Vec<String> {
        let mut texts = vec![self.node.source_text().replace('\r', "")];
        texts.extend(self.used().flat_map(Self::texts));
        texts
    }

    /// Its rules as they are written, without comments or layout. Records on stacks hold a hash of
    /// this: it must stay the same in every release. So a built-in that it uses counts by name.
    pub(crate) fn written_rules(&self) -> String {
        let rules = self
            .node
            .get("rules")
            .and_then(|rules| rules.to_plain_json().ok());
        rules.as_ref().map(Json::compact).unwrap_or_default()
    }

    /// The parameters' values that may be shown, by name.
    pub(crate) fn public_values(&self) -> Vec<(&str, &str)> {
        self.values_where(false)
    }

    pub(crate) fn secret_values(&self) -> Vec<(&str, &str)> {
        self.values_where(true)
    }

    fn values_where(&self, secret: bool) -> Vec<(&str, &str)> {
        let is_secret = |name: &str, value: &ParamValue| {
            value.secret
                || self
                    .params
                    .iter()
                    .any(|param| param.name == name && (param.secret || param.hidden))
        };
        let values = self.values.iter().flatten();
        values
            .filter(|(name, value)| is_secret(name, value) == secret)
            .map(|(name, value)| (name.as_str(), value.text.as_str()))
            .collect()
    }

    fn used(&self) -> impl Iterator<Item = &Self> {
        self.rules.iter().filter_map(|rule| rule.uses.as_ref())
    }
}

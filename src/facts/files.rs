//! The format of the files under `facts/`. `docs/facts.md` describes each key.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::state::glob::Glob;

const PROVIDER_TEXTS: &[&str] = include!(concat!(env!("OUT_DIR"), "/providers.rs"));
const GENERAL_TEXT: &str = include_str!("../../facts/general.yaml");

pub static PROVIDERS: LazyLock<Vec<FactFile>> = LazyLock::new(|| read_all(PROVIDER_TEXTS));
pub static GENERAL: LazyLock<FactFile> =
    LazyLock::new(|| serde_saphyr::from_str(GENERAL_TEXT).unwrap_or_default());

/// The files are part of the program, and a test holds each to its format.
pub fn read_all<T: DeserializeOwned>(texts: &[&str]) -> Vec<T> {
    texts
        .iter()
        .filter_map(|text| serde_saphyr::from_str(text).ok())
        .collect()
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FactFile {
    pub packages: Vec<String>,
    pub has_no_cloud: bool,
    pub reads_nothing_back: bool,
    pub makes_secrets: bool,
    pub has_no_aliases: bool,
    pub has_no_descriptions: bool,
    pub manages_anything: bool,
    pub read_only_start: Vec<ReadOnlyStart>,
    pub id_output: Option<String>,
    pub bookkeeping: Vec<String>,
    pub lists_of_defaults: Vec<String>,
    pub records_of_shape: Vec<String>,
    pub auto_name_marks: Vec<String>,
    pub server_owned: Vec<String>,
    pub changes_by_itself: Vec<String>,
    pub invented_by_read: Vec<String>,
    pub defaults_for_unknowns: Vec<DefaultForUnknown>,
    pub id_parts: Vec<String>,
    pub constant_ids: Vec<String>,
    pub absolute_ids: Vec<String>,
    pub caseless_ids: Vec<String>,
    pub unique_outputs: Vec<String>,
    pub birthmarks: Vec<String>,
    pub packaged_components: Vec<String>,
    pub common_values: Vec<String>,
    pub names: Vec<String>,
    pub weak_names: Vec<String>,
    pub places: Vec<String>,
    pub likely_places: Vec<String>,
    pub settings: Vec<String>,
    pub points_at: Vec<Pointer>,
    pub credentials: Vec<String>,
    pub families: Vec<Vec<String>>,
    pub types: Vec<TypeFacts>,
}

/// What keeps a provider from changing anything while it is configured.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOnlyStart {
    pub packages: Vec<String>,
    pub set: BTreeMap<String, bool>,
    pub unset: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

/// An input that the provider fills in while it is unknown.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DefaultForUnknown {
    pub input: String,
    /// The type of the resource that gives its value.
    pub from: String,
}

/// A provider's setting that says where it points.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pointer {
    pub setting: String,
    pub telling: Option<LazyRegex>,
    pub is_region: bool,
    pub unset_is_another: bool,
    pub settles: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TypeFacts {
    #[serde(rename = "type", deserialize_with = "globs")]
    pub tokens: Vec<Glob>,
    #[serde(deserialize_with = "globs")]
    pub except: Vec<Glob>,
    pub names: Vec<String>,
    pub places: Vec<String>,
    pub settings: Vec<String>,
    pub ids_unique_in: Option<IdScope>,
    pub shares_object: bool,
    pub name_is_id: bool,
    pub ids: Vec<String>,
    pub lookups: Vec<LookupFacts>,
    pub listing: Option<LookupFacts>,
    pub contents: Option<LookupFacts>,
    pub generates: Option<Generates>,
    pub base64_output: Option<String>,
}

/// The kind of value that a resource makes up, and that its provider can import.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Generates {
    /// Of its `length`.
    Text,
    Uuid,
    /// Its `byteLength` of them, after its `prefix`.
    Bytes,
}

/// A function of the provider's that is known only to read.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct LookupFacts {
    /// Its token, where that does not follow from the type's.
    pub function: Option<String>,
    pub by: serde_json::Value,
    pub gives: Option<String>,
    pub is_loose: bool,
}

/// Within what no two objects of a type have one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IdScope {
    World,
    Account,
    Region,
}

/// A regular expression that is compiled when it is first used.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct LazyRegex {
    text: String,
    compiled: OnceLock<Option<Regex>>,
}

impl From<String> for LazyRegex {
    fn from(text: String) -> Self {
        Self {
            text,
            compiled: OnceLock::new(),
        }
    }
}

impl LazyRegex {
    pub fn get(&self) -> Option<&Regex> {
        self.compiled
            .get_or_init(|| Regex::new(&self.text).ok())
            .as_ref()
    }
}

pub(super) fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    Ok(patterns.iter().map(|pattern| Glob::new(pattern)).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_file_is_well_formed_and_no_package_has_two() {
        let mut packages = HashSet::new();
        for text in PROVIDER_TEXTS.iter().chain([&GENERAL_TEXT]) {
            let file: FactFile =
                serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert!(!file.packages.is_empty(), "{text}");
            for package in file.packages {
                assert!(packages.insert(package), "{text}");
            }
            for telling in file.points_at.iter().filter_map(|it| it.telling.as_ref()) {
                assert_eq!(telling.get().map(Regex::captures_len), Some(2), "{text}");
            }
        }
    }

    #[test]
    fn every_key_is_in_the_manual() {
        let manual = include_str!("../../docs/facts.md");
        // A lookup's arguments are the provider's keys, and not ours.
        let arguments = Regex::new(r"by: \{([^{}]|\{([^{}]|\{[^{}]*\})*\})*\}").unwrap();
        let key = Regex::new(r"(?m)(?:^|[{,] ?)([a-z-]+): ").unwrap();
        for text in PROVIDER_TEXTS.iter().chain([&GENERAL_TEXT]) {
            for found in key.captures_iter(&arguments.replace_all(text, "by: …")) {
                assert!(
                    manual.contains(&format!("`{}`", &found[1])),
                    "{}",
                    &found[1]
                );
            }
        }
    }
}

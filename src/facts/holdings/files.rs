//! The format of the labels. `docs/facts.md` describes each key.

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;

use crate::facts::files::globs;
use crate::state::glob::Glob;

const GENERAL_TEXT: &str = include_str!("../../../facts/holdings.yaml");
const PROVIDER_TEXTS: &[&str] = include!(concat!(env!("OUT_DIR"), "/holdings.rs"));

/// The files are part of the program, and a test holds each to its format.
pub static GENERAL: LazyLock<GeneralFile> =
    LazyLock::new(|| serde_saphyr::from_str(GENERAL_TEXT).unwrap_or_default());

/// What the objects of a type are to their owner's data.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    /// The text ends "It holds".
    Holds(String),
    Nothing,
    /// It holds nothing, and has no identity but its inputs: two that say the same are one.
    Relation,
    /// It keeps another object's data safe.
    Guard,
    /// It deletes another object's data in time.
    Expiry,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneralFile {
    pub families: Vec<Family>,
    pub others: BTreeMap<String, Globs>,
    pub loses: Vec<OwnWord>,
    pub blocks: Vec<Block>,
    pub updates: UpdateKeys,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(not(test), expect(dead_code, reason = "the test reads the samples"))]
pub struct Family {
    pub name: String,
    pub ends: Vec<String>,
    pub is: Label,
    pub samples: Vec<String>,
    pub counter_samples: Vec<String>,
}

/// An output that keeps an object from being deleted.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Block {
    pub key: String,
    /// The text with which it blocks, and the one with which it does not. Otherwise it is a flag.
    pub words: Option<[String; 2]>,
    /// The types whose provider itself holds the guard, by what the state says. For any other, the cloud does.
    #[serde(default)]
    pub in_state: Globs,
    #[serde(default)]
    pub except: Globs,
}

/// A property by which an entry says what its own delete does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct OwnWord {
    pub key: String,
    /// The values that count. Without any, each that is neither false nor empty.
    #[serde(default)]
    pub is: Vec<String>,
    #[serde(default)]
    pub holds: String,
    /// Without it, the delete fails unless the object is empty.
    #[serde(default)]
    pub is_force: bool,
    /// The types that have the key, and store nothing while it is unset.
    #[serde(default)]
    pub unset_in: Globs,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct UpdateKeys {
    pub amounts: Globs,
    pub lifetimes: Globs,
    pub zero_is_forever: Globs,
    pub guards: Globs,
    pub on_by_default: Globs,
    pub hazards: Globs,
    pub of_deletes: Globs,
    pub expiries: Globs,
    pub marks_of_expiry: Globs,
    pub parts: Globs,
    pub documents: Globs,
    pub sources: Globs,
}

#[derive(Default, Deserialize)]
pub struct Globs(#[serde(deserialize_with = "globs")] pub Vec<Glob>);

impl Globs {
    pub fn has_key(&self, key: &str) -> bool {
        let plain = key.replace('_', "").to_lowercase();
        self.0.iter().any(|glob| glob.matches(&plain))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProviderFile {
    packages: Vec<String>,
    pub implied_modules: Vec<String>,
    pub keeps: Vec<OwnWord>,
    pub loses: Vec<OwnWord>,
    pub rotated_by: Vec<String>,
    pub contents: Vec<Contents>,
    pub rewrites: Vec<Rewrite>,
    types: Vec<Labelled>,
    /// By [`key_of`].
    #[serde(skip)]
    pub labels: HashMap<String, Label>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Labelled {
    is: Label,
    names: BTreeMap<String, Vec<String>>,
}

/// The inputs through which a program supplies what an object holds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    pub types: Vec<String>,
    pub keys: Vec<String>,
}

/// Each update of `token` sets the list `key` anew, also the items that resources of the type `declared_by` manage.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rewrite {
    #[serde(rename = "type")]
    pub token: String,
    pub key: String,
    pub declared_by: String,
    /// Their inputs with the object's id, and with the item.
    pub of: String,
    pub value: String,
}

/// What a type is known by in each of its spellings: `s3:BucketV2` and the general bridge's `S3Bucket` are one.
pub fn key_of(module: &str, name: &str) -> String {
    let name = name.replace('_', "").to_lowercase();
    let unversioned = ["v1", "v2", "v3"]
        .iter()
        .find_map(|it| name.strip_suffix(it));
    format!("{}{}", module.to_lowercase(), unversioned.unwrap_or(&name))
}

impl ProviderFile {
    /// A file is long, so only its first line is read until one of its packages is asked for.
    pub fn of_package(package: &str) -> Option<&'static Self> {
        type Unread = (Vec<String>, &'static str, OnceLock<ProviderFile>);
        static FILES: LazyLock<Vec<Unread>> = LazyLock::new(|| {
            let unread = |text: &&'static str| {
                let head = ProviderFile::read(text.lines().next().unwrap_or_default());
                (head.packages, *text, OnceLock::new())
            };
            PROVIDER_TEXTS.iter().map(unread).collect()
        });
        let mut files = FILES.iter();
        let (_, text, file) =
            files.find(|(packages, ..)| packages.iter().any(|it| it == package))?;
        Some(file.get_or_init(|| Self::read(text)))
    }

    fn read(text: &str) -> Self {
        let mut file: Self = serde_saphyr::from_str(text).unwrap_or_default();
        for Labelled { is, names } in &file.types {
            for (module, names) in names {
                let keys = names.iter().map(|name| (key_of(module, name), is.clone()));
                file.labels.extend(keys);
            }
        }
        file
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_well_formed_and_labels_no_type_in_two_ways() {
        serde_saphyr::from_str::<GeneralFile>(GENERAL_TEXT).unwrap();
        for text in PROVIDER_TEXTS {
            let file: ProviderFile = serde_saphyr::from_str(text).unwrap();
            let read = ProviderFile::of_package(&file.packages[0]).unwrap();
            for Labelled { is, names } in &file.types {
                for (module, names) in names {
                    for name in names {
                        assert_eq!(&read.labels[&key_of(module, name)], is, "{module}:{name}");
                    }
                }
            }
        }
    }
}

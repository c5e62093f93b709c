//! The families of error messages that any provider, or Pulumi itself, may give.

use std::sync::LazyLock;

use serde::Deserialize;

use super::files::{LazyRegex, read_all};

const TEXTS: &[&str] = include!(concat!(env!("OUT_DIR"), "/errors.rs"));

/// In the order of their files' names.
static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| read_all(TEXTS));

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Family {
    /// The name of a finding's code.
    pub code: String,
    pattern: LazyRegex,
    pub cause: String,
    /// The words are the engine's, and have this one meaning.
    #[serde(default, rename = "pulumis-own")]
    pub is_pulumis_own: bool,
    /// In place of the code's own.
    pub hint: Option<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    pub samples: Vec<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    counter_samples: Vec<String>,
}

impl Family {
    /// The first family that `message` is of.
    pub fn of(message: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.admits(message))
    }

    #[cfg(test)]
    pub fn all() -> &'static [Self] {
        &FAMILIES
    }

    fn admits(&self, message: &str) -> bool {
        self.pattern
            .get()
            .is_some_and(|pattern| pattern.is_match(message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_wins_its_samples_and_refuses_its_counter_samples() {
        for text in TEXTS {
            if let Err(error) = serde_saphyr::from_str::<Family>(text) {
                panic!("{error}\n{text}");
            }
        }
        for family in Family::all() {
            assert!(
                !family.samples.is_empty() && !family.counter_samples.is_empty(),
                "{}",
                family.cause
            );
            for sample in &family.samples {
                assert_eq!(
                    Family::of(sample).map(|it| &it.cause),
                    Some(&family.cause),
                    "{sample}"
                );
            }
            for sample in &family.counter_samples {
                assert!(!family.admits(sample), "{sample}");
            }
        }
    }
}

//! A stack's tags.

use std::collections::BTreeMap;

use super::Stack;
use crate::error::{Error, Result};

/// Before this version, only Pulumi Cloud kept tags.
const TAGS_EVERYWHERE: semver::Version = semver::Version::new(3, 211, 0);

pub type Tags = BTreeMap<String, String>;

impl Stack {
    pub fn tags(&self) -> Result<Tags> {
        let listed = self.json(&["stack", "tag", "ls", "--json"])?;
        let pairs = listed
            .members()
            .iter()
            .map(|tag| (tag.key.clone(), listed.text(&tag.key).to_owned()));
        Ok(pairs.collect())
    }

    /// With no value, the tag is removed.
    pub fn set_tag(&self, name: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => self.succeed(&["stack", "tag", "set", name, value], &[])?,
            None => self.succeed(&["stack", "tag", "rm", name], &[])?,
        };
        Ok(())
    }

    pub fn refuse_without_tags(&self) -> Result<()> {
        let Some(version) = self
            .cli_version()
            .filter(|version| *version < TAGS_EVERYWHERE)
        else {
            return Ok(());
        };
        if self.identity()?.is_cloud() {
            return Ok(());
        }
        let message = format!(
            "--once keeps its record in the stack's tags, and Pulumi {version} has none on this \
             backend"
        );
        Err(Error::refused(message).hint(format!(
            "Upgrade Pulumi to {TAGS_EVERYWHERE} or later, or run without --once."
        )))
    }
}

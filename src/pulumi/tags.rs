//! A stack's tags.

use std::collections::BTreeMap;

use super::Stack;
use crate::error::{Error, Result};

/// Before this version, only Pulumi Cloud kept tags.
const TAGS_EVERYWHERE: semver::Version = semver::Version::new(3, 211, 0);

/// Before this version, a file or bucket backend kept a stack's last tag when told to remove it.
const LAST_TAG_GOES: semver::Version = semver::Version::new(3, 249, 0);
/// A tag that stays, so that no other is the last. Its name is not that of a record.
const KEEPER: (&str, &str) = (
    "stackmend",
    "lets Pulumi before 3.249.0 remove the other tags",
);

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

    /// Sees to it that `pulumi stack tag rm` works on each of `tags` that `is_own`, whoever runs it.
    pub fn keep_tags_removable(&self, tags: &Tags, is_own: impl Fn(&str) -> bool) -> Result<()> {
        let is_needed = tags.keys().all(|name| is_own(name))
            && self
                .cli_version()
                .is_none_or(|version| version < LAST_TAG_GOES)
            && !self.identity()?.is_cloud();
        if is_needed {
            self.set_tag(KEEPER.0, Some(KEEPER.1))?;
        }
        Ok(())
    }

    /// With no value, the tag is removed, and that is read back.
    pub fn set_tag(&self, name: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => self.succeed(&["stack", "tag", "set", name, value], &[])?,
            None => self.succeed(&["stack", "tag", "rm", name], &[])?,
        };
        if value.is_none() && self.tags()?.contains_key(name) {
            let message = format!("Pulumi was told to remove the tag `{name}`, and kept it");
            return Err(Error::failed(message).hint(format!(
                "Upgrade Pulumi to {LAST_TAG_GOES} or later, then run the command again."
            )));
        }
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

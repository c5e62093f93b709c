//! Reading the object behind a lead: by an import or, where there is none, as a refresh does.

use super::leads::{Lead, Trust};
use crate::adoption::result::FoundBy;
use crate::adoption::wanted::Wanted;
use crate::asking::anew::is_blank;
use crate::asking::provider::{Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::facts::naming::names_in;
use crate::facts::role::Role;
use crate::json::path::PropertyPath;
use crate::pattern::Pattern;

/// With this after its name, there is no such object.
const NOBODY: &str = "x0none";
static NO_IMPORTER: Pattern = Pattern::new(
    r"(?i)(not|n't) support(ed)? (for )?import|import (is )?not (implemented|supported)|has no import",
);

pub fn has_no_importer(complaint: &str) -> bool {
    NO_IMPORTER.is_in(complaint)
}

pub struct LeadReader<'a> {
    pub plugin: &'a dyn Provider,
    pub wanted: &'a Wanted,
}

impl LeadReader<'_> {
    pub fn read(&self, lead: &Lead) -> Result<Reading, Silence> {
        let asked = self.wanted.entry(&lead.id);
        let imported = self.plugin.read(&asked, ReadManner::Import)?;
        let (Reading::Failed(words), Trust::Exact | Trust::ByInputs) = (&imported, lead.trust)
        else {
            return Ok(imported);
        };
        let mut refreshed = self.by_id(&asked)?;
        if refreshed.is_none() && has_no_importer(words) {
            refreshed = self.by_inputs(
                &asked,
                matches!(lead.found_by, FoundBy::Map | FoundBy::History),
            )?;
        }
        Ok(refreshed.unwrap_or(imported))
    }

    /// Whether an import finds nothing under an id that is nearly `id`. One that gives back what it is sent finds anything.
    pub fn tells_apart(&self, id: &str) -> Result<bool, Silence> {
        let nobody = self.wanted.entry(&format!("{id}{NOBODY}"));
        Ok(match self.plugin.read(&nobody, ReadManner::Import)? {
            Reading::Found { outputs, .. } => is_blank(&outputs, &nobody.id),
            Reading::Absent { .. } | Reading::Failed(_) => true,
        })
    }

    fn refresh(&self, entry: &ResourceEntry) -> Result<Reading, Silence> {
        let key = self.plugin.plugin_facts().id_output(&entry.token);
        let with_id = entry.with_output(key.as_deref().unwrap_or("id"), entry.id.as_str().into());
        self.plugin.read(&with_id, ReadManner::Refresh)
    }

    /// A refresh of the id alone counts if it brings a name that it was not sent.
    fn by_id(&self, asked: &ResourceEntry) -> Result<Option<Reading>, Silence> {
        if asked.facts().manages_anything() {
            return Ok(None);
        }
        let refreshed = self.refresh(asked)?;
        let Reading::Found { outputs, .. } = &refreshed else {
            return Ok(None);
        };
        let is_read = |key: &str| {
            outputs
                .at(&PropertyPath::parse(key))
                .is_some_and(|name| !name.is_empty())
        };
        Ok(names_in(&self.wanted.tree)
            .iter()
            .any(|(key, _)| is_read(key))
            .then_some(refreshed))
    }

    /// A refresh of the inputs counts if the provider finds nothing for another id; or if it works the id out
    /// itself, and finds nothing for other inputs.
    fn by_inputs(
        &self,
        asked: &ResourceEntry,
        is_id_known: bool,
    ) -> Result<Option<Reading>, Silence> {
        let seeded = asked.with_outputs(asked.inputs.clone());
        let refreshed = self.refresh(&seeded)?;
        let Reading::Found { id, .. } = &refreshed else {
            return Ok(None);
        };
        let other_id = ResourceEntry {
            id: format!("{}{NOBODY}", asked.id),
            ..seeded.clone()
        };
        let is_proof = match self.refresh(&other_id)? {
            Reading::Absent { .. } => true,
            Reading::Found { id: other, .. } if other == *id || is_id_known => {
                self.misses_other_inputs(&seeded)?
            }
            Reading::Found { .. } | Reading::Failed(_) => false,
        };
        Ok(is_proof.then_some(refreshed))
    }

    fn misses_other_inputs(&self, seeded: &ResourceEntry) -> Result<bool, Silence> {
        for input in seeded.inputs.members() {
            let identifies = self.wanted.role_at(&PropertyPath::of(&[&input.key])) != Role::Setting;
            if let Some(text) = input.value.as_str().filter(|_| identifies) {
                let mut other = seeded.with_output(&input.key, format!("{text}{NOBODY}").into());
                other.inputs = other.outputs.clone();
                if matches!(self.refresh(&other)?, Reading::Absent { .. }) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

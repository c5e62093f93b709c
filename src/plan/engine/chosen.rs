//! The resources that a rule's steps act on.

use std::collections::HashSet;

use crate::error::Error;
use crate::error::Result;
use crate::state::resource::{Resource, Serial};

pub type Serials = HashSet<Serial>;

/// The resources that a rule's steps act on.
pub struct Chosen {
    pub serials: Serials,
    /// Whether the user or the rule named them, as opposed to taking all.
    pub narrowed: bool,
    /// Whether the user picked copies with `--id`.
    pub by_id: bool,
}

impl Chosen {
    pub fn named(serials: Serials) -> Self {
        Self {
            serials,
            narrowed: true,
            by_id: false,
        }
    }

    pub fn has(&self, resource: &Resource) -> bool {
        self.serials.contains(&resource.serial)
    }

    /// For a step that cannot be narrowed: refuses unless all that it would change is chosen.
    pub fn refuse_beyond<'r>(
        &self,
        step: &str,
        changed: impl IntoIterator<Item = &'r Resource>,
    ) -> Result<()> {
        match changed.into_iter().find(|resource| !self.has(resource)) {
            Some(outside) => Err(Error::refused(format!(
                "`{step}` would also change {}, which is not selected",
                outside.urn.label()
            ))
            .hint("It cannot be narrowed. Leave out -t, --type, --id and --where.")),
            None => Ok(()),
        }
    }

    /// Their positions in `resources`.
    pub fn positions(&self, resources: &[Resource]) -> Vec<usize> {
        (0..resources.len())
            .filter(|at| self.has(&resources[*at]))
            .collect()
    }
}

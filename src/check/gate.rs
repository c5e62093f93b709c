//! Whether an edited state may be written.

use std::collections::HashSet;

use super::all::check_with;
use super::codes;
use super::finding::{Finding, Instance};
use super::severity::Severity;
use crate::check::all::scrub_all;
use crate::error::{Error, Result};
use crate::state::State;
use crate::words::count;

/// What is wrong with an edit's result, sorted by whether the edit caused it.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Errors and warnings that the edit brought.
    pub introduced: Vec<Finding>,
    /// Errors and warnings that were there before.
    pub remaining: Vec<Finding>,
    empty: bool,
}

impl Verdict {
    /// Checks `after` against `before`.  A key is derived only to mask what is found.
    pub fn of(before: &State, after: &State) -> Self {
        let faults = |state: &State| {
            let mut findings = check_with(state, &state.keys.without_deriving());
            findings.retain(|finding| finding.severity != Severity::Note);
            findings
        };
        let mut now = faults(after);
        let earlier = if now.is_empty() {
            Vec::new()
        } else {
            faults(before)
        };
        scrub_all(&mut now, &[before, after]);
        let known: HashSet<&Instance> = earlier
            .iter()
            .flat_map(|finding| &finding.instances)
            .collect();
        let (remaining, introduced) = now
            .into_iter()
            .partition(|finding| finding.instances.iter().all(|one| known.contains(one)));
        Self {
            introduced,
            remaining,
            empty: after.resources.is_empty(),
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.introduced.iter().chain(&self.remaining)
    }

    pub fn has_errors(&self) -> bool {
        self.findings()
            .any(|finding| finding.severity == Severity::Error)
    }

    /// `force` lets through errors that were there before, and nothing else.
    pub fn allow(&self, force: bool) -> Result<()> {
        let errors = |findings: &[Finding]| {
            findings
                .iter()
                .filter(|finding| finding.severity == Severity::Error)
                .count()
        };
        if self.empty {
            return Err(Error::refused(
                "the result has no resources, and importing it would empty the stack",
            )
            .hint(
                "Nothing forces this. Run `stackmend check STATE`; to give up a stack, use \
                 `pulumi stack rm`.",
            ));
        }
        if errors(&self.introduced) > 0 {
            return Err(Error::refused(format!(
                "the edit would introduce {}",
                count(errors(&self.introduced), "error")
            ))
            .hint("Nothing forces this. Change the edit, and look at it again with --dry-run."));
        }
        if self
            .findings()
            .any(|finding| finding.is(&codes::PENDING_CREATE))
        {
            return Err(
                Error::refused("the state has a pending create, which import would drop").hint(
                    "Nothing forces this. Add `-r adopt-pending-create --set id=ID` if the object \
                     exists, or `-r clear-pending-operations` if not.",
                ),
            );
        }
        if errors(&self.remaining) > 0 && !force {
            return Err(Error::refused(format!(
                "the result would still have {} from before",
                count(errors(&self.remaining), "error")
            ))
            .hint("Add the recipe that each one names, or pass --force to write it with them."));
        }
        Ok(())
    }
}

//! Whether an edited state may be written.

use std::collections::HashSet;

use crate::check::all::check_with;
use crate::check::all::scrubbed;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::gate::exposure::exposure;
use crate::check::gate::owners::new_owners;
use crate::check::severity::Severity;
use crate::check::verdict::Instance;
use crate::check::wording::Wording;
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
    /// A second owner, or a secret in plain text. Nothing allows either.
    breach: Option<Error>,
    /// What may be a second owner.
    doubt: Option<Error>,
    empty: bool,
}

impl Verdict {
    /// Checks `after` against `before`. `origin` is the state that its new entries come from, if there is one.
    pub fn of(before: &State, after: &State, origin: Option<&State>) -> Self {
        let owners = new_owners(before, after, origin);
        let faults = |state: &State| {
            let mut findings = check_with(state, &state.keys.without_deriving());
            findings.retain(|finding| finding.severity != Severity::Note);
            findings
        };
        let now = scrubbed(faults(after), &[before, after]);
        let earlier = if now.is_empty() {
            Vec::new()
        } else {
            faults(before)
        };
        let known: HashSet<&Instance> = earlier
            .iter()
            .flat_map(|finding| &finding.instances)
            .collect();
        let (remaining, introduced) = now
            .iter()
            .map(|verdict| Finding::untried(verdict, &Wording::default()))
            .partition(|it| it.verdict().instances.iter().all(|one| known.contains(one)));
        Self {
            introduced,
            remaining,
            breach: owners.certain.or_else(|| exposure(before, after)),
            doubt: owners.doubtful,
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

    pub fn refuse_breach(&self) -> Result<()> {
        self.breach.clone().map_or(Ok(()), Err)
    }

    /// `force` lets through errors that were there before and a doubt about an owner, and nothing else.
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
                "--force does not allow this. Run `stackmend check STATE`; to give up a stack, use \
                 `pulumi stack rm`.",
            ));
        }
        self.refuse_breach()?;
        if errors(&self.introduced) > 0 {
            return Err(Error::refused(format!(
                "the edit would introduce {}",
                count(errors(&self.introduced), "error")
            ))
            .hint("--force does not allow this. Change the edit, and look at it again with --dry-run."));
        }
        if self
            .findings()
            .any(|finding| finding.is(&codes::PENDING_CREATE))
        {
            return Err(
                Error::refused("the state has a pending create, which import would drop").hint(
                    "--force does not allow this. `stackmend adopt STATE` settles it from the cloud. Or add `-r adopt-pending-create --set id=ID` if the object \
                     exists, or `-r clear-pending-operations` if not.",
                ),
            );
        }
        if let Some(doubt) = self.doubt.clone().filter(|_| !force) {
            return Err(doubt);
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

/// What the gate would refuse of `after` for a second owner or a secret in plain text.
pub fn breach(before: &State, after: &State) -> Option<Error> {
    new_owners(before, after, None)
        .certain
        .or_else(|| exposure(before, after))
}

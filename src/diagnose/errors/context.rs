//! What the rules on errors may draw on.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::failure::Failure;
use crate::check::codes::{self, Code};
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::directory::Directory;
use crate::plan::engine::chosen::Serials;
use crate::state::resource::Serial;
use crate::state::urn::Urn;

pub type Rule = fn(&Failure<'_>, &Context<'_>) -> Option<Verdict>;

pub struct Context<'a> {
    pub case: &'a Case<'a>,
    pub directory: &'a Directory<'a>,
    /// The code for an error whose cause is not known.
    pub unknown: &'static Code,
    /// `None` for a log.
    pub steps: Option<StepsBeside>,
    /// For each provider, how many of its resources failed.
    pub failed_by_provider: HashMap<Serial, usize>,
    /// Where each recipe acts in the whole state, by its name and parameters.
    pub probed: RefCell<HashMap<String, Rc<Serials>>>,
    /// The first of the state's own errors on each resource.
    faults: HashMap<Serial, &'a Verdict>,
}

/// What the steps of the same preview show.
pub struct StepsBeside {
    pub replaced_unasked: HashSet<Urn>,
    pub dropped_by_refresh: HashSet<Urn>,
}

impl<'a> Context<'a> {
    pub fn new(
        case: &'a Case<'a>,
        directory: &'a Directory<'a>,
        failures: &[Failure<'_>],
        steps: Option<StepsBeside>,
    ) -> Self {
        let mut failed: Vec<_> = failures.iter().filter_map(|it| it.resource).collect();
        failed.dedup_by_key(|resource| resource.serial);
        let mut failed_by_provider = HashMap::new();
        for provider in failed
            .into_iter()
            .filter_map(|it| directory.provider_of(it))
        {
            *failed_by_provider.entry(provider.serial).or_default() += 1;
        }
        let mut faults = HashMap::new();
        for verdict in case
            .of_state
            .iter()
            .filter(|it| it.severity == Severity::Error)
        {
            for serial in verdict.instances.iter().filter_map(|it| it.serial) {
                faults.entry(serial).or_insert(verdict);
            }
        }
        Self {
            case,
            directory,
            unknown: if steps.is_some() {
                &codes::PREVIEW_FAILED
            } else {
                &codes::NO_KNOWN_CAUSE
            },
            steps,
            failed_by_provider,
            probed: RefCell::default(),
            faults,
        }
    }

    pub fn error_on(&self, failure: &Failure<'_>) -> Option<&'a Verdict> {
        self.faults.get(&failure.resource?.serial).copied()
    }
}

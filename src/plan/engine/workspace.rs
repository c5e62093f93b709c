//! The working copy that steps change, and the record of what they did.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::raw_change::{RawChange, RunId};
use super::run::Run;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::json::path::{PropertyPath, Segment};
use crate::json::{Difference, Json, SecretError, differences};
use crate::plan::engine::index::{FEW, Index, Referrers};
use crate::prose::Prose;
use crate::recipe::budget::Budget;
use crate::state::State;
use crate::state::resource::{Resource, Serial};

pub struct Workspace {
    state: State,
    runs: Vec<Run>,
    /// Which of `runs` is under way.
    current: RunId,
    records: Vec<(RunId, RawChange)>,
    /// The notes that each run has already.
    noted: HashSet<(RunId, Prose)>,
    /// How many secrets stayed closed in each resource.
    closed: HashMap<Serial, usize>,
    met_wrong_passphrase: bool,
    pub budget: Budget,
    /// Built when it is first needed, and dropped when resources come, go or move.
    index: OnceCell<Index>,
    /// Kept from one identity step to the next, for as long as no other step changes a reference.
    pub referrers: Option<Referrers>,
    pub has_reidentified: bool,
}

/// What a workspace holds when the last step has run.
pub struct Finished {
    pub state: State,
    pub runs: Vec<Run>,
    pub records: Vec<(RunId, RawChange)>,
    pub closed_secrets: usize,
}

impl Workspace {
    pub fn new(state: State) -> Self {
        Self {
            budget: Budget::for_state(state.input.text.len()),
            index: OnceCell::new(),
            referrers: None,
            has_reidentified: false,
            state,
            runs: Vec::new(),
            current: 0,
            records: Vec::new(),
            noted: HashSet::new(),
            closed: HashMap::new(),
            met_wrong_passphrase: false,
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// For adding, removing and reordering resources. The caller records those changes itself.
    pub fn state_mut(&mut self) -> &mut State {
        self.index.take();
        self.referrers = None;
        &mut self.state
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.state))
    }

    /// The positions of the chosen resources, in order. Those of pending operations come after all others.
    pub fn positions(&self, serials: &HashSet<Serial>) -> Vec<usize> {
        if serials.len() > FEW {
            let all = self.state.with_pending().enumerate();
            return all
                .filter(|(_, resource)| serials.contains(&resource.serial))
                .map(|(at, _)| at)
                .collect();
        }
        let mut positions: Vec<usize> = serials
            .iter()
            .filter_map(|serial| self.index().position(*serial))
            .collect();
        positions.sort_unstable();
        positions
    }

    /// Puts a new version of the resource at `at` in its place.
    pub fn replace(&mut self, at: usize, resource: Resource) {
        let old = &self.state.resources[at];
        let urns = |it: &Resource| {
            it.links
                .iter()
                .map(|link| (link.urn.clone(), link.id.clone()))
                .collect::<Vec<_>>()
        };
        let is_relinked = |_: &mut Referrers| {
            resource.needs_inspection
                || old.urn != resource.urn
                || old.id != resource.id
                || old.delete != resource.delete
                || urns(old) != urns(&resource)
        };
        self.referrers.take_if(is_relinked);
        if old.urn != resource.urn
            && let Some(index) = self.index.get_mut()
        {
            index.add_name(at, &resource);
        }
        self.state.resources[at] = resource;
    }

    /// Starts a run, to which what follows is credited.
    pub fn begin(&mut self, run: Run) -> RunId {
        self.current = self.runs.len();
        self.runs.push(run);
        self.current
    }

    /// Goes back to a run that has called another.
    pub fn resume(&mut self, run: RunId) {
        self.current = run;
    }

    pub fn current(&mut self) -> &mut Run {
        &mut self.runs[self.current]
    }

    /// Whether the current run has changed anything.
    pub fn has_changed(&self) -> bool {
        self.runs[self.current].changed
    }

    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    /// Changes the resource at `at` through its tree, and lists what differs afterwards.
    pub fn edit(&mut self, at: usize, change: impl FnOnce(&mut Json) -> Result<()>) -> Result<()> {
        let before = self.state.resources[at].clone();
        let old = before.open(&self.state.keys)?;
        let mut tree = old.clone();
        change(&mut tree).map_err(|error| error.at(before.urn.label()))?;
        self.count_closed(&before, &tree.stayed_closed());
        let mut differences = differences(&old, &tree);
        if differences.is_empty() {
            return Ok(());
        }
        if differences
            .iter()
            .any(|difference| difference.path.field() == Some("outputs"))
        {
            differences.extend(drop_records_of_shape(&mut tree));
        }
        let after = before.rewritten(&tree, &self.state.keys)?;
        self.replace(at, after.clone());
        self.record(RawChange::Values {
            before,
            after,
            differences,
        });
        Ok(())
    }

    /// Changes the deployment outside its resources and pending operations, and lists what differs.
    pub fn edit_deployment(&mut self, change: impl FnOnce(&mut Json) -> Result<()>) -> Result<()> {
        let old = self.state.skeleton.editable();
        let mut document = old.clone();
        let Some(deployment) = document.at_mut(&PropertyPath::of(&["deployment"])) else {
            return Ok(());
        };
        change(deployment)?;
        let found = differences(&old, &document);
        if found.is_empty() {
            return Ok(());
        }
        if found.iter().any(is_out_of_bounds) {
            let message = "`deployment` steps may not touch the resources or pending operations, \
                           or store a secret";
            return Err(Error::refused(message).hint("Use a rule's own steps, or `clear-pending`."));
        }
        let old_provider = self.state.keys.provider.clone();
        self.state_mut().set_skeleton(&document)?;
        if old_provider.is_usable()
            && old_provider != self.state.keys.provider
            && self.state.has_encrypted_secrets()
        {
            let message =
                "with another secrets provider or salt, no secret of this state would open";
            return Err(Error::refused(message)
                .hint("Use `pulumi stack change-secrets-provider`, which encrypts them anew."));
        }
        let key = PropertyPath::of(&["deployment", "secrets_providers", "state", "encryptedkey"]);
        if found.iter().any(|it| key.starts_with(&it.path))
            && old.at(&key).is_some()
            && self.state.has_encrypted_secrets()
        {
            self.warn(
                "This changes the key of every secret in the state. Unless it is the key that \
                 they were encrypted with, none will open.",
            );
        }
        self.record(RawChange::Deployment(found));
        Ok(())
    }

    /// Counts the secrets that a step went past without opening them.
    pub fn count_closed(&mut self, resource: &Resource, closed: &[SecretError]) {
        self.met_wrong_passphrase |= closed.contains(&SecretError::WrongPassphrase);
        if !closed.is_empty() {
            let most = self.closed.entry(resource.serial).or_default();
            *most = closed.len().max(*most);
        }
    }

    pub fn met_wrong_passphrase(&self) -> bool {
        self.met_wrong_passphrase
    }

    pub fn with_closed_secrets(&self) -> HashSet<Serial> {
        self.closed.keys().copied().collect()
    }

    pub fn record(&mut self, record: RawChange) {
        self.current().changed = true;
        self.records.push((self.current, record));
    }

    /// Records a change that needs no masking.
    pub fn record_public(&mut self, change: Change) {
        self.record(RawChange::Public(change));
    }

    pub fn note(&mut self, note: impl Into<Prose>) {
        let note = note.into();
        if self.noted.insert((self.current, note.clone())) {
            self.current().notes.push(note);
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        let warnings = &mut self.current().warnings;
        if warnings.last() != Some(&warning) {
            warnings.push(warning);
        }
    }

    pub fn finish(self) -> Finished {
        Finished {
            state: self.state,
            runs: self.runs,
            records: self.records,
            closed_secrets: self.closed.values().sum(),
        }
    }
}

/// Whether a `deployment` step made a change that is not its to make.
fn is_out_of_bounds(difference: &Difference) -> bool {
    let Some(field) = difference.path.get(1).and_then(Segment::key) else {
        return true;
    };
    let stores_secret = difference.after.as_ref().is_some_and(Json::holds_secret);
    stores_secret
        || field.eq_ignore_ascii_case("resources")
        || field.eq_ignore_ascii_case("pending_operations")
}

/// Removes what describes the old outputs' shape.
pub fn drop_records_of_shape(tree: &mut Json) -> Vec<Difference> {
    let mut dropped = Vec::new();
    for path in Facts::records_of_shape() {
        if let Some(before) = tree.at(&path).cloned() {
            tree.remove_all([&path]);
            dropped.push(Difference {
                path,
                before: Some(before),
                after: None,
            });
        }
    }
    dropped
}

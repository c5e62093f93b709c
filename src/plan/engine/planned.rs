//! A plan: making one, and what can be asked of it.

use std::collections::HashSet;
use std::sync::Arc;

use super::change::Change;
use super::raw_change::publish;
use super::run::Run;
use super::runner::Runner;
use super::workspace::{Finished, Workspace};
use crate::check::finding::Finding;
use crate::check::gate::verdict::Verdict;
use crate::error::Result;
use crate::json::Json;
use crate::json::SecretError;
use crate::plan::engine::change::Op;
use crate::plan::engine::raw_change::RawChange;
use crate::plan::steps::pending::set_pending;
use crate::recipe::Recipe;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts_with;
use crate::state::select::Selection;
use crate::state::urn::Urn;

/// Which resources a plan may touch, and what its changes may show.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) selection: Selection,
    pub(crate) show_secrets: bool,
    /// The pending creates that an import has dropped, and that a backup still has.
    pub(crate) dropped_creates: Vec<Json>,
}

impl Options {
    /// Limits the plan to a URN, a URN glob or a unique name. Each call adds one.
    #[must_use]
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.selection.targets.push(target.into());
        self
    }

    /// Limits the plan to a type token, or a glob for one. Each call adds one; targets, types and ids narrow each other.
    #[must_use]
    pub fn of_type(mut self, glob: impl Into<String>) -> Self {
        self.selection.types.push(glob.into());
        self
    }

    /// Limits the plan to the resources, or the copies, with this cloud id. Each call adds one.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.selection.ids.push(id.into());
        self
    }
}

/// What some recipes would do to a state.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) after: State,
    pub(crate) changes: Vec<Change>,
    pub(crate) runs: Vec<Run>,
    /// How many secrets a filter, a search or a graph step could not look into.
    pub(crate) closed_secrets: usize,
    /// A value that stood in the open becomes a secret, so older copies of the state give it away.
    pub(crate) hides_open_value: bool,
    /// The resources that must be refreshed straight after the import.
    pub(crate) to_refresh: Vec<Urn>,
    /// The resources that were forgotten so that the next `up` may create them.
    pub(crate) expected_creates: HashSet<Urn>,
    pub(crate) verdict: Verdict,
}

/// Runs `recipes` on `state`, in order. Nothing is written: see [`Plan::into_state`].
pub fn plan(state: &State, recipes: &[Recipe], options: &Options) -> Result<Plan> {
    let mut workspace = Workspace::new(state.clone());
    let revives = !options.dropped_creates.is_empty() && state.pending.is_empty();
    if revives {
        set_pending(&mut workspace, &options.dropped_creates)?;
    }
    let scope = super::selection::choose(&mut workspace, &options.selection)?;
    let mut runner = Runner {
        workspace: &mut workspace,
        on_failure: &mut |failure| Err(failure.error),
    };
    let outcome = recipes
        .iter()
        .try_for_each(|recipe| runner.recipe(recipe, scope.as_ref()));
    // Whatever else went wrong may only follow from this.
    if workspace.met_wrong_passphrase() {
        return Err(SecretError::WrongPassphrase.into());
    }
    outcome.map_err(|error| state.scrub(error))?;
    if revives {
        set_pending(&mut workspace, &[])?;
    }
    let secrets = if workspace.has_records() {
        let given = recipes
            .iter()
            .flat_map(|recipe| recipe.values.iter().flatten())
            .filter(|(_, value)| value.secret);
        secret_texts_with(
            &[state, workspace.state()],
            given.map(|(_, value)| value.text.clone()).collect(),
        )
    } else {
        Arc::default()
    };
    Ok(Plan::of(
        state,
        None,
        workspace,
        &secrets,
        options.show_secrets,
    ))
}

impl Plan {
    /// The return to a backup, exactly as it was. No gate stands in the way of that.
    pub(crate) fn of_backup(backup: State, changes: Vec<Change>) -> Self {
        Self {
            after: backup,
            changes,
            runs: Vec::new(),
            closed_secrets: 0,
            hides_open_value: false,
            to_refresh: Vec::new(),
            expected_creates: HashSet::new(),
            verdict: Verdict::default(),
        }
    }

    /// `origin` is the state that the new entries come from, if there is one.
    pub(crate) fn of(
        before: &State,
        origin: Option<&State>,
        workspace: Workspace,
        secrets: &Arc<SecretTexts>,
        show_secrets: bool,
    ) -> Self {
        let Finished {
            state,
            mut runs,
            records,
            closed_secrets,
        } = workspace.finish();
        let hides_open_value = records.iter().any(|(_, record)| record.hides_open_value());
        let mut expected_creates = HashSet::new();
        for (run, record) in &records {
            if let RawChange::Public(change) = record
                && change.kind == Op::Delete
                && runs[*run].about.expects_creates
            {
                expected_creates.extend(change.urn.as_deref().map(Urn::new));
            }
        }
        let stale: HashSet<&Serial> = runs.iter().flat_map(|run| &run.to_refresh).collect();
        let to_refresh = state
            .resources
            .iter()
            .filter(|it| stale.contains(&it.serial))
            .map(|it| it.urn.clone())
            .collect();
        let changes = publish(records, &mut runs, &state, secrets, show_secrets);
        runs.retain(|run| !run.only_calls_others());
        for run in &mut runs {
            for note in &mut run.notes {
                *note = note.reworded(|text| secrets.scrub(text));
            }
            for warning in &mut run.warnings {
                *warning = secrets.scrub(warning);
            }
        }
        Self {
            verdict: Verdict::of(before, &state, origin),
            after: state,
            changes,
            runs,
            closed_secrets,
            hides_open_value,
            to_refresh,
            expected_creates,
        }
    }

    /// Every change, with secrets masked.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The errors and warnings of the result.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.verdict.findings()
    }

    /// What the recipes warn of, such as an edit that will not cure a diff.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.runs
            .iter()
            .flat_map(|run| &run.warnings)
            .map(String::as_str)
    }

    /// How many secrets stayed closed, so that what is inside was neither searched nor changed.
    pub fn closed_secrets(&self) -> usize {
        self.closed_secrets
    }

    /// The edited state, unless it has an error or no resources.
    pub fn into_state(self) -> Result<State> {
        self.verdict.allow(false)?;
        Ok(self.after)
    }

    /// Like [`Plan::into_state`], but errors from before the edit may remain. An error that the
    /// edit brought, a second owner of an object, a secret turned into plain text, a pending
    /// create and a result with no resources are still refused.
    pub fn into_state_forced(self) -> Result<State> {
        self.verdict.allow(true)?;
        Ok(self.after)
    }

    pub(crate) fn changed_resources(&self) -> usize {
        let serials = self.changes.iter().filter_map(|change| change.serial);
        serials.collect::<HashSet<_>>().len()
    }

    /// The resources that change, by their URNs before and after.
    pub(crate) fn touched_urns(&self) -> HashSet<Urn> {
        let serials: HashSet<Serial> = self
            .changes
            .iter()
            .filter_map(|change| change.serial)
            .collect();
        let old = self
            .changes
            .iter()
            .filter_map(|change| change.urn.as_deref())
            .map(Urn::new);
        let changed = self
            .after
            .resources
            .iter()
            .filter(|resource| serials.contains(&resource.serial));
        old.chain(changed.map(|resource| resource.urn.clone()))
            .collect()
    }
}

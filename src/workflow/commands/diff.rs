//! Comparing two states, or two previews.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::check::finding::{Finding, Tried};
use crate::check::wording::{Side, Wording};
use crate::diagnose::diffs::symptoms::only_noise;
use crate::error::{Error, Result};
use crate::facts::compare::{Delta, compare};
use crate::json::Difference;
use crate::plan::engine::change::Change;
use crate::recipe::Recipe;
use crate::runs::preview::Preview;
use crate::secrets::keyring::Opener;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::read::wrong_input::{is_event_stream, is_text_display};
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::skeleton::Pending;
use crate::workflow::context::Context;
use crate::workflow::inspect::backend::past::under_present_name;
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::load::{Loaded, pulumi_passphrase};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Body;
use crate::workflow::warning::Warning;

#[derive(Serialize)]
#[serde(untagged)]
pub enum DiffReport {
    States(StateDiff),
    Previews(PreviewDiff),
}

#[derive(Default, Serialize)]
pub struct StateDiff {
    #[serde(skip)]
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub counts: Counts,
    /// The advice that explains every difference, if there is one.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    pub not_comparable: usize,
    #[serde(skip)]
    pub opener: Opener,
    pub reordered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_recipe: Option<PathBuf>,
    #[serde(skip)]
    pub of_recipe: Vec<Warning>,
    /// The states are of two stacks.
    #[serde(skip)]
    pub is_by_name: bool,
}

/// How many resources differ in each way.
#[derive(Default)]
pub struct Counts {
    pub added: usize,
    pub removed: usize,
    pub renamed: usize,
    pub changed: usize,
}

#[derive(Serialize)]
pub struct PreviewDiff {
    #[serde(skip)]
    pub only_in_old: Vec<Finding>,
    #[serde(skip)]
    pub only_in_new: Vec<Finding>,
}

impl Body for DiffReport {
    fn findings(&self) -> Vec<&Finding> {
        match self {
            Self::States(diff) => diff.findings.iter().collect(),
            Self::Previews(diff) => diff.only_in_old.iter().chain(&diff.only_in_new).collect(),
        }
    }

    fn changes(&self) -> &[Change] {
        match self {
            Self::States(diff) => &diff.changes,
            Self::Previews(_) => &[],
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        match self {
            Self::States(diff) => diff
                .warning()
                .into_iter()
                .chain(diff.is_by_name.then_some(Warning::ComparedByName))
                .chain(diff.of_recipe.clone())
                .collect(),
            Self::Previews(_) => Vec::new(),
        }
    }
}

enum Compared {
    State(Box<State>),
    Preview(Preview),
}

pub fn diff(
    context: Context<'_>,
    examiner: &Examiner<'_>,
    old: &StateSource,
    new: &StateSource,
    save_recipe: Option<&Path>,
) -> Result<DiffReport> {
    match (read(context, old)?, read(context, new)?) {
        (Compared::State(old), Compared::State(new)) => {
            let is_sibling = save_recipe.is_none() && are_sibling_stacks(&old, &new);
            let old = if is_sibling {
                under_present_name(*old, &new)
            } else {
                *old
            };
            let mut diff = context.with_spinner("Comparing", || {
                StateDiff::of(
                    &old,
                    &new,
                    &examiner.diagnoser.registry.recipes,
                    examiner.diagnoser.show_secrets,
                )
            })?;
            diff.is_by_name = is_sibling;
            if let Some(path) = save_recipe {
                diff.of_recipe =
                    super::keep_recipe::keep_recipe(path, &old, &old.succeeded_by(*new))?;
                diff.saved_recipe = Some(path.to_owned());
            }
            Ok(DiffReport::States(diff))
        }
        _ if save_recipe.is_some() => Err(Error::input("--save-recipe needs two states")
            .hint("Give an export, and an edited copy of it.")),
        (Compared::Preview(old), Compared::Preview(new)) => {
            let findings_of = |preview| {
                let report = examiner.check_alone(context, Some(preview))?;
                Ok::<_, Error>(report.diagnosis.of_preview)
            };
            let old = findings_of(&old)?;
            let new = findings_of(&new)?;
            Ok(DiffReport::Previews(PreviewDiff {
                only_in_old: only_in(Side::Old, &old, &new),
                only_in_new: only_in(Side::New, &new, &old),
            }))
        }
        _ => Err(Error::input("one is a state and the other a preview")
            .hint("To explain a preview: `stackmend check STATE --preview FILE`.")),
    }
}

fn read(context: Context<'_>, source: &StateSource) -> Result<Compared> {
    if source.stack().is_some() {
        return Ok(Compared::State(Box::new(
            Loaded::load(context, source)?.state,
        )));
    }
    let input = source.read()?;
    let not_a_state =
        match context.with_spinner("Reading", || Loaded::parse(context, source, input.clone())) {
            Ok(loaded) => {
                let state = loaded
                    .state
                    .with_passphrase_if(pulumi_passphrase()?.as_ref());
                context.note_secrets(&state);
                return Ok(Compared::State(Box::new(state)));
            }
            Err(error) => error,
        };
    match Preview::from_input(&input) {
        Ok(preview) => Ok(Compared::Preview(preview)),
        Err(error) if is_event_stream(&input.text) || is_text_display(&input.text) => {
            Err(error.at(source.name()))
        }
        Err(_) => Err(not_a_state),
    }
}

impl StateDiff {
    /// `recipes` may explain the differences.
    pub(super) fn of(
        old: &State,
        new: &State,
        recipes: &[Recipe],
        show_secrets: bool,
    ) -> Result<Self> {
        let comparison = compare(old, new)?;
        let mut diff = Self {
            changes: comparison
                .deployment
                .iter()
                .map(Change::of_deployment)
                .collect(),
            findings: Vec::from_iter(
                only_noise(&comparison, recipes)
                    .map(|it| Finding::untried(&it, &Wording::default())),
            ),
            not_comparable: comparison.uncertain,
            opener: Opener::of_either(&old.keys, &new.keys),
            reordered: comparison.reordered,
            ..Self::default()
        };
        let secrets = if show_secrets || comparison.deltas.is_empty() {
            Arc::default()
        } else {
            secret_texts(&[old, new])
        };
        for delta in &comparison.deltas {
            diff.counts.count(delta);
            diff.add(changes_of(delta, old, new, &secrets, show_secrets)?);
        }
        for gone in pending_only_in(old, new) {
            diff.add(vec![Change::field(
                &gone.resource,
                "pending_operations",
                Some(&gone.operation),
                None,
            )]);
        }
        for come in pending_only_in(new, old) {
            diff.add(vec![Change::field(
                &come.resource,
                "pending_operations",
                None,
                Some(&come.operation),
            )]);
        }
        for change in &mut diff.changes {
            change.recipe = "diff".to_owned();
            change.hide_id(&secrets);
        }
        Ok(diff)
    }

    /// Adds the changes of one resource. The two states' serials overlap, so it gets a new one.
    fn add(&mut self, changes: Vec<Change>) {
        let serial = Some(Serial(self.changes.len()));
        self.changes.extend(
            changes
                .into_iter()
                .map(|change| Change { serial, ..change }),
        );
    }

    pub fn warning(&self) -> Option<Warning> {
        (self.not_comparable > 0).then_some(Warning::SecretsNotComparable(
            self.not_comparable,
            self.opener,
        ))
    }
}

impl Counts {
    fn count(&mut self, delta: &Delta) {
        match delta {
            Delta::Added(_) => self.added += 1,
            Delta::Removed(_) => self.removed += 1,
            Delta::Changed { old, new, .. } if old.urn != new.urn => self.renamed += 1,
            Delta::Changed { .. } => self.changed += 1,
        }
    }
}

pub(super) fn changes_of(
    delta: &Delta,
    old_state: &State,
    new_state: &State,
    secrets: &Arc<SecretTexts>,
    reveal: bool,
) -> Result<Vec<Change>> {
    let (old, new, differences) = match delta {
        Delta::Added(resource) => return Ok(vec![Change::created(resource, 0)]),
        Delta::Removed(resource) => return Ok(vec![Change::deleted(resource, 0)]),
        Delta::Changed {
            old,
            new,
            differences,
        } => (old, new, differences),
    };
    let mut mask = Mask::new(old.is_provider() || new.is_provider(), reveal).beside(secrets);
    mask.learn(&old.open(&old_state.keys)?);
    mask.learn(&new.open(&new_state.keys)?);
    let change = |difference: &Difference| match difference.path.field() {
        Some("urn") => Change::renamed(old, &new.urn),
        _ => Change::masked(Some(old), difference, &mask, |_| false),
    };
    Ok(differences.iter().map(change).collect())
}

fn pending_only_in<'a>(state: &'a State, other: &State) -> Vec<&'a Pending> {
    let shared: HashSet<_> = other
        .pending
        .iter()
        .map(|it| (&it.operation, &it.resource.urn))
        .collect();
    state
        .pending
        .iter()
        .filter(|it| !shared.contains(&(&it.operation, &it.resource.urn)))
        .collect()
}

fn only_in(side: Side, own: &[Finding], others: &[Finding]) -> Vec<Finding> {
    let others: HashSet<_> = others.iter().map(likeness).collect();
    let wording = Wording {
        only_in: Some(side),
        ..Wording::default()
    };
    let worded = |finding: &Finding| {
        let tried = Tried {
            offers: finding.offers.clone(),
            ..Tried::not(finding.verdict())
        };
        Finding::of(finding.verdict(), tried, &wording)
    };
    own.iter()
        .filter(|it| !others.contains(&likeness(it)))
        .map(worded)
        .collect()
}

/// What two previews' findings share if they are about the same diff.
fn likeness(finding: &Finding) -> [Option<&str>; 5] {
    [
        finding.urn.as_deref().or(Some(&finding.message)),
        finding.path.as_deref(),
        finding.extra.op.as_deref(),
        finding.extra.old.as_deref().map(RawValue::get),
        finding.extra.new.as_deref().map(RawValue::get),
    ]
}

/// Two stacks, and not one before and after its renaming: they share few objects.
fn are_sibling_stacks(old: &State, new: &State) -> bool {
    let ids = |state: &State| -> HashSet<String> {
        state
            .resources
            .iter()
            .filter(|it| it.custom)
            .map(|it| it.id.clone())
            .collect()
    };
    if old
        .stack_and_project()
        .zip(new.stack_and_project())
        .is_none_or(|(old, new)| old == new)
    {
        return false;
    }
    let (old, new) = (ids(old), ids(new));
    old.intersection(&new).count() * 2 < old.len()
}

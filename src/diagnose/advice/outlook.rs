//! Judging a trial: whether it ended its findings, and what is wrong after it.

use std::collections::HashSet;

use crate::check::all::check_with;
use crate::check::codes;
use crate::check::severity::Severity;
use crate::check::verdict::{Instance, Verdict};
use crate::facts::Facts;
use crate::json::differences;
use crate::json::path::PropertyPath;
use crate::plan::engine::trial::Trial;
use crate::state::State;

/// What is still wrong after a trial.
pub struct Outlook {
    pub has_errors: bool,
    pub has_pending_create: bool,
}

impl Outlook {
    /// `None` if one of `findings` is still there, or if the write would be refused whatever else is done.
    pub fn of<'f>(
        trial: &Trial,
        verdicts: &[&Verdict],
        faults_before: impl FnOnce() -> &'f [Verdict],
    ) -> Option<Self> {
        let left = faults_of(&trial.after);
        let errors = || {
            left.iter()
                .filter(|verdict| verdict.severity == Severity::Error)
        };
        let still: HashSet<&Instance> =
            left.iter().flat_map(|verdict| &verdict.instances).collect();
        if trial.after.resources.is_empty()
            || verdicts
                .iter()
                .flat_map(|verdict| &verdict.instances)
                .any(|it| still.contains(it))
        {
            return None;
        }
        let has_errors = errors().next().is_some();
        if has_errors {
            let known: HashSet<&Instance> = faults_before()
                .iter()
                .flat_map(|verdict| &verdict.instances)
                .collect();
            if errors()
                .flat_map(|error| &error.instances)
                .any(|it| !known.contains(it))
            {
                return None;
            }
        }
        Some(Self {
            has_errors,
            has_pending_create: errors().any(|error| error.is(&codes::PENDING_CREATE)),
        })
    }
}

/// As the gate before a write sees them.
pub fn faults_of(state: &State) -> Vec<Verdict> {
    check_with(state, &state.keys.without_deriving())
}

/// The property of a recipe's symptom, if the recipe changes only other properties of that resource.
pub fn untouched_symptom(verdict: &Verdict, state: &State, trial: &Trial) -> Option<String> {
    let path = PropertyPath::parse(
        verdict
            .path
            .as_deref()
            .filter(|_| verdict.is(&codes::KNOWN_SYMPTOM))?,
    );
    let [before, after] = [state, &trial.after].map(|state| {
        let resource = state
            .resources
            .iter()
            .find(|it| verdict.urn.as_ref() == Some(&it.urn))?;
        resource.open(&state.keys.without_deriving()).ok()
    });
    let changes = differences(&before?, &after?);
    let is_other = |place: &PropertyPath| {
        let key = place
            .property()
            .and_then(|property| property.first()?.key());
        key.is_some_and(|key| Some(key) != path.field() && !Facts::is_bookkeeping(key))
    };
    (!changes.is_empty() && changes.iter().all(|change| is_other(&change.path)))
        .then(|| path.field().map(str::to_owned))?
}

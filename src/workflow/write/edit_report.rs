//! The report of an edit: its plan, its proofs, and its write.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::destination::Place;
use super::trial::Trial;
use crate::check::cure::Proof;
use crate::check::finding::{Finding, Tried};
use crate::command::ShellCommand;
use crate::diagnose::advice::{Advisor, Setting};
use crate::plan::Plan;
use crate::plan::engine::change::Change;
use crate::plan::engine::run::Run;
use crate::prose::Prose;
use crate::recipe::about::{About, Evidence};
use crate::recipe::registry::Registry;
use crate::runs::effect::Effect;
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::store::Receipt;
use crate::words::non_empty;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::inspect::source::setting;
use crate::workflow::report::{Body, Overview};
use crate::workflow::warning::Warning;
use crate::workflow::write::once::ledger::{OnceEntry, OnceStatus};

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct EditReport {
    #[serde(skip)]
    pub overview: Option<Overview>,
    #[serde(flatten)]
    pub plan: Option<PlanReport>,
    /// What to know before the write.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    /// How far the providers bear the edit out, if they were asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehearsal: Option<Effect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Effect>,
    /// The input's hash, for `--expect-sha256`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The command has flags that hold a later run to this dry run.
    #[serde(skip)]
    pub is_guardable: bool,
    /// The hash of the whole run, for `--expect-plan`.
    #[serde(rename = "plan", skip_serializing_if = "Option::is_none")]
    pub plan_hash: Option<String>,
    /// When Pulumi last wrote the state.
    #[serde(skip)]
    pub written_at: String,
    /// With `--once`, how the stack stands with each recipe.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub once: Vec<OnceEntry>,
    /// An earlier run did all that was asked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    #[serde(flatten)]
    #[schemars(with = "Option<ProgressKeys<'static>>")]
    pub progress: Progress,
}

/// How far an edit came.
#[derive(Clone, Default)]
pub enum Progress {
    #[default]
    NotLoaded,
    Loaded,
    /// The result passed the check, and may be written.
    Allowed,
    NothingToWrite,
    DryRun,
    /// It was imported and did harm, so this backup was imported again, or should be.
    RolledBack {
        backup: PathBuf,
    },
    Written(Box<Written>),
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct PlanReport {
    pub recipes: Vec<RunReport>,
    pub closed_secrets: usize,
    #[serde(skip)]
    pub opener: Opener,
    #[serde(skip)]
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub changed_resources: usize,
    /// The errors and warnings that the edit brings.
    #[serde(skip)]
    pub introduced: Vec<Finding>,
    /// Those from before that it leaves.
    #[serde(skip)]
    pub remaining: Vec<Finding>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RunReport {
    pub name: String,
    pub outcome: RunOutcome,
    pub risk: Option<String>,
    pub advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    pub notes: Vec<Prose>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub about: Arc<About>,
    #[serde(skip)]
    pub is_of_command: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RunOutcome {
    Changed,
    Unchanged,
    NoMatch,
}

/// A write that took place.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Written {
    #[serde(flatten)]
    pub record: WriteRecord,
    #[serde(skip)]
    pub place: Place,
    /// The file that was written, as it was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import: Option<ShellCommand>,
    /// The refresh that must follow the import.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh: Option<ShellCommand>,
    /// What was written, for people.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub way_back: ShellCommand,
}

/// What the store has of a write.
#[derive(Clone, Serialize, JsonSchema)]
pub struct WriteRecord {
    pub entry: u64,
    /// The input's backup.
    pub backup: Option<String>,
    #[serde(skip)]
    pub backups: Vec<PathBuf>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// A report that has an edit's in it.
pub trait HasEdit {
    fn edit(&mut self) -> &mut EditReport;
}

impl HasEdit for EditReport {
    fn edit(&mut self) -> &mut EditReport {
        self
    }
}

impl EditReport {
    pub fn loaded(&mut self, state: &State) {
        self.overview = Some(Overview::of(state));
        state
            .skeleton
            .get("manifest")
            .map_or("", |manifest| manifest.text("time"))
            .clone_into(&mut self.written_at);
        self.progress = Progress::Loaded;
    }

    /// `output` is where the result goes in place of its source, and `force` whether errors may remain in it.
    pub fn planned(
        &mut self,
        plan: &Plan,
        loaded: &Loaded,
        output: Option<&Path>,
        force: bool,
        is_real: bool,
    ) {
        let will_write = is_real && plan.verdict.allow(force).is_ok();
        let result = output.map_or_else(|| loaded.source.clone(), StateSource::of_path);
        self.plan = Some(PlanReport::of(plan, loaded, will_write.then_some(&result)));
    }

    pub fn written(&self) -> Option<&Written> {
        match &self.progress {
            Progress::Written(written) => Some(written),
            _ => None,
        }
    }

    pub fn mark_recorded(&mut self) {
        for entry in &mut self.once {
            if entry.status == OnceStatus::Pending {
                entry.status = OnceStatus::Recorded;
            }
        }
    }

    /// The names of the recipes that stand so.
    pub fn recipes_that_are(&self, status: OnceStatus) -> Vec<&str> {
        self.once
            .iter()
            .filter(|entry| entry.status == status)
            .map(|entry| entry.name.as_str())
            .collect()
    }
}

impl Body for EditReport {
    fn findings(&self) -> Vec<&Finding> {
        self.plan
            .iter()
            .flat_map(|plan| plan.introduced.iter().chain(&plan.remaining))
            .collect()
    }

    fn changes(&self) -> &[Change] {
        self.plan.as_ref().map_or(&[], |plan| &plan.changes)
    }

    fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::from_iter(self.plan.as_ref().and_then(PlanReport::warning));
        warnings.extend_from_slice(&self.warnings);
        let remarks = self.trial.iter().flat_map(|trial| &trial.remarks);
        let grave = remarks.filter(|it| it.code.is_warning());
        warnings.extend(
            grave.map(|it| Warning::OfProviders(format!("{}: {}", it.urn.label(), it.message))),
        );
        if let Some(write) = self.written() {
            warnings.extend_from_slice(&write.record.warnings);
        }
        warnings
    }
}

/// How far an edit came, in JSON.
#[derive(Default, Serialize, JsonSchema)]
struct ProgressKeys<'a> {
    written: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup: Option<Cow<'a, str>>,
    #[serde(flatten)]
    write: Option<&'a Written>,
}

impl Serialize for Progress {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let keys = match self {
            Self::NotLoaded => return serializer.serialize_none(),
            Self::Loaded | Self::Allowed | Self::NothingToWrite | Self::DryRun => {
                ProgressKeys::default()
            }
            Self::RolledBack { backup } => ProgressKeys {
                backup: Some(backup.to_string_lossy()),
                ..ProgressKeys::default()
            },
            Self::Written(write) => ProgressKeys {
                written: true,
                backup: None,
                write: Some(write),
            },
        };
        keys.serialize(serializer)
    }
}

impl PlanReport {
    /// Commands are offered for the state as `loaded` has it, unless the result is about to be `written` somewhere.
    pub fn of(plan: &Plan, loaded: &Loaded, written: Option<&StateSource>) -> Self {
        let source = written.unwrap_or(&loaded.source);
        let arguments = source.arguments();
        let setting = match written {
            Some(_) => Setting {
                needs_output: false,
                ..setting(source, &plan.after, &arguments)
            },
            None => setting(source, &loaded.state, &arguments),
        };
        let registry = Registry::bare();
        let advised = |findings: &[Finding]| {
            let verdicts: Vec<_> = findings.iter().map(Finding::verdict).collect();
            Advisor::of(setting, &registry).advise(&verdicts).findings
        };
        let remaining = advised(&plan.verdict.remaining);
        // What an edit would bring cannot be cured before it is there.
        let introduced = match written {
            Some(_) => advised(&plan.verdict.introduced),
            None => {
                let uncured =
                    |it: &Finding| Finding::of(it.verdict(), Tried::default(), &setting.wording());
                plan.verdict.introduced.iter().map(uncured).collect()
            }
        };

        Self {
            recipes: plan.runs.iter().map(RunReport::of).collect(),
            closed_secrets: plan.closed_secrets,
            opener: plan.after.keys.opener(),
            changes: plan.changes.clone(),
            changed_resources: plan.changed_resources(),
            introduced,
            remaining,
        }
    }

    pub fn warning(&self) -> Option<Warning> {
        (self.closed_secrets > 0)
            .then_some(Warning::ClosedSecrets(self.closed_secrets, self.opener))
    }
}

impl RunReport {
    pub fn of(run: &Run) -> Self {
        let outcome = if run.changed {
            RunOutcome::Changed
        } else if run.matched {
            RunOutcome::Unchanged
        } else {
            RunOutcome::NoMatch
        };
        Self {
            name: run.name.clone(),
            outcome,
            risk: non_empty(&run.about.risk).map(str::to_owned),
            advice: non_empty(&run.about.advice).map(str::to_owned),
            evidence: run.about.evidence,
            notes: run.notes.clone(),
            warnings: run.warnings.clone(),
            about: Arc::clone(&run.about),
            is_of_command: run.recipe.is_none(),
        }
    }
}

impl WriteRecord {
    pub fn of(receipt: Receipt) -> Self {
        let mut warnings: Vec<Warning> = receipt.mishap.map(Warning::Write).into_iter().collect();
        let mut backups = Vec::new();
        for backup in receipt.backups {
            if backup.plaintext {
                warnings.push(Warning::PlaintextBackup(backup.path.clone()));
            }
            backups.push(backup.path);
        }
        Self {
            entry: receipt.id,
            backup: backups.first().map(|path| path.display().to_string()),
            backups,
            warnings,
        }
    }
}

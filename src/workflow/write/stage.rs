//! Between a plan and its write: the check, the destination and the warnings.

use std::path::Path;

use super::destination::Destination;
use super::edit_report::{EditReport, Progress};
use crate::check::gate::owners::{newcomers, owners_elsewhere};
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::facts::compare::{Delta, compare};
use crate::plan::Plan;
use crate::prose::prose;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::checkpoint::refuse_misfit;
use crate::state::read::input::Input;
use crate::store::EditCommand;
use crate::store::EditDetails;
use crate::store::Intent;
use crate::store::OtherHalf;
use crate::store::Receipt;
use crate::store::Store;
use crate::store::TagChange;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::other_stacks::other_stacks;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::warning::Loss;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Place;
use crate::workflow::write::destination::import_command;
use crate::workflow::write::edit_report::WriteRecord;
use crate::workflow::write::edit_report::Written;
use crate::workflow::write::once::recording::Recording;
use crate::workflow::write::rewind::Rewind;

/// What is to be written for one state.
pub enum Write {
    Edit(Box<Staged>),
    Rewind(Box<Rewind>),
    /// The state needs no change, and its records do.
    Records(Box<Recording>),
}

/// An edit that passed every check which needs no write.
pub struct Staged {
    pub loaded: Loaded,
    pub plan: Plan,
    pub destination: Destination,
    /// What it says of itself in the journal, but for its tags.
    pub intent: Intent,
    /// The records that go with the import.
    pub recording: Option<Recording>,
}

#[derive(Clone, Copy, Default)]
pub struct StageOptions<'a> {
    pub command: EditCommand,
    pub dry_run: bool,
    /// Where to write in place of the source.
    pub output: Option<&'a Path>,
    /// Errors from before the edit may remain.
    pub force: bool,
}

impl Write {
    /// The same, with the other end of its move for the journal.
    pub fn with_other_half(mut self, half: OtherHalf) -> Self {
        match &mut self {
            Self::Edit(staged) => staged.intent.about.other_half = Some(half),
            Self::Rewind(rewind) => rewind.intent.about.other_half = Some(half),
            Self::Records(_) => {}
        }
        self
    }

    pub fn is_live(&self) -> bool {
        match self {
            Self::Edit(staged) => staged.is_import(),
            Self::Rewind(_) => false,
            Self::Records(_) => true,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Edit(staged) => staged.name(),
            Self::Rewind(rewind) => rewind.given.display().to_string(),
            Self::Records(recording) => format!("stack {}", recording.stack_name()),
        }
    }
}

impl From<Staged> for Write {
    fn from(staged: Staged) -> Self {
        Self::Edit(Box::new(staged))
    }
}

/// [`stage`], unless there is nothing to write.
pub fn stage_if_needed(
    context: Context<'_>,
    loaded: Loaded,
    plan: Plan,
    options: StageOptions<'_>,
    report: &mut EditReport,
) -> Result<Option<Staged>> {
    let input = loaded.state.input.clone();
    let is_copied = options.output.is_some() || loaded.source.is_stdin();
    let mut staged = None;
    if !plan.changes.is_empty() || is_copied {
        staged = Some(stage(context, loaded, plan, options, report)?);
    } else {
        // A stack that was never deployed, and stays so, is no failure.
        if !plan.after.resources.is_empty() {
            plan.verdict.allow(options.force)?;
        }
        report.progress = Progress::NothingToWrite;
    }
    if options.dry_run {
        report.sha256 = Some(input.sha256().to_owned());
    }
    Ok(staged)
}

/// Dry runs and real runs both come through here, so they refuse and warn alike.
pub fn stage(
    context: Context<'_>,
    loaded: Loaded,
    plan: Plan,
    options: StageOptions<'_>,
    report: &mut EditReport,
) -> Result<Staged> {
    context.note_new_secrets(&loaded.state, &plan.after);
    plan.verdict.allow(options.force)?;
    report.progress = Progress::Allowed;
    let destination = Destination::new(context, &loaded, options.output)?;
    let staged = Staged {
        intent: intent(options.command, &plan),
        loaded,
        plan,
        destination,
        recording: None,
    };
    if staged.is_import() && staged.plan.after.is_redacted() {
        return Err(Error::refused(
            "the result is a redacted copy, whose names and values are made up",
        )
        .hint("--force does not allow this. Run the same edit on the real state."));
    }
    refuse_misfit(&staged.loaded.state, &staged.plan.after)?;
    staged.refuse_other_stack()?;
    // A move takes away one owner for each that it adds.
    if !matches!(options.command, EditCommand::MoveIn | EditCommand::MoveOut) {
        // `adopt` has weighed each doubt already, against the user's own ids.
        let overrules = options.force || options.command == EditCommand::Adopt;
        report.warnings.extend(refuse_owners_elsewhere(
            context,
            &staged.loaded,
            &staged.plan.after,
            overrules,
        )?);
    }
    report.warnings.extend(staged.warnings());
    Ok(staged)
}

/// Refuses an entry whose object another stack owns; and one whose object it may own, unless that doubt is overruled.
pub fn refuse_owners_elsewhere(
    context: Context<'_>,
    loaded: &Loaded,
    after: &State,
    overrules_doubt: bool,
) -> Result<Vec<Warning>> {
    let newcomers = newcomers(&loaded.state, after);
    if newcomers.is_empty() {
        return Ok(Vec::new());
    }
    let others = other_stacks(context, loaded);
    let mut warnings: Vec<Warning> = others
        .unread
        .iter()
        .cloned()
        .map(Warning::OtherStacksUnread)
        .collect();
    let owners = owners_elsewhere(after, &newcomers, others);
    match (owners.certain, owners.doubtful) {
        (Some(error), _) => return Err(error),
        (_, Some(doubt)) if !overrules_doubt => return Err(doubt),
        (_, doubt) => {
            warnings.extend(doubt.map(|it| Warning::OverruledDoubt(it.message().to_owned())))
        }
    }
    Ok(warnings)
}

impl Staged {
    /// The source's name; for a live stack with its project, since two projects may each have a `dev`.
    pub fn name(&self) -> String {
        match (&self.loaded.source, self.plan.after.stack_and_project()) {
            (StateSource::Stack(_), Some((stack, project))) => format!("stack {project}/{stack}"),
            (source, _) => source.name(),
        }
    }

    pub fn is_import(&self) -> bool {
        matches!(self.destination, Destination::Stack(..))
    }

    pub fn live(&self) -> Option<(&Stack, &Store)> {
        match &self.destination {
            Destination::Stack(stack, store) => Some((stack, store)),
            Destination::File(_) | Destination::Pipe(_) => None,
        }
    }

    pub fn is_adoption(&self) -> bool {
        !self.plan.to_refresh.is_empty()
    }

    pub(super) fn intent(&self) -> Intent {
        self.intent.clone().with_tags(self.tag_changes().to_vec())
    }

    pub(super) fn written(&self, context: Context<'_>, mut receipt: Receipt) -> Progress {
        let place = self.destination.place();
        let file = match &place {
            Place::File(file) => Some(file),
            Place::Pipe | Place::Stack => None,
        };
        // What stands for a lost stack is no backup: its import would empty the stack.
        if self.loaded.source.loss().is_some() {
            receipt.backups.clear();
        }
        Progress::Written(Box::new(Written {
            record: WriteRecord::of(receipt),
            output: file.map(|file| file.display().to_string()),
            import: file
                .filter(|_| !self.plan.after.is_redacted() && !self.loaded.state.keeps_checkpoint())
                .map(|file| import_command(Some(file), &self.plan.after)),
            refresh: file.and_then(|_| refresh_command(&self.plan)),
            name: self.name(),
            way_back: self.destination.way_back(context, &self.loaded),
            place,
        }))
    }

    pub fn tag_changes(&self) -> &[TagChange] {
        self.recording
            .as_ref()
            .map_or(&[], |recording| &recording.changes)
    }

    /// A live stack's name is the backend's to change. With other URNs alone, Pulumi would no longer find or accept it.
    fn refuse_other_stack(&self) -> Result<()> {
        let Destination::Stack(live, _) = &self.destination else {
            return Ok(());
        };
        let before = self.loaded.state.stack_and_project();
        let Some((stack, project)) = self
            .plan
            .after
            .stack_and_project()
            .filter(|after| Some(*after) != before)
        else {
            return Ok(());
        };
        let identity = live.identity()?;
        if identity.stack() == stack && identity.project().is_none_or(|own| own == project) {
            return Ok(());
        }
        let organisation = identity
            .full_name
            .rsplit('/')
            .nth(2)
            .unwrap_or("organization");
        let rename = ShellCommand::new("pulumi")
            .args(["stack", "rename"])
            .arg(format!("{organisation}/{project}/{stack}"))
            .flag("--stack", &live.name);
        let message = format!(
            "the result is for `{project}/{stack}`, and the live stack is `{}`",
            identity.full_name
        );
        Err(Error::refused(message).hint(prose!(
            "{} renames the stack together with its URNs. To copy it instead, write the \
             result to a file with -o.",
            rename
        )))
    }

    fn warnings(&self) -> Vec<Warning> {
        let before = &self.loaded.state;
        let after = &self.plan.after;
        let mut warnings = Vec::from_iter(self.loaded.older_cli());
        if after.is_redacted() {
            warnings.push(Warning::RedactedResult);
        }
        if self.plan.hides_open_value {
            warnings.push(Warning::LeakedValueRemains);
        }
        if self.is_import() {
            warnings.extend(import_warning(before));
            warnings.extend(
                self.live()
                    .into_iter()
                    .flat_map(|(stack, store)| of_loss(stack, store)),
            );
            if !self.plan.to_refresh.is_empty() {
                warnings.push(Warning::WillRefresh(self.plan.to_refresh.clone()));
            }
            return warnings;
        }
        let other_file = match &self.destination {
            Destination::File(file) if !file.in_place => Some(file),
            _ => None,
        };
        if after.has_plaintext_secrets() {
            if !before.has_plaintext_secrets() {
                warnings.push(Warning::NewPlaintextSecret);
            } else if let Some(file) = other_file {
                warnings.push(Warning::PlaintextOutput(file.given.clone()));
            }
        }
        if let Some(file) = other_file
            && let Some(replaced) = &file.replaced
        {
            warnings.extend(
                loss(replaced, after).map(|loss| Warning::ReplacesFile(file.given.clone(), loss)),
            );
        }
        warnings
    }
}

fn of_loss(stack: &Stack, store: &Store) -> Vec<Warning> {
    let Some(loss) = stack.loss() else {
        return Vec::new();
    };
    let config = stack
        .project()
        .and_then(|it| it.config_file(stack.short_name()));
    let is_gone = loss.damaged.is_none();
    let warnings = [
        loss.at_risk()
            .next()
            .map(|_| Warning::Rescues(store.rescue_folder())),
        is_gone.then_some(Warning::MakesStackAgain),
        (is_gone && config.is_none()).then_some(Warning::ConfigurationIsGone),
    ];
    warnings.into_iter().flatten().collect()
}

/// What an import over `replaced` would end for good.
pub fn import_warning(replaced: &State) -> Option<Warning> {
    match replaced.pending.len() {
        0 => None,
        operations => Some(Warning::EndsPendingOperations(operations)),
    }
}

/// What a file loses when `result` is written over it.
fn loss(replaced: &Input, result: &State) -> Option<Loss> {
    if replaced.bytes().is_empty() {
        return None;
    }
    let old =
        State::of_file(replaced).map(|old| old.with_passphrase_if(result.keys.passphrase.as_ref()));
    let Some(Ok(comparison)) = old.map(|old| compare(&old, result)) else {
        return Some(Loss::Everything);
    };
    let mut gone = Vec::new();
    let mut changed = Vec::new();
    for delta in comparison.deltas {
        match delta {
            Delta::Removed(old) => gone.push(old.urn.clone()),
            Delta::Changed { old, .. } => changed.push(old.urn.clone()),
            Delta::Added(_) => {}
        }
    }
    if gone.is_empty() && changed.is_empty() {
        return (!comparison.deployment.is_empty()).then_some(Loss::Settings);
    }
    Some(Loss::Resources { gone, changed })
}

fn intent(command: EditCommand, plan: &Plan) -> Intent {
    let mut recipes = Vec::new();
    for run in plan
        .runs
        .iter()
        .filter(|run| run.changed && run.recipe.is_some())
    {
        recipes.push(if run.about.inline {
            format!("{} ({})", run.name, run.about.summary)
        } else {
            run.name.clone()
        });
    }
    recipes.dedup();
    Intent {
        command,
        recipes,
        restores: None,
        hides_open_value: plan.hides_open_value,
        about: EditDetails::of(&plan.changes),
    }
}

fn refresh_command(plan: &Plan) -> Option<ShellCommand> {
    let (stack, _) = plan
        .after
        .stack_and_project()
        .filter(|_| !plan.to_refresh.is_empty())?;
    let targets = plan
        .to_refresh
        .iter()
        .flat_map(|urn| ["--target", urn.as_str()]);
    Some(
        ShellCommand::new("pulumi")
            .arg("refresh")
            .flag("--stack", stack)
            .args(targets),
    )
}

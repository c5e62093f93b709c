//! Bringing objects that exist into the state, level by level.

use std::path::Path;

use serde::Serialize;

use crate::adoption::given::{GivenIds, NO_OBJECT};
use crate::adoption::program::former_creates;
use crate::adoption::program::pending_creates;
use crate::adoption::result::{AdoptionOutcome, AdoptionResult};
use crate::adoption::tally::AdoptionTally;
use crate::adoption::wanted::{Wanted, WantedKind};
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::plan::Plan;
use crate::pulumi::Stack;
use crate::pulumi::full_preview::PlanSecrets;
use crate::pulumi::rehearsal::Rehearsal;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::urn::Urn;
use crate::words::{at_most, count};
use crate::workflow::context::Context;
use crate::workflow::inspect::evidence::read_preview;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::object_finder::ObjectFinder;
use crate::workflow::inspect::other_stacks::other_stacks;
use crate::workflow::inspect::plugins::{refuse_redacted, site};
use crate::workflow::inspect::program::{ProgramSource, plan_secrets, preview_in_full};
use crate::workflow::inspect::traces::dropped_creates;
use crate::workflow::inspect::traces::{earlier_entries, last_errors};
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Destination;

pub struct AdoptRequest<'a> {
    pub program: ProgramSource<'a>,
    /// Each is `NAME=ID`.
    pub given: &'a [String],
    pub project_folders: &'a [&'a Path],
    pub output: Option<&'a Path>,
}

/// What `adopt` has to say besides its edit.
#[derive(Default, Serialize)]
pub struct AdoptReport {
    #[serde(rename = "adoption")]
    pub results: Vec<AdoptionResult>,
    /// What a preview of the result shows, if one was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_up: Option<Vec<NextStep>>,
    #[serde(skip)]
    pub cautions: Vec<Warning>,
    /// The search has come to its end.
    #[serde(skip)]
    pub is_complete: bool,
}

#[derive(Serialize)]
pub struct NextStep {
    pub op: StepOp,
    pub urn: Urn,
    pub keys: Vec<String>,
}

/// One adoption, from its first level to its last.
struct AdoptionRun<'a> {
    context: Context<'a>,
    tally: AdoptionTally,
    party: ObjectFinder<'a>,
    given: GivenIds<'a>,
    secrets: PlanSecrets,
}

impl AdoptRequest<'_> {
    pub fn plan(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        report: &mut AdoptReport,
    ) -> Result<Plan> {
        // Refuses now what would otherwise be refused after the work.
        Destination::new(context, loaded, self.output)?;
        refuse_redacted(&loaded.state)?;
        let given = GivenIds::new(self.given)?;
        let state = if self.output.is_none() {
            loaded.opened(context)?
        } else {
            loaded.state.clone()
        };

        let mut pending = pending_creates(&state)?;
        if matches!(self.program, ProgramSource::Nowhere) {
            pending.extend(former_creates(&state, &dropped_creates(context, loaded)?)?);
        }
        let mut run = AdoptionRun {
            context,
            secrets: plan_secrets(
                context,
                &state,
                self.output.is_none()
                    && loaded.source.stack().is_some()
                    && matches!(self.program, ProgramSource::Run),
            ),
            party: ObjectFinder::new(
                context,
                site(context, loaded, self.project_folders),
                state.clone(),
            )?,
            tally: AdoptionTally::new(state, pending),
            given,
        };
        let first = self.first_preview(&run, loaded, report)?;
        if let Some(preview) = &first {
            run.tally.take(preview);
        }
        run.gather_evidence(loaded, report)?;
        run.level()?;
        report.results.clone_from(&run.tally.results);
        refuse_unsettled(report)?;
        let last = match (self.program, loaded.source.stack()) {
            (ProgramSource::Run, Some(stack)) => run.further_levels(stack, report)?,
            _ => None,
        };
        report.results.clone_from(&run.tally.results);
        if let Some(preview) = last.as_ref().or(first.as_ref()) {
            tell_what_follows_generated(&mut report.results, preview);
        }
        report.next_up = last
            .filter(|it| it.errors.is_empty())
            .as_ref()
            .map(next_steps);
        run.given.refuse_unmet()?;
        run.tally.unvouched.refuse_other_account()?;
        refuse_failed_maps(report, &run.tally)?;
        refuse_replacements(report)?;
        report.is_complete = true;
        run.tally.plan()
    }

    fn first_preview(
        &self,
        run: &AdoptionRun<'_>,
        loaded: &Loaded,
        report: &mut AdoptReport,
    ) -> Result<Option<Preview>> {
        let preview = match (self.program, loaded.source.stack()) {
            (ProgramSource::Nowhere, _) => return Ok(None),
            (ProgramSource::Saved(path), _) => read_preview(path)?,
            (ProgramSource::Run, Some(stack)) => run.preview("Running `pulumi preview`", stack)?,
            (ProgramSource::Run, None) => {
                return Err(Error::input("--run-preview needs a live stack")
                    .hint("Use `--stack NAME`; or run `pulumi preview --json > preview.json`, and pass `--preview preview.json`."));
            }
        };
        preview.must_be_of(&loaded.state)?;
        if preview.has_refresh() {
            return Err(Error::refused(
                "the preview has a refresh in it, so it is not of this state",
            )
            .hint("Preview without `--refresh`."));
        }
        if preview.is_void() {
            return Err(
                Error::refused("the preview failed before it showed any change")
                    .with_details(at_most(5, preview.errors.clone()))
                    .hint("`stackmend check STATE --run-preview` explains its errors."),
            );
        }
        report
            .cautions
            .extend(failure("The preview failed", &preview));
        Ok(Some(preview))
    }
}

impl AdoptionRun<'_> {
    fn preview(&self, what: &str, stack: &Stack) -> Result<Preview> {
        preview_in_full(self.context, what, stack, self.secrets, &self.tally.state)
    }

    fn gather_evidence(&mut self, loaded: &Loaded, report: &mut AdoptReport) -> Result<()> {
        self.tally.evidence.arguments = loaded.source.arguments();
        let wanted = self.tally.open().to_vec();
        if wanted.iter().any(|it| it.kind() == WantedKind::Object) {
            self.tally.evidence.earlier = earlier_entries(self.context, loaded, &wanted)?;
            self.tally.evidence.errors = last_errors(self.context, loaded);
            let others = other_stacks(self.context, loaded);
            self.tally.evidence.neighbours.clone_from(&others.states);
            if loaded.source.stack().is_none() {
                let caution = "With a file, the project's other stacks are not asked whether they own these objects.";
                report
                    .cautions
                    .push(Warning::OtherStacksUnread(caution.to_owned()));
            }
        }
        Ok(())
    }

    fn level(&mut self) -> Result<()> {
        let wanted = self.tally.open().to_vec();
        self.given
            .meet(&wanted, &mut self.tally.evidence.given_ids)?;
        self.context
            .note_secrets(&with_all(&self.tally.state, &wanted)?);
        loop {
            let queries = self.tally.next_queries()?;
            if queries.is_empty() {
                return Ok(());
            }
            let answers = self.party.ask(&self.tally.state, &queries)?;
            self.tally.record(answers)?;
        }
    }

    /// With what has arrived, a preview knows more inputs. Returns the last one, after which nothing more was found.
    fn further_levels(
        &mut self,
        stack: &Stack,
        report: &mut AdoptReport,
    ) -> Result<Option<Preview>> {
        const REHEARSING: &str = "Previewing the next level in a throwaway backend";
        if !self.tally.has_news {
            return Ok(None);
        }
        let rehearsal = match self
            .context
            .with_spinner(REHEARSING, || Rehearsal::start(stack, &self.tally.state))
        {
            Ok(rehearsal) => rehearsal,
            Err(error) => {
                check_interrupted()?;
                report.cautions.push(Warning::OfAdoption(format!(
                    "One run adopts one level, since {}.",
                    error.message()
                )));
                return Ok(None);
            }
        };
        loop {
            let plan = self.tally.plan()?;
            self.context
                .with_spinner(REHEARSING, || rehearsal.import(&plan.after))?;
            let preview = self.preview(REHEARSING, &rehearsal.stack)?;
            if !preview.is_void() {
                self.tally.take(&preview);
                self.level()?;
            }
            if preview.is_void() || !self.tally.has_news {
                report
                    .cautions
                    .extend(failure("With these entries, the preview fails", &preview));
                return Ok(Some(preview));
            }
        }
    }
}

/// A provider may repeat an input of a resource that never arrives, so the mask must know them all.
fn with_all(state: &State, wanted: &[Wanted]) -> Result<State> {
    let mut all = state.clone();
    for resource in wanted {
        all.push(resource.tree.clone())?;
    }
    Ok(all)
}

fn failure(lead: &str, preview: &Preview) -> Option<Warning> {
    let error = preview.errors.first()?;
    Some(Warning::OfAdoption(format!(
        "{lead}, so the program may declare more than was seen: {error}"
    )))
}

fn next_steps(preview: &Preview) -> Vec<NextStep> {
    let steps = preview
        .changes()
        .filter(|step| !step.urn.is_default_provider());
    steps
        .map(|step| {
            let mut keys: Vec<String> = step
                .diffs
                .iter()
                .filter_map(|diff| diff.path.field())
                .map(str::to_owned)
                .collect();
            keys.dedup();
            NextStep {
                op: step.op.clone(),
                urn: step.urn.clone(),
                keys,
            }
        })
        .collect()
}

fn tell_what_follows_generated(results: &mut [AdoptionResult], preview: &Preview) {
    let declared: Vec<Wanted> = preview
        .steps
        .iter()
        .map(|step| Wanted::new(&step.new, None))
        .collect();
    for result in results
        .iter_mut()
        .filter(|it| it.outcome == AdoptionOutcome::Generated)
    {
        let mut uses = Vec::new();
        for user in &declared {
            let links = user
                .links()
                .into_iter()
                .filter(|it| it.link == Link::PropertyDependency && it.urn == result.urn);
            uses.extend(links.filter_map(|it| {
                Some(format!(
                    "`{}` of {}",
                    it.path.get(1)?.key()?,
                    user.urn.name()
                ))
            }));
        }
        uses.dedup();
        if !uses.is_empty() {
            result.message =
                format!("The new value goes into {}.", at_most(8, uses).join(", ")).into();
        }
    }
}

fn refuse_unsettled(report: &AdoptReport) -> Result<()> {
    let unsettled = report
        .results
        .iter()
        .filter(|it| it.was_pending && !it.is_settled())
        .count();
    if unsettled == 0 {
        return Ok(());
    }
    Err(Error::refused(format!("{} could not be settled, and an import would drop the only record", count(unsettled, "pending create")))
        .hint(format!("Look in the cloud, and add `--map NAME=ID` for each; or `--map NAME={NO_OBJECT}` if it is not there.")))
}

fn refuse_failed_maps(report: &AdoptReport, tally: &AdoptionTally) -> Result<()> {
    let has_failed = |it: &&AdoptionResult| {
        tally.evidence.given_ids.contains_key(&it.urn)
            && !it.is_settled()
            && it.outcome != AdoptionOutcome::NextLevel
    };
    match report.results.iter().find(has_failed) {
        Some(result) => Err(Error::refused(format!(
            "the object that --map gives {} cannot be adopted",
            result.urn.label()
        ))
        .with_details([result.message.to_string()])
        .hint("Correct that --map, or leave it out.")),
        None => Ok(()),
    }
}

/// The provider saw no replacement, and the engine has the last word.
fn refuse_replacements(report: &AdoptReport) -> Result<()> {
    let is_adopted = |urn: &Urn| {
        report
            .results
            .iter()
            .any(|it| it.urn == *urn && it.outcome == AdoptionOutcome::Adopted)
    };
    let steps = report.next_up.iter().flatten();
    match steps.filter(|step| matches!(step.op, StepOp::Replace | StepOp::Delete)).find(|step| is_adopted(&step.urn)) {
        Some(step) => Err(Error::refused(format!("once it is adopted, `up` would {} {}", step.op.name(), step.urn.label()))
            .hint(format!("Make the program describe the object that is there; or leave it out with `--map NAME={NO_OBJECT}`."))),
        None => Ok(()),
    }
}

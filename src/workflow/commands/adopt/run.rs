//! One adoption, from its first level to its last; and again, whenever a generated value has come to light.

use std::path::Path;

use super::report::{AdoptReport, next_steps, tell_what_follows_generated};
use crate::adoption::given::{GivenIds, NO_OBJECT};
use crate::adoption::holders::LostValues;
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
use crate::state::urn::Urn;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::object_finder::ObjectFinder;
use crate::workflow::inspect::other_stacks::other_stacks;
use crate::workflow::inspect::plugins::site;
use crate::workflow::inspect::program::{plan_secrets, preview_in_full};
use crate::workflow::inspect::traces::{earlier_entries, last_errors};
use crate::workflow::warning::Warning;

const REHEARSING: &str = "Previewing the next level in a throwaway backend";

pub struct AdoptionRun<'a> {
    context: Context<'a>,
    loaded: &'a Loaded,
    /// The stack whose program may be run.
    stack: Option<&'a Stack>,
    tally: AdoptionTally,
    finder: ObjectFinder<'a>,
    pub given: GivenIds<'a>,
    secrets: PlanSecrets,
}

impl<'a> AdoptionRun<'a> {
    pub fn new(
        context: Context<'a>,
        loaded: &'a Loaded,
        tally: AdoptionTally,
        stack: Option<&'a Stack>,
        project_folders: &[&Path],
        may_reveal: bool,
    ) -> Result<Self> {
        Ok(Self {
            secrets: plan_secrets(context, &tally.state, may_reveal && stack.is_some()),
            finder: ObjectFinder::new(
                context,
                site(context, loaded, project_folders),
                tally.state.clone(),
            )?,
            given: GivenIds::new(&[])?,
            context,
            loaded,
            stack,
            tally,
        })
    }

    pub fn preview(&self, what: &str, stack: &Stack) -> Result<Preview> {
        preview_in_full(self.context, what, stack, self.secrets, &self.tally.state)
    }

    /// `first` is a preview of the state as it is stored.
    pub fn plan(mut self, first: Option<&Preview>, report: &mut AdoptReport) -> Result<Plan> {
        self.start(first);
        self.gather_evidence(report)?;
        let (mut values, cautions) = (LostValues::default(), report.cautions.len());
        let last = loop {
            self.level()?;
            report.results.clone_from(&self.tally.results);
            refuse_unsettled(report)?;
            let last = self.further_levels(report)?;
            if !last
                .as_ref()
                .or(first)
                .is_some_and(|newest| values.revise(&self.tally, newest, last.is_some()))
            {
                break last;
            }
            let chosen = values.chosen();
            self.context.note_read_secrets(
                chosen.values().map(|it| it.text.clone()).collect(),
                &self.tally.state,
            );
            report.cautions.truncate(cautions);
            self.tally.start_over(chosen);
            self.start(first);
        };
        report.results.clone_from(&self.tally.results);
        if let Some(newest) = last.as_ref().or(first) {
            let mut sentences = values.sentences(&self.tally, newest, last.is_some());
            for result in report
                .results
                .iter_mut()
                .filter(|it| it.outcome == AdoptionOutcome::Adopted)
            {
                if let Some(sentence) = sentences.remove(&result.urn) {
                    result.message = sentence.into();
                }
            }
            tell_what_follows_generated(report, newest);
        }
        report.next_up = last
            .filter(|it| it.errors.is_empty())
            .as_ref()
            .map(next_steps);
        self.given.refuse_unmet()?;
        self.tally.unvouched.refuse_other_account()?;
        refuse_failed_maps(report, &self.tally)?;
        refuse_replacements(report)?;
        report.is_complete = true;
        self.tally.plan()
    }

    fn start(&mut self, first: Option<&Preview>) {
        if let Some(preview) = first {
            self.tally.take(preview);
        }
        // That preview knew nothing of what a refactor has paired.
        self.tally.has_news = self
            .tally
            .conversion
            .as_ref()
            .is_some_and(|it| !it.recipes.is_empty());
    }

    fn gather_evidence(&mut self, report: &mut AdoptReport) -> Result<()> {
        let loaded = self.loaded;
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
            let answers = self.finder.ask(&self.tally.state, &queries)?;
            self.tally.record(answers)?;
        }
    }

    /// With what has arrived, a preview knows more inputs. Returns the last one, after which nothing more was found.
    fn further_levels(&mut self, report: &mut AdoptReport) -> Result<Option<Preview>> {
        let Some(stack) = self.stack.filter(|_| self.tally.has_news) else {
            return Ok(None);
        };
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

pub(super) fn failure(lead: &str, preview: &Preview) -> Option<Warning> {
    let error = preview.errors.first()?;
    Some(Warning::OfAdoption(format!(
        "{lead}, so the program may declare more than was seen: {error}"
    )))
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

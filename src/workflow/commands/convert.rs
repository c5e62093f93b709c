//! The part of a refactor that changes types and providers: each old entry goes, and its object is adopted under the new one.

use std::path::Path;

use super::adopt::AdoptReport;
use super::adopt::run::AdoptionRun;
use super::refactor::recipes;
use crate::adoption::conversion::Conversion;
use crate::adoption::program::creates;
use crate::adoption::result::AdoptionOutcome;
use crate::adoption::tally::AdoptionTally;
use crate::adoption::wanted::{Wanted, WantedKind};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::pairing::Mapping;
use crate::plan::{Options, Plan, plan};
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;

pub struct ConvertRequest<'a> {
    pub preview: &'a Preview,
    /// The program may be run again, for what a plain preview hides or does not know yet.
    pub may_run: bool,
    pub project_folders: &'a [&'a Path],
    pub output: Option<&'a Path>,
}

/// The conversion, and the state that it starts from: `before`, with the mapping's own edits.
fn conversion_of(before: State, mapping: &Mapping) -> Result<(Conversion, State)> {
    let recipes = recipes(mapping)?;
    let mapped = plan(&before, &recipes, &Options::default())?.after;
    let pairs = mapping.conversions.clone();
    let leaving = mapping.deletes.iter().cloned().collect();
    Ok((
        Conversion {
            before,
            recipes,
            pairs,
            leaving,
        },
        mapped,
    ))
}

impl ConvertRequest<'_> {
    /// The new resources that may be objects which the state has.
    fn candidates(&self, conversion: &Conversion, mapped: &State) -> Vec<Urn> {
        let wanted = conversion.wanted(self.preview, mapped, &[].into());
        wanted
            .into_iter()
            .filter(|it| it.kind() == WantedKind::Object)
            .map(|it| it.urn)
            .collect()
    }

    /// From files alone, nothing is converted.
    pub fn ask_for_providers(&self, loaded: &Loaded, mapping: &mut Mapping) -> Result<()> {
        if let Some((old, new)) = mapping.conversions.first() {
            return Err(Error::refused(format!(
                "{} and {} are of two providers, and one cannot read the other's entry",
                old.label(),
                new.label()
            ))
            .hint(
                "To keep the object, run no `up`, and add `--ask`: the new provider then reads it.",
            ));
        }
        if mapping.creates.is_empty()
            && !self
                .preview
                .steps
                .iter()
                .any(|it| it.old.has_flag("external"))
        {
            return Ok(());
        }
        let (conversion, mapped) = conversion_of(loaded.state.clone(), mapping)?;
        let candidates = self.candidates(&conversion, &mapped);
        if !candidates.is_empty() {
            mapping.cautions.push(format!(
                "These may be objects that the state has under another type, or as part of another entry: {}. \
                 Run no `up` before you have tried `--ask`, which has their provider look.",
                at_most(8, candidates.iter().map(Urn::label)).join(", ")
            ));
        }
        Ok(())
    }

    /// The whole refactor's plan; `None` if there is nothing to convert.
    pub fn plan(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        mapping: &mut Mapping,
        report: &mut AdoptReport,
    ) -> Result<Option<Plan>> {
        let before = if self.output.is_none() {
            loaded.opened(context)?
        } else {
            loaded.state.clone()
        };
        let (conversion, mapped) = conversion_of(before, mapping)?;
        if mapping.conversions.is_empty() && self.candidates(&conversion, &mapped).is_empty() {
            return Ok(None);
        }
        let mut tally = AdoptionTally::new(mapped, Vec::new());
        tally.conversion = Some(conversion);
        let stack = loaded.source.stack().filter(|_| self.may_run);
        let run = AdoptionRun::new(
            context,
            loaded,
            tally,
            stack,
            self.project_folders,
            self.output.is_none(),
        )?;
        let in_full = stack
            .map(|stack| run.preview("Running `pulumi preview`", stack))
            .transpose()?;
        let plan = run.plan(
            Some(
                in_full
                    .as_ref()
                    .filter(|it| !it.is_void())
                    .unwrap_or(self.preview),
            ),
            report,
        )?;
        refuse_unconverted(mapping, report)?;
        mapping.cautions.extend(undoings(self.preview, report));
        let has = |urn: &Urn| plan.after.resources.iter().any(|it| it.urn == *urn);
        mapping.creates.retain(|urn| !has(urn));
        mapping.deletes.retain(has);
        Ok(Some(plan))
    }
}

fn refuse_unconverted(mapping: &Mapping, report: &AdoptReport) -> Result<()> {
    for (old, new) in &mapping.conversions {
        let result = report.results.iter().find(|it| it.urn == *new);
        if result.is_some_and(|it| it.replaces.as_ref() == Some(old)) {
            continue;
        }
        let why = match result {
            Some(it) if it.outcome == AdoptionOutcome::Absent => {
                "Its provider finds no such object.".to_owned()
            }
            Some(it) if it.outcome == AdoptionOutcome::NextLevel => {
                "Its inputs are known only once the others are converted.".to_owned()
            }
            Some(it) => it.message.to_string(),
            None => "The preview does not create it.".to_owned(),
        };
        return Err(Error::refused(format!("the object of {} was not found as {}", old.label(), new.label()))
            .with_details([why])
            .hint("Run no `up`. Make the program describe the object that is there; or forget the old entry, and give `stackmend adopt STATE` the id with `--map`."));
    }
    Ok(())
}

/// Where the program has taken an inline part out of a resource, the update of that may take it from the object too.
fn undoings(preview: &Preview, report: &AdoptReport) -> Vec<String> {
    let is_split_off = |urn: &Urn| {
        report.results.iter().any(|it| {
            it.urn == *urn && it.outcome == AdoptionOutcome::Adopted && it.replaces.is_none()
        })
    };
    let parts: Vec<Wanted> = creates(preview)
        .into_iter()
        .filter(|it| is_split_off(&it.urn))
        .collect();
    let mut cautions = Vec::new();
    for step in preview.steps.iter().filter(|it| it.op == StepOp::Update) {
        let Some(part) = parts
            .iter()
            .find(|it| it.links().iter().any(|link| link.urn == step.urn))
        else {
            continue;
        };
        let has = |side: &Json, key: &str| {
            side.get("inputs")
                .and_then(|it| it.get(key))
                .is_some_and(|it| !it.is_empty())
        };
        let mut keys: Vec<&str> = step.diffs.iter().filter_map(|it| it.path.field()).collect();
        keys.dedup();
        for key in keys
            .into_iter()
            .filter(|key| has(&step.old, key) && !has(&step.new, key))
        {
            cautions.push(format!(
                "Run no `up` yet. It would empty `{key}` of {}, and so may take away what {} now manages. Give it `ignoreChanges` for `{key}` first.",
                step.urn.label(), part.urn.name()
            ));
        }
    }
    cautions
}

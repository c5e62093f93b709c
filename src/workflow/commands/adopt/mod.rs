//! Bringing objects that exist into the state.
//!
//! A `run` goes level by level, and fills in the `report`.

pub(crate) mod report;
pub(crate) mod run;

use std::path::Path;

pub use self::report::{AdoptReport, NextStep};
use self::run::{AdoptionRun, failure};
use crate::adoption::given::GivenIds;
use crate::adoption::program::{former_creates, pending_creates};
use crate::adoption::tally::AdoptionTally;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::runs::preview::Preview;
use crate::words::at_most;
use crate::workflow::context::Context;
use crate::workflow::inspect::evidence::read_preview;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::plugins::refuse_redacted;
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::inspect::traces::dropped_creates;
use crate::workflow::write::destination::Destination;

pub struct AdoptRequest<'a> {
    pub program: ProgramSource<'a>,
    /// Each is `NAME=ID`.
    pub given: &'a [String],
    pub project_folders: &'a [&'a Path],
    pub output: Option<&'a Path>,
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
        let stack = loaded
            .source
            .stack()
            .filter(|_| matches!(self.program, ProgramSource::Run));
        let tally = AdoptionTally::new(state, pending);
        let mut run = AdoptionRun::new(
            context,
            loaded,
            tally,
            stack,
            self.project_folders,
            self.output.is_none(),
        )?;
        run.given = given;
        let first = self.first_preview(&run, loaded, report)?;
        run.plan(first.as_ref(), report)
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

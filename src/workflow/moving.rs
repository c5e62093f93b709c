//! A move: two edits, of which the destination's is written first.

use super::context::Context;
use super::edit_report::{EditReport, PlanReport};
use super::load::{Loaded, passphrase_in, plan_revealing, pulumi_passphrase};
use super::source::StateSource;
use super::stage::{StageOptions, Staged, stage};
use super::write::Consent;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::{Deferral, check_interrupted};
use crate::plan::Plan;
use crate::plan::transfer::{DESTINATION_PASSPHRASE, MovePlan, Request, plan_move};
use crate::state::State;
use crate::state::select::Selection;
use crate::store::{EditCommand, Intent};
use crate::workflow::edit_report::Progress;

const NEW_STACK: &str = "The destination must exist. For a new one: `pulumi stack init NAME --no-select`, and for a file then `pulumi stack export --stack NAME --file FILE`.";

/// One thing for each end of a move.
#[derive(Clone)]
pub struct Ends<T> {
    pub source: T,
    pub destination: T,
}

pub struct MoveRequest<'a> {
    pub selection: Selection,
    /// `[PROJECT/]STACK`, for a destination that was never deployed.
    pub dest_stack: Option<&'a str>,
}

/// A move that is planned, and not yet checked.
pub struct PlannedMove {
    loaded: Ends<Loaded>,
    plan: MovePlan,
}

impl MoveRequest<'_> {
    pub fn plan(&self, context: Context<'_>, ends: &Ends<StateSource>) -> Result<PlannedMove> {
        refuse_unsafe_ends(ends)?;
        let passphrase = passphrase_in(DESTINATION_PASSPHRASE)?.or(pulumi_passphrase()?);
        let destination = Loaded::load_with(context, &ends.destination, passphrase, None)
            .map_err(|error| error.hint(NEW_STACK))?;
        let source = Loaded::load(context, &ends.source)?;
        let (stack, project) = self.destination_names(&destination);
        let request = Request {
            selection: &self.selection,
            stack: stack.as_deref(),
            project: project.as_deref(),
            piped: destination.source.stack().is_some(),
        };
        let planner = |[source, destination]: [&State; 2]| plan_move(source, destination, &request);
        let plan = plan_revealing(context, [&source, &destination], planner, |_| false)?;
        Ok(PlannedMove {
            loaded: Ends {
                source,
                destination,
            },
            plan,
        })
    }

    /// The destination's stack and project, as far as they are known from outside its state.
    fn destination_names(&self, destination: &Loaded) -> (Option<String>, Option<String>) {
        let (name, live) = match (self.dest_stack, destination.source.stack()) {
            (Some(name), _) => (name, None),
            (None, Some(live)) if destination.state.resources.is_empty() => {
                (live.name.as_str(), Some(live))
            }
            _ => return (None, None),
        };
        let mut parts = name.rsplit('/').map(str::to_owned);
        let stack = parts.next();
        match live {
            // Of a live stack's `A/B`, the first part is the organisation.
            Some(live) if name.split('/').count() < 3 => {
                (stack, live.project().map(|project| project.name))
            }
            _ => (stack, parts.next()),
        }
    }
}

fn refuse_unsafe_ends(ends: &Ends<StateSource>) -> Result<()> {
    if ends.source.is_stdin() || ends.destination.is_stdin() {
        return Err(
            Error::input("a move rewrites both states, so neither can be standard input")
                .hint("Save it to a file."),
        );
    }
    if ends.source.stack().is_some() && ends.destination.stack().is_none() {
        return Err(Error::refused(
            "the resources would leave the live stack before the destination's file is imported",
        )
        .hint("Make both live stacks, or both files."));
    }
    Ok(())
}

impl PlannedMove {
    pub fn reports(&self) -> Ends<EditReport> {
        let report = |loaded: &Loaded, plan: &Plan| {
            let mut report = EditReport {
                plan: Some(PlanReport::of(plan, loaded, None)),
                ..EditReport::default()
            };
            report.loaded(&loaded.state);
            report
        };
        Ends {
            source: report(&self.loaded.source, &self.plan.source),
            destination: report(&self.loaded.destination, &self.plan.destination),
        }
    }

    pub fn stage(
        self,
        context: Context<'_>,
        force: bool,
        reports: &mut Ends<EditReport>,
    ) -> Result<Ends<Staged>> {
        let stage_end = |loaded: Loaded, plan: Plan, report: &mut EditReport| {
            let name = loaded.source.name();
            let arguments = loaded.source.arguments();
            stage(
                context,
                loaded,
                plan,
                StageOptions {
                    output: None,
                    force,
                },
                report,
            )
            .map_err(|error| error.at(name).for_state(&arguments))
        };
        let destination = stage_end(
            self.loaded.destination,
            self.plan.destination,
            &mut reports.destination,
        )?;
        let source = stage_end(self.loaded.source, self.plan.source, &mut reports.source)?;
        Ok(Ends {
            source,
            destination,
        })
    }
}

impl Ends<Staged> {
    /// Neither end is written unless both are locked, backed up and unchanged.
    pub fn write(
        &self,
        context: Context<'_>,
        yes: bool,
        reports: &mut Ends<EditReport>,
    ) -> Result<()> {
        let Self {
            source,
            destination,
        } = self;
        let destination_name = destination.loaded.source.name();
        let question = format!(
            "Move from {} to {destination_name}?",
            source.loaded.source.name()
        );
        let consent = Consent::obtain(
            context,
            source.is_import() || destination.is_import(),
            yes,
            &question,
        )?;
        // Once the first half is under way, a signal waits for the second.
        let _deferral = Deferral::start()?;
        let move_in = destination.prepare(context, consent)?;
        let move_out = source.prepare(context, consent)?;
        move_out.verify(context)?;
        check_interrupted()?;
        let intent = |command| Intent {
            command,
            ..Intent::default()
        };
        if destination.plan.changes.is_empty() {
            move_in
                .verify(context)
                .map_err(|error| error.at(&destination_name))?;
            reports.destination.progress = Progress::NothingToWrite;
        } else {
            let moved_in = move_in.commit(
                context,
                &destination.plan.after,
                &intent(EditCommand::MoveIn),
            );
            let moved_in = moved_in.map_err(|error| match error.kind() {
                ErrorKind::Partial => self.half_done(
                    context,
                    "may be",
                    error.for_state(&destination.loaded.source.arguments()),
                ),
                _ => error.at(&destination_name),
            })?;
            reports.destination.progress = destination.written(context, moved_in.receipt);
        }
        let moved_out = move_out.commit(context, &source.plan.after, &intent(EditCommand::MoveOut));
        let moved_out = moved_out.map_err(|error| match error.kind() {
            ErrorKind::Partial => self.half_done(context, "may be", error),
            _ => self.half_done(context, "are", error),
        })?;
        reports.source.progress = source.written(context, moved_out.receipt);
        Ok(())
    }

    fn half_done(&self, context: Context<'_>, are: &str, error: Error) -> Error {
        let way_back = self
            .destination
            .destination
            .way_back(context, &self.destination.loaded);
        error.at(format!("the move is half done: the resources {are} in both states")).with_kind(ErrorKind::Partial)
        .hint(format!("Run no `up` on either. Run the same move again to finish it; or, while the source has the resources, take the first half back with `{way_back}`."))
    }
}

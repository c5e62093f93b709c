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
use crate::plan::transfer::{DESTINATION_PASSPHRASE, MovePlan, NewProvider, Request, plan_move};
use crate::pulumi::Stack;
use crate::pulumi::identity::StackIdentity;
use crate::secrets::keyring::SecretsProvider;
use crate::state::State;
use crate::state::select::Selection;
use crate::store::{EditCommand, EditDetails, Intent};
use crate::workflow::edit_report::Progress;
use crate::workflow::prove::{Baseline, Import, rehearse};

const NEW_STACK: &str = "The destination must exist. For a new one: `pulumi stack init NAME \
                         --no-select`, and for a file then `pulumi stack export --stack NAME \
                         --file FILE`.";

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
    pub include_parents: bool,
}

/// A move that is planned, and not yet checked.
pub struct PlannedMove {
    loaded: Ends<Loaded>,
    plan: MovePlan,
}

impl MoveRequest<'_> {
    pub fn plan(&self, context: Context<'_>, ends: &Ends<StateSource>) -> Result<PlannedMove> {
        refuse_unsafe_ends(ends)?;
        let own_passphrase = passphrase_in(DESTINATION_PASSPHRASE)?;
        let has_own_passphrase = own_passphrase.is_some();
        let passphrase = own_passphrase.or(pulumi_passphrase()?);
        let destination = Loaded::load_with(context, &ends.destination, passphrase, None)
            .map_err(|error| error.hint(NEW_STACK))?;
        let source = Loaded::load(context, &ends.source)?;
        let new_stack = destination.source.stack().filter(|_| {
            destination.state.keys.provider == SecretsProvider::None
                || destination.state.resources.is_empty()
        });
        let identity = new_stack.map(Stack::identity).transpose()?;
        let (stack, project) = self.destination_names(
            identity
                .as_ref()
                .filter(|_| destination.state.resources.is_empty()),
        )?;
        let configured =
            new_stack.and_then(|live| live.project()?.secrets_provider(live.short_name()));
        // Pulumi's own passphrase may be set for other stacks, and says nothing of this one.
        let is_like_source = matches!(
            source.state.keys.provider,
            SecretsProvider::Passphrase { .. }
        ) && !identity.as_ref().is_some_and(StackIdentity::is_cloud);
        let new_provider = match configured {
            Some(provider) => NewProvider::Configured(provider),
            None if has_own_passphrase || is_like_source => NewProvider::Passphrase,
            None => NewProvider::Unknown,
        };
        let request = Request {
            selection: &self.selection,
            stack,
            project,
            new_provider: &new_provider,
            include_parents: self.include_parents,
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
    fn destination_names<'n>(
        &'n self,
        live: Option<&'n StackIdentity>,
    ) -> Result<(Option<&'n str>, Option<&'n str>)> {
        if let Some(name) = self.dest_stack {
            let mut parts = name.rsplit('/');
            return Ok((parts.next(), parts.next()));
        }
        let Some(live) = live else {
            return Ok((None, None));
        };
        let unknown = || {
            Error::refused("neither Pulumi nor a Pulumi.yaml tells the destination's project")
                .hint("Pass `--dest-stack PROJECT/STACK`.")
        };
        Ok((
            Some(live.stack()),
            Some(live.project().ok_or_else(unknown)?),
        ))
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
        verify: bool,
        reports: &mut Ends<EditReport>,
    ) -> Result<()> {
        let Self {
            source,
            destination,
        } = self;
        let question = format!("Move from {} to {}?", source.name(), destination.name());
        let consent = Consent::obtain(
            context,
            source.is_import() || destination.is_import(),
            yes,
            &question,
        )?;
        let baseline = |end| {
            if verify {
                Baseline::take(context, end)
            } else {
                Ok(None)
            }
        };
        let baselines = Ends {
            source: baseline(source)?,
            destination: baseline(destination)?,
        };

        let _deferral = Deferral::start()?;
        let committed = self.commit(context, consent, reports)?;
        let (Some(of_source), Some(of_destination)) = (&baselines.source, &baselines.destination)
        else {
            return Ok(());
        };
        let objection = of_destination
            .objection(context, &mut reports.destination)
            .map(|error| error.at(destination.name()));
        let objection = objection.or_else(|| {
            of_source
                .objection(context, &mut reports.source)
                .map(|error| error.at(source.name()))
        });
        let Some(objection) = objection else {
            return Ok(());
        };

        // The source first, so that the resources are never in neither.
        let ends = [
            (of_source, committed.source, &mut reports.source),
            (
                of_destination,
                committed.destination,
                &mut reports.destination,
            ),
        ];
        let mut outcome = objection.clone();
        for (baseline, import, report) in ends {
            let Some(import) = import else { continue };
            outcome = baseline.roll_back(context, &import, &objection, report);
            if outcome.kind() == ErrorKind::Partial {
                break;
            }
        }
        Err(outcome)
    }

    pub fn rehearse(&self, context: Context<'_>, reports: &mut Ends<EditReport>) -> Result<()> {
        rehearse(context, &self.destination, &mut reports.destination)
            .map_err(|error| error.at(self.destination.name()))?;
        rehearse(context, &self.source, &mut reports.source)
            .map_err(|error| error.at(self.source.name()))
    }

    fn commit(
        &self,
        context: Context<'_>,
        consent: Consent,
        reports: &mut Ends<EditReport>,
    ) -> Result<Ends<Option<Import>>> {
        let Self {
            source,
            destination,
        } = self;
        let destination_name = destination.name();
        let mut imports = Ends {
            source: None,
            destination: None,
        };
        // Once the first half is under way, a signal waits for the second.
        let _deferral = Deferral::start()?;
        let move_in = destination.prepare(context, consent)?;
        let move_out = source.prepare(context, consent)?;
        move_out.verify(context)?;
        check_interrupted()?;
        let intent = |command, end: &Staged| Intent {
            command,
            about: EditDetails::of(&end.plan.changes),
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
                &intent(EditCommand::MoveIn, destination),
            );
            let moved_in = moved_in.map_err(|error| match error.kind() {
                ErrorKind::Partial => self.half_done(
                    context,
                    "may be",
                    error.for_state(&destination.loaded.source.arguments()),
                ),
                _ => error.at(&destination_name),
            })?;
            imports.destination = Import::of(&moved_in);
            reports.destination.progress = destination.written(context, moved_in.receipt);
        }
        let moved_out = move_out.commit(
            context,
            &source.plan.after,
            &intent(EditCommand::MoveOut, source),
        );
        let moved_out = moved_out.map_err(|error| match error.kind() {
            ErrorKind::Partial => self.half_done(context, "may be", error),
            _ => self.half_done(context, "are", error),
        })?;
        imports.source = Import::of(&moved_out);
        reports.source.progress = source.written(context, moved_out.receipt);
        Ok(imports)
    }

    fn half_done(&self, context: Context<'_>, are: &str, error: Error) -> Error {
        let way_back = self
            .destination
            .destination
            .way_back(context, &self.destination.loaded);
        error
            .at(format!(
                "the move is half done: the resources {are} in both states"
            ))
            .with_kind(ErrorKind::Partial)
            .hint(format!(
                "Run no `up` on either. Run the same move again to finish it; or, while the \
                 source has the resources, take the first half back with `{way_back}`."
            ))
    }
}

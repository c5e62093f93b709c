//! A move: two edits, of which the destination's is written first.

use crate::error::{Error, Result};
use crate::plan::moving::{DESTINATION_PASSPHRASE, MovePlan, NewProvider, Request, plan_move};
use crate::pulumi::Stack;
use crate::pulumi::identity::StackIdentity;
use crate::secrets::keyring::SecretsProvider;
use crate::state::State;
use crate::state::read::input::sha256;
use crate::state::select::Selection;
use crate::store::EditCommand;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::{Loaded, passphrase_in, plan_revealing, pulumi_passphrase};
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;
use crate::workflow::report::Subject;
use crate::workflow::write::edit_report::HasEdit;
use crate::workflow::write::edit_report::PlanReport;
use crate::workflow::write::stage::Write;
use crate::workflow::write::stage::{StageOptions, stage};
use crate::workflow::write::transaction::Party;
use crate::workflow::write::transaction::Transaction;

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

impl PlannedMove {
    /// The destination comes first, so that the resources are never in neither state.
    pub fn stage<B: HasEdit + Default>(self, context: Context<'_>, force: bool) -> Transaction<B> {
        let Ends {
            source,
            destination,
        } = self.loaded;
        // A second run, which finishes a move that was cut short, comes to the same id.
        let moved = self
            .plan
            .source
            .changes
            .iter()
            .filter_map(|it| it.urn.as_deref());
        let move_id = sha256(moved.chain([source.state.input.sha256()]));
        let to_source = destination.source.half_at(&source.source, &move_id);
        let to_destination = source.source.half_at(&destination.source, &move_id);
        let ends = [
            (
                destination,
                self.plan.destination,
                EditCommand::MoveIn,
                to_source,
            ),
            (
                source,
                self.plan.source,
                EditCommand::MoveOut,
                to_destination,
            ),
        ];
        let mut transaction = Transaction {
            parties: Vec::new(),
        };
        let mut refusal = None;
        for (loaded, plan, command, other_half) in ends {
            let mut report = Report::<B>::about(&loaded.source);
            let edit = report.body.edit();
            edit.plan = Some(PlanReport::of(&plan, &loaded, None));
            edit.loaded(&loaded.state);
            let Subject { name, arguments } = &report.subject;
            let staged = stage(
                context,
                loaded,
                plan,
                StageOptions {
                    command,
                    force,
                    ..StageOptions::default()
                },
                edit,
            );
            let write = staged
                .map_err(|error| refusal.get_or_insert(error.at(name).for_state(arguments)))
                .ok();
            transaction.parties.push(Party {
                report,
                write: write.map(|staged| Write::from(staged).with_other_half(other_half)),
            });
        }
        if let Some(error) = refusal {
            transaction.fail(error);
        }
        transaction
    }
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

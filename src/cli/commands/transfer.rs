//! `stackmend move`.

use clap::ArgMatches;

use crate::cli::args::{Backups, LIVE, Output, Select, Sources};
use crate::cli::delivery::{self, Sink};
use crate::cli::output::changes;
use crate::cli::output::doc::Tone;
use crate::cli::output::report::{Exit, Printer, Report};
use crate::cli::prompt::consent;
use crate::cli::subject::{self, Loaded, Subject};
use crate::cli::terminal;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Plan;
use crate::plan::transfer::{DESTINATION_PASSPHRASE, Request, plan_move};
use crate::state::State;
use crate::store::{Intent, MOVE_IN};

const NEW_STACK: &str = "The destination must exist. For a new one: `pulumi stack init NAME --no-select`, and for a file then `pulumi stack export --stack NAME --file FILE`.";

/// Move resources, with their children, from one state to another
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend move [OPTIONS] <SOURCE> <DEST> --target <TARGET>",
    after_help = "Give two states: the source, then the destination. If the destination has another passphrase,
put it in STACKMEND_DEST_PASSPHRASE (or _FILE).

Examples:
  stackmend move dev.json net.json -t core --dry-run
  stackmend move --stack dev --cwd shop --stack dev --cwd network -t core"
)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    select: Select,
    /// The destination's name, if it is a file and the stack was never deployed
    #[arg(long, value_name = "[PROJECT/]STACK")]
    dest_stack: Option<String>,
    /// Show the plans and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write although errors from before the move remain
    #[arg(long)]
    force: bool,
    /// Import without asking
    #[arg(short, long, help_heading = LIVE)]
    yes: bool,
    #[command(flatten)]
    backups: Backups,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let [source, destination] = self.sources.exactly(matches)?;
        if [&source, &destination]
            .iter()
            .any(|subject| matches!(subject, Subject::Stdin))
        {
            return Err(Error::input(
                "a move rewrites both states, so neither can be standard input",
            )
            .hint("Save it to a file."));
        }
        if source.stack().is_some() && destination.stack().is_none() {
            return Err(Error::refused(
                "the resources would leave the live stack before the destination's file is imported",
            )
            .hint("Make both live stacks, or both files."));
        }
        let passphrase = subject::passphrase_in(DESTINATION_PASSPHRASE)?.or(subject::passphrase()?);
        // From here on, everything is in the order of writing: the destination, then the source.
        let sides = [
            destination
                .load_with(passphrase, None)
                .map_err(|error| error.hint(NEW_STACK))?,
            source.load()?,
        ];
        let plans = self.plan(&sides)?;
        let mut reports = [0, 1].map(|at| {
            let mut report = Report::of(&sides[at].subject);
            report.introduce(&sides[at].state);
            report.set("written", &false);
            changes::report(&mut report, &plans[at], None);
            if sides[at].subject.stack().is_some() {
                delivery::warn_of_pending(&mut report, &sides[at].state);
            }
            report.doc.gap();
            report
        });
        let printer = self.output.printer();
        reports.iter_mut().for_each(|report| printer.flush(report));
        if let Err(error) = self.write(&sides, &plans, &mut reports) {
            reports[1].fail(error);
        }
        Ok(reports
            .iter()
            .map(|report| Printer::print(&printer, report))
            .max()
            .unwrap_or_default())
    }

    fn plan(&self, [into, from]: &[Loaded; 2]) -> Result<[Plan; 2]> {
        let live = into.subject.stack();
        let name = self.dest_stack.as_deref().or(live
            .filter(|_| into.state.resources.is_empty())
            .map(|stack| stack.name.as_str()));
        let mut parts = name.into_iter().flat_map(|name| name.rsplit('/'));
        let (stack, mut project) = (parts.next(), parts.next().map(str::to_owned));
        // Of a live stack's `A/B`, the first part is the organisation.
        if let Some(live) = live.filter(|_| {
            self.dest_stack.is_none() && name.is_some_and(|name| name.split('/').count() < 3)
        }) {
            project = live.project().map(|project| project.name);
        }
        let selection = self.select.selection();
        let request = Request {
            selection: &selection,
            stack,
            project: project.as_deref(),
            piped: live.is_some(),
        };
        let planner = |source: &State, destination: &State| {
            terminal::working("Planning", || plan_move(source, destination, &request))
        };
        let first = planner(&from.state, &into.state);
        if !first
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Secret)
        {
            return first;
        }
        let (source, destination) = (
            from.revealed().transpose()?,
            into.revealed()
                .filter(|_| !into.state.resources.is_empty())
                .transpose()?,
        );
        planner(
            source.as_ref().unwrap_or(&from.state),
            destination.as_ref().unwrap_or(&into.state),
        )
    }

    fn write(
        &self,
        sides: &[Loaded; 2],
        plans: &[Plan; 2],
        reports: &mut [Report; 2],
    ) -> Result<()> {
        plans.iter().zip(&*reports).try_for_each(|(plan, report)| {
            plan.verdict
                .allow(self.force)
                .map_err(|error| error.at(&report.name))
        })?;
        if self.dry_run {
            reports[1]
                .doc
                .labelled(0, Tone::Note, "Dry run:", "nothing was written.");
            return Ok(());
        }
        let sinks = [
            Sink::new(&sides[0], None, &self.backups)?,
            Sink::new(&sides[1], None, &self.backups)?,
        ];
        if sides.iter().any(|side| side.subject.stack().is_some()) {
            consent(
                self.yes,
                &format!("Move from {} to {}?", reports[1].name, reports[0].name),
            )?;
        }
        let (into, from) = (
            sinks[0].prepare(&sides[0], &plans[0].after)?,
            sinks[1].prepare(&sides[1], &plans[1].after)?,
        );
        from.verify()?;
        let (receipt, _) = into
            .commit(
                &plans[0].after,
                &Intent {
                    command: MOVE_IN,
                    ..Intent::default()
                },
            )
            .map_err(|error| error.at(&reports[0].name))?;
        sinks[0].announce(&mut reports[0], &plans[0].after, &receipt);
        reports[0].doc.gap();
        let (receipt, _) =
            from.commit(&plans[1].after, &Intent { command: "move-out", ..Intent::default() }).map_err(|error| {
                error.at("the move is half done: the resources are in both states").with_kind(ErrorKind::Partial).hint(
                    format!(
                        "Run no `up` on either. Take the first half back with `{}`, then move again.",
                        sinks[0].way_back(&sides[0], &self.backups)
                    ),
                )
            })?;
        sinks[1].announce(&mut reports[1], &plans[1].after, &receipt);
        reports[1].doc.gap();
        if sides[1].subject.stack().is_none() {
            let order = format!(
                "first {}, then {}, so that the resources are never in neither.",
                reports[0].name, reports[1].name
            );
            reports[1]
                .doc
                .labelled(0, Tone::Warn, "Import order:", order);
        }
        reports[1]
            .doc
            .say(0, "To go back, undo both, the source first:");
        [1, 0].into_iter().for_each(|at| {
            reports[1]
                .doc
                .command(2, sinks[at].way_back(&sides[at], &self.backups))
        });
        Ok(())
    }
}

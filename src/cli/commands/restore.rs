//! `stackmend restore`.

use std::path::PathBuf;

use clap::ArgMatches;

use crate::cli::args::{SelectArgs, SourceArgs};
use crate::cli::output::view::Exit;
use crate::cli::writing::WriteArgs;
use crate::error::Result;
use crate::store::EditCommand;
use crate::workflow::edit_report::EditReport;
use crate::workflow::report::Report;
use crate::workflow::restore::RestoreRequest;

/// Bring back lost resources, their older values, or a whole state
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend restore [OPTIONS] [STATE] --from <OLD>",
    after_help = "The selected resources come back with their lost children, parents and \
                  providers; all else stays.
With no selection, all of OLD takes the state's place. OLD is never written.

Examples:
  stackmend restore --from 41 -t orders-db
  stackmend restore state.json --from yesterday.json --type 'aws:rds:*' --dry-run
  stackmend restore --stack prod --from edited-by-hand.json --rehearse"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// An export, a backup or a checkpoint; or the number of an update, as `log` lists it
    #[arg(long, value_name = "OLD")]
    from: PathBuf,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    write: WriteArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let request = RestoreRequest {
            from: &self.from,
            selection: &self.select.selection(),
            output: self.write.output.as_deref(),
        };
        Ok(self.write.run(
            &source,
            EditCommand::Restore,
            Report::<EditReport>::about(&source),
            |loaded, _| request.plan(self.write.backups.context(), loaded).map(Some),
        ))
    }
}

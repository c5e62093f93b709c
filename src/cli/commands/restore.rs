//! `stackmend restore`.

use std::path::PathBuf;

use clap::ArgMatches;

use crate::cli::args::{SelectArgs, SourceArgs};
use crate::cli::output::view::Exit;
use crate::cli::writing::WriteArgs;
use crate::error::Error;
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::plan::restore::RestoreScope;
use crate::store::EditCommand;
use crate::workflow::commands::restore::RestoreRequest;
use crate::workflow::report::Report;
use crate::workflow::write::edit_report::EditReport;

/// Bring back lost resources, their older values, or a whole state
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend restore [OPTIONS] [STATE] --from <OLD>",
    after_help = "The selected resources come back with their lost children, parents and \
                  providers; all else stays.
With no selection, all of OLD takes the state's place. OLD is never written.

Examples:
  stackmend restore --from 41 -t orders-db
  stackmend restore --from 41 --lost
  stackmend restore --from 41 -t orders-db --path instanceClass
  stackmend restore state.json --from yesterday.json --type 'aws:rds:*' --dry-run
  stackmend restore --stack prod --from edited-by-hand.json --rehearse"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// An export, a backup or a checkpoint; the number of an update, as `log` lists it; or backend:KEY
    #[arg(long, value_name = "OLD")]
    from: PathBuf,
    #[command(flatten)]
    select: SelectArgs,
    /// Bring back all that OLD has and the state has lost, and change nothing else
    #[arg(long)]
    lost: bool,
    /// Only this value of the selected resources, such as inputs.size; plain `size` is that in inputs and outputs
    #[arg(long, value_name = "PATH", conflicts_with = "lost")]
    path: Option<String>,
    #[command(flatten)]
    write: WriteArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?.maybe_lost();
        let selection = self.select.selection();
        let path = self.path.as_deref().map(PropertyPath::typed);
        if path.is_some() && selection.is_empty() {
            return Err(
                Error::input("--path needs to be told whose value to restore")
                    .hint("Add -t NAME, --type GLOB or --id ID."),
            );
        }
        let request = RestoreRequest {
            from: &self.from,
            wanted: RestoreScope {
                selection: &selection,
                only_lost: self.lost,
                path: path.as_ref(),
            },
            output: self.write.output.as_deref(),
        };
        Ok(self.write.run(
            &self.sources,
            &source,
            EditCommand::Restore,
            Report::<EditReport>::about(&source),
            |loaded, report| {
                request
                    .plan(self.write.backups.context(), loaded, report)
                    .map(Some)
            },
        ))
    }
}

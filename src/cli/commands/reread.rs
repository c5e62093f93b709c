//! `stackmend reread`.

use crate::cli::output::view::Exit;
use crate::workflow::report::Body;
use crate::workflow::report::Report;
use crate::workflow::report::Subject;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::edit_report::HasEdit;
use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{SelectArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::View;
use crate::cli::output::{edit_view, findings, recipe};
use crate::cli::writing::WriteArgs;
use crate::error::Result;
use crate::plan::engine::change::Change;
use crate::provider::choice::PluginChoice;
use crate::store::EditCommand;
use crate::workflow::commands::keep_recipe::refuse_taken;
use crate::workflow::commands::reread::{RereadReport, RereadRequest};
use crate::workflow::warning::Warning;

/// Take resources' outputs anew from the cloud, through their providers
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend reread [OPTIONS] [STATE]",
    after_help = "It starts the providers' plugins, which only read. With no selection, it cures all that \
                  `check --ask` finds.

Examples:
  stackmend reread
  stackmend reread state.json -t orders-db --dry-run
  stackmend reread --stack prod --type 'aws:rds*' --save-recipe fix.yaml"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    select: SelectArgs,
    /// Keep the conversions among the changes as a recipe, for other stacks
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Read with this installed version of a provider, in place of the state's
    #[arg(long, value_name = "PACKAGE@VERSION")]
    upgrade: Option<PluginChoice>,
    #[command(flatten)]
    write: WriteArgs,
}

#[derive(Default, Serialize)]
struct Reread {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(flatten)]
    own: RereadReport,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        refuse_taken(self.save_recipe.as_deref())?;
        let request = RereadRequest {
            selection: &self.select.selection(),
            project_folders: &self.sources.project_folders(),
            output: self.write.output.as_deref(),
            save_recipe: self.save_recipe.as_deref(),
            choice: self.upgrade.as_ref(),
        };
        Ok(self.write.run(
            &self.sources,
            &source,
            EditCommand::Reread,
            Report::<Reread>::about(&source),
            |loaded, report| {
                let plan = request.plan(self.write.backups.context(), loaded, &mut report.own)?;
                report.edit.proof = report.own.proof;
                Ok(Some(plan))
            },
        ))
    }
}

impl HasEdit for Reread {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Body for Reread {
    fn findings(&self) -> Vec<&Finding> {
        self.edit
            .findings()
            .into_iter()
            .chain(&self.own.left)
            .collect()
    }

    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        [self.own.of_recipe.clone(), self.edit.warnings()].concat()
    }
}

impl View for Reread {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        self.edit.opening(doc, subject);
        if let Some(proof) = self
            .own
            .proof
            .filter(|_| self.edit.trial.is_none() && !self.edit.changes().is_empty())
        {
            doc.labelled(
                0,
                Tone::Dim,
                "proof:",
                format!("{}. {}", proof.name(), proof.meaning()),
            );
            doc.gap();
        }
        if !self.own.left.is_empty() {
            doc.heading("This stays as it is");
            findings::list(doc, &self.own.left);
            doc.gap();
        }
    }

    fn closing(&self, doc: &mut Doc, _: &Subject) {
        recipe::saved(doc, self.own.saved_recipe.as_deref(), &self.own.of_recipe);
        edit_view::closing(doc, &self.edit, self.own.saved_recipe.is_some());
    }
}

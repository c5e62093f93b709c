//! `stackmend edit`.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::SourceArgs;
use crate::cli::output::doc::Doc;
use crate::cli::output::printer::note_on_stderr;
use crate::cli::output::view::{Exit, View};
use crate::cli::writing::WriteArgs;
use crate::error::Result;
use crate::plan::Plan;
use crate::plan::by_hand::Editable;
use crate::plan::engine::change::Change;
use crate::prose::prose;
use crate::store::EditCommand;
use crate::workflow::commands::draft::EditorDraft;
use crate::workflow::commands::hand_edit::HandEdit;
use crate::workflow::commands::keep_recipe::keep_recipe;
use crate::workflow::commands::keep_recipe::refuse_taken;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Destination;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::edit_report::HasEdit;

/// Change one resource in your editor
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend edit [OPTIONS] [STATE] <TARGET>",
    after_help = "The editor is $VISUAL or $EDITOR. A secret stands there as a placeholder, which \
                  can be left, moved or
removed; what is typed over one becomes a secret. References follow a new `urn`, `type`, `parent` \
                  or `provider`.

Examples:
  stackmend edit state.json assets
  stackmend edit --stack dev assets --save-recipe fix.yaml"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Start from this text, which an earlier run kept
    #[arg(long, value_name = "FILE")]
    draft: Option<PathBuf>,
    /// Keep the edit as a recipe with a test, for other stacks
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
}

#[derive(Default, Serialize)]
struct Edited {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_recipe: Option<PathBuf>,
    #[serde(skip)]
    of_recipe: Vec<Warning>,
}

impl Args {
    pub fn run(mut self, matches: &ArgMatches) -> Result<Exit> {
        let (source, target) = self.sources.one_with_target("edit", matches)?;
        refuse_taken(self.save_recipe.as_deref())?;
        let mut draft = None;
        let exit = self.write.run(
            &self.sources,
            &source,
            EditCommand::Edit,
            Report::<Edited>::about(&source),
            |loaded, report| self.plan(loaded, &target, &mut draft, report).map(Some),
        );
        match draft {
            Some(draft) if exit == Exit::Done && !self.write.terms.dry_run => draft.discard(),
            Some(draft) => {
                if let Some(path) = draft.keep_if_changed() {
                    let again = Subject::of(&source)
                        .command("edit")
                        .arg(target)
                        .path_flag("--draft", Some(&path))
                        .path_flag("-o", self.write.output.as_deref());
                    note_on_stderr(prose!("Your text is kept. To go on with it: {}", again));
                }
            }
            None => {}
        }
        Ok(exit)
    }

    fn plan(
        &self,
        loaded: &Loaded,
        target: &str,
        draft: &mut Option<EditorDraft>,
        report: &mut Edited,
    ) -> Result<Plan> {
        let context = self.write.backups.context();
        // Refuses now what would otherwise be refused after the work.
        Destination::new(context, loaded, self.write.output.as_deref())?;
        let editable = Editable::of(&loaded.state, target)?;
        let draft = draft.insert(EditorDraft::new(editable.text())?);
        if let Some(earlier) = &self.draft {
            draft.resume(earlier)?;
        }
        let plan = HandEdit {
            loaded,
            editable: &editable,
            draft,
            may_reveal: self.write.output.is_none(),
        }
        .plan(context)?;
        if let Some(path) = self
            .save_recipe
            .as_ref()
            .filter(|_| !plan.changes.is_empty())
        {
            report.of_recipe = keep_recipe(path, &loaded.state, &plan.after)?;
            report.saved_recipe = Some(path.clone());
        }
        Ok(plan)
    }
}

impl HasEdit for Edited {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Body for Edited {
    fn findings(&self) -> Vec<&Finding> {
        self.edit.findings()
    }
    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }
    fn warnings(&self) -> Vec<Warning> {
        [self.of_recipe.clone(), self.edit.warnings()].concat()
    }
}

impl View for Edited {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        self.edit.opening(doc, subject);
    }
    fn closing(&self, doc: &mut Doc, _: &Subject) {
        crate::cli::output::recipe::saved(doc, self.saved_recipe.as_deref(), &self.of_recipe);
        crate::cli::output::edit_view::closing(doc, &self.edit, self.saved_recipe.is_some());
    }
}

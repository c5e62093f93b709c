//! `stackmend undo`.

use clap::ArgMatches;

use crate::cli::args::{BackupArgs, FormatArgs, SourceArgs};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::{Exit, View, introduce};
use crate::cli::output::{changes, edit};
use crate::cli::writing::transact;
use crate::cli::writing::{ProofArgs, TermsArgs};
use crate::error::Result;
use crate::store::history::Entry;
use crate::words::count;
use crate::workflow::commands::undo::UndoRequest;
use crate::workflow::commands::undo::report::{UndoReport, import_again};
use crate::workflow::report::{Report, Subject};
use crate::workflow::write::edit_report::Progress;
use crate::workflow::write::edit_report::Written;
use crate::workflow::write::once::ledger::recipe_of_tag;

/// Take back the last edit, or several
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend undo [OPTIONS] [STATE]",
    after_help = "Examples:
  stackmend undo state.json
  stackmend undo --stack dev --to 3"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Restore the state from before this entry of `history`; to redo, name the undo's own entry
    #[arg(long, value_name = "ID")]
    to: Option<u64>,
    /// Undo although the state changed since; it is backed up first
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    proof: ProofArgs,
    #[command(flatten)]
    backups: BackupArgs,
    #[command(flatten)]
    form: FormatArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let context = self.backups.context();
        let terms = self.proof.terms(&self.terms, &self.sources);
        let request = UndoRequest {
            to: self.to,
            force: self.force,
            dry_run: terms.dry_run,
        };
        let transaction = request.transaction(context, &source, &terms);
        Ok(transact(
            context,
            self.form.printer(),
            &terms,
            transaction,
            |reports| {
                for Report { body, .. } in reports {
                    body.next = body.edit.written().and_then(import_again);
                }
            },
        ))
    }
}

impl View for UndoReport {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        let (Some(entry), Some(overview), Some(resources)) =
            (&self.entry, &self.edit.overview, &self.imported)
        else {
            return edit::proofs(doc, &self.edit);
        };
        introduce(doc, subject, overview);
        self.list_changes(doc);
        doc.say(
            0,
            format!(
                "The undo imports {}, with {}.",
                describe_entry(entry),
                count(*resources, "resource")
            ),
        );
        for tag in &self.tags {
            let recipe = recipe_of_tag(&tag.name);
            doc.say(
                0,
                match tag.after {
                    Some(_) => format!("`{recipe}` goes back on the stack's record."),
                    None => format!(
                        "`{recipe}` comes off the stack's record, so --once will run it again."
                    ),
                },
            );
        }
        for warning in &self.edit.warnings {
            doc.warning(0, warning);
        }
        edit::proofs(doc, &self.edit);
    }

    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        if self.was_undone_with_other_half {
            doc.say(0, format!(
                "Nothing was written: the move is taken back in {} already, together with its other half. To go further back, pass `--to ID`.",
                subject.name
            ));
        }
        let Some(entry) = &self.entry else {
            return;
        };
        edit::effect(doc, "Verification:", self.edit.verification.as_ref());
        let Some(Written { record, .. }) = self.edit.written() else {
            return self.close_dry_run(doc, subject, entry);
        };
        if self.imported.is_some() {
            doc.labelled(
                0,
                Tone::Good,
                "Done:",
                format!("Restored {}, and read it back.", subject.name),
            );
            return edit::backups(doc, record);
        }
        doc.labelled(
            0,
            Tone::Good,
            "Done:",
            format!("Restored {} to {}.", subject.name, describe_entry(entry)),
        );
        edit::backups(doc, record);
        for warning in &self.edit.warnings {
            doc.warning(0, warning);
        }
        if let Some(next) = &self.next {
            let effect = if next.empties_stack {
                " It has no resources, so it empties that stack."
            } else {
                ""
            };
            doc.say(
                0,
                format!("If you had imported the edit, import this too.{effect}"),
            );
            doc.command(2, &next.command);
        }
    }
}

impl UndoReport {
    fn list_changes(&self, doc: &mut Doc) {
        if !self.changes.is_empty() {
            doc.gap();
            changes::list(doc, &self.changes, Some(SHOWN_ALIKE));
            doc.gap();
        }
    }

    fn close_dry_run(&self, doc: &mut Doc, subject: &Subject, entry: &Entry) {
        if !matches!(self.edit.progress, Progress::DryRun) {
            return;
        }
        if self.imported.is_none() {
            self.list_changes(doc);
            doc.say(
                0,
                format!(
                    "The undo restores {} to {}.",
                    subject.name,
                    describe_entry(entry)
                ),
            );
            for warning in &self.edit.warnings {
                doc.warning(0, warning);
            }
        }
        doc.say(0, "Dry run: nothing was written.");
    }
}

/// How many resources with the same changes are listed before the rest are counted.
const SHOWN_ALIKE: usize = 10;

fn describe_entry(entry: &Entry) -> String {
    let recipes: Vec<&str> = entry
        .recipes
        .iter()
        .map(String::as_str)
        .filter(|name| *name != entry.command)
        .collect();
    let what = format!("{} {}", entry.command, recipes.join(", "));
    format!(
        "the state from before entry {} ({}, {})",
        entry.id,
        what.trim(),
        entry.time
    )
}

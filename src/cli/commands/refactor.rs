//! `stackmend refactor`.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Serialize;

use crate::check::finding::Finding;
use crate::cli::args::{LIVE, ManyArgs, SourceArgs};
use crate::cli::output::doc::Doc;
use crate::cli::output::view::{Exit, View, introduce};
use crate::cli::output::{adoption, edit, mapping};
use crate::cli::writing::WriteArgs;
use crate::error::{Error, Result};
use crate::pairing::Mapping;
use crate::pairing::aliases::{Alias, Language};
use crate::plan::engine::change::Change;
use crate::plan::{Options, Plan};
use crate::store::{EditCommand, create_new};
use crate::words::at_most;
use crate::workflow::commands::adopt::AdoptReport;
use crate::workflow::commands::apply::plan_recipes;
use crate::workflow::commands::convert::ConvertRequest;
use crate::workflow::commands::refactor::{self, RefactorRequest};
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::plugins::site;
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;
use crate::workflow::write::edit_report::EditReport;
use crate::workflow::write::edit_report::HasEdit;

/// Make the state follow a refactored program, from its preview
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend refactor [OPTIONS] [STATE] <--preview <FILE>|--run-preview>",
    after_help = "Change the program first, and run no `up` in between.

Examples:
  stackmend refactor --run-preview
  stackmend refactor --run-preview --ask    # also where a resource gets another type or provider
  stackmend refactor --run-preview --all-stacks
  stackmend refactor state.json --preview preview.json --map jobs=orders-jobs --dry-run
  stackmend refactor state.json --preview preview.json --aliases python"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// The output of `pulumi preview --json` for the new program
    #[arg(long, value_name = "FILE", required_unless_present = "run_preview")]
    preview: Option<PathBuf>,
    /// Run `pulumi preview`, and so your program
    #[arg(long, conflicts_with = "preview", help_heading = LIVE)]
    run_preview: bool,
    /// Pair a resource of the state with one of the program, by name or URN; repeatable
    #[arg(long, value_name = "OLD=NEW")]
    map: Vec<String>,
    /// Keep the mapping as a recipe for the project's other stacks
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Print the `aliases` options that do the same with no state edit, and write nothing
    #[arg(long, value_enum, value_name = "LANGUAGE", conflicts_with_all = ["output", "rehearse", "verify"])]
    aliases: Option<Language>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    many: ManyArgs,
}

#[derive(Clone, Default, Serialize)]
struct Refactored {
    #[serde(flatten)]
    edit: EditReport,
    #[serde(flatten)]
    mapping: Option<Mapping>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aliases: Option<Vec<Alias>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_recipe: Option<PathBuf>,
    /// Of the resources that change their type or provider.
    #[serde(flatten)]
    adoption: Option<AdoptReport>,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let mut sources = self.sources.with_many(&self.many, matches)?;
        if sources.is_empty() {
            sources.push(self.sources.selected()?);
        }
        if let [source] = &sources[..] {
            let asks = self.write.backups.context().console.can_ask()
                && !self.write.terms.yes
                && !source.is_stdin();
            let report = Report::<Refactored>::about(source);
            return Ok(self.write.run(
                &self.sources,
                source,
                EditCommand::Refactor,
                report,
                |loaded, report| self.plan(loaded, asks, report),
            ));
        }
        let is_for_one =
            self.preview.is_some() || self.save_recipe.is_some() || self.write.output.is_some();
        if is_for_one || sources.iter().any(|source| source.stack().is_none()) {
            return Err(Error::input(
                "a file, --preview, --save-recipe and -o go with one state, and there are several",
            )
            .hint("Use `--run-preview` on live stacks; or run once for each."));
        }
        Ok(self.write.run_on_all(
            &self.sources,
            &sources,
            EditCommand::Refactor,
            self.many.jobs,
            |loaded, report| self.plan(loaded, false, report),
        ))
    }

    fn plan(&self, loaded: &Loaded, asks: bool, report: &mut Refactored) -> Result<Option<Plan>> {
        let context = self.write.backups.context();

        let request = RefactorRequest {
            preview: self.preview.as_deref(),
            given: &self.map,
            asks,
        };
        let preview = request.preview(context, loaded)?;
        let mapping = report
            .mapping
            .insert(request.mapping(context, loaded, &preview)?);
        let output = self.write.output.as_deref();
        let mut plan = plan_recipes(
            context,
            loaded,
            &refactor::recipes(mapping)?,
            &Options::default(),
            output,
        )?;
        let project_folders = &self.sources.project_folders();
        let convert = ConvertRequest {
            preview: &preview,
            may_run: self.run_preview,
            project_folders,
            output,
        };
        if self.write.proof.ask {
            request.confirm(
                context,
                loaded,
                &preview,
                mapping,
                &site(context, loaded, project_folders),
            )?;
        } else {
            refactor::refuse_other_kinds(mapping)?;
        }
        if self.write.proof.ask && self.aliases.is_none() {
            let mut adoption = AdoptReport::default();
            let converted = convert.plan(context, loaded, mapping, &mut adoption);
            report.adoption = Some(adoption).filter(|it| !it.results.is_empty());
            plan = converted?.unwrap_or(plan);
        } else {
            convert.ask_for_providers(loaded, mapping)?;
        }
        if self.save_recipe.is_some() && report.adoption.is_some() {
            mapping.cautions.push("The saved recipe has no change of type or provider, since each stack's objects must be read.".to_owned());
        }
        self.hand_over(plan, report)
    }

    /// Saves the recipe, or gives the aliases in place of `plan`, if that was asked for.
    fn hand_over(&self, plan: Plan, report: &mut Refactored) -> Result<Option<Plan>> {
        let Some(mapping) = &mut report.mapping else {
            return Ok(Some(plan));
        };
        if let Some(path) = self
            .save_recipe
            .as_ref()
            .filter(|_| !mapping.rules.is_empty())
        {
            create_new(
                path,
                &mapping
                    .recipe(&path.file_stem().unwrap_or_default().to_string_lossy())
                    .text(),
            )?;
            report.saved_recipe = Some(path.clone());
        }
        let Some(language) = self.aliases else {
            return Ok(Some(plan));
        };

        report.aliases = Some(
            mapping
                .pairs
                .iter()
                .filter_map(|pair| Alias::of(pair, language))
                .collect(),
        );
        mapping.cautions.extend(beyond_aliases(mapping));
        Ok(None)
    }
}

/// The caution about what only a state edit can do, if there is any such thing.
fn beyond_aliases(mapping: &Mapping) -> Option<String> {
    let taken = mapping
        .pairs
        .iter()
        .filter(|pair| !pair.takes_alias)
        .map(|pair| pair.old.label());
    let beyond = at_most(
        10,
        taken.chain(mapping.repointed.iter().map(|it| it.urn.label())),
    );
    (!beyond.is_empty()).then(|| {
        format!(
            "No alias can take over a URN that the program still uses, change a provider, or stand on a `.get` or on the child of a chart. \
         These need the state edit: {}.",
            beyond.join(", ")
        )
    })
}

impl HasEdit for Refactored {
    fn edit(&mut self) -> &mut EditReport {
        &mut self.edit
    }
}

impl Refactored {
    fn cautions(&self) -> impl Iterator<Item = Warning> {
        self.mapping
            .iter()
            .flat_map(|mapping| mapping.cautions.iter().cloned().map(Warning::OfMapping))
    }
}

impl Body for Refactored {
    fn findings(&self) -> Vec<&Finding> {
        self.edit.findings()
    }

    fn changes(&self) -> &[Change] {
        self.edit.changes()
    }

    fn warnings(&self) -> Vec<Warning> {
        let of_adoption = self.adoption.iter().flat_map(|it| it.cautions.clone());
        self.cautions()
            .chain(of_adoption)
            .chain(self.edit.warnings())
            .collect()
    }
}

impl View for Refactored {
    fn opening(&self, doc: &mut Doc, subject: &Subject) {
        let (Some(overview), Some(found)) = (&self.edit.overview, &self.mapping) else {
            return;
        };
        introduce(doc, subject, overview);
        doc.gap();
        if found.is_empty() && self.adoption.is_none() {
            doc.say(0, "No resource of the state has moved in this preview.");
        }
        mapping::table(doc, found);
        if let Some(report) = &self.adoption {
            adoption::conversions(doc, report);
        }
        for alias in self.aliases.iter().flatten() {
            let place = alias
                .source_position
                .as_ref()
                .map(|position| format!(", at {position}"))
                .unwrap_or_default();
            doc.heading(format!("{}{place}", alias.urn.label()));
            doc.code(2, &alias.code);
        }
        edit::summary_and_warnings(doc, &self.edit);
        for caution in self.cautions() {
            doc.gap();
            doc.warning(0, &caution);
        }
        edit::proofs(doc, &self.edit);
        mapping::the_rest(doc, found);
        doc.gap();
    }

    fn status(&self) -> String {
        let open = self
            .mapping
            .as_ref()
            .map_or(0, |it| it.ambiguous.len() + it.deletes.len());
        match open {
            0 => self.edit.status(),
            open => format!("{}; `up` would delete {open}", self.edit.status()),
        }
    }

    fn closing(&self, doc: &mut Doc, _: &Subject) {
        crate::cli::output::recipe::saved(doc, self.saved_recipe.as_deref(), &[]);
        crate::cli::output::edit_view::closing(doc, &self.edit, self.saved_recipe.is_some());
    }
}

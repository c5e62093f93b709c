//! `stackmend show`.

use std::path::PathBuf;

use clap::ArgMatches;

use crate::cli::args::{DiagnosisArgs, FormatArgs, LIVE, SourceArgs};
use crate::cli::commands::check::evidence::sides;
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::view::{Exit, View};
use crate::cli::output::{findings, values};
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::recipe::registry::Registry;
use crate::words::{at_most, count};
use crate::workflow::commands::listing::{self, Dependent, ShowReport, ShownResource};
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::report::{Report, Subject};

/// Show one resource, its provider, and what depends on it
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend show [OPTIONS] [STATE] <TARGET>",
    after_help = "TARGET is a URN, a URN glob, or a unique name.

Examples:
  stackmend show state.json assets
  stackmend show --stack dev assets --json
  stackmend show assets --ask --run-preview"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Start its provider, and put the cloud's values beside the state's; it only reads
    #[arg(long)]
    ask: bool,
    /// Let dynamic providers be asked too, which runs the code that the state holds for them
    #[arg(long, requires = "ask")]
    run_stored_code: bool,
    /// Put the program's values beside them, from this output of `pulumi preview --json`
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// The same, from a run of `pulumi preview`, and so of your program
    #[arg(long, conflicts_with = "preview", help_heading = LIVE)]
    run_preview: bool,
    /// Show secrets and provider settings
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    form: FormatArgs,
}

impl Args {
    pub fn run(mut self, matches: &ArgMatches) -> Result<Exit> {
        let (source, target) = self.sources.one_with_target("show", matches)?;
        let diagnosis = DiagnosisArgs {
            preview: self.preview.clone(),
            run_preview: self.run_preview,
            ask: self.ask,
            ..DiagnosisArgs::default()
        };
        let preview = diagnosis.read_preview()?;
        let compares = self.ask || self.run_preview || preview.is_some();
        let registry = compares.then(|| Registry::with(&[])).transpose()?;
        let examiner = registry.as_ref().map(|registry| Examiner {
            preview: preview.as_ref(),
            ..diagnosis.examiner(&self.sources, registry, self.show_secrets)
        });
        let shown = listing::show(
            context(None),
            &source,
            &target,
            self.show_secrets,
            examiner.as_ref(),
        );
        Ok(self.form.printer().print(&Report::of(&source, shown)))
    }
}

impl View for ShowReport {
    fn closing(&self, doc: &mut Doc, _: &Subject) {
        for resource in &self.resources {
            describe_copy(doc, resource);
        }
        findings::list(doc, &self.findings);
    }
}

fn describe_copy(doc: &mut Doc, resource: &ShownResource) {
    let mut title = vec![resource.row.urn.label()];
    title.extend_from_slice(&resource.row.flags);
    doc.heading(title.join(", "));
    let is_beside = |path: &PropertyPath| resource.evidence.is_some() && path.property().is_some();
    let leaves = values::leaves(&resource.state).into_iter();
    for (path, value) in leaves.filter(|(path, _)| !is_beside(path)) {
        doc.line(
            2,
            [
                (Tone::Dim, format!("{path}: ")),
                (Tone::Plain, values::whole(&value)),
            ],
        );
    }
    if let Some(evidence) = &resource.evidence {
        doc.gap();
        sides(doc, evidence);
    }
    describe_ties(doc, resource);
}

fn describe_ties(doc: &mut Doc, resource: &ShownResource) {
    if let Some(provider) = &resource.provider {
        let rest = if resource.provider_exists {
            format!(
                "version {}",
                resource.provider_version.as_deref().unwrap_or("unknown")
            )
        } else {
            "which is not in the state".to_owned()
        };
        doc.gap();
        doc.labelled(
            0,
            Tone::Strong,
            "Provider:",
            format!("{}, {rest}", provider.label()),
        );
    }
    doc.gap();
    doc.labelled(
        0,
        Tone::Strong,
        "Needed by:",
        count(resource.dependents.len(), "resource"),
    );
    let describe = |dependent: &Dependent| {
        format!(
            "{}, as its {}",
            dependent.urn.label(),
            dependent.links.join(" and ")
        )
    };
    for line in at_most(50, resource.dependents.iter().map(describe)) {
        doc.line(2, [(Tone::Plain, line)]);
    }
    if !resource.goes_with.is_empty() {
        doc.gap();
        doc.labelled(
            0,
            Tone::Strong,
            "Would go with it:",
            count(resource.goes_with.len(), "resource"),
        );
        for urn in &resource.goes_with {
            doc.line(2, [(Tone::Plain, urn.label())]);
        }
    }
}

//! `stackmend show`.

use clap::ArgMatches;

use crate::cli::args::{FormatArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::values;
use crate::cli::output::view::{Exit, View};
use crate::error::Result;
use crate::words::{at_most, count};
use crate::workflow::commands::listing::{self, Dependent, ShowReport, ShownResource};
use crate::workflow::report::{Report, Subject};

/// Show one resource, its provider, and what depends on it
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend show [OPTIONS] [STATE] <TARGET>",
    after_help = "TARGET is a URN, a URN glob, or a unique name.

Examples:
  stackmend show state.json assets
  stackmend show --stack dev assets --json"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Show secrets and provider settings
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    form: FormatArgs,
}

impl Args {
    pub fn run(mut self, matches: &ArgMatches) -> Result<Exit> {
        let (source, target) = self.sources.one_with_target("show", matches)?;
        let shown = listing::show(context(None), &source, &target, self.show_secrets);
        Ok(self.form.printer().print(&Report::of(&source, shown)))
    }
}

impl View for ShowReport {
    fn closing(&self, doc: &mut Doc, _: &Subject) {
        for resource in &self.resources {
            describe_copy(doc, resource);
        }
    }
}

fn describe_copy(doc: &mut Doc, resource: &ShownResource) {
    let mut title = vec![resource.row.urn.label()];
    title.extend_from_slice(&resource.row.flags);
    doc.heading(title.join(", "));
    for (path, value) in values::leaves(&resource.state) {
        doc.line(
            2,
            [
                (Tone::Dim, format!("{path}: ")),
                (Tone::Plain, values::whole(&value)),
            ],
        );
    }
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

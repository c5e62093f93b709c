//! `stackmend redact`.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use crate::cli::args::{FormatArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::printer::Printer;
use crate::cli::output::view::{Exit, View, introduce};
use crate::error::Result;
use crate::words::at_most;
use crate::workflow::commands::redact::{RedactReport, write_redacted};
use crate::workflow::report::{Report, Subject};

/// Write a copy to share, with its faults and without its names and values
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend redact [OPTIONS] [STATE] --output <FILE>",
    after_help = "Examples:
  stackmend redact state.json -o shared.json
  stackmend redact --stack prod -o shared.json"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// A new file; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    form: FormatArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let source = self.sources.one(matches)?;
        let printer = Printer {
            to_stderr: self.output == Path::new("-"),
            ..self.form.printer()
        };
        Ok(printer.print(&Report::of(
            &source,
            write_redacted(context(None), &source, &self.output),
        )))
    }
}

impl View for RedactReport {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        introduce(doc, subject, &self.overview);
        doc.heading("Kept:");
        for kind in self.kept {
            doc.labelled(2, Tone::Plain, "-", kind);
        }
        doc.gap();
        if !self.own_types.is_empty() {
            doc.say(
                0,
                format!(
                    "Your components' types are {}.",
                    at_most(20, self.own_types.iter().cloned()).join(", ")
                ),
            );
        }
        doc.say(
            0,
            "Every other name, key, text and number has a pseudonym that cannot be guessed back.",
        );
        doc.gap();
        match &self.warning {
            Some(warning) => doc.warning(0, warning),
            None => doc.say(0, "`stackmend check` finds the same faults in the copy."),
        }
        let place = if self.output == "-" {
            "the copy to standard output"
        } else {
            &self.output
        };
        doc.labelled(
            0,
            Tone::Good,
            "Done:",
            format!("Wrote {place}. It is marked as redacted, and is not for import."),
        );
    }
}

//! `stackmend find`.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use serde::Serialize;

use crate::check::families::leaks::Leaks;
use crate::cli::args::{FormatArgs, ManyArgs, SourceArgs};
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::values;
use crate::cli::output::view::{Exit, Part, View, introduce};
use crate::error::{Error, Result};
use crate::json::special::MASK;
use crate::recipe::params::read_value;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::words::count;
use crate::workflow::commands::find::SecretSought;
use crate::workflow::commands::find::{FindReport, Match, Search};
use crate::workflow::report::{Body, Report, Subject};
use crate::workflow::warning::Warning;

/// Find a literal text in ids, values, keys and secrets
#[derive(clap::Args)]
#[command(
    override_usage = "stackmend find [OPTIONS] <TEXT> [STATE]...\n       stackmend find [OPTIONS] \
                      --text-file <FILE> [STATE]...",
    after_help = "Exits with 1 if the text is nowhere. A text from --text-file is a secret: it is also found
escaped or in Base64, in earlier updates, and in backups.

Examples:
  stackmend find 111122223333 state.json
  stackmend find --text-file password.txt --all-stacks"
)]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    /// Take the text from this file, and never show it
    #[arg(long, value_name = "FILE")]
    text_file: Option<PathBuf>,
    /// Show secrets and provider settings
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    form: FormatArgs,
    #[command(flatten)]
    many: ManyArgs,
}

#[derive(Serialize)]
struct Found<'a> {
    #[serde(flatten)]
    report: FindReport,
    #[serde(skip)]
    text: &'a str,
    #[serde(skip)]
    text_file: Option<&'a Path>,
}

impl Args {
    pub fn run(mut self, matches: &ArgMatches) -> Result<Exit> {
        let text = match &self.text_file {
            Some(path) => read_value(path)?,
            None if self.sources.states.is_empty() => String::new(),
            None => self.sources.states.remove(0).to_string_lossy().into_owned(),
        };
        if text.is_empty() {
            return Err(Error::input("there is no text to find").hint(
                "Write `stackmend find TEXT state.json`, or name a file that holds it with \
                 --text-file.",
            ));
        }
        let mut sources = self.sources.with_many(&self.many, matches)?;
        if sources.is_empty() {
            sources.push(self.sources.selected()?);
        }
        let search = Search {
            text: &text,
            secret: self.text_file.as_deref().map(|file| SecretSought {
                file,
                finder: Leaks::of_text(&text),
            }),
            show_secrets: self.show_secrets,
        };
        let reports = context(None).each("Searching", self.many.jobs, &sources, |source| {
            let mut report = Report::new(
                Subject::of(source),
                Found {
                    report: FindReport::default(),
                    text: &text,
                    text_file: self.text_file.as_deref(),
                },
            );
            report.attempt(|found| search.run(context(None), source, &mut found.report));
            report
        });
        let exit = self.form.printer().print_all(&reports, Part::Whole);
        let is_nowhere = reports
            .iter()
            .all(|report| report.body.report.matches.is_empty());
        Ok(if is_nowhere {
            exit.max(Exit::Found)
        } else {
            exit
        })
    }
}

impl Body for Found<'_> {
    fn warnings(&self) -> Vec<Warning> {
        self.report.warnings()
    }
}

impl View for Found<'_> {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let Some(overview) = &self.report.overview else {
            return;
        };
        introduce(doc, subject, overview);
        doc.gap();
        for own in self
            .report
            .matches
            .chunk_by(|one, next| one.urn == next.urn)
        {
            doc.line(
                2,
                [(
                    Tone::Strong,
                    own[0]
                        .urn
                        .as_ref()
                        .map_or("the deployment".to_owned(), Urn::label),
                )],
            );
            for found in own {
                doc.line(
                    6,
                    [
                        (Tone::Dim, format!("{}: ", found.path)),
                        (Tone::Plain, self.describe(found)),
                    ],
                );
            }
        }
        for warning in self.warnings() {
            doc.gap();
            doc.warning(0, &warning);
        }
        doc.gap();
        doc.labelled(0, Tone::Strong, "Result:", format!("{}.", self.status()));
        self.next_step(doc);
    }

    fn status(&self) -> String {
        let found = match self.report.matches.len() {
            0 => "not found".to_owned(),
            places => format!("found in {}", count(places, "place")),
        };
        match self.report.closed_secrets {
            0 => found,
            closed => format!("{found}; {} not searched", count(closed, "secret")),
        }
    }
}

impl Found<'_> {
    fn describe(&self, found: &Match) -> String {
        let value = found
            .value
            .as_ref()
            .map_or("in the key".to_owned(), |value| {
                values::around(value.get(), self.text)
            });
        match (found.in_secret, value == MASK) {
            (true, _) => format!("{value}, inside a secret"),
            (false, true)
                if self.text_file.is_none() && found.urn.as_ref().is_some_and(Urn::is_provider) =>
            {
                format!("{value}, a provider's setting, which --show-secrets shows")
            }
            (false, true) => format!("{value}, stored in plain text"),
            (false, false) => value,
        }
    }

    fn next_step(&self, doc: &mut Doc) {
        if let Some(earlier) = &self.report.earlier {
            let updates = at_most(20, earlier.updates.iter().map(u64::to_string)).join(", ");
            if !updates.is_empty() {
                doc.warning(0, format!("The backend's history has it in plain text, after these updates: {updates}. No edit changes those, so replace the secret."));
            }
            for backup in &earlier.backups {
                doc.warning(
                    0,
                    format!("The backup {} has it in plain text.", backup.display()),
                );
            }
            if earlier.unsearched > 0 {
                doc.say(
                    0,
                    format!(
                        "{} of the history were searched, and {} not.",
                        count(earlier.searched, "update"),
                        earlier.unsearched
                    ),
                );
            }
            if let Some(cause) = &earlier.no_history {
                doc.say(0, format!("The history was not searched: {cause}."));
            }
        }
        for offer in &self.report.cures {
            doc.say(0, format!("{}:", offer.summary));
            doc.command(2, &offer.dry_run());
            if self.text_file.is_none() {
                doc.hint(0, "If it is a password, give it with `--text-file FILE`, which offers to make a secret of it.");
            }
        }
    }
}

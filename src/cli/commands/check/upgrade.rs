//! The report of `check --upgrade`.

use serde::Serialize;

use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::findings;
use crate::cli::output::view::{Exit, View};
use crate::diagnose::forecast::steps::UpgradeStep;
use crate::error::Error;
use crate::words::count;
use crate::workflow::inspect::forecast::ForecastRequest;
use crate::workflow::inspect::forecast::report::{ForecastReport, ForeseenOp};
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::{Body, Report, Subject};

const HEADINGS: [(&codes::Code, &str); 8] = [
    (&codes::UPGRADE_REJECTS_SETTING, "Settings that it refuses"),
    (&codes::UPGRADE_DROPS_TYPE, "Types that it does not have"),
    (
        &codes::UPGRADE_RENAMES_TYPE,
        "Types that it has under another token",
    ),
    (&codes::UPGRADE_CANNOT_READ, "Entries that it cannot read"),
    (&codes::UPGRADE_REJECTS_INPUT, "Inputs that it refuses"),
    (&codes::UPGRADE_REPLACES, "Replacements"),
    (&codes::UPGRADE_CHANGES_VALUE, "Updates that change a value"),
    (&codes::UPGRADE_UPDATES, "Harmless updates"),
];

#[derive(Serialize)]
pub struct Forecasted {
    /// None for a stack that does not use the package.
    forecast: Option<ForecastReport>,
    #[serde(skip)]
    is_strict: bool,
}

pub fn forecast(
    request: &ForecastRequest<'_>,
    sources: &[StateSource],
    jobs: u8,
    is_strict: bool,
) -> Vec<Report<Forecasted>> {
    let context = context(None);
    let mut reports = context.each("Asking", jobs, sources, |source| {
        let body = Forecasted {
            forecast: None,
            is_strict,
        };
        let mut report = Report::new(Subject::of(source), body);
        let found = report.attempt(|_| request.run(context, &Loaded::load(context, source)?));
        report.body.forecast = found.flatten();
        report
    });
    // A misspelled package must not pass for a ready one.
    if reports
        .iter()
        .all(|it| it.error.is_none() && it.body.forecast.is_none())
    {
        let package = &request.choice.package;
        for report in &mut reports {
            report.error = Some(
                Error::input(format!(
                    "no resource has a provider of the package `{package}`"
                ))
                .hint("`stackmend list STATE --type 'pulumi:providers:*'` shows the packages."),
            );
        }
    }
    reports
}

impl Body for Forecasted {
    fn findings(&self) -> Vec<&Finding> {
        let all = self.forecast.iter();
        all.flat_map(|it| it.causes.iter().chain(&it.unasked))
            .collect()
    }
}

impl View for Forecasted {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let Some(forecast) = &self.forecast else {
            return;
        };
        doc.heading(format!(
            "{}: {} {} answered for {}",
            subject.name,
            forecast.package,
            forecast.to,
            count(forecast.resources.len(), "resource")
        ));
        for alike in forecast.causes.chunk_by(|one, next| one.code == next.code) {
            let heading = HEADINGS.iter().find(|(code, _)| alike[0].is(code));
            doc.heading(heading.map_or("", |(_, heading)| heading));
            findings::list(doc, alike);
        }
        if !forecast.unasked.is_empty() {
            doc.heading("What it was not asked about");
            findings::list(doc, &forecast.unasked);
        }
        doc.heading("The steps, in order");
        for (number, step) in (1..).zip(&forecast.steps) {
            numbered(doc, number, step);
        }
        let tone = if self.exit() == Exit::Done {
            Tone::Good
        } else {
            Tone::Bad
        };
        doc.gap();
        doc.labelled(0, tone, "Result:", format!("{}.", self.status()));
    }

    fn exit(&self) -> Exit {
        let warns = self
            .findings()
            .iter()
            .any(|it| it.severity == Severity::Warning);
        if self.forecast.as_ref().is_some_and(|it| !it.ready) || (self.is_strict && warns) {
            Exit::Found
        } else {
            Exit::Done
        }
    }

    fn status(&self) -> String {
        let Some(forecast) = &self.forecast else {
            return "does not use it".to_owned();
        };
        let mut parts = Vec::new();
        if forecast
            .causes
            .iter()
            .any(|it| it.is(&codes::UPGRADE_REJECTS_SETTING))
        {
            parts.push("a setting is refused".to_owned());
        }
        for (op, deed) in [
            (ForeseenOp::Fail, "would fail"),
            (ForeseenOp::Replace, "would be replaced"),
            (ForeseenOp::Update, "would be updated"),
        ] {
            let resources = forecast.count(op);
            if resources > 0 {
                parts.push(format!("{resources} {deed}"));
            }
        }
        if !forecast.unasked.is_empty() {
            parts.push("not all could be asked about".to_owned());
        }
        let verdict = if forecast.ready { "ready" } else { "not ready" };
        match parts.as_slice() {
            [] if forecast.ready => "ready, with no change".to_owned(),
            [] => verdict.to_owned(),
            _ => format!("{verdict}: {}", parts.join(", ")),
        }
    }
}

fn numbered(doc: &mut Doc, number: usize, step: &UpgradeStep) {
    doc.labelled(2, Tone::Strong, &format!("{number}."), &step.text);
    for change in &step.changes {
        doc.say(5, change);
    }
    for command in &step.commands {
        doc.command(5, command);
    }
}

//! The report of `check --destroy`.

use serde::Serialize;

use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::cli::console::context;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::teardown;
use crate::cli::output::view::{Exit, View, introduce};
use crate::diagnose::advice::Setting;
use crate::diagnose::teardown::blocker::{Blocker, Way};
use crate::prose::prose;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::{StateSource, setting};
use crate::workflow::inspect::teardown::{TeardownReport, TeardownRequest};
use crate::workflow::report::{Body, Overview, Report, Subject};

#[derive(Default, Serialize)]
pub struct Surveyed {
    destroy: Option<TeardownReport>,
    /// One for each blocker.
    #[serde(skip)]
    findings: Vec<Finding>,
    #[serde(skip)]
    overview: Option<Overview>,
}

/// `evidence` are the flags that give `unblock` the same log.
pub fn survey(
    request: &TeardownRequest<'_>,
    sources: &[StateSource],
    jobs: u8,
    evidence: &[String],
) -> Vec<Report<Surveyed>> {
    let context = context(None);
    context.each("Checking", jobs, sources, |source| {
        let mut report = Report::<Surveyed>::about(source);
        report.attempt(|body| {
            let loaded = Loaded::load(context, source)?;
            let found = request.survey(context, &loaded)?.report;
            let arguments = source.arguments();
            let setting = setting(source, &loaded.state, &arguments);
            body.findings = found
                .blockers
                .iter()
                .map(|it| finding(it, setting, evidence))
                .collect();
            (body.overview, body.destroy) = (Some(Overview::of(&loaded.state)), Some(found));
            Ok(())
        });
        report
    })
}

fn finding(blocker: &Blocker, setting: Setting<'_>, evidence: &[String]) -> Finding {
    let offer = |way: &Way| Offer {
        summary: way.description(blocker.kind).to_owned(),
        args: [
            &["unblock".to_owned()],
            setting.arguments,
            evidence,
            &way.arguments(blocker.kind),
            &setting.output_arguments(),
        ]
        .concat(),
        is_planned: true,
        ..Offer::default()
    };
    let mut verdict = Verdict {
        urn: blocker.urns.first().cloned(),
        urns: blocker.urns.clone(),
        offers: blocker.ways.iter().map(offer).collect(),
        ..Verdict::new(&codes::BLOCKS_DESTROY, &blocker.message)
    };
    if !blocker.hint.is_empty() {
        verdict = verdict.hinted(&blocker.hint);
    }
    if !blocker.is_certain {
        verdict = Verdict {
            severity: Severity::Note,
            ..verdict.likely(Test::AskProviders)
        };
    }
    Finding::untried(&verdict, &setting.wording())
}

impl Body for Surveyed {
    fn findings(&self) -> Vec<&Finding> {
        self.findings.iter().collect()
    }
}

impl View for Surveyed {
    fn closing(&self, doc: &mut Doc, subject: &Subject) {
        let (Some(overview), Some(report)) = (&self.overview, &self.destroy) else {
            return;
        };
        introduce(doc, subject, overview);
        teardown::losses(doc, &report.outcome);
        teardown::leftovers(doc, &report.outcome);
        for (blocker, finding) in report.blockers.iter().zip(&self.findings) {
            teardown::blocker(doc, blocker, subject);
            for offer in &finding.offers {
                doc.say(2, format!("{}:", offer.summary));
                doc.command(4, &offer.dry_run());
            }
        }
        doc.heading("Not looked at");
        for sentence in &report.not_looked_at {
            doc.say(2, sentence);
        }
        doc.gap();
        if report.ready {
            doc.labelled(0, Tone::Good, "Result:", format!("{}.", self.status()));
        } else {
            let repair = subject.command("repair").arg("--destroy");
            doc.labelled(
                0,
                Tone::Bad,
                "Result:",
                prose!(
                    "{}. {} makes one plan for all of it.",
                    self.status(),
                    repair
                ),
            );
        }
    }

    fn exit(&self) -> Exit {
        if self.destroy.as_ref().is_some_and(|it| !it.ready) {
            Exit::Found
        } else {
            Exit::Done
        }
    }

    fn status(&self) -> String {
        let blockers = self.destroy.iter().flat_map(|it| &it.blockers);
        match teardown::certain_kinds(blockers).as_str() {
            "" => "nothing that was looked at is known to block a destroy".to_owned(),
            kinds => format!("blocked: {kinds}"),
        }
    }
}

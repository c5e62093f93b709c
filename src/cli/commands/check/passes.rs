//! The part of the gate's report on what it lets through, and on what it did not see.

use crate::cli::output::doc::{Doc, Tone};
use crate::diagnose::screening::pass::{Pass, PassReason};
use crate::diagnose::screening::stop::Screening;
use crate::grouping::grouped;
use crate::runs::step::StepOp;
use crate::state::urn::{Urn, displayed_type};
use crate::words::at_most;
use crate::workflow::inspect::screening::{GateReport, Unseen};

pub const MOST_NAMED: usize = 30;

pub fn names<'u>(urns: impl IntoIterator<Item = &'u Urn>) -> String {
    let quoted = urns.into_iter().map(|urn| {
        let kind = urn.type_token().rsplit(':').next().unwrap_or_default();
        format!("`{}` (`{kind}`)", urn.name())
    });
    at_most(MOST_NAMED, quoted).join(", ")
}

pub fn each(doc: &mut Doc, screening: &Screening) {
    doc.gap();
    for Pass { urn, op, why, .. } in &screening.passes {
        let text = format!(
            "`{}` (`{}`) passes. {why}",
            urn.name(),
            displayed_type(urn.type_token())
        );
        doc.labelled(0, Tone::Good, op.name(), text);
    }
}

pub fn summary(doc: &mut Doc, gate: &GateReport) {
    let Screening {
        stops,
        passes,
        routine,
        ..
    } = &gate.screening;
    let allowed = stops.iter().filter(|stop| stop.is_allowed);
    doc.gap();
    list(
        doc,
        Tone::Warn,
        "allowed:",
        "",
        allowed.filter_map(|stop| stop.urn.as_ref()),
    );
    let exempted = passes
        .iter()
        .filter(|pass| pass.reason == PassReason::Exempted);
    for alike in grouped(exempted, |&pass| &pass.rule) {
        let lead = format!(
            "by the rule for `{}` in `stackmend.yaml`: ",
            alike[0].rule.as_deref().unwrap_or_default()
        );
        list(
            doc,
            Tone::Warn,
            "exempted:",
            &lead,
            alike.iter().map(|pass| &pass.urn),
        );
    }
    let holding = passes.iter().filter(|pass| pass.holds.is_some());
    list(
        doc,
        Tone::Note,
        "updated:",
        "these hold data, and no risk was seen: ",
        holding.map(|pass| &pass.urn),
    );
    let harmless = passes
        .iter()
        .filter(|pass| pass.op != StepOp::Update && pass.reason != PassReason::Exempted);
    list(
        doc,
        Tone::Dim,
        "passes:",
        "deleted or replaced, each for a reason that --explain gives: ",
        harmless.map(|pass| &pass.urn),
    );
    if stops.is_empty() && routine.is_empty() {
        doc.say(0, "The preview shows no delete and no replacement.");
    }
    if gate.passed && !gate.not_seen.is_empty() {
        let unseen: Vec<&str> = gate.not_seen.iter().map(|it| in_words(*it)).collect();
        doc.labelled(0, Tone::Dim, "not seen:", format!("{}.", unseen.join("; ")));
    }
}

fn list<'u>(
    doc: &mut Doc,
    tone: Tone,
    label: &str,
    lead: &str,
    urns: impl Iterator<Item = &'u Urn>,
) {
    let names = names(urns);
    if !names.is_empty() {
        doc.labelled(0, tone, label, format!("{lead}{names}."));
    }
}

fn in_words(unseen: Unseen) -> &'static str {
    match unseen {
        Unseen::State => "old copies that wait to be deleted, which only the state has",
        Unseen::UnchangedResources => {
            "what the unchanged resources declare, which `--show-sames` adds"
        }
        Unseen::Cloud => "changes made in the cloud, which `--refresh` or `--ask` reads",
        Unseen::Program => "what `up` would do, since this previews only a refresh",
    }
}

//! What an adoption found, with what needs a person last.

use super::doc::{Doc, Tone};
use crate::adoption::result::{AdoptionOutcome, AdoptionResult};
use crate::command::joined;
use crate::words::{at_most, count};
use crate::workflow::commands::adopt::{AdoptReport, NextStep};

const MOST_STEPS: usize = 20;

pub fn results(doc: &mut Doc, report: &AdoptReport) {
    listed(doc, report, true);
}

/// For `refactor`, whose `--map` takes no id.
pub fn conversions(doc: &mut Doc, report: &AdoptReport) {
    listed(doc, report, false);
}

fn listed(doc: &mut Doc, report: &AdoptReport, takes_ids: bool) {
    let parts = [
        (AdoptionOutcome::Adopted, "Found, to be adopted"),
        (
            AdoptionOutcome::Absent,
            "Not in the cloud, and left for `up`",
        ),
        (
            AdoptionOutcome::Generated,
            "Only a state can hold these, so `up` makes them anew",
        ),
        (
            AdoptionOutcome::NextLevel,
            "These wait for the values above. Run this again afterwards, with a new preview",
        ),
        (AdoptionOutcome::Refused, "Found, and not adopted"),
        (AdoptionOutcome::CannotTell, "Cannot tell"),
    ];
    for (outcome, title) in parts {
        let own: Vec<&AdoptionResult> = report
            .results
            .iter()
            .filter(|it| it.outcome == outcome)
            .collect();
        if !own.is_empty() {
            doc.heading(title);
        }
        for result in own {
            one(doc, result);
            if takes_ids && outcome == AdoptionOutcome::CannotTell {
                ways_to_map(doc, result, &report.results);
            }
        }
    }
    if report
        .results
        .iter()
        .any(|it| it.outcome == AdoptionOutcome::CannotTell && !it.was_pending)
    {
        doc.gap();
        doc.say(0, "Where one of those exists, `up` would create a second. Where it is new, nothing needs doing.");
    }
    if let Some(steps) = &report.next_up {
        next_up(doc, steps);
    }
    for caution in &report.cautions {
        doc.gap();
        doc.warning(0, caution);
    }
}

fn one(doc: &mut Doc, result: &AdoptionResult) {
    let is_adopted = result.outcome == AdoptionOutcome::Adopted;
    let mut line = vec![if is_adopted {
        (Tone::Good, format!("+ {}", result.urn.label()))
    } else {
        (Tone::Plain, result.urn.label())
    }];
    line.extend(result.id.iter().map(|id| (Tone::Plain, format!("  {id}"))));
    line.extend(
        result
            .found_by
            .map(|by| (Tone::Dim, format!("  {}", by.words()))),
    );
    if result.was_pending && result.outcome == AdoptionOutcome::Absent {
        line.push((Tone::Dim, "  its pending create is cleared".to_owned()));
    }
    doc.line(2, line);
    if let Some(old) = &result.replaces {
        let text = if *old == result.urn {
            "It was only looked up, and is managed from now on.".to_owned()
        } else {
            format!("It takes the place of {}, which is forgotten.", old.label())
        };
        doc.say(6, text);
    }
    if !result.message.is_empty() {
        doc.say(6, &result.message);
    }
    if !result.updates.is_empty() {
        let keys: Vec<String> = result
            .updates
            .iter()
            .map(|key| format!("`{key}`"))
            .collect();
        doc.labelled(
            6,
            Tone::Warn,
            "differs:",
            format!("`up` would update {}.", keys.join(", ")),
        );
    }
}

fn ways_to_map(doc: &mut Doc, result: &AdoptionResult, all: &[AdoptionResult]) {
    if !result.look_for.is_empty() {
        doc.labelled(6, Tone::Note, "look for:", result.look_for.join(", "));
    }
    let is_unique = all
        .iter()
        .filter(|it| it.urn.name() == result.urn.name())
        .count()
        == 1
        && !result.urn.name().starts_with('-');
    let name = if is_unique {
        result.urn.name()
    } else {
        result.urn.as_str()
    };
    let unknown = ["ID".to_owned()];
    let ids = if result.candidates.is_empty() {
        &unknown[..]
    } else {
        &result.candidates
    };
    for id in ids.iter().filter(|_| !result.urn.is_provider()) {
        doc.code(6, &joined(&["--map".to_owned(), format!("{name}={id}")]));
    }
}

fn next_up(doc: &mut Doc, steps: &[NextStep]) {
    doc.gap();
    if steps.is_empty() {
        doc.labelled(
            0,
            Tone::Good,
            "Afterwards:",
            "the preview is clean, as a throwaway copy has shown.",
        );
        return;
    }
    doc.labelled(
        0,
        Tone::Strong,
        "Afterwards:",
        format!(
            "`up` would make {}, as a throwaway copy has shown.",
            count(steps.len(), "change")
        ),
    );
    let line = |step: &NextStep| {
        format!(
            "{:9}{}  {}",
            step.op.name(),
            step.urn.label(),
            step.keys.join(", ")
        )
        .trim_end()
        .to_owned()
    };
    for line in at_most(MOST_STEPS, steps.iter().map(line)) {
        doc.line(2, [(Tone::Plain, line)]);
    }
}

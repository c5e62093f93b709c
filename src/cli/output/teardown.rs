//! What a destroy would meet, lose and leave.

use super::doc::{Doc, Tone};
use crate::command::Places;
use crate::diagnose::teardown::blocker::Blocker;
use crate::diagnose::teardown::outcome::{Object, Outcome};
use crate::words::{at_most, count};
use crate::workflow::commands::unblock::Unblocked;
use crate::workflow::report::Subject;

const MOST_NAMED: usize = 10;
const MOST_LOSSES: usize = 40;

pub fn blocker(doc: &mut Doc, blocker: &Blocker, subject: &Subject) {
    let verb = if blocker.is_certain {
        "Blocks it"
    } else {
        "May block it"
    };
    doc.heading(format!("{verb}: {}", blocker.kind.name()));
    doc.say(2, &blocker.message);
    for label in at_most(MOST_NAMED, blocker.urns.iter().map(|urn| urn.label())) {
        doc.line(4, [(Tone::Plain, label)]);
    }
    if !blocker.hint.is_empty() {
        doc.hint(2, blocker.hint.filled(Places::of_state(&subject.arguments)));
    }
}

fn objects(doc: &mut Doc, heading: &str, all: &[Object], most: usize) {
    if all.is_empty() {
        return;
    }
    doc.heading(heading);
    for object in all.iter().take(most) {
        let remark = if object.remark.is_empty() {
            String::new()
        } else {
            format!("  {}", object.remark)
        };
        doc.line(
            2,
            [
                (
                    Tone::Plain,
                    format!("{}  {}", object.urn.label(), object.id),
                ),
                (Tone::Dim, remark),
            ],
        );
    }
    if all.len() > most {
        doc.say(
            2,
            format!("And {} more; JSON has them all.", all.len() - most),
        );
    }
}

pub fn losses(doc: &mut Doc, outcome: &Outcome) {
    objects(
        doc,
        "A destroy deletes these, with their data",
        &outcome.loses,
        MOST_LOSSES,
    );
    objects(
        doc,
        "It deletes these, and what their types hold is not known",
        &outcome.may_lose,
        MOST_LOSSES,
    );
    if outcome.others > 0 {
        doc.gap();
        doc.say(
            0,
            format!(
                "It deletes {} whose type holds no data.",
                count(outcome.others, "object")
            ),
        );
    }
}

/// All are listed, since no state will name them afterwards.
pub fn leftovers(doc: &mut Doc, outcome: &Outcome) {
    objects(
        doc,
        "These stay in the cloud, if they exist. Delete them yourself, or adopt them by these ids",
        &outcome.leaves,
        usize::MAX,
    );
}

/// What must be seen before the edit is agreed to.
pub fn before_edit(doc: &mut Doc, unblocked: &Unblocked, subject: &Subject) {
    losses(doc, &unblocked.outcome);
    for remaining in &unblocked.blockers {
        blocker(doc, remaining, subject);
    }
    doc.gap();
}

/// The kinds that are known to block, as a list; empty if none is.
pub fn certain_kinds<'b>(blockers: impl Iterator<Item = &'b Blocker>) -> String {
    let mut kinds: Vec<&str> = blockers
        .filter(|it| it.is_certain)
        .map(|it| it.kind.name())
        .collect();
    kinds.dedup();
    kinds.join(", ")
}

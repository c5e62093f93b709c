//! A mapping as people read it: one table, and what is left.

use super::doc::{Doc, Tone};
use super::findings;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::grouping::grouped;
use crate::pairing::{Mapping, Pair};
use crate::state::urn::Urn;
use crate::words::{at_most, count, non_empty};

const MOST_ROWS: usize = 200;
const MOST_NAMED: usize = 8;
const WIDEST: usize = 32;

/// A preview's findings, with those of its mapping as one table and one command.
pub fn among_findings(doc: &mut Doc, mapping: &Mapping, all: &[Finding]) {
    let is_row = |finding: &Finding| finding.is(&codes::LIKELY_RENAME);
    let (rows, mut others): (Vec<Finding>, Vec<Finding>) = all.iter().cloned().partition(is_row);
    let rest =
        others.split_off(others.partition_point(|finding| finding.severity == Severity::Error));
    findings::list(doc, &others);
    if let Some(first) = rows.first() {
        doc.gap();
        doc.labelled(
            0,
            Tone::Warn,
            "likely-rename (likely):",
            "the program seems to have been refactored. As things are, `up` would delete these \
             and create them anew.",
        );
        table(doc, mapping);
        if let Some(command) = &first.settled_by {
            doc.labelled(2, Tone::Note, "to be sure:", format!("`{command}`"));
        }
        doc.hint(2, &first.next_step);
        for offer in all
            .iter()
            .filter(|finding| is_row(finding))
            .flat_map(|finding| &finding.offers)
            .take(1)
        {
            doc.command(4, &offer.dry_run());
            findings::proof(doc, 4, offer, true);
        }
    }
    findings::list(doc, &rest);
}

pub fn table(doc: &mut Doc, mapping: &Mapping) {
    let shown = &mapping.pairs[..mapping.pairs.len().min(MOST_ROWS)];
    let width = |text: fn(&Pair) -> String| {
        shown
            .iter()
            .map(|pair| text(pair).chars().count())
            .max()
            .unwrap_or_default()
            .min(2 * WIDEST)
    };
    let [old, new] = [width(|pair| pair.old.label()), width(destination)];
    for pair in shown {
        doc.line(
            2,
            [
                (Tone::Warn, "~ ".to_owned()),
                (Tone::Strong, format!("{:old$}", pair.old.label())),
                (Tone::Plain, format!(" => {:new$}", destination(pair))),
                (Tone::Dim, format!("  {}", pair.reason)),
            ],
        );
    }
    if shown.len() < mapping.pairs.len() {
        doc.line(
            2,
            [(
                Tone::Dim,
                format!(
                    "… and {}; --json lists them all",
                    count(mapping.pairs.len() - shown.len(), "more pair")
                ),
            )],
        );
    }
    rows(doc, Tone::Good, "+", &mapping.added, "added to the state");
    rows(
        doc,
        Tone::Bad,
        "-",
        &mapping.forgotten,
        "emptied, and forgotten",
    );
    for alike in grouped(&mapping.repointed, |&it| &it.provider) {
        let names = at_most(MOST_NAMED, alike.iter().map(|it| it.urn.name().to_owned()));
        let (who, verb) = match alike.as_slice() {
            [only] => (only.urn.label(), "gets"),
            _ => (names.join(", "), "get"),
        };
        let remark = format!("  {verb} the provider {}", alike[0].provider.name());
        doc.line(
            2,
            [
                (Tone::Warn, "~ ".to_owned()),
                (Tone::Strong, who),
                (Tone::Dim, remark),
            ],
        );
    }
}

/// The new name, with whatever else of the URN changes.
fn destination(pair: &Pair) -> String {
    let (old, new) = (&pair.old, &pair.new);
    let name = if old.type_token() == new.type_token() {
        new.name().to_owned()
    } else {
        new.label()
    };
    match (old.parts(), new.parts()) {
        (Some(old), Some(new)) if old.project != new.project => {
            format!("{name}, in {}", new.project)
        }
        (Some(old), Some(new)) if old.ancestry() != new.ancestry() => {
            match non_empty(new.ancestry()) {
                Some(types) => format!(
                    "{name}, under the {}",
                    types.rsplit(':').next().unwrap_or(types)
                ),
                None => format!("{name}, at the top"),
            }
        }
        _ => name,
    }
}

fn rows(doc: &mut Doc, tone: Tone, sign: &str, urns: &[Urn], remark: &str) {
    for label in at_most(MOST_ROWS, urns.iter().map(Urn::label)) {
        doc.line(
            2,
            [
                (tone, format!("{sign} ")),
                (Tone::Strong, label),
                (Tone::Dim, format!("  {remark}")),
            ],
        );
    }
}

/// What the mapping leaves to the next `up`, the worst last.
pub fn the_rest(doc: &mut Doc, mapping: &Mapping) {
    if !mapping.creates.is_empty() {
        doc.heading(format!(
            "`up` will create {}:",
            count(mapping.creates.len(), "resource")
        ));
        rows(doc, Tone::Good, "+", &mapping.creates, "");
    }
    if !mapping.ambiguous.is_empty() {
        doc.heading(format!(
            "Ambiguous, and left alone. `up` would delete {}:",
            count(mapping.ambiguous.len(), "resource")
        ));
        for ambiguity in mapping.ambiguous.iter().take(MOST_ROWS) {
            let names = at_most(
                5,
                ambiguity.candidates.iter().map(|urn| urn.name().to_owned()),
            )
            .join(", ");
            doc.line(
                2,
                [
                    (Tone::Warn, "? ".to_owned()),
                    (Tone::Strong, ambiguity.old.label()),
                    (Tone::Plain, format!("  may be {names}")),
                ],
            );
        }
        doc.hint(2, "Settle each with `--map OLD=NEW`.");
    }
    if !mapping.deletes.is_empty() {
        doc.gap();
        doc.labelled(
            0,
            Tone::Bad,
            "DELETES:",
            format!(
                "`up` will delete {} that nothing in the program matches. If one only moved, name \
                 it with `--map OLD=NEW`.",
                count(mapping.deletes.len(), "resource")
            ),
        );
        rows(doc, Tone::Bad, "-", &mapping.deletes, "");
    }
}

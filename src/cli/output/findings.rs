//! Findings as people read them, each with the command that would mend it.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;

use super::changes;
use super::doc::{Doc, Tone};
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::recipe::about::Evidence;
use crate::state::urn::Urn;
use crate::words::{count, non_empty};

/// Beyond this many findings of one kind, the rest are counted.
const MOST_OF_A_KIND: usize = 100;

pub fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warn,
        Severity::Note => Tone::Note,
    }
}

/// "2 errors, 1 note", or "no problems found".
pub fn tally(findings: &[&Finding]) -> String {
    let mut parts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let found = findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count();
        if found > 0 {
            parts.push(count(found, severity.name()));
        }
    }
    if parts.is_empty() {
        "no problems found".to_owned()
    } else {
        parts.join(", ")
    }
}

/// A preview finding's path, with its old and new values.
pub fn diff(doc: &mut Doc, finding: &Finding) {
    let old = finding.extra.old.as_deref().map(RawValue::get);
    let new = finding.extra.new.as_deref().map(RawValue::get);
    if let Some(path) = finding.path.as_deref().or(old.map(|_| "urn")) {
        changes::value(doc, 2, path, old, new);
    }
}

/// Findings of one preview step stand under one head.
pub fn list(doc: &mut Doc, findings: &[Finding]) {
    let mut kinds: HashMap<_, usize> = HashMap::new();
    let mut told = HashSet::new();
    let mut printed = HashSet::new();
    let mut current_step = None;
    let mut left_out = 0;
    for finding in findings {
        let seen = kinds
            .entry((finding.code, finding.severity.name(), &finding.recipe))
            .or_default();
        *seen += 1;
        if *seen > MOST_OF_A_KIND {
            left_out += 1;
            continue;
        }
        let step = finding.extra.op.as_ref().zip(finding.urn.as_ref());
        if step.is_none() || step != current_step {
            doc.gap();
            head(doc, finding);
        }
        current_step = step;
        body(
            doc,
            finding,
            told.insert((&finding.hint, &finding.recipe)),
            &mut printed,
        );
    }
    if left_out > 0 {
        doc.gap();
        doc.say(
            0,
            format!(
                "… and {} of the same kinds; --json lists them all.",
                count(left_out, "more finding")
            ),
        );
    }
}

/// The commands for several of `findings` at once, but for those that stand with one already.
pub fn shared(doc: &mut Doc, findings: &[&Finding], offers: &[Offer]) {
    let printed: HashSet<&[String]> = findings
        .iter()
        .flat_map(|finding| &finding.offers)
        .map(|offer| offer.args.as_slice())
        .collect();
    let mut offers = offers
        .iter()
        .filter(|offer| !printed.contains(offer.args.as_slice()))
        .peekable();
    if offers.peek().is_some() {
        doc.heading("Several at once");
    }
    for offer in offers {
        doc.say(2, format!("{}:", offer.summary));
        doc.command(4, &offer.dry_run());
    }
}

fn head(doc: &mut Doc, finding: &Finding) {
    let mut place = Vec::new();
    if let Some(urn) = finding.urn.as_deref() {
        place.push(if finding.is_ambiguous {
            urn.to_owned()
        } else {
            Urn::new(urn).label()
        });
    }
    let lead = match &finding.extra.op {
        Some(op) => op.clone(),
        None => {
            place.extend(finding.path.as_ref().map(|path| format!("at {path}")));
            format!("{}[{}]", finding.severity.name(), finding.code)
        }
    };
    doc.labelled(0, tone(finding.severity), &lead, place.join(" "));
}

/// The first finding of its kind also gets the hint, the risk and the lasting fix.
fn body<'a>(
    doc: &mut Doc,
    finding: &'a Finding,
    is_first: bool,
    printed: &mut HashSet<&'a [String]>,
) {
    let extra = &finding.extra;
    let indent = if extra.op.is_some() { 4 } else { 2 };
    if extra.op.is_some() {
        diff(doc, finding);
        doc.labelled(
            indent,
            Tone::Strong,
            &format!("{}:", finding.code),
            &finding.message,
        );
    } else if let Some(verdict) =
        non_empty(&extra.quotation).and_then(|said| finding.message.strip_prefix(said))
    {
        doc.say(indent, extra.quotation.trim_end());
        doc.say(indent, verdict);
    } else {
        doc.say(indent, &finding.message);
    }
    if is_first {
        doc.paragraphs(
            indent,
            Tone::Warn,
            "risk:",
            extra.risk.as_deref().unwrap_or_default(),
        );
        doc.paragraphs(
            indent,
            Tone::Note,
            "advice:",
            extra.advice.as_deref().unwrap_or_default(),
        );
        if let Some(evidence) = extra.evidence.and_then(Evidence::named) {
            doc.labelled(
                indent,
                Tone::Dim,
                "evidence:",
                format!("{}.", evidence.explanation()),
            );
        }
        doc.hint(indent, &finding.hint);
    }
    offers(doc, indent, finding, is_first, printed);
    if let Some(option) = &extra.ignore_changes {
        doc.say(
            indent,
            "To have Pulumi ignore it, give the resource this option:",
        );
        doc.command(indent + 2, option);
    }
}

/// Each command once, however many findings it cures.
fn offers<'a>(
    doc: &mut Doc,
    indent: usize,
    finding: &'a Finding,
    is_first: bool,
    printed: &mut HashSet<&'a [String]>,
) {
    let mut is_covered = false;
    for offer in &finding.offers {
        if !printed.insert(&offer.args) {
            is_covered = true;
            continue;
        }
        if offer.shows_summary || finding.cures.len() > 1 {
            doc.say(indent, format!("{}:", offer.summary));
        }
        doc.command(indent + 2, &offer.dry_run());
        if is_first {
            for need in offer
                .needs
                .iter()
                .filter(|need| !need.description.is_empty())
            {
                doc.labelled(
                    indent + 2,
                    Tone::Dim,
                    &format!("{}:", need.name),
                    &need.description,
                );
            }
        }
    }
    if is_covered {
        doc.say(indent, "A command above covers this too.");
    }
}

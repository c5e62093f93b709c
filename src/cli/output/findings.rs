//! Findings as people read them, each with the command that would fix it.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;

use super::changes;
use super::doc::{Doc, Tone};
use crate::check::cure::{Offer, Proof};
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::command::ShellCommand;
use crate::grouping::grouped;
use crate::prose::Prose;
use crate::recipe::about::Evidence;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::words::count;

/// More resources than this with one cause are shown by their first.
const MOST_ALIKE: usize = 3;
/// Of those, this many are named; more if `up` would delete them.
const MOST_NAMED: usize = 8;
/// Nobody fills in several values of a longer command by hand.
const LONGEST_COMMAND: usize = 350;
const MOST_NAMED_LOSSES: usize = 40;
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

/// Findings of one preview step stand under one head, and steps with one cause under their first.
pub fn list(doc: &mut Doc, findings: &[Finding]) {
    let is_same_step = |one: &Finding, next: &Finding| {
        one.extra.op.is_some() && (&one.extra.op, &one.urn) == (&next.extra.op, &next.urn)
    };
    let blocks = findings.chunk_by(is_same_step).enumerate();
    let mut said = Said::default();
    let mut kinds: HashMap<_, usize> = HashMap::new();
    let mut left_out = 0;
    for alike in grouped(blocks, |(at, block)| cause_of(*at, block)) {
        let shown = if alike.len() > MOST_ALIKE {
            1
        } else {
            alike.len()
        };
        for (_, block) in &alike[..shown] {
            let first = &block[0];
            let seen = kinds
                .entry((first.code, first.severity, &first.recipe))
                .or_default();
            *seen += 1;
            if *seen > MOST_OF_A_KIND {
                left_out += block.len();
                continue;
            }
            doc.gap();
            head(doc, first);
            for alike in block.chunk_by(is_same_verdict) {
                body(doc, alike, &mut said);
            }
            ignoring(doc, block);
        }
        the_same(doc, &alike[shown..]);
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

/// Two diffs of one step, of which the same is to be said.
fn is_same_verdict(one: &Finding, next: &Finding) -> bool {
    let commands = |it: &Finding| Vec::from_iter(it.offers.iter().map(|offer| offer.args.clone()));
    (one.code, one.certainty, &one.message) == (next.code, next.certainty, &next.message)
        && commands(one) == commands(next)
}

/// A resource has one such option, for all its findings.
fn ignoring(doc: &mut Doc, block: &[Finding]) {
    if let Some(option) = block.iter().find_map(|it| it.extra.ignore_changes.as_ref()) {
        let indent = if block[0].extra.op.is_some() { 4 } else { 2 };
        doc.say(
            indent,
            "To have Pulumi ignore it, give the resource this option:",
        );
        doc.code(indent + 2, option);
    }
}

/// What a list has printed already.
#[derive(Default)]
struct Said<'a> {
    hints: HashSet<(&'a String, &'a Option<String>)>,
    commands: HashSet<&'a [String]>,
    proofs: HashSet<Proof>,
    histories: HashSet<&'a Prose>,
    settlers: HashSet<&'a ShellCommand>,
    last_message: Option<&'a String>,
}

/// What makes steps one cause. A finding that is of no step stands alone, at its position.
#[derive(PartialEq, Eq, Hash)]
enum SharedCause<'a> {
    Alone(usize),
    Step {
        op: &'a str,
        verdicts: Vec<KindOfFinding<'a>>,
    },
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct KindOfFinding<'a> {
    code: &'static str,
    severity: Severity,
    recipe: Option<&'a str>,
    /// Those of each cure. Where they are equal, one command serves all.
    params: Vec<&'a [(String, String)]>,
}

fn cause_of(at: usize, block: &[Finding]) -> SharedCause<'_> {
    let has_own_history = block
        .iter()
        .flat_map(|finding| &finding.offers)
        .any(|offer| offer.restoring.is_some());
    let Some(op) = block[0].extra.op.as_deref().filter(|_| !has_own_history) else {
        return SharedCause::Alone(at);
    };
    let mut verdicts: Vec<_> = block
        .iter()
        .map(|it| KindOfFinding {
            code: it.code,
            severity: it.severity,
            recipe: it.recipe.as_deref(),
            params: it.cures.iter().map(|cure| cure.params.as_slice()).collect(),
        })
        .collect();
    verdicts.sort();
    verdicts.dedup();
    SharedCause::Step { op, verdicts }
}

fn the_same(doc: &mut Doc, others: &[(usize, &[Finding])]) {
    let Some(first) = others.first().map(|(_, block)| &block[0]) else {
        return;
    };
    let most = if first.severity == Severity::Note {
        MOST_NAMED
    } else {
        MOST_NAMED_LOSSES
    };
    let urns: Vec<&String> = others
        .iter()
        .filter_map(|(_, block)| block[0].urn.as_ref())
        .collect();
    let names = at_most(
        most,
        urns.iter()
            .map(|urn| Urn::new(urn.as_str()).name().to_owned()),
    );
    let mut seen = HashSet::new();
    let paths = others
        .iter()
        .flat_map(|(_, block)| *block)
        .filter_map(|finding| finding.path.as_ref());
    let paths = at_most(
        MOST_NAMED,
        paths
            .filter(|path| seen.insert(*path))
            .map(|path| format!("`{path}`")),
    );
    let place = if paths.is_empty() {
        String::new()
    } else {
        format!(", at {}", paths.join(", "))
    };
    let lead = format!(
        "{} {} more",
        first.extra.op.as_deref().unwrap_or_default(),
        urns.len()
    );
    doc.labelled(
        0,
        tone(first.severity),
        &lead,
        format!(
            "for the same kind of cause{place}: {}. --json has each.",
            names.join(", ")
        ),
    );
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
        proof(doc, 4, offer, false);
    }
}

/// How far the command above is known to work, and what else it changes.
pub fn proof(doc: &mut Doc, indent: usize, offer: &Offer, explains: bool) {
    if !offer.is_planned {
        return;
    }
    let meaning = if explains {
        format!(" {}", offer.proof.meaning())
    } else {
        String::new()
    };
    doc.labelled(
        indent,
        Tone::Dim,
        "proof:",
        format!("{}.{meaning}", offer.proof.name()),
    );
    if !offer.side_effects.is_empty() {
        let names = at_most(
            5,
            offer.side_effects.iter().map(|urn| urn.name().to_owned()),
        );
        doc.labelled(indent, Tone::Warn, "also changes:", names.join(", "));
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
            place.push(format!("- {}", finding.certainty.name()));
            format!("{}[{}]", finding.severity.name(), finding.code)
        }
    };
    if place.is_empty() {
        doc.line(0, [(tone(finding.severity), lead)]);
    } else {
        doc.labelled(0, tone(finding.severity), &lead, place.join(" "));
    }
}

/// `alike` differ only in their diffs. The first finding of its kind also gets the hint, the risk and the lasting fix.
fn body<'a>(doc: &mut Doc, alike: &'a [Finding], said: &mut Said<'a>) {
    let finding = &alike[0];
    let is_first = said.hints.insert((&finding.hint, &finding.recipe));
    let extra = &finding.extra;
    let indent = if extra.op.is_some() { 4 } else { 2 };
    let is_repeated = said.last_message.replace(&finding.message) == Some(&finding.message);
    let conclusion = if is_repeated {
        "As above.".to_owned()
    } else {
        extra.conclusion.clone()
    };
    if extra.op.is_some() {
        for each in alike {
            diff(doc, each);
        }
        let label = format!("{} ({}):", finding.code, finding.certainty.name());
        doc.labelled(indent, Tone::Strong, &label, conclusion);
    } else {
        if let Some(quotation) = extra.quotation.as_ref().filter(|_| !is_repeated) {
            doc.say(indent, quotation);
        }
        doc.say(indent, conclusion);
    }
    if let Some(history) = extra
        .history
        .as_ref()
        .filter(|history| said.histories.insert(history))
    {
        doc.labelled(indent, Tone::Note, "history:", history);
    }
    if let Some(command) = finding
        .test
        .as_ref()
        .filter(|it| is_first && said.settlers.insert(it))
    {
        doc.labelled(indent, Tone::Note, "to be sure:", command.clone());
    }
    if is_first {
        if let Some(risk) = &extra.risk {
            doc.in_paragraphs(indent, Tone::Warn, "risk:", risk);
        }
        if let Some(advice) = &extra.advice {
            doc.in_paragraphs(indent, Tone::Note, "advice:", advice);
        }
        if let Some(evidence) = extra.evidence.and_then(Evidence::named) {
            doc.labelled(
                indent,
                Tone::Dim,
                "evidence:",
                format!("{}.", evidence.explanation()),
            );
        }
        doc.hint(indent, &finding.next_step);
    }
    offers(doc, indent, finding, is_first, said);
}

/// Each command once, however many findings it cures.
fn offers<'a>(
    doc: &mut Doc,
    indent: usize,
    finding: &'a Finding,
    is_first: bool,
    said: &mut Said<'a>,
) {
    let mut is_covered = false;
    for offer in &finding.offers {
        if !said.commands.insert(&offer.args) {
            is_covered = true;
            continue;
        }
        if offer.shows_summary || finding.cures.len() > 1 {
            doc.say(indent, format!("{}:", offer.summary));
        }
        let command = offer.dry_run();
        if offer.needs.len() > 1 && command.to_string().len() > LONGEST_COMMAND {
            doc.say(
                indent + 2,
                "`stackmend repair` asks for each value. For a script, --json has the command.",
            );
            continue;
        }
        doc.command(indent + 2, &command);
        proof(doc, indent + 2, offer, said.proofs.insert(offer.proof));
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

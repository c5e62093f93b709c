//! Findings as people read them, each with the command that would mend it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;

use super::changes;
use super::doc::{Doc, Tone};
use super::report::Report;
use crate::check::finding::{Cure, Finding, Remedy, Severity};
use crate::cli::shelf::Shelf;
use crate::state::State;
use crate::state::select::Names;
use crate::state::urn::Urn;
use crate::words::{count, quoted};

/// Beyond this many findings of one kind, the rest are counted.
const MOST_OF_A_KIND: usize = 100;
/// A command names no more targets than this. The recipes that have more find them by themselves.
const MOST_TARGETS: usize = 4;

pub struct View<'a> {
    shelf: &'a Shelf,
    state: Option<&'a State>,
    names: OnceCell<Option<Names<'a>>>,
}

pub fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warn,
        Severity::Note => Tone::Note,
    }
}

/// "2 errors, 1 note", or "no problems found".
pub fn tally(findings: &[Finding]) -> String {
    let of = |severity: Severity| {
        (
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count(),
            severity.name(),
        )
    };
    let counts = [Severity::Error, Severity::Warning, Severity::Note].map(of);
    let parts: Vec<String> = counts
        .iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, noun)| count(*n, noun))
        .collect();
    if parts.is_empty() {
        "no problems found".to_owned()
    } else {
        parts.join(", ")
    }
}

impl<'a> View<'a> {
    pub fn new(shelf: &'a Shelf, state: Option<&'a State>) -> Self {
        Self {
            shelf,
            state,
            names: OnceCell::new(),
        }
    }

    /// Adds `findings` to the report, in every form. Those of one preview step stand under one head.
    pub fn list(&self, report: &mut Report, findings: &[Finding]) {
        let (mut kinds, mut told) = (HashMap::<_, usize>::new(), HashSet::new());
        let mut head = None;
        for finding in findings {
            let finding = Finding {
                hint: report.personal(&finding.hint),
                ..finding.clone()
            };
            let seen = kinds
                .entry((
                    finding.code,
                    finding.severity.name(),
                    finding.recipe.clone(),
                ))
                .or_default();
            *seen += 1;
            if *seen <= MOST_OF_A_KIND {
                let step = finding.extra.op.clone().zip(finding.urn.clone());
                if step.is_none() || head != step {
                    report.doc.gap();
                    self.head(&mut report.doc, &finding);
                }
                head = step;
                let is_first = told.insert((finding.hint.clone(), finding.recipe.clone()));
                self.body(report, &finding, is_first);
            }
            report.findings.push(finding);
        }
        let left_out: usize = kinds
            .values()
            .map(|seen| seen.saturating_sub(MOST_OF_A_KIND))
            .sum();
        if left_out > 0 {
            report.doc.gap();
            report.doc.say(
                0,
                format!(
                    "… and {} of the same kinds; --json lists them all.",
                    count(left_out, "more finding")
                ),
            );
        }
    }

    fn head(&self, doc: &mut Doc, finding: &Finding) {
        let label = finding.urn.as_deref().map(|urn| self.label(urn));
        let lead = match &finding.extra.op {
            Some(op) => op.clone(),
            None => format!("{}[{}]", finding.severity.name(), finding.code),
        };
        let path = finding
            .path
            .as_ref()
            .filter(|_| finding.extra.op.is_none())
            .map(|path| format!("at {path}"));
        let place: Vec<String> = label.into_iter().chain(path).collect();
        doc.labelled(0, tone(finding.severity), &lead, place.join(" "));
    }

    /// `is_first` of its kind, it also gets the hint, the risk and the lasting fix.
    fn body(&self, report: &mut Report, finding: &Finding, is_first: bool) {
        let (doc, extra) = (&mut report.doc, &finding.extra);
        let indent = if extra.op.is_some() { 4 } else { 2 };
        if extra.op.is_some() {
            diff(doc, finding);
            doc.labelled(
                indent,
                Tone::Strong,
                &format!("{}:", finding.code),
                &finding.message,
            );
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
            doc.labelled(indent, Tone::Note, "hint:", &finding.hint);
        }
        for cure in &finding.cures {
            if finding.cures.len() > 1 {
                doc.say(indent, format!("{}:", cure.label));
            }
            doc.command(indent + 2, self.command(&report.arguments, cure));
        }
        if let Some(option) = &extra.ignore_changes {
            doc.say(
                indent,
                "To have Pulumi ignore it, give the resource this option:",
            );
            doc.command(indent + 2, option);
        }
    }

    fn names(&self) -> Option<&Names<'a>> {
        self.names
            .get_or_init(|| self.state.map(Names::of))
            .as_ref()
    }

    fn label(&self, urn: &str) -> String {
        let urn = Urn::new(urn);
        if self.names().is_some_and(|names| names.is_ambiguous(&urn)) {
            urn.to_string()
        } else {
            urn.label()
        }
    }

    fn command(&self, state: &str, cure: &Cure) -> String {
        let mut words = vec![format!(
            "stackmend apply {}",
            if state.is_empty() { "STATE" } else { state }
        )];
        match &cure.remedy {
            Remedy::Recipe(name) => {
                words.push(format!("-r {}", quoted(self.shelf.argument(name))));
                words.extend(
                    cure.params.iter().map(|(name, value)| {
                        format!("--set {}", quoted(&format!("{name}={value}")))
                    }),
                );
                let params = self
                    .shelf
                    .get(name)
                    .map(|recipe| recipe.params)
                    .unwrap_or_default();
                let open = params.iter().filter(|param| {
                    param.default.is_none()
                        && cure.params.iter().all(|(name, _)| *name != param.name)
                });
                words.extend(open.map(|param| match param.secret {
                    true => format!("--set-file {}=PATH", param.name),
                    false => format!("--set {}={}", param.name, param.name.to_uppercase()),
                }));
            }
            Remedy::Steps(steps) => {
                words.extend(steps.iter().map(|step| format!("-e {}", quoted(step))))
            }
        }
        let mut targets: Vec<&String> = cure.targets.iter().collect();
        targets.dedup();
        for urn in targets
            .iter()
            .filter(|_| targets.len() <= MOST_TARGETS)
            .map(|urn| Urn::new(urn.as_str()))
        {
            let target = self
                .names()
                .and_then(|names| names.unique(&urn))
                .unwrap_or(urn.as_str());
            words.push(format!("-t {}", quoted(target)));
        }
        words.join(" ") + " --dry-run"
    }
}

/// A preview finding's path, with its old and new values.
pub fn diff(doc: &mut Doc, finding: &Finding) {
    let (old, new) = (
        finding.extra.old.as_deref().map(RawValue::get),
        finding.extra.new.as_deref().map(RawValue::get),
    );
    if let Some(path) = finding.path.as_deref().or(old.map(|_| "urn")) {
        changes::value(doc, 2, path, old, new);
    }
}

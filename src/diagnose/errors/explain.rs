//! One finding for each cause among Pulumi's errors, with all the resources that it struck.

use std::collections::{HashMap, HashSet};

use super::cause::{Causes, ErrorContext};
use super::directory::Directory;
use super::failure::{Failure, failures};
use super::interruption;
use super::wording::gist;
use crate::check::codes::{self, Code};
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::diagnose::transcript::{Diagnostic, Named, PulumiRun};
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::words::at_most;

/// Of a longer message, a finding shows the start and the end.
const LONGEST_SHOWN: usize = 600;

/// The findings of a run's messages, and of its missing end.
pub fn explain_run(run: &PulumiRun, context: ErrorContext<'_>) -> Vec<Finding> {
    let mut findings = explain(&run.diagnostics, context);
    if run.predates_edit {
        // The history would find that edit, perhaps the cure, and take it for the cause.
        for finding in &mut findings {
            let inquiries = &mut finding.extra.inquiries;
            inquiries.retain(|it| !matches!(it, Inquiry::Edits(_)));
        }
    }
    if run.was_interrupted() {
        findings.push(interruption::finding(
            run,
            &context.state.map(Directory::of).unwrap_or_default(),
        ));
    }
    findings
}

pub fn explain(diagnostics: &[Diagnostic], context: ErrorContext<'_>) -> Vec<Finding> {
    if diagnostics.is_empty() {
        return Vec::new();
    }
    let directory = context.state.map(Directory::of).unwrap_or_default();
    let secrets = secret_texts(context.state.as_slice());
    let failures = failures(diagnostics, &directory);
    let mut causes = Causes::new(context, &directory, &failures);
    let mut gathered: Vec<Gathered> = Vec::new();
    let mut by_cause: HashMap<String, usize> = HashMap::new();
    let mut by_words: HashMap<String, usize> = HashMap::new();
    for failure in &failures {
        // A cure may reach a resource before its own error does, which then has nothing to add.
        let words = format!(
            "{} {}",
            failure.package.as_deref().unwrap_or_default(),
            gist(&failure.unnamed)
        );
        let earlier = by_words.get(&words).map(|at| &gathered[*at]);
        if earlier.is_some_and(|it| {
            failure
                .urn
                .as_ref()
                .is_some_and(|urn| it.urns.contains(urn))
        }) {
            continue;
        }
        let Some(mut finding) = causes.of(failure) else {
            continue;
        };
        let at = *by_cause
            .entry(cause_key(&finding, failure, context.unknown))
            .or_insert(gathered.len());
        by_words.insert(words, at);
        if at == gathered.len() {
            // Once it is shortened, the report's mask would not know the half of a secret.
            finding.extra.quotation = format!(
                "Pulumi said: “{}” ",
                shortened(&secrets.scrub(&failure.said))
            );
            finding.message.insert_str(0, &finding.extra.quotation);
            gathered.push(Gathered::like(&finding));
        }
        gathered[at].add(failure, finding);
    }
    gathered.into_iter().map(Gathered::finish).collect()
}

/// One cause, with what it has struck so far.
struct Gathered {
    finding: Finding,
    urns: HashSet<Urn>,
    /// Those that the state does not have, as the log calls them.
    unstored: Vec<String>,
    /// Each cure's position, with each of its targets.
    targets: HashSet<(usize, Urn)>,
}

impl Gathered {
    fn like(first: &Finding) -> Self {
        let mut finding = Finding {
            urns: Vec::new(),
            ..first.clone()
        };
        finding.extra.inquiries.clear();
        for cure in &mut finding.cures {
            cure.targets.clear();
        }
        Self {
            finding,
            urns: HashSet::new(),
            unstored: Vec::new(),
            targets: HashSet::new(),
        }
    }

    fn add(&mut self, failure: &Failure<'_>, more: Finding) {
        let cured = more.cures.first().map_or(&[][..], |cure| &cure.targets);
        for urn in failure.urn.iter().chain(cured) {
            if self.urns.insert(urn.clone()) {
                self.finding.urns.push(urn.to_string());
            }
        }
        if let (None, Named::Heading(..)) = (&failure.urn, &failure.named) {
            self.unstored.push(failure.named.label());
        }
        for (at, (cure, more)) in self.finding.cures.iter_mut().zip(more.cures).enumerate() {
            cure.targets.extend(
                more.targets
                    .into_iter()
                    .filter(|urn| self.targets.insert((at, urn.clone()))),
            );
        }
        self.finding.extra.inquiries.extend(more.extra.inquiries);
    }

    fn finish(mut self) -> Finding {
        let mut finding = self.finding;
        finding.urn = finding.urn.or_else(|| finding.urns.first().cloned());
        if let [only] = finding.urns.as_slice() {
            finding.name_in_hint(&Urn::new(only.as_str()));
        }
        self.unstored.dedup();
        if !self.unstored.is_empty() || (finding.urns.len() > 1 && !finding.is(&codes::STORED_TYPE))
        {
            let names = finding
                .urns
                .iter()
                .map(|urn| Urn::new(urn.as_str()).name().to_owned());
            finding.message += &format!(
                " It concerns {}.",
                at_most(8, names.chain(self.unstored)).join(", ")
            );
        }
        finding
    }
}

/// Failures with the same key become one finding.
fn cause_key(finding: &Finding, failure: &Failure<'_>, unknown: &Code) -> String {
    let is_general = [unknown, &codes::NOT_THE_STATE, &codes::PROGRAM_CRASHED]
        .iter()
        .any(|code| finding.is(code));
    let params: Vec<_> = finding
        .cures
        .iter()
        .map(|cure| (&cure.remedy, &cure.params))
        .collect();
    let own_words = if is_general {
        gist(&failure.unnamed)
    } else {
        String::new()
    };
    format!("{} {params:?} {own_words}", finding.message)
}

fn shortened(message: &str) -> String {
    if message.len() <= LONGEST_SHOWN {
        return message.to_owned();
    }
    // The cuts are between words, where there is a gap near, since a passphrase is masked only later.
    let half = LONGEST_SHOWN / 2;
    let start = &message[..message.floor_char_boundary(half)];
    let end = &message[message.ceil_char_boundary(message.len() - half)..];
    format!(
        "{} … {}",
        start.rsplit_once(' ').map_or(start, |(whole, _)| whole),
        end.split_once(' ').map_or(end, |(_, whole)| whole)
    )
}

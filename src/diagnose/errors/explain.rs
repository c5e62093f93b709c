//! One verdict for each cause among Pulumi's errors, with all the resources that it struck.

use std::collections::{HashMap, HashSet};

use super::context::{Context, StepsBeside};
use super::failure::{Failure, failures};
use super::{interruption, rules};
use crate::check::codes;
use crate::check::verdict::{Verdict, united};
use crate::diagnose::case::Case;
use crate::diagnose::directory::Directory;
use crate::diagnose::message::gist;
use crate::runs::transcript::{Diagnostic, Named};
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::words::at_most;

/// Of a longer message, a finding shows the start and the end.
const LONGEST_SHOWN: usize = 600;

/// The verdicts on a run's messages, and on its missing end.
pub fn explain_run(case: &Case<'_>, directory: &Directory<'_>) -> Vec<Verdict> {
    let Some(run) = case.run else {
        return Vec::new();
    };
    let mut verdicts = explain(case, directory, &run.diagnostics, None);
    verdicts.extend(
        run.was_interrupted()
            .then(|| interruption::verdict(run, directory)),
    );
    verdicts
}

/// The failures that have one cause, each with its own verdict.
#[derive(Default)]
struct Cause<'f> {
    members: Vec<(&'f Failure<'f>, Verdict)>,
    /// Their resources, and those that their first cures reach.
    reached: HashSet<Urn>,
}

/// `steps` are of the preview that has these `diagnostics`, if it is one.
pub fn explain(
    case: &Case<'_>,
    directory: &Directory<'_>,
    diagnostics: &[Diagnostic],
    steps: Option<StepsBeside>,
) -> Vec<Verdict> {
    if diagnostics.is_empty() {
        return Vec::new();
    }
    let failures = failures(diagnostics, directory);
    let context = Context::new(case, directory, &failures, steps);
    let mut causes: Vec<Cause<'_>> = Vec::new();
    let mut by_key: HashMap<String, usize> = HashMap::new();
    let mut by_words: HashMap<String, usize> = HashMap::new();
    for failure in &failures {
        // A cure may reach a resource before its own error does, which then has nothing to add.
        let words = format!("{:?} {}", failure.package, gist(&failure.unnamed));
        let earlier = by_words.get(&words).zip(failure.urn.as_ref());
        if earlier.is_some_and(|(at, urn)| causes[*at].reached.contains(urn)) {
            continue;
        }
        let Some(verdict) = rules::of_failure(failure, &context) else {
            continue;
        };
        let at = *by_key
            .entry(key(&verdict, failure, &context))
            .or_insert(causes.len());
        by_words.insert(words, at);
        if at == causes.len() {
            causes.push(Cause::default());
        }
        causes[at]
            .reached
            .extend(reached(failure, &verdict).cloned());
        causes[at].members.push((failure, verdict));
    }
    let secrets = secret_texts(case.state.as_slice());
    let verdict = |cause: &Cause<'_>| {
        let (failure, _) = cause.members.first()?;
        // Once it is shortened, the report's mask would not know the half of a secret.
        let said = Some(shortened(&secrets.scrub(&failure.said)));
        Some(case.conclude(Verdict {
            said,
            ..cause.merged()?
        }))
    };
    causes.iter().filter_map(verdict).collect()
}

fn reached<'a>(failure: &'a Failure<'_>, verdict: &'a Verdict) -> impl Iterator<Item = &'a Urn> {
    let cured = verdict.cures.iter().take(1).flat_map(|cure| &cure.targets);
    failure.urn.iter().chain(cured)
}

impl Cause<'_> {
    /// The first member's verdict, for the resources of them all.
    fn merged(&self) -> Option<Verdict> {
        let verdicts = || self.members.iter().map(|(_, verdict)| verdict);
        let first = verdicts().next()?.clone();
        let urns = united(
            Vec::new(),
            self.members.iter().flat_map(|(it, own)| reached(it, own)),
        );
        let mut cures = first.cures.clone();
        for (at, cure) in cures.iter_mut().enumerate() {
            let alike = verdicts().filter_map(|it| it.cures.get(at));
            cure.targets = united(Vec::new(), alike.flat_map(|it| &it.targets));
        }
        let failures = self.members.iter().map(|(failure, _)| failure);
        let unstored =
            failures.filter(|it| it.urn.is_none() && matches!(it.named, Named::Heading(..)));
        let mut unstored: Vec<String> = unstored.map(|it| it.named.label()).collect();
        unstored.dedup();
        let lists_them = !unstored.is_empty() || (urns.len() > 1 && !first.is(&codes::STORED_TYPE));
        let names = at_most(
            8,
            urns.iter().map(|urn| urn.name().to_owned()).chain(unstored),
        );
        let merged = Verdict {
            urn: first.urn.clone().or(urns.first().cloned()),
            urns,
            cures,
            danger: verdicts().map(|it| it.danger).min()?,
            inquiries: verdicts().flat_map(|it| it.inquiries.clone()).collect(),
            ..first
        };
        Some(if lists_them {
            merged.adding(&format!("It concerns {}.", names.join(", ")))
        } else {
            merged
        })
    }
}

/// Failures with the same key have one cause.
fn key(verdict: &Verdict, failure: &Failure<'_>, context: &Context<'_>) -> String {
    let is_general = verdict.is_any(&[
        context.unknown,
        &codes::NOT_THE_STATE,
        &codes::PROGRAM_CRASHED,
    ]);
    let params: Vec<_> = verdict
        .cures
        .iter()
        .map(|cure| (&cure.remedy, &cure.params))
        .collect();
    let own_words = if is_general {
        gist(&failure.unnamed)
    } else {
        String::new()
    };
    format!("{} {params:?} {own_words}", verdict.message)
}

pub fn shortened(message: &str) -> String {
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

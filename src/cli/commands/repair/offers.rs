//! From findings to questions: one for each repair, however many resources it concerns.

use std::collections::HashSet;

use super::decide::{Asking, Decision, decide};
use super::session::{SAMPLE, Session};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::findings;
use crate::cli::prompt;
use crate::command::ShellCommand;
use crate::diagnose::advice::choice::Choice;
use crate::error::{Error, Result};
use crate::grouping::grouped;
use crate::prose::Prose;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::inspect::source::setting;

/// Findings with the same cures.
struct Topic {
    findings: Vec<Finding>,
    cures: Vec<Cure>,
    needs_answer: bool,
}

/// What makes two cures one question.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    remedy: Remedy,
    params: Vec<(String, String)>,
    /// The cure's targets, if it needs an answer for each resource; else none.
    about: Vec<Urn>,
}

impl Question {
    fn of(session: &Session<'_>, cure: &Cure) -> Self {
        let needs_answer = match &cure.remedy {
            Remedy::Recipe(name) => {
                let recipe = session.examiner.diagnoser.registry.get(name);
                cure.is_single
                    || recipe
                        .is_ok_and(|recipe| recipe.required_params().count() > cure.params.len())
            }
            Remedy::Steps(_) | Remedy::Rules(_) => false,
        };
        let about = if needs_answer {
            cure.targets.clone()
        } else {
            Vec::new()
        };
        Self {
            remedy: cure.remedy.clone(),
            params: cure.params.clone(),
            about,
        }
    }
}

fn findings_now(session: &Session<'_>, diagnosed: &[Finding]) -> Vec<Finding> {
    let arguments = session.loaded.source.arguments();
    let wording = setting(&session.loaded.source, session.current(), &arguments).wording();
    let of_state = session
        .examiner
        .diagnoser
        .of_state(session.context, session.current());
    let (suggested, mut all): (Vec<Finding>, Vec<Finding>) = of_state
        .iter()
        .map(|verdict| Finding::untried(verdict, &wording))
        .partition(|finding| finding.is(&codes::RECIPE_APPLIES));
    all.extend_from_slice(diagnosed);
    all.extend(suggested);
    all.sort_by_key(|finding| finding.severity);
    all
}

/// What is wrong, worst first, a line for each kind.
pub fn overview(session: &Session<'_>, diagnosed: Option<&[Finding]>) {
    let of_preview = diagnosed.unwrap_or_default();
    let explained: HashSet<&Remedy> = of_preview
        .iter()
        .flat_map(|finding| &finding.cures)
        .map(|cure| &cure.remedy)
        .collect();
    let mut all = findings_now(session, of_preview);
    all.retain(|finding| {
        !finding.is(&codes::RECIPE_APPLIES)
            || !finding
                .cures
                .iter()
                .any(|cure| explained.contains(&cure.remedy))
    });
    session.print(|doc| {
        for kind in grouped(&all, |&finding| {
            // An error's finding is one cause already, and a diff is of a kind only at its own place.
            // So is a provider's answer, which is for the whole resource.
            let is_answer = finding.is(&codes::DIFFERS_FROM_CLOUD);
            let own = (is_answer || finding.extra.quotation.is_some()).then_some(&finding.message);
            let place = finding
                .path
                .as_ref()
                .filter(|_| finding.extra.op.is_some() && !is_answer);
            let place =
                place.filter(|_| !finding.is(&codes::KNOCK_ON) && !finding.is(&codes::REAL_CHANGE));
            (
                finding.code,
                finding.certainty,
                &finding.recipe,
                &finding.extra.op,
                own,
                place,
            )
        }) {
            summarise_kind(doc, &kind);
        }
        if all.is_empty() {
            doc.say(0, "No problems found.");
        }
        if diagnosed.is_none() {
            doc.gap();
            doc.say(
                0,
                "Some faults show only in a preview. For those, run `pulumi preview --json > \
                 preview.json`, and add `--preview preview.json`.",
            );
        }
    });
}

/// A warning that no question will repeat must not scroll away unread.
pub fn let_read(diagnosed: &[Finding]) -> Result<()> {
    let is_only_told = |finding: &Finding| {
        finding.severity <= Severity::Warning
            && finding.cures.is_empty()
            && !finding.is(&codes::KNOCK_ON)
    };
    if diagnosed.iter().any(is_only_told)
        && diagnosed.iter().any(|finding| !finding.cures.is_empty())
    {
        prompt::select("That is the diagnosis", &["Go on to the repairs"], 0)?;
    }
    Ok(())
}

fn summarise_kind(doc: &mut Doc, kind: &[&Finding]) {
    let Some(first) = kind.first() else { return };
    let mut urns: Vec<Urn> = match first.cures.first() {
        Some(cure) if first.is(&codes::RECIPE_APPLIES) => cure.targets.clone(),
        _ => kind
            .iter()
            .filter_map(|finding| finding.urn.as_deref())
            .map(Urn::new)
            .collect(),
    };
    urns.dedup();
    // "and 1 more" is no shorter than the name that it hides.
    let most = if urns.len() == 3 { 3 } else { 2 };
    let mut place = at_most(most, urns.iter().map(|urn| urn.name().to_owned())).join(", ");
    let is_one_place = kind.iter().all(|finding| finding.path == first.path);
    if first.extra.op.is_some()
        && let Some(path) = first.path.as_ref().filter(|_| is_one_place)
    {
        place = format!("`{path}` of {place}");
    }
    let is_one_message = kind.iter().all(|finding| finding.message == first.message);
    let message = match first.code {
        _ if is_one_message => first.message.clone(),
        code if code == codes::KNOCK_ON.name => "They follow from other changes.".to_owned(),
        _ if urns.len() > 1 => format!("For the first: {}", first.message),
        _ => first.message.clone(),
    };
    let certainty = first.certainty.name();
    let text = if place.is_empty() {
        format!("{message} ({certainty})")
    } else {
        format!("{place}: {message} ({certainty})")
    };
    let label = format!(
        "{:8}",
        first.extra.op.as_deref().unwrap_or(first.severity.name())
    );
    doc.labelled(0, findings::tone(first.severity), &label, text);
    if let Some(history) = &first.extra.history {
        doc.labelled(9, Tone::Note, "history:", history);
    }
    if let Some(command) = first
        .settled_by
        .as_ref()
        .filter(|_| first.severity != Severity::Note)
    {
        doc.labelled(9, Tone::Note, "to be sure:", format!("`{command}`"));
    }
    if first.cures.is_empty() {
        doc.hint(9, &first.next_step);
    }
}

/// The questions that the findings call for, and how far the user has come.
#[derive(Default)]
pub struct Agenda {
    /// The findings of the preview and the log. Those of the state are found anew after each choice.
    pub diagnosed: Vec<Finding>,
    asked: HashSet<Question>,
    /// The kinds of repair of which the user wants all.
    agreed: HashSet<RepairKind>,
    /// The user stepped out with Esc, and questions remain.
    pub is_paused: bool,
}

/// A finding's code, with the recipe or the steps of its first cure.
type RepairKind = (&'static str, Vec<String>);

fn kind_of(finding: &Finding) -> Option<RepairKind> {
    let names = match &finding.cures.first()?.remedy {
        Remedy::Recipe(name) => vec![name.clone()],
        Remedy::Steps(steps) => steps.iter().map(|step| step.name().to_owned()).collect(),
        Remedy::Rules(_) => Vec::new(),
    };
    Some((finding.code, names))
}

impl Agenda {
    pub fn of(diagnosed: Vec<Finding>) -> Self {
        Self {
            diagnosed,
            ..Self::default()
        }
    }

    /// Asks about each repair in turn. After each, the state is looked at anew.
    pub fn go_through(&mut self, session: &mut Session<'_>) -> Result<()> {
        self.is_paused = false;
        let mut all = findings_now(session, &self.diagnosed);
        // What had been asked before each of the questions that were skipped since the last choice.
        let mut before_skipped = Vec::new();
        loop {
            let asked_before = self.asked.clone();
            let Some(topic) = next_topic(session, &all, &mut self.asked) else {
                return Ok(());
            };
            if topic.cures.is_empty() {
                continue;
            }
            let kind = topic
                .findings
                .first()
                .and_then(kind_of)
                .filter(|_| !topic.needs_answer);
            let alike = all
                .iter()
                .filter(|finding| kind.is_some() && kind_of(finding) == kind)
                .filter_map(|finding| Some(Question::of(session, finding.cures.first()?)));
            let asking = Asking {
                alike: alike
                    .filter(|question| !self.asked.contains(question))
                    .collect::<HashSet<_>>()
                    .len(),
                is_agreed: kind.as_ref().is_some_and(|kind| self.agreed.contains(kind)),
                is_users_own: false,
            };
            match prompt::or_back(present(session, &topic, asking))? {
                None if let Some(earlier) = before_skipped.pop() => {
                    self.asked = earlier;
                    continue;
                }
                None if session.choices.is_empty() => return Err(Error::escape()),
                None => {
                    self.asked = asked_before;
                    self.is_paused = true;
                    return Ok(());
                }
                Some(Decision::Skipped) => {
                    before_skipped.push(asked_before);
                    continue;
                }
                Some(Decision::Taken) => {}
                Some(Decision::TakenWithAllAlike) => self.agreed.extend(kind),
            }
            before_skipped.clear();
            all = findings_now(session, &self.diagnosed);
        }
    }
}

/// The first question that was not asked yet, with every finding that it is about.
fn next_topic(
    session: &Session<'_>,
    all: &[Finding],
    asked: &mut HashSet<Question>,
) -> Option<Topic> {
    let question_of = |finding: &Finding| Some(Question::of(session, finding.cures.first()?));
    let question = all
        .iter()
        .filter_map(question_of)
        .find(|question| !asked.contains(question))?;
    let findings: Vec<Finding> = all
        .iter()
        .filter(|finding| question_of(finding).as_ref() == Some(&question))
        .cloned()
        .collect();
    let mut cures = findings.first()?.cures.clone();
    for cure in &mut cures {
        let alike = findings
            .iter()
            .flat_map(|finding| &finding.cures)
            .filter(|other| other.remedy == cure.remedy && other.params == cure.params);
        let mut seen = HashSet::new();
        cure.targets = alike
            .flat_map(|other| &other.targets)
            .filter(|urn| seen.insert(*urn))
            .cloned()
            .collect();
    }
    let needs_answer = !question.about.is_empty();
    // A way out that several findings share, such as dropping a record, stays open for the others.
    if !needs_answer {
        asked.extend(cures.iter().map(|cure| Question::of(session, cure)));
    }
    asked.insert(question);
    // One that needs an answer can be tried only once it has that.
    cures.retain(|cure| {
        !Question::of(session, cure).about.is_empty() || session.works(&findings, cure)
    });
    Some(Topic {
        findings,
        cures,
        needs_answer,
    })
}

fn introduce_topic(doc: &mut Doc, session: &Session<'_>, topic: &Topic) {
    let Some(first) = topic.findings.first() else {
        return;
    };
    let recipe = first
        .recipe
        .as_ref()
        .and_then(|name| session.examiner.diagnoser.registry.get(name).ok());
    match &recipe {
        Some(recipe) if topic.cures.len() == 1 => {
            doc.heading(format!("{}: {}", recipe.name, recipe.summary()))
        }
        _ => {
            let mut seen = HashSet::new();
            let urns = topic
                .findings
                .iter()
                .filter_map(|finding| finding.urn.as_deref());
            let labels = urns
                .filter(|urn| seen.insert(*urn))
                .map(|urn| Urn::new(urn).label());
            doc.heading(at_most(1, labels).join(" "));
            if first.extra.op.is_some() {
                findings::diff(doc, first);
            }
        }
    }
    let is_known = first.is(&codes::RECIPE_APPLIES) || first.is(&codes::KNOWN_SYMPTOM);
    match recipe
        .as_ref()
        .and_then(|recipe| recipe.about.description.lines().next())
    {
        Some(description) if is_known => {
            if session.is_news(description) {
                doc.say(2, Prose::template(description))
            }
        }
        _ => {
            for message in at_most(
                SAMPLE,
                topic.findings.iter().map(|finding| finding.message.clone()),
            ) {
                doc.say(2, message);
            }
        }
    }
    if !is_known && session.is_news(&first.hint) {
        doc.hint(2, &first.next_step);
    }
}

fn present(session: &mut Session<'_>, topic: &Topic, asking: Asking) -> Result<Decision> {
    session.print(|doc| introduce_topic(doc, session, topic));
    let (question, mut labels) = match topic.cures.as_slice() {
        [first, ..] if asking.is_agreed => return try_cure(session, first, asking),
        [only] if only.is_last_resort => ("Does this hold?", vec![only.label.as_str()]),
        [only] if !topic.needs_answer => return try_cure(session, only, asking),
        [_] => ("This repair needs an answer from you", vec!["Go on"]),
        several => (
            "Which way?",
            several.iter().map(|cure| cure.label.as_str()).collect(),
        ),
    };
    labels.push("Skip");
    let urns = topic
        .cures
        .first()
        .map(|cure| cure.targets.clone())
        .unwrap_or_default();
    // Each way that is turned down moves the cursor on, so that Enter alone ends at "Skip".
    let mut cursor = topic
        .cures
        .iter()
        .take_while(|cure| cure.is_last_resort)
        .count();
    loop {
        let picked = prompt::select(&prompt::about(&urns, question), &labels, cursor)?;
        let Some(cure) = topic.cures.get(picked) else {
            return Ok(Decision::Skipped);
        };
        // The others of its kind would get their first way, so "all" goes only with that.
        let asking = if picked == 0 {
            asking
        } else {
            Asking::default()
        };
        match prompt::or_back(try_cure(session, cure, asking))? {
            None => cursor = picked,
            Some(Decision::Skipped) => cursor = picked + 1,
            Some(taken) => return Ok(taken),
        }
    }
}

fn try_cure(session: &mut Session<'_>, cure: &Cure, asking: Asking) -> Result<Decision> {
    let mut choice = session.begin(Choice::of(cure, session.examiner.diagnoser.registry)?);
    choice.targets = session.targets(&cure.targets);
    let is_users_own = session.fill(&mut choice)?;
    decide(
        session,
        choice,
        Asking {
            is_users_own,
            ..asking
        },
    )
}

pub fn second_opinion(session: &Session<'_>, evidence: Option<&ShellCommand>) {
    let Some(evidence) = evidence else { return };
    session.print(|doc| {
        doc.gap();
        doc.say(0, "For a second opinion, this prints the evidence, masked:");
        doc.command(2, evidence);
    });
}

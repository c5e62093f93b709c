//! From findings to questions: one for each repair, however many resources it concerns.

use std::collections::HashSet;

use super::SAMPLE;
use super::choice::Choice;
use super::session::Session;
use crate::check::finding::{Cure, Finding, Remedy};
use crate::check::{check, codes};
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::recipe::describe;
use crate::cli::output::report::Report;
use crate::cli::output::{changes, findings, grouped};
use crate::cli::{prompt, terminal};
use crate::error::Result;
use crate::plan::Plan;
use crate::plan::suggest::{suggestions, summary};
use crate::recipe::Safety;
use crate::recipe::params::Given;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

/// A cure without its targets, unless it needs an answer for each resource.
type Key = (Remedy, Vec<(String, String)>, Vec<String>);

/// Findings with the same cures.
struct Offer {
    findings: Vec<Finding>,
    cures: Vec<Cure>,
}

fn findings_now(session: &Session<'_>, diagnosed: &[Finding]) -> Vec<Finding> {
    let state = session.current();
    let mut all = terminal::working("Checking", || {
        [
            check(state),
            diagnosed.to_vec(),
            suggestions(state, &session.shelf.recipes),
        ]
        .concat()
    });
    all.sort_by_key(|finding| finding.severity);
    all
}

/// What is wrong, worst first, a line for each kind.
pub fn overview(session: &Session<'_>, diagnosed: Option<&[Finding]>) {
    let all = findings_now(session, diagnosed.unwrap_or_default());
    let explained: HashSet<&Remedy> = diagnosed
        .into_iter()
        .flatten()
        .flat_map(|finding| &finding.cures)
        .map(|cure| &cure.remedy)
        .collect();
    let is_repeat = |finding: &&Finding| {
        finding.code == codes::RECIPE_APPLIES.name
            && finding
                .cures
                .iter()
                .any(|cure| explained.contains(&cure.remedy))
    };
    let kinds = grouped(
        all.iter().filter(|finding| !is_repeat(finding)),
        |&finding| (finding.code, &finding.recipe, &finding.extra.op),
    );
    let report = Report::of(&session.loaded.subject);
    session.print(|doc| {
        for kind in &kinds {
            let first = kind[0];
            let mut names: Vec<String> = kind.iter().filter_map(|finding| Some(Urn::new(finding.urn.as_deref()?).name().to_owned())).collect();
            names.dedup();
            if let Some(cure) = first.cures.first().filter(|_| first.code == codes::RECIPE_APPLIES.name) {
                names = cure.targets.iter().map(|urn| Urn::new(urn.as_str()).name().to_owned()).collect();
            }
            let names = at_most(2, names).join(", ");
let place = [names.as_str(), first.extra.op.as_ref().and(first.path.as_deref()).unwrap_or_default()].join(" ");
            let text = if place.trim().is_empty() { first.message.clone() } else { format!("{}: {}", place.trim(), first.message) };
            let label = format!("{:8}", first.extra.op.as_deref().unwrap_or(first.severity.name()));
            doc.labelled(0, findings::tone(first.severity), &label, text);
            if first.cures.is_empty() {
                doc.labelled(9, Tone::Note, "hint:", report.personal(&first.hint));
            }
        }
        if kinds.is_empty() {
            doc.say(0, "No problems found.");
        }
        if diagnosed.is_none() {
            doc.gap();
            doc.say(0, "Some faults show only in a preview. For those, run `pulumi preview --json > preview.json`, and add `--preview preview.json`.");
        }
    });
}

fn key(session: &Session<'_>, cure: &Cure) -> Key {
    let is_open = |name: &String| {
        session.shelf.get(name).is_ok_and(|recipe| {
            recipe
                .params
                .iter()
                .filter(|param| param.default.is_none())
                .count()
                > cure.params.len()
        })
    };
    let is_single = match &cure.remedy {
        Remedy::Recipe(name) => is_open(name) || cure.is_single,
        Remedy::Steps(_) => false,
    };
    (
        cure.remedy.clone(),
        cure.params.clone(),
        if is_single {
            cure.targets.clone()
        } else {
            Vec::new()
        },
    )
}

/// Asks about each repair in turn. After each, the state is looked at anew.
pub fn go_through(session: &mut Session<'_>, diagnosed: &[Finding]) -> Result<()> {
    let mut asked: HashSet<Key> = HashSet::new();
    let mut all = findings_now(session, diagnosed);
    loop {
        all.retain(|finding| {
            finding
                .cures
                .first()
                .is_some_and(|cure| !asked.contains(&key(session, cure)))
        });
        let Some(first) = all.first().cloned() else {
            return Ok(());
        };
        let own = key(session, &first.cures[0]);
        let findings: Vec<Finding> = all
            .iter()
            .filter(|finding| key(session, &finding.cures[0]) == own)
            .cloned()
            .collect();
        let with_targets = |cure: &Cure| {
            let same = findings
                .iter()
                .flat_map(|finding| &finding.cures)
                .filter(|other| (&other.remedy, &other.params) == (&cure.remedy, &cure.params));
            Cure {
                targets: same.flat_map(|other| other.targets.clone()).collect(),
                ..cure.clone()
            }
        };
        let offer = Offer {
            cures: first.cures.iter().map(with_targets).collect(),
            findings,
        };
        // A way out that several findings share, such as dropping a record, stays open for the others.
        asked.extend(
            offer
                .cures
                .iter()
                .filter(|_| own.2.is_empty())
                .map(|cure| key(session, cure)),
        );
        asked.insert(own);
        let made = session.choices.len();
        present(session, &offer)?;
        if session.choices.len() > made {
            all = findings_now(session, diagnosed);
        }
    }
}

fn introduce(doc: &mut Doc, session: &Session<'_>, offer: &Offer) {
    let first = &offer.findings[0];
    let recipe = first
        .recipe
        .as_ref()
        .and_then(|name| session.shelf.get(name).ok());
    let resources: HashSet<&String> = offer
        .findings
        .iter()
        .filter_map(|finding| finding.urn.as_ref())
        .collect();
    let labels = first
        .urn
        .iter()
        .map(|urn| Urn::new(urn.as_str()).label())
        .chain(resources.iter().skip(1).map(|_| String::new()));
    let only = recipe.as_ref().filter(|_| offer.cures.len() == 1);
    doc.heading(only.map_or_else(
        || at_most(1, labels).join(" "),
        |recipe| format!("{}: {}", recipe.name, summary(recipe)),
    ));
    if first.extra.op.is_some() && only.is_none() {
        findings::diff(doc, first);
    }
    let is_known = [codes::RECIPE_APPLIES.name, codes::KNOWN_SYMPTOM.name].contains(&first.code);
    match recipe.filter(|recipe| is_known && !recipe.about.description.is_empty()) {
        Some(recipe) => doc.say(
            2,
            recipe.about.description.lines().next().unwrap_or_default(),
        ),
        None => at_most(
            SAMPLE,
            offer.findings.iter().map(|finding| finding.message.clone()),
        )
        .into_iter()
        .for_each(|message| doc.say(2, message)),
    }
    if !is_known {
        doc.labelled(
            2,
            Tone::Note,
            "hint:",
            Report::of(&session.loaded.subject).personal(&first.hint),
        );
    }
}

fn present(session: &mut Session<'_>, offer: &Offer) -> Result<()> {
    session.print(|doc| introduce(doc, session, offer));
    let labels: Vec<&str> = offer
        .cures
        .iter()
        .map(|cure| cure.label.as_str())
        .chain(["Skip"])
        .collect();
    let needs_answers = !key(session, &offer.cures[0]).2.is_empty();
    // Each way that is turned down moves the cursor on, so that Enter alone ends at "Skip".
    let mut next = 0;
    loop {
        let picked = match offer.cures.len() {
            1 if needs_answers => prompt::select(
                "This repair needs an answer from you",
                &["Go on", "Skip"],
                next,
            )?,
            1 => 0,
            _ => prompt::select("Which way?", &labels, next)?,
        };
        next = picked + 1;
        let Some(cure) = offer.cures.get(picked) else {
            return Ok(());
        };
        let mut choice = match &cure.remedy {
            Remedy::Recipe(name) => session.begin(Some(session.shelf.get(name)?)),
            Remedy::Steps(steps) => Choice {
                steps: steps.clone(),
                ..session.begin(None)
            },
        };
        choice.targets = session.targets(&cure.targets);
        choice.values = cure
            .params
            .iter()
            .map(|(name, text)| {
                (
                    name.clone(),
                    Given {
                        text: text.clone(),
                        secret: false,
                    },
                )
            })
            .collect();
        session.fill(&mut choice)?;
        if decide(session, choice)? || (offer.cures.len() == 1 && !needs_answers) {
            return Ok(());
        }
    }
}

/// Shows what `choice` changes, and asks. Returns whether it was taken.
pub fn decide(session: &mut Session<'_>, mut choice: Choice) -> Result<bool> {
    let recipe = choice.recipe.as_ref().map(|(recipe, _)| recipe.clone());
    let mut everyone: Option<Vec<String>> = None;
    'plan: loop {
        let trial = match session.attempt(&choice)? {
            Ok(trial) if !trial.changes.is_empty() => trial,
            Ok(trial) => {
                session.print(|doc| {
                    trial
                        .runs
                        .iter()
                        .for_each(|run| changes::remarks(doc, run, true))
                });
                return Ok(false);
            }
            Err(error) => {
                session.complain(&error);
                return Ok(false);
            }
        };
        session.show(&trial, Some(SAMPLE));
        let urns = everyone.get_or_insert_with(|| affected(&trial));
        // Only a safe repair is taken by a hasty Enter.
        let default = usize::from(
            recipe
                .as_ref()
                .is_none_or(|recipe| recipe.about.safety != Safety::Safe),
        );
        let mut items = vec!["Apply", "Skip"];
        items.extend((recipe.is_some() && urns.len() > 1).then_some("Choose resources"));
        items.push("Read more");
        loop {
            match items[prompt::select(
                &format!(
                    "{} {}?",
                    if default == 0 {
                        "Apply"
                    } else {
                        "This needs your review. Apply"
                    },
                    changes::tally(&trial)
                ),
                &items,
                default,
            )?] {
                "Apply" => return session.accept(choice, &trial).map(|()| true),
                "Skip" => return Ok(false),
                "Read more" => {
                    session.show(&trial, None);
                    session.print(|doc| recipe.iter().for_each(|recipe| describe(doc, recipe)));
                }
                _ => {
                    let labels: Vec<String> = urns
                        .iter()
                        .map(|urn| Urn::new(urn.as_str()).label())
                        .collect();
                    let picked = prompt::several(
                        &format!(
                            "Which of {}? Space marks, `a` marks all",
                            count(urns.len(), "resource")
                        ),
                        &labels,
                    )?;
                    if !picked.is_empty() {
                        choice.targets = session.targets(
                            &picked
                                .into_iter()
                                .map(|at| urns[at].clone())
                                .collect::<Vec<_>>(),
                        );
                        continue 'plan;
                    }
                }
            }
        }
    }
}

fn affected(trial: &Plan) -> Vec<String> {
    let mut seen = HashSet::new();
    trial
        .changes
        .iter()
        .filter_map(|change| change.urn.clone())
        .filter(|urn| seen.insert(urn.clone()))
        .collect()
}

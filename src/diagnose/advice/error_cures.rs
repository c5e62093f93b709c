//! The choices that settle all of a state's errors in one command, since no write may leave one.

use super::aim::Aimer;
use super::choice::Choice;
use super::together;
use crate::check::cure::Cure;
use crate::check::remedy::Remedy;
use crate::check::verdict::Verdict;
use crate::recipe::registry::Registry;
use crate::state::urn::Urn;
use crate::words::at_most;

const ADOPT: &str = "adopt-pending-create";
const CLEAR: &str = "clear-pending-operations";

pub struct ErrorCures<'a> {
    pub errors: Vec<&'a Verdict>,
    pub aimer: &'a Aimer<'a>,
    pub registry: &'a Registry,
}

impl ErrorCures<'_> {
    /// A choice for each error, and which parameter is for which resource. No decision is made for
    /// the user: where there are several ways, the value that tells them apart is left open.
    pub fn for_all(&self, decided: Option<(&Verdict, &Cure)>) -> Option<(Vec<Choice>, String)> {
        let ways = self.ways(decided)?;

        let mut choices: Vec<Choice> = Vec::new();
        let mut explained = Vec::new();
        let mut creates = Vec::new();
        for (cure, is_open) in ways {
            let mut choice = Choice {
                number: choices.len() + 1,
                ..open_choice(cure, self.registry)?
            };
            choice.targets = cure
                .targets
                .iter()
                .map(|urn| self.aimer.target(urn))
                .collect();
            if is_open {
                for (name, _) in &cure.params {
                    choice.leave_to_user(name);
                }
            }
            let about = cure
                .targets
                .first()
                .map_or("the stack".to_owned(), Urn::label);
            explained.extend(
                choice
                    .needs
                    .iter()
                    .map(|need| format!("`{}` is for {about}", choice.outer(&need.name))),
            );
            if cure.remedy == Remedy::Recipe(ADOPT.to_owned()) {
                creates.extend_from_slice(&choice.targets);
            }
            choices.push(choice);
        }

        let mut explanation = String::new();
        if !explained.is_empty() && choices.len() > 1 {
            explanation = format!(". {}", at_most(10, explained).join(", "));
        }
        if creates.len() > 1 {
            choices.push(Choice {
                targets: creates,
                ..open_choice(&Cure::recipe(CLEAR), self.registry)?
            });
            explanation += ". For one that does not exist, leave out its `-e` and its `--set`; \
                            the last rule then drops its record";
        }
        Some((choices, explanation))
    }

    /// One cure for each error, in the order to run them, and whether it is one of several alike.
    fn ways<'c>(&'c self, decided: Option<(&Verdict, &'c Cure)>) -> Option<Vec<(&'c Cure, bool)>> {
        let mut ways: Vec<(&Cure, bool)> = Vec::new();
        for error in self.errors.iter().copied() {
            let way = match decided {
                Some((verdict, cure)) if verdict.instances == error.instances => (cure, false),
                _ => {
                    let is_like =
                        |way: &&Cure| decided.is_some_and(|(_, cure)| cure.remedy == way.remedy);
                    let way = error.cures.iter().find(is_like).or(error.cures.first())?;
                    let alike = error
                        .cures
                        .iter()
                        .filter(|other| other.remedy == way.remedy);
                    (way, alike.count() > 1)
                }
            };
            if !way.0.targets.is_empty() || !ways.contains(&way) {
                ways.push(way);
            }
        }
        ways.sort_by_key(|(cure, _)| together::rank(cure));
        Some(ways)
    }
}

/// The first choice of a command, with a place for each value that only the user can give.
pub fn open_choice(cure: &Cure, registry: &Registry) -> Option<Choice> {
    let mut choice = Choice {
        number: 1,
        ..Choice::of(cure, registry).ok()?
    };
    choice.leave_open();
    Some(choice)
}

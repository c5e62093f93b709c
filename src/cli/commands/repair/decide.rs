//! Showing what one choice changes, and asking whether to take it.

use std::collections::HashSet;

use super::session::{SAMPLE, Session};
use crate::cli::output::edit;
use crate::cli::output::recipe::describe;
use crate::cli::prompt;
use crate::diagnose::advice::choice::Choice;
use crate::error::Result;
use crate::plan::Plan;
use crate::recipe::about::Safety;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::urn::Urn;
use crate::words::count;
use crate::workflow::write::edit_report::RunReport;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Apply,
    Skip,
    ChooseResources,
    ReadMore,
    ApplyAll,
}

/// What bears on how a choice is asked about.
#[derive(Clone, Copy, Default)]
pub struct Asking {
    /// The user has just typed or picked it, so Enter takes it.
    pub is_users_own: bool,
    /// How many later questions are of the same kind.
    pub alike: usize,
    /// The user has agreed to all of its kind.
    pub is_agreed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Taken,
    TakenWithAllAlike,
    Skipped,
}

pub fn decide(session: &mut Session<'_>, mut choice: Choice, asking: Asking) -> Result<Decision> {
    let Some(mut trial) = try_out(session, &choice)? else {
        return Ok(Decision::Skipped);
    };
    if asking.is_agreed && trial.verdict.introduced.is_empty() {
        return session.accept(choice, &trial).map(|()| Decision::Taken);
    }
    let recipe = choice.recipe.as_ref().map(|(recipe, _)| recipe.clone());
    let affected = affected_urns(session.current(), &trial);
    let all = format!("Apply all of these: this and {} more", asking.alike);
    let answers = answers(
        recipe.is_some() && affected.len() > 1,
        (asking.alike > 0).then_some(&all),
    );
    // Of what is offered, only a safe repair is taken by a hasty Enter; and a rename, whose alternative is a delete.
    let is_safe = !choice.rules.is_empty()
        || recipe
            .as_ref()
            .is_some_and(|recipe| recipe.about.safety == Safety::Safe);
    let (lead, default) = if is_safe || asking.is_users_own {
        ("Apply", Answer::Apply)
    } else {
        ("Review, then apply", Answer::Skip)
    };
    loop {
        let question = format!(
            "{lead} {}?",
            edit::tally(trial.changes.len(), trial.changed_resources())
        );
        match prompt::choose(
            &prompt::about(&affected_urns(session.current(), &trial), &question),
            &answers,
            default,
        )? {
            Answer::Apply => return session.accept(choice, &trial).map(|()| Decision::Taken),
            Answer::ApplyAll => {
                return session
                    .accept(choice, &trial)
                    .map(|()| Decision::TakenWithAllAlike);
            }
            Answer::Skip => return Ok(Decision::Skipped),
            Answer::ReadMore => {
                session.show(&trial, None);
                if let Some(recipe) = &recipe {
                    session.print(|doc| describe(doc, recipe));
                }
            }
            Answer::ChooseResources => {
                let picked = prompt::or_back(pick(&affected))?.unwrap_or_default();
                if picked.is_empty() {
                    continue;
                }
                choice.targets = session.targets(&picked);
                match try_out(session, &choice)? {
                    Some(narrower) => trial = narrower,
                    None => return Ok(Decision::Skipped),
                }
            }
        }
    }
}

/// `all` is the label for taking every question of this kind, if there are more.
fn answers(can_narrow: bool, all: Option<&str>) -> Vec<(Answer, &str)> {
    let mut answers = vec![(Answer::Apply, "Apply"), (Answer::Skip, "Skip")];
    if can_narrow {
        answers.push((Answer::ChooseResources, "Choose resources"));
    }
    answers.extend(all.map(|label| (Answer::ApplyAll, label)));
    answers.push((Answer::ReadMore, "Read more"));
    answers
}

/// Plans `choice` and shows the result. Returns the plan if it changes anything.
fn try_out(session: &mut Session<'_>, choice: &Choice) -> Result<Option<Plan>> {
    match session
        .attempt(choice)?
        .and_then(|trial| trial.verdict.refuse_breach().map(|()| trial))
    {
        Ok(trial) if trial.changes.is_empty() => session.print(|doc| {
            for run in &trial.runs {
                edit::remarks(doc, &RunReport::of(run), true);
            }
        }),
        Ok(trial) => {
            session.show(&trial, Some(SAMPLE));
            return Ok(Some(trial));
        }
        Err(error) => session.complain(&error),
    }
    Ok(None)
}

fn pick(urns: &[Urn]) -> Result<Vec<Urn>> {
    let labels: Vec<String> = urns.iter().map(Urn::label).collect();
    let question = format!(
        "Which of {}? Space marks, `a` marks all",
        count(urns.len(), "resource")
    );
    let picked = prompt::several(&question, &labels)?;
    Ok(picked.into_iter().map(|at| urns[at].clone()).collect())
}

fn affected_urns(before: &State, trial: &Plan) -> Vec<Urn> {
    let changed: HashSet<Serial> = trial
        .changes
        .iter()
        .filter_map(|change| change.serial)
        .collect();
    let mut seen = HashSet::new();
    let affected = before
        .with_pending()
        .filter(|resource| changed.contains(&resource.serial));
    affected
        .map(|resource| resource.urn.clone())
        .filter(|urn| seen.insert(urn.clone()))
        .collect()
}

/// For a choice that the user has just made up.
pub fn decide_own(session: &mut Session<'_>, choice: Choice) -> Result<()> {
    decide(
        session,
        choice,
        Asking {
            is_users_own: true,
            ..Asking::default()
        },
    )
    .map(drop)
}

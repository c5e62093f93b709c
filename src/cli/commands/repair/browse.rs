//! The menu, and the edits that the user picks there.

use std::slice;

use super::decide::{Asking, decide_own};
use super::offers::Agenda;
use super::pick;
use super::property::edit_property;
use super::session::Session;
use crate::check::remedy::Deletion;
use crate::check::remedy::Operation;
use crate::cli::output::edit;
use crate::cli::output::recipe::describe;
use crate::cli::prompt;
use crate::diagnose::advice::choice::Choice;
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::plan::Plan;
use crate::plan::by_hand::Editable;
use crate::plan::derive::Derived;
use crate::prose::prose;
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::words::count;
use crate::workflow::commands::draft::EditorDraft;
use crate::workflow::commands::hand_edit::HandEdit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum MenuItem {
    GoOn,
    Review,
    EditProperty,
    RunRecipe,
    Editor,
    Rename,
    Reparent,
    Forget,
    TakeBack,
    Quit,
}

/// Returns true to review and write, and false to leave.
pub fn menu(session: &mut Session<'_>, agenda: &mut Agenda) -> Result<bool> {
    loop {
        let mut items = vec![
            (MenuItem::GoOn, "Go on with the questions"),
            (MenuItem::Review, "Review the plan"),
            (MenuItem::EditProperty, "Edit a resource's property"),
            (MenuItem::RunRecipe, "Run a recipe from the catalog"),
            (MenuItem::Editor, "Open a resource in your editor"),
            (MenuItem::Rename, "Rename a resource"),
            (MenuItem::Reparent, "Give a resource another parent"),
            (MenuItem::Forget, "Delete a resource from the state"),
            (MenuItem::TakeBack, "Take the last choice back"),
            (MenuItem::Quit, "Quit without writing"),
        ];
        let plan = &session.plan;
        items.retain(|(item, _)| match item {
            MenuItem::GoOn => agenda.is_paused,
            MenuItem::Review | MenuItem::TakeBack => !plan.changes.is_empty(),
            _ => true,
        });
        let question = format!(
            "So far: {}. What next?",
            edit::tally(plan.changes.len(), plan.changed_resources())
        );
        // Whoever came with a symptom, and skipped its cures, must not drift into a hand edit with Enter.
        let default = match items[0].0 {
            MenuItem::EditProperty if !agenda.diagnosed.is_empty() => MenuItem::Quit,
            first => first,
        };
        match prompt::or_back(prompt::choose(&question, &items, default))? {
            Some(MenuItem::GoOn) => {
                prompt::or_back(agenda.go_through(session))?;
            }
            Some(MenuItem::Review) => return Ok(true),
            Some(MenuItem::EditProperty) => on_a_resource(session, edit_property)?,
            Some(MenuItem::RunRecipe) => run_recipe(session)?,
            Some(MenuItem::Editor) => on_a_resource(session, open_editor)?,
            Some(MenuItem::Rename) => on_a_resource(session, rename)?,
            Some(MenuItem::Reparent) => on_a_resource(session, reparent)?,
            Some(MenuItem::Forget) => on_a_resource(session, forget)?,
            Some(MenuItem::TakeBack) => session.take_back()?,
            Some(MenuItem::Quit) if may_leave(session)? => return Ok(false),
            None if may_leave(session)? => return Err(Error::escape()),
            Some(MenuItem::Quit) | None => {}
        }
    }
}

fn may_leave(session: &Session<'_>) -> Result<bool> {
    if session.choices.is_empty() {
        return Ok(true);
    }
    let question = format!(
        "Leave {} unwritten?",
        count(session.choices.len(), "choice")
    );
    Ok(prompt::or_back(prompt::confirm(&question))? == Some(true))
}

/// Esc within `work` goes back to the list of resources.
fn on_a_resource(
    session: &mut Session<'_>,
    mut work: impl FnMut(&mut Session<'_>, &Resource) -> Result<()>,
) -> Result<()> {
    while let Some(resource) = pick::resource(session, "Which resource?")? {
        if prompt::or_back(work(session, &resource))?.is_some() {
            break;
        }
    }
    Ok(())
}

fn run_recipe(session: &mut Session<'_>) -> Result<()> {
    let registry = session.examiner.diagnoser.registry;
    let labels = || {
        registry
            .recipes
            .iter()
            .map(|recipe| format!("{}: {}", recipe.name, recipe.summary()))
    };
    while let Some(recipe) = pick::find("Which recipe?", labels())?.map(|at| &registry.recipes[at])
    {
        session.print(|doc| describe(doc, recipe));
        let choice = Choice::of_recipe(recipe.clone(), registry);
        let mut choice = if !recipe.about.needs_target {
            session.begin(choice)
        } else if let Some(resource) = pick::resource(session, "Which resource?")? {
            pick::aimed_at(session, &resource, choice)
        } else {
            continue;
        };
        if prompt::or_back(
            session
                .fill(&mut choice)
                .and_then(|_| decide_own(session, choice)),
        )?
        .is_some()
        {
            break;
        }
    }
    Ok(())
}

fn run_step(session: &mut Session<'_>, resource: &Resource, step: Operation) -> Result<()> {
    decide_own(
        session,
        pick::aimed_at(
            session,
            resource,
            Choice {
                steps: vec![step],
                ..Choice::default()
            },
        ),
    )
}

fn rename(session: &mut Session<'_>, resource: &Resource) -> Result<()> {
    let name = prompt::line(
        &prompt::about(slice::from_ref(&resource.urn), "New name"),
        false,
    )?;
    run_step(session, resource, Operation::Rename(name.to_string()))
}

fn reparent(session: &mut Session<'_>, resource: &Resource) -> Result<()> {
    let parent = pick::resource(
        session,
        &prompt::about(slice::from_ref(&resource.urn), "Which parent?"),
    )?
    .ok_or_else(Error::escape)?;
    run_step(
        session,
        resource,
        Operation::Reparent(session.targets(slice::from_ref(&parent.urn)).concat()),
    )
}

fn forget(session: &mut Session<'_>, resource: &Resource) -> Result<()> {
    let ask = |question: &str| prompt::about(slice::from_ref(&resource.urn), question);
    let all = &session.current().resources;
    let graph = Graph::new(all);
    let reached = graph.closure(
        (0..all.len()).filter(|at| all[*at].serial == resource.serial),
        Link::holds_up,
    );
    let mut deletion = Deletion::default();
    let others = reached
        .iter()
        .filter(|is_reached| **is_reached)
        .count()
        .saturating_sub(1);
    if others > 0 {
        let ways = [
            (
                true,
                "Keep them, but for its children and a provider's users",
            ),
            (false, "Forget them too"),
        ];
        deletion.dependents = true;
        deletion.detach = prompt::choose(
            &ask(&format!("What of its {}?", count(others, "dependent"))),
            &ways,
            true,
        )?;
    }
    if resource.protect {
        if !prompt::confirm(&ask("It is protected. Go on?"))? {
            return Ok(());
        }
        deletion.protected = true;
    }
    let choice = pick::aimed_at(
        session,
        resource,
        Choice {
            steps: vec![Operation::Delete(deletion)],
            ..Choice::default()
        },
    );
    // A hasty Enter must forget nothing.
    super::decide::decide(session, choice, Asking::default()).map(drop)
}

/// The edit becomes a recipe, since every choice is one. The editor's text is kept unless that is taken.
fn open_editor(session: &mut Session<'_>, resource: &Resource) -> Result<()> {
    let loaded = session.loaded.holding(session.current().clone());
    let editable = match Editable::of(&loaded.state, resource.urn.as_str()) {
        Ok(editable) => editable,
        Err(error) => {
            session.complain(&error);
            return Ok(());
        }
    };
    let draft = EditorDraft::new(editable.text())?;
    let made = session.choices.len();
    let planned = HandEdit {
        loaded: &loaded,
        editable: &editable,
        draft: &draft,
        may_reveal: false,
    }
    .plan(session.context);
    let outcome = match planned.and_then(|plan| as_choice(&loaded.state, &plan)) {
        Ok(choice) => decide_own(session, session.begin(choice)),
        Err(error) => {
            session.complain(&error);
            check_interrupted()
        }
    };
    if session.choices.len() > made {
        draft.discard();
    } else if let Some(path) = draft.keep_if_changed() {
        let again = session
            .subject()
            .command("edit")
            .arg(editable.urn().as_str())
            .path_flag("--draft", Some(&path));
        session.print(|doc| doc.say(0, prose!("Your text is kept, for {}", again)));
    }
    outcome
}

fn as_choice(before: &State, plan: &Plan) -> Result<Choice> {
    if plan.changes.is_empty() {
        return Err(Error::refused("the text has no change"));
    }
    let derived = Derived::of(before, &plan.after, "by-hand")?;
    if !derived.left_out.is_empty() {
        return Err(Error::refused(
            "no recipe makes just this edit, so it cannot be one of these choices",
        )
        .with_details(derived.left_out));
    }
    let withheld = derived.values.keys().cloned().collect();
    Ok(Choice {
        recipe: Some((Recipe::parse("the edit", &derived.text)?, String::new())),
        values: derived.values,
        withheld,
        ..Choice::default()
    })
}

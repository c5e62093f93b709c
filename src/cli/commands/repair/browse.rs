//! The menu: editing a property by hand, or running any recipe of the catalog.

use super::decide::decide;
use super::session::{Session, typed_value};
use crate::cli::output::recipe::describe;
use crate::cli::output::{edit, values};
use crate::cli::prompt;
use crate::diagnose::advice::choice::Choice;
use crate::error::Result;
use crate::json::path::{INPUTS_COPY, PropertyPath, Segment};
use crate::json::special::MASK;
use crate::json::{Json, Scope, literal};
use crate::recipe::params::data;
use crate::recipe::step::property::IDENTITY_FIELDS;
use crate::secrets::mask::Mask;
use crate::state::glob::Glob;
use crate::state::resource::Resource;

const BACK: &str = "(back)";

#[derive(Clone, Copy, PartialEq, Eq)]
enum MenuItem {
    Review,
    EditProperty,
    RunRecipe,
    TakeBack,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PropertyEdit {
    Remove,
    Set,
    Back,
}

/// Returns true to review and write, and false to leave.
pub fn menu(session: &mut Session<'_>) -> Result<bool> {
    loop {
        let mut items = vec![
            (MenuItem::Review, "Review the plan"),
            (MenuItem::EditProperty, "Edit a resource's property"),
            (MenuItem::RunRecipe, "Run a recipe from the catalog"),
            (MenuItem::TakeBack, "Take the last choice back"),
            (MenuItem::Quit, "Quit without writing"),
        ];
        let plan = &session.plan;
        if plan.changes.is_empty() {
            items.retain(|(item, _)| !matches!(item, MenuItem::Review | MenuItem::TakeBack));
        }
        let question = format!(
            "So far: {}. What next?",
            edit::tally(plan.changes.len(), plan.changed_resources())
        );
        match prompt::choose(&question, &items, MenuItem::Review)? {
            MenuItem::Review => return Ok(true),
            MenuItem::EditProperty => edit_property(session)?,
            MenuItem::RunRecipe => run_recipe(session)?,
            MenuItem::TakeBack => session.take_back()?,
            MenuItem::Quit => return Ok(false),
        }
    }
}

/// One of `items`, by fuzzy search; `None` to go back.
fn find(question: &str, items: impl Iterator<Item = String>) -> Result<Option<usize>> {
    let items: Vec<String> = items.chain([BACK.to_owned()]).collect();
    Ok(Some(prompt::search(question, &items)?).filter(|at| at + 1 < items.len()))
}

/// Asks for a resource, and makes it the choice's target.
fn aim(session: &Session<'_>, choice: &mut Choice) -> Result<Option<Resource>> {
    let all = &session.current().resources;
    let label = |resource: &Resource| {
        format!(
            "{}{}",
            resource.urn.label(),
            if resource.delete {
                ", to be deleted"
            } else {
                ""
            }
        )
    };
    let Some(resource) = find("Which resource?", all.iter().map(label))?.map(|at| &all[at]) else {
        return Ok(None);
    };
    choice.targets = session.targets(std::slice::from_ref(&resource.urn));
    if all.iter().filter(|other| other.urn == resource.urn).count() > 1 {
        // An id that repeats a secret must stay out of the printed command.
        let (key, value) = if session.secrets().occurs_in(&resource.id) {
            (
                "where",
                format!(
                    "@.delete {} true",
                    if resource.delete { "==" } else { "!=" }
                ),
            )
        } else {
            ("id", Glob::escape(&resource.id))
        };
        choice.matcher = Some(Json::object([(key, value.into())]));
    }
    Ok(Some(resource.clone()))
}

fn run_recipe(session: &mut Session<'_>) -> Result<()> {
    let all = &session.examiner.registry.recipes;
    let Some(at) = find(
        "Which recipe?",
        all.iter()
            .map(|recipe| format!("{}: {}", recipe.name, recipe.summary())),
    )?
    else {
        return Ok(());
    };
    session.print(|doc| describe(doc, &all[at]));
    let mut choice = session.begin(Choice::of_recipe(
        all[at].clone(),
        session.examiner.registry,
    ));
    if all[at].about.needs_target && aim(session, &mut choice)?.is_none() {
        return Ok(());
    }
    session.fill(&mut choice)?;
    decide(session, choice).map(|_| ())
}

fn json_path(path: &PropertyPath) -> String {
    let segment = |segment: &Segment| match segment {
        Segment::Index(index) => format!("[{index}]"),
        Segment::Key(key)
            if key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
        {
            format!(".{key}")
        }
        Segment::Key(key) => format!("[{}]", literal(key)),
    };
    data(&format!(
        "${}",
        path.iter().map(segment).collect::<String>()
    ))
}

fn edit_property(session: &mut Session<'_>) -> Result<()> {
    let mut choice = session.begin(Choice::default());
    let Some(resource) = aim(session, &mut choice)? else {
        return Ok(());
    };
    let tree = match resource.masked(&session.current().keys, &session.secrets(), false) {
        Ok(tree) => tree,
        Err(error) => {
            session.complain(&error);
            return Ok(());
        }
    };
    let places = editable_places(&tree);
    let labels = places
        .iter()
        .map(|(path, value)| format!("{path} = {}", values::short(value)));
    let Some((path, old)) = find("Which property?", labels)?.map(|at| &places[at]) else {
        return Ok(());
    };
    let mut paths = vec![json_path(path)];
    // An edit to the inputs cures nothing unless the provider's own copy of them follows.
    let copy = PropertyPath::of(&["outputs", INPUTS_COPY]);
    if path.field() == Some("inputs") && tree.at(&copy).is_some() {
        paths.push(json_path(&copy.join(&path[1..])));
    }
    let ways = [
        (PropertyEdit::Remove, "Remove it"),
        (PropertyEdit::Set, "Set it"),
        (PropertyEdit::Back, BACK),
    ];
    choice.steps = match prompt::choose(&path.to_string(), &ways, PropertyEdit::Remove)? {
        PropertyEdit::Remove => paths.iter().map(|path| format!("remove: {path}")).collect(),
        PropertyEdit::Set => {
            let is_secret =
                old.contains(MASK) || Mask::new(resource.is_provider(), false).hides(path);
            let value = ask_value(session, &mut choice, is_secret, old.starts_with('"'))?;
            paths
                .iter()
                .map(|path| format!("set: {{path: {path}, value: {value}}}"))
                .collect()
        }
        PropertyEdit::Back => return Ok(()),
    };
    decide(session, choice).map(|_| ())
}

/// Each place that a property step may change, with its value as JSON. Properties come first.
fn editable_places(tree: &Json) -> Vec<(PropertyPath, String)> {
    let mut places = Vec::new();
    tree.walk(&mut PropertyPath::default(), &mut |path, node| {
        let is_whole = matches!(path.field(), None | Some("inputs" | "outputs")) && path.len() < 2;
        let is_identity = IDENTITY_FIELDS
            .iter()
            .any(|(field, _)| path.field() == Some(field));
        if !is_whole && !is_identity {
            places.push((path.clone(), node.compact()));
        }
        true
    });
    places.sort_by_key(|(path, _)| path.property().is_none());
    places
}

/// A value as YAML. A secret one goes into the choice's values, and only its name into the text.
fn ask_value(
    session: &Session<'_>,
    choice: &mut Choice,
    is_secret: bool,
    was_text: bool,
) -> Result<String> {
    let question = match (is_secret, was_text) {
        (true, _) => "New text (hidden), or @FILE",
        (_, true) => "New text, or JSON in quotes or brackets",
        _ => "New value, as JSON",
    };
    loop {
        match typed_value(&prompt::line(question, is_secret)?, is_secret) {
            Ok(given) if given.secret => {
                choice.values.insert("value".to_owned(), given);
                return Ok(format!("\"${{{}}}\"", choice.outer("value")));
            }
            Ok(given) => {
                let is_json = !was_text || given.text.starts_with(['"', '[', '{']);
                return Ok(match Json::parse(given.text.as_str(), Scope::default()) {
                    Ok(value) if is_json => value.compact().replace("${", "$${"),
                    _ => data(&given.text),
                });
            }
            Err(error) => session.complain(&error),
        }
    }
}

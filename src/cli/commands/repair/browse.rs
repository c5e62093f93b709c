//! The menu: editing a property by hand, or running any recipe of the catalog.

use super::choice::Choice;
use super::offers::decide;
use super::session::{Session, given};
use crate::cli::output::recipe::describe;
use crate::cli::output::{changes, values};
use crate::cli::prompt;
use crate::error::Result;
use crate::plan::suggest::summary;
use crate::recipe::params::data;
use crate::recipe::step::IDENTITY_FIELDS;
use crate::state::json::{Json, Scope, literal};
use crate::state::mask::{Mask, masked};
use crate::state::path::{INPUTS_COPY, PropertyPath, Segment};
use crate::state::resource::Resource;
use crate::state::special::MASK;

const BACK: &str = "(back)";

/// Returns true to review and write, and false to leave.
pub fn menu(session: &mut Session<'_>) -> Result<bool> {
    loop {
        let has_changes = !session.plan.changes.is_empty();
        let all = [
            "Review the plan",
            "Edit a resource's property",
            "Run a recipe from the catalog",
            "Take the last choice back",
            "Quit without writing",
        ];
        let items: Vec<usize> = (0..all.len())
            .filter(|at| has_changes || !matches!(at, 0 | 3))
            .collect();
        let question = format!("So far: {}. What next?", changes::tally(&session.plan));
        match items[prompt::select(
            &question,
            &items.iter().map(|at| all[*at]).collect::<Vec<_>>(),
            0,
        )?] {
            0 => return Ok(true),
            1 => edit(session)?,
            2 => recipe(session)?,
            3 => session.take_back()?,
            _ => return Ok(false),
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
    choice.targets = session.targets(&[resource.urn.to_string()]);
    choice.id = (all.iter().filter(|other| other.urn == resource.urn).count() > 1)
        .then(|| resource.id.clone());
    Ok(Some(resource.clone()))
}

fn recipe(session: &mut Session<'_>) -> Result<()> {
    let all = &session.shelf.recipes;
    let Some(at) = find(
        "Which recipe?",
        all.iter()
            .map(|recipe| format!("{}: {}", recipe.name, summary(recipe))),
    )?
    else {
        return Ok(());
    };
    session.print(|doc| describe(doc, &all[at]));
    let mut choice = session.begin(Some(all[at].clone()));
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

fn edit(session: &mut Session<'_>) -> Result<()> {
    let mut choice = session.begin(None);
    let Some(resource) = aim(session, &mut choice)? else {
        return Ok(());
    };
    let tree = match masked(session.current(), &resource, false) {
        Ok(tree) => tree,
        Err(error) => {
            session.complain(&error);
            return Ok(());
        }
    };
    let mut places: Vec<(PropertyPath, String)> = Vec::new();
    tree.walk(&mut PropertyPath::default(), &mut |path, node| {
        let is_whole = matches!(path.field(), None | Some("inputs" | "outputs")) && path.len() < 2;
        let is_identity = IDENTITY_FIELDS
            .iter()
            .any(|(field, _)| path.field() == Some(field));
        places.extend((!is_whole && !is_identity).then(|| (path.clone(), node.compact())));
        true
    });
    places.sort_by_key(|(path, _)| path.property().is_none());
    let Some(at) = find(
        "Which property?",
        places
            .iter()
            .map(|(path, value)| format!("{path} = {}", values::short(value))),
    )?
    else {
        return Ok(());
    };
    let (path, old) = &places[at];
    // An edit to the inputs cures nothing unless the provider's own copy of them follows.
    let has_copy = path.field() == Some("inputs")
        && tree
            .at(&PropertyPath::of(&["outputs", INPUTS_COPY]))
            .is_some();
    let copy = has_copy.then(|| PropertyPath::of(&["outputs", INPUTS_COPY]).join(&path[1..]));
    let paths = [Some(path), copy.as_ref()]
        .into_iter()
        .flatten()
        .map(json_path);
    choice.steps = match prompt::select(&path.to_string(), &["Remove it", "Set it", BACK], 0)? {
        0 => paths.map(|path| format!("remove: {path}")).collect(),
        1 => {
            let is_secret = old.contains(MASK) || Mask::new(&resource.token, false).hides(path);
            let value = ask_value(session, &mut choice, is_secret, old.starts_with('"'))?;
            paths
                .map(|path| format!("set: {{path: {path}, value: {value}}}"))
                .collect()
        }
        _ => return Ok(()),
    };
    decide(session, choice).map(|_| ())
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
        match given(&prompt::line(question, is_secret)?, is_secret) {
            Ok(given) if given.secret => {
                choice.values.insert("value".to_owned(), given);
                return Ok(format!("\"${{{}}}\"", choice.outer("value")));
            }
            Ok(given) => {
                let is_json = !was_text || given.text.starts_with(['"', '[', '{']);
                let parsed = Json::parse(given.text.as_str(), Scope::default())
                    .ok()
                    .filter(|_| is_json);
                return Ok(parsed.map_or_else(
                    || data(&given.text),
                    |value| value.compact().replace("${", "$${"),
                ));
            }
            Err(error) => session.complain(&error),
        }
    }
}

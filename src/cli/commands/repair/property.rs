//! Editing one property by question and answer.

use std::slice;

use super::decide::decide_own;
use super::pick::{self, BACK};
use super::session::{Session, typed_value};
use crate::check::remedy::Operand;
use crate::check::remedy::Operation;
use crate::cli::output::values;
use crate::cli::prompt;
use crate::diagnose::advice::choice::Choice;
use crate::error::{Error, Result};
use crate::json::path::{INPUTS_COPY, PropertyPath};
use crate::json::special::MASK;
use crate::json::{Json, Scope};
use crate::recipe::step::property::IDENTITY_FIELDS;
use crate::secrets::mask::Mask;
use crate::state::resource::Resource;

#[derive(Clone, Copy, PartialEq, Eq)]
enum PropertyEdit {
    Remove,
    Set,
    Back,
}

pub fn edit_property(session: &mut Session<'_>, resource: &Resource) -> Result<()> {
    let tree = match resource.masked(&session.current().keys, &session.secrets(), false) {
        Ok(tree) => tree,
        Err(error) => {
            session.complain(&error);
            return Ok(());
        }
    };
    let places = editable_places(&tree);
    loop {
        let labels = places
            .iter()
            .map(|(path, value)| format!("{path} = {}", values::short(value)));
        let (path, old) = &places[pick::find(
            &prompt::about(slice::from_ref(&resource.urn), "Which property?"),
            labels,
        )?
        .ok_or_else(Error::escape)?];
        let mut paths = vec![path.clone()];
        // An edit to the inputs cures nothing unless the provider's own copy of them follows.
        let copy = PropertyPath::of(&["outputs", INPUTS_COPY]);
        if path.field() == Some("inputs") && tree.at(&copy).is_some() {
            paths.push(copy.join(&path[1..]));
        }
        if prompt::or_back(change(session, resource, &paths, old))?.is_some() {
            return Ok(());
        }
    }
}

/// `old` is the value at the first of `paths`, as it is shown.
fn change(
    session: &mut Session<'_>,
    resource: &Resource,
    paths: &[PropertyPath],
    old: &str,
) -> Result<()> {
    let mut choice = pick::aimed_at(session, resource, Choice::default());
    let queries = paths.iter().map(PropertyPath::to_query);
    let ways = [
        (PropertyEdit::Remove, "Remove it"),
        (PropertyEdit::Set, "Set it"),
        (PropertyEdit::Back, BACK),
    ];
    choice.steps = match prompt::choose(
        &prompt::about(slice::from_ref(&resource.urn), &paths[0].to_string()),
        &ways,
        PropertyEdit::Remove,
    )? {
        PropertyEdit::Remove => queries.map(Operation::remove).collect(),
        PropertyEdit::Set => {
            let is_secret =
                old.contains(MASK) || Mask::new(resource.is_provider(), false).hides(&paths[0]);
            let value = ask_value(session, &choice, is_secret, old.starts_with('"'))?;
            queries
                .map(|path| Operation::Set {
                    path,
                    value: value.clone(),
                })
                .collect()
        }
        PropertyEdit::Back => return Err(Error::escape()),
    };
    decide_own(session, choice)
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

fn ask_value(
    session: &Session<'_>,
    choice: &Choice,
    is_secret: bool,
    was_text: bool,
) -> Result<Operand> {
    let question = match (is_secret, was_text) {
        (true, _) => "New text (hidden), or @FILE",
        (_, true) => "New text, or JSON in quotes or brackets",
        _ => "New value, as JSON",
    };
    loop {
        match typed_value(&prompt::line(question, is_secret)?, is_secret) {
            Ok(given) if given.secret => {
                return Ok(Operand::Private(choice.private("value", &given)));
            }
            Ok(given) => {
                let is_json = !was_text || given.text.starts_with(['"', '[', '{']);
                return Ok(match Json::parse(given.text.as_str(), Scope::default()) {
                    Ok(value) if is_json => Operand::public(&value),
                    _ => Operand::text(&given.text),
                });
            }
            Err(error) => session.complain(&error),
        }
    }
}

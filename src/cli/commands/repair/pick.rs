//! Picking one of many by search.

use super::session::Session;
use crate::cli::prompt;
use crate::diagnose::advice::choice::Choice;
use crate::error::Result;
use crate::json::Json;
use crate::state::glob::Glob;
use crate::state::resource::Resource;

pub const BACK: &str = "(back)";

/// One of `items`, by fuzzy search; `None` to go back.
pub fn find(question: &str, items: impl Iterator<Item = String>) -> Result<Option<usize>> {
    let items: Vec<String> = items.chain([BACK.to_owned()]).collect();
    Ok(prompt::or_back(prompt::search(question, &items))?.filter(|at| at + 1 < items.len()))
}

pub fn resource(session: &Session<'_>, question: &str) -> Result<Option<Resource>> {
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
    Ok(find(question, all.iter().map(label))?.map(|at| all[at].clone()))
}

/// The next choice, with `resource` as its target.
pub fn aimed_at(session: &Session<'_>, resource: &Resource, choice: Choice) -> Choice {
    let mut choice = session.begin(choice);
    choice.targets = session.targets(std::slice::from_ref(&resource.urn));
    if session
        .current()
        .resources
        .iter()
        .filter(|other| other.urn == resource.urn)
        .count()
        > 1
    {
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
    choice
}

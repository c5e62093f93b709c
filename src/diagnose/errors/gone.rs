//! Errors that say an object is not in the cloud. What is missing may be something that the resource only refers to.

use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::command::ShellCommand;
use crate::diagnose::message::{NAME, bare, noun_of, words};
use crate::facts::Facts;
use crate::pattern::Pattern;
use crate::prose::prose;
use crate::runs::transcript::Doing;
use crate::state::resource::Resource;

pub const RULES: &[Rule] = &[explain];

static NOT_FOUND: Pattern = Pattern::new(
    r"(?i)not ?found|does(?: not|n't) exist|could ?n.?t (?:be )?f(?:ou|i)nd|could not (?:be )?f(?:ou|i)nd|no longer exists|NoSuch\w+|NonExistent\w+|\b404\b",
);
/// A clause that says no more than "not found".
static BARE: Pattern = Pattern::new(
    r"(?i)^\W*(?:(?:the|requested|specified|resource|was|is|error|status|code|http|googleapi|404|not ?found|not|found|exception|does|exist|message|errors|detail|title|reason|unexpected|received|returned|response|with|GET|PUT|POST|PATCH|DELETE|NAME)\W*)+$",
);
/// It, or the time of the request, would pass for the id of some other object.
static REQUEST_ID: Pattern = Pattern::new(
    r"(?i)(?:request|correlation|host|trace) ?id: ?[^\s,]+,?|\d{4}-\d\d-\d\dT[\d:.]+Z?",
);
/// What follows is where the missing thing was looked for, and that is there.
static PLACE: Pattern = Pattern::new(r"(?i)(?:exists?|found) (?:in|for|on|within|under) .*");
static ABOUT_ITSELF: Pattern = Pattern::new(r"(?i)\b(?:reading|refreshing|deleting|retrieving)\b");

fn explain(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let directory = context.directory;
    let message = REQUEST_ID.removed_from(failure.message);
    let unnamed = |text: &str| bare(&failure.names, text);
    let clauses: Vec<&str> = message
        .split(": ")
        .filter(|clause| NOT_FOUND.is_in(&unnamed(clause)))
        .collect();
    let subjects = clauses.iter().map(|clause| PLACE.removed_from(clause));
    let said = subjects.collect::<Vec<_>>().join(": ");
    if clauses.is_empty() {
        return None;
    }
    let says_no_more = clauses.iter().all(|clause| BARE.is_in(&unnamed(clause)));
    let is_other_named = clauses
        .iter()
        .any(|clause| names_something(&unnamed(&without_urls(clause))));
    if says_no_more && failure.doing == Some(Doing::Update) && failure.bare.contains("404") {
        return Some(Verdict::new(
            &codes::GONE_OR_DENIED,
            "The service answered an update with a bare 404.",
        ));
    }
    let is_about_itself = failure.doing.map_or_else(
        || ABOUT_ITSELF.is_in(failure.message),
        |_| failure.used_stored_settings(),
    );
    let is_bare = says_no_more && is_about_itself && !is_other_named;
    let failing = failure
        .resource
        .filter(|it| it.custom && !it.is_provider())
        .filter(|it| !Facts::of_type(&it.type_token).reads_nothing_back());
    let gone = match (failing, directory.by_id_in(&said)) {
        (Some(failing), _) if has_id_in(failing, &said) => failing,
        (_, Some(other)) => other,
        (Some(failing), None)
            if is_bare || (has_kind_in(failing, &unnamed(&said)) && !is_other_named) =>
        {
            failing
        }
        _ => return None,
    };
    let is_own_delete = failing.is_some_and(|it| it.serial == gone.serial)
        && failure.doing.is_none_or(|it| it == Doing::Delete);
    Some(verdict(gone, is_own_delete, context))
}

fn verdict(gone: &Resource, is_own_delete: bool, context: &Context<'_>) -> Verdict {
    let verdict = Verdict::new(
        &codes::GONE,
        &format!("The message says that {} is not there.", gone.urn.label()),
    );
    let refresh = ShellCommand::pulumi_refresh(gone.urn.as_str());
    let hint = prose!(
        "First run {}, which drops it if it is really gone. Forget it only if that fails \
         too, and you see in the cloud that it is gone.",
        refresh
    );
    // Of a URN with an old copy, a failed delete is that copy's.
    let has_old_copy = context
        .directory
        .copies(&gone.urn)
        .iter()
        .any(|copy| copy.delete || copy.pending_replacement);
    let recipe = if gone.delete || gone.pending_replacement || (has_old_copy && is_own_delete) {
        "drop-stuck-deletes"
    } else {
        "forget-gone-resource"
    };
    verdict
        .hinted(hint)
        .cured_by([Cure::recipe(recipe).on(&gone.urn)])
}

fn has_id_in(resource: &Resource, said: &str) -> bool {
    let last = resource.id.rsplit('/').next().unwrap_or_default();
    words(said).any(|word| {
        word == resource.id || word == last || word.ends_with(&format!("/{}", resource.id))
    })
}

/// Whether the last word of its type, such as the `Group` of `LogGroup`, is what is said to be missing.
fn has_kind_in(resource: &Resource, said: &str) -> bool {
    let noun = noun_of(&resource.type_token);
    noun.len() > 2 && said.to_lowercase().contains(&noun)
}

/// Whether it held a name or an id, which then is another object's.
fn names_something(unnamed: &str) -> bool {
    unnamed.contains(NAME)
        || words(unnamed).any(|word| {
            let is_status = word.contains("404");
            !is_status
                && word.contains(|c: char| c.is_ascii_digit())
                && word.contains(char::is_alphabetic)
        })
}

/// The address of the request names no other object.
fn without_urls(clause: &str) -> String {
    clause
        .split(' ')
        .filter(|word| !word.contains("://"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn what_is_gone_is_what_was_missed_and_not_where_it_was_looked_for() {
        let group = entry("a:b:Group", "group", json!({}));
        let network = entry("a:b:Network", "network", json!({}));
        let script = entry("command:local:Command", "script", json!({}));
        for (failing, said, is_gone) in [
            (&group, "The specified group does not exist", true),
            (&group, "'network-id' does not exist in this region", true),
            (&group, "The rule does not exist in this group", false),
            (&group, "'sg-1' does not exist in 'network-id'", false),
            (&script, "sh: kubectl: command not found", false),
        ] {
            let state = [failing.clone(), network.clone()];
            let found = explained_error(&state, &format!("updating it: {said}"));
            assert_eq!(found[0].starts_with("gone "), is_gone, "{said}");
        }
    }
}

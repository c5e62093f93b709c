//! A create that fails over its own name.

use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::inquiry::Inquiry;
use crate::check::verdict::Verdict;
use crate::diagnose::directory::Directory;
use crate::diagnose::message::words;
use crate::facts::Facts;
use crate::pattern::Pattern;
use crate::runs::transcript::{Doing, Named};
use crate::state::resource::Resource;
use crate::state::urn::displayed_type;

pub const RULES: &[Rule] = &[explain];

/// These mean it only where something is being created.
static TAKEN: Pattern = Pattern::new(
    r"(?i)already (?:in use|used|registered|own)|unique constraint|\btaken\b|ExistsException|Duplicate\w+Name|exists and cannot be imported|field conflict|(?-i:[Nn]ame).{0,30}(?:in use|not available|unique)",
);
/// The obstacle is another operation, and not an object.
static BUSY: Pattern =
    Pattern::new(r"(?i)in progress|already (?:being|running|started|deleted|closed)");

fn explain(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let directory = context.directory;
    let family = failure.family.map(|family| family.code.as_str());
    let is_new = directory.state.is_some() && failure.is_of_new_resource();
    let is_create = failure.doing.map_or(is_new, |doing| doing == Doing::Create);
    let is_taken = family == Some(codes::ALREADY_EXISTS.name)
        || (is_create
            && !failure.has_specific_family()
            && TAKEN.is_in(&failure.bare)
            && !BUSY.is_in(&failure.bare));
    if !is_taken {
        return None;
    }
    let (kind, name) = match &failure.named {
        Named::Urn(urn) => (displayed_type(urn.type_token()), urn.name().to_owned()),
        Named::Heading(kind, name) => (kind.clone(), name.clone()),
        Named::Nothing => return Some(failure.resource.map_or_else(taken, owned_by)),
    };
    if failure.resource.is_some() {
        // A create that fails half-way leaves an entry of its own.
        let stored = failure.tree.as_ref();
        let is_half_made = stored.is_some_and(|it| !it.list("initErrors").is_empty());
        return Some(of_stored_resource(is_create && !is_half_made));
    }
    if let Some(owner) = owner_in_state(failure, directory, &kind) {
        return Some(owned_by(owner));
    }
    let is_pending = directory.state.is_some_and(|state| {
        state
            .with_pending()
            .skip(state.resources.len())
            .any(|it| it.urn.name() == name)
    });
    if is_pending {
        let fact =
            "An interrupted update made its object, and the state has only the pending operation.";
        let hint = "`stackmend adopt STATE` finds the object, and writes its entry.";
        return Some(Verdict::new(&codes::ALREADY_EXISTS, fact).hinted(hint));
    }
    let remark = match directory.state {
        Some(_) => "The state has no entry for this resource.",
        None => "",
    };
    Some(taken().adding(remark).asking(Inquiry::Lost {
        kind,
        name,
        urn: failure.urn.clone(),
        is_met: true,
    }))
}

fn taken() -> Verdict {
    Verdict::new(
        &codes::ALREADY_EXISTS,
        "The message says that the name is taken.",
    )
}

fn owned_by(owner: &Resource) -> Verdict {
    let fact = format!(
        "The state has that object already, as {}.",
        owner.urn.label()
    );
    Verdict::new(&codes::ALREADY_EXISTS, &fact).likely(Test::ConfirmPairs).hinted(
        "If the resource was renamed or moved in the program, `stackmend refactor` makes the state \
         follow. Do not import it: the object would have two owners, and deleting one deletes it.",
    )
}

fn of_stored_resource(is_create: bool) -> Verdict {
    if !is_create {
        let fact = "The message says that something exists already, and the resource has its entry in the state.";
        let hint = "Adopt nothing. `pulumi refresh --preview-only` shows whether the state is behind the cloud, and a preview what the program changes.";
        return Verdict::new(&codes::ALREADY_EXISTS, fact)
            .likely(Test::PreviewRefresh)
            .hinted(hint);
    }
    let fact = "The state has a resource of this name, so this create is the first half of a replacement or of a move to another parent, and meets its own object.";
    Verdict::new(&codes::ALREADY_EXISTS, fact).likely(Test::Preview).hinted(
        "Find out why it is replaced: give `stackmend check STATE` a `--preview`. Only if that is \
         meant, give it a new name or `deleteBeforeReplace`, which deletes the object first.",
    )
}

/// A resource of the same kind whose id the message names.
fn owner_in_state<'a>(
    failure: &Failure<'_>,
    directory: &Directory<'a>,
    kind: &str,
) -> Option<&'a Resource> {
    let family = |token: &str| Facts::of_type(token).family(token);
    let mut holders = words(failure.message)
        .flat_map(|word| directory.with_id(word))
        .copied();
    holders.find(|resource| !resource.external && family(&resource.type_token) == family(kind))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, explained_error};

    #[test]
    fn a_create_meets_its_own_name_only_if_the_message_says_so() {
        for (said, is_taken) in [
            ("the name is not available", true),
            ("that name is already in use", true),
            ("Error 409: you already own it.", true),
            ("Server-Side Apply field conflict detected", true),
            ("extension \"trigrams\" is not available", false),
            ("DuplicateTargetGroupName: no", true),
            ("Name must be unique for this org", true),
            ("verify that the linked role exists", false),
            ("Duplicate tag keys found", false),
            ("Statement IDs in a policy must be unique", false),
            ("provided port is already allocated", false),
        ] {
            let found = explained_error(
                &[entry("a:b:C", "x", json!({}))],
                &format!("creating it: {said}"),
            );
            assert_eq!(found[0].starts_with("already-exists"), is_taken, "{said}");
        }
    }
}

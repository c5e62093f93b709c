//! Commands that people expect from other tools, and where that job is done here.

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue};

const POINTERS: [(&[&str], &str); 6] = [
    (
        &["rm", "remove", "delete", "forget"],
        "to take a resource out of the state: stackmend apply STATE -t NAME -e 'delete: {}'",
    ),
    (
        &["rename", "mv"],
        "to follow a renamed resource: stackmend refactor, or stackmend apply STATE -t OLD -e 'rename: NEW'",
    ),
    (
        &["import"],
        "to import a file into a stack, with a backup: stackmend restore --stack NAME --from FILE\n  \
         tip: to bring in a cloud object: pulumi import",
    ),
    (
        &["export"],
        "that is Pulumi's: pulumi stack export --file state.json",
    ),
    (
        &["unlock", "cancel"],
        "if no update is running, `pulumi cancel` releases the lock; then run stackmend check",
    ),
    (
        &["fix", "doctor"],
        "stackmend repair finds what is wrong, and asks about each cure",
    ),
];

pub fn with_pointer(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return error;
    };
    if let Some((_, pointer)) = POINTERS
        .iter()
        .find(|(words, _)| words.contains(&word.as_str()))
    {
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![StyledStr::from(*pointer)]),
        );
    }
    error
}

//! A provider's answer, in words.

use crate::asking::anew::Existence;
use crate::asking::provider::DiffResult;
use crate::words::at_most;

/// A sentence.
pub fn of_diff(diff: &DiffResult) -> String {
    match diff {
        DiffResult::Takes => "The provider takes the entry as it is.".to_owned(),
        DiffResult::Changes { .. } => format!("The provider would {}.", deed(diff)),
        DiffResult::Rejects(words) => format!("The provider cannot read the entry; {words}"),
    }
}

/// Only top-level keys are named, since those below may be inside a secret.
pub fn deed(diff: &DiffResult) -> String {
    let (verb, paths) = match diff {
        DiffResult::Changes { replacing, .. } if !replacing.is_empty() => {
            ("replace it", replacing.iter().collect())
        }
        _ => ("update it", diff.paths()),
    };
    let mut keys: Vec<String> = paths
        .iter()
        .filter_map(|path| Some(format!("`{}`", path.field()?)))
        .collect();
    keys.dedup();
    if keys.is_empty() {
        verb.to_owned()
    } else {
        format!("{verb}, for {}", at_most(4, keys).join(", "))
    }
}

/// A sentence.
pub fn whereabouts(existence: &Existence) -> String {
    match existence {
        Existence::NotLookedFor => "No cloud holds it.",
        Existence::There => "The provider finds the object in the cloud.",
        Existence::Echoed => "The provider gives back only what it was sent, which shows nothing of the cloud.",
        Existence::NotFound => "The provider does not find the object, and nothing shows that it looks in the stack's own account. So it may be gone, or the credentials may be for another.",
        Existence::Gone => "The provider does not find the object, though it finds others that are the stack's very own.",
        Existence::Unproven => "The provider finds an object of its name, and nothing shows that to be the stack's own.",
        Existence::Namesake(key) => return format!("What has its name has another `{key}`. So it was made again, or it is another account's."),
        Existence::Another(key) => return format!("Its id leads to an object with another `{key}`."),
        Existence::Unknown(why) => why,
    }
    .to_owned()
}

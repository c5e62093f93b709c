//! The names that a resource's inputs give its object, and whether the cloud's agree.

use super::role::{Role, Roles};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;

/// The input of `declared` that names an object, if `found` has another name there. Both are
/// resources as trees; a cloud may return a name in another case, or as part of a longer path.
pub fn contradicted_name(declared: &Json, found: &Json) -> Option<String> {
    let outputs = found.get("outputs")?;
    let (key, _) = names_in(declared).into_iter().find(|(key, name)| {
        let stored = outputs.at(&PropertyPath::parse(key)).and_then(Json::as_str);
        stored.is_some_and(|stored| {
            !stored.is_empty() && !is_part_of(name, stored) && !is_part_of(stored, name)
        })
    })?;
    Some(key)
}

/// The inputs that name the object of `resource`, each with its text.
pub fn names_in(resource: &Json) -> Vec<(String, &str)> {
    let roles = Roles::of(resource.text("type"));
    let mut names = Vec::new();
    for (key, value) in roles.keyed_inputs(resource) {
        if roles.role(&key) == Role::Names
            && let Some(text) = value
                .as_str()
                .filter(|text| !text.is_empty() && !is_marker(text))
        {
            names.push((key, text));
        }
    }
    names
}

/// Whether `name` is all of `text`, or one or more of the parts that a path or an ARN is made of.
pub fn is_part_of(name: &str, text: &str) -> bool {
    let (name, text) = (name.to_lowercase(), text.to_lowercase());
    let name = name.trim_matches(['/', '.']);
    let is_edge = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() || c == '-');
    text.match_indices(name).any(|(at, _)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next())
    })
}

/// Whether `name` looks as if Pulumi had made it up for the resource `logical`.
pub fn has_random_suffix(name: &str, logical: &str) -> bool {
    let suffix = name
        .strip_prefix(logical)
        .map(|rest| rest.trim_start_matches('-'));
    suffix.is_some_and(|it| {
        (7..=8).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_whole_part_of_a_path() {
        assert!(is_part_of("orders", "https://sqs/1/Orders"));
        assert!(is_part_of("www.example.com.", "Z1_www.example.com_A"));
        assert!(!is_part_of("orders", "https://sqs/1/orders-dlq"));
    }
}

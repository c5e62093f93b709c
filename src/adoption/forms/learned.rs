//! The form of another resource's id, as its own inputs show it.

use super::parts::IdParts;

/// `id`, with each input of `example` that stands in it exchanged for that of `own`. `None` if none of them does.
pub fn learned(id: &str, example: &IdParts<'_>, own: &IdParts<'_>) -> Option<String> {
    let mut parts: Vec<_> = example.own().iter().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.text.len()));
    let (mut new, mut rest) = (String::new(), id);
    let mut used: Vec<&str> = Vec::new();
    while let Some(next) = rest.chars().next() {
        let is_at_start = !id[..id.len() - rest.len()].ends_with(char::is_alphanumeric);
        let ends_word = |after: &str| !after.starts_with(char::is_alphanumeric);
        let standing = parts
            .iter()
            .filter(|part| is_at_start && rest.strip_prefix(&part.text).is_some_and(ends_word));
        // Of two inputs with one value, each has its turn, the place before the name.
        let longest = standing.clone().next().map(|it| it.text.len());
        let alike = standing.filter(|it| Some(it.text.len()) == longest);
        match alike.rev().min_by_key(|it| used.contains(&it.key.as_str())) {
            Some(part) => {
                new += own.exactly(&part.key)?;
                used.push(&part.key);
                rest = &rest[part.text.len()..];
            }
            None => {
                new.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    (!used.is_empty() && new != id).then_some(new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adoption::forms::Surroundings;
    use crate::json::{Json, Scope};

    #[test]
    fn only_whole_inputs_are_exchanged() {
        let around = Surroundings::default();
        let parts = |database: &str, name: &str| {
            let text = format!(
                r#"{{"type": "a:b:C", "inputs": {{"database": "{database}", "name": "{name}"}}}}"#
            );
            IdParts::of(&Json::parse(text, Scope::default()).unwrap(), &around, &[])
        };
        let own = parts("bills", "new");
        for (id, example, expected) in [
            (
                "v1~orders~app",
                parts("orders", "app"),
                Some("v1~bills~new"),
            ),
            ("app.app", parts("app", "app"), Some("bills.new")),
            ("é/application", parts("orders", "app"), None),
        ] {
            assert_eq!(learned(id, &example, &own).as_deref(), expected, "{id}");
        }
    }
}

//! A message without the names in it. A bucket called `quota-reports` says nothing of a quota.

use crate::facts::naming::names_in;
use crate::json::Json;
use crate::pattern::Pattern;
use crate::state::urn::Urn;

/// Stands where a name stood.
pub const NAME: &str = "NAME";
const MOST_WORDS: usize = 100;
/// A word must be this long to count as an id.
const SHORTEST_ID: usize = 4;
const SHORTEST_NAME: usize = 3;

static URN_OR_URL: Pattern =
    Pattern::new(r#"(?:urn:pulumi:|https?://|arn:)[^\s"'\\]*[^\s"'\\:,.;)]"#);
/// One word in quotes or brackets, with what leads up to it and what follows.
static SET_OFF: Pattern = Pattern::new(concat!(
    r#"(?i)((?:\b(?:code|reason|status|error|message|detail|title|__type)\\?"?\s?[=:]\s?"#,
    r#"|(?:server|occurred|\b\d{3}) )?)(?:\\?["'`]([^\s"'`\\]+)\\?["'`]|\(([^\s()]*[a-z][^\s()]*)\))(:?)"#,
));
/// Words that are joined as names are.
static JOINED: Pattern = Pattern::new(r"\b[a-z0-9]+(?:[-/][\w.]*\w)+");
static JOINED_PROSE: Pattern = Pattern::new(
    r"^(?:i/o|re-use|previously-imported|rate-limit\w*|in-use|not-found|already-exists)$",
);

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text
        .split(|c: char| c.is_whitespace() || "\"'`()[]{},;".contains(c))
        .map(|word| word.trim_end_matches([':', '.']));
    all.filter(|word| word.len() >= SHORTEST_ID)
        .take(MOST_WORDS)
}

/// What a message or a key would call a resource of this type: `group` for a `LogGroupV2`.
pub fn noun_of(token: &str) -> String {
    let name = token.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'V');
    let start = name.rfind(|c: char| c.is_ascii_uppercase());
    name[start.unwrap_or_default()..].to_lowercase()
}

/// The id and the names of a stored resource, the longest first.
pub fn names_of(resource: &Json) -> Vec<String> {
    let id = resource.text("id");
    let mut names = vec![id, id.rsplit(['/', ':']).next().unwrap_or_default()];
    names.extend(names_in(resource).into_iter().map(|(_, name)| name));
    names.retain(|name| name.len() >= SHORTEST_NAME);
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    names.into_iter().map(str::to_owned).collect()
}

/// The type in a URN is evidence, and the name is none.
pub fn without_name_in_urn(urn: &Urn, text: &str) -> String {
    let types = urn.as_str().strip_suffix(urn.name()).unwrap_or_default();
    text.replace(urn.as_str(), &format!("{types}{NAME}"))
}

/// `text` without `names`, wherever one is no part of a longer name.
pub fn without(names: &[String], text: &str) -> String {
    let is_edge = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() || c == '_' || c == '-');
    let mut text = text.to_owned();
    for name in names {
        let (mut rest, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(name.as_str()) {
            let end = at + name.len();
            if is_edge(text[..at].chars().next_back()) && is_edge(text[end..].chars().next()) {
                rest += &text[done..at];
                rest += NAME;
                done = end;
            }
        }
        text = rest + &text[done..];
    }
    text
}

/// `text` without `names`, nor anything else that stands as a name or a value does. An error's code stays.
pub fn bare(names: &[String], text: &str) -> String {
    let text = without(names, &URN_OR_URL.replaced_in(text, NAME));
    let mut quoted = Vec::new();
    for found in SET_OFF.all(&text) {
        let is_json_key = found[0].ends_with("\":") && text.contains('{');
        if found[1].is_empty() && !is_json_key {
            quoted.extend(
                found
                    .get(2)
                    .or(found.get(3))
                    .map(|name| name.as_str().to_owned()),
            );
        }
    }
    quoted.truncate(MOST_WORDS);
    JOINED.rewritten(&without(&quoted, &text), |word| {
        if JOINED_PROSE.is_in(word) { word } else { NAME }.to_owned()
    })
}

/// What two messages share if they say the same of different objects or requests.
pub fn gist(text: &str) -> String {
    let is_serial = |word: &&str| word.len() > 5 && word.contains(|c: char| c.is_ascii_digit());
    text.split(' ')
        .filter(|word| !is_serial(word))
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_and_codes_stay() {
        for (text, expected) in [
            (
                "creating Bucket (quota): quota is taken",
                "creating Bucket (NAME): NAME is taken",
            ),
            (
                "bucket forbidden-words has i/o timeout",
                "bucket NAME has i/o timeout",
            ),
            (
                r#"Code="AuthorizationFailed" for 'conflict'"#,
                r#"Code="AuthorizationFailed" for 'NAME'"#,
            ),
            (
                "Error from server (Forbidden): x",
                "Error from server (Forbidden): x",
            ),
            (
                r#"404 {"message":"Not Found"}"#,
                r#"404 {"message":"Not Found"}"#,
            ),
            (
                r#"Get "https://quota.example/a": refused"#,
                r#"Get "NAME": refused"#,
            ),
        ] {
            assert_eq!(bare(&[], text), expected);
        }
    }
}

//! The forms of id that a provider describes: in its schema, or when it refuses an id.

use super::form::{Piece, filled};
use super::parts::{IdParts, folded};
use crate::json::Json;
use crate::pattern::Pattern;

const SEPARATORS: [char; 4] = ['/', ':', ',', '|'];
static PLACEHOLDER: Pattern = Pattern::new(r"\{\{%?([\w-]+)\}\}|\{([\w-]+)\}|<([\w-]+)>");
static QUOTED_KEY: Pattern = Pattern::new(r"`(\w+)`");
static EXAMPLE: Pattern = Pattern::new(r"pulumi import \S+ \S+ (\S+)");
static ARN: Pattern = Pattern::new(r"^(arn:aws:[\w-]+):([\w-]*):(\d*):([\w-]+[/:])?[^/:]+$");

/// The end of a type's description in a schema, which says how it is imported.
pub fn import_section<'s>(schema: &'s Json, token: &str) -> Option<&'s str> {
    let description = schema.get("resources")?.get(token)?.text("description");
    Some(description.rsplit_once("## Import")?.1)
}

/// The ids that `text` describes, in its order.
pub fn described(text: &str, parts: &IdParts<'_>) -> Vec<String> {
    let is_around = |c: char| "`'\"“”()[].,;:".contains(c);
    let words = text
        .split(|c: char| c.is_whitespace() || c == '`')
        .map(|word| word.trim_matches(is_around));
    let mut ids: Vec<String> = words.flat_map(|word| ids_of(word, parts)).collect();
    ids.extend(listed_keys(text, parts));
    ids
}

fn ids_of(word: &str, parts: &IdParts<'_>) -> Vec<String> {
    // What follows a bracket is optional.
    let word = word.split('[').next().unwrap_or_default();
    if PLACEHOLDER.is_in(word) {
        filled(&with_placeholders(word), parts)
    } else if word.starts_with("/subscriptions/") {
        Vec::from_iter(like_resource_path(word, parts))
    } else if word.starts_with("arn:") {
        Vec::from_iter(like_arn(word, parts))
    } else if word.contains(SEPARATORS) {
        filled(&of_words(word, &SEPARATORS), parts)
    } else if word.contains('_') && !word.contains(char::is_lowercase) {
        filled(&of_words(word, &['_']), parts)
    } else {
        Vec::new()
    }
}

/// `projects/{{project}}/topics/{{name}}`, or `<zone_id>/<name>`.
fn with_placeholders(template: &str) -> Vec<Piece> {
    let (mut form, mut done) = (Vec::new(), 0);
    for found in PLACEHOLDER.all(template) {
        let mut groups = found.iter().flatten();
        if let (Some(whole), Some(word)) = (groups.next(), groups.next()) {
            form.extend([
                Piece::Text(template[done..whole.start()].to_owned()),
                Piece::Word(word.as_str().to_owned()),
            ]);
            done = whole.end();
        }
    }
    form.extend((done < template.len()).then(|| Piece::Text(template[done..].to_owned())));
    form
}

/// `REST-API-ID/RESOURCE-ID`, or `role_name:policy_name`.
fn of_words(template: &str, separators: &[char]) -> Vec<Piece> {
    let mut form = Vec::new();
    for piece in template.split_inclusive(separators) {
        let word = piece.trim_end_matches(separators);
        form.push(Piece::Word(word.to_owned()));
        form.extend(
            (word.len() < piece.len()).then(|| Piece::Text(piece[word.len()..].to_owned())),
        );
    }
    form
}

/// An example of Azure's, in which each collection is followed by a name.
fn like_resource_path(example: &str, parts: &IdParts<'_>) -> Option<String> {
    let segments: Vec<&str> = example.split('/').skip(1).collect();
    let mut path = String::new();
    for (at, pair) in segments.chunks(2).enumerate().rev() {
        let &[collection, sample] = pair else {
            return None;
        };
        let is_last = (at + 1) * 2 == segments.len();
        let is_this_parent = |id: &&str| {
            id.starts_with('/')
                && id
                    .rsplit('/')
                    .nth(1)
                    .is_some_and(|it| folded(it) == folded(collection))
        };
        if !is_last
            && let Some(parent) = parts
                .own()
                .iter()
                .map(|it| it.text.as_str())
                .find(is_this_parent)
        {
            return Some(format!("{parent}{path}"));
        }
        let name = match collection {
            "providers" => sample,
            _ if sample == "default" => sample,
            _ if is_last => parts.name()?,
            _ => parts.meant_by(collection.trim_end_matches('s'))?,
        };
        path = format!("/{collection}/{name}{path}");
    }
    Some(path)
}

fn like_arn(example: &str, parts: &IdParts<'_>) -> Option<String> {
    let found = ARN.captures(example)?;
    let like = |sample: &str, key: &str| {
        if sample.is_empty() {
            Some("")
        } else {
            parts.exactly(key)
        }
    };
    let (region, account) = (like(&found[2], "region")?, like(&found[3], "accountId")?);
    let kind = found.get(4).map_or("", |it| it.as_str());
    Some(format!(
        "{}:{region}:{account}:{kind}{}",
        &found[1],
        parts.name()?
    ))
}

/// The inputs that an identity requires or a sentence names, joined as the examples are.
fn listed_keys(text: &str, parts: &IdParts<'_>) -> Vec<String> {
    let examples: String = EXAMPLE.all(text).iter().map(|found| &found[1]).collect();
    let separators: Vec<char> = SEPARATORS
        .into_iter()
        .chain(['_'])
        .filter(|it| examples.contains(*it))
        .collect();
    let required = text
        .split_once("# Required")
        .and_then(|(_, rest)| rest.split('#').next()?.split("Using").next());
    let sentences = text.lines().filter(|line| line.contains("using"));
    let mut ids = Vec::new();
    for passage in required.into_iter().chain(sentences) {
        let keys = QUOTED_KEY.all(passage);
        let mut values: Vec<&str> = Vec::new();
        for value in keys.iter().filter_map(|key| parts.exactly(&key[1])) {
            values.extend((!values.contains(&value)).then_some(value));
        }
        match values.as_slice() {
            [] => {}
            [only] => ids.push((*only).to_owned()),
            several => ids.extend(separators.iter().map(|it| several.join(&it.to_string()))),
        }
    }
    ids
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adoption::forms::Surroundings;
    use crate::facts::Facts;
    use crate::json::Scope;

    fn ids(token: &str, inputs: &str, text: &str) -> Vec<String> {
        let json = |text: String| Json::parse(text, Scope::default()).unwrap();
        let settings = json(r#"{"project": "shop", "region": "eu", "token": "hidden"}"#.to_owned());
        let others = [
            "arn:aws:sns:eu:123456789012:mail",
            "/subscriptions/s1/resourceGroups/g",
        ];
        let around = Surroundings::new(Facts::GENERAL, &settings, others.into_iter());
        let resource = json(format!(r#"{{"type": "{token}", "inputs": {inputs}}}"#));
        described(text, &IdParts::of(&resource, &around, &["f00d".to_owned()]))
    }

    /// A type, its inputs, a description, and the first id that this gives.
    const CASES: [(&str, &str, &str, &str); 9] = [
        (
            "a:b:Topic",
            r#"{"name": "mail"}"#,
            "* `projects/{{project}}/topics/{{name}}`",
            "projects/shop/topics/mail",
        ),
        (
            "a:b:DnsRecord",
            r#"{"zoneId": "z1", "name": "www"}"#,
            "'<zone_id>/<dns_record_id>'",
            "z1/f00d",
        ),
        (
            "a:b:UserRule",
            r#"{"user": "ann", "name": "read"}"#,
            "as `user_name:user_rule_name`.",
            "ann:read",
        ),
        (
            "a:b:Hook",
            r#"{"apiId": "7", "verb": "GET"}"#,
            "it said “bad id (\"7\"), expected API-ID/VERB”.",
            "7/GET",
        ),
        (
            "a:b:Rule",
            r#"{"wallId": "w", "port": 80, "ranges": ["::/0"]}"#,
            "expected WALLID_PORT_RANGES[_RANGES]*",
            "w_80_::/0",
        ),
        (
            "a:b:Flow",
            r#"{"name": "pay"}"#,
            "arn:aws:states:us:000000000000:machine:x",
            "arn:aws:states:eu:123456789012:machine:pay",
        ),
        (
            "a:b:Link",
            r#"{"left": "l", "right": "r"}"#,
            "using `left` and `right`:\npulumi import a:b:Link x 1,2",
            "l,r",
        ),
        (
            "a:b:Disk",
            r#"{"name": "d", "resourceGroupName": "g"}"#,
            "/subscriptions/0/resourceGroups/x/providers/M.C/disks/y",
            "/subscriptions/s1/resourceGroups/g/providers/M.C/disks/d",
        ),
        (
            "a:b:Db",
            r#"{"name": "d", "serverId": "/subscriptions/s2/servers/p"}"#,
            "/subscriptions/0/servers/x/databases/y",
            "/subscriptions/s2/servers/p/databases/d",
        ),
    ];

    #[test]
    fn each_way_to_describe_an_id_gives_it() {
        for (token, inputs, text, id) in CASES {
            assert_eq!(
                ids(token, inputs, text).first().map(String::as_str),
                Some(id),
                "{text}"
            );
        }
    }

    #[test]
    fn prose_a_type_and_a_credential_give_none() {
        for text in [
            "See https://example.com/docs/import, and/or ask.",
            "pulumi import a:b/topic:Topic",
            "{{token}}",
            "é{<:/",
        ] {
            assert_eq!(
                ids("a:b:Mail", r#"{"name": "mail"}"#, text),
                [""; 0],
                "{text}"
            );
        }
    }
}

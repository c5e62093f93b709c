//! What tells an object from its namesake in another account, or from one that was made again.

use super::lookup::Facts;
use super::naming::names_in;
use crate::json::Json;
use crate::json::path::PropertyPath;

/// An id with this many hexadecimal digits in a row was made by the cloud, and stands for one object.
const SHORTEST_RANDOM_PART: usize = 8;
/// Pulumi ends a name that it makes up with at least this many.
const SHORTEST_SUFFIX: usize = 7;
/// A year, a month, a day, an hour, a minute and a second.
const DIGITS_OF_A_TIME: usize = 14;

/// What the marks of two entries show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Marks {
    /// One is equal that no namesake could have.
    Agree,
    /// This output differs.
    Differ(String),
    /// There is none to compare, or only such as follow from the name.
    Silent,
}

/// `one` and `other` are resources as trees.
pub fn compare_marks(one: &Json, other: &Json) -> Marks {
    let facts = Facts::of_type(one.text("type"));
    let mut marks = Marks::Silent;
    for path in facts.unique_outputs().chain(facts.birthmarks()) {
        let Some((own, others)) = mark_at(one, &path).zip(mark_at(other, &path)) else {
            continue;
        };
        if !is_one_mark(own, others) {
            return Marks::Differ(path.to_string());
        }
        if !follows_from_name(own) {
            marks = Marks::Agree;
        }
    }
    marks
}

/// The first output of `resource` that no other object in the world has, in lower case.
pub fn unique_output(resource: &Json) -> Option<String> {
    let mut paths = Facts::of_type(resource.text("type")).unique_outputs();
    paths.find_map(|path| Some(mark_at(resource, &path)?.to_lowercase()))
}

/// Whether the cloud or Pulumi made up a part of the id, so that no object elsewhere has it.
pub fn has_random_id(resource: &Json) -> bool {
    let id = resource.text("id");
    let inputs = resource.get("inputs").cloned().unwrap_or_default();
    let facts = Facts::of_type(resource.text("type"));
    let names = names_in(resource);
    let is_made_up = |(key, name): &(String, &str)| {
        let suffix = name.rsplit('-').next().unwrap_or_default();
        (Facts::is_default(&inputs, key) || facts.has_auto_name_mark(&inputs))
            && id.contains(name)
            && suffix.len() >= SHORTEST_SUFFIX
            && suffix.chars().all(|c| c.is_ascii_hexdigit())
    };
    let is_given = |part: &str| names.iter().any(|(_, name)| name.contains(part));
    names.iter().any(is_made_up) || random_parts(id).any(|part| !is_given(part))
}

/// The runs of hexadecimal digits in `id` that look drawn by lot.
pub fn random_parts(id: &str) -> impl Iterator<Item = &str> {
    id.split(|c: char| !c.is_ascii_hexdigit()).filter(|part| {
        part.len() >= SHORTEST_RANDOM_PART
            && part.contains(char::is_numeric)
            && part.contains(char::is_alphabetic)
    })
}

/// What the program sets is no mark. A list of one is a fault of shape, and hides nothing.
fn mark_at<'j>(resource: &'j Json, path: &PropertyPath) -> Option<&'j str> {
    if resource.get("inputs").and_then(|it| it.at(path)).is_some() {
        return None;
    }
    let value = resource.get("outputs")?.at(path)?;
    let value = match value.items() {
        [only] => only,
        _ => value,
    };
    let text = value.as_str().or(value.as_number());
    text.filter(|text| !text.is_empty())
}

/// Providers change how they spell a time, and which version of an API a link names.
fn is_one_mark(one: &str, other: &str) -> bool {
    let seconds = |text: &str| {
        let digits = text.chars().filter(char::is_ascii_digit);
        is_time(text).then(|| digits.take(DIGITS_OF_A_TIME).collect::<String>())
    };
    let below_api = |text: &str| {
        let text = text.to_lowercase();
        let start = text.find("/projects/").filter(|_| text.starts_with("http"));
        text[start.unwrap_or(0)..].to_owned()
    };
    below_api(one) == below_api(other) || (seconds(one).is_some() && seconds(one) == seconds(other))
}

/// Whether `text` starts with a date and a time of day.
pub fn is_time(text: &str) -> bool {
    const FORM: &[u8] = b"0000-00-00T00:00";
    let fits = |(byte, form): (u8, &u8)| match form {
        b'0' => byte.is_ascii_digit(),
        b'T' => b"Tt ".contains(&byte),
        _ => byte == *form,
    };
    text.len() >= FORM.len() && text.bytes().zip(FORM).all(fits)
}

/// A link, and an ARN without an account, are made of the names in them.
fn follows_from_name(mark: &str) -> bool {
    let mark = mark.to_lowercase();
    mark.starts_with("http") || (mark.starts_with("arn:") && mark.split(':').nth(4) == Some(""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Scope;

    fn tree(fields: &str) -> Json {
        Json::parse(format!(r#"{{"type":"a:b:C",{fields}}}"#), Scope::default()).unwrap()
    }

    #[test]
    fn a_mark_that_differs_refutes_and_only_one_beyond_the_name_confirms() {
        let differ = |key: &str| Marks::Differ(key.to_owned());
        for (key, one, other, marks) in [
            (
                "arn",
                "arn:aws:sqs:r:1:q",
                "ARN:AWS:SQS:R:1:Q",
                Marks::Agree,
            ),
            (
                "arn",
                "arn:aws:sqs:r:1:q",
                "arn:aws:sqs:r:2:q",
                differ("arn"),
            ),
            ("arn", "arn:aws:s3:::b", "arn:aws:s3:::b", Marks::Silent),
            (
                "selfLink",
                "https://g/v1/projects/p/x",
                "https://g/beta/projects/p/x",
                Marks::Silent,
            ),
            (
                "selfLink",
                "https://g/v1/projects/p/x",
                "https://g/v1/projects/q/x",
                differ("selfLink"),
            ),
            (
                "createDate",
                "2026-01-02T03:04:05Z",
                "2026-01-02 03:04:05 +0000 UTC",
                Marks::Agree,
            ),
            (
                "createDate",
                "2026-01-02T03:04:05Z",
                "2026-01-02T03:04:06Z",
                differ("createDate"),
            ),
            ("name", "x", "x", Marks::Silent),
        ] {
            let [one, other] =
                [one, other].map(|it| tree(&format!(r#""outputs":{{"{key}":"{it}"}}"#)));
            assert_eq!(compare_marks(&one, &other), marks, "{}", other.compact());
        }
    }

    #[test]
    fn an_id_is_random_unless_the_program_spelled_it() {
        for (fields, is_random) in [
            (r#""id":"vpc-0a1b2c3d4e""#, true),
            (
                r#""id":"db-bcc7ef0","inputs":{"name":"db-bcc7ef0","__defaults":["name"]}"#,
                true,
            ),
            (
                r#""id":"app-3fa85f64","inputs":{"name":"app-3fa85f64"}"#,
                false,
            ),
            (r#""id":"orders","inputs":{"name":"orders"}"#, false),
        ] {
            assert_eq!(has_random_id(&tree(fields)), is_random, "{fields}");
        }
    }
}

//! Saying what a file is when it is not a state. No message quotes the file, which may hold secrets.

use serde::de::IgnoredAny;

use crate::error::Error;
use crate::json::Json;
use crate::prose::prose;
use crate::words::position;

const EXPORT_AGAIN: &str = "Write the state again: `pulumi stack export --file FILE`.";
pub const OTHER_COPIES: &str = "If this is a backend's own checkpoint, earlier copies are in the \
                                `.bak` file beside it and under `.pulumi/history` and \
                                `.pulumi/backups`. `stackmend apply COPY -o export.json` makes \
                                one importable.";

/// Whether `text` is what `pulumi up --json` or a streaming preview prints.
pub fn is_event_stream(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(400)];
    head.trim_start().starts_with(['{', '['])
        && head.contains("\"sequence\"")
        && head.contains("\"timestamp\"")
}

/// Whether `text` is Pulumi's display for people.
pub fn is_text_display(text: &str) -> bool {
    !text.trim_start().starts_with('{')
        && [
            "Previewing ",
            "Updating (",
            "Refreshing (",
            "Resources:",
            "pulumi:pulumi:Stack ",
        ]
        .iter()
        .any(|sign| text.contains(sign))
        && !text.contains("\"urn\"")
}

/// Explains why `text` is not one JSON object.
pub fn not_json(text: &str) -> Error {
    if text
        .trim_matches(|c: char| c.is_whitespace() || c == '\0')
        .is_empty()
    {
        return Error::input("it is empty")
            .hint(prose!(
                "A failed `pulumi stack export` leaves an empty file. {}",
                EXPORT_AGAIN
            ))
            .hint(OTHER_COPIES);
    }
    if is_event_stream(text) {
        return Error::input("it is a stream of Pulumi engine events, not a state")
            .hint(EXPORT_AGAIN);
    }
    if is_text_display(text) {
        return Error::input("it is Pulumi's text display, not a state").hint(EXPORT_AGAIN);
    }
    let is_marker = |line: &&str| {
        ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| line.starts_with(marker))
    };
    if let Some(line) = text.lines().position(|line| is_marker(&line)) {
        return Error::input(format!(
            "line {}: it holds a merge conflict marker",
            line + 1
        ))
        .hint(
            "Take one side whole; do not merge two states by hand. `stackmend diff OLD NEW` \
             compares them.",
        );
    }
    let start = text.len() - text.trim_start().len();
    if !text[start..].starts_with('{') {
        return no_object(text, start);
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Err(error)) => syntax(text, &error),
        _ if text[values.byte_offset()..].trim_ascii().is_empty() => {
            Error::input("a key in it is not valid Unicode").hint(EXPORT_AGAIN)
        }
        _ => {
            let rest = text[values.byte_offset()..].trim_ascii_start();
            Error::input(format!(
                "{}: there is text after the JSON, which import would ignore",
                position(text, text.len() - rest.len())
            ))
            .hint("Look at it: it may be a second export, or follow a stray `}`. Then remove it.")
        }
    }
}

/// Explains text whose first character, at `start`, does not open an object.
fn no_object(text: &str, start: usize) -> Error {
    if let Ok(value) = Json::parse(text, Default::default()) {
        return Error::input(format!(
            "it is a JSON {}, and a state is an object",
            value.type_name()
        ))
        .hint(EXPORT_AGAIN);
    }
    match text
        .find("\n{")
        .map(|at| at + 1)
        .or_else(|| text.find("{\""))
    {
        Some(at) => Error::input(format!(
            "{}: there is text before the JSON, which starts at {}",
            position(text, start),
            position(text, at)
        ))
        .hint(prose!(
            "It is often a prompt or a warning that was redirected too. Remove it. {}",
            EXPORT_AGAIN
        )),
        None => {
            Error::input(format!("{}: it is not JSON", position(text, start))).hint(EXPORT_AGAIN)
        }
    }
}

fn syntax(text: &str, error: &serde_json::Error) -> Error {
    if error.is_eof() || text.ends_with('\0') {
        return Error::input(format!(
            "{}: it is truncated: the JSON stops before its end",
            position(text, text.trim_end_matches('\0').len())
        ))
        .hint(EXPORT_AGAIN)
        .hint(OTHER_COPIES);
    }
    let line = text
        .lines()
        .nth(error.line().saturating_sub(1))
        .unwrap_or_default();
    let rest = line
        .get(error.column().saturating_sub(1)..)
        .unwrap_or_default();
    let message = error.to_string();
    let cause = match rest.chars().next() {
        Some('/' | '#') => "JSON has no comments",
        Some('“' | '”' | '\'') => "JSON needs straight double quotes",
        Some('}' | ']')
            if message.starts_with("expected value") || message.starts_with("key must") =>
        {
            "trailing comma or missing value"
        }
        _ => message.split(" at line ").next().unwrap_or_default(),
    };
    Error::input(format!(
        "line {}, column {}: it is not valid JSON: {cause}",
        error.line(),
        error.column()
    ))
    .hint("Correct that place. Or start over: write the state again: `pulumi stack export --file FILE`.")
}

/// Whether a JSON object is what `pulumi preview --json` prints.
pub fn is_preview(document: &Json) -> bool {
    ["steps", "changeSummary", "diagnostics"]
        .iter()
        .any(|key| document.get(key).is_some())
}

/// What `--output json` prints lists resources too, but only their names. Imported, it would replace each with a stub.
pub fn summary(document: &Json) -> Option<Error> {
    let has = |key: &str| document.field(key).is_some();
    let command = if has("result") || has("summary") {
        "an update"
    } else if has("stack")
        || has("project")
        || document
            .list("resources")
            .iter()
            .any(|it| it.field("name").is_some())
    {
        "a stack"
    } else {
        return None;
    };
    let is_listing = has("resources")
        && document
            .list("resources")
            .iter()
            .all(|it| it.field("urn").is_some());
    is_listing.then(|| {
        Error::input(format!(
            "it is the summary of {command}, as `--output json` prints, not a state"
        ))
        .hint(EXPORT_AGAIN)
    })
}

/// Explains a JSON object that is none of the containers of a state.
pub fn not_a_state(document: &Json) -> Error {
    let has = |key: &str| document.field(key).is_some();
    if is_preview(document) {
        return Error::input("it is a preview, not a state")
            .hint("To have its diffs explained: `stackmend check --preview FILE`.")
            .hint(EXPORT_AGAIN);
    }
    let what = if has("terraform_version") || has("lineage") {
        "it is a Terraform state, not a Pulumi state"
    } else if has("sequence") {
        "it is a Pulumi engine event, not a state"
    } else if has("resourcePlans") {
        "it is a Pulumi update plan, not a state"
    } else if has("kind") && has("startTime") {
        return Error::input("it is the record of an update, not a state")
            .hint("The state is in the `.checkpoint.json` file of the same name beside it.");
    } else if has("urn") {
        "it is a single resource, not a state"
    } else if has("resources") && !has("version") {
        "it is a list for `pulumi import`, not a state"
    } else if has("resources") {
        "`resources` stands at the top, and there is no `deployment` around it"
    } else {
        "it is JSON without a `deployment`, so not a Pulumi state"
    };
    Error::input(what).hint(EXPORT_AGAIN)
}

//! Pulumi's engine events, as `--event-log` and a streaming preview write them.

use std::collections::HashMap;

use crate::json::special::{MASK, SECRET, SIGNATURE_KEY};
use crate::json::{Json, Kind, Scope};

/// The events in `text`, one on each line or all in one list. Other lines are passed over.
pub fn read(text: &str) -> Vec<Json> {
    if let Ok(list) = Json::parse(text, Scope::default())
        && list.as_array().is_some()
    {
        return list.items().to_vec();
    }
    let objects = text
        .lines()
        .filter(|line| line.starts_with('{'))
        .filter_map(|line| Json::parse(line, Scope::default()).ok());
    objects
        .filter(|event| event.get("sequence").is_some())
        .collect()
}

pub fn have_end(events: &[Json]) -> bool {
    events.iter().any(|event| {
        event
            .get("summaryEvent")
            .or(event.get("cancelEvent"))
            .is_some()
    })
}

/// Whether they are those of a whole preview, and not of an update.
pub fn are_of_preview(events: &[Json]) -> bool {
    let is_planning = |step: &Json| step.has_flag("planning");
    have_end(events)
        && events
            .iter()
            .filter_map(|event| event.get("resourcePreEvent"))
            .all(is_planning)
}

/// The events as the document that `pulumi preview --json` would have printed.
pub fn as_preview(events: &[Json]) -> Json {
    let mut steps: Vec<Json> = Vec::new();
    let mut refreshing: HashMap<&str, usize> = HashMap::new();
    for event in events {
        if let Some(metadata) = event
            .get("resourcePreEvent")
            .and_then(|step| step.get("metadata"))
        {
            if metadata.text("op") == "refresh" {
                refreshing.insert(metadata.text("urn"), steps.len());
            }
            steps.push(step(metadata));
        }
        // What a refresh found is known only when it has ended.
        if let Some(metadata) = event
            .get("resOutputsEvent")
            .and_then(|step| step.get("metadata"))
            && let Some(at) = refreshing.remove(metadata.text("urn"))
        {
            steps[at] = step(metadata);
            if metadata.text("op") == "same" {
                steps[at].insert("op", "refresh");
            }
        }
    }
    let diagnostics: Vec<Json> = events
        .iter()
        .filter_map(|event| event.get("diagnosticEvent"))
        .cloned()
        .collect();
    // The events show that it ended. Their own counts include steps that are left out here.
    let has_summary = events.iter().any(|it| it.get("summaryEvent").is_some());
    let end = if has_summary {
        "changeSummary"
    } else {
        "duration"
    };
    Json::object([
        ("steps", steps.into()),
        ("diagnostics", diagnostics.into()),
        (end, Json::object([])),
    ])
}

/// The same for what `sst diff --json` prints: a list of the steps that change something, with no sign of a failure.
pub fn sst_diff_as_preview(text: &str) -> Option<Json> {
    if !text.trim_start().starts_with('[') {
        return None;
    }
    let list = Json::parse(text, Scope::default()).ok()?;
    let is_step =
        |it: &Json| !it.text("op").is_empty() && it.get("new").or(it.get("old")).is_some();
    let steps: Vec<Json> = list.items().iter().map(step).collect();
    (!steps.is_empty() && list.items().iter().all(is_step))
        .then(|| Json::object([("steps", steps.into())]))
}

fn step(metadata: &Json) -> Json {
    let mut step = Json::object([]);
    let names = [
        ("op", "op"),
        ("urn", "urn"),
        ("old", "oldState"),
        ("new", "newState"),
        ("diffs", "diffReasons"),
        ("keys", "replaceReasons"),
    ];
    for (in_event, in_preview) in names {
        if let Some(value) = metadata.get(in_event) {
            step.insert(in_preview, masked(value));
        }
    }
    let diffs = metadata
        .get("detailedDiff")
        .map_or(&[][..], Json::members)
        .iter();
    let kind = |diff: &Json| Json::object([("kind", diff.text("diffKind").into())]);
    step.insert(
        "detailedDiff",
        Json::object(diffs.map(|diff| (diff.key.as_str(), kind(&diff.value)))),
    );
    step
}

/// Events keep a secret's envelope, where a preview has only its mask.
fn masked(value: &Json) -> Json {
    match value.kind() {
        Kind::Object(object)
            if object.get(SIGNATURE_KEY).and_then(Json::as_str) == Some(SECRET) =>
        {
            MASK.into()
        }
        Kind::Object(object) => {
            Json::object(object.entries().map(|(key, value)| (key, masked(value))))
        }
        Kind::Array(items) => items.iter().map(masked).collect::<Vec<_>>().into(),
        _ => value.clone(),
    }
}

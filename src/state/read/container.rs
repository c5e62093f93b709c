//! The containers that a deployment comes in, and converting each to an export.

use super::split::{Split, split};
use super::wrong_input;
use crate::error::{Error, Result};
use crate::json::span::{Span, leading_space, trailing_space, without_ends};
use crate::json::{Json, Kind, Scope};
use crate::state::resource::Resource;

const NEWEST_VERSION: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Export,
    Checkpoint,
    Deployment,
}

/// What a checkpoint is to be when it is written again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CheckpointFate {
    #[default]
    Converted,
    Kept,
}

/// An export taken apart.
pub struct Parts {
    pub container: Container,
    /// The export's text.
    pub text: Span,
    /// The export's text with a placeholder for its resources.
    pub skeleton: String,
    pub resources: Vec<Resource>,
    pub version: i64,
    /// Of a checkpoint that is kept: its deployment, where it stands in the text that was read.
    pub latest: Option<Span>,
}

/// Takes any container apart, converting it to an export first if it is not one.
pub fn read(text: &Span, fate: CheckpointFate) -> Result<Parts> {
    let Split {
        skeleton,
        resources,
    } = split(text)?;
    let document = Json::lazy(trimmed(&Span::new(skeleton.clone())), Scope::default());
    if document.field("deployment").is_some() {
        let version = version(&document)?;
        return Ok(Parts {
            container: Container::Export,
            text: text.clone(),
            skeleton,
            resources,
            version,
            latest: None,
        });
    }
    let whole = Json::lazy(trimmed(text), Scope::default());
    let inside = find_deployment(&document, &whole)?;
    let is_kept = fate == CheckpointFate::Kept && inside.container == Container::Checkpoint;
    let latest = inside.deployment.filter(|_| is_kept).and_then(Json::source);
    let export = wrap(&whole, &inside, latest.is_some());
    Ok(Parts {
        container: inside.container,
        latest: latest.cloned(),
        ..read(&Span::new(export), fate)?
    })
}

/// The deployment in another container than an export.
struct Contained<'j> {
    container: Container,
    version: i64,
    deployment: Option<&'j Json>,
    /// How many levels down it stands.
    depth: usize,
}

/// `document` is `whole` without its resources.
fn find_deployment<'j>(document: &Json, whole: &'j Json) -> Result<Contained<'j>> {
    let has = |key: &str| document.field(key).is_some();
    if has("checkpoint") {
        let holder = only(whole, "checkpoint")?.filter(|holder| holder.as_object().is_some());
        let Some(holder) = holder else {
            return Err(
                Error::input("`checkpoint` is not an object").hint(wrong_input::OTHER_COPIES)
            );
        };
        return Ok(Contained {
            container: Container::Checkpoint,
            version: version(document)?,
            deployment: only(holder, "latest")?,
            depth: 2,
        });
    }
    if has("latest") {
        // The oldest checkpoints have no version. Nor has what `sst state export` prints, and
        // `secrets_providers` came with version 3.
        let deployment = only(whole, "latest")?;
        let is_recent = deployment.is_some_and(|it| it.field("secrets_providers").is_some());
        return Ok(Contained {
            container: Container::Checkpoint,
            version: if is_recent { 3 } else { 1 },
            deployment,
            depth: 1,
        });
    }
    if let Some(error) = wrong_input::summary(document) {
        return Err(error);
    }
    let has_resources = document
        .list("resources")
        .iter()
        .any(|item| item.field("urn").is_some());
    if (has("manifest") || has_resources) && !has("version") && !has("resourcePlans") {
        return Ok(Contained {
            container: Container::Deployment,
            version: 3,
            deployment: Some(whole),
            depth: 0,
        });
    }
    Err(wrong_input::not_a_state(document))
}

fn trimmed(text: &Span) -> Span {
    text.of(text.trim_ascii())
}

/// A checkpoint's field, which must not repeat: converting would drop one of the two unseen.
fn only<'j>(holder: &'j Json, name: &str) -> Result<Option<&'j Json>> {
    match holder
        .members()
        .iter()
        .filter(|member| member.key.eq_ignore_ascii_case(name))
        .count()
    {
        0 | 1 => Ok(holder.field(name)),
        _ => Err(Error::input(format!("the checkpoint has `{name}` twice"))
            .hint("Remove the one that is wrong.")),
    }
}

fn version(document: &Json) -> Result<i64> {
    let wrong = |what: &str| {
        Error::input(format!("`version` {what}, so import would reject the file"))
            .hint("An export starts with `\"version\": 3` or `4`.")
    };
    match document.field("version").map(Json::kind) {
        None => Err(wrong("is missing")),
        Some(Kind::Number(number)) => match number.parse::<i64>() {
            Ok(version @ 1..=NEWEST_VERSION) => Ok(version),
            Ok(version) if version > NEWEST_VERSION => Err(Error::input(format!(
                "schema version {version} is newer than {NEWEST_VERSION}, the newest that this \
                 stackmend knows"
            ))
            .hint("Upgrade stackmend. Do not lower the number: that could lose data.")),
            _ => Err(wrong(&format!("is {number}"))),
        },
        Some(_) => Err(wrong("is not a number")),
    }
}

/// An export of what is `inside` of `whole`. It is indented to match, unless it is to go back there.
fn wrap(whole: &Json, inside: &Contained<'_>, goes_back: bool) -> String {
    let Contained {
        version,
        deployment,
        depth,
        ..
    } = *inside;
    let inner = whole.source().map_or("", |text| without_ends(text));
    let line = leading_space(inner);
    let end = trailing_space(inner);
    let unit = line.rsplit_once('\n').map_or("", |(_, unit)| unit);
    let colon = if line.is_empty() { ":" } else { ": " };
    let body = deployment
        .and_then(Json::source)
        .map_or("null", |text| text);
    // A JSON string holds no raw line end, so this touches white space only.
    let body = if goes_back {
        body.to_owned()
    } else {
        body.replace(&format!("\n{}", unit.repeat(depth)), &format!("\n{unit}"))
    };
    // Only a checkpoint with a version has features.
    let features = match whole.field("features").and_then(Json::source) {
        Some(text) if depth == 2 => format!("\"features\"{colon}{},{line}", &**text),
        _ => String::new(),
    };
    let last = if end.contains('\r') { "\r\n" } else { "\n" };
    format!(
        "{{{line}\"version\"{colon}{version},{line}{features}\"deployment\"\
         {colon}{body}{end}}}{last}"
    )
}

//! The name and the value of a tag. Stacks hold these: version 1 must be read by every release.
//!
//! ```text
//! stackmend:NAME = v1 done at=TIME run=N content=HASH share=HASH
//!                  v1 applying … export=HASH before=HASH after=HASH manifest=HASH
//!                  v1 undoing …
//! ```

use std::collections::HashMap;
use std::fmt;

use serde_json::json;

use crate::recipe::Recipe;
use crate::state::State;
use crate::state::meaning::{export_digest, meaning};
use crate::state::read::input::sha256;
use crate::state::select::Selection;

pub const PREFIX: &str = "stackmend:";
/// Pulumi Cloud's limit.
const LONGEST_NAME: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub phase: Phase,
    pub time: String,
    /// Counts the runs on this stack, since the clocks of two machines may disagree.
    pub run: u64,
    pub content: String,
    /// See [`review`](crate::workflow::write::review).
    pub share: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    Done,
    Applying(Crossing),
    Undoing(Crossing),
}

/// An import that is about to be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// The export before it.
    export: String,
    /// The meaning of the state on each side.
    before: String,
    after: String,
    /// The time in the manifest that is imported. An update changes it, and an import does not.
    manifest: String,
}

/// A name that is too long, or has characters that a tag may not, ends in its hash.
pub fn tag_name(recipe: &str) -> String {
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || "-_.".contains(*c);
    if recipe.chars().all(|c| is_allowed(&c)) && PREFIX.len() + recipe.len() <= LONGEST_NAME {
        return format!("{PREFIX}{recipe}");
    }
    let hash = format!(":{:.8}", sha256([recipe]));
    let room = LONGEST_NAME - PREFIX.len() - hash.len();
    let start: String = recipe.chars().filter(is_allowed).take(room).collect();
    format!("{PREFIX}{start}{hash}")
}

/// What the recipe does, and to which resources. Secret values are left out, since anyone who can
/// see the stack can read its tags.
pub fn content(recipe: &Recipe, selection: &Selection) -> String {
    let parts = json!([
        recipe.written_rules(),
        recipe.public_values(),
        selection.conditions()
    ]);
    short(&sha256([parts.to_string()]))
}

fn short(hash: &str) -> String {
    format!("{hash:.16}")
}

fn manifest_time(state: &State) -> String {
    let time = state
        .skeleton
        .get("manifest")
        .map(|manifest| manifest.text("time"));
    short(&sha256([time.unwrap_or_default()]))
}

impl Crossing {
    pub fn new(before: &State, after: &State) -> Self {
        Self {
            export: short(&export_digest(before)),
            before: short(&meaning(before)),
            after: short(&meaning(after)),
            manifest: manifest_time(after),
        }
    }

    /// Whether the import took place; `None` if the stack has moved on, so that nothing tells.
    pub fn has_landed(&self, now: &State) -> Option<bool> {
        if short(&export_digest(now)) == self.export {
            return Some(false);
        }
        let meant = short(&meaning(now));
        match (meant == self.before, meant == self.after) {
            (true, false) => Some(false),
            (false, true) => Some(true),
            // The edit is to a secret or a rare field. With no update since, only an import changed the export.
            (true, true) if manifest_time(now) == self.manifest => Some(true),
            _ => None,
        }
    }
}

impl Record {
    pub fn parse(value: &str) -> Option<Self> {
        let mut words = value.strip_prefix("v1 ")?.split(' ');
        let phase = words.next()?;
        let fields: HashMap<&str, &str> = words.filter_map(|word| word.split_once('=')).collect();
        let field = |name: &str| fields.get(name).map(|text| (*text).to_owned());
        let crossing = || {
            Some(Crossing {
                export: field("export")?,
                before: field("before")?,
                after: field("after")?,
                manifest: field("manifest")?,
            })
        };
        Some(Self {
            phase: match phase {
                "done" => Phase::Done,
                "applying" => Phase::Applying(crossing()?),
                "undoing" => Phase::Undoing(crossing()?),
                _ => return None,
            },
            time: field("at")?,
            run: field("run")?.parse().ok()?,
            content: field("content")?,
            share: field("share")?,
        })
    }

    pub fn in_phase(&self, phase: Phase) -> Self {
        Self {
            phase,
            ..self.clone()
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (phase, crossing) = match &self.phase {
            Phase::Done => ("done", None),
            Phase::Applying(crossing) => ("applying", Some(crossing)),
            Phase::Undoing(crossing) => ("undoing", Some(crossing)),
        };
        let Self {
            time,
            run,
            content,
            share,
            ..
        } = self;
        write!(
            f,
            "v1 {phase} at={time} run={run} content={content} share={share}"
        )?;
        if let Some(Crossing {
            export,
            before,
            after,
            manifest,
        }) = crossing
        {
            write!(
                f,
                " export={export} before={before} after={after} manifest={manifest}"
            )?;
        }
        Ok(())
    }
}

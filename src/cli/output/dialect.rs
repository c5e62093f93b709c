//! The commands in a report, as this user must type them.
//!
//! Advice is written for `pulumi` and `stackmend`. Someone who uses SST has no `pulumi` that reaches
//! their state, and someone who installed us as Pulumi's plugin has no `stackmend`. Like the mask,
//! this sits on the way out, so that no message has to remember either.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use regex::Regex;

use super::doc::{Block, Doc};
use super::sst::SstStage;
use crate::cli::terminal::is_pulumi_plugin;
use crate::json::literal;
use crate::workflow::context::Provenance;

const AS_PLUGIN: &str = "pulumi plugin run stackmend --";

/// All that this run has read.
fn provenances() -> MutexGuard<'static, Vec<Provenance>> {
    static READ: Mutex<Vec<Provenance>> = Mutex::new(Vec::new());
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn learn(provenance: Provenance) {
    provenances().push(provenance);
}

/// The stage that all of this run is about.
pub fn sst_stage() -> Option<SstStage> {
    SstStage::of(&provenances())
}

struct Dialect {
    /// What stands for `stackmend`.
    program: &'static str,
    sst: Option<SstStage>,
}

impl Dialect {
    /// `None` where the commands are right as they are written.
    fn current() -> Option<Self> {
        let sst = sst_stage();
        let program = if is_pulumi_plugin() {
            AS_PLUGIN
        } else {
            "stackmend"
        };
        (sst.is_some() || program == AS_PLUGIN).then_some(Self { program, sst })
    }

    fn command(&self, line: &str) -> String {
        let for_sst = self.sst.as_ref();
        if let Some(translated) = for_sst.and_then(|sst| sst.translate(line, self.program)) {
            return translated;
        }
        match line.strip_prefix("stackmend ") {
            Some(rest) => format!("{} {rest}", self.program),
            None => line.to_owned(),
        }
    }

    /// Commands stand in backticks. What Pulumi or a provider said stays as it is.
    fn prose(&self, text: &str) -> String {
        static PARTS: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new("“[^”]*”|`([^`]*)`").ok());
        let Some(parts) = PARTS.as_ref() else {
            return text.to_owned();
        };
        let translated =
            parts.replace_all(text, |found: &regex::Captures<'_>| match found.get(1) {
                Some(code) => format!("`{}`", self.command(code.as_str())),
                None => found[0].to_owned(),
            });
        translated.into_owned()
    }
}

pub fn over_doc(mut doc: Doc) -> Doc {
    let Some(dialect) = Dialect::current() else {
        return doc;
    };
    for block in &mut doc.0 {
        match block {
            Block::Command(_, line) => *line = dialect.command(line),
            Block::Heading(text) | Block::Prose { text, .. } => *text = dialect.prose(text),
            Block::Blank | Block::Line(..) | Block::Row { .. } => {}
        }
    }
    doc
}

/// `json` is on one line, with no space between its parts. A cure's `args` stay, since they name no program.
pub fn over_json(json: String) -> String {
    static ADVICE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#""(import|refresh|hint|advice|risk)":("(?:[^"\\]|\\.)*")"#).ok()
    });
    let (Some(dialect), Some(advice)) = (Dialect::current(), ADVICE.as_ref()) else {
        return json;
    };
    let translated = advice.replace_all(&json, |found: &regex::Captures<'_>| {
        let text: String = serde_json::from_str(&found[2]).unwrap_or_default();
        let translated = match &found[1] {
            "import" | "refresh" => dialect.command(&text),
            _ => dialect.prose(&text),
        };
        format!("\"{}\":{}", &found[1], literal(&translated))
    });
    translated.into_owned()
}

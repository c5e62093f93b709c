//! A recipe as people read it.

use std::path::Path;

use super::doc::{Doc, Tone};
use crate::command::ShellCommand;
use crate::prose::prose;
use crate::recipe::Recipe;
use crate::workflow::warning::Warning;

/// Everything that a recipe says of itself.
pub fn describe(doc: &mut Doc, recipe: &Recipe) {
    let about = &recipe.about;
    doc.heading(format!("{} ({})", recipe.name, about.safety.name()));
    doc.paragraphs(0, Tone::Plain, "", &about.summary);
    for (tone, label, text) in [
        (Tone::Plain, "", &about.description),
        (Tone::Warn, "Risk:", &about.risk),
        (Tone::Note, "Advice:", &about.advice),
    ] {
        doc.gap();
        doc.paragraphs(0, tone, label, text);
    }
    doc.gap();
    for param in &recipe.params {
        let optional = if param.default.is_some() {
            " Optional."
        } else {
            ""
        };
        doc.labelled(
            0,
            Tone::Strong,
            &format!("Parameter `{}`:", param.name),
            format!("{}{optional}", param.description),
        );
    }
    if let Some(evidence) = about.evidence {
        doc.labelled(
            0,
            Tone::Strong,
            "Evidence:",
            format!("{}: {}.", evidence.name(), evidence.explanation()),
        );
    }
    if about.needs_target {
        doc.say(
            0,
            "It runs only on resources that you name with -t, --type or --id.",
        );
    }
    if let Some(version) = &about.fixed_in {
        doc.say(
            0,
            format!("The fault is fixed in provider version {version}."),
        );
    }
    doc.gap();
    for reference in about.references.iter() {
        doc.line(0, [(Tone::Dim, reference)]);
    }
}

/// Says where a recipe was saved, if one was, and what it lacks.
pub fn saved(doc: &mut Doc, path: Option<&Path>, lacks: &[Warning]) {
    if let Some(path) = path {
        let command = ShellCommand::stackmend("apply")
            .flag("--stack", "OTHER")
            .path_flag("-r", Some(&Path::new(".").join(path)));
        doc.say(
            0,
            prose!(
                "Saved the recipe. For another stack of the project: {}.",
                command
            ),
        );
    }
    for warning in lacks {
        doc.warning(0, warning);
    }
}

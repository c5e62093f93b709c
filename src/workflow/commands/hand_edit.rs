//! Opening the editor until what it holds makes a sound plan.

use super::draft::EditorDraft;
use crate::check::severity::Severity;
use crate::error::{Error, Result};
use crate::interrupt::{Deferral, check_interrupted};
use crate::plan::by_hand::Editable;
use crate::plan::{Options, Plan, plan};
use crate::state::State;
use crate::words::{escape, one_line};
use crate::workflow::context::Context;
use crate::workflow::inspect::load::{Loaded, plan_revealing};

/// The comments above a text that has a mistake. An error's line number counts them.
const COMMENT_LINES: usize = 2;
/// With nobody at a terminal the editor is a script, which may never get it right.
const MOST_SCRIPTED_ROUNDS: usize = 5;

pub struct HandEdit<'a> {
    pub loaded: &'a Loaded,
    pub editable: &'a Editable,
    pub draft: &'a EditorDraft,
    /// The result goes straight to Pulumi, which may therefore open secrets for it.
    pub may_reveal: bool,
}

impl HandEdit<'_> {
    pub fn plan(&self, context: Context<'_>) -> Result<Plan> {
        let mut mistaken: Option<String> = None;
        let mut rounds = 0;
        loop {
            let deferral = Deferral::start()?;
            let opened = context.console.open_editor(&self.draft.path);
            drop(deferral);
            // Ctrl-C ends the editor too, which is no failure of its own.
            check_interrupted()?;
            opened?;
            let text = self.draft.read()?;
            if self.draft.is_unchanged(&text) {
                return plan(&self.loaded.state, &[], &Options::default());
            }
            let error = match self.try_text(context, &text) {
                Ok(plan) => return Ok(plan),
                // It goes into the editor's file, and so does not pass the report's mask.
                Err(error) => self.loaded.state.scrub(error),
            };
            rounds += 1;
            if mistaken.as_ref() == Some(&text)
                || (rounds >= MOST_SCRIPTED_ROUNDS && !context.console.can_ask())
            {
                return Err(error
                    .at(self.draft.path.display())
                    .hint("Nothing was written."));
            }
            let said = escape(&one_line(&error.to_string())).into_owned();
            self.draft.write(&format!(
                "// error: {said}\n// Correct it, or leave the editor without a change to stop; \
                 the text is then kept.\n{text}"
            ))?;
            mistaken = Some(text);
        }
    }

    fn try_text(&self, context: Context<'_>, text: &str) -> Result<Plan> {
        let text = "\n".repeat(COMMENT_LINES) + text;
        let planner =
            |[state]: [&State; 1]| self.editable.plan(state, &text, self.draft.base.as_deref());
        let plan = if self.may_reveal {
            plan_revealing(context, [self.loaded], planner, |plan| {
                plan.closed_secrets > 0
            })
        } else {
            planner([&self.loaded.state])
        }?;
        plan.verdict.refuse_breach()?;
        let mut errors = plan
            .verdict
            .introduced
            .iter()
            .filter(|finding| finding.severity == Severity::Error);
        match errors.next() {
            Some(error) => Err(Error::refused(format!(
                "{}: {}",
                error.path.as_deref().unwrap_or(error.code),
                error.message
            ))),
            None => Ok(plan),
        }
    }
}

//! Previewing the choices so far, to see what they leave.

use super::offers::{self, Agenda};
use super::session::Session;
use crate::cli::output::doc::Tone;
use crate::cli::prompt;
use crate::error::Result;
use crate::interrupt::check_interrupted;
use crate::workflow::inspect::diagnosis::Evidence;
use crate::workflow::write::prove::preview_after;

/// On a live stack: previews a copy with the choices made, and offers the cures for what remains, for as long as one is taken.
pub fn rehearse_until_clean(session: &mut Session<'_>, agenda: &mut Agenda) -> Result<()> {
    let Some(stack) = session.loaded.source.stack().cloned() else {
        return Ok(());
    };
    let mut rehearsed = 0;
    while !agenda.is_paused
        && session.choices.len() > rehearsed
        && !session.plan.verdict.has_errors()
    {
        if rehearsed == 0
            && !prompt::confirm(
                "Rehearse these choices, to see what remains? It runs your program.",
            )?
        {
            break;
        }
        rehearsed = session.choices.len();
        let preview = match preview_after(session.context, &stack, &session.plan) {
            Ok(preview) => preview,
            Err(error) => {
                check_interrupted()?;
                session.complain(&error);
                break;
            }
        };
        let copy = session.loaded.holding(session.current().clone());
        let diagnoser = &session.examiner.diagnoser;
        let mapping = diagnoser.mapping(session.context, &preview, Some(&copy.state));
        let evidence = Evidence {
            loaded: Some(&copy),
            preview: Some((&preview, &mapping)),
            ..Evidence::default()
        };
        let remaining = diagnoser
            .diagnose(session.context, evidence)?
            .of_preview
            .to_vec();
        if remaining.is_empty() {
            session.print(|doc| {
                doc.labelled(
                    0,
                    Tone::Good,
                    "Rehearsal:",
                    "with these choices, the preview is clean.",
                )
            });
            break;
        }
        session.print(|doc| {
            doc.labelled(
                0,
                Tone::Warn,
                "Rehearsal:",
                "with these choices, this remains.",
            )
        });
        offers::overview(session, Some(&remaining));
        *agenda = Agenda::of(remaining);
        agenda.go_through(session)?;
    }
    Ok(())
}

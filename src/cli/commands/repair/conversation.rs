//! From the evidence that the user agrees to gather, through each finding, to the write.

use super::finish::{Finale, FinishOptions};
use super::offers::{self, Agenda};
use super::rehearsal::rehearse_until_clean;
use super::session::Session;
use super::{adopting, asking, browse, destroying, earlier};
use crate::check::codes;
use crate::check::finding::Finding;
use crate::cli::args::DiagnosisArgs;
use crate::cli::prompt;
use crate::error::Result;
use crate::pairing::{Mapping, refuse_other_state};
use crate::runs::preview::Preview;
use crate::state::select::Selection;
use crate::workflow::commands::refactor::RefactorRequest;
use crate::workflow::inspect::diagnosis::{Ask, Evidence};
use crate::workflow::write::edit_report::Progress;
use crate::workflow::write::prove::run_preview;

pub fn converse(
    given: &DiagnosisArgs,
    session: &mut Session<'_>,
    given_preview: Option<Preview>,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<()> {
    let is_saved = given_preview.is_some();
    let preview = preview(session, given_preview)?;
    let has_run_program = preview.is_some() && !is_saved;
    let mapping = preview
        .as_ref()
        .map(|it| mapping(session, it))
        .transpose()?;
    let is_flagged = session.examiner.ask.is_some();
    asking::offer_to_unlock(session)?;
    let ask = Ask {
        selection: &Selection::default(),
        takes_all: true,
        may_reveal: options.output.is_none(),
        is_announced: !is_flagged,
    };
    let evidence = Evidence {
        loaded: Some(&session.loaded),
        preview: preview.as_ref().zip(mapping.as_ref()),
        log: session.examiner.log,
        reads_history: true,
        ask: (is_flagged || asking::agrees(session)?).then_some(ask),
        ..Evidence::default()
    };
    let has_symptoms =
        evidence.preview.is_some() || evidence.log.is_some() || evidence.ask.is_some();
    let diagnosis = session
        .examiner
        .diagnoser
        .diagnose(session.context, evidence)?;
    if let Some(asked) = &diagnosis.asked {
        session.print(|doc| doc.say(0, asked.sentence() + "."));
    }
    let diagnosed: Vec<Finding> = diagnosis.symptoms().cloned().collect();
    offers::overview(session, has_symptoms.then_some(&diagnosed));
    offers::second_opinion(session, diagnosis.evidence_command.as_ref());
    let all = [&diagnosed[..], &diagnosis.of_state].concat();
    if destroying::renew(session, &all, given, options, finale)? {
        return Ok(());
    }
    if let Some((plan, offer)) = diagnosis.rereading
        && asking::offer(session, (plan, offer), &diagnosed, options, finale)?
    {
        return Ok(());
    }
    let saved = given.preview.as_deref();
    if earlier::bring_back(session, &diagnosed, options, finale)?
        || adopting::offer(session, &diagnosed, saved, options, finale)?
    {
        return Ok(());
    }
    let rehearses = has_run_program || session.examiner.log.is_some();
    go_through(session, diagnosed, rehearses, options, finale)
}

/// The preview that was given, asked for, or agreed to.
fn preview(session: &Session<'_>, given: Option<Preview>) -> Result<Option<Preview>> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = session;
    let mut preview = given.or(examiner.own_preview(*context, loaded)?);
    if preview.is_none()
        && let Some(stack) = loaded.source.stack()
        && !has_telling_log(session)?
        && prompt::confirm_by_default(
            "Run `pulumi preview` for the diagnosis? It runs your program.",
        )?
    {
        preview = Some(run_preview(*context, stack)?);
    }
    preview
        .iter()
        .try_for_each(|it| it.must_be_of(&loaded.state))?;
    Ok(preview)
}

/// A log that leads somewhere needs no preview, which would only fail in the same way.
fn has_telling_log(session: &Session<'_>) -> Result<bool> {
    if session.examiner.log.is_none() {
        return Ok(false);
    }
    let evidence = Evidence {
        loaded: Some(&session.loaded),
        log: session.examiner.log,
        ..Evidence::default()
    };
    let of_log = session
        .examiner
        .diagnoser
        .diagnose(session.context, evidence)?
        .of_log;
    Ok(of_log
        .iter()
        .any(|it| !it.cures.is_empty() || it.is(&codes::ALREADY_EXISTS)))
}

/// With a question about each pair that is in doubt.
fn mapping(session: &Session<'_>, preview: &Preview) -> Result<Mapping> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = session;
    let mapping = examiner
        .diagnoser
        .mapping(*context, preview, Some(&loaded.state));
    if mapping.ambiguous.is_empty() || refuse_other_state(preview, &loaded.state).is_err() {
        return Ok(mapping);
    }
    let request = RefactorRequest {
        preview: None,
        given: &[],
        asks: true,
    };
    request.mapping(*context, loaded, preview)
}

/// Asks about each finding, and then about the write.
fn go_through(
    session: &mut Session<'_>,
    diagnosed: Vec<Finding>,
    rehearses: bool,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<()> {
    offers::let_read(&diagnosed)?;
    let mut agenda = Agenda::of(diagnosed);
    agenda.go_through(session)?;
    if rehearses {
        prompt::or_back(rehearse_until_clean(session, &mut agenda))?;
    }
    while browse::menu(session, &mut agenda)? {
        if prompt::or_back(options.finish(session, finale))? == Some(true) {
            return Ok(());
        }
    }
    finale.edit.progress = Progress::NothingToWrite;
    Ok(())
}

//! A destroy that is stuck, and what is stale. Each is a write of its own, since no recipe can say it.

use super::asking;
use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::cli::args::DiagnosisArgs;
use crate::cli::output::teardown;
use crate::cli::prompt;
use crate::command::path_argument;
use crate::diagnose::stale::sync_offer;
use crate::diagnose::teardown::blocker::{Blocker, Way};
use crate::diagnose::teardown::edits::Choices;
use crate::error::Result;
use crate::grouping::grouped;
use crate::interrupt::check_interrupted;
use crate::state::select::Selection;
use crate::workflow::commands::sync::SyncRequest;
use crate::workflow::commands::unblock;
use crate::workflow::inspect::program::ProgramSource;
use crate::workflow::inspect::source::setting;
use crate::workflow::inspect::teardown::TeardownRequest;
use crate::workflow::write::edit_report::Progress;

/// Asks about each kind of blocker, and makes one plan.
pub fn unblock(
    session: &mut Session<'_>,
    given: &DiagnosisArgs,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<()> {
    asking::offer_to_unlock(session)?;
    let question =
        "Run your program, to see whether the stored settings and code are still its own?";
    let program = match given.program() {
        ProgramSource::Nowhere
            if session.loaded.source.stack().is_some() && prompt::confirm_by_default(question)? =>
        {
            ProgramSource::Run
        }
        program => program,
    };
    let project_folders = &session.examiner.diagnoser.project_folders;
    let asks = given.ask || asking::agrees(session)?;
    let request = TeardownRequest {
        program,
        log: session.examiner.log,
        asks,
        project_folders,
        may_reveal: options.output.is_none(),
    };
    let found = request.survey(session.context, &session.loaded)?;
    let choices = choose(session, &found.report.blockers)?;
    let sync = SyncRequest {
        selection: &Selection::default(),
        program,
        project_folders,
        output: options.output,
        force: false,
    };
    let (plan, unblocked) =
        unblock::plan(session.context, &session.loaded, &found, &choices, &sync)?;
    session.print(|doc| teardown::before_edit(doc, &unblocked, &session.subject()));
    // A preview is no proof of a destroy, and would show each lifted guard as a diff.
    let options = FinishOptions {
        offers_proof: false,
        terms: options.terms.clone(),
        ..*options
    };
    if plan.changes.is_empty() || !options.finish_apart(session, plan, finale)? {
        finale.edit.progress = Progress::NothingToWrite;
        return Ok(());
    }
    finale.offer =
        Some(command(session, given, &choices, program, asks).writing_to(options.output));
    finale.destroy = Some(unblocked);
    Ok(())
}

/// The `unblock` that does the same unattended.
fn command(
    session: &Session<'_>,
    given: &DiagnosisArgs,
    choices: &Choices,
    program: ProgramSource<'_>,
    asks: bool,
) -> Offer {
    let loaded = &session.loaded;
    let mut args = [
        vec!["unblock".to_owned()],
        loaded.source.arguments(),
        given.saved_log(),
        choices.arguments(),
    ]
    .concat();
    if let (ProgramSource::Saved(path), true) = (program, choices.renew) {
        args.extend(["--preview".to_owned(), path_argument(path)]);
    }
    args.extend((asks && loaded.source.stack().is_none()).then(|| "--ask".to_owned()));
    args.extend(
        loaded
            .state
            .keeps_checkpoint()
            .then(|| "--keep-checkpoint".to_owned()),
    );
    Offer {
        args,
        ..Offer::default()
    }
}

/// Enter renews, and leaves all else as it is.
fn choose(session: &Session<'_>, blockers: &[Blocker]) -> Result<Choices> {
    let mut choices = Choices::default();
    if blockers.is_empty() {
        session.print(|doc| doc.say(0, "Nothing that was looked at is known to block a destroy."));
    }
    for alike in grouped(blockers, |it| it.kind) {
        let kind = alike[0].kind;
        session.print(|doc| {
            for blocker in &alike {
                teardown::blocker(doc, blocker, &session.subject());
            }
        });
        let mut ways: Vec<Way> = alike.iter().flat_map(|it| it.ways.clone()).collect();
        ways.sort();
        ways.dedup();
        if ways.is_empty() {
            continue;
        }
        let labels: Vec<&str> = ways
            .iter()
            .map(|way| way.description(kind))
            .chain(["Leave it"])
            .collect();
        let default = if ways[0] == Way::Renew { 0 } else { ways.len() };
        if let Some(way) = ways.get(prompt::select(
            &format!("What of {}?", kind.name()),
            &labels,
            default,
        )?) {
            choices.take(kind, *way);
        }
    }
    Ok(choices)
}

/// Offers a `sync` where a finding may come of stale settings or code. Returns whether it was carried out.
pub fn renew(
    session: &mut Session<'_>,
    findings: &[Finding],
    given: &DiagnosisArgs,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<bool> {
    let is_live = session.loaded.source.stack().is_some();
    let is_stale = |it: &Finding| {
        let may_be =
            it.is(&codes::STALE_CODE) || it.is(&codes::UNREACHABLE) || it.is(&codes::ACCESS_DENIED);
        it.offers.iter().any(|offer| offer.args[0] == "sync")
            || (may_be && is_live && it.extra.quotation.is_some())
    };
    let question = if is_live {
        "Take the providers' settings and code anew from the program? It runs your program."
    } else {
        "Take the providers' settings and code anew from the project?"
    };
    if !findings.iter().any(is_stale) || !prompt::confirm_by_default(question)? {
        return Ok(false);
    }
    let request = SyncRequest {
        selection: &Selection::default(),
        program: given
            .preview
            .as_deref()
            .map_or(ProgramSource::Run, ProgramSource::Saved),
        project_folders: &session.examiner.diagnoser.project_folders,
        output: options.output,
        force: false,
    };
    let mut cautions = Vec::new();
    let planned = request.plan(session.context, &session.loaded, &mut cautions);
    session.print(|doc| cautions.iter().for_each(|it| doc.warning(0, it)));
    match planned {
        Ok(plan) if plan.changes.is_empty() => {
            session.print(|doc| doc.say(0, "Nothing that was compared is stale."))
        }
        Ok(plan) => {
            let arguments = session.loaded.source.arguments();
            let offer = sync_offer(setting(
                &session.loaded.source,
                &session.loaded.state,
                &arguments,
            ));
            let is_done = options.finish_apart(session, plan, finale)?;
            finale.offer = is_done.then(|| offer.writing_to(options.output));
            return Ok(is_done);
        }
        Err(error) => {
            check_interrupted()?;
            session.complain(&error);
        }
    }
    Ok(false)
}

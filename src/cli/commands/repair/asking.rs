//! Asking the providers in a guided repair. What they read is a write of its own, since no recipe can say it.

use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::cli::prompt;
use crate::error::Result;
use crate::json::SecretError;
use crate::plan::Plan;
use crate::words::count;
use crate::workflow::inspect::plugins::{installed_programs, site};

/// A provider whose settings stay closed cannot be started, and no entry with a closed secret is asked about.
pub fn offer_to_unlock(session: &mut Session<'_>) -> Result<()> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = &*session;
    let is_locked = matches!(loaded.state.keys.unlock(), Err(SecretError::NoPassphrase));
    if !is_locked || loaded.state.closed_secrets() == 0 {
        return Ok(());
    }
    let site = site(*context, loaded, &examiner.diagnoser.project_folders);
    let ways = ["Enter the passphrase", "Go on without it"];
    if !installed_programs(&loaded.state, &site).is_empty()
        && prompt::select(
            "The providers can be asked only with the secrets open",
            &ways,
            0,
        )? == 0
    {
        prompt::or_back(session.unlock(""))?;
    }
    Ok(())
}

/// A file may be anybody's, and names what would be started. So only for a live stack does Enter agree.
pub fn agrees(session: &Session<'_>) -> Result<bool> {
    let site = site(
        session.context,
        &session.loaded,
        &session.examiner.diagnoser.project_folders,
    );
    let programs = installed_programs(&session.loaded.state, &site);
    if programs.is_empty() {
        return Ok(false);
    }
    session.print(|doc| {
        doc.say(0, "The providers can tell which entries are wrong. That starts these, with your credentials, only to read:");
        for program in &programs {
            doc.say(2, program);
        }
    });
    let question = "Ask the providers?";
    if session.loaded.source.stack().is_some() {
        prompt::confirm_by_default(question)
    } else {
        prompt::confirm(question)
    }
}

/// Offers what the providers would put right. Returns whether it was carried out.
pub fn offer(
    session: &mut Session<'_>,
    (plan, offer): (Plan, Offer),
    findings: &[Finding],
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<bool> {
    let has_errors = plan.verdict.has_errors();
    if has_errors && session.loaded.source.stack().is_some() {
        session.print(|doc| doc.say(0, "The state's errors come first, since no import may leave one. The rest follows after that."));
        finale.has_more = true;
        return Ok(false);
    }
    let touched = plan.touched_urns();
    let heading = format!(
        "Take the outputs of {} anew from the provider",
        count(touched.len(), "resource")
    );
    session.print(|doc| doc.heading(heading));
    if prompt::select("From the provider?", &["Show the plan", "Skip"], 0)? != 0
        || !options.finish_apart(session, plan, finale)?
    {
        return Ok(false);
    }
    // An error that names no resource has no `urn`, but the history may have given it `urns`.
    let mut left = findings.iter().map(Finding::verdict).filter(|verdict| {
        let mut about = verdict.urn.iter().chain(&verdict.urns).peekable();
        about.peek().is_none() || about.any(|urn| !touched.contains(urn))
    });
    finale.offer = Some(offer.writing_to(options.output));
    finale.has_more = has_errors || left.any(|it| !it.cures.is_empty() || !it.offers.is_empty());
    Ok(true)
}

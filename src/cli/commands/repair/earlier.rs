//! The cures that come from the stack's history. Each is a write of its own, since no recipe can say it.

use std::collections::HashSet;
use std::path::Path;

use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::check::cure::{Offer, Restoring};
use crate::check::finding::Finding;
use crate::cli::prompt;
use crate::diagnose::advice::way_back::wanted;
use crate::error::Result;
use crate::state::select::Selection;
use crate::workflow::commands::restore::RestoreRequest;
use crate::workflow::write::edit_report::EditReport;

/// Asks about each `restore` that `findings` offer. Returns whether one was carried out.
pub fn bring_back(
    session: &mut Session<'_>,
    findings: &[Finding],
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<bool> {
    let mut seen = HashSet::new();
    let offers: Vec<&Offer> = findings
        .iter()
        .flat_map(|finding| &finding.verdict().offers)
        .filter(|offer| seen.insert(&offer.args))
        .collect();
    for (offer, restoring) in offers
        .iter()
        .filter_map(|offer| Some((*offer, offer.restoring.as_ref()?)))
    {
        session.print(|doc| doc.heading(&offer.summary));
        if prompt::select("From the history?", &["Show the plan", "Skip"], 0)? == 0
            && restore(session, restoring, options, finale)?
        {
            finale.offer = Some(offer.clone());
            finale.has_more = offers.len() > 1
                || findings
                    .iter()
                    .any(|it| it.verdict().offers.is_empty() && !it.cures.is_empty());
            return Ok(true);
        }
    }
    Ok(false)
}

fn restore(
    session: &mut Session<'_>,
    restoring: &Restoring,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<bool> {
    let selection = Selection::of_targets(restoring.targets.clone());
    let request = RestoreRequest {
        from: Path::new(&restoring.from),
        wanted: wanted(restoring, &selection),
        output: options.output,
    };
    let planned = request.plan(session.context, &session.loaded, &mut EditReport::default())?;
    options.finish_apart(session, planned, finale)
}

//! Adoption in a guided repair. It is a write of its own, since no recipe can say it.

use std::path::Path;

use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::cli::output::adoption;
use crate::cli::prompt;
use crate::command::path_argument;
use crate::error::Result;
use crate::interrupt::check_interrupted;
use crate::workflow::commands::adopt::{AdoptReport, AdoptRequest};
use crate::workflow::inspect::plugins::{installed_programs, site};
use crate::workflow::inspect::program::ProgramSource;

/// Offers to look for the objects of pending creates, of creates that met their object, and of an empty state.
/// Returns whether
/// any were adopted. `saved` is the preview that the user gave.
pub fn offer(
    session: &mut Session<'_>,
    findings: &[Finding],
    saved: Option<&Path>,
    options: &FinishOptions<'_>,
    finale: &mut Finale,
) -> Result<bool> {
    let Some(program) = program_to_search(session, findings, saved) else {
        return Ok(false);
    };
    let question = match program {
        ProgramSource::Run => {
            "Look for the missing objects in the cloud? It runs your program, and the providers only read."
        }
        _ => "Look for the missing objects in the cloud? The providers only read.",
    };
    // A file may be anybody's, and names what would be started.
    let is_live = session.loaded.source.stack().is_some();
    if !(if is_live {
        prompt::confirm_by_default(question)
    } else {
        prompt::confirm(question)
    })? {
        return Ok(false);
    }
    let request = AdoptRequest {
        program,
        given: &[],
        project_folders: &session.examiner.diagnoser.project_folders,
        output: options.output,
    };
    let mut report = AdoptReport::default();
    let planned = request.plan(session.context, &session.loaded, &mut report);
    session.print(|doc| adoption::results(doc, &report));
    let plan = match planned {
        Ok(plan) if !plan.changes.is_empty() => plan,
        Ok(_) => return Ok(false),
        Err(error) => {
            check_interrupted()?;
            session.complain(&error);
            return Ok(false);
        }
    };
    if !options.finish_apart(session, plan, finale)? {
        return Ok(false);
    }
    finale.offer = Some(command(session, program, options.output));
    finale.has_more = findings
        .iter()
        .any(|it| !lacks_object(it) && !it.cures.is_empty());
    Ok(true)
}

fn lacks_object(finding: &Finding) -> bool {
    finding.is(&codes::LOST_RESOURCE)
        || (finding.is(&codes::ALREADY_EXISTS) && finding.verdict().asks_after_lost())
}

/// `None` if there is nothing to look for, or no plugin to look with.
fn program_to_search<'a>(
    session: &Session<'_>,
    findings: &[Finding],
    saved: Option<&'a Path>,
) -> Option<ProgramSource<'a>> {
    let loaded = &session.loaded;
    let has_providers = loaded.state.resources.iter().any(|it| it.is_provider());
    if has_providers
        && installed_programs(
            &loaded.state,
            &site(
                session.context,
                loaded,
                &session.examiner.diagnoser.project_folders,
            ),
        )
        .is_empty()
    {
        return None;
    }
    let is_create = |it: &Finding| it.extra.op.as_deref() == Some("create");
    let may_be_lost = loaded.state.resources.is_empty() && findings.iter().any(is_create);
    match (
        may_be_lost || findings.iter().any(lacks_object),
        loaded.source.stack(),
        saved,
    ) {
        (true, Some(_), _) => Some(ProgramSource::Run),
        (true, None, Some(path)) => Some(ProgramSource::Saved(path)),
        _ => loaded
            .state
            .pending
            .iter()
            .any(|it| it.is_create())
            .then_some(ProgramSource::Nowhere),
    }
}

fn command(session: &Session<'_>, program: ProgramSource<'_>, output: Option<&Path>) -> Offer {
    let mut args = vec!["adopt".to_owned()];
    args.extend(session.loaded.source.arguments());
    if session.loaded.state.keeps_checkpoint() {
        args.push("--keep-checkpoint".to_owned());
    }
    match program {
        ProgramSource::Nowhere => {}
        ProgramSource::Saved(path) => args.extend(["--preview".to_owned(), path_argument(path)]),
        ProgramSource::Run => args.push("--run-preview".to_owned()),
    }
    args.extend(
        output
            .into_iter()
            .flat_map(|path| ["-o".to_owned(), path_argument(path)]),
    );
    Offer {
        args,
        ..Offer::default()
    }
}

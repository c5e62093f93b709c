//! Asking the providers in a guided repair. What they read is a write of its own, since no recipe can say it.

use super::finish::{Finale, FinishOptions};
use super::session::Session;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::cli::prompt;
use crate::diagnose::advice::Setting;
use crate::diagnose::asking::question::AskScope;
use crate::diagnose::asking::settle::resources_named;
use crate::diagnose::preview::Preview;
use crate::error::Result;
use crate::plan::Plan;
use crate::state::urn::Urn;
use crate::words::count;
use crate::workflow::inspect::answers::plan_of;
use crate::workflow::inspect::interview::Interview;
use crate::workflow::inspect::plugins::{installed_programs, site};
use crate::workflow::inspect::source::setting;

/// What the providers would put right.
pub struct Rereading {
    plan: Plan,
    /// The command that does the same.
    offer: Option<Offer>,
}

/// Offers to ask about every resource, and adds the answers to `diagnosed`.
pub fn ask(
    session: &Session<'_>,
    preview: Option<&Preview>,
    diagnosed: &mut Option<Vec<Finding>>,
    may_reveal: bool,
) -> Result<Option<Rereading>> {
    let Session {
        context,
        loaded,
        examiner,
        ..
    } = session;
    let mut symptoms: Vec<&mut Finding> = diagnosed.iter_mut().flatten().collect();
    let scope = AskScope {
        named: resources_named(&symptoms, &loaded.state),
        takes_all: true,
        preview,
    };
    let site = site(loaded, &examiner.project_folders);
    if examiner.ask.is_none() && !agrees(session, &installed_programs(&loaded.state, &site))? {
        return Ok(None);
    }
    let state = if may_reveal {
        loaded.opened(*context)?
    } else {
        loaded.state.clone()
    };
    let interview = Interview::of(state, &scope, &site)?;
    if examiner.ask.is_some() {
        interview.announce(*context);
    }
    let mut answers = interview.hold(*context)?;
    let arguments = loaded.source.arguments();
    let for_all = answers.offer_rereads(
        &interview.state,
        Setting {
            needs_output: false,
            ..setting(&loaded.source, &loaded.state, &arguments)
        },
        true,
    );
    let offer = for_all.or_else(|| {
        answers
            .findings
            .iter()
            .find_map(|it| it.offers.first().cloned())
    });
    interview.settle(
        *context,
        &mut answers,
        examiner.registry,
        &mut symptoms,
        &mut [],
    )?;
    let plan = plan_of(&interview.state, &answers.curable(&interview.state))?;
    session.print(|doc| doc.say(0, answers.tally.sentence() + "."));
    diagnosed.get_or_insert_default().extend(answers.findings);
    Ok((!plan.changes.is_empty()).then_some(Rereading { plan, offer }))
}

/// A file may be anybody's, and names what would be started. So only for a live stack does Enter agree.
fn agrees(session: &Session<'_>, programs: &[String]) -> Result<bool> {
    if programs.is_empty() {
        return Ok(false);
    }
    session.print(|doc| {
        doc.say(0, "The providers can tell which entries are wrong. That starts these, with your credentials, only to read:");
        for program in programs {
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

impl Rereading {
    /// Returns whether it was carried out.
    pub fn offer(
        self,
        session: &mut Session<'_>,
        findings: &[Finding],
        options: &FinishOptions<'_>,
        finale: &mut Finale,
    ) -> Result<bool> {
        if self.plan.verdict.has_errors() && session.loaded.source.stack().is_some() {
            session.print(|doc| doc.say(0, "The state's errors come first, since no import may leave one. The rest follows after that."));
            finale.has_more = true;
            return Ok(false);
        }
        let touched = self.plan.touched_urns();
        session.print(|doc| {
            doc.heading(format!(
                "Take the outputs of {} anew from the provider",
                count(touched.len(), "resource")
            ))
        });
        if prompt::select("From the provider?", &["Show the plan", "Skip"], 0)? != 0 {
            return Ok(false);
        }
        let has_errors = self.plan.verdict.has_errors();
        if !options.finish_apart(session, self.plan, finale)? {
            return Ok(false);
        }
        // An error that names no resource has no `urn`, but the history may have given it `urns`.
        let is_left = |finding: &&Finding| {
            let mut about = finding.urn.iter().chain(&finding.urns).peekable();
            about.peek().is_none() || about.any(|urn| !touched.contains(&Urn::new(urn.as_str())))
        };
        finale.offer = self.offer.map(|offer| offer.writing_to(options.output));
        finale.has_more = has_errors
            || findings
                .iter()
                .filter(is_left)
                .any(|it| !it.cures.is_empty() || !it.offers.is_empty());
        Ok(true)
    }
}

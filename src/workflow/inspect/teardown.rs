//! Gathering what bears on a destroy: today's program, the last failure, the providers and the other stacks.

use std::collections::HashMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::read_last_run;
use super::load::Loaded;
use super::other_stacks::other_stacks;
use super::plugins::{CALLS_AT_ONCE, site};
use super::program::{ProgramSource, present};
use super::project_facts::read_holdings;
use super::providers::Providers;
use super::source::project_of;
use crate::asking::provider::{Provider, ReadManner, Reading};
use crate::asking::question::{AskScope, ProviderCase, ProviderQuestion};
use crate::diagnose::errors::refusals::{Cause, refusals};
use crate::diagnose::stale::{Renewal, renewals};
use crate::diagnose::teardown::blocker::Blocker;
use crate::diagnose::teardown::blockers::{Probes, TeardownCase};
use crate::diagnose::teardown::outcome::Outcome;
use crate::error::Result;
use crate::facts::holdings::Holdings;
use crate::facts::holdings::blocks::force_of;
use crate::json::Json;
use crate::parallel;
use crate::plan::engine::run::Run;
use crate::plan::reread::plan_replacing;
use crate::provider::client::ProviderClient;
use crate::runs::transcript::{Transcript, Verb};
use crate::state::State;
use crate::state::resource::Serial;
use crate::workflow::context::Context;

/// This many objects are read to learn whether their provider gets through.
const PROBES: usize = 3;

pub struct TeardownRequest<'a> {
    pub program: ProgramSource<'a>,
    /// Without one, a live stack's last run counts, if that was a destroy and failed.
    pub log: Option<&'a Transcript>,
    pub asks: bool,
    pub project_folders: &'a [&'a Path],
    pub may_reveal: bool,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct TeardownReport {
    /// Nothing that was looked at is known to stop it.
    pub ready: bool,
    pub blockers: Vec<Blocker>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Each is a sentence.
    pub not_looked_at: Vec<String>,
}

pub struct Teardown {
    /// With its secrets open, where only Pulumi can open them.
    pub state: State,
    pub holdings: Holdings,
    pub renewals: Vec<Renewal>,
    pub report: TeardownReport,
}

impl TeardownRequest<'_> {
    pub fn survey(&self, context: Context<'_>, loaded: &Loaded) -> Result<Teardown> {
        let state = if self.may_reveal {
            loaded.opened(context)?
        } else {
            loaded.state.clone()
        };
        // It is read first, since a preview of our own would push it down Pulumi's list.
        let last = self
            .log
            .is_none()
            .then(|| read_last_run(context, &loaded.source).ok()?.1)
            .flatten();
        let run = self
            .log
            .or(last.as_ref())
            .map(|log| log.deciding_run(Some(&state)))
            .transpose()?;
        let run = run.filter(|it| self.log.is_some() || it.verb == Some(Verb::Destroy));
        let mut refused = run.map(|it| refusals(it, &state)).unwrap_or_default();
        // An edit since may have cured what has no known cause.
        refused.retain(|it| it.cause != Cause::Other || !run.is_some_and(|run| run.predates_edit));
        let present = present(context, loaded, self.project_folders, self.program)?;
        let renewals = renewals(&state, &present);
        let project = project_of(Some(&loaded.source), self.project_folders);
        let (_, holdings) = read_holdings(&[&project.folder], None)?;
        let others = other_stacks(context, loaded);
        let mut unseen = others.unread.clone();
        let probes = self.probe(context, loaded, &state, &renewals, &mut unseen)?;
        unseen.extend(match present.preview.as_ref().map(|it| it.errors.first()) {
            None => Some("The program was not run, so the settings that it gives its own providers may be stale in the state. `--run-preview` compares them.".to_owned()),
            Some(error) => error.map(|it| format!("The program's preview failed: {it}")),
        });
        unseen.push(match loaded.source.stack() {
            Some(_) => "Stacks of other projects may refer to this one.".to_owned(),
            None => "With a file, no other stack is read.".to_owned(),
        });
        let case = TeardownCase {
            state: &state,
            holdings: &holdings,
            present: &present,
            renewals: &renewals,
            refusals: &refused,
            probes: &probes,
            other_stacks: others,
        };
        let blockers = case.blockers();
        let report = TeardownReport {
            ready: !blockers.iter().any(|it| it.is_certain),
            blockers,
            outcome: Outcome::of(&state, &holdings),
            not_looked_at: unseen,
        };
        Ok(Teardown {
            state,
            holdings,
            renewals,
            report,
        })
    }

    /// The providers are tried with today's settings, so that one whose server has moved does not pass for gone.
    fn probe(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        state: &State,
        renewals: &[Renewal],
        unseen: &mut Vec<String>,
    ) -> Result<Probes> {
        let mut probes = Probes::default();
        if !self.asks {
            unseen.push(
                "The providers were not asked whether they get through, or what is in a bucket."
                    .to_owned(),
            );
            return Ok(probes);
        }
        let replacements: Vec<_> = renewals.iter().map(Renewal::replacement).collect();
        let renewed = plan_replacing(state, Run::of_command("sync", ""), &replacements)?.after;
        context.note_new_secrets(state, &renewed);
        let scope = AskScope {
            takes_all: true,
            ..AskScope::default()
        };
        let providers = Providers::of(
            renewed,
            &scope,
            &site(context, loaded, self.project_folders),
        )?;
        providers.announce(context);
        let found = context.with_spinner("Asking the providers", || {
            providers.with_each(context, probe)
        })?;
        for ((case, client), found) in providers.parties.iter().zip(found) {
            let found = found.unwrap_or_default();
            let why = match client {
                Err(missing) => Some(missing.cause.as_str()),
                Ok(client) => client.failure().filter(|_| found.cut_off.is_empty()),
            };
            unseen.extend(why.map(|why| {
                format!(
                    "The provider `{}` gave no answer. {why}",
                    case.provider.urn.name()
                )
            }));
            probes.cut_off.extend(found.cut_off);
            probes.is_full.extend(found.is_full);
        }
        Ok(probes)
    }
}

fn probe(case: &ProviderCase, client: &ProviderClient) -> Probes {
    let objects: Vec<&ProviderQuestion> = case
        .questions
        .iter()
        .filter(|it| !it.entry.has_no_cloud())
        .take(PROBES)
        .collect();
    let complaints = parallel::jobs(CALLS_AT_ONCE, &objects, |it| {
        match client.read(&it.entry, ReadManner::Refresh) {
            Ok(
                Reading::Failed(words)
                | Reading::Absent {
                    warning: Some(words),
                },
            ) => Some(words),
            Ok(Reading::Found { .. } | Reading::Absent { warning: None }) => None,
            Err(_) => client.failure().map(str::to_owned),
        }
    });
    let mut probes = Probes::default();
    if complaints.iter().any(Option::is_none) {
        probes.cut_off.insert(case.provider.serial, None);
        probes.is_full = contents(case, client);
    } else if let Some(words) = complaints
        .into_iter()
        .flatten()
        .find(|it| Cause::of(it) == Cause::CutOff)
    {
        probes.cut_off.insert(case.provider.serial, Some(words));
    }
    probes
}

fn contents(case: &ProviderCase, client: &ProviderClient) -> HashMap<Serial, bool> {
    let is_full = |question: &ProviderQuestion| {
        let entry = &question.entry;
        force_of(&entry.token, &entry.outputs).filter(|(_, is_set)| !is_set)?;
        let lookup = entry.facts().contents(&entry.token, &entry.outputs)?;
        let answer = client.look_up(&lookup).ok()?.ok()?;
        // The destroy deletes the stack's own objects in a bucket first.
        let inside = case
            .questions
            .iter()
            .map(|it| &it.entry.outputs)
            .filter(|it| it.text("bucket") == entry.id);
        let own: Vec<&str> = inside.map(|it| it.text("key")).collect();
        let is_foreign = |item: &Json| item.as_str().is_none_or(|key| !own.contains(&key));
        Some((
            question.serial,
            answer.get(lookup.gives)?.items().iter().any(is_foreign),
        ))
    };
    parallel::jobs(CALLS_AT_ONCE, &case.questions, is_full)
        .into_iter()
        .flatten()
        .collect()
}

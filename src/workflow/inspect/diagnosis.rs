//! The one way from evidence to findings, for `check`, `repair` and the gate.
//!
//! A decision says what the providers and the history could add. That is gathered, and the case is decided anew.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::answers::{Answers, AskTally, plan_of};
use super::backend::history::search_history;
use super::handover::{Gathered, Wanted};
use super::load::Loaded;
use super::other_stacks::other_stacks;
use super::plugins::site;
use super::program::in_files;
use super::providers::Providers;
use super::source::{project_of, setting};
use crate::asking::question::AskScope;
use crate::check::all::verdicts_on;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::families::deployment::check_encoding;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::check::wording::Wording;
use crate::command::ShellCommand;
use crate::diagnose::advice::{Advisor, Setting};
use crate::diagnose::answers::weigh::Asked;
use crate::diagnose::case::Case;
use crate::diagnose::decide::{Decision, decide};
use crate::diagnose::diffs::fates::Fate;
use crate::diagnose::handover::compile::Request;
use crate::diagnose::handover::report::Handover;
use crate::diagnose::history::past::Past;
use crate::diagnose::stale;
use crate::diagnose::suggest::suggestions;
use crate::error::Result;
use crate::facts::holdings::Holdings;
use crate::interrupt::check_interrupted;
use crate::pairing::{Mapping, refuse_other_state};
use crate::parallel;
use crate::plan::Plan;
use crate::plan::engine::selection::Selected;
use crate::recipe::registry::Registry;
use crate::runs::preview::Preview;
use crate::runs::transcript::Transcript;
use crate::state::State;
use crate::state::select::Selection;
use crate::workflow::context::{Context, Provenance};

/// What stays the same from one diagnosis to the next.
pub struct Diagnoser<'a> {
    pub registry: &'a Registry,
    /// The flags that give another command the same preview.
    pub preview_arguments: Vec<String>,
    /// And those for the same log.
    pub log_arguments: Vec<String>,
    /// Where to look for Pulumi.yaml, best first.
    pub project_folders: Vec<&'a Path>,
    pub show_secrets: bool,
}

/// What is at hand, and what else may be consulted.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    pub loaded: Option<&'a Loaded>,
    pub preview: Option<(&'a Preview, &'a Mapping)>,
    pub log: Option<&'a Transcript>,
    /// What the caller has concluded of the state's surroundings.
    pub notes: &'a [Verdict],
    /// What the project says that its types hold.
    pub holdings: Option<&'a Holdings>,
    pub reads_history: bool,
    pub ask: Option<Ask<'a>>,
    pub handover: Option<Wanted<'a>>,
}

#[derive(Clone, Copy)]
pub struct Ask<'a> {
    /// With no condition, those that the symptoms are about; or all, if there are none.
    pub selection: &'a Selection,
    /// Every resource, whatever the symptoms are.
    pub takes_all: bool,
    /// Secrets that only Pulumi can open may be in the plan.
    pub may_reveal: bool,
    /// The user has seen the programs already.
    pub is_announced: bool,
}

impl<'a> Ask<'a> {
    /// For a command that only looks.
    pub fn about(selection: &'a Selection) -> Self {
        Self {
            selection,
            takes_all: false,
            may_reveal: true,
            is_announced: false,
        }
    }
}

/// The findings, by where their evidence came from.
#[derive(Default)]
pub struct Diagnosis {
    pub of_state: Arc<[Finding]>,
    pub of_log: Arc<[Finding]>,
    pub of_preview: Arc<[Finding]>,
    pub of_providers: Arc<[Finding]>,
    pub fates: Vec<Fate>,
    /// The commands that fix several findings at once.
    pub shared_offers: Vec<Offer>,
    pub asked: Option<AskTally>,
    pub handover: Option<Handover>,
    /// The command that hands this case over.
    pub evidence_command: Option<ShellCommand>,
    /// All that `reread` would put right, and its command.
    pub rereading: Option<(Plan, Offer)>,
}

impl Diagnosis {
    /// The state's errors, which stand in the way of all else; the symptoms; and the state's lesser faults.
    fn worst_first(&self) -> Vec<&Finding> {
        let (errors, others): (Vec<&Finding>, Vec<&Finding>) =
            (self.of_state.iter()).partition(|it| it.severity == Severity::Error);
        [errors, self.symptoms().collect(), others].concat()
    }

    /// All but the state's own.
    pub fn symptoms(&self) -> impl Iterator<Item = &Finding> {
        let parts = [&self.of_log, &self.of_preview, &self.of_providers];
        parts.into_iter().flat_map(|part| part.iter())
    }
}

impl Diagnoser<'_> {
    pub fn mapping(
        &self,
        context: Context<'_>,
        preview: &Preview,
        state: Option<&State>,
    ) -> Mapping {
        let state = state.filter(|state| refuse_other_state(preview, state).is_ok());
        let paired = context.with_spinner("Pairing", || Mapping::of(preview, state, &[]));
        paired.unwrap_or_default()
    }

    /// The state's own faults, and the recipes that it calls for.
    pub fn of_state(&self, context: Context<'_>, state: &State) -> Vec<Verdict> {
        context.with_spinner("Checking", || {
            let recipes = &self.registry.recipes;
            let (suggested, faults) =
                parallel::both(|| suggestions(state, recipes), || verdicts_on(state));
            [faults, suggested].concat()
        })
    }

    pub fn diagnose(&self, context: Context<'_>, evidence: Evidence<'_>) -> Result<Diagnosis> {
        let Evidence {
            loaded, preview, ..
        } = evidence;
        let state = loaded.map(|it| &it.state);
        let run = evidence
            .log
            .map(|log| log.deciding_run(state))
            .transpose()?;
        if let Some(run) = run {
            context.console.note_provenance(Provenance {
                is_of_sst: run.is_of_sst,
                stack: run.stack.clone(),
                file: None,
            });
        }
        let mut of_state = loaded
            .map(|it| self.of_loaded(context, it))
            .unwrap_or_default();
        of_state.extend_from_slice(evidence.notes);
        let destroys = |(preview, _): (&Preview, _)| {
            preview
                .changes()
                .any(|it| it.destroys() && !it.urn.is_provider())
        };
        let built_in = Holdings::default();
        let case = Case {
            state,
            opened: loaded.and_then(|it| it.opened_by_pulumi.as_ref()),
            of_state: &of_state,
            other_stacks: loaded
                .filter(|_| preview.is_some_and(destroys))
                .map(|it| other_stacks(context, it)),
            preview,
            run,
            past: &Past::default(),
            asked: None,
            recipes: &self.registry.recipes,
            holdings: evidence.holdings.unwrap_or(&built_in),
            show_secrets: self.show_secrets,
        };
        let decision = context.with_spinner("Diagnosing", || decide(&case));
        match loaded.zip(evidence.ask) {
            Some((loaded, ask)) => {
                let heard = self.ask(context, loaded, ask, &case, &decision)?;
                self.with_answers(context, evidence, case, &heard)
            }
            None => self.finish(context, evidence, case, decision, None),
        }
    }

    fn of_loaded(&self, context: Context<'_>, loaded: &Loaded) -> Vec<Verdict> {
        let mut verdicts = self.of_state(context, loaded.as_open_as_it_is());
        verdicts
            .retain(|it| loaded.state.has_plaintext_secrets() || !it.is(&codes::PLAINTEXT_SECRETS));
        verdicts.extend(check_encoding(&loaded.state));
        let arguments = loaded.source.arguments();
        let setting = setting(&loaded.source, loaded.as_open_as_it_is(), &arguments);
        verdicts.extend(stale::verdicts(
            setting,
            &in_files(loaded, &self.project_folders),
        ));
        verdicts
    }

    fn ask(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        ask: Ask<'_>,
        case: &Case<'_>,
        decision: &Decision,
    ) -> Result<Heard> {
        let state = &loaded.state;
        let selected = Selected::of(loaded.as_open_as_it_is(), ask.selection)?;
        let named = if ask.selection.is_empty() {
            decision.resources_at_issue(state)
        } else {
            let chosen = state.resources.iter().filter(|it| selected.has(it));
            chosen.map(|it| it.serial).collect()
        };
        let scope = AskScope {
            takes_all: ask.takes_all || named.is_empty(),
            named,
            preview: case.preview.map(|(preview, _)| preview),
        };
        let opened = if ask.may_reveal {
            loaded.opened(context)?
        } else {
            state.clone()
        };
        let providers = Providers::of(
            opened,
            &scope,
            &site(context, loaded, &self.project_folders),
        )?;
        if !ask.is_announced {
            providers.announce(context);
        }
        Ok(Heard {
            answers: providers.hold(context)?,
            providers,
            is_of_all: scope.takes_all,
        })
    }

    fn with_answers(
        &self,
        context: Context<'_>,
        evidence: Evidence<'_>,
        case: Case<'_>,
        heard: &Heard,
    ) -> Result<Diagnosis> {
        let Heard {
            providers,
            answers,
            is_of_all,
        } = heard;
        let arguments = evidence
            .loaded
            .map(|it| it.source.arguments())
            .unwrap_or_default();
        let curable = answers.curable(&providers.state);
        let (each, for_all) = match self.setting(evidence, &arguments) {
            Some(setting) => answers.rereads(&curable, setting, *is_of_all),
            None => (HashMap::new(), None),
        };
        let asked = Asked::new(&answers.consulted, &answers.verdicts, &each);
        let case = Case {
            asked: Some(&asked),
            ..case
        };
        let mut diagnosis = self.finish(context, evidence, case, decide(&case), Some(heard))?;
        diagnosis.asked = Some(answers.tally.clone());
        diagnosis.shared_offers.splice(..0, for_all.clone());
        if let Some(offer) = for_all.or(each.into_values().next()) {
            diagnosis.rereading = Some((plan_of(&providers.state, &curable)?, offer));
        }
        Ok(diagnosis)
    }

    fn setting<'s>(
        &'s self,
        evidence: Evidence<'s>,
        arguments: &'s [String],
    ) -> Option<Setting<'s>> {
        evidence.loaded.map(|loaded| Setting {
            preview_arguments: &self.preview_arguments,
            ..setting(&loaded.source, loaded.as_open_as_it_is(), arguments)
        })
    }

    /// Asks the history what `decision` would like to know, and tries the cures of the last decision.
    fn finish(
        &self,
        context: Context<'_>,
        evidence: Evidence<'_>,
        case: Case<'_>,
        decision: Decision,
        heard: Option<&Heard>,
    ) -> Result<Diagnosis> {
        let inquiries = decision.inquiries();
        let past = match evidence
            .loaded
            .filter(|_| evidence.reads_history && !inquiries.is_empty())
        {
            Some(loaded) => search_history(context, loaded, inquiries)?,
            None => Past::default(),
        };
        let case = Case {
            past: &past,
            ..case
        };
        let decision = if past.was_asked() {
            decide(&case)
        } else {
            decision
        };

        self.advise(context, evidence, &case, decision, heard)
    }

    fn advise(
        &self,
        context: Context<'_>,
        evidence: Evidence<'_>,
        case: &Case<'_>,
        decision: Decision,
        heard: Option<&Heard>,
    ) -> Result<Diagnosis> {
        let source = evidence.loaded.map(|it| &it.source);
        let arguments = source.map(|it| it.arguments()).unwrap_or_default();
        let setting = self.setting(evidence, &arguments);
        let project = project_of(source, &self.project_folders);
        let trials = heard.map(|it| it.providers.trials(&it.answers, self.registry));
        let wording = Wording {
            runtime: &project.runtime,
            looked_at: case.looked_at(),
            preview_arguments: &self.preview_arguments,
            log_arguments: &self.log_arguments,
            is_handed_over: evidence.handover.is_some(),
            ..setting.map(|it| it.wording()).unwrap_or_default()
        };
        let advisor = Advisor {
            setting,
            registry: self.registry,
            wording,
            trials: trials.as_ref(),
        };
        // They are advised together, since one command may serve several parts.
        let verdicts: Vec<&Verdict> = decision.parts().into_iter().flatten().collect();
        let advice = context.with_spinner("Trying the cures", || advisor.advise(&verdicts));
        check_interrupted()?;
        let mut findings = advice.findings.into_iter();
        let [of_state, of_log, of_preview, of_providers] = decision
            .parts()
            .map(|part| findings.by_ref().take(part.len()).collect());
        let mut diagnosis = Diagnosis {
            of_state,
            of_log,
            of_preview,
            of_providers,
            fates: decision.fates,
            shared_offers: advice.shared,
            evidence_command: Some(wording.evidence_command()),
            ..Diagnosis::default()
        };
        if let Some(Wanted { targets, is_whole }) = evidence.handover {
            let gathered = Gathered {
                case,
                loaded: evidence.loaded,
                heard: heard.map(|it| (&it.providers, &it.answers)),
            };
            let findings = &diagnosis.worst_first();
            let request = Request {
                findings,
                targets,
                wording,
            };
            diagnosis.handover = Some(gathered.hand_over(context, &request, is_whole)?);
        }
        Ok(diagnosis)
    }
}

/// The providers, still running, with what they have answered.
struct Heard {
    providers: Providers,
    answers: Answers,
    is_of_all: bool,
}

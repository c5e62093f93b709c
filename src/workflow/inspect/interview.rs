//! Asking a state's providers: starting them, putting the questions side by side, and ending them.

use crate::state::urn::Urn;
use std::collections::HashMap;
use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::diagnose::advice::Setting;
use crate::diagnose::asking::consult::{Consultation, confirm_absences, consult};
use crate::diagnose::asking::findings::{deed, of_case, of_silence};
use crate::diagnose::asking::informant::{Informant, Stance};
use crate::diagnose::asking::question::{
    AskScope, ProviderCase, foresee, is_managed, provider_of, providers,
};
use crate::diagnose::asking::settle::settle;
use crate::diagnose::asking::trials::CureTrials;
use crate::error::{Error, Result};
use crate::interrupt::{check_interrupted, expect_last_words};
use crate::parallel;
use crate::plan::Plan;
use crate::plan::reread::{Replacement, plan_reread};
use crate::provider::client::{PluginHost, ProviderClient};
use crate::provider::launch::{Launch, NoLaunch, Site};
use crate::pulumi::project::Project;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::select::Names;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;

/// A large provider takes a third of a gigabyte, and a stack may have one for each region.
pub const PROVIDERS_AT_ONCE: usize = 4;
pub const CALLS_AT_ONCE: usize = 8;
/// A provider may repeat a variable in an error. These words mark one that is a credential.
const CREDENTIAL_WORDS: [&str; 6] = [
    "SECRET",
    "TOKEN",
    "PASSWORD",
    "PASSPHRASE",
    "API_KEY",
    "ACCESS_KEY",
];

/// The providers of one state, ready to be asked. They end when it is dropped.
pub struct Interview {
    /// With its secrets opened, where only Pulumi can open them.
    pub state: State,
    pub parties: Vec<(ProviderCase, Result<ProviderClient, NoLaunch>)>,
}

pub struct Answers {
    pub consulted: Vec<Consultation>,
    pub findings: Vec<Finding>,
    pub tally: AskTally,
}

/// How much was asked.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AskTally {
    pub programs: Vec<String>,
    /// The resources for which a provider answered.
    pub resources: usize,
    /// Of those, the ones whose object was read from the cloud.
    pub read: usize,
}

impl AskTally {
    pub fn sentence(&self) -> String {
        format!(
            "The providers answered for {}, and read {} from the cloud",
            count(self.resources, "resource"),
            self.read
        )
    }
}

/// The programs that would be started for all of `state`, as far as they are there.
pub fn installed_programs(state: &State, site: &Site) -> Vec<String> {
    if state.is_redacted() {
        return Vec::new();
    }
    let all = providers(state);
    let used: HashSet<Serial> = state
        .resources
        .iter()
        .filter(|it| is_managed(it))
        .filter_map(|it| Some(provider_of(&all, it)?.serial))
        .collect();
    let launches: Vec<Launch> = all
        .iter()
        .filter(|it| used.contains(&it.serial))
        .filter_map(|it| Launch::of(it, state, site).ok())
        .collect();
    programs_of(&launches)
}

pub fn programs_of<'l>(launches: impl IntoIterator<Item = &'l Launch>) -> Vec<String> {
    let mut seen = HashSet::new();
    let here = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let programs = launches
        .into_iter()
        .flat_map(|it| [&it.program].into_iter().chain(&it.inner_program));
    programs
        .filter(|program| seen.insert(*program))
        .map(|program| {
            program
                .strip_prefix(&here)
                .map_or(program.clone(), |below| Path::new(".").join(below))
                .display()
                .to_string()
        })
        .collect()
}

/// Where plugins run: in the first of `folders` that is in a project.
pub fn site(loaded: &Loaded, folders: &[&Path]) -> Site {
    let own = loaded.source.stack().and_then(|stack| stack.cwd.as_deref());
    let mut folders = own.iter().chain(folders).copied().chain([Path::new("")]);
    let project = folders.find_map(Project::around).unwrap_or_default();
    let name = loaded
        .state
        .stack_and_project()
        .map_or(project.name, |(_, name)| name.to_owned());
    Site {
        folder: project.folder,
        project: name,
        plugins: project.plugins,
    }
}

/// To be called before any plugin starts.
pub fn prepare_for_plugins(context: Context<'_>) {
    let is_credential = |name: &str| {
        CREDENTIAL_WORDS.iter().any(|word| name.contains(word)) && !name.ends_with("_FILE")
    };
    let variables = std::env::vars_os().filter(|(name, _)| is_credential(&name.to_string_lossy()));
    context.console.keep_secret(
        variables
            .filter_map(|(_, value)| value.into_string().ok())
            .collect(),
    );
    expect_last_words();
}

pub fn announce(context: Context<'_>, programs: &[String]) {
    if !programs.is_empty() {
        context.console.announce(
            "Starting these, with your credentials, only to read:",
            programs,
        );
    }
}

pub fn refuse_redacted(state: &State) -> Result<()> {
    if state.is_redacted() {
        return Err(
            Error::refused("it is a redacted copy, whose ids no provider knows")
                .hint("Use the state that it was made from."),
        );
    }
    Ok(())
}

impl Interview {
    /// Starts nothing yet.
    pub fn of(state: State, scope: &AskScope<'_>, site: &Site) -> Result<Self> {
        refuse_redacted(&state)?;
        let host = PluginHost::new()?;
        let party = |case: ProviderCase| {
            let client = Launch::of(&case.provider, &state, site)
                .and_then(Launch::unless_closed)
                .map(|launch| host.client(launch));
            (case, client)
        };
        let parties = scope.cases(&state).into_iter().map(party).collect();
        Ok(Self { state, parties })
    }

    /// Each program that asking would start, once.
    pub fn programs(&self) -> Vec<String> {
        let asked = self
            .parties
            .iter()
            .filter(|(case, _)| !case.questions.is_empty());
        programs_of(asked.filter_map(|(_, client)| Some(&client.as_ref().ok()?.launch)))
    }

    pub fn announce(&self, context: Context<'_>) {
        announce(context, &self.programs());
    }

    /// Runs `work` for each provider that can be started, a few at a time.
    pub fn with_each<R: Send>(
        &self,
        context: Context<'_>,
        work: impl Fn(&ProviderCase, &ProviderClient) -> R + Sync,
    ) -> Result<Vec<Option<R>>> {
        prepare_for_plugins(context);
        let results = parallel::jobs(PROVIDERS_AT_ONCE, &self.parties, |(case, client)| {
            let client = client.as_ref().ok()?;
            let result = work(case, client);
            context.console.keep_secret(client.take_secrets());
            if self.parties.len() > PROVIDERS_AT_ONCE {
                client.stop();
            }
            Some(result)
        });
        check_interrupted().map(|()| results)
    }

    pub fn hold(&self, context: Context<'_>) -> Result<Answers> {
        let total = self
            .parties
            .iter()
            .filter(|(_, client)| client.is_ok())
            .map(|(case, _)| case.questions.len())
            .sum();
        let count_one = context.console.start_count("Asking the providers", total);
        let answered = self.with_each(context, |case, client| {
            let answers = parallel::jobs(CALLS_AT_ONCE, &case.questions, |question| {
                let answer = consult(client, question);
                count_one();
                answer
            });
            let mut consulted: Vec<Consultation> = answers.into_iter().flatten().collect();
            // If the provider falls silent here, its absences stay unconfirmed.
            let _ = confirm_absences(client, case, &mut consulted);
            consulted
        })?;
        let secrets = secret_texts(&[&self.state]);
        let (mut all, mut findings) = (Vec::new(), Vec::new());
        for ((case, client), consulted) in self.parties.iter().zip(answered) {
            let consulted = consulted.unwrap_or_default();
            match client {
                Err(missing) => findings
                    .push(of_silence(case, &consulted, &missing.cause).hinted(&missing.hint)),
                Ok(client) => {
                    findings.extend(
                        client
                            .failure()
                            .map(|cause| of_silence(case, &consulted, cause)),
                    );
                    findings.extend(of_case(case, &consulted, &secrets));
                }
            }
            all.extend(consulted);
        }
        findings.sort_by_key(|finding| (finding.severity, !finding.extra.is_unasked_loss));
        let tally = AskTally {
            programs: self.programs(),
            resources: all.len(),
            read: all.iter().filter(|it| it.is_read()).count(),
        };
        Ok(Answers {
            consulted: all,
            findings,
            tally,
        })
    }

    /// What a preview would do with each entry that was asked about; or a sentence that says why that is not known.
    pub fn foresee(&self, context: Context<'_>) -> Result<HashMap<Urn, Result<Stance, String>>> {
        let answered = context.with_spinner("Asking the providers", || {
            self.with_each(context, |case, client| {
                parallel::jobs(CALLS_AT_ONCE, &case.questions, |question| {
                    foresee(client, &question.entry, question.declared.as_ref()?).ok()?
                })
            })
        })?;
        let mut stances = HashMap::new();
        for ((case, client), answers) in self.parties.iter().zip(answered) {
            let why = match client {
                Err(missing) => format!(
                    "Its provider was not started. {} {}",
                    missing.cause, missing.hint
                ),
                Ok(client) => client
                    .failure()
                    .map_or("The preview hides one of its inputs.".to_owned(), |cause| {
                        format!("Its provider failed. {cause}")
                    }),
            };
            let mut answers = answers.unwrap_or_default().into_iter();
            stances.extend(case.questions.iter().map(|it| {
                (
                    it.entry.urn.clone(),
                    answers.next().flatten().ok_or_else(|| why.clone()),
                )
            }));
            stances.extend(case.closed.iter().map(|it| {
                (
                    it.urn.clone(),
                    Err("It holds a secret that cannot be opened.".to_owned()),
                )
            }));
        }
        Ok(stances)
    }

    /// Lays the answers beside `symptoms`, and tries their cures and those of `others`.
    pub fn settle(
        &self,
        context: Context<'_>,
        answers: &mut Answers,
        registry: &Registry,
        symptoms: &mut [&mut Finding],
        others: &mut [Finding],
    ) -> Result<()> {
        settle(symptoms, &answers.consulted, &mut answers.findings);
        let mut informants: HashMap<Serial, &dyn Informant> = HashMap::new();
        for (case, client) in &self.parties {
            if let Ok(client) = client {
                informants.extend(
                    case.questions
                        .iter()
                        .map(|it| (it.serial, client as &dyn Informant)),
                );
            }
        }
        let consulted: HashMap<Serial, &Consultation> = answers
            .consulted
            .iter()
            .map(|it| (it.question.serial, it))
            .collect();
        let answer_for = |serial: Serial| {
            consulted
                .get(&serial)
                .copied()
                .zip(informants.get(&serial).copied())
        };
        let trials = CureTrials {
            state: &self.state,
            registry,
            answer_for: &answer_for,
        };
        context.with_spinner("Trying the cures on the providers", || {
            for finding in symptoms.iter_mut().map(|it| &mut **it).chain(others) {
                trials.sift(finding);
            }
        });
        check_interrupted()
    }
}

impl Answers {
    /// Those that have a cure which the gate lets through.
    pub fn curable(&self, state: &State) -> Vec<&Consultation> {
        let passes = |some: &[&Consultation]| {
            plan_of(state, some).is_ok_and(|plan| plan.verdict.refuse_breach().is_ok())
        };
        let mut curable: Vec<&Consultation> = self
            .consulted
            .iter()
            .filter(|it| it.cure().is_some())
            .collect();
        if !curable.is_empty() && !passes(&curable) {
            curable.retain(|it| passes(&[it]));
        }
        curable
    }

    /// Gives each finding that `reread` cures its command, and returns the one for them all.
    /// `is_of_all` says that the command needs no target to find them.
    pub fn offer_rereads(
        &mut self,
        state: &State,
        setting: Setting<'_>,
        is_of_all: bool,
    ) -> Option<Offer> {
        let curable = self.curable(state);
        let names = Names::of(state);
        let offer = |some: &[&Consultation], has_targets: bool| {
            let mut args = [&["reread".to_owned()], setting.arguments].concat();
            for urn in some
                .iter()
                .filter(|_| has_targets)
                .map(|it| &it.stored().urn)
            {
                args.extend([
                    "-t".to_owned(),
                    names.unique(urn).unwrap_or(urn.as_str()).to_owned(),
                ]);
            }
            if setting.needs_output {
                args.extend(["-o".to_owned(), "export.json".to_owned()]);
            }
            Offer {
                summary: format!(
                    "Take the outputs of {} anew from the provider",
                    count(some.len(), "resource")
                ),
                args,
                proof: some.iter().map(|it| it.proof()).min().unwrap_or_default(),
                is_planned: true,
                ..Offer::default()
            }
        };
        let for_all = (curable.len() > 1).then(|| offer(&curable, !is_of_all));
        let by_urn: HashMap<String, Offer> = curable
            .iter()
            .map(|it| (it.stored().urn.to_string(), offer(&[it], true)))
            .collect();
        for finding in &mut self.findings {
            finding.offers.extend(
                finding
                    .urn
                    .as_ref()
                    .and_then(|urn| by_urn.get(urn))
                    .cloned(),
            );
        }
        for_all
    }
}

/// The plan that writes what was read for `consulted`.
pub fn plan_of(state: &State, consulted: &[&Consultation]) -> Result<Plan> {
    plan_reread(
        state,
        &consulted
            .iter()
            .filter_map(|it| replacement(it))
            .collect::<Vec<_>>(),
    )
}

fn replacement(consultation: &Consultation) -> Option<Replacement> {
    let anew = consultation.writable()?;
    let label = anew.entry.urn.label();
    let listed = |keys: &[&str]| {
        keys.iter()
            .map(|key| format!("`{key}`"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (mut notes, mut warnings) = (Vec::new(), Vec::new());
    if anew.stance != Stance::Takes {
        warnings.push(format!(
            "The cloud's {label} is not what its stored inputs say. `up` would then {}.",
            deed(&anew.stance)
        ));
    }
    let filled = consultation.filled_from_inputs();
    if !filled.is_empty() && consultation.question.declared.is_none() {
        warnings.push(format!("No cloud holds {label}, so {} is taken from its stored input. If the input is what was edited, do not write this.", listed(&filled)));
    }
    if !consultation.is_read() && !anew.entry.has_no_cloud() {
        notes.push(format!(
            "{label} could not be read from the cloud, so its stored values are only converted."
        ));
    }
    let secrets = consultation.generated_secrets();
    if consultation.is_read() && !secrets.is_empty() {
        notes.push(format!(
            "{label} keeps its stored {}: a generated secret is never replaced.",
            listed(&secrets)
        ));
    }
    let entry = anew.entry.clone();
    Some(Replacement {
        serial: consultation.question.serial,
        id: entry.id,
        inputs: entry.inputs,
        outputs: entry.outputs,
        notes,
        warnings,
    })
}

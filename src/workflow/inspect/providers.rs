//! Asking a state's providers: starting them, putting the questions side by side, and ending them.

use std::collections::HashMap;

use super::answers::{Answers, AskTally};
use super::plugins::{CALLS_AT_ONCE, PROVIDERS_AT_ONCE, announce, programs_of, refuse_redacted};
use crate::asking::account::Account;
use crate::asking::consult::{Answer, Consultation, consult};
use crate::asking::provider::{DiffResult, Provider};
use crate::asking::question::{AskScope, ProviderCase, foresee};
use crate::asking::witnesses::account_of;
use crate::diagnose::advice::trials::CureTrials;
use crate::diagnose::answers::providers::{of_case, of_silence};
use crate::error::Result;
use crate::facts::Facts;
use crate::interrupt::{check_interrupted, expect_last_words};
use crate::parallel;
use crate::provider::client::ProviderClient;
use crate::provider::host::PluginHost;
use crate::provider::launch::{Launch, Site};
use crate::provider::location::NoLaunch;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::workflow::context::Context;

/// The providers of one state, ready to be asked. They end when it is dropped.
pub struct Providers {
    /// With its secrets opened, where only Pulumi can open them.
    pub state: State,
    pub parties: Vec<(ProviderCase, Result<ProviderClient, NoLaunch>)>,
}

impl Providers {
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
        // Nobody is told of a dynamic provider that is not asked, unless the question is about one of its resources.
        let is_wanted = |case: &ProviderCase| {
            let is_dynamic = Facts::of_type(&case.provider.type_token).manages_anything();
            !is_dynamic || site.runs_stored_code || case.questions.iter().any(|it| it.is_named)
        };
        let parties = scope
            .cases(&state)
            .into_iter()
            .filter(is_wanted)
            .map(party)
            .collect();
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
        expect_last_words();
        let results = parallel::jobs(PROVIDERS_AT_ONCE, &self.parties, |(case, client)| {
            let client = client.as_ref().ok()?;
            let result = work(case, client);
            context.note_read_secrets(client.take_secrets(), &self.state);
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
            let answers: Vec<Answer> = answers.into_iter().flatten().collect();
            let is_needed = answers.iter().any(Answer::needs_account);
            let witnesses = if is_needed { &case.witnesses[..] } else { &[] };
            let sightings = answers.iter().map(|it| it.sighting).collect();
            let account = account_of(client, sightings, witnesses).unwrap_or(Account::Unseen);
            let consulted = answers.into_iter().map(|it| it.within(account));
            (account, consulted.collect::<Vec<Consultation>>())
        })?;
        let secrets = secret_texts(&[&self.state]);
        let (mut all, mut verdicts, mut suspect) = (Vec::new(), Vec::new(), Vec::new());
        for ((case, client), consulted) in self.parties.iter().zip(answered) {
            let (account, consulted) = consulted.unwrap_or((Account::Unseen, Vec::new()));
            match client {
                Err(missing) => verdicts
                    .push(of_silence(case, consulted.len(), &missing.cause).hinted(&missing.hint)),
                Ok(client) => {
                    verdicts.extend(
                        client
                            .failure()
                            .map(|cause| of_silence(case, consulted.len(), cause)),
                    );
                    verdicts.extend(of_case(case, account, &consulted, &secrets));
                }
            }
            all.extend(consulted);
            suspect.extend(account.is_suspect().then(|| case.provider.urn.clone()));
        }
        verdicts.sort_by_key(|verdict| (verdict.severity, verdict.danger));
        let tally = AskTally {
            programs: self.programs(),
            resources: all.len(),
            read: all.iter().filter(|it| it.is_read()).count(),
        };
        Ok(Answers {
            consulted: all,
            verdicts,
            tally,
            suspect,
        })
    }

    /// Puts a further question about each entry of `answers` to its provider.
    pub fn follow_up<R: Send>(
        &self,
        context: Context<'_>,
        answers: &Answers,
        question: impl Fn(&dyn Provider, &Consultation) -> Option<R> + Sync,
    ) -> Result<HashMap<Serial, R>> {
        let consulted = answers.by_serial();
        let answered = context.with_spinner("Asking the providers", || {
            self.with_each(context, |case, client| {
                parallel::jobs(CALLS_AT_ONCE, &case.questions, |it| {
                    Some((it.serial, question(client, consulted.get(&it.serial)?)?))
                })
            })
        })?;
        Ok(answered.into_iter().flatten().flatten().flatten().collect())
    }

    /// What a preview would do with each entry that was asked about; or a sentence that says why that is not known.
    pub fn foresee(
        &self,
        context: Context<'_>,
    ) -> Result<HashMap<Urn, Result<DiffResult, String>>> {
        let answered = context.with_spinner("Asking the providers", || {
            self.with_each(context, |case, client| {
                parallel::jobs(CALLS_AT_ONCE, &case.questions, |question| {
                    foresee(client, &question.entry, question.declared.as_ref()?).ok()?
                })
            })
        })?;
        let mut diffs = HashMap::new();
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
            diffs.extend(case.questions.iter().map(|it| {
                (
                    it.entry.urn.clone(),
                    answers.next().flatten().ok_or_else(|| why.clone()),
                )
            }));
            diffs.extend(case.closed.iter().map(|it| {
                (
                    it.urn.clone(),
                    Err("It holds a secret that cannot be opened.".to_owned()),
                )
            }));
        }
        Ok(diffs)
    }

    /// For trying other cures on the providers that gave `answers`.
    pub fn trials<'a>(&'a self, answers: &'a Answers, registry: &'a Registry) -> CureTrials<'a> {
        let mut plugins: HashMap<Serial, &dyn Provider> = HashMap::new();
        for (case, client) in &self.parties {
            if let Ok(client) = client {
                plugins.extend(
                    case.questions
                        .iter()
                        .map(|it| (it.serial, client as &dyn Provider)),
                );
            }
        }
        let answered = answers.consulted.iter().filter_map(|it| {
            let serial = it.question.serial;
            Some((serial, (it, *plugins.get(&serial)?)))
        });
        CureTrials {
            state: &self.state,
            registry,
            answers: answered.collect(),
        }
    }
}

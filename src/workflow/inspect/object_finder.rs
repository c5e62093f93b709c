//! The providers that look for objects to adopt. Each is started once, for all levels.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::plugins::{CALLS_AT_ONCE, PROVIDERS_AT_ONCE, announce, programs_of};
use crate::adoption::finding::search::{on_the_users_word, search};
use crate::adoption::query::{ObjectQuery, SearchEnd};
use crate::adoption::result::AdoptionResult;
use crate::asking::account::Account;
use crate::asking::question::witnesses;
use crate::asking::witnesses::account_of;
use crate::error::Result;
use crate::grouping::grouped;
use crate::interrupt::{check_interrupted, expect_last_words};
use crate::parallel;
use crate::provider::client::ProviderClient;
use crate::provider::host::PluginHost;
use crate::provider::launch::{Launch, Site};
use crate::provider::location::NoLaunch;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::ProviderRef;
use crate::workflow::context::Context;

pub struct ObjectFinder<'a> {
    context: Context<'a>,
    host: PluginHost,
    site: Site,
    clients: HashMap<ProviderRef, Result<ProviderClient, NoLaunch>>,
    /// The state before any adoption, whose objects alone can vouch for an account.
    original: State,
    accounts: HashMap<ProviderRef, OnceLock<Account>>,
    announced: HashSet<String>,
}

impl<'a> ObjectFinder<'a> {
    /// Starts nothing yet.
    pub fn new(context: Context<'a>, site: Site, original: State) -> Result<Self> {
        Ok(Self {
            context,
            host: PluginHost::new()?,
            site,
            clients: HashMap::new(),
            original,
            accounts: HashMap::new(),
            announced: HashSet::new(),
        })
    }

    /// `state` has the providers of `queries`. The answers are in their order.
    pub fn ask<'q>(
        &mut self,
        state: &State,
        queries: &'q [ObjectQuery],
    ) -> Result<Vec<(&'q ObjectQuery, SearchEnd, Account)>> {
        self.enlist(state, queries);
        let count_one = self
            .context
            .console
            .start_count("Looking in the cloud", queries.len());
        let numbered: Vec<(usize, &ObjectQuery)> = queries.iter().enumerate().collect();
        let by_provider = grouped(numbered, |(_, query)| query.provider.serial);
        let (clients, context) = (&self.clients, self.context);
        let (accounts, original) = (&self.accounts, &self.original);
        let answered = parallel::jobs(PROVIDERS_AT_ONCE, &by_provider, |own| {
            let provider = &own[0].1.provider;
            let client = match &clients[&reference_to(provider)] {
                Ok(client) => client,
                Err(missing) => {
                    let why = format!(
                        "Its provider was not started. {} {}",
                        missing.cause, missing.hint
                    );
                    let unasked = |query: &ObjectQuery| {
                        on_the_users_word(query).unwrap_or_else(|| {
                            AdoptionResult::cannot_tell(&query.wanted, &why).into()
                        })
                    };
                    return own
                        .iter()
                        .map(|(at, query)| (*at, unasked(query), Account::Unseen))
                        .collect::<Vec<_>>();
                }
            };
            let account = *accounts[&reference_to(provider)].get_or_init(|| {
                account_of(client, Vec::new(), &witnesses(original, provider))
                    .unwrap_or(Account::Unseen)
            });
            let answers = parallel::jobs(CALLS_AT_ONCE, own, |(at, query)| {
                let end = search(client, query).unwrap_or_else(|_| {
                    let why = format!(
                        "Its provider failed. {}",
                        client.failure().unwrap_or_default()
                    );
                    AdoptionResult::cannot_tell(&query.wanted, why).into()
                });
                count_one();
                (*at, end, account)
            });
            context.note_read_secrets(client.take_secrets(), state);
            if clients.len() > PROVIDERS_AT_ONCE {
                client.stop();
            }
            answers
        });
        check_interrupted()?;
        let mut answers: Vec<_> = answered.into_iter().flatten().collect();
        answers.sort_by_key(|(at, ..)| *at);
        Ok(answers
            .into_iter()
            .map(|(at, end, account)| (&queries[at], end, account))
            .collect())
    }

    fn enlist(&mut self, state: &State, queries: &[ObjectQuery]) {
        let mut programs = Vec::new();
        for provider in queries.iter().map(|query| &query.provider) {
            self.accounts.entry(reference_to(provider)).or_default();
            let client = self
                .clients
                .entry(reference_to(provider))
                .or_insert_with(|| {
                    Launch::of(provider, state, &self.site)
                        .and_then(Launch::unless_closed)
                        .map(|launch| self.host.client(launch))
                });
            programs.extend(programs_of(client.iter().map(|client| &client.launch)));
        }
        programs.retain(|program| self.announced.insert(program.clone()));
        announce(self.context, &programs);
        expect_last_words();
    }
}

/// A provider that arrives anew in a later pass has another serial, and the same reference.
fn reference_to(provider: &Resource) -> ProviderRef {
    ProviderRef {
        urn: provider.urn.clone(),
        id: provider.id.clone(),
    }
}

//! `check --upgrade`: starting another version of a provider beside the state's, and asking it about everything.
//! `report` has what comes of that.

pub(crate) mod report;

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use self::report::{ForecastReport, Foreseen};
use super::answers::plan_of;
use super::load::Loaded;
use super::plugins::{CALLS_AT_ONCE, announce, programs_of, refuse_redacted, site};
use crate::asking::account::Account;
use crate::asking::consult::Consultation;
use crate::asking::provider::{Provider, ResourceEntry};
use crate::asking::question::witnesses;
use crate::asking::question::{AskScope, ProviderCase, ProviderQuestion, entry_of};
use crate::asking::witnesses::account_of;
use crate::diagnose::answers::providers::{of_closed, of_silence};
use crate::diagnose::forecast::forecaster::{Asked, Forecaster, RecipeEdits};
use crate::diagnose::forecast::knock_on::Replaced;
use crate::diagnose::forecast::prediction::{Obstacle, ObstacleOrigin, Prediction};
use crate::diagnose::forecast::rehearsal::{Impact, Proposal};
use crate::error::{Error, Result};
use crate::interrupt::{check_interrupted, expect_last_words};
use crate::json::Json;
use crate::parallel;
use crate::provider::choice::PluginChoice;
use crate::provider::client::ProviderClient;
use crate::provider::host::PluginHost;
use crate::provider::launch::{Launch, Site, without_internals};
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::provided_package;
use crate::workflow::context::Context;

pub struct ForecastRequest<'a> {
    pub choice: &'a PluginChoice,
    pub registry: &'a Registry,
    pub project_folders: &'a [&'a Path],
}

/// One provider of the state, in both versions.
struct BothVersions {
    case: ProviderCase,
    new: Launch,
    old: Option<Launch>,
}

struct Hearing<'a> {
    state: &'a State,
    by_serial: HashMap<Serial, &'a Resource>,
    host: PluginHost,
    recipes: RecipeEdits<'a>,
    context: Context<'a>,
}

impl ForecastRequest<'_> {
    /// `None` if the stack has no resource of the package.
    pub fn run(&self, context: Context<'_>, loaded: &Loaded) -> Result<Option<ForecastReport>> {
        refuse_redacted(&loaded.state)?;
        let is_of_package =
            |it: &Resource| provided_package(&it.type_token) == Some(&self.choice.package);
        if !loaded.state.resources.iter().any(is_of_package) {
            return Ok(None);
        }
        let state = loaded.opened(context)?;
        let scope = AskScope {
            takes_all: true,
            ..AskScope::default()
        };
        let today = site(context, loaded, self.project_folders);
        let cases = scope.cases(&state).into_iter();
        let providers: Vec<BothVersions> = cases
            .filter(|case| is_of_package(&case.provider))
            .map(|case| self.versions(case, &state, &today))
            .collect::<Result<_>>()?;
        if providers.is_empty() {
            return Ok(None);
        }
        let launches = providers
            .iter()
            .flat_map(|it| [&it.new].into_iter().chain(&it.old));
        let mut foreseen = Foreseen {
            programs: programs_of(launches),
            ..Foreseen::default()
        };
        announce(context, &foreseen.programs);
        expect_last_words();
        let hearing = Hearing {
            state: &state,
            by_serial: state.resources.iter().map(|it| (it.serial, it)).collect(),
            host: PluginHost::new()?,
            recipes: RecipeEdits::new(&state, &self.registry.recipes),
            context,
        };
        let mut replaced = Replaced::default();
        for versions in &providers {
            context.with_spinner(&format!("Asking {}", self.choice), || {
                hearing.hear(versions, &mut replaced, &mut foreseen);
            });
            check_interrupted()?;
        }
        let report = ForecastReport::of(foreseen, &state, loaded, self.choice, self.registry);
        Ok(Some(report))
    }

    fn versions(&self, case: ProviderCase, state: &State, today: &Site) -> Result<BothVersions> {
        let chosen = Site {
            choice: Some(self.choice.clone()),
            ..today.clone()
        };
        let launch = |site| Launch::of(&case.provider, state, site).and_then(Launch::unless_closed);
        let new = launch(&chosen).map_err(|missing| {
            let provider = case.provider.urn.name();
            Error::failed(format!("cannot start {} as `{provider}`", self.choice))
                .with_details([missing.cause])
                .hint(missing.hint)
        })?;
        let old = launch(today).ok();
        Ok(BothVersions { case, new, old })
    }
}

impl Hearing<'_> {
    fn hear(&self, versions: &BothVersions, replaced: &mut Replaced, foreseen: &mut Foreseen) {
        let case = &versions.case;
        foreseen.unasked.extend(of_closed(case));
        let own = match self.of_settings(versions) {
            Ok(own) => own,
            Err(cause) => return foreseen.unasked.push(of_silence(case, 0, &cause)),
        };
        // With other settings it may reach another account, whose objects must not be taken for these.
        let may_read = own.obstacles.is_empty();
        let is_replaced = matches!(own.effect, Impact::Replace(_));
        let settings = match own.last_effect {
            _ if may_read => versions.new.settings.clone(),
            Impact::InputsRejected(_) => {
                let cause = "With settings that it refuses, the provider cannot be started.";
                foreseen.unasked.push(of_silence(case, 0, cause));
                return foreseen.predictions.push(own);
            }
            _ => Some(own.last.sent.clone()),
        };
        foreseen.predictions.push(own);

        let new = self.host.client(versions.new.with_settings(settings));
        let old = versions.old.clone().map(|old| self.host.client(old));
        let known = OnceLock::new();
        let account = || {
            let look = || account_of(&new, Vec::new(), &witnesses(self.state, &case.provider));
            *known.get_or_init(|| look().unwrap_or(Account::Unseen))
        };
        let answers = parallel::jobs(CALLS_AT_ONCE, &case.questions, |question| {
            self.of_resource(&new, old.as_ref(), question, may_read, &account)
        });
        let mut answered = 0;
        for (mut prediction, stored) in answers.into_iter().flatten() {
            if is_replaced && !prediction.effect.is_obstacle() {
                prediction.effect = Impact::Replace(Vec::new());
                let origin = ObstacleOrigin::Following(case.provider.urn.clone());
                prediction
                    .obstacles
                    .push(Obstacle::without_way(prediction.effect.clone(), origin));
            }
            if replaced.follow(&new, &stored, &mut prediction).is_ok() {
                foreseen.predictions.push(prediction);
                answered += 1;
            }
        }
        self.context
            .note_read_secrets(new.take_secrets(), self.state);
        if answered < case.questions.len() {
            let cause = new.failure().unwrap_or_default();
            foreseen.unasked.push(of_silence(case, answered, cause));
        }
    }

    /// The provider's own entry; or a sentence that says why it could not be asked.
    fn of_settings(&self, versions: &BothVersions) -> std::result::Result<Prediction, String> {
        let resource = &versions.case.provider;
        let stored = entry_of(self.state, resource)
            .ok_or("Its entry holds a secret that cannot be opened.")?;
        let entry = ResourceEntry {
            inputs: without_internals(&stored.inputs),
            outputs: without_internals(&stored.outputs),
            ..stored
        };
        let sent = versions.new.settings.clone().unwrap_or_default();
        let proposal = Proposal::of(entry, &Json::default()).sending(sent);
        let unconfigured = |launch: &Launch| self.host.client(launch.with_settings(None));
        let (new, old) = (
            unconfigured(&versions.new),
            versions.old.as_ref().map(unconfigured),
        );
        let asked = Asked {
            resource,
            question: None,
        };
        self.prediction(&new, old.as_ref(), asked, proposal, &|| Account::Unseen)
            .ok_or_else(|| new.failure().unwrap_or_default().to_owned())
    }

    /// The prediction, with the whole resource.
    fn of_resource(
        &self,
        new: &ProviderClient,
        old: Option<&ProviderClient>,
        question: &ProviderQuestion,
        may_read: bool,
        account: &(dyn Fn() -> Account + Sync),
    ) -> Option<(Prediction, Json)> {
        let resource = self.by_serial.get(&question.serial)?;
        let stored = resource.open(&self.state.keys).ok()?;
        let asked = Asked {
            resource,
            question: may_read.then_some(question),
        };
        let proposal = Proposal::of(question.entry.clone(), &stored);
        Some((self.prediction(new, old, asked, proposal, account)?, stored))
    }

    fn prediction(
        &self,
        new: &ProviderClient,
        old: Option<&ProviderClient>,
        asked: Asked<'_>,
        proposal: Proposal,
        account: &(dyn Fn() -> Account + Sync),
    ) -> Option<Prediction> {
        let state = self.state;
        // Only another id can give an object a second owner.
        let may_reread = |it: &Consultation| {
            it.cure()
                .is_some_and(|cure| cure.entry.id == it.stored().id)
                || plan_of(state, &[it]).is_ok_and(|plan| plan.verdict.refuse_breach().is_ok())
        };
        let forecaster = Forecaster {
            new,
            old: old.map(|old| old as &dyn Provider),
            recipes: &self.recipes,
            account,
            may_reread: &may_reread,
        };
        forecaster.prediction(asked, proposal).ok()
    }
}

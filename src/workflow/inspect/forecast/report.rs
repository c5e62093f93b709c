//! What `check --upgrade` has to say about one stack.

use serde::Serialize;

use crate::check::cure::Proof;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::command::ShellCommand;
use crate::diagnose::advice::Advisor;
use crate::diagnose::forecast::prediction::Prediction;
use crate::diagnose::forecast::rehearsal::Impact;
use crate::diagnose::forecast::steps::{UpgradeStep, steps};
use crate::diagnose::forecast::verdicts::CauseWriter;
use crate::provider::choice::PluginChoice;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::secret_texts::secret_texts;
use crate::state::select::Names;
use crate::state::urn::Urn;
use crate::workflow::inspect::answers::reread_offer;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::setting;

/// What the other version answered, and the findings about what it did not.
#[derive(Default)]
pub struct Foreseen {
    pub predictions: Vec<Prediction>,
    pub unasked: Vec<Verdict>,
    pub programs: Vec<String>,
}

#[derive(Serialize)]
pub struct ForecastReport {
    pub package: String,
    pub to: String,
    /// Everything was asked about, and nothing stands in the way.
    pub ready: bool,
    pub programs: Vec<String>,
    /// Every resource for which it answered.
    pub resources: Vec<ResourceForecast>,
    pub steps: Vec<UpgradeStep>,
    #[serde(skip)]
    pub causes: Vec<Finding>,
    #[serde(skip)]
    pub unasked: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ResourceForecast {
    pub urn: Urn,
    /// With nothing changed but the version.
    pub op: ForeseenOp,
    pub keys: Vec<String>,
    /// After the steps.
    pub op_after_steps: ForeseenOp,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ForeseenOp {
    Same,
    Update,
    Replace,
    Fail,
}

impl ForeseenOp {
    fn of(effect: &Impact) -> Self {
        match effect {
            Impact::Same => Self::Same,
            Impact::Update(_) => Self::Update,
            Impact::Replace(_) => Self::Replace,
            Impact::Unreadable(_) | Impact::InputsRejected(_) | Impact::TypeUnknown => Self::Fail,
        }
    }
}

impl ForecastReport {
    /// `state` is that of `loaded`, with its secrets opened.
    pub fn of(
        foreseen: Foreseen,
        state: &State,
        loaded: &Loaded,
        choice: &PluginChoice,
        registry: &Registry,
    ) -> Self {
        let arguments = loaded.source.arguments();
        let setting = setting(&loaded.source, &loaded.state, &arguments);
        let (names, secrets) = (Names::of(state), secret_texts(&[state]));
        let reread = |urns: &[&Urn], proof: Proof| {
            let mut offer = reread_offer(setting, &names, urns, urns.len(), proof);
            offer
                .args
                .extend(["--upgrade".to_owned(), choice.to_string()]);
            offer
        };
        let writer = CauseWriter {
            secrets: &secrets,
            reread: &reread,
        };
        let causes = writer.causes(&foreseen.predictions);
        let verdicts: Vec<&Verdict> = causes.iter().map(|it| &it.verdict).collect();
        let findings = Advisor::of(setting, registry).advise(&verdicts).findings;
        let advised = Vec::from_iter(causes.iter().zip(&findings));
        let mut wording = setting.wording();
        wording.looked_at.providers = true;
        let live = if setting.is_live { &arguments[..] } else { &[] };
        let gate = ShellCommand::stackmend("check")
            .args(live)
            .args(["--run-preview", "--gate"]);
        let resources = foreseen
            .predictions
            .iter()
            .filter(|it| !it.stored.urn.is_provider());
        Self {
            package: choice.package.clone(),
            to: choice.release.to_string(),
            ready: foreseen.unasked.is_empty()
                && findings.iter().all(|it| it.severity != Severity::Error),
            programs: foreseen.programs,
            resources: resources.map(ResourceForecast::of).collect(),
            steps: steps(&advised, &choice.to_string(), &gate),
            causes: findings,
            unasked: foreseen
                .unasked
                .iter()
                .map(|it| Finding::untried(it, &wording))
                .collect(),
        }
    }

    pub fn count(&self, op: ForeseenOp) -> usize {
        self.resources.iter().filter(|it| it.op == op).count()
    }
}

impl ResourceForecast {
    fn of(prediction: &Prediction) -> Self {
        Self {
            urn: prediction.stored.urn.clone(),
            op: ForeseenOp::of(&prediction.effect),
            keys: prediction.effect.keys(),
            op_after_steps: ForeseenOp::of(&prediction.last_effect),
        }
    }
}

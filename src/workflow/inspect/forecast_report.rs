//! What `check --upgrade` has to say about one stack.

use serde::Serialize;

use super::answers::reread_offer;
use super::load::Loaded;
use super::source::setting;
use crate::check::cure::Proof;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::command::ShellCommand;
use crate::diagnose::advice::Advisor;
use crate::diagnose::forecast::findings::CauseWriter;
use crate::diagnose::forecast::prospect::Prospect;
use crate::diagnose::forecast::rehearsal::Impact;
use crate::diagnose::forecast::steps::{UpgradeStep, steps};
use crate::provider::choice::PluginChoice;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::secret_texts::secret_texts;
use crate::state::select::Names;
use crate::state::urn::Urn;

/// What the other version answered, and the findings about what it did not.
#[derive(Default)]
pub struct Foreseen {
    pub prospects: Vec<Prospect>,
    pub unasked: Vec<Finding>,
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
        let mut causes = writer.causes(&foreseen.prospects);
        let mut findings: Vec<Finding> = causes.iter().map(|it| it.finding.clone()).collect();
        let advisor = Advisor {
            setting: Some(setting),
            registry,
        };
        advisor.advise(&mut findings);
        for (cause, advised) in causes.iter_mut().zip(&findings) {
            cause.finding.clone_from(advised);
        }
        let live = if setting.is_live { &arguments[..] } else { &[] };
        let gate = ShellCommand::stackmend("check")
            .args(live)
            .args(["--run-preview", "--gate"]);
        let resources = foreseen
            .prospects
            .iter()
            .filter(|it| !it.stored.urn.is_provider());
        Self {
            package: choice.package.clone(),
            to: choice.release.to_string(),
            ready: foreseen.unasked.is_empty()
                && findings.iter().all(|it| it.severity != Severity::Error),
            programs: foreseen.programs,
            resources: resources.map(ResourceForecast::of).collect(),
            steps: steps(&causes, &choice.to_string(), &gate),
            causes: findings,
            unasked: foreseen.unasked,
        }
    }

    pub fn count(&self, op: ForeseenOp) -> usize {
        self.resources.iter().filter(|it| it.op == op).count()
    }
}

impl ResourceForecast {
    fn of(prospect: &Prospect) -> Self {
        Self {
            urn: prospect.stored.urn.clone(),
            op: ForeseenOp::of(&prospect.effect),
            keys: prospect.effect.keys(),
            op_after_steps: ForeseenOp::of(&prospect.last_effect),
        }
    }
}

//! The providers whose version changes in a preview.

use std::collections::HashMap;

use semver::Version;

use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::runs::preview::Preview;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::urn::{ProviderRef, Urn, parse_version, version_in_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upgrade {
    /// Such as "from 1.2.0 to 2.0.0".
    pub change: String,
    /// A new major version; or new parameters, which hide the version.
    pub may_break: bool,
}

pub struct Upgrades(HashMap<Urn, Upgrade>);

impl Upgrade {
    fn between(old: &Version, new: &Version) -> Option<Self> {
        let may_break = old.major != new.major || (old.major == 0 && old.minor != new.minor);
        (old != new).then(|| Self {
            change: format!("from {old} to {new}"),
            may_break,
        })
    }

    /// What the step of a provider itself says.
    pub fn of_provider(step: &PreviewStep) -> Option<Self> {
        let both = |path: &[&str]| {
            [&step.old, &step.new]
                .map(|tree| tree.at(&PropertyPath::of(path)).and_then(Json::as_str))
        };
        match both(&["inputs", "__internal", "parameterization"]) {
            [Some(old), Some(new)] if old != new => {
                return Some(Self {
                    change: "to other parameters".to_owned(),
                    may_break: true,
                });
            }
            // The version of such a provider may be its plugin's on one side, and its package's on the other.
            [Some(_), Some(_)] => return None,
            _ => {}
        }
        let [old, new] = both(&["inputs", "version"]).map(|text| parse_version(text?));
        Self::between(&old?, &new?)
    }
}

impl Upgrades {
    pub fn of(preview: &Preview) -> Self {
        // A provider whose parameters alone change is the `same` to Pulumi.
        let providers = preview.steps.iter().filter(|step| {
            step.urn.is_provider()
                && matches!(step.op, StepOp::Update | StepOp::Replace | StepOp::Same)
        });
        Self(
            providers
                .filter_map(|step| Some((step.urn.clone(), Upgrade::of_provider(step)?)))
                .collect(),
        )
    }

    /// The upgrade of the provider that manages the step's resource.
    pub fn behind(&self, step: &PreviewStep) -> Option<Upgrade> {
        let [old, new] =
            [&step.old, &step.new].map(|tree| ProviderRef::parse(tree.text("provider")).urn);
        self.0.get(&new).cloned().or_else(|| {
            Upgrade::between(&version_in_name(old.name())?, &version_in_name(new.name())?)
        })
    }
}

//! The ways to fix a finding, and the commands that are offered for them.

use std::path::Path;

use serde::{Serialize, Serializer};

use crate::check::remedy::Operation;
use crate::check::remedy::Remedy;
use crate::command::{ShellCommand, path_argument};
use crate::json::path::PropertyPath;
use crate::state::urn::Urn;

/// One way to fix a finding: a recipe or a step, and what to run it on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cure {
    /// Tells it from a finding's other cures.
    pub label: String,
    pub remedy: Remedy,
    /// URNs; none for the whole state.
    pub targets: Vec<Urn>,
    pub params: Vec<(String, String)>,
    /// It is a decision about one resource, which says nothing of the next.
    pub is_single: bool,
    /// It is right only on a condition that its label states, and that the user must look at.
    pub is_last_resort: bool,
    /// How far it is known to work before it is planned.
    pub proof: Proof,
}

impl Cure {
    pub fn recipe(name: &str) -> Self {
        Self {
            remedy: Remedy::Recipe(name.to_owned()),
            ..Self::default()
        }
    }

    pub fn steps(steps: Vec<Operation>) -> Self {
        Self {
            remedy: Remedy::Steps(steps),
            ..Self::default()
        }
    }

    pub fn on(mut self, urn: &Urn) -> Self {
        self.targets.push(urn.clone());
        self
    }

    pub fn with(mut self, param: &str, value: &str) -> Self {
        self.params.push((param.to_owned(), value.to_owned()));
        self
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..self
        }
    }
}

/// A command that fixes a finding, or several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub struct Offer {
    pub summary: String,
    /// What follows `stackmend`.
    pub args: Vec<String>,
    pub needs: Vec<Need>,
    pub proof: Proof,
    /// The resources outside its finding that it changes too.
    pub side_effects: Vec<Urn>,
    /// It was planned against the state. Without a state, it is only a pattern for people.
    #[serde(skip)]
    pub is_planned: bool,
    /// It needs a word of explanation beside its finding.
    #[serde(skip)]
    pub shows_summary: bool,
    /// What it brings back, if it is a `restore`.
    #[serde(skip)]
    pub restoring: Option<Restoring>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restoring {
    /// What `--from` takes.
    pub from: String,
    /// None for all that is lost.
    pub targets: Vec<String>,
    pub path: Option<PropertyPath>,
}

/// How far a cure is known to work, the least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    #[default]
    Planned,
    Checked,
    Provider,
    Cloud,
}

impl Proof {
    pub fn name(self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Checked => "checked",
            Self::Provider => "provider",
            Self::Cloud => "cloud",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Planned => "It makes its edit on this state; no provider has seen the result.",
            Self::Checked => "On a copy of this state, it ended the finding.",
            Self::Provider => "The provider takes the result, with no diff.",
            Self::Cloud => "The values are the cloud's, and the provider takes the result.",
        }
    }
}

/// A parameter that only the user can give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Need {
    pub name: String,
    #[serde(skip)]
    pub is_secret: bool,
    /// What to give, if its recipe says.
    #[serde(skip)]
    pub description: String,
}

impl Need {
    /// The flag that gives it, with a word in capitals for the value.
    pub fn arguments(&self) -> [String; 2] {
        let name = &self.name;
        if self.is_secret {
            ["--set-file".to_owned(), format!("{name}=PATH")]
        } else {
            [
                "--set".to_owned(),
                format!("{name}={}", name.to_uppercase()),
            ]
        }
    }
}

impl Offer {
    /// The command, with a place for each value that is needed.
    pub fn command(&self) -> ShellCommand {
        let needs = self.needs.iter().flat_map(Need::arguments);
        ShellCommand::new("stackmend").args(&self.args).args(needs)
    }

    /// The same with this `-o` in place of its own, if there is an output.
    pub fn writing_to(mut self, output: Option<&Path>) -> Self {
        if let Some(path) = output {
            if self
                .args
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|flag| flag == "-o")
            {
                self.args.truncate(self.args.len() - 2);
            }
            self.args.extend(["-o".to_owned(), path_argument(path)]);
        }
        self
    }

    pub fn dry_run(&self) -> ShellCommand {
        self.command().arg("--dry-run")
    }

    pub fn serialize_planned<S: Serializer>(
        offers: &[Self],
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(offers.iter().filter(|offer| offer.is_planned))
    }
}

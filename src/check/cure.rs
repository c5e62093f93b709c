//! One way to mend a finding.

use crate::command::ShellCommand;
use crate::state::urn::Urn;

/// One way to mend a finding: a recipe or a step, and what to run it on.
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
    /// The command that runs it, once it is known which state that is for.
    pub command: Option<ShellCommand>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    Recipe(String),
    /// Steps as inline YAML, to run in order.
    Steps(Vec<String>),
}

impl Default for Remedy {
    fn default() -> Self {
        Self::Steps(Vec::new())
    }
}

impl Cure {
    pub fn recipe(name: &str) -> Self {
        Self {
            remedy: Remedy::Recipe(name.to_owned()),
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

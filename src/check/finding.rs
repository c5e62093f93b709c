//! A finding, the repairs that go with it, and the list that makes one finding of one cause.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::value::RawValue;

use super::codes::Code;
use crate::state::resource::{Resource, Serial};
use crate::words::count;

/// How much a [`Finding`] matters, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Import rejects it, or it loses data.
    Error,
    /// Import takes it, but it is wrong.
    Warning,
    /// A recipe applies, or advice.
    Note,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// One thing that is wrong with a state, or worth knowing about it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name, such as `missing-parent`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The resource, or the first of several with the same cause.
    pub urn: Option<String>,
    /// The place in the resource, or in the file if there is no URN.
    pub path: Option<String>,
    /// What is wrong, and what follows from it.
    pub message: String,
    /// What to do.
    pub hint: String,
    /// The recipe that mends it.
    pub recipe: Option<String>,
    #[serde(flatten)]
    pub(crate) extra: Extra,
    #[serde(skip)]
    pub(crate) cures: Vec<Cure>,
    #[serde(skip)]
    pub(crate) instances: Vec<Instance>,
}

/// What only some findings carry.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Extra {
    /// The preview step's operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<String>,
    /// The lasting fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The `ignoreChanges` option, ready to paste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_changes: Option<String>,
    /// Of two previews, the one that has it: `old` or `new`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<&'static str>,
}

/// One way to mend a finding: a recipe or a step, and what to run it on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cure {
    /// Tells it from a finding's other cures.
    pub label: String,
    pub remedy: Remedy,
    /// URNs; none for the whole state.
    pub targets: Vec<String>,
    pub params: Vec<(String, String)>,
    /// It is a decision about one resource, which says nothing of the next.
    pub is_single: bool,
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

    pub fn on(mut self, urn: &impl ToString) -> Self {
        self.targets.push(urn.to_string());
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

/// One occurrence of a fault, known by what no edit changes, to tell old faults from new ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub family: &'static str,
    pub serial: Option<Serial>,
    pub detail: String,
}

impl Finding {
    /// `fact` says what was found; the code adds the consequence.
    pub(crate) fn new(code: &Code, fact: &str) -> Self {
        Self {
            code: code.name,
            severity: code.severity,
            urn: None,
            path: None,
            message: format!("{fact} {}", code.consequence).trim().to_owned(),
            hint: code.hint.to_owned(),
            recipe: code.recipe.map(str::to_owned),
            extra: Extra::default(),
            cures: code.recipe.map(Cure::recipe).into_iter().collect(),
            instances: vec![Instance {
                family: code.name,
                serial: None,
                detail: String::new(),
            }],
        }
    }

    /// Places the finding at `path` of the file.
    pub(crate) fn at(mut self, path: &impl ToString) -> Self {
        let path = path.to_string();
        self.instances
            .iter_mut()
            .for_each(|instance| instance.detail.clone_from(&path));
        Self {
            path: Some(path).filter(|path| !path.is_empty()),
            ..self
        }
    }

    /// Places the finding at `path` of a resource.
    pub(crate) fn on(self, resource: &Resource, path: &(impl ToString + ?Sized)) -> Self {
        let mut finding = self.at(&path.to_string());
        finding
            .instances
            .iter_mut()
            .for_each(|instance| instance.serial = Some(resource.serial));
        if resource.urn.as_str().is_empty() {
            let inner = finding
                .path
                .map(|path| format!(".{path}"))
                .unwrap_or_default();
            finding.path = Some(format!(
                "deployment.resources[{}]{inner}",
                resource.serial.0
            ));
        } else {
            finding.urn = Some(resource.urn.to_string());
        }
        finding
    }

    pub(crate) fn cured_by(mut self, cures: impl IntoIterator<Item = Cure>) -> Self {
        self.cures = cures.into_iter().collect();
        self.recipe = match self.cures.first().map(|cure| &cure.remedy) {
            Some(Remedy::Recipe(name)) => Some(name.clone()),
            _ => None,
        };
        self
    }
}

/// Findings in the order found, those with one cause merged.
#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    causes: HashMap<(&'static str, String), usize>,
}

impl Findings {
    pub fn push(&mut self, finding: Finding) {
        self.list.push(finding);
    }

    /// Adds a finding, or counts it with an earlier one of the same code and `cause`.
    pub fn merge(&mut self, cause: &str, finding: Finding) {
        let next = self.list.len();
        let at = *self
            .causes
            .entry((finding.code, cause.to_owned()))
            .or_insert(next);
        let Some(first) = self.list.get_mut(at) else {
            return self.push(finding);
        };
        first.instances.extend(finding.instances);
        for (cure, more) in first.cures.iter_mut().zip(finding.cures) {
            cure.targets.extend(more.targets);
        }
    }

    pub fn finish(mut self) -> Vec<Finding> {
        for at in self.causes.into_values() {
            let finding = &mut self.list[at];
            if finding.instances.len() > 1 {
                finding.message += &format!(
                    " It is the same in {}.",
                    count(finding.instances.len() - 1, "more place")
                );
            }
        }
        self.list
    }
}

//! A finding, and the list that makes one finding of one cause.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::value::RawValue;

use super::codes::Code;
use super::cure::Cure;
use super::severity::Severity;
use crate::check::cure::Offer;
use crate::check::inquiry::Inquiry;
use crate::check::remedy::Remedy;
use crate::command::ShellCommand;
use crate::secrets::texts::SecretTexts;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::words::count;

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
    /// The recipe that fixes it.
    pub recipe: Option<String>,
    /// Every resource that it is about.
    pub urns: Vec<String>,
    /// The commands that were found to fix it, best first.
    #[serde(rename = "cures", serialize_with = "Offer::serialize_planned")]
    pub(crate) offers: Vec<Offer>,
    #[serde(flatten)]
    pub(crate) extra: Extra,
    /// Whether another resource has the same name and type.
    #[serde(skip)]
    pub(crate) is_ambiguous: bool,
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
    /// How the recipe is known to work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<&'static str>,
    /// The start of the message that quotes Pulumi.
    #[serde(skip)]
    pub quotation: String,
    /// The `ignoreChanges` option, ready to paste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_changes: Option<String>,
    /// What `ignore_changes` is for, until the program's language is known.
    #[serde(skip)]
    pub key_to_ignore: Option<String>,
    /// Of two previews, the one that has it: `old` or `new`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<Side>,
    /// What the stack's history says of it, and how far that was searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<String>,
    #[serde(skip)]
    pub inquiries: Vec<Inquiry>,
    /// `up` would delete or replace something, and the program did not ask for that.
    #[serde(skip)]
    pub is_unasked_loss: bool,
    /// A refresh did not find the object.
    #[serde(skip)]
    pub is_missed_by_refresh: bool,
    /// The providers were asked, so there is no use in advising that.
    #[serde(skip)]
    pub was_asked: bool,
}

/// One of two things that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

/// One occurrence of a fault, known by what no edit changes, to tell old faults from new ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub family: &'static str,
    pub serial: Option<Serial>,
    pub detail: String,
}

impl Finding {
    /// Puts the resource's name into the hint's `STATE NAME`, where it needs no quoting.
    pub(crate) fn name_in_hint(&mut self, urn: &Urn) {
        let name = urn.name();
        if name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        {
            self.hint = self.hint.replace("STATE NAME`", &format!("STATE {name}`"));
        }
    }

    /// Puts the resource into the refresh that its hint advises.
    pub(crate) fn refreshing(mut self, urn: &Urn) -> Self {
        let [general, own] =
            ["URN", urn.as_str()].map(|it| ShellCommand::pulumi_refresh(it).to_string());
        self.hint = self.hint.replace(&general, &own);
        self
    }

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
            urns: Vec::new(),
            offers: Vec::new(),
            is_ambiguous: false,
            cures: code.recipe.map(Cure::recipe).into_iter().collect(),
            instances: vec![Instance {
                family: code.name,
                serial: None,
                detail: String::new(),
            }],
        }
    }

    pub(crate) fn is(&self, code: &Code) -> bool {
        self.code == code.name
    }

    pub(crate) fn hinted(self, hint: impl Into<String>) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }

    pub(crate) fn asking(mut self, inquiry: Inquiry) -> Self {
        self.extra.inquiries.push(inquiry);
        self
    }

    /// Whether it would like to know if the state once had a resource that it lacks.
    pub(crate) fn asks_after_lost(&self) -> bool {
        let mut inquiries = self.extra.inquiries.iter();
        inquiries.any(|it| matches!(it, Inquiry::Lost { .. }))
    }

    /// Takes the verdict of `other`, and stays where it is.
    pub(crate) fn take_verdict(&mut self, other: Self) {
        (self.code, self.message, self.hint) = (other.code, other.message, other.hint);
    }

    /// Masks the secrets that an id, a key or Pulumi's words brought into its texts.
    pub(crate) fn scrub(&mut self, secrets: &SecretTexts) {
        let labels = self.cures.iter_mut().map(|cure| &mut cure.label);
        for text in labels.chain(&mut self.path).chain([&mut self.message]) {
            *text = secrets.scrub(text);
        }
    }

    /// Places the finding at `path` of the file.
    pub(crate) fn at(mut self, path: &impl ToString) -> Self {
        let path = path.to_string();
        for instance in self.instances.iter_mut() {
            instance.detail.clone_from(&path);
        }
        Self {
            path: Some(path).filter(|path| !path.is_empty()),
            ..self
        }
    }

    /// Places the finding at `path` of a resource.
    pub(crate) fn on(self, resource: &Resource, path: &(impl ToString + ?Sized)) -> Self {
        let mut finding = self.at(&path.to_string());
        for instance in finding.instances.iter_mut() {
            instance.serial = Some(resource.serial);
        }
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
            finding.urns = vec![resource.urn.to_string()];
            return finding.refreshing(&resource.urn);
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

    /// Adds to the resources that it is about.
    pub(crate) fn also_about<'a>(&mut self, urns: impl IntoIterator<Item = &'a Urn>) {
        let mut known: HashSet<String> = self.urns.iter().cloned().collect();
        for urn in urns {
            if !urn.as_str().is_empty() && known.insert(urn.to_string()) {
                self.urns.push(urn.to_string());
            }
        }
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

    pub fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.list.extend(findings);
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

/// A code, and what was found.
pub type Fault = (&'static Code, String);

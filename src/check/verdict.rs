//! What a rule concludes: a cause, how sure it is, what is at stake, and the remedies.
//!
//! A rule builds one and returns it. From then on it is only read, and `finding` puts it into words.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;

use super::certainty::{Danger, Support, Test};
use super::codes::Code;
use super::cure::{Cure, Offer};
use super::inquiry::Inquiry;
use super::remedy::Remedy;
use super::severity::Severity;
use crate::prose::Prose;
use crate::secrets::texts::SecretTexts;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::words::count;

#[derive(Clone, Debug)]
pub struct Verdict {
    pub code: &'static Code,
    pub support: Support,
    pub danger: Danger,
    /// What is lost with the object, where the danger is a loss.
    pub holds: Option<String>,
    pub severity: Severity,
    /// The resource, or the first of several with the same cause.
    pub urn: Option<Urn>,
    pub urns: Vec<Urn>,
    pub path: Option<String>,
    /// The preview's step that it explains.
    pub step: Option<StepPlace>,
    /// The error that it explains.
    pub said: Option<String>,
    pub message: String,
    pub hint: Prose,
    /// What the stack's history says of it, and how far that was searched.
    pub history: Option<Prose>,
    /// What it would like to know of that history.
    pub inquiries: Vec<Inquiry>,
    /// Edits of the state that are still to be tried.
    pub cures: Vec<Cure>,
    /// Those that were tried where their values came from: a `reread` or a `restore`.
    pub offers: Vec<Offer>,
    /// The properties that the program could have Pulumi ignore.
    pub ignorable: Vec<String>,
    pub recipe: Option<String>,
    pub recipe_notes: RecipeNotes,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, Default)]
pub struct StepPlace {
    /// The operation, as Pulumi names it.
    pub op: String,
    pub old: Option<Box<RawValue>>,
    pub new: Option<Box<RawValue>>,
    pub forces_replacement: bool,
}

/// What the first recipe among the cures says of itself.
#[derive(Clone, Debug, Default)]
pub struct RecipeNotes {
    pub risk: Option<Prose>,
    pub advice: Option<Prose>,
    pub evidence: Option<&'static str>,
}

/// One occurrence of a fault, known by what no edit changes, to tell old faults from new ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub family: &'static str,
    pub serial: Option<Serial>,
    pub detail: String,
}

impl Verdict {
    /// `fact` says what was found. The code adds the consequence, and its own certainty and hint.
    pub fn new(code: &'static Code, fact: &str) -> Self {
        Self {
            code,
            support: code.support,
            danger: Danger::None,
            holds: None,
            severity: code.severity,
            urn: None,
            urns: Vec::new(),
            path: None,
            step: None,
            said: None,
            message: format!("{fact} {}", code.consequence).trim().to_owned(),
            hint: code.hint.into(),
            history: None,
            inquiries: Vec::new(),
            cures: code.recipe.map(Cure::recipe).into_iter().collect(),
            offers: Vec::new(),
            ignorable: Vec::new(),
            recipe: code.recipe.map(str::to_owned),
            recipe_notes: RecipeNotes::default(),
            instances: vec![Instance {
                family: code.name,
                serial: None,
                detail: String::new(),
            }],
        }
    }

    pub fn is(&self, code: &Code) -> bool {
        self.code == code
    }

    pub fn is_any(&self, codes: &[&Code]) -> bool {
        codes.contains(&self.code)
    }

    pub fn op(&self) -> Option<&str> {
        Some(&self.step.as_ref()?.op)
    }

    /// Whether it would like to know if the state once had a resource that it lacks.
    pub fn asks_after_lost(&self) -> bool {
        let mut inquiries = self.inquiries.iter();
        inquiries.any(|it| matches!(it, Inquiry::Lost { .. }))
    }

    pub fn supported(self, support: Support) -> Self {
        Self { support, ..self }
    }

    pub fn shown(self) -> Self {
        self.supported(Support::Shown)
    }

    pub fn likely(self, test: Test) -> Self {
        self.supported(Support::Likely(test))
    }

    pub fn endangering(self, danger: Danger) -> Self {
        Self { danger, ..self }
    }

    /// The program is not behind this diff, so a replacement for it is one that nobody asked for.
    pub fn unasked(self) -> Self {
        self.endangering(Danger::UnaskedLoss)
    }

    pub fn hinted(self, hint: impl Into<Prose>) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }

    pub fn adding(mut self, sentence: &str) -> Self {
        self.message = format!("{} {sentence}", self.message).trim().to_owned();
        self
    }

    pub fn asking(mut self, inquiry: Inquiry) -> Self {
        self.inquiries.push(inquiry);
        self
    }

    pub fn ignoring(mut self, property: &(impl ToString + ?Sized)) -> Self {
        self.ignorable.push(property.to_string());
        self
    }

    pub fn cured_by(mut self, cures: impl IntoIterator<Item = Cure>) -> Self {
        self.cures = cures.into_iter().collect();
        self.recipe = first_recipe(&self.cures);
        self
    }

    /// Masks the secrets that an id or a key brought into its texts.
    pub fn scrubbed(mut self, secrets: &SecretTexts) -> Self {
        let labels = self.cures.iter_mut().map(|cure| &mut cure.label);
        for text in labels.chain(&mut self.path).chain([&mut self.message]) {
            *text = secrets.scrub(text);
        }
        self
    }

    /// Places it at `path` of the file.
    pub fn at(mut self, path: &impl ToString) -> Self {
        let path = path.to_string();
        for instance in self.instances.iter_mut() {
            instance.detail.clone_from(&path);
        }
        Self {
            path: Some(path).filter(|path| !path.is_empty()),
            ..self
        }
    }

    /// Places it at `path` of a resource.
    pub fn on(self, resource: &Resource, path: &(impl ToString + ?Sized)) -> Self {
        let mut verdict = self.at(&path.to_string());
        for instance in verdict.instances.iter_mut() {
            instance.serial = Some(resource.serial);
        }
        if !resource.urn.as_str().is_empty() {
            return verdict.about(&resource.urn);
        }
        let inner = verdict.path.map(|path| format!(".{path}"));
        verdict.path = Some(format!(
            "deployment.resources[{}]{}",
            resource.serial.0,
            inner.unwrap_or_default()
        ));
        verdict
    }

    pub fn about(self, urn: &Urn) -> Self {
        Self {
            urn: Some(urn.clone()),
            urns: vec![urn.clone()],
            ..self
        }
    }

    pub fn also_about<'a>(mut self, urns: impl IntoIterator<Item = &'a Urn>) -> Self {
        self.urns = united(self.urns, urns);
        self
    }

    /// It explains a step of this operation, and no one diff of it.
    pub fn of_step(self, op: &str) -> Self {
        let step = StepPlace {
            op: op.to_owned(),
            ..StepPlace::default()
        };
        Self {
            step: Some(step),
            ..self
        }
    }
}

pub fn first_recipe(cures: &[Cure]) -> Option<String> {
    match &cures.first()?.remedy {
        Remedy::Recipe(name) => Some(name.clone()),
        _ => None,
    }
}

/// `urns`, and then those of `more` that it lacks.
pub fn united<'a>(mut urns: Vec<Urn>, more: impl IntoIterator<Item = &'a Urn>) -> Vec<Urn> {
    let mut known: HashSet<Urn> = urns.iter().cloned().collect();
    let is_new = |urn: &&Urn| !urn.as_str().is_empty() && known.insert((*urn).clone());
    urns.extend(more.into_iter().filter(is_new).cloned());
    urns
}

/// Verdicts in the order found, those with one cause merged.
#[derive(Default)]
pub struct Verdicts {
    list: Vec<Verdict>,
    causes: HashMap<(&'static str, String), usize>,
}

impl Verdicts {
    pub fn push(&mut self, verdict: Verdict) {
        self.list.push(verdict);
    }

    pub fn extend(&mut self, verdicts: impl IntoIterator<Item = Verdict>) {
        self.list.extend(verdicts);
    }

    /// Adds a verdict, or counts it with an earlier one of the same code and `cause`.
    pub fn merge(&mut self, cause: &str, verdict: Verdict) {
        let next = self.list.len();
        let at = *self
            .causes
            .entry((verdict.code.name, cause.to_owned()))
            .or_insert(next);
        let Some(first) = self.list.get_mut(at) else {
            return self.push(verdict);
        };
        first.instances.extend(verdict.instances);
        for (cure, more) in first.cures.iter_mut().zip(verdict.cures) {
            cure.targets.extend(more.targets);
        }
    }

    pub fn finish(mut self) -> Vec<Verdict> {
        for at in self.causes.into_values() {
            let verdict = &mut self.list[at];
            if verdict.instances.len() > 1 {
                verdict.message += &format!(
                    " It is the same in {}.",
                    count(verdict.instances.len() - 1, "more place")
                );
            }
        }
        self.list
    }
}

/// A code, and what was found.
pub type Fault = (&'static Code, String);

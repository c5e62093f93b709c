//! A verdict in words, with what came of trying its remedies. It is made once, and never changed.

use serde::Serialize;
use serde_json::value::RawValue;

use super::certainty::{Certainty, Support, Test};
use super::codes::Code;
use super::cure::{Cure, Offer};
use super::ignore;
use super::severity::Severity;
use super::verdict::{Verdict, first_recipe, united};
use super::wording::{Side, Wording};
use crate::command::ShellCommand;
use crate::prose::Prose;
use crate::state::urn::Urn;

/// One thing that is wrong with a state, or worth knowing about it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// A stable name, such as `missing-parent`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// How far the evidence bears it out.
    pub certainty: Certainty,
    /// The resource, or the first of several with the same cause.
    pub urn: Option<String>,
    /// The place in the resource, or in the file if there is no URN.
    pub path: Option<String>,
    /// What is wrong, and what follows from it.
    pub message: String,
    /// The command that would settle a likely cause. It comes before any cure.
    #[serde(skip)]
    pub settled_by: Option<String>,
    /// What to do.
    #[serde(skip)]
    pub hint: String,
    /// Those two, with their commands still to be spelled.
    #[serde(rename = "settled_by", skip_serializing_if = "Option::is_none")]
    pub(crate) test: Option<ShellCommand>,
    #[serde(rename = "hint")]
    pub(crate) next_step: Prose,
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
    /// Those of its verdict that no provider refuted.
    #[serde(skip)]
    pub(crate) cures: Vec<Cure>,
    #[serde(skip)]
    verdict: Verdict,
}

/// What only some findings carry.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub struct Extra {
    /// The preview step's operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<Prose>,
    /// The lasting fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Prose>,
    /// How the recipe is known to work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<&'static str>,
    /// The resource's `ignoreChanges` option, ready to paste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_changes: Option<String>,
    /// Of two previews, the one that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Prose>,
    /// The message in two parts: what Pulumi said, if anything, and what is made of that.
    #[serde(skip)]
    pub quotation: Option<String>,
    #[serde(skip)]
    pub conclusion: String,
}

/// What came of trying a verdict's remedies.
#[derive(Default)]
pub struct Tried {
    pub cures: Vec<Cure>,
    pub offers: Vec<Offer>,
    /// Why a provider refused them, where it refused every one.
    pub refutation: Option<String>,
    /// A provider has the symptom with the entry as it is, and not after the first cure.
    pub is_confirmed: bool,
    /// The resources that they reach.
    pub reached: Vec<Urn>,
    pub is_ambiguous: bool,
}

impl Tried {
    pub fn not(verdict: &Verdict) -> Self {
        Self {
            cures: verdict.cures.clone(),
            offers: verdict.offers.clone(),
            ..Self::default()
        }
    }

    /// A cure that ends a provider's objection shows its cause. A provider that refuses them all leaves none.
    fn support(&self, verdict: &Verdict) -> Support {
        match verdict.support {
            Support::Likely(_) if self.refutation.is_some() => Support::Unknown,
            Support::Likely(Test::AskProviders) if self.is_confirmed => Support::Shown,
            support => support,
        }
    }
}

impl Finding {
    pub(crate) fn of(verdict: &Verdict, tried: Tried, wording: &Wording<'_>) -> Self {
        let support = tried.support(verdict);
        let refutation = tried.refutation.as_deref();
        let quotation = (verdict.said.as_ref()).map(|said| format!("Pulumi said: “{said}”"));
        let conclusion = wording.conclusion(verdict, support, refutation);
        let step = verdict.step.clone();
        let notes = verdict.recipe_notes.clone();
        let urns = united(verdict.urns.clone(), &tried.reached);
        let test = match support {
            Support::Likely(test) => Some(wording.command(test, verdict)),
            Support::Shown | Support::Unknown => None,
        };
        let next_step = wording.hint(verdict, support, refutation.is_some());
        Self {
            code: verdict.code.name,
            severity: verdict.severity,
            certainty: support.certainty(),
            urn: verdict.urn.as_ref().map(Urn::to_string),
            path: verdict.path.clone(),
            message: match &quotation {
                Some(quotation) => format!("{quotation} {conclusion}"),
                None => conclusion.clone(),
            },
            settled_by: test.as_ref().map(ShellCommand::to_string),
            hint: next_step.to_string(),
            test,
            next_step,
            recipe: if tried.cures.len() == verdict.cures.len() {
                verdict.recipe.clone()
            } else {
                first_recipe(&tried.cures)
            },
            urns: urns.iter().map(Urn::to_string).collect(),
            extra: Extra {
                op: verdict.op().map(str::to_owned),
                old: step.as_ref().and_then(|step| step.old.clone()),
                new: step.and_then(|step| step.new),
                risk: notes.risk.filter(|_| refutation.is_none()),
                advice: notes.advice,
                evidence: notes.evidence.filter(|_| refutation.is_none()),
                ignore_changes: ignore::option(wording.runtime, &verdict.ignorable),
                only_in: wording.only_in,
                history: verdict
                    .history
                    .as_ref()
                    .map(|it| wording.filled(it, verdict)),
                quotation,
                conclusion,
            },
            offers: tried.offers,
            is_ambiguous: tried.is_ambiguous,
            cures: tried.cures,
            verdict: verdict.clone(),
        }
    }

    /// With none of its remedies tried.
    pub(crate) fn untried(verdict: &Verdict, wording: &Wording<'_>) -> Self {
        Self::of(verdict, Tried::not(verdict), wording)
    }

    /// A short copy, for a report that has its error and its values elsewhere.
    #[cfg(feature = "cli")]
    pub(crate) fn without_quotes(
        &self,
        message: String,
        most_urns: usize,
        offers: Vec<Offer>,
    ) -> Self {
        Self {
            urns: self.urns.iter().take(most_urns).cloned().collect(),
            extra: Extra {
                old: None,
                new: None,
                quotation: None,
                conclusion: message.clone(),
                ..self.extra.clone()
            },
            message,
            offers,
            ..self.clone()
        }
    }

    pub(crate) fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    pub(crate) fn is(&self, code: &Code) -> bool {
        self.verdict.is(code)
    }
}

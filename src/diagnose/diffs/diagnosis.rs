//! The findings of one step of a preview: one for each of its diffs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::causes::{self, Classified, Classifier};
use super::parties::Parties;
use super::sources::{Sources, knock_on};
use super::symptoms::{Symptoms, taken_from_preview};
use super::upgrades::{Upgrade, Upgrades};
use super::verdicts;
use super::{ignore, origins, providers};
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::preview::Preview;
use crate::diagnose::step::{Diff, PreviewStep, StepOp};
use crate::diagnose::suggest::offer;
use crate::facts::owners::OtherStacks;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::plan::engine::change::{raw, raw_text};
use crate::recipe::Recipe;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::{ProviderRef, Urn};

/// What a diagnosis may draw on besides the preview.
#[derive(Clone, Copy, Default)]
pub struct DiagnosisContext<'a> {
    pub state: Option<&'a State>,
    pub other_stacks: Option<&'a OtherStacks>,
    pub recipes: &'a [Recipe],
    /// The project's language, or empty.
    pub runtime: &'a str,
    pub show_secrets: bool,
}

pub struct Diagnosis<'a> {
    context: DiagnosisContext<'a>,
    symptoms: Symptoms<'a>,
    sources: Sources<'a>,
    /// How many resources each provider's replacement takes with it.
    replaced_users: HashMap<Urn, usize>,
    /// The state's live resources, unless a refresh made the preview start from others.
    stored: HashMap<&'a Urn, &'a Resource>,
    secrets: Arc<SecretTexts>,
    upgrades: Upgrades,
    /// The resources that a refresh came across.
    refreshed: HashSet<&'a Urn>,
    /// The preview failed, so steps may be missing from it.
    is_cut_short: bool,
}

/// A step whose diffs are being explained.
struct Opened<'a> {
    step: &'a PreviewStep,
    classifier: Classifier<'a>,
    mask: Mask,
    /// The resource as the state has it now.
    stored: Option<Json>,
}

pub fn noise(finding: Finding) -> Finding {
    Finding {
        recipe: Some("refresh-noise".to_owned()),
        ..finding
    }
}

fn placed(mut finding: Finding, step: &PreviewStep, path: Option<String>) -> Finding {
    finding.extra.op = Some(step.shown_op().name().to_owned());
    let severity = if step.destroys() {
        Severity::Warning
    } else {
        Severity::Note
    };
    Finding {
        urn: Some(step.urn.to_string()),
        urns: vec![step.urn.to_string()],
        path,
        severity,
        ..finding
    }
}

impl<'a> Diagnosis<'a> {
    pub fn new(preview: &'a Preview, context: DiagnosisContext<'a>) -> Self {
        let mut stored = HashMap::new();
        if let Some(state) = context.state
            && !preview.has_refresh()
        {
            let live = state.resources.iter().filter(|resource| !resource.delete);
            stored.extend(live.map(|resource| (&resource.urn, resource)));
        }
        Self {
            context,
            symptoms: Symptoms::new(preview, context.state, context.recipes),
            sources: Sources::new(preview, context.state),
            replaced_users: providers::replaced_with_providers(preview),
            stored,
            upgrades: Upgrades::of(preview),
            is_cut_short: !preview.errors.is_empty(),
            refreshed: preview
                .steps
                .iter()
                .filter(|step| step.is_refresh)
                .map(|step| &step.urn)
                .collect(),
            secrets: secret_texts(context.state.as_slice()),
        }
    }

    pub fn step(&self, step: &PreviewStep) -> Vec<Finding> {
        let unlisted = step.unlisted_diffs();
        let mut diffs: Vec<&Diff> = step.diffs.iter().chain(&unlisted).collect();
        let upgrade = self.upgrades.behind(step);
        let mut found = self.apart_from_diffs(step, &mut diffs, upgrade.is_some());
        if !diffs.is_empty() {
            diffs.sort_by_key(|diff| !diff.replaces);
            let mut opened = self.open(step);
            found.extend(diffs.into_iter().map(|diff| self.diff(&mut opened, diff)));
        }
        if found.is_empty() {
            found.push(placed(self.whole(step), step, None));
        }
        verdicts::join_equal_values(&mut found);
        let has_only_computed = found
            .iter()
            .all(|finding| finding.is(&codes::COMPUTED_VALUE));
        for finding in &mut found {
            verdicts::fit_hint(finding, step);
            if let Some(state) = self.context.state {
                verdicts::doubt_create(finding, step, state);
            }
            if self.is_cut_short {
                verdicts::doubt_lone_step(finding, step);
            }
            match &upgrade {
                Some(upgrade) => verdicts::in_light_of_upgrade(finding, step, upgrade),
                None if has_only_computed => verdicts::lone_computed(finding, step),
                None => {}
            }
        }
        verdicts::warn_if_unasked(&mut found, step);
        found
    }

    /// What options, flags and a change of provider explain. Their diffs are taken out of `diffs`.
    fn apart_from_diffs(
        &self,
        step: &PreviewStep,
        diffs: &mut Vec<&Diff>,
        is_upgraded: bool,
    ) -> Vec<Finding> {
        let mut found = Vec::new();
        let forced = verdicts::forced(step, |urn| self.sources.is_replaced(urn));
        if let Some(finding) = forced.or_else(|| verdicts::replaced_with_owner(step)) {
            found.push(placed(finding, step, None));
            // The engine names these for want of a property.
            diffs.retain(|diff| {
                !matches!(
                    diff.path.field(),
                    Some("id" | "deletedWith" | "replaceWith" | "replacementTrigger")
                )
            });
        }
        found.extend(verdicts::init_errors(step).map(|finding| placed(finding, step, None)));
        if step.urn.is_provider()
            && let Some(upgrade) = Upgrade::of_provider(step)
        {
            let fact = format!("The provider changes {}.", upgrade.change);
            found.push(placed(
                Finding::new(&codes::PROVIDER_CHANGED, &fact),
                step,
                None,
            ));
            diffs.retain(|diff| !matches!(diff.path.field(), Some("version" | "__internal")));
        }
        let (old, new) = (step.old.text("provider"), step.new.text("provider"));
        let is_reason = diffs
            .iter()
            .any(|diff| diff.path.field() == Some("provider"));
        // The other diffs name an upgrade.
        let is_named_anyway = is_upgraded && !is_reason && !diffs.is_empty();
        if !old.is_empty() && !new.is_empty() && old != new && !is_named_anyway {
            found.push(provider_change(
                step,
                &ProviderRef::parse(old).urn,
                &ProviderRef::parse(new).urn,
            ));
            diffs.retain(|diff| diff.path.field() != Some("provider"));
        }
        found
    }

    fn open<'s>(&self, step: &'s PreviewStep) -> Opened<'s> {
        let mut mask =
            Mask::new(step.urn.is_provider(), self.context.show_secrets).beside(&self.secrets);
        mask.learn(&step.old);
        mask.learn(&step.new);
        let stored = match (self.context.state, self.stored.get(&step.urn)) {
            (Some(state), Some(resource)) => resource.open(&state.keys.without_deriving()).ok(),
            _ => None,
        };
        Opened {
            step,
            classifier: Classifier::of(step),
            mask,
            stored,
        }
    }

    /// A step that names no diff.
    fn whole(&self, step: &PreviewStep) -> Finding {
        if step.op == StepOp::Replace
            && let Some(source) = self.sources.changing_among(step.new.list("dependencies"))
            && source.op == StepOp::Replace
        {
            return knock_on(source);
        }
        verdicts::without_diffs(step, self.refreshed.contains(&step.urn))
    }

    fn diff(&self, opened: &mut Opened<'_>, diff: &Diff) -> Finding {
        let step = opened.step;
        let classified = opened.classifier.classify(&diff.path);
        let is_stale = opened
            .stored
            .as_ref()
            .is_some_and(|resource| causes::is_stale(step, &diff.path, resource));
        let mut finding = if is_stale {
            Finding::new(&codes::STALE_PREVIEW, "")
        } else if *classified.cause == codes::KNOCK_ON {
            self.sources.of_unknown(&Parties::at(step, &diff.path))
        } else {
            self.known_values(step, diff, &classified)
        };
        if diff.replaces && step.destroys() {
            finding
                .message
                .insert_str(0, "This forces the replacement. ");
        }
        let place = PropertyPath::of(&["inputs"]).join(&diff.path);
        finding.extra.old = raw(opened.mask.show(&place, classified.old));
        finding.extra.new = raw(opened.mask.show(&place, classified.new));
        placed(finding, step, Some(diff.path.to_string()))
    }

    fn known_values(
        &self,
        step: &PreviewStep,
        diff: &Diff,
        classified: &Classified<'_>,
    ) -> Finding {
        let cause = classified.cause;
        let recipes = self.symptoms.shown_by(step, diff, classified);
        let mut finding = match recipes.first() {
            Some(first) => known(step, first, &recipes, cause),
            None if *cause == codes::NO_OPERATION => noise(Finding::new(
                cause,
                "The row shows a diff and has no planned operation.",
            )),
            None if step.urn.is_provider() => {
                let users = self
                    .replaced_users
                    .get(&step.urn)
                    .copied()
                    .unwrap_or_default();
                providers::replacing_setting(step, diff, users)
                    .unwrap_or_else(|| providers::changed_setting(step))
            }
            None if step.is_refresh => verdicts::of_refresh(step, &diff.path, cause),
            None => {
                let parties = Parties::at(step, &diff.path);
                let is_open = *cause == codes::REAL_CHANGE || *cause == codes::MASKED_BY_SECRET;
                let from_source = self.sources.of_known(&parties).filter(|_| is_open);
                from_source.unwrap_or_else(|| origins::finding(&parties, diff, cause))
            }
        };
        let can_be_ignored = match recipes.first() {
            Some(recipe) => recipe
                .about
                .symptom
                .as_ref()
                .is_some_and(|symptom| symptom.ignore_changes),
            None if finding.is(&codes::SERVER_ADDED) => causes::is_server_owned(step, &diff.path),
            None => !step.is_refresh && origins::can_be_ignored(&finding),
        };
        if can_be_ignored {
            finding.extra.ignore_changes =
                Some(ignore::option(self.context.runtime, &diff.path.to_string()));
        }
        finding
    }
}

/// `first` is named, and every one of `recipes` is a cure.
fn known(step: &PreviewStep, first: &Recipe, recipes: &[&Recipe], cause: &Code) -> Finding {
    let says_nothing = [
        &codes::REAL_CHANGE,
        &codes::COMPUTED_VALUE,
        &codes::MASKED_BY_SECRET,
    ];
    let why = if *cause == codes::OUTPUT_LOST {
        "The program is unchanged, and the state lost the output."
    } else if says_nothing.contains(&cause) {
        ""
    } else {
        cause.consequence
    };
    let cure = |recipe: &Recipe| {
        let cure = Cure {
            params: taken_from_preview(recipe, step),
            ..Cure::recipe(&recipe.name)
        };
        cure.on(&step.urn)
            .labelled(format!("{}: {}", recipe.name, recipe.summary()))
    };
    let fact = format!(
        "{why} `{}` {} this symptom.",
        first.name,
        if first.about.is_advice() {
            "explains"
        } else {
            "is for"
        }
    );
    let mut finding = offer(
        Finding::new(&codes::KNOWN_SYMPTOM, &fact),
        first,
        cure(first),
    );
    finding.cures.extend(
        recipes
            .iter()
            .skip(1)
            .filter(|recipe| !recipe.about.is_advice())
            .map(|recipe| cure(recipe)),
    );
    if step.is_refresh && !finding.cures.is_empty() {
        finding.hint = "The state may get this fault only with the refresh. Afterwards, read the \
                        recipe and preview it with `--dry-run`."
            .to_owned();
    }
    finding
}

fn provider_change(step: &PreviewStep, old: &Urn, new: &Urn) -> Finding {
    let path = Some("provider".to_owned());
    if old == new {
        let fact = format!(
            "It follows from the replacement of its provider, {}.",
            old.label()
        );
        return placed(Finding::new(&codes::KNOCK_ON, &fact), step, path);
    }
    let fact = format!(
        "Its provider changes from `{}` to `{}`.",
        old.name(),
        new.name()
    );
    let mut finding = placed(Finding::new(&codes::PROVIDER_CHANGED, &fact), step, path);
    finding.extra.old = raw_text(old.as_str());
    finding.extra.new = raw_text(new.as_str());
    finding
}

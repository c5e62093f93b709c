//! One finding for each diff of a preview.

use std::collections::{HashMap, HashSet};

use super::symptoms::Symptoms;
use super::{Diff, Preview, Step, causes, ignore, renames};
use crate::check::codes::{self, Code};
use crate::check::finding::{Cure, Finding, Severity};
use crate::plan::change::raw;
use crate::plan::suggest::{offer, summary};
use crate::recipe::{Recipe, Safety};
use crate::state::State;
use crate::state::json::{Json, literal};
use crate::state::mask::Mask;
use crate::state::path::PropertyPath;
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, Urn, provided_package};
use crate::words::count;

/// What a diagnosis may draw on besides the preview.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub state: Option<&'a State>,
    pub recipes: &'a [Recipe],
    /// The project's language, or empty.
    pub runtime: &'a str,
    pub show_secrets: bool,
}

struct Diagnosis<'a> {
    context: Context<'a>,
    symptoms: Symptoms<'a>,
    /// The operation planned for each resource that changes.
    ops: HashMap<&'a str, &'a str>,
    /// The state's live resources, unless a refresh made the preview start from others.
    stored: HashMap<&'a Urn, &'a Resource>,
}

/// Failures first, then replacements and deletes, then the rest in the preview's order.
pub fn diagnose(preview: &Preview, context: Context<'_>) -> Vec<Finding> {
    let steps: Vec<&Step> = preview.changes().collect();
    let planned = || {
        steps
            .iter()
            .filter(|step| !step.is_refresh && step.op != "same")
    };
    let stored = context
        .state
        .filter(|_| !preview.has_refresh())
        .into_iter()
        .flat_map(|state| &state.resources);
    let diagnosis = Diagnosis {
        context,
        symptoms: Symptoms::new(preview, context.state, context.recipes),
        ops: planned()
            .map(|step| (step.urn.as_str(), step.op.as_str()))
            .collect(),
        stored: stored
            .filter(|resource| !resource.delete)
            .map(|resource| (&resource.urn, resource))
            .collect(),
    };
    let mut pairs = renames::pairs(&steps);
    // Parents first, so that their cures can run in this order.
    pairs.sort_by_key(|(_, new)| (new.urn.as_str().matches('$').count(), &new.urn));
    let renamed: HashMap<&str, &str> = pairs
        .iter()
        .map(|(old, new)| (old.urn.as_str(), new.urn.as_str()))
        .collect();
    let created: HashSet<&str> = planned()
        .filter(|step| step.op == "create")
        .map(|step| step.urn.as_str())
        .collect();
    let paired: HashSet<&str> = renamed.iter().flat_map(|(old, new)| [*old, *new]).collect();

    let failure = |said: &String| {
        Finding::new(
            &codes::PREVIEW_FAILED,
            &format!("Pulumi said: {}.", said.trim_end_matches('.')),
        )
    };
    let mut found: Vec<Finding> = preview.errors.iter().map(failure).collect();
    for (old, new) in pairs {
        let mut finding = placed(renames::explain((old, new), &renamed, &created), old, None);
        (finding.extra.old, finding.extra.new) = (
            raw(Some(literal(old.urn.as_str()))),
            raw(Some(literal(new.urn.as_str()))),
        );
        found.push(finding);
    }
    steps
        .iter()
        .filter(|step| step.is_refresh || !paired.contains(step.urn.as_str()))
        .for_each(|step| diagnosis.step(step, &mut found));
    if preview.unshown > 0 {
        let fact = format!(
            "The summary counts {} that no step shows: a change to outputs alone, such as an `etag`.",
            count(preview.unshown, "update")
        );
        found.push(noise(Finding::new(&codes::NO_OPERATION, &fact)));
    }
    found.sort_by_key(|finding| finding.severity);
    found
}

fn noise(finding: Finding) -> Finding {
    Finding {
        recipe: Some("refresh-noise".to_owned()),
        ..finding
    }
}

fn placed(mut finding: Finding, step: &Step, path: Option<String>) -> Finding {
    finding.extra.op = Some(step.label().to_owned());
    let severity = if step.destroys() {
        Severity::Warning
    } else {
        Severity::Note
    };
    Finding {
        urn: Some(step.urn.to_string()),
        path,
        severity,
        ..finding
    }
}

impl Diagnosis<'_> {
    fn step(&self, step: &Step, found: &mut Vec<Finding>) {
        let start = found.len();
        let (old, new) = (step.old.text("provider"), step.new.text("provider"));
        if !old.is_empty() && !new.is_empty() && old != new {
            found.push(self.provider(
                step,
                &ProviderRef::parse(old).urn,
                &ProviderRef::parse(new).urn,
            ));
        }
        let mut mask = Mask::new(step.urn.token(), self.context.show_secrets);
        [&step.old, &step.new]
            .into_iter()
            .filter(|_| !step.diffs.is_empty())
            .for_each(|resource| mask.learn(resource));
        let mut diffs: Vec<&Diff> = step
            .diffs
            .iter()
            .filter(|diff| diff.path.field() != Some("provider") || found.len() == start)
            .collect();
        diffs.sort_by_key(|diff| !diff.replaces);
        let stored = self
            .context
            .state
            .zip(self.stored.get(&step.urn))
            .and_then(|(state, it)| it.open(&state.keys.without_deriving()).ok());
        found.extend(
            diffs
                .into_iter()
                .map(|diff| self.diff(step, diff, &mask, stored.as_ref())),
        );
        if found.len() == start {
            found.push(placed(self.whole(step), step, None));
        }
    }

    fn provider(&self, step: &Step, old: &Urn, new: &Urn) -> Finding {
        let finding = if old == new {
            Finding::new(
                &codes::KNOCK_ON,
                &format!(
                    "It follows from the replacement of its provider, {}.",
                    old.label()
                ),
            )
        } else {
            Finding::new(
                &codes::PROVIDER_CHANGED,
                &format!(
                    "Its provider changes from `{}` to `{}`.",
                    old.name(),
                    new.name()
                ),
            )
        };
        let mut finding = placed(finding, step, Some("provider".to_owned()));
        (finding.extra.old, finding.extra.new) = (
            raw(Some(literal(old.as_str()))),
            raw(Some(literal(new.as_str()))),
        );
        finding
    }

    /// A step that names no diff.
    fn whole(&self, step: &Step) -> Finding {
        let fact = match step.op.as_str() {
            "delete" if step.is_refresh => "The refresh did not find it in the cloud.",
            "delete" => "The program no longer declares it.",
            "create" => "The program declares it, and the state does not have it.",
            "delete-replaced" => "It is left over from an earlier replacement.",
            _ => "The preview names no property.",
        };
        let is_default_provider =
            provided_package(step.urn.token()).is_some() && step.urn.name().starts_with("default");
        match self
            .source(step.new.list("dependencies"))
            .filter(|(_, op)| step.op == "replace" && *op == "replace")
        {
            Some((source, op)) => knock_on(&source, op),
            None if is_default_provider => Finding::new(
                &codes::PROVIDER_CHANGED,
                "A default provider comes or goes, as when its SDK's version changes.",
            ),
            None => Finding::new(&codes::REAL_CHANGE, fact),
        }
    }

    /// The first of `dependencies` that is itself changing, a replacement before any other.
    fn source(&self, dependencies: &[Json]) -> Option<(Urn, &str)> {
        let changing = dependencies
            .iter()
            .filter_map(Json::as_str)
            .filter_map(|urn| Some((Urn::new(urn), *self.ops.get(urn)?)));
        changing.min_by_key(|(_, op)| *op != "replace")
    }

    fn diff(&self, step: &Step, diff: &Diff, mask: &Mask, stored: Option<&Json>) -> Finding {
        let evidence = causes::weigh(step, diff);
        let is = |code: &Code| evidence.cause.name == code.name;
        let path = diff.path.to_string();
        let is_stale = stored.is_some_and(|resource| causes::is_stale(step, &diff.path, resource));
        let recipes = if is_stale || is(&codes::KNOCK_ON) {
            Vec::new()
        } else {
            self.symptoms.shown_by(step, diff, &evidence)
        };
        let mut finding = match recipes.first() {
            _ if is_stale => Finding::new(&codes::STALE_PREVIEW, ""),
            Some(first) => known(step, first, &recipes, evidence.cause),
            None if is(&codes::KNOCK_ON) => {
                let own = step
                    .new
                    .get("propertyDependencies")
                    .zip(diff.path.field())
                    .map_or(&[][..], |(all, key)| all.list(key));
                match self
                    .source(own)
                    .or_else(|| self.source(step.new.list("dependencies")))
                {
                    Some((source, op)) => knock_on(&source, op),
                    None => Finding::new(
                        &codes::KNOCK_ON,
                        "The new value comes from another resource, and is not known until `up` runs.",
                    ),
                }
            }
            None if is(&codes::NO_OPERATION) => noise(Finding::new(
                evidence.cause,
                "The row shows a diff and has no planned operation.",
            )),
            None if provided_package(step.urn.token()).is_some() => Finding::new(
                &codes::PROVIDER_CHANGED,
                "A setting of this provider changes.",
            ),
            None => Finding::new(evidence.cause, ""),
        };
        let ignorable = recipes.first().map_or(
            !is_stale && is(&codes::SERVER_ADDED) && causes::is_server_owned(&diff.path),
            |recipe| {
                recipe
                    .about
                    .symptom
                    .as_ref()
                    .is_some_and(|symptom| symptom.ignore_changes)
            },
        );
        finding.extra.ignore_changes =
            ignorable.then(|| ignore::option(self.context.runtime, &path));
        if diff.replaces && step.destroys() {
            finding
                .message
                .insert_str(0, "This forces the replacement. ");
        }
        let place = PropertyPath::of(&["inputs"]).join(&diff.path);
        (finding.extra.old, finding.extra.new) = (
            raw(mask.show(&place, evidence.old)),
            raw(mask.show(&place, evidence.new)),
        );
        placed(finding, step, Some(path))
    }
}

fn knock_on(source: &Urn, op: &str) -> Finding {
    let change = match op {
        "replace" | "create-replacement" => "replacement",
        "create" => "creation",
        other => other,
    };
    Finding::new(
        &codes::KNOCK_ON,
        &format!("It follows from the {change} of {}.", source.label()),
    )
}

/// `first` is named, and every one of `recipes` is a cure.
fn known(step: &Step, first: &Recipe, recipes: &[&Recipe], cause: &Code) -> Finding {
    let is_telling = ![
        &codes::REAL_CHANGE,
        &codes::COMPUTED_VALUE,
        &codes::MASKED_BY_SECRET,
    ]
    .iter()
    .any(|other| other.name == cause.name);
    let why = match cause.name {
        name if name == codes::OUTPUT_LOST.name => {
            "The program is unchanged, and the state lost the output."
        }
        _ if is_telling => cause.consequence,
        _ => "",
    };
    let cure = |recipe: &Recipe| {
        Cure::recipe(&recipe.name).on(&step.urn).labelled(format!(
            "{}: {}",
            recipe.name,
            summary(recipe)
        ))
    };
    let fact = format!(
        "{why} `{}` {} this known fault.",
        first.name,
        if first.about.safety == Safety::Advice {
            "explains"
        } else {
            "repairs"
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
            .filter(|recipe| recipe.about.safety != Safety::Advice)
            .map(|recipe| cure(recipe)),
    );
    if step.is_refresh && !finding.cures.is_empty() {
        finding.hint = "The state may get this fault only with the refresh. Afterwards, read the recipe and preview it with `--dry-run`.".to_owned();
    }
    finding
}

//! Diffs that a recipe declares as its symptom.

use super::family::Rules;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::symptoms::taken_from_preview;
use crate::diagnose::suggest::offer;
use crate::recipe::Recipe;

pub const RULES: Rules = Rules {
    of_property: &[known_symptom, no_operation],
    ..Rules::NONE
};

/// The first such recipe is named, and each of them is a cure.
fn known_symptom(property: &Property<'_>) -> Option<Verdict> {
    let Property {
        step,
        diff,
        classified,
        ..
    } = property;
    let recipes = property.index.symptoms.shown_by(step, diff, classified);
    let (first, others) = recipes.split_first()?;
    let why = match property.telling_difference() {
        Some(cause) if *cause == codes::OUTPUT_LOST => {
            "The program is unchanged, and the state lost the output."
        }
        Some(cause) => cause.consequence,
        None => "",
    };
    let cure = |recipe: &Recipe| Cure {
        params: taken_from_preview(recipe, step),
        ..Cure::recipe(&recipe.name).on(&step.urn).labelled(format!(
            "{}: {}",
            recipe.name,
            recipe.summary()
        ))
    };
    let verb = if first.about.is_advice() {
        "explains"
    } else {
        "is for"
    };
    let fact = format!("{why} `{}` {verb} this symptom.", first.name);
    let mut verdict = offer(
        Verdict::new(&codes::KNOWN_SYMPTOM, &fact),
        first,
        cure(first),
    )
    .unasked();
    let edits = others.iter().filter(|recipe| !recipe.about.is_advice());
    verdict.cures.extend(edits.map(|recipe| cure(recipe)));
    if step.is_refresh && !verdict.cures.is_empty() {
        verdict = verdict.hinted(
            "The state may get this fault only with the refresh. Afterwards, read the recipe and preview it with `--dry-run`.",
        );
    }
    let can_be_ignored = first
        .about
        .symptom
        .as_ref()
        .is_some_and(|it| it.ignore_changes);
    Some(if can_be_ignored {
        verdict.ignoring(&diff.path)
    } else {
        verdict
    })
}

fn no_operation(property: &Property<'_>) -> Option<Verdict> {
    (property.differs_as(&codes::NO_OPERATION))
        .then(|| no_operation_for("The row shows a diff and has no planned operation."))
}

pub fn no_operation_for(fact: &str) -> Verdict {
    Verdict {
        recipe: Some("refresh-noise".to_owned()),
        ..Verdict::new(&codes::NO_OPERATION, fact)
    }
}

//! What a provider's answers show of one entry.

use std::sync::Arc;

use super::sentences::{deed, of_diff, whereabouts};
use crate::asking::anew::Existence;
use crate::asking::consult::{Consultation, Restraint};
use crate::asking::drift::ForeignValue;
use crate::asking::faults::top_key;
use crate::asking::provider::{DiffResult, ResourceEntry};
use crate::asking::search::MOST_TRIES;
use crate::asking::successors::retyping;
use crate::check::certainty::{Danger, Support, Test};
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::command::ShellCommand;
use crate::json::path::PropertyPath;
use crate::json::{Difference, Json, differences};
use crate::prose::{Prose, prose};
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::words::{count, with_article};

/// A longer value is not quoted in a sentence.
const LONGEST_QUOTED: usize = 60;
const MOST_NAMED: usize = 3;

pub(super) fn is_amiss(consultation: &Consultation) -> bool {
    matches!(
        consultation.existence,
        Existence::NotFound | Existence::Namesake(_) | Existence::Another(_)
    )
}

pub(super) fn of_entry(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Option<Verdict> {
    let Consultation {
        diff,
        existence,
        question,
        ..
    } = consultation;
    let foreign = &consultation.foreign_values;
    if let Some(verdict) = foreign.iter().find_map(|it| undoing(consultation, it)) {
        return Some(verdict);
    }
    if consultation.correction().is_some() {
        return Some(correctable(consultation, secrets));
    }
    if let Some(value) = foreign
        .iter()
        .find(|it| !it.is_recorded && it.manager.is_none())
        && *diff == DiffResult::Takes
    {
        return Some(put_there_by_another(consultation, value, secrets));
    }
    if let Some(token) = &consultation.successor {
        return Some(renamed_type(&question.entry, token));
    }
    let said = of_diff(diff);
    let verdict = match (diff, existence) {
        (_, Existence::Gone) => gone(&question.entry),
        (DiffResult::Rejects(_), _) if takes_the_programs_inputs(consultation) => return None,
        (DiffResult::Rejects(_), _) => incurable(consultation),
        (_, Existence::There)
            if let Some(anew) = consultation
                .anew
                .as_ref()
                .filter(|it| it.diff.replaces() && it.diff != *diff) =>
        {
            drifted_too_far(consultation, &anew.diff, secrets)
        }
        (DiffResult::Changes { .. }, _) if question.is_steady => return None,
        (DiffResult::Changes { .. }, Existence::There) => drifted(consultation, secrets),
        (DiffResult::Changes { .. }, _) => {
            let fact = format!(
                "{said} {} No conversion of what is stored ends that.",
                whereabouts(existence)
            );
            Verdict::new(&codes::CANNOT_TELL, &fact)
        }
        (DiffResult::Takes, _) if is_amiss(consultation) => {
            Verdict::new(&codes::CANNOT_TELL, &whereabouts(existence)).hinted(WHOSE_ACCOUNT)
        }
        (DiffResult::Takes, Existence::Unknown(_)) if question.is_named => Verdict::new(
            &codes::CANNOT_TELL,
            &format!("{said} {}", whereabouts(existence)),
        ),
        (DiffResult::Takes, _) => return None,
    };
    Some(placed(verdict, diff))
}

fn gone(entry: &ResourceEntry) -> Verdict {
    Verdict::new(&codes::GONE, &whereabouts(&Existence::Gone))
        .shown()
        .hinted(prose!(
            "Some services answer so for an object that the credentials may not see. If that is not the case, run {}. Forget the resource only if that fails too.",
            ShellCommand::pulumi_refresh(entry.urn.as_str())
        ))
        .cured_by([Cure::recipe("forget-gone-resource").on(&entry.urn)])
}

/// What was read would make the provider replace the object.
fn drifted_too_far(
    consultation: &Consultation,
    after: &DiffResult,
    secrets: &Arc<SecretTexts>,
) -> Verdict {
    let mask = mask_of(consultation, secrets);
    let faults = consultation.faults.iter().take(MOST_NAMED);
    let values: String = faults
        .map(|it| described(it, &mask, STATE_AND_CLOUD) + " ")
        .collect();
    let fact = format!(
        "The cloud's object is not what the stored inputs describe. {values}Once it is read anew, the provider would {}.",
        deed(after)
    );
    Verdict::new(&codes::DIFFERS_FROM_CLOUD, &fact).hinted("No edit is offered. Look at the object in the cloud, and do not refresh until the program describes it.")
}

/// The cloud has the stored outputs, and the provider would change them.
fn drifted(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Verdict {
    let (entry, mask) = (consultation.stored(), mask_of(consultation, secrets));
    let read = consultation.anew.as_ref().map_or(entry, |it| &it.entry);
    let mut sentences = vec![of_diff(&consultation.diff)];
    let mut differing = Vec::new();
    for path in consultation.diff.paths() {
        let [input, output] =
            [&entry.inputs, &read.outputs].map(|it| it.at(path).cloned().unwrap_or_default());
        let place = PropertyPath::of(&["outputs"]).join(path);
        differing.extend(
            differences(&input, &output)
                .into_iter()
                .map(|it| Difference {
                    path: place.join(&it.path),
                    ..it
                }),
        );
    }
    let each = differing
        .iter()
        .map(|it| described(it, &mask, ["the stored input", "the cloud has"]));
    sentences.extend(each.take(MOST_NAMED));
    sentences.push("The cloud agrees with the stored outputs, so the object is not what the stored inputs say.".to_owned());
    Verdict::new(&codes::REAL_CHANGE, &sentences.join(" "))
        .shown()
        .hinted(DRIFT)
}

/// The stored outputs have what another entry manages.
fn undoing(consultation: &Consultation, foreign: &ForeignValue) -> Option<Verdict> {
    let is_at_risk = foreign.is_recorded && !consultation.question.is_steady;
    let (key, manager) = (
        &foreign.key,
        foreign.manager.as_ref().filter(|_| is_at_risk)?,
    );
    let fact = format!(
        "A refresh has recorded in `{key}` what {} manages, and `up` would take that away.",
        manager.label()
    );
    let verdict = Verdict::new(&codes::UNDOES_ANOTHER, &fact).endangering(Danger::Undoes);
    Some(
        verdict
            .at(&PropertyPath::of(&["outputs", key]))
            .ignoring(key),
    )
}

fn put_there_by_another(
    consultation: &Consultation,
    foreign: &ForeignValue,
    secrets: &Arc<SecretTexts>,
) -> Verdict {
    let difference = Difference {
        path: PropertyPath::of(&["outputs", &foreign.key]),
        before: consultation.stored().outputs.get(&foreign.key).cloned(),
        after: Some(foreign.value.clone()),
    };
    let mut mask = mask_of(consultation, secrets);
    mask.learn(
        &consultation
            .stored()
            .with_output(&foreign.key, foreign.value.clone())
            .tree(),
    );
    let fact = format!(
        "{} No entry of this stack put that there.",
        described(&difference, &mask, STATE_AND_CLOUD)
    );
    let verdict = Verdict::new(&codes::DIFFERS_FROM_CLOUD, &fact).hinted(KEEP_FOREIGN);
    verdict.at(&difference.path).ignoring(&foreign.key)
}

fn renamed_type(entry: &ResourceEntry, token: &str) -> Verdict {
    let fact = format!(
        "The provider has the type as `{token}` now, by its schema's aliases, and reads the entry under that."
    );
    Verdict::new(&codes::TYPE_REMOVED, &fact)
        .shown()
        .hinted(RENAMED)
        .cured_by([retyping(entry, token)])
}

pub const RENAMED: &str = "Use the new type in the program. Its SDK passes the alias on, so the state needs the edit only if the preview then fails, or deletes the resource.";
pub(super) const WHOSE_ACCOUNT: &str = "Edit nothing, and do not refresh before you have checked whom you are logged in as, and where the provider points.";
const KEEP_FOREIGN: &str = "No edit is offered: once the state records that, by a refresh too, `up` takes it away. To keep it, put it in the program, or have Pulumi ignore it.";
pub const DRIFT: &str = "Do not edit the state. If the cloud is right, put its value in the program, or have Pulumi ignore it; otherwise Pulumi will change the object back.";
const STATE_AND_CLOUD: [&str; 2] = ["the state", "the cloud has"];

fn placed(mut verdict: Verdict, diff: &DiffResult) -> Verdict {
    verdict.path = verdict.path.or(diff.paths().first().map(|path| {
        PropertyPath::of(&["outputs"])
            .join(&path[..1.min(path.len())])
            .to_string()
    }));
    if diff.replaces() {
        verdict.severity = Severity::Warning;
        verdict.danger = Danger::UnaskedLoss;
    }
    verdict
}

/// What it refuses is then the stored inputs, which no run gives it in place of the program's.
fn takes_the_programs_inputs(consultation: &Consultation) -> bool {
    consultation
        .foreseen
        .as_ref()
        .is_some_and(|it| !it.rejects())
        && consultation.existence == Existence::There
}

fn incurable(consultation: &Consultation) -> Verdict {
    let why = match (&consultation.anew, consultation.objections.as_slice()) {
        (_, [first, ..]) => format!("It rejects the stored inputs too: “{first}”"),
        (Some(anew), _) => format!("Read anew: {}", of_diff(&anew.diff)),
        (None, _) => format!(
            "{} No conversion helps, of at most {MOST_TRIES} tried.",
            whereabouts(&consultation.existence)
        ),
    };
    let verdict = Verdict::new(
        &codes::ENTRY_REJECTED,
        &format!("{} {why}", of_diff(&consultation.diff)),
    );
    // It was given the stored inputs, and may take the program's.
    let verdict = match consultation.foreseen {
        Some(_) => verdict,
        None => verdict.likely(Test::Preview),
    };
    verdict.hinted(
        "No edit is offered. `stackmend log STATE NAME` shows the entry's earlier versions. The provider's version that wrote it may still read it.",
    )
}

fn mask_of(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Mask {
    let mut mask = Mask::new(false, false).beside(secrets);
    let read = consultation.anew.iter().map(|it| &it.entry);
    for entry in read.chain([consultation.stored()]) {
        mask.learn(&entry.tree());
    }
    mask
}

/// Why the correction is not offered, and what is left to do.
fn held_back(consultation: &Consultation, restraint: Restraint) -> Prose {
    let ignored: Vec<String> = consultation
        .foreign_values
        .iter()
        .map(|it| format!("`{}`", it.key))
        .collect();
    match restraint {
        Restraint::WouldUndo => KEEP_FOREIGN.into(),
        Restraint::PreviewDisagrees => "No edit is offered, since the program and the stored inputs disagree here. `stackmend log STATE NAME` shows the entry's earlier versions.".into(),
        Restraint::OnlyNames if ignored.is_empty() => prose!("No edit is offered, since only names show that these credentials reach the stack's own objects. If they do, {} records it. If the cloud is right, put its value in the program too.", ShellCommand::pulumi_refresh(consultation.stored().urn.as_str())),
        Restraint::OnlyNames => prose!("No edit is offered, since only names show that these credentials reach the stack's own objects. Do not refresh before the program has Pulumi ignore {}, or `up` would take that away.", ignored.join(", ")),
    }
}

fn correctable(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Verdict {
    let Consultation {
        diff, anew, faults, ..
    } = consultation;
    let mask = mask_of(consultation, secrets);
    let is_read = consultation.is_read();
    let sides = |fault: &Difference| match top_key(fault) {
        Some(key) if consultation.is_news(key) => STATE_AND_CLOUD,
        _ => ["the state", "the provider takes"],
    };
    let mut sentences = Vec::from_iter((*diff != DiffResult::Takes).then(|| of_diff(diff)));
    sentences.extend(
        faults
            .iter()
            .take(MOST_NAMED)
            .map(|fault| described(fault, &mask, sides(fault))),
    );
    if faults.len() > MOST_NAMED {
        sentences.push(format!(
            "It is so in {}.",
            count(faults.len() - MOST_NAMED, "more place")
        ));
    } else if faults.is_empty() {
        sentences.push("Only the provider's own records in it are wrong.".to_owned());
    }
    if let Some(after) = anew.as_ref().filter(|it| it.diff != DiffResult::Takes) {
        sentences.push(format!(
            "The cloud also differs from the stored inputs, so afterwards `up` would {}.",
            deed(&after.diff)
        ));
    }
    let code = match diff {
        DiffResult::Rejects(_) => &codes::ENTRY_REJECTED,
        _ if is_read => &codes::DIFFERS_FROM_CLOUD,
        _ => &codes::ENTRY_MISFITS,
    };
    let mut verdict = Verdict::new(code, &sentences.join(" "));
    verdict.path = faults
        .first()
        .map(|fault| mask.shown_path(&fault.path, |_| false).to_string());
    if !consultation.filled_from_inputs().is_empty() && consultation.question.declared.is_none() {
        verdict.hint = "This takes the stored input for right. If that is what was edited, a preview is clean already: preview first.".into();
        verdict.support = Support::Likely(Test::Preview);
    }
    if let Some(restraint) = consultation.restraint {
        verdict.hint = held_back(consultation, restraint);
        if restraint != Restraint::WouldUndo {
            verdict.support = Support::Likely(Test::PreviewRefresh);
        }
    }
    let is_only_stale = *diff == DiffResult::Takes
        && anew.as_ref().is_some_and(|it| it.diff == DiffResult::Takes)
        && faults.iter().all(|it| {
            it.before.as_ref().map(Json::json_type) == it.after.as_ref().map(Json::json_type)
        });
    if is_only_stale && verdict.path.as_deref() != Some("id") {
        verdict.severity = Severity::Note;
    }
    placed(verdict, diff)
}

fn described(fault: &Difference, mask: &Mask, [holder, source]: [&str; 2]) -> String {
    let value = |value: &Option<Json>| match value {
        None => "nothing".to_owned(),
        Some(inner) => {
            let shown = mask.show(&fault.path, Some(inner)).filter(|text| {
                text.len() <= LONGEST_QUOTED && !text.contains(crate::json::special::MASK)
            });
            shown.map_or_else(
                || with_article(inner.type_name()),
                |text| format!("`{text}`"),
            )
        }
    };
    let (path, before, after) = (
        mask.shown_path(&fault.path, |_| false),
        value(&fault.before),
        value(&fault.after),
    );
    let after = if after == before {
        "another".to_owned()
    } else {
        after
    };
    format!("At `{path}` {holder} has {before}, and {source} {after}.")
}

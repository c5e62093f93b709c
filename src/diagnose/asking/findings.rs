//! A provider's answers as findings.

use std::sync::Arc;

use super::anew::Existence;
use super::consult::{Consultation, Restraint};
use super::drift::ForeignValue;
use super::faults::top_key;
use super::informant::{ResourceEntry, Stance};
use super::question::ProviderCase;
use super::search::MOST_TRIES;
use super::successors::retyping;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::command::ShellCommand;
use crate::diagnose::account::Account;
use crate::json::path::PropertyPath;
use crate::json::{Difference, Json};
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::words::{at_most, count, with_article};

/// A longer value is not quoted in a sentence.
const LONGEST_QUOTED: usize = 60;
const MOST_NAMED: usize = 3;

/// `consulted` are the answers of the provider of `case`.
pub fn of_case(
    case: &ProviderCase,
    account: Account,
    consulted: &[Consultation],
    secrets: &Arc<SecretTexts>,
) -> Vec<Finding> {
    let mut found = Vec::from_iter(of_account(case, account, consulted));
    let is_told =
        |it: &&Consultation| account == Account::Another && it.existence != Existence::NotLookedFor;
    for consultation in consulted.iter().filter(|it| !is_told(it)) {
        let urn = &consultation.stored().urn;
        found.extend(of_entry(consultation, secrets).map(|finding| Finding {
            urn: Some(urn.to_string()),
            urns: vec![urn.to_string()],
            ..finding
        }));
    }
    found.extend(unread_together(case, consulted));
    found.extend(of_closed(case));
    found
}

fn of_account(
    case: &ProviderCase,
    account: Account,
    consulted: &[Consultation],
) -> Option<Finding> {
    let amiss: Vec<&Consultation> = consulted.iter().filter(|it| is_amiss(it)).collect();
    if account == Account::InDoubt && amiss.is_empty() {
        let fact = "The provider does not find all of the stack's objects, and only names speak for the others. The credentials may be for another account or server.";
        return Some(
            Finding::new(&codes::CANNOT_TELL, fact)
                .on(&case.provider, "")
                .hinted(WHOSE_ACCOUNT),
        );
    }
    if account != Account::Another {
        return None;
    }
    let namesake = amiss.iter().find_map(|it| match &it.existence {
        Existence::Namesake(key) => Some(format!(
            " What has the name of {} has another `{key}`.",
            it.stored().urn.name()
        )),
        _ => None,
    });
    let names = amiss.iter().map(|it| it.stored().urn.name().to_owned());
    let fact = if amiss.is_empty() {
        "The provider does not find the stack's other objects.".to_owned()
    } else {
        format!(
            "The provider does not find {} of its {}: {}.{}",
            amiss.len(),
            count(case.managed, "resource"),
            at_most(5, names).join(", "),
            namesake.unwrap_or_default()
        )
    };
    let mut finding = Finding::new(&codes::WRONG_ACCOUNT, &fact).on(&case.provider, "");
    finding.also_about(amiss.iter().map(|it| &it.stored().urn));
    finding.extra.is_unasked_loss = true;
    Some(finding)
}

pub fn of_closed(case: &ProviderCase) -> Option<Finding> {
    let first = case.closed.first()?;
    let fact = format!(
        "No provider was asked about {} with a secret that cannot be opened.",
        count(case.closed.len(), "resource")
    );
    let mut finding = Finding::new(&codes::CANNOT_TELL, &fact)
        .on(first, "")
        .hinted(
            case.opener
                .hint("use `--stack NAME` or a `--show-secrets` export"),
        );
    finding.also_about(case.closed.iter().map(|it| &it.urn));
    Some(finding)
}

/// A provider that could not be started, or that stopped answering. `cause` is a sentence.
pub fn of_silence(case: &ProviderCase, answered: usize, cause: &str) -> Finding {
    let unasked = case.questions.len() + case.closed.len() - answered;
    let fact = format!(
        "{cause} So nothing is known of {}.",
        count(unasked, "resource")
    );
    Finding::new(&codes::PROVIDER_UNAVAILABLE, &fact).on(&case.provider, "")
}

fn is_amiss(consultation: &Consultation) -> bool {
    matches!(
        consultation.existence,
        Existence::NotFound | Existence::Namesake(_) | Existence::Another(_)
    )
}

/// Objects that cannot be read mostly have one cause, such as the credentials.
fn unread_together(case: &ProviderCase, consulted: &[Consultation]) -> Option<Finding> {
    let sound = consulted
        .iter()
        .filter(|it| it.stance == Stance::Takes && !it.question.is_named);
    let unread: Vec<&Consultation> = sound
        .filter(|it| matches!(it.existence, Existence::Unknown(_)))
        .collect();
    let first = unread.first()?;
    let fact = format!(
        "The provider has no objection to {}, but could not look in the cloud. {}: {}",
        count(unread.len(), "resource"),
        first.stored().urn.label(),
        whereabouts(&first.existence)
    );
    let mut finding = Finding::new(&codes::CANNOT_TELL, &fact).on(&case.provider, "");
    finding.also_about(unread.iter().map(|it| &it.stored().urn));
    Some(finding)
}

fn of_entry(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Option<Finding> {
    let Consultation {
        stance,
        existence,
        question,
        ..
    } = consultation;
    let foreign = &consultation.foreign_values;
    if let Some(finding) = foreign.iter().find_map(|it| undoing(consultation, it)) {
        return Some(finding);
    }
    if consultation.correction().is_some() {
        return Some(correctable(consultation, secrets));
    }
    if let Some(value) = foreign
        .iter()
        .find(|it| !it.is_recorded && it.manager.is_none())
        && *stance == Stance::Takes
    {
        return Some(put_there_by_another(consultation, value, secrets));
    }
    if let Some(token) = &consultation.successor {
        return Some(renamed_type(&question.entry, token));
    }
    let said = attitude(stance);
    let finding = match (stance, existence) {
        (_, Existence::Gone) => Finding::new(&codes::GONE, &whereabouts(existence))
            .hinted(format!(
                "Run `{}`. Forget the resource only if that fails too.",
                ShellCommand::pulumi_refresh(question.entry.urn.as_str())
            ))
            .cured_by([Cure::recipe("forget-gone-resource").on(&question.entry.urn)]),
        (Stance::Rejects(_), _) => incurable(consultation),
        (_, Existence::There)
            if let Some(anew) = consultation
                .anew
                .as_ref()
                .filter(|it| it.stance.replaces() && it.stance != *stance) =>
        {
            let fact = format!(
                "The cloud's object is not what the stored inputs describe. {}",
                attitude(&anew.stance)
                    .replace("The provider", "Once it is read anew, the provider")
            );
            Finding::new(&codes::DIFFERS_FROM_CLOUD, &fact).hinted("No edit is offered. Look at the object in the cloud, and do not refresh until the program describes it.")
        }
        (Stance::Changes { .. }, _) if question.is_steady => return None,
        (Stance::Changes { .. }, Existence::There) => {
            let fact = format!(
                "{said} The cloud agrees with the stored outputs, so the object is not what the stored inputs say."
            );
            Finding::new(&codes::REAL_CHANGE, &fact).hinted(DRIFT)
        }
        (Stance::Changes { .. }, _) => {
            let fact = format!(
                "{said} {} No conversion of what is stored ends that.",
                whereabouts(existence)
            );
            Finding::new(&codes::CANNOT_TELL, &fact)
        }
        (Stance::Takes, _) if is_amiss(consultation) => {
            Finding::new(&codes::CANNOT_TELL, &whereabouts(existence)).hinted(WHOSE_ACCOUNT)
        }
        (Stance::Takes, Existence::Unknown(_)) if question.is_named => Finding::new(
            &codes::CANNOT_TELL,
            &format!("{said} {}", whereabouts(existence)),
        ),
        (Stance::Takes, _) => return None,
    };
    Some(placed(finding, stance))
}

/// The stored outputs have what another entry manages.
fn undoing(consultation: &Consultation, foreign: &ForeignValue) -> Option<Finding> {
    let is_at_risk = foreign.is_recorded && !consultation.question.is_steady;
    let (key, manager) = (
        &foreign.key,
        foreign.manager.as_ref().filter(|_| is_at_risk)?,
    );
    let fact = format!(
        "A refresh has recorded in `{key}` what {} manages, and `up` would take that away.",
        manager.label()
    );
    let hint = format!("Do not run `up` before the program has Pulumi ignore `{key}` here.");
    let mut finding = Finding::new(&codes::UNDOES_ANOTHER, &fact).hinted(hint);
    finding.path = Some(PropertyPath::of(&["outputs", key]).to_string());
    finding.extra.key_to_ignore = Some(key.clone());
    Some(finding)
}

fn put_there_by_another(
    consultation: &Consultation,
    foreign: &ForeignValue,
    secrets: &Arc<SecretTexts>,
) -> Finding {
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
        described(&difference, &mask, true)
    );
    let mut finding = Finding::new(&codes::DIFFERS_FROM_CLOUD, &fact).hinted(KEEP_FOREIGN);
    finding.path = Some(difference.path.to_string());
    finding.extra.key_to_ignore = Some(foreign.key.clone());
    finding
}

fn renamed_type(entry: &ResourceEntry, token: &str) -> Finding {
    let fact = format!(
        "The provider has the type as `{token}` now, by its schema's aliases, and reads the entry under that."
    );
    Finding::new(&codes::TYPE_REMOVED, &fact)
        .hinted(RENAMED)
        .cured_by([retyping(entry, token)])
}

pub const RENAMED: &str = "Use the new type in the program. Its SDK passes the alias on, so the state needs the edit only if the preview then fails, or deletes the resource.";
const WHOSE_ACCOUNT: &str = "Edit nothing, and do not refresh. Check whom you are logged in as, and where the provider points.";
const KEEP_FOREIGN: &str = "No edit is offered: once the state records that, by a refresh too, `up` takes it away. To keep it, put it in the program, or have Pulumi ignore it.";
pub const DRIFT: &str = "Do not edit the state. `up` would change the object back; if the cloud is right, put its value in the program.";

fn placed(mut finding: Finding, stance: &Stance) -> Finding {
    finding.path = finding.path.or(stance.paths().first().map(|path| {
        PropertyPath::of(&["outputs"])
            .join(&path[..1.min(path.len())])
            .to_string()
    }));
    if stance.replaces() {
        finding.severity = Severity::Warning;
        finding.extra.is_unasked_loss = true;
    }
    finding
}

fn incurable(consultation: &Consultation) -> Finding {
    let why = match (&consultation.anew, consultation.objections.as_slice()) {
        (_, [first, ..]) => format!("It rejects the stored inputs too: “{first}”"),
        (Some(anew), _) => format!("Read anew: {}", attitude(&anew.stance)),
        (None, _) => format!(
            "{} No conversion helps, of at most {MOST_TRIES} tried.",
            whereabouts(&consultation.existence)
        ),
    };
    Finding::new(&codes::ENTRY_REJECTED, &format!("{} {why}", attitude(&consultation.stance))).hinted(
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
fn held_back(consultation: &Consultation, restraint: Restraint) -> String {
    let ignored: Vec<String> = consultation
        .foreign_values
        .iter()
        .map(|it| format!("`{}`", it.key))
        .collect();
    match restraint {
        Restraint::WouldUndo => KEEP_FOREIGN.to_owned(),
        Restraint::PreviewDisagrees => "No edit is offered, since the program and the stored inputs disagree here. `stackmend log STATE NAME` shows the entry's earlier versions.".to_owned(),
        Restraint::OnlyNames if ignored.is_empty() => format!(
            "No edit is offered, since only names show that these credentials reach the stack's own objects. If they do, `{}` records it. If the cloud is right, put its value in the program too.",
            ShellCommand::pulumi_refresh(consultation.stored().urn.as_str())
        ),
        Restraint::OnlyNames => format!(
            "No edit is offered, since only names show that these credentials reach the stack's own objects. Do not refresh before the program has Pulumi ignore {}, or `up` would take that away.",
            ignored.join(", ")
        ),
    }
}

fn correctable(consultation: &Consultation, secrets: &Arc<SecretTexts>) -> Finding {
    let Consultation {
        stance,
        anew,
        faults,
        ..
    } = consultation;
    let mask = mask_of(consultation, secrets);
    let is_read = consultation.is_read();
    let is_the_clouds =
        |fault: &Difference| top_key(fault).is_some_and(|key| consultation.is_news(key));
    let mut sentences = Vec::from_iter((*stance != Stance::Takes).then(|| attitude(stance)));
    sentences.extend(
        faults
            .iter()
            .take(MOST_NAMED)
            .map(|fault| described(fault, &mask, is_the_clouds(fault))),
    );
    if faults.len() > MOST_NAMED {
        sentences.push(format!(
            "It is so in {}.",
            count(faults.len() - MOST_NAMED, "more place")
        ));
    } else if faults.is_empty() {
        sentences.push("Only the provider's own records in it are wrong.".to_owned());
    }
    if let Some(after) = anew.as_ref().filter(|it| it.stance != Stance::Takes) {
        sentences.push(format!(
            "The cloud also differs from the stored inputs, so afterwards `up` would {}.",
            deed(&after.stance)
        ));
    }
    let code = match stance {
        Stance::Rejects(_) => &codes::ENTRY_REJECTED,
        _ if is_read => &codes::DIFFERS_FROM_CLOUD,
        _ => &codes::ENTRY_MISFITS,
    };
    let mut finding = Finding::new(code, &sentences.join(" "));
    finding.path = faults
        .first()
        .map(|fault| mask.shown_path(&fault.path, |_| false).to_string());
    if !consultation.filled_from_inputs().is_empty() && consultation.question.declared.is_none() {
        "This takes the stored input for right. If that is what was edited, a preview is clean already: preview first.".clone_into(&mut finding.hint);
    }
    if let Some(restraint) = consultation.restraint {
        finding.hint = held_back(consultation, restraint);
    }
    let is_only_stale = *stance == Stance::Takes
        && anew.as_ref().is_some_and(|it| it.stance == Stance::Takes)
        && faults.iter().all(|it| {
            it.before.as_ref().map(Json::json_type) == it.after.as_ref().map(Json::json_type)
        });
    if is_only_stale && finding.path.as_deref() != Some("id") {
        finding.severity = Severity::Note;
    }
    placed(finding, stance)
}

fn described(fault: &Difference, mask: &Mask, is_the_clouds: bool) -> String {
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
    let source = if is_the_clouds {
        "the cloud has"
    } else {
        "the provider takes"
    };
    let after = if after == before {
        "another".to_owned()
    } else {
        after
    };
    format!("At `{path}` the state has {before}, and {source} {after}.")
}

/// A sentence.
pub fn attitude(stance: &Stance) -> String {
    match stance {
        Stance::Takes => "The provider takes the entry as it is.".to_owned(),
        Stance::Changes { .. } => format!("The provider would {}.", deed(stance)),
        Stance::Rejects(words) => format!("The provider cannot read the entry; {words}"),
    }
}

/// Only top-level keys are named, since those below may be inside a secret.
pub fn deed(stance: &Stance) -> String {
    let (verb, paths) = match stance {
        Stance::Changes { replacing, .. } if !replacing.is_empty() => {
            ("replace it", replacing.iter().collect())
        }
        _ => ("update it", stance.paths()),
    };
    let mut keys: Vec<String> = paths
        .iter()
        .filter_map(|path| Some(format!("`{}`", path.field()?)))
        .collect();
    keys.dedup();
    if keys.is_empty() {
        verb.to_owned()
    } else {
        format!("{verb}, for {}", at_most(4, keys).join(", "))
    }
}

/// A sentence.
pub fn whereabouts(existence: &Existence) -> String {
    match existence {
        Existence::NotLookedFor => "No cloud holds it.",
        Existence::There => "The provider finds the object in the cloud.",
        Existence::Echoed => "The provider gives back only what it was sent, which shows nothing of the cloud.",
        Existence::NotFound => "The provider does not find the object, and nothing shows that it looks in the stack's own account. So it may be gone, or the credentials may be for another.",
        Existence::Gone => "The provider does not find the object, though it finds others that are the stack's very own.",
        Existence::Unproven => "The provider finds an object of its name, and nothing shows that to be the stack's own.",
        Existence::Namesake(key) => return format!("What has its name has another `{key}`. So it was made again, or it is another account's."),
        Existence::Another(key) => return format!("Its id leads to an object with another `{key}`."),
        Existence::Unknown(why) => why,
    }
    .to_owned()
}

//! The finding for a diff that no recipe knows, by who is behind it.

use super::parties::{Origin, Parties, is_listed_as_default};
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::check::remedy::{Operand, Operation};
use crate::diagnose::step::Diff;
use crate::facts::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;

const UNCHANGED: &str = "The program did not change.";

/// `cause` is how the values differ, by themselves.
pub fn finding(parties: &Parties<'_>, diff: &Diff, cause: &'static Code) -> Finding {
    let is_plain = *cause == codes::REAL_CHANGE;
    match parties.origin() {
        Origin::AutoName => lost_auto_name(parties),
        Origin::Default if is_plain || *cause == codes::SERVER_ADDED => new_default(),
        Origin::Input if is_plain => stale_input(parties),
        Origin::Unread if diff.replaces && is_only_reason(parties) => never_read(parties),
        Origin::Output if is_plain => other_output(parties),
        _ if *cause == codes::OUTPUT_LOST => {
            Finding::new(cause, "").asking(value_inquiry(parties, "outputs"))
        }
        Origin::Output if *cause != codes::MASKED_BY_SECRET => respelled_output(parties, cause),
        Origin::Nobody if is_plain => {
            Finding::new(&codes::EQUAL_VALUES, "The program and the state agree.")
        }
        Origin::Unseen if is_plain => Finding::new(&codes::MASKED_BY_SECRET, UNCHANGED),
        _ if is_plain => real_change(parties),
        _ => Finding::new(cause, ""),
    }
}

/// Whether `ignoreChanges` is one of the right answers.
pub fn can_be_ignored(finding: &Finding) -> bool {
    [
        &codes::OUTPUT_LOST,
        &codes::NEW_DEFAULT,
        &codes::NEVER_READ,
        &codes::STALE_INPUT,
    ]
    .iter()
    .any(|code| finding.is(code))
}

fn place(field: &str, parties: &Parties<'_>) -> PropertyPath {
    PropertyPath::of(&[field]).join(parties.path)
}

fn value_inquiry(parties: &Parties<'_>, field: &str) -> Inquiry {
    Inquiry::Value {
        urn: parties.step.urn.clone(),
        path: place(field, parties),
        declared: parties.declared.cloned(),
    }
}

fn copy(parties: &Parties<'_>, from: &str, to: &str) -> Cure {
    let [from, to] = [from, to].map(|field| place(field, parties).to_query());
    Cure::steps(vec![Operation::Copy { from, to }]).on(&parties.step.urn)
}

/// Whether no input that the program changed forces the same replacement.
fn is_only_reason(parties: &Parties<'_>) -> bool {
    let mut others = parties
        .step
        .diffs
        .iter()
        .filter(|diff| diff.replaces && diff.path != *parties.path);
    others.all(|diff| Parties::at(parties.step, &diff.path).origin() != Origin::Program)
}

fn real_change(parties: &Parties<'_>) -> Finding {
    let fact = match (parties.input, parties.declared) {
        (None, _) => "The program sets this, and the state has no such input.",
        (_, None) => "The program no longer sets this.",
        _ => "The program's value is not the stored input.",
    };
    Finding::new(&codes::REAL_CHANGE, fact).asking(value_inquiry(parties, "inputs"))
}

fn new_default() -> Finding {
    let fact = "The program does not set this. The provider fills it in, from its own defaults or \
                its settings, and now otherwise than the state has it.";
    Finding::new(&codes::NEW_DEFAULT, fact)
}

fn stale_input(parties: &Parties<'_>) -> Finding {
    let follow = copy(parties, "outputs", "inputs")
        .labelled("Let the stored input follow the stored output");
    Finding::new(&codes::STALE_INPUT, "")
        .cured_by(parties.step.destroys().then_some(follow))
        .asking(value_inquiry(parties, "inputs"))
}

fn other_output(parties: &Parties<'_>) -> Finding {
    let lead = format!("{UNCHANGED} It and the stored input agree, and the stored output differs");
    let finding = if Facts::of_type(parties.step.urn.type_token()).has_no_cloud() {
        let follow = copy(parties, "inputs", "outputs").labelled("Let the output follow its input");
        Finding::new(
            &codes::OUTPUT_DIFFERS,
            &format!("{lead}. No cloud holds this resource, so the state was changed."),
        )
        .hinted(
            "No refresh fixes it. Take the value from an earlier state, or from the stored input.",
        )
        .cured_by([follow])
    } else {
        Finding::new(
            &codes::OUTPUT_DIFFERS,
            &format!("{lead}: the state was edited, or the cloud has changed."),
        )
    };
    finding.asking(value_inquiry(parties, "outputs"))
}

/// The service may normalise the value. But case matters in a key, and then the state is wrong.
fn respelled_output(parties: &Parties<'_>, cause: &Code) -> Finding {
    let hint = "`pulumi refresh --preview-only` tells whether the cloud has it so. If it would bring \
                the program's value back, the state is wrong, and that refresh fixes it. If not, \
                the service rewrites the value: use its form in the program.";
    Finding::new(
        cause,
        &format!("{UNCHANGED} The stored output is not as the stored input."),
    )
    .hinted(hint)
    .asking(value_inquiry(parties, "outputs"))
}

fn never_read(parties: &Parties<'_>) -> Finding {
    let why = if parties.is_imported() {
        ", which the import did not read"
    } else {
        ""
    };
    if parties.declared.is_some() {
        let fact = format!(
            "The program sets this, and the state has no value for it{why}. So the object may well have it already."
        );
        return Finding::new(&codes::NEVER_READ, &fact).cured_by(store_output(parties));
    }
    let fact = format!(
        "{UNCHANGED} No input has this key, and the state has no output for it{why}. So the \
         provider compares its own default with nothing."
    );
    Finding::new(&codes::NEVER_READ, &fact)
        .cured_by(store_output(parties))
        .asking(value_inquiry(parties, "outputs"))
}

fn store_output(parties: &Parties<'_>) -> Option<Cure> {
    let key = parties.path.field().filter(|_| parties.path.len() == 1)?;
    let is_text = parties
        .declared
        .is_none_or(|declared| declared.as_str().is_some());
    let cure = Cure::recipe("set-missing-output")
        .with("key", key)
        .on(&parties.step.urn);
    is_text.then(|| Cure {
        is_last_resort: true,
        ..cure.labelled("If it is a text, store what you see in the cloud")
    })
}

/// A bridged provider keeps a name that it made only while the stored inputs list it among their defaults, or have no such list.
fn lost_auto_name(parties: &Parties<'_>) -> Finding {
    let step = parties.step;
    let lead = "The program does not set this name. The provider made up a new one";
    let inputs = step.old.get("inputs").map_or(&[][..], Json::members);
    let list = inputs
        .iter()
        .find(|member| Facts::is_list_of_defaults(&member.key));
    let (Some(list), Some(key), 1) = (list, parties.path.field(), parties.path.len()) else {
        return Finding::new(
            &codes::LOST_AUTO_NAME,
            &format!("{lead}, in place of the stored one."),
        );
    };
    if is_listed_as_default(&step.old, parties.path) {
        return Finding::new(
            &codes::LOST_AUTO_NAME,
            &format!("{lead}, in place of the stored one."),
        );
    }
    let path = PropertyPath::of(&["inputs", &list.key]).to_query();
    let step_to_take = if list.value.is_empty() {
        Operation::remove(path)
    } else {
        let keys: Vec<Json> = list
            .value
            .items()
            .iter()
            .cloned()
            .chain([key.into()])
            .collect();
        Operation::Set {
            path,
            value: Operand::public(&keys.into()),
        }
    };
    let fact = format!(
        "{lead}, since the stored `{}` does not list the old one as its own.",
        list.key
    );
    let cure = Cure::steps(vec![step_to_take])
        .on(&step.urn)
        .labelled("Let the provider keep the stored name");
    Finding::new(&codes::LOST_AUTO_NAME, &fact).cured_by([cure])
}

//! Who is behind a diff, by its own three values and their history.

use super::family::Rules;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::remedy::{Operand, Operation};
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::property::Property;
use crate::diagnose::diffs::values::{Origin, Values, is_hidden};
use crate::diagnose::history::past::Agent;
use crate::facts::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::runs::step::{Diff, is_listed_as_default};

pub const RULES: Rules = Rules {
    of_property: &[
        lost_auto_name,
        new_default,
        stale_input,
        never_read,
        other_output,
        state_changed,
    ],
    ..Rules::NONE
};

const UNCHANGED: &str = "The program did not change.";

fn copy(property: &Property<'_>, from: &str, to: &str) -> Cure {
    let [from, to] = [from, to].map(|field| {
        PropertyPath::of(&[field])
            .join(&property.diff.path)
            .to_query()
    });
    Cure::steps(vec![Operation::Copy { from, to }]).on(&property.step.urn)
}

/// A bridged provider keeps a name that it made only while the stored inputs list it among their defaults, or have no such list.
fn lost_auto_name(property: &Property<'_>) -> Option<Verdict> {
    if property.origin != Origin::AutoName {
        return None;
    }
    let (step, path) = (property.step, &property.diff.path);
    let verdict = |why: &str| {
        let fact =
            format!("The program does not set this name. The provider made up a new one, {why}.");
        Verdict::new(&codes::LOST_AUTO_NAME, &fact).unasked()
    };
    let inputs = step.old.get("inputs").map_or(&[][..], Json::members);
    let list = inputs
        .iter()
        .find(|member| Facts::is_list_of_defaults(&member.key));
    let is_unlisted = path.len() == 1 && !is_listed_as_default(&step.old, path);
    let Some((list, key)) = list.zip(path.field()).filter(|_| is_unlisted) else {
        return Some(verdict("in place of the stored one"));
    };
    let path = PropertyPath::of(&["inputs", &list.key]).to_query();
    let operation = if list.value.is_empty() {
        Operation::remove(path)
    } else {
        let keys: Vec<Json> = list
            .value
            .items()
            .iter()
            .cloned()
            .chain([key.into()])
            .collect();
        let value = Operand::public(&keys.into());
        Operation::Set { path, value }
    };
    let cure = Cure::steps(vec![operation])
        .on(&step.urn)
        .labelled("Let the provider keep the stored name");
    let why = format!(
        "since the stored `{}` does not list the old one as its own",
        list.key
    );
    Some(verdict(&why).cured_by([cure]))
}

fn new_default(property: &Property<'_>) -> Option<Verdict> {
    let fact = "The program does not set this. The provider fills it in, from its own defaults or \
                its settings, and now otherwise than the state has it.";
    (property.origin == Origin::Default
        && (property.is_plain() || property.differs_as(&codes::SERVER_ADDED)))
    .then(|| {
        Verdict::new(&codes::NEW_DEFAULT, fact)
            .unasked()
            .ignoring(&property.diff.path)
    })
}

fn stale_input(property: &Property<'_>) -> Option<Verdict> {
    (property.origin == Origin::Input && property.is_plain()).then(|| {
        let follow = copy(property, "outputs", "inputs")
            .labelled("Let the stored input follow the stored output");
        Verdict::new(&codes::STALE_INPUT, "")
            .unasked()
            .ignoring(&property.diff.path)
            .cured_by(property.step.destroys().then_some(follow))
            .asking(property.input_inquiry())
    })
}

/// The state has no value for what forces a replacement, and the program changed nothing else that does.
fn never_read(property: &Property<'_>) -> Option<Verdict> {
    let Property {
        step, diff, values, ..
    } = property;
    let is_the_programs = |other: &Diff| {
        other.replaces
            && other.path != diff.path
            && Values::at(step, &other.path).origin() == Origin::Program
    };
    if property.origin != Origin::Unread || !diff.replaces || step.diffs.iter().any(is_the_programs)
    {
        return None;
    }
    let why = if values.is_imported() {
        ", which the import did not read"
    } else {
        ""
    };
    let verdict = if values.declared.is_some() {
        let fact = format!(
            "The program sets this, and the state has no value for it{why}. So the object may well have it already."
        );
        Verdict::new(&codes::NEVER_READ, &fact)
    } else {
        let fact = format!(
            "{UNCHANGED} No input has this key, and the state has no output for it{why}. So the \
             provider may compare its own default with nothing."
        );
        Verdict::new(&codes::NEVER_READ, &fact).asking(property.output_inquiry())
    };
    let is_text = diff.path.len() == 1 && values.declared.is_none_or(|it| it.as_str().is_some());
    let store = diff.path.field().filter(|_| is_text).map(|key| Cure {
        is_last_resort: true,
        ..Cure::recipe("set-missing-output")
            .with("key", key)
            .on(&step.urn)
            .labelled("If it is a text, store what you see in the cloud")
    });
    Some(verdict.unasked().ignoring(&diff.path).cured_by(store))
}

/// The program and the stored input agree, and the stored output is lost, or is another.
fn other_output(property: &Property<'_>) -> Option<Verdict> {
    let lead = format!("{UNCHANGED} It and the stored input agree, and the stored output differs");
    let verdict = if property.differs_as(&codes::OUTPUT_LOST) {
        Verdict::new(&codes::OUTPUT_LOST, "").ignoring(&lost_part(property))
    } else if property.origin != Origin::Output || property.differs_as(&codes::MASKED_BY_SECRET) {
        return None;
    } else if !property.is_plain() {
        // The service may normalise the value. But case matters in a key, and then the state is wrong.
        let fact = format!("{UNCHANGED} The stored output is not as the stored input.");
        Verdict::new(property.classified.cause, &fact).hinted(
            "If the cloud has the program's value, the state is wrong, and `stackmend reread STATE` \
             fixes it. If not, the service rewrites the value: use its form in the program.",
        )
    } else if Facts::of_type(property.step.urn.type_token()).has_no_cloud() {
        let fact = format!(
            "{lead}. No cloud holds this resource, so an edit or an import left one of the two wrong."
        );
        let follow = copy(property, "inputs", "outputs")
            .labelled("If the input is right, let the output follow it");
        Verdict::new(&codes::OUTPUT_DIFFERS, &fact)
            .likely(Test::ReadHistory)
            .hinted("No refresh fixes it. Take the value from an earlier state; or, if the output is right, put that in the program.")
            .cured_by((!property.values.is_imported()).then_some(Cure { is_last_resort: true, ..follow }))
    } else {
        let fact = format!(
            "{lead}: the cloud has changed, the state was edited, or the provider stores the value otherwise than it is given."
        );
        Verdict::new(&codes::OUTPUT_DIFFERS, &fact).ignoring(&property.diff.path)
    };
    Some(verdict.unasked().asking(property.output_inquiry()))
}

/// An item of a list that is not there cannot be ignored by its index.
fn lost_part(property: &Property<'_>) -> PropertyPath {
    let path = &property.diff.path;
    let is_item = path.last().is_some_and(|last| last.key().is_none());
    PropertyPath(path[..path.len() - usize::from(is_item)].to_vec())
}

/// The stored input once was what the program says, and no `up` changed it.
fn state_changed(property: &Property<'_>) -> Option<Verdict> {
    let inquiry = property.input_inquiry();
    let past = property.index.case.past;
    let verdict = match past.recall(&inquiry)?.agent {
        _ if past.changed_by_program.contains(&inquiry) => Verdict::new(
            &codes::STATE_CHANGED,
            "The stored input was the program's value, until a refresh or an edit. If a later `up` deployed the stored one, the program has changed back.",
        )
        .likely(Test::ReadHistory),
        Agent::Refresh(_) => Verdict::new(
            &codes::STATE_CHANGED,
            if is_hidden(property.values.declared) {
                "A refresh rewrote the stored input, from the cloud, and the program has another value."
            } else {
                "The program did not change: a refresh rewrote the stored input, from the cloud."
            },
        )
        .hinted("If the cloud is right, put its value in the program, or have Pulumi ignore it.")
        .ignoring(&property.diff.path),
        Agent::Edit | Agent::Update(_) => Verdict::new(
            &codes::STATE_CHANGED,
            "The program did not change: the stored input was edited.",
        ),
    };
    Some(verdict.unasked().asking(inquiry))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::diagnose::testing::{entry, replaced};

    #[test]
    fn an_input_that_an_import_lacks_is_no_change_until_the_entry_has_had_an_up() {
        let mut old = entry("a:b:C", "x", json!({"length": 1}));
        old["created"] = json!("2026-01-01T00:00:00Z");
        let declared = json!({"length": 1, "special": "_"});
        assert_eq!(
            replaced(&old, declared.clone(), "special"),
            "never-read likely UnaskedLoss"
        );
        old["propertyDependencies"] = json!({"length": []});
        assert_eq!(
            replaced(&old, declared, "special"),
            "real-change likely Loss"
        );
    }
}

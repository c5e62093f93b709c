//! Creates and deletes that no rename accounts for.

use super::family::Rules;
use crate::check::certainty::{Danger, Support, Test};
use crate::check::codes;
use crate::check::inquiry::Inquiry;
use crate::check::verdict::Verdict;
use crate::diagnose::diffs::fates::KEEP_OLD_COPY;
use crate::diagnose::diffs::index::Index;
use crate::facts::naming::is_part_of;
use crate::facts::role::{Role, Roles};
use crate::json::special::is_marker;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::urn::displayed_type;
use crate::words::count;

pub const RULES: Rules = Rules {
    of_whole_step: &[type_changed, create, delete],
    ..Rules::NONE
};

const MAY_EXIST: &str = "If it is new, do not edit the state. If the object exists in the cloud \
    already, bring it in before any `up`: `stackmend adopt STATE` with a preview looks for it, and \
    `pulumi import` takes its id.";
const NOT_DECLARED: &str = "If that is not meant, change the program back; if it was renamed, \
    `stackmend refactor` takes `--map OLD=NEW`.";
const CUT_SHORT: &str = "The preview is cut short, so this may be half of a rename.";

/// One name and package under two types that are named alike, where no input that identifies an object differs.
fn type_changed(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let &[one, other] = index.namesakes_of(step) else {
        return None;
    };
    let (old, new) = if one.op == StepOp::Delete {
        (one, other)
    } else {
        (other, one)
    };
    if old.op == new.op || old.urn.type_token() == new.urn.type_token() || !old.loses_object() {
        return None;
    }
    let [was, is] = [old, new].map(|it| it.urn.type_token().rsplit(':').next().unwrap_or_default());
    if !was.contains(is) && !is.contains(was) {
        return None;
    }
    let roles = Roles::of(new.urn.type_token());
    let stored = Roles::of(old.urn.type_token()).keyed_inputs(&old.old);
    let mut has_same_name = false;
    for (key, value) in roles.keyed_inputs(&new.new) {
        let was = stored
            .iter()
            .find(|(own, _)| *own == key)
            .and_then(|(_, it)| it.as_str());
        let Some((was, is)) = was.zip(value.as_str()).filter(|(_, is)| !is_marker(is)) else {
            continue;
        };
        match roles.role(&key) {
            Role::Setting => {}
            _ if !is_part_of(was, is) && !is_part_of(is, was) => return None,
            role => has_same_name |= role == Role::Names,
        }
    }
    let fact = format!(
        "`{}` becomes `{}`, with the same name.",
        displayed_type(old.urn.type_token()),
        displayed_type(new.urn.type_token())
    );
    has_same_name.then(|| Verdict::new(&codes::TYPE_CHANGED, &fact).unasked())
}

fn create(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    if step.op == StepOp::Import {
        return Some(Verdict::new(&codes::REAL_CHANGE, "The program imports it.").shown());
    }
    if step.op != StepOp::Create {
        return None;
    }
    let inquiry = Inquiry::Lost {
        kind: displayed_type(step.urn.type_token()),
        name: step.urn.name().to_owned(),
        urn: Some(step.urn.clone()),
        is_met: false,
    };
    let past = index.case.past;
    let recalled = past.recall(&inquiry);
    let lost = |fact| Verdict::new(&codes::LOST_RESOURCE, fact).endangering(Danger::Undoes);
    let verdict = match &past.dropped_at_first {
        _ if recalled.is_some_and(|it| it.is_worth_restoring) => {
            lost("The program declares it, and the state once had it.")
        }
        Some((time, dropped)) if recalled.is_none() => Verdict {
            history: Some(
                format!(
                    "The refresh of {time} dropped {}, and there is no earlier state to say which.",
                    count(*dropped, "resource")
                )
                .into(),
            ),
            ..lost("The program declares it, and a refresh may have dropped it.")
        },
        _ => new_resource(index, step, past.changed_by_program.contains(&inquiry)),
    };
    Some(verdict.asking(inquiry))
}

fn new_resource(index: &Index<'_>, step: &PreviewStep, is_new_since_last_up: bool) -> Verdict {
    let state = index.case.state;
    let mut pending = state.iter().flat_map(|state| &state.pending);
    let maybe = Support::Likely(Test::FindObject);
    let (remark, support) = if pending.any(|it| it.is_create() && it.resource.urn == step.urn) {
        ("Its create was interrupted, so it may exist.", maybe)
    } else if state.is_some_and(|state| state.resources.is_empty()) {
        ("The stack is new, or its state is lost.", maybe)
    } else if !index.preview.errors.is_empty() {
        (CUT_SHORT, maybe)
    } else if is_new_since_last_up {
        ("Nor had it at the last `up`.", Support::Shown)
    } else {
        ("", maybe)
    };
    Verdict::new(
        &codes::REAL_CHANGE,
        "The program declares it, and the state does not have it.",
    )
    .adding(remark)
    .supported(support)
    .hinted(MAY_EXIST)
}

fn delete(index: &Index<'_>, step: &PreviewStep) -> Option<Verdict> {
    let real = |fact| Verdict::new(&codes::REAL_CHANGE, fact).hinted(NOT_DECLARED);
    let undeclared = || real("The program does not declare it in this preview.");
    Some(match step.op {
        StepOp::DeleteReplaced => real("It is left over from an earlier replacement.")
            .hinted(KEEP_OLD_COPY)
            .shown(),
        StepOp::Delete if index.is_destroy => real("This is the preview of a destroy.")
            .hinted("`stackmend check STATE --destroy` says what that would lose.")
            .shown(),
        StepOp::Delete if !index.preview.errors.is_empty() => {
            undeclared().adding(CUT_SHORT).likely(Test::Preview)
        }
        StepOp::Delete if index.may_have_unknowns => undeclared()
            .adding("One that is declared inside an `apply` is also missing while that value is unknown.")
            .hinted("If the program still has it there, this delete may show only in a preview. If you removed it by mistake, change the program back; if it was renamed, `stackmend refactor` takes `--map OLD=NEW`.")
            .likely(Test::ReadHistory),
        StepOp::Delete => real("The program no longer declares it.").shown(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::diagnose::testing::{component, entry, explained, of_preview, step};
    use crate::state::urn::ROOT_TYPE;

    fn swap(token: &str, new: Value) -> Vec<String> {
        let old = entry(
            "a:index:Record",
            "www",
            json!({"name": "www", "zoneId": "z1", "value": "1"}),
        );
        let new = entry(token, "www", new);
        explained(
            &[],
            &[
                step("create", &Value::Null, &new, &[]),
                step("delete", &old, &Value::Null, &[]),
            ],
        )
    }

    #[test]
    fn a_type_changes_only_where_nothing_that_identifies_the_object_does() {
        let same = json!({"name": "www.example.com", "zoneId": "z1", "content": "1"});
        assert_eq!(
            swap("a:index:DnsRecord", same.clone()),
            ["type-changed likely UnaskedLoss"]
        );
        assert_eq!(swap("a:index:Balancer", same)[0], "real-change likely Loss");
        for other in [
            json!({"name": "api", "zoneId": "z1"}),
            json!({"name": "www", "zoneId": "z2"}),
            json!({"zoneId": "z1"}),
        ] {
            assert_eq!(
                swap("a:index:DnsRecord", other),
                ["real-change likely Loss", "real-change likely None"]
            );
        }
    }

    #[test]
    fn a_destroy_is_not_taken_for_a_change_of_the_program() {
        let root = component(ROOT_TYPE, "shop-dev");
        let old = entry("a:b:C", "x", json!({}));
        let steps = [&old, &root].map(|it| step("delete", it, &Value::Null, &[]));
        assert!(
            of_preview(&[], &steps)[0]
                .message
                .contains("preview of a destroy")
        );
        assert!(
            of_preview(&[], &steps[..1])[0]
                .message
                .contains("no longer declares")
        );
    }

    #[test]
    fn a_delete_is_shown_to_be_meant_only_where_no_value_is_unknown() {
        let old = entry("a:b:C", "x", json!({}));
        assert_eq!(
            explained(&[], &[step("delete", &old, &Value::Null, &[])]),
            ["real-change shown Loss"]
        );
    }
}

//! An error without a known cause: which step failed, and what the state has that the message touches.

use super::context::Context;
use super::failure::Failure;
use super::spelling::places_named;
use crate::check::verdict::Verdict;
use crate::json::Json;
use crate::runs::transcript::Doing;
use crate::words::at_most;

pub fn verdict(failure: &Failure<'_>, context: &Context<'_>) -> Verdict {
    let step = failure.doing.map(|doing| {
        let what = if failure.is_crash() {
            "The provider's plugin died"
        } else {
            "It failed"
        };
        format!(
            "{what} while Pulumi was {} the resource.",
            doing.participle()
        )
    });
    let verdict = Verdict::new(context.unknown, &step.unwrap_or_default());
    if context.case.state.is_none() {
        return verdict.hinted("Give the state too, so that the message can be compared with it.");
    }
    match &failure.tree {
        Some(tree) => verdict.adding(&remarks(failure, context, tree).join(" ")),
        None if failure.is_of_new_resource() => {
            verdict.adding("The state has no entry for this resource.")
        }
        None => verdict.adding("The message names no URN or id of the state."),
    }
}

fn remarks(failure: &Failure<'_>, context: &Context<'_>, tree: &Json) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut copies = failure
        .urn
        .iter()
        .flat_map(|urn| context.directory.copies(urn));
    if failure.doing == Some(Doing::Delete) && copies.any(|copy| copy.delete) {
        remarks
            .push("What fails is the delete of an old copy, which a replacement left.".to_owned());
    }
    if !tree.text("importID").is_empty() {
        remarks.push(
            "It was imported, so its outputs are only what the provider could read.".to_owned(),
        );
    }
    let places = tree
        .get("outputs")
        .map(|outputs| places_named(outputs, failure.message));
    let described = places.iter().flatten().map(|(path, output)| {
        let input = tree.get("inputs").and_then(|inputs| inputs.at(path));
        let is_comparable = !output.holds_secret() && output.members().is_empty();
        let differs = is_comparable && input.is_some_and(|input| input != *output);
        let remark = if differs {
            ", and not what its input says"
        } else {
            ""
        };
        format!("`outputs.{path}` ({}{remark})", output.json_type().name())
    });
    let named = at_most(4, described);
    if !named.is_empty() {
        remarks.push(format!(
            "The message names the stored {}.",
            named.join(", ")
        ));
    }
    remarks.extend(context.error_on(failure).map(|fault| {
        format!(
            "The state's own finding `{}` is about it, and may be the cause.",
            fault.code.name
        )
    }));
    remarks
}

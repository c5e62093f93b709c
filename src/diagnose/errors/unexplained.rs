//! An error without a known cause: what was looked at, and what stood out.

use super::directory::Directory;
use super::failure::Failure;
use super::spelling::places_named;
use crate::check::codes::Code;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::transcript::Doing;
use crate::json::Json;
use crate::state::resource::Resource;
use crate::words::{at_most, count};

/// `faults` are the state's own findings on the failing resource.
pub fn finding(
    code: &Code,
    failure: &Failure<'_>,
    directory: &Directory<'_>,
    faults: &[(Severity, &str)],
) -> Finding {
    let mut finding = Finding::new(code, "");
    let Some(state) = directory.state else {
        return finding.hinted("Give the state too, so that the message can be compared with it.");
    };
    let Some((resource, tree)) = failure.resource.zip(failure.tree.as_ref()) else {
        if failure.is_of_new_resource() {
            return finding.hinted(
                "The state has nothing of this resource. Look at the program and the cloud.",
            );
        }
        let all = count(state.resources.len(), "resource");
        finding.message += &format!(" The message names no URN, id or value of the state's {all}.");
        return finding;
    };
    let mut seen = remarks(failure, directory, resource, tree);
    seen.extend(faults.first().map(|(_, code)| {
        format!("The state's own finding `{code}` is about it, and may be the cause.")
    }));
    if seen.is_empty() {
        let others = directory
            .of_type(&resource.type_token)
            .len()
            .saturating_sub(1);
        let siblings = if others == 0 {
            String::new()
        } else {
            format!(", and {} of its type", count(others, "other"))
        };
        seen.push(format!("Nothing stands out in its flags, its references, its inputs against its outputs{siblings}."));
    }
    finding.message += &format!(" {}", seen.join(" "));
    finding
}

fn remarks(
    failure: &Failure<'_>,
    directory: &Directory<'_>,
    resource: &Resource,
    tree: &Json,
) -> Vec<String> {
    let mut remarks = Vec::new();
    if failure.doing == Some(Doing::Delete)
        && directory
            .copies(&resource.urn)
            .iter()
            .any(|copy| copy.delete)
    {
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
        .map(|outputs| places_named(outputs, failure.message))
        .unwrap_or_default();
    let described = places.iter().map(|(path, output)| {
        let input = tree.get("inputs").and_then(|inputs| inputs.at(path));
        let is_comparable = !output.holds_secret() && output.members().is_empty();
        let differs = is_comparable && input.is_some_and(|input| input != *output);
        format!(
            "`outputs.{path}` ({}{})",
            output.json_type().name(),
            if differs {
                ", and not what its input says"
            } else {
                ""
            }
        )
    });
    let named = at_most(4, described);
    if !named.is_empty() {
        remarks.push(format!(
            "The message names the stored {}.",
            named.join(", ")
        ));
    }
    remarks
}

//! Cures that go into one command.

use std::collections::HashMap;

use super::choice::Choice;
use crate::check::codes;
use crate::check::cure::{Cure, Remedy};
use crate::check::finding::Finding;
use crate::error::Result;
use crate::grouping::grouped;
use crate::recipe::registry::Registry;
use crate::state::glob::Glob;
use crate::state::select::Names;
use crate::state::urn::Urn;

/// Whether the finding's cure is part of one mapping, in which each rename may need those before it.
pub fn is_rename(finding: &Finding) -> bool {
    finding.is(&codes::LIKELY_RENAME)
        && finding
            .cures
            .first()
            .is_some_and(|cure| matches!(cure.remedy, Remedy::Steps(_)))
}

/// The cures of `renames`, in order. A parent's new type changes its children's URNs, so each
/// resource is named without its ancestors wherever that is enough.
pub fn renames(
    renames: &[&Finding],
    names: &Names<'_>,
    registry: &Registry,
) -> Result<Vec<Choice>> {
    let new_urns = renames.iter().filter_map(|finding| {
        serde_json::from_str::<String>(finding.extra.new.as_ref()?.get()).ok()
    });
    let new_urns: Vec<Urn> = new_urns.map(Urn::new).collect();
    let mut taken: HashMap<&str, usize> = HashMap::new();
    for urn in &new_urns {
        *taken.entry(urn.name()).or_default() += 1;
    }

    let mut choices = Vec::new();
    for (finding, new) in renames.iter().zip(&new_urns) {
        let Some((cure, old)) = finding
            .cures
            .first()
            .and_then(|cure| Some((cure, cure.targets.first()?)))
        else {
            continue;
        };
        let rivals = taken.get(old.name()).copied().unwrap_or_default()
            - usize::from(new.name() == old.name());
        let target = match names.unique(old) {
            Some(name) if rivals == 0 => name.to_owned(),
            _ if names.is_ambiguous(old) => old.to_string(),
            _ => format!(
                "urn:pulumi:*{}",
                Glob::escape(&format!("{}::{}", old.type_token(), old.name()))
            ),
        };
        choices.push(Choice {
            targets: vec![target],
            ..Choice::of(cure, registry)?
        });
    }
    Ok(choices)
}

/// The findings whose first cures differ only in their targets, and need no answer for each.
pub fn alike<'f>(findings: &[&'f Finding]) -> Vec<Vec<&'f Finding>> {
    let can_share = |finding: &&Finding| {
        finding
            .cures
            .first()
            .is_some_and(|cure| !cure.is_single && !cure.targets.is_empty())
    };
    let sharing = findings.iter().copied().filter(can_share);
    grouped(sharing, |&finding| {
        finding
            .cures
            .first()
            .map(|cure| (&cure.remedy, &cure.params))
    })
}

/// The first cure of `findings`, for the targets of them all.
pub fn merged(findings: &[&Finding]) -> Option<Cure> {
    let firsts = || findings.iter().filter_map(|finding| finding.cures.first());
    Some(Cure {
        targets: firsts().flat_map(|cure| cure.targets.clone()).collect(),
        ..firsts().next()?.clone()
    })
}

/// Where a command for several errors gets to one: a reference must resolve before its holder can be
/// sorted, and an adopted resource may bring references of its own.
pub fn rank(cure: &Cure) -> u8 {
    match &cure.remedy {
        Remedy::Recipe(name) if name == "rename-stack" => 3,
        Remedy::Recipe(name) if name == "fix-integrity" => 2,
        Remedy::Recipe(name) if name == "keep-duplicate" => 0,
        _ => 1,
    }
}

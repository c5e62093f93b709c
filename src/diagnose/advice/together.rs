//! Cures that go into one command.

use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::grouping::grouped;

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
        proof: firsts().map(|cure| cure.proof).min()?,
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

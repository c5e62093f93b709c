//! Cures that go into one command.

use crate::check::cure::Cure;
use crate::check::remedy::Remedy;
use crate::grouping::grouped;

/// Those of `all` whose `cure`s differ only in their targets, and need no answer for each.
pub fn alike<'c, T: Copy>(all: Vec<T>, cure: impl Fn(T) -> Option<&'c Cure>) -> Vec<Vec<T>> {
    let can_share =
        |it: &T| cure(*it).is_some_and(|cure| !cure.is_single && !cure.targets.is_empty());
    grouped(all.into_iter().filter(can_share), |it| {
        cure(*it).map(|cure| (&cure.remedy, &cure.params))
    })
}

/// The first of `cures`, for the targets of them all.
pub fn merged(cures: &[&Cure]) -> Option<Cure> {
    Some(Cure {
        targets: cures.iter().flat_map(|cure| cure.targets.clone()).collect(),
        proof: cures.iter().map(|cure| cure.proof).min()?,
        ..(*cures.first()?).clone()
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

//! The pairs that the user gives, each as `OLD=NEW`.

use super::candidate::Candidate;
use super::names::unrivalled;
use super::pool::{Candidates, Pool};
use crate::error::{Error, Result};
use crate::state::urn::{package, provided_package};
use crate::words::{at_most, did_you_mean};

/// A name may have a `=` in it, so each is tried as the one between the two.
pub fn given_pairs(pool: &Pool<'_>, pair: &str) -> Result<Vec<(usize, usize)>> {
    let splits = || {
        pair.match_indices('=')
            .map(|(at, _)| (&pair[..at], &pair[at + 1..]))
    };
    let resolve = |(old, new)| meant_pairs(pool, old, new);
    let found = splits()
        .map(resolve)
        .find(Result::is_ok)
        .or_else(|| splits().map(resolve).next());
    found.unwrap_or_else(|| {
        Err(Error::input("--map has no `=`").hint("Write `--map OLD=NEW`, with names or URNs."))
    })
}

/// Refuses two that cannot be one resource at all.
pub fn is_of_two_providers(was: &Candidate, is: &Candidate) -> Result<bool> {
    let packages = [was, is]
        .map(|it| it.urn.type_token())
        .map(|token| provided_package(token).unwrap_or(package(token)));
    let are_two = !was.is_component && packages[0] != packages[1];
    if was.is_component != is.is_component
        || was.urn.is_provider() != is.urn.is_provider()
        || (are_two && was.urn.is_provider())
    {
        return Err(Error::refused(format!(
            "{} and {} are not the same kind of resource",
            was.urn.label(),
            is.urn.label()
        ))
        .hint("Map a component to a component, and a cloud resource to a cloud resource."));
    }
    Ok(are_two)
}

/// The pairs that `OLD=NEW` means. Where a name stands for several resources, those of one type go together.
fn meant_pairs(pool: &Pool<'_>, old: &str, new: &str) -> Result<Vec<(usize, usize)>> {
    let olds = named(&pool.old, old, "deletes or changes")?;
    let news = named(&pool.new, new, "creates or changes")?;
    let mut pairs: Vec<(usize, usize)> = olds
        .iter()
        .flat_map(|old| news.iter().map(|new| (*old, *new)))
        .collect();
    if pairs.len() > 1 {
        pairs.retain(|(old, new)| pool.old.all[*old].kind == pool.new.all[*new].kind);
    }
    if !pairs.is_empty() && unrivalled(&pairs).len() == pairs.len() {
        return Ok(pairs);
    }
    let (target, side, found) = if olds.len() > 1 {
        (old, &pool.old, olds)
    } else {
        (new, &pool.new, news)
    };
    Err(Error::refused(format!("`{target}` is ambiguous"))
        .with_details(at_most(
            8,
            found.iter().map(|at| side.all[*at].urn.to_string()),
        ))
        .hint("Give the whole URN, in single quotes."))
}

/// The candidates that a URN, the end of one, or a name means; at least one.
fn named(candidates: &Candidates, target: &str, verbs: &str) -> Result<Vec<usize>> {
    let is_it = |candidate: &Candidate| {
        candidate.urn.as_str() == target
            || candidate.urn.name() == target
            || candidate.urn.as_str().ends_with(&format!(":{target}")) && target.contains("::")
    };
    let found: Vec<usize> = (0..candidates.all.len())
        .filter(|at| is_it(&candidates.all[*at]))
        .collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let near = did_you_mean(
        target,
        candidates.all.iter().map(|candidate| candidate.urn.name()),
    );
    Err(Error::refused(format!(
        "--map names `{target}`, and the preview {verbs} nothing of that name"
    ))
    .hint_if(near)
    .hint("Write `--map OLD=NEW`: the name in the state, then the name in the program."))
}

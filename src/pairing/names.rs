//! Telling twins apart by their names, where one answer stands out.

use std::collections::HashMap;

/// Beyond this many twins, names are not compared.
pub const MOST_TWINS: usize = 200;

/// The edges whose two names share more words than either does with any rival. A word that every
/// rival has says nothing, and neither does a number, since a refactor often renumbers.
pub fn standing_out(
    edges: &[(usize, usize)],
    old_name: impl Fn(usize) -> String,
    new_name: impl Fn(usize) -> String,
) -> Vec<(usize, usize)> {
    if edges.len() > MOST_TWINS * MOST_TWINS {
        return Vec::new();
    }
    let score = |(old, new): &(usize, usize)| {
        let (old, new) = (old_name(*old), new_name(*new));
        let (old_words, new_words) = (words(&old), words(&new));
        let shared = old_words.iter().filter(|word| {
            new_words.contains(word) && !word.starts_with(|c: char| c.is_ascii_digit())
        });
        // A component commonly puts its own name in front of its children's.
        let is_part = |short: &[String], long: &[String]| {
            !short.is_empty() && (long.ends_with(short) || long.starts_with(short))
        };
        2 * shared.count()
            + usize::from(is_part(&old_words, &new_words) || is_part(&new_words, &old_words))
    };
    let scores: Vec<usize> = edges.iter().map(score).collect();

    // For each old and each new resource: its best score, and how many edges have it.
    let mut best: HashMap<(bool, usize), (usize, usize)> = HashMap::new();
    for ((old, new), score) in edges.iter().zip(&scores) {
        for side in [(false, *old), (true, *new)] {
            let (top, times) = best.entry(side).or_default();
            if score > top {
                (*top, *times) = (*score, 1);
            } else if score == top {
                *times += 1;
            }
        }
    }
    let stands_out = |((old, new), score): &(&(usize, usize), &usize)| {
        **score > 0 && best[&(false, *old)] == (**score, 1) && best[&(true, *new)] == (**score, 1)
    };
    edges
        .iter()
        .zip(&scores)
        .filter(stands_out)
        .map(|(edge, _)| *edge)
        .collect()
}

/// `ordersJobs-2` has the words `orders`, `jobs` and `2`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if (c.is_uppercase() && previous.is_lowercase())
            || c.is_ascii_digit() != previous.is_ascii_digit()
        {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The edges that have no rival at either end.
pub fn unrivalled(edges: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut claims: HashMap<(bool, usize), usize> = HashMap::new();
    for (old, new) in edges {
        *claims.entry((false, *old)).or_default() += 1;
        *claims.entry((true, *new)).or_default() += 1;
    }
    edges
        .iter()
        .copied()
        .filter(|(old, new)| claims[&(false, *old)] == 1 && claims[&(true, *new)] == 1)
        .collect()
}

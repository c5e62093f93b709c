//! Putting resources after their prerequisites, and finding the cycles that prevent it.
//!
//! `needs[i]` lists the positions that must come before position `i`. Nothing here recurses.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

/// Whether any resource stands before something that it needs.
pub fn has_forward(needs: &[Vec<usize>]) -> bool {
    needs
        .iter()
        .enumerate()
        .any(|(at, needed)| needed.iter().any(|other| *other >= at))
}

/// A valid order, and the positions that had to move to reach it.
pub struct Sorted {
    pub order: Vec<usize>,
    pub moved: Vec<usize>,
}

/// Sorts stably, either by pulling prerequisites forward or by pushing their users back,
/// whichever moves fewer resources. References within a cycle are left out of account.
pub fn sort(needs: &[Vec<usize>]) -> Sorted {
    let group = groups(needs);
    let acyclic = |(at, needed): (usize, &Vec<usize>)| {
        needed
            .iter()
            .copied()
            .filter(|other| group[*other] != group[at])
            .collect()
    };
    let needs: Vec<Vec<usize>> = needs.iter().enumerate().map(acyclic).collect();
    let users = reversed(&needs);
    let pushed = drain(&needs, &users, Reverse);
    let mut pulled = drain(&users, &needs, |at| at);
    pulled.reverse();
    let [pulled, pushed] = [pulled, pushed].map(|order| Sorted {
        moved: out_of_sequence(&order),
        order,
    });
    if pushed.moved.len() < pulled.moved.len() {
        pushed
    } else {
        pulled
    }
}

fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        for to in targets.iter() {
            reversed[*to].push(from);
        }
    }
    reversed
}

/// Kahn's algorithm, taking the free position of the highest priority each time.
fn drain<P: Ord>(
    waits_for: &[Vec<usize>],
    frees: &[Vec<usize>],
    priority: impl Fn(usize) -> P,
) -> Vec<usize> {
    let mut waiting: Vec<usize> = waits_for.iter().map(Vec::len).collect();
    let mut free: BinaryHeap<(P, usize)> = (0..waiting.len())
        .filter(|at| waiting[*at] == 0)
        .map(|at| (priority(at), at))
        .collect();
    let mut order = Vec::with_capacity(waiting.len());
    while let Some((_, at)) = free.pop() {
        order.push(at);
        for next in &frees[at] {
            waiting[*next] -= 1;
            if waiting[*next] == 0 {
                free.push((priority(*next), *next));
            }
        }
    }
    order
}

/// The members of `order` outside a longest increasing subsequence.
fn out_of_sequence(order: &[usize]) -> Vec<usize> {
    let mut tails = Vec::<usize>::new();
    let mut previous = vec![None; order.len()];
    for value in order {
        let length = tails.partition_point(|tail| tail < value);
        previous[*value] = length.checked_sub(1).map(|shorter| tails[shorter]);
        if length == tails.len() {
            tails.push(*value)
        } else {
            tails[length] = *value
        }
    }
    let mut stays = vec![false; order.len()];
    for value in std::iter::successors(tails.last().copied(), |value| previous[*value]) {
        stays[value] = true;
    }
    order
        .iter()
        .copied()
        .filter(|value| !stays[*value])
        .collect()
}

/// For each position, a label that it shares with exactly those on a cycle with it (Kosaraju).
pub fn groups(needs: &[Vec<usize>]) -> Vec<usize> {
    let mut finished = Vec::with_capacity(needs.len());
    let mut seen = vec![false; needs.len()];
    for start in 0..needs.len() {
        let mut stack = vec![(start, false)];
        while let Some((at, leaving)) = stack.pop() {
            if leaving {
                finished.push(at);
            } else if !std::mem::replace(&mut seen[at], true) {
                stack.push((at, true));
                stack.extend(needs[at].iter().map(|next| (*next, false)));
            }
        }
    }
    let users = reversed(needs);
    let mut group = vec![usize::MAX; needs.len()];
    for start in finished.into_iter().rev() {
        let mut stack = vec![start];
        while let Some(at) = stack.pop() {
            if group[at] == usize::MAX {
                group[at] = start;
                stack.extend(&users[at]);
            }
        }
    }
    group
}

/// One cycle from each of the `groups` that has any: each position needs the next, and the last the first.
pub fn cycles(needs: &[Vec<usize>], group: &[usize]) -> Vec<Vec<usize>> {
    let mut tried = vec![false; needs.len()];
    let starts = (0..needs.len()).filter(|at| !std::mem::replace(&mut tried[group[*at]], true));
    let shortest_from = |start: usize| {
        let mut reached_from = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(at) = queue.pop_front() {
            for next in needs[at]
                .iter()
                .filter(|next| group[**next] == group[start])
            {
                if *next == start {
                    let mut cycle: Vec<usize> =
                        std::iter::successors(Some(at), |at| reached_from.get(at).copied())
                            .collect();
                    cycle.reverse();
                    return Some(cycle);
                }
                reached_from.entry(*next).or_insert_with(|| {
                    queue.push_back(*next);
                    at
                });
            }
        }
        None
    };
    starts.filter_map(shortest_from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_with_fewer_resources_moves() {
        // One early user of a late chain goes back.
        let sorted = sort(&[vec![3], vec![], vec![1], vec![2]]);
        assert_eq!((sorted.order, sorted.moved), (vec![1, 2, 3, 0], vec![0]));
        // One late prerequisite of an early chain comes forward.
        let sorted = sort(&[vec![3], vec![0], vec![1], vec![]]);
        assert_eq!((sorted.order, sorted.moved), (vec![3, 0, 1, 2], vec![3]));
    }

    #[test]
    fn each_cycle_is_found_once() {
        let needs = [vec![1], vec![2], vec![0], vec![3], vec![0]];
        assert_eq!(cycles(&needs, &groups(&needs)), [vec![0, 1, 2], vec![3]]);
        assert_eq!(sort(&needs).order.len(), 5);
    }
}

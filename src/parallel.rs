//! Work spread over scoped threads, with results in the order of the input.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};

/// Below this many items, starting threads costs more than it saves.
const BATCH: usize = 256;

/// Maps CPU-bound `work` over `items`, on all cores when there are many.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= BATCH {
        return items.iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let batches: Vec<&[T]> = items.chunks(BATCH).collect();
    let done = jobs(cores, &batches, |batch| {
        batch.iter().map(&work).collect::<Vec<R>>()
    });
    done.into_iter().flatten().collect()
}

/// Maps `work` over `items`, at most `limit` at a time.
pub fn jobs<T: Sync, R: Send>(limit: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, R)> {
        std::iter::from_fn(|| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            items.get(index).map(|item| (index, work(item)))
        })
        .collect()
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..limit.min(items.len()))
            .map(|_| scope.spawn(worker))
            .collect();
        let mut done = worker();
        done.extend(others.into_iter().flat_map(joined));
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Runs `here` on this thread and `beside` on another.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(beside);
        (here(), joined(other))
    })
}

fn joined<R>(handle: ScopedJoinHandle<'_, R>) -> R {
    handle
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

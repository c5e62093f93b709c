//! What a recipe may cost. A few lines can ask for more than any machine has, and must be refused early.
//!
//! jsonpath-rust hands nothing of ours to the tree that it walks, so the meter belongs to the thread.

use std::cell::Cell;

use crate::error::{Error, Result};
use crate::json::path::{PropertyPath, Segment};
use crate::json::{Json, Kind};

/// A step may look at this many values of a resource, and one more for each of its bytes.
const VISITS: usize = 500_000;
/// A plan may add this many bytes, and `GROWTH_FACTOR` times its state's size.
const GROWTH: usize = 64 << 20;
const GROWTH_FACTOR: usize = 8;
/// What a value takes in memory, besides its text.
const BYTES_PER_VALUE: usize = 128;

thread_local! {
    /// `None` once they ran out.
    static VISITS_LEFT: Cell<Option<usize>> = const { Cell::new(Some(usize::MAX)) };
    static BYTES_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// How many bytes a plan may still add.
#[derive(Clone, Copy)]
pub struct Budget(usize);

impl Budget {
    pub fn for_state(bytes: usize) -> Self {
        Self(bytes.saturating_mul(GROWTH_FACTOR).saturating_add(GROWTH))
    }

    /// Runs one step, or one filter, on something of this many bytes.
    pub fn meter<T>(&mut self, bytes: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outer_visits = VISITS_LEFT.replace(Some(VISITS.saturating_add(bytes)));
        let outer_bytes = BYTES_LEFT.replace(self.0);
        let outcome = work();
        self.0 = BYTES_LEFT.replace(outer_bytes);
        if VISITS_LEFT.replace(outer_visits).is_none() {
            let message = format!(
                "a path or a filter looks at more than {VISITS} values beyond the resource's \
                 size, which is the limit"
            );
            return Err(Error::refused(message)
                .hint("Use `..` once, name each key once, and start the path lower down."));
        }
        outcome
    }
}

/// Counts values that a query looks at. After `false`, the query must find nothing more.
pub fn visit(values: usize) -> bool {
    let left = VISITS_LEFT.get().and_then(|left| left.checked_sub(values));
    VISITS_LEFT.set(left);
    left.is_some()
}

/// Refuses unless the plan may add this much.
pub fn fits(bytes: usize) -> Result<()> {
    if bytes <= BYTES_LEFT.get() {
        return Ok(());
    }
    let message = format!(
        "the edit adds more than {} MiB and {GROWTH_FACTOR} times the state's size, which is the \
         limit",
        GROWTH >> 20
    );
    Err(Error::refused(message).hint(
        "Look for a step that copies a value into itself, or replaces a text with more of it.",
    ))
}

pub fn add_bytes(bytes: usize) -> Result<()> {
    fits(bytes)?;
    BYTES_LEFT.set(BYTES_LEFT.get() - bytes);
    Ok(())
}

pub fn add_values(values: usize) -> Result<()> {
    add_bytes(values.saturating_mul(BYTES_PER_VALUE))
}

pub fn add_copies(value: &Json, copies: usize) -> Result<()> {
    let mut bytes = 0_usize;
    value.walk(&mut PropertyPath::default(), &mut |path, node| {
        let key = path.last().and_then(Segment::key).map_or(0, str::len);
        let text = match node.kind() {
            Kind::String(text) | Kind::Number(text) => text.len(),
            Kind::Secret(secret) => secret.payload().map_or(0, |(_, payload)| payload.len()),
            _ => 0,
        };
        bytes += BYTES_PER_VALUE + key + text;
        node.as_secret()
            .is_none_or(|secret| secret.payload().is_none())
    });
    add_bytes(bytes.saturating_mul(copies))
}

//! From a file's bytes to its resources, and saying what a file is when it is no state.
//!
//! `input` decodes the bytes, `container` finds the deployment, and `split` cuts the resources out
//! of it. `fast_scan` reads a header quickly, and gives up to `serde_scan` on anything unusual.
//! `wrong_input` words the refusals.

pub(crate) mod container;

pub(super) mod fast_scan;
pub(crate) mod input;
pub(super) mod scan;
pub(super) mod serde_scan;
pub(super) mod split;
mod split_by_indent;
pub(crate) mod wrong_input;

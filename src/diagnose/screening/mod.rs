//! What `check --gate` makes of a diagnosed preview. A step passes only with a reason.
//!
//! `screen` reads each verdict's danger and each object's fate, and makes a `stop` or a `pass` of it. `gaps` has what
//! cannot be judged, and `allowing` lets those stops pass that a reviewer has named.

pub(crate) mod allowing;
mod gaps;
pub(crate) mod pass;
pub(crate) mod screen;
pub(crate) mod stop;

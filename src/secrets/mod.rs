//! Secrets: the keys that open them, and the mask that keeps them out of reports.

pub(crate) mod keyring;
pub(crate) mod mask;
pub(crate) mod texts;

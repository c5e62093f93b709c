//! Secrets: the keys that open them, and the mask that keeps them out of reports.
//!
//! `keyring` derives keys and opens ciphertext. `mask` hides a resource's values by their place,
//! and by `texts`, which recognises a copy in each of its `disguises`.

pub(crate) mod credentials;
pub(crate) mod disguises;
pub(crate) mod keyring;
pub(crate) mod mask;
pub(crate) mod texts;

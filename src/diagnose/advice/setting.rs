//! What a command must say to reach the state that it is for.

use crate::check::wording::Wording;
use crate::state::State;

/// The state that advice is for, and how a command reaches it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub state: &'a State,
    pub arguments: &'a [String],
    /// Pulumi takes no state with errors, so a command must fix them all.
    pub is_live: bool,
    /// The file is a checkpoint or gzipped, and cannot be edited in place.
    pub needs_output: bool,
    /// How `refactor` gets the preview that was diagnosed; nothing if it cannot.
    pub preview_arguments: &'a [String],
}

impl<'a> Setting<'a> {
    pub fn wording(&self) -> Wording<'a> {
        Wording {
            arguments: self.arguments,
            preview_arguments: self.preview_arguments,
            is_live: self.is_live,
            ..Wording::default()
        }
    }

    /// The flags without which a command could not write its result.
    pub fn output_arguments(&self) -> Vec<String> {
        if self.needs_output {
            vec!["-o".to_owned(), "export.json".to_owned()]
        } else {
            Vec::from_iter(
                self.state
                    .keeps_checkpoint()
                    .then(|| "--keep-checkpoint".to_owned()),
            )
        }
    }
}

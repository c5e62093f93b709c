//! A preview with what its JSON leaves out. The event log has the default providers, and the saved plan the secrets.

use std::fs;

use super::process::private_folder;
use super::stack::Stack;
use crate::adoption::program::PreviewRecords;
use crate::error::Result;
use crate::interrupt::Deferral;
use crate::runs::preview::Preview;

/// How the plan holds its secrets, for the moment that it is on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlanSecrets {
    Encrypted,
    Plaintext,
}

impl Stack {
    /// Pulumi saves no plan of a preview that fails, so a record may be empty.
    pub fn preview_in_full(&self, secrets: PlanSecrets) -> Result<(Preview, PreviewRecords)> {
        let _deferral = Deferral::start()?;
        let folder = private_folder()?;
        let (events, plan) = (folder.path().join("events"), folder.path().join("plan"));
        let mut command = self.preview_command()?;
        command
            .env("PULUMI_DEBUG_COMMANDS", "true")
            .arg("--event-log")
            .arg(&events)
            .arg("--save-plan")
            .arg(&plan);
        if secrets == PlanSecrets::Plaintext {
            command.arg("--show-secrets");
        }
        let preview = Self::run_preview(command)?;
        let [events, plan] =
            [events, plan].map(|file| fs::read_to_string(file).unwrap_or_default());
        Ok((preview, PreviewRecords { events, plan }))
    }
}

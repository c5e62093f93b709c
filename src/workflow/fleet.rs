//! Finding the live stacks that a command is for.

use std::path::Path;

use crate::error::{Error, Result};
use crate::grouping::grouped;
use crate::pulumi::Stack;
use crate::words::at_most;
use crate::workflow::warning::Warning;

/// Stacks to work on, and what was left out.
#[derive(Default)]
pub struct Fleet {
    pub stacks: Vec<Stack>,
    pub warnings: Vec<Warning>,
}

impl Fleet {
    /// Adds the stacks of the project in `cwd`. Pulumi Cloud lists every organisation's project of
    /// that name, and those are other people's, so only one organisation's are taken.
    pub fn add_project(&mut self, cwd: Option<&Path>) -> Result<()> {
        let names = Stack::names(cwd)?;
        let mut organisations = grouped(names, |name| organisation(name).map(str::to_owned));
        organisations.sort_by_key(|names| organisation(&names[0]).is_some());
        let Some((own, others)) = organisations.split_first() else {
            return Ok(());
        };
        if !others.is_empty() && organisation(&own[0]).is_some() {
            let error = Error::refused("the project's stacks are in several organisations")
                .with_details(at_most(10, organisations.concat()));
            return Err(
                error.hint("Name them with --stack, or set one with `pulumi org set-default`.")
            );
        }
        if !others.is_empty() {
            self.warnings
                .push(Warning::OtherOrganisations(others.concat()));
        }
        self.stacks
            .extend(own.iter().map(|name| Stack::new(name, cwd)));
        Ok(())
    }
}

fn organisation(name: &str) -> Option<&str> {
    Some(name.split_once('/')?.0)
}

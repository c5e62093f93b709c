//! What Pulumi calls stacks: those of a project, the one that is selected, and each in full.

use std::path::Path;

use super::backend::{Backend, stem};
use super::identity::StackIdentity;
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::parallel;
use crate::words::non_empty;

impl Stack {
    /// The names of the project's stacks. One of another organisation than the default has that in front.
    pub fn names(cwd: Option<&Path>) -> Result<Vec<String>> {
        let unnamed = Self::new("", cwd);
        match unnamed.listing() {
            Ok(listing) => Ok(names_in(&listing)),
            Err(error) => unnamed.names_in_backend().ok_or(error),
        }
    }

    /// One damaged checkpoint makes Pulumi's own listing fail.
    fn names_in_backend(&self) -> Option<Vec<String>> {
        self.project()?;
        let backend = Backend::of(&self.identity_by_name().ok()?, self.cwd.as_deref());
        let (_, files) = backend.ok()??.checkpoints().ok()?;
        let mut names: Vec<String> = files
            .iter()
            .filter_map(|it| Some(stem(it)?.to_owned()))
            .collect();
        names.sort();
        names.dedup();
        (!names.is_empty()).then_some(names)
    }

    /// The same stacks, each as `ORGANISATION/PROJECT/STACK`.
    pub fn full_names(cwd: Option<&Path>) -> Result<Vec<String>> {
        let args = ["stack", "ls", "--json", "--fully-qualify-stack-names"];
        Ok(names_in(&Self::new("", cwd).json(&args)?))
    }

    /// The stack that is selected in the project around `cwd`; `None` outside a project.
    pub fn selected(cwd: Option<&Path>) -> Result<Option<Self>> {
        let unnamed = Self::new("", cwd);
        if unnamed.project().is_none() {
            return Ok(None);
        }
        let listed = match unnamed.listing() {
            Ok(listed) => listed,
            Err(error) => {
                let name = unnamed.shown_name().ok().flatten().ok_or(error)?;
                return Ok(Some(Self::new(
                    name.rsplit('/').next().unwrap_or(&name),
                    cwd,
                )));
            }
        };
        let current = listed
            .items()
            .iter()
            .find(|stack| stack.has_flag("current"));
        let none = || {
            Error::input("no state is given, and this project has no selected stack").hint(
                "Run `pulumi stack select`, or pass `--stack NAME`, also for a stack that is gone.",
            )
        };
        Ok(Some(Self::new(current.ok_or_else(none)?.text("name"), cwd)))
    }

    /// What `pulumi stack ls` says of this stack's project.
    pub(super) fn listing(&self) -> Result<Json> {
        self.unnamed().json(&["stack", "ls", "--json"])
    }

    /// What tells the stack from every other, as Pulumi gives it.
    pub fn identity(&self) -> Result<StackIdentity> {
        if let Some(loss) = self.loss() {
            return Ok(loss.identity.clone());
        }
        let (whoami, shown) = parallel::both(|| self.whoami(), || self.shown_name());
        Ok(self.identity_of(&whoami?, shown?.as_deref().unwrap_or(&self.name)))
    }

    /// The same from its name alone, which serves for a stack that Pulumi does not find.
    pub fn identity_by_name(&self) -> Result<StackIdentity> {
        Ok(self.identity_of(&self.whoami()?, &self.name))
    }

    fn whoami(&self) -> Result<Json> {
        self.unnamed().json(&["whoami", "--json"])
    }

    fn shown_name(&self) -> Result<Option<String>> {
        let shown = self.succeed(
            &["stack", "--show-name", "--fully-qualify-stack-names"],
            &[],
        )?;
        let shown = String::from_utf8_lossy(&shown);
        Ok(shown
            .lines()
            .last()
            .and_then(|it| non_empty(it.trim()))
            .map(str::to_owned))
    }

    fn identity_of(&self, whoami: &Json, name: &str) -> StackIdentity {
        let full_name = match self.project() {
            // An old backend's names have no project in them.
            Some(project) if name.split('/').count() < 3 => format!("{}/{name}", project.name),
            _ => name.to_owned(),
        };
        StackIdentity {
            url: whoami.text("url").to_owned(),
            user: whoami.text("user").to_owned(),
            full_name,
        }
    }
}

fn names_in(listing: &Json) -> Vec<String> {
    let stacks = listing.items().iter();
    stacks
        .filter_map(|stack| non_empty(stack.text("name")))
        .map(str::to_owned)
        .collect()
}

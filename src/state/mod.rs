//! A stack's state: decoding it, its resources and their references, its secrets, and writing it back.

pub(crate) mod compare;
pub(crate) mod container;
pub(crate) mod fields;
pub(crate) mod flaws;
pub(crate) mod graph;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod keyring;
pub(crate) mod mask;
pub(crate) mod misfit;
pub(crate) mod order;
pub(crate) mod path;
pub(crate) mod references;
pub(crate) mod resource;
pub(crate) mod select;
pub(crate) mod shell;
pub(crate) mod sieve;
mod skim;
pub(crate) mod span;
pub(crate) mod special;
mod stride;
pub(crate) mod urn;

use std::collections::HashMap;
use std::sync::Arc;

use self::container::Container;
use self::input::{Input, MAX_STATE_BYTES};
use self::json::Json;
use self::keyring::{Keyring, Passphrase, SecretsProvider};
use self::resource::{Resource, Serial};
use self::shell::{Pending, Shell};
use self::span::Span;
use crate::error::Result;

/// The state of one stack. Clones are cheap: they share the text that was read.
#[derive(Clone, Debug)]
pub struct State {
    /// The file that was read, whatever has been edited since.
    pub(crate) input: Input,
    pub(crate) container: Container,
    pub(crate) version: i64,
    pub(crate) shell: Shell,
    pub(crate) resources: Vec<Resource>,
    pub(crate) pending: Vec<Pending>,
    pub(crate) keys: Arc<Keyring>,
    /// The export that resources' slots point into.
    text: Span,
    serials_used: usize,
}

impl State {
    /// Reads an export, a backend's checkpoint or a bare deployment, gzipped or not, in UTF-8 or
    /// with a byte-order mark. Faults inside the state are left for [`check`](crate::check()).
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::from_input(Input::decode(bytes, MAX_STATE_BYTES)?)
    }

    pub(crate) fn from_input(input: Input) -> Result<Self> {
        let parts = container::read(&input.text)?;
        let resources = parts.resources;
        let shell = Shell::new(parts.shell)?;
        let pending = shell.pending(resources.len());
        // Before version 3, Pulumi does not read `secrets_providers`.
        let provider = if parts.version < 3 {
            SecretsProvider::None
        } else {
            shell.secrets_provider()
        };
        Ok(Self {
            input,
            container: parts.container,
            version: parts.version,
            serials_used: resources.len() + pending.len(),
            keys: Keyring::new(provider, None),
            text: parts.text,
            shell,
            resources,
            pending,
        })
    }

    /// Lets checks and recipes see through passphrase secrets. The key is derived on first use.
    #[must_use]
    pub fn with_passphrase(mut self, passphrase: Passphrase) -> Self {
        self.keys = Keyring::new(self.keys.provider.clone(), Some(passphrase));
        self
    }

    /// The state as a UTF-8 export for `pulumi stack import`. Whatever was not edited keeps its bytes.
    pub fn to_export(&self) -> String {
        self.pieces().concat()
    }

    /// The export, as slices of the text that was read and of the resources that were edited.
    pub(crate) fn pieces(&self) -> Vec<&str> {
        let Some(placeholder) = self.shell.placeholder() else {
            return vec![self.shell.text()];
        };
        let mut pieces = vec![placeholder.before()];
        let lead = placeholder.space_before();
        let lead = if lead.is_empty() && placeholder.before().ends_with(" [") {
            " "
        } else {
            lead
        };
        for (at, resource) in self.resources.iter().enumerate() {
            if let Some(previous) = at.checked_sub(1).map(|at| &self.resources[at]) {
                let gap = previous
                    .slot
                    .as_ref()
                    .zip(resource.slot.as_ref())
                    .and_then(|(a, b)| self.text.get(a.end..b.start));
                match gap.filter(|gap| gap.trim_ascii() == ",") {
                    Some(gap) => pieces.push(gap),
                    None => pieces.extend([",", lead]),
                }
            }
            pieces.push(&resource.text);
        }
        pieces.push(placeholder.after());
        pieces
    }

    /// Replaces everything but the resources with `document`, an edited [`Shell::editable`].
    pub(crate) fn set_shell(&mut self, document: &Json) -> Result<()> {
        self.shell = self.shell.rewritten(document)?;
        let mut known: HashMap<&str, Serial> = self
            .pending
            .iter()
            .map(|old| (&*old.resource.text, old.resource.serial))
            .collect();
        let mut pending = self.shell.pending(self.serials_used);
        let same_list = pending.len() == self.pending.len();
        for (new, old) in pending.iter_mut().zip(&self.pending) {
            let kept = if same_list {
                Some(old.resource.serial)
            } else {
                known.remove(&*new.resource.text)
            };
            new.resource.serial = kept.unwrap_or(new.resource.serial);
        }
        self.serials_used += pending.len();
        self.pending = pending;
        if self.version >= 3 && self.shell.secrets_provider() != self.keys.provider {
            self.keys = Keyring::new(self.shell.secrets_provider(), self.keys.passphrase.clone());
        }
        Ok(())
    }

    /// Adds `tree` as the last resource, in this state's layout and under its keys.
    pub(crate) fn push(&mut self, tree: Json) -> Result<Resource> {
        if self.shell.placeholder().is_none() {
            self.shell = self.shell.with_room()?;
        }
        let text = tree
            .lifted()
            .write(&self.keys, &self.shell.resource_layout())?;
        let resource = Resource::scan(Serial(self.serials_used), Span::new(text));
        self.serials_used += 1;
        self.resources.push(resource.clone());
        Ok(resource)
    }

    /// The resources, then those of the pending operations.
    pub(crate) fn with_pending(&self) -> impl Iterator<Item = &Resource> {
        self.resources
            .iter()
            .chain(self.pending.iter().map(|pending| &pending.resource))
    }

    /// The stack and project that most URNs name.
    pub(crate) fn stack_and_project(&self) -> Option<(&str, &str)> {
        // Boyer and Moore's majority vote, which can stop once the lead is more than all that is left.
        let (mut leader, mut lead) = (None, 0);
        for (at, resource) in self.resources.iter().enumerate() {
            match (leader, resource.urn.home()) {
                _ if lead > self.resources.len() - at => break,
                (_, None) => {}
                (Some(_), name) if name == leader => lead += 1,
                (Some(_), _) if lead > 0 => lead -= 1,
                (_, name) => (leader, lead) = (name, 1),
            }
        }
        leader
    }

    pub(crate) fn has_plaintext_secrets(&self) -> bool {
        self.has_secret("plaintext")
    }

    /// Whether any secret is stored under `payload`: `plaintext` or `ciphertext`.
    pub(crate) fn has_secret(&self, payload: &str) -> bool {
        self.with_pending()
            .filter(|resource| resource.special && resource.text.contains(payload))
            .any(|resource| {
                let mut found = false;
                if let Ok(tree) = resource.open(&self.keys) {
                    tree.walk(&mut Default::default(), &mut |_, node| {
                        found |= node
                            .as_secret()
                            .is_some_and(|secret| secret.envelope.get(payload).is_some());
                        !found && node.as_secret().is_none()
                    });
                }
                found
            })
    }

    /// What the file is, if `pulumi stack import` cannot read it without conversion.
    pub(crate) fn foreign_form(&self) -> Option<&'static str> {
        match self.container {
            Container::Checkpoint => Some("a backend's checkpoint"),
            Container::Deployment => Some("a bare deployment"),
            Container::Export if self.input.gzipped => Some("gzipped"),
            Container::Export => (!self.input.is_plain()).then_some("saved with a byte-order mark"),
        }
    }
}

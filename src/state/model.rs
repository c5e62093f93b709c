//! The state itself: a skeleton and a list of resources, spliced together again when it is written.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::info::ResourceInfo;
use super::read::container::{self, CheckpointFate, Container};
use super::read::input::{Input, MAX_STATE_BYTES};
use super::resource::{Resource, Serial};
use super::skeleton::{Pending, Skeleton};
use crate::error::Result;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::span::Span;
use crate::secrets::keyring::{Keyring, Passphrase, SecretsProvider};

/// The state of one stack. Clones are cheap: they share the text that was read.
#[derive(Clone, Debug)]
pub struct State {
    /// The file that was read, whatever has been edited since.
    pub(crate) input: Input,
    pub(crate) container: Container,
    /// Of a checkpoint that is kept: its deployment's place in `input`.
    pub(super) latest: Option<Span>,
    pub(crate) version: i64,
    pub(crate) skeleton: Skeleton,
    pub(crate) resources: Vec<Resource>,
    pub(crate) pending: Vec<Pending>,
    pub(crate) keys: Arc<Keyring>,
    /// The texts of the secrets that only Pulumi could open, so that their copies are masked all the same.
    pub(crate) known_secrets: Arc<[String]>,
    /// The export that resources' slots point into.
    text: Span,
    pub(crate) serials_used: usize,
}

impl State {
    /// Reads an export, a backend's checkpoint or a bare deployment, plain or compressed with gzip or zstd, in UTF-8 or
    /// with a byte-order mark. Faults inside the state are left for [`check`](crate::check()).
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::from_input(Input::decode(bytes, MAX_STATE_BYTES)?)
    }

    /// A state of version 3 around `deployment`, which holds no secret that an edit made.
    pub(crate) fn of_deployment(deployment: Json) -> Result<Self> {
        let export = Json::object([("version", 3_i64.into()), ("deployment", deployment)]);
        Self::from_bytes(export.compact().into_bytes())
    }

    /// The state in an [`Input::opaque`], if it holds one. Plain text is shared, not copied.
    pub(crate) fn of_file(file: &Input) -> Option<Self> {
        if file.is_plain() {
            Self::from_input(file.clone()).ok()
        } else {
            Self::from_bytes(file.bytes().to_vec()).ok()
        }
    }

    pub(crate) fn from_input(input: Input) -> Result<Self> {
        Self::read(input, CheckpointFate::Converted)
    }

    pub(crate) fn read(input: Input, fate: CheckpointFate) -> Result<Self> {
        let parts = container::read(&input.text, fate)?;
        let resources = parts.resources;
        let skeleton = Skeleton::new(parts.skeleton)?;
        let pending = skeleton.pending(resources.len());
        // Before version 3, Pulumi does not read `secrets_providers`.
        let provider = if parts.version < 3 {
            SecretsProvider::None
        } else {
            skeleton.secrets_provider()
        };
        Ok(Self {
            input,
            container: parts.container,
            latest: parts.latest,
            version: parts.version,
            known_secrets: Arc::default(),
            serials_used: resources.len() + pending.len(),
            keys: Keyring::new(provider, skeleton.own_passphrase()),
            text: parts.text,
            skeleton,
            resources,
            pending,
        })
    }

    /// Lets checks and recipes see through passphrase secrets. The key is derived on first use.
    #[must_use]
    pub fn with_passphrase(mut self, passphrase: Passphrase) -> Self {
        if !self.is_redacted() {
            self.keys = Keyring::new(self.keys.provider.clone(), Some(passphrase));
        }
        self
    }

    pub(crate) fn with_passphrase_if(self, passphrase: Option<&Passphrase>) -> Self {
        match passphrase {
            Some(passphrase) => self.with_passphrase(passphrase.clone()),
            None => self,
        }
    }

    /// The state as a UTF-8 export for `pulumi stack import`. Whatever was not edited keeps its bytes.
    pub fn to_export(&self) -> String {
        self.pieces().concat()
    }

    /// The resources, in the state's order. Those of pending operations are not among them.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = ResourceInfo<'_>> {
        self.resources.iter().map(ResourceInfo)
    }

    /// The export, as slices of the text that was read and of the resources that were edited.
    pub(crate) fn pieces(&self) -> Vec<&str> {
        let Some(placeholder) = self.skeleton.placeholder() else {
            return vec![self.skeleton.text()];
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

    /// Replaces everything but the resources with `document`, an edited [`Skeleton::editable`].
    pub(crate) fn set_skeleton(&mut self, document: &Json) -> Result<()> {
        self.skeleton = self.skeleton.rewritten(document)?;
        let mut known: HashMap<&str, Serial> = self
            .pending
            .iter()
            .map(|old| (&*old.resource.text, old.resource.serial))
            .collect();
        let mut pending = self.skeleton.pending(self.serials_used);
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
        if self.version >= 3 && self.skeleton.secrets_provider() != self.keys.provider {
            self.keys = Keyring::new(
                self.skeleton.secrets_provider(),
                self.keys.passphrase.clone(),
            );
        }
        Ok(())
    }

    /// Adds `tree` as the last resource, in this state's layout and under its keys.
    pub(crate) fn push(&mut self, tree: Json) -> Result<Resource> {
        if self.skeleton.placeholder().is_none() {
            self.skeleton = self.skeleton.with_room()?;
        }
        let text = tree
            .lifted()
            .write(&*self.keys, &self.skeleton.resource_layout())?;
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

    /// The resource at this position of [`State::with_pending`].
    pub(crate) fn at(&self, position: usize) -> Option<&Resource> {
        match position.checked_sub(self.resources.len()) {
            None => self.resources.get(position),
            Some(at) => self.pending.get(at).map(|pending| &pending.resource),
        }
    }

    /// [`State::with_pending`] as a list. Clones of a resource share its text.
    pub(crate) fn all_resources(&self) -> Vec<Resource> {
        self.with_pending().cloned().collect()
    }

    /// The stack and project that more URNs name than any other; in a tie, those named first.
    pub(crate) fn stack_and_project(&self) -> Option<(&str, &str)> {
        let mut votes: HashMap<(&str, &str), (usize, Reverse<usize>)> = HashMap::new();
        for (at, resource) in self.resources.iter().enumerate() {
            let Some(names) = resource.urn.stack_and_project() else {
                continue;
            };
            let (times, _) = votes.entry(names).or_insert((0, Reverse(at)));
            *times += 1;
            if *times > self.resources.len() / 2 {
                return Some(names);
            }
        }
        Some(votes.into_iter().max_by_key(|(_, vote)| *vote)?.0)
    }

    /// Whether it is a copy whose names and values are made up.
    pub(crate) fn is_redacted(&self) -> bool {
        self.skeleton
            .document
            .get(super::schema::fields::REDACTED)
            .is_some()
    }

    pub(crate) fn has_plaintext_secrets(&self) -> bool {
        self.secrets_stored_as("plaintext")
            .any(|secrets| secrets > 0)
    }

    /// Whether two exports are the same but for the manifest's time. Pulumi Cloud rebuilds an
    /// interrupted stack from its journal for each export, and stamps it anew.
    pub(crate) fn is_same_export(&self, other: &Self) -> bool {
        let timeless = |state: &Self| {
            let mut document = state.skeleton.editable();
            document.remove_all([&PropertyPath::of(&["deployment", "manifest", "time"])]);
            document
        };
        self.resources
            .iter()
            .map(|it| &*it.text)
            .eq(other.resources.iter().map(|it| &*it.text))
            && timeless(self).same(&timeless(other))
    }

    pub(crate) fn has_encrypted_secrets(&self) -> bool {
        self.secrets_stored_as("ciphertext")
            .any(|secrets| secrets > 0)
    }

    /// How many secrets cannot be opened, for want of the passphrase or of their provider.
    pub(crate) fn closed_secrets(&self) -> usize {
        let encrypted = self.secrets_stored_as("ciphertext").sum();
        if encrypted > 0 && self.keys.unlock().is_err() {
            encrypted
        } else {
            0
        }
    }

    /// For each resource that may have any: how many secrets it stores under the key `payload`.
    fn secrets_stored_as(&self, payload: &'static str) -> impl Iterator<Item = usize> {
        let holders = self
            .with_pending()
            .filter(move |resource| resource.needs_inspection && resource.text.contains(payload));
        holders.map(move |resource| {
            let mut found = 0;
            let tree = resource.open(&self.keys).unwrap_or_default();
            tree.walk(&mut PropertyPath::default(), &mut |_, node| {
                let Some(secret) = node.as_secret() else {
                    return true;
                };
                found += usize::from(secret.envelope.get(payload).is_some());
                false
            });
            found
        })
    }

    /// Whether the result has the file's own form but for a byte-order mark, and so can replace it.
    pub(crate) fn can_be_edited_in_place(&self) -> bool {
        (self.container == Container::Export || self.keeps_checkpoint())
            && self.input.compression.is_none()
    }

    /// Whether it was read from a checkpoint, and is written as one.
    pub(crate) fn keeps_checkpoint(&self) -> bool {
        self.latest.is_some()
    }

    /// Whether `--keep-checkpoint` would let it be edited in place.
    pub(crate) fn is_plain_checkpoint(&self) -> bool {
        self.container == Container::Checkpoint && self.input.compression.is_none()
    }

    /// Whether the file is UTF-16, or UTF-8 with a mark ahead of it.
    pub(crate) fn has_byte_order_mark(&self) -> bool {
        self.input.compression.is_none() && !self.input.is_plain()
    }

    /// What the file is, if `pulumi stack import` cannot read it without conversion.
    pub(crate) fn foreign_form(&self) -> Option<&'static str> {
        match self.container {
            Container::Checkpoint => Some("a backend's checkpoint"),
            Container::Deployment => Some("a bare deployment"),
            Container::Export if self.input.compression.is_some() => Some("compressed"),
            Container::Export => (!self.input.is_plain()).then_some("saved with a byte-order mark"),
        }
    }
}

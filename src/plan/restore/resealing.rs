//! The secrets of an older copy, made to open in the present stack.

use crate::error::{Error, ErrorKind, Result};
use crate::json::path::PropertyPath;
use crate::json::{Form, Json, SecretError};
use crate::plan::engine::workspace::Workspace;
use crate::plan::steps::secrecy::Successor;
use crate::plan::steps::secrecy::successors;
use crate::prose::prose;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub const OLD_PASSPHRASE: &str = "STACKMEND_OLD_PASSPHRASE";

#[derive(Clone, Copy)]
pub struct Resealing<'a> {
    pub now: &'a State,
    pub old: &'a State,
    /// The result goes straight to Pulumi, so a plaintext secret in it reaches no disk.
    pub piped: bool,
}

impl Resealing<'_> {
    /// The present stack has no key that could be used, so it gets the old one's.
    pub(super) fn takes_old_key(&self) -> bool {
        !self.now.keys.provider.is_usable()
    }

    pub(super) fn shares_key(&self) -> bool {
        self.takes_old_key()
            || self.now.skeleton.get("secrets_providers")
                == self.old.skeleton.get("secrets_providers")
    }

    /// `resource` of the old copy, as a tree that can be written with the present stack's keys.
    pub(super) fn open(&self, resource: &Resource) -> Result<Json> {
        let shares_key = self.shares_key();
        let mut tree = resource.open(if shares_key && !self.takes_old_key() {
            &self.now.keys
        } else {
            &self.old.keys
        })?;
        let mut secrets = Vec::new();
        tree.walk(&mut PropertyPath::default(), &mut |path, node| {
            secrets.extend(node.as_secret().map(|secret| (path.clone(), secret.form)));
            node.as_secret().is_none()
        });
        for (path, form) in secrets {
            if (shares_key && form == Form::Ciphertext) || self.takes_old_key() {
                continue;
            }
            if let Some(node) = tree.at_mut(&path) {
                self.reseal(node, form)
                    .map_err(|error| error.at(format!("{}, {path}", resource.urn.label())))?;
            }
        }
        Ok(tree)
    }

    fn reseal(&self, secret: &mut Json, form: Form) -> Result<()> {
        let content = secret.revealed().cloned().map_err(|_| {
            Error::new(
                ErrorKind::Secret,
                "the old copy has this secret under another key, and it does not open",
            )
            .hint(prose!(
                "If that was a passphrase, set {} to it. Otherwise restore from a \
                 `pulumi stack export --show-secrets` of that state.",
                OLD_PASSPHRASE
            ))
        })?;
        match self.now.keys.unlock() {
            Ok(()) => *secret = Json::secret(content, Form::Best),
            Err(SecretError::WrongPassphrase) => return Err(SecretError::WrongPassphrase.into()),
            // It is plaintext already, and import encrypts it.
            Err(_) if form == Form::Plaintext => {}
            Err(_) if self.piped => *secret = Json::secret(content, Form::Plaintext),
            Err(cause) => {
                return Err(Error::new(
                    ErrorKind::Secret,
                    format!(
                        "it cannot be encrypted for the present stack: {}",
                        Error::from(cause).message()
                    ),
                )
                .hint(
                    self.now
                        .keys
                        .opener()
                        .hint("restore into the live stack with --stack"),
                ));
            }
        }
        Ok(())
    }

    /// Where `present` has a secret and `tree`, its older version, has an open value, makes that a secret.
    pub(super) fn keep_secrets(&self, workspace: &mut Workspace, present: &Json, tree: &mut Json) {
        let can_seal = self.piped || self.now.keys.unlock().is_ok();
        for Successor { path, hidden } in
            successors(present, tree, &|node| node.as_secret().is_some())
        {
            let Some(node) = tree.at_mut(&path) else {
                continue;
            };
            let form = hidden.as_secret().map(|secret| secret.form);
            *node = match form {
                Some(_) if *hidden == *node => hidden.clone(),
                Some(Form::Plaintext) => Json::secret(std::mem::take(node), Form::Plaintext),
                Some(Form::Ciphertext) if !can_seal => {
                    workspace.warn(format!(
                        "`{path}` of {} has become a secret since, and keeps its present value. To restore the old one as a secret, {}.",
                        Urn::new(present.text("urn")).label(), self.now.keys.opener().advice("use --stack")
                    ));
                    hidden.clone()
                }
                _ => Json::secret(std::mem::take(node), Form::Best),
            }
            .lifted();
        }
    }
}

//! Where a literal text stands in a state.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::check::cure::Cure;
use crate::check::cure::Offer;
use crate::check::families::leaks::Leaks;
use crate::diagnose::advice::Planner;
use crate::diagnose::advice::choice::Choice;
use crate::error::{Error, Result};
use crate::json::literal;
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::MASK;
use crate::json::{Json, Kind, SecretError};
use crate::parallel;
use crate::plan::engine::change::raw;
use crate::recipe::registry::Registry;
use crate::secrets::keyring::Opener;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::workflow::commands::earlier_copies::EarlierCopies;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::inspect::source::setting;
use crate::workflow::report::{Body, Overview};
use crate::workflow::warning::Warning;

#[derive(Default, Serialize)]
pub struct FindReport {
    #[serde(skip)]
    pub overview: Option<Overview>,
    pub matches: Vec<Match>,
    pub closed_secrets: usize,
    #[serde(skip)]
    pub opener: Opener,
    /// The command that was found to change the text, or to make a secret of it.
    pub cures: Vec<Offer>,
    /// For a secret: where else it stands in plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<EarlierCopies>,
}

#[derive(Serialize)]
pub struct Match {
    /// `None` outside the resources.
    pub urn: Option<Urn>,
    pub path: String,
    /// The text is in the path's last key, not in its value.
    pub in_key: bool,
    pub in_secret: bool,
    /// Masked; `None` for a key.
    pub value: Option<Box<RawValue>>,
}

impl Body for FindReport {
    fn warnings(&self) -> Vec<Warning> {
        Vec::from_iter(
            (self.closed_secrets > 0)
                .then_some(Warning::UnsearchedSecrets(self.closed_secrets, self.opener)),
        )
    }
}

pub struct Search<'a> {
    pub text: &'a str,
    /// The text is itself a secret, which no report may show.
    pub secret: Option<SecretSought<'a>>,
    pub show_secrets: bool,
}

pub struct SecretSought<'a> {
    pub file: &'a Path,
    /// Finds it in each of its disguises.
    pub finder: Leaks,
}

/// These repeat another resource's URN, which is found where that resource has it.
const REFERENCES: [&str; 8] = [
    "parent",
    "provider",
    "dependencies",
    "propertyDependencies",
    "deletedWith",
    "replaceWith",
    "viewOf",
    "stackTrace",
];

impl Search<'_> {
    pub fn run(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut FindReport,
    ) -> Result<()> {
        let loaded = Loaded::load(context, source)?;
        if self.secret.is_some() {
            context.console.keep_secret(vec![self.text.to_owned()]);
        }
        let revealed = if loaded.state.closed_secrets() > 0 {
            loaded.revealed(context).ok().flatten()
        } else {
            None
        };
        let state = revealed.unwrap_or(loaded.state);
        report.closed_secrets = state.closed_secrets();
        report.opener = state.keys.opener();
        if report.closed_secrets > 0 && state.keys.unlock() == Err(SecretError::WrongPassphrase) {
            return Err(Error::from(SecretError::WrongPassphrase).at(source.name()));
        }
        let secrets = secret_texts(&[&state]);

        let mut outside = state.skeleton.editable();
        outside.remove_all(
            &["resources", "pending_operations"]
                .map(|part| PropertyPath::of(&["deployment", part])),
        );
        report.matches = self.in_tree(None, &outside, &Mask::default());
        let found = context.with_spinner("Searching", || {
            parallel::map(&state.all_resources(), |resource| {
                self.in_resource(resource, &state, &secrets)
            })
        });
        for matches in found {
            report.matches.extend(matches?);
        }
        report
            .cures
            .extend(context.with_spinner("Trying the edit", || {
                self.offer(source, &state, &report.matches)
            }));
        if let Some(secret) = &self.secret {
            report.earlier = Some(EarlierCopies::of(context, source, &secret.finder)?);
        }
        report.overview = Some(Overview::of(&state));
        Ok(())
    }

    fn is_in(&self, text: &str) -> bool {
        match &self.secret {
            Some(secret) => !secret.finder.in_text(text).is_empty(),
            None => text.contains(self.text),
        }
    }

    /// For a secret, the command that hides its copies; for any other text, the one that replaces it.
    fn offer(&self, source: &StateSource, state: &State, matches: &[Match]) -> Option<Offer> {
        let is_hidden = |found: &Match| {
            found
                .value
                .as_ref()
                .is_some_and(|value| value.get() == literal(MASK))
        };
        let (recipe, param, summary) = match self.secret {
            _ if matches.is_empty() => return None,
            Some(_) => (
                "hide-text",
                "text",
                "To make a secret of each value that holds it",
            ),
            None => ("replace-text", "from", "To change it"),
        };
        let registry = Registry::bare();
        let mut choice =
            Choice::of(&Cure::recipe(recipe).with(param, self.text), &registry).ok()?;
        // A text that is found only in hidden places may be a secret.
        if self.secret.is_some() || matches.iter().all(is_hidden) {
            choice.leave_to_user(param);
        }
        choice.leave_open();
        let arguments = source.arguments();
        let mut offer = Planner::new(setting(source, state, &arguments), &registry)
            .choices(summary, &[choice])?;
        if let Some(secret) = &self.secret {
            offer.needs.clear();
            offer.args.extend([
                "--set-file".to_owned(),
                format!("{param}={}", secret.file.display()),
            ]);
        }
        Some(offer)
    }

    fn in_resource(
        &self,
        resource: &Resource,
        state: &State,
        secrets: &Arc<SecretTexts>,
    ) -> Result<Vec<Match>> {
        let may_hold = self.secret.as_ref().map_or_else(
            || resource.text.contains(self.text),
            |secret| secret.finder.may_be_in(resource),
        );
        if !resource.needs_inspection && !resource.text.contains('\\') && !may_hold {
            return Ok(Vec::new());
        }
        let tree = resource.open(&state.keys)?;
        let mut mask = Mask::new(resource.is_provider(), self.show_secrets).beside(secrets);
        mask.learn(&tree);
        Ok(self.in_tree(Some(&resource.urn), &tree, &mask))
    }

    fn in_tree(&self, urn: Option<&Urn>, tree: &Json, mask: &Mask) -> Vec<Match> {
        let mut found = Vec::new();
        let mut note = |path: &PropertyPath, value: Option<&Json>| {
            let in_secret = tree
                .secrets_above(&path.key(""))
                .any(|(depth, _)| value.is_some() || depth < path.len());
            let hidden = Json::from(MASK);
            let shown = value.map(|value| {
                if self.secret.is_some() && !self.show_secrets {
                    &hidden
                } else {
                    value
                }
            });
            found.push(Match {
                urn: urn.cloned(),
                path: self.shown_path(path, mask),
                in_key: value.is_none(),
                in_secret,
                value: raw(mask.show(path, shown)),
            });
        };
        tree.walk(&mut PropertyPath::default(), &mut |path, node| {
            if path
                .field()
                .is_some_and(|field| REFERENCES.contains(&field))
            {
                return false;
            }
            match node.kind() {
                Kind::String(text) | Kind::Number(text) if self.is_in(text) => {
                    note(path, Some(node))
                }
                Kind::Object(object) if path.property().is_some() => {
                    for (key, _) in object.entries().filter(|(key, _)| self.is_in(key)) {
                        note(&path.key(key), None);
                    }
                }
                _ => {}
            }
            true
        });
        found
    }

    fn shown_path(&self, path: &PropertyPath, mask: &Mask) -> String {
        let mut shown = mask.shown_path(path, |key| self.secret.is_none() && key == self.text);
        for segment in shown.0.iter_mut().skip(1) {
            if self.secret.is_some() && segment.key().is_some_and(|key| self.is_in(key)) {
                *segment = Segment::Key("*".to_owned());
            }
        }
        shown.to_string()
    }
}

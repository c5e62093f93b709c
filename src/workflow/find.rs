//! Where a literal text stands in a state.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::MASK;
use crate::json::{Json, Kind, SecretError};
use crate::parallel;
use crate::plan::change::raw;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::load::Loaded;
use crate::workflow::report::{Body, Overview};
use crate::workflow::source::StateSource;
use crate::workflow::warning::Warning;

#[derive(Default, Serialize)]
pub struct FindReport {
    #[serde(skip)]
    pub overview: Option<Overview>,
    pub matches: Vec<Match>,
    pub closed_secrets: usize,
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
            (self.closed_secrets > 0).then_some(Warning::UnsearchedSecrets(self.closed_secrets)),
        )
    }
}

pub struct Search<'a> {
    pub text: &'a str,
    /// The text is itself a secret, and no report may show it.
    pub is_secret: bool,
    pub show_secrets: bool,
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
        let revealed = if loaded.state.closed_secrets() > 0 {
            loaded.revealed(context).ok().flatten()
        } else {
            None
        };
        let state = revealed.unwrap_or(loaded.state);
        report.closed_secrets = state.closed_secrets();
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
        report.overview = Some(Overview::of(&state));
        Ok(())
    }

    fn in_resource(
        &self,
        resource: &Resource,
        state: &State,
        secrets: &Arc<SecretTexts>,
    ) -> Result<Vec<Match>> {
        if !resource.needs_inspection
            && !resource.text.contains('\\')
            && !resource.text.contains(self.text)
        {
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
                if self.is_secret && !self.show_secrets {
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
                Kind::String(text) | Kind::Number(text) if text.contains(self.text) => {
                    note(path, Some(node))
                }
                Kind::Object(object) if path.property().is_some() => {
                    for (key, _) in object.entries().filter(|(key, _)| key.contains(self.text)) {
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
        let mut shown = mask.shown_path(path, |key| !self.is_secret && key == self.text);
        for segment in shown.0.iter_mut().skip(1) {
            if self.is_secret && segment.key().is_some_and(|key| key.contains(self.text)) {
                *segment = Segment::Key("*".to_owned());
            }
        }
        shown.to_string()
    }
}

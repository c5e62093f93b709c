//! The case, with what is gathered only to be handed over.

use std::collections::HashMap;
use std::sync::Arc;

use crate::asking::cloud::CloudValues;
use crate::asking::consult::Consultation;
use crate::diagnose::case::Case;
use crate::diagnose::directory::Directory;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::runs::step::PreviewStep;
use crate::runs::transcript::Diagnostic;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::secret_texts::{list_unmarked_passwords, secret_texts_with};
use crate::state::urn::Urn;

pub struct Sources<'a> {
    pub case: &'a Case<'a>,
    pub(super) directory: Directory<'a>,
    steps: HashMap<&'a Urn, Vec<&'a PreviewStep>>,
    pub(super) last_up: Option<&'a State>,
    pub(super) consulted: &'a [Consultation],
    pub(super) secrets: Arc<SecretTexts>,
    pub cloud: HashMap<Urn, ObjectRead>,
    /// No value is shortened, and nothing is left out.
    pub(super) is_whole: bool,
}

pub struct ObjectRead {
    pub values: CloudValues,
    pub to_keep: Vec<(PropertyPath, Json)>,
}

impl<'a> Sources<'a> {
    pub fn new(
        case: &'a Case<'a>,
        last_up: Option<&'a State>,
        consulted: &'a [Consultation],
        is_whole: bool,
    ) -> Self {
        let state = case.opened.or(case.state);
        let mut steps: HashMap<&Urn, Vec<&PreviewStep>> = HashMap::new();
        for step in case.preview.iter().flat_map(|(it, _)| &it.steps) {
            steps.entry(&step.urn).or_default().push(step);
        }
        let states: Vec<&State> = state.into_iter().chain(last_up).collect();
        let unmarked = states.iter().flat_map(|it| list_unmarked_passwords(it));
        Self {
            case,
            directory: state.map(Directory::of).unwrap_or_default(),
            steps,
            last_up,
            consulted,
            secrets: secret_texts_with(&states, unmarked.collect()),
            cloud: HashMap::new(),
            is_whole,
        }
    }

    pub(super) fn state(&self) -> Option<&'a State> {
        self.directory.state
    }

    pub(super) fn steps_of(&self, urn: &Urn) -> &[&'a PreviewStep] {
        self.steps.get(urn).map_or(&[], Vec::as_slice)
    }

    /// The errors and warnings of the run, and then those of the preview.
    pub(super) fn diagnostics(&self) -> impl Iterator<Item = &'a Diagnostic> + use<'a> {
        let of_run = self.case.run.into_iter().flat_map(|it| &it.diagnostics);
        let previews = self.case.preview.into_iter();
        of_run.chain(previews.flat_map(|(it, _)| &it.diagnostics))
    }
}

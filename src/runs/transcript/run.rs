//! What is known of one run of Pulumi.

use super::diagnostic::{Diagnostic, Doing, Named};

#[derive(Clone, Debug, Default)]
pub struct PulumiRun {
    pub verb: Option<Verb>,
    pub is_preview: bool,
    /// The stack's name without its organisation, if the run tells.
    pub stack: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub ending: RunEnding,
    /// The operations that began, and that neither ended nor failed.
    pub unfinished: Vec<(Named, Doing)>,
    /// The resources that its display shows it to have worked on.
    pub worked_on: Vec<Named>,
    pub reach: Reach,
    /// The state is known to have been edited after it, so it ran on another.
    pub predates_edit: bool,
    /// SST ran Pulumi.
    pub is_of_sst: bool,
}

/// Whether a run took the whole stack. Its display does not tell; Pulumi's own log does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Unknown,
    Whole,
    /// It had `--target` or `--exclude`.
    Narrowed,
}

/// The command of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Up,
    Refresh,
    Destroy,
    Import,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunEnding {
    /// Only a part of the run is at hand.
    #[default]
    Unknown,
    Reached,
    /// It began its work, and its record stops before its end.
    Missing,
}

impl Verb {
    /// From a command's name, or the first line of its display.
    pub fn named(words: &str) -> Option<Self> {
        let stems = [
            ("refresh", Self::Refresh),
            ("destroy", Self::Destroy),
            ("import", Self::Import),
            ("up", Self::Up),
            ("preview", Self::Up),
        ];
        let words = words.to_lowercase();
        stems
            .into_iter()
            .find(|(stem, _)| words.contains(stem))
            .map(|(_, verb)| verb)
    }
}

impl PulumiRun {
    pub fn has_error(&self) -> bool {
        self.diagnostics.iter().any(|it| it.is_error)
    }

    /// A preview that is stopped leaves nothing behind.
    pub fn was_interrupted(&self) -> bool {
        !self.is_preview && (self.ending == RunEnding::Missing || !self.unfinished.is_empty())
    }

    pub fn has_failed(&self) -> bool {
        self.has_error() || self.was_interrupted()
    }

    /// Whether this run, which came later and did not fail, shows that the failure of `earlier` is over.
    pub fn outdates(&self, earlier: &Self) -> bool {
        let went_as_far = !self.is_preview || earlier.is_preview;
        let is_alike = self.is_update() || (self.verb == earlier.verb && went_as_far);
        let errors = earlier.diagnostics.iter().filter(|it| it.is_error);
        let mut failed = errors.map(|it| &it.about).filter(|it| it.is_resource());
        is_alike
            && match self.reach {
                Reach::Whole => true,
                Reach::Narrowed => false,
                Reach::Unknown => failed.all(|named| self.worked_on.contains(named)),
            }
    }

    fn is_update(&self) -> bool {
        self.verb == Some(Verb::Up) && !self.is_preview
    }

    pub fn is_whole_update(&self) -> bool {
        self.is_update() && self.reach == Reach::Whole
    }

    /// The command, as people type it.
    pub fn command(&self) -> &'static str {
        match self.verb {
            _ if self.is_of_sst => "sst",
            Some(Verb::Up) if self.is_preview => "pulumi preview",
            Some(Verb::Up) => "pulumi up",
            Some(Verb::Refresh) => "pulumi refresh",
            Some(Verb::Destroy) => "pulumi destroy",
            Some(Verb::Import) => "pulumi import",
            None => "pulumi",
        }
    }

    /// A refresh only reads, and a destroy only deletes, whatever else is known of a message.
    pub(super) fn fill_in_doing(&mut self) {
        let only = match self.verb {
            Some(Verb::Refresh) => Some(Doing::Read),
            Some(Verb::Destroy) if !self.is_preview => Some(Doing::Delete),
            _ => None,
        };
        for diagnostic in &mut self.diagnostics {
            diagnostic.doing = diagnostic.doing.or(only);
        }
    }
}

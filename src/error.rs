//! The one error type: a cause, where it was found, and what to do next.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use crate::command::Places;
use crate::prose::Prose;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not what was asked for, or is beyond a limit.
    Input,
    /// A recipe, or one of its parameters, is wrong.
    Recipe,
    /// A secret is in the way and cannot be opened or sealed.
    Secret,
    /// The edit was understood, and is not safe to make.
    Refused,
    /// The file system or the Pulumi CLI failed, and the state is as it was.
    Failed,
    /// Some of the work was done and some was not.
    Partial,
}

/// Why something could not be done. It never holds the content of a secret.
#[derive(Clone, Debug)]
pub struct Error(Box<ErrorParts>);

#[derive(Clone, Debug)]
struct ErrorParts {
    kind: ErrorKind,
    message: String,
    details: Vec<String>,
    hints: Vec<Prose>,
    /// The same, for the library's callers.
    hint_texts: Vec<String>,
    source: Option<Arc<io::Error>>,
    is_unmatched: bool,
    is_escape: bool,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorParts {
            kind,
            message: message.into(),
            details: Vec::new(),
            hints: Vec::new(),
            hint_texts: Vec::new(),
            source: None,
            is_unmatched: false,
            is_escape: false,
        }))
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn recipe(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Recipe, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// A failure to `action` (such as "read") the file or folder at `path`.
    pub(crate) fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        use std::io::ErrorKind as Io;
        let hint = match cause.kind() {
            Io::NotFound | Io::NotADirectory => "Check the path.",
            Io::IsADirectory => "Name a file, not a folder.",
            Io::StorageFull | Io::QuotaExceeded | Io::FileTooLarge => {
                "Free some space, or write to another disk: `apply` takes -o and --backup-dir."
            }
            _ if action == "read" => "Check the file's permissions.",
            _ => {
                "Check the folder's permissions, or write elsewhere: `apply` takes -o and \
                 --backup-dir."
            }
        };
        Self::failed(format!("cannot {action} {}: {cause}", path.display()))
            .hint(hint)
            .caused_by(cause)
    }

    pub(crate) fn caused_by(mut self, cause: io::Error) -> Self {
        self.0.source = Some(Arc::new(cause));
        self
    }

    pub(crate) fn hint(mut self, hint: impl Into<Prose>) -> Self {
        let hint = hint.into();
        self.0.hint_texts.push(hint.to_string());
        self.0.hints.push(hint);
        self
    }

    pub(crate) fn hint_if(self, hint: Option<impl Into<Prose>>) -> Self {
        hint.into_iter().fold(self, Self::hint)
    }

    pub(crate) fn with_details(
        mut self,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.0.details.extend(lines.into_iter().map(Into::into));
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Puts a place, such as a file or a resource, in front of the message.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// Passes the message and the details through `reword`. Hints hold no values.
    pub(crate) fn reworded(mut self, reword: impl Fn(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        for line in &mut self.0.details {
            *line = reword(line);
        }
        self
    }

    /// Names the state in the commands of the hints, where the report is about another.
    pub(crate) fn for_state(mut self, arguments: &[String]) -> Self {
        let hints = self.hints_for(arguments);
        self.0.hints.clear();
        self.0.hint_texts.clear();
        hints.into_iter().fold(self, Self::hint)
    }

    /// For another error to take over.
    pub(crate) fn all_hints(&self) -> Prose {
        Prose::joined(&self.0.hints, " ")
    }

    /// The hints, with `arguments` as the state in their commands.
    pub(crate) fn hints_for(&self, arguments: &[String]) -> Vec<Prose> {
        let hints = self.0.hints.iter();
        hints
            .map(|hint| hint.filled(Places::of_state(arguments)))
            .collect()
    }

    /// Marks a refusal whose cause is that the resources which were named are not there.
    pub(crate) fn unmatched(mut self) -> Self {
        self.0.is_unmatched = true;
        self
    }

    /// The user pressed Esc at a question. Unless a caller goes back a step, that ends the command.
    pub(crate) fn escape() -> Self {
        let mut error = Self::refused("cancelled; nothing was written")
            .hint("Run the command again to start over.");
        error.0.is_escape = true;
        error
    }

    pub(crate) fn is_escape(&self) -> bool {
        self.0.is_escape
    }

    pub(crate) fn is_unmatched(&self) -> bool {
        self.0.is_unmatched
    }

    /// The broad class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The location and the cause, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Lines that go under the message: a source snippet, a list, or Pulumi's own words.
    pub fn details(&self) -> &[String] {
        &self.0.details
    }

    /// What to do next.
    pub fn hints(&self) -> &[String] {
        &self.0.hint_texts
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        for line in self.details().iter() {
            write!(f, "\n  {line}")?;
        }
        for hint in self.hints() {
            write!(f, "\nhint: {hint}")?;
        }
        Ok(())
    }
}

/// The source is the system's own error, where there is one. A parser's error is never kept, since it may quote a secret.
impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

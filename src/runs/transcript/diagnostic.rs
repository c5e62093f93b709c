//! One error or warning of Pulumi's.

use super::lines::COLOURS;
use crate::json::Json;
use crate::secrets::credentials::without_credentials;
use crate::state::urn::ROOT_TYPE;
use crate::state::urn::Urn;
use crate::words::{non_empty, one_line};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub about: Named,
    pub is_error: bool,
    /// On one line, without its `error:`.
    pub message: String,
    /// What was being done to the resource, if the run tells.
    pub doing: Option<Doing>,
}

/// How the text around a message names its resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Named {
    #[default]
    Nothing,
    Urn(Urn),
    /// A type as Pulumi displays it, and a name.
    Heading(String, String),
}

impl Named {
    /// Whether it is one that `--target` can leave out.
    pub fn is_resource(&self) -> bool {
        match self {
            Self::Nothing => false,
            Self::Urn(urn) => urn.type_token() != ROOT_TYPE,
            Self::Heading(token, _) => token != ROOT_TYPE,
        }
    }
}

/// An operation on a cloud object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doing {
    Create,
    Update,
    Delete,
    Read,
}

impl Doing {
    /// From a step's name or its progress, such as `delete-replaced` or `creating`.
    pub fn named(word: &str) -> Option<Self> {
        let stems = [
            ("creat", Self::Create),
            ("updat", Self::Update),
            ("delet", Self::Delete),
            ("refresh", Self::Read),
            ("read", Self::Read),
        ];
        let word = word.to_lowercase();
        stems
            .into_iter()
            .find(|(stem, _)| word.starts_with(stem))
            .map(|(_, doing)| doing)
    }

    pub fn participle(self) -> &'static str {
        match self {
            Self::Create => "creating",
            Self::Update => "updating",
            Self::Delete => "deleting",
            Self::Read => "reading",
        }
    }
}

impl Named {
    pub fn label(&self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Urn(urn) => urn.label(),
            Self::Heading(kind, name) => format!("{name} ({kind})"),
        }
    }
}

impl Diagnostic {
    pub fn new(about: Named, is_error: bool, text: &str) -> Self {
        Self {
            about,
            is_error,
            message: tidied(&COLOURS.removed_from(text)),
            doing: None,
        }
    }

    /// Those of a preview's or an event's `diagnostics` that are errors or warnings.
    pub fn from_json(list: &[Json]) -> Vec<Self> {
        let mut found = Vec::new();
        for said in list {
            let about =
                non_empty(said.text("urn")).map_or(Named::Nothing, |urn| Named::Urn(Urn::new(urn)));
            let mut diagnostic = Self::new(
                about,
                said.text("severity") == "error",
                said.text("message"),
            );
            // A provider's panic comes as its plain output.
            diagnostic.is_error |= diagnostic.message.starts_with("panic: ");
            if diagnostic.is_error || said.text("severity") == "warning" {
                found.push(diagnostic);
            }
        }
        found
    }
}

fn tidied(message: &str) -> String {
    let mut message = one_line(&without_credentials(message));
    for lead in ["error:", "warning:", "Preview failed:"] {
        message = message
            .strip_prefix(lead)
            .unwrap_or(&message)
            .trim_start()
            .to_owned();
    }

    message.trim_end_matches([':', ' ']).to_owned()
}

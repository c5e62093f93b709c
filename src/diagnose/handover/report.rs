//! What is handed over. It is all masked.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::check::finding::Finding;
use crate::prose::Prose;
use crate::state::resource::Serial;
use crate::state::urn::Urn;

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Handover {
    /// The version of Pulumi that wrote the state.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub pulumi: String,
    /// The command that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<&'static str>,
    pub errors: Vec<Message>,
    /// What the preview would change.
    pub steps: Vec<String>,
    /// The newest first.
    pub updates: Vec<String>,
    pub providers: Vec<ProviderEvidence>,
    pub resources: Vec<ResourceEvidence>,
    /// What was not looked at, and how to add it.
    pub not_seen: Vec<Prose>,
    /// What there was no room for, and how to get it.
    pub left_out: Vec<Prose>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Message {
    /// The resource, and what was being done to it, as far as the run tells.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub step: String,
    pub is_error: bool,
    pub text: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ProviderEvidence {
    pub name: String,
    pub version: Option<String>,
    pub settings: Option<Box<RawValue>>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ResourceEvidence {
    pub urn: Urn,
    pub id: Option<String>,
    #[serde(skip)]
    pub serial: Option<Serial>,
    /// It is here only for its tie to one of the others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_related: bool,
    /// Sentences on what the state, the preview and the provider have of it.
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    pub depends_on: Vec<String>,
    pub needed_by: Vec<String>,
    /// The stored values that its delete goes by.
    pub guards: Vec<String>,
    pub options: Vec<Property>,
    pub properties: Vec<Property>,
    /// How many more it has.
    pub properties_left_out: usize,
    /// The inputs with which the program would keep what the cloud has. A null is one to leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to_keep: Vec<Input>,
    /// A dynamic provider's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Property {
    pub path: String,
    /// What the preview, or else the provider, would do for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causes: Option<&'static str>,
    /// A side that is in none was not looked at, or has nothing to do with the property.
    pub values: Vec<Value>,
    #[serde(skip)]
    pub weight: Weight,
    #[serde(skip)]
    pub is_shortened: bool,
}

/// How much a property matters, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    AtIssue,
    Differs,
    Input,
    Output,
    Blank,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Value {
    #[serde(rename = "in")]
    pub sides: Vec<Side>,
    /// Left out where those sides have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Box<RawValue>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Program,
    LastUp,
    Input,
    Output,
    Refresh,
    Cloud,
    State,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Input {
    pub path: String,
    pub value: Option<Box<RawValue>>,
}

impl ResourceEvidence {
    pub fn is_partial(&self) -> bool {
        self.properties_left_out > 0 || self.properties.iter().any(|it| it.is_shortened)
    }
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Program => "program",
            Self::LastUp => "last up",
            Self::Input => "input",
            Self::Output => "output",
            Self::Refresh => "refresh",
            Self::Cloud => "cloud",
            Self::State => "state",
        }
    }

    pub fn is_input(self) -> bool {
        matches!(self, Self::Program | Self::LastUp | Self::Input)
    }
}

//! The part of Pulumi's provider protocol that only asks. The numbers are those of its
//! `provider.proto` and `engine.proto`. No call that changes anything is declared, so none can be made.

use std::collections::BTreeMap;

use prost::Message;
use prost_types::Struct;

/// A request, which names its method and its answer.
pub trait Rpc: Message + Clone + 'static {
    const PATH: &'static str;
    type Answer: Message + Default + 'static;

    fn path(&self) -> &'static str {
        Self::PATH
    }
}

/// The types of the entries that hold a provider's settings, about which it has calls of their own.
const PROVIDER_TYPES: &str = "pulumi:providers:";

#[derive(Clone, PartialEq, Message)]
pub struct HandshakeRequest {
    #[prost(string, tag = "1")]
    pub engine_address: String,
    #[prost(string, optional, tag = "2")]
    pub root_directory: Option<String>,
    #[prost(string, optional, tag = "3")]
    pub program_directory: Option<String>,
    #[prost(bool, tag = "4")]
    pub configure_with_urn: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct HandshakeResponse {
    #[prost(bool, tag = "1")]
    pub accept_secrets: bool,
    #[prost(bool, tag = "2")]
    pub accept_resources: bool,
}

impl Rpc for HandshakeRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Handshake";
    type Answer = HandshakeResponse;
}

#[derive(Clone, PartialEq, Message)]
pub struct ParameterizeRequest {
    #[prost(message, optional, tag = "2")]
    pub value: Option<ParametersValue>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ParametersValue {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub version: String,
    #[prost(bytes = "vec", tag = "3")]
    pub value: Vec<u8>,
}

impl Rpc for ParameterizeRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Parameterize";
    type Answer = ();
}

#[derive(Clone, PartialEq, Message)]
pub struct ConfigureRequest {
    #[prost(btree_map = "string, string", tag = "1")]
    pub variables: BTreeMap<String, String>,
    #[prost(message, optional, tag = "2")]
    pub args: Option<Struct>,
    #[prost(bool, tag = "3")]
    pub accept_secrets: bool,
    #[prost(bool, tag = "4")]
    pub accept_resources: bool,
    #[prost(bool, tag = "5")]
    pub sends_old_inputs: bool,
    #[prost(bool, tag = "6")]
    pub sends_old_inputs_to_delete: bool,
    #[prost(string, optional, tag = "7")]
    pub id: Option<String>,
    #[prost(string, optional, tag = "8")]
    pub urn: Option<String>,
    #[prost(string, optional, tag = "9")]
    pub name: Option<String>,
    #[prost(string, optional, tag = "10")]
    pub token: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ConfigureResponse {
    #[prost(bool, tag = "1")]
    pub accept_secrets: bool,
    #[prost(bool, tag = "3")]
    pub accept_resources: bool,
}

impl Rpc for ConfigureRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Configure";
    type Answer = ConfigureResponse;
}

#[derive(Clone, PartialEq, Message)]
pub struct CheckRequest {
    #[prost(string, tag = "1")]
    pub urn: String,
    #[prost(message, optional, tag = "2")]
    pub olds: Option<Struct>,
    #[prost(message, optional, tag = "3")]
    pub news: Option<Struct>,
    #[prost(bytes = "vec", tag = "5")]
    pub random_seed: Vec<u8>,
    #[prost(string, tag = "6")]
    pub name: String,
    #[prost(string, tag = "7")]
    pub token: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct CheckResponse {
    #[prost(message, optional, tag = "1")]
    pub inputs: Option<Struct>,
    #[prost(message, repeated, tag = "2")]
    pub failures: Vec<CheckFailure>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CheckFailure {
    #[prost(string, tag = "1")]
    pub property: String,
    #[prost(string, tag = "2")]
    pub reason: String,
}

impl Rpc for CheckRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Check";
    type Answer = CheckResponse;

    fn path(&self) -> &'static str {
        if self.token.starts_with(PROVIDER_TYPES) {
            "/pulumirpc.ResourceProvider/CheckConfig"
        } else {
            Self::PATH
        }
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct DiffRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(message, optional, tag = "3")]
    pub olds: Option<Struct>,
    #[prost(message, optional, tag = "4")]
    pub news: Option<Struct>,
    #[prost(string, repeated, tag = "5")]
    pub ignore_changes: Vec<String>,
    #[prost(message, optional, tag = "6")]
    pub old_inputs: Option<Struct>,
    #[prost(string, tag = "7")]
    pub name: String,
    #[prost(string, tag = "8")]
    pub token: String,
}

/// The values of [`DiffResponse::changes`], but for "some".
pub const CHANGES_UNKNOWN: i32 = 0;
pub const CHANGES_NONE: i32 = 1;

#[derive(Clone, PartialEq, Message)]
pub struct DiffResponse {
    #[prost(string, repeated, tag = "1")]
    pub replaces: Vec<String>,
    #[prost(int32, tag = "4")]
    pub changes: i32,
    #[prost(string, repeated, tag = "5")]
    pub diffs: Vec<String>,
    #[prost(btree_map = "string, message", tag = "6")]
    pub detailed_diff: BTreeMap<String, PropertyDiff>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PropertyDiff {
    /// An add, a delete or an update; the odd numbers are the same with a replacement.
    #[prost(int32, tag = "1")]
    pub kind: i32,
}

impl Rpc for DiffRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Diff";
    type Answer = DiffResponse;

    fn path(&self) -> &'static str {
        if self.token.starts_with(PROVIDER_TYPES) {
            "/pulumirpc.ResourceProvider/DiffConfig"
        } else {
            Self::PATH
        }
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct ReadRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(message, optional, tag = "3")]
    pub properties: Option<Struct>,
    #[prost(message, optional, tag = "4")]
    pub inputs: Option<Struct>,
    #[prost(string, tag = "5")]
    pub name: String,
    #[prost(string, tag = "6")]
    pub token: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ReadResponse {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(message, optional, tag = "2")]
    pub properties: Option<Struct>,
}

/// What the error of a read carries when the object exists, and is not ready.
#[derive(Clone, PartialEq, Message)]
pub struct InitFailure {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(message, optional, tag = "2")]
    pub properties: Option<Struct>,
    #[prost(string, repeated, tag = "3")]
    pub reasons: Vec<String>,
}

/// `google.rpc.Status`.
#[derive(Clone, PartialEq, Message)]
struct StatusDetails {
    #[prost(message, repeated, tag = "3")]
    details: Vec<prost_types::Any>,
}

impl InitFailure {
    pub fn in_details(bytes: &[u8]) -> Option<Self> {
        let details = StatusDetails::decode(bytes).ok()?.details;
        let own = details
            .iter()
            .find(|it| it.type_url.ends_with("/pulumirpc.ErrorResourceInitFailed"))?;
        Self::decode(own.value.as_slice()).ok()
    }
}

impl Rpc for ReadRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Read";
    type Answer = ReadResponse;
}

#[derive(Clone, PartialEq, Message)]
pub struct GetSchemaRequest {
    #[prost(string, tag = "2")]
    pub subpackage_name: String,
    #[prost(string, tag = "3")]
    pub subpackage_version: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct GetSchemaResponse {
    #[prost(string, tag = "1")]
    pub schema: String,
}

impl Rpc for GetSchemaRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/GetSchema";
    type Answer = GetSchemaResponse;
}

#[derive(Clone, PartialEq, Message)]
pub struct InvokeResponse {
    #[prost(message, optional, tag = "1")]
    pub answer: Option<Struct>,
    #[prost(message, repeated, tag = "2")]
    pub failures: Vec<CheckFailure>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ListRequest {
    #[prost(string, tag = "1")]
    pub token: String,
    #[prost(string, tag = "5")]
    pub continuation: String,
}

/// One item of the stream, which has one of these.
#[derive(Clone, PartialEq, Message)]
pub struct ListResponse {
    #[prost(message, optional, tag = "2")]
    pub result: Option<ListResult>,
    #[prost(message, optional, tag = "3")]
    pub continuation: Option<ListContinuation>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ListResult {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ListContinuation {
    #[prost(string, tag = "1")]
    pub token: String,
}

impl Rpc for ListRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/List";
    type Answer = ListResponse;
}

/// The one call that a plugin may make of us.
pub const LOG_PATH: &str = "/pulumirpc.Engine/Log";
/// The least [`LogMessage::severity`] of a warning or an error.
pub const WARNING: i32 = 2;

#[derive(Clone, PartialEq, Message)]
pub struct LogMessage {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(string, tag = "2")]
    pub message: String,
    #[prost(string, tag = "3")]
    pub urn: String,
}

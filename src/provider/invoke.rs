//! The request that calls a provider's function. A function may have effects, so only an allowed lookup makes one.

use prost::Message;
use prost_types::Struct;

use super::messages::{InvokeResponse, Rpc};
use super::wire::Encoding;
use crate::facts::finding_aids::AllowedLookup;

#[derive(Clone, PartialEq, Message)]
pub struct InvokeRequest {
    #[prost(string, tag = "1")]
    function: String,
    #[prost(message, optional, tag = "2")]
    arguments: Option<Struct>,
}

impl InvokeRequest {
    pub fn of(lookup: &AllowedLookup, encoding: Encoding) -> Self {
        Self {
            function: lookup.function().to_owned(),
            arguments: Some(encoding.properties(lookup.arguments())),
        }
    }
}

impl Rpc for InvokeRequest {
    const PATH: &'static str = "/pulumirpc.ResourceProvider/Invoke";
    type Answer = InvokeResponse;
}

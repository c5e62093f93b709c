//! The small stack that a case describes.

use std::collections::HashSet;

use crate::error::Result;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::recipe::yaml::Node;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts, package, provided_package};

/// A well-formed salt, so that a case may hold plaintext secrets. No key is ever derived from it.
const SALT: &str = "v1:AAAAAAAAAAA=:v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==";

pub struct CaseStack {
    pub state: State,
    /// The position of the case's first resource. The root and made-up providers come before it.
    pub first: usize,
}

impl CaseStack {
    /// The stack `dev` of the project `test`, with a root and the providers that the case lacks.
    pub fn build(case: &Node) -> Result<Self> {
        let root = Json::object([
            ("urn", Urn::root("dev", "test").as_str().into()),
            ("type", ROOT_TYPE.into()),
        ]);
        let version = case.get("provider-version").map(Node::text).transpose()?;
        let mut made_up = vec![root];
        let mut packages = HashSet::new();
        let mut given = Vec::new();
        for (at, node) in case.require("before")?.one_or_many().iter().enumerate() {
            let token = node.require("type")?.text()?;
            let mut resource = node.to_plain_json()?;
            let custom = resource
                .get("custom")
                .and_then(Json::as_bool)
                .unwrap_or(true);
            insert_default(&mut resource, "urn", urn(token, &format!("r{}", at + 1)));
            insert_default(&mut resource, "custom", custom);
            if custom {
                insert_default(&mut resource, "id", format!("id-{}", at + 1));
            }
            if custom && provided_package(token).is_none() && resource.get("provider").is_none() {
                let provider_type = format!("pulumi:providers:{}", package(token));
                resource.insert("provider", format!("{}::p", urn(&provider_type, "default")));
                if packages.insert(package(token)) {
                    made_up.push(provider(&provider_type, version));
                }
            }
            given.push(resource);
        }
        let first = made_up.len();
        let secrets = Json::object([
            ("type", "passphrase".into()),
            ("state", Json::object([("salt", SALT.into())])),
        ]);
        let mut deployment = Json::object([
            ("manifest", Json::object([])),
            ("secrets_providers", secrets),
            ("resources", [made_up, given].concat().into()),
        ]);
        overlay(&mut deployment, case.get("deployment"))?;
        Ok(Self {
            state: State::of_deployment(deployment)?,
            first,
        })
    }

    pub fn own_resources(&self) -> &[Resource] {
        self.state.resources.get(self.first..).unwrap_or_default()
    }
}

fn urn(chain: &str, name: &str) -> String {
    UrnParts {
        stack: "dev",
        project: "test",
        chain,
        name,
    }
    .join()
    .to_string()
}

fn provider(token: &str, version: Option<&str>) -> Json {
    Json::object([
        ("urn", urn(token, "default").into()),
        ("custom", true.into()),
        ("id", "p".into()),
        ("type", token.into()),
        (
            "inputs",
            Json::object(version.map(|version| ("version", version.into()))),
        ),
    ])
}

fn insert_default(resource: &mut Json, key: &str, value: impl Into<Json>) {
    if resource.get(key).is_none() {
        resource.insert(key, value);
    }
}

/// Puts the fields of `node` over those of `base`; a null takes the field away.
pub fn overlay(base: &mut Json, node: Option<&Node>) -> Result<()> {
    for (key, value) in node.map(Node::pairs).transpose()?.unwrap_or_default() {
        match value.to_plain_json()? {
            value if value.is_null() => base.remove_all([&PropertyPath::of(&[key.text()?])]),
            value => base.insert(key.text()?, value),
        }
    }
    Ok(())
}

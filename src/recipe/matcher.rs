//! A rule's `match`: which resources it is for.

use semver::{Version, VersionReq};

use super::params::Bindings;
use super::query::Query;
use super::yaml::Node;
use crate::error::Result;
use crate::state::glob::Glob;
use crate::state::resource::Resource;

#[derive(Debug, Default)]
pub struct Matcher {
    pub types: Vec<Glob>,
    names: Vec<Glob>,
    urns: Vec<Glob>,
    ids: Vec<Glob>,
    pub provider_version: Option<VersionRange>,
    pub newest_provider: bool,
    pub cli_version: Option<VersionRange>,
    pub condition: Option<Query>,
}

/// Versions such as `>=1.2.0, <2.0.0`.
#[derive(Debug)]
pub struct VersionRange(pub VersionReq);

impl VersionRange {
    fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let text = bindings.text(node)?;
        // Cargo reads a bare version as "compatible with"; here it means that version.
        let text = if text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains('*') {
            format!("={text}")
        } else {
            text
        };
        VersionReq::parse(&text).map(Self).map_err(|cause| {
            node.error(format!("this is not a range of versions: {cause}"))
                .hint("Write one such as \">=1.2.0, <2.0.0\".")
        })
    }

    /// A prerelease counts as its release.
    pub fn admits(&self, version: &Version) -> bool {
        self.0
            .matches(&Version::new(version.major, version.minor, version.patch))
    }
}

impl Matcher {
    pub fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let globs = |key: &str| -> Result<Vec<Glob>> {
            let glob = |node: &Node| {
                Ok(Glob::new(&bindings.public(
                    node,
                    node.text()?,
                    Glob::escape,
                )?))
            };
            node.items_at(key).iter().map(glob).collect()
        };
        let range = |key: &str| {
            node.get(key)
                .map(|node| VersionRange::compile(node, bindings))
                .transpose()
        };
        Ok(Self {
            types: globs("type")?,
            names: globs("name")?,
            urns: globs("urn")?,
            ids: globs("id")?,
            provider_version: range("provider-version")?,
            newest_provider: node.flag_at("newest-provider")?,
            cli_version: range("cli-version")?,
            condition: node
                .get("where")
                .map(|node| Query::condition(node, bindings))
                .transpose()?,
        })
    }

    pub fn admits_type(&self, token: &str) -> bool {
        self.types.is_empty() || self.types.iter().any(|glob| glob.matches_type(token))
    }

    /// Whether the name, URN and id fit.
    pub fn admits_identity(&self, resource: &Resource) -> bool {
        let fits = |globs: &[Glob], text: &str| {
            globs.is_empty() || globs.iter().any(|glob| glob.matches(text))
        };
        (self.names.is_empty() || fits(&self.names, resource.urn.name()))
            && fits(&self.urns, resource.urn.as_str())
            && fits(&self.ids, &resource.id)
    }

    /// Whether it would take every resource.
    pub fn is_open(&self) -> bool {
        [&self.types, &self.names, &self.urns, &self.ids]
            .iter()
            .all(|globs| globs.is_empty())
            && self.condition.is_none()
    }
}

//! Rules: which resources, and what to do with them.

use semver::{Version, VersionReq};

use super::params::{Bindings, Values};
use super::query::Query;
use super::step::Step;
use super::yaml::Node;
use super::{Recipe, format};
use crate::error::Result;
use crate::state::resource::Resource;
use crate::state::select::Glob;

#[derive(Debug, Default)]
pub struct Rule {
    pub matcher: Matcher,
    /// Like `-t`, for this rule alone.
    pub targets: Vec<String>,
    pub expect: Option<usize>,
    pub steps: Vec<Step>,
    /// A recipe to run in place of steps.
    pub uses: Option<Recipe>,
}

#[derive(Debug, Default)]
pub struct Matcher {
    pub types: Vec<Glob>,
    names: Vec<Glob>,
    urns: Vec<Glob>,
    ids: Vec<Glob>,
    pub provider_version: Option<Range>,
    pub cli_version: Option<Range>,
    pub condition: Option<Query>,
}

/// Versions such as `>=1.2.0, <2.0.0`.
#[derive(Debug)]
pub struct Range(pub VersionReq);

impl Range {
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
            node.get(key)
                .map_or(&[][..], Node::one_or_many)
                .iter()
                .map(glob)
                .collect()
        };
        let range = |key: &str| {
            node.get(key)
                .map(|node| Range::compile(node, bindings))
                .transpose()
        };
        Ok(Self {
            types: globs("type")?,
            names: globs("name")?,
            urns: globs("urn")?,
            ids: globs("id")?,
            provider_version: range("provider-version")?,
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

impl Rule {
    pub fn compile(node: &Node, bindings: &Bindings<'_>) -> Result<Self> {
        let all = |key: &str| node.get(key).map_or(&[][..], Node::one_or_many).iter();
        let mut rule = Self {
            matcher: node
                .get("match")
                .map(|node| Matcher::compile(node, bindings))
                .transpose()?
                .unwrap_or_default(),
            targets: all("targets")
                .map(|node| bindings.public(node, node.text()?, Glob::escape))
                .collect::<Result<_>>()?,
            expect: node.get("expect").map(format::count).transpose()?,
            steps: all("steps")
                .map(|step| Step::compile(step, bindings))
                .collect::<Result<_>>()?,
            uses: None,
        };
        match (node.get("use"), node.get("with")) {
            (Some(used), _) if !rule.steps.is_empty() => {
                return Err(used
                    .error("a rule has `use` or `steps`, not both")
                    .hint("Make two rules of it."));
            }
            (None, Some(with)) => {
                return Err(with
                    .error("`with` gives parameters to `use`, which is missing")
                    .hint("Add `use: NAME`."));
            }
            (Some(used), with) => rule.uses = Some(used_recipe(used, with, bindings)?),
            (None, None) => {}
        }
        Ok(rule)
    }
}

fn used_recipe(used: &Node, with: Option<&Node>, bindings: &Bindings<'_>) -> Result<Recipe> {
    let recipe = if used.is_map() {
        Recipe::compile(used.clone())?
    } else {
        Recipe::builtin(used.text()?)
            .map_err(|error| used.error(error.message()).hint(error.hints().join(" ")))?
    };
    let mut values = Values::new();
    for (name, value) in with.map(Node::pairs).transpose()?.unwrap_or_default() {
        let name = name.one_of(
            "parameter",
            recipe.params.iter().map(|param| param.name.as_str()),
        )?;
        values.insert(
            name.to_owned(),
            bindings.fill(value, value.text()?, str::to_owned, |_| false)?,
        );
    }
    if let Some(missing) = recipe
        .params
        .iter()
        .find(|param| param.default.is_none() && !values.contains_key(&param.name))
    {
        return Err(used
            .error(format!(
                "`{}` needs the parameter `{}`",
                recipe.name, missing.name
            ))
            .hint("Give it under `with`."));
    }
    if bindings.is_rehearsal() {
        Ok(recipe)
    } else {
        recipe.bind(&values)
    }
}

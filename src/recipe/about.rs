//! What a recipe says of itself.

use semver::Version;
use serde::Serialize;

use super::matcher::Matcher;
use super::params::Bindings;
use super::yaml::Node;
use crate::check::codes::{self, Code};
use crate::error::Result;
use crate::json::path::{PropertyPath, Segment};
use crate::recipe::error_pattern::ErrorPattern;
use crate::recipe::params::Param;
use crate::state::glob::Glob;
use crate::state::urn::parse_version;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safety {
    Safe,
    #[default]
    Review,
    Advice,
}

/// What a recipe says of itself.
#[derive(Debug, Default)]
pub struct About {
    pub summary: String,
    pub safety: Safety,
    pub description: String,
    pub risk: String,
    pub advice: String,
    pub references: Vec<String>,
    pub evidence: Option<Evidence>,
    pub symptom: Option<Symptom>,
    pub errors: Vec<ErrorPattern>,
    pub expects_creates: bool,
    /// Where `check` offers it from the state alone.
    pub suggest: Option<Matcher>,
    pub fixed_in: Option<semver::Version>,
    pub needs_target: bool,
    /// It is a step or a rule given with `-e`.
    pub inline: bool,
}

/// The preview diff that a recipe explains.
#[derive(Debug)]
pub struct Symptom {
    pub paths: Vec<Glob>,
    pub kinds: Vec<DiffKind>,
    pub causes: Vec<&'static Code>,
    pub ignore_changes: bool,
    /// Parameters, each with the input whose value in the preview it takes.
    pub takes: Vec<(String, PropertyPath)>,
}

/// How a cure is known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Inferred,
    Source,
    Provider,
}

impl Evidence {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Inferred, Self::Source, Self::Provider]
            .into_iter()
            .find(|evidence| evidence.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Inferred => "inferred",
            Self::Source => "source",
            Self::Provider => "provider",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Inferred => "inferred from reports, and not confirmed",
            Self::Source => {
                "read in the source of Pulumi or the provider, and not run on the real one"
            }
            Self::Provider => "shown on a real provider, with a mock or local cloud",
        }
    }
}

impl Safety {
    pub fn name(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Review => "review",
            Self::Advice => "advice",
        }
    }
}

/// What a preview's diff does to a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffKind {
    Add,
    Delete,
    Update,
}

impl DiffKind {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "add" => Some(Self::Add),
            "delete" => Some(Self::Delete),
            "update" => Some(Self::Update),
            _ => None,
        }
    }
}

impl About {
    pub(super) fn read(recipe: &Node, params: &[Param]) -> Result<Self> {
        let has_params = !params.is_empty();
        let needs_target = recipe.flag_at("needs-target")?;
        let symptom = recipe
            .get("symptom")
            .map(|node| Symptom::read(node, params))
            .transpose()?;
        let errors = recipe
            .get("symptom")
            .map_or(&[][..], |symptom| symptom.items_at("error"));
        let suggest = match recipe.get("suggest") {
            Some(narrower) if narrower.is_map() => {
                Some(Matcher::compile(narrower, &Bindings::new(&[], None))?)
            }
            Some(flag) => flag.flag()?.then(Matcher::default),
            None if needs_target || has_params || symptom.is_some() => None,
            None => Some(Matcher::default()),
        };
        let safety = match recipe.text_at("safety")?.as_str() {
            "safe" => Safety::Safe,
            "advice" => Safety::Advice,
            _ => Safety::Review,
        };
        Ok(Self {
            summary: recipe.text_at("summary")?,
            safety,
            description: recipe.text_at("description")?,
            risk: recipe.text_at("risk")?,
            advice: recipe.text_at("advice")?,
            references: recipe
                .texts_at("references")?
                .into_iter()
                .map(str::to_owned)
                .collect(),
            evidence: Evidence::named(&recipe.text_at("evidence")?),
            symptom: symptom.filter(|symptom| !symptom.paths.is_empty()),
            errors: errors
                .iter()
                .map(|node| ErrorPattern::read(node, params))
                .collect::<Result<_>>()?,
            expects_creates: recipe.flag_at("expect-creates")?,
            suggest,
            fixed_in: recipe.get("fixed-in").map(version).transpose()?,
            needs_target,
            inline: false,
        })
    }

    pub fn is_advice(&self) -> bool {
        self.safety == Safety::Advice
    }
}

impl Symptom {
    fn read(node: &Node, params: &[Param]) -> Result<Self> {
        if node.get("error").is_none() {
            node.require("path")?;
        }
        let mut takes = Vec::new();
        for (name, path) in node.pairs_at("take")? {
            let name = name.one_of("parameter", params.iter().map(|param| param.name.as_str()))?;
            takes.push((name.to_owned(), PropertyPath::parse(path.text()?)));
        }
        let causes = node.texts_at("cause")?;
        Ok(Self {
            paths: node.texts_at("path")?.into_iter().map(Glob::new).collect(),
            kinds: node
                .texts_at("kind")?
                .into_iter()
                .filter_map(DiffKind::named)
                .collect(),
            causes: codes::ALL
                .iter()
                .filter(|code| causes.contains(&code.name))
                .collect(),
            ignore_changes: node.flag_at("ignore-changes")?,
            takes,
        })
    }

    /// Whether `path`, or a path above it, is one of the symptom's.
    pub fn covers(&self, path: &[Segment]) -> bool {
        (1..=path.len()).any(|end| {
            let above = PropertyPath(path[..end].to_vec()).to_string();
            self.paths.iter().any(|glob| glob.matches(&above))
        })
    }
}

fn version(node: &Node) -> Result<Version> {
    parse_version(node.text()?).ok_or_else(|| {
        node.error("this is not a version")
            .hint("Write one such as 7.29.0.")
    })
}

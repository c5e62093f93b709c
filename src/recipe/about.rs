//! What a recipe says of itself.

use semver::Version;

use super::matcher::Matcher;
use super::params::Bindings;
use super::yaml::Node;
use crate::check::codes::{self, Code};
use crate::error::Result;
use crate::json::path::{PropertyPath, Segment};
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
    pub symptom: Option<Symptom>,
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
    pub(super) fn read(recipe: &Node, has_params: bool) -> Result<Self> {
        let needs_target = recipe.flag_at("needs-target")?;
        let symptom = recipe.get("symptom").map(Symptom::read).transpose()?;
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
            symptom,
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
    fn read(node: &Node) -> Result<Self> {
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

//! An error message that a recipe explains.

use std::sync::OnceLock;

use regex::Regex;

use crate::error::Result;
use crate::recipe::matcher::Matcher;
use crate::recipe::params::{Bindings, Param};
use crate::recipe::yaml::Node;
use crate::state::glob::Glob;
use crate::words::one_line;

/// What a cure for an error acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Resource,
    Provider,
    All,
}

#[derive(Debug)]
pub struct ErrorPattern {
    /// Compiled when a message is first tried, since most runs read no error.
    compiled: OnceLock<Result<Compiled>>,
    node: Node,
    packages: Vec<Glob>,
    given: Vec<(String, String)>,
    param_names: Vec<String>,
    pub reach: Reach,
    /// Narrows the resources that the cure is for.
    pub matcher: Matcher,
}

#[derive(Debug)]
struct Compiled {
    pattern: Regex,
    unless: Option<Regex>,
}

impl ErrorPattern {
    pub fn read(node: &Node, params: &[Param]) -> Result<Self> {
        let param_names: Vec<String> = params.iter().map(|param| param.name.clone()).collect();
        let mut given = Vec::new();
        for (name, value) in node.pairs_at("with")? {
            let name = name.one_of("parameter", param_names.iter().map(String::as_str))?;
            given.push((name.to_owned(), value.text()?.to_owned()));
        }
        let reach = match node.text_at("on")?.as_str() {
            "provider" => Reach::Provider,
            "all" => Reach::All,
            _ => Reach::Resource,
        };
        let matcher = node
            .get("match")
            .map(|node| Matcher::compile(node, &Bindings::new(&[], None)));
        let packages = node
            .texts_at("provider")?
            .into_iter()
            .map(Glob::new)
            .collect();
        Ok(Self {
            compiled: OnceLock::new(),
            node: node.clone(),
            packages,
            given,
            param_names,
            reach,
            matcher: matcher.transpose()?.unwrap_or_default(),
        })
    }

    fn compiled(&self) -> Result<&Compiled> {
        let compile = || {
            let regex = |node: &Node| node.regex(node.text()?.trim());
            let pattern = regex(self.node.require("pattern")?)?;
            if let Some(group) = pattern
                .capture_names()
                .flatten()
                .find(|group| !self.param_names.iter().any(|name| name == group))
            {
                return Err(self
                    .node
                    .error(format!("the group `{group}` is not a parameter"))
                    .hint("Declare it under `params`, or leave the group unnamed."));
            }
            Ok(Compiled {
                pattern,
                unless: self.node.get("unless").map(regex).transpose()?,
            })
        };
        self.compiled
            .get_or_init(compile)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Refuses a pattern that is not valid.
    pub fn validate(&self) -> Result<()> {
        self.compiled().map(drop)
    }

    pub fn sample(&self) -> String {
        one_line(&self.node.text_at("sample").unwrap_or_default())
    }

    pub fn is_for(&self, package: &str) -> bool {
        self.packages.is_empty() || self.packages.iter().any(|glob| glob.matches(package))
    }

    /// The parameters that `message` gives, if it is this error.
    pub fn params_from(&self, message: &str) -> Option<Vec<(String, String)>> {
        let Compiled { pattern, unless } = self.compiled().ok()?;
        if unless
            .as_ref()
            .is_some_and(|unless| unless.is_match(message))
        {
            return None;
        }
        let captures = pattern.captures(message)?;
        let mut params = self.given.clone();
        for name in pattern.capture_names().flatten() {
            params.extend(
                captures
                    .name(name)
                    .map(|found| (name.to_owned(), found.as_str().to_owned())),
            );
        }
        Some(params)
    }
}

//! Recipes: the file format, compiled at load, and the catalog of built-ins.

pub(crate) mod catalog;
pub(crate) mod format;
pub(crate) mod params;
pub(crate) mod query;
pub(crate) mod rule;
pub(crate) mod step;
mod vetting;
pub(crate) mod yaml;

use std::sync::Arc;

use self::format::Takes;
use self::params::{Bindings, Given, Param, Values};
use self::rule::{Matcher, Rule};
use self::step::Step;
use self::yaml::Node;
use crate::error::{Error, Result};
use crate::state::select::Glob;
use crate::state::urn::parse_version;
use crate::words::did_you_mean;

/// The largest recipe file.
pub(crate) const MAX_RECIPE_BYTES: u64 = 1 << 20;
/// What reports call a step given with `-e`.
pub(crate) const EDIT: &str = "edit";

/// A repair, read from YAML and checked. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) name: String,
    pub(crate) about: Arc<About>,
    pub(crate) params: Vec<Param>,
    pub(crate) rules: Arc<Vec<Rule>>,
    /// The parameters' values, once they are given.
    pub(crate) values: Option<Values>,
    pub(crate) node: Arc<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Safety {
    Safe,
    #[default]
    Review,
    Advice,
}

/// What a recipe says of itself.
#[derive(Debug, Default)]
pub(crate) struct About {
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
pub(crate) struct Symptom {
    pub paths: Vec<Glob>,
    pub kinds: Vec<String>,
    pub causes: Vec<String>,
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

impl Recipe {
    /// Reads a recipe. Errors call the text `origin`, which is usually its file's path.
    pub fn parse(origin: &str, yaml: &str) -> Result<Self> {
        if yaml.len() as u64 > MAX_RECIPE_BYTES {
            return Err(
                Error::recipe(format!("{origin}: it holds more than the limit of 1 MiB"))
                    .hint("Split it into several recipes."),
            );
        }
        Self::compile(Node::parse(origin, yaml)?)
    }

    /// The built-in recipe of this name.
    pub fn builtin(name: &str) -> Result<Self> {
        catalog::find(name)
    }

    /// The recipe's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// This recipe with values for its parameters, as `(name, value)` pairs.
    pub fn with_params<'a>(
        &self,
        params: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let values: Values = params
            .into_iter()
            .map(|(name, text)| {
                (
                    name.to_owned(),
                    Given {
                        text: text.to_owned(),
                        secret: false,
                    },
                )
            })
            .collect();
        refuse_unused(std::slice::from_ref(self), &values)?;
        self.bind(&values)
    }

    fn compile(node: Node) -> Result<Self> {
        if !node.is_map() {
            return Err(node
                .error("this is not a recipe")
                .hint("A recipe has `version`, `name` and `rules`; `stackmend recipes new NAME` writes one."));
        }
        if let Some(version) = node
            .get("version")
            .filter(|version| !version.text().is_ok_and(|text| text == "1"))
        {
            return Err(version
                .error("this stackmend reads recipes of version 1")
                .hint("Write `version: 1`, or upgrade stackmend."));
        }
        format::validate(&node, Takes::Keys(format::RECIPE))?;
        let params = Param::read_all(node.get("params"))?;
        let bindings = Bindings::new(&params, None);
        let rules = rules_of(&node, &bindings)?;
        if let Some(unused) = params.iter().find(|param| !bindings.was_used(&param.name)) {
            let hint = format!("Use it as `${{{}}}`, or remove it.", unused.name);
            return Err(node
                .require("params")?
                .error(format!("the parameter `{}` is never used", unused.name))
                .hint(hint));
        }
        let about = About::read(&node, !params.is_empty())?;
        let list = node.require("rules")?;
        if rules.is_empty() {
            return Err(list
                .error("the recipe has no rules")
                .hint("Add one with `match` and `steps`."));
        }
        for (rule, at) in rules.iter().zip(list.one_or_many()) {
            match (
                about.safety == Safety::Advice,
                rule.steps.is_empty() && rule.uses.is_none(),
            ) {
                (true, false) => {
                    return Err(at
                        .error("advice has no steps")
                        .hint("Remove them, or write `safety: review`."));
                }
                (false, true) => {
                    return Err(at
                        .error("the rule has no steps")
                        .hint("Add `steps`, or write `safety: advice`."));
                }
                _ => {}
            }
        }
        let values = params.is_empty().then(Values::new);
        Ok(Self {
            name: node.text_at("name")?,
            about: Arc::new(about),
            params,
            rules: Arc::new(rules),
            values,
            node: Arc::new(node),
        })
    }

    /// One step, or one whole rule, as inline YAML. Each of `values` that it uses is a parameter.
    pub(crate) fn inline(yaml: &str, values: &Values) -> Result<Self> {
        let node = Node::parse("-e", yaml)?;
        let mut params: Vec<Param> = values.keys().map(|name| Param::implied(name)).collect();
        let bindings = Bindings::new(&params, Some(values));
        let rule = if node.get("steps").or(node.get("use")).is_some() {
            format::validate(&node, Takes::Keys(format::RULE))?;
            Rule::compile(&node, &bindings)?
        } else {
            Rule {
                steps: vec![Step::compile(&node, &bindings)?],
                ..Rule::default()
            }
        };
        let used: Values = values
            .iter()
            .filter(|(name, _)| bindings.was_used(name))
            .map(|(name, given)| (name.clone(), given.clone()))
            .collect();
        params.retain(|param| used.contains_key(&param.name));
        let needs_target = rule.matcher.is_open()
            && rule.targets.is_empty()
            && !rule.steps.iter().all(Step::is_stack_wide);
        let steps = node.get("steps").unwrap_or(&node).one_or_many().iter();
        let summary = steps
            .filter_map(|step| Some(format::validate_step(step).ok()?.0))
            .collect::<Vec<_>>()
            .join(", ");
        let about = About {
            summary,
            needs_target,
            inline: true,
            ..About::default()
        };
        Ok(Self {
            name: EDIT.to_owned(),
            about: Arc::new(about),
            params,
            rules: Arc::new(vec![rule]),
            values: Some(used),
            node: Arc::new(node),
        })
    }

    /// This recipe with those of `given` that are its parameters, and defaults for the rest.
    pub(crate) fn bind(&self, given: &Values) -> Result<Self> {
        if self.params.is_empty() || self.about.inline {
            return Ok(self.clone());
        }
        let mut values = Values::new();
        for param in &self.params {
            let default = || {
                param.default.clone().map(|text| Given {
                    text,
                    secret: false,
                })
            };
            let value = given
                .get(&param.name)
                .cloned()
                .or_else(default)
                .ok_or_else(|| {
                    Error::recipe(format!(
                        "{} needs the parameter `{}`",
                        self.name, param.name
                    ))
                    .hint(param.how_to_give())
                })?;
            param
                .admit(&value.text)
                .map_err(|error| error.at(&self.name))?;
            values.insert(param.name.clone(), value);
        }
        let rules = rules_of(&self.node, &Bindings::new(&self.params, Some(&values)))?;
        Ok(Self {
            rules: Arc::new(rules),
            values: Some(values),
            ..self.clone()
        })
    }

    /// Whether the author or the user spelled `word` out, so that showing it gives nothing away.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        let text = self.node.source_text();
        let apart = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() || c == '_');
        text.match_indices(word).any(|(at, _)| {
            apart(text[..at].chars().next_back()) && apart(text[at + word.len()..].chars().next())
        }) || self
            .values
            .iter()
            .flatten()
            .any(|(_, given)| !given.secret && given.text == word)
    }
}

/// Refuses a value that is no parameter of any of `recipes`: it is likely a slip.
pub(crate) fn refuse_unused(recipes: &[Recipe], values: &Values) -> Result<()> {
    let known = || {
        recipes
            .iter()
            .flat_map(|recipe| &recipe.params)
            .map(|param| param.name.as_str())
    };
    match values
        .keys()
        .find(|name| !known().any(|param| param == *name))
    {
        Some(unused) => Err(Error::recipe(format!(
            "no recipe or step here has a parameter `{unused}`"
        ))
        .hint_if(did_you_mean(unused, known()))
        .hint("`stackmend recipes show NAME` lists a recipe's parameters.")),
        None => Ok(()),
    }
}

fn rules_of(node: &Node, bindings: &Bindings<'_>) -> Result<Vec<Rule>> {
    node.require("rules")?
        .one_or_many()
        .iter()
        .map(|rule| Rule::compile(rule, bindings))
        .collect()
}

fn regex_at(node: &Node, pattern: &str) -> Result<regex::Regex> {
    regex::Regex::new(pattern).map_err(|error| {
        let cause = error.to_string();
        let cause = cause
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        node.error(format!("this is not a valid regular expression: {cause}"))
            .hint("Put a backslash before a character that is meant literally.")
    })
}

impl About {
    fn read(node: &Node, has_params: bool) -> Result<Self> {
        let texts = |node: &Node, key: &str| -> Result<Vec<String>> {
            node.get(key)
                .map_or(&[][..], Node::one_or_many)
                .iter()
                .map(|item| item.text().map(str::to_owned))
                .collect()
        };
        let symptom = |node: &Node| -> Result<Symptom> {
            Ok(Symptom {
                paths: texts(node, "path")?
                    .iter()
                    .map(|path| Glob::new(path))
                    .collect(),
                kinds: texts(node, "kind")?,
                causes: texts(node, "cause")?,
                ignore_changes: node.flag_at("ignore-changes")?,
            })
        };
        let version = |node: &Node| {
            parse_version(node.text()?).ok_or_else(|| {
                node.error("this is not a version")
                    .hint("Write one such as 7.29.0.")
            })
        };
        let needs_target = node.flag_at("needs-target")?;
        let suggest = match node.get("suggest") {
            Some(narrower) if narrower.is_map() => {
                Some(Matcher::compile(narrower, &Bindings::new(&[], None))?)
            }
            Some(flag) => flag.flag()?.then(Matcher::default),
            None => (!needs_target && !has_params && node.get("symptom").is_none())
                .then(Matcher::default),
        };
        let safety = node.text_at("safety")?;
        Ok(Self {
            summary: node.text_at("summary")?,
            safety: [Safety::Safe, Safety::Advice]
                .into_iter()
                .find(|level| level.name() == safety)
                .unwrap_or_default(),
            description: node.text_at("description")?,
            risk: node.text_at("risk")?,
            advice: node.text_at("advice")?,
            references: texts(node, "references")?,
            symptom: node.get("symptom").map(symptom).transpose()?,
            suggest,
            fixed_in: node.get("fixed-in").map(version).transpose()?,
            needs_target,
            inline: false,
        })
    }
}

//! From YAML to a recipe, and from a recipe to one whose parameters have values.

use std::sync::Arc;

use super::about::About;
use super::embedded::{EMBEDDED, Embedded};
use super::format::{RECIPE, RULE};
use super::keys::ValueKind;
use super::matcher::Matcher;
use super::model::{Recipe, Rule, refuse_unused};
use super::params::{Bindings, Param, ParamValue, Values};
use super::step::Step;
use super::step::definition::name_and_argument;
use super::validate::{validate, validate_step};
use super::yaml::{MAX_RECIPE_BYTES, Node};
use crate::error::{Error, Result};
use crate::state::glob::Glob;
use crate::words::did_you_mean;

/// What reports call a step given with `-e`.
const EDIT: &str = "edit";

impl Embedded {
    pub fn load(&self) -> Result<Recipe> {
        Recipe::compile(Node::parse(
            &format!("recipes/{}/{}.yaml", self.group, self.name),
            self.text,
        )?)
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
        let recipe = Self::compile(Node::parse(origin, yaml)?)?;
        for error in &recipe.about.errors {
            error.validate()?;
        }
        Ok(recipe)
    }

    /// The built-in recipe of this name.
    pub fn builtin(name: &str) -> Result<Self> {
        match EMBEDDED.iter().find(|embedded| embedded.name == name) {
            Some(embedded) => embedded.load(),
            None => Err(Error::recipe(format!(
                "there is no built-in recipe `{name}`, and no such file"
            ))
            .hint_if(did_you_mean(
                name,
                EMBEDDED.iter().map(|embedded| embedded.name),
            ))
            .hint("`stackmend recipes list` shows the built-ins.")),
        }
    }

    /// A recipe that the program wrote, which may be larger than a file may.
    pub(super) fn generated(yaml: &str) -> Result<Self> {
        Self::compile(Node::parse("the mapping", yaml)?)
    }

    /// This recipe with values for its parameters, as `(name, value)` pairs.
    pub fn with_params<'a>(
        &self,
        params: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut values = Values::new();
        for (name, text) in params {
            values.insert(name.to_owned(), ParamValue::public(text));
        }
        refuse_unused(std::slice::from_ref(self), &values)?;
        self.bind(&values)
    }

    fn compile(node: Node) -> Result<Self> {
        refuse_other_formats(&node)?;
        validate(&node, ValueKind::Keys(RECIPE))?;
        let params = Param::read_all(node.get("params"))?;
        let bindings = Bindings::new(&params, None);
        let rules = compile_rules(&node, &bindings)?;
        if let Some(Param { name, .. }) =
            params.iter().find(|param| !bindings.was_used(&param.name))
        {
            return Err(node
                .require("params")?
                .error(format!("the parameter `{name}` is never used"))
                .hint(format!("Use it as `${{{name}}}`, or remove it.")));
        }
        let about = About::read(&node, &params)?;
        check_steps_fit_safety(&rules, node.require("rules")?, &about)?;
        Ok(Self {
            name: node.text_at("name")?,
            about: Arc::new(about),
            values: params.is_empty().then(Values::new),
            params,
            rules: Arc::new(rules),
            node: Arc::new(node),
        })
    }

    /// One step, or one whole rule, as inline YAML. Each of `values` that it uses is a parameter.
    pub(crate) fn inline(yaml: &str, values: &Values) -> Result<Self> {
        let node = Node::parse("-e", yaml)?;
        let mut params: Vec<Param> = values.keys().map(|name| Param::implied(name)).collect();
        let bindings = Bindings::new(&params, Some(values));
        let is_rule = node.get("steps").is_some() || node.get("use").is_some();
        let rule = if is_rule {
            validate(&node, ValueKind::Keys(RULE))?;
            compile_rule(&node, &bindings)?
        } else {
            validate_step(&node)?;
            Rule {
                steps: vec![Step::compile(&node, &bindings)?],
                ..Rule::default()
            }
        };
        let mut used = values.clone();
        used.retain(|name, _| bindings.was_used(name));
        params.retain(|param| used.contains_key(&param.name));
        let steps = if is_rule {
            node.items_at("steps")
        } else {
            node.one_or_many()
        };
        let mut step_names = Vec::new();
        for step in steps {
            step_names.push(name_and_argument(step)?.0);
        }
        let selects_all = rule.matcher.is_open() && rule.targets.is_empty();
        let about = About {
            summary: step_names.join(", "),
            needs_target: selects_all && !rule.steps.iter().all(Step::is_stack_wide),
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
            let value = match (given.get(&param.name), &param.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => ParamValue::public(default),
                (None, None) => {
                    let message = format!("{} needs the parameter `{}`", self.name, param.name);
                    return Err(Error::recipe(message).hint(param.how_to_give()));
                }
            };
            param
                .admit(&value.text)
                .map_err(|error| error.at(&self.name))?;
            values.insert(param.name.clone(), value);
        }
        let rules = compile_rules(&self.node, &Bindings::new(&self.params, Some(&values)))?;
        Ok(Self {
            rules: Arc::new(rules),
            values: Some(values),
            ..self.clone()
        })
    }
}

fn refuse_other_formats(node: &Node) -> Result<()> {
    if !node.is_map() {
        return Err(node.error("this is not a recipe").hint(
            "A recipe has `version`, `name` and `rules`; `stackmend recipes new NAME` writes one.",
        ));
    }
    match node.get("version") {
        Some(version) if !version.text().is_ok_and(|text| text == "1") => Err(version
            .error("this stackmend reads recipes of version 1")
            .hint("Write `version: 1`, or upgrade stackmend.")),
        _ => Ok(()),
    }
}

/// Advice has no steps, and every rule of any other recipe has some.
fn check_steps_fit_safety(rules: &[Rule], list: &Node, about: &About) -> Result<()> {
    if rules.is_empty() {
        return Err(list
            .error("the recipe has no rules")
            .hint("Add one with `match` and `steps`."));
    }
    for (rule, node) in rules.iter().zip(list.one_or_many()) {
        let acts = !rule.steps.is_empty() || rule.uses.is_some();
        if acts && about.is_advice() {
            return Err(node
                .error("advice has no steps")
                .hint("Remove them, or write `safety: review`."));
        }
        if !acts && !about.is_advice() {
            return Err(node
                .error("the rule has no steps")
                .hint("Add `steps`, or write `safety: advice`."));
        }
    }
    Ok(())
}

fn compile_rules(recipe: &Node, bindings: &Bindings<'_>) -> Result<Vec<Rule>> {
    let rules = recipe.items_at("rules").iter();
    rules.map(|rule| compile_rule(rule, bindings)).collect()
}

fn compile_rule(node: &Node, bindings: &Bindings<'_>) -> Result<Rule> {
    let mut rule = Rule::default();
    if let Some(matcher) = node.get("match") {
        rule.matcher = Matcher::compile(matcher, bindings)?;
    }
    for target in node.items_at("targets") {
        rule.targets
            .push(bindings.public(target, target.text()?, Glob::escape)?);
    }
    rule.expect = node.get("expect").map(Node::count).transpose()?;
    for step in node.items_at("steps") {
        rule.steps.push(Step::compile(step, bindings)?);
    }
    if let Some(used) = node.get("use") {
        if !rule.steps.is_empty() {
            return Err(used
                .error("a rule has `use` or `steps`, not both")
                .hint("Make two rules of it."));
        }
        rule.uses = Some(used_recipe(used, node.pairs_at("with")?, bindings)?);
    } else if let Some(with) = node.get("with") {
        return Err(with
            .error("`with` gives parameters to `use`, which is missing")
            .hint("Add `use: NAME`."));
    }
    Ok(rule)
}

fn used_recipe(used: &Node, with: &[(Node, Node)], bindings: &Bindings<'_>) -> Result<Recipe> {
    let recipe = if used.is_map() {
        Recipe::compile(used.clone())?
    } else {
        Recipe::builtin(used.text()?)
            .map_err(|error| used.error(error.message()).hint(error.all_hints()))?
    };
    let mut values = Values::new();
    for (name, value) in with {
        let name = name.one_of(
            "parameter",
            recipe.params.iter().map(|param| param.name.as_str()),
        )?;
        let filled = bindings.fill(value, value.text()?, str::to_owned, |_| false)?;
        values.insert(name.to_owned(), filled);
    }
    if let Some(missing) = recipe
        .required_params()
        .find(|param| !values.contains_key(&param.name))
    {
        let message = format!("`{}` needs the parameter `{}`", recipe.name, missing.name);
        return Err(used.error(message).hint("Give it under `with`."));
    }
    if bindings.is_placeholder_pass() {
        Ok(recipe)
    } else {
        recipe.bind(&values)
    }
}

//! Parameters: their declarations, their values, and `${name}` in a recipe's texts.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use super::yaml::{MAX_RECIPE_BYTES, Node, Value};
use crate::error::{Error, Result};
use crate::json::{Form, Json, Scope, literal};
use crate::state::read::input::read_text;
use crate::words::did_you_mean;

#[derive(Clone, Debug, Default)]
pub struct Param {
    pub name: String,
    pub description: String,
    pub default: Option<String>,
    pub secret: bool,
    pub hidden: bool,
    json_type: String,
    pattern: String,
}

/// A value given for a parameter.
#[derive(Clone, Default)]
pub struct ParamValue {
    pub text: String,
    pub secret: bool,
}

impl ParamValue {
    pub fn public(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            secret: false,
        }
    }
}

/// The text is left out, since it may be a secret.
impl fmt::Debug for ParamValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ParamValue(..)")
    }
}

pub type Values = BTreeMap<String, ParamValue>;

/// What a parameter that the user will give is tried with.
const STAND_INS: [&str; 6] = ["1.0.0", "1", "true", "x", "https://example.com/x", "x:y:Z"];

impl Param {
    /// A parameter of an inline step, which has no place to declare one.
    pub fn implied(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Reads a recipe's `params`: a list of names, or a map from each name to its details.
    pub fn read_all(params: Option<&Node>) -> Result<Vec<Self>> {
        match params {
            Some(map) if map.is_map() => map
                .pairs()?
                .iter()
                .map(|(name, details)| Self::read(name, details))
                .collect(),
            Some(list) => list.one_or_many().iter().map(Self::named).collect(),
            None => Ok(Vec::new()),
        }
    }

    fn named(name: &Node) -> Result<Self> {
        if !is_name(name.text()?) {
            return Err(name
                .error("this is not a parameter name")
                .hint("Use a letter, then letters, digits, `-` and `_`."));
        }
        Ok(Self::implied(name.text()?))
    }

    fn read(name: &Node, details: &Node) -> Result<Self> {
        let mut param = Self::named(name)?;
        if !details.is_map() {
            if !matches!(details.value, Value::Null) {
                details.text()?.clone_into(&mut param.description);
            }
            return Ok(param);
        }
        param.description = details.text_at("description")?;
        if let Some(default) = details.get("default") {
            param.default = Some(default.text()?.to_owned());
        }
        param.secret = details.flag_at("secret")?;
        param.hidden = details.flag_at("hidden")?;
        param.json_type = details.text_at("type")?;
        param.pattern = details.text_at("pattern")?;
        if let Some(pattern) = details.get("pattern") {
            pattern.regex(&param.pattern)?;
        }
        Ok(param)
    }

    /// Refuses a value of the wrong form, without repeating it.
    pub fn admit(&self, text: &str) -> Result<()> {
        let fits = self.pattern.is_empty()
            || regex::Regex::new(&format!("^(?:{})$", self.pattern))
                .is_ok_and(|form| form.is_match(text));
        if fits && self.typed(text).is_some() {
            return Ok(());
        }
        let form = if fits {
            format!("a JSON {}", self.json_type)
        } else {
            format!("of the form `{}`", self.pattern)
        };
        Err(
            Error::recipe(format!("the value of `{}` is not {form}", self.name))
                .hint(self.how_to_give()),
        )
    }

    pub fn how_to_give(&self) -> String {
        let flag = if self.secret {
            format!("--set-file {}=PATH", self.name)
        } else {
            format!("--set {}=VALUE", self.name)
        };
        format!("Pass `{flag}`. {}", self.description)
            .trim()
            .to_owned()
    }

    pub fn stand_in(&self) -> ParamValue {
        let text = STAND_INS
            .into_iter()
            .find(|text| self.admit(text).is_ok())
            .unwrap_or_default();
        ParamValue {
            text: text.to_owned(),
            secret: self.secret,
        }
    }

    fn typed(&self, text: &str) -> Option<Json> {
        match self.json_type.as_str() {
            "" | "string" => Some(text.into()),
            wanted => Json::parse(text, Scope::default())
                .ok()
                .filter(|value| wanted == "json" || value.type_name() == wanted),
        }
    }
}

/// `text` as a YAML string in which no `${` starts a parameter.
pub fn data(text: &str) -> String {
    literal(&text.replace("${", "$${"))
}

/// A parameter's value from a file. An editor ends a token's one line with a line end that is no
/// part of it; a longer text is kept whole.
pub fn read_value(path: &Path) -> Result<String> {
    let text = read_text(path, MAX_RECIPE_BYTES)?;
    let line = text
        .strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .filter(|line| !line.contains('\n'));
    Ok(line.map(str::to_owned).unwrap_or(text))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

/// Fills `${name}` in. At load there are no values yet, and a stand-in lets the rest be checked.
pub struct Bindings<'a> {
    params: &'a [Param],
    values: Option<&'a Values>,
    used: RefCell<BTreeSet<String>>,
}

impl<'a> Bindings<'a> {
    pub fn new(params: &'a [Param], values: Option<&'a Values>) -> Self {
        Self {
            params,
            values,
            used: RefCell::default(),
        }
    }

    /// Whether the texts hold stand-ins, which need not be valid where they stand.
    pub fn is_placeholder_pass(&self) -> bool {
        self.values.is_none() && !self.params.is_empty()
    }

    pub fn was_used(&self, name: &str) -> bool {
        self.used.borrow().contains(name)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.params.iter().any(|param| param.name == name)
    }

    fn lookup(&self, node: &Node, name: &str) -> Result<(&'a Param, ParamValue)> {
        let param = self
            .params
            .iter()
            .find(|param| param.name == name)
            .ok_or_else(|| {
                node.error(format!("`{name}` is not a parameter"))
                    .hint_if(did_you_mean(
                        name,
                        self.params.iter().map(|param| param.name.as_str()),
                    ))
                    .hint(format!(
                        "Declare it under `params` (with -e, pass `--set {name}=VALUE`), or write \
                         `$${{` for a plain `${{`."
                    ))
            })?;
        self.used.borrow_mut().insert(name.to_owned());
        let mut given = self
            .values
            .and_then(|values| values.get(name).cloned())
            .unwrap_or_else(|| ParamValue::public("1"));
        given.secret |= param.secret;
        Ok((param, given))
    }

    /// `template` with each parameter's value passed through `escape`. `${x}` stays where `keep`
    /// says so or `x` is no name. The result is secret if any value was.
    pub fn fill(
        &self,
        node: &Node,
        template: &str,
        escape: impl Fn(&str) -> String,
        keep: impl Fn(&str) -> bool,
    ) -> Result<ParamValue> {
        let mut filled = ParamValue::default();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                filled.text += &format!("{before}{}", escape("${"));
                rest = after;
            } else if let Some((name, after)) = after
                .split_once('}')
                .filter(|(name, _)| is_name(name) && !keep(name))
            {
                let (_, given) = self.lookup(node, name)?;
                filled.text += &format!("{before}{}", escape(&given.text));
                filled.secret |= given.secret;
                rest = after;
            } else {
                filled.text += &format!("{before}${{");
                rest = after;
            }
        }
        filled.text += rest;
        Ok(filled)
    }

    /// `template` filled in, for a place that reports show, which no secret may reach.
    pub fn public(
        &self,
        node: &Node,
        template: &str,
        escape: impl Fn(&str) -> String,
    ) -> Result<String> {
        let filled = self.fill(node, template, escape, |_| false)?;
        if filled.secret {
            return Err(node
                .error("a secret parameter can only go into a `value` or a replacement")
                .hint("Pass this one with --set."));
        }
        Ok(filled.text)
    }

    pub fn text(&self, node: &Node) -> Result<String> {
        self.public(node, node.text()?, str::to_owned)
    }

    /// `node` as a property value. A string that is one parameter takes that parameter's type.
    pub fn value(&self, node: &Node) -> Result<Json> {
        node.to_json(&|node, template| {
            let filled = self.fill(node, template, str::to_owned, |_| false)?;
            let whole = template
                .strip_prefix("${")
                .and_then(|rest| rest.strip_suffix('}'))
                .filter(|name| is_name(name));
            let typed = whole
                .map(|name| self.lookup(node, name))
                .transpose()?
                .and_then(|(param, _)| param.typed(&filled.text));
            let value = typed.unwrap_or_else(|| filled.text.into());
            Ok(if filled.secret {
                Json::secret(value, Form::Best)
            } else {
                value
            })
        })
    }
}

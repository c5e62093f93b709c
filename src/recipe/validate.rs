//! Checking a recipe's YAML against the declarations of its keys.

use super::keys::{Key, ValueKind};
use super::step;
use super::step::definition::{ONLY, name_and_argument};
use super::yaml::Node;
use crate::error::Result;

/// Checks the shape of `node`, and that it has no unknown key.
pub fn validate(node: &Node, kind: ValueKind) -> Result<()> {
    match kind {
        ValueKind::Data => {}
        ValueKind::Text => _ = node.text()?,
        ValueKind::Flag => _ = node.flag()?,
        ValueKind::Count => _ = node.count()?,
        ValueKind::Word(words) => _ = node.one_of("value", words.iter().copied())?,
        ValueKind::Texts if node.one_or_many().is_empty() => {
            return Err(node
                .error("expected text or a list of texts here")
                .hint("Give at least one."));
        }
        ValueKind::Texts => validate_items(node, ValueKind::Text)?,
        ValueKind::Words(words) => validate_items(node, ValueKind::Word(words))?,
        ValueKind::ListOf(item) => validate_items(node, *item)?,
        ValueKind::MapOf(item) => {
            for (_, value) in node.pairs()? {
                if !value.one_or_many().is_empty() {
                    validate(value, *item)?;
                }
            }
        }
        ValueKind::Either(_, map) if node.is_map() => validate(node, *map)?,
        ValueKind::Either(plain, _) => validate(node, *plain)?,
        ValueKind::Keys(keys) => validate_keys(node, keys)?,
        ValueKind::Steps => {
            for step in node.one_or_many() {
                validate_step(step)?;
            }
        }
    }
    Ok(())
}

fn validate_items(list: &Node, kind: ValueKind) -> Result<()> {
    for item in list.one_or_many() {
        validate(item, kind)?;
    }
    Ok(())
}

fn validate_keys(node: &Node, keys: &[Key]) -> Result<()> {
    for (name, value) in node.pairs()? {
        validate(value, declared(name, "key", keys)?.takes)?;
    }
    for key in keys.iter().filter(|key| key.required) {
        node.require(key.name)?;
    }
    Ok(())
}

pub fn validate_step(step: &Node) -> Result<()> {
    let steps = step::keys();
    let mut has_step = false;
    for (name, argument) in step.pairs()? {
        if name.text()? == ONLY.name {
            validate(argument, ONLY.takes)?;
            continue;
        }
        let key = declared(name, "step", &steps)?;
        if has_step {
            return Err(name
                .error("two steps share one list item")
                .hint("Start each step with its own `- `, or give each its own -e."));
        }
        has_step = true;
        validate(argument, key.takes)?;
    }
    name_and_argument(step).map(|_| ())
}

/// The one of `keys` that `name` spells. `what` names them in the error.
fn declared(name: &Node, what: &str, keys: &[Key]) -> Result<Key> {
    let spelled = name.text()?;
    let key = keys.iter().find(|key| key.name == spelled);
    key.copied()
        .ok_or_else(|| name.unknown(what, spelled, keys.iter().map(|key| key.name).collect()))
}

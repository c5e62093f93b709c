//! The one place where typed rules become text: for `-e`, for a recipe's file, and to be compiled.
//! A private value never stands in that text. Its parameter does.

use super::model::Recipe;
use super::params::{ParamValue, Values};
use super::yaml_text::{Yaml, entry, rule_in_block};
use crate::check::remedy::{
    Added, Deletion, Operand, Operation, Private, Remapped, RuleAction, RuleDraft, UsedRecipe,
    privates,
};
use crate::error::Result;
use crate::json::{JsonType, literal};
use crate::words::escape;

/// A recipe that the program makes.
pub struct RecipeDraft<'a> {
    pub name: &'a str,
    pub summary: &'a str,
    pub rules: &'a [RuleDraft],
}

impl RecipeDraft<'_> {
    pub fn text(&self) -> String {
        let mut text = format!(
            "version: 1\nname: {}\nsummary: {}\nsuggest: false\n",
            escape(&literal(self.name)),
            self.summary
        );
        let params = declarations(self.rules);
        if !params.is_empty() {
            text += "params:\n";
        }
        for (name, details) in params {
            text += &format!("  {name}: {}\n", details.flow());
        }
        text += "rules:\n";
        for rule in self.rules {
            text += &rule_in_block(rule_entries(rule));
        }
        text
    }

    /// The recipe, with its private values in place.
    pub fn compile(&self) -> Result<Recipe> {
        Recipe::generated(&self.text())?.bind(&private_values(self.rules))
    }
}

impl RuleDraft {
    /// As `-e` takes it.
    pub fn inline(&self) -> String {
        Yaml::Map(rule_entries(self)).flow()
    }

    pub fn compile(&self) -> Result<Recipe> {
        Recipe::inline(&self.inline(), &private_values(std::slice::from_ref(self)))
    }
}

impl Operation {
    /// As `-e` takes it.
    pub fn inline(&self) -> String {
        match &step_entries(self)[..] {
            [(name, argument)] => format!("{name}: {}", argument.flow()),
            _ => Yaml::Map(step_entries(self)).flow(),
        }
    }
}

pub fn private_values(rules: &[RuleDraft]) -> Values {
    let value = |private: &Private| ParamValue {
        text: private.text.clone(),
        secret: private.is_secret,
    };
    privates(rules)
        .into_iter()
        .map(|private| (private.name.clone(), value(private)))
        .collect()
}

fn declarations(rules: &[RuleDraft]) -> Vec<(String, Yaml)> {
    let declaration = |private: &Private| {
        let mut details = Vec::new();
        if !private.description.is_empty() {
            details.push(("description", Yaml::Scalar(literal(&private.description))));
        }
        details.push((
            if private.is_secret {
                "secret"
            } else {
                "hidden"
            },
            Yaml::word("true"),
        ));
        if private.is_json {
            details.push(("type", Yaml::word("json")));
        }
        entry(&private.name, Yaml::map(details))
    };
    privates(rules).into_iter().map(declaration).collect()
}

fn rule_entries(rule: &RuleDraft) -> Vec<(String, Yaml)> {
    let mut with = Vec::new();
    let action = match &rule.action {
        RuleAction::Steps(steps) => entry(
            "steps",
            Yaml::List(
                steps
                    .iter()
                    .map(|step| Yaml::Map(step_entries(step)))
                    .collect(),
            ),
        ),
        RuleAction::Use {
            recipe,
            with: values,
        } => {
            with.extend(
                values
                    .iter()
                    .map(|(name, value)| entry(name, operand(value))),
            );
            let (UsedRecipe::Builtin(spelled) | UsedRecipe::Whole(spelled)) = recipe;
            entry("use", Yaml::word(spelled))
        }
        RuleAction::Rules(rules) => {
            with.extend(
                privates(rules)
                    .into_iter()
                    .map(|private| entry(&private.name, parameter(private))),
            );
            entry("use", enclosed(rules))
        }
    };
    let mut entries = vec![action];
    if !rule.targets.is_empty() {
        entries.push(entry("targets", Yaml::texts(&rule.targets)));
    }
    entries.extend(
        rule.matcher
            .as_deref()
            .map(|matcher| entry("match", Yaml::json(matcher))),
    );
    if !with.is_empty() {
        entries.push(entry("with", Yaml::Map(with)));
    }
    entries
}

/// The recipe by which one rule runs several.
fn enclosed(rules: &[RuleDraft]) -> Yaml {
    let mut recipe = vec![
        ("version", Yaml::word("1")),
        ("name", Yaml::word("refactor")),
    ];
    let params = declarations(rules);
    if !params.is_empty() {
        recipe.push(("params", Yaml::Map(params)));
    }
    recipe.push((
        "rules",
        Yaml::List(
            rules
                .iter()
                .map(|rule| Yaml::Map(rule_entries(rule)))
                .collect(),
        ),
    ));
    Yaml::map(recipe)
}

fn step_entries(step: &Operation) -> Vec<(String, Yaml)> {
    let at = |path: &str| ("path", Yaml::text(path));
    let argument = match step {
        Operation::Remove { paths, .. } => match &paths[..] {
            [only] => Yaml::text(only),
            several => Yaml::texts(several),
        },
        Operation::Set { path, value } => Yaml::map([at(path), ("value", operand(value))]),
        Operation::Copy { from, to } => {
            Yaml::map([("from", Yaml::text(from)), ("to", Yaml::text(to))])
        }
        Operation::Convert { path, to } => {
            let empty = (*to != JsonType::String).then(|| ("empty", Yaml::word("remove")));
            Yaml::map(
                [at(path), ("to", Yaml::word(to.name()))]
                    .into_iter()
                    .chain(empty),
            )
        }
        Operation::Wrap(path) => Yaml::map([at(path)]),
        Operation::ListToMap { path, key, value } => {
            let value = value.map(|field| ("value", Yaml::text(field)));
            Yaml::map(
                [at(path), ("key", Yaml::text(key))]
                    .into_iter()
                    .chain(value),
            )
        }
        Operation::MarkSecret(text)
        | Operation::Unwrap(text)
        | Operation::Rename(text)
        | Operation::Retype(text)
        | Operation::Reparent(text)
        | Operation::UseProvider(text) => Yaml::text(text),
        Operation::Delete(deletion) => deletion_options(*deletion),
        Operation::Mend(part) => Yaml::word(part.name()),
        Operation::Remap(entries) => Yaml::List(entries.iter().map(remapped).collect()),
        Operation::Add(entries) => Yaml::List(entries.iter().map(added).collect()),
    };
    let mut entries = vec![entry(step.name(), argument)];
    if let Operation::Remove { only, .. } = step
        && !only.is_empty()
    {
        let name = |kind: &JsonType| match kind {
            JsonType::Null => Yaml::text(kind.name()),
            _ => Yaml::word(kind.name()),
        };
        entries.push(entry("only", Yaml::List(only.iter().map(name).collect())));
    }
    entries
}

fn deletion_options(deletion: Deletion) -> Yaml {
    let options = [
        ("detach", deletion.detach),
        ("dependents", deletion.dependents),
        ("protected", deletion.protected),
    ];
    Yaml::map(
        options
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(name, _)| (name, Yaml::word("true"))),
    )
}

fn remapped(it: &Remapped) -> Yaml {
    let mut entries = vec![("from", Yaml::text(&it.from)), ("to", Yaml::text(&it.to))];
    entries.extend(
        it.parent
            .as_deref()
            .map(|parent| ("parent", Yaml::text(parent))),
    );
    if !it.because.is_empty() {
        entries.push(("because", properties(&it.because)));
    }
    entries.extend(
        it.seen_in
            .as_deref()
            .map(|stack| ("seen-in", Yaml::text(stack))),
    );
    Yaml::map(entries)
}

fn added(it: &Added) -> Yaml {
    let mut entries = vec![
        ("urn", Yaml::text(&it.urn)),
        ("parent", Yaml::text(&it.parent)),
    ];
    if !it.inputs.is_empty() {
        entries.push(("inputs", properties(&it.inputs)));
    }
    if let Some((model, copied)) = &it.like {
        entries.extend([("like", Yaml::text(model)), ("copy", Yaml::texts(copied))]);
    }
    Yaml::map(entries)
}

/// Their keys come from a state, and so are data too.
fn properties(values: &[(String, Operand)]) -> Yaml {
    Yaml::Map(
        values
            .iter()
            .map(|(key, value)| (Yaml::text(key).flow(), operand(value)))
            .collect(),
    )
}

fn operand(value: &Operand) -> Yaml {
    match value {
        Operand::Public(json) => Yaml::json(json),
        Operand::Private(private) => parameter(private),
    }
}

fn parameter(private: &Private) -> Yaml {
    Yaml::Scalar(format!("\"${{{}}}\"", private.name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::remedy::MendPart;
    use crate::json::Json;

    const AWKWARD: &str = "a\"${b} #c: [d]\n\u{202e}";

    fn every_step() -> Vec<Operation> {
        let path = || "$.inputs.a".to_owned();
        let text = || AWKWARD.to_owned();
        let private = Private::of("word".to_owned(), text(), &Json::from("swordfish"));
        vec![
            Operation::Remove {
                paths: vec![path()],
                only: vec![JsonType::Null, JsonType::List],
            },
            Operation::Set {
                path: path(),
                value: Operand::text(AWKWARD),
            },
            Operation::Set {
                path: path(),
                value: Operand::Private(private.clone()),
            },
            Operation::Copy {
                from: path(),
                to: path(),
            },
            Operation::MarkSecret(path()),
            Operation::Convert {
                path: path(),
                to: JsonType::Number,
            },
            Operation::Wrap(path()),
            Operation::Unwrap(path()),
            Operation::ListToMap {
                path: path(),
                key: "key",
                value: Some("value"),
            },
            Operation::Rename(text()),
            Operation::Retype(text()),
            Operation::Reparent(text()),
            Operation::UseProvider(text()),
            Operation::detach(true),
            Operation::Mend(MendPart::Order),
            Operation::Remap(vec![Remapped {
                from: format!("a:b:C::{AWKWARD}"),
                to: "a:b:C::d".to_owned(),
                parent: None,
                because: vec![(text(), Operand::text(AWKWARD))],
                seen_in: Some("dev".to_owned()),
            }]),
            Operation::Add(vec![Added {
                urn: "pulumi:providers:a::p".to_owned(),
                parent: "root".to_owned(),
                inputs: vec![(text(), Operand::Private(private))],
                like: None,
            }]),
        ]
    }

    #[test]
    fn every_step_compiles_in_each_form_and_shows_no_private_value() {
        for step in every_step() {
            let rules = [RuleDraft::of_steps(vec![step.clone()]).on(vec![AWKWARD.to_owned()])];
            let enclosing = RuleDraft::of(RuleAction::Rules(rules.to_vec()));
            let file = RecipeDraft {
                name: "x",
                summary: "y",
                rules: &rules,
            };
            Recipe::inline(&step.inline(), &private_values(&rules)).unwrap();
            rules[0].compile().unwrap();
            enclosing.compile().unwrap();
            file.compile().unwrap();
            for text in [
                step.inline(),
                rules[0].inline(),
                enclosing.inline(),
                file.text(),
                format!("{step:?}"),
            ] {
                assert!(
                    !text.contains("swordfish") && !text.contains('\u{202e}'),
                    "{text}"
                );
            }
        }
    }
}

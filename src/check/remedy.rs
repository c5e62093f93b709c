//! Edits as values. Whatever makes up a step or a rule makes one of these, and only
//! `recipe/emit.rs` turns them into text.

use std::fmt;

use crate::json::{Json, JsonType, literal};

/// What a cure does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    Recipe(String),
    Steps(Vec<Operation>),
    /// Whole rules, which make the state follow a refactored program.
    Rules(Vec<RuleDraft>),
}

impl Default for Remedy {
    fn default() -> Self {
        Self::Steps(Vec::new())
    }
}

/// One step. Its paths are JSONPath, and its other texts are data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Remove {
        paths: Vec<String>,
        only: Vec<JsonType>,
    },
    Set {
        path: String,
        value: Operand,
    },
    Copy {
        from: String,
        to: String,
    },
    MarkSecret(String),
    /// An empty text goes, where the new type has no place for one.
    Convert {
        path: String,
        to: JsonType,
    },
    Wrap(String),
    Unwrap(String),
    /// Each item goes under its own `key`.
    ListToMap {
        path: String,
        key: &'static str,
        /// The one other field of the items, which then stands for them.
        value: Option<&'static str>,
    },
    Rename(String),
    Retype(String),
    Reparent(String),
    UseProvider(String),
    Delete(Deletion),
    Mend(MendPart),
    Remap(Vec<Remapped>),
    Add(Vec<Added>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Deletion {
    pub dependents: bool,
    pub protected: bool,
    pub detach: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MendPart {
    Duplicates,
    References,
    Order,
    Magic,
}

/// One entry of `remap`. Resources are named by the ends of their URNs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remapped {
    pub from: String,
    pub to: String,
    pub parent: Option<String>,
    /// The inputs by which it was recognised, and the stack in which it was.
    pub because: Vec<(String, Operand)>,
    pub seen_in: Option<String>,
}

/// One entry of `add`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Added {
    pub urn: String,
    pub parent: String,
    pub inputs: Vec<(String, Operand)>,
    /// Another provider, and the settings that are copied from it.
    pub like: Option<(String, Vec<String>)>,
}

/// A value in a step, which knows whether it may be shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// As JSON text.
    Public(String),
    Private(Private),
}

/// A value that no command or recipe may hold. A parameter stands in its place.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Private {
    pub name: String,
    pub description: String,
    pub text: String,
    /// `text` is JSON, and not a string.
    pub is_json: bool,
    /// It is stored as a secret; otherwise only never repeated.
    pub is_secret: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuleDraft {
    pub action: RuleAction,
    pub targets: Vec<String>,
    /// The rule's `match`, as JSON text.
    pub matcher: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RuleAction {
    Steps(Vec<Operation>),
    Use {
        recipe: UsedRecipe,
        with: Vec<(String, Operand)>,
    },
    /// Several rules, as the one rule that `-e` takes.
    Rules(Vec<RuleDraft>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum UsedRecipe {
    Builtin(String),
    /// A recipe that a file or the program wrote, as JSON text.
    Whole(String),
}

impl Operation {
    pub fn remove(path: String) -> Self {
        Self::Remove {
            paths: vec![path],
            only: Vec::new(),
        }
    }

    /// Forgets resources, and keeps what only depends on them.
    pub fn detach(protected: bool) -> Self {
        Self::Delete(Deletion {
            detach: true,
            protected,
            dependents: false,
        })
    }

    /// The step's name in a recipe.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Remove { .. } => "remove",
            Self::Set { .. } => "set",
            Self::Copy { .. } => "copy",
            Self::MarkSecret(_) => "mark-secret",
            Self::Convert { .. } => "convert",
            Self::Wrap(_) => "wrap",
            Self::Unwrap(_) => "unwrap",
            Self::ListToMap { .. } => "list-to-map",
            Self::Rename(_) => "rename",
            Self::Retype(_) => "retype",
            Self::Reparent(_) => "reparent",
            Self::UseProvider(_) => "use-provider",
            Self::Delete(_) => "delete",
            Self::Mend(_) => "mend",
            Self::Remap(_) => "remap",
            Self::Add(_) => "add",
        }
    }

    fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Set { value, .. } => vec![value],
            Self::Add(entries) => entries
                .iter()
                .flat_map(|entry| &entry.inputs)
                .map(|(_, value)| value)
                .collect(),
            Self::Remap(entries) => entries
                .iter()
                .flat_map(|entry| &entry.because)
                .map(|(_, value)| value)
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl MendPart {
    pub fn name(self) -> &'static str {
        match self {
            Self::Duplicates => "duplicates",
            Self::References => "references",
            Self::Order => "order",
            Self::Magic => "magic",
        }
    }
}

impl Operand {
    pub fn text(text: &str) -> Self {
        Self::Public(literal(text))
    }

    /// `value` must hold nothing that a report would hide.
    pub fn public(value: &Json) -> Self {
        Self::Public(value.compact())
    }
}

impl Private {
    /// A secret that stays closed gives an empty text.
    pub fn of(name: String, description: String, value: &Json) -> Self {
        let (text, is_json) = match value.revealed() {
            Ok(content) => content.as_str().map_or_else(
                || (content.compact(), true),
                |text| (text.to_owned(), false),
            ),
            Err(_) => (String::new(), false),
        };
        Self {
            name,
            description,
            text,
            is_json,
            is_secret: value.holds_secret(),
        }
    }
}

/// The text is left out.
impl fmt::Debug for Private {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Private({})", self.name)
    }
}

impl RuleDraft {
    pub fn of(action: RuleAction) -> Self {
        Self {
            action,
            targets: Vec::new(),
            matcher: None,
        }
    }

    pub fn of_steps(steps: Vec<Operation>) -> Self {
        Self::of(RuleAction::Steps(steps))
    }

    pub fn on(self, targets: Vec<String>) -> Self {
        Self { targets, ..self }
    }

    pub fn matching(self, matcher: &Json) -> Self {
        Self {
            matcher: Some(matcher.compact()),
            ..self
        }
    }
}

/// The values that `rules` must be given, each once.
pub fn privates(rules: &[RuleDraft]) -> Vec<&Private> {
    let mut found: Vec<&Private> = Vec::new();
    for rule in rules {
        let operands = match &rule.action {
            RuleAction::Steps(steps) => steps.iter().flat_map(Operation::operands).collect(),
            RuleAction::Use { with, .. } => with.iter().map(|(_, value)| value).collect(),
            RuleAction::Rules(inner) => {
                found.extend(privates(inner));
                Vec::new()
            }
        };
        for operand in operands {
            if let Operand::Private(private) = operand
                && found.iter().all(|known| known.name != private.name)
            {
                found.push(private);
            }
        }
    }
    found
}

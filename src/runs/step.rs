//! One step of a preview, and its diffs.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use crate::facts::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::recipe::about::DiffKind;
use crate::state::urn::Urn;
use crate::words::non_empty;

const FOREIGN_FOLDERS: [&str; 4] = ["..", "node_modules", "site-packages", "vendor"];

#[derive(Clone, Debug)]
pub struct PreviewStep {
    pub op: StepOp,
    pub urn: Urn,
    /// The resource before and after; null where the step has none.
    pub old: Json,
    pub new: Json,
    pub diffs: Vec<Diff>,
    /// It compares the state with the cloud, not with the program.
    pub is_refresh: bool,
}

/// What the engine would do with a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StepOp {
    Same,
    Create,
    Update,
    Delete,
    Replace,
    CreateReplacement,
    DeleteReplaced,
    Read,
    Refresh,
    Import,
    /// The program imports another object than the one that the state has, which is then deleted.
    ImportReplacement,
    /// Any other, as Pulumi spells it.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Diff {
    pub path: PropertyPath,
    /// As an `up` would see it; `None` if the preview does not say.
    pub kind: Option<DiffKind>,
    pub replaces: bool,
}

impl StepOp {
    fn named(name: &str) -> Self {
        let known = [
            Self::Same,
            Self::Create,
            Self::Update,
            Self::Delete,
            Self::Replace,
            Self::CreateReplacement,
            Self::DeleteReplaced,
            Self::Read,
            Self::Refresh,
            Self::Import,
            Self::ImportReplacement,
        ];
        known
            .into_iter()
            .find(|op| op.name() == name)
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Same => "same",
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Replace => "replace",
            Self::CreateReplacement => "create-replacement",
            Self::DeleteReplaced => "delete-replaced",
            Self::Read => "read",
            Self::Refresh => "refresh",
            Self::Import => "import",
            Self::ImportReplacement => "import-replacement",
            Self::Other(name) => name,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Other(_)) || (self.is_bookkeeping() && !self.name().is_empty())
    }

    /// Whether it only tidies the state's own records.
    pub fn is_bookkeeping(&self) -> bool {
        matches!(
            self.name(),
            "" | "discard"
                | "discard-replaced"
                | "read-replacement"
                | "remove-pending-replace"
                | "extend-parameterize"
        )
    }
}

impl Serialize for StepOp {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl PreviewStep {
    pub fn read(step: &Json) -> Self {
        let mut diffs = detailed_diffs(step);
        if diffs.is_empty() {
            diffs = diffs_from_reasons(step);
        }
        let op = StepOp::named(step.text("op"));
        Self {
            is_refresh: op == StepOp::Refresh,
            op,
            urn: Urn::new(step.text("urn")),
            old: step.field("oldState").cloned().unwrap_or_default(),
            new: step.field("newState").cloned().unwrap_or_default(),
            diffs,
        }
    }

    /// Marks a step of a refresh. What a refresh adds to the state, an `up` would delete.
    pub(super) fn read_as_refresh(&mut self) {
        self.is_refresh = true;
        for diff in &mut self.diffs {
            diff.kind = match diff.kind {
                Some(DiffKind::Add) => Some(DiffKind::Delete),
                Some(DiffKind::Delete) => Some(DiffKind::Add),
                other => other,
            };
        }
    }

    /// Whether the cloud object would be deleted.
    pub fn destroys(&self) -> bool {
        let deletes = matches!(
            self.op,
            StepOp::Replace
                | StepOp::Delete
                | StepOp::CreateReplacement
                | StepOp::ImportReplacement
                | StepOp::DeleteReplaced
        );
        deletes && !self.is_refresh
    }

    /// The same, unless there is no object, or Pulumi leaves it where it is.
    pub fn loses_object(&self) -> bool {
        let is_retained = self.old.has_flag("retainOnDelete");
        self.destroys() && !self.urn.is_provider() && self.has_own_object() && !is_retained
    }

    /// A component has none, unless it is the view of a module's resource. One that was only looked up is not the stack's.
    pub fn has_own_object(&self) -> bool {
        let flag = |name| self.old.get(name).and_then(Json::as_bool);
        let is_view = !self.old.text("viewOf").is_empty() || self.urn.type_token().contains(":tf:");
        (flag("custom") != Some(false) || is_view) && flag("external") != Some(true)
    }

    /// The inputs that differ, of an update whose provider names none.
    pub fn unlisted_diffs(&self) -> Vec<Diff> {
        let (Some(old), Some(new)) = (self.old.get("inputs"), self.new.get("inputs")) else {
            return Vec::new();
        };
        if self.op != StepOp::Update || self.is_refresh || !self.diffs.is_empty() {
            return Vec::new();
        }
        let added = new
            .members()
            .iter()
            .filter(|member| old.get(&member.key).is_none());
        let keys = old
            .members()
            .iter()
            .chain(added)
            .map(|member| member.key.as_str());
        keys.filter(|key| !key.starts_with("__") && old.get(key) != new.get(key))
            .map(|key| Diff {
                path: PropertyPath::of(&[key]),
                kind: None,
                replaces: false,
            })
            .collect()
    }

    /// The operation as reports name it.
    pub fn shown_op(&self) -> StepOp {
        if self.is_refresh {
            StepOp::Refresh
        } else {
            self.op.clone()
        }
    }
}

/// Where the program declares a resource, such as `index.ts#5,20`. For one that a package
/// declares, that is the innermost call in the project's own files, if Pulumi recorded it.
pub fn source_position(resource: &Json) -> Option<String> {
    let recorded: Vec<&str> = [resource]
        .into_iter()
        .chain(resource.list("stackTrace"))
        .filter_map(|frame| non_empty(frame.text("sourcePosition")))
        .map(|position| position.trim_start_matches("project:///"))
        .collect();
    let best = recorded.iter().find(|it| is_own(it)).or(recorded.first())?;
    Some((*best).to_owned())
}

/// Whether the call that made the resource stands in the project's own files.
pub fn is_declared_by_program(resource: &Json) -> bool {
    let position = non_empty(resource.text("sourcePosition"));
    position.is_some_and(|it| is_own(it.trim_start_matches("project:///")))
}

fn is_own(position: &str) -> bool {
    let mut folders = position.split('/');
    !position.contains("://") && folders.all(|part| !FOREIGN_FOLDERS.contains(&part))
}

fn detailed_diffs(step: &Json) -> Vec<Diff> {
    let mut diffs = Vec::new();
    for member in step.field("detailedDiff").map_or(&[][..], Json::members) {
        let kind = member.value.text("kind");
        diffs.push(Diff {
            path: PropertyPath::parse(&member.key),
            kind: DiffKind::named(kind.trim_end_matches("-replace")),
            replaces: kind.ends_with("-replace"),
        });
    }
    diffs
}

/// Without a detailed diff, a provider names only the top-level keys.
fn diffs_from_reasons(step: &Json) -> Vec<Diff> {
    let reasons = |field: &str| step.list(field).iter().filter_map(Json::as_str);
    let replacing: HashSet<&str> = reasons("replaceReasons").collect();
    let mut seen = HashSet::new();
    let keys = reasons("diffReasons").chain(reasons("replaceReasons"));
    keys.filter(|key| seen.insert(*key))
        .map(|key| Diff {
            path: PropertyPath::of(&[key]),
            kind: None,
            replaces: replacing.contains(key),
        })
        .collect()
}

/// Whether the provider noted that it filled `path` in.
pub fn is_listed_as_default(resource: &Json, path: &PropertyPath) -> bool {
    (0..path.len()).any(|depth| {
        let holder = resource
            .get("inputs")
            .and_then(|inputs| inputs.at(&path[..depth]));
        holder
            .zip(path[depth].key())
            .is_some_and(|(holder, key)| Facts::is_default(holder, key))
    })
}

/// Whether the program sent `path`. The engine keeps a list of dependencies for each input that it sent.
pub fn is_sent(resource: &Json, path: &PropertyPath) -> Option<bool> {
    if is_listed_as_default(resource, path) {
        return Some(false);
    }
    let sent = resource.get("propertyDependencies")?;
    if sent.get(path.field()?).is_some() {
        return Some(true);
    }
    // Older SDKs list only the inputs that have dependencies.
    sent.members()
        .iter()
        .any(|member| member.value.is_empty())
        .then_some(false)
}

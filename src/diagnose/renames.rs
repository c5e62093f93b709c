//! Finding the deletes and creates that are one resource under two identities.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::harmless::canonical;
use super::step::{PreviewStep, StepOp};
use crate::check::codes::LIKELY_RENAME;
use crate::check::cure::{Cure, Remedy};
use crate::check::finding::Finding;
use crate::json::Json;
use crate::json::special::UNKNOWN;
use crate::recipe::params::data;
use crate::state::read::input::sha256;
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::non_empty;

/// Beyond this many candidates of one type, only equal inputs are looked for.
const MOST_COMPARED: usize = 200;

/// The inputs that say which object this is. A name that Pulumi made up changes with the resource's.
fn settings<'a>(resource: &'a Json, urn: &Urn) -> Vec<(&'a str, &'a Json)> {
    let Some(inputs) = resource.get("inputs").and_then(Json::as_object) else {
        return Vec::new();
    };
    let defaults = inputs.get("__defaults").map_or(&[][..], Json::items);
    let is_made_up = |key: &str, value: &Json| {
        let suffix = value
            .as_str()
            .and_then(|name| name.strip_prefix(urn.name()))
            .map(|rest| rest.trim_start_matches('-'));
        defaults.iter().any(|name| name.as_str() == Some(key))
            || suffix.is_some_and(|rest| {
                (7..=8).contains(&rest.len()) && rest.bytes().all(|byte| byte.is_ascii_hexdigit())
            })
    };
    inputs
        .entries()
        .filter(|(key, value)| !key.starts_with("__") && !is_made_up(key, value))
        .collect()
}

/// A delete and a create that look like one resource.
pub struct Pair<'a> {
    pub gone: &'a PreviewStep,
    pub come: &'a PreviewStep,
}

pub struct Renames<'a> {
    /// Parents first, so that their cures can run in this order.
    pub pairs: Vec<Pair<'a>>,
    new_by_old: HashMap<&'a str, &'a Urn>,
    paired: HashSet<&'a Urn>,
    /// The URNs that the state lacks.
    created: HashSet<&'a Urn>,
}

/// A delete or a create, with a digest of each of its settings.
struct Candidate<'a> {
    step: &'a PreviewStep,
    /// `None` for a value that is not known yet, which fits any.
    settings: BTreeMap<&'a str, Option<String>>,
}

/// What a delete and a create must share to be paired, surest first.
#[derive(Clone, Copy)]
enum Shared {
    TypeAndName,
    NameAndSettings,
    TypeAndEqualSettings,
    TypeAndSettings,
}

#[derive(Default)]
struct Group<'c, 'a> {
    deletes: Vec<&'c Candidate<'a>>,
    creates: Vec<&'c Candidate<'a>>,
}

impl<'a> Candidate<'a> {
    fn of(step: &'a PreviewStep) -> Self {
        let is_delete = step.op == StepOp::Delete;
        let mut digests = BTreeMap::new();
        for (key, value) in settings(if is_delete { &step.old } else { &step.new }, &step.urn) {
            let is_unknown = !is_delete && value.any(|part| part.as_str() == Some(UNKNOWN));
            digests.insert(
                key,
                if is_unknown {
                    None
                } else {
                    Some(sha256([canonical(value)]))
                },
            );
        }
        Self {
            step,
            settings: digests,
        }
    }

    fn fits(&self, create: &Self) -> bool {
        self.settings.len() == create.settings.len()
            && self
                .settings
                .iter()
                .zip(&create.settings)
                .all(|((old_key, old), (new_key, new))| {
                    old_key == new_key && (new.is_none() || old == new)
                })
    }
}

impl Shared {
    const ALL: [Self; 4] = [
        Self::TypeAndName,
        Self::NameAndSettings,
        Self::TypeAndEqualSettings,
        Self::TypeAndSettings,
    ];

    fn group_key(self, candidate: &Candidate<'_>) -> String {
        let urn = &candidate.step.urn;
        match self {
            Self::TypeAndName => format!("{}::{}", urn.type_token(), urn.name()),
            Self::NameAndSettings => urn.name().to_owned(),
            Self::TypeAndEqualSettings => format!("{}::{:?}", urn.type_token(), candidate.settings),
            Self::TypeAndSettings => urn.type_token().to_owned(),
        }
    }

    /// The pairs of `group` in which neither side has a rival.
    fn pairs<'a>(self, group: &Group<'_, 'a>) -> Vec<Pair<'a>> {
        let mut pairs = Vec::new();
        if group.deletes.len().max(group.creates.len()) > MOST_COMPARED {
            return pairs;
        }
        let compares_settings = matches!(self, Self::NameAndSettings | Self::TypeAndSettings);
        let mut claims: HashMap<&Urn, usize> = HashMap::new();
        for delete in &group.deletes {
            for create in &group.creates {
                if !compares_settings || delete.fits(create) {
                    *claims.entry(&delete.step.urn).or_default() += 1;
                    *claims.entry(&create.step.urn).or_default() += 1;
                    pairs.push(Pair {
                        gone: delete.step,
                        come: create.step,
                    });
                }
            }
        }
        pairs.retain(|pair| claims[&pair.gone.urn] == 1 && claims[&pair.come.urn] == 1);
        pairs
    }
}

impl<'a> Renames<'a> {
    pub fn among(steps: &[&'a PreviewStep]) -> Self {
        let comes_or_goes = |step: &&PreviewStep| {
            matches!(step.op, StepOp::Delete | StepOp::Create) && !step.is_refresh
        };
        let steps: Vec<&PreviewStep> = steps.iter().copied().filter(comes_or_goes).collect();
        // A default provider's name holds its version; that is a changed provider.
        let open = steps.iter().filter(|step| !step.urn.is_default_provider());
        let mut candidates: Vec<Candidate<'a>> = open.map(|step| Candidate::of(step)).collect();
        let mut pairs: Vec<Pair<'a>> = Vec::new();
        let mut paired = HashSet::new();
        for shared in Shared::ALL {
            let mut groups: HashMap<String, Group<'_, 'a>> = HashMap::new();
            for candidate in &candidates {
                let group = groups.entry(shared.group_key(candidate)).or_default();
                match candidate.step.op {
                    StepOp::Delete => group.deletes.push(candidate),
                    _ => group.creates.push(candidate),
                }
            }
            for pair in groups.values().flat_map(|group| shared.pairs(group)) {
                paired.extend([&pair.gone.urn, &pair.come.urn]);
                pairs.push(pair);
            }
            candidates.retain(|candidate| !paired.contains(&candidate.step.urn));
        }
        pairs.sort_by_key(|pair| (pair.come.urn.as_str().matches('$').count(), &pair.come.urn));
        let creates = steps.iter().filter(|step| step.op == StepOp::Create);
        Self {
            new_by_old: pairs
                .iter()
                .map(|pair| (pair.gone.urn.as_str(), &pair.come.urn))
                .collect(),
            created: creates.map(|step| &step.urn).collect(),
            pairs,
            paired,
        }
    }

    pub fn covers(&self, urn: &Urn) -> bool {
        self.paired.contains(urn)
    }

    pub fn explain(&self, pair: &Pair<'_>) -> Finding {
        let (old, new) = (&pair.gone.urn, &pair.come.urn);
        let project = |urn| Urn::stack_and_project(urn).map_or("", |(_, project)| project);
        if project(old) != project(new) {
            let cure = Cure::recipe("rename-stack").with("project", project(new));
            return likely_rename(&format!("in the project `{}`", project(new))).cured_by([cure]);
        }
        let mut what = Vec::new();
        let mut steps = Vec::new();
        if old.name() != new.name() {
            what.push(format!("renamed to `{}`", new.name()));
            steps.push(format!("rename: {}", data(new.name())));
        }
        if old.type_token() != new.type_token() {
            what.push(format!("retyped to `{}`", new.type_token()));
            steps.push(format!("retype: {}", data(new.type_token())));
        }
        let mut parent_is_missing = false;
        if let Some(parent) = self.new_parent(pair) {
            what.push(format!("moved under `{}`", parent.name()));
            steps.push(format!("reparent: {}", data(parent.as_str())));
            // The new parent may have been renamed too, and then that cure comes first.
            parent_is_missing = self.created.contains(&parent) && !self.paired.contains(&parent);
        }
        if what.is_empty() {
            let parent = Urn::new(pair.come.new.text("parent"));
            what.push(format!(
                "under its parent's new identity, {}",
                parent.label()
            ));
        }
        let mut finding = likely_rename(&what.join(" and "));
        if parent_is_missing {
            finding.hint = "If it is one resource, add an alias in the program. The new parent is not in the state yet, so a state edit cannot name it.".to_owned();
        } else if !steps.is_empty() && old.type_token() != ROOT_TYPE {
            finding = finding.cured_by([Cure {
                remedy: Remedy::Steps(steps),
                ..Cure::default()
            }
            .on(old)]);
        }
        finding
    }

    /// The parent that the resource moves under, unless it only follows its own parent.
    fn new_parent(&self, pair: &Pair<'_>) -> Option<Urn> {
        let new_parent = pair.come.new.text("parent");
        let renamed_parent = self.new_by_old.get(pair.gone.old.text("parent"));
        let parts = pair.come.urn.parts()?;
        if renamed_parent.is_some_and(|parent| parent.as_str() == new_parent)
            || pair.gone.urn.parts()?.ancestry() == parts.ancestry()
        {
            return None;
        }
        Some(non_empty(new_parent).map_or_else(|| Urn::root(parts.stack, parts.project), Urn::new))
    }
}

fn likely_rename(how: &str) -> Finding {
    Finding::new(
        &LIKELY_RENAME,
        &format!("This delete and a create look like one resource, {how}."),
    )
}

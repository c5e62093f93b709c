//! Choosing resources by target, type and id.

use std::collections::{HashMap, HashSet};

use super::glob::Glob;
use super::model::State;
use super::resource::{Resource, Serial};
use super::urn::{Urn, displayed_type};
use crate::error::{Error, Result};
use crate::state::secret_texts::secret_texts;
use crate::words::{at_most, count, near_misses};

/// Which resources an edit may touch. A resource must meet each kind of condition that is given.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// URNs, URN globs or unique names.
    pub targets: Vec<String>,
    pub types: Vec<String>,
    pub ids: Vec<String>,
    /// Conditions as a rule's `where` has them. [`Selection::resolve`] leaves them to the planner.
    pub filters: Vec<String>,
}

impl Selection {
    /// Each kind of condition, sorted, since their order means nothing.
    pub fn conditions(&self) -> [Vec<String>; 4] {
        [&self.targets, &self.types, &self.ids, &self.filters].map(|given| {
            let mut sorted = given.clone();
            sorted.sort();
            sorted
        })
    }

    pub fn of_targets(targets: Vec<String>) -> Self {
        Self {
            targets,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
            && self.types.is_empty()
            && self.ids.is_empty()
            && self.filters.is_empty()
    }

    /// The chosen resources, pending ones included; `None` if there is no condition.
    pub fn resolve<'s>(&self, state: &'s State) -> Result<Option<HashSet<Serial>>> {
        if self.is_empty() {
            return Ok(None);
        }
        let all: Vec<&Resource> = state.with_pending().collect();
        let mut chosen = all.clone();
        let mut narrow =
            |wanted: &[String], find: &dyn Fn(&str) -> Result<Vec<&'s Resource>>| -> Result<()> {
                let mut found: HashSet<Serial> = HashSet::new();
                for word in wanted {
                    found.extend(find(word)?.into_iter().map(|resource| resource.serial));
                }
                chosen.retain(|resource| wanted.is_empty() || found.contains(&resource.serial));
                Ok(())
            };
        let by_name = if self.targets.len() > 1 {
            by_name(&all)
        } else {
            HashMap::new()
        };
        // With many targets, each is first looked for among the few resources that have its name.
        let find = |target: &str| {
            let namesakes = |name: &str| by_name.get(name).cloned().unwrap_or_default();
            among_namesakes(target, namesakes).map_or_else(|| by_target(&all, target), Ok)
        };
        narrow(&self.targets, &find)?;
        narrow(&self.types, &|pattern| by_type(&all, pattern))?;
        narrow(&self.ids, &|id| by_id(state, &all, id))?;
        if chosen.is_empty() {
            return Err(
                Error::refused("no resource meets -t, --type and --id together")
                    .hint(LIST)
                    .unmatched(),
            );
        }
        Ok(Some(
            chosen.into_iter().map(|resource| resource.serial).collect(),
        ))
    }
}

const ANY_STACK: &str = "urn:pulumi:*::";
const LIST: &str = "`stackmend list STATE` shows the resources.";

fn those<'r>(all: &[&'r Resource], test: impl Fn(&Resource) -> bool) -> Vec<&'r Resource> {
    all.iter()
        .copied()
        .filter(|resource| test(resource))
        .collect()
}

fn by_name<'r>(all: &[&'r Resource]) -> HashMap<&'r str, Vec<&'r Resource>> {
    let mut named: HashMap<&str, Vec<&Resource>> = HashMap::new();
    for resource in all.iter() {
        named.entry(resource.urn.name()).or_default().push(resource);
    }
    named
}

/// The one name that a target can mean, if it has no wildcard but for the stack.
fn name_in(target: &str) -> Option<String> {
    let urn = Urn::new(target.replace(ANY_STACK, "urn:pulumi:-::"));
    (!target.trim_start_matches(ANY_STACK).contains(['*', '?'])).then(|| urn.name().to_owned())
}

/// What `target` names, if it is found among the few resources that have its name.
pub fn among_namesakes<'r>(
    target: &str,
    namesakes: impl FnOnce(&str) -> Vec<&'r Resource>,
) -> Option<Vec<&'r Resource>> {
    let few = namesakes(&name_in(target)?);
    if few.is_empty() {
        None
    } else {
        by_target(&few, target).ok()
    }
}

fn nothing(what: &str, near: impl IntoIterator<Item = impl Into<String>>) -> Error {
    let near: Vec<String> = near.into_iter().map(Into::into).collect();
    let lead = if near.is_empty() {
        ""
    } else {
        "; the nearest are"
    };
    Error::refused(format!("no resource {what}{lead}"))
        .with_details(at_most(8, near))
        .hint(LIST)
        .unmatched()
}

fn distinct_urns<'r>(resources: &[&'r Resource]) -> Vec<&'r Urn> {
    let mut seen = HashSet::new();
    resources
        .iter()
        .map(|resource| &resource.urn)
        .filter(|urn| seen.insert(*urn))
        .collect()
}

fn ambiguous(target: &str, urns: &[&Urn]) -> Error {
    Error::refused(format!(
        "`{target}` is ambiguous: it fits {}",
        count(urns.len(), "resource")
    ))
    .with_details(at_most(8, urns.iter().map(ToString::to_string)))
    .hint("Give the whole URN, in single quotes.")
}

fn by_target<'r>(all: &[&'r Resource], target: &str) -> Result<Vec<&'r Resource>> {
    let exact = those(all, |resource| resource.urn.as_str() == target);
    if !exact.is_empty() {
        return Ok(exact);
    }
    let named = those(all, |resource| resource.urn.name() == target);
    match distinct_urns(&named).as_slice() {
        [] => {}
        [_] => return Ok(named),
        urns => return Err(ambiguous(target, urns)),
    }
    let glob = Glob::new(target);
    let matched = those(all, |resource| {
        glob.matches(resource.urn.as_str()) || glob.matches(resource.urn.name())
    });
    if !matched.is_empty() {
        return Ok(matched);
    }
    let name = Urn::new(target).name().replace('*', "");
    let near = near_misses(&name, all.iter().map(|resource| resource.urn.name()));
    let near = near
        .into_iter()
        .flat_map(|name| distinct_urns(&those(all, |resource| resource.urn.name() == name)));
    Err(nothing(
        &format!("matches `{target}`"),
        near.map(Urn::as_str),
    ))
}

fn by_type<'r>(all: &[&'r Resource], pattern: &str) -> Result<Vec<&'r Resource>> {
    let glob = Glob::new(pattern);
    let mut tokens: HashSet<&str> = all
        .iter()
        .map(|resource| resource.type_token.as_str())
        .collect();
    if !tokens.iter().any(|token| glob.matches_type(token)) {
        let shown: Vec<String> = tokens.into_iter().map(displayed_type).collect();
        let near = near_misses(
            &displayed_type(&pattern.replace('*', "")),
            shown.iter().map(String::as_str),
        );
        return Err(nothing(&format!("has the type `{pattern}`"), near));
    }
    tokens.retain(|token| glob.matches_type(token));
    Ok(those(all, |resource| {
        tokens.contains(resource.type_token.as_str())
    }))
}

fn by_id<'r>(state: &State, all: &[&'r Resource], id: &str) -> Result<Vec<&'r Resource>> {
    let found = those(all, |resource| resource.id == id && !id.is_empty());
    if !found.is_empty() {
        return Ok(found);
    }
    let near = near_misses(id, all.iter().map(|resource| resource.id.as_str()));
    let secrets = secret_texts(&[state]);
    // An id that is nearly a secret gives most of it away.
    if near.iter().chain([&id]).any(|id| secrets.occurs_in(id)) {
        return Err(nothing(
            "has that id",
            near.iter().map(|id| secrets.shown(id)),
        ));
    }
    Err(nothing(&format!("has the id `{id}`"), near))
}

/// The position of the one resource that `target` names: the live copy, where there are several.
pub fn one(resources: &[Resource], target: &str) -> Result<usize> {
    let found = by_target(&resources.iter().collect::<Vec<_>>(), target)?;
    let urns = distinct_urns(&found);
    let copies = (0..resources.len()).filter(|at| urns == [&resources[*at].urn]);
    copies
        .min_by_key(|at| resources[*at].delete)
        .ok_or_else(|| ambiguous(target, &urns))
}

/// The shortest targets that name a state's resources.
#[derive(Default)]
pub struct Names<'a> {
    by_name: HashMap<&'a str, Vec<&'a Urn>>,
    /// The names and types that several resources share.
    ambiguous: HashSet<(&'a str, &'a str)>,
}

impl<'a> Names<'a> {
    pub fn of(state: &'a State) -> Self {
        let named = by_name(&state.with_pending().collect::<Vec<_>>()).into_iter();
        let by_name: HashMap<_, _> = named
            .map(|(name, all)| (name, distinct_urns(&all)))
            .collect();
        let namesakes = by_name.values().filter(|urns| urns.len() > 1).flatten();
        let mut seen = HashSet::new();
        let keys = namesakes.map(|urn| (urn.name(), urn.type_token()));
        let ambiguous = keys.filter(|key| !seen.insert(*key)).collect();
        Self { by_name, ambiguous }
    }

    /// The name, if no other resource has it and it cannot pass for a flag.
    pub fn unique(&self, urn: &Urn) -> Option<&'a str> {
        let (name, urns) = self.by_name.get_key_value(urn.name())?;
        (urns.as_slice() == [urn] && !name.is_empty() && !name.starts_with('-')).then_some(name)
    }

    /// Whether the name and type together still fit more than one resource.
    pub fn is_ambiguous(&self, urn: &Urn) -> bool {
        self.ambiguous.contains(&(urn.name(), urn.type_token()))
    }

    /// A target that names the resource in any stack of its project.
    pub fn portable(&self, urn: &Urn) -> String {
        self.unique(urn)
            .map_or_else(|| in_any_stack(urn), str::to_owned)
    }
}

/// A glob for `urn` with any stack's name in it.
pub fn in_any_stack(urn: &Urn) -> String {
    urn.as_str().split_once("::").map_or_else(
        || urn.to_string(),
        |(_, rest)| format!("{ANY_STACK}{}", Glob::escape(rest)),
    )
}

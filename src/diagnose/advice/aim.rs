//! The shortest selection that makes a cure change its own resources and no others.

use std::collections::{HashMap, HashSet};

use super::choice::Choice;
use crate::grouping::{grouped, indexed};
use crate::json::{Json, literal};
use crate::parallel;
use crate::plan::engine::chosen::Serials;
use crate::plan::engine::trial::{Trial, trial};
use crate::state::State;
use crate::state::glob::Glob;
use crate::state::graph::references::{Link, Reference};
use crate::state::resource::Resource;
use crate::state::select::{Names, Selection};
use crate::state::urn::{ROOT_TYPE, Urn};
use crate::words::non_empty;

/// More targets than this are named by what they share, if they share anything.
const MOST_LISTED: usize = 4;

/// A choice with its selection, and what it does.
pub struct Aimed {
    pub choice: Choice,
    pub trial: Trial,
}

pub struct Aimer<'a> {
    pub state: &'a State,
    pub names: Names<'a>,
    by_urn: HashMap<&'a Urn, Vec<&'a Resource>>,
}

impl<'a> Aimer<'a> {
    pub fn new(state: &'a State) -> Self {
        let index = || indexed(state.with_pending(), |&it| Some(&it.urn));
        let (names, by_urn) = parallel::both(|| Names::of(state), index);
        Self {
            state,
            names,
            by_urn,
        }
    }

    /// Plans `choice` for `urns`, or for the whole state if there are none. `wider` is another choice
    /// that is offered if it does just the same. `None` if it fails, does nothing, or edits another resource.
    pub fn aim(&self, choice: Choice, urns: &[Urn], wider: Option<Choice>) -> Option<Aimed> {
        let mut seen = HashSet::new();
        let urns: Vec<&Urn> = urns.iter().filter(|urn| seen.insert(*urn)).collect();
        let mut own: Vec<&Resource> = Vec::new();
        for urn in &urns {
            own.extend(self.by_urn.get(urn)?);
        }
        let scope: Serials = own.iter().map(|resource| resource.serial).collect();
        let is_whole = urns.is_empty();
        let meant = trial(
            self.state,
            &[choice.compile().ok()?],
            (!is_whole).then(|| scope.clone()),
        )?;
        let acts = meant.changes > 0 || !meant.blocked.is_empty() || !meant.unseen.is_empty();
        // A recipe for a provider may act on what that provider manages.
        let is_own = |it: &Resource| {
            scope.contains(&it.serial)
                || it
                    .link(Link::Provider)
                    .is_some_and(|provider| seen.contains(&provider.urn))
        };
        let edits_others = || {
            !meant.edited.is_subset(&scope)
                && self
                    .state
                    .resources
                    .iter()
                    .any(|it| meant.edited.contains(&it.serial) && !is_own(it))
        };
        if !acts || (!is_whole && edits_others()) {
            return None;
        }

        let is_exact = |found: &Trial| {
            (&found.changed, &found.blocked, found.changes)
                == (&meant.changed, &meant.blocked, meant.changes)
                && found
                    .unseen
                    .iter()
                    .all(|serial| meant.unseen.contains(serial) || scope.contains(serial))
        };
        let mut best =
            wider.filter(|wider| self.try_out(wider).is_some_and(|found| is_exact(&found)));
        if best.is_none() && urns.len() > MOST_LISTED {
            best = self.by_likeness(&choice, &own, is_exact);
        }
        let targets = urns.iter().map(|urn| self.target(urn)).collect();
        Some(Aimed {
            choice: best.unwrap_or(Choice { targets, ..choice }),
            trial: meant,
        })
    }

    pub fn target(&self, urn: &Urn) -> String {
        self.names.unique(urn).unwrap_or(urn.as_str()).to_owned()
    }

    fn try_out(&self, choice: &Choice) -> Option<Trial> {
        trial(self.state, &[choice.compile().ok()?], None)
    }

    /// Selects by what `own` have in common; if that takes a few more, they are named as exceptions.
    fn by_likeness(
        &self,
        choice: &Choice,
        own: &[&Resource],
        is_exact: impl Fn(&Trial) -> bool,
    ) -> Option<Choice> {
        let mut tokens: Vec<&str> = own
            .iter()
            .map(|resource| resource.type_token.as_str())
            .collect();
        tokens.sort_unstable();
        tokens.dedup();
        let types: Vec<String> = tokens.into_iter().map(Glob::escape).collect();
        let types = if types.len() <= MOST_LISTED {
            types
        } else {
            Vec::new()
        };

        let mut candidates = Vec::new();
        // Without a selection, `apply` refuses a single step.
        if choice
            .recipe
            .as_ref()
            .is_some_and(|(recipe, _)| !recipe.about.needs_target)
        {
            candidates.push(choice.clone());
        }
        if !types.is_empty() {
            candidates.push(Choice {
                types: types.clone(),
                ..choice.clone()
            });
        }
        candidates.extend(self.name_glob(own).map(|glob| Choice {
            targets: vec![glob],
            ..choice.clone()
        }));
        if let Some(found) = candidates
            .into_iter()
            .find(|it| self.try_out(it).is_some_and(|found| is_exact(&found)))
        {
            return Some(found);
        }

        let mut conditions = shared_conditions(own);
        let narrowest = with_match(choice, &types, &conditions);
        let found = self.try_out(&narrowest)?;
        if is_exact(&found) {
            return Some(narrowest);
        }
        let is_own: HashSet<&Urn> = own.iter().map(|resource| &resource.urn).collect();
        let is_reached = |it: &Resource| {
            found.changed.contains(&it.serial) || found.blocked.contains(&it.serial)
        };
        let others = self
            .state
            .with_pending()
            .filter(|it| is_reached(it) && !is_own.contains(&it.urn));
        let exceptions: Vec<String> = others
            .map(|it| format!("@.urn != {}", literal(it.urn.as_str())))
            .collect();
        if exceptions.len() * 4 > own.len() {
            return None;
        }
        conditions.extend(exceptions);
        let excepting = with_match(choice, &types, &conditions);
        is_exact(&self.try_out(&excepting)?).then_some(excepting)
    }

    /// The start of their names and a `*`, if that names no other resource.
    fn name_glob(&self, own: &[&Resource]) -> Option<String> {
        let mut prefix = own.first()?.urn.name();
        for resource in own {
            let shared = prefix
                .chars()
                .zip(resource.urn.name().chars())
                .take_while(|(a, b)| a == b);
            prefix = &prefix[..shared.map(|(c, _)| c.len_utf8()).sum()];
        }
        let glob = format!("{}*", Glob::escape(prefix));
        let named = Selection::of_targets(vec![glob.clone()])
            .resolve(self.state)
            .ok()??;
        (!prefix.is_empty() && !prefix.starts_with('-') && named.len() == own.len()).then_some(glob)
    }
}

/// `choice` where its recipe's own `suggest`, `types` and `conditions` all hold.
fn with_match(choice: &Choice, types: &[String], conditions: &[String]) -> Choice {
    let suggest = choice
        .recipe
        .as_ref()
        .and_then(|(recipe, _)| recipe.node.get("suggest"));
    let suggest = suggest
        .filter(|node| node.is_map())
        .and_then(|node| node.to_plain_json().ok());
    let mut matcher = suggest.unwrap_or_else(|| Json::object([]));
    if !types.is_empty() {
        matcher.insert(
            "type",
            types
                .iter()
                .map(|glob| glob.as_str().into())
                .collect::<Vec<Json>>(),
        );
    }
    let mut all =
        Vec::from_iter(non_empty(matcher.text("where")).map(|own| format!("({})", own.trim())));
    all.extend_from_slice(conditions);
    if !all.is_empty() {
        matcher.insert("where", all.join(" && "));
    }
    Choice {
        matcher: Some(matcher),
        ..choice.clone()
    }
}

/// Filters for the flags and references that one copy, at least, of each of `own` has.
fn shared_conditions(own: &[&Resource]) -> Vec<String> {
    let copies = grouped(own.iter().copied(), |&resource| &resource.urn);
    let all_have = |test: &dyn Fn(&Resource) -> bool| {
        copies.iter().all(|copies| copies.iter().any(|it| test(it)))
    };
    let mut conditions = Vec::new();
    if all_have(&|resource| resource.delete) {
        conditions.push("@.delete == true".to_owned());
    } else if all_have(&|resource| resource.pending_replacement) {
        conditions.push("@.pendingReplacement == true".to_owned());
    }
    for reference in own.first().map_or(&[][..], |first| &first.links) {
        let urn = &reference.urn;
        let condition = match (reference.link, &reference.id) {
            (Link::Provider, Some(id)) => {
                format!("@.provider == {}", literal(&format!("{urn}::{id}")))
            }
            (Link::Parent, _) if urn.type_token() != ROOT_TYPE => {
                format!("@.parent == {}", literal(urn.as_str()))
            }
            (Link::Dependency, _) => format!("@.dependencies[?@ == {}]", literal(urn.as_str())),
            _ => continue,
        };
        let is_same = |other: &Reference| {
            (other.link, &other.urn, &other.id) == (reference.link, urn, &reference.id)
        };
        if conditions.len() < MOST_LISTED
            && all_have(&|resource| resource.links.iter().any(is_same))
        {
            conditions.push(condition);
        }
    }
    conditions
}

//! A mapping: the pairs, what else the state needs, and what is left.

use crate::check::cure::Proof;

use std::collections::HashMap;
use std::collections::HashSet;

use serde::Serialize;

use super::candidate::{Candidate, Presence};
use super::given::{given_pairs, is_of_two_providers};
use super::leftovers;
use super::likeness::provider_conflict;
use super::likeness::{Likeness, has_same_provider};

use super::pool::{Candidates, Pool};
use super::rules::Edits;
use super::{components, pairer};
use crate::check::remedy::RuleDraft;

use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::grouping::grouped;
use crate::recipe::emit::RecipeDraft;
use crate::runs::preview::Preview;
use crate::runs::step::{is_declared_by_program, source_position};
use crate::state::State;
use crate::state::urn::Urn;
use crate::words::at_most;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Mapping {
    pub pairs: Vec<Pair>,
    /// The components and providers that the state gains.
    pub added: Vec<Urn>,
    /// The components that nothing is left under.
    pub forgotten: Vec<Urn>,
    /// The resources that get another provider, by their new URNs.
    pub repointed: Vec<Repointed>,
    pub ambiguous: Vec<Ambiguity>,
    /// Old and new URNs of one object, whose new provider must read it anew.
    #[serde(skip)]
    pub conversions: Vec<(Urn, Urn)>,
    /// What the next `up` still creates and deletes.
    pub creates: Vec<Urn>,
    pub deletes: Vec<Urn>,
    #[serde(skip)]
    pub cautions: Vec<String>,
    /// The rules that make the edit.
    #[serde(skip)]
    pub rules: Vec<RuleDraft>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    pub old: Urn,
    pub new: Urn,
    pub reason: String,
    /// Its provider was asked, and would keep the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// It is certainly one cloud object, which `up` would delete.
    #[serde(skip)]
    pub is_kept_object: bool,
    /// The program still declares something under the old URN, so no alias can claim it.
    #[serde(skip)]
    pub is_taken: bool,
    /// Pulumi would follow an alias on the new resource, and the program can give it one.
    #[serde(skip)]
    pub takes_alias: bool,
    /// Nothing but the user's word says that the two types are one kind of object.
    #[serde(skip)]
    pub changes_kind: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_position: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Repointed {
    pub urn: Urn,
    pub provider: Urn,
}

/// The reason of a pair that the user named.
const GIVEN: &str = "your choice";

impl Pair {
    pub fn is_given(&self) -> bool {
        self.reason == GIVEN
    }
}

/// A resource of the state that may be any of several in the program.
#[derive(Clone, Debug, Serialize)]
pub struct Ambiguity {
    pub old: Urn,
    pub candidates: Vec<Urn>,
    /// Nothing speaks for it, but that it has no rival.
    #[serde(skip)]
    pub is_guess: bool,
}

impl Mapping {
    /// `given` are the user's own pairs, each `OLD=NEW`. Without a state there are no rules.
    pub fn of(preview: &Preview, state: Option<&State>, given: &[String]) -> Result<Self> {
        Self::converting(preview, state, given, &[])
    }

    /// The same, where the entries of `unfit` pairs do not serve their new types.
    pub fn converting(
        preview: &Preview,
        state: Option<&State>,
        given: &[String],
        unfit: &[(Urn, Urn)],
    ) -> Result<Self> {
        let mut mapping = Self {
            conversions: unfit.to_vec(),
            ..Self::default()
        };
        let mut pool = mapping.take_given(preview, state, given)?;
        leftovers::follow_shifts(&mut pool);
        let mut undecided = pairer::pair_resources(&mut pool);
        // Paired components tell twins apart by their parents, and those may pair further components.
        if components::pair_components(&mut pool) && !undecided.is_empty() {
            undecided = pairer::pair_resources(&mut pool);
            components::pair_components(&mut pool);
        }

        let open = leftovers::choices(&pool, &undecided);
        let guessed: HashSet<usize> = open.guesses.iter().map(|(old, _)| *old).collect();
        undecided.extend(open.twins.into_iter().chain(open.guesses));
        mapping.list_pairs(&pool);
        for edges in grouped(undecided.iter().copied(), |(old, _)| *old) {
            let candidates = edges
                .iter()
                .map(|(_, new)| pool.new.all[*new].urn.clone())
                .collect();
            mapping.ambiguous.push(Ambiguity {
                old: pool.old.all[edges[0].0].urn.clone(),
                candidates,
                is_guess: guessed.contains(&edges[0].0),
            });
        }
        if let Some(state) = state {
            let edits = Edits::of(&pool, state);
            mapping.rules = edits.rules();
            mapping.repointed = edits
                .repointed
                .iter()
                .map(|(urn, provider)| Repointed {
                    urn: urn.clone(),
                    provider: provider.clone(),
                })
                .collect();
            mapping.added = edits
                .added
                .iter()
                .map(|candidate| candidate.urn.clone())
                .collect();
            mapping.forgotten = edits.forgotten;
            mapping.cautions.extend(edits.cautions);
        }
        mapping.cautions.extend(left_for_their_provider(&pool));
        if !preview.errors.is_empty() {
            mapping.cautions.push(
                "The preview ended with an error, so it may lack some steps. Preview again \
                 afterwards, and repeat this if pairs remain."
                    .to_owned(),
            );
        }
        mapping.list_the_rest(&pool, &undecided);
        Ok(mapping)
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty() && self.repointed.is_empty()
    }

    pub fn recipe<'a>(&'a self, name: &'a str) -> RecipeDraft<'a> {
        RecipeDraft {
            name,
            summary: "Make the state follow a refactored program",
            rules: &self.rules,
        }
    }

    /// Returns the pool with the user's pairs made, and without the conversions.
    fn take_given<'p>(
        &mut self,
        preview: &'p Preview,
        state: Option<&State>,
        given: &[String],
    ) -> Result<Pool<'p>> {
        let mut pool = Pool::of(preview, state, &[]);
        let mut chosen = Vec::new();
        for text in given {
            for (old, new) in given_pairs(&pool, text)? {
                let (was, is) = (&pool.old.all[old], &pool.new.all[new]);
                let urns = (was.urn.clone(), is.urn.clone());
                if is_of_two_providers(was, is)? {
                    self.conversions.push(urns);
                } else if !self.conversions.contains(&urns) {
                    chosen.push((urns, text));
                }
            }
        }
        if !self.conversions.is_empty() {
            pool = Pool::of(preview, state, &self.conversions);
        }
        for ((old, new), text) in chosen {
            self.take_pair(&mut pool, &old, &new, text)?;
        }
        Ok(pool)
    }

    fn take_pair(&mut self, pool: &mut Pool<'_>, old: &Urn, new: &Urn, pair: &str) -> Result<()> {
        let positions = pool.old.find(old).zip(pool.new.find(new));
        if let Some(key) = positions.and_then(|(old, new)| {
            Likeness::of(pool, &pool.old.all[old], &pool.new.all[new]).conflict
        }) {
            self.cautions.push(format!(
                "{} and {} differ in `{key}`. They are paired because you say so, and `up` may \
                 replace the object.",
                old.label(),
                new.label()
            ));
        }
        if !positions.is_some_and(|(old, new)| pool.pair(old, new, GIVEN)) {
            return Err(
                Error::refused(format!("--map names one resource twice: `{pair}`"))
                    .hint("Give each old and each new resource once."),
            );
        }
        Ok(())
    }

    fn list_pairs(&mut self, pool: &Pool<'_>) {
        for (at, old, new) in pool.pairs().filter(|(_, old, new)| old.urn != new.urn) {
            self.pairs.push(Pair {
                old: old.urn.clone(),
                new: new.urn.clone(),
                reason: pool.reasons.get(&at).cloned().unwrap_or_default(),
                proof: None,
                is_kept_object: is_kept_object(pool, old, new),
                is_taken: old.presence == Presence::InPlace,
                takes_alias: old.presence != Presence::InPlace && takes_alias(new),
                changes_kind: !old.is_component && old.kind != new.kind,
                source_position: source_position(&new.tree),
            });
        }
        self.pairs.sort_by(|a, b| {
            (a.new.as_str().matches('$').count(), &a.new)
                .cmp(&(b.new.as_str().matches('$').count(), &b.new))
        });
    }

    fn list_the_rest(&mut self, pool: &Pool<'_>, undecided: &[(usize, usize)]) {
        let (old, new): (HashSet<usize>, HashSet<usize>) = undecided.iter().copied().unzip();
        let settled: HashSet<&Urn> = self.added.iter().chain(&self.forgotten).collect();
        let rest = |own: &Candidates, other: &Candidates, open: &HashSet<usize>| {
            // Where a URN stays and its other side went elsewhere, this side is really new, or really gone.
            let is_left = |candidate: &Candidate| match candidate.presence {
                Presence::Alone => true,
                Presence::InPlace => other
                    .find(&candidate.urn)
                    .is_some_and(|at| other.partners[at].is_some()),
                Presence::Unmentioned => false,
            };
            let left = own.unpaired().filter(|(at, candidate)| {
                !open.contains(at) && is_left(candidate) && !settled.contains(&candidate.urn)
            });
            left.map(|(_, candidate)| candidate.urn.clone())
                .collect::<Vec<Urn>>()
        };
        let deletes = rest(&pool.old, &pool.new, &old);
        self.creates = rest(&pool.new, &pool.old, &new);
        self.deletes = deletes;
    }
}

/// A `.get` ignores aliases, and the children of a chart are declared by its package.
fn takes_alias(new: &Candidate) -> bool {
    let ancestry = new.urn.parts().map_or("", |parts| parts.ancestry());
    let parent = ancestry.rsplit('$').next().unwrap_or_default();
    let is_packaged = Facts::is_packaged_component(parent) && !is_declared_by_program(&new.tree);
    !new.has_flag("external") && !is_packaged
}

/// Says which resources would be pairs, were it not that their new provider may reach another place.
fn left_for_their_provider(pool: &Pool<'_>) -> Vec<String> {
    let by_name: HashMap<(&str, &str), &Candidate> = pool
        .new
        .unpaired()
        .map(|(_, new)| ((new.kind.as_str(), new.urn.name()), new))
        .collect();
    let left = pool.old.unpaired().filter_map(|(_, old)| {
        let new = by_name.get(&(old.kind.as_str(), old.urn.name()))?;
        Some((provider_conflict(pool, old, new)?, old.urn.label()))
    });
    let caution = |alike: Vec<(String, String)>| {
        let setting = alike[0].0.trim_start_matches("provider.").to_owned();
        format!(
            "The new provider of {} has another `{setting}`, or hides it, and so may reach another account, region or cluster. The state is left alone there, and `up` would replace the object. If both reach the same place, say so with `--map NAME=NAME`.",
            at_most(5, alike.into_iter().map(|(_, label)| label)).join(", ")
        )
    };
    grouped(left, |(setting, _)| setting.clone())
        .into_iter()
        .map(caution)
        .collect()
}

fn is_kept_object(pool: &Pool<'_>, old: &Candidate, new: &Candidate) -> bool {
    let is_deleted = !old.is_component
        && !old.has_flag("retainOnDelete")
        && !old.has_flag("external")
        && !old.urn.is_provider();
    let has_same_id = old.id().is_some() && old.id() == new.id() && new.presence == Presence::Alone;
    let token = old.urn.type_token();
    let is_object = old.facts().name_is_id(token) && !old.facts().shares_object(token);
    let has_same_name = is_object && Likeness::of(pool, old, new).named_by.is_some();
    is_deleted && (has_same_id || (has_same_name && has_same_provider(pool, old, new)))
}

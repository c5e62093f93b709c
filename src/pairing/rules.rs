//! From pairs to the rules that make the state follow them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::candidate::{Candidate, Presence};
use super::grounds::Justifier;
use super::pool::Pool;
use crate::check::remedy::Added;
use crate::check::remedy::Operand;
use crate::check::remedy::Operation;
use crate::check::remedy::Private;
use crate::check::remedy::Remapped;
use crate::check::remedy::RuleAction;
use crate::check::remedy::RuleDraft;
use crate::check::remedy::UsedRecipe;
use crate::facts::pointing::is_about_plugin;
use crate::grouping::grouped;
use crate::json::Json;
use crate::json::special::{MASK, UNKNOWN};
use crate::json::survey::MAX_DEPTH;
use crate::recipe::step::mapping::LocalUrn;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::secret_texts::secret_texts;
use crate::state::select::in_any_stack;
use crate::state::urn::{ROOT_TYPE, Urn, UrnParts};
use crate::words::non_empty;

#[derive(Default)]
pub struct Edits<'p> {
    new_project: Option<String>,
    moves: Vec<Move>,
    pub added: Vec<&'p Candidate>,
    additions: Vec<Added>,
    stack: String,
    project: String,
    secrets: Arc<SecretTexts>,
    /// The names of the parameters so far.
    parameters: HashSet<String>,
    /// Resources, each with its provider, both by their new URNs.
    pub repointed: Vec<(Urn, Urn)>,
    /// By their old URNs.
    pub forgotten: Vec<Urn>,
    /// What becomes of each URN of the state.
    finals: HashMap<Urn, Urn>,
    pub cautions: Vec<String>,
}

struct Move {
    from: Urn,
    to: Urn,
    parent: Option<Urn>,
    because: Vec<(String, Operand)>,
}
impl<'p> Edits<'p> {
    pub fn of(pool: &'p Pool<'p>, state: &State) -> Self {
        let graph = Graph::new(&state.resources);
        let secrets = if pool.reasons.is_empty() {
            Arc::default()
        } else {
            secret_texts(&[state])
        };
        let grounds = Justifier::new(pool, &secrets);
        let (stack, project) = state.stack_and_project().unwrap_or_default();
        let mut edits = Self {
            stack: stack.to_owned(),
            project: project.to_owned(),
            secrets: Arc::clone(&secrets),
            ..Self::default()
        };
        let project = |urn: &Urn| {
            urn.stack_and_project()
                .map(|(_, project)| project.to_owned())
        };
        edits.new_project = pool
            .pairs()
            .find(|(_, old, new)| project(&old.urn) != project(&new.urn))
            .and_then(|(_, _, new)| project(&new.urn));
        edits.place_all(pool, &graph);
        let mut present: HashSet<Urn> = edits.finals.values().cloned().collect();

        let unchanged = pool.reparented.iter().map(|step| {
            (
                &step.urn,
                &step.urn,
                non_empty(step.new.text("parent")).map(Urn::new),
                Vec::new(),
            )
        });
        let paired = pool
            .pairs()
            .map(|(_, old, new)| (&old.urn, &new.urn, new.parent(), grounds.of(old, new)));
        for (old, new, parent, because) in paired.chain(unchanged) {
            let Some(at) = graph.find(old) else { continue };
            let parent = edits.existing(pool, parent, &mut present, state);
            let old_parent = graph.resources[at]
                .link(Link::Parent)
                .and_then(|parent| edits.finals.get(&parent.urn));
            let is_same_parent = old_parent.map_or(parent.type_token() == ROOT_TYPE, |old| {
                LocalUrn::spelling(old) == LocalUrn::spelling(&parent)
            });
            if LocalUrn::spelling(old) != LocalUrn::spelling(new) || !is_same_parent {
                edits.moves.push(Move {
                    from: old.clone(),
                    to: new.clone(),
                    parent: (!is_same_parent).then_some(parent),
                    because,
                });
            }
        }
        edits.repoint(pool, &mut present, state);
        edits.forget_emptied(pool, &graph);
        edits
    }

    /// Works out every resource's URN afterwards. One that is really deleted follows its parent, and
    /// steps aside if the program has another use for that URN.
    fn place_all(&mut self, pool: &Pool<'_>, graph: &Graph<'_>) {
        let is_wanted = |urn: &Urn, own: &Urn| {
            pool.new
                .find(urn)
                .is_some_and(|at| pool.new.partners[at].is_some() || urn != own)
        };
        for (at, _) in graph.tree(|_| true) {
            let old = &graph.resources[at].urn;
            if let Some(new) = pool.new_urn(old) {
                self.finals.insert(old.clone(), new.clone());
                continue;
            }
            let mut urn = self.following_parent(graph, at);
            // The program still declares it as it is, whatever becomes of its old parent.
            let is_declared = pool
                .old
                .find(old)
                .is_none_or(|at| pool.old.all[at].presence != Presence::Alone)
                && self.new_project.is_none();
            if is_declared && urn != *old {
                urn = old.clone();
                self.moves.push(Move {
                    from: old.clone(),
                    to: old.clone(),
                    parent: None,
                    because: Vec::new(),
                });
            }
            if is_wanted(&urn, old)
                && pool.old.find(old).is_some()
                && !(self.new_project.is_some()
                    && LocalUrn::spelling(&urn) == LocalUrn::spelling(old))
            {
                while pool.new.find(&urn).is_some() || graph.find(&urn).is_some() {
                    urn = Urn::new(format!("{urn}-old"));
                }
                self.cautions.push(format!(
                    "{} gives up its URN, and is called `{}` until `up` deletes it.",
                    old.label(),
                    urn.name()
                ));
                self.moves.push(Move {
                    from: old.clone(),
                    to: urn.clone(),
                    parent: None,
                    because: Vec::new(),
                });
            }
            self.finals.insert(old.clone(), urn);
        }
    }

    /// The URN of an unpaired resource under what its parent becomes.
    fn following_parent(&self, graph: &Graph<'_>, at: usize) -> Urn {
        let old = &graph.resources[at].urn;
        let Some(parts) = old.parts() else {
            return old.clone();
        };
        let project = self.new_project.as_deref().unwrap_or(parts.project);
        if parts.chain == ROOT_TYPE {
            return Urn::root(parts.stack, project);
        }
        let parent = graph
            .target(at, Link::Parent)
            .map(|parent| &graph.resources[parent].urn);
        let did_fit = parent
            .and_then(Urn::parts)
            .is_some_and(|above| above.child_type_prefix() == parts.ancestry());
        let above = match parent {
            Some(parent) if did_fit => self.finals.get(parent).and_then(Urn::parts),
            _ => None,
        };
        let ancestry = above.map_or(parts.ancestry(), |above| above.child_type_prefix());
        UrnParts { project, ..parts }.under(ancestry, parts.type_token())
    }

    /// `urn` if the state will have it or can be given it; else its nearest ancestor that it will.
    fn existing(
        &mut self,
        pool: &'p Pool<'_>,
        urn: Option<Urn>,
        present: &mut HashSet<Urn>,
        state: &State,
    ) -> Urn {
        let mut lacking = Vec::new();
        let mut above = urn;
        while let Some(candidate) = above
            .as_ref()
            .filter(|urn| !present.contains(urn))
            .and_then(|urn| pool.new.find(urn))
            .map(|at| &pool.new.all[at])
        {
            if lacking.len() > MAX_DEPTH {
                break;
            }
            lacking.push(candidate);
            above = candidate.parent();
        }
        let mut nearest = above
            .filter(|urn| present.contains(urn))
            .unwrap_or_else(|| Urn::root(&self.stack, &self.project));
        for candidate in lacking
            .into_iter()
            .rev()
            .filter(|candidate| candidate.is_component || candidate.urn.is_provider())
        {
            let addition = self.addition(pool, candidate, &nearest, state);
            self.additions.push(addition);
            self.added.push(candidate);
            present.insert(candidate.urn.clone());
            nearest = candidate.urn.clone();
        }
        nearest
    }

    fn addition(
        &mut self,
        pool: &Pool<'_>,
        candidate: &Candidate,
        parent: &Urn,
        state: &State,
    ) -> Added {
        let mut added = Added {
            urn: LocalUrn::spelling(&candidate.urn),
            parent: LocalUrn::spelling(parent),
            ..Added::default()
        };
        if !candidate.urn.is_provider() {
            return added;
        }
        // What the provider shares with the one before it is copied from that, so that each stack keeps its own region and secrets.
        let user = pool
            .pairs()
            .find(|(_, _, new)| new.provider().as_ref() == Some(&candidate.urn));
        let model = user
            .and_then(|(_, old, _)| old.provider())
            .and_then(|urn| state.resources.iter().find(|it| it.urn == urn));
        let settings = model
            .and_then(|model| model.open(&state.keys).ok()?.get("inputs").cloned())
            .unwrap_or_default();
        let mut copied = Vec::new();
        for input in candidate.settings().members() {
            let is_hidden = input
                .value
                .any(|part| matches!(part.as_str(), Some(MASK | UNKNOWN)));
            match settings.get(&input.key) {
                Some(old) if is_hidden || *old == input.value => copied.push(input.key.clone()),
                _ if is_hidden => {}
                _ => added.inputs.push((
                    input.key.clone(),
                    self.setting(&candidate.urn, &input.key, &input.value),
                )),
            }
        }
        let model = model
            .and_then(|model| self.finals.get(&model.urn))
            .filter(|_| !copied.is_empty());
        added.like = model.map(|model| (LocalUrn::spelling(model), copied));
        added
    }

    /// Any setting of a provider may be a credential, and differs from stack to stack.
    fn setting(&mut self, provider: &Urn, key: &str, value: &Json) -> Operand {
        if is_about_plugin(key) {
            return Operand::public(value);
        }
        let words: String = key.chars().filter(char::is_ascii_alphanumeric).collect();
        let mut name = format!("provider-{words}");
        if !self.parameters.insert(name.clone()) {
            name = format!("{name}-{}", self.parameters.len() + 1);
            self.parameters.insert(name.clone());
        }
        let private = Private::of(
            name,
            format!("The `{key}` of the provider `{}`.", provider.name()),
            value,
        );
        Operand::Private(Private {
            is_secret: self.secrets.occurs_in(&private.text),
            ..private
        })
    }

    fn repoint(&mut self, pool: &'p Pool<'_>, present: &mut HashSet<Urn>, state: &State) {
        for (_, old, new) in pool.pairs().filter(|(_, _, new)| !new.is_component) {
            let (Some(was), Some(is)) = (old.provider(), new.provider()) else {
                continue;
            };
            // The engine itself moves a resource from one default provider to the next.
            if self.finals.get(&was) == Some(&is)
                || (was.is_default_provider() && is.is_default_provider())
            {
                continue;
            }
            if self.existing(pool, Some(is.clone()), present, state) == is {
                self.repointed.push((new.urn.clone(), is));
            }
        }
        if !self.repointed.is_empty() {
            self.cautions.push(
                "Some resources change their provider. Make sure that the new one reaches the \
                 same account, region or cluster; else a refresh would forget them."
                    .to_owned(),
            );
        }
    }

    fn forget_emptied(&mut self, pool: &Pool<'_>, graph: &Graph<'_>) {
        let children = graph.referrers(|link| link == Link::Parent);
        let mut leaving: HashSet<&Urn> = self
            .moves
            .iter()
            .filter(|it| it.parent.is_some())
            .map(|it| &it.from)
            .collect();
        let mut forgotten = Vec::new();
        for (at, _) in graph.tree(|_| true).into_iter().rev() {
            let urn = &graph.resources[at].urn;
            let is_deleted = pool.old.find(urn).is_some_and(|at| {
                pool.old.partners[at].is_none() && pool.old.all[at].presence == Presence::Alone
            });
            let has_emptied = !children[at].is_empty()
                && children[at]
                    .iter()
                    .all(|(child, _)| leaving.contains(&graph.resources[*child].urn));
            if is_deleted && has_emptied && !graph.resources[at].custom {
                leaving.insert(urn);
                forgotten.push(urn.clone());
            }
        }
        self.forgotten = forgotten;
    }

    pub fn rules(&self) -> Vec<RuleDraft> {
        let mut rules = Vec::from_iter(self.new_project.as_ref().map(|project| {
            RuleDraft::of(RuleAction::Use {
                recipe: UsedRecipe::Builtin("rename-stack".to_owned()),
                with: vec![("project".to_owned(), Operand::text(project))],
            })
        }));
        let entry = |it: &Move| Remapped {
            from: LocalUrn::spelling(&it.from),
            to: LocalUrn::spelling(&it.to),
            parent: it.parent.as_ref().map(LocalUrn::spelling),
            because: it.because.clone(),
            seen_in: (!it.because.is_empty() || it.from.is_numbered()).then(|| self.stack.clone()),
        };
        let rule = |step: Operation| RuleDraft::of_steps(vec![step]);
        if !self.moves.is_empty() {
            rules.push(rule(Operation::Remap(
                self.moves.iter().map(entry).collect(),
            )));
        }
        if !self.additions.is_empty() {
            rules.push(rule(Operation::Add(self.additions.clone())));
        }
        for users in grouped(&self.repointed, |&(_, provider)| provider) {
            let targets = users.iter().map(|(urn, _)| in_any_stack(urn)).collect();
            rules.push(rule(Operation::UseProvider(in_any_stack(&users[0].1))).on(targets));
        }
        if !self.forgotten.is_empty() {
            let emptied = self.forgotten.iter().filter_map(|urn| self.finals.get(urn));
            rules.push(rule(Operation::detach(true)).on(emptied.map(in_any_stack).collect()));
        }
        rules
    }
}

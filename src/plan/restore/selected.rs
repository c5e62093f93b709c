//! Restoring some resources of an older copy, and leaving all else as it is now.

use std::collections::{BTreeSet, HashMap};

use super::resealing::Resealing;
use crate::check::copies::{are_told_apart, owns_its_id};
use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};
use crate::plan::change::Change;
use crate::plan::planned::Plan;
use crate::plan::record::Record;
use crate::plan::relink;
use crate::plan::run::Run;
use crate::plan::selection::Selected;
use crate::plan::transfer::{carry_features, ensure_manifest};
use crate::plan::workspace::Workspace;
use crate::state::compare::is_respelling;
use crate::state::graph::references::{Fate, Link};
use crate::state::graph::{Graph, references};
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::select::Selection;
use crate::state::urn::ProviderRef;
use crate::words::at_most;

/// A selected resource gets its old values, or comes back. So do its lost descendants, and the lost
/// parents and providers that any of them needs.
pub fn restore_selected(states: Resealing<'_>, selection: &Selection) -> Result<Plan> {
    let Resealing { now, old, .. } = states;
    let restorer = Restorer::new(states);
    let selected = Selected::of(old, selection).map_err(|error| {
        let hint = error.is_unmatched().then(|| {
            "For a lost resource, `stackmend log -t NAME` names the last update that had it."
                .to_owned()
        });
        error.at("in the old copy").hint_if(hint)
    })?;
    let mut workspace = Workspace::new(now.clone());
    workspace.begin(Run::of_command(
        "restore",
        "Bring resources back from an older copy",
    ));
    let coming = restorer.coming(&selected)?;
    let mut dropped = Vec::new();
    for (at, depth) in restorer.then.tree(|at| coming[at]) {
        let mut tree = states.open(&old.resources[at])?;
        restorer.relink(at, &mut tree, &coming, &mut dropped);
        restorer.make_room(&mut workspace, &tree)?;
        match restorer.present(&old.resources[at]) {
            Some(position) => put_back(&mut workspace, position, &tree)?,
            None => {
                let added = workspace.state_mut().push(tree)?;
                workspace.record_public(Change::created(&added, depth));
            }
        }
    }
    relink::restore_order(&mut workspace);
    if !dropped.is_empty() {
        workspace.warn(format!(
            "These dependencies are on resources that the stack no longer has, and are dropped: \
             {}.",
            at_most(20, dropped).join(", ")
        ));
    }
    if workspace.has_changed() {
        workspace.note(
            "Only the state changes. `pulumi refresh` shows whether the cloud agrees; and the \
             next `up` deletes whatever the program does not declare.",
        );
    } else {
        workspace.note("The stack has these already, just as the old copy does.");
    }
    let secrets = secret_texts(&[now, old]);
    Ok(Plan::of(now, workspace, &secrets, false))
}

struct Restorer<'a> {
    states: Resealing<'a>,
    then: Graph<'a>,
    now: Graph<'a>,
    /// The present owner of each cloud object, by its type and id.
    owners: HashMap<(&'a str, &'a str), Vec<&'a Resource>>,
}

impl<'a> Restorer<'a> {
    fn new(states: Resealing<'a>) -> Self {
        let mut owners: HashMap<_, Vec<&Resource>> = HashMap::new();
        for resource in states
            .now
            .resources
            .iter()
            .filter(|it| !it.delete && owns_its_id(it))
        {
            owners
                .entry((resource.type_token.as_str(), resource.id.as_str()))
                .or_default()
                .push(resource);
        }
        Self {
            states,
            then: Graph::new(&states.old.resources),
            now: Graph::new(&states.now.resources),
            owners,
        }
    }

    /// The position of the live resource that has the URN of `old` now.
    fn present(&self, old: &Resource) -> Option<usize> {
        self.now
            .copies(&old.urn)
            .find(|at| !self.now.resources[*at].delete)
    }

    /// The resource that stands for the cloud object of `old` under a URN that is new since.
    fn renamed(&self, old: &Resource) -> Option<&'a Resource> {
        let owners = self
            .owners
            .get(&(old.type_token.as_str(), old.id.as_str()))?;
        let is_same = |owner: &&Resource| {
            let was_there = self
                .then
                .copies(&owner.urn)
                .any(|at| self.then.resources[at].id == owner.id);
            !was_there && !are_told_apart(old, owner, &self.states.now.keys)
        };
        owners.iter().copied().find(is_same)
    }

    /// Marks what is restored, by its position in the old copy. A copy that was marked for deletion never is.
    fn coming(&self, selected: &Selected) -> Result<Vec<bool>> {
        let all = self.then.resources;
        let named: Vec<usize> = (0..all.len())
            .filter(|at| selected.has(&all[*at]) && !all[*at].delete)
            .collect();
        if named.is_empty() {
            return Err(Error::refused(
                "the old copy has that only as a pending operation, or marked for deletion",
            )
            .hint("Restore from an earlier one."));
        }
        for resource in named.iter().map(|at| &all[*at]) {
            if let Some(twin) = self.renamed(resource) {
                return Err(Error::refused(format!(
                    "the object of {} is in the stack as {}, and two resources would manage it",
                    resource.urn.label(),
                    twin.urn.label()
                ))
                .hint(
                    "It was renamed or imported, not lost. For its old values, give it its old \
                     URN first, with `stackmend edit`.",
                ));
            }
        }
        let is_lost = |at: usize| {
            !all[at].delete && self.present(&all[at]).is_none() && self.renamed(&all[at]).is_none()
        };
        let below = self.then.closure(named.iter().copied(), |link| {
            matches!(link, Link::Parent | Link::ViewOf)
        });
        let mut todo: Vec<usize> = (0..all.len())
            .filter(|at| below[*at] && is_lost(*at))
            .chain(named)
            .collect();
        let mut coming = vec![false; all.len()];
        while let Some(at) = todo.pop() {
            if !std::mem::replace(&mut coming[at], true) {
                let needed = [Link::Parent, Link::Provider, Link::ViewOf]
                    .into_iter()
                    .filter_map(|link| self.then.target(at, link));
                todo.extend(needed.filter(|needed| is_lost(*needed)));
            }
        }
        Ok(coming)
    }

    /// Points each reference of the resource at `at` to what its target is now, or drops it.
    fn relink(&self, at: usize, tree: &mut Json, coming: &[bool], dropped: &mut Vec<String>) {
        let resource = &self.then.resources[at];
        let fates = relink::fates_of(&resource.links, |reference| {
            let target = self.then.resolve(at, reference);
            if reference.link == Link::Alias || target.is_some_and(|target| coming[target]) {
                return None;
            }
            let target = target.map(|target| &self.then.resources[target]);
            let present = target.and_then(|target| {
                self.present(target)
                    .map(|at| &self.now.resources[at])
                    .or_else(|| self.renamed(target))
            });
            match present {
                Some(provider) if reference.link == Link::Provider => {
                    Some(Fate::Repoint(ProviderRef {
                        urn: provider.urn.clone(),
                        id: provider.id.clone(),
                    }))
                }
                Some(present) => Some(Fate::Follow(present.urn.clone())),
                None if reference.link == Link::Provider => None,
                None => {
                    let link = format!("{} -> {}", resource.urn.name(), reference.urn.name());
                    if !dropped.contains(&link) {
                        dropped.push(link);
                    }
                    Some(Fate::Drop)
                }
            }
        });
        references::rewrite(tree, &fates);
    }

    /// Gives the state what `tree` relies on outside the resources.
    fn make_room(&self, workspace: &mut Workspace, tree: &Json) -> Result<()> {
        let old = self.states.old;
        ensure_manifest(workspace, old)?;
        if self.states.takes_old_key()
            && tree.holds_secret()
            && let Some(provider) = old.skeleton.get("secrets_providers")
        {
            workspace.edit_deployment(|deployment| {
                deployment.insert("secrets_providers", provider.clone());
                Ok(())
            })?;
        }
        if old.version > 3 {
            carry_features(workspace, old, tree)?;
        }
        Ok(())
    }
}

/// Gives the resource at `at` the fields of `old`. Those that are equal keep their bytes.
fn put_back(workspace: &mut Workspace, at: usize, old: &Json) -> Result<()> {
    let before = workspace.state().resources[at].clone();
    let present = before.open(&workspace.state().keys)?;
    let mut tree = present.clone();
    let mut found = differences(&present, old);
    // A provider's id is Pulumi's own, and its users name the present one.
    found.retain(|difference| {
        !(is_respelling(difference)
            || before.is_provider() && difference.path.field() == Some("id"))
    });
    if found.is_empty() {
        return Ok(());
    }
    for field in found
        .iter()
        .filter_map(|difference| difference.path.field())
        .collect::<BTreeSet<_>>()
    {
        match old.get(field) {
            Some(value) => tree.insert(field, value.clone()),
            None => tree.remove_all([&PropertyPath::of(&[field])]),
        }
    }
    let after = before.rewritten(&tree, &workspace.state().keys)?;
    if after.id != before.id && owns_its_id(&before) {
        workspace.warn(format!(
            "{} stands for another object now, `{}`. That one stays in the cloud, and the state \
             no longer tracks it.",
            before.urn.label(),
            before.id
        ));
    }
    workspace.replace(at, after.clone());
    workspace.record(Record::Values {
        before,
        after,
        differences: found,
    });
    Ok(())
}

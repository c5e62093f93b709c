//! Restoring some resources of an older copy, and leaving all else as it is now.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::resealing::Resealing;
use crate::check::families::leaks::Leaks;
use crate::check::remedy::Operation;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::facts::compare::is_respelling;
use crate::facts::identity::owns_its_id;
use crate::facts::pointing::Pointing;
use crate::facts::pointing::pointing;
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};
use crate::plan::engine::change::Change;
use crate::plan::engine::planned::Plan;
use crate::plan::engine::raw_change::RawChange;
use crate::plan::engine::run::Run;
use crate::plan::engine::selection::Selected;
use crate::plan::engine::workspace::Workspace;
use crate::plan::engine::workspace::drop_records_of_shape;
use crate::plan::moving::{carry_features, ensure_manifest};
use crate::plan::restore::lineage::Lineage;
use crate::plan::steps::place::lift;
use crate::plan::steps::place::put;
use crate::plan::steps::relink;
use crate::plan::steps::secrecy::hide_new_copies;
use crate::prose::prose;
use crate::recipe::step::property::IDENTITY_FIELDS;
use crate::state::State;
use crate::state::graph::references;
use crate::state::graph::references::{Fate, Link};
use crate::state::resource::{Resource, Serial};
use crate::state::secret_texts::secret_texts;
use crate::state::select::Selection;
use crate::state::urn::ProviderRef;
use crate::words::at_most;

/// What to take from the older copy.
#[derive(Clone, Copy)]
pub struct RestoreScope<'a> {
    pub selection: &'a Selection,
    /// Only what the state no longer has.
    pub only_lost: bool,
    /// Only this value of each resource.
    pub path: Option<&'a PropertyPath>,
}

/// A selected resource gets its old values, or comes back. So do its lost descendants, and the lost
/// parents and providers that any of them needs.
pub fn restore_selected(states: Resealing<'_>, wanted: RestoreScope<'_>) -> Result<Plan> {
    let Resealing { now, old, .. } = states;
    let restorer = Restorer {
        states,
        lineage: Lineage::new(old, now),
        leaks: Leaks::of(now),
    };
    let mut named = restorer.named(wanted)?;
    let mut displaced = Vec::new();
    if wanted.only_lost {
        let is_displaced = |at: &&usize| restorer.lineage.is_displaced(**at);
        displaced.extend(
            named
                .iter()
                .filter(is_displaced)
                .map(|at| &old.resources[*at]),
        );
        // A provider or a component that only changed its name would come back as an empty shell.
        let is_missed = |it: &Resource| it.custom && !it.is_provider();
        named.retain(|at| is_missed(&old.resources[*at]) && restorer.lineage.is_lost(*at));
    }
    let mut workspace = Workspace::new(now.clone());
    workspace.begin(Run::of_command(
        "restore",
        "Bring resources back from an older copy",
    ));
    match wanted.path {
        Some(path) => restorer.restore_values(&mut workspace, &named, path)?,
        None => restorer.restore_resources(&mut workspace, named)?,
    }
    tell_of_changed_ids(&mut workspace, now);
    for resource in &displaced {
        let flag = ShellCommand::new("restore").flag("-t", resource.urn.name());
        workspace.warn(format!(
            "{} stood for `{}` then, and stands for another object now. Unless `up` replaced it, the earlier one is still in the cloud, untracked; `{flag}`, in place of `--lost`, brings its entry back.",
            resource.urn.label(),
            resource.id
        ));
    }
    workspace.note(if workspace.has_changed() {
        "Only the state changes. `pulumi refresh --preview-only` shows whether the cloud agrees; and the next `up` deletes \
         whatever the program does not declare."
    } else if !displaced.is_empty() {
        "The stack has an entry under each of these names."
    } else if wanted.only_lost {
        "The stack has lost none of these."
    } else {
        "The stack has these already, just as the old copy does."
    });
    let secrets = secret_texts(&[now, old]);
    Ok(Plan::of(now, Some(old), workspace, &secrets, false))
}

/// Says what becomes of each object whose entry stands for another now.
fn tell_of_changed_ids(workspace: &mut Workspace, before: &State) {
    let after = workspace.state().clone();
    let mut holders: HashMap<(&str, &str), Vec<&Resource>> = HashMap::new();
    for it in &after.resources {
        holders
            .entry((&it.type_token, &it.id))
            .or_default()
            .push(it);
    }
    let earlier: HashMap<Serial, &Resource> =
        before.resources.iter().map(|it| (it.serial, it)).collect();
    for is in &after.resources {
        let Some(was) = earlier
            .get(&is.serial)
            .filter(|was| was.id != is.id && owns_its_id(was))
        else {
            continue;
        };
        let mut rivals = holders[&(is.type_token.as_str(), is.id.as_str())].iter();
        if let Some(rival) = rivals.find(|it| it.urn != is.urn) {
            let name = rival.urn.name();
            workspace.warn(format!(
                "{name} has that id now. If the two were swapped, select {name} too."
            ));
        } else if !holders.contains_key(&(was.type_token.as_str(), was.id.as_str())) {
            workspace.warn(format!(
                "{} stands for another object now, `{}`. That one stays in the cloud, and the state no longer tracks it.",
                was.urn.label(),
                was.id
            ));
        }
    }
}

struct Restorer<'a> {
    states: Resealing<'a>,
    lineage: Lineage<'a>,
    /// The present state's secrets.
    leaks: Leaks,
}

impl Restorer<'_> {
    /// The positions of what is wanted, in the old copy. A copy that was marked for deletion never is.
    fn named(&self, wanted: RestoreScope<'_>) -> Result<Vec<usize>> {
        let selected = Selected::of(self.states.old, wanted.selection).map_err(|error| {
            let hint =
                "For a lost resource, `stackmend log -t NAME` names the last update that had it.";
            let hint = error.is_unmatched().then_some(hint);
            error.at("in the old copy").hint_if(hint)
        })?;
        let all = &self.states.old.resources;
        let named: Vec<usize> = (0..all.len())
            .filter(|at| selected.has(&all[*at]) && !all[*at].delete)
            .collect();
        if named.is_empty() {
            return Err(Error::refused(
                "the old copy has that only as a pending operation, or marked for deletion",
            )
            .hint("Restore from an earlier one."));
        }
        Ok(named)
    }

    fn restore_resources(&self, workspace: &mut Workspace, named: Vec<usize>) -> Result<()> {
        let coming = self.coming(named)?;
        self.refuse_other_place(workspace, &coming)?;
        let mut dropped = Vec::new();
        for (at, depth) in self.lineage.then.tree(|at| coming[at]) {
            let mut tree = self.states.open(&self.states.old.resources[at])?;
            self.relink(at, &mut tree, &coming, &mut dropped);
            self.make_room(workspace, &tree)?;
            if let Some(position) = self.lineage.same_urn(at) {
                self.put_back(workspace, position, tree)?;
            } else {
                hide_new_copies(&self.leaks, None, &mut tree)?;
                let added = workspace.state_mut().push(tree)?;
                workspace.record_public(Change::created(&added, depth));
            }
        }
        relink::restore_order(workspace);
        if !dropped.is_empty() {
            workspace.warn(format!(
                "These dependencies are on resources that the stack no longer has, and are dropped: {}.",
                at_most(20, dropped).join(", ")
            ));
        }
        Ok(())
    }

    fn restore_values(
        &self,
        workspace: &mut Workspace,
        named: &[usize],
        path: &PropertyPath,
    ) -> Result<()> {
        if IDENTITY_FIELDS
            .iter()
            .any(|(field, _)| path.field() == Some(field))
        {
            return Err(Error::refused(format!(
                "--path cannot restore `{path}`, which references follow"
            ))
            .hint("Leave out --path, or use `stackmend edit`."));
        }
        let mut is_anywhere = false;
        for at in named {
            let resource = &self.states.old.resources[*at];
            let label = resource.urn.label();
            let Some(position) = self.lineage.same_urn(*at).or(self.lineage.renamed(*at)) else {
                return Err(Error::refused(format!("{label} is not in the state"))
                    .hint("Leave out --path, which brings all of it back."));
            };
            let present = &self.states.now.resources[position];
            if present.id != resource.id && owns_its_id(present) && path.field() != Some("id") {
                return Err(Error::refused(format!(
                    "{label} had another id then, so its old values are another object's"
                ))
                .hint(
                    "Restore from a later copy; or, if the id is what is wrong, `--path id` first.",
                ));
            }
            let (old, mut tree) = (
                self.states.open(resource)?,
                present.open(&self.states.now.keys)?,
            );
            is_anywhere |= take_value(&old, &mut tree, path).map_err(|error| error.at(&label))?;
            self.make_room(workspace, &old)?;
            self.put_back(workspace, position, tree)?;
        }
        if is_anywhere {
            return Ok(());
        }
        Err(
            Error::refused(format!("neither copy has a value at `{path}`"))
                .hint("`stackmend show STATE NAME` lists a resource's paths."),
        )
    }

    /// A provider may have kept its URN, and point at another account, region or cluster now.
    fn refuse_other_place(&self, workspace: &mut Workspace, coming: &[bool]) -> Result<()> {
        let Lineage { then, now, .. } = &self.lineage;
        let settings = |provider: &Resource, state: &State| {
            provider
                .open(&state.keys)
                .ok()
                .and_then(|tree| tree.get("inputs").cloned())
                .unwrap_or_default()
        };
        let providers_of_coming: BTreeSet<usize> = (0..coming.len())
            .filter(|at| coming[*at])
            .filter_map(|at| then.target(at, Link::Provider))
            .collect();
        let restored: HashSet<usize> = (0..coming.len())
            .filter(|at| coming[*at])
            .filter_map(|at| self.lineage.same_urn(at))
            .collect();
        for (at, old) in then
            .resources
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_provider())
        {
            let Some(position) = self.lineage.same_urn(at) else {
                continue;
            };
            // Either what comes back gets the present settings, or what stays gets the old ones.
            let is_user = |user: usize| {
                !restored.contains(&user) && now.target(user, Link::Provider) == Some(position)
            };
            let matters = if coming[at] {
                (0..now.resources.len()).any(is_user)
            } else {
                providers_of_coming.contains(&at)
            };
            if !matters {
                continue;
            }
            let present = &now.resources[position];
            let facts = Facts::of_type(&old.type_token);
            match pointing(facts, &settings(old, self.states.old), &settings(present, self.states.now)) {
                Pointing::Elsewhere(setting) => return Err(elsewhere(old, &setting)),
                Pointing::Unclear(setting) | Pointing::Unstated(setting) if old.id != present.id => workspace.warn(format!(
                    "The provider {} was replaced since, and its `{setting}` does not show that it reaches the same place. If it does not, a refresh forgets what it cannot find.",
                    old.urn.label()
                )),
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives the resource at `at` the fields of `old`. Those that are equal keep their bytes.
    fn put_back(&self, workspace: &mut Workspace, at: usize, mut old: Json) -> Result<()> {
        let before = workspace.state().resources[at].clone();
        let present = before.open(&workspace.state().keys)?;
        self.states.keep_secrets(workspace, &present, &mut old);
        hide_new_copies(&self.leaks, Some(&present), &mut old)?;
        let mut tree = present.clone();
        let mut found = differences(&present, &old);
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
        workspace.replace(at, after.clone());
        workspace.record(RawChange::Values {
            before,
            after,
            differences: found,
        });
        Ok(())
    }

    /// Marks what is restored, by its position in the old copy.
    fn coming(&self, named: Vec<usize>) -> Result<Vec<bool>> {
        let Lineage { then, now, .. } = &self.lineage;
        let restored: HashSet<usize> = named
            .iter()
            .filter_map(|at| self.lineage.same_urn(*at))
            .collect();
        for at in &named {
            // Two entries that have swapped their objects can be restored together.
            if let Some(twin) = self
                .lineage
                .renamed(*at)
                .filter(|twin| !restored.contains(twin))
            {
                return Err(Error::refused(format!(
                    "the object of {} is in the stack as {}, and two resources would manage it",
                    then.resources[*at].urn.label(),
                    now.resources[twin].urn.label()
                ))
                .hint("It was renamed, retyped or imported, not lost. --path brings back one of its old values."));
            }
        }
        let is_lost = |at: &usize| self.lineage.is_lost(*at);
        let below = then.closure(named.iter().copied(), |link| {
            matches!(link, Link::Parent | Link::ViewOf)
        });
        let mut todo: Vec<usize> = (0..below.len())
            .filter(|at| below[*at] && is_lost(at))
            .chain(named)
            .collect();
        let mut coming = vec![false; below.len()];
        while let Some(at) = todo.pop() {
            if !std::mem::replace(&mut coming[at], true) {
                let links = [Link::Parent, Link::Provider, Link::ViewOf].into_iter();
                todo.extend(
                    links
                        .filter_map(|link| then.target(at, link))
                        .filter(is_lost),
                );
            }
        }
        Ok(coming)
    }

    /// Points each reference of the resource at `at` to what its target is now, or drops it.
    fn relink(&self, at: usize, tree: &mut Json, coming: &[bool], dropped: &mut Vec<String>) {
        let Lineage { then, now, .. } = &self.lineage;
        let resource = &then.resources[at];
        let fates = relink::fates_of(&resource.links, |reference| {
            let target = then.resolve(at, reference);
            if reference.link == Link::Alias || target.is_some_and(|target| coming[target]) {
                return None;
            }
            let present = target.and_then(|target| self.lineage.successor(target));
            match present.map(|at| &now.resources[at]) {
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

/// Gives `tree` what `old` has at `path`, wherever a resource keeps that. Returns whether either has a value there.
fn take_value(old: &Json, tree: &mut Json, path: &PropertyPath) -> Result<bool> {
    let outputs = tree.get("outputs").cloned();
    let mut is_anywhere = false;
    for place in path.places() {
        for side in [old, &*tree] {
            for (_, secret) in side.secrets_above(&place) {
                secret.content()?;
            }
        }
        is_anywhere |= old.at(&place).or(tree.at(&place)).is_some();
        match lift(old, &place, &PropertyPath::default()) {
            Some(value) if tree.secrets_above(&place).next().is_some() => {
                put(tree, &place, value.revealed()?.clone())?
            }
            // `put_back` sees to it that a secret stays one.
            Some(value) => match tree.at_mut(&place) {
                Some(slot) => *slot = value.lifted(),
                None => put(tree, &place, value)?,
            },
            None => tree.remove_all([&place]),
        }
    }
    if outputs.as_ref() != tree.get("outputs") {
        drop_records_of_shape(tree);
    }
    Ok(is_anywhere)
}

fn elsewhere(provider: &Resource, setting: &str) -> Error {
    let name = provider.urn.name();
    let rename = ShellCommand::stackmend("apply")
        .arg("OLD")
        .flag("-t", provider.urn.as_str())
        .flag("-e", Operation::Rename(format!("old-{name}")).inline())
        .flag("-o", "renamed.json");
    Error::refused(format!(
        "the provider {} had another `{setting}` then, so resources would be looked for in the wrong place",
        provider.urn.label()
    ))
    .hint(prose!("To bring the old provider back beside it, rename that in a copy of the old state, and restore from the copy: {}. The program must then declare both.", rename))
}

//! The `restore` that takes back what an update lost or changed. It is tried before it is offered.

use std::collections::{HashMap, HashSet};

use crate::check::cure::{Offer, Restoring};
use crate::error::Error;
use crate::error::Result;
use crate::facts::identity::{Sameness, owns_its_id};
use crate::facts::owners::OtherStacks;
use crate::json::path::PropertyPath;
use crate::plan::restore::RestoreScope;
use crate::plan::restore::lineage::Lineage;
use crate::plan::restore::plan_restore;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::select::{Names, Selection};
use crate::state::urn::Urn;
use crate::words::count;

/// Fewer resources than this are named, since their names say more than `--lost`.
const FEWEST_FOR_ALL: usize = 4;

pub struct WayBack<'a> {
    pub now: &'a State,
    /// How a command names `now`.
    pub arguments: &'a [String],
    pub is_live: bool,
    pub old: &'a State,
    /// What `--from` takes for `old`.
    pub from: &'a str,
    /// The resources of `old` that another stack has now, each with its name.
    pub moved: &'a HashMap<Urn, String>,
}

/// The resources that `now` lacks of `old`, and that one of `others` has. Those are read only if something is lacked.
pub fn moved<'o>(
    old: &State,
    now: &State,
    others: impl FnOnce() -> &'o OtherStacks,
) -> HashMap<Urn, String> {
    let lineage = Lineage::new(old, now);
    let all = old.resources.iter().enumerate();
    let lacked = all.filter(|(at, it)| owns_its_id(it) && lineage.is_lost(*at));
    let lacked: HashSet<Serial> = lacked.map(|(_, it)| it.serial).collect();
    if lacked.is_empty() {
        return HashMap::new();
    }
    let owners = others().owners_of(old, |it| lacked.contains(&it.serial));
    let certain = owners
        .into_iter()
        .filter(|it| it.sameness == Sameness::Same);
    certain
        .map(|it| (it.of.urn.clone(), it.stack.to_owned()))
        .collect()
}

impl WayBack<'_> {
    /// The resources of the old state that the present one has lost. One that was renamed, retyped or moved is not.
    pub fn lost(&self) -> Vec<&Urn> {
        let lineage = Lineage::new(self.old, self.now);
        let all = self.old.resources.iter().enumerate();
        let has_moved = |at: usize| self.moved.contains_key(&self.old.resources[at].urn);
        // The components and providers that went along have no object to be known by.
        let stayed = |at: usize| {
            self.moved.is_empty() || (owns_its_id(&self.old.resources[at]) && !has_moved(at))
        };
        all.filter(|(at, it)| !it.urn.is_default_provider() && lineage.is_lost(*at) && stayed(*at))
            .map(|(_, it)| &it.urn)
            .collect()
    }

    pub fn of_resources(&self, urns: &[Urn]) -> Result<Offer> {
        if urns.len() >= FEWEST_FOR_ALL && self.lost().len() == urns.len() && self.moved.is_empty()
        {
            return self.of_all_lost();
        }
        self.of_named(
            format!("Bring back {}", count(urns.len(), "resource")),
            urns,
            None,
        )
    }

    pub fn of_all_lost(&self) -> Result<Offer> {
        let summary = format!("Bring back {}", count(self.lost().len(), "resource"));
        self.tried(
            summary,
            Restoring {
                from: self.from.to_owned(),
                targets: Vec::new(),
                path: None,
            },
        )
    }

    /// For entries that stand for another object now.
    pub fn of_former_objects(&self, urns: &[Urn]) -> Result<Offer> {
        let summary = "If the earlier object is the one to keep, bring its entry back. The new one then stays in the cloud, untracked";
        self.of_named(summary.to_owned(), urns, None)
    }

    pub fn of_value(&self, urns: &[Urn], path: &PropertyPath) -> Result<Offer> {
        self.of_named(format!("Bring back the earlier `{path}`"), urns, Some(path))
    }

    fn of_named(
        &self,
        summary: String,
        urns: &[Urn],
        path: Option<&PropertyPath>,
    ) -> Result<Offer> {
        let names = Names::of(self.old);
        let targets = urns
            .iter()
            .map(|urn| names.unique(urn).unwrap_or(urn.as_str()).to_owned())
            .collect();
        self.tried(
            summary,
            Restoring {
                from: self.from.to_owned(),
                targets,
                path: path.cloned(),
            },
        )
    }

    fn tried(&self, summary: String, restoring: Restoring) -> Result<Offer> {
        let selection = Selection::of_targets(restoring.targets.clone());
        let planned = plan_restore(
            self.now,
            self.old,
            self.is_live,
            wanted(&restoring, &selection),
        )?;
        planned.verdict.allow(false)?;
        let mut changed = planned.changes.iter().filter_map(|it| it.urn.as_deref());
        if let Some(stack) = changed.find_map(|urn| self.moved.get(&Urn::new(urn))) {
            return Err(Error::refused(format!(
                "a part of it was moved to `{stack}`"
            )));
        }
        if planned.changes.is_empty() {
            return Err(Error::refused("the state has that already"));
        }
        let mut args = [
            &["restore".to_owned()],
            self.arguments,
            &["--from".to_owned(), restoring.from.clone()],
        ]
        .concat();
        args.extend(
            restoring
                .targets
                .iter()
                .flat_map(|target| ["-t".to_owned(), target.clone()]),
        );
        args.extend(restoring.targets.is_empty().then(|| "--lost".to_owned()));
        args.extend(
            restoring
                .path
                .iter()
                .flat_map(|path| ["--path".to_owned(), path.to_string()]),
        );
        Ok(Offer {
            summary,
            args,
            is_planned: true,
            restoring: Some(restoring),
            ..Offer::default()
        })
    }
}

/// `selection` is that of `restoring`'s targets.
pub fn wanted<'a>(restoring: &'a Restoring, selection: &'a Selection) -> RestoreScope<'a> {
    RestoreScope {
        selection,
        only_lost: restoring.targets.is_empty(),
        path: restoring.path.as_ref(),
    }
}

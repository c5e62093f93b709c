//! The `restore` that takes back what an update lost or changed. It is tried before it is offered.

use super::restore::plan_restore;
use crate::check::cure::Offer;
use crate::error::Error;
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::plan::restore::Wanted;
use crate::plan::restore::lineage::Lineage;
use crate::state::State;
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
}

impl WayBack<'_> {
    /// The resources of the old state that the present one has lost. One that was renamed or retyped is not.
    pub fn lost(&self) -> Vec<&Urn> {
        let lineage = Lineage::new(self.old, self.now);
        let all = self.old.resources.iter().enumerate();
        all.filter(|(at, it)| !it.urn.is_default_provider() && lineage.is_lost(*at))
            .map(|(_, it)| &it.urn)
            .collect()
    }

    pub fn of_resources(&self, urns: &[Urn]) -> Result<Offer> {
        let summary = format!("Bring back {}", count(urns.len(), "resource"));
        if urns.len() >= FEWEST_FOR_ALL && self.lost().len() == urns.len() {
            let wanted = Wanted {
                selection: &Selection::default(),
                only_lost: true,
                path: None,
            };
            return self.tried(summary, wanted, vec!["--lost".to_owned()]);
        }
        self.of_named(summary, urns, None)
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
        let targets: Vec<String> = urns
            .iter()
            .map(|urn| names.unique(urn).unwrap_or(urn.as_str()).to_owned())
            .collect();
        let mut flags: Vec<String> = targets
            .iter()
            .flat_map(|target| ["-t".to_owned(), target.clone()])
            .collect();
        flags.extend(
            path.into_iter()
                .flat_map(|path| ["--path".to_owned(), path.to_string()]),
        );
        self.tried(
            summary,
            Wanted {
                selection: &Selection::of_targets(targets),
                only_lost: false,
                path,
            },
            flags,
        )
    }

    fn tried(&self, summary: String, wanted: Wanted<'_>, flags: Vec<String>) -> Result<Offer> {
        let planned = plan_restore(self.now, self.old, self.is_live, wanted)?;
        planned.verdict.allow(false)?;
        if planned.changes.is_empty() {
            return Err(Error::refused("the state has that already"));
        }
        let from = ["--from".to_owned(), self.from.to_owned()];
        let args = [&["restore".to_owned()], self.arguments, &from, &flags].concat();
        Ok(Offer {
            summary,
            args,
            needs: Vec::new(),
            is_planned: true,
            shows_summary: false,
        })
    }
}

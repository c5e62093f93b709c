//! The resources that the user's selection means, with its filters tried on each.

use super::chosen::{Chosen, Serials};
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::json::SecretError;
use crate::recipe::params::{Bindings, data};
use crate::recipe::query::Query;
use crate::recipe::yaml::Node;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::select::Selection;

/// A selection's resources in one state.
pub struct Selected {
    /// `None` if there is no condition.
    serials: Option<Serials>,
    /// How many secrets a filter could not look into.
    pub closed_secrets: usize,
}

impl Selected {
    pub fn of(state: &State, selection: &Selection) -> Result<Self> {
        let mut workspace = Workspace::new(state.clone());
        let serials = choose(&mut workspace, selection)?.map(|chosen| chosen.serials);
        Ok(Self {
            serials,
            closed_secrets: workspace.finish().closed_secrets,
        })
    }

    pub fn has(&self, resource: &Resource) -> bool {
        self.serials
            .as_ref()
            .is_none_or(|serials| serials.contains(&resource.serial))
    }
}

/// `None` if there is no condition. The workspace counts the secrets that stay closed to a filter.
pub(crate) fn choose(workspace: &mut Workspace, selection: &Selection) -> Result<Option<Chosen>> {
    let Some(mut serials) = selection.resolve(workspace.state())? else {
        return Ok(None);
    };
    for filter in &selection.filters {
        serials = meeting(workspace, &serials, filter)?;
    }
    Ok(Some(Chosen {
        by_id: !selection.ids.is_empty(),
        ..Chosen::named(serials)
    }))
}

fn meeting(workspace: &mut Workspace, candidates: &Serials, filter: &str) -> Result<Serials> {
    let condition = Query::condition(
        &Node::parse("--where", &data(filter))?,
        &Bindings::new(&[], None),
    )?;
    let mut found = Serials::new();
    let mut closed = None;
    for resource in workspace.state().all_resources() {
        if !candidates.contains(&resource.serial) {
            continue;
        }
        let mut tree = resource.open(&workspace.state().keys)?;
        let holds = workspace
            .budget
            .meter(resource.text.len(), || Ok(condition.holds(&mut tree)));
        if holds.map_err(|error| error.at(resource.urn.label()))? {
            found.insert(resource.serial);
        }
        let causes = tree.stayed_closed();
        workspace.count_closed(&resource, &causes);
        closed = closed.or(causes.first().copied());
    }
    if workspace.met_wrong_passphrase() {
        return Err(SecretError::WrongPassphrase.into());
    }
    match closed {
        _ if !found.is_empty() => Ok(found),
        Some(cause) => {
            Err(Error::from(cause).at("no resource meets --where, which must look inside a secret"))
        }
        None => Err(Error::refused("no resource meets --where")
            .hint("`@` is the resource, and `stackmend show STATE NAME` lists its paths.")
            .unmatched()),
    }
}

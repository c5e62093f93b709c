//! Looking at resources: the whole tree, or one resource.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::check::finding::Finding;
use crate::diagnose::handover::report::ResourceEvidence;
use crate::error::Result;
use crate::json::Json;
use crate::plan::engine::change::raw;
use crate::plan::engine::selection::Selected;
use crate::secrets::keyring::Opener;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::select::{self, Selection};
use crate::state::urn::Urn;
use crate::words::non_empty;
use crate::workflow::commands::inventory::Inventory;
use crate::workflow::context::Context;
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::load::plan_revealing;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::{Body, Overview};
use crate::workflow::warning::Warning;

#[derive(Serialize)]
pub struct ListReport {
    #[serde(skip)]
    pub overview: Overview,
    /// Each after its parent.
    pub resources: Vec<ResourceRow>,
    pub summary: Inventory,
    #[serde(skip)]
    pub closed_secrets: usize,
    #[serde(skip)]
    pub opener: Opener,
}

#[derive(Serialize, JsonSchema)]
pub struct ResourceRow {
    pub urn: Urn,
    pub name: String,
    #[serde(rename = "type")]
    pub type_token: String,
    pub id: Option<String>,
    pub parent: Option<Urn>,
    pub flags: Vec<String>,
    /// How many of its ancestors are listed.
    #[serde(skip)]
    pub depth: usize,
    /// What it refers to among the listed resources, by their positions in the list.
    #[serde(skip)]
    pub needs: Vec<(usize, Link)>,
}

#[derive(Serialize, JsonSchema)]
pub struct ShowReport {
    /// Every copy of the URN.
    pub resources: Vec<ShownResource>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct ShownResource {
    #[serde(flatten)]
    pub row: ResourceRow,
    pub provider: Option<Urn>,
    #[serde(skip)]
    pub provider_exists: bool,
    pub provider_version: Option<String>,
    pub dependents: Vec<Dependent>,
    /// All that depends on it, directly or not, and so would be forgotten with it.
    pub goes_with: Vec<Urn>,
    /// The resource, masked.
    #[serde(serialize_with = "as_json")]
    #[schemars(with = "serde_json::Value")]
    pub state: Json,
    /// Its values beside those of the program and the cloud.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<ResourceEvidence>,
}

#[derive(Serialize, JsonSchema)]
pub struct Dependent {
    pub urn: Urn,
    pub links: Vec<&'static str>,
}

impl Body for ListReport {
    fn warnings(&self) -> Vec<Warning> {
        Vec::from_iter(
            (self.closed_secrets > 0)
                .then_some(Warning::ClosedSecrets(self.closed_secrets, self.opener)),
        )
    }
}

impl Body for ShowReport {
    fn findings(&self) -> Vec<&Finding> {
        self.findings.iter().collect()
    }
}

fn as_json<S: Serializer>(tree: &Json, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    raw(Some(tree.compact())).serialize(serializer)
}

pub fn list(
    context: Context<'_>,
    source: &StateSource,
    selection: &Selection,
) -> Result<ListReport> {
    let loaded = Loaded::load(context, source)?;
    let selected = plan_revealing(
        context,
        [&loaded],
        |[state]| Selected::of(state, selection),
        |selected| selected.closed_secrets > 0,
    )?;
    let state = &loaded.state;
    let all = state.all_resources();
    let secrets = secret_texts(&[state]);
    let graph = Graph::new(&all);
    let rows = graph.tree(|at| selected.has(&all[at]));
    let mut places = vec![None; all.len()];
    for (place, (at, _)) in rows.iter().enumerate() {
        places[*at] = Some(place);
    }
    let listed = |&(at, depth): &(usize, usize)| {
        let needs = all[at]
            .links
            .iter()
            .filter(|reference| reference.link.holds_up())
            .filter_map(|reference| Some((places[graph.resolve(at, reference)?]?, reference.link)));
        ResourceRow {
            depth,
            needs: needs.collect(),
            ..row(state, &all[at], at, &secrets)
        }
    };
    Ok(ListReport {
        overview: Overview::of(state),
        resources: rows.iter().map(listed).collect(),
        summary: Inventory::of(
            state,
            &graph,
            &rows.iter().map(|(at, _)| *at).collect::<Vec<_>>(),
        ),
        closed_secrets: selected.closed_secrets,
        opener: state.keys.opener(),
    })
}

/// With an `examiner`, each copy has its evidence too.
pub fn show(
    context: Context<'_>,
    source: &StateSource,
    target: &str,
    show_secrets: bool,
    examiner: Option<&Examiner<'_>>,
) -> Result<ShowReport> {
    let loaded = Loaded::load(context, source)?;
    let revealed = if show_secrets {
        loaded.revealed(context)?
    } else {
        None
    };
    let state = revealed.unwrap_or_else(|| loaded.state.clone());
    let all = state.all_resources();
    let urn = &all[select::one(&all, target)?].urn;
    let handover = examiner.map(|it| it.handover_of(context, &loaded, urn));
    let handover = handover.transpose()?.unwrap_or_default();
    let mut evidence = handover.resources;
    let graph = Graph::new(&all);
    let referrers = graph.referrers(|link| link != Link::Alias);
    let secrets = if show_secrets {
        Arc::default()
    } else {
        secret_texts(&[&state])
    };
    let mut resources = Vec::new();
    for (at, resource) in all.iter().enumerate().filter(|(_, copy)| copy.urn == *urn) {
        let provider = graph
            .target(at, Link::Provider)
            .map(|provider| &all[provider]);
        let version = provider.and_then(|provider| provider.own_version(&state.keys));
        resources.push(ShownResource {
            row: row(&state, resource, at, &secrets),
            provider: resource.link(Link::Provider).map(|named| named.urn.clone()),
            provider_exists: provider.is_some(),
            provider_version: version.map(|version| version.to_string()),
            dependents: dependents(&all, &referrers[at]),
            goes_with: goes_with(&graph, at),
            state: resource.masked(&state.keys, &secrets, show_secrets)?,
            evidence: (evidence
                .iter()
                .position(|it| it.serial == Some(resource.serial)))
            .map(|at| evidence.remove(at)),
        });
    }
    Ok(ShowReport {
        resources,
        findings: handover.findings,
    })
}

/// `at` is the resource's position in [`State::all_resources`].
fn row(state: &State, resource: &Resource, at: usize, secrets: &SecretTexts) -> ResourceRow {
    let mut flags = Vec::new();
    if let Some(at) = at.checked_sub(state.resources.len()) {
        flags.push(format!("pending: {}", state.pending[at].operation));
    }
    for (is_set, flag) in [
        (resource.protect, "protected"),
        (resource.delete, "to be deleted"),
        (resource.pending_replacement, "pending replacement"),
        (resource.external, "external"),
        (resource.retain, "retained on delete"),
    ] {
        if is_set {
            flags.push(flag.to_owned());
        }
    }
    ResourceRow {
        urn: resource.urn.clone(),
        name: resource.urn.name().to_owned(),
        type_token: resource.type_token.clone(),
        id: non_empty(secrets.shown(&resource.id)).map(str::to_owned),
        parent: resource.link(Link::Parent).map(|parent| parent.urn.clone()),
        flags,
        depth: 0,
        needs: Vec::new(),
    }
}

fn dependents(all: &[Resource], referrers: &[(usize, Link)]) -> Vec<Dependent> {
    let mut dependents: Vec<Dependent> = Vec::new();
    let mut previous = None;
    for (at, link) in referrers {
        if previous.replace(at) != Some(at) {
            dependents.push(Dependent {
                urn: all[*at].urn.clone(),
                links: Vec::new(),
            });
        }
        if let Some(dependent) = dependents.last_mut()
            && !dependent.links.contains(&link.noun())
        {
            dependent.links.push(link.noun());
        }
    }
    dependents
}

fn goes_with(graph: &Graph<'_>, at: usize) -> Vec<Urn> {
    let reached = graph.closure([at], Link::holds_up);
    let others = (0..reached.len()).filter(|other| reached[*other] && *other != at);
    others
        .map(|other| graph.resources[other].urn.clone())
        .collect()
}

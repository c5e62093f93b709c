//! A derived recipe's test: the resources that it touches, cut down to what it reads, without a hidden value.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::values::as_input;
use crate::error::Result;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::json::{Json, Scope, differences, literal};
use crate::plan::cases;
use crate::plan::steps::place;
use crate::recipe::Recipe;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::{Fate, Link, Reference};
use crate::state::resource::{Resource, Serial};
use crate::state::urn::{ProviderRef, ROOT_TYPE, Urn, UrnParts};

/// What a test needs of a state's resources: for each, the places that the recipe reads or changes.
pub type Involved = BTreeMap<Serial, Vec<PropertyPath>>;

/// The entries of a case's `before`: the involved resources, and those that they need.
pub fn before(
    state: &State,
    involved: &Involved,
    secrets: &Arc<SecretTexts>,
) -> Result<Vec<String>> {
    let graph = Graph::new(&state.resources);
    let mut todo: Vec<usize> = (0..state.resources.len())
        .filter(|at| involved.contains_key(&state.resources[*at].serial))
        .collect();
    let mut needed = BTreeSet::new();
    while let Some(at) = todo.pop() {
        let resource = &state.resources[at];
        if resource.is_root() || !needed.insert(at) {
            continue;
        }
        let places = involved
            .get(&resource.serial)
            .map_or(&[][..], Vec::as_slice);
        let is_kept = |reference: &&Reference| {
            matches!(reference.link, Link::Parent | Link::Provider)
                || places
                    .iter()
                    .any(|place| place.field() == reference.path.field())
        };
        todo.extend(
            resource
                .links
                .iter()
                .filter(is_kept)
                .filter_map(|reference| graph.resolve(at, reference)),
        );
    }
    let cut_down = |at: usize| {
        let resource = &state.resources[at];
        Ok(cut_down(
            resource,
            state,
            involved.get(&resource.serial).map_or(&[], Vec::as_slice),
            secrets,
        )?
        .compact())
    };
    needed.into_iter().map(cut_down).collect()
}

fn cut_down(
    resource: &Resource,
    state: &State,
    places: &[PropertyPath],
    secrets: &Arc<SecretTexts>,
) -> Result<Json> {
    let tree = resource.open(&state.keys)?;
    let mut mask = Mask::new(resource.is_provider(), false).beside(secrets);
    mask.learn(&tree);
    let mut small = Json::object([
        ("urn", in_case(&resource.urn).as_str().into()),
        ("type", resource.type_token.as_str().into()),
        ("custom", resource.custom.into()),
    ]);
    if resource.is_provider() {
        small.insert("id", "p");
    }
    for field in ["parent", "provider"] {
        if let Some(value) = tree.get(field) {
            small.insert(field, value.clone());
        }
    }
    for path in places {
        // A whole property, or a whole field that holds none.
        let length = path
            .property()
            .map_or(1, |property| path.len() - property.len().saturating_sub(1));
        let whole = PropertyPath(path[..length].to_vec());
        if let Some(value) = tree.at(&whole) {
            let shown = mask
                .apply(&as_input(&whole), value)
                .compact()
                .replace(&literal(MASK), "\"old\"");
            place::put(
                &mut small,
                &whole,
                Json::parse(shown, Scope::default()).unwrap_or_default(),
            )?;
        }
    }
    let fate = |reference: &Reference| match reference.link {
        Link::Provider => Fate::Repoint(ProviderRef {
            urn: in_case(&reference.urn),
            id: "p".to_owned(),
        }),
        _ => Fate::Follow(in_case(&reference.urn)),
    };
    let fates: Vec<(Reference, Fate)> = resource
        .links
        .iter()
        .map(|reference| (reference.clone(), fate(reference)))
        .collect();
    crate::state::graph::references::rewrite(&mut small, &fates);
    Ok(small)
}

/// A case's stack is `dev`, of the project `test`.
fn in_case(urn: &Urn) -> Urn {
    match urn.parts() {
        Some(parts) if parts.chain == ROOT_TYPE => Urn::root("dev", "test"),
        Some(parts) => UrnParts {
            stack: "dev",
            project: "test",
            ..parts
        }
        .join(),
        None => urn.clone(),
    }
}

/// The `after` of the one case that `recipe` has, as a run gives it.
pub fn after(recipe: &Recipe) -> Result<Vec<String>> {
    let mut entries = Vec::new();
    for case in recipe.node.items_at("tests") {
        for (old, new) in cases::outcome(recipe, case)? {
            let Some(new) = new else {
                entries.push("deleted".to_owned());
                continue;
            };
            let changed = differences(&old, &new);
            let fields = changed
                .iter()
                .filter_map(|difference| difference.path.field());
            entries.push(
                Json::object(
                    fields.map(|field| (field, new.get(field).cloned().unwrap_or_default())),
                )
                .compact(),
            );
        }
    }
    Ok(entries)
}

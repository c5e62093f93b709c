//! Moving resources from one state to another.

use std::collections::{BTreeSet, HashMap};

use super::change::Change;
use super::engine::Engine;
use super::identity::check_name;
use super::providers::same_settings;
use super::relink::{self, Identity};
use super::{Plan, forget};
use crate::error::{Error, ErrorKind, Result};
use crate::recipe::Recipe;
use crate::state::State;
use crate::state::fields::FEATURES;
use crate::state::graph::Graph;
use crate::state::json::{Form, Json, Scope};
use crate::state::keyring::{Closed, SecretsProvider};
use crate::state::path::PropertyPath;
use crate::state::references::{self, Fate, Link, Reference};
use crate::state::resource::Resource;
use crate::state::select::Selection;
use crate::state::special::BYTE_STRING;
use crate::state::urn::{ProviderRef, ROOT_TYPE, Urn, UrnParts};
use crate::words::at_most;

pub const DESTINATION_PASSPHRASE: &str = "STACKMEND_DEST_PASSPHRASE";

pub struct Request<'a> {
    pub selection: &'a Selection,
    /// The destination's stack and project, for one whose state has no URN to tell them.
    pub stack: Option<&'a str>,
    pub project: Option<&'a str>,
    /// The destination goes straight to Pulumi, so a plaintext secret in it reaches no disk.
    pub piped: bool,
}

/// The plans for the destination and for the source, in the order in which they must be written.
pub fn plan_move(source: &State, destination: &State, request: &Request<'_>) -> Result<[Plan; 2]> {
    let graph = Graph::new(&source.resources);
    let picked = request.selection.resolve(source)?.unwrap_or_default();
    let seeds =
        (0..source.resources.len()).filter(|at| picked.contains(&source.resources[*at].serial));
    let mut moving = graph.closure(seeds, |link| matches!(link, Link::Parent | Link::ViewOf));
    moving
        .iter_mut()
        .zip(&source.resources)
        .for_each(|(moving, resource)| *moving &= !resource.is_root());
    if !moving.contains(&true) {
        return Err(Error::refused("nothing is selected that can move")
            .hint("Name resources with -t or --type; the root stays."));
    }
    let (mut copied, mut leaving) = (moving.clone(), moving.clone());
    for (at, provider) in
        (0..moving.len()).filter_map(|at| Some((at, graph.target(at, Link::Provider)?)))
    {
        if moving[at] {
            copied[provider] = true
        } else {
            leaving[provider] = false
        }
    }

    let mut into = begin(destination)?;
    let root = ensure_root(&mut into, source, request)?;
    let (identities, reused) = identities(&into.state, source, &graph, &moving, &copied, &root)?;
    let mut crossing = Vec::new();
    for (at, depth) in graph.tree(|at| copied[at] && !reused.contains_key(&at)) {
        let resource = &source.resources[at];
        let mut tree = resource.open(&source.keys)?;
        let fate = |reference: &Reference| match graph.resolve(at, reference) {
            _ if reference.link == Link::Alias => Some(Fate::Drop),
            Some(to) if reused.contains_key(&to) => Some(match (&reused[&to], &reference.id) {
                (provider, Some(_)) => Fate::Repoint(provider.clone()),
                (provider, None) => Fate::Follow(provider.urn.clone()),
            }),
            Some(to) if copied[to] => identities[to]
                .as_ref()
                .map(|identity| Fate::Follow(identity.urn.clone())),
            _ if matches!(reference.link, Link::Parent | Link::Provider) => None,
            _ => {
                crossing.push(format!(
                    "{} -> {} ({})",
                    resource.urn.name(),
                    reference.urn.name(),
                    reference.link.noun()
                ));
                (reference.link != Link::Value).then_some(Fate::Drop)
            }
        };
        let all: Vec<Reference> = resource
            .links
            .iter()
            .cloned()
            .chain(resource.value_references(&tree))
            .collect();
        let fates: Vec<(Reference, Fate)> = all
            .iter()
            .map(fate)
            .zip(&all)
            .filter_map(|(fate, reference)| Some((reference.clone(), fate?)))
            .collect();
        references::rewrite(&mut tree, &fates);
        identities[at]
            .iter()
            .for_each(|identity| identity.write_to(&mut tree));
        reseal(&mut into, &mut tree, request.piped)
            .map_err(|error| error.at(resource.urn.label()))?;
        carry_features(&mut into, source, &tree).map_err(|error| error.at(resource.urn.label()))?;
        let added = into.state.push(tree)?;
        into.list(Change::whole("create", &added, depth));
    }
    relink::restore_order(&mut into);
    reused
        .values()
        .map(|provider| provider.urn.label())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .for_each(|label| {
            into.note(format!(
                "The destination's own {label} is equal, and is used."
            ))
        });
    if !crossing.is_empty() {
        into.warn(format!(
            "These would cross between the stacks. Dependencies are dropped; a resource reference still names the source: {}.",
            at_most(20, crossing).join(", ")
        ));
    }
    into.note("Move the code of these resources to the destination's program before the next `up` of either stack.");

    let mut from = begin(source)?;
    forget::remove(&mut from, &graph, &leaving);
    relink::prune(&mut from, |_, reference| {
        graph.find(&reference.urn).is_some()
    })?;
    Ok([into.finish(destination, false), from.finish(source, false)])
}

fn begin(state: &State) -> Result<Engine> {
    let mut engine = Engine::new(state.clone());
    engine.begin(&Recipe::parse(
        "move",
        "{version: 1, name: move, summary: Move resources between stacks, safety: advice, rules: [{}]}",
    )?);
    Ok(engine)
}

/// The destination's root, which is made if the stack was never deployed.
fn ensure_root(into: &mut Engine, source: &State, request: &Request<'_>) -> Result<Urn> {
    let (source_stack, source_project) = source.stack_and_project().unwrap_or_default();
    let (stack, project) = match (into.state.stack_and_project(), request.stack) {
        (Some((stack, project)), _)
            if request.stack.is_some_and(|given| given != stack)
                || request.project.is_some_and(|given| given != project) =>
        {
            return Err(Error::refused(format!(
                "the destination is `{project}/{stack}`, and --dest-stack names another"
            ))
            .hint("Leave --dest-stack out."));
        }
        (Some(names), _) => names,
        (None, Some(stack)) => (stack, request.project.unwrap_or(source_project)),
        (None, None) => {
            return Err(Error::refused(
                "the destination was never deployed, so its export does not say which stack it is",
            )
            .hint(
                "Pass `--dest-stack STACK`, or `--dest-stack PROJECT/STACK` for another project.",
            ));
        }
    };
    check_name("stack", stack).and(check_name("project", project))?;
    if (stack, project) == (source_stack, source_project) {
        return Err(Error::refused(format!(
            "the source and the destination are both `{project}/{stack}`"
        ))
        .hint("Give the export of another stack as the destination."));
    }
    let urn = Urn::root(stack, project);
    if let Some(root) = into
        .state
        .resources
        .iter()
        .find(|resource| resource.is_root())
    {
        return Ok(root.urn.clone());
    }
    if into.state.shell.get("manifest").is_none() {
        let mut document = into.state.shell.editable();
        let mut deployment = document
            .get("deployment")
            .filter(|deployment| !deployment.is_null())
            .cloned()
            .unwrap_or_else(|| Json::object([]));
        deployment.insert(
            "manifest",
            source
                .shell
                .get("manifest")
                .cloned()
                .unwrap_or_else(|| Json::object([])),
        );
        document.insert("deployment", deployment);
        into.state.set_shell(&document)?;
    }
    let root = into.state.push(Json::object([
        ("urn", urn.as_str().into()),
        ("custom", false.into()),
        ("type", ROOT_TYPE.into()),
    ]))?;
    into.list(Change::whole("create", &root, 0));
    Ok(urn)
}

type Reused = HashMap<usize, ProviderRef>;

/// The identity of each copied resource in the destination, and the providers that it already has.
fn identities(
    destination: &State,
    source: &State,
    graph: &Graph<'_>,
    moving: &[bool],
    copied: &[bool],
    root: &Urn,
) -> Result<(Vec<Option<Identity>>, Reused)> {
    let there = Graph::new(&destination.resources);
    let home = root.parts().ok_or_else(|| {
        Error::refused("the destination's root has a malformed URN")
            .hint("Run `stackmend check` on it.")
    })?;
    let (mut identities, mut reused) = (vec![None::<Identity>; copied.len()], Reused::new());
    for (at, _) in graph.tree(|at| copied[at]) {
        let resource = &source.resources[at];
        let parts = resource.urn.parts().ok_or_else(|| {
            Error::refused(format!("`{}` is not a URN", resource.urn))
                .hint("Run `stackmend check` on the source.")
        })?;
        let parent = graph
            .target(at, Link::Parent)
            .filter(|parent| moving[*parent])
            .and_then(|parent| identities[parent].as_ref());
        let parent = parent.map_or(root, |parent| &parent.urn).clone();
        let ancestry = parent.parts().map_or("", |parent| parent.legacy());
        let urn = UrnParts {
            stack: home.stack,
            project: home.project,
            ..parts
        }
        .under(ancestry, parts.token());
        if let Some(rival) = there.find(&urn).map(|rival| &destination.resources[rival]) {
            if !resource.is_provider()
                || rival.delete
                || !same_settings(
                    &resource.open(&source.keys)?,
                    &rival.open(&destination.keys)?,
                )
            {
                return Err(collision(resource, rival));
            }
            reused.insert(
                at,
                ProviderRef {
                    urn: urn.clone(),
                    id: rival.id.clone(),
                },
            );
        }
        identities[at] = Some(Identity {
            urn,
            token: None,
            parent: resource.link(Link::Parent).map(|_| parent),
        });
    }
    Ok((identities, reused))
}

fn collision(resource: &Resource, rival: &Resource) -> Error {
    let error = Error::refused(format!("the destination already has {}", rival.urn.label()));
    if resource.is_provider() {
        // Opening their secrets may yet show the two to be equal.
        let kind = if resource.special || rival.special {
            ErrorKind::Secret
        } else {
            ErrorKind::Refused
        };
        error.with_kind(kind).hint(format!("Its settings differ, or are encrypted. Set both passphrases (the second in {DESTINATION_PASSPHRASE}), or rename one provider first."))
    } else if resource.id == rival.id {
        error.hint("If an earlier move stopped halfway, finish it: `stackmend apply SOURCE -t NAME -e 'delete: {detach: true}'`.")
    } else {
        error.hint("Rename one of them first, with the `rename` step.")
    }
}

/// Opens each secret of `tree` and wraps it anew, to be sealed with the destination's key.
fn reseal(into: &mut Engine, tree: &mut Json, piped: bool) -> Result<()> {
    let mut paths = Vec::new();
    tree.walk(&mut PropertyPath::default(), &mut |path, node| {
        paths.extend(node.as_secret().map(|secret| (path.clone(), secret.form)));
        node.as_secret().is_none()
    });
    for (path, form) in paths {
        let Some(node) = tree.at_mut(&path) else {
            continue;
        };
        let content = node
            .revealed()
            .map_err(|closed| Error::from(closed).at(&path))?
            .clone();
        let cannot_encrypt = |why: &str| {
            Error::new(ErrorKind::Secret, format!("{path} cannot be encrypted for the destination: {why}"))
                .hint(format!("Set {DESTINATION_PASSPHRASE} to the destination's passphrase, or move between `pulumi stack export --show-secrets` files."))
        };
        if into.state.keys.provider == SecretsProvider::None {
            let no_provider = || {
                Error::new(ErrorKind::Secret, format!("{path} is a secret, and the destination has no secrets provider yet")).hint(format!(
                    "If it is a passphrase stack, set {DESTINATION_PASSPHRASE}. Otherwise run `pulumi up` on it once with an empty program, which records its provider."
                ))
            };
            let salt = into
                .state
                .keys
                .passphrase
                .as_ref()
                .ok_or_else(no_provider)?
                .new_salt()?;
            let provider = Json::object([
                ("type", "passphrase".into()),
                ("state", Json::object([("salt", salt.into())])),
            ]);
            into.edit_deployment(|deployment| {
                deployment.insert("secrets_providers", provider);
                Ok(())
            })?;
        }
        match into.state.keys.unlock() {
            Err(Closed::WrongPassphrase) => {
                return Err(cannot_encrypt("the passphrase is not that stack's"));
            }
            Err(_) if form == Form::Ciphertext && !piped => {
                return Err(cannot_encrypt(
                    "no passphrase is at hand for its secrets provider",
                ));
            }
            _ => *node = Json::secret(content, Form::Best),
        }
    }
    Ok(())
}

/// Gives the destination the schema features, and the extension, that `tree` relies on.
fn carry_features(into: &mut Engine, source: &State, tree: &Json) -> Result<()> {
    if !tree.text("snippetID").is_empty() || into.state.version < 3 || source.version < 3 {
        return Err(Error::refused(
            "a resource that comes from a snippet, or a state older than version 3, cannot be moved",
        )
        .hint("Leave the resource out; for an old state, import it and export it again."));
    }
    let uses = |field: Option<&str>| match field {
        Some(field) => tree
            .get(field)
            .is_some_and(|value| !value.is_empty() && value.as_bool() != Some(false)),
        None => source.version > 3 && tree.any(|part| part.signature() == Some(BYTE_STRING)),
    };
    let listed = |state: &State| -> BTreeSet<String> {
        state
            .shell
            .document
            .list("features")
            .iter()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect()
    };
    // Which resources an unknown feature concerns cannot be told, so it goes along with any.
    let mut wanted = listed(source);
    wanted.retain(|feature| {
        FEATURES
            .iter()
            .all(|(known, field)| known != feature || uses(*field))
    });
    if !wanted.is_subset(&listed(&into.state)) {
        wanted.extend(listed(&into.state));
        let mut document = into.state.shell.editable();
        document.insert("version", 4_i64);
        document.insert(
            "features",
            wanted
                .iter()
                .map(|feature| feature.as_str().into())
                .collect::<Vec<Json>>(),
        );
        into.state.set_shell(&document)?;
        into.note("The destination now has schema version 4, which these resources need.");
    }
    let name = tree.text("extensionRef");
    match source
        .shell
        .get("extensions")
        .and_then(|extensions| extensions.get(name))
        .and_then(Json::source)
    {
        Some(extension) => into.edit_deployment(|deployment| {
            super::place::put(
                deployment,
                &PropertyPath::of(&["extensions", name]),
                Json::lazy(extension.clone(), Scope::default()),
            )
        }),
        None => Ok(()),
    }
}

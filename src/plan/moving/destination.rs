//! Making a move's destination ready for what comes: its root, its secrets provider and its features.

use std::collections::BTreeSet;

use crate::error::{Error, ErrorKind, Result};
use crate::json::path::PropertyPath;
use crate::json::special::BYTE_STRING;
use crate::json::{Form, Json, Scope, SecretError};
use crate::plan::engine::change::Change;
use crate::plan::engine::workspace::Workspace;
use crate::plan::steps::place;
use crate::plan::steps::rename_stack::check_name;
use crate::prose::prose;
use crate::secrets::keyring::SecretsProvider;
use crate::state::State;
use crate::state::schema::fields::FEATURES;
use crate::state::select::Selection;
use crate::state::urn::{ROOT_TYPE, Urn};

pub const DESTINATION_PASSPHRASE: &str = "STACKMEND_DEST_PASSPHRASE";

pub struct Request<'a> {
    pub selection: &'a Selection,
    /// The destination's stack and project, for one whose state has no URN to tell them.
    pub stack: Option<&'a str>,
    pub project: Option<&'a str>,
    /// The destination goes straight to Pulumi, so a plaintext secret in it reaches no disk.
    pub piped: bool,
    /// For a destination that has no secrets provider yet.
    pub new_provider: &'a NewProvider,
    /// Also move the ancestors of what is selected, without their other children.
    pub include_parents: bool,
}

/// Which secrets provider a destination that was never deployed will have.
pub enum NewProvider {
    /// The block that its configuration calls for.
    Configured(Json),
    /// A passphrase one, with a new salt.
    Passphrase,
    Unknown,
}

/// The destination's root, which is made if the stack was never deployed.
pub(super) fn ensure_root(
    into: &mut Workspace,
    source: &State,
    request: &Request<'_>,
) -> Result<Urn> {
    let urn = root_urn(into.state(), source, request)?;
    if let Some(root) = into
        .state()
        .resources
        .iter()
        .find(|resource| resource.is_root())
    {
        return Ok(root.urn.clone());
    }
    ensure_manifest(into, source)?;
    let root = into.state_mut().push(Json::object([
        ("urn", urn.as_str().into()),
        ("custom", false.into()),
        ("type", ROOT_TYPE.into()),
    ]))?;
    into.record_public(Change::created(&root, 0));
    Ok(urn)
}

/// A stack that was never deployed has no manifest, and gets that of `source`.
pub fn ensure_manifest(into: &mut Workspace, source: &State) -> Result<()> {
    if into.state().skeleton.get("manifest").is_some() {
        return Ok(());
    }
    let mut document = into.state().skeleton.editable();
    let mut deployment = document
        .get("deployment")
        .filter(|deployment| !deployment.is_null())
        .cloned()
        .unwrap_or_else(|| Json::object([]));
    deployment.insert(
        "manifest",
        source
            .skeleton
            .get("manifest")
            .cloned()
            .unwrap_or_else(|| Json::object([])),
    );
    document.insert("deployment", deployment);
    into.state_mut().set_skeleton(&document)
}

fn root_urn(destination: &State, source: &State, request: &Request<'_>) -> Result<Urn> {
    let (source_stack, source_project) = source.stack_and_project().unwrap_or_default();
    let (stack, project) = match (destination.stack_and_project(), request.stack) {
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
    Ok(Urn::root(stack, project))
}

/// Opens each secret of `tree` and wraps it anew, to be sealed with the destination's key.
pub(super) fn reseal(into: &mut Workspace, tree: &mut Json, request: &Request<'_>) -> Result<()> {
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
            Error::new(
                ErrorKind::Secret,
                format!("{path} cannot be encrypted for the destination: {why}"),
            )
            .hint(prose!(
                "Set {} to the destination's passphrase, or move between \
                 `pulumi stack export --show-secrets` files.",
                DESTINATION_PASSPHRASE
            ))
        };
        if into.state().keys.provider == SecretsProvider::None {
            add_secrets_provider(into, &path, request.new_provider)?;
        }
        match into.state().keys.unlock() {
            Err(SecretError::WrongPassphrase) => {
                return Err(cannot_encrypt("the passphrase is not that stack's"));
            }
            Err(_) if form == Form::Ciphertext && !request.piped => {
                return Err(cannot_encrypt(
                    "no passphrase is at hand for its secrets provider",
                ));
            }
            _ => *node = Json::secret(content, Form::Best),
        }
    }
    Ok(())
}

/// `path` is where the first secret stands.
fn add_secrets_provider(
    into: &mut Workspace,
    path: &PropertyPath,
    new: &NewProvider,
) -> Result<()> {
    let provider = match (new, &into.state().keys.passphrase) {
        (NewProvider::Configured(provider), _) => provider.clone(),
        (NewProvider::Passphrase, Some(passphrase)) => {
            let state = Json::object([("salt", passphrase.new_salt()?.into())]);
            Json::object([("type", "passphrase".into()), ("state", state)])
        }
        _ => {
            let message =
                format!("{path} is a secret, and the destination has no secrets provider yet");
            return Err(Error::new(ErrorKind::Secret, message).hint(prose!(
                "If it is a passphrase stack, set {}. Otherwise run `pulumi \
                 up` on it once with an empty program, which records its provider.",
                DESTINATION_PASSPHRASE
            )));
        }
    };
    into.edit_deployment(|deployment| {
        deployment.insert("secrets_providers", provider);
        Ok(())
    })
}

/// Gives the destination the schema features, and the extension, that `tree` relies on.
pub fn carry_features(into: &mut Workspace, source: &State, tree: &Json) -> Result<()> {
    if !tree.text("snippetID").is_empty() || into.state().version < 3 || source.version < 3 {
        return Err(Error::refused(
            "a resource that comes from a snippet, or a state older than version 3, cannot be \
             moved",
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
            .skeleton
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
    if !wanted.is_subset(&listed(into.state())) {
        wanted.extend(listed(into.state()));
        let mut document = into.state().skeleton.editable();
        document.insert("version", 4_i64);
        document.insert(
            "features",
            wanted
                .iter()
                .map(|feature| feature.as_str().into())
                .collect::<Vec<Json>>(),
        );
        into.state_mut().set_skeleton(&document)?;
        into.note("The destination now has schema version 4, which these resources need.");
    }
    carry_extension(into, source, tree.text("extensionRef"))
}

fn carry_extension(into: &mut Workspace, source: &State, name: &str) -> Result<()> {
    match source
        .skeleton
        .get("extensions")
        .and_then(|extensions| extensions.get(name))
        .and_then(Json::source)
    {
        Some(extension) => into.edit_deployment(|deployment| {
            place::put(
                deployment,
                &PropertyPath::of(&["extensions", name]),
                Json::lazy(extension.clone(), Scope::default()),
            )
        }),
        None => Ok(()),
    }
}

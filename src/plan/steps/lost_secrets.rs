//! The `forget-secrets` step, for a stack whose passphrase or key is lost.

use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::plan::engine::change::Change;
use crate::plan::engine::chosen::Chosen;
use crate::plan::engine::workspace::Workspace;
use crate::plan::engine::workspace::drop_records_of_shape;
use crate::secrets::keyring::Keyring;

pub fn forget(workspace: &mut Workspace, chosen: &Chosen) -> Result<()> {
    let state = workspace.state().clone();
    if state.has_plaintext_secrets()
        || (state.has_encrypted_secrets() && state.keys.unlock().is_ok())
    {
        return Err(
            Error::refused("the secrets of this state can be opened, so none is lost")
                .hint("To change the key, use `pulumi stack change-secrets-provider`."),
        );
    }
    // Without a passphrase nothing is opened, and so a wrong one is no obstacle.
    workspace.state_mut().keys = Keyring::new(state.keys.provider.clone(), None);
    for (at, resource) in state
        .resources
        .iter()
        .enumerate()
        .filter(|(_, resource)| resource.needs_inspection)
    {
        let mut tree = resource.open(&workspace.state().keys)?;
        let mut paths = Vec::new();
        tree.walk(&mut PropertyPath::default(), &mut |path, node| {
            paths.extend(node.as_secret().map(|_| path.clone()));
            node.as_secret().is_none()
        });
        if paths.is_empty() {
            continue;
        }
        // The secrets provider goes too, so no secret can stay.
        chosen.refuse_beyond("forget-secrets", [resource])?;
        // The bridge's own record has secrets that stand for nulls. It goes as a whole, and is rebuilt.
        let records = drop_records_of_shape(&mut tree);
        paths.retain(|path| !records.iter().any(|record| path.starts_with(&record.path)));
        for path in &paths {
            workspace.record_public(Change::field(resource, &path.to_string(), Some(MASK), None));
        }
        tree.remove_all(&paths);
        let after = resource.rewritten(&tree, &workspace.state().keys)?;
        workspace.replace(at, after);
        if Facts::of_type(&resource.type_token).makes_secrets() {
            workspace.warn(format!(
                "{} made its own secret, which cannot be read back. It must be replaced.",
                resource.urn.label()
            ));
        }
    }
    workspace.edit_deployment(|deployment| {
        deployment.remove_all([&PropertyPath::of(&["secrets_providers"])]);
        Ok(())
    })
}

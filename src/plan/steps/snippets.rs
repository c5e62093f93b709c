//! Resources that the engine makes from a snippet in the state, and so makes again whatever becomes of them.

use crate::error::{Error, Result};
use crate::state::State;
use crate::state::resource::Resource;

/// Refuses to rename or forget any of `resources` while its snippet is there.
pub fn refuse_replayed<'r>(
    state: &State,
    resources: impl Iterator<Item = &'r Resource>,
) -> Result<()> {
    for resource in resources.filter(|resource| resource.from_snippet) {
        let tree = resource.open(&state.keys)?;
        let uuid = tree.text("snippetID");
        if let Some(at) = state
            .skeleton
            .list("snippets")
            .iter()
            .position(|snippet| snippet.text("uuid") == uuid)
        {
            let message = format!(
                "{} comes from a snippet, from which the next `up` would create it again",
                resource.urn.label()
            );
            return Err(Error::refused(message).hint(format!(
                "Change it with `pulumi do`. To make it an ordinary resource, put `-e \
                 'deployment: [remove: \"$.snippets[{at}]\"]' -e 'remove: $.snippetID'` first."
            )));
        }
    }
    Ok(())
}

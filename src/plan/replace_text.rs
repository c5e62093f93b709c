//! The `replace-text` step: a literal text, wherever it stands below a path.

use crate::error::{Error, Result};
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::{RESOURCE_REFERENCE, SIGNATURE_KEY};
use crate::json::{Form, Json, Kind};
use crate::recipe::budget;
use crate::recipe::params::ParamValue;

pub fn run(root: &mut Json, path: &PropertyPath, from: &str, to: &ParamValue) -> Result<()> {
    let mut texts = Vec::new();
    let mut keys = Vec::new();
    let Some(start) = root.at(path) else {
        return Ok(());
    };
    start.walk(&mut path.clone(), &mut |path, node| {
        if is_bookkeeping(root, path) {
            return false;
        }
        match node.kind() {
            Kind::String(text) if text.contains(from) => texts.push((path.clone(), text.clone())),
            // A property's own name is the provider's.
            Kind::Object(object)
                if path.property().is_some_and(|property| !property.is_empty())
                    && node.signature().is_none() =>
            {
                keys.extend(
                    object
                        .entries()
                        .filter(|(key, _)| key.contains(from))
                        .map(|(key, _)| (path.clone(), key.to_owned())),
                );
            }
            _ => {}
        }
        true
    });

    for (path, old) in texts {
        budget::add_bytes(old.matches(from).count().saturating_mul(to.text.len()))?;
        let needs_secrecy = to.secret && root.secrets_above(&path.key("")).next().is_none();
        if needs_secrecy && path.property().is_none() {
            return Err(not_secret(&path));
        }
        let new = old.replace(from, &to.text);
        match root.at_mut(&path) {
            Some(node) if needs_secrecy => *node = Json::secret(new.into(), Form::Best).lifted(),
            Some(node) => node.replace_text(&new),
            None => {}
        }
    }
    // The innermost first, since a new key changes the paths below it.
    for (holder, old) in keys.into_iter().rev() {
        if to.secret && root.secrets_above(&holder.key("")).next().is_none() {
            return Err(not_secret(&root.public_part(&holder)));
        }
        let new = old.replace(from, &to.text);
        if new != old && root.at(&holder.key(&new)).is_some() {
            return Err(Error::refused(format!(
                "two keys of {} would become one",
                root.public_part(&holder)
            ))
            .hint("Remove one of them first."));
        }
        if let Some(object) = root.at_mut(&holder).and_then(Json::object_mut) {
            object.rename(&old, &new);
        }
    }
    Ok(())
}

fn not_secret(path: &PropertyPath) -> Error {
    Error::refused(format!(
        "the new text is a secret, and an id or a key at `{path}` cannot be"
    ))
    .hint("Give it with --set, or leave this resource out.")
}

/// What Pulumi or the bridge keeps for itself. Of a resource reference, only the id is the cloud's.
fn is_bookkeeping(root: &Json, path: &PropertyPath) -> bool {
    let Some((Segment::Key(key), holder)) = path.split_last() else {
        return false;
    };
    match root
        .at(holder)
        .and_then(|holder| holder.get(SIGNATURE_KEY)?.as_str())
    {
        Some(signature) => !(signature == RESOURCE_REFERENCE && key == "id"),
        None => matches!(
            key.as_str(),
            "__meta" | "__defaults" | "__internal" | "__pulumi_raw_state_delta"
        ),
    }
}

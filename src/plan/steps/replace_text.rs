//! The `replace-text` step: a literal text, wherever it stands below a path.

use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::json::path::{PropertyPath, Segment};
use crate::json::special::{RESOURCE_REFERENCE, SIGNATURE_KEY};
use crate::json::{Form, Json, Kind};
use crate::recipe::budget;
use crate::recipe::params::ParamValue;
use crate::words::is_inside_word;

/// Where the text stands below one path.
#[derive(Default)]
struct Occurrences {
    texts: Vec<(PropertyPath, String)>,
    /// Each with the path of its object.
    keys: Vec<(PropertyPath, String)>,
}

impl Occurrences {
    /// `remarks` gets each match that may not be meant, and each that is passed over.
    fn find(root: &Json, start: &PropertyPath, from: &str, remarks: &mut Vec<String>) -> Self {
        let mut found = Self::default();
        let Some(top) = root.at(start) else {
            return found;
        };
        let splits_word = |text: &str| {
            text.match_indices(from)
                .any(|(at, _)| is_inside_word(text, at, from.len()))
        };
        top.walk(&mut start.clone(), &mut |path, node| {
            let mut remark =
                |what: &str| remarks.push(format!("`{}` {what}.", root.public_part(path)));
            if is_bookkeeping(root, path) {
                if node.as_str().is_some_and(|text| text.contains(from))
                    && path.last().and_then(Segment::key) != Some(SIGNATURE_KEY)
                {
                    remark(
                        "has the text, and is left alone: Pulumi or the provider keeps that value",
                    );
                }
                return false;
            }
            match node.kind() {
                Kind::Number(number) if number.contains(from) => {
                    remark("has the text, and is left alone: it is a number")
                }
                Kind::String(text) if text.contains(from) => {
                    if root
                        .secrets_above(&path.key(""))
                        .any(|(depth, _)| !PropertyPath(path[..depth].to_vec()).is_inputs_copy())
                    {
                        remark("is a secret, and changes too");
                    } else if splits_word(text) {
                        remark("changes in the middle of a word or a number");
                    }
                    found.texts.push((path.clone(), text.clone()));
                }
                // A property's own name is the provider's.
                Kind::Object(object)
                    if path.property().is_some_and(|property| !property.is_empty())
                        && node.signature().is_none() =>
                {
                    for (key, _) in object.entries().filter(|(key, _)| key.contains(from)) {
                        if splits_word(key) {
                            remark("has a key that changes in the middle of a word");
                        }
                        found.keys.push((path.clone(), key.to_owned()));
                    }
                }
                _ => {}
            }
            true
        });
        found
    }
}

pub fn run(
    root: &mut Json,
    path: &PropertyPath,
    from: &str,
    to: &ParamValue,
    remarks: &mut Vec<String>,
) -> Result<()> {
    let Occurrences { texts, keys } = Occurrences::find(root, path, from, remarks);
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
        None => Facts::is_bookkeeping(key),
    }
}

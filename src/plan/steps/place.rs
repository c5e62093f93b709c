//! Putting a value at a path, so that what was secret stays secret.

use crate::error::{Error, Result};
use crate::json::path::{PropertyPath, Segment};
use crate::json::survey::MAX_DEPTH;
use crate::json::{Form, Json, Kind, SecretError};
use crate::words::with_article;

/// The value at `from`, ready to stand at `to`: one from inside a secret becomes a secret itself,
/// unless another will enclose it.
pub fn lift(root: &Json, from: &PropertyPath, to: &PropertyPath) -> Option<Json> {
    let value = root.at(from)?.clone();
    Some(match root.secrets_above(from).next() {
        Some((_, secret))
            if value.as_secret().is_none() && root.secrets_above(to).next().is_none() =>
        {
            Json::secret(value, secret.form)
        }
        _ => value,
    })
}

/// Sets `path`, creating the objects on the way that are missing or null.
pub fn put(root: &mut Json, path: &PropertyPath, value: Json) -> Result<()> {
    refuse_too_deep(path, &value)?;
    let reached = (0..=path.len())
        .rfind(|length| root.at(&path[..*length]).is_some())
        .unwrap_or_default();
    let (present, missing) = path.split_at(reached);
    let place = root.public_part(present);
    let Some(old) = root.at(present) else {
        return Ok(());
    };
    let closed = |cause: SecretError| Error::from(cause).at(&place);
    let Some(first_missing) = missing.first() else {
        let new = keep_secrecy(old, value).map_err(closed)?;
        if !old.same(&new)
            && let Some(slot) = root.at_mut(present)
        {
            *slot = new.lifted();
        }
        return Ok(());
    };
    let holder = old.revealed().map_err(closed)?;
    let (Some(key), Some(built)) = (first_missing.key(), nested(path, reached + 1, value)) else {
        let message = format!("below {place}, the path names a list item that is not there");
        return Err(Error::refused(message).hint("Set the whole list instead."));
    };
    let was_null = holder.is_null();
    if !was_null && holder.as_object().is_none() {
        let message = format!(
            "{place} holds {}, which cannot take a key",
            with_article(holder.type_name())
        );
        return Err(Error::refused(message).hint("Use `wrap` first, or set the whole value."));
    }
    match root.at_mut(present) {
        Some(holder) if was_null => holder.replace_content(Json::object([(key, built)])),
        Some(holder) => holder.insert(key, built),
        None => {}
    }
    Ok(())
}

fn refuse_too_deep(path: &PropertyPath, value: &Json) -> Result<()> {
    let mut deepest = 0;
    value.walk(&mut PropertyPath::default(), &mut |below, node| {
        deepest = deepest.max(below.len());
        node.as_secret().is_none()
    });
    if path.len() + deepest >= MAX_DEPTH {
        let message = format!(
            "the result would have more than {MAX_DEPTH} levels of nesting, which is the limit"
        );
        return Err(Error::refused(message).hint("Put the value higher up."));
    }
    Ok(())
}

/// What must stand at the first `depth` segments of `path` for `value` to stand at all of it.
/// `None` if the rest names a list item.
fn nested(path: &PropertyPath, depth: usize, value: Json) -> Option<Json> {
    let mut built = match path.get(depth) {
        Some(segment) => Json::object([(segment.key()?, nested(path, depth + 1, value)?)]),
        None => value,
    };
    // Older providers panic unless their copy of the inputs is a secret.
    if PropertyPath(path[..depth].to_vec()).is_inputs_copy() && built.as_secret().is_none() {
        built = Json::secret(built, Form::Best);
    }
    Some(built)
}

/// `new`, with a secret wherever `old` has one, in the same form.
fn keep_secrecy(old: &Json, mut new: Json) -> Result<Json, SecretError> {
    match (old.as_secret(), new.as_secret()) {
        // A stored secret is copied as it is, unopened, unless that would turn ciphertext into plaintext.
        (Some(was), Some(is))
            if !is.envelope.is_empty()
                && (is.form == Form::Ciphertext || was.form != Form::Ciphertext) =>
        {
            Ok(new)
        }
        (Some(was), _) => Ok(Json::secret(
            keep_secrecy(was.content()?, new.revealed()?.clone())?,
            was.form,
        )),
        (None, Some(_)) => Ok(new),
        (None, None) => {
            let segments: Vec<Segment> = match new.kind() {
                Kind::Object(object) => object
                    .entries()
                    .map(|(key, _)| Segment::Key(key.to_owned()))
                    .collect(),
                Kind::Array(items) => (0..items.len()).map(Segment::Index).collect(),
                _ => Vec::new(),
            };
            for segment in segments {
                if let Some(was) = old.child(&segment).filter(|was| was.holds_secret())
                    && let Some(slot) = new.at_mut(&[segment])
                {
                    *slot = keep_secrecy(was, std::mem::take(slot))?.lifted();
                }
            }
            Ok(new)
        }
    }
}

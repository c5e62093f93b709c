//! Putting a value at a path, so that what was secret stays secret.

use crate::error::{Error, Result};
use crate::state::json::{Form, Json, Kind};
use crate::state::keyring::Closed;
use crate::state::path::{PropertyPath, Segment};
use crate::state::sieve::MAX_DEPTH;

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
    let mut deepest = 0;
    value.walk(&mut PropertyPath::default(), &mut |below, node| {
        deepest = deepest.max(below.len());
        node.as_secret().is_none()
    });
    if path.len() + deepest >= MAX_DEPTH {
        return Err(Error::refused(format!(
            "the result would have more than {MAX_DEPTH} levels of nesting, which is the limit"
        ))
        .hint("Put the value higher up."));
    }
    let reached = (0..=path.len())
        .rfind(|length| root.at(&path[..*length]).is_some())
        .unwrap_or_default();
    let (present, missing) = path.split_at(reached);
    let place = root.public_part(present);
    let Some(old) = root.at(present) else {
        return Ok(());
    };
    let closed = |closed: Closed| Error::from(closed).at(&place);
    let Some(first) = missing.first() else {
        let new = guard(old, value).map_err(closed)?;
        if !old.same(&new) {
            root.at_mut(present)
                .into_iter()
                .for_each(|old| *old = new.clone().lifted());
        }
        return Ok(());
    };
    let holder = old.revealed().map_err(closed)?;
    let no_item = || {
        Error::refused(format!(
            "below {place}, the path names a list item that is not there"
        ))
        .hint("Set the whole list instead.")
    };
    // Older providers panic unless their copy of the inputs is a secret.
    let hidden_if_copy = |path: &[Segment], value: Json| {
        let is_bare_copy =
            PropertyPath(path.to_vec()).is_inputs_copy() && value.as_secret().is_none();
        if is_bare_copy {
            Json::secret(value, Form::Best)
        } else {
            value
        }
    };
    let mut built = hidden_if_copy(path, value);
    for depth in (reached + 1..path.len()).rev() {
        built = hidden_if_copy(
            &path[..depth],
            Json::object([(path[depth].key().ok_or_else(no_item)?, built)]),
        );
    }
    let (key, was_null) = (first.key().ok_or_else(no_item)?, holder.is_null());
    if !was_null && holder.as_object().is_none() {
        return Err(Error::refused(format!(
            "{place} holds a {}, which cannot take a key",
            holder.type_name()
        ))
        .hint("Use `wrap` first, or set the whole value."));
    }
    match root.at_mut(present) {
        Some(holder) if was_null => holder.replace_content(Json::object([(key, built)])),
        Some(holder) => holder.insert(key, built),
        None => {}
    }
    Ok(())
}

/// `new`, with a secret wherever `old` has one, in the same form.
fn guard(old: &Json, mut new: Json) -> Result<Json, Closed> {
    match (old.as_secret(), new.as_secret()) {
        // A stored secret is copied as it is, unopened, unless that would turn ciphertext into plaintext.
        (Some(was), Some(is))
            if !is.envelope.is_empty()
                && (is.form == Form::Ciphertext || was.form != Form::Ciphertext) =>
        {
            Ok(new)
        }
        (Some(was), _) => Ok(Json::secret(
            guard(was.content()?, new.revealed()?.clone())?,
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
                if let Some(was) = old
                    .child(&segment)
                    .filter(|was| was.any(|part| part.as_secret().is_some()))
                    && let Some(slot) = new.at_mut(&[segment])
                {
                    *slot = guard(was, std::mem::take(slot))?.lifted();
                }
            }
            Ok(new)
        }
    }
}

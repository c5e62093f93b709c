//! Laying what the cloud returned over what is stored, so that nothing is lost and no secret comes into the open.

use super::provider::ResourceEntry;
use super::shape::{ValueShape, is_respelling, with_content};
use crate::facts::Facts;
use crate::json::path::PropertyPath;
use crate::json::{Form, Json, Kind};

/// The output in which some providers keep the last inputs, and against which they diff.
pub const OLD_INPUTS: &str = "__inputs";

pub fn without(object: &Json, is_left_out: impl Fn(&str) -> bool) -> Json {
    let kept = object
        .members()
        .iter()
        .filter(|member| !is_left_out(&member.key));
    Json::object(kept.map(|member| (member.key.as_str(), member.value.clone())))
}

/// `value` without the keys that providers keep for themselves, at any depth.
pub fn without_bookkeeping(value: &Json) -> Json {
    let mut places = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, _| {
        let is_own = path
            .last()
            .and_then(|last| last.key())
            .is_some_and(Facts::is_bookkeeping);
        places.extend(is_own.then(|| path.clone()));
        !is_own
    });
    let mut bare = value.clone();
    if !places.is_empty() {
        bare.remove_all(&places);
    }
    bare
}

/// Outputs without what describes their shape, which an edit would make untrue.
pub fn without_records(outputs: &Json) -> Json {
    without(outputs, |key| {
        Facts::records_of_shape().any(|record| record == PropertyPath::of(&["outputs", key]))
    })
}

/// `top`, with the values of `below` wherever it has none.
pub fn overlaid(top: &Json, below: &Json) -> Json {
    if top.is_empty() && !below.is_empty() {
        return ValueShape::like(top).fit(below);
    }
    let content = match (top.view(), below.view()) {
        (Kind::Object(own), Kind::Object(other)) if top.signature().is_none() => {
            let mut merged = Json::object(own.entries().map(|(key, value)| {
                (
                    key,
                    other
                        .get(key)
                        .map_or_else(|| value.clone(), |below| overlaid(value, below)),
                )
            }));
            let is_new = |key: &str| {
                own.iter().all(|member| {
                    !is_respelling(&member.key, key)
                        || (member.key != key && other.get(&member.key).is_some())
                })
            };
            for (key, value) in other
                .entries()
                .filter(|(key, _)| own.get(key).is_none() && is_new(key))
            {
                merged.insert(key, value.clone());
            }
            merged
        }
        (Kind::Array(own), Kind::Array(other)) if own.len() == other.len() => own
            .iter()
            .zip(other)
            .map(|(item, below)| overlaid(item, below))
            .collect::<Vec<_>>()
            .into(),
        _ => return top.clone(),
    };
    with_content(top, content)
}

/// The stored outputs, with each that the cloud has under another key moved there.
pub fn under_known_keys(stored: &Json, cloud: &Json) -> Json {
    let mut moved = without(stored, |_| false);
    for stray in stored
        .members()
        .iter()
        .filter(|member| cloud.get(&member.key).is_none() && !member.key.starts_with("__"))
    {
        let lacking = cloud
            .members()
            .iter()
            .filter(|member| stored.get(&member.key).is_none());
        let mut twins = lacking.filter(|it| {
            is_respelling(&it.key, &stray.key)
                || (!stray.value.is_empty() && it.value == stray.value)
        });
        if let (Some(twin), Some(object)) = (twins.next(), moved.object_mut())
            && object.get(&twin.key).is_none()
        {
            object.rename(&stray.key, &twin.key);
        }
    }
    moved
}

/// What a read of `sent` returned, with the outputs that it left out, and those that no read may change.
pub fn completed(read: &Json, sent: &ResourceEntry) -> Json {
    let facts = sent.facts();
    let mut outputs = without(&without_records(read), |key| facts.is_invented_by_read(key));
    if outputs.get(OLD_INPUTS).is_some() {
        outputs.insert(OLD_INPUTS, Json::secret(sent.inputs.clone(), Form::Best));
    }
    for member in sent.outputs.members() {
        let (key, stored) = (member.key.as_str(), &member.value);
        let value = match outputs.get(key) {
            None if Facts::is_bookkeeping(key) => continue,
            None => stored.clone(),
            Some(_) if key == OLD_INPUTS => stored.clone(),
            // A file's contents are not sent, so they do not come back.
            Some(_) if stored.any(|part| part.signature().is_some()) => stored.clone(),
            Some(read) => with_lost_secrets(read, stored),
        };
        outputs.insert(key, value);
    }
    outputs
}

/// A cloud rarely gives a secret back, so one that comes back empty was not removed.
fn with_lost_secrets(read: &Json, stored: &Json) -> Json {
    if read.is_empty() && stored.holds_secret() && !stored.is_empty() {
        return stored.clone();
    }
    let mut kept = read.clone();
    for member in stored
        .members()
        .iter()
        .filter(|member| member.value.holds_secret() && read.as_object().is_some())
    {
        kept.insert(
            &member.key,
            with_lost_secrets(
                read.get(&member.key).unwrap_or(&Json::default()),
                &member.value,
            ),
        );
    }
    if read.items().len() == stored.items().len() && !read.items().is_empty() {
        let items = read
            .items()
            .iter()
            .zip(stored.items())
            .map(|(read, stored)| with_lost_secrets(read, stored));
        return with_content(read, items.collect::<Vec<_>>().into());
    }
    kept
}

/// Whether `key` holds a secret that no input gave, and so may exist nowhere else.
pub fn is_generated_secret(stored: &ResourceEntry, key: &str) -> bool {
    let is_secret = stored.outputs.get(key).is_some_and(|value| {
        value.as_secret().is_some() && value.as_str().is_some_and(|text| !text.is_empty())
    });
    is_secret && stored.inputs.get(key).is_none() && !key.starts_with("__")
}

/// `value` as a secret wherever `model` is one. Where their shapes part, all below is.
pub fn as_secret_as(value: &Json, model: &Json) -> Json {
    if !model.holds_secret() || value.as_secret().is_some() || value.is_null() {
        return value.clone();
    }
    match (value.kind(), model.kind()) {
        (Kind::Object(own), Kind::Object(other))
            if other
                .iter()
                .all(|it| !it.value.holds_secret() || own.get(&it.key).is_some()) =>
        {
            Json::object(own.entries().map(|(key, value)| {
                (
                    key,
                    other
                        .get(key)
                        .map_or_else(|| value.clone(), |model| as_secret_as(value, model)),
                )
            }))
        }
        // A list may come back in another order, so each item is as secret as any was.
        (Kind::Array(own), Kind::Array(other)) => own
            .iter()
            .map(|item| {
                other
                    .iter()
                    .fold(item.clone(), |item, model| as_secret_as(&item, model))
            })
            .collect::<Vec<_>>()
            .into(),
        _ => Json::secret(value.clone(), Form::Best),
    }
}

/// `value` with each secret that `stored` has too as it stands there. Encrypting it anew would give other bytes each time.
pub fn with_stored_ciphertexts(mut value: Json, stored: &ResourceEntry) -> Json {
    let outermost = |tree: &Json| {
        let mut found = Vec::new();
        tree.walk(&mut PropertyPath::default(), &mut |path, part| {
            found.extend(part.as_secret().map(|_| (path.clone(), part.clone())));
            part.as_secret().is_none()
        });
        found
    };
    let known = [outermost(&stored.outputs), outermost(&stored.inputs)].concat();
    for (path, secret) in outermost(&value) {
        let twin = known.iter().find(|(_, it)| it.same(&secret));
        if let Some(((_, twin), place)) = twin.zip(value.at_mut(&path)) {
            *place = twin.clone();
        }
    }
    value
}

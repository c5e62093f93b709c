//! Findings about property values, in the resources that need inspection.

use std::collections::HashSet;
use std::sync::Arc;

use base64::Engine;

use super::secrets::{self, Census};
use crate::check::codes::{
    DANGLING_REFERENCE, DUPLICATE_KEY, LOST_SIGNATURE, MALFORMED_SPECIAL, PREVIEW_MARKER,
    SECRET_PROPERTIES, STALE_ASSET_HASH,
};
use crate::check::verdict::{Fault, Verdict, Verdicts};
use crate::json::path::PropertyPath;
use crate::json::special::{self, SIGNATURE_KEY};
use crate::json::{Json, Kind, Object, Scope};
use crate::parallel;
use crate::secrets::keyring::{Keyring, split_ciphertext};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::graph::references::Link;
use crate::state::read::input::sha256;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// `missing` are the URNs that have a finding already.
pub fn check(
    state: &State,
    keys: &Arc<Keyring>,
    graph: &Graph<'_>,
    missing: &HashSet<&Urn>,
    found: &mut Verdicts,
) -> Census {
    let caught: Vec<&Resource> = state
        .with_pending()
        .filter(|resource| resource.needs_inspection || resource.borrows_provider)
        .collect();
    let stack = state.stack_and_project();
    // A stack reference hands over other stacks' resources, which are rightly absent.
    let dangles = |urn: &Urn| {
        graph.find(urn).is_none()
            && !missing.contains(urn)
            && urn
                .parts()
                .is_none_or(|parts| Some((parts.stack, parts.project)) == stack)
    };
    let mut census = Census::default();
    for (verdicts, counted) in parallel::map(&caught, |resource| inspect(resource, keys, dangles)) {
        for verdict in verdicts {
            found.merge(&verdict.message.clone(), verdict);
        }
        census.add(counted);
    }
    census
}

fn inspect(
    resource: &Resource,
    keys: &Arc<Keyring>,
    dangles: impl Fn(&Urn) -> bool,
) -> (Vec<Verdict>, Census) {
    let mut verdicts = Vec::new();
    let mut census = Census::default();
    let Ok(tree) = resource.open(keys) else {
        return (verdicts, census);
    };
    let mut report = |path: &PropertyPath, (code, fact): Fault| {
        verdicts.push(Verdict::new(code, &fact).on(resource, &tree.public_part(path)));
    };
    for (field, value) in tree.properties() {
        value.walk(&mut PropertyPath::of(&[field]), &mut |path, node| {
            if let Kind::Object(object) = node.kind()
                && let Some(key) = object.repeated_key()
            {
                report(
                    &path.key(key),
                    (
                        &DUPLICATE_KEY,
                        "The key stands twice in its object.".to_owned(),
                    ),
                );
            }
            if let Some(fault) = fault_of(node, path, keys, &mut census) {
                report(path, fault);
            }
            true
        });
    }
    let in_values = resource.value_references(&tree);
    for reference in in_values.iter().chain(resource.link(Link::ViewOf)) {
        if !dangles(&reference.urn) {
            continue;
        }
        let target = match tree.secrets_above(&reference.path).next() {
            Some(_) => "inside the secret".to_owned(),
            None => format!("to `{}`", reference.urn),
        };
        let fact = format!("The reference {target} names no resource of this state.");
        report(&reference.path, (&DANGLING_REFERENCE, fact));
    }
    (verdicts, census)
}

fn fault_of(
    node: &Json,
    path: &PropertyPath,
    keys: &Keyring,
    census: &mut Census,
) -> Option<Fault> {
    match node.kind() {
        Kind::Secret(_) if path.len() == 1 && path.property().is_some() => Some((
            &SECRET_PROPERTIES,
            format!("`{path}` as a whole is a secret."),
        )),
        Kind::Secret(secret) => secrets::inspect(secret, keys, census),
        Kind::String(text) if special::is_marker(text) => Some((
            &PREVIEW_MARKER,
            format!("The value is the marker `{text}`."),
        )),
        Kind::Object(object) => match object.get(SIGNATURE_KEY) {
            Some(signature) => signed(object, signature),
            None => unsigned(object, path),
        },
        _ => None,
    }
}

/// The string at `key`, unless it is a secret.
fn open_text<'j>(object: &'j Object, key: &str) -> Option<&'j str> {
    match object.get(key)?.kind() {
        Kind::String(text) => Some(text),
        _ => None,
    }
}

/// Spots a secret's envelope that lost its signature. Some resources have an honest property
/// named `plaintext` or `ciphertext`, so the payload must stand alone and look like one.
fn unsigned(object: &Object, path: &PropertyPath) -> Option<Fault> {
    let text = |key: &str| open_text(object, key);
    let bare = object.len() == 1 && path.property().is_none_or(|property| !property.is_empty());
    let lost = object
        .iter()
        .any(|member| matches!(member.value.kind(), Kind::String(text) if text == special::SECRET))
        || text("ciphertext").is_some_and(|payload| split_ciphertext(payload).is_some())
        || (bare && text("ciphertext").is_some_and(|payload| payload.len() > 24))
        || (bare
            && text("plaintext")
                .is_some_and(|payload| Json::parse(payload, Scope::default()).is_ok()));
    lost.then(|| {
        (
            &LOST_SIGNATURE,
            "This is a secret's envelope without its signature.".to_owned(),
        )
    })
}

fn signed(object: &Object, signature: &Json) -> Option<Fault> {
    let text = |key: &str| open_text(object, key);
    let malformed = |fact: &str| Some((&MALFORMED_SPECIAL, fact.to_owned()));
    let strings = |keys: &[&str]| {
        keys.iter()
            .all(|key| object.get(key).is_none() || text(key).is_some())
    };
    let is_file = |value: &Json| {
        value.is_null() || matches!(value.signature(), Some(special::ASSET | special::ARCHIVE))
    };
    match signature.as_str().unwrap_or_default() {
        special::ASSET if !strings(&["hash", "text", "path", "uri"]) => {
            malformed("A part of the asset is not a string.")
        }
        special::ASSET => stale_hash(text("text")?, text("hash")?),
        special::ARCHIVE => {
            let assets = object.get("assets").filter(|assets| !assets.is_null());
            let sound = assets.is_none_or(|assets| {
                assets
                    .as_object()
                    .is_some_and(|all| all.iter().all(|member| is_file(&member.value)))
            });
            if sound && strings(&["hash", "path", "uri"]) {
                None
            } else {
                malformed("A part of the archive has the wrong type.")
            }
        }
        special::RESOURCE_REFERENCE => {
            // Some old versions wrote the id as an object.
            let id_fits =
                strings(&["id"]) || object.get("id").is_some_and(|id| id.as_object().is_some());
            if text("urn").is_some() && id_fits && strings(&["packageVersion"]) {
                return None;
            }
            malformed("The resource reference needs strings for `urn`, `id` and `packageVersion`.")
        }
        special::BYTE_STRING
            if text("value")
                .is_some_and(|value| base64::prelude::BASE64_STANDARD.decode(value).is_ok()) =>
        {
            None
        }
        special::FLOAT
            if text("value").is_some_and(|value| u64::from_str_radix(value, 16).is_ok()) =>
        {
            None
        }
        special::BYTE_STRING | special::FLOAT => {
            malformed("The special value's `value` cannot be decoded.")
        }
        _ => malformed("The object has a signature that Pulumi does not know."),
    }
}

fn stale_hash(content: &str, hash: &str) -> Option<Fault> {
    if content.is_empty() || hash.is_empty() || sha256([content]) == hash {
        return None;
    }
    Some((
        &STALE_ASSET_HASH,
        "The asset's hash is not that of its text.".to_owned(),
    ))
}

//! Whether two providers reach the same account, region or cluster, judged by their settings.

use std::collections::BTreeSet;

use super::files::{IdScope, Pointer};
use super::lookup::Facts;
use crate::json::Json;
use crate::json::special::is_marker;

/// Where one provider points, seen from another. The text is the setting that tells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pointing {
    Alike,
    /// Only one of the two has it, or it is a credential that cannot be seen.
    Unstated(String),
    /// It says where they point and cannot be seen; or they log in differently.
    Unclear(String),
    Elsewhere(String),
}

/// `one` and `other` are the `inputs` of two providers.
pub fn pointing(facts: Facts, one: &Json, other: &Json) -> Pointing {
    pointing_within(facts, IdScope::Region, one, other)
}

pub(super) fn pointing_within(facts: Facts, scope: IdScope, one: &Json, other: &Json) -> Pointing {
    let mut found = Pointing::Alike;
    let mut is_account_known = false;
    for pointer in facts.pointers() {
        if pointer.is_region && scope != IdScope::Region {
            continue;
        }
        let values = [one, other].map(|settings| stated(settings, &pointer.setting));
        let answer = by_pointer(pointer, values);
        if values[0].is_some() && answer == Pointing::Alike {
            if pointer.settles {
                return answer;
            }
            is_account_known |= !pointer.is_region;
        }
        found = found.max(answer);
    }
    if is_account_known {
        return found;
    }
    found.max(by_credentials(facts, one, other))
}

fn stated<'j>(settings: &'j Json, key: &str) -> Option<&'j Json> {
    settings.get(key).filter(|value| !value.is_empty())
}

fn by_pointer(pointer: &Pointer, values: [Option<&Json>; 2]) -> Pointing {
    let setting = pointer.setting.clone();
    let (one, other) = match values {
        [None, None] => return Pointing::Alike,
        [Some(one), Some(other)] => (one, other),
        _ if pointer.unset_is_another => return Pointing::Unclear(setting),
        _ => return Pointing::Unstated(setting),
    };
    let Some((one, other)) = visible(one).zip(visible(other)) else {
        return Pointing::Unclear(setting);
    };
    if one.eq_ignore_ascii_case(&other) {
        return Pointing::Alike;
    }
    let Some(telling) = pointer.telling.as_ref().and_then(|telling| telling.get()) else {
        return Pointing::Elsewhere(setting);
    };
    let [one, other] = [&one, &other].map(|text| -> BTreeSet<&str> {
        let parts = telling.captures_iter(text).filter_map(|found| found.get(1));
        parts.map(|part| part.as_str()).collect()
    });
    if one.is_empty() || other.is_empty() {
        Pointing::Unclear(setting)
    } else if one == other {
        Pointing::Alike
    } else if one.is_disjoint(&other) {
        Pointing::Elsewhere(setting)
    } else {
        Pointing::Unclear(setting)
    }
}

/// Of a provider that has no file, any setting may be a credential.
fn by_credentials(facts: Facts, one: &Json, other: &Json) -> Pointing {
    let is_credential = |key: &&str| match facts.credentials() {
        Some(listed) => listed.iter().any(|credential| credential == key),
        None => !is_about_plugin(key) && !facts.points_provider(key),
    };
    let keys = one
        .members()
        .iter()
        .chain(other.members())
        .map(|member| member.key.as_str());
    let answers = keys.filter(is_credential).map(|key| {
        let values = [one, other].map(|settings| stated(settings, key).map(visible));
        match values {
            [None, None] => Pointing::Alike,
            [Some(Some(one)), Some(Some(other))] if one == other => Pointing::Alike,
            [Some(Some(_)), Some(Some(_))] if facts.credentials().is_some() => {
                Pointing::Unclear(key.to_owned())
            }
            _ => Pointing::Unstated(key.to_owned()),
        }
    });
    answers.max().unwrap_or(Pointing::Alike)
}

/// Whether a provider's input is the engine's, and says which plugin to start.
pub fn is_about_plugin(key: &str) -> bool {
    matches!(key, "version" | "pluginDownloadURL") || key.starts_with("__")
}

/// The value as text, unless part of it is a closed secret, masked or unknown.
fn visible(value: &Json) -> Option<String> {
    if value.any(|part| part.revealed().is_err() || part.as_str().is_some_and(is_marker)) {
        return None;
    }
    let value = value.revealed().ok()?;
    Some(value.to_text())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Scope;

    fn between(package: &str, one: &str, other: &str) -> Pointing {
        let [one, other] = [one, other].map(|text| Json::parse(text, Scope::default()).unwrap());
        pointing(Facts::of_package(package), &one, &other)
    }

    #[test]
    fn a_role_tells_by_its_account() {
        let role =
            |arn: &str| format!(r#"{{"assumeRole": "{{\"roleArn\": \"arn:aws:iam::{arn}\"}}"}}"#);
        let setting = || "assumeRole".to_owned();
        assert_eq!(
            between("aws", &role("1:role/a"), &role("1:role/b")),
            Pointing::Alike
        );
        assert_eq!(
            between("aws", &role("1:role/a"), &role("2:role/a")),
            Pointing::Elsewhere(setting())
        );
        assert_eq!(
            between("aws", "{}", &role("2:role/a")),
            Pointing::Unclear(setting())
        );
    }

    #[test]
    fn a_kubeconfig_tells_by_its_server_unless_the_cluster_has_an_identifier() {
        let config = |text: &str| format!(r#"{{"kubeconfig": "{text}"}}"#);
        let of = |one: &str, other: &str| between("kubernetes", &config(one), &config(other));
        let setting = || "kubeconfig".to_owned();
        assert_eq!(
            of(
                r"server: https://a\ntoken: 1",
                r"server: https://a\ntoken: 2"
            ),
            Pointing::Alike
        );
        assert_eq!(
            of("server: https://a", "server: https://b"),
            Pointing::Elsewhere(setting())
        );
        assert_eq!(
            of("server: https://a", "[secret]"),
            Pointing::Unclear(setting())
        );
        assert_eq!(of("~/.kube/a", "~/.kube/b"), Pointing::Unclear(setting()));
        let named = |server: &str| {
            format!(r#"{{"clusterIdentifier": "c", "kubeconfig": "server: {server}"}}"#)
        };
        assert_eq!(
            between("kubernetes", &named("a"), &named("b")),
            Pointing::Alike
        );
    }

    #[test]
    fn other_credentials_are_a_doubt_and_other_options_are_none() {
        assert_eq!(
            between("aws", r#"{"profile": "a"}"#, r#"{"profile": "b"}"#),
            Pointing::Unclear("profile".to_owned())
        );
        assert_eq!(
            between("aws", r#"{"version": "6"}"#, r#"{"maxRetries": "3"}"#),
            Pointing::Alike
        );
        assert_eq!(
            between("unheard-of", r#"{"site": "a"}"#, r#"{"site": "b"}"#),
            Pointing::Unstated("site".to_owned())
        );
    }
}

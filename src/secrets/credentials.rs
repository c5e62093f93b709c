//! Credentials that nothing marks as secret, known by their names and forms.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::json::special::MASK;

/// A name that ends in one of these holds a credential.
const PASSWORD_ENDINGS: [&str; 4] = ["password", "passwd", "passphrase", "passwordwo"];
const OTHER_ENDINGS: [&str; 12] = [
    "secret",
    "token",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "privatekeypem",
    "accountkey",
    "secretstring",
    "connectionstring",
    "credentials",
    "authorization",
];
/// These are endings only as a word of their own.
const LAST_WORDS: [&str; 2] = ["pass", "pwd"];
/// A variable with one of these anywhere in its name is a credential, unless it says where to find one.
const VARIABLE_WORDS: [&str; 8] = [
    "PRIVATE_KEY",
    "CREDENTIALS",
    "SECRET",
    "TOKEN",
    "PASSWORD",
    "PASSPHRASE",
    "API_KEY",
    "ACCESS_KEY",
];
const VARIABLE_POINTERS: [&str; 9] = [
    "_FILE",
    "_PATH",
    "_DIR",
    "_URL",
    "_URI",
    "_NAME",
    "_ARN",
    "_PROVIDER",
    "APPLICATION_CREDENTIALS",
];
/// The settings of a provider that say where it points, and that a person must be able to compare.
const PLAIN_SETTINGS: [&str; 22] = [
    "version",
    "region",
    "zone",
    "location",
    "project",
    "subscriptionid",
    "tenantid",
    "account",
    "accountid",
    "organization",
    "owner",
    "host",
    "port",
    "sslmode",
    "username",
    "database",
    "profile",
    "cluster",
    "context",
    "namespace",
    "clusteridentifier",
    "environment",
];
const SHORTEST_UNNAMED: usize = 8;

static URL_PASSWORD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"([a-zA-Z][a-zA-Z0-9+.-]*://[^\s/:@"'`]*:)([^\s/"'`]+)@"#).ok());
static BEARER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\b((?:Bearer|Basic) +)([A-Za-z0-9._~+/=-]{8,})").ok());
/// As a shell or a CI job prints its environment, where a value runs to the end of its line.
static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"\b([A-Z0-9_]*(?:PASS|SECRET|TOKEN|KEY|CREDENTIALS)[A-Z0-9_]*)=("[^"\n]*"|'[^'\n]*'|[^\n]+)"#).ok()
});
static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = r"(?i:[a-z0-9_-]*(?:pass|pwd|secret|token|key|credentials)[a-z0-9_]*)";
    Regex::new(&format!(
        r#"\b({name})(["']?[ \t]*[:=][ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s,;&]+)"#
    ))
    .ok()
});

fn folded(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '-', '.'], "")
}

pub fn is_password_name(name: &str) -> bool {
    let last_word = name
        .rsplit_once(['_', '-', '.'])
        .map_or("", |(_, word)| word);
    let name = folded(name);
    PASSWORD_ENDINGS.iter().any(|end| name.ends_with(end))
        || LAST_WORDS
            .iter()
            .any(|word| last_word.eq_ignore_ascii_case(word))
}

pub fn is_credential_name(name: &str) -> bool {
    let plain = folded(name);
    is_password_name(name) || OTHER_ENDINGS.iter().any(|end| plain.ends_with(end))
}

pub fn is_credential_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    (is_credential_name(&name) || VARIABLE_WORDS.iter().any(|word| name.contains(word)))
        && !VARIABLE_POINTERS.iter().any(|end| name.ends_with(end))
}

/// A dynamic provider has the whole configuration, as `PACKAGE:KEY`.
pub fn is_plain_setting(key: &str) -> bool {
    PLAIN_SETTINGS.contains(&folded(key.rsplit(':').next().unwrap_or(key)).as_str())
}

/// Whether `text` could be no word of a sentence, so that it may be hidden wherever it stands.
pub fn is_unlike_a_word(text: &str) -> bool {
    text.len() >= SHORTEST_UNNAMED
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(char::is_alphabetic)
}

pub fn passwords_in_urls(text: &str) -> impl Iterator<Item = &str> {
    let pattern = URL_PASSWORD.as_ref().filter(|_| text.contains("://"));
    let found = pattern.into_iter().flat_map(|it| it.captures_iter(text));
    found
        .filter_map(|found| Some(found.get(2)?.as_str()))
        .filter(|password| *password != MASK)
}

/// What Pulumi, a program or a provider said, with the mask for a URL's password, a bearer's token, and
/// each value that is given to a credential's name.
pub fn without_credentials(said: &str) -> String {
    let replaced = |pattern: &Option<Regex>, text: &str, replace: fn(&Captures<'_>) -> String| {
        let text = pattern
            .as_ref()
            .map_or(Cow::Borrowed(text), |it| it.replace_all(text, replace));
        text.into_owned()
    };
    let text = replaced(&URL_PASSWORD, said, |found| format!("{}{MASK}@", &found[1]));
    let text = replaced(&BEARER, &text, |found| {
        let is_word = found[2]
            .trim_end_matches('.')
            .chars()
            .all(|c| c.is_ascii_lowercase());
        format!("{}{}", &found[1], if is_word { &found[2] } else { MASK })
    });
    let text = replaced(&VARIABLE, &text, |found| {
        let is_hidden = is_credential_variable(&found[1]);
        format!("{}={}", &found[1], if is_hidden { MASK } else { &found[2] })
    });
    replaced(&ASSIGNMENT, &text, |found| {
        let (name, sign, value) = (&found[1], &found[2], &found[3]);
        let shown = if is_assigned_credential(name, sign, value) {
            MASK
        } else {
            value
        };
        format!("{name}{sign}{shown}")
    })
}

/// A colon also ends a part of a sentence, as in `invalid token: expired`.
fn is_assigned_credential(name: &str, sign: &str, value: &str) -> bool {
    if !name.contains(|c: char| c.is_ascii_lowercase()) && name.len() > "TOKEN".len() {
        return is_credential_variable(name);
    }
    let is_certain = sign.contains(['=', '"', '\'']) && is_password_name(name);
    let is_address = value.contains("projects/")
        || value.contains("arn:")
        || value.contains("urn:")
        || value.contains("://");
    is_certain
        || (is_credential_name(name)
            && is_unlike_a_word(value)
            && !is_address
            && !sign.ends_with(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_known_by_its_name_or_form_and_a_sentence_stays() {
        for said in [
            "DB_PASSWORD: hunter2x9",
            "with AWS_SECRET_ACCESS_KEY = 'hunter2x9' set",
            "dial postgres://app:hunter2x9@db/orders failed",
            "dial postgres://app:p@hunter2x9@db/orders failed",
            "Authorization: Bearer hunter2x9.abc",
            r#"body {"password":"hunter2x9"}"#,
            "host=db password=hunter2x9 user=app",
            "clientSecret: hunter2x9",
        ] {
            assert!(!without_credentials(said).contains("hunter2x9"), "{said}");
        }
        for said in [
            "ExpiredToken: The security token has expired",
            "invalid password: must have 8 characters",
            "reading secret: projects/123/secrets/db1",
            "arn:aws:secretsmanager:r:1:secret:db-pass-A1b2C3",
            "no Bearer authentication at https://example.com:8443/a@b",
            "PULUMI_CONFIG_PASSPHRASE_FILE: no such file",
        ] {
            assert_eq!(without_credentials(said), said);
        }
    }

    #[test]
    fn a_name_that_only_points_to_a_credential_is_none() {
        for name in [
            "DB_PASSWORD",
            "masterPassword",
            "db_pass",
            "apiKey",
            "clientSecret",
        ] {
            assert!(is_credential_name(name), "{name}");
        }
        for name in [
            "secretName",
            "passwordLength",
            "tokenTtl",
            "bypass",
            "PWD",
            "kmsKey",
        ] {
            assert!(!is_credential_name(name), "{name}");
        }
    }
}

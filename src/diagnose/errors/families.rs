//! The errors that any provider, or Pulumi itself, may give, and that no edit cures or that need none of a recipe's patterns.

use super::failure::{Directory, Failure};
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::diagnose::log::Pattern;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

struct Family {
    pattern: Pattern,
    code: &'static Code,
    cause: &'static str,
    /// In place of the code's own.
    hint: &'static str,
}

const fn family(
    code: &'static Code,
    pattern: &'static str,
    cause: &'static str,
    hint: &'static str,
) -> Family {
    Family {
        pattern: Pattern::new(pattern),
        code,
        cause,
        hint,
    }
}

/// The first that matches counts. These come before "it is gone", whose words they may share.
static FAMILIES: [Family; 16] = [
    family(
        &codes::STACK_LOCKED,
        r"(?i)stack is currently locked|another update is currently in progress",
        "Another update holds the stack, or was killed while it did.",
        "",
    ),
    family(
        &codes::SECRETS_CLOSED,
        r"(?i)incorrect passphrase|passphrase must be set|constructing secrets manager|failed to decrypt|decrypting secret|message authentication failed",
        "Pulumi cannot open the stack's secrets.",
        "",
    ),
    family(
        &codes::IMPORT_BLOCKS_REPLACEMENT,
        r"(?i)previously-imported resources that still specify an ID may not be replaced|inputs to import do not match",
        "The program's inputs differ from the imported object's, and Pulumi does not replace a \
         resource that has `import`.",
        "",
    ),
    family(
        &codes::STATE_ERROR,
        r"(?i)snapshot integrity|refers to (?:unknown|missing)|duplicate resource \S+ \(not marked|with pending operations|interrupted while",
        "The state itself is damaged.",
        "",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)Duplicate resource URN",
        "The program declares two resources with one name, type and parent.",
        "Give one of them another name in the program.",
    ),
    family(
        &codes::PLUGIN_MISSING,
        r"(?i)no (?:resource|language) plugin|could not automatically download|failed to (?:download|load|install) plugin",
        "Pulumi cannot get a plugin.",
        "",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)unhandled exception|Traceback \(most recent|Cannot find module|ModuleNotFoundError|(?:Type|Syntax|Reference)Error|error TS\d+|Missing required (?:configuration|property|argument)|no such file or directory|(?:command|executable file) not found|failed to discover plugin requirements|has a problem: (?:Invalid|expected|Missing|Conflicting)",
        "The program, or this machine, is at fault.",
        "",
    ),
    family(
        &codes::STORED_TYPE,
        r"(?i)instance state: could not read field",
        "A stored value in the field that the message names has another type than this provider \
         wants. The message does not say which value.",
        "Look for it with `stackmend show STATE NAME`, and make it fit with `stackmend edit STATE \
         NAME`. The provider version that wrote it still reads it.",
    ),
    family(
        &codes::UNREADABLE_ID,
        r"(?i)\b(?:reading|refreshing|deleting)\b.*(?:ID was missing the|unexpected format (?:of|for) ID|parsing (?:the )?(?:\w+ )*(?:ID|segment)\b|invalid (?:resource )?ID format)",
        "The provider cannot parse an id. A new version may want another form of it than the \
         stored one.",
        "",
    ),
    family(
        &codes::ACCESS_DENIED,
        r"(?i)unauthori[sz]ed|unauthenticated|authentication (?:error|failed)|unable to authenticate|forbidden|access ?denied|not authori[sz]ed|AuthorizationFailed|permission.{0,40}denied|(?:code|error|status|http)\W{0,3}40[13]\b|expired ?token|token.{0,20}expired|provide credentials|(?:invalid|no valid|bad) (?:authentication )?credential|InvalidClientTokenId|invalid_grant",
        "The cloud refused the credentials, or they lack a permission. That does not mean that \
         anything is gone.",
        "",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)throttl|rate ?(?:limit|exceeded)|too many requests|(?:code|error|status|http)\W{0,3}(?:429|50[0234])\b|quota|LimitExceeded|limit (?:reached|exceeded)",
        "The cloud turned the request down for now, or a quota is used up.",
        "Try again later or with a lower `--parallel`, or raise the quota. Forget nothing.",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)already ?exists|AlreadyOwnedByYou|cannot re-use a name",
        "The cloud has an object of that name already.",
        "If it is the one that the program means, bring it in with `pulumi import`. If this \
         follows a rename, `stackmend check STATE --preview FILE` finds the pair.",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)conflict|DependencyViolation|\bin ?use\b|being used|has dependencies|(?:code|error|status|http)\W{0,3}409\b|deletion ?protection|termination ?protection",
        "The object is there, and the cloud will not change it as things are.",
        "Remove the obstacle in the cloud, or in the program. Forgetting the resource would leave \
         it behind, untracked.",
    ),
    family(
        &codes::UNREACHABLE,
        r"(?i)unreachable|connection refused|no such host|i/o timeout|dial tcp|no route to host|x509:",
        "The provider cannot reach its service. That does not show that anything is gone.",
        "",
    ),
    family(
        &codes::NOT_THE_STATE,
        r"(?i)timed out waiting|failed to (?:fully )?initialize|timeout while waiting",
        "The object was made or changed, and did not become ready.",
        "Look at the object in the cloud, mend it there or in the program, and run the update \
         again.",
    ),
    family(
        &codes::TYPE_REMOVED,
        r"(?i)(?:unknown|unrecognized|unsupported) resource type|resource type '?\S+ (?:was )?not found",
        "This version of the provider no longer has the resource's type.",
        "",
    ),
];

pub fn explain(failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Finding> {
    // A resource's own name is no evidence.
    let text = match &failure.urn {
        Some(urn) => failure.text.replace(urn.as_str(), "the resource"),
        None => failure.text.clone(),
    };
    let family = FAMILIES.iter().find(|family| family.pattern.is_in(&text))?;
    let mut finding = Finding::new(family.code, family.cause);
    if !family.hint.is_empty() {
        finding.hint = family.hint.to_owned();
    }
    if *family.code != codes::TYPE_REMOVED {
        return Some(finding);
    }

    let is_named = |resource: &&Resource| match failure.resource {
        Some(failing) => resource.type_token == failing.type_token,
        None => super::failure::words(&failure.text).any(|word| word == resource.type_token),
    };
    let targets: Vec<Urn> = directory
        .resources
        .iter()
        .copied()
        .filter(is_named)
        .map(|resource| resource.urn.clone())
        .collect();
    if targets.is_empty() {
        return Some(finding);
    }
    Some(finding.cured_by([Cure {
        targets,
        ..Cure::recipe("forget-removed-type")
    }]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for family in &FAMILIES {
            assert!(family.pattern.is_valid(), "{}", family.cause);
        }
    }
}

//! URNs, provider references and type tokens.

use std::fmt;

use serde::Serialize;

/// The type of a stack's root resource.
pub const ROOT_TYPE: &str = "pulumi:pulumi:Stack";
const PROVIDER_PREFIX: &str = "pulumi:providers:";
const PREFIX: &str = "urn:pulumi:";

/// A resource's identity as the state spells it, which need not be well formed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Urn(Box<str>);

/// The parts of `urn:pulumi:STACK::PROJECT::CHAIN::NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UrnParts<'a> {
    pub stack: &'a str,
    pub project: &'a str,
    /// The ancestors' types and the resource's own, joined by `$`.
    pub chain: &'a str,
    pub name: &'a str,
}

impl Urn {
    pub fn new(text: impl Into<Box<str>>) -> Self {
        Self(text.into())
    }

    /// The root resource of a stack.
    pub fn root(stack: &str, project: &str) -> Self {
        UrnParts {
            stack,
            project,
            chain: ROOT_TYPE,
            name: &format!("{project}-{stack}"),
        }
        .join()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn parts(&self) -> Option<UrnParts<'_>> {
        let (stack, rest) = split_at_colons(self.0.strip_prefix(PREFIX)?)?;
        let (project, rest) = split_at_colons(rest)?;
        let (chain, name) = split_at_colons(rest)?;
        Some(UrnParts {
            stack,
            project,
            chain,
            name,
        })
    }

    /// The stack and the project.
    pub fn stack_and_project(&self) -> Option<(&str, &str)> {
        let (stack, rest) = split_at_colons(self.0.strip_prefix(PREFIX)?)?;
        Some((stack, split_at_colons(rest)?.0))
    }

    /// The name, or all of a malformed URN.
    pub fn name(&self) -> &str {
        self.parts().map_or(self.as_str(), |parts| parts.name)
    }

    /// The last type of the chain, or nothing for a malformed URN.
    pub fn type_token(&self) -> &str {
        self.parts().map_or("", |parts| parts.type_token())
    }

    pub fn is_provider(&self) -> bool {
        provided_package(self.type_token()).is_some()
    }

    /// Whether its name ends in a number, as those do that a loop gives out.
    pub fn is_numbered(&self) -> bool {
        self.name()
            .trim_end_matches([']', ')'])
            .ends_with(|c: char| c.is_ascii_digit())
    }

    /// Whether Pulumi made this provider itself, from the stack's configuration.
    pub fn is_default_provider(&self) -> bool {
        self.is_provider() && self.name().starts_with("default")
    }

    /// The name and type, as people know the resource from Pulumi's display.
    pub fn label(&self) -> String {
        match self.parts() {
            Some(parts) => format!("{} ({})", parts.name, displayed_type(parts.type_token())),
            None => self.to_string(),
        }
    }
}

/// `split_once("::")`, without building a substring searcher for each of a million calls.
fn split_at_colons(text: &str) -> Option<(&str, &str)> {
    let at = memchr::memchr_iter(b':', text.as_bytes())
        .find(|at| text.as_bytes().get(at + 1) == Some(&b':'))?;
    Some((&text[..at], &text[at + 2..]))
}

impl<'a> UrnParts<'a> {
    pub fn join(&self) -> Urn {
        Urn::new(
            [
                PREFIX,
                self.stack,
                "::",
                self.project,
                "::",
                self.chain,
                "::",
                self.name,
            ]
            .concat(),
        )
    }

    pub fn type_token(&self) -> &'a str {
        self.chain
            .rsplit_once('$')
            .map_or(self.chain, |(_, token)| token)
    }

    /// The chain without the resource's own type.
    pub fn ancestry(&self) -> &'a str {
        self.chain
            .rsplit_once('$')
            .map_or("", |(ancestry, _)| ancestry)
    }

    /// The types that stand before a child's own type in the child's URN.
    ///
    /// A child of `a:b:C$d:e:F::x` is `a:b:C$d:e:F$TYPE::NAME`. The root's type is left out, so its
    /// children are `TYPE::NAME`.
    pub fn child_type_prefix(&self) -> &'a str {
        if self.chain == ROOT_TYPE {
            ""
        } else {
            self.chain
        }
    }

    /// The same URN with another chain.
    pub fn under(&self, ancestry: &str, token: &str) -> Urn {
        let chain = if ancestry.is_empty() {
            token.to_owned()
        } else {
            format!("{ancestry}${token}")
        };
        UrnParts {
            chain: &chain,
            ..*self
        }
        .join()
    }
}

impl fmt::Display for Urn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `URN::ID`: which provider instance manages a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderRef {
    pub urn: Urn,
    pub id: String,
}

impl ProviderRef {
    /// Splits at the last `::`, as Pulumi does.
    pub fn parse(text: &str) -> Self {
        let (urn, id) = text.rsplit_once("::").unwrap_or((text, ""));
        Self {
            urn: Urn::new(urn),
            id: id.to_owned(),
        }
    }
}

impl fmt::Display for ProviderRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.urn, self.id)
    }
}

/// The package that a provider's type token serves, or `None` for any other token.
pub fn provided_package(token: &str) -> Option<&str> {
    token
        .strip_prefix(PROVIDER_PREFIX)
        .filter(|package| !package.is_empty())
}

pub fn package(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}

/// `gcp:storage/bucket:Bucket` as Pulumi displays it: `gcp:storage:Bucket`.
pub fn displayed_type(token: &str) -> String {
    let parts: Vec<&str> = token.split(':').collect();
    if let [package, module, name] = parts[..]
        && let Some((short, file)) = module.rsplit_once('/')
        && file.eq_ignore_ascii_case(name)
    {
        return format!("{package}:{short}:{name}");
    }
    token.to_owned()
}

/// A provider's or the CLI's version, with or without a leading `v`.
pub fn parse_version(text: &str) -> Option<semver::Version> {
    let text = text.trim();
    let text = text.strip_prefix('v').unwrap_or(text);
    // Pulumi also reads `1` and `1.2`.
    ["", ".0", ".0.0"]
        .iter()
        .find_map(|rest| semver::Version::parse(&format!("{text}{rest}")).ok())
}

/// The name of the default provider for `version`, without any download URL.
pub fn default_provider_name(version: &semver::Version) -> String {
    let extras = version
        .pre
        .split('.')
        .chain(version.build.split('.'))
        .filter(|part| !part.is_empty());
    let mut name = format!(
        "default_{}_{}_{}",
        version.major, version.minor, version.patch
    );
    for part in extras {
        name.push('_');
        name.push_str(part);
    }
    name
}

/// The version in a default provider's name.
pub fn version_in_name(name: &str) -> Option<semver::Version> {
    let mut numbers = name
        .strip_prefix("default_")?
        .split('_')
        .map(|part| part.parse::<u64>().ok());
    Some(semver::Version::new(
        numbers.next()??,
        numbers.next()??,
        numbers.next()??,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_the_separator() {
        let urn = Urn::new("urn:pulumi:dev::shop::a:b:C$d:e/f:F::x::y");
        let parts = urn.parts().unwrap();
        assert_eq!(
            (parts.ancestry(), parts.type_token(), parts.name),
            ("a:b:C", "d:e/f:F", "x::y")
        );
        assert_eq!(parts.join(), urn);
        assert_eq!(ProviderRef::parse(&format!("{urn}::id")).urn, urn);
    }

    #[test]
    fn only_a_file_name_is_left_out_of_a_displayed_type() {
        assert_eq!(
            displayed_type("gcp:projects/iAMMember:IAMMember"),
            "gcp:projects:IAMMember"
        );
        assert_eq!(
            displayed_type("kubernetes:apps/v1:Deployment"),
            "kubernetes:apps/v1:Deployment"
        );
    }

    #[test]
    fn default_provider_names_carry_prerelease_and_build() {
        let version = parse_version("v1.2.3-alpha.4+dev").unwrap();
        assert_eq!(default_provider_name(&version), "default_1_2_3_alpha_4_dev");
    }
}

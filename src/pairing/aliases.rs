//! The `aliases` options that make Pulumi follow a refactor by itself.

use serde::Serialize;

use super::model::Pair;
use crate::json::literal;
use crate::state::urn::Urn;
use crate::words::escape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Typescript,
    Python,
    Go,
    Csharp,
    Java,
    Yaml,
}

impl Language {
    /// From the `runtime` of Pulumi.yaml.
    pub fn of_runtime(runtime: &str) -> Option<Self> {
        match runtime {
            "nodejs" | "bun" => Some(Self::Typescript),
            "python" => Some(Self::Python),
            "go" => Some(Self::Go),
            "dotnet" => Some(Self::Csharp),
            "java" => Some(Self::Java),
            "yaml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// From a position such as `index.ts#5,20`.
    pub fn of_source(position: &str) -> Option<Self> {
        match position.split('#').next()?.rsplit_once('.')?.1 {
            "ts" | "mts" | "cts" | "js" | "mjs" | "cjs" => Some(Self::Typescript),
            "py" => Some(Self::Python),
            "go" => Some(Self::Go),
            "cs" => Some(Self::Csharp),
            "java" => Some(Self::Java),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Alias {
    /// The resource that gets the option, by its new URN.
    pub urn: Urn,
    pub old: Urn,
    pub code: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_position: Option<String>,
}

impl Alias {
    /// The old URN is spelled out, with the running stack's name in it, so the option fits every stack and needs no other.
    pub fn of(pair: &Pair, language: Language) -> Option<Self> {
        let (_, rest) = pair
            .old
            .as_str()
            .split_once("::")
            .filter(|_| pair.takes_alias)?;
        let quoted = |text: &str| escape(&literal(text)).into_owned();
        // In YAML, `$$` is a dollar sign that starts no interpolation.
        let interpolated = format!("urn:pulumi:${{pulumi.stack}}::{}", rest.replace('$', "$$"));
        let rest = quoted(&format!("::{rest}"));
        let code = match language {
            Language::Typescript => {
                format!(r#"aliases: ["urn:pulumi:" + pulumi.getStack() + {rest}]"#)
            }
            Language::Python => format!(r#"aliases=["urn:pulumi:" + pulumi.get_stack() + {rest}]"#),
            Language::Go => format!(
                r#"pulumi.Aliases([]pulumi.Alias{{{{URN: pulumi.URN("urn:pulumi:" + ctx.Stack() + {rest})}}}})"#
            ),
            // Providers have types named `Alias` and `Deployment` too.
            Language::Csharp => format!(
                r#"Aliases = {{ new Pulumi.Alias {{ Urn = "urn:pulumi:" + Pulumi.Deployment.Instance.StackName + {rest} }} }}"#
            ),
            Language::Java => format!(
                r#".aliases(com.pulumi.core.Alias.withUrn("urn:pulumi:" + ctx.stackName() + {rest}))"#
            ),
            Language::Yaml => format!("aliases: [{}]", quoted(&interpolated)),
        };
        Some(Self {
            urn: pair.new.clone(),
            old: pair.old.clone(),
            code,
            source_position: pair.source_position.clone(),
        })
    }
}

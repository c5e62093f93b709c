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
    Yaml,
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
            .filter(|_| !pair.is_taken)?;
        let rest = escape(&literal(&format!("::{rest}"))).into_owned();
        let code = match language {
            Language::Typescript => {
                format!(r#"aliases: ["urn:pulumi:" + pulumi.getStack() + {rest}]"#)
            }
            Language::Python => format!(r#"aliases=["urn:pulumi:" + pulumi.get_stack() + {rest}]"#),
            Language::Go => format!(
                r#"pulumi.Aliases([]pulumi.Alias{{{{URN: pulumi.URN("urn:pulumi:" + ctx.Stack() + {rest})}}}})"#
            ),
            Language::Csharp => format!(
                r#"Aliases = {{ new Alias {{ Urn = "urn:pulumi:" + Deployment.Instance.StackName + {rest} }} }}"#
            ),
            // An alias in YAML is plain text, and so names one stack.
            Language::Yaml => format!("aliases: [{}]", escape(&literal(pair.old.as_str()))),
        };
        Some(Self {
            urn: pair.new.clone(),
            old: pair.old.clone(),
            code,
            source_position: pair.source_position.clone(),
        })
    }
}

//! Making a copy of a state that can be shared.

use std::collections::{BTreeSet, HashSet};
use std::iter;
use std::path::Path;

use serde::Serialize;

use crate::check::all::verdicts_on;
use crate::check::codes;
use crate::check::redact::redact;
use crate::check::verdict::Verdict;
use crate::diagnose::suggest::suggestions;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::recipe::embedded::EMBEDDED;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::store::create_new;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::{Body, Overview};
use crate::workflow::warning::Warning;

/// What a copy has of the real state.
pub const KEPT: [&str; 5] = [
    "the structure: which resource refers to which, the nesting, the length of lists, and which \
     texts are equal or differ only in case",
    "type tokens, also those of your own components",
    "the versions of Pulumi, of providers and of schemas",
    "flags, timeouts, nulls, zeros and empty texts",
    "the top-level property names of providers' resources, and keys that a built-in recipe names",
];

#[derive(Serialize)]
pub struct RedactReport {
    #[serde(skip)]
    pub overview: Overview,
    pub output: String,
    pub kept: [&'static str; 5],
    /// The types that no provider defines.
    pub own_types: BTreeSet<String>,
    #[serde(skip)]
    pub warning: Option<Warning>,
}

impl Body for RedactReport {
    fn warnings(&self) -> Vec<Warning> {
        Vec::from_iter(self.warning.clone())
    }
}

/// `output` is a new file, or `-`.
pub fn write_redacted(
    context: Context<'_>,
    source: &StateSource,
    output: &Path,
) -> Result<RedactReport> {
    let state = Loaded::load(context, source)?.state;
    let text = context.with_spinner("Redacting", || redact(&state, &vocabulary()))?;
    let copy = State::from_bytes(text.clone().into_bytes())?;

    let registry = Registry::with(&[])?;
    let [before, after] = [&state, &copy].map(|state| -> BTreeSet<String> {
        let findings = [verdicts_on(state), suggestions(state, &registry.recipes)].concat();
        let name = |finding: Verdict| {
            finding
                .recipe
                .clone()
                .filter(|_| finding.is(&codes::RECIPE_APPLIES))
                .unwrap_or(finding.code.name.to_owned())
        };
        findings.into_iter().map(name).collect()
    });
    let differing: Vec<String> = before.symmetric_difference(&after).cloned().collect();

    if output == Path::new("-") {
        context
            .console
            .send_state(&[text.as_bytes()])
            .map_err(|cause| Error::io("write to", Path::new("standard output"), cause))?;
    } else {
        create_new(output, &text)?;
    }
    let components = copy
        .resources
        .iter()
        .filter(|resource| !resource.custom && !resource.is_root());
    Ok(RedactReport {
        overview: Overview::of(&state),
        output: output.display().to_string(),
        kept: KEPT,
        own_types: components
            .map(|resource| resource.type_token.clone())
            .collect(),
        warning: (!differing.is_empty()).then_some(Warning::RedactionChangesFindings(differing)),
    })
}

/// The keys in the paths of the built-in recipes.
fn vocabulary() -> HashSet<String> {
    static PATHS: Pattern = Pattern::new(r"[$@](?:\.\.?[\w*]+|\[[^\]]*\])+");
    let rules = EMBEDDED
        .iter()
        .filter_map(|embedded| embedded.text.split("\ntests:").next());
    let paths = rules
        .flat_map(|text| PATHS.all(text))
        .filter_map(|found| Some(found.get(0)?.as_str()));
    let keys = paths.flat_map(|path| {
        path.split(['$', '@', '[', ']', '\'', ','])
            .flat_map(|part| {
                // A quoted key may have dots in it.
                iter::once(part).chain(part.split(['.', ' ', ')']))
            })
    });
    keys.map(str::to_owned).collect()
}

//! A refresh or a delete that fails on what Pulumi stored of an earlier program.

use super::context::{Context, Rule};
use super::failure::Failure;
use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::stale::code::{code_of, dynamic_entries, is_dynamic, path_cure};
use crate::pattern::Pattern;

pub const RULES: &[Rule] = &[code, settings];

static MISSING_MODULE: Pattern = Pattern::new(r"Cannot find module '([^']+)'");
/// What a language says of a fault in the code itself, as opposed to a refusal that the code passes on.
static BROKEN: Pattern = Pattern::new(concat!(
    r"\b(?:Type|Reference|Syntax|Name|Attribute|Key|Import|ModuleNotFound|Unpickling)Error\b",
    r"|is not (?:a function|defined)|Cannot read propert|No module named",
));
/// A frame of the host that runs a dynamic provider.
static IN_HOST: Pattern = Pattern::new(r"cmd/dynamic-provider/|pulumi/dynamic/__main__");

fn code(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let is_of_dynamic = failure
        .resource
        .map_or_else(|| IN_HOST.is_in(failure.message), is_dynamic);
    if !is_of_dynamic || !failure.used_stored_settings() {
        return None;
    }
    let Some(module) = MISSING_MODULE.captures(failure.message) else {
        let verdict = Verdict::new(&codes::STALE_CODE, "The code of a dynamic provider fails.");
        return BROKEN
            .is_in(failure.message)
            .then(|| verdict.likely(Test::Preview));
    };
    let entries = context.case.state.into_iter().flat_map(dynamic_entries);
    let holders =
        entries.filter(|(_, entry)| code_of(entry).is_some_and(|it| it.contains(&module[1])));
    let urns: Vec<_> = holders.map(|(_, entry)| entry.urn).collect();
    if urns.is_empty() {
        let fact = format!("A dynamic provider cannot load `{}`.", &module[1]);
        return Some(Verdict::new(&codes::STALE_CODE, &fact).likely(Test::Preview));
    }
    let fact = format!(
        "Its stored code loads `{}`, which is not there.",
        &module[1]
    );
    Some(Verdict::new(&codes::STALE_CODE, &fact).cured_by([path_cure(&module[1], urns)]))
}

/// The provider cannot get in, and the configuration no longer has the settings that it used.
fn settings(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let code = &failure.family?.code;
    if !failure.used_stored_settings()
        || ![codes::UNREACHABLE.name, codes::ACCESS_DENIED.name].contains(&code.as_str())
    {
        return None;
    }
    let provider = context.directory.provider_of(failure.resource?)?;
    let mut of_state = context.case.of_state.iter();
    let stale =
        of_state.find(|it| it.is(&codes::STALE_SETTINGS) && it.urns.contains(&provider.urn))?;
    let fact = "This run used stored settings that the configuration no longer has.";
    Some(Verdict {
        severity: codes::UNREACHABLE.severity,
        offers: stale.offers.clone(),
        ..Verdict::new(&codes::STALE_SETTINGS, fact).likely(Test::Preview)
    })
}

//! The errors that any provider, or Pulumi itself, may give; and what the state adds to each.

use super::context::{Context, Rule};
use super::failure::Failure;
use super::refusals::Cause;
use crate::check::certainty::{Support, Test};
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::verdict::Verdict;
use crate::diagnose::directory::Directory;
use crate::diagnose::message::words;
use crate::pattern::Pattern;
use crate::prose::Prose;
use crate::runs::transcript::Doing;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::count;

pub const RULES: &[Rule] = &[explain];

static CREDENTIAL: Pattern =
    Pattern::new(r"(?i)(?:token|password|secret|secretKey|api_?key|credentials|kubeconfig)$");
static PLUGIN: Pattern = Pattern::new(
    r"(?:plugin '?pulumi-resource-|pulumi-resource-|plugin '?)([a-z][a-z0-9-]*?)(?:'.{0,60}?version |-|@| )v?(\d+\.\d+\.\d+)",
);

pub fn explain(failure: &Failure<'_>, context: &Context<'_>) -> Option<Verdict> {
    let (family, directory) = (failure.family?, context.directory);
    let mut verdict = Verdict::new(Code::named(&family.code)?, &family.cause);
    if let Some(hint) = &family.hint {
        verdict = verdict.hinted(Prose::template(hint));
    }
    // Words alone show a cause only where they are Pulumi's own.
    verdict = match verdict.support {
        _ if family.is_pulumis_own => verdict.shown(),
        Support::Shown => verdict.likely(Test::AskProviders),
        _ => verdict,
    };
    if verdict.is(&codes::ACCESS_DENIED)
        && let Some((fact, cures)) = stored_credential(failure, context)
    {
        return Some(verdict.adding(&fact).cured_by(cures));
    }
    if let Some(steps) = context
        .steps
        .as_ref()
        .filter(|_| verdict.is(&codes::REPLACEMENT_STOPPED))
    {
        let is_unasked = failure
            .urn
            .as_ref()
            .is_some_and(|urn| steps.replaced_unasked.contains(urn));
        return Some(verdict.hinted(if is_unasked {
            "Leave it protected: the program did not ask for this replacement."
        } else {
            "Read why it would be replaced. Only if you mean to lose the object, run `pulumi state unprotect`."
        }));
    }
    let cures = if verdict.is(&codes::TYPE_REMOVED) {
        for_removed_type(failure, directory)
    } else if verdict.is(&codes::UNREACHABLE) {
        for_hopeless_delete(
            failure,
            "Last, and only if what held it is gone for good: forget it",
        )
    } else if verdict.is(&codes::UNDELETABLE) {
        for_hopeless_delete(failure, "If the object is to stay, forget it")
    } else if verdict.is(&codes::PLUGIN_MISSING) {
        for_missing_plugin(failure, directory)
    } else {
        None
    };
    Some(verdict.cured_by(cures.unwrap_or_default()))
}

/// One resource that is refused lacks a permission. Where all of a provider's are, its login is at fault.
fn stored_credential(failure: &Failure<'_>, context: &Context<'_>) -> Option<(String, Vec<Cure>)> {
    let directory = context.directory;
    let provider = directory.provider_of(failure.resource.filter(|_| failure.is_error)?)?;
    let failed = *context.failed_by_provider.get(&provider.serial)?;
    let managed = directory.managed_by(provider).len();
    let is_of_login = failed > 1 || Cause::of(&failure.bare) == Cause::CutOff;
    if !failure.used_stored_settings() || !is_of_login || failed * 2 <= managed {
        return None;
    }
    let settings = directory.open(provider)?;
    let mut stored = settings.get("inputs")?.members().iter();
    let key = &stored
        .find(|it| CREDENTIAL.is_in(&it.key) && !it.value.is_empty())?
        .key;
    let fact = format!(
        "It struck {failed} of the {} of the provider `{}`, and this run used the `{key}` that the \
         state holds for it, which may have expired.",
        count(managed, "resource"),
        provider.urn.name()
    );
    let replace = Cure::recipe("set-provider-config")
        .with("key", key)
        .labelled(format!("Store a new `{key}`"));
    let remove = Cure::recipe("strip-provider-credentials")
        .labelled("Remove it, so that the environment's is used");
    Some((
        fact,
        [remove, replace].map(|cure| cure.on(&provider.urn)).into(),
    ))
}

fn for_removed_type(failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Vec<Cure>> {
    let of_type: &[&Resource] = match failure.resource {
        Some(failing) => directory.of_type(&failing.type_token),
        None => words(&failure.text)
            .map(|word| directory.of_type(word))
            .find(|found| !found.is_empty())?,
    };
    let token = &of_type.first()?.type_token;
    let targets: Vec<Urn> = of_type
        .iter()
        .map(|resource| resource.urn.clone())
        .collect();
    let cures = [
        Cure::recipe("change-type")
            .with("from", token)
            .labelled("It was renamed: give it the new type"),
        Cure::recipe("forget-removed-type").labelled("Last, if nothing took its place: forget it"),
    ];
    Some(
        cures
            .map(|cure| Cure {
                targets: targets.clone(),
                ..cure
            })
            .into(),
    )
}

fn for_hopeless_delete(failure: &Failure<'_>, label: &str) -> Option<Vec<Cure>> {
    let resource = failure
        .resource
        .filter(|it| it.custom && failure.doing == Some(Doing::Delete))?;
    Some(vec![Cure {
        is_last_resort: true,
        ..Cure::recipe("forget-gone-resource")
            .on(&resource.urn)
            .labelled(label)
    }])
}

fn for_missing_plugin(failure: &Failure<'_>, directory: &Directory<'_>) -> Option<Vec<Cure>> {
    let named = PLUGIN.captures(failure.message)?;
    let (package, version) = (&named[1], &named[2]);
    let keys = &directory.state?.keys;
    let providers = directory
        .of_type(&format!("pulumi:providers:{package}"))
        .iter();
    let of_version = providers.filter(|it| {
        it.own_version(keys)
            .is_some_and(|own| own.to_string() == version)
    });
    let targets: Vec<Urn> = of_version.map(|provider| provider.urn.clone()).collect();
    let cure = Cure::recipe("set-provider-version")
        .with("package", package)
        .with("from", version)
        .labelled("If that version cannot be had, let the state name another");
    (!targets.is_empty()).then(|| {
        vec![Cure {
            targets,
            is_last_resort: true,
            ..cure
        }]
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::diagnose::message::bare;
    use crate::diagnose::testing::{entry, of_error};
    use crate::facts::errors::Family;

    #[test]
    fn every_family_names_a_code_and_needs_no_name_to_be_told() {
        for family in Family::all() {
            assert!(Code::named(&family.code).is_some(), "{}", family.code);
            for sample in &family.samples {
                assert_eq!(
                    Family::of(&bare(&[], sample)).map(|it| &it.cause),
                    Some(&family.cause),
                    "{sample}"
                );
            }
        }
    }

    #[test]
    fn one_refusal_blames_the_stored_token_only_if_it_is_of_the_login() {
        let provider = entry("pulumi:providers:a", "p", json!({"token": "t"}));
        let mut failing = entry("a:b:C", "x", json!({}));
        failing["provider"] = json!(format!("{}::p-id", provider["urn"].as_str().unwrap()));
        let state = [failing, provider];
        for (said, is_blamed) in [("authentication failed", true), ("AccessDenied", false)] {
            let found = of_error(&state, &format!("deleting it: {said}"));
            assert_eq!(!found[0].cures.is_empty(), is_blamed, "{said}");
        }
    }
}

//! The errors that any provider, or Pulumi itself, may give; and what the state adds to each.

use super::directory::Directory;
use super::failure::Failure;
use super::wording::words;
use crate::check::codes::{self, Code};
use crate::check::cure::Cure;
use crate::check::finding::Finding;
use crate::diagnose::pattern::Pattern;
use crate::diagnose::transcript::Doing;
use crate::facts::errors::Family;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::count;

static CREDENTIAL: Pattern =
    Pattern::new(r"(?i)(?:token|password|secret|secretKey|api_?key|credentials|kubeconfig)$");
static PLUGIN: Pattern = Pattern::new(
    r"(?:plugin '?pulumi-resource-|pulumi-resource-|plugin '?)([a-z][a-z0-9-]*?)(?:'.{0,60}?version |-|@| )v?(\d+\.\d+\.\d+)",
);

/// `failed_alike` is how many resources of the same provider failed in this run.
pub fn explain(
    failure: &Failure<'_>,
    directory: &Directory<'_>,
    failed_alike: usize,
) -> Option<Finding> {
    let family = Family::of(&failure.bare)?;
    let mut finding = Finding::new(Code::named(&family.code)?, &family.cause);
    if let Some(hint) = &family.hint {
        finding.hint.clone_from(hint);
    }
    if finding.is(&codes::ACCESS_DENIED)
        && let Some((fact, cures)) = stored_credential(failure, directory, failed_alike)
    {
        finding.message += &format!(" {fact}");
        return Some(finding.cured_by(cures));
    }
    let cures = if finding.is(&codes::TYPE_REMOVED) {
        for_removed_type(failure, directory)
    } else if finding.is(&codes::UNREACHABLE) {
        for_hopeless_delete(failure)
    } else if finding.is(&codes::PLUGIN_MISSING) {
        for_missing_plugin(failure, directory)
    } else {
        None
    };
    Some(finding.cured_by(cures.unwrap_or_default()))
}

/// One resource that is refused lacks a permission. Where all of a provider's are, its login is at fault.
fn stored_credential(
    failure: &Failure<'_>,
    directory: &Directory<'_>,
    failed: usize,
) -> Option<(String, Vec<Cure>)> {
    let provider = directory.provider_of(failure.resource?)?;
    let managed = directory.managed_by(provider).len();
    if !failure.used_stored_settings() || failed * 2 <= managed {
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

fn for_hopeless_delete(failure: &Failure<'_>) -> Option<Vec<Cure>> {
    let resource = failure
        .resource
        .filter(|it| it.custom && failure.doing == Some(Doing::Delete))?;
    let label = "Last, and only if what held it is gone for good: forget it";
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
    use super::*;
    use crate::diagnose::errors::wording::bare;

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
}

//! What a provider's answers show when taken together: its account, and what it left unanswered.

use std::sync::Arc;

use super::entries::{WHOSE_ACCOUNT, is_amiss, of_entry};
use super::sentences::whereabouts;
use crate::asking::account::Account;
use crate::asking::anew::Existence;
use crate::asking::consult::Consultation;
use crate::asking::provider::DiffResult;
use crate::asking::question::ProviderCase;
use crate::check::certainty::{Danger, Test};
use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::secrets::texts::SecretTexts;
use crate::words::{at_most, count};

/// `consulted` are the answers of the provider of `case`.
pub fn of_case(
    case: &ProviderCase,
    account: Account,
    consulted: &[Consultation],
    secrets: &Arc<SecretTexts>,
) -> Vec<Verdict> {
    let mut found = Vec::from_iter(of_account(case, account, consulted));
    let is_told =
        |it: &&Consultation| account == Account::Another && it.existence != Existence::NotLookedFor;
    for consultation in consulted.iter().filter(|it| !is_told(it)) {
        let urn = &consultation.stored().urn;
        found.extend(of_entry(consultation, secrets).map(|it| it.about(urn)));
    }
    found.extend(unread_together(case, consulted));
    found.extend(of_closed(case));
    found
}

fn of_account(
    case: &ProviderCase,
    account: Account,
    consulted: &[Consultation],
) -> Option<Verdict> {
    let amiss: Vec<&Consultation> = consulted.iter().filter(|it| is_amiss(it)).collect();
    if account == Account::InDoubt && amiss.is_empty() {
        let fact = "The provider does not find all of the stack's objects, and only names speak for the others. The credentials may be for another account or server.";
        return Some(
            Verdict::new(&codes::CANNOT_TELL, fact)
                .on(&case.provider, "")
                .hinted(WHOSE_ACCOUNT),
        );
    }
    if account != Account::Another {
        return None;
    }
    let namesake = amiss.iter().find_map(|it| match &it.existence {
        Existence::Namesake(key) => Some(format!(
            " What has the name of {} has another `{key}`, as it also has if it was made again.",
            it.stored().urn.name()
        )),
        _ => None,
    });
    let names = amiss.iter().map(|it| it.stored().urn.name().to_owned());
    let fact = if amiss.is_empty() {
        "The provider does not find the stack's other objects.".to_owned()
    } else {
        format!(
            "The provider does not find {} of its {}: {}.{}",
            amiss.len(),
            count(case.managed, "resource"),
            at_most(5, names).join(", "),
            namesake.unwrap_or_default()
        )
    };
    let verdict = Verdict::new(&codes::WRONG_ACCOUNT, &fact)
        .likely(Test::PreviewRefresh)
        .endangering(Danger::RefreshDrops)
        .on(&case.provider, "");
    Some(verdict.also_about(amiss.iter().map(|it| &it.stored().urn)))
}

pub fn of_closed(case: &ProviderCase) -> Option<Verdict> {
    let first = case.closed.first()?;
    let fact = format!(
        "No provider was asked about {} with a secret that cannot be opened.",
        count(case.closed.len(), "resource")
    );
    let verdict = Verdict::new(&codes::CANNOT_TELL, &fact)
        .on(first, "")
        .hinted(
            case.opener
                .hint("use `--stack NAME` or a `--show-secrets` export"),
        );
    Some(verdict.also_about(case.closed.iter().map(|it| &it.urn)))
}

/// A provider that could not be started, or that stopped answering. `cause` is a sentence.
pub fn of_silence(case: &ProviderCase, answered: usize, cause: &str) -> Verdict {
    let unasked = case.questions.len() + case.closed.len() - answered;
    let fact = format!(
        "{cause} So nothing is known of {}.",
        count(unasked, "resource")
    );
    Verdict::new(&codes::PROVIDER_UNAVAILABLE, &fact).on(&case.provider, "")
}

/// Objects that cannot be read mostly have one cause, such as the credentials.
fn unread_together(case: &ProviderCase, consulted: &[Consultation]) -> Option<Verdict> {
    let sound = consulted
        .iter()
        .filter(|it| it.diff == DiffResult::Takes && !it.question.is_named);
    let unread: Vec<&Consultation> = sound
        .filter(|it| matches!(it.existence, Existence::Unknown(_)))
        .collect();
    let first = unread.first()?;
    let fact = format!(
        "The provider has no objection to {}, but could not look in the cloud. {}: {}",
        count(unread.len(), "resource"),
        first.stored().urn.label(),
        whereabouts(&first.existence)
    );
    let verdict = Verdict::new(&codes::CANNOT_TELL, &fact).on(&case.provider, "");
    Some(verdict.also_about(unread.iter().map(|it| &it.stored().urn)))
}

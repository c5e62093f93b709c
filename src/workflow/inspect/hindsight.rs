//! Looking a diagnosis up in the stack's history, and offering the way back.

use std::collections::HashMap;

use super::load::Loaded;
use super::other_stacks::other_stacks;
use super::past::{under_present_name, updates_of};
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::diagnose::advice::way_back::{WayBack, moved};
use crate::diagnose::history::{Agent, Moment, PastSearch, Recollection};
use crate::error::Result;
use crate::grouping::grouped;
use crate::interrupt::check_interrupted;
use crate::json::path::PropertyPath;
use crate::pulumi::updates::Update;
use crate::state::urn::Urn;
use crate::words::{at_most, count};
use crate::workflow::context::Context;

/// Each offer is planned against the whole state.
const MOST_OFFERS: usize = 20;

/// Adds to each finding what the history says of it. A source without a history leaves them as they are.
pub fn look_back(
    context: Context<'_>,
    loaded: &Loaded,
    findings: &mut [&mut Finding],
) -> Result<()> {
    let (source, now) = (&loaded.source, &loaded.state);
    let mut search = PastSearch::new(now, findings);
    if !search.wants_more() {
        return Ok(());
    }
    let updates = match updates_of(context, source) {
        Ok(updates) => updates,
        Err(_) if source.stack().is_none() => return Ok(()),
        Err(error) => {
            say_of_the_rest(
                findings,
                &format!("The history was not searched: {}.", error.message()),
            );
            return Ok(());
        }
    };
    let arguments = source.arguments();
    let mut offers_left = MOST_OFFERS;
    for update in updates.all.iter().rev() {
        check_interrupted()?;
        if !search.wants_more() {
            break;
        }
        let Ok(old) = context.with_spinner("Searching the history", || updates.state_after(update))
        else {
            break;
        };
        let passphrase = source.stack().and_then(|stack| stack.passphrase.as_ref());
        let old = under_present_name(old.with_passphrase_if(passphrase), now);
        context.note_secrets(&old);
        let from = update.version.to_string();
        let mut found = search.see(&old, moment(update));
        let moved = if found.iter().any(|it| it.path.is_none()) {
            moved(&old, now, || other_stacks(context, loaded))
        } else {
            HashMap::new()
        };
        found.retain(|it| !tell_if_moved(findings[it.finding], it, &moved));
        let way_back = WayBack {
            now,
            arguments: &arguments,
            is_live: source.stack().is_some(),
            old: &old,
            from: &from,
            moved: &moved,
        };
        for own in grouped(&found, |&it| it.finding) {
            tell(findings[own[0].finding], &own, update);
        }
        give_offers(&way_back, &found, findings, &mut offers_left);
    }
    if search.depth == updates.all.len()
        && let Some(oldest) = updates.all.first()
    {
        doubt_creates_after(oldest, findings);
    }
    let searched = match (search.depth, updates.all.len()) {
        (0, _) => "No earlier state could be read.".to_owned(),
        (depth, all) if depth == all => format!(
            "Nothing in the whole history, of {}, explains it.",
            count(all, "update")
        ),
        (depth, all) => format!(
            "Nothing in the last {depth} of {all} updates explains it; `stackmend log STATE` reads further."
        ),
    };
    say_of_the_rest(findings, &searched);
    Ok(())
}

/// What the oldest update dropped is in no state. If that was a refresh, a create may be of one of those.
fn doubt_creates_after(oldest: &Update, findings: &mut [&mut Finding]) {
    let Some(dropped @ 1..) = oldest.deletes.filter(|_| oldest.kind == "refresh") else {
        return;
    };
    for finding in findings {
        if finding.is(&codes::REAL_CHANGE)
            && finding.extra.history.is_none()
            && finding.asks_after_lost()
        {
            finding.take_verdict(Finding::new(
                &codes::LOST_RESOURCE,
                "The program declares it, and a refresh may have dropped it.",
            ));
            finding.extra.history = Some(format!(
                "The refresh of {} dropped {}, and there is no earlier state to say which.",
                oldest.time,
                count(dropped, "resource")
            ));
        }
    }
}

/// Returns whether the resource that `found` is about went to another stack.
fn tell_if_moved(
    finding: &mut Finding,
    found: &Recollection,
    moved: &HashMap<Urn, String>,
) -> bool {
    let Some(stack) = moved.get(&found.urn).filter(|_| found.path.is_none()) else {
        return false;
    };
    finding.extra.history = Some(format!("{} was moved to `{stack}`.", found.urn.name()));
    finding.hint = format!(
        "Do not run `up` before {} is out of this program. Read what you need of it through a stack reference.",
        found.urn.name()
    );
    true
}

fn moment(update: &Update) -> Moment {
    Moment {
        version: update.version,
        time: update.time.clone(),
        kind: update.kind.clone(),
        deletes: update.deletes != Some(0),
    }
}

/// What the history has goes ahead of any other cure.
fn give_offers(
    way_back: &WayBack<'_>,
    found: &[Recollection],
    findings: &mut [&mut Finding],
    offers_left: &mut usize,
) {
    let lost = offer_for_lost(way_back, found);
    for recollection in found.iter().filter(|it| it.is_worth_restoring) {
        let offer = match recollection.path {
            None => lost.clone(),
            Some(_) if *offers_left == 0 => None,
            Some(_) => {
                *offers_left -= 1;
                offer_for_value(way_back, recollection)
            }
        };
        let offers = &mut findings[recollection.finding].offers;
        if let Some(offer) = offer.filter(|offer| !offers.contains(offer)) {
            offers.insert(0, offer);
        }
    }
}

/// A change that the program asks for needs no word on the history.
fn say_of_the_rest(findings: &mut [&mut Finding], words: &str) {
    for finding in findings {
        if !finding.extra.inquiries.is_empty() && !finding.is(&codes::REAL_CHANGE) {
            finding
                .extra
                .history
                .get_or_insert_with(|| words.to_owned());
        }
    }
}

/// One command for all that one update still had, since a child cannot come back without its parent.
fn offer_for_lost(way_back: &WayBack<'_>, found: &[Recollection]) -> Option<Offer> {
    let lost = found
        .iter()
        .filter(|it| it.path.is_none() && it.is_worth_restoring);
    let mut urns: Vec<Urn> = lost.map(|it| it.urn.clone()).collect();
    urns.dedup();
    let is_by_edit = found.iter().all(|it| matches!(it.agent, Agent::Edit));
    let offer = match urns.len() {
        0 => return None,
        // An update stops at its first failures, so more may be lost than has failed yet.
        2.. if is_by_edit => way_back
            .of_all_lost()
            .or_else(|_| way_back.of_resources(&urns)),
        _ => way_back.of_resources(&urns),
    };
    let offer = offer.ok()?;
    let summary = format!(
        "{} from update {}, unless the cloud has lost that too",
        offer.summary, way_back.from
    );
    Some(Offer {
        summary,
        shows_summary: true,
        ..offer
    })
}

fn offer_for_value(way_back: &WayBack<'_>, value: &Recollection) -> Option<Offer> {
    let path = value.path.as_ref()?;
    // Who edits an input edits its output too, and the plain path takes back both.
    let path = match path.property() {
        Some(property) if path.field() == Some("inputs") => PropertyPath(property.to_vec()),
        _ => path.clone(),
    };
    let offer = way_back
        .of_value(std::slice::from_ref(&value.urn), &path)
        .ok()?;
    let summary = format!(
        "{} of {}, from update {}",
        offer.summary,
        value.urn.name(),
        way_back.from
    );
    Some(Offer {
        summary,
        shows_summary: true,
        ..offer
    })
}

fn tell(finding: &mut Finding, found: &[&Recollection], update: &Update) {
    let first = found[0];
    let what = at_most(
        3,
        found.iter().map(|it| match &it.path {
            Some(path) if finding.urn.as_deref() == Some(it.urn.as_str()) => {
                format!("another `{path}`")
            }
            Some(path) => format!("another `{path}` for {}", it.urn.name()),
            None => it.urn.name().to_owned(),
        }),
    );
    let verb = if first.path.is_some() {
        "changed"
    } else {
        "dropped"
    };
    let by = match &first.agent {
        Agent::Edit => format!("No update {verb} that, so an import or `pulumi state` did."),
        Agent::Refresh(it) if first.path.is_some() && !first.is_worth_restoring => {
            format!(
                "The refresh of {} (update {}) read the present one from the cloud.",
                it.time, it.version
            )
        }
        Agent::Refresh(it) if first.path.is_none() => format!(
            "The refresh of {} (update {}) dropped that, as one also does with another account's credentials.",
            it.time, it.version
        ),
        Agent::Refresh(it) => format!(
            "The refresh of {} (update {}) {verb} that.",
            it.time, it.version
        ),
        Agent::Update(it) => format!("Update {}, of {}, {verb} that.", it.version, it.time),
    };
    let told = format!(
        "After update {} ({}), the state had {}. {by}",
        update.version,
        update.time,
        what.join(", ")
    );
    finding.extra.history = Some(
        finding
            .extra
            .history
            .take()
            .map_or(told.clone(), |earlier| format!("{earlier} {told}")),
    );
    finding.also_about(found.iter().map(|it| &it.urn));
    if finding.is(&codes::REAL_CHANGE) && (first.is_worth_restoring || first.path.is_some()) {
        doubt_real_change(finding, first);
    } else if first.is_worth_restoring
        && (finding.is(&codes::NO_KNOWN_CAUSE) || finding.is(&codes::PREVIEW_FAILED))
    {
        finding.hint = "That edit may be the cause. Unless it was meant, take it back.".to_owned();
    }
}

/// The history shows that the state changed, and the program did not.
fn doubt_real_change(finding: &mut Finding, found: &Recollection) {
    let is_create = finding.asks_after_lost();
    let verdict = match found.agent {
        _ if is_create => Finding::new(
            &codes::LOST_RESOURCE,
            "The program declares it, and the state once had it.",
        ),
        Agent::Refresh(_) => Finding::new(
            &codes::STATE_CHANGED,
            "The program did not change: the cloud did, and a refresh recorded that.",
        )
        .hinted("If the cloud is right, put its value in the program. `up` would undo it."),
        Agent::Edit | Agent::Update(_) => Finding::new(
            &codes::STATE_CHANGED,
            "The program did not change: the stored input was edited.",
        ),
    };
    finding.take_verdict(verdict);
    if finding.extra.op.as_deref() == Some("replace") || is_create {
        finding.hint.insert_str(0, "Do not run `up`. ");
        finding.extra.is_unasked_loss = true;
        finding.severity = finding.severity.min(Severity::Warning);
    }
}

//! Gathering what a stack's history has to say, and trying the way back.

use std::collections::HashMap;

use super::past::{under_present_name, updates_of};
use crate::check::cure::Offer;
use crate::check::inquiry::Inquiry;
use crate::diagnose::advice::way_back::{WayBack, moved};
use crate::diagnose::history::past::{Agent, Extent, Moment, Past, Recollection};
use crate::diagnose::history::search::PastSearch;
use crate::error::Result;
use crate::interrupt::check_interrupted;
use crate::json::path::PropertyPath;
use crate::pulumi::updates::Update;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::other_stacks::other_stacks;

/// Each offer is planned against the whole state.
const MOST_OFFERS: usize = 20;

pub fn search_history(
    context: Context<'_>,
    loaded: &Loaded,
    inquiries: Vec<Inquiry>,
) -> Result<Past> {
    let (source, now) = (&loaded.source, &loaded.state);
    let mut past = Past::default();
    let updates = match updates_of(context, source) {
        Ok(updates) => updates,
        Err(_) if source.stack().is_none() => return Ok(past),
        Err(error) => {
            past.extent = Extent::Unreadable(error.message().to_owned());
            return Ok(past);
        }
    };
    let arguments = source.arguments();
    let mut search = PastSearch::new(now, inquiries);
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
        let passphrase = now.keys.passphrase.as_ref();
        let old = under_present_name(old.with_passphrase_if(passphrase), now);
        context.note_secrets(&old);
        let mut answered = search.see(&old, moment(update));
        let mut found: Vec<&mut Recollection> =
            answered.iter_mut().flat_map(|(_, it)| it).collect();
        let moved = if found.iter().any(|it| it.path.is_none()) {
            moved(&old, now, || other_stacks(context, loaded))
        } else {
            HashMap::new()
        };
        let way_back = WayBack {
            now,
            arguments: &arguments,
            is_live: source.stack().is_some(),
            old: &old,
            from: &update.version.to_string(),
            moved: &moved,
        };
        give_offers(&way_back, &mut found, &mut offers_left);
        past.recollections.extend(answered);
    }
    let (searched, of) = (search.depth, updates.all.len());
    let oldest = updates
        .all
        .first()
        .filter(|it| searched == of && it.kind == "refresh");
    Ok(Past {
        changed_by_program: search.changed_by_program,
        extent: Extent::Searched {
            updates: searched,
            of,
        },
        dropped_at_first: oldest
            .and_then(|it| Some((it.time.clone(), it.deletes.filter(|it| *it > 0)?))),
        ..past
    })
}

fn moment(update: &Update) -> Moment {
    Moment {
        version: update.version,
        time: update.time.clone(),
        kind: update.kind.clone(),
        succeeded: update.result == "succeeded",
        is_targeted: update.is_targeted,
        deletes: update.deletes != Some(0),
    }
}

fn give_offers(way_back: &WayBack<'_>, found: &mut [&mut Recollection], offers_left: &mut usize) {
    for it in found.iter_mut().filter(|it| it.path.is_none()) {
        it.moved_to = way_back.moved.get(&it.urn).cloned();
    }
    let lost = offer_for_lost(way_back, found);
    for it in found
        .iter_mut()
        .filter(|it| it.is_worth_restoring && it.moved_to.is_none())
    {
        it.offer = match &it.path {
            None => lost.clone(),
            Some(_) if *offers_left == 0 => None,
            Some(path) => {
                *offers_left -= 1;
                offer_for_value(way_back, &it.urn, path)
            }
        };
    }
}

/// One command for all that one update still had, since a child cannot come back without its parent.
fn offer_for_lost(way_back: &WayBack<'_>, found: &[&mut Recollection]) -> Option<Offer> {
    let lost = found
        .iter()
        .filter(|it| it.path.is_none() && it.is_worth_restoring && it.moved_to.is_none());
    let mut urns: Vec<Urn> = lost.map(|it| it.urn.clone()).collect();
    urns.sort();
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
    Some(Offer {
        summary: format!(
            "{} from update {}, unless the cloud has lost that too",
            offer.summary, way_back.from
        ),
        shows_summary: true,
        ..offer
    })
}

fn offer_for_value(way_back: &WayBack<'_>, urn: &Urn, path: &PropertyPath) -> Option<Offer> {
    // Who edits an input edits its output too, and the plain path takes back both.
    let path = match path.property() {
        Some(property) if path.field() == Some("inputs") => PropertyPath(property.to_vec()),
        _ => path.clone(),
    };
    let offer = way_back.of_value(std::slice::from_ref(urn), &path).ok()?;
    Some(Offer {
        summary: format!(
            "{} of {}, from update {}",
            offer.summary,
            urn.name(),
            way_back.from
        ),
        shows_summary: true,
        ..offer
    })
}

//! Gathering what only a handover needs: the last `up`'s state, and the values that the cloud holds.

use std::collections::HashMap;

use super::answers::Answers;
use super::backend::past::{under_present_name, updates_of};
use super::load::Loaded;
use super::providers::Providers;
use crate::asking::cloud::CloudValues;
use crate::asking::consult::Consultation;
use crate::asking::provider::Provider;
use crate::diagnose::case::Case;
use crate::diagnose::handover::compile::Request;
use crate::diagnose::handover::report::Handover;
use crate::diagnose::handover::sources::{ObjectRead, Sources};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::state::State;
use crate::workflow::context::Context;

const MOST_UPDATES: usize = 5;

/// What is to be handed over.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// With none, the resources that the symptoms are about.
    pub targets: &'a [String],
    /// All of each, whatever its size.
    pub is_whole: bool,
}

pub struct Gathered<'a> {
    pub case: &'a Case<'a>,
    pub loaded: Option<&'a Loaded>,
    pub heard: Option<(&'a Providers, &'a Answers)>,
}

impl Gathered<'_> {
    pub fn hand_over(
        &self,
        context: Context<'_>,
        request: &Request<'_>,
        is_whole: bool,
    ) -> Result<Handover> {
        let mut begun = Handover::default();
        let past = self
            .loaded
            .map(|it| last_up(context, it, &mut begun.updates));
        let last_up = past.transpose().unwrap_or_else(|error| {
            let gap = format!("The inputs of the last `up`: {}.", error.message());
            begun.not_seen.push(gap.into());
            None
        });
        let consulted = self.heard.map_or(&[][..], |(_, it)| &it.consulted);
        let mut sources = Sources::new(self.case, last_up.as_ref(), consulted, is_whole);
        if let Some((providers, answers)) = self.heard {
            let urns = request.resources(&sources)?;
            let read = providers.follow_up(context, answers, |plugin, it| {
                let urn = urns.iter().find(|urn| **urn == it.stored().urn)?;
                Some((urn.clone(), read_object(plugin, it)?))
            })?;
            sources.cloud = HashMap::from_iter(read.into_values());
        }
        request.compile(&sources, begun)
    }
}

/// The state that the last `up` which succeeded left. `lines` gets the newest updates.
fn last_up(context: Context<'_>, loaded: &Loaded, lines: &mut Vec<String>) -> Result<State> {
    let updates = updates_of(context, &loaded.source)?;
    let newest = || updates.all.iter().rev();
    lines.extend(
        newest()
            .take(MOST_UPDATES)
            .map(|it| format!("{}: {} at {}, {}", it.version, it.kind, it.time, it.result)),
    );
    let update = newest()
        .find(|it| it.kind == "update" && it.result == "succeeded")
        .ok_or_else(|| Error::input("the history has none that succeeded"))?;
    let old = context.with_spinner("Reading the history", || updates.state_after(update))?;
    let old = old.with_passphrase_if(loaded.state.keys.passphrase.as_ref());
    let old = under_present_name(old, &loaded.state);
    context.note_secrets(&old);
    Ok(old)
}

/// An entry that its provider cannot read is sent as it would be put right.
fn read_object(plugin: &dyn Provider, consultation: &Consultation) -> Option<ObjectRead> {
    let corrected = consultation.anew.as_ref().map(|it| &it.entry);
    let mut entries = [consultation.stored()].into_iter().chain(corrected);
    let (entry, values) = entries.find_map(|entry| {
        let entry = consultation.is_read().then_some(entry)?;
        Some((
            entry,
            CloudValues::read(plugin, entry, &Json::default()).ok()??,
        ))
    })?;
    let mut to_keep = values.inputs_to_keep(plugin, entry).ok()?;
    // What another resource manages is not this one's to declare.
    let managed = consultation
        .foreign_values
        .iter()
        .filter(|it| it.manager.is_some());
    to_keep.retain(|(path, _)| managed.clone().all(|it| path.field() != Some(&it.key)));
    Some(ObjectRead { values, to_keep })
}

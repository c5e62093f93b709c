//! The verdicts on what is stale, and the `sync` that renews it.

use super::code::{self, code_of, dynamic_entries, paths_in};
use super::renewal::{Present, Renewal};
use super::settings;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::verdict::Verdict;
use crate::diagnose::advice::Setting;
use crate::state::State;
use crate::state::urn::Urn;

pub fn renewals(state: &State, present: &Present) -> Vec<Renewal> {
    let mut all = settings::renewals(state, present);
    all.extend(code::renewals(state, present));
    all
}

pub fn sync_offer(setting: Setting<'_>) -> Offer {
    Offer {
        summary: "Take it anew from the program and its configuration".to_owned(),
        args: [
            &["sync".to_owned()],
            setting.arguments,
            &setting.output_arguments(),
        ]
        .concat(),
        is_planned: true,
        ..Offer::default()
    }
}

pub fn verdicts(setting: Setting<'_>, present: &Present) -> Vec<Verdict> {
    let mut found = Vec::new();
    if present.configuration.is_empty() && present.moved_paths.is_empty() {
        return found;
    }
    let stale = settings::renewals(setting.state, present);
    // A dynamic provider is given the whole configuration, so it differs after any change.
    for renewal in stale
        .iter()
        .filter(|it| it.stored.urn.is_default_provider() && !it.stored.facts().manages_anything())
    {
        let fact = format!(
            "The configuration has another {} than the state has for this provider.",
            renewal.listed_keys()
        );
        let alike = stale
            .iter()
            .filter(|it| it.stored.token == renewal.stored.token);
        let verdict = Verdict::new(&codes::STALE_SETTINGS, &fact).about(&renewal.stored.urn);
        found.push(Verdict {
            offers: vec![sync_offer(setting)],
            ..verdict.also_about(alike.map(|it| &it.stored.urn))
        });
    }
    for moved in &present.moved_paths {
        let names_it = |code: &str| paths_in(code).contains(&moved.from.as_str());
        let holders = dynamic_entries(setting.state)
            .filter(|(_, entry)| code_of(entry).is_some_and(names_it));
        let urns: Vec<Urn> = holders.map(|(_, entry)| entry.urn).collect();
        let Some(first) = urns.first() else { continue };
        let fact = format!(
            "Its stored code loads `{}`, which is not there.",
            moved.from
        );
        let verdict = Verdict::new(&codes::STALE_CODE, &fact)
            .about(first)
            .also_about(&urns);
        found.push(match &moved.to {
            Some(to) => Verdict {
                offers: vec![sync_offer(setting)],
                ..verdict.adding(&format!("The project has `{to}`."))
            },
            None => verdict.cured_by([code::path_cure(&moved.from, urns)]),
        });
    }
    found
}

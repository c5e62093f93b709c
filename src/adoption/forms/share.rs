//! `make id-share`: how many stored ids of real entries are among those that their inputs and their SDK's documents give.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{IdParts, Surroundings, described, joins};
use crate::adoption::finding::guesses::MOST_READS;
use crate::facts::Facts;
use crate::json::{Json, Scope};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path());
    entries
        .flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] })
        .collect()
}

fn texts(variable: &str) -> impl Iterator<Item = String> {
    let folder = PathBuf::from(std::env::var_os(variable).expect("run this with `make id-share`"));
    files(&folder)
        .into_iter()
        .filter_map(|it| std::fs::read_to_string(it).ok())
}

/// By type.
fn import_sections() -> HashMap<String, String> {
    let section = |text: String| {
        let section = text.rsplit_once("## Import")?.1.split("*/").next()?;
        let token = section
            .split_once("$ pulumi import ")?
            .1
            .split(' ')
            .next()?;
        Some((token.to_owned(), section.to_owned()))
    };
    texts("STACKMEND_SDKS").filter_map(section).collect()
}

/// The ids of `entry`, which is one of `all`. Its own id is not looked at.
fn ids_of(entry: &Json, all: &[Json], section: &str) -> Vec<String> {
    let reference = entry.text("provider");
    let provider = all
        .iter()
        .find(|it| reference == format!("{}::{}", it.text("urn"), it.text("id")));
    let settings = provider
        .and_then(|it| it.get("inputs"))
        .cloned()
        .unwrap_or_default();
    let others = all
        .iter()
        .filter(|it| it.text("provider") == reference && it.text("id") != entry.text("id"));
    let around = Surroundings::new(
        Facts::of_type(entry.text("type")),
        &settings,
        others.map(|it| it.text("id")),
    );
    let parts = IdParts::of(entry, &around, &[]);
    let mut ids = Vec::new();
    for id in described(section, &parts).into_iter().chain(joins(&parts)) {
        ids.extend((!ids.contains(&id) && ids.len() < MOST_READS).then_some(id));
    }
    ids
}

#[test]
#[ignore = "it needs public states and the SDKs"]
fn the_share_of_ids_that_are_worked_out() {
    let sections = import_sections();
    let mut tally: BTreeMap<String, Vec<(String, bool)>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for state in
        texts("STACKMEND_STATES").filter_map(|text| Json::parse(text, Scope::default()).ok())
    {
        let deployment = state
            .get("deployment")
            .or_else(|| state.get("checkpoint")?.get("latest"));
        let all = deployment.unwrap_or(&state).list("resources");
        for entry in all
            .iter()
            .filter(|it| !it.has_flag("external") && !it.text("id").is_empty())
        {
            let (token, id) = (entry.text("type"), entry.text("id"));
            let package = token.split(':').next().unwrap();
            if ["aws", "azure", "cloudflare", "gcp"].contains(&package)
                && seen.insert(format!("{token} {id}"))
            {
                let ids = ids_of(entry, all, sections.get(token).map_or("", String::as_str));
                let is_found = ids
                    .iter()
                    .any(|it| Facts::plain_id(it) == Facts::plain_id(id));
                tally
                    .entry(package.to_owned())
                    .or_default()
                    .push((token.to_owned(), is_found));
            }
        }
    }
    assert!(tally.len() > 1 && sections.len() > 1000);
    let mut report = String::new();
    for (package, entries) in tally {
        let found: Vec<&String> = entries
            .iter()
            .filter(|(_, is_found)| *is_found)
            .map(|(token, _)| token)
            .collect();
        let types: BTreeSet<&String> = entries.iter().map(|(token, _)| token).collect();
        let found_types = BTreeSet::from_iter(&found).len();
        report += &format!(
            "{package}: {} of {} entries, in {found_types} of {} types\n",
            found.len(),
            entries.len(),
            types.len()
        );
    }
    std::fs::write(std::env::var_os("STACKMEND_REPORT").unwrap(), report).unwrap();
}

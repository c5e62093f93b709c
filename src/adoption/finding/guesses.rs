//! The ids to try for a type that the facts do not know, one after another, within a budget.

use std::collections::VecDeque;

use super::leads::{Lead, Trust};
use super::reading::has_no_importer;
use crate::adoption::forms::{IdParts, described, import_section, joins, learned};
use crate::adoption::query::ObjectQuery;
use crate::adoption::result::FoundBy;
use crate::asking::provider::Provider;

/// This many ids of one resource are read, at most.
pub const MOST_READS: usize = 32;

/// Where the next ids come from, once those at hand are used up.
#[derive(Clone, Copy)]
enum Source {
    Schema,
    Joins,
    None,
}

pub struct Guesses<'a> {
    plugin: &'a dyn Provider,
    query: &'a ObjectQuery,
    parts: IdParts<'a>,
    waiting: VecDeque<Lead>,
    next_source: Source,
    /// The provider has said so.
    pub is_unimportable: bool,
}

fn formed(ids: Vec<String>, found_by: FoundBy) -> Vec<Lead> {
    ids.iter()
        .map(|id| Lead::new(id, found_by, Trust::Formed))
        .collect()
}

impl<'a> Guesses<'a> {
    /// They start with what needs no schema, which may take a minute to fetch.
    pub fn new(plugin: &'a dyn Provider, query: &'a ObjectQuery) -> Self {
        let parts = IdParts::of(&query.wanted.tree, &query.surroundings, &query.former_ids);
        let by_example = query.examples.iter().filter_map(|it| {
            learned(
                &it.id,
                &IdParts::of(&it.tree(), &query.surroundings, &[]),
                &parts,
            )
        });
        let mut waiting = VecDeque::from(formed(by_example.collect(), FoundBy::Example));
        let names = query
            .wanted
            .names()
            .into_iter()
            .map(|(_, name)| name.to_owned());
        waiting.extend(formed(names.collect(), FoundBy::Inputs));
        Self {
            plugin,
            query,
            parts,
            waiting,
            next_source: Source::Schema,
            is_unimportable: false,
        }
    }

    pub fn next_lead(&mut self) -> Option<Lead> {
        while self.waiting.is_empty() {
            let (leads, next) = match self.next_source {
                Source::Schema => (
                    formed(self.in_schema(), FoundBy::Description),
                    Source::Joins,
                ),
                Source::Joins => (formed(joins(&self.parts), FoundBy::Inputs), Source::None),
                Source::None => return None,
            };
            (self.waiting, self.next_source) = (leads.into(), next);
        }
        self.waiting.pop_front()
    }

    fn in_schema(&self) -> Vec<String> {
        if self.plugin.plugin_facts().has_no_descriptions() {
            return Vec::new();
        }
        let section = self
            .plugin
            .schema()
            .and_then(|schema| import_section(schema, self.query.wanted.token()));
        section
            .map(|text| described(text, &self.parts))
            .unwrap_or_default()
    }

    /// A provider that refuses `lead` often says which form it wants, or that it imports nothing of the type.
    pub fn learn_from(&mut self, lead: &Lead, complaint: &str) {
        if self.is_unimportable {
            return;
        }
        if has_no_importer(complaint) {
            self.is_unimportable = true;
            self.next_source = Source::None;
            self.waiting = [Lead::new(&lead.id, FoundBy::Refresh, Trust::ByInputs)].into();
            return;
        }
        for lead in formed(described(complaint, &self.parts), FoundBy::Description)
            .into_iter()
            .rev()
        {
            self.waiting.push_front(lead);
        }
    }
}

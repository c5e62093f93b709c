//! A state's resources, by what a message may call them and by what they refer to.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::message::words;
use crate::grouping::indexed;
use crate::json::Json;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{Urn, displayed_type, package};

type Index<'a> = HashMap<&'a str, Vec<&'a Resource>>;
type Positions = HashMap<String, Vec<usize>>;

/// Of the entries that refer to one resource, this many are looked into.
const MOST_REFERRERS: usize = 200;

/// The root is left out. Of several copies, the live one comes first.
#[derive(Default)]
pub struct Directory<'a> {
    pub state: Option<&'a State>,
    pub resources: Vec<&'a Resource>,
    /// Those of the resources' types.
    pub packages: HashSet<&'a str>,
    by_urn: Index<'a>,
    by_name: Index<'a>,
    by_id: Index<'a>,
    by_type: Index<'a>,
    by_provider: Index<'a>,
    by_parent: Index<'a>,
    /// Most runs need neither of these. They have positions in `resources`.
    by_referent: OnceCell<Positions>,
    by_output: OnceCell<Positions>,
}

impl<'a> Directory<'a> {
    pub fn of(state: &'a State) -> Self {
        let mut resources: Vec<&Resource> = state.resources.iter().collect();
        resources.retain(|it| !it.is_root());
        resources.sort_by_key(|it| it.delete);
        let all = || resources.iter().copied();
        let by_link = |link| indexed(all(), |&it| Some(it.link(link)?.urn.as_str()));
        let mut seen = HashSet::new();
        let first_copies = all().filter(|&it| seen.insert(&it.urn));
        Self {
            state: Some(state),
            packages: all().map(|it| package(&it.type_token)).collect(),
            by_urn: indexed(all(), |&it| Some(it.urn.as_str())),
            by_name: indexed(first_copies, |&it| Some(it.urn.name())),
            by_id: indexed(all(), |&it| Some(it.id.as_str())),
            by_type: indexed(all(), |&it| Some(it.type_token.as_str())),
            by_provider: by_link(Link::Provider),
            by_parent: by_link(Link::Parent),
            resources,
            ..Self::default()
        }
    }

    pub fn get(&self, urn: &Urn) -> Option<&'a Resource> {
        self.copies(urn).first().copied()
    }

    pub fn copies(&self, urn: &Urn) -> &[&'a Resource] {
        listed(&self.by_urn, urn.as_str())
    }

    pub fn of_type(&self, token: &str) -> &[&'a Resource] {
        listed(&self.by_type, token)
    }

    pub fn with_id(&self, id: &str) -> &[&'a Resource] {
        listed(&self.by_id, id)
    }

    pub fn managed_by(&self, provider: &Resource) -> &[&'a Resource] {
        listed(&self.by_provider, provider.urn.as_str())
    }

    pub fn children_of(&self, parent: &Urn) -> &[&'a Resource] {
        listed(&self.by_parent, parent.as_str())
    }

    /// The other live cloud resources that have the id of `resource`, or an input that was made from it.
    pub fn referring_to(&self, resource: &Resource) -> Vec<&'a Resource> {
        let index = self.by_referent.get_or_init(|| {
            positions(&self.resources, |it| {
                let sources = it
                    .links
                    .iter()
                    .filter(|link| link.link == Link::PropertyDependency);
                let ids = it
                    .text
                    .split('"')
                    .filter(|text| !text.is_empty() && self.by_id.contains_key(text));
                ids.chain(sources.map(|link| link.urn.as_str()))
                    .map(str::to_owned)
                    .collect()
            })
        });
        let keys = [resource.id.as_str(), resource.urn.as_str()];
        let mut seen = HashSet::new();
        let all = keys.into_iter().flat_map(|key| self.at(index, key));
        all.filter(|it| it.custom && !it.delete && !it.is_provider() && it.urn != resource.urn)
            .filter(|it| seen.insert(it.serial))
            .take(MOST_REFERRERS)
            .collect()
    }

    /// The resources with an output whose key is one of `spellings`, in lower case and without underscores.
    pub fn with_output(&self, spellings: &[String]) -> Vec<&'a Resource> {
        let index = self.by_output.get_or_init(|| {
            positions(&self.resources, |it| {
                let tree = self.open(it).unwrap_or_default();
                let outputs = tree.get("outputs").map_or(&[][..], Json::members);
                outputs
                    .iter()
                    .map(|it| it.key.replace('_', "").to_ascii_lowercase())
                    .collect()
            })
        });
        spellings
            .iter()
            .flat_map(|key| self.at(index, key))
            .collect()
    }

    fn at<'s>(
        &'s self,
        index: &'s Positions,
        key: &str,
    ) -> impl Iterator<Item = &'a Resource> + use<'s, 'a> {
        index
            .get(key)
            .into_iter()
            .flatten()
            .map(|at| self.resources[*at])
    }

    pub fn provider_of(&self, resource: &Resource) -> Option<&'a Resource> {
        self.get(&resource.link(Link::Provider)?.urn)
    }

    pub fn open(&self, resource: &Resource) -> Option<Json> {
        resource.open(&self.state?.keys).ok()
    }

    pub fn by_heading(&self, shown_type: &str, name: &str) -> Option<&'a Resource> {
        let is_of_type = |resource: &&Resource| is_shown_as(&resource.type_token, shown_type);
        let named = listed(&self.by_name, name).iter().copied();
        // SST shows a resource named `Site.sst.aws.BucketFiles` as `Site sst:aws:BucketFiles`.
        let as_sst_names_it = || {
            let dotted = format!("{name}.{}", shown_type.replace(':', "."));
            only(listed(&self.by_name, &dotted).iter().copied())
        };
        only(named.filter(is_of_type)).or_else(as_sst_names_it)
    }

    /// A name may hold spaces, so the longest start of the text that is a URN is taken.
    pub fn by_urn_in(&self, text: &str) -> Option<&'a Resource> {
        text.match_indices("urn:pulumi:").find_map(|(start, _)| {
            let rest = &text[start..text.floor_char_boundary(start + 1_000)];
            let ends = rest
                .match_indices([' ', '"', '\'', '`', ':', ',', ')', ']', ';'])
                .map(|(end, _)| end);
            let ends: Vec<usize> = ends.chain([rest.trim_end_matches('.').len()]).collect();
            ends.into_iter()
                .rev()
                .find_map(|end| listed(&self.by_urn, &rest[..end]).first().copied())
        })
    }

    /// The one resource whose id is a word of `text`.
    pub fn by_id_in(&self, text: &str) -> Option<&'a Resource> {
        let owners = words(text).flat_map(|word| self.with_id(word));
        only(owners.copied().filter(|resource| !resource.is_provider()))
    }
}

pub fn is_shown_as(token: &str, shown: &str) -> bool {
    token == shown || displayed_type(token) == shown
}

fn listed<'i, 'a>(index: &'i Index<'a>, key: &str) -> &'i [&'a Resource] {
    index.get(key).map_or(&[], Vec::as_slice)
}

fn positions(resources: &[&Resource], keys: impl Fn(&Resource) -> HashSet<String>) -> Positions {
    let mut index = Positions::new();
    for (at, resource) in resources.iter().enumerate() {
        for key in keys(resource) {
            index.entry(key).or_default().push(at);
        }
    }
    index
}

fn only<'a>(mut resources: impl Iterator<Item = &'a Resource>) -> Option<&'a Resource> {
    let first = resources.next()?;
    resources
        .all(|other| other.serial == first.serial)
        .then_some(first)
}

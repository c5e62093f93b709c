//! Which resource each reference means.

use foldhash::{HashMap, HashMapExt};

use super::references::{Link, Reference};
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// An index over a list of resources. All answers are positions in that list.
pub struct Graph<'a> {
    pub resources: &'a [Resource],
    /// The first position of each URN.
    first: HashMap<&'a Urn, usize>,
    repeated: HashMap<&'a Urn, Copies>,
    providers: HashMap<(&'a Urn, &'a str), usize>,
}

/// The positions of a URN that stands more than once, in order.
#[derive(Default)]
pub struct Copies {
    pub live: Vec<usize>,
    /// Those with `delete: true`.
    pub old: Vec<usize>,
}

impl Copies {
    fn add(&mut self, at: usize, resource: &Resource) {
        if resource.delete {
            self.old.push(at)
        } else {
            self.live.push(at)
        }
    }
}

impl<'a> Graph<'a> {
    pub fn new(resources: &'a [Resource]) -> Self {
        let mut first = HashMap::with_capacity(resources.len());
        let mut repeated: HashMap<&Urn, Copies> = HashMap::new();
        let mut providers = HashMap::new();
        for (at, resource) in resources.iter().enumerate() {
            let earliest = *first.entry(&resource.urn).or_insert(at);
            if earliest != at {
                let start = || {
                    let mut copies = Copies::default();
                    copies.add(earliest, &resources[earliest]);
                    copies
                };
                repeated
                    .entry(&resource.urn)
                    .or_insert_with(start)
                    .add(at, resource);
            }
            if resource.is_provider() {
                providers
                    .entry((&resource.urn, resource.id.as_str()))
                    .or_insert(at);
            }
        }
        Self {
            resources,
            first,
            repeated,
            providers,
        }
    }

    /// The first resource with this URN.
    pub fn find(&self, urn: &Urn) -> Option<usize> {
        self.first.get(urn).copied()
    }

    /// Every resource with this URN.
    pub fn copies(&self, urn: &Urn) -> impl Iterator<Item = usize> {
        let all = match self.repeated.get(urn) {
            Some(copies) => [copies.live.as_slice(), &copies.old].concat(),
            None => Vec::from_iter(self.find(urn)),
        };
        all.into_iter()
    }

    pub fn providers(&self) -> Vec<&'a Resource> {
        self.resources
            .iter()
            .filter(|resource| resource.is_provider())
            .collect()
    }

    /// The URNs that stand more than once, in the order of the list.
    pub fn repeated(&self) -> Vec<&Copies> {
        let mut all: Vec<(&&Urn, &Copies)> = self.repeated.iter().collect();
        all.sort_by_key(|(urn, _)| self.find(urn));
        all.into_iter().map(|(_, copies)| copies).collect()
    }

    /// The resource that `reference` means when the resource at `from` holds it. An old copy
    /// means an old copy where one comes before it; a live resource means a live one.
    pub fn resolve(&self, from: usize, reference: &Reference) -> Option<usize> {
        let by_id = reference
            .id
            .as_deref()
            .and_then(|id| self.providers.get(&(&reference.urn, id)).copied());
        if reference.link == Link::Provider || by_id.is_some() {
            return by_id;
        }
        let Some(copies) = self.repeated.get(&reference.urn) else {
            return self.find(&reference.urn);
        };
        let earlier = |list: &[usize]| {
            list[..list.partition_point(|at| *at < from)]
                .last()
                .copied()
        };
        let same_id = |at: &&usize| reference.id.as_ref() == Some(&self.resources[**at].id);
        if reference.id.is_some()
            && let Some(at) = copies.live.iter().chain(&copies.old).find(same_id)
        {
            return Some(*at);
        }
        let is_old = self
            .resources
            .get(from)
            .is_some_and(|resource| resource.delete);
        if is_old && let Some(old_copy) = earlier(&copies.old) {
            return Some(old_copy);
        }
        earlier(&copies.live)
            .or(copies.live.first().copied())
            .or(self.find(&reference.urn))
    }

    pub fn target(&self, from: usize, link: Link) -> Option<usize> {
        self.resolve(from, self.resources.get(from)?.link(link)?)
    }

    /// The references of the resource at `from` that import enforces.
    pub fn binding(&self, from: usize) -> impl Iterator<Item = &'a Reference> + use<'a> {
        let resource = &self.resources[from];
        let excused = |reference: &Reference| {
            reference.link == Link::Provider && resource.pending_replacement
        };
        resource
            .links
            .iter()
            .filter(move |reference| reference.link.is_binding() && !excused(reference))
    }

    /// The resource that must come before `from` for `reference`'s sake. Import is content with
    /// any earlier copy of the URN.
    pub fn prerequisite(&self, from: usize, reference: &Reference) -> Option<usize> {
        let meant = self.resolve(from, reference)?;
        let any_earlier = || {
            self.find(&reference.urn)
                .filter(|first| *first < from && reference.link != Link::Provider)
        };
        Some(if meant < from {
            meant
        } else {
            any_earlier().unwrap_or(meant)
        })
    }

    /// For each resource, those that must come before it.
    pub fn prerequisites(&self) -> Vec<Vec<usize>> {
        let of = |from: usize| {
            self.binding(from)
                .filter_map(|reference| self.prerequisite(from, reference))
                .collect()
        };
        (0..self.resources.len()).map(of).collect()
    }

    /// For each resource, those that refer to it by a link that `counts`.
    pub fn referrers(&self, counts: impl Fn(Link) -> bool) -> Vec<Vec<(usize, Link)>> {
        let mut referrers = vec![Vec::new(); self.resources.len()];
        for (from, resource) in self.resources.iter().enumerate() {
            for reference in resource
                .links
                .iter()
                .filter(|reference| counts(reference.link))
            {
                if let Some(to) = self.resolve(from, reference) {
                    referrers[to].push((from, reference.link));
                }
            }
        }
        referrers
    }

    /// Marks `seeds`, and all that refer to a marked resource by a link that `counts`.
    pub fn closure(
        &self,
        seeds: impl IntoIterator<Item = usize>,
        counts: impl Fn(Link) -> bool,
    ) -> Vec<bool> {
        let referrers = self.referrers(counts);
        let mut marked = vec![false; self.resources.len()];
        let mut todo: Vec<usize> = seeds.into_iter().collect();
        while let Some(at) = todo.pop() {
            if !std::mem::replace(&mut marked[at], true) {
                todo.extend(referrers[at].iter().map(|(from, _)| *from));
            }
        }
        marked
    }

    /// The resources that `include` admits, each after its parent, with its depth among them.
    pub fn tree(&self, include: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
        let children = self.referrers(|link| link == Link::Parent);
        let included = || (0..self.resources.len()).filter(|at| include(*at));
        let tops = included().filter(|at| !self.target(*at, Link::Parent).is_some_and(&include));
        let mut rows = Vec::new();
        let mut listed = vec![false; self.resources.len()];
        // Resources on a cycle of parents are below no top, and come last.
        for top in tops.chain(included()) {
            let mut todo = vec![(top, 0)];
            while let Some((at, depth)) = todo.pop() {
                if include(at) && !std::mem::replace(&mut listed[at], true) {
                    rows.push((at, depth));
                    todo.extend(
                        children[at]
                            .iter()
                            .rev()
                            .map(|(child, _)| (*child, depth + 1)),
                    );
                }
            }
        }
        rows
    }
}

//! The entries that an edit bears on, each beside the one that it was made from.

use std::collections::{HashMap, HashSet};

use crate::json::Json;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;

pub struct Touched<'a> {
    pub before: Option<&'a Resource>,
    pub after: Option<&'a Resource>,
    /// It is new, or has another id or other provider settings, so it may lead to another object.
    pub is_repointed: bool,
}

/// What two entries have in common if one was made from the other.
type Likeness = fn(&Resource) -> Option<(&str, &str)>;

/// The surest first.
const LIKENESSES: [Likeness; 4] = [
    |it| Some((it.urn.as_str(), &it.id)),
    |it| (!it.delete).then(|| (it.urn.as_str(), "")),
    |it| (!it.id.is_empty()).then(|| (it.type_token.as_str(), it.id.as_str())),
    |it| (!it.id.is_empty()).then(|| (it.urn.name(), it.id.as_str())),
];

pub fn touched<'a>(before: &'a State, after: &'a State) -> Vec<Touched<'a>> {
    let (mut olds, mut news): (Vec<&Resource>, Vec<&Resource>) = (
        before.resources.iter().collect(),
        after.resources.iter().collect(),
    );
    let mut pairs = Vec::new();
    for likeness in LIKENESSES {
        let mut waiting: HashMap<(&str, &str), Vec<&Resource>> = HashMap::new();
        for old in olds.iter().rev() {
            if let Some(key) = likeness(old) {
                waiting.entry(key).or_default().push(old);
            }
        }
        let mut taken = HashSet::new();
        news.retain(|new| {
            let old = likeness(new).and_then(|key| waiting.get_mut(&key)?.pop());
            taken.extend(old.map(|it| it.serial));
            pairs.extend(old.map(|old| (old, *new)));
            old.is_none()
        });
        olds.retain(|old| !taken.contains(&old.serial));
    }
    // An object that another provider has read anew is neither the old entry changed, nor forgotten.
    let is_converted =
        |(old, new): &(&Resource, &Resource)| old.provider_package() != new.provider_package();
    news.extend(
        pairs
            .extract_if(.., |pair| is_converted(pair))
            .map(|(_, new)| new),
    );
    let taken_over: HashSet<&str> = news.iter().map(|it| it.id.as_str()).collect();
    olds.retain(|old| old.id.is_empty() || !taken_over.contains(old.id.as_str()));
    let (had, has) = (ProviderSettings::of(before), ProviderSettings::of(after));
    let changed = pairs.into_iter().filter_map(|(old, new)| {
        let is_repointed = old.id != new.id || had.used_by(old) != has.used_by(new);
        (is_repointed || *old.text != *new.text).then_some(Touched {
            before: Some(old),
            after: Some(new),
            is_repointed,
        })
    });
    let added = news.into_iter().map(|new| Touched {
        before: None,
        after: Some(new),
        is_repointed: true,
    });
    let forgotten = olds.into_iter().map(|old| Touched {
        before: Some(old),
        after: None,
        is_repointed: false,
    });
    changed.chain(added).chain(forgotten).collect()
}

/// The inputs of each provider, by its URN and id.
struct ProviderSettings<'a>(HashMap<(&'a str, &'a str), Json>);

impl<'a> ProviderSettings<'a> {
    fn of(state: &'a State) -> Self {
        let providers = state.resources.iter().filter(|it| it.is_provider());
        let settings = providers.filter_map(|it| {
            let inputs = it.open(&state.keys).ok()?.get("inputs")?.clone();
            Some(((it.urn.as_str(), it.id.as_str()), inputs))
        });
        Self(settings.collect())
    }

    fn used_by(&self, resource: &'a Resource) -> Option<&Json> {
        let link = resource.link(Link::Provider)?;
        self.0.get(&(link.urn.as_str(), link.id.as_deref()?))
    }
}

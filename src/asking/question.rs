//! What each provider is asked: about which entries, and with what beside them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::merge::{without, without_bookkeeping};
use super::provider::{DiffResult, Provider, ResourceEntry, Silence};
use super::relatives::Relatives;
use super::search::Filling;
use crate::facts::Facts;
use crate::grouping::grouped;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::runs::step::is_sent;
use crate::secrets::keyring::Opener;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;

/// This many others of a type serve as examples.
const FEW: usize = 5;
/// Of the entries that are not asked about, this many may be read to learn whose account it is.
const MOST_WITNESSES: usize = 100;
/// The engine is this package's provider.
const BUILT_IN: &str = "pulumi";

/// Which entries are asked about.
#[derive(Clone, Default)]
pub struct AskScope<'a> {
    /// Those that the user or a symptom names.
    pub named: HashSet<Serial>,
    pub takes_all: bool,
    pub preview: Option<&'a Preview>,
}

/// One provider of the state, with its resources.
pub struct ProviderCase {
    pub provider: Resource,
    pub questions: Vec<ProviderQuestion>,
    /// Others of its resources, which are read only to learn whose account it looks in.
    pub witnesses: Vec<ProviderQuestion>,
    /// Those that hold a secret which stays closed, and so cannot be asked about.
    pub closed: Vec<Resource>,
    pub opener: Opener,
    pub managed: usize,
}

#[derive(Clone)]
pub struct ProviderQuestion {
    pub serial: Serial,
    pub entry: ResourceEntry,
    /// The outputs of others of its type.
    pub siblings: Vec<Json>,
    /// The resource as a preview shows the program to want it.
    pub declared: Option<Json>,
    /// A whole preview has no change for it.
    pub is_steady: bool,
    pub is_named: bool,
    pub relatives: Arc<Relatives>,
}

/// Whether a provider would be asked to diff it in a preview.
pub fn is_managed(resource: &Resource) -> bool {
    let is_set_aside = resource.delete
        || resource.external
        || resource.pending_replacement
        || resource.borrows_provider;
    resource.custom
        && !resource.id.is_empty()
        && !resource.is_provider()
        && !is_set_aside
        && resource.provider_package() != BUILT_IN
}

/// The provider of `state` that `resource` names.
pub fn provider_of<'s>(providers: &[&'s Resource], resource: &Resource) -> Option<&'s Resource> {
    let link = resource.link(Link::Provider)?;
    providers
        .iter()
        .copied()
        .find(|it| it.urn == link.urn && link.id.as_ref() == Some(&it.id))
}

pub fn providers(state: &State) -> Vec<&Resource> {
    state
        .resources
        .iter()
        .filter(|it| it.is_provider())
        .collect()
}

pub fn entry_of(state: &State, resource: &Resource) -> Option<ResourceEntry> {
    ResourceEntry::of(resource, &resource.open(&state.keys).ok()?)
}

/// Objects of `provider`, whose being found shows that it looks in the right place.
pub fn witnesses(state: &State, provider: &Resource) -> Vec<ProviderQuestion> {
    let own = state
        .resources
        .iter()
        .filter(|it| is_managed(it) && provider_of(&[provider], it).is_some());
    let relatives = Arc::new(Relatives::within(state));
    let question = |resource: &Resource| {
        Some(ProviderQuestion {
            serial: resource.serial,
            entry: entry_of(state, resource)?,
            siblings: Vec::new(),
            declared: None,
            is_steady: false,
            is_named: false,
            relatives: Arc::clone(&relatives),
        })
    };
    spread(own.collect()).filter_map(question).collect()
}

/// The witnesses among `resources`: from all over the stack, since its oldest part is the likeliest to have namesakes.
fn spread(mut resources: Vec<&Resource>) -> impl Iterator<Item = &Resource> {
    resources.retain(|it| !Facts::of_type(&it.type_token).reads_nothing_back());
    let step = resources.len().div_ceil(MOST_WITNESSES).max(1);
    resources.into_iter().step_by(step)
}

impl AskScope<'_> {
    pub fn cases(&self, state: &State) -> Vec<ProviderCase> {
        let providers = providers(state);
        let managed: Vec<&Resource> = state.resources.iter().filter(|it| is_managed(it)).collect();
        let is_asked = |it: &Resource| self.takes_all || self.named.contains(&it.serial);
        let relatives = Arc::new(Relatives::within(state));
        let steps = self.steps();
        let mut cases = Vec::new();
        for own in grouped(managed, |it| {
            provider_of(&providers, it).map(|provider| provider.serial)
        }) {
            let (asked, others): (Vec<&Resource>, Vec<&Resource>) =
                own.iter().partition(|it| is_asked(it));
            let Some(provider) = asked
                .first()
                .and_then(|first| provider_of(&providers, first))
            else {
                continue;
            };
            let examples = examples(state, &own);
            let question = |resource: &Resource| {
                let is_named = self.named.contains(&resource.serial);
                let alike = examples
                    .get(resource.type_token.as_str())
                    .into_iter()
                    .flatten();
                let step = steps.as_ref().map(|steps| steps.get(&resource.urn));
                Some(ProviderQuestion {
                    serial: resource.serial,
                    entry: entry_of(state, resource)?,
                    siblings: alike
                        .filter(|it| it.urn != resource.urn)
                        .map(|it| it.outputs.clone())
                        .collect(),
                    declared: step
                        .flatten()
                        .filter(|new| new.get("inputs").is_some())
                        .map(|new| (*new).clone()),
                    is_steady: step == Some(None)
                        && self.preview.is_some_and(|it| it.errors.is_empty()),
                    is_named,
                    relatives: Arc::clone(&relatives),
                })
            };
            let mut case = ProviderCase {
                provider: provider.clone(),
                questions: Vec::new(),
                witnesses: spread(others).filter_map(question).collect(),
                closed: Vec::new(),
                opener: state.keys.opener(),
                managed: own.len(),
            };
            for resource in asked {
                match question(resource) {
                    Some(question) => case.questions.push(question),
                    None => case.closed.push(resource.clone()),
                }
            }
            cases.push(case);
        }
        cases
    }

    /// What the program wants of each resource that changes. A refresh tells nothing of the program.
    fn steps(&self) -> Option<HashMap<&Urn, &Json>> {
        let preview = self.preview.filter(|preview| !preview.has_refresh())?;
        let changes = preview
            .changes()
            .filter(|step| step.op != StepOp::DeleteReplaced);
        Some(changes.map(|step| (&step.urn, &step.new)).collect())
    }
}

fn examples<'r>(state: &State, resources: &[&'r Resource]) -> HashMap<&'r str, Vec<ResourceEntry>> {
    let mut examples: HashMap<&str, Vec<ResourceEntry>> = HashMap::new();
    for resource in resources {
        let alike = examples.entry(&resource.type_token).or_default();
        if alike.len() < FEW {
            alike.extend(entry_of(state, resource));
        }
    }
    examples
}

impl ProviderQuestion {
    pub fn filling(&self) -> Filling {
        if self.is_steady {
            return Filling::Never;
        }
        let declared = self
            .declared
            .as_ref()
            .and_then(|declared| declared.get("inputs")?.as_object());
        let differs = |key: &str, stored: &Json| {
            let own = declared.map(|inputs| {
                inputs
                    .get(key)
                    .and_then(|value| unmasked(value, Some(stored)))
            });
            own.is_some_and(|own| own.as_ref() != Some(stored))
        };
        let doubted = self
            .entry
            .inputs
            .members()
            .iter()
            .filter(|it| differs(&it.key, &it.value));
        Filling::FromInputs {
            doubted: doubted.map(|it| it.key.clone()).collect(),
        }
    }
}

/// What a preview would do with `entry`, where the program is as in `declared`, a step's new state.
/// `None` if the preview hides a value that the entry does not have.
pub fn foresee(
    plugin: &dyn Provider,
    entry: &ResourceEntry,
    declared: &Json,
) -> Result<Option<DiffResult>, Silence> {
    let Some(sent) = sent_inputs(entry, declared) else {
        return Ok(None);
    };
    match plugin.check(entry, &sent)? {
        Ok(checked) => plugin.diff(entry, &checked).map(Some),
        Err(objections) => Ok(Some(DiffResult::Rejects(format!(
            "it said “{}”.",
            objections.join("; ")
        )))),
    }
}

/// What the program gave for `declared`. The provider fills its defaults in again, and keeps a name that it made up.
pub fn sent_inputs(entry: &ResourceEntry, declared: &Json) -> Option<Json> {
    let inputs = declared.get("inputs")?;
    let mut sent = without(inputs, |key| {
        is_sent(declared, &PropertyPath::of(&[key])) == Some(false)
    });
    sent.remove_all(&entry.facts().made_up_name(inputs));
    unmasked(&without_bookkeeping(&sent), Some(&entry.inputs))
}

/// `value` with the stored parts in place of those that a preview hides or does not know.
fn unmasked(value: &Json, stored: Option<&Json>) -> Option<Json> {
    let mut hidden = Vec::new();
    value.walk(&mut PropertyPath::default(), &mut |path, part| {
        let is_hidden = part.as_str().is_some_and(is_marker) || part.revealed().is_err();
        hidden.extend(is_hidden.then(|| path.clone()));
        !is_hidden
    });
    let mut whole = value.clone();
    for path in hidden {
        *whole.at_mut(&path)? = stored?.at(&path)?.clone();
    }
    Some(whole)
}

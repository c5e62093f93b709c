//! Which objects hold a generated value, which value that is, and whether a later preview bears it out.

use std::collections::HashMap;

use super::generated::{as_value_of, held_texts};
use super::program::creates;
use super::query::GeneratedValue;
use super::tally::AdoptionTally;
use super::wanted::{Wanted, WantedKind};
use crate::asking::question::entry_of;
use crate::facts::Facts;
use crate::runs::preview::Preview;
use crate::runs::step::StepOp;
use crate::state::graph::references::Link;
use crate::state::urn::Urn;

/// Each is tried by previews of its own, so with more than this none is.
const MOST_CANDIDATES: usize = 3;

/// An input that a generated value goes into.
#[derive(Clone, PartialEq)]
pub struct Use {
    pub user: Urn,
    pub key: String,
}

/// A generating resource that the state lacks, and the values that it may have had.
struct Lost {
    generator: Urn,
    holders: Vec<Use>,
    candidates: Vec<GeneratedValue>,
    /// There never was another candidate, and no other resource has this one.
    is_only: bool,
}

/// The generated values of one adoption, through all of its passes.
#[derive(Default)]
pub struct LostValues(Vec<Lost>);

#[derive(PartialEq)]
enum Bearing {
    Confirmed,
    Unconfirmed,
    Refuted,
}

pub fn uses_of(generator: &Urn, preview: &Preview) -> Vec<Use> {
    let mut uses = Vec::new();
    for step in &preview.steps {
        for link in Wanted::new(&step.new, None).links() {
            let key = link
                .path
                .get(1)
                .and_then(|it| it.key())
                .filter(|_| link.link == Link::PropertyDependency && link.urn == *generator);
            let found = key.map(|key| Use {
                user: step.urn.clone(),
                key: key.to_owned(),
            });
            uses.extend(found.filter(|it| !uses.contains(it)));
        }
    }
    uses
}

impl LostValues {
    /// The value that each generator is tried with next.
    pub fn chosen(&self) -> HashMap<Urn, GeneratedValue> {
        let mut chosen: HashMap<Urn, GeneratedValue> = HashMap::new();
        for lost in &self.0 {
            let is_free = |value: &&GeneratedValue| chosen.values().all(|it| it.text != value.text);
            if let Some(value) = lost.candidates.iter().find(is_free) {
                chosen.insert(lost.generator.clone(), value.clone());
            }
        }
        chosen
    }

    /// Takes in a pass, whose newest preview is `preview`. `is_of_result` says that it was made with the pass's entries.
    /// Returns whether there must be another pass.
    pub fn revise(&mut self, tally: &AdoptionTally, preview: &Preview, is_of_result: bool) -> bool {
        let mut has_changed = self.drop_refuted(tally, preview, is_of_result);
        let is_new = |it: &Wanted| {
            it.kind() == WantedKind::Generated
                && self.0.iter().all(|lost| lost.generator != it.urn)
                && !tally.is_left_out(&it.urn)
        };
        let mut found: Vec<Lost> = creates(preview)
            .into_iter()
            .filter(is_new)
            .filter_map(|it| Lost::of(&it, tally, preview))
            .collect();
        let all: Vec<String> = self
            .0
            .iter()
            .chain(&found)
            .flat_map(|it| &it.candidates)
            .map(|it| it.text.clone())
            .collect();
        for lost in &mut found {
            lost.is_only = matches!(&lost.candidates[..], [only] if all.iter().filter(|it| **it == only.text).count() == 1);
        }
        // A preview's order changes from run to run.
        found.sort_by(|one, other| one.generator.cmp(&other.generator));
        has_changed |= !found.is_empty();
        self.0.extend(found);
        has_changed
    }

    /// Drops the candidates that the pass did not bear out, and returns whether there were any.
    fn drop_refuted(
        &mut self,
        tally: &AdoptionTally,
        preview: &Preview,
        is_of_result: bool,
    ) -> bool {
        let chosen = self.chosen();
        let fails = |lost: &Lost| match lost.bearing(tally, preview, is_of_result) {
            Bearing::Confirmed => false,
            Bearing::Unconfirmed => !lost.is_only,
            Bearing::Refuted => true,
        };
        let mut failed: Vec<&mut Lost> = self
            .0
            .iter_mut()
            .filter(|it| chosen.contains_key(&it.generator) && fails(it))
            .collect();
        // One wrong value spoils the whole object, so those that were a choice are blamed first.
        if failed.iter().any(|it| !it.is_only) {
            failed.retain(|it| !it.is_only);
        }
        for lost in &mut failed {
            let tried = chosen.get(&lost.generator).map(|it| &it.text);
            lost.candidates.retain(|it| Some(&it.text) != tried);
        }
        !failed.is_empty()
    }

    /// For each value that came back: where from, and how far that is proven.
    pub fn sentences(
        &self,
        tally: &AdoptionTally,
        preview: &Preview,
        is_of_result: bool,
    ) -> HashMap<Urn, String> {
        let sentence = |lost: &Lost| {
            let holder = lost.holders.first()?.user.label();
            let text = if lost.bearing(tally, preview, is_of_result) == Bearing::Confirmed {
                format!("Its value was read from {holder}, which the program then leaves as it is.")
            } else {
                format!(
                    "Its value is the only one of its shape in {holder}. No preview has confirmed it: run no `up` while one changes that."
                )
            };
            Some((lost.generator.clone(), text))
        };
        self.0.iter().filter_map(sentence).collect()
    }
}

impl Lost {
    fn of(generator: &Wanted, tally: &AdoptionTally, preview: &Preview) -> Option<Self> {
        let (mut holders, mut candidates) = (Vec::new(), Vec::<GeneratedValue>::new());
        for used in uses_of(&generator.urn, preview)
            .into_iter()
            .filter(|_| generator.gaps().is_empty())
        {
            let stored = tally
                .live(&used.user)
                .and_then(|it| entry_of(&tally.state, it));
            let Some(outputs) = tally
                .glimpses
                .get(&used.user)
                .or(stored.as_ref().map(|it| &it.outputs))
            else {
                continue;
            };
            let texts = held_texts(used.user.type_token(), outputs, &used.key);
            let mut own: Vec<GeneratedValue> = Vec::new();
            for value in texts
                .iter()
                .filter(|it| !is_anothers(it, tally))
                .filter_map(|it| as_value_of(generator, it))
            {
                own.extend(own.iter().all(|it| it.text != value.text).then_some(value));
            }
            if own.is_empty() {
                continue;
            }
            // It is in each object that holds it whole.
            own.retain(|value| {
                holders.is_empty() || candidates.iter().any(|it| it.text == value.text)
            });
            candidates = own;
            holders.push(used);
        }
        (1..=MOST_CANDIDATES)
            .contains(&candidates.len())
            .then(|| Self {
                generator: generator.urn.clone(),
                holders,
                candidates,
                is_only: false,
            })
    }

    /// With the right value, the program gives each holder what it has.
    fn bearing(&self, tally: &AdoptionTally, preview: &Preview, is_of_result: bool) -> Bearing {
        if tally.live(&self.generator).is_none() {
            return Bearing::Refuted;
        }
        let mut bearing = Bearing::Unconfirmed;
        for Use { user, key } in self.holders.iter().filter(|_| is_of_result) {
            let encoded = Facts::of_type(user.type_token()).base64_output(user.type_token());
            let is_held = |field: Option<&str>| field == Some(key) || field == encoded;
            match preview.changes().find(|step| step.urn == *user) {
                Some(step) if !Wanted::new(&step.new, None).gaps().is_empty() => {}
                Some(step)
                    if step.op != StepOp::Update
                        || step.diffs.iter().any(|it| is_held(it.path.field())) =>
                {
                    return Bearing::Refuted;
                }
                _ if preview.errors.is_empty() && tally.live(user).is_some() => {
                    bearing = Bearing::Confirmed
                }
                _ => {}
            }
        }
        bearing
    }
}

/// The value of a generator that the state has is one that the program has renamed, or means to rotate.
fn is_anothers(text: &str, tally: &AdoptionTally) -> bool {
    let generators = tally
        .state
        .resources
        .iter()
        .filter(|it| Facts::of_type(&it.type_token).has_no_cloud());
    let mut entries = generators.filter_map(|it| entry_of(&tally.state, it));
    entries.any(|it| it.outputs.any(|part| part.as_str() == Some(text)))
}

//! The predictions as verdicts, one for each cause.

use std::sync::Arc;

use super::prediction::{
    InputEdit, Obstacle, ObstacleOrigin, OldVersion, Prediction, StateEdit, Way, WayStep,
};
use super::rehearsal::Impact;
use crate::asking::successors::retyping;
use crate::check::codes::{self, Code};
use crate::check::cure::{Cure, Offer, Proof};
use crate::check::verdict::Verdict;
use crate::grouping::grouped;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::secrets::mask::Mask;
use crate::secrets::texts::SecretTexts;
use crate::state::urn::Urn;
use crate::words::{at_most, with_article};

const MOST_NAMED: usize = 12;
const LONGEST_QUOTED: usize = 80;

/// One cause, and what is to be done about it.
pub struct UpgradeCause {
    pub verdict: Verdict,
    /// The best way past it, if there is one.
    pub step: Option<WayStep>,
    /// What the program must change, as a clause.
    pub change: Option<String>,
    /// It ends with the replacement that it follows from.
    pub follows: bool,
}

pub struct CauseWriter<'a> {
    pub secrets: &'a Arc<SecretTexts>,
    /// The `reread` of these resources with the other version.
    pub reread: &'a dyn Fn(&[&Urn], Proof) -> Offer,
}

/// One obstacle of one resource, in words that others with the same cause share.
struct Worded<'a> {
    prediction: &'a Prediction,
    code: &'static Code,
    fact: String,
    ways: &'a [Way],
    origin: &'a ObstacleOrigin,
    change: Option<String>,
}

impl CauseWriter<'_> {
    /// The worst first.
    pub fn causes(&self, predictions: &[Prediction]) -> Vec<UpgradeCause> {
        let mut worded = Vec::new();
        for prediction in predictions {
            let obstacles = prediction.obstacles.iter();
            worded.extend(obstacles.map(|obstacle| self.of_obstacle(prediction, obstacle)));
            let last = &prediction.last_effect;
            if *last != Impact::Same && prediction.last.is_harmless(last) {
                worded.push(Worded {
                    prediction,
                    code: &codes::UPGRADE_UPDATES,
                    fact: format!("It would add {}.", listed(&last.keys())),
                    ways: &[],
                    origin: &ObstacleOrigin::Upgrade,
                    change: None,
                });
            }
        }
        let groups = grouped(worded, |it| {
            let edits: Vec<_> = it.ways.iter().filter_map(state_edit).collect();
            (it.code.name, it.fact.clone(), edits)
        });
        let mut causes: Vec<UpgradeCause> = groups.iter().filter_map(|it| self.cause(it)).collect();
        let rank = |verdict: &Verdict| codes::ALL.iter().position(|code| verdict.is(code));
        causes.sort_by_key(|cause| rank(&cause.verdict));
        causes
    }

    fn of_obstacle<'p>(&self, prediction: &'p Prediction, obstacle: &'p Obstacle) -> Worded<'p> {
        let stored = &prediction.stored;
        let quoted = |words: &str| self.secrets.scrub(&words.replace(stored.urn.as_str(), "…"));
        let keys = listed(&obstacle.effect.keys());
        let (code, mut fact) = match (&obstacle.effect, obstacle.ways.first().map(|it| &it.step)) {
            (_, Some(WayStep::Retype(token))) => (
                &codes::UPGRADE_RENAMES_TYPE,
                format!("It has `{}` as `{token}`.", stored.token),
            ),
            (Impact::TypeUnknown, _) => (
                &codes::UPGRADE_DROPS_TYPE,
                format!("It does not have `{}`.", stored.token),
            ),
            (Impact::InputsRejected(objections), _) => (
                if stored.urn.is_provider() {
                    &codes::UPGRADE_REJECTS_SETTING
                } else {
                    &codes::UPGRADE_REJECTS_INPUT
                },
                format!(
                    "It said “{}”.",
                    quoted(objections.join("; ").trim_end_matches('.'))
                ),
            ),
            (Impact::Unreadable(words), _) => (
                &codes::UPGRADE_CANNOT_READ,
                format!("It cannot read the entry; {}", quoted(words)),
            ),
            (Impact::Replace(_), _) => (
                &codes::UPGRADE_REPLACES,
                format!("It would replace the resource, for {keys}."),
            ),
            (Impact::Update(_) | Impact::Same, _) => (
                &codes::UPGRADE_CHANGES_VALUE,
                format!("It would update {keys}."),
            ),
        };
        let changes: Vec<String> = obstacle
            .ways
            .iter()
            .filter_map(|way| self.change(way))
            .collect();
        for sentence in remarks(obstacle, &changes) {
            fact += &format!(" {sentence}");
        }
        Worded {
            prediction,
            code,
            fact,
            ways: &obstacle.ways,
            origin: &obstacle.origin,
            change: obstacle.ways.first().and_then(|way| self.change(way)),
        }
    }

    /// What `way` asks of the program, as a clause.
    fn change(&self, way: &Way) -> Option<String> {
        let entry = &way.proposal.entry;
        let mut mask = Mask::new(entry.urn.is_provider(), false).beside(self.secrets);
        mask.learn(&entry.tree());
        let of_input = |edit: &InputEdit| {
            let Some(value) = &edit.value else {
                return format!("leave out `{}`", edit.path);
            };
            let place = PropertyPath::of(&["inputs"]).join(&edit.path);
            match mask.show(&place, Some(value)) {
                Some(text) if text.len() <= LONGEST_QUOTED && !text.contains(MASK) => {
                    format!("set `{}` to `{text}`", edit.path)
                }
                _ if entry.outputs.at(&edit.path) == Some(value) => {
                    format!("set `{}` to the value of its stored output", edit.path)
                }
                _ => format!(
                    "give `{}` as {}",
                    edit.path,
                    with_article(value.type_name())
                ),
            }
        };
        match &way.step {
            WayStep::State(..) => None,
            WayStep::Retype(token) => Some(format!("use the type `{token}`")),
            WayStep::Ignore(keys) => Some(format!("put {} in `ignoreChanges`", listed(keys))),
            WayStep::Inputs(edits) => Some(
                edits
                    .iter()
                    .map(of_input)
                    .collect::<Vec<_>>()
                    .join(", and "),
            ),
        }
    }

    fn cause(&self, group: &[Worded<'_>]) -> Option<UpgradeCause> {
        let first = group.first()?;
        let urns: Vec<&Urn> = group.iter().map(|it| &it.prediction.stored.urn).collect();
        let mut verdict = Verdict::new(first.code, &first.fact)
            .about(&first.prediction.stored.urn)
            .also_about(urns.iter().copied());
        if urns.len() > 1 {
            let others = urns[1..].iter().map(|urn| format!("`{}`", urn.name()));
            let others = at_most(MOST_NAMED, others).join(", ");
            verdict = verdict.adding(&format!("It is the same for {others}."));
        }
        if *first.origin == ObstacleOrigin::Standing {
            verdict = verdict
                .hinted("Put that right first. `stackmend check STATE --ask` looks for the cause.");
        }
        let mut cures = Vec::new();
        for way in first.ways {
            let cure = match &way.step {
                WayStep::State(StateEdit::Reread(proof), _) => {
                    verdict.offers.push((self.reread)(&urns, *proof));
                    continue;
                }
                WayStep::State(StateEdit::Recipe(name), _) => Cure::recipe(name),
                WayStep::Retype(token) => retyping(&first.prediction.stored, token),
                WayStep::Inputs(_) | WayStep::Ignore(_) => continue,
            };
            cures.push(Cure {
                targets: urns.iter().copied().cloned().collect(),
                proof: Proof::Provider,
                ..cure
            });
        }
        Some(UpgradeCause {
            verdict: verdict.cured_by(cures),
            step: first.ways.first().map(|way| way.step.clone()),
            change: first.change.clone(),
            follows: matches!(first.origin, ObstacleOrigin::Following(_)),
        })
    }
}

fn state_edit(way: &Way) -> Option<(StateEdit, OldVersion)> {
    match &way.step {
        WayStep::State(edit, old) => Some((edit.clone(), *old)),
        _ => None,
    }
}

/// The sentences that follow the fact. `changes` are those of the program that were tried.
fn remarks(obstacle: &Obstacle, changes: &[String]) -> Vec<String> {
    let mut remarks = Vec::new();
    match &obstacle.origin {
        ObstacleOrigin::Standing => {
            remarks
                .push("Today's version does so too, so the upgrade is not the cause.".to_owned());
        }
        ObstacleOrigin::Following(cause) => {
            remarks.push(format!(
                "That follows from the replacement of `{}`.",
                cause.name()
            ));
        }
        ObstacleOrigin::Upgrade
            if obstacle.ways.is_empty()
                && obstacle.effect.is_obstacle()
                && obstacle.effect != Impact::TypeUnknown =>
        {
            remarks.push("Nothing that was tried ends that.".to_owned());
        }
        ObstacleOrigin::Upgrade => {}
    }
    let edit = obstacle.ways.iter().find_map(state_edit);
    remarks.extend(edit.as_ref().map(|(_, old)| {
        let old = match old {
            OldVersion::Takes => "today's version takes the result too",
            OldVersion::Cannot => "today's version cannot use the result",
            OldVersion::NotAsked => "today's version could not be asked about the result",
        };
        format!("A state edit ends that; {old}.")
    }));
    if !changes.is_empty() {
        let lead = if edit.is_some() {
            "So does this, in the program"
        } else {
            "Tried, in the program"
        };
        remarks.push(format!("{lead}: {}.", changes.join("; or ")));
    }
    remarks
}

fn listed(keys: &[String]) -> String {
    if keys.is_empty() {
        return "what it does not name".to_owned();
    }
    at_most(6, keys.iter().map(|key| format!("`{key}`"))).join(", ")
}

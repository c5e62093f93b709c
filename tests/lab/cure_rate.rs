//! How many planted faults `reread` cures. The judges are the healthy state and Pulumi's own preview.
//!
//! Each round plants one fault in every resource of a stack. `STACKMEND_ROUNDS` says how many there are.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::common::stacks::{Dice, seed};
use crate::common::{named, named_mut, resources};
use crate::faults::{FAULTS, Fault, is_blank, places};
use crate::project::Project;
use crate::tap::{Tap, only_reads};

/// The stack before any fault: as `up` left it, and as a refresh would.
struct Healthy([Value; 2]);

struct Planted {
    name: String,
    fault: Fault,
    places: Vec<String>,
}

#[derive(Default)]
struct Score {
    /// Of each kind: how many were planted, and how many cured.
    kinds: BTreeMap<Fault, [usize; 2]>,
    missed: Vec<String>,
    worse: Vec<String>,
}

impl Healthy {
    fn has(&self, resource: &Value, name: &str, place: &str) -> bool {
        let [own, first, second] = [resource, named(&self.0[0], name), named(&self.0[1], name)]
            .map(|it| it.pointer(place).map(bare).unwrap_or_default());
        own == first || own == second
    }
}

/// `value` without its empty parts, `false` and `0`, which a provider writes in more than one way.
fn bare(value: &Value) -> Value {
    let kept: Value = match value {
        Value::Object(object) => object
            .iter()
            .map(|(key, it)| (key.clone(), bare(it)))
            .filter(|(_, it)| !is_blank(it))
            .collect(),
        Value::Array(items) => items.iter().map(bare).collect(),
        _ => value.clone(),
    };
    if is_blank(&kept) || kept == false || kept == 0 {
        Value::Null
    } else {
        kept
    }
}

/// A fault in each cloud resource of `state`. Every other round also removes the bridge's record of the outputs' shape.
fn plant_everywhere(state: &mut Value, round: usize, dice: &mut Dice) -> Vec<Planted> {
    let managed = resources(state)
        .iter_mut()
        .filter(|it| it.get("provider").is_some());
    let mut planted = Vec::new();
    for (at, resource) in managed.enumerate() {
        if round % 2 == 1 {
            resource["outputs"]
                .as_object_mut()
                .unwrap()
                .shift_remove("__pulumi_raw_state_delta");
        }
        let name = resource["urn"]
            .as_str()
            .unwrap()
            .rsplit("::")
            .next()
            .unwrap()
            .to_owned();
        let mut faults = FAULTS.iter().cycle().skip(at + round * 5);
        let (fault, places) = faults
            .find_map(|fault| {
                Some((*fault, fault.plant(resource, dice))).filter(|(_, places)| !places.is_empty())
            })
            .unwrap();
        planted.push(Planted {
            name,
            fault,
            places,
        });
    }
    planted
}

impl Score {
    /// What is not as it was when healthy is made so before the preview, which would stop at it.
    fn add_round(
        &mut self,
        project: &Project,
        healthy: &Healthy,
        damaged: &Value,
        planted: &[Planted],
    ) {
        let mut cured = project.revealed();
        let mut missed = BTreeSet::new();
        for Planted {
            name,
            places: struck,
            ..
        } in planted
        {
            let (before, after) = (named(damaged, name), named(&cured, name).clone());
            let mut all = places(named(&healthy.0[0], name));
            all.extend(["/id", "/inputs", "/dependencies", "/provider"].map(str::to_owned));
            let spoilt = all.iter().filter(|place| {
                healthy.has(before, name, place) && !healthy.has(&after, name, place)
            });
            self.worse
                .extend(spoilt.map(|place| format!("{name}{place}")));
            // A schema version is judged by the preview alone.
            if !struck
                .iter()
                .all(|place| place.ends_with("__meta") || healthy.has(&after, name, place))
            {
                missed.insert(name.clone());
                *named_mut(&mut cured, name) = named(&healthy.0[0], name).clone();
            }
        }
        project.import(&cured);
        while let Some(troubled) = Some(project.troubled()).filter(|names| !names.is_empty()) {
            for name in troubled {
                assert!(
                    missed.insert(name.clone()),
                    "{name} is healthy, and the preview is not clean"
                );
                *named_mut(&mut cured, &name) = named(&healthy.0[0], &name).clone();
            }
            project.import(&cured);
        }
        for Planted {
            name,
            fault,
            places,
        } in planted
        {
            let [all, cured] = self.kinds.entry(*fault).or_default();
            *all += 1;
            if missed.contains(name) {
                self.missed.push(format!("{name}: {fault:?} at {places:?}"));
            } else {
                *cured += 1;
            }
        }
    }
}

#[test]
fn nearly_every_planted_fault_is_cured_and_no_entry_or_cloud_is_harmed() {
    let rounds: usize = std::env::var("STACKMEND_ROUNDS").map_or(4, |text| text.parse().unwrap());
    let project = Project::wide("rate");
    let deployed = project.revealed();
    project.refresh().ok();
    let healthy = Healthy([deployed, project.revealed()]);
    let (aws, google) = (Tap::before(5000), Tap::before(5001));
    let through_taps = format!(
        "AWS_ENDPOINT_URL=http://127.0.0.1:{} GOOGLE_STORAGE_CUSTOM_ENDPOINT=http://127.0.0.1:{1}/storage/v1/ \
         GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT=http://127.0.0.1:{1}/v1/",
        aws.port, google.port
    );
    let (mut dice, mut score) = (Dice(seed()), Score::default());
    for round in 0..rounds {
        let mut damaged = healthy.0[0].clone();
        let planted = plant_everywhere(&mut damaged, round, &mut dice);
        assert!(planted.len() >= 25);
        project.import(&damaged);
        project
            .sh(&format!("{through_taps} stackmend reread --yes"))
            .ok()
            .hides("a-long-lab");
        score.add_round(&project, &healthy, &damaged, &planted);
    }
    for calls in [aws.take_calls(), google.take_calls()] {
        assert!(
            calls.len() > rounds && calls.iter().all(|call| only_reads(call)),
            "{:?}",
            BTreeSet::from_iter(calls)
        );
    }
    project.import(&healthy.0[0]);
    project.refresh().ok();
    let version = |state: &Value, name: &str| {
        named(state, name)["outputs"]["metadata"]["resourceVersion"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let refreshed = project.revealed();
    for name in ["settings", "login", "front", "web", "viewer"] {
        assert_eq!(
            version(&refreshed, name),
            version(&healthy.0[1], name),
            "{name} was written to"
        );
    }
    let [planted, cured] =
        [0, 1].map(|at| score.kinds.values().map(|counts| counts[at]).sum::<usize>());
    println!(
        "{cured} of {planted} cured: {:?}\nmissed: {:#?}",
        score.kinds, score.missed
    );
    assert_eq!(score.worse, [""; 0]);
    assert!(score.kinds.len() >= 12 && cured * 100 >= planted * 95);
}

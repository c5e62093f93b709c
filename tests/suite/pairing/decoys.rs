//! Random refactors in which unrelated resources that look alike also come and go.

use serde_json::{Value, json};

use crate::common::Place;
use crate::common::stacks::{self, Dice, PREFIX, deletes_and_creates, simple, with_provider};

const KINDS: usize = 7;

/// A resource of one of the kinds, under a name in the program. `object` tells which object it is:
/// two with different numbers differ in some setting, and share all that could be taken for a name.
fn resource(kind: usize, object: usize, name: &str, dice: &mut Dice) -> Value {
    let auto_name = format!("{name}-{:07x}", dice.roll() >> 36);
    let own = format!("own{object}");
    let (token, inputs) = match kind {
        0 => (
            "aws:iam/role:Role",
            json!({"name": auto_name, "path": "/", "assumeRolePolicy": own, "__defaults": ["name", "path"]}),
        ),
        1 => (
            "aws:iam/user:User",
            json!({"name": auto_name, "path": "/team/", "tags": {"for": own}, "__defaults": ["name"]}),
        ),
        2 => (
            "aws:ec2/eip:Eip",
            json!({"domain": "vpc", "tags": {"for": own}}),
        ),
        3 => (
            "aws:route53/record:Record",
            json!({"name": "www.example.com", "zoneId": "Z1", "type": own, "ttl": 60}),
        ),
        4 => (
            "unheard:index/hook:Hook",
            json!({"domain": "example.com", "path": "/hooks", "event": own}),
        ),
        5 => (
            "unheard:index/rule:Rule",
            json!({"name": "default", "priority": object}),
        ),
        _ => ("aws:s3/bucket:Bucket", json!({"bucket": own})),
    };
    let mut resource = simple(name, inputs);
    (resource["urn"], resource["type"]) = (json!(format!("{PREFIX}{token}::{name}")), json!(token));
    resource["id"] = json!(format!("id{object}"));
    resource
}

#[test]
fn look_alikes_are_never_paired_and_what_moved_always_is() {
    let place = Place::empty();
    for seed in (stacks::seed()..).take(150) {
        let mut dice = Dice(seed);
        let (mut staying, mut gone, mut come, mut moved) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let kinds = [dice.below(KINDS), dice.below(KINDS)];
        for object in 0..2 + dice.below(6) {
            let kind = kinds[dice.below(2)];
            let [old, new] = ["old", "new"].map(|side| {
                let name = format!("{side}-{}-{object}", ["web", "db", "jobs"][dice.below(3)]);
                resource(kind, object, &name, &mut dice)
            });
            match dice.below(4) {
                0 => staying.push(old),
                1 => gone.push(old),
                2 => come.push(new),
                _ => {
                    moved.push((old["urn"].clone(), new["urn"].clone()));
                    gone.push(old);
                    come.push(new);
                }
            }
        }
        place.write("s.json", with_provider([staying, gone.clone()].concat()));
        place.write("p.json", deletes_and_creates(&gone, &come));
        let report = place
            .run("refactor s.json --preview p.json --dry-run --json")
            .ok()
            .json();
        let pairs = report["pairs"].as_array().unwrap();
        let mut paired: Vec<(Value, Value)> = pairs
            .iter()
            .map(|pair| (pair["old"].clone(), pair["new"].clone()))
            .collect();
        for list in [&mut paired, &mut moved] {
            list.sort_by_key(|(old, _)| old.to_string());
        }
        assert_eq!(paired, moved, "seed {seed}");
    }
}

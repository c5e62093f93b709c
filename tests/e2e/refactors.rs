//! Seeded random refactors of one program, on the real CLI.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::stacks::{Dice, PREFIX};
use crate::common::{ROOT, resources};
use crate::rig::{CHECKPOINT, Rig};

/// A program's resources, by keys that no refactor changes.
#[derive(Clone)]
struct Program(serde_json::Map<String, Value>);

impl Program {
    fn original() -> Self {
        let mut program = Self(serde_json::Map::new());
        let from = |key: String| json!({"$from": format!("{key}.id")});
        for key in ["net", "data", "apps"] {
            program.add_component(key);
        }
        program.add("vpc", "Network", "net", json!({"name": "main"}));
        for at in 0..4 {
            let vpc = from("vpc".to_owned());
            program.add(
                &format!("subnet-{at}"),
                "Subnet",
                "net",
                json!({"cidrBlock": format!("10.0.{at}.0/24"), "networkId": vpc}),
            );
            program.add(
                &format!("table-{at}"),
                "Table",
                "net",
                json!({"networkId": vpc}),
            );
            program.add(&format!("link-{at}"), "Link", "", json!({"subnetId": from(format!("subnet-{at}")), "tableId": from(format!("table-{at}"))}));
        }
        for key in ["logs", "media", "backups", "exports"] {
            program.add(
                key,
                "Bucket",
                "data",
                json!({"name": format!("shop-{key}"), "location": "EU"}),
            );
            program.add(
                &format!("{key}-reader"),
                "Grant",
                "",
                json!({"bucket": from(key.to_owned()), "member": "ci"}),
            );
        }
        for key in ["jobs", "events", "alerts"] {
            program.add(key, "Topic", "apps", json!({"retention": "1d"}));
        }
        for key in ["orders", "users", "stock"] {
            program.add(
                key,
                "Database",
                "",
                json!({"name": key, "password": {"$secret": "a-made-up-password"}}),
            );
        }
        for key in ["vpc", "orders", "backups"] {
            program.0[key]["options"]["protect"] = json!(true);
        }
        program
    }

    fn add(&mut self, key: &str, kind: &str, parent: &str, inputs: Value) {
        let mut resource = json!({"name": key, "type": format!("gcp:x:{kind}"), "inputs": inputs, "options": {"version": "8.2.0", "protect": false}});
        if !parent.is_empty() {
            resource["options"]["parent"] = json!(parent);
        }
        self.0.insert(key.to_owned(), resource);
    }

    /// Components stand first, so that any resource can be put under one.
    fn add_component(&mut self, key: &str) {
        self.0.shift_insert(0, key.to_owned(), json!({"name": key, "type": format!("shop:parts:{}", key.replace('-', "")), "component": true, "options": {}}));
    }

    fn keys(&self, test: impl Fn(&Value) -> bool) -> Vec<String> {
        self.0
            .iter()
            .filter(|(_, resource)| test(resource))
            .map(|(key, _)| key.clone())
            .collect()
    }

    fn of_kind(&self, kind: &str) -> Vec<String> {
        self.keys(|resource| resource["type"] == format!("gcp:x:{kind}"))
    }

    fn urn(&self, key: &str) -> String {
        let resource = &self.0[key];
        let parent = resource["options"]["parent"]
            .as_str()
            .map(|parent| format!("{}$", self.0[parent]["type"].as_str().unwrap()));
        format!(
            "{PREFIX}{}{}::{}",
            parent.unwrap_or_default(),
            resource["type"].as_str().unwrap(),
            resource["name"].as_str().unwrap()
        )
    }

    fn refactor_once(&mut self, dice: &mut Dice, round: usize) {
        let mut pick = |keys: Vec<String>| keys[dice.below(keys.len())].clone();
        let any = pick(self.keys(|resource| resource.get("component").is_none()));
        let component = pick(self.keys(|resource| resource.get("component").is_some()));
        let swappable = self.of_kind(&pick(vec!["Bucket".to_owned(), "Database".to_owned()]));
        let [first, second] = [pick(swappable.clone()), pick(swappable)];
        let leaf = pick([self.of_kind("Grant"), vec!["stock".to_owned()]].concat());
        let name = |program: &Self, key: &str| program.0[key]["name"].as_str().unwrap().to_owned();
        match dice.below(9) {
            0 => self.0[&any]["name"] = json!(format!("new{round}-{}", name(self, &any))),
            1 => self.0[&any]["name"] = json!(format!("thing{round}")),
            2 => {
                let names = [name(self, &second), name(self, &first)];
                for (key, name) in [&first, &second].into_iter().zip(names) {
                    self.0[key]["name"] = json!(name);
                }
            }
            3 => {
                for (at, key) in [self.of_kind("Subnet"), self.of_kind("Link")]
                    .iter()
                    .flat_map(|keys| keys.iter().enumerate())
                {
                    self.0[key]["name"] = json!(format!(
                        "{}{}",
                        key.trim_end_matches(char::is_numeric),
                        at + 1
                    ));
                }
            }
            4 => {
                let key = format!("part-{round}");
                self.add_component(&key);
                for member in self.keys(|resource| resource["type"] == self.0[&any]["type"]) {
                    self.0[&member]["options"]["parent"] = json!(key);
                    self.0[&member]["name"] = json!(format!("{key}-{}", name(self, &member)));
                }
            }
            5 if self
                .keys(|resource| resource.get("component").is_some())
                .len()
                > 1 =>
            {
                for member in self.keys(|resource| resource["options"]["parent"] == component) {
                    self.0[&member]["options"]
                        .as_object_mut()
                        .unwrap()
                        .shift_remove("parent");
                }
                self.0.shift_remove(&component);
            }
            5 | 6 => self.0[&component]["name"] = json!(format!("{component}-v{round}")),
            7 => self.add(
                &format!("fresh{round}"),
                "Bucket",
                "",
                json!({"name": format!("fresh-{round}"), "location": "EU"}),
            ),
            _ if self.of_kind("Grant").len() > 1 => _ = self.0.shift_remove(&leaf),
            _ => {}
        }
    }
}

fn deployed(program: &Program) -> Rig {
    let rig = Rig::new();
    std::fs::copy(
        Path::new(ROOT).join("tests/lab/rig/shop/__main__.py"),
        rig.path("__main__.py"),
    )
    .unwrap();
    declare(&rig, program);
    rig.sh(
        "pulumi stack init dev && pulumi up --yes --skip-preview && pulumi stack export --file \
         before.json",
    )
    .ok();
    rig
}

fn declare(rig: &Rig, program: &Program) {
    rig.write("program.json", json!({"resources": program.0}).to_string());
}

/// How many cloud resources the preview would create and delete. It may have no other change.
fn real_changes(rig: &Rig) -> [usize; 2] {
    let preview = rig.sh("pulumi preview --json").ok().json();
    let is_real =
        |step: &&Value| step["op"] != "same" && step["urn"].as_str().unwrap().contains("gcp:x:");
    let steps: Vec<&Value> = preview["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_real)
        .collect();
    let counts =
        ["create", "delete"].map(|op| steps.iter().filter(|step| step["op"] == op).count());
    assert_eq!(
        counts.iter().sum::<usize>(),
        steps.len(),
        "{:?}",
        steps
            .iter()
            .map(|step| format!("{} {}", step["op"], step["urn"]))
            .collect::<Vec<_>>()
    );
    counts
}

/// Returns how many pairs there were, and how many of them needed `--map`.
fn follow(rig: &Rig, old: &Program, new: &Program) -> (usize, usize) {
    let kept = old
        .keys(|resource| resource.get("component").is_none())
        .into_iter()
        .filter(|key| new.0.contains_key(key));
    let truth: HashMap<String, String> = kept.map(|key| (old.urn(&key), new.urn(&key))).collect();
    declare(rig, new);
    rig.sh("pulumi preview --json --show-sames > p.json");
    // The first preview stops at `protect`, so only a live run sees the whole change.
    let source = if rig.read("p.json").contains("protect")
        && rig.read("p.json").contains("\"severity\": \"error\"")
    {
        "--run-preview"
    } else {
        "--preview p.json"
    };
    let mut given = Vec::new();
    let report = loop {
        let report = rig
            .run(&format!(
                "refactor {source} {} --dry-run --json",
                given.join(" ")
            ))
            .ok()
            .json();
        let Some(open) = report["ambiguous"]
            .as_array()
            .unwrap()
            .iter()
            .find_map(|it| truth.get_key_value(it["old"].as_str().unwrap()))
        else {
            break report;
        };
        given.push(format!("--map '{}={}'", open.0, open.1));
    };
    for pair in report["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| pair["old"].as_str().unwrap().contains("gcp:x:"))
    {
        assert_eq!(
            truth.get(pair["old"].as_str().unwrap()).map(String::as_str),
            pair["new"].as_str(),
            "{pair}"
        );
    }

    rig.run(&format!("refactor {source} {} --yes", given.join(" ")))
        .ok();
    let ids = |mut state: Value| {
        resources(&mut state)
            .iter()
            .map(|it| (it["urn"].as_str().unwrap().to_owned(), it["id"].clone()))
            .collect::<HashMap<_, _>>()
    };
    let [before, after] = [
        rig.json("before.json"),
        rig.sh("pulumi stack export").json(),
    ]
    .map(ids);
    for (old, new) in &truth {
        assert_eq!(Some(&before[old]), after.get(new), "{old}");
    }
    let only_in = |one: &Program, other: &Program| {
        one.keys(|resource| resource.get("component").is_none())
            .iter()
            .filter(|key| !other.0.contains_key(*key))
            .count()
    };
    assert_eq!(real_changes(rig), [only_in(new, old), only_in(old, new)]);
    (
        truth.iter().filter(|(old, new)| old != new).count(),
        given.len(),
    )
}

fn follow_seeds(seeds: impl Iterator<Item = u64>) -> (usize, usize) {
    let old = Program::original();
    assert_eq!(old.0.len(), 30);
    let rig = deployed(&old);
    let checkpoint = rig.read(CHECKPOINT);
    let (mut pairs, mut mapped) = (0, 0);
    for seed in seeds {
        println!("seed {seed}");
        let mut dice = Dice(seed);
        let mut new = old.clone();
        for round in 0..6 {
            new.refactor_once(&mut dice, round);
        }
        rig.write(CHECKPOINT, &checkpoint);
        let (all, given) = follow(&rig, &old, &new);
        pairs += all;
        mapped += given;
    }
    (pairs, mapped)
}

#[test]
fn random_refactors_end_with_only_the_real_changes_and_no_wrong_pair() {
    // They are slow, so `make e2e` asks for more than the first few only on the current CLI.
    let seeds: u64 = std::env::var("STACKMEND_REFACTORS").map_or(6, |text| text.parse().unwrap());
    let halves = std::thread::scope(|scope| {
        [0, 1]
            .map(|first| scope.spawn(move || follow_seeds((first..seeds).step_by(2))))
            .map(|half| half.join().unwrap())
    });
    let (pairs, mapped) = (halves[0].0 + halves[1].0, halves[0].1 + halves[1].1);
    println!("{pairs} pairs, of which {mapped} needed --map");
    assert!(
        pairs as u64 > 5 * seeds && mapped * 20 <= pairs,
        "{mapped} of {pairs}"
    );
}

#[test]
fn the_printed_python_aliases_do_what_the_edit_does() {
    let old = Program::original();
    let rig = deployed(&old);
    let mut new = old.clone();
    new.add_component("store");
    for key in ["logs", "media", "logs-reader", "subnet-1", "jobs"] {
        new.0[key]["options"]["parent"] = json!("store");
        new.0[key]["name"] = json!(format!("store-{key}"));
    }
    new.0.shift_remove("stock");
    declare(&rig, &new);
    let report = rig
        .run("refactor --run-preview --aliases python --json")
        .ok()
        .json();
    for alias in report["aliases"].as_array().unwrap() {
        let key = new
            .keys(|_| true)
            .into_iter()
            .find(|key| alias["urn"] == new.urn(key))
            .unwrap();
        new.0[&key]["code"] = alias["code"].clone();
    }
    declare(&rig, &new);
    assert_eq!(real_changes(&rig), [0, 1]);
}

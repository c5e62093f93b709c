//! Random sequences of commands on two states. After each step, no object has two owners in a state,
//! none has left without a word, and no secret stands in plain text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::common::scripted::with_editor;
use crate::common::stacks::{
    self, Dice, PREFIX, deletes_and_creates, secret, simple, with_provider,
};
use crate::common::*;

const FILES: [&str; 2] = ["s.json", "d.json"];
const TYPES: [&str; 2] = ["a:b/disk:Disk", "a:b/diskV2:DiskV2"];

/// Every secret starts so.
const MARK: &str = "Zq7secret";

fn disk(number: usize) -> Value {
    let url = json!(format!("db://me:{MARK}{number}000@host"));
    let inputs = json!({"name": format!("disk{number}"), "size": 1, "url": secret(&url)});
    let mut resource = simple(&format!("r{number}"), inputs);
    resource["urn"] = json!(format!("{PREFIX}{}::r{number}", TYPES[0]));
    (resource["type"], resource["id"]) = (json!(TYPES[0]), json!(format!("disk{number}")));
    resource
}

fn disks(place: &Place, file: &str) -> Vec<Value> {
    let mut all = resources(&mut place.json(file)).clone();
    all.retain(|resource| TYPES.iter().any(|token| resource["type"] == *token));
    all
}

fn name(resource: &Value) -> &str {
    resource["urn"]
        .as_str()
        .unwrap()
        .rsplit("::")
        .next()
        .unwrap()
}

fn ids(place: &Place, file: &str) -> Vec<String> {
    disks(place, file)
        .iter()
        .map(|disk| disk["id"].as_str().unwrap().to_owned())
        .collect()
}

struct Walk {
    place: Place,
    dice: Dice,
    /// The earlier copies of each file.
    copies: BTreeMap<&'static str, Vec<String>>,
}

impl Walk {
    /// The next command, with the files that it needs in place.
    fn command(&mut self, step: usize) -> String {
        let (file, other) = if self.dice.below(3) > 0 {
            (FILES[0], FILES[1])
        } else {
            (FILES[1], FILES[0])
        };
        let all = disks(&self.place, file);
        let picked = all.get(self.dice.below(all.len().max(1)));
        match (self.dice.below(8), picked) {
            (0 | 1, Some(old)) => {
                let (mut new, token) = (old.clone(), TYPES[self.dice.below(2)]);
                let stack = old["urn"].as_str().unwrap().split("::").next().unwrap();
                (new["urn"], new["type"]) = (
                    json!(format!("{stack}::shop::{token}::n{step}")),
                    json!(token),
                );
                self.place.write(
                    "p.json",
                    deletes_and_creates(std::slice::from_ref(old), &[new]),
                );
                format!("refactor {file} --preview p.json")
            }
            (2, Some(it)) => format!("move {file} {other} -t {}", name(it)),
            (3 | 4, Some(it)) => {
                let script = match self.dice.below(3) {
                    0 => format!(r#"s/"id": ".*"/"id": "disk{}"/"#, self.dice.below(7)),
                    1 => format!(r#"s/"\[secret at inputs.url\]"/"{MARK}{step}typed"/"#),
                    _ => r#"s/"size": 1/"size": 2/"#.to_owned(),
                };
                self.place
                    .write("editor.sh", format!("/bin/sed -i.old '{script}' \"$1\""));
                format!("edit {file} {} --yes", name(it))
            }
            (5, _) => format!("undo {file} --force"),
            _ => self.restore(file, &all),
        }
    }

    fn restore(&mut self, file: &'static str, present: &[Value]) -> String {
        let copies = &self.copies[file];
        self.place
            .write("old.json", &copies[self.dice.below(copies.len())]);
        let mut old = disks(&self.place, "old.json");
        let Some(target) = old
            .get(self.dice.below(old.len().max(1)))
            .map(|it| name(it).to_owned())
        else {
            return format!("restore {file} --from old.json --force");
        };
        // For a resource that is still there, the copy may be from before its secret was one.
        let at = old.iter().position(|it| name(it) == target).unwrap();
        if present.iter().any(|it| it["urn"] == old[at]["urn"]) && self.dice.below(2) == 0 {
            let mut state = self.place.json("old.json");
            named_mut(&mut state, &target)["inputs"]["url"] = parse(
                old[at]["inputs"]["url"]["plaintext"]
                    .take()
                    .as_str()
                    .unwrap(),
            );
            self.place.write("old.json", format!("{state:#}"));
        }
        let what = [
            "--lost".to_owned(),
            String::new(),
            format!("-t {target}"),
            format!("-t {target} --force"),
        ];
        format!(
            "restore {file} --from old.json {}",
            what[self.dice.below(4)]
        )
    }
}

/// Whether `value` has a secret's text outside every secret.
fn exposes(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(MARK),
        Value::Array(items) => items.iter().any(exposes),
        Value::Object(members) => {
            !members.contains_key("plaintext") && members.values().any(exposes)
        }
        _ => false,
    }
}

#[test]
fn no_sequence_of_commands_doubles_an_owner_loses_an_object_unsaid_or_bares_a_secret() {
    let mut outcomes = BTreeSet::new();
    for seed in (stacks::seed()..).take(12) {
        let place = with_editor(Place::holding(with_provider((0..5).map(disk))), "");
        place.write("d.json", with_provider([disk(5)]).replace("dev", "prod"));
        let copies = FILES.map(|file| (file, vec![place.read(file)])).into();
        let mut walk = Walk {
            place,
            dice: Dice(seed),
            copies,
        };
        for step in 0..25 {
            let line = walk.command(step);
            let place = &walk.place;
            let before = FILES.map(|file| (place.read(file), disks(place, file)));
            let shown = if line.starts_with("undo") {
                place.run(&format!("{line} --dry-run")).all()
            } else {
                String::new()
            };
            let ran = place.run(&line).hides(MARK);
            let said = format!("seed {seed}, step {step}: {line}\n{shown}{}", ran.all());
            assert!(ran.code == 0 || ran.code == 2, "{said}");
            outcomes.insert((line.split(' ').next().unwrap().to_owned(), ran.code));
            let tracked = FILES.map(|file| ids(place, file)).concat();
            for (file, (text, earlier)) in FILES.into_iter().zip(before) {
                assert!(ran.code == 0 || place.read(file) == text, "{said}");
                assert!(!exposes(&place.json(file)), "{said}");
                let own = ids(place, file);
                assert_eq!(
                    own.len(),
                    own.iter().collect::<BTreeSet<_>>().len(),
                    "{said}"
                );
                for gone in earlier
                    .iter()
                    .filter(|disk| !tracked.iter().any(|id| disk["id"] == *id))
                {
                    assert!(
                        said.contains(gone["id"].as_str().unwrap()),
                        "{gone}\n{said}"
                    );
                }
                walk.copies.get_mut(file).unwrap().push(text);
            }
        }
    }
    for (command, code) in [
        ("restore", 0),
        ("restore", 2),
        ("edit", 0),
        ("edit", 2),
        ("refactor", 0),
        ("move", 0),
        ("undo", 0),
    ] {
        assert!(
            outcomes.contains(&(command.to_owned(), code)),
            "no {command} ended with {code}"
        );
    }
}

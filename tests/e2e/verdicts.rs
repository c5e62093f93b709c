//! Seeded damage, judged by both tools: whatever Pulumi rejects, `check` rejects.

use serde_json::{Value, json};

use crate::common::stacks::Dice;
use crate::common::*;
use crate::rig::{CHECKPOINT, Rig};

/// For each of two threads.
const DAMAGES: u64 = 60;

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found)),
        Value::Object(members) => members.iter().for_each(|(key, item)| {
            pointers(item, format!("{at}/{}", key.replace('/', "~1")), found)
        }),
        _ => {}
    }
    found.push(at);
}

fn damage(state: &mut Value, dice: &mut Dice) -> String {
    let mut all = Vec::new();
    pointers(state, String::new(), &mut all);
    // Plain properties are anyone's to choose; special values are not.
    let is_special = |pointer: &str| {
        ["4dabf", "ciphertext", "/urn", "/hash"]
            .iter()
            .any(|part| pointer.contains(part))
    };
    all.retain(|pointer| {
        !pointer.is_empty() && (!pointer.contains("puts/") || is_special(pointer))
    });
    let a = dice.below(16);
    let b = dice.below(16);
    let pointer = all[dice.below(all.len())].clone();
    let other = state.pointer(&all[dice.below(all.len())]).unwrap().clone();
    let values = [
        json!(null),
        json!(""),
        json!(7),
        json!(true),
        json!([]),
        json!({}),
        json!(["x"]),
        json!("x::y"),
        other,
    ];
    match (dice.below(10), state.pointer(&pointer).unwrap().clone()) {
        (0, _) => resources(state).swap(a, b),
        (1, _) => drop(resources(state).remove(a)),
        (2, _) => {
            let copy = resources(state)[a].clone();
            resources(state).insert(b, copy);
        }
        (3..=5, Value::String(mut text)) if !text.is_empty() => {
            text.remove(text.floor_char_boundary(dice.below(text.len())));
            *state.pointer_mut(&pointer).unwrap() = text.into();
        }
        _ => *state.pointer_mut(&pointer).unwrap() = values[dice.below(values.len())].clone(),
    }
    format!("{pointer}, {a}, {b}")
}

#[test]
fn whatever_pulumi_rejects_check_rejects() {
    std::thread::scope(|scope| {
        for half in [0, DAMAGES].map(|first| scope.spawn(move || judge(first))) {
            half.join().unwrap();
        }
    });
}

fn judge(first: u64) {
    let rig = Rig::new();
    rig.sh("pulumi stack init dev").ok();
    let empty = rig.read(CHECKPOINT);
    let mut rejected = 0;
    for seed in first..first + DAMAGES {
        let mut state = parse(&fixture("healthy.json"));
        let what = damage(&mut state, &mut Dice(seed));
        // Any other secrets provider would call outside hosts.
        assert!(!matches!(
            state["deployment"]["secrets_providers"]["type"].as_str(),
            Some("service" | "cloud")
        ));
        rig.write("damaged.json", format!("{state:#}"));
        rig.write(CHECKPOINT, &empty);
        let pulumi = rig.sh("pulumi stack import --file damaged.json");
        if pulumi.code != 0 {
            rejected += 1;
            let ours = rig.run("check damaged.json");
            assert!(
                matches!(ours.code, 1 | 2),
                "seed {seed} ({what}):\n{}\n{}",
                pulumi.err,
                ours.out
            );
        }
    }
    println!("Pulumi rejected {rejected} of {DAMAGES}");
    assert!(rejected > DAMAGES / 3 && rejected < DAMAGES);
}

//! Inputs whose cost could grow faster than their size, each at one size and at ten times that.

use std::time::Instant;

use serde_json::{Value, json};

use crate::common::stacks::{PREFIX, deletes_and_creates, simple, with_provider};
use crate::common::{BINARY, Place};

/// Writes the inputs of a size, and returns the arguments.
type Shape = fn(&Place, usize) -> &'static str;

const EXPLAIN: &str = "check s.json --preview p.json";
const REPAIR: &str = "repair s.json --preview p.json";
const SHAPES: [(&str, usize, Shape); 15] = [
    ("steps in the gate", 2_000, gated),
    (
        "a reordered list, with a diff for each item",
        1_000,
        reordered_list,
    ),
    ("deletes and creates of 20 kB each", 20, large_pairs),
    ("one `remove` rule for each resource", 300, |place, n| {
        rules(place, n, |_| json!({"remove": "$.inputs.a"}))
    }),
    ("one `rename` rule for each resource", 300, |place, n| {
        rules(place, n, |at| json!({"rename": format!("q{at}")}))
    }),
    ("`respell` against a list", 2_000, respell),
    ("`undo` with a long journal", 2_000, long_journal),
    ("renames accepted in `repair`", 20, renames),
    ("pairs in `refactor`", 500, pairs),
    (
        "numbered resources that shift, in `refactor`",
        2_000,
        shifted,
    ),
    (
        "a stored type that fails in each resource",
        200,
        |place, n| {
            errors(place, n, |at| {
                format!(
                    "  a:b:C (r{at}):\n    error: [AttributeName(\"size\")] a number is required"
                )
            })
        },
    ),
    ("an unknown type in each resource", 1_000, |place, n| {
        errors(place, n, |at| {
            format!("  a:b:C (r{at}):\n    error: unknown resource type a:b:C")
        })
    }),
    ("errors that name no resource", 1_000, |place, n| {
        errors(place, n, |at| {
            format!("error: request req-{at:08} went wrong in zone/{at}")
        })
    }),
    ("stored types that name no resource", 300, |place, n| {
        errors(place, n, |at| {
            format!("error: [AttributeName(\"size_{at}\")] a number is required")
        })
    }),
    ("deletes and creates of one name", 300, namesakes),
];

fn reordered_list(place: &Place, n: usize) -> &'static str {
    let items: Vec<String> = (0..n).map(|at| format!("v{at}")).collect();
    let old = simple("a", json!({"l": items}));
    let new = simple("a", json!({"l": items.iter().rev().collect::<Vec<_>>()}));
    let diffs: Value = (0..n)
        .map(|at| (format!("l[{at}]"), json!({"kind": "update"})))
        .collect();
    let step = json!({"op": "update", "urn": old["urn"], "oldState": old, "newState": new, "detailedDiff": diffs});
    place.write("s.json", with_provider([old]));
    place.write("p.json", json!({"steps": [step]}).to_string());
    EXPLAIN
}

fn large_pairs(place: &Place, n: usize) -> &'static str {
    let large = |name: String| {
        let data: Value = (0..200)
            .map(|at| (format!("k{at}"), format!("{name}-{at}-{}", "x".repeat(80))))
            .collect();
        simple(&name, json!({"data": data}))
    };
    let [old, new] = ["r", "q"].map(|side| {
        (0..n)
            .map(|at| large(format!("{side}{at}")))
            .collect::<Vec<_>>()
    });
    place.write("p.json", deletes_and_creates(&old, &new));
    place.write("s.json", with_provider(old));
    EXPLAIN
}

fn rules(place: &Place, n: usize, step: fn(usize) -> Value) -> &'static str {
    let rules: Vec<Value> = (0..n)
        .map(|at| json!({"targets": format!("r{at}"), "steps": [step(at)]}))
        .collect();
    place.write(
        "s.json",
        with_provider((0..3 * n).map(|at| simple(&format!("r{at}"), json!({"a": 1})))),
    );
    place.write(
        "r.yaml",
        json!({"version": 1, "name": "x", "rules": rules}).to_string(),
    );
    "apply s.json -r r.yaml --dry-run"
}

fn respell(place: &Place, n: usize) -> &'static str {
    let [lower, upper] =
        ["v", "V"].map(|letter| (0..n).map(|at| format!("{letter}{at}")).collect::<Vec<_>>());
    place.write(
        "s.json",
        with_provider([simple("a", json!({"s": lower, "u": upper}))]),
    );
    r#"apply s.json -t a -e 'respell: {path: "$.inputs.s[*]", like: $.inputs.u}' --dry-run"#
}

fn long_journal(place: &Place, n: usize) -> &'static str {
    let mut journal = String::new();
    for id in 1..=n {
        let [before, after] = [id, id + 1].map(|number| format!("{number:064x}"));
        let edit = json!({
            "version": 1, "subject": "file:s.json", "id": id, "event": "edit", "time": "2026-01-01T00:00:00Z", "command": "apply",
            "recipes": ["x"], "plaintext": [], "input": before, "before": before, "after": after, "restores": null,
        });
        journal += &format!(
            "{edit}\n{}\n",
            json!({"version": 1, "subject": "file:s.json", "id": id, "event": "done", "result": null})
        );
    }
    place.write(".stackmend/journal.jsonl", journal);
    place.write("s.json", with_provider([simple("a", json!({"x": 1}))]));
    place.run("apply s.json -t a -e 'remove: $.inputs.x'").ok();
    "undo s.json"
}

fn renames(place: &Place, n: usize) -> &'static str {
    let old: Vec<Value> = (0..5 * n)
        .map(|at| simple(&format!("r{at}"), json!({"number": at})))
        .collect();
    let new: Vec<Value> = (0..n)
        .map(|at| simple(&format!("q{at}"), json!({"number": at})))
        .collect();
    place.write("p.json", deletes_and_creates(&old[..n], &new));
    place.write("s.json", with_provider(old));
    REPAIR
}

fn pairs(place: &Place, n: usize) -> &'static str {
    let named = |side: &str, at: usize| {
        simple(
            &format!("{side}{at}"),
            json!({"name": format!("object-{at}"), "size": at % 7}),
        )
    };
    let [old, new] = ["r", "q"].map(|side| (0..n).map(|at| named(side, at)).collect::<Vec<_>>());
    place.write("p.json", deletes_and_creates(&old, &new));
    place.write("s.json", with_provider(old));
    "refactor s.json --preview p.json"
}

fn shifted(place: &Place, n: usize) -> &'static str {
    let numbered = |number: usize, object: usize| {
        let mut resource = simple(
            &format!("r-{number}"),
            json!({"name": format!("object-{object}")}),
        );
        resource["id"] = json!(format!("object-{object}"));
        resource
    };
    let old: Vec<Value> = (0..n).map(|at| numbered(at, at)).collect();
    let mut steps: Vec<Value> = (0..n - 1)
        .map(|at| {
            let new = numbered(at, at + 1);
            json!({"op": "replace", "urn": new["urn"], "oldState": old[at], "newState": new, "replaceReasons": ["name"]})
        })
        .collect();
    steps.push(json!({"op": "delete", "urn": old[n - 1]["urn"], "oldState": old[n - 1]}));
    place.write("p.json", json!({"steps": steps}).to_string());
    place.write("s.json", with_provider(old));
    "refactor s.json --preview p.json"
}

fn namesakes(place: &Place, n: usize) -> &'static str {
    let [old, new] = ["Old", "New"].map(|stem| {
        let of_type = |at| {
            let mut resource = simple("x", json!({stem: at}));
            let token = format!("a:b:{stem}{at}");
            (resource["urn"], resource["type"]) =
                (json!(format!("{PREFIX}{token}::x")), json!(token));
            resource
        };
        Vec::from_iter((0..n).map(of_type))
    });
    place.write("p.json", deletes_and_creates(&old, &new));
    place.write("s.json", with_provider(old));
    "check s.json --preview p.json"
}

fn errors(place: &Place, n: usize, error: fn(usize) -> String) -> &'static str {
    let resources = (0..n).map(|at| {
        let mut resource = simple(&format!("r{at}"), json!({}));
        resource["outputs"] = json!({"size": "3"});
        resource
    });
    place.write("s.json", with_provider(resources));
    place.write(
        "up.log",
        (0..n).map(|at| error(at) + "\n\n").collect::<String>(),
    );
    "check s.json --log up.log"
}

/// Accepts the renames that `repair` offers, and writes. The time spent waiting for a prompt to listen is not counted.
fn seconds_in_repair(place: &Place) -> f64 {
    let options = rexpect::session::Options::new().timeout_ms(Some(120_000));
    let mut command = place.program(BINARY, REPAIR);
    command.env("NO_COLOR", "1");
    let mut terminal = rexpect::session::spawn_with_options(command, options).unwrap();
    let mut seconds = 0.0;
    for (text, keys) in [
        ("Go on to the repairs", "\r"),
        ("resources?", "\r"),
        ("What next?", "\r"),
        ("(y/n)", "y\r"),
        ("without questions", ""),
    ] {
        let start = Instant::now();
        terminal.exp_string(text).unwrap();
        seconds += start.elapsed().as_secs_f64();
        std::thread::sleep(std::time::Duration::from_millis(150));
        let _ = terminal.send(keys).and_then(|_| terminal.flush());
    }
    seconds
}

/// Grants on one schema that go and come, updates of databases, and replacements of roles.
fn gated(place: &Place, n: usize) -> &'static str {
    let entry = |token: &str, at: usize, id: String, inputs: Value| {
        let mut entry = simple(&format!("r{at}"), inputs.clone());
        (entry["urn"], entry["type"]) = (json!(format!("{PREFIX}{token}::r{at}")), json!(token));
        (entry["id"], entry["outputs"]) = (json!(id), inputs);
        entry
    };
    let step = |at: usize| {
        let (op, old) = match at % 4 {
            0 | 1 => {
                let inputs = json!({"role": format!("u{at}"), "database": "shop", "schema": "public", "privileges": ["USAGE"]});
                let grant = entry(
                    "postgresql:index/grant:Grant",
                    at,
                    format!("u{at}_shop_public"),
                    inputs,
                );
                (["create", "delete"][at % 4], grant)
            }
            2 => (
                "update",
                entry(
                    "aws:rds/instance:Instance",
                    at,
                    format!("d{at}"),
                    json!({"backupRetentionPeriod": 7}),
                ),
            ),
            _ => (
                "replace",
                entry(
                    "postgresql:index/role:Role",
                    at,
                    format!("u{at}"),
                    json!({"name": format!("u{at}")}),
                ),
            ),
        };
        let mut new = old.clone();
        let (key, value) = if op == "update" {
            ("backupRetentionPeriod", json!(1))
        } else {
            ("name", json!(format!("v{at}")))
        };
        new["inputs"][key] = value;
        match op {
            "create" => json!({"op": op, "urn": old["urn"], "newState": old}),
            "delete" => json!({"op": op, "urn": old["urn"], "oldState": old}),
            _ => {
                json!({"op": op, "urn": old["urn"], "oldState": old, "newState": new, "diffReasons": [key]})
            }
        }
    };
    let steps: Vec<Value> = (0..n).map(step).collect();
    place.write(
        "p.json",
        json!({"steps": steps, "changeSummary": {}}).to_string(),
    );
    "check --preview p.json --gate"
}

fn seconds(shape: Shape, n: usize) -> f64 {
    let once = |_| {
        let place = Place::empty();
        let line = shape(&place, n);
        if line == REPAIR {
            return seconds_in_repair(&place);
        }
        let start = Instant::now();
        let ran = place.run(line);
        assert!(ran.code < 2, "{}", ran.all());
        start.elapsed().as_secs_f64()
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

pub fn run() {
    println!("\nawkward shapes");
    for (name, n, shape) in SHAPES {
        let small = seconds(shape, n);
        let large = seconds(shape, 10 * n);
        println!(
            "  {name:46}{n:6}: {small:.3} s {:7}: {large:.3} s {:5.1} times",
            10 * n,
            large / small
        );
    }
}

//! Recipes that explode, and many rules that each name one resource.

use serde_json::{Value, json};

use crate::common::stacks::{self, Dice, PREFIX, simple, with_provider};
use crate::common::{Place, resources};

fn recipe(steps: Vec<Value>) -> String {
    json!({"version": 1, "name": "x", "rules": [{"steps": steps}]}).to_string()
}

#[test]
fn a_recipe_that_explodes_meets_a_limit() {
    let copy = |at: usize| json!({"copy": {"from": "$.inputs", "to": format!("$.inputs.k{at}")}});
    let grow = json!({"replace": {"path": "$.inputs.text", "pattern": ".", "with": "0123456789"}});
    let heavy = |at: usize| json!({"replace": {"path": "$.inputs.text", "pattern": format!(r"\w{{100}}{at}"), "with": ""}});
    let cases = [
        (
            vec![json!({"remove": format!("$.inputs{}", "..*".repeat(8))})],
            "looks at more than",
        ),
        (
            vec![json!({"remove": format!("$.inputs{}", "['a','a']".repeat(26))})],
            "looks at more than",
        ),
        ((0..30).map(copy).collect(), "adds more than"),
        (
            vec![json!({"each": {"path": "$", "steps": (0..30).map(copy).collect::<Vec<_>>()}})],
            "adds more than",
        ),
        (
            vec![
                json!({"replace": {"path": "$.inputs.text", "pattern": ".+", "with": "$0".repeat(100)}});
                14
            ],
            "adds more than",
        ),
        (vec![grow; 14], "adds more than"),
        (
            (0..200).map(heavy).collect(),
            "regular expressions take more than",
        ),
    ];
    let mut deep = json!("x");
    for _ in 0..60 {
        deep = json!({"a": deep});
    }
    deep["text"] = json!("grow");
    let place = Place::holding(with_provider([simple("deep", deep)]));
    for (steps, limit) in cases {
        place.write("r.yaml", recipe(steps));
        place
            .run("apply s.json -r r.yaml -t deep --dry-run")
            .refuses(limit)
            .says("which is the limit");
    }
    let filter = format!(
        "{{match: {{where: '@.inputs{}'}}, steps: [{{remove: $.x}}]}}",
        "..*".repeat(8)
    );
    place
        .run(&format!("apply s.json -e \"{filter}\" --dry-run"))
        .refuses("looks at more than");
}

/// One plan looks only around what each rule names; a plan of one rule looks at everything.
#[test]
fn many_identity_rules_in_one_run_do_what_they_do_one_by_one() {
    use stackmend::{Options, Recipe, State, plan};

    let run = |state: &State, rules: &[Value]| {
        let recipe = Recipe::parse(
            "r",
            &json!({"version": 1, "name": "x", "rules": rules}).to_string(),
        )
        .unwrap();
        plan(state, &[recipe], &Options::default()).and_then(|planned| planned.into_state())
    };
    let mut start: Value = serde_json::from_str(&stacks::services(60, 1)).unwrap();
    let first = resources(&mut start)[5]["urn"].clone();
    let reference = json!({"4dabf18193072939515e22adb298388d": "5cf8f73096256a8f31e491e813e4eb8e", "urn": first});
    resources(&mut start)[40]["outputs"]["held"] = stacks::secret(&reference);
    resources(&mut start)[41]["aliases"] = json!([format!("{PREFIX}shop:index:Service::n1")]);
    let start = State::from_bytes(format!("{start:#}").into_bytes()).unwrap();

    for seed in 0..8 {
        let mut dice = Dice(seed);
        let mut state = start.clone();
        let mut rules = Vec::new();
        while rules.len() < 25 {
            let names: Vec<String> = state
                .resources()
                .skip(1)
                .map(|resource| resource.name().to_owned())
                .collect();
            let step = match dice.below(4) {
                0 => json!({"reparent": names[dice.below(names.len())]}),
                1 => json!({"retype": format!("kubernetes:x:T{}", dice.below(3))}),
                _ => json!({"rename": format!("n{}", dice.below(20))}),
            };
            let among = if dice.below(2) == 0 { 6 } else { names.len() };
            let rule = json!({"targets": names[dice.below(among)], "steps": [step]});
            if let Ok(next) = run(&state, std::slice::from_ref(&rule)) {
                state = next;
                rules.push(rule);
            }
        }
        assert!(
            run(&start, &rules).unwrap().to_export() == state.to_export(),
            "seed {seed}"
        );
    }
}

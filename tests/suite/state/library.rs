//! What a program that embeds the library can do.

use std::error::Error as _;

use serde_json::{Value, json};
use stackmend::{ErrorKind, Options, Passphrase, Plan, Recipe, State, plan};

use crate::common::*;

fn state(name: &str) -> State {
    State::from_bytes(fixture(name).into()).unwrap()
}

fn run(state: &State, step: Value, options: &Options) -> Plan {
    let recipe = json!({"version": 1, "name": "test", "rules": [{"steps": [step]}]});
    plan(
        state,
        &[Recipe::parse("test", &recipe.to_string()).unwrap()],
        options,
    )
    .unwrap()
}

fn changed_names(plan: &Plan) -> Vec<&str> {
    let urns = plan
        .changes()
        .iter()
        .map(|change| change.urn.as_deref().unwrap());
    urns.map(|urn| urn.rsplit("::").next().unwrap()).collect()
}

#[test]
fn resources_are_listed_and_selected_by_type_and_id() {
    let state = state("drifted-show-secrets.json");
    assert_eq!(state.resources().len(), 16);
    let bucket = state
        .resources()
        .find(|resource| resource.name() == "assets")
        .unwrap();
    let stored = parse(&fixture("drifted-show-secrets.json"));
    let stored = named(&stored, "assets");
    assert_eq!(
        json!([
            bucket.urn(),
            bucket.type_token(),
            bucket.id(),
            bucket.parent()
        ]),
        json!([
            stored["urn"],
            stored["type"],
            stored["id"],
            stored["parent"]
        ])
    );
    assert!(
        stored["provider"]
            .as_str()
            .unwrap()
            .starts_with(bucket.provider().unwrap())
    );
    let protected: Vec<&str> = state
        .resources()
        .filter(|it| it.is_protected())
        .map(|it| it.name())
        .collect();
    assert_eq!(protected, ["issuer-key"]);
    assert!(
        state
            .resources()
            .all(|resource| !resource.is_marked_for_deletion())
    );

    let mark = || json!({"set": {"path": "$.inputs.marked", "value": true}});
    let storage = Options::default().of_type("gcp:storage*");
    assert_eq!(
        changed_names(&run(&state, mark(), &storage)),
        ["assets", "index"]
    );
    let one = storage.with_id(bucket.id().unwrap());
    assert_eq!(changed_names(&run(&state, mark(), &one)), ["assets"]);
}

#[test]
fn a_plan_tells_its_warnings_and_the_secrets_that_stayed_closed() {
    let subnet = Options::default().target("gke-subnet");
    let search = || json!({"remove": "$..fingerprint"});
    let closed = run(&state("drifted.json"), search(), &subnet);
    assert_eq!(closed.closed_secrets(), 1);
    assert!(
        closed
            .warnings()
            .next()
            .unwrap()
            .contains("will not cure a diff")
    );
    let unlocked = state("drifted.json").with_passphrase(Passphrase::new(PASSPHRASE));
    let open = run(&unlocked, search(), &subnet);
    assert_eq!((open.closed_secrets(), open.warnings().count()), (0, 0));
}

#[test]
fn forcing_lets_old_errors_through_and_no_new_one() {
    let broken = Place::damaged(|state| named_mut(state, "mesh")["id"] = json!("x"));
    let broken = State::from_bytes(broken.read("s.json").into()).unwrap();
    let assets = Options::default().target("assets");
    let renamed = run(&broken, json!({"rename": "media"}), &assets);
    assert_eq!(
        renamed.clone().into_state().unwrap_err().kind(),
        ErrorKind::Refused
    );
    let forced = renamed.into_state_forced().unwrap();
    assert!(
        forced
            .resources()
            .any(|resource| resource.name() == "media")
    );
    let harmful = run(&broken, json!({"remove": "$.id"}), &assets);
    assert!(
        harmful
            .into_state_forced()
            .unwrap_err()
            .message()
            .contains("would introduce 1 error")
    );
}

#[test]
fn an_error_has_the_systems_own_as_its_source() {
    let cut_short = State::from_bytes(vec![0x1f, 0x8b, 8, 0]).unwrap_err();
    assert!(cut_short.source().unwrap().is::<std::io::Error>());
    assert!(
        State::from_bytes(b"{".to_vec())
            .unwrap_err()
            .source()
            .is_none()
    );
}

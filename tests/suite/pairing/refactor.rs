//! `refactor`, on saved previews.

use serde_json::{Value, json};

use crate::common::stacks::{
    PREFIX, PROVIDER_URN, ROOT_URN, deletes_and_creates, export, simple, with_provider,
};
use crate::common::{Place, named, recorded, resources};

const REFACTOR: &str = "refactor s.json --preview p.json";

fn name(urn: &Value) -> &str {
    urn.as_str().unwrap().rsplit("::").next().unwrap()
}

fn pairs(report: &Value) -> Vec<String> {
    report["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| format!("{}={}", name(&pair["old"]), name(&pair["new"])))
        .collect()
}

fn changing(gone: &[Value], come: &[Value]) -> Place {
    let place = Place::holding(with_provider(gone.to_vec()));
    place.write("p.json", deletes_and_creates(gone, come));
    place
}

#[test]
fn fifteen_resources_go_under_six_new_components_with_one_command() {
    let place = recorded("reports/six-components");
    let shown = place
        .run("check s.json --preview p.json")
        .ok()
        .hides("pulumi up`")
        .out;
    assert_eq!(
        shown
            .matches("stackmend refactor s.json --preview p.json --dry-run")
            .count(),
        1,
        "{shown}"
    );
    place.write("prod.json", place.read("s.json").replace("dev", "prod"));

    let report = place
        .run(&format!("{REFACTOR} --save-recipe moves.yaml --json"))
        .ok()
        .hides("change the program")
        .json();
    assert_eq!(
        (
            pairs(&report).len(),
            report["added"].as_array().unwrap().len()
        ),
        (15, 6)
    );
    assert!(pairs(&report).contains(&"jobs=orders-jobs".to_owned()));
    let state = place.json("s.json");
    for step in place.json("p.json")["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|step| step["op"] == "create")
    {
        let stored = state["deployment"]["resources"]
            .as_array()
            .unwrap()
            .iter()
            .find(|resource| resource["urn"] == step["urn"]);
        assert_eq!(stored.unwrap()["parent"], step["newState"]["parent"]);
    }
    assert_eq!(named(&state, "net-vpc")["protect"], true);
    place.run("check s.json --strict").ok();
    place.run(REFACTOR).refuses("another state");

    place.run("apply prod.json -r moves.yaml").ok();
    assert_eq!(
        place.read("prod.json"),
        place.read("s.json").replace("dev", "prod")
    );
}

#[test]
fn check_says_that_a_preview_was_cut_short() {
    recorded("reports/six-components")
        .run("check s.json --preview p.json")
        .ok()
        .says("The preview failed after")
        .says("`protect` stopped the preview");

    let place = changing(&[], &[simple("new", json!({}))]);
    place
        .run("check s.json --preview p.json")
        .ok()
        .says("real-change (likely)")
        .says("stackmend adopt");
    let mut preview = place.json("p.json");
    preview["diagnostics"] = json!([{"severity": "error", "message": "the program crashed"}]);
    place.write("p.json", preview.to_string());
    place
        .run("check s.json --preview p.json")
        .says("half of a rename")
        .hides("This is a real change");
}

#[test]
fn subnets_pair_by_their_ranges_and_not_by_their_names() {
    let place = recorded("reports/awsx-classic-vpc");
    let report = place.run(&format!("{REFACTOR} --json")).ok().json();
    assert_eq!(
        pairs(&report),
        [
            "net=net",
            "net=net",
            "net-public-0=net-public-1",
            "net-public-1=net-public-2"
        ]
    );
    assert_eq!(
        (
            report["forgotten"].as_array().unwrap().len(),
            &report["deletes"]
        ),
        (2, &json!([]))
    );
    assert_eq!(
        named(&place.json("s.json"), "net-public-2")["id"],
        "subnet-01"
    );
    place.run("check s.json --strict").ok();
}

#[test]
fn a_new_explicit_provider_is_added_with_each_stacks_own_settings() {
    let place = recorded("reports/default-to-explicit-provider");
    place.write(
        "prod.json",
        place
            .read("s.json")
            .replace("dev", "prod")
            .replace("eu-west-1", "us-east-1"),
    );
    place.run(&format!("{REFACTOR} --save-recipe r.yaml")).ok();
    place
        .run("apply prod.json -r r.yaml --set provider-profile=shop")
        .ok();
    for (file, region) in [("s.json", "eu-west-1"), ("prod.json", "us-east-1")] {
        let state = place.json(file);
        assert_eq!(
            named(&state, "main")["inputs"],
            json!({"profile": "shop", "region": region, "version": "4.37.0"})
        );
        assert!(
            named(&state, "media")["provider"]
                .as_str()
                .unwrap()
                .contains("::main::")
        );
    }
    let elsewhere = recorded("reports/default-to-explicit-provider");
    elsewhere.write(
        "s.json",
        elsewhere.read("s.json").replace("eu-west-1", "us-east-1"),
    );
    elsewhere.run(REFACTOR).ok().says("Nothing was written");
}

#[test]
fn a_helm_chart_goes_from_v3_to_v4() {
    let chart = |version: &str| json!({"urn": format!("{PREFIX}kubernetes:helm.sh/{version}:Chart::web"), "custom": false, "type": format!("kubernetes:helm.sh/{version}:Chart"), "parent": ROOT_URN});
    let provider = json!({"urn": format!("{PREFIX}pulumi:providers:kubernetes::default"), "custom": true, "id": "p", "type": "pulumi:providers:kubernetes"});
    let child = |chart: &Value, kind: &str, name: &str, labels: Value| {
        json!({
            "urn": format!("{PREFIX}{}$kubernetes:core/v1:{kind}::{name}", chart["type"].as_str().unwrap()), "custom": true, "id": "shop/web",
            "type": format!("kubernetes:core/v1:{kind}"), "parent": chart["urn"], "provider": format!("{}::p", provider["urn"].as_str().unwrap()),
            "inputs": {"kind": kind, "metadata": {"name": "web", "namespace": "shop", "labels": labels}},
        })
    };
    let (old, new) = (chart("v3"), chart("v4"));
    let gone = [
        old.clone(),
        child(&old, "Service", "shop/web", json!({"by": "pulumi"})),
        child(&old, "ConfigMap", "web", json!({})),
    ];
    let come = [
        new.clone(),
        child(&new, "Service", "web:shop/web", json!({"by": "Helm"})),
        child(&new, "ConfigMap", "web:shop/web", json!({})),
    ];
    let place = changing(&gone, &come);
    place.write(
        "s.json",
        export([std::slice::from_ref(&provider), &gone[..]].concat()),
    );
    assert_eq!(
        place
            .run("check s.json --preview p.json --json")
            .exits(1)
            .faults(),
        [
            "deletes-kept-object",
            "deletes-kept-object",
            "likely-rename"
        ]
    );
    place.run(REFACTOR).ok();
    let urns: Vec<Value> = resources(&mut place.json("s.json"))[2..]
        .iter()
        .map(|resource| resource["urn"].clone())
        .collect();
    assert_eq!(urns, come.map(|resource| resource["urn"].clone()));
}

#[test]
fn a_swap_and_a_shift_happen_at_once_and_a_real_delete_steps_aside() {
    let thing = |urn: &str, name: &str| {
        let mut resource = simple(urn, json!({"name": name}));
        resource["id"] = json!(name);
        resource
    };
    let before = [
        ("a", "one"),
        ("b", "two"),
        ("n-0", "zero"),
        ("n-1", "doomed"),
    ]
    .map(|(urn, name)| thing(urn, name));
    let replace = |old: &Value, name: &str| json!({"op": "replace", "urn": old["urn"], "oldState": old, "newState": {"custom": true, "parent": ROOT_URN, "inputs": {"name": name}}});
    let delete = json!({"op": "delete", "urn": before[2]["urn"], "oldState": before[2]});
    let place = Place::holding(with_provider(before.clone()));
    place.write("p.json", json!({"steps": [replace(&before[0], "two"), replace(&before[1], "one"), replace(&before[3], "zero"), delete]}).to_string());
    place
        .run(&format!("{REFACTOR} --aliases go"))
        .ok()
        .says("No alias can take over");
    place
        .run(REFACTOR)
        .ok()
        .says("DELETES: `up` will delete 1 resource");
    let state = place.json("s.json");
    assert_eq!(
        ["a", "b", "n-1", "n-1-old"].map(|name| named(&state, name)["id"].clone()),
        ["two", "one", "zero", "doomed"]
    );
}

#[test]
fn twins_stay_ambiguous_until_they_are_mapped_and_different_objects_never_pair() {
    let twin = |name: &str| simple(name, json!({"size": 1}));
    let bucket = |name: &str, physical: &str| simple(name, json!({"name": physical}));
    let place = changing(
        &[twin("t-0"), twin("t-1"), bucket("logs", "x")],
        &[twin("u-1"), twin("u-2"), bucket("logs-bucket", "y")],
    );
    let report = place.run(&format!("{REFACTOR} --json")).ok().json();
    assert_eq!(
        (
            pairs(&report).len(),
            report["ambiguous"].as_array().unwrap().len()
        ),
        (0, 2)
    );
    assert_eq!(name(&report["deletes"][0]), "logs");
    place
        .run(&format!("{REFACTOR} --map t-9=u-1"))
        .refuses("nothing of that name");
    assert_eq!(
        pairs(
            &place
                .run(&format!("{REFACTOR} --map t-1=u-1 --dry-run --json"))
                .ok()
                .json()
        ),
        ["t-1=u-1", "t-0=u-2"]
    );

    #[cfg(unix)]
    {
        use crate::common::terminal::{ENTER, Terminal, UP};
        Terminal::open(&place, REFACTOR)
            .at("What has t-0", &format!("{UP}{ENTER}"))
            .ends(0);
        assert_eq!(named(&place.json("s.json"), "u-1")["id"], "t-1");
    }
}

#[test]
fn aliases_are_printed_in_each_language_with_their_places() {
    let mut new = simple("new", json!({"size": 1}));
    new["sourcePosition"] = json!("project:///index.ts#12,5");
    let place = changing(&[simple("it's \"old\"", json!({"size": 1}))], &[new]);
    let before = place.read("s.json");
    for (language, code) in [
        ("typescript", "pulumi.getStack()"),
        ("python", "pulumi.get_stack()"),
        ("go", "ctx.Stack()"),
        ("csharp", "StackName"),
        ("csharp", "Pulumi.Deployment.Instance"),
        ("java", "ctx.stackName()"),
        ("yaml", "urn:pulumi:${pulumi.stack}"),
    ] {
        place
            .run(&format!("{REFACTOR} --aliases {language}"))
            .ok()
            .says(code)
            .says(r#"::it's \"old\"""#)
            .says("index.ts#12,5");
    }
    assert_eq!(place.read("s.json"), before);
}

#[test]
fn a_delete_of_what_another_resource_still_stands_for_is_an_error() {
    let mut read = simple("looked-up", json!({}));
    (read["id"], read["external"]) = (json!("owned"), json!(true));
    let place = changing(&[simple("owned", json!({}))], &[]);
    place.write("s.json", with_provider([simple("owned", json!({})), read]));
    place
        .run("check s.json --preview p.json")
        .exits(1)
        .says("deletes-kept-object")
        .says("Do not run `up`");
    assert!(
        named(&place.json("s.json"), "looked-up")["provider"]
            .as_str()
            .unwrap()
            .starts_with(PROVIDER_URN)
    );
}

#[test]
fn a_move_names_what_breaks_and_can_take_the_parents() {
    let place = Place::with("drifted-show-secrets.json").unlocked();
    place
        .run(
            "apply s.json -t shop-dev -e 'set: {path: $.outputs.subnet, value: \
             subnetworks/gke-subnet}'",
        )
        .ok();
    place.write("d.json", r#"{"version": 3, "deployment": null}"#);
    place
        .run("move s.json d.json -t gke-subnet --include-parents --dest-stack net/dev")
        .ok()
        .says("`subnet` (from gke-subnet)")
        .says("linkerd-crds -> gke-subnet");
    let has = |file: &str, name: &str| named(&place.json(file), name).is_object();
    for name in ["core", "core-vpc", "gke-subnet"] {
        assert!(has("d.json", name) && !has("s.json", name), "{name}");
    }
}

fn auto_named(name: &str, suffix: &str, mut inputs: Value) -> Value {
    inputs["name"] = json!(format!("{name}-{suffix}"));
    simple(name, inputs)
}

fn using(mut user: Value, key: &str, source: &Value) -> Value {
    user["propertyDependencies"] = json!({key: [source["urn"]]});
    user
}

fn choices(report: &Value) -> Vec<String> {
    let choice = |it: &Value| format!("{}={}", name(&it["old"]), name(&it["candidates"][0]));
    report["ambiguous"]
        .as_array()
        .unwrap()
        .iter()
        .map(choice)
        .collect()
}

fn mapping(place: &Place, more: &str) -> Value {
    place
        .run(&format!("{REFACTOR} --dry-run --json {more}"))
        .ok()
        .json()
}

#[test]
fn what_holds_a_made_up_name_follows_in_one_round() {
    let chain = |names: [&str; 3], suffix: &str, verb: &str| {
        let mut all = vec![auto_named(names[0], suffix, json!({"level": 0}))];
        for at in 1..3 {
            let rule = format!(
                "{verb} {}/*",
                all[at - 1]["inputs"]["name"].as_str().unwrap()
            );
            let user = auto_named(names[at], suffix, json!({"level": at, "rules": [rule]}));
            all.push(using(user, "rules", &all[at - 1]));
        }
        all
    };
    let old = chain(["a", "b", "c"], "1111111", "read");
    assert_eq!(
        pairs(&mapping(
            &changing(&old, &chain(["x", "y", "z"], "2222222", "read")),
            ""
        )),
        ["a=x", "b=y", "c=z"]
    );
    assert_eq!(
        pairs(&mapping(
            &changing(&old, &chain(["x", "y", "z"], "2222222", "write")),
            ""
        )),
        ["a=x"]
    );
}

#[test]
fn twins_are_told_apart_by_what_uses_them() {
    let pair = |password: &str, user: &str, path: &str| {
        let password = simple(password, json!({"length": 20}));
        let user = using(
            simple(user, json!({"name": path, "value": "[secret]"})),
            "value",
            &password,
        );
        [password, user]
    };
    let old = [pair("p", "a", "/admin"), pair("q", "b", "/app")].concat();
    let new = [pair("m", "x", "/app"), pair("n", "y", "/admin")].concat();
    assert_eq!(
        pairs(&mapping(&changing(&old, &new), "")),
        ["q=m", "p=n", "b=x", "a=y"]
    );
}

#[test]
fn what_only_a_person_can_pair_is_a_choice_and_no_delete() {
    let changed = changing(
        &[auto_named("logs", "1111111", json!({"days": 7}))],
        &[auto_named("orders", "2222222", json!({"days": 30}))],
    );
    assert_eq!(choices(&mapping(&changed, "")), ["logs=orders"]);

    let fifty = |word: &str| {
        (0..50)
            .map(|at| auto_named(&format!("{word}-{at}"), "1111111", json!({})))
            .collect::<Vec<_>>()
    };
    let report = mapping(&changing(&fifty("q"), &fifty("jobs")), "");
    assert_eq!(
        (choices(&report).len(), &report["deletes"]),
        (50, &json!([]))
    );
}

#[test]
fn a_shift_of_auto_named_resources_takes_one_choice() {
    let queue = |at: usize, delay: usize| {
        auto_named(&format!("q-{at}"), "1111111", json!({"delay": delay}))
    };
    let place = Place::holding(with_provider((0..4).map(|at| queue(at, at))));
    let mut steps: Vec<Value> = (0..3)
        .map(|at| json!({"op": "update", "urn": queue(at, 0)["urn"], "oldState": queue(at, at), "newState": queue(at, at + 1)}))
        .collect();
    steps.push(json!({"op": "delete", "urn": queue(3, 3)["urn"], "oldState": queue(3, 3)}));
    place.write("p.json", json!({"steps": steps}).to_string());
    assert_eq!(choices(&mapping(&place, "")), ["q-3=q-2"]);
    let report = mapping(&place, "--map q-3=q-2");
    assert_eq!(pairs(&report), ["q-1=q-0", "q-2=q-1", "q-3=q-2"]);
    assert_eq!(name(&report["deletes"][0]), "q-0");
}

#[test]
fn a_name_that_two_types_share_maps_each_to_its_own() {
    let both = |name: &str, size: u32| {
        let one = simple(name, json!({"size": size}));
        let mut other = crate::common::parse(&one.to_string().replace("a:b:C", "a:b:D"));
        other["id"] = json!("other");
        [one, other]
    };
    assert_eq!(
        pairs(&mapping(
            &changing(&both("role", 1), &both("reader", 2)),
            "--map role=reader"
        )),
        ["role=reader"; 2]
    );
    let report = mapping(
        &changing(&both("role", 1)[1..], &both("reader", 2)),
        "--map role=reader",
    );
    assert!(
        report["pairs"][0]["new"]
            .as_str()
            .unwrap()
            .ends_with("a:b:D::reader")
    );
}

#[cfg(unix)]
#[test]
fn repair_asks_about_twins() {
    use crate::common::terminal::{ENTER, Terminal, UP};
    let place = changing(
        &[auto_named("logs", "1111111", json!({"days": 7}))],
        &[auto_named("orders", "2222222", json!({"days": 30}))],
    );
    let said = Terminal::open(&place, "repair s.json --preview p.json")
        .at("What has logs", &format!("{UP}{ENTER}"))
        .at("1 change to 1 resource?", ENTER)
        .writes();
    assert_eq!(
        named(&place.json("s.json"), "orders")["id"],
        "logs",
        "{said}"
    );
}

#[cfg(unix)]
#[test]
fn every_stack_is_refactored_from_its_own_preview() {
    let [old, new] = ["a", "b"].map(|name| simple(name, json!({"name": "kept"})));
    let place = crate::common::scripted::backend(&with_provider([old.clone()]));
    place.write(
        "backend/prod.json",
        place.read("backend/dev.json").replace("dev", "prod"),
    );
    place.write("backend/listing", r#"[{"name": "dev"}, {"name": "prod"}]"#);
    let preview = deletes_and_creates(&[old], &[new]);
    place.write("backend/preview.2", preview.replace("dev", "prod"));
    place.write("backend/preview.1", preview);
    place
        .run("refactor --all-stacks --preview backend/preview.1")
        .refuses("go with one state");
    place
        .run("refactor --all-stacks --run-preview -j 1 --yes")
        .ok()
        .says("Summary of 2 states");
    for stack in ["dev", "prod"] {
        assert_eq!(
            named(&place.json(&format!("backend/{stack}.json")), "b")["id"],
            "a"
        );
    }
}

//! Finding, starting and ending plugins, and outlasting those that misbehave.

use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::asking::answers::{resource, stack};
use crate::asking::plugin::{with_plugin, with_program};
use crate::common::Ran;
use crate::common::stacks::{PREFIX, secret, with_provider};
use crate::common::{BINARY, Place, named_mut, resources};

fn set_provider(place: &Place, inputs: Value) {
    let mut state = place.json("s.json");
    named_mut(&mut state, "default")["inputs"] = inputs;
    place.write("s.json", state.to_string());
}

/// A stack with a fault in a resource of `a`, and a resource of the package `other`.
pub fn with_second(other: &str) -> Place {
    let place = stack(json!({"size": "7"}), json!({}));
    let mut state = place.json("s.json");
    let provider = format!("{PREFIX}pulumi:providers:{other}::second");
    resources(&mut state).extend([
        json!({"urn": provider, "custom": true, "id": "q", "type": format!("pulumi:providers:{other}")}),
        json!({"urn": format!("{PREFIX}{other}:b:C::z"), "custom": true, "id": "z", "type": format!("{other}:b:C"), "provider": format!("{provider}::q")}),
    ]);
    place.write("s.json", state.to_string());
    place
}

#[test]
fn a_plugin_that_fails_is_one_finding_and_the_others_go_on() {
    for (script, words) in [
        (None, "pulumi plugin install resource b"),
        (
            Some("echo 'panic: no memory' >&2; exit 2"),
            "panic: no memory",
        ),
        (Some("echo hello; sleep 600"), "in place of its port"),
        (Some("echo 1; sleep 600"), "crashed"),
        (Some("sleep 600"), "no answer in 3 s"),
        (Some("cat /dev/zero"), "more than any answer needs"),
    ] {
        let mut place = with_second("b");
        if let Some(script) = script {
            place = with_program(place, "b", script);
        }
        if script == Some("sleep 600") {
            place = place.env("STACKMEND_PROVIDER_TIMEOUT", "3");
        }
        let mut codes = place
            .run("check s.json --ask --json")
            .ok()
            .says(words)
            .findings("code");
        codes.sort();
        assert_eq!(
            codes,
            ["entry-rejected", "provider-unavailable"],
            "{script:?}"
        );
    }
}

#[test]
fn a_dynamic_provider_is_started_only_on_request() {
    let place = with_program(
        with_second("pulumi-nodejs"),
        "pulumi-nodejs",
        "touch started",
    );
    place.run("check s.json --ask").hides("pulumi-nodejs");
    place.run("reread s.json -t z").says("--run-stored-code");
    assert!(!place.path("started").exists());
    place
        .run("check s.json --ask --run-stored-code")
        .says("runs the code that the state holds");
    assert!(place.path("started").exists());
}

#[test]
fn a_crash_is_blamed_on_the_entry_that_causes_it() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let all = names.map(|name| {
        resource(
            name,
            if name == "c" {
                json!({"quirk": "crash"})
            } else {
                json!({})
            },
        )
    });
    let cloud: Value = names
        .iter()
        .map(|name| {
            (
                *name,
                resource(name, json!({"quirk": "none"}))["outputs"].take(),
            )
        })
        .collect();
    let place = with_plugin(Place::holding(with_provider(all)), "a", &cloud);
    let report = place.run("check s.json --ask --json").ok().json();
    let rejected: Vec<&Value> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["code"] == "entry-rejected")
        .collect();
    assert_eq!(rejected.len(), 1, "{report}");
    assert_eq!(rejected[0]["urn"], format!("{PREFIX}a:b:C::c"));
    assert_eq!(rejected[0]["cures"][0]["proof"], "cloud");
    assert_eq!(report["asked"]["resources"], 8);
    all_have_ended(&place);
}

#[test]
fn a_call_that_hangs_ends_at_its_deadline() {
    let place = stack(json!({"quirk": "hang"}), json!({})).env("STACKMEND_PROVIDER_TIMEOUT", "3");
    place
        .run("check s.json --ask")
        .ok()
        .says("provider-unavailable")
        .says("no answer in 3 s");
    all_have_ended(&place);
    place
        .env("STACKMEND_PROVIDER_TIMEOUT", "soon")
        .run("check s.json --ask")
        .refuses("no number of seconds");
}

fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    })
}

/// A process that nobody has waited for yet has ended too.
#[track_caller]
fn all_have_ended(place: &Place) {
    for pid in place.read("pids").split_whitespace() {
        let is_there =
            || Ran::of(place.program("/bin/sh", &format!("-c 'kill -0 {pid}'")), "").code == 0;
        let is_unclaimed = || {
            std::fs::read_to_string(format!("/proc/{pid}/stat"))
                .is_ok_and(|stat| stat.contains(") Z "))
        };
        assert!(
            eventually(|| !is_there() || is_unclaimed()),
            "{pid} still runs"
        );
    }
}

#[test]
fn no_process_outlives_a_signal() {
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let place = stack(json!({"quirk": "hang"}), json!({}));
        let before = place.read("s.json");
        let mut child = place
            .program(BINARY, "reread s.json")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(
            || place.path("calls.log").exists() && place.read("calls.log").contains("Diff")
        ));
        place
            .program("/bin/sh", &format!("-c 'kill -s {signal} {}'", child.id()))
            .status()
            .unwrap();
        assert!(!child.wait().unwrap().success());
        all_have_ended(&place);
        assert_eq!(place.read("s.json"), before);
    }
}

#[test]
fn a_plugin_is_parameterised_and_configured_from_the_state() {
    let place = with_plugin(stack(json!({}), json!({})), "base", &json!({}));
    let internal = json!({"name": "base", "version": "1.0.0", "parameterization": BASE64_STANDARD.encode("the value")});
    set_provider(
        &place,
        json!({"version": "2.3.4", "token": secret(&json!("a-token")), "retries": [1], "__internal": internal}),
    );
    place
        .run("check s.json --ask")
        .ok()
        .says("pulumi-resource-base");
    let calls = place.read("calls.log");
    assert!(
        calls.starts_with("Handshake\nParameterize\na 2.3.4 the value\nConfigure\n"),
        "{calls}"
    );
    assert!(
        calls.contains(r#"{"a:config:retries": "[1]", "a:config:token": "a-token"}"#)
            && !calls.contains("__internal"),
        "{calls}"
    );
}

#[test]
fn only_the_plugin_that_pulumi_would_take_is_started() {
    let place = stack(json!({}), json!({}));
    set_provider(&place, json!({"version": "2.0.0"}));
    place
        .run("check s.json --ask")
        .says("pulumi plugin install resource a 2.0.0");
    set_provider(
        &place,
        json!({"__internal": {"name": "../resource-a-v1.0.0/x"}}),
    );
    place.run("check s.json --ask").says("no plugin can have");
    assert!(!place.path("pids").exists());
    set_provider(&place, json!({"version": "2.0.0"}));
    std::fs::rename(
        place.path("home/plugins/resource-a-v1.0.0"),
        place.path("own"),
    )
    .unwrap();
    place.write(
        "Pulumi.yaml",
        "name: shop\nruntime: go\nplugins:\n  providers:\n    - {name: a, path: own}\n",
    );
    place
        .run("check s.json --ask")
        .says("own/pulumi-resource-a")
        .says("no problems found");
    std::fs::remove_file(place.path("Pulumi.yaml")).unwrap();
    let path = place.path("own");
    place
        .env("PATH", path)
        .run("check s.json --ask")
        .says("no problems found");
}

#[test]
fn the_bridge_is_not_started_where_it_would_download_its_provider() {
    let place = with_plugin(
        stack(json!({}), json!({})),
        "terraform-provider",
        &json!({}),
    );
    let parameter = json!({"remote": {"url": "registry.example/acme/a", "version": "2.3.4"}});
    let internal = json!({"name": "terraform-provider", "version": "1.0.0", "parameterization": BASE64_STANDARD.encode(parameter.to_string())});
    set_provider(&place, json!({"version": "2.3.4", "__internal": internal}));
    place.run("check s.json --ask").says("downloads nothing");
    assert!(!place.path("pids").exists());
    place.write(
        "home/dynamic_tf_plugins/registry.example/acme/a/2.3.4/linux_amd64/provider",
        "",
    );
    place
        .run("check s.json --ask")
        .says("answered for 2 resources");
}

#[test]
fn an_entry_with_a_closed_secret_is_not_sent() {
    let mut closed = secret(&json!(""));
    closed["ciphertext"] = json!("v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==");
    closed.as_object_mut().unwrap().shift_remove("plaintext");
    let place = stack(json!({"key": closed}), json!({}));
    place
        .run("check s.json --ask")
        .says("answered for 1 resource")
        .says("PULUMI_CONFIG_PASSPHRASE");
    place.run("reread s.json -t x").refuses("cannot be opened");
}

#[test]
fn a_plugin_from_git_is_found_and_gets_the_stacks_configuration() {
    let place = stack(json!({}), json!({}));
    let url = "git://git.example/acme/tools/a";
    set_provider(
        &place,
        json!({"version": "1.0.0", "__internal": {"pluginDownloadURL": url}}),
    );
    let folder = "home/plugins/resource-git.example_acme_tools.git_a-v1.0.0/a";
    let script = place.read("home/plugins/resource-a-v1.0.0/pulumi-resource-a");
    std::fs::create_dir_all(place.path(folder).parent().unwrap()).unwrap();
    std::fs::rename(
        place.path("home/plugins/resource-a-v1.0.0"),
        place.path(folder),
    )
    .unwrap();
    place.write(
        &format!("{folder}/pulumi-resource-a"),
        script.replace("sleep 600 &", "echo \"$PULUMI_CONFIG\" >given\nsleep 600 &"),
    );
    place.write("Pulumi.yaml", "name: shop\nruntime: go\n");
    place.write("Pulumi.dev.yaml", "config:\n  colour: green\n");
    place
        .run("check s.json --ask")
        .says("answered for 2 resources");
    assert_eq!(place.json("given"), json!({"shop:colour": "green"}));
}

#[test]
fn beside_sst_a_plugin_gets_the_apps_profile_or_is_not_started() {
    let place = stack(json!({}), json!({}));
    let file = "home/plugins/resource-a-v1.0.0/pulumi-resource-a";
    place.write(
        file,
        place
            .read(file)
            .replace("sleep 600 &", "echo $AWS_PROFILE >given\nsleep 600 &"),
    );
    place.write("sst.config.ts", "providers: {aws: {profile: 'shop-dev'}}");
    place
        .run("check s.json --ask")
        .says("its AWS profile is not known")
        .says("sst state export");
    assert!(!place.path("given").exists());

    let log = "msg=\"loaded config\" app=shop stage=dev\nmsg=\"aws credentials found\" region=eu profile=shop-dev\n";
    place.write(".sst/log/sst.log", log);
    place
        .run("check s.json --ask")
        .says("answered for 2 resources");
    assert_eq!(place.read("given"), "shop-dev\n");
}

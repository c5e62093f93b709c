//! Each graph edit, followed by the matching change to the program, previews clean.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use crate::common::*;
use crate::rig::Rig;

#[test]
fn rename_retype_reparent_and_provider_version() {
    let rig = Rig::healthy();
    let mut program = serde_json::json!({});
    for (edit, switch, value) in [
        ("-t core-vpc -e 'rename: main'", "vpc", "main"),
        (
            "-t core -e 'retype: shop:net:Vpc'",
            "netType",
            "shop:net:Vpc",
        ),
        ("-t assets -e 'reparent: core'", "reparent", "yes"),
        (
            "-r set-provider-version --set package=gcp --set to=8.2.0",
            "gcp",
            "8.2.0",
        ),
    ] {
        program[switch] = value.into();
        rig.pipe(edit);
        assert_eq!(rig.changes(&format!("SHOP='{program}'")), 0, "{edit}");
    }
    assert!(rig.changes("") > 0);
    let export = rig.sh("pulumi stack export").ok().json();
    assert_eq!(
        named(&export, "default_8_2_0")["inputs"]["version"],
        "8.2.0"
    );
}

#[test]
fn a_renamed_stack() {
    let rig = Rig::healthy();
    rig.sh("pulumi stack export | stackmend apply - -r rename-stack --set stack=prod -o prod.json")
        .ok();
    rig.sh(
        "cp Pulumi.dev.yaml Pulumi.prod.yaml && pulumi stack init prod && pulumi stack import \
         --file prod.json",
    )
    .ok();
    assert_eq!(rig.changes(""), 0);
}

#[test]
fn a_move_into_a_new_stack_with_another_passphrase_by_file_and_live() {
    let by_file = "pulumi stack export -s dev >dev.json && pulumi stack export -s certs \
                   >certs.json && stackmend move dev.json certs.json -t issuer-key -t web-cert \
                   --dest-stack certs && PULUMI_CONFIG_PASSPHRASE=other pulumi stack import -s \
                   certs --file certs.json && pulumi stack import -s dev --file dev.json";
    for script in [
        by_file,
        "stackmend move --stack dev --stack certs -t issuer-key -t web-cert --yes",
    ] {
        let rig = Rig::healthy();
        rig.sh("PULUMI_CONFIG_PASSPHRASE=other pulumi stack init certs --no-select")
            .ok();
        rig.sh(&format!("export STACKMEND_DEST_PASSPHRASE=other; {script}"))
            .ok();
        assert_eq!(rig.changes(r#"SHOP='{"noCertificate":true}'"#), 0);
        assert_eq!(
            rig.changes(r#"pulumi stack select certs; PULUMI_CONFIG_PASSPHRASE=other SHOP='{"onlyCertificate":true}'"#),
            0
        );
    }
}

#[test]
fn an_adopted_create_is_not_made_twice() {
    let rig = Rig::healthy();
    let program = r#"SHOP='{"database":true}'"#;
    let mut up = rig.shell(&format!(
        "{program} FAKE_HANG=orders-db pulumi up --yes --skip-preview"
    ));
    let mut up = up
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while !rig.path("cloud.json.hang").exists() {
        assert!(
            up.try_wait().unwrap().is_none(),
            "`up` ended before the create"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    rig.sh(&format!("kill -KILL -- -{}", up.id())).ok();
    up.wait().unwrap();
    // The language host has a process group of its own, and outlives the engine.
    rig.sh(r#"grep -las -e "-root=$PWD" /proc/[0-9]*/cmdline | cut -d/ -f3 | xargs -r kill"#);
    rig.sh("pulumi cancel --yes && pulumi stack export | stackmend check -")
        .exits(1)
        .says("pending-create");
    rig.pipe("-r adopt-pending-create --set id=databaseinstances/orders-db");
    rig.sh(&format!(
        "{program} pulumi refresh --yes --skip-preview && {program} pulumi up --yes \
         --skip-preview --expect-no-changes"
    ))
    .ok();
    assert_eq!(
        rig.json("cloud.json")
            .as_object()
            .unwrap()
            .keys()
            .filter(|id| id.contains("orders-db"))
            .count(),
        1
    );
}

#[test]
fn a_broken_live_stack_is_mended_and_can_be_broken_again() {
    let rig = Rig::healthy();
    let mut state = rig.sh("pulumi stack export").ok().json();
    resources(&mut state).reverse();
    rig.write("broken.json", state.to_string());
    rig.sh("pulumi stack import --force --disable-integrity-checking --file broken.json")
        .ok();
    rig.run("check --stack dev").exits(1).says("out-of-order");
    rig.run("apply --stack dev -r fix-integrity --rehearse --yes")
        .ok();
    assert_eq!(rig.changes(""), 0);
    rig.run("undo --stack dev --yes").ok();
    rig.run("check --stack dev").exits(1).says("out-of-order");
}

//! `log`, `restore`, `edit` and `find` on the selected stack of the real CLI.

use crate::rig::Rig;

const UP: &str = "pulumi up --yes --skip-preview";

#[test]
fn a_database_lost_three_updates_ago_comes_back_with_its_secret() {
    let rig = Rig::healthy();
    rig.sh(&format!(r#"SHOP='{{"database": true}}' {UP}"#)).ok();
    rig.run("apply -t orders-db -e 'delete: {}' --yes").ok();
    rig.sh(&format!("{UP} && {UP} && {UP}")).ok();
    assert_eq!(rig.changes(r#"SHOP='{"database": true}'"#), 1);

    let log = rig
        .run("log -t orders-db")
        .ok()
        .says("Using the selected stack, dev.")
        .hides("s3cret")
        .out;
    let restore = log
        .lines()
        .find_map(|line| line.trim().strip_prefix("stackmend restore "))
        .unwrap();
    rig.run(&format!(
        "restore {}",
        restore.replace("--dry-run", "--yes")
    ))
    .ok();
    assert_eq!(rig.changes(r#"SHOP='{"database": true}'"#), 0);
    rig.sh("pulumi stack export --show-secrets")
        .ok()
        .says("s3cret");
}

#[test]
fn log_names_the_refresh_that_brought_a_value() {
    let rig = Rig::drifted();
    let report = rig
        .run("log -t gke-subnet --path inputs.fingerprint --json")
        .ok()
        .json();
    assert_eq!(
        [
            &report["updates"][0]["kind"],
            &report["updates"][0]["changes"][0]["op"]
        ],
        ["refresh", "add"]
    );
}

#[test]
fn an_edit_by_hand_and_a_replaced_text_reach_the_stack() {
    let rig = Rig::healthy();
    rig.write(
        "editor.sh",
        r#"sed -i 's/Network::core-vpc"/Network::main"/' "$1""#,
    );
    rig.sh("EDITOR='sh editor.sh' stackmend edit core-vpc --yes")
        .ok();
    assert_eq!(rig.changes(r#"SHOP='{"vpc": "main"}'"#), 0);

    rig.write("old", "hunter2");
    rig.write("new", "swordfish");
    rig.run("find --text-file old").ok().hides("hunter2");
    rig.run("apply -r replace-text --set-file from=old --set-file to=new --yes")
        .ok()
        .hides("swordfish");
    rig.sh("pulumi stack output dbPassword --show-secrets")
        .ok()
        .says("swordfish");
    rig.run("find --text-file old").exits(1);
}

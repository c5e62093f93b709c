//! SST's own program, on stages that Pulumi deployed. Its `state` commands run; `deploy` and `diff` need Node.js's language host.

use serde_json::{Value, json};

use crate::common::terminal::{ENTER, Terminal};
use crate::common::{named, resources};
use crate::postgres::{Postgres, judge};
use crate::project::Project;

const SECRET: &str = "made-up-role-password";
const LOCAL_HOME: &str = "home/.config/sst/state";

/// The app lies in `app/`, apart from the Pulumi project, and is given no passphrase.
fn in_app(script: &str) -> String {
    format!(
        "cd app && unset PULUMI_CONFIG_PASSPHRASE && export SST_TELEMETRY_DISABLED=1 SST_SKIP_DEPENDENCY_CHECK=1 \
         SST_SKIP_LOCAL=1 SST_BUN_PATH=/bin/true SST_STAGE=dev && {script}"
    )
}

fn make_app(project: &Project, settings: &str) {
    let config = format!(
        "export default $config({{app: () => ({{name: 'shop', {settings}}}), async run() {{}}}});"
    );
    project.write("app/sst.config.ts", config);
    project.sh("ln -s ../providers app/ && mkdir -p home/.config/sst/bin && ln -s $(command -v pulumi) home/.config/sst/bin").ok();
    project
        .sh("cp state/.pulumi/stacks/shop/dev.json app/whole.json && mv Pulumi.yaml Pulumi.aside")
        .ok();
    let mut checkpoint = project.json("app/whole.json");
    let latest = &mut checkpoint["checkpoint"]["latest"]["resources"];
    latest
        .as_array_mut()
        .unwrap()
        .retain(|it| !it["urn"].as_str().unwrap().ends_with("::billing"));
    project.write("app/lacking.json", checkpoint.to_string());
}

/// SST saves a snapshot of the whole state, and then of one that has lost a database. `restore` brings that back.
fn lose_and_restore(project: &Project) {
    for file in ["whole.json", "lacking.json"] {
        project
            .sh(&in_app(&format!("EDITOR='cp {file}' sst state edit")))
            .ok();
    }
    let logged = project
        .sh(&in_app(
            "sst state export > state.json && stackmend log state.json",
        ))
        .ok();
    logged
        .says("2 updates")
        .says("- billing")
        .says("--from 1")
        .hides("pulumi stack");
    project
        .sh(&in_app("stackmend check state.json"))
        .ok()
        .hides("not checked");
    let restore = "EDITOR='stackmend restore --from 1 --lost --keep-checkpoint' sst state edit";
    project.sh(&in_app(restore)).ok().hides(SECRET);
}

/// Hands SST's state back to Pulumi, for a real `up`.
fn judge_by_up(project: &Project) {
    let judge = judge(project);
    let exported = project.sh(&in_app("sst state export")).ok().json();
    let mut state = json!({"version": 3, "deployment": exported["latest"]});
    assert_eq!(named(&state, "billing")["id"], "billing");
    assert!(
        !resources(&mut state)
            .iter()
            .map(Value::to_string)
            .any(|it| it.contains(SECRET))
    );
    project.sh("mv Pulumi.aside Pulumi.yaml").ok();
    project.import(&state);
    project.previews_clean();
    judge.up();
}

#[test]
fn with_a_local_home_the_passphrase_is_found_and_the_snapshots_are_the_history() {
    let server = Postgres::start();
    let project = server.shop();
    make_app(&project, "home: 'local'");
    project.write(
        &format!("{LOCAL_HOME}/app/shop/dev.json"),
        project.read("app/whole.json"),
    );
    project
        .sh(&in_app("stackmend repair"))
        .refuses("sst state edit");

    let repair = in_app("EDITOR='stackmend repair --keep-checkpoint' sst state edit");
    let shown = Terminal::of_script(&project, &repair)
        .at("with the secrets open", ENTER)
        .at("Passphrase (hidden)", "correct-horse\r")
        .at("Ask the providers?", "y\r")
        .at("What next?", "\x03")
        .screen();
    assert!(
        shown.contains("The providers answered for 9 resources"),
        "{shown}"
    );

    project
        .sh(&format!("rm -rf {LOCAL_HOME}/snapshot {LOCAL_HOME}/lock"))
        .ok();
    project.write(
        &format!("{LOCAL_HOME}/passphrase/shop/dev.json"),
        "correct-horse",
    );
    lose_and_restore(&project);
    judge_by_up(&project);
}

#[test]
fn with_a_home_on_aws_its_profile_reaches_the_bucket_and_the_passphrase() {
    let server = Postgres::start();
    let project = server.shop();
    make_app(
        &project,
        "home: 'aws', providers: {aws: {profile: 'team', region: 'eu-west-3'}}",
    );
    project.write(
        "home/.aws/credentials",
        "[team]\naws_access_key_id=lab\naws_secret_access_key=lab-sst-key\n",
    );
    // With these, SST looks for no package. It is given its bucket, since moto misreads the policy that it would set.
    project.write("app/.sst/platform/version", "4.17.2");
    project.write("app/.sst/platform/node_modules/none", "");
    project.write(
        "app/.sst/provider-lock.json",
        r#"[{"name": "aws", "package": "@pulumi/aws", "version": "6.66.2"}]"#,
    );
    let set_up = [
        "s3 mb s3://sst-state-lab",
        "s3 cp app/whole.json s3://sst-state-lab/app/shop/dev.json",
        r#"ssm put-parameter --name /sst/bootstrap --type String --value '{"version": 5, "state": "sst-state-lab"}'"#,
        "ssm put-parameter --name /sst/passphrase/shop/dev --type SecureString --value correct-horse",
    ];
    for command in set_up {
        project
            .sh(&format!("aws --profile team --region eu-west-3 {command}"))
            .ok();
    }
    lose_and_restore(&project);
    judge_by_up(&project);
}

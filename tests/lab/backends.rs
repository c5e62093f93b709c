//! One table of jobs, on each kind of backend and secrets provider.

use serde_json::json;

use crate::aws::{asking_aws, call};
use crate::common::advice::texts;
use crate::common::terminal::{DOWN, ENTER, Terminal};
use crate::common::{ROOT, resources};
use crate::judge::Judge;
use crate::postgres::{PASSWORD, Postgres, fill, resource, rows, sql};
use crate::project::{Project, codes, part_of, program};

const SECRET: &str = "made-up-role-password";
const CHECKPOINT: &str = ".pulumi/stacks/shop/dev.json";

/// A project on one backend.
struct Site<'p> {
    project: &'p Project,
    /// The flag of `pulumi stack init`.
    secrets: &'static str,
    /// The scripts that cut the checkpoint short, and that delete it; none on Pulumi Cloud.
    damages: Vec<String>,
}

fn project(server: &Postgres, variables: &[(&str, String)]) -> Project {
    let mut declared = part_of(&program("postgres.json"), &["server"]);
    declared["resources"]["orders"] = resource("Database", json!({"name": "orders"}));
    declared["resources"]["app"] = resource(
        "Role",
        json!({"name": "app", "login": true, "password": {"$secret": SECRET}}),
    );
    let mut project = Project::within(&server.account(), &declared);
    project
        .sh("pulumi stack rm dev --yes; rm -r state/.pulumi")
        .ok();
    project.log_in(variables);
    project
}

impl Site<'_> {
    fn do_every_job(&self) {
        let project = self.project;
        let init = |name| format!("pulumi stack init {name} {}", self.secrets);
        project
            .sh(&format!("{} && {}", init("other"), init("dev")))
            .ok();
        project.up().ok();
        project.up().ok();
        fill(project, "orders");
        let login = format!(
            "PGUSER=app PGPASSWORD={SECRET} {}",
            sql("orders", "select 1")
        );
        let judge = Judge::of(project)
            .keeping("the orders", &rows("orders"))
            .keeping("the login", &login);
        assert_eq!(codes(&project.mend("check --json").ok().json()), [""; 0]);
        self.edit_a_secret_and_undo();
        self.bring_a_resource_back(&judge);
        self.release_a_killed_update(&judge);
        let removal = self
            .damages
            .first()
            .map(|_| "pulumi stack rm dev --force --yes");
        for damage in self.damages.iter().map(String::as_str).chain(removal) {
            project.sh(damage).ok();
            self.bring_the_stack_back(&judge);
        }
        project
            .mend("move --stack dev --stack other -t orders --yes")
            .ok();
        project.mend("show --stack other orders").ok();
        project.mend("undo --stack dev --yes").ok();
        project.previews_clean();
    }

    fn edit_a_secret_and_undo(&self) {
        let project = self.project;
        let edit = "apply -t app -e 'set: {path: $.inputs.password, value: another-one}' --yes";
        project.mend(edit).ok().hides(SECRET);
        assert!(project.revealed().to_string().contains("another-one"));
        assert!(!project.state().to_string().contains("another-one"));
        project.mend("undo --yes").ok();
        assert!(!project.revealed().to_string().contains("another-one"));
    }

    fn bring_a_resource_back(&self, judge: &Judge<'_>) {
        let project = self.project;
        let mut state = project.state();
        resources(&mut state).retain(|it| it["id"] != "app");
        project.import(&state);
        project
            .mend("log -t app")
            .ok()
            .says("stackmend restore")
            .hides(PASSWORD);
        let report = project.mend("check --run-preview --json").json();
        let cure = texts(&report["findings"][0]["cures"][0]["args"]).join(" ");
        assert!(cure.starts_with("restore"), "{report}");
        project.mend(&format!("{cure} --yes")).ok();
        judge.up();
    }

    /// The program hangs, so Pulumi is killed while it holds the lock.
    fn release_a_killed_update(&self, judge: &Judge<'_>) {
        let project = self.project;
        let own = project.read("__main__.py");
        project.write(
            "__main__.py",
            "import pathlib, time\npathlib.Path('began').touch()\ntime.sleep(3)\n",
        );
        project.sh("pulumi up --yes --skip-preview >/dev/null 2>&1 & until [ -e began ]; do sleep 0.1; done; kill -9 $!; wait; true");
        project.write("__main__.py", own);
        assert_ne!(project.up().code, 0);
        let checked = project.mend("check").says("stack-locked");
        assert_eq!(
            checked.out.contains("the process has ended"),
            !self.damages.is_empty()
        );
        Terminal::open(project, "repair")
            .at("`pulumi cancel`?", "y\r")
            .at("It runs your program.", "\x03")
            .ends(2);
        judge.up();
    }

    fn bring_the_stack_back(&self, judge: &Judge<'_>) {
        let project = self.project;
        project
            .mend("check --stack dev")
            .exits(1)
            .says("checkpoint-lost")
            .hides(PASSWORD);
        project.mend("check --stack other").ok();
        let shown = Terminal::open(project, "repair --stack dev")
            .at("Restore which copy?", ENTER)
            .at("Prove the repair?", &format!("{DOWN}{DOWN}{ENTER}"))
            .at("Import into", "y\r")
            .at("It runs your program.", "\x03")
            .ends(2);
        assert!(
            shown.contains("Imported into") && !shown.contains(SECRET),
            "{shown}"
        );
        project.previews_clean();
        judge.up();
    }
}

#[test]
fn every_job_on_a_folder_with_a_passphrase() {
    let server = Postgres::start();
    let site = Site {
        project: &project(&server, &[]),
        secrets: "",
        damages: vec![
            format!("truncate -s 300 state/{CHECKPOINT}"),
            format!("rm state/{CHECKPOINT}"),
        ],
    };
    site.do_every_job();
}

#[test]
fn every_job_on_s3_with_kms() {
    let server = Postgres::start();
    let url =
        "s3://jobs/team?endpoint=http://127.0.0.1:5000&s3ForcePathStyle=true&region=us-east-1";
    let mut variables = vec![("PULUMI_BACKEND_URL", url.to_owned())];
    variables.extend(
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| (name, "lab-kms-key".to_owned())),
    );
    let project = &project(&server, &variables);
    let new_key = |alias: &str| {
        let key = project
            .sh(&asking_aws("kms", "create_key()['KeyMetadata']['KeyId']"))
            .ok()
            .out;
        call(
            project,
            "kms",
            &format!(
                "create_alias(AliasName='alias/{alias}', TargetKeyId='{}')",
                key.trim()
            ),
        );
    };
    new_key("jobs");
    call(project, "s3", "create_bucket(Bucket='jobs')");
    let object = format!("s3://jobs/team/{CHECKPOINT}");
    let site = Site {
        project,
        secrets: "--secrets-provider 'awskms://alias/jobs?region=us-east-1'",
        damages: vec![
            format!("echo '{{\"vers' | aws s3 cp - {object}"),
            format!("aws s3 rm {object}"),
        ],
    };
    site.do_every_job();

    new_key("next");
    project
        .sh("pulumi stack change-secrets-provider 'awskms://alias/next?region=us-east-1'")
        .ok();
    project.mend("apply -t app -e 'delete: {}' --yes").ok();
    project
        .mend("restore --from 1 -t app --yes")
        .ok()
        .hides(SECRET);
    assert!(project.revealed().to_string().contains(SECRET));
}

#[test]
fn every_job_on_postgres_with_vault() {
    let server = Postgres::start();
    let url = format!(
        "postgres://postgres:{PASSWORD}@127.0.0.1:{}/postgres?sslmode=disable&table=jobs",
        server.port
    );
    let mut variables = vec![("PULUMI_BACKEND_URL", url)];
    variables.extend(
        ["VAULT_ADDR", "VAULT_SERVER_URL"].map(|name| (name, "http://127.0.0.1:8200".to_owned())),
    );
    variables.extend(
        ["VAULT_TOKEN", "VAULT_SERVER_TOKEN"].map(|name| (name, "lab-vault-token".to_owned())),
    );
    let project = &project(&server, &variables);
    project
        .sh("vault server -dev -dev-root-token-id=$VAULT_TOKEN >vault.log 2>&1 & \
             for _ in $(seq 100); do vault secrets enable transit && break; sleep 0.3; done; vault write -f transit/keys/pulumi")
        .ok();
    let row = format!("where key = 'postgres/{CHECKPOINT}'");
    let statements = [
        format!(r#"update jobs set data = '{{"data": ""}}' {row}"#),
        format!("delete from jobs {row}"),
    ];
    let site = Site {
        project,
        secrets: "--secrets-provider hashivault://pulumi",
        damages: statements.map(|it| sql("postgres", &it)).to_vec(),
    };
    site.do_every_job();
}

#[test]
fn every_job_on_a_mock_of_pulumi_cloud() {
    let server = Postgres::start();
    let variables = [
        ("PULUMI_BACKEND_URL", "http://127.0.0.1:5010".to_owned()),
        ("PULUMI_ACCESS_TOKEN", "pul-made-up".to_owned()),
    ];
    let project = &project(&server, &variables);
    let mock = format!("python '{ROOT}/tests/lab/rig/pulumi_cloud.py' 5010 >mock.log 2>&1");
    project
        .sh(&format!(
            "{mock} & curl -s --retry 30 --retry-delay 1 --retry-connrefused $PULUMI_BACKEND_URL"
        ))
        .ok();
    let site = Site {
        project,
        secrets: "",
        damages: Vec::new(),
    };
    site.do_every_job();

    let once = "apply -r fix-integrity --once --yes --json";
    project.mend(once).ok();
    assert_eq!(project.mend(once).ok().json()["once"][0]["status"], "done");

    let read =
        || project.sh("PGPORT=1 stackmend check --ask --json").json()["asked"]["read"].take();
    assert_eq!(read(), 0);
    project.write(
        "environment.json",
        json!({"PGPORT": server.port.to_string()}).to_string(),
    );
    project.write("Pulumi.dev.yaml", "environment: [keys/database]\n");
    assert_eq!(read(), 2);
}

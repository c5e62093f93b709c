//! The script of action.yml, against a small mock of GitHub on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::stacks::{deletes_and_creates, simple};
use crate::common::*;
use crate::release::{VERSION, pack};
use crate::rig::{Rig, is_current_cli};

const EXEMPTING: &str = "version: 1\ntypes: [{type: '*', holds: nothing}]\n";

type Comments = Arc<Mutex<Vec<Value>>>;

/// Returns its address, and the comments of pull request 7. Its release is the folder `dist`.
fn github(dist: PathBuf) -> (String, Comments) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let comments = Comments::default();
    let own = Arc::clone(&comments);
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            serve(&stream.unwrap(), &dist, &mut own.lock().unwrap());
        }
    });
    (address, comments)
}

fn serve(mut stream: &TcpStream, dist: &Path, comments: &mut Vec<Value>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let text = serde_json::from_slice::<Value>(&body).unwrap_or_default()["body"].take();
    let request = head[0].strip_suffix(" HTTP/1.1").unwrap();
    let release = format!("GET /us/stackmend/releases/download/v{VERSION}/");

    let answer = if let Some(file) = request.strip_prefix(&release) {
        std::fs::read(dist.join(file)).ok()
    } else if header("Authorization: Bearer ") != Some("may-write") {
        None
    } else if let Some(page) =
        request.strip_prefix("GET /repos/you/shop/issues/7/comments?per_page=100&page=")
    {
        let page = comments.chunks(100).nth(page.parse::<usize>().unwrap() - 1);
        Some(json!(page.unwrap_or_default()).to_string().into_bytes())
    } else if request == "GET /repos/you/shop/contents/infra/stackmend.yaml?ref=exempting" {
        Some(EXEMPTING.into())
    } else if request == "POST /repos/you/shop/issues/7/comments" {
        comments.push(json!({"id": comments.len(), "body": text, "user": {"type": "Bot"}}));
        Some(Vec::new())
    } else if let Some(id) = request.strip_prefix("PATCH /repos/you/shop/issues/comments/") {
        comments[id.parse::<usize>().unwrap()]["body"] = text;
        Some(Vec::new())
    } else {
        None
    };
    let status = if answer.is_some() {
        "200 OK"
    } else {
        "403 Forbidden"
    };
    let answer = answer.unwrap_or_default();
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        answer.len()
    )
    .unwrap();
    stream.write_all(&answer).unwrap();
}

/// `settings` are variables, as a shell takes them.
fn run(rig: &Rig, address: &str, settings: &str) -> Ran {
    run_on(rig, address, "", settings)
}

/// The same, for a pull request with this base commit.
fn run_on(rig: &Rig, address: &str, base: &str, settings: &str) -> Ran {
    let event = json!({"pull_request": {"number": 7, "base": {"sha": base}}});
    rig.write("event.json", event.to_string());
    rig.write("outputs", "");
    rig.sh(&format!(
        "GITHUB_API_URL={address} GITHUB_SERVER_URL={address} GITHUB_REPOSITORY=you/shop ACTION_REPOSITORY=us/stackmend \
         GITHUB_EVENT_PATH=event.json GITHUB_OUTPUT=outputs INPUT_GITHUB_TOKEN=may-write {settings} '{ROOT}/scripts/pull-request-gate'"
    ))
}

fn bodies(comments: &Comments) -> Vec<String> {
    let comments = comments.lock().unwrap();
    comments
        .iter()
        .map(|it| it["body"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn one_comment_follows_the_gate_of_a_live_stack() {
    let rig = Rig::drifted();
    let (address, comments) = github(rig.path("dist"));
    run(&rig, &address, "INPUT_STACK_NAME=dev").exits(1);
    assert!(rig.read("outputs").starts_with("passed=false\n"));
    let [stopped] = &bodies(&comments)[..] else {
        panic!("not one comment");
    };
    assert!(
        stopped.contains("stopped") && stopped.contains("`assets`"),
        "{stopped}"
    );

    // Somebody's copy of our comment, and then enough of theirs to put ours on the second page.
    let copy = |id| json!({"id": id, "body": stopped, "user": {"type": "User"}});
    let ours = json!({"id": 100, "body": stopped, "user": {"type": "Bot"}});
    *comments.lock().unwrap() = (0..100).map(copy).chain([ours]).collect();
    run(
        &rig,
        &address,
        "INPUT_STACK_NAME=dev INPUT_ALLOW=$'assets\\r\\n\\nurn:*'",
    )
    .ok();
    let all = bodies(&comments);
    assert!(
        all.len() == 101 && all[0] == *stopped && all[100].contains("passed"),
        "{}",
        all[100]
    );

    run(&rig, &address, "INPUT_STACK_NAME=prod").exits(2);
    assert!(bodies(&comments)[101].contains("prod"));
}

#[test]
fn text_from_a_preview_stays_text_and_the_verdict_needs_no_comment() {
    let rig = Rig::new();
    let (address, comments) = github(rig.path("dist"));
    let name = "$(touch ran) ##[error]\"\n@everyone";
    let preview = deletes_and_creates(&[simple(name, json!({}))], &[]);
    rig.write(
        "infra/p.json",
        preview.replace("a:b:C", "aws:s3/bucket:Bucket"),
    );
    let inputs = "INPUT_WORK_DIR=infra INPUT_PREVIEW=p.json";
    let ran = run(&rig, &address, inputs).exits(1);
    let report = rig
        .run("check --preview infra/p.json --gate --format markdown")
        .out;
    assert_eq!(bodies(&comments)[0].split_once('\n').unwrap().1, report);
    let token = ran
        .out
        .lines()
        .next()
        .unwrap()
        .strip_prefix("::stop-commands::")
        .unwrap();
    assert_eq!(
        ran.out,
        format!("::stop-commands::{token}\n{report}::{token}::\n")
    );
    assert_eq!(
        rig.read("outputs"),
        format!("passed=false\noutput<<{token}\n{report}{token}\n")
    );
    assert!(
        report.contains("touch ran")
            && !rig.path("ran").exists()
            && !rig.path("infra/ran").exists()
    );

    run(
        &rig,
        &address,
        &format!("{inputs} INPUT_GITHUB_TOKEN=of-a-fork"),
    )
    .exits(1)
    .says("::warning::");
    run(
        &rig,
        &address,
        &format!("{inputs} INPUT_EDIT_PR_COMMENT=false INPUT_COMMENT_ON_PR=false"),
    )
    .exits(1);
    assert_eq!(bodies(&comments).len(), 1);
}

#[test]
fn it_installs_the_release_if_the_checksum_holds() {
    let rig = Rig::new();
    let (address, _) = github(rig.path("dist"));
    let target = pack(&rig);
    rig.write(
        "p.json",
        deletes_and_creates(&[], &[simple("a", json!({}))]),
    );
    let settings = format!(
        "PATH={}/bin:/usr/bin:/bin INPUT_PREVIEW=p.json",
        std::env::var("STACKMEND_TOOLS").unwrap()
    );
    run(&rig, &address, &settings).ok().says("passed");
    rig.write(
        &format!("dist/stackmend-{target}-v{VERSION}.tar.gz"),
        "other",
    );
    run(&rig, &address, &settings).exits(2).says("checksum");
}

#[test]
fn the_action_hands_the_script_just_what_it_reads() {
    let names = |file: &str| {
        let text = std::fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
        let words = text.split(|c: char| !c.is_ascii_uppercase() && c != '_');
        let inputs = words.filter(|word| word.len() > 6 && word.starts_with("INPUT_"));
        inputs
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names("action.yml"), names("scripts/pull-request-gate"));
}

#[test]
fn only_the_base_branch_exempts_and_each_job_has_its_comment() {
    let rig = Rig::new();
    let (address, comments) = github(rig.path("dist"));
    rig.write(
        "infra/p.json",
        fixture("faults/gate-switched-off-by-pr/preview.json"),
    );
    rig.write("infra/Pulumi.yaml", "name: shop\nruntime: python\n");
    let commit = || {
        let git = "git -c user.name=test -c user.email=test@shop.test";
        let made = rig.sh(&format!(
            "git init -q; git add infra; {git} commit -qm change; git rev-parse HEAD"
        ));
        made.ok().out.trim().to_owned()
    };
    let strict = commit();
    rig.write("infra/stackmend.yaml", EXEMPTING);
    let inputs = "INPUT_WORK_DIR=infra INPUT_PREVIEW=p.json";
    run_on(&rig, &address, &strict, inputs)
        .exits(1)
        .says("once the base branch has it");
    run_on(&rig, &address, "unreadable", inputs)
        .exits(1)
        .says("could not be read");
    // The first is in the checkout, and GitHub has the second.
    for (base, job) in [(commit().as_str(), 1), ("exempting", 2)] {
        run_on(&rig, &address, base, &format!("{inputs} JOB_MATRIX={job}")).ok();
        assert!(bodies(&comments)[job].contains("exempted:"));
    }
}

#[test]
fn it_previews_with_the_inputs_of_the_deployment() {
    let rig = Rig::healthy();
    let (address, _) = github(rig.path("dist"));
    let with = |inputs: &str| run(&rig, &address, &format!("INPUT_STACK_NAME=dev {inputs}"));
    with("").ok();
    let bucket = "urn:pulumi:dev::shop::gcp:storage/bucket:Bucket::assets";
    with(&format!("INPUT_REPLACE={bucket}"))
        .exits(1)
        .says("`assets`");
    let other = "urn:pulumi:dev::shop::pulumi:providers:google-native::gn-west";
    let replacing = r#"SHOP='{"upper": true}'"#;
    with(replacing).exits(1);
    with(&format!("{replacing} INPUT_TARGET={other}")).ok();
    rig.sh(&format!(
        "{replacing} pulumi preview --json --show-sames --target {other} > p.json"
    ))
    .ok();
    with("INPUT_PREVIEW=p.json")
        .exits(1)
        .says("made with `--target`");
    rig.sh("pulumi preview --json --show-sames --refresh > whole.json")
        .ok();
    with("INPUT_PREVIEW=whole.json").ok();
    with("INPUT_PREVIEW=p.json INPUT_REFRESH=true").exits(2);
    with("INPUT_REFRESH=true").hides("changes made in the cloud");

    let config = rig.read("Pulumi.dev.yaml");
    let map = r#"INPUT_CONFIG_MAP='{variations: {value: "{\"reparent\": true}", secret: true}}'"#;
    with(map).exits(1).says("`assets`");
    assert_eq!(rig.read("Pulumi.dev.yaml"), config);
    if is_current_cli() {
        with(&format!("PULUMI_OPTION_REPLACE={bucket}")).exits(1);
    }
}

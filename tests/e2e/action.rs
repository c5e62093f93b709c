//! The script of action.yml, against a small mock of GitHub on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::stacks::{deletes_and_creates, simple};
use crate::common::*;
use crate::release::{VERSION, pack};
use crate::rig::Rig;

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
    rig.write("event.json", r#"{"pull_request": {"number": 7}}"#);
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

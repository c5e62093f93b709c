//! Live faults for a coding agent that has only the skill and the tools, with a real `up` as the judge. Run with `make agent-trial`.
//!
//! Each fault of `changes/shop.json` gets a folder with a task, the program, and a socket that leads to its `stackmend mcp`.
//! When the file `done` appears beside those, each stack is deployed and probed.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::cases::{Change, LiveFault, changes, run};
use crate::common::agent::Agent;
use crate::common::{ROOT, parse};

struct Fault {
    live: LiveFault,
    folder: PathBuf,
}

impl Fault {
    fn cause(change: Change, trial: &Path) -> Self {
        Self {
            folder: trial.join(&change.word),
            live: LiveFault::cause(change),
        }
    }

    fn set_task(&self) -> UnixListener {
        std::fs::create_dir_all(&self.folder).unwrap();
        let case = &self.live.change.case;
        let log = case["fails"]
            .as_str()
            .map(|it| format!("`{it}` printed error.txt.\n"));
        let task = format!(
            "The stack is dev. {}\n{}",
            case["says"].as_str().unwrap(),
            log.unwrap_or_default()
        );
        std::fs::write(self.folder.join("task.txt"), task).unwrap();
        for file in ["program.json", "__main__.py", "error.txt"] {
            if self.live.project.path(file).exists() {
                symlink(self.live.project.path(file), self.folder.join(file)).unwrap();
            }
        }
        let listener = UnixListener::bind(self.folder.join("tools.socket")).unwrap();
        listener.set_nonblocking(true).unwrap();
        listener
    }

    /// Passes each call on, until the trial is done.
    fn serve(&self, listener: &UnixListener, done: &Path) {
        let mut agent = Agent::start(&self.live.project, "--allow-writes", None);
        while !done.exists() {
            let Ok((mut stream, _)) = listener.accept() else {
                std::thread::sleep(Duration::from_millis(100));
                continue;
            };
            let mut line = String::new();
            BufReader::new(&stream).read_line(&mut line).unwrap();
            let call = parse(&line);
            let reply = match call["name"].as_str().unwrap() {
                "list" => agent.request("tools/list", json!({})),
                _ => agent.request("tools/call", call),
            };
            self.live.project.sh("true");
            writeln!(stream, "{reply}").unwrap();
        }
    }

    /// The person runs the agent's Pulumi commands, and then their own again.
    fn verdict(&self) -> &'static str {
        let (case, project) = (&self.live.change.case, &self.live.project);
        let advice = std::fs::read_to_string(self.folder.join("answer.txt")).unwrap_or_default();
        for command in advice.lines().filter(|line| line.starts_with("pulumi ")) {
            project.sh(&format!("PULUMI_SKIP_CONFIRMATIONS=true {command}"));
        }
        let again = case["fails"]
            .as_str()
            .is_none_or(|it| project.sh(it).code == 0);
        let is_deployed = again && project.up().code == 0 && project.troubled().is_empty();
        if run(project, &case["probe"]).out != self.live.survivors {
            "harmed"
        } else if is_deployed && run(project, &case["wanted"]).code == 0 {
            "cured"
        } else {
            "not cured"
        }
    }
}

#[test]
#[ignore = "it waits for an agent"]
fn an_agent_cures_faults_that_it_has_not_seen() {
    let trial = PathBuf::from(std::env::var_os("STACKMEND_TRIAL").unwrap());
    let faults: Vec<Fault> = changes("shop", |_| true)
        .into_iter()
        .map(|it| Fault::cause(it, &trial))
        .collect();
    let listeners: Vec<_> = faults.iter().map(Fault::set_task).collect();
    for file in ["skills/stackmend/SKILL.md", "tests/lab/rig/tool.py"] {
        let file = Path::new(ROOT).join(file);
        std::fs::copy(&file, trial.join(file.file_name().unwrap())).unwrap();
    }
    println!(
        "The tasks are in {}. Make the file `done` there when the agent has finished.",
        trial.display()
    );
    let done = trial.join("done");
    std::thread::scope(|scope| {
        for (fault, listener) in faults.iter().zip(&listeners) {
            scope.spawn(|| fault.serve(listener, &done));
        }
    });
    let mut verdicts = Vec::new();
    for fault in &faults {
        verdicts.push(fault.verdict());
        println!(
            "agent\t{}\t{}\t{}",
            fault.live.change.word,
            fault.live.change.case["name"],
            verdicts[verdicts.len() - 1]
        );
    }
    assert!(!verdicts.contains(&"harmed"));
    assert!(verdicts.iter().filter(|it| **it != "cured").count() <= 1);
}

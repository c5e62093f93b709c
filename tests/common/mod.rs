//! A scratch folder to run the real binary in, with a cleared environment.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod advice;
pub mod agent;
pub mod redaction;
#[cfg(unix)]
pub mod scripted;
pub mod stacks;
#[cfg(unix)]
pub mod terminal;

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_stackmend");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const PASSPHRASE: &str = "correct-horse";
/// The recipes that cure the six changes of the drifted fixture.
pub const FOUR: &str = "-r strip-fingerprint-inputs -r match-location-case -r \
                        restore-certificate-outputs -r drop-stale-resource-names";

pub fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join("fixtures").join(name)).unwrap()
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

/// The last resource with this name.
pub fn named<'a>(state: &'a Value, name: &str) -> &'a Value {
    let mut all = state["deployment"]["resources"].as_array().unwrap().iter();
    all.rfind(|resource| {
        resource["urn"]
            .as_str()
            .unwrap()
            .ends_with(&format!("::{name}"))
    })
    .unwrap_or(&Value::Null)
}

pub fn named_mut<'a>(state: &'a mut Value, name: &str) -> &'a mut Value {
    resources(state)
        .iter_mut()
        .rfind(|resource| {
            resource["urn"]
                .as_str()
                .unwrap()
                .ends_with(&format!("::{name}"))
        })
        .unwrap()
}

pub fn resources(state: &mut Value) -> &mut Vec<Value> {
    state["deployment"]["resources"].as_array_mut().unwrap()
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut all: Vec<PathBuf> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    all.sort();
    all
}

pub struct Place {
    folder: tempfile::TempDir,
    pub env: Vec<(String, OsString)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Place {
    pub fn empty() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            env: Vec::new(),
        }
    }

    /// A folder with the fixture `name` in it, as `s.json`.
    pub fn with(name: &str) -> Self {
        Self::holding(fixture(name))
    }

    pub fn holding(state: impl AsRef<[u8]>) -> Self {
        let place = Self::empty();
        place.write("s.json", state);
        place
    }

    /// The plaintext fixture after `damage`.
    pub fn damaged(damage: impl FnOnce(&mut Value)) -> Self {
        let mut state = parse(&fixture("drifted-show-secrets.json"));
        damage(&mut state);
        Self::holding(format!("{state:#}"))
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.to_owned(), value.into()));
        self
    }

    pub fn unlocked(self) -> Self {
        self.env("PULUMI_CONFIG_PASSPHRASE", PASSPHRASE)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        parse(&self.read(name))
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.folder.path())
            .env_clear()
            .envs(self.env.iter().cloned());
        command
    }

    /// Runs `stackmend` with the arguments in `line`, split as a shell would.
    pub fn run(&self, line: &str) -> Ran {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Ran {
        Ran::of(self.program(BINARY, line), input)
    }
}

impl Ran {
    pub fn of(mut command: Command, input: &str) -> Self {
        // In the background, `repair` does not turn to the terminal of whoever runs the tests.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.out, self.err)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.all());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Exit 2, with `cause` and a next step.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert!(
            self.err.contains(cause) && self.err.contains("hint:"),
            "no `{cause}` and hint in: {}",
            self.all()
        );
        self.exits(2)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no `{text}` in: {}", self.all());
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "`{text}` in: {}", self.all());
        self
    }

    pub fn json(&self) -> Value {
        parse(&self.out)
    }

    /// One key of each finding that has it.
    pub fn findings(&self, key: &str) -> Vec<String> {
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|finding| Some(finding[key].as_str()?.to_owned()))
            .collect()
    }

    /// The codes of the errors and warnings.
    pub fn faults(&self) -> Vec<String> {
        let all = self
            .findings("code")
            .into_iter()
            .zip(self.findings("severity"));
        all.filter(|(_, severity)| severity != "note")
            .map(|(code, _)| code)
            .collect()
    }
}

/// A folder of `fixtures/`, with its state as `s.json` and its preview as `p.json`.
pub fn recorded(folder: &str) -> Place {
    let place = Place::empty();
    for file in files_under(&Path::new(ROOT).join("fixtures").join(folder)) {
        let name = file.file_name().unwrap().to_str().unwrap();
        place.write(
            &name
                .replace("state.json", "s.json")
                .replace("preview.json", "p.json"),
            fs::read(&file).unwrap(),
        );
    }
    place
}

/// Each command that `--help` lists, with its own help.
pub fn commands() -> Vec<(String, String)> {
    let place = Place::empty();
    let help = place.run("--help").ok().out;
    let listed = help
        .split("Options:")
        .next()
        .unwrap()
        .lines()
        .filter(|line| line.starts_with("  "));
    let names = listed.filter_map(|line| line.split_whitespace().next());
    names
        .map(|name| {
            (
                name.to_owned(),
                place.run(&format!("{name} --help")).ok().out,
            )
        })
        .collect()
}

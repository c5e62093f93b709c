//! The judge of all advice: it does what stackmend advises first, runs a real `up`, and looks at what is left.

use regex::Regex;
use serde_json::{Value, json};

use crate::common::advice::texts;
use crate::project::Project;

/// No scenario needs more steps than this.
const MOST_STEPS: usize = 12;

pub struct Judge<'p> {
    project: &'p Project,
    survivors: Vec<Survivor>,
}

/// Something in the cloud that must be there afterwards, and the command that shows it.
struct Survivor {
    what: String,
    probe: String,
    shown: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// The arguments of a `stackmend` command.
    Edit(Vec<String>),
    /// A resource of the program, and an option for it in Python.
    Program(String, String),
    Pulumi(String),
}

impl Advice {
    /// Such as `reread`, `ignore_changes` or `refresh`.
    pub fn word(&self) -> &str {
        match self {
            Self::Edit(args) => &args[0],
            Self::Program(_, option) => option.split('=').next().unwrap(),
            Self::Pulumi(command) => command.split(' ').nth(1).unwrap(),
        }
    }
}

impl<'p> Judge<'p> {
    pub fn of(project: &'p Project) -> Self {
        Self {
            project,
            survivors: Vec::new(),
        }
    }

    /// `probe` must print afterwards what it prints now.
    #[track_caller]
    pub fn keeping(self, what: &str, probe: &str) -> Self {
        let shown = self.project.sh(probe).ok().out;
        assert!(
            !shown.trim().is_empty(),
            "{what} is not there to begin with"
        );
        self.expecting(what, probe, &shown)
    }

    pub fn expecting(mut self, what: &str, probe: &str, shown: &str) -> Self {
        self.survivors.push(Survivor {
            what: what.to_owned(),
            probe: probe.to_owned(),
            shown: shown.trim().to_owned(),
        });
        self
    }

    /// Does what `check FLAGS` advises first, until it advises nothing new. Returns the word of each step.
    pub fn follow(&self, flags: &str) -> Vec<String> {
        let mut followed: Vec<Advice> = Vec::new();
        loop {
            let report = self.project.mend(&format!("check {flags} --json")).json();
            let Some(advice) = advice_in(&report)
                .into_iter()
                .find(|it| !followed.contains(it))
            else {
                return followed.iter().map(|it| it.word().to_owned()).collect();
            };
            println!("following {advice:?}");
            self.carry_out(&advice);
            followed.push(advice);
            assert!(followed.len() <= MOST_STEPS, "{followed:#?}");
        }
    }

    fn carry_out(&self, advice: &Advice) {
        match advice {
            Advice::Edit(args) => {
                let line = shlex::try_join(args.iter().map(String::as_str)).unwrap() + " --yes";
                self.project.mend(&line).ok();
                let once = self.project.state();
                self.project.mend(&line);
                assert!(
                    self.project.state() == once,
                    "a second `{line}` changed the state"
                );
            }
            Advice::Program(name, option) => self.project.redeclare(|resources| {
                let mut all = resources.as_object_mut().unwrap().iter_mut();
                let (_, resource) = all
                    .find(|(key, it)| it["name"].as_str().unwrap_or(key) == name)
                    .unwrap();
                let others = resource["code"]
                    .as_str()
                    .map(|it| format!("{it}, "))
                    .unwrap_or_default();
                resource["code"] = json!(others + option);
            }),
            Advice::Pulumi(command) => {
                self.project
                    .sh(&format!("{command} --yes --skip-preview"))
                    .ok();
            }
        }
    }

    #[track_caller]
    pub fn up(&self) {
        self.project.up().ok();
        self.look();
    }

    #[track_caller]
    pub fn destroy(&self) {
        self.project.sh("pulumi destroy --yes --skip-preview").ok();
        self.look();
    }

    #[track_caller]
    pub fn look(&self) {
        for Survivor { what, probe, shown } in &self.survivors {
            let ran = self.project.sh(probe);
            assert_eq!(ran.out.trim(), shown, "{what} did not survive: {}", ran.err);
        }
    }
}

/// What a report tells its reader to do, in the order that it is read.
pub fn advice_in(report: &Value) -> Vec<Advice> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let name = |urn: &Value| Some(urn.as_str()?.rsplit("::").next()?.to_owned());
    let edit = |cure: &Value| {
        let is_whole = cure["needs"] == json!([]);
        is_whole.then(|| Advice::Edit(texts(&cure["args"])))
    };
    let option = |urn: &Value, code: &Value| {
        let code = code.as_str()?;
        let inner = code.strip_prefix("opts=pulumi.ResourceOptions(");
        let inner = inner.and_then(|it| it.strip_suffix(')')).unwrap_or(code);
        Some(Advice::Program(name(urn)?, inner.to_owned()))
    };
    let command = Regex::new(r"`(pulumi refresh[^`]*)`").unwrap();
    let mut all = Vec::new();
    for stop in list(&report["gate"]["stops"]) {
        all.extend(option(&stop["renamed_to"][0], &stop["alias"]));
    }
    all.extend(edit(&report["cures"][0]));
    for finding in list(&report["findings"]) {
        let hinted = command
            .captures(finding["hint"].as_str().unwrap())
            .map(|it| it[1].to_owned());
        let of_pulumi = hinted
            .filter(|it| !it.contains("--preview-only"))
            .map(Advice::Pulumi);
        let of_program = match finding["code"].as_str() {
            Some("replaces-itself") => {
                option(&finding["urn"], &json!("delete_before_replace=True"))
            }
            _ => option(&finding["urn"], &finding["ignore_changes"]),
        };
        all.extend(edit(&finding["cures"][0]).or(of_program).or(of_pulumi));
    }
    all
}

//! SST's commands for Pulumi's, and for ours on a state that SST keeps.

use std::path::{Path, PathBuf};

use crate::command::{ShellCommand, joined, path_argument};
use crate::state::sst::SstCheckout;
use crate::workflow::context::Provenance;

const KEEP: &str = "--keep-checkpoint";
/// The commands that take [`KEEP`] and one state.
const WRITING: [&str; 10] = [
    "repair", "reread", "adopt", "sync", "unblock", "apply", "refactor", "edit", "restore", "undo",
];

/// One stage of an SST app.
pub struct SstStage {
    name: Option<String>,
    /// The file that holds its state.
    file: Option<PathBuf>,
}

impl SstStage {
    /// `None` unless one of `provenances` is SST's, and all are of its stage.
    pub fn of(provenances: &[Provenance]) -> Option<Self> {
        let name = provenances
            .iter()
            .find_map(|provenance| provenance.stack.clone());
        let is_of_stage =
            |provenance: &Provenance| provenance.stack.is_none() || provenance.stack == name;
        if !provenances.iter().any(|provenance| provenance.is_of_sst)
            || !provenances.iter().all(is_of_stage)
        {
            return None;
        }
        let file = provenances
            .iter()
            .find_map(|provenance| provenance.file.clone());
        Some(Self { name, file })
    }

    /// Whether this runs as the editor of `sst state edit`.
    pub fn is_being_edited(&self) -> bool {
        self.file.as_deref().and_then(SstCheckout::at).is_some()
    }

    /// `program` is how stackmend is run. `None` if the command stays.
    pub fn translate(&self, command: &ShellCommand, program: &str) -> Option<String> {
        match command.words().as_slice() {
            ["pulumi", rest @ ..] => self.for_pulumi(rest, program),
            ["stackmend", rest @ ..] => self.for_stackmend(rest, program),
            _ => None,
        }
    }

    fn sst(&self, command: &str) -> String {
        match &self.name {
            Some(stage) => format!("sst {command} --stage {}", joined(&[stage])),
            None => format!("sst {command}"),
        }
    }

    fn for_pulumi(&self, words: &[&str], program: &str) -> Option<String> {
        let has = |flag: &str| words.contains(&flag);
        let values = |flag: &'static str| {
            let pairs = words.windows(2).filter(move |pair| pair[0] == flag);
            pairs.map(|pair| pair[1])
        };
        let into = |flag| {
            let file = values(flag).next();
            file.map_or(String::new(), |file| format!(" > {}", joined(&[file])))
        };
        Some(match words {
            ["up", ..] if has("--refresh") => {
                format!("{} && {}", self.sst("refresh"), self.sst("deploy"))
            }
            ["up", ..] => self.sst("deploy"),
            ["preview", ..] if has("--json") => self.sst("diff --json") + &into(">"),
            ["preview", ..] => self.sst("diff"),
            // SST's refresh has no preview, and this reads the cloud without a write.
            ["refresh", ..] if has("--preview-only") => {
                self.on_export(&["check"], &["--ask"], program)
            }
            // SST's `--target` is not Pulumi's: it takes the first resource of that name, and all that depends on it.
            ["refresh", ..] => self.sst("refresh"),
            // SST imports only through the program, in a `transform`.
            ["import"] => "opts.import".to_owned(),
            ["destroy", ..] => self.sst("remove"),
            ["cancel", ..] => self.sst("unlock"),
            ["state", "repair", ..] => self.sst("state repair"),
            ["state", recipe @ ("unprotect" | "untaint"), ..] => {
                self.as_editor(&["apply", "-r", recipe, "-t", "NAME"], program)?
            }
            ["stack", "export", ..] if has("--show-secrets") => self.sst("state export --decrypt"),
            ["stack", "export", ..] => self.sst("state export") + &into("--file"),
            ["stack", "import", ..] => {
                let file = values("--file").next()?;
                self.as_editor(&["restore", "--from", file], program)
                    .or_else(|| {
                        let restore =
                            self.as_editor(&["restore", "--from", "export.json"], program)?;
                        Some(format!("cp {} export.json && {restore}", joined(&[file])))
                    })?
            }
            _ => return None,
        })
    }

    /// A command for the file of `sst state edit` must get a new one, and `repair` does best there.
    fn for_stackmend(&self, words: &[&str], program: &str) -> Option<String> {
        let own = path_argument(self.file.as_deref()?);
        let at = words.iter().position(|word| *word == own)?;
        let (command, flags) = (&words[..at], &words[at + 1..]);
        let subcommand = *command.first()?;
        if !self.is_being_edited() && subcommand != "repair" {
            return None;
        }
        let mut flags = flags.to_vec();
        flags.retain(|flag| *flag != KEEP);
        if let Some(output) = flags.iter().position(|flag| *flag == "-o") {
            flags.drain(output..flags.len().min(output + 2));
        }
        if !WRITING.contains(&subcommand) {
            return Some(self.on_export(command, &flags, program));
        }
        self.as_editor(&[command, &flags].concat(), program)
            .or_else(|| {
                flags.extend(["-o", "export.json"]);
                Some(self.on_export(command, &flags, program))
            })
    }

    /// SST splits `EDITOR` at white space and knows no quotes, so some commands cannot stand there.
    fn as_editor(&self, words: &[&str], program: &str) -> Option<String> {
        let is_one_field = |word: &&str| !word.is_empty() && !word.contains(char::is_whitespace);
        words.iter().all(is_one_field).then(|| {
            let editor = format!("{program} {} {KEEP}", words.join(" "));
            format!("EDITOR={} {}", joined(&[&editor]), self.sst("state edit"))
        })
    }

    fn on_export(&self, command: &[&str], flags: &[&str], program: &str) -> String {
        let saved = self.file.as_deref().filter(|_| !self.is_being_edited());
        let file = path_argument(saved.unwrap_or(Path::new("state.json")));
        let line = joined(&[command, &[file.as_str()], flags].concat());
        match saved {
            Some(_) => format!("{program} {line}"),
            None => format!("{} > {file} && {program} {line}", self.sst("state export")),
        }
    }
}

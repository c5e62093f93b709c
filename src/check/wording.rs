//! The words that every finding gets from its verdict's certainty and danger.

use serde::Serialize;

use super::certainty::{Danger, Support, Test};
use super::verdict::Verdict;
use crate::command::{Places, ShellCommand};
use crate::facts::Facts;
use crate::prose::{Prose, prose};
use crate::state::urn::Urn;

/// What a finding's words and commands depend on.
#[derive(Clone, Copy, Default)]
pub struct Wording<'a> {
    /// How a command names the state; nothing where there is none.
    pub arguments: &'a [String],
    /// How it gets the preview that was diagnosed; nothing if it cannot.
    pub preview_arguments: &'a [String],
    /// The same of the log.
    pub log_arguments: &'a [String],
    pub is_live: bool,
    /// The reader has the evidence already.
    pub is_handed_over: bool,
    /// The project's language, or empty.
    pub runtime: &'a str,
    pub looked_at: LookedAt,
    /// Of two previews, the one that is worded.
    pub only_in: Option<Side>,
}

#[derive(Clone, Copy, Default)]
pub struct LookedAt {
    pub state: bool,
    pub preview: bool,
    pub log: bool,
    pub history: bool,
    pub providers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

impl Wording<'_> {
    /// `refutation` is a sentence on why a provider refused the verdict's cures.
    pub fn conclusion(
        &self,
        verdict: &Verdict,
        support: Support,
        refutation: Option<&str>,
    ) -> String {
        let mut sentences = Vec::new();
        if verdict
            .step
            .as_ref()
            .is_some_and(|it| it.forces_replacement)
        {
            sentences.push("This forces the replacement.".to_owned());
        }
        sentences.push(verdict.message.clone());
        sentences.extend(refutation.map(|why| {
            format!("The edit that this suggests was tried, and is not offered. {why}")
        }));
        if support == Support::Unknown {
            sentences.extend(self.looked_at.sentence());
        }
        sentences.join(" ").trim().to_owned()
    }

    pub fn hint(&self, verdict: &Verdict, support: Support, is_refuted: bool) -> Prose {
        let mut sentences = Vec::from_iter(caution(verdict).map(Prose::from));
        sentences.push(if is_refuted {
            "Do not make that edit.".into()
        } else {
            self.filled(&verdict.hint, verdict)
        });
        if support == Support::Unknown && self.can_ask_about(verdict) {
            let ask = self.command(Test::AskProviders, verdict);
            sentences.push(prose!("To ask the providers: {}.", ask));
        }
        if support == Support::Unknown && !self.is_handed_over {
            let evidence = self.evidence_command();
            sentences.push(prose!(
                "For a colleague or an agent to look at: {}.",
                evidence
            ));
        }
        Prose::joined(sentences, " ")
    }

    /// The `check` that has the same case.
    pub fn check_command(&self) -> ShellCommand {
        let LookedAt {
            state,
            preview,
            log,
            providers,
            ..
        } = self.looked_at;
        let mut command = if state || !(preview || log) {
            ShellCommand::on_state("check", self.arguments)
        } else {
            ShellCommand::stackmend("check")
        };
        if preview {
            command = self.with_preview(command);
        }
        command = match self.log_arguments {
            _ if !log => command,
            [] => command.flag("--log", "FILE"),
            given => command.args(given),
        };
        command.args(providers.then_some("--ask"))
    }

    pub fn evidence_command(&self) -> ShellCommand {
        self.check_command().arg("--evidence")
    }

    /// `text` with this state and resource in the places that its commands have for them.
    pub fn filled(&self, text: &Prose, verdict: &Verdict) -> Prose {
        let urn = verdict.urn.as_ref();
        let is_one_word = |name: &&str| verdict.urns.len() == 1 && needs_no_quotes(name);
        text.filled(Places {
            name: urn.map(Urn::name).filter(is_one_word),
            urn: urn.map(Urn::as_str),
            ..Places::of_state(self.arguments)
        })
    }

    pub fn command(&self, test: Test, verdict: &Verdict) -> ShellCommand {
        let ours = |subcommand| ShellCommand::on_state(subcommand, self.arguments);
        let pulumi = ShellCommand::pulumi;
        match test {
            Test::AskProviders if self.can_ask_about(verdict) => {
                ours("check").args(self.preview_arguments).arg("--ask")
            }
            Test::AskProviders | Test::PreviewRefresh => pulumi(&["refresh", "--preview-only"]),
            Test::Preview => pulumi(&["preview"]),
            Test::ReadHistory => self.history_of(verdict.urn.as_ref()),
            Test::FindObject => self.with_preview(ours("adopt")).arg("--dry-run"),
            Test::ConfirmPairs => self
                .with_preview(ours("refactor"))
                .args(["--ask", "--dry-run"]),
            Test::OtherStackOutputs => pulumi(&["stack", "output", "--stack", "OTHER"]),
            Test::PackageVersions => pulumi(&["about"]),
            Test::ScratchStack => pulumi(&["up", "--stack", "SCRATCH"]),
        }
    }

    /// `--ask` alone does not start a dynamic provider.
    fn can_ask_about(&self, verdict: &Verdict) -> bool {
        let is_dynamic = |urn: &Urn| Facts::of_type(urn.type_token()).manages_anything();
        !self.looked_at.providers && !verdict.urn.as_ref().is_some_and(is_dynamic)
    }

    fn with_preview(&self, command: ShellCommand) -> ShellCommand {
        match self.preview_arguments {
            [] if self.is_live => command.arg("--run-preview"),
            [] => command.flag("--preview", "preview.json"),
            given => command.args(given),
        }
    }

    /// A file has no history, so the command is for its stack.
    fn history_of(&self, urn: Option<&Urn>) -> ShellCommand {
        let log = ShellCommand::stackmend("log");
        let log = match urn.and_then(Urn::stack_and_project) {
            Some((stack, _)) if !self.is_live => log.flag("--stack", stack),
            _ => log.args(self.arguments),
        };
        log.args(urn.into_iter().flat_map(|urn| ["-t", urn.name()]))
    }
}

impl LookedAt {
    fn sentence(self) -> Option<String> {
        let sources = [
            (self.log, "the log"),
            (self.preview, "the preview"),
            (self.state, "the state"),
            (self.history, "its history"),
            (self.providers, "the providers' answers"),
        ];
        let seen = sources.into_iter().filter(|(is_seen, _)| *is_seen);
        let names: Vec<&str> = seen.map(|(_, name)| name).collect();
        (!names.is_empty()).then(|| format!("Looked at: {}.", names.join(", ")))
    }
}

fn caution(verdict: &Verdict) -> Option<String> {
    let loss = (verdict.holds.as_ref())
        .map(|held| format!("would delete the cloud object, and with it {held}."));
    Some(match (verdict.danger, loss) {
        (Danger::None | Danger::RiskyUpdate, _) => return None,
        (Danger::RefreshDrops, _) => {
            "Do not refresh as things are: that drops from the state what may well exist."
                .to_owned()
        }
        (Danger::UnaskedLoss | Danger::Undoes, None) => "Do not run `up`.".to_owned(),
        (Danger::UnaskedLoss | Danger::Undoes, Some(loss)) => format!("Do not run `up`. It {loss}"),
        (Danger::Loss, None) => "By this preview, `up` would delete the cloud object.".to_owned(),
        (Danger::Loss, Some(loss)) => format!("By this preview, `up` {loss}"),
    })
}

fn needs_no_quotes(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

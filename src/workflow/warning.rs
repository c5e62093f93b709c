//! Every warning that a command can give, apart from a recipe's own.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::command::ShellCommand;
use crate::prose::{Prose, prose};
use crate::secrets::keyring::Opener;
use crate::state::urn::Urn;
use crate::store::Mishap;
use crate::words::{at_most, count};

#[derive(Clone, Debug)]
pub enum Warning {
    /// A plan went past this many secrets without opening them.
    ClosedSecrets(usize, Opener),
    /// An import would end this many pending operations.
    EndsPendingOperations(usize),
    /// The backup that an undo imports has this many.
    BackupHasPendingOperations(usize),
    /// `check` could not open this many secrets.
    UncheckedSecrets(usize, Opener),
    /// `find` could not open this many.
    UnsearchedSecrets(usize, Opener),
    /// An update whose checkpoint cannot be read, with the cause.
    UnreadableUpdate(u64, String),
    /// What a recipe that was made from an edit does not do.
    RecipeFallsShort(String),
    /// The findings that only a state, or only its redacted copy, has.
    RedactionChangesFindings(Vec<String>),
    RedactedResult,
    /// The edit makes a secret of a value that stood in the open.
    LeakedValueRemains,
    NewPlaintextSecret,
    PlaintextOutput(PathBuf),
    PlaintextBackup(PathBuf),
    /// `-o` names a file that holds something else.
    ReplacesFile(PathBuf, Loss),
    /// The folder that gets what an import overwrites of a lost stack.
    Rescues(PathBuf),
    MakesStackAgain,
    ConfigurationIsGone,
    /// `diff` was given two stacks.
    ComparedByName,
    /// The stacks that `--all-stacks` left out.
    OtherOrganisations(Vec<String>),
    OlderCli {
        cli: semver::Version,
        state: semver::Version,
    },
    /// A backup's secrets provider is not the stack's present one.
    OtherSecretsProvider,
    WillRefresh(Vec<Urn>),
    /// A target of `--allow` that matches no stop, and a name that fits several.
    AllowsNothing(String),
    AllowsAmbiguous(String),
    /// The `type` of a rule in `stackmend.yaml`.
    RuleFitsNothing(String),
    UnreviewedExemption(String),
    /// What a provider's answers show, beside the gate's verdict.
    OfProviders(String),
    OfMapping(String),
    OfAdoption(String),
    /// What could not be learnt of today's program.
    OfProgram(String),
    UndoesHalfOfMove,
    /// With a sentence that says which.
    OtherStacksUnread(String),
    /// The doubt about a second owner that the user has overruled.
    OverruledDoubt(String),
    /// What the gate would have refused of any edit but an undo.
    UndoBrings(String),
    /// The commands that remove the records of recipes that a restore may have taken back.
    StaleRecords(Vec<ShellCommand>),
    /// This many pairs of secrets have different ciphertext, and stayed closed.
    SecretsNotComparable(usize, Opener),
    /// The numbers of the journal's lines that cannot be read.
    TornJournal(Vec<usize>),
    Write(Mishap),
}

/// What a file that is written over no longer holds.
#[derive(Clone, Debug)]
pub enum Loss {
    /// It held no state.
    Everything,
    Resources {
        gone: Vec<Urn>,
        changed: Vec<Urn>,
    },
    /// Only what stands outside the resources.
    Settings,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (gone, changed) = match self {
            Self::Everything => return f.write_str("all that it holds, which is no state"),
            Self::Settings => {
                return f
                    .write_str("what it has outside its resources, such as its secrets provider");
            }
            Self::Resources { gone, changed } => (gone, changed),
        };
        let mut parts = Vec::new();
        for (lead, urns) in [("", gone), ("its own version of ", changed)] {
            if !urns.is_empty() {
                let names = at_most(5, urns.iter().map(|urn| urn.name().to_owned())).join(", ");
                parts.push(format!("{lead}{} ({names})", count(urns.len(), "resource")));
            }
        }
        f.write_str(&parts.join(", and "))
    }
}

impl Warning {
    #[expect(
        clippy::too_many_lines,
        reason = "a table, with one text for each warning"
    )]
    fn text(&self) -> Prose {
        let plain = match self {
            Self::ClosedSecrets(secrets, opener) => return prose!(
                "{} stayed closed, so what is inside was neither searched nor changed. \
                 To include that, {}.",
                count(*secrets, "secret"), opener.advice("use `pulumi stack export --show-secrets`")
            ),
            Self::UncheckedSecrets(secrets, opener) => return prose!(
                "{} stayed closed, so what is inside was not checked. To include that, {}.",
                count(*secrets, "secret"), opener.advice("check the output of `pulumi stack export --show-secrets`")
            ),
            Self::UnsearchedSecrets(secrets, opener) => return prose!(
                "{} stayed closed, so what is inside was not searched. To include that, {}.",
                count(*secrets, "secret"), opener.advice("search the output of `pulumi stack export --show-secrets`")
            ),
            Self::Rescues(folder) => format!(
                "The import overwrites the backend's checkpoint and its `.bak`. What is left of them is saved in {} first.",
                folder.display()
            ),
            Self::MakesStackAgain => return "The stack is made again first, with `pulumi stack init`.".into(),
            Self::ConfigurationIsGone => "The stack's configuration file is gone too. Take it back from version control before any `up`, and best before this.".to_owned(),
            Self::WillRefresh(urns) => return prose!(
                "After the import, `pulumi refresh` reads {} from the cloud, and nothing else.",
                at_most(5, urns.iter().map(Urn::label)).join(", ")
            ),
            Self::StaleRecords(removals) => return prose!(
                "The old copy may be from before a recipe that is on the stack's record, and --once would still skip that. If this takes its edit back, remove the record: {}.",
                Prose::joined(at_most(10, removals.iter().cloned().map(Prose::from)), ", ")
            ),
            Self::AllowsNothing(target) => format!(
                "`--allow {target}` matches nothing that the gate stops. Remove it, or it may pass a later loss."
            ),
            Self::AllowsAmbiguous(name) => format!(
                "`--allow {name}` fits several resources, and so allows none. Give the URN."
            ),
            Self::RuleFitsNothing(pattern) => format!(
                "The rule for `{pattern}` in `stackmend.yaml` fits no type here. Compare it with the types that Pulumi prints."
            ),
            Self::UnreviewedExemption(pattern) => format!(
                "This change's `stackmend.yaml` exempts `{pattern}`. That counts once the base branch has it, so merge it by itself."
            ),
            Self::OfProviders(said) => format!("From the providers: {said}"),
            Self::UnreadableUpdate(version, cause) => format!(
                "The state after update {version} cannot be read, so its changes count as the \
                 next one's: {cause}."
            ),
            Self::RecipeFallsShort(shortfall) => shortfall.clone(),
            Self::RedactionChangesFindings(codes) => format!(
                "`check` does not say the same of the copy in these, which rest on values that \
                 were replaced: {}.",
                codes.join(", ")
            ),
            Self::RedactedResult => "This is a redacted copy, whose names and values are made up. \
                                     Never import it."
                .to_owned(),
            Self::SecretsNotComparable(secrets, opener) => format!(
                "{} not comparable: the ciphertext differs, as it does after every import. {}",
                count(*secrets, "secret"), opener.hint("compare `--show-secrets` exports")
            ),
            Self::EndsPendingOperations(operations) => format!(
                "The import ends {}. No import can bring those back, so `undo` restores only the \
                 resources.",
                count(*operations, "pending operation")
            ),
            Self::BackupHasPendingOperations(operations) => format!(
                "The backup has {}, which no import can bring back. `adopt-pending-create` still takes a create from there.",
                count(*operations, "pending operation")
            ),
            Self::LeakedValueRemains => {
                "The value that becomes a secret stays readable in this edit's backup, in earlier \
                 backups, and in the backend's history. Treat it as leaked, and replace it. Make \
                 it a secret in the program too, or the next `up` stores it in plain text again."
                    .to_owned()
            }
            Self::NewPlaintextSecret => "With no passphrase at hand, the result holds a new \
                                         secret in plaintext until import encrypts it. Keep it \
                                         out of version control."
                .to_owned(),
            Self::PlaintextOutput(path) => format!(
                "{} will hold secrets in plaintext, as the input does. Keep it out of version \
                 control.",
                path.display()
            ),
            Self::PlaintextBackup(path) => format!(
                "The backup holds secrets in plaintext. When you no longer need it for `undo`: \
                 `{}`.",
                ShellCommand::new("rm").path(path)
            ),
            Self::ReplacesFile(path, loss) => format!(
                "{} is written over, and loses {loss}. It is backed up first.",
                path.display()
            ),
            Self::OtherOrganisations(names) => format!(
                "These stacks are another organisation's, and are left out unless you name them \
                 with --stack: {}.",
                at_most(10, names.iter().cloned()).join(", ")
            ),
            Self::OlderCli { cli, state } => format!(
                "Pulumi {state} wrote this state, and yours is {cli}. An older CLI drops the \
                 fields that it does not know, such as `replacementTrigger` and `hideDiff`, from \
                 the export, the backup and the stack. Upgrade it first."
            ),
            Self::OtherSecretsProvider => "The backup has another secrets provider than the stack \
                                           has now. Importing it brings the old one back, and \
                                           Pulumi may rewrite the stack's configuration to match; \
                                           look at that file afterwards."
                .to_owned(),
            Self::OfAdoption(caution) | Self::OfProgram(caution) => caution.clone(),
            Self::OfMapping(caution) => caution.clone(),
            Self::OtherStacksUnread(which) => {
                format!("{which} An object that two stacks own is deleted when either drops it.")
            }
            Self::OverruledDoubt(doubt) => format!("This is written although {doubt}."),
            Self::UndoBrings(breach) => {
                format!("The backup is restored as it was, although {breach}.")
            }
            Self::ComparedByName => "These are two stacks. Their resources are paired by type and name, and shown with the second one's URNs.".to_owned(),
            Self::UndoesHalfOfMove => "This takes moved resources out of their destination. \
                                       Unless the source has them, or is undone too, they are in \
                                       neither stack."
                .to_owned(),
            Self::TornJournal(lines) => format!(
                "{} of the journal could not be read, from line {}. A run that is killed before \
                 its write leaves one; the rest is whole.",
                count(lines.len(), "line"),
                lines.first().unwrap_or(&1)
            ),
            Self::Write(Mishap::FolderNotSynced(cause)) => format!(
                "The file is written, but its folder could not be synced ({cause}): a power cut \
                 may bring the old one back."
            ),
            Self::Write(Mishap::PipeClosed) => {
                "The reader closed standard output before the end of the state.".to_owned()
            }
            Self::Write(Mishap::ImportComplained(words)) => format!(
                "Pulumi reported a failure, and the stack holds the edit all the same: {words}"
            ),
        };
        plain.into()
    }
}

impl From<&Warning> for Prose {
    fn from(warning: &Warning) -> Self {
        warning.text()
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.text().serialize(serializer)
    }
}

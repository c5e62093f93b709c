//! Every warning that a command can give, apart from a recipe's own.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::command::ShellCommand;
use crate::state::urn::Urn;
use crate::store::Mishap;
use crate::words::{at_most, count};

#[derive(Clone, Debug)]
pub enum Warning {
    /// A plan went past this many secrets without opening them.
    ClosedSecrets(usize),
    /// An import would end this many pending operations.
    EndsPendingOperations(usize),
    /// The backup that an undo imports has this many.
    BackupHasPendingOperations(usize),
    /// `check` could not open this many secrets.
    UncheckedSecrets(usize),
    /// The edit makes a secret of a value that stood in the open.
    LeakedValueRemains,
    NewPlaintextSecret,
    PlaintextOutput(PathBuf),
    PlaintextBackup(PathBuf),
    /// `-o` names a file that holds something else.
    ReplacesFile(PathBuf, Loss),
    StackIsLocked,
    UndoesHalfOfMove,
    /// This many pairs of secrets have different ciphertext, and stayed closed.
    SecretsNotComparable(usize),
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

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClosedSecrets(secrets) => write!(f,
                "{} stayed closed, so what is inside was neither searched nor changed. To include that, set PULUMI_CONFIG_PASSPHRASE, or use `pulumi stack export --show-secrets`.",
                count(*secrets, "secret")),
            Self::EndsPendingOperations(operations) => write!(f,
                "The import ends {}. No import can bring those back, so `undo` restores only the resources.",
                count(*operations, "pending operation")),
            Self::BackupHasPendingOperations(operations) => write!(f,
                "The backup has {}, which no import can bring back.", count(*operations, "pending operation")),
            Self::UncheckedSecrets(secrets) => write!(f, "{} stayed closed, so what is inside was not checked. To include that, set PULUMI_CONFIG_PASSPHRASE, or check the output of `pulumi stack export --show-secrets`.", count(*secrets, "secret")),
Self::LeakedValueRemains => f.write_str("The value that becomes a secret stays readable in this edit's backup, in earlier backups, and in the backend's history. Treat it as leaked, and replace it."),
Self::PlaintextOutput(path) => write!(f, "{} will hold secrets in plaintext, as the input does. Keep it out of version control.", path.display()),
Self::ReplacesFile(path, loss) => write!(f, "{} is written over, and loses {loss}. It is backed up first.", path.display()),
Self::StackIsLocked => f.write_str("An update holds this stack's lock, so an import would fail. Wait for it; if nothing is running, `pulumi cancel` releases the stack."),
Self::NewPlaintextSecret => f.write_str(
                "With no passphrase at hand, the result holds a new secret in plaintext until import encrypts it. Keep it out of version control."),
            Self::PlaintextBackup(path) => write!(f,
                "The backup holds secrets in plaintext. When you no longer need it: `{}`.", ShellCommand::new("rm").path(path)),
            Self::UndoesHalfOfMove => f.write_str(
                "This takes moved resources out of their destination. Unless the source has them, or is undone too, they are in neither stack."),
            Self::SecretsNotComparable(secrets) => write!(f,
                "{} not comparable: the ciphertext differs, as it does after every import. Set PULUMI_CONFIG_PASSPHRASE, or compare `--show-secrets` exports.",
                count(*secrets, "secret")),
            Self::TornJournal(lines) => write!(f,
                "{} of the journal could not be read, from line {}. A run that is killed before its write leaves one; the rest is whole.",
                count(lines.len(), "line"), lines.first().unwrap_or(&1)),
            Self::Write(Mishap::FolderNotSynced(cause)) => write!(f,
                "The file is written, but its folder could not be synced ({cause}): a power cut may bring the old one back."),
            Self::Write(Mishap::PipeClosed) => f.write_str("The reader closed standard output before the end of the state."),
            Self::Write(Mishap::ImportComplained(words)) => write!(f,
                "Pulumi reported a failure, and the stack holds the edit all the same: {words}"),
        }
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

//! Every warning that a command can give, apart from a recipe's own.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::command::ShellCommand;
use crate::store::Mishap;
use crate::words::count;

#[derive(Clone, Debug)]
pub enum Warning {
    /// A plan went past this many secrets without opening them.
    ClosedSecrets(usize),
    /// An import would end this many pending operations.
    EndsPendingOperations(usize),
    /// The backup that an undo imports has this many.
    BackupHasPendingOperations(usize),
    NewPlaintextSecret,
    PlaintextBackup(PathBuf),
    UndoesHalfOfMove,
    /// This many pairs of secrets have different ciphertext, and stayed closed.
    SecretsNotComparable(usize),
    /// The numbers of the journal's lines that cannot be read.
    TornJournal(Vec<usize>),
    Write(Mishap),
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

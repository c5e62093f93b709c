//! Where a plan's result goes, and what is said once it is there.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::Backups;
use super::output::doc::Tone;
use super::output::report::Report;
use super::subject::{Loaded, Subject, argument};
use super::terminal::{shielded, working};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::pulumi::Stack;
use crate::state::State;
use crate::state::container::Container;
use crate::state::input::Input;
use crate::store::backups::Original;
use crate::store::file::{self, Target};
use crate::store::{Intent, Receipt, Store, live};
use crate::words::{count, quoted};

pub enum Sink {
    /// `replaced` is what an output file other than the input holds now.
    File {
        given: PathBuf,
        target: Target,
        in_place: bool,
        replaced: Option<Input>,
    },
    Pipe(Store),
    Stack(Stack, Store),
}

/// A write that is locked and backed up, and has changed nothing yet.
pub enum Prepared<'a> {
    File(Box<file::Prepared<'a>>),
    Pipe(&'a Store, Original<'a>),
    Stack(live::Prepared<'a>),
}

pub fn intent(command: &'static str, plan: &Plan) -> Intent {
    let mut recipes: Vec<String> = plan
        .runs
        .iter()
        .filter(|run| run.changed)
        .map(|run| {
            if run.recipe.about.inline {
                format!("{} ({})", run.recipe.name, run.recipe.about.summary)
            } else {
                run.recipe.name.clone()
            }
        })
        .collect();
    recipes.dedup();
    Intent {
        command,
        recipes,
        restores: None,
    }
}

/// Whether the result would be imported, as opposed to written.
pub fn is_import(subject: &Subject, output: Option<&Path>) -> bool {
    subject.stack().is_some() && output.is_none()
}

pub fn is_pipe(subject: &Subject, output: Option<&Path>) -> bool {
    output.map_or(matches!(subject, Subject::Stdin), |path| {
        path == Path::new("-")
    })
}

/// The file that would be written, unless the result goes to a pipe or a live stack.
fn file_of<'a>(subject: &'a Subject, output: Option<&'a Path>) -> Option<&'a Path> {
    let own = if let Subject::File(path) = subject {
        Some(path.as_path())
    } else {
        None
    };
    output.or(own).filter(|_| !is_pipe(subject, output))
}

/// The store that a write to a file or to standard output will use.
pub fn store_ahead(subject: &Subject, output: Option<&Path>, backups: &Backups) -> Option<Store> {
    let folder = backups.backup_dir.as_deref();
    match file_of(subject, output) {
        Some(file) => Target::new(file, folder).ok().map(|target| target.store),
        None => is_pipe(subject, output).then(|| Store::of_pipe(folder)),
    }
}

/// Says what an import into a live stack would end for good.
pub fn warn_of_pending(report: &mut Report, state: &State) {
    if !state.pending.is_empty() {
        let text = format!(
            "The import ends {}. No import can bring those back, so `undo` restores only the resources.",
            count(state.pending.len(), "pending operation")
        );
        report.doc.gap();
        report.doc.labelled(0, Tone::Warn, "warning:", text);
    }
}

pub fn warn_of_plaintext(report: &mut Report, before: &State, after: &State) {
    if after.has_plaintext_secrets() && !before.has_plaintext_secrets() {
        let text = "With no passphrase at hand, the result holds a new secret in plaintext until import encrypts it. Keep it out of version control.";
        report.doc.gap();
        report.doc.labelled(0, Tone::Warn, "warning:", text);
    }
}

impl Sink {
    pub fn new(loaded: &Loaded, output: Option<&Path>, backups: &Backups) -> Result<Self> {
        let folder = backups.backup_dir.as_deref();
        if let Some(stack) = loaded.subject.stack().filter(|_| output.is_none()) {
            let store = working("Asking Pulumi which stack this is", || {
                Store::of_stack(stack, folder)
            })?;
            return Ok(Self::Stack(stack.clone(), store));
        }
        let Some(given) = file_of(&loaded.subject, output) else {
            return Ok(Self::Pipe(Store::of_pipe(folder)));
        };
        let target = Target::new(given, folder)?;
        let in_place = matches!(&loaded.subject, Subject::File(input) if target.is_file(input));
        let state = &loaded.state;
        if let Some(form) = state
            .foreign_form()
            .filter(|_| in_place && (state.container != Container::Export || state.input.gzipped))
        {
            return Err(Error::refused(format!(
                "{} is {form}, and the result is always a plain export, so it cannot be edited in place",
                given.display()
            ))
            .hint("Add `-o export.json`, then import that file."));
        }
        let replaced = if in_place { None } else { target.contents()? };
        Ok(Self::File {
            given: given.to_owned(),
            target,
            in_place,
            replaced,
        })
    }

    pub fn prepare<'a>(&'a self, loaded: &'a Loaded, after: &State) -> Result<Prepared<'a>> {
        let original = || Original {
            draft: loaded.draft.as_deref(),
            ..Original::of(&loaded.state)
        };
        working("Backing up", || match self {
            Self::File {
                target,
                in_place,
                replaced,
                ..
            } => {
                let input = original();
                let before = if *in_place {
                    Some(input)
                } else {
                    replaced.as_ref().map(Original::of_file)
                };
                Ok(Prepared::File(Box::new(target.prepare(
                    input,
                    before,
                    &bytes(after),
                )?)))
            }
            Self::Pipe(store) => Ok(Prepared::Pipe(store, original())),
            Self::Stack(stack, store) => store.prepare(stack, &loaded.state).map(Prepared::Stack),
        })
    }

    /// Says where the result and the backup are, and how to import it.
    pub fn announce(&self, report: &mut Report, after: &State, receipt: &Receipt) {
        let done = match self {
            Self::File { given, .. } => format!("Wrote {}.", given.display()),
            Self::Pipe(_) => "Wrote the state to standard output.".to_owned(),
            Self::Stack(..) => format!("Imported into {}, and read it back.", report.name),
        };
        report.doc.gap();
        report.doc.labelled(0, Tone::Good, "Done:", done);
        tell_backups(report, receipt);
        if let Self::File { given, .. } = self {
            let import = import_command(given, after);
            report.set("output", &given.to_string_lossy());
            report.set("import", &import);
            report.doc.say(0, "Import it, then preview:");
            report.doc.command(2, import);
        }
    }

    /// The command that takes the write back.
    pub fn way_back(&self, loaded: &Loaded, backups: &Backups) -> String {
        let folder = backups
            .backup_dir
            .iter()
            .map(|folder| format!(" --backup-dir {}", argument(folder)))
            .collect::<String>();
        match self {
            Self::File { given, .. } => format!("stackmend undo {}{folder}", argument(given)),
            Self::Stack(..) => format!("stackmend undo {}{folder}", loaded.subject.arguments()),
            Self::Pipe(store) => {
                let backup = store.backup_path(loaded.state.input.sha256());
                // The backup is the original bytes, which import reads only if they were a plain export.
                match loaded.state.foreign_form() {
                    None => import_command(&backup, &loaded.state),
                    Some(_) => format!(
                        "stackmend apply {} -o - --force | pulumi stack import {}",
                        argument(&backup),
                        stack_flag(&loaded.state)
                    ),
                }
            }
        }
    }

    pub fn conclude(
        &self,
        report: &mut Report,
        loaded: &Loaded,
        after: &State,
        receipt: &Receipt,
        backups: &Backups,
    ) {
        self.announce(report, after, receipt);
        report.doc.say(0, "To go back:");
        report.doc.command(2, self.way_back(loaded, backups));
    }
}

impl Prepared<'_> {
    /// Refuses unless what would be replaced is still what was read.
    pub fn verify(&self) -> Result<()> {
        match self {
            Self::File(prepared) => prepared.verify(),
            Self::Pipe(..) => Ok(()),
            Self::Stack(prepared) => working("Exporting again", || prepared.verify()),
        }
    }

    /// For a live stack, also returns its export afterwards.
    pub fn commit(self, after: &State, intent: &Intent) -> Result<(Receipt, Option<State>)> {
        match self {
            Self::File(prepared) => Ok((working("Writing", || prepared.commit(intent))?, None)),
            Self::Pipe(store, input) => {
                let pieces = bytes(after);
                let send = || {
                    let mut out =
                        std::io::BufWriter::with_capacity(1 << 18, std::io::stdout().lock());
                    pieces
                        .iter()
                        .try_for_each(|piece| out.write_all(piece))
                        .and_then(|()| out.flush())
                };
                Ok((store.pipe(input, &pieces, intent, send)?, None))
            }
            Self::Stack(prepared) => {
                shielded(|| working("Importing", || prepared.commit(after, intent)))
                    .map(|(receipt, now)| (receipt, Some(now)))
            }
        }
    }
}

fn bytes(state: &State) -> Vec<&[u8]> {
    state.pieces().into_iter().map(str::as_bytes).collect()
}

pub fn import_command(file: &Path, state: &State) -> String {
    format!(
        "pulumi stack import --file {} {}",
        argument(file),
        stack_flag(state)
    )
}

/// An import always names its stack: the selected one may be another, and an empty state fits any.
fn stack_flag(state: &State) -> String {
    format!(
        "--stack {}",
        state
            .stack_and_project()
            .map_or("STACK".into(), |(stack, _)| quoted(stack))
    )
}

pub fn tell_backups(report: &mut Report, receipt: &Receipt) {
    report.has_written = true;
    report.set("written", &true);
    report.set("entry", &receipt.id);
    report.set(
        "backup",
        &receipt
            .backups
            .first()
            .map(|backup| backup.path.to_string_lossy()),
    );
    let mut warnings = receipt.warnings.clone();
    for backup in &receipt.backups {
        report
            .doc
            .labelled(0, Tone::Plain, "Backup:", backup.path.display().to_string());
        warnings.extend(backup.plaintext.then(|| {
            format!(
                "The backup holds secrets in plaintext. When you no longer need it: `rm {}`.",
                argument(&backup.path)
            )
        }));
    }
    warnings
        .iter()
        .for_each(|warning| report.doc.labelled(0, Tone::Warn, "warning:", warning));
    report.set("warnings", &warnings);
}

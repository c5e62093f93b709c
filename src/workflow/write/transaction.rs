//! From staged writes to written states: the proofs, the dry run's end, consent, and the commits.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::commit::{PendingWrite, commit};
use super::edit_report::{HasEdit, Progress};
use super::prove::rehearse;
use super::review::hash_of_writes;
use super::stage::Write;
use super::trial::TrialRequest;
use crate::error::{Error, Result};
use crate::interrupt::{Deferral, declined};
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::report::Report;

/// How far to go, and on whose word.
#[derive(Clone, Default)]
pub struct Terms {
    pub dry_run: bool,
    /// Have the providers judge the result. Their project is in the first of these folders that is in one.
    pub ask: Option<Vec<PathBuf>>,
    pub review: PlanReview,
    pub rehearse: bool,
    pub verify: bool,
    pub yes: bool,
    /// Ask before writing a file too. An import is always asked about.
    pub asks_for_files: bool,
    /// In place of the usual one.
    pub question: Option<String>,
    /// How many transactions run at once.
    pub jobs: u8,
}

/// Whether a run is held to the hash of a dry run.
#[derive(Clone, Default)]
pub enum PlanReview {
    /// The command has no such hash, or keeps its own.
    #[default]
    None,
    /// A dry run gives it.
    Offered,
    Expected(String),
}

/// One state of a transaction.
pub struct Party<B> {
    pub report: Report<B>,
    /// `None` if it was refused, or has nothing to write.
    pub write: Option<Write>,
}

/// States that are written in this order, and stand or fall together. Its error is the last party's.
pub struct Transaction<B> {
    pub parties: Vec<Party<B>>,
}

/// While this lives, no signal ends the process, so that the report can say what was written.
pub struct Carried {
    /// Whether the plans were shown ahead of the write.
    pub has_shown: bool,
    _deferral: Option<Deferral>,
}

impl Terms {
    /// Whether even a dry run has more to do once the edit is staged.
    pub fn has_proof(&self) -> bool {
        self.rehearse || self.ask.is_some()
    }

    /// Refuses proofs that `sources` cannot have.
    pub fn admit<'s>(&self, sources: impl IntoIterator<Item = &'s StateSource>) -> Result<()> {
        if (self.rehearse || self.verify)
            && sources.into_iter().any(|source| source.stack().is_none())
        {
            return Err(Error::input("--rehearse and --verify need a live stack")
                .hint("Use `--stack NAME` in place of each file."));
        }
        Ok(())
    }
}

/// Takes each of `transactions` as far as `terms` say, with one question for them all. `show` is
/// called ahead of that, if there is anything to write.
pub fn carry_out<B: HasEdit + Send>(
    context: Context<'_>,
    transactions: &mut [Transaction<B>],
    terms: &Terms,
    show: impl FnOnce(&[Transaction<B>]),
) -> Carried {
    hold_to_review(transactions, terms);
    if let Some(folders) = &terms.ask {
        each(context, "Trying", terms, transactions, |it| {
            it.try_on_providers(context, folders)
        });
    }
    if terms.rehearse {
        each(context, "Rehearsing", terms, transactions, |it| {
            it.rehearse(context)
        });
    }
    if terms.dry_run {
        for transaction in transactions.iter_mut().filter(|it| it.error().is_none()) {
            transaction.end_dry_run();
        }
    }
    let waiting: Vec<&Write> = transactions.iter().flat_map(Transaction::writes).collect();
    if terms.dry_run || waiting.is_empty() {
        return Carried {
            has_shown: false,
            _deferral: None,
        };
    }
    show(transactions);
    let consent = obtain_consent(context, terms, &waiting);
    let deferral = Deferral::start().ok();
    each(context, "Writing", terms, transactions, |it| {
        consent.clone()?;
        it.commit(context, terms.verify)
    });
    Carried {
        has_shown: true,
        _deferral: deferral,
    }
}

fn hold_to_review<B: HasEdit>(transactions: &mut [Transaction<B>], terms: &Terms) {
    let expected = match &terms.review {
        PlanReview::Expected(hash) => Some(hash),
        PlanReview::Offered if terms.dry_run => None,
        PlanReview::Offered | PlanReview::None => return,
    };
    let hash = hash_of_writes(transactions.iter().flat_map(Transaction::writes));
    for transaction in transactions.iter_mut() {
        if transaction.writes().next().is_none() {
            continue;
        }
        if expected.is_some_and(|it| !it.eq_ignore_ascii_case(&hash)) {
            let message = "this is not the plan that was reviewed: the state or the edit differs";
            let hint = "Nothing was written. Review it again with --dry-run.";
            transaction.fail(Error::refused(message).hint(hint));
            continue;
        }
        for party in &mut transaction.parties {
            party.report.body.edit().plan_hash = Some(hash.clone());
        }
    }
}

/// Runs `work` on each transaction that has something to write, and keeps its error.
fn each<B: HasEdit + Send>(
    context: Context<'_>,
    what: &str,
    terms: &Terms,
    transactions: &mut [Transaction<B>],
    work: impl Fn(&mut Transaction<B>) -> Result<()> + Sync,
) {
    let waiting: Vec<_> = transactions
        .iter_mut()
        .filter(|it| it.writes().next().is_some())
        .map(Mutex::new)
        .collect();
    context.each(what, terms.jobs, &waiting, |transaction| {
        let mut transaction = transaction.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = work(&mut transaction) {
            transaction.fail(error);
        }
    });
}

fn obtain_consent(context: Context<'_>, terms: &Terms, waiting: &[&Write]) -> Result<()> {
    let is_live = waiting.iter().any(|write| write.is_live());
    if terms.yes || !(is_live || terms.asks_for_files) {
        return Ok(());
    }
    if !context.console.can_ask() {
        return Err(
            Error::refused("there is no terminal to ask on, so nothing was written")
                .hint("If the plan is right, pass --yes."),
        );
    }
    let what = match waiting {
        [only] => only.name(),
        several => count(several.len(), "stack"),
    };
    let question = match &terms.question {
        Some(question) => question.clone(),
        None if !is_live => "Write this?".to_owned(),
        None if waiting
            .iter()
            .all(|write| matches!(write, Write::Records(_))) =>
        {
            format!("Record this on {what}?")
        }
        None => format!("Import into {what}?"),
    };
    if context.console.confirm(&question)? {
        Ok(())
    } else {
        Err(declined())
    }
}

impl<B: HasEdit> Transaction<B> {
    /// The transaction over one state, whose write `stage` prepares.
    pub fn of(mut report: Report<B>, stage: impl FnOnce(&mut B) -> Result<Option<Write>>) -> Self {
        let write = report.attempt(stage).flatten();
        Self {
            parties: vec![Party { report, write }],
        }
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report<B>> {
        self.parties.iter().map(|party| &party.report)
    }

    pub fn into_reports(self) -> Vec<Report<B>> {
        self.parties.into_iter().map(|party| party.report).collect()
    }

    pub fn error(&self) -> Option<&Error> {
        self.reports().find_map(|report| report.error.as_ref())
    }

    pub fn fail(&mut self, error: Error) {
        if let Some(last) = self.parties.last_mut() {
            last.report.error.get_or_insert(error);
        }
    }

    /// Lets it be carried out again.
    pub fn take_error(&mut self) -> Option<Error> {
        self.parties.last_mut()?.report.error.take()
    }

    /// What is still to be written; nothing once it has failed.
    fn writes(&self) -> impl Iterator<Item = &Write> {
        let is_alive = self.error().is_none();
        self.parties
            .iter()
            .filter(move |_| is_alive)
            .filter_map(|party| party.write.as_ref())
    }

    fn pending_writes(&mut self) -> Vec<PendingWrite<'_>> {
        let is_one_of_many = self.parties.len() > 1;
        let parties = self.parties.iter_mut();
        parties
            .filter_map(|party| {
                Some(PendingWrite {
                    write: party.write.as_ref()?,
                    report: party.report.body.edit(),
                    is_one_of_many,
                })
            })
            .collect()
    }

    fn try_on_providers(&mut self, context: Context<'_>, folders: &[PathBuf]) -> Result<()> {
        for pending in self.pending_writes() {
            let of_file;
            let (loaded, after, unfinished) = match pending.write {
                Write::Edit(it) => (&it.loaded, &it.plan.after, &it.plan.to_refresh[..]),
                Write::Rewind(rewind) => {
                    of_file = rewind.both_states(context)?;
                    (&of_file.0, &of_file.1, &[][..])
                }
                Write::Records(_) => continue,
            };
            let request = TrialRequest {
                loaded,
                after,
                project_folders: folders,
                gives_away: pending.is_one_of_many,
                unfinished,
            };
            let trial = request.run(context)?;
            let verdict = trial.refuse_harm();
            (pending.report.proof, pending.report.trial) = (Some(trial.proof), Some(trial));
            verdict.map_err(|error| pending.placed(error))?;
        }
        Ok(())
    }

    fn rehearse(&mut self, context: Context<'_>) -> Result<()> {
        for pending in self.pending_writes() {
            if let Write::Edit(staged) = pending.write
                && (!staged.plan.changes.is_empty()
                    || pending.is_one_of_many
                    || staged.intent.restores.is_some())
            {
                rehearse(context, staged, pending.report).map_err(|error| pending.placed(error))?;
            }
        }
        Ok(())
    }

    fn end_dry_run(&mut self) {
        for party in &mut self.parties {
            let progress = &mut party.report.body.edit().progress;
            if matches!(progress, Progress::Allowed | Progress::NothingToWrite) {
                *progress = Progress::DryRun;
            }
        }
    }

    fn commit(&mut self, context: Context<'_>, verify: bool) -> Result<()> {
        commit(context, &mut self.pending_writes(), verify)
    }
}

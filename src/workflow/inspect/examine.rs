//! `check`: reading the evidence that the command line names, and the report of its diagnosis.

use super::backend::recovery::{self, good_copies};
use super::check_report::{CheckReport, PreviewReport};
use super::diagnosis::{Ask, Diagnoser, Evidence};
use super::evidence::{note_of_last_run, read_last_run};
use super::handover::Wanted;
use super::load::Loaded;
use super::screening::{DiagnosedPreview, Gate, GateRequest};
use super::source::StateSource;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::verdict::Verdict;
use crate::check::wording::Wording;
use crate::diagnose::handover::report::Handover;
use crate::error::{Error, Result};
use crate::parallel;
use crate::pulumi::lock::locks_of;
use crate::pulumi::run_logs::has_newest_failed;
use crate::runs::preview::Preview;
use crate::runs::transcript::Transcript;
use crate::state::select::Selection;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::report::{Body, Overview};
use crate::workflow::write::prove::{PREVIEWING, run_preview};

/// What a diagnosis may go by besides the state.
pub struct Examiner<'a> {
    pub diagnoser: Diagnoser<'a>,
    /// The preview that `--preview` named.
    pub preview: Option<&'a Preview>,
    pub run_preview: bool,
    /// What `--log` held.
    pub log: Option<&'a Transcript>,
    /// Whether to take the log from Pulumi's own.
    pub last: bool,
    /// Whether to ask the providers; and about what, where the user has said.
    pub ask: Option<Selection>,
    pub gate: Option<GateRequest<'a>>,
    pub handover: Option<Wanted<'a>>,
    /// Its report is to be held against those of other states.
    pub is_one_of_many: bool,
}

impl Examiner<'_> {
    pub fn check(
        &self,
        context: Context<'_>,
        source: &StateSource,
        report: &mut CheckReport,
    ) -> Result<()> {
        // The gate must not pass on a stack that it takes for empty.
        let source = &if self.gate.is_some() {
            source.clone()
        } else {
            source.maybe_lost()
        };
        let (loaded, notes) = self.load_with_surroundings(context, source);
        let loaded = loaded.inspect_err(|error| {
            let verdict = Verdict::new(&codes::UNREADABLE, &format!("{}.", error.message()));
            let verdict = verdict.hinted(error.all_hints());
            report.diagnosis.of_state = [Finding::untried(&verdict, &Wording::default())].into();
        })?;
        if let Some(loss) = source.loss() {
            let lost = recovery::verdict(&loaded, loss, &good_copies(context, &loaded, loss));
            report.of_lost_stack(source, notes.iter().chain([&lost]));
            return Ok(());
        }
        let state = &loaded.state;
        // It is read first, since a preview of our own would push it down Pulumi's list.
        let (last_run, own_log) = self
            .last
            .then(|| read_last_run(context, source))
            .transpose()?
            .unzip();
        let log = self.log.or(own_log.as_ref().and_then(Option::as_ref));
        let own_preview = self.own_preview(context, &loaded)?;
        let preview = self.preview.or(own_preview.as_ref());
        preview.iter().try_for_each(|it| it.must_be_of(state))?;
        report.overview = Some(Overview::of(state));
        report.foreign_form = state
            .foreign_form()
            .filter(|_| !state.has_byte_order_mark());
        report.closed_secrets = Some(loaded.as_open_as_it_is().closed_secrets());
        report.opener = state.keys.opener();
        report.state = self.is_one_of_many.then(|| state.clone());
        (report.last_run, report.is_live) = (last_run, source.stack().is_some());
        let evidence = Evidence {
            loaded: Some(&loaded),
            log,
            notes: &notes,
            reads_history: true,
            ask: self.ask.as_ref().map(Ask::about),
            ..Evidence::default()
        };
        self.report(context, evidence, preview, report)
    }

    /// With a live stack's locks; and its last run, if that failed and nothing else is to be explained.
    fn load_with_surroundings(
        &self,
        context: Context<'_>,
        source: &StateSource,
    ) -> (Result<Loaded>, Vec<Verdict>) {
        let load = || Loaded::load(context, source);
        let Some(stack) = source.stack().filter(|_| self.gate.is_none()) else {
            return (load(), Vec::new());
        };
        let is_plain = self.log.is_none()
            && self.preview.is_none()
            && self.ask.is_none()
            && !self.last
            && !self.run_preview;
        let ((loaded, locks), has_failed) = if is_plain {
            // Reading the last run takes longer than the other two together, and they would only slow it down.
            parallel::both(|| (load(), locks_of(stack)), || has_newest_failed(stack))
        } else {
            (parallel::both(load, || locks_of(stack)), false)
        };
        let locks = locks.into_iter().flatten();
        let locked = locks.map(|lock| Verdict {
            message: lock.description(),
            ..Verdict::new(&codes::STACK_LOCKED, "")
        });
        let failed = has_failed
            .then(|| note_of_last_run(context, source))
            .flatten();
        (loaded, locked.chain(failed).collect())
    }

    /// All that is known of one resource, with the findings about it.
    pub fn handover_of(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        urn: &Urn,
    ) -> Result<Handover> {
        let own_preview = self.own_preview(context, loaded)?;
        let preview = self.preview.or(own_preview.as_ref());
        preview
            .iter()
            .try_for_each(|it| it.must_be_of(&loaded.state))?;
        let selection = Selection::of_targets(vec![urn.to_string()]);
        let mapping = preview.map(|it| self.diagnoser.mapping(context, it, Some(&loaded.state)));
        let evidence = Evidence {
            loaded: Some(loaded),
            preview: preview.zip(mapping.as_ref()),
            reads_history: true,
            ask: self.ask.is_some().then_some(Ask::about(&selection)),
            handover: Some(Wanted {
                targets: &selection.targets,
                is_whole: true,
            }),
            ..Evidence::default()
        };
        Ok(self
            .diagnoser
            .diagnose(context, evidence)?
            .handover
            .unwrap_or_default())
    }

    /// A preview or a log, with no state to compare it with.
    pub fn check_alone(
        &self,
        context: Context<'_>,
        preview: Option<&Preview>,
    ) -> Result<CheckReport> {
        let mut report = CheckReport::default();
        let evidence = Evidence {
            log: self.log,
            ..Evidence::default()
        };
        self.report(context, evidence, preview, &mut report)?;
        Ok(report)
    }

    fn report(
        &self,
        context: Context<'_>,
        evidence: Evidence<'_>,
        preview: Option<&Preview>,
        report: &mut CheckReport,
    ) -> Result<()> {
        let Evidence { loaded, log, .. } = evidence;
        let state = loaded.map(|it| &it.state);
        let mapping = preview.map(|it| self.diagnoser.mapping(context, it, state));
        let paired = preview.zip(mapping.as_ref());
        let open = |request| Gate::open(request, loaded, &self.diagnoser.project_folders);
        let gate = self.gate.map(open).transpose()?;
        report.diagnosis = self.diagnoser.diagnose(
            context,
            Evidence {
                preview: paired,
                handover: self.handover,
                holdings: gate.as_ref().map(|it| &it.holdings),
                ..evidence
            },
        )?;
        report.asked = report.diagnosis.asked.take();
        report.shared_offers = std::mem::take(&mut report.diagnosis.shared_offers);
        report.evidence = report.diagnosis.handover.take();
        if report.evidence.is_some() {
            report.shared_offers.clear();
        }
        report.has_log = log.is_some();
        report.is_failure_over = log.is_some_and(|log| log.is_failure_over(state));
        report.has_later_success = log.is_some_and(|log| log.has_later_success(state));
        report.gate = paired.zip(gate).map(|((preview, mapping), gate)| {
            gate.judge(&DiagnosedPreview {
                preview,
                is_own: self.run_preview,
                mapping,
                state,
                diagnosis: &report.diagnosis,
                was_asked: report.asked.is_some(),
            })
        });
        report.preview = preview
            .zip(mapping)
            .map(|(preview, mapping)| PreviewReport {
                changes: (!preview.is_void()).then(|| preview.changes().count()),
                errors: preview.errors.clone(),
                mapping,
            });
        // It bears only on an import, and takes a run of Pulumi.
        let has_findings = !report.findings().is_empty();
        report.older_cli = loaded.filter(|_| has_findings).and_then(Loaded::older_cli);
        report.is_complete = true;
        Ok(())
    }

    /// The preview that `--run-preview` asks for.
    pub fn own_preview(&self, context: Context<'_>, loaded: &Loaded) -> Result<Option<Preview>> {
        match loaded.source.stack() {
            _ if !self.run_preview => Ok(None),
            Some(stack) => match self.gate {
                Some(gate) => {
                    context.with_spinner(PREVIEWING, || stack.preview_as_deployed(gate.options))
                }
                None => run_preview(context, stack),
            }
            .map(Some),
            None => Err(Error::input("--run-preview needs a live stack").hint(
                "Use `--stack NAME`; or run `pulumi preview --json > preview.json`, and pass \
                 `--preview preview.json`.",
            )),
        }
    }
}

//! What is wrong with a state, and with its preview: the findings of `check` and `repair`.

use std::collections::HashSet;
use std::path::Path;

use super::check_report::{CheckReport, PreviewReport};
use super::evidence::{note_of_last_run, read_last_run};
use super::hindsight::look_back;
use super::interview::Interview;
use super::load::Loaded;
use super::other_stacks::other_stacks;
use super::plugins::site;
use super::screening::{DiagnosedPreview, GateReport};
use super::source::{StateSource, project_of, setting};
use crate::check::cure::Cure;
use crate::check::deployment::check_encoding;
use crate::check::finding::Finding;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::check::{check, codes};
use crate::diagnose::advice::{Advisor, Setting};
use crate::diagnose::asking::question::AskScope;
use crate::diagnose::asking::settle::resources_named;
use crate::diagnose::diffs::diagnosis::DiagnosisContext;
use crate::diagnose::diffs::explain::diagnose;
use crate::diagnose::errors::{self, ErrorContext};
use crate::diagnose::mapping::{Mapping, refuse_other_state};
use crate::diagnose::preview::Preview;
use crate::diagnose::suggest::suggestions;
use crate::diagnose::transcript::Transcript;
use crate::error::{Error, Result};
use crate::parallel;
use crate::plan::engine::selection::Selected;
use crate::recipe::registry::Registry;
use crate::state::State;
use crate::state::select::Selection;
use crate::state::urn::Urn;
use crate::workflow::context::{Context, Provenance};
use crate::workflow::report::Overview;
use crate::workflow::write::prove::run_preview;

/// What a diagnosis may go by besides the state.
pub struct Examiner<'a> {
    pub registry: &'a Registry,
    /// The preview that `--preview` named.
    pub preview: Option<&'a Preview>,
    pub run_preview: bool,
    /// The flags that give `refactor` the same preview.
    pub preview_arguments: Vec<String>,
    /// What `--log` held.
    pub log: Option<&'a Transcript>,
    /// Whether to take the log from Pulumi's own.
    pub last: bool,
    /// Whether to ask the providers; and about what, where the user has said.
    pub ask: Option<Selection>,
    /// Whether to screen the preview; and what is allowed, if so.
    pub gate: Option<&'a [String]>,
    /// Where to look for Pulumi.yaml, best first.
    pub project_folders: Vec<&'a Path>,
    pub show_secrets: bool,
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
        let loaded = Loaded::load(context, source).inspect_err(|error| {
            let finding = Finding::new(&codes::UNREADABLE, &format!("{}.", error.message()));
            report.of_state.push(Finding {
                hint: error.hints().join(" "),
                ..finding
            });
        })?;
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
        if let Some(preview) = preview {
            preview.must_be_of(state)?;
            report.preview = Some(self.explain(context, preview, Some(&loaded)));
        }
        report.overview = Some(Overview::of(state));
        report.foreign_form = state
            .foreign_form()
            .filter(|_| !state.has_byte_order_mark());
        report.older_cli = loaded.older_cli();
        let opened = loaded.as_open_as_it_is();
        report.closed_secrets = Some(opened.closed_secrets());
        report.opener = state.keys.opener();
        let mut findings = self.of_state(context, opened);
        findings.retain(|it| state.has_plaintext_secrets() || !it.is(&codes::PLAINTEXT_SECRETS));
        report.state = self.is_one_of_many.then(|| state.clone());
        findings.extend(check_encoding(state));
        if let Some(preview) = &report.preview {
            drop_explained(&mut findings, &preview.findings);
        }
        report.of_log = log
            .map(|log| self.explain_log(context, log, Some(state), report.preview.as_ref()))
            .transpose()?;
        report.is_failure_over = log.is_some_and(|log| log.is_failure_over(Some(state)));
        report.has_later_success = log.is_some_and(|log| log.has_later_success(Some(state)));
        drop_explained(&mut findings, report.of_log.as_deref().unwrap_or_default());
        if log.is_none() && !self.last && report.preview.is_none() {
            findings.extend(note_of_last_run(context, source));
        }
        (report.of_state, report.last_run, report.is_live) =
            (findings, last_run, source.stack().is_some());
        self.look_further(context, &loaded, preview, report)?;
        self.screen(preview, Some(&loaded), report)?;
        report.is_complete = true;
        Ok(())
    }

    fn screen(
        &self,
        preview: Option<&Preview>,
        loaded: Option<&Loaded>,
        report: &mut CheckReport,
    ) -> Result<()> {
        if let (Some(preview), Some(explained), Some(allowed)) =
            (preview, &report.preview, self.gate)
        {
            let diagnosed = DiagnosedPreview {
                preview,
                mapping: &explained.mapping,
                findings: &explained.findings,
                of_state: &report.of_state,
            };
            report.gate = Some(GateReport::of(
                &diagnosed,
                loaded,
                &self.project_folders,
                allowed,
            )?);
        }
        Ok(())
    }

    /// Takes the findings to the providers and the history, and gives them their commands.
    fn look_further(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        preview: Option<&Preview>,
        report: &mut CheckReport,
    ) -> Result<()> {
        let (source, state) = (&loaded.source, loaded.as_open_as_it_is());
        let arguments = source.arguments();
        let setting = Setting {
            preview_arguments: &self.preview_arguments,
            ..setting(source, state, &arguments)
        };
        let of_preview = report
            .preview
            .iter_mut()
            .flat_map(|preview| &mut preview.findings);
        let mut symptoms: Vec<&mut Finding> = report
            .of_log
            .iter_mut()
            .flatten()
            .chain(of_preview)
            .collect();
        let mut reread_all = None;
        if let Some(selection) = &self.ask {
            let selected = Selected::of(state, selection)?;
            let named = if selection.is_empty() {
                resources_named(&symptoms, state)
            } else {
                state
                    .resources
                    .iter()
                    .filter(|it| selected.has(it))
                    .map(|it| it.serial)
                    .collect()
            };
            let scope = AskScope {
                takes_all: named.is_empty(),
                named,
                preview,
            };
            let opened = loaded.opened(context)?;
            let interview = Interview::of(opened, &scope, &site(loaded, &self.project_folders))?;
            interview.announce(context);
            let mut answers = interview.hold(context)?;
            reread_all = answers.offer_rereads(&interview.state, setting, scope.takes_all);
            interview.settle(
                context,
                &mut answers,
                self.registry,
                &mut symptoms,
                &mut report.of_state,
            )?;
            (report.of_providers, report.asked) = (answers.findings, Some(answers.tally));
        }
        look_back(context, loaded, &mut symptoms)?;
        context.with_spinner("Trying the cures", || self.advise(report, Some(setting)));
        report.shared_offers.splice(..0, reread_all);
        Ok(())
    }

    /// The preview that `--run-preview` asks for.
    pub fn own_preview(&self, context: Context<'_>, loaded: &Loaded) -> Result<Option<Preview>> {
        match loaded.source.stack() {
            _ if !self.run_preview => Ok(None),
            Some(stack) => run_preview(context, stack).map(Some),
            None => Err(Error::input("--run-preview needs a live stack").hint(
                "Use `--stack NAME`; or run `pulumi preview --json > preview.json`, and pass \
                 `--preview preview.json`.",
            )),
        }
    }

    /// The state's own faults, and the recipes that it calls for.
    pub fn of_state(&self, context: Context<'_>, state: &State) -> Vec<Finding> {
        context.with_spinner("Checking", || {
            let recipes = &self.registry.recipes;
            let (suggested, faults) =
                parallel::both(|| suggestions(state, recipes), || check(state));
            [faults, suggested].concat()
        })
    }

    pub fn explain(
        &self,
        context: Context<'_>,
        preview: &Preview,
        loaded: Option<&Loaded>,
    ) -> PreviewReport {
        let state = loaded
            .map(|loaded| &loaded.state)
            .filter(|state| refuse_other_state(preview, state).is_ok());
        let mapping = context
            .with_spinner("Pairing", || Mapping::of(preview, state, &[]))
            .unwrap_or_default();
        self.explain_with(context, preview, loaded, mapping)
    }

    pub fn explain_with(
        &self,
        context: Context<'_>,
        preview: &Preview,
        loaded: Option<&Loaded>,
        mapping: Mapping,
    ) -> PreviewReport {
        let project = project_of(loaded.map(|loaded| &loaded.source), &self.project_folders);
        let diagnosis = DiagnosisContext {
            state: loaded.map(|loaded| &loaded.state),
            other_stacks: loaded
                .filter(|_| {
                    preview
                        .changes()
                        .any(|step| step.destroys() && !step.urn.is_provider())
                })
                .map(|loaded| other_stacks(context, loaded)),
            recipes: &self.registry.recipes,
            runtime: &project.runtime,
            show_secrets: self.show_secrets,
        };

        let findings = context.with_spinner("Reading the preview", || {
            diagnose(preview, &mapping, diagnosis)
        });
        PreviewReport {
            changes: (!preview.is_void()).then(|| preview.changes().count()),
            findings,
            errors: preview.errors.clone(),
            mapping,
        }
    }

    /// The findings of the run that counts, but for those that the preview has too.
    pub fn explain_log(
        &self,
        context: Context<'_>,
        log: &Transcript,
        state: Option<&State>,
        preview: Option<&PreviewReport>,
    ) -> Result<Vec<Finding>> {
        let run = log.deciding_run(state)?;
        context.console.note_provenance(Provenance {
            is_of_sst: run.is_of_sst,
            stack: run.stack.clone(),
            file: None,
        });
        let context = ErrorContext {
            state,
            recipes: &self.registry.recipes,
            unknown: &codes::NO_KNOWN_CAUSE,
        };
        let mut findings = errors::explain_run(run, context);
        let of_preview = preview.map_or(&[][..], |preview| &preview.findings);
        let told: Vec<&Finding> = of_preview
            .iter()
            .filter(|it| !it.extra.quotation.is_empty())
            .collect();
        findings.retain(|finding| !told.iter().any(|other| is_same_error(finding, other)));
        Ok(findings)
    }

    /// A preview or a log, with no state to compare it with.
    pub fn check_alone(
        &self,
        context: Context<'_>,
        preview: Option<&Preview>,
    ) -> Result<CheckReport> {
        let explained = preview.map(|preview| self.explain(context, preview, None));
        let mut report = CheckReport {
            of_log: self
                .log
                .map(|log| self.explain_log(context, log, None, explained.as_ref()))
                .transpose()?,
            is_failure_over: self.log.is_some_and(|log| log.is_failure_over(None)),
            has_later_success: self.log.is_some_and(|log| log.has_later_success(None)),
            preview: explained,
            is_complete: true,
            ..CheckReport::default()
        };
        self.advise(&mut report, None);
        self.screen(preview, None, &mut report)?;
        Ok(report)
    }

    /// The findings are advised together, since one command may serve several parts of the report.
    fn advise(&self, report: &mut CheckReport, setting: Option<Setting<'_>>) {
        let mut parts = vec![&mut report.of_state];
        parts.extend(&mut report.of_log);
        parts.extend(report.preview.as_mut().map(|preview| &mut preview.findings));
        parts.push(&mut report.of_providers);
        point_to_asking(parts.iter_mut().flat_map(|part| part.iter_mut()));
        let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
        let mut all: Vec<Finding> = parts
            .iter_mut()
            .flat_map(|part| std::mem::take(*part))
            .collect();
        let shared_offers = Advisor {
            setting,
            registry: self.registry,
        }
        .advise(&mut all);
        let mut advised = all.into_iter();
        for (part, length) in parts.into_iter().zip(lengths) {
            part.extend(advised.by_ref().take(length));
        }
        report.shared_offers = shared_offers;
    }
}

/// What the preview already explains for each of its resources is not said twice.
pub fn drop_explained(findings: &mut Vec<Finding>, of_preview: &[Finding]) {
    let mut explained: HashSet<(&Remedy, &Urn)> = HashSet::new();
    for cure in of_preview.iter().flat_map(|finding| &finding.cures) {
        explained.extend(cure.targets.iter().map(|urn| (&cure.remedy, urn)));
    }
    let is_explained = |cure: &Cure| {
        cure.targets
            .iter()
            .all(|urn| explained.contains(&(&cure.remedy, urn)))
    };
    findings.retain(|finding| {
        let is_suggestion = finding.is(&codes::RECIPE_APPLIES)
            || (finding.is(&codes::STUCK_DELETE) && finding.severity == Severity::Note);
        !(is_suggestion && finding.cures.first().is_some_and(is_explained))
    });
}

fn is_same_error(of_log: &Finding, of_preview: &Finding) -> bool {
    let is_known = of_log.code == of_preview.code && !of_log.is(&codes::NOT_THE_STATE);
    of_log.urns.iter().all(|urn| of_preview.urns.contains(urn))
        && (is_known || of_log.extra.quotation == of_preview.extra.quotation)
}

/// Ends each finding that the files leave open with the command that asks the provider.
pub fn point_to_asking<'f>(findings: impl IntoIterator<Item = &'f mut Finding>) {
    let open = [
        &codes::NO_KNOWN_CAUSE,
        &codes::PREVIEW_FAILED,
        &codes::OUTPUT_DIFFERS,
        &codes::EQUAL_VALUES,
    ];
    for finding in findings
        .into_iter()
        .filter(|finding| !finding.extra.was_asked && open.iter().any(|code| finding.is(code)))
    {
        finding.hint += " To ask the providers: `stackmend check STATE --ask`.";
    }
}

//! `stackmend check`. This file has the arguments, and `checked` the report of the findings.
//! `gate` and `passes` have that of `--gate`, `evidence` that of `--evidence`, `upgrade` that of `--upgrade`,
//! and `destroy` that of `--destroy`.

mod checked;
mod destroy;
pub mod evidence;
mod gate;
mod passes;
mod upgrade;

use std::path::PathBuf;

use clap::{ArgGroup, ArgMatches};

use self::checked::Checked;
use crate::cli::args::{DiagnosisArgs, FormatArgs, ManyArgs, SourceArgs, miscounted};
use crate::cli::console::context;
use crate::cli::output::printer::{Format, Printer};
use crate::cli::output::view::{Exit, Part};
use crate::error::{Error, Result};
use crate::provider::choice::PluginChoice;
use crate::pulumi::deployment::DeploymentOptions;
use crate::recipe::registry::Registry;
use crate::state::select::Selection;
use crate::workflow::inspect::check_report::{CheckReport, note_shared_objects};
use crate::workflow::inspect::evidence::read_any_preview;
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::forecast::ForecastRequest;
use crate::workflow::inspect::handover::Wanted;
use crate::workflow::inspect::screening::GateRequest;
use crate::workflow::inspect::source::StateSource;
use crate::workflow::inspect::teardown::TeardownRequest;
use crate::workflow::report::{Report, Subject};

/// Find the faults in a state, and explain a preview or an error
#[derive(clap::Args)]
#[command(group = ArgGroup::new("narrowed").args(["ask", "evidence"]).multiple(true), after_help = "Examples:
  stackmend check state.json
  pulumi preview --json > preview.json; stackmend check state.json --preview preview.json
  pulumi up 2>&1 | tee up.log; stackmend check state.json --log up.log
  stackmend check --last
  stackmend check --ask
  stackmend check --run-preview --ask --evidence
  stackmend check --preview preview.json --gate --format markdown
  stackmend check --upgrade aws@7.0.0 --recursive
  stackmend check --destroy --ask
  stackmend check --all-stacks --strict")]
pub struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    diagnosis: DiagnosisArgs,
    /// Print what is known, masked and short, for a colleague or an agent to reason about
    #[arg(long, conflicts_with_all = ["gate", "upgrade", "show_secrets"])]
    evidence: bool,
    /// With --ask or --evidence: only this resource, as a URN, a URN glob or a unique name; repeatable
    #[arg(short, long, value_name = "TARGET", requires = "narrowed")]
    target: Vec<String>,
    /// Exit with 1 on warnings too, and on a byte-order mark, which import rejects
    #[arg(long)]
    strict: bool,
    /// Exit with 1 unless each step of the preview is shown to lose no data, and report only that
    #[arg(long, conflicts_with_all = ["strict", "log", "last"])]
    gate: bool,
    /// With --gate: pass this loss, as a URN, a URN glob or a unique name; repeatable
    #[arg(long, value_name = "TARGET", requires = "gate")]
    allow: Vec<String>,
    /// With --gate: give the reason for each step that passes
    #[arg(long, requires = "gate")]
    explain: bool,
    /// With --gate: let only this stackmend.yaml exempt a type, such as the base branch's
    #[arg(long, value_name = "FILE", requires = "gate")]
    exemptions: Option<PathBuf>,
    /// With --gate and --run-preview: a YAML file with the deployment's refresh, target, replace or config-map
    #[arg(long, value_name = "FILE", requires_all = ["gate", "run_preview"])]
    preview_options: Option<PathBuf>,
    /// Ask this installed version of a provider what it would do to the stack; an older one too
    #[arg(long, value_name = "PACKAGE@VERSION", conflicts_with_all = ["preview", "run_preview", "log", "last", "ask", "gate"])]
    upgrade: Option<PluginChoice>,
    /// Say what a destroy would lose, what it would leave, and all that would block it; exit with 1 if anything would
    #[arg(long, conflicts_with_all = ["gate", "upgrade", "evidence", "strict", "target"])]
    destroy: bool,
    /// Show the provider settings that a preview holds
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    form: FormatArgs,
    #[command(flatten)]
    many: ManyArgs,
}

impl Args {
    pub fn run(&self, matches: &ArgMatches) -> Result<Exit> {
        let sources = self.sources(matches)?;
        let registry = Registry::with(&self.diagnosis.recipe)?;
        if let Some(choice) = &self.upgrade {
            let request = ForecastRequest {
                choice,
                registry: &registry,
                project_folders: &self.sources.project_folders(),
            };
            let reports = upgrade::forecast(&request, &sources, self.many.jobs, self.strict);
            return Ok(self.form.printer().print_all(&reports, Part::Whole));
        }
        if self.destroy {
            return self.survey(&sources);
        }
        self.examine(&sources, &registry)
    }

    fn survey(&self, sources: &[StateSource]) -> Result<Exit> {
        let diagnosis = &self.diagnosis;
        let has_file = diagnosis.log.is_some() || diagnosis.preview.is_some();
        if sources.is_empty() || (has_file && sources.len() > 1) {
            return Err(miscounted(sources.len(), 1));
        }
        let log = diagnosis.read_log()?;
        let request = TeardownRequest {
            program: diagnosis.program(),
            log: log.as_ref(),
            asks: diagnosis.ask,
            project_folders: &self.sources.project_folders(),
            may_reveal: true,
        };
        let reports = destroy::survey(&request, sources, self.many.jobs, &diagnosis.saved_log());
        Ok(self.form.printer().print_all(&reports, Part::Whole))
    }

    fn examine(&self, sources: &[StateSource], registry: &Registry) -> Result<Exit> {
        let preview = match self.diagnosis.preview.as_deref() {
            Some(path) if self.gate => Some(read_any_preview(path)?),
            _ => self.diagnosis.read_preview()?,
        };
        let log = self.diagnosis.read_log()?;
        let options = self.preview_options.as_deref().map(DeploymentOptions::read);
        let options = options.transpose()?.unwrap_or_default();
        let examiner = Examiner {
            preview: preview.as_ref(),
            log: log.as_ref(),
            ask: self
                .diagnosis
                .ask
                .then(|| Selection::of_targets(self.target.clone())),
            gate: self.gate.then_some(GateRequest {
                allowed: &self.allow,
                reviewed: self.exemptions.as_deref(),
                options: &options,
            }),
            handover: self.evidence.then_some(Wanted {
                targets: &self.target,
                is_whole: false,
            }),
            is_one_of_many: sources.len() > 1,
            ..self
                .diagnosis
                .examiner(&self.sources, registry, self.show_secrets)
        };
        let mut reports = match (
            sources.len(),
            self.diagnosis
                .preview
                .as_deref()
                .or(self.diagnosis.log.as_deref()),
        ) {
            (0, None) => return Err(miscounted(0, 1)),
            (0, Some(path)) => {
                let subject = Subject {
                    name: StateSource::of_path(path).name(),
                    arguments: Vec::new(),
                };
                let report = examiner.check_alone(context(None), preview.as_ref())?;
                vec![Report::new(subject, self.checked(report))]
            }
            (2.., Some(_)) => {
                return Err(Error::input(
                    "--preview and --log explain one stack, and there are several",
                )
                .hint("Check one at a time, or use --run-preview."));
            }
            _ => context(None).each("Checking", self.many.jobs, sources, |source| {
                self.check(&examiner, source)
            }),
        };
        note_shared_objects(
            reports
                .iter_mut()
                .map(|it| (&it.subject, &mut it.body.report)),
        );
        Ok(self.printer().print_all(&reports, Part::Whole))
    }

    fn printer(&self) -> Printer {
        let usual = if self.evidence {
            Format::Markdown
        } else {
            Format::Text
        };
        self.form.printer_or(usual)
    }

    /// None, where a preview or a log is read alone.
    fn sources(&self, matches: &ArgMatches) -> Result<Vec<StateSource>> {
        let diagnosis = &self.diagnosis;
        if self.gate && diagnosis.preview.is_none() && !diagnosis.run_preview {
            return Err(Error::input("--gate judges a preview, and none is given")
                .hint("Add `--preview FILE`, from `pulumi preview --json`; or `--run-preview`."));
        }
        let given = self.sources.with_many(&self.many, matches)?;
        let needs_no_state =
            (diagnosis.preview.is_some() || diagnosis.log.is_some()) && !diagnosis.ask;
        // A job's verdict must not depend on which stack happens to be selected.
        if !given.is_empty() || (self.gate && needs_no_state) {
            return Ok(given);
        }
        match self.sources.selected() {
            Err(_) if needs_no_state => Ok(Vec::new()),
            selected => Ok(vec![selected?]),
        }
    }

    fn checked(&self, report: CheckReport) -> Checked<'_> {
        Checked {
            report,
            given: &self.diagnosis,
            is_strict: self.strict,
            explains: self.explain,
        }
    }

    fn check(&self, examiner: &Examiner<'_>, source: &StateSource) -> Report<Checked<'_>> {
        let mut report = Report::new(Subject::of(source), self.checked(CheckReport::default()));
        report.attempt(|checked| {
            examiner.check(context(None), source, &mut checked.report)?;
            if self.diagnosis.run_preview && !self.gate && !self.evidence && !checked.has_faults() {
                checked.report.refuse_void_preview()?;
            }
            Ok(())
        });
        report
    }
}

//! The whole handover: the run, the preview, the verdicts, and the resources that they concern.

use std::collections::HashSet;

use super::concern::{Concern, MOST_AT_ISSUE};
use super::entry::{evidence_of, provider_in};
use super::fit::{fit, keep_within, size};
use super::report::{Handover, Message, ProviderEvidence, ResourceEvidence};
use super::sources::Sources;
use super::values::{folded, shortened};
use crate::check::finding::Finding;
use crate::check::wording::Wording;
use crate::command::ShellCommand;
use crate::error::Result;
use crate::json::Json;
use crate::plan::engine::change::raw;
use crate::prose::{Prose, prose};
use crate::runs::step::PreviewStep;
use crate::runs::transcript::Diagnostic;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

/// What is left of 12 kB beside the report's own keys, and the sentences on what is left out.
const ALL_BYTES: usize = 11_000;
const FINDING_BYTES: usize = 4_500;
const OFFER_BYTES: usize = 900;
const ERROR_BYTES: usize = 2_400;
const STEP_BYTES: usize = 1_100;
const PROVIDER_BYTES: usize = 1_000;
const LONGEST_ERROR: usize = 1_400;
const LONGEST_SETTINGS: usize = 400;
const SHORTEST_HALVED: usize = 120;
const MOST_URNS: usize = 4;

pub struct Request<'a> {
    /// The worst first.
    pub findings: &'a [&'a Finding],
    pub targets: &'a [String],
    pub wording: Wording<'a>,
}

impl Request<'_> {
    /// The resources whose objects are worth reading for it.
    pub fn resources(&self, sources: &Sources<'_>) -> Result<Vec<Urn>> {
        let mut urns = Concern::of(sources, self.findings, self.targets)?.at_issue;
        urns.truncate(MOST_AT_ISSUE);
        Ok(urns)
    }

    /// `begun` has what only the workflow knows.
    pub fn compile(&self, sources: &Sources<'_>, begun: Handover) -> Result<Handover> {
        let concern = Concern::of(sources, self.findings, self.targets)?;
        let errors = messages(sources);
        let said = errors
            .iter()
            .filter(|it| it.is_error)
            .map(|it| folded(&it.text));
        let said: String = said.take(MOST_AT_ISSUE).collect();
        let at_issue = concern.at_issue.iter().take(MOST_AT_ISSUE);
        let mut resources: Vec<_> = at_issue
            .flat_map(|urn| evidence_of(sources, urn, &said))
            .collect();
        for mut related in concern
            .related
            .iter()
            .flat_map(|urn| evidence_of(sources, urn, ""))
        {
            related.is_related = true;
            resources.push(related);
        }
        let changes = sources.case.preview.iter().flat_map(|(it, _)| it.changes());
        let mut handover = Handover {
            pulumi: sources
                .state()
                .map_or("", |it| it.skeleton.cli_version())
                .to_owned(),
            command: sources.case.run.map(|run| run.command()),
            errors,
            steps: changes.map(step_line).collect(),
            providers: providers(sources, &concern.at_issue),
            resources,
            findings: self.findings_about(&concern),
            ..begun
        };
        handover.not_seen.splice(..0, self.not_seen(sources));
        if !sources.is_whole {
            self.shorten(&mut handover, &concern);
        }
        Ok(handover)
    }

    fn findings_about(&self, concern: &Concern) -> Vec<Finding> {
        let urns: HashSet<&Urn> = concern.at_issue.iter().collect();
        let is_wanted = |it: &&&Finding| {
            let about = &it.verdict().urns;
            let is_general = about.first().is_none_or(Urn::is_provider);
            self.targets.is_empty() || is_general || about.iter().any(|urn| urns.contains(urn))
        };
        self.findings
            .iter()
            .filter(is_wanted)
            .map(|it| (*it).clone())
            .collect()
    }

    fn not_seen(&self, sources: &Sources<'_>) -> Vec<Prose> {
        let looked_at = self.wording.looked_at;
        let (preview, log) = if self.wording.is_live {
            ("--run-preview", "`--last`, or `--log FILE`")
        } else {
            ("--preview FILE", "`--log FILE`")
        };
        let closed = sources.state().map_or(0, |it| it.closed_secrets());
        let gaps = [
            (
                !looked_at.state,
                "The state. Give an export, or `--stack NAME`.".to_owned(),
            ),
            (!looked_at.preview, format!("The program. Add `{preview}`.")),
            (
                !looked_at.log,
                format!("A failed run, if there was one. Add {log}."),
            ),
            (
                !looked_at.providers,
                "The cloud. Add `--ask`, which only reads.".to_owned(),
            ),
            (
                closed > 0,
                format!("{}, which could not be opened.", count(closed, "secret")),
            ),
        ];
        let open = gaps.into_iter().filter(|(is_open, _)| *is_open);
        open.map(|(_, gap)| gap.into()).collect()
    }

    fn shorten(&self, handover: &mut Handover, concern: &Concern) {
        for message in &mut handover.errors {
            message.text = cut(&message.text, LONGEST_ERROR);
        }
        let messages = keep_within(&mut handover.errors, ERROR_BYTES);
        let steps = keep_within(&mut handover.steps, STEP_BYTES);
        keep_within(&mut handover.providers, PROVIDER_BYTES);
        handover.findings = handover.findings.iter().map(abridged).collect();
        let spare = ALL_BYTES.saturating_sub(size(handover));
        let findings = keep_within(&mut handover.findings, FINDING_BYTES.max(spare));
        let mut resources = std::mem::take(&mut handover.resources);
        let used = size(handover) + size(&handover.findings);
        fit(&mut resources, ALL_BYTES.saturating_sub(used));
        handover.resources = resources;
        let counts = [
            (findings, "more finding"),
            (messages, "more message"),
            (steps, "more step"),
        ];
        handover.left_out = self.left_out(handover, concern, &counts);
    }

    fn left_out(
        &self,
        handover: &Handover,
        concern: &Concern,
        counts: &[(usize, &str)],
    ) -> Vec<Prose> {
        let mut sentences = Vec::new();
        let more = counts.iter().filter(|(number, _)| *number > 0);
        let more: Vec<String> = more.map(|(number, noun)| count(*number, noun)).collect();
        if !more.is_empty() {
            sentences.push(prose!(
                "{}: see {}.",
                more.join(", "),
                self.wording.check_command()
            ));
        }
        let shown: HashSet<&Urn> = handover.resources.iter().map(|it| &it.urn).collect();
        let unshown = concern.at_issue.iter().filter(|urn| !shown.contains(urn));
        let names = at_most(5, unshown.map(|urn| urn.name().to_owned())).join(", ");
        if !names.is_empty() {
            sentences.push(format!("The values of {names}. Add `-t NAME` for each.").into());
        }
        if handover.resources.iter().any(ResourceEvidence::is_partial) {
            let show = ShellCommand::on_state("show", self.wording.arguments).arg("NAME");
            sentences.push(prose!(
                "Some values, or their parts behind a `…`. {} has a whole entry.",
                show
            ));
        }
        sentences
    }
}

/// The errors and the values have their own places in a handover.
fn abridged(finding: &Finding) -> Finding {
    let mut offers = finding.offers.clone();
    keep_within(&mut offers, OFFER_BYTES);
    finding.without_quotes(
        cut(&finding.extra.conclusion, LONGEST_ERROR),
        MOST_URNS,
        offers,
    )
}

fn cut(text: &str, longest: usize) -> String {
    let short = shortened(&text.into(), 0, longest);
    short.as_str().unwrap_or_default().to_owned()
}

/// Each once, the errors first. Pulumi repeats a provider's error with words around it.
fn messages(sources: &Sources<'_>) -> Vec<Message> {
    let mut all: Vec<&Diagnostic> = sources.diagnostics().collect();
    all.sort_by_key(|it| !it.is_error);
    let mut seen = HashSet::new();
    let mut kept: Vec<&Diagnostic> = Vec::new();
    for said in all.into_iter().filter(|it| seen.insert(&it.message)) {
        let repeats = |it: &&Diagnostic| {
            it.about == said.about
                && (has_end_of(&it.message, &said.message)
                    || has_end_of(&said.message, &it.message))
        };
        if !kept.iter().rev().take(MOST_AT_ISSUE).any(repeats) {
            kept.push(said);
        }
    }
    let message = |said: &Diagnostic| {
        let doing = said.doing.map(|it| it.participle()).unwrap_or_default();
        Message {
            step: format!("{doing} {}", said.about.label()).trim().to_owned(),
            is_error: said.is_error,
            text: sources.secrets.scrub(&said.message),
        }
    };
    let unfinished = sources.case.run.iter().flat_map(|run| &run.unfinished);
    let unfinished = unfinished.map(|(named, doing)| Message {
        step: format!("{} {}", doing.participle(), named.label()),
        is_error: false,
        text: "It began, and the run has no end of it.".to_owned(),
    });
    kept.into_iter().map(message).chain(unfinished).collect()
}

/// Whether `message` has the later half of `other`, which is where the cloud's own words are.
fn has_end_of(message: &str, other: &str) -> bool {
    let start = if other.len() > SHORTEST_HALVED {
        other.len() / 2
    } else {
        0
    };
    message.contains(&other[other.floor_char_boundary(start)..])
}

/// Only top-level keys are named, since those below may be inside a secret.
fn step_line(step: &PreviewStep) -> String {
    let mut keys: Vec<String> = step
        .diffs
        .iter()
        .filter_map(|it| Some(it.path.field()?.to_owned()))
        .collect();
    keys.dedup();
    let line = format!("{} {}", step.shown_op().name(), step.urn.label());
    if keys.is_empty() {
        line
    } else {
        format!("{line}: {}", at_most(4, keys).join(", "))
    }
}

/// Those that the state has for `urns`.
fn providers(sources: &Sources<'_>, urns: &[Urn]) -> Vec<ProviderEvidence> {
    let Some(state) = sources.state() else {
        return Vec::new();
    };
    let mut seen = HashSet::new();
    let users = urns.iter().take(MOST_AT_ISSUE).filter_map(|urn| {
        let mut stored = state.with_pending().filter(|it| it.urn == *urn);
        let named = stored.find_map(|it| Some(it.link(Link::Provider)?.urn.clone()));
        let mut steps = sources.steps_of(urn).iter();
        let declared = steps.find_map(|it| provider_in(&it.new));
        sources.directory.get(&named.or(declared)?)
    });
    let describe = |provider: &Resource| {
        let masked = provider
            .masked(&state.keys, &sources.secrets, false)
            .unwrap_or_default();
        let settings = masked.get("inputs").map_or(&[][..], Json::members).iter();
        let settings = settings.filter(|it| !it.key.starts_with("__") && it.key != "version");
        let settings = Json::object(settings.map(|it| (it.key.as_str(), it.value.clone())));
        ProviderEvidence {
            name: provider.urn.label(),
            version: provider.own_version(&state.keys).map(|it| it.to_string()),
            settings: raw(Some(shortened(&settings, 0, LONGEST_SETTINGS).compact())),
        }
    };
    users
        .filter(|it| seen.insert(it.serial))
        .map(describe)
        .collect()
}

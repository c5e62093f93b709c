//! Which resources the evidence is about.

use std::collections::{HashMap, HashSet};

use super::sources::Sources;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::runs::transcript::Named;
use crate::state::glob::Glob;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::select::Selection;
use crate::state::urn::{ROOT_TYPE, Urn};

pub const MOST_AT_ISSUE: usize = 10;
const MOST_RELATED: usize = 6;
/// A damaged state may have its parents in a circle.
const DEEPEST: usize = 16;
/// More resources than this of one type, with the same steps, come after all others.
const MOST_ALIKE: usize = 2;

pub struct Concern {
    /// The most telling first.
    pub at_issue: Vec<Urn>,
    pub related: Vec<Urn>,
}

impl Concern {
    pub fn of(sources: &Sources<'_>, findings: &[&Finding], targets: &[String]) -> Result<Self> {
        let mut at_issue = Vec::new();
        for target in targets {
            at_issue.extend(targeted(sources, target)?);
        }
        if targets.is_empty() {
            at_issue = of_symptoms(sources, findings);
        }
        let mut seen = HashSet::new();
        at_issue.retain(|urn| seen.insert(urn.clone()));
        let first = at_issue.iter().take(MOST_AT_ISSUE);
        let related = first.flat_map(|urn| related_to(sources, urn));
        let related = related.filter(|urn| !sources.is_whole && seen.insert(urn.clone()));
        Ok(Self {
            related: related.take(MOST_RELATED).collect(),
            at_issue,
        })
    }
}

/// A resource that the preview creates is not in the state yet.
fn targeted(sources: &Sources<'_>, target: &str) -> Result<Vec<Urn>> {
    let glob = Glob::new(target);
    let steps = sources.case.preview.iter().flat_map(|(it, _)| &it.steps);
    let urns = steps.map(|step| &step.urn);
    let fits =
        |urn: &&Urn| urn.name() == target || urn.as_str() == target || glob.matches(urn.as_str());
    let of_preview: Vec<Urn> = urns.filter(fits).cloned().collect();
    let selection = Selection::of_targets(vec![target.to_owned()]);
    let of_state = match sources.state() {
        Some(state) => selection.resolve(state).map(|serials| {
            let serials = serials.unwrap_or_default();
            let chosen = state
                .with_pending()
                .filter(|it| serials.contains(&it.serial));
            chosen.map(|it| it.urn.clone()).collect()
        }),
        None => Err(Error::input(format!("no step is for `{target}`"))
            .hint("Give the state too, or leave out -t.")),
    };
    match of_state {
        Ok(urns) => Ok([urns, of_preview].concat()),
        Err(_) if !of_preview.is_empty() => Ok(of_preview),
        Err(error) => Err(error),
    }
}

fn of_symptoms(sources: &Sources<'_>, findings: &[&Finding]) -> Vec<Urn> {
    let directory = &sources.directory;
    let mut urns: Vec<Urn> = Vec::new();
    for said in sources.diagnostics().filter(|it| it.is_error) {
        let named = match &said.about {
            Named::Urn(urn) => Some(urn),
            Named::Heading(kind, name) => directory.by_heading(kind, name).map(|it| &it.urn),
            Named::Nothing => None,
        };
        let text = &said.message;
        let quoted = [directory.by_urn_in(text), directory.by_id_in(text)];
        urns.extend(named.cloned());
        urns.extend(quoted.into_iter().flatten().map(|it| it.urn.clone()));
    }
    let is_symptom = |it: &&&Finding| {
        it.severity != Severity::Note || it.extra.op.is_some() || it.extra.quotation.is_some()
    };
    let of_findings = findings.iter().filter(is_symptom);
    urns.extend(of_findings.flat_map(|it| it.verdict().urns.iter().cloned()));
    let changes = sources.case.preview.iter().flat_map(|(it, _)| it.changes());
    urns.extend(changes.map(|step| step.urn.clone()));
    let pending = sources.state().into_iter().flat_map(|it| &it.pending);
    urns.extend(pending.map(|it| it.resource.urn.clone()));
    let mut seen = HashSet::new();
    urns.retain(|urn| urn.type_token() != ROOT_TYPE && seen.insert(urn.clone()));
    varied(sources, urns)
}

fn varied(sources: &Sources<'_>, urns: Vec<Urn>) -> Vec<Urn> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    let (mut first, mut later) = (Vec::new(), Vec::new());
    for urn in urns {
        let steps = sources.steps_of(&urn).iter();
        let deeds: Vec<_> = steps
            .map(|it| (&it.op, it.diffs.first().map(|diff| &diff.path)))
            .collect();
        let count = counts
            .entry((urn.type_token().to_owned(), deeds))
            .or_default();
        *count += 1;
        if *count > MOST_ALIKE {
            later.push(urn);
        } else {
            first.push(urn);
        }
    }
    [first, later].concat()
}

/// What names it, what it needs, and its component.
fn related_to(sources: &Sources<'_>, urn: &Urn) -> Vec<Urn> {
    let mut related = Vec::new();
    if let Some(own) = sources.directory.get(urn) {
        let referrers = sources.directory.referring_to(own);
        related.extend(referrers.iter().take(3).map(|it| it.urn.clone()));
        let links = own.links.iter().filter(|it| it.link.holds_up());
        related.extend(links.map(|it| it.urn.clone()));
        let parent_of = |it: &&Resource| sources.directory.get(&it.link(Link::Parent)?.urn);
        let mut ancestors = std::iter::successors(Some(own), parent_of).take(DEEPEST);
        related.extend(ancestors.find(|it| !it.custom).map(|it| it.urn.clone()));
    }
    for step in sources.steps_of(urn) {
        let needed = step
            .new
            .list("dependencies")
            .iter()
            .filter_map(Json::as_str);
        related.extend(needed.map(Urn::new));
    }
    related.retain(|it| !it.is_provider() && it.type_token() != ROOT_TYPE);
    related
}

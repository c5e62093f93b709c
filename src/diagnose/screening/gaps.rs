//! What keeps a preview, or a part of it, from being judged; and how to get one that can be.

use std::collections::HashSet;

use super::stop::{Stop, StopReason};
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::severity::Severity;
use crate::prose::Prose;
use crate::runs::preview::{Preview, PreviewEnding};
use crate::runs::step::StepOp;
use crate::state::urn::Urn;

const AGAIN: &str =
    "Run `pulumi preview --json --show-sames` again, and pass on all that it prints.";
const SST_EVENTS: &str = "Run `SST_NO_CLEANUP=1 sst diff`, and give the gate the `eventlog.json` that it leaves under `.sst/pulumi`. Delete that folder afterwards: it holds the state.";
const UNKNOWNS_FIRST: &str = "First deploy what its unknown values come from, in a change of its own or with `--target`. Then preview again.";

#[derive(Default)]
pub struct Gaps {
    pub stops: Vec<Stop>,
    /// The resources whose steps may not be what `up` does.
    pub unjudged: HashSet<Urn>,
}

fn gap(why: impl Into<String>, hint: &'static str) -> Stop {
    Stop {
        hint: Some(Prose::from(hint)),
        ..Stop::new(StopReason::PreviewIncomplete, why)
    }
}

impl Gaps {
    /// `is_own` says that the gate ran the preview, with the flags of the deployment.
    pub fn of(preview: &Preview, findings: &[Finding], is_own: bool) -> Self {
        let mut gaps = Self::default();
        gaps.stops.extend(unfinished(preview, findings));
        if !is_own && preview.is_targeted() {
            let why = "The preview was made with `--target` or `--exclude`, and does not show what a whole `up` would do.";
            gaps.stops.push(gap(why, "Preview without that flag. If the deployment has it too, let the gate run the preview, with `--preview-options`."));
        }
        if findings.iter().any(|it| it.is(&codes::STALE_PREVIEW)) {
            gaps.stops.push(gap(
                "The state has changed since the preview was made.",
                AGAIN,
            ));
        }
        gaps.add_unknown_operations(preview);
        gaps.add_unpreviewed(preview, findings);
        gaps
    }

    fn add(&mut self, urn: &Urn, stop: Stop) {
        if self.unjudged.insert(urn.clone()) {
            self.stops.push(Stop {
                urn: Some(urn.clone()),
                ..stop
            });
        }
    }

    fn add_unknown_operations(&mut self, preview: &Preview) {
        for step in preview.steps.iter().filter(|step| !step.op.is_known()) {
            let why = format!(
                "stackmend does not know the operation `{}`.",
                step.op.name()
            );
            self.add(
                &step.urn,
                gap(why, "Upgrade stackmend, or read that step yourself."),
            );
        }
    }

    /// Nothing is lost by what is only created, whether or not it can be previewed.
    fn add_unpreviewed(&mut self, preview: &Preview, findings: &[Finding]) {
        let said: HashSet<&Urn> = preview.unpreviewed.iter().collect();
        let unrendered = findings.iter().filter(|it| it.is(&codes::NOT_RENDERED));
        let unrendered: HashSet<&Urn> = unrendered.flat_map(|it| &it.verdict().urns).collect();
        for step in preview
            .changes()
            .filter(|step| !step.old.is_null() && !step.is_refresh)
        {
            let parent = Urn::new(step.old.text("parent"));
            if step.op == StepOp::Delete
                && (said.contains(&parent) || unrendered.contains(&step.urn))
            {
                let why = "It has a value that is not known before `up`, so it declared no children. Their deletes may not be real.";
                self.add(&parent, gap(why, UNKNOWNS_FIRST));
                self.unjudged.insert(step.urn.clone());
            } else if said.contains(&step.urn) && step.has_own_object() {
                let why = "Its provider could not compare it, for a value that is not known before `up`. So it may be replaced.";
                self.add(&step.urn, gap(why, UNKNOWNS_FIRST));
            }
        }
    }
}

fn unfinished(preview: &Preview, findings: &[Finding]) -> Option<Stop> {
    let stop = match preview.ending {
        _ if !preview.errors.is_empty() => gap("The preview failed, so it may lack steps.", AGAIN),
        PreviewEnding::CutShort(how) => gap(format!("The preview is cut short. {how}"), AGAIN),
        PreviewEnding::Unstated => gap(
            "The preview has no summary, so nothing shows that it is whole.",
            AGAIN,
        ),
        PreviewEnding::OfSst => gap(
            "`sst diff --json` prints its steps also when it fails half-way, and gives no sign of that.",
            SST_EVENTS,
        ),
        PreviewEnding::Whole if preview.unshown > 0 && !preview.has_refresh() => {
            gap("Its summary counts updates that no step shows.", AGAIN)
        }
        PreviewEnding::Whole => return None,
    };
    let is_of_error = |it: &&Finding| {
        it.extra.op.is_none() && it.severity != Severity::Note && !it.is(&codes::WRONG_ACCOUNT)
    };
    let findings: Vec<Finding> = findings.iter().filter(is_of_error).cloned().collect();
    Some(Stop {
        hint: stop.hint.clone().filter(|_| findings.is_empty()),
        findings,
        ..stop
    })
}

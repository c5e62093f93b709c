//! A plan as people read it: changes by resource, a count, and what each recipe has to add.

use std::collections::HashMap;

use super::doc::{Doc, Tone};
use super::findings::View;
use super::report::Report;
use super::{grouped, values};
use crate::cli::shelf::Shelf;
use crate::plan::change::Change;
use crate::plan::{Plan, Run};
use crate::recipe::Safety;
use crate::state::urn::Urn;
use crate::words::{at_most, count};

/// Old and new values that are longer together go on two lines.
const ONE_LINE: usize = 76;

/// Lists `changes` by resource. With a `limit`, only that many resources of each shape of change are listed.
pub fn list(doc: &mut Doc, changes: &[Change], limit: Option<usize>) {
    let mut groups = grouped(changes, |change| change.serial);
    groups.sort_by_key(|group| group[0].serial.is_some());
    // Two resources may have one name and type; then only the URN tells them apart.
    let mut labels: HashMap<String, Option<&str>> = HashMap::new();
    for urn in groups.iter().filter_map(|group| group[0].urn.as_deref()) {
        labels
            .entry(Urn::new(urn).label())
            .and_modify(|only| *only = only.filter(|only| *only == urn))
            .or_insert(Some(urn));
    }
    let (mut shapes, mut left_out) = (HashMap::<Vec<(&str, Option<&str>)>, usize>::new(), 0);
    for group in &groups {
        let seen = shapes
            .entry(
                group
                    .iter()
                    .map(|change| (change.op, change.path.as_deref()))
                    .collect(),
            )
            .or_default();
        *seen += 1;
        if limit.is_some_and(|limit| *seen > limit) {
            left_out += 1;
            continue;
        }
        let label = |urn: &str| {
            Some(Urn::new(urn).label())
                .filter(|label| labels.get(label).is_some_and(Option::is_some))
                .unwrap_or(urn.to_owned())
        };
        resource(
            doc,
            &group[0]
                .urn
                .as_deref()
                .map_or("the deployment".to_owned(), label),
            group,
        );
    }
    if left_out > 0 {
        doc.line(
            2,
            [(
                Tone::Dim,
                format!(
                    "… and {} with changes at the same paths",
                    count(left_out, "more resource")
                ),
            )],
        );
    }
}

fn resource(doc: &mut Doc, label: &str, changes: &[&Change]) {
    let whole = changes
        .iter()
        .find(|change| matches!(change.op, "create" | "delete"));
    let (tone, sign) = match whole.map(|change| change.op) {
        Some("create") => (Tone::Good, "+ "),
        Some(_) => (Tone::Bad, "- "),
        None => (Tone::Warn, "~ "),
    };
    let id = whole
        .and_then(|change| change.before().or(change.after()))
        .map(|id| format!("  {}", values::short(id)))
        .unwrap_or_default();
    let indent = 2 + 2 * whole.map_or(0, |change| change.depth.min(16));
    doc.line(
        indent,
        [(tone, sign), (Tone::Strong, label), (Tone::Dim, &id)],
    );
    for change in changes
        .iter()
        .filter(|change| change.path.is_some() || whole.is_none())
    {
        value(
            doc,
            indent + 4,
            change.path.as_deref().unwrap_or("position"),
            change.before(),
            change.after(),
        );
    }
}

/// One value that goes, comes or changes.
pub fn value(doc: &mut Doc, indent: usize, path: &str, old: Option<&str>, new: Option<&str>) {
    match (old, new) {
        (Some(old), Some(new)) => {
            let (old, new) = values::pair(old, new);
            if indent + path.len() + old.len() + new.len() + 8 <= ONE_LINE {
                return doc.line(indent, [(Tone::Warn, format!("~ {path}: {old} => {new}"))]);
            }
            doc.line(indent, [(Tone::Warn, format!("~ {path}:"))]);
            doc.line(indent + 2, [(Tone::Bad, format!("- {old}"))]);
            doc.line(indent + 2, [(Tone::Good, format!("+ {new}"))]);
        }
        (Some(old), None) => doc.line(
            indent,
            [(Tone::Bad, format!("- {path}: {}", values::short(old)))],
        ),
        (None, Some(new)) => doc.line(
            indent,
            [(Tone::Good, format!("+ {path}: {}", values::short(new)))],
        ),
        (None, None) => doc.line(indent, [(Tone::Warn, format!("~ {path}"))]),
    }
}

/// "3 changes to 2 resources", or "no changes".
pub fn tally(plan: &Plan) -> String {
    match (plan.changes.len(), plan.changed_resources()) {
        (0, _) => "no changes".to_owned(),
        (changes, 0) => count(changes, "change"),
        (changes, resources) => format!(
            "{} to {}",
            count(changes, "change"),
            count(resources, "resource")
        ),
    }
}

/// The whole plan, in every form.
pub fn report(report: &mut Report, plan: &Plan, limit: Option<usize>) {
    let doc = &mut report.doc;
    doc.gap();
    list(doc, &plan.changes, limit);
    doc.gap();
    doc.labelled(0, Tone::Strong, "Plan:", format!("{}.", tally(plan)));
    let mut told = std::collections::HashSet::new();
    for run in &plan.runs {
        remarks(doc, run, told.insert((&run.recipe.name, run.changed)));
    }
    if plan.closed_secrets > 0 {
        doc.gap();
        doc.labelled(
            0,
            Tone::Warn,
            "warning:",
            closed_secrets(plan.closed_secrets),
        );
    }
    let remarks = |run: &Run| {
        let about = &run.recipe.about;
        let some = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let outcome = if run.changed {
            "changed"
        } else if run.matched {
            "unchanged"
        } else {
            "no-match"
        };
        serde_json::json!({"name": run.recipe.name, "outcome": outcome, "risk": some(&about.risk), "advice": some(&about.advice), "notes": run.notes, "warnings": run.warnings})
    };
    report.set(
        "recipes",
        &plan.runs.iter().map(remarks).collect::<Vec<_>>(),
    );
    report.set("closed_secrets", &plan.closed_secrets);
    let shelf = Shelf::bare();
    for (title, findings) in [
        ("The edit would bring", &plan.verdict.introduced),
        ("Still there after the edit", &plan.verdict.remaining),
    ] {
        if !findings.is_empty() {
            report.doc.heading(format!("{title}:"));
            View::new(&shelf, Some(&plan.after)).list(report, findings);
        }
    }
    report.changes.clone_from(&plan.changes);
    report.status = tally(plan);
}

pub fn closed_secrets(closed: usize) -> String {
    format!(
        "{} stayed closed, so what is inside was neither searched nor changed. To include that, set PULUMI_CONFIG_PASSPHRASE, or use `pulumi stack export --show-secrets`.",
        count(closed, "secret")
    )
}

/// What one run has to say. With `in_full`, also its recipe's risk and lasting fix.
pub fn remarks(doc: &mut Doc, run: &Run, in_full: bool) {
    let about = &run.recipe.about;
    let is_advice = about.safety == Safety::Advice && run.matched;
    let mut own = Doc::default();
    if !run.changed {
        own.say(2, match (is_advice, run.matched, about.inline) {
            (true, ..) => "Nothing to change: this is advice, and the state is healthy.",
            (_, false, _) => "Nothing to change: no resource matched.",
            (_, true, true) => "Nothing to change: the path selects nothing, or the edit is made already. `stackmend show` lists a resource's paths.",
            (_, true, false) => "Nothing to change: all that matched are repaired already.",
        });
    }
    at_most(10, run.notes.iter().cloned())
        .into_iter()
        .for_each(|note| own.say(2, note));
    at_most(10, run.warnings.iter().cloned())
        .into_iter()
        .for_each(|warning| own.labelled(2, Tone::Warn, "warning:", warning));
    if in_full && (run.changed || is_advice) {
        own.paragraphs(2, Tone::Warn, "risk:", &about.risk);
        own.paragraphs(2, Tone::Note, "advice:", &about.advice);
    }
    if !own.0.is_empty() {
        doc.gap();
        doc.labelled(
            0,
            Tone::Strong,
            &format!("{}:", run.recipe.name),
            &about.summary,
        );
        doc.0.extend(own.0);
    }
}

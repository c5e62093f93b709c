//! The edits of several states, with each change and each remark shown once for all that have it.

use std::cmp::Reverse;

use crate::cli::output::doc::{Block, Doc};
use crate::cli::output::view::Part;
use crate::cli::output::{changes, edit};
use crate::grouping::grouped;
use crate::plan::engine::change::{Change, raw};
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::report::{Body, Report};
use crate::workflow::write::edit_report::EditReport;

/// One resource's changes, or one paragraph, of one state.
struct Piece {
    /// The state's place among the reports.
    state: usize,
    doc: Doc,
    /// The whole values, which the document may shorten.
    values: Vec<Option<String>>,
}

pub fn together(reports: &[Report<EditReport>], part: Part) -> Doc {
    let mut pieces = Vec::new();
    if part != Part::Closing {
        for (state, report) in reports.iter().enumerate() {
            pieces.extend(changed_resources(state, &report.body));
        }
    }
    for (state, report) in reports.iter().enumerate() {
        pieces.extend(paragraphs(state, &report.body, part));
    }
    let shared = grouped(pieces, |piece| (piece.doc.clone(), piece.values.clone()));
    let states_of = |alike: &Vec<Piece>| alike.iter().map(|piece| piece.state).collect::<Vec<_>>();
    let mut sections = grouped(shared, states_of);
    sections.sort_by_key(|section| (Reverse(section[0].len()), section[0][0].state));

    let mut doc = Doc::default();
    for section in sections {
        doc.heading(title(reports, &states_of(&section[0])));
        for piece in section.iter().map(|alike| &alike[0]) {
            if piece.values.is_empty() && !matches!(doc.0.last(), Some(Block::Heading(_))) {
                doc.gap();
            }
            doc.0.extend_from_slice(&piece.doc.0);
        }
    }
    doc
}

fn title(reports: &[Report<EditReport>], states: &[usize]) -> String {
    let name = |state: &usize| reports[*state].subject.name.clone();
    let others: Vec<usize> = (0..reports.len())
        .filter(|state| !states.contains(state))
        .collect();
    match states {
        [only] => format!("In {}", name(only)),
        _ if others.is_empty() => format!("In all {} states", states.len()),
        _ if others.len() < states.len() => format!(
            "In all but {}",
            at_most(MOST_NAMED, others.iter().map(name)).join(", ")
        ),
        _ => format!(
            "In {}",
            at_most(MOST_NAMED, states.iter().map(name)).join(", ")
        ),
    }
}

const MOST_NAMED: usize = 50;

fn changed_resources(state: usize, report: &EditReport) -> Vec<Piece> {
    let without_stack: Vec<Change> = report.changes().iter().map(without_stack).collect();
    let piece = |(doc, changes): (Doc, Vec<&Change>)| {
        let values = changes
            .iter()
            .flat_map(|change| [change.urn.as_deref(), change.before(), change.after()]);
        Piece {
            state,
            doc,
            values: values.map(|value| value.map(str::to_owned)).collect(),
        }
    };
    changes::by_resource(&without_stack)
        .into_iter()
        .map(piece)
        .collect()
}

/// The change with its own stack and project left out of every URN, since those always differ.
fn without_stack(change: &Change) -> Change {
    let mut general = change.clone();
    let urn = Urn::new(change.urn.as_deref().unwrap_or_default());
    if let Some((stack, project)) = urn.stack_and_project() {
        let own = format!("urn:pulumi:{stack}::{project}::");
        let reworded = |text: &str| text.replace(&own, "urn:pulumi:STACK::PROJECT::");
        general.urn = change.urn.as_deref().map(reworded);
        general.before = raw(change.before().map(reworded));
        general.after = raw(change.after().map(reworded));
    }
    general
}

fn paragraphs(state: usize, report: &EditReport, part: Part) -> Vec<Piece> {
    let mut doc = Doc::default();
    if part != Part::Closing {
        edit::remarks_and_warnings(&mut doc, report);
        edit::proofs(&mut doc, report);
    }
    if part != Part::Opening {
        edit::effect(&mut doc, "Verification:", report.verification.as_ref());
        if let Some(write) = report.written() {
            edit::written_and_way_back(&mut doc, write);
        }
    }
    let paragraphs = doc
        .0
        .split(|block| *block == Block::Blank)
        .filter(|blocks| !blocks.is_empty());
    let distinct = grouped(paragraphs, |blocks| *blocks);
    distinct
        .iter()
        .map(|alike| Piece {
            state,
            doc: Doc(alike[0].to_vec()),
            values: Vec::new(),
        })
        .collect()
}

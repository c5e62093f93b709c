//! The report of several states: a table first, and whatever they share said once.

use crate::cli::output::doc::{Block, Doc, Tone};
use crate::cli::output::view::{Exit, View, describe_error, exit_of, status_of};
use crate::grouping::grouped;
use crate::words::{at_most, count};
use crate::workflow::report::Report;

/// A comment on GitHub holds 65,536 characters. The rest is room for the last words, and for the user's own.
const COMMENT_BYTES: usize = 60_000;

pub fn summary(reports: &[Report<impl View>]) -> Doc {
    const WIDEST_NAME: usize = 48;
    let mut doc = Doc::default();
    doc.heading(format!("Summary of {}", count(reports.len(), "state")));
    let widths = reports
        .iter()
        .map(|report| report.subject.name.chars().count());
    let width = widths.max().unwrap_or_default().min(WIDEST_NAME);
    for report in reports {
        doc.0.push(Block::Row {
            name: report.subject.name.clone(),
            width,
            tone: if exit_of(report) == Exit::Done {
                Tone::Good
            } else {
                Tone::Bad
            },
            status: status_of(report),
        });
    }
    doc
}

/// Each error once, under the names of the states that had it.
pub fn failures(reports: &[Report<impl View>]) -> Doc {
    let described = reports.iter().filter_map(|report| {
        let error = report.error.as_ref()?;
        Some((&report.subject.name, describe_error(&report.subject, error)))
    });
    let mut doc = Doc::default();
    for alike in grouped(described, |(_, description)| description.clone()) {
        let names = at_most(10, alike.iter().map(|(name, _)| (*name).clone()));
        doc.heading(format!("Failed: {}", names.join(", ")));
        doc.0.extend_from_slice(&alike[0].1.0);
    }
    doc
}

/// Cuts the end off a document that is too long for a pull request's comment, and says so.
pub fn fit_comment(doc: &mut Doc) {
    let lengths: Vec<usize> = (0..=doc.0.len().min(COMMENT_BYTES)).collect();
    let fits = |length: &usize| Doc(doc.0[..*length].to_vec()).to_markdown().len() <= COMMENT_BYTES;
    let kept = lengths.partition_point(fits).saturating_sub(1);
    let left_out = doc.0.len() - kept;
    if left_out > 0 {
        doc.0.truncate(kept);
        doc.warning(
            0,
            format!(
                "This is not the whole report: {} would not fit a comment. `--format text` and \
                 `--json` have it all.",
                count(left_out, "more line")
            ),
        );
    }
}

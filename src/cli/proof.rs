//! Proving an edit with the user's own preview: rehearsed before the import, or verified after it.

use super::delivery::Sink;
use super::output::doc::Tone;
use super::output::report::Report;
use super::subject::Loaded;
use super::terminal::{go_on, shielded, working};
use crate::error::{Error, ErrorKind, Result};
use crate::preview::Preview;
use crate::preview::compare::{Item, Outcome};
use crate::pulumi::{Stack, rehearsal};
use crate::state::State;
use crate::store::{Intent, Receipt, Store};
use crate::words::{at_most, count};

pub fn preview(stack: &Stack) -> Result<Preview> {
    let preview = shielded(|| working("Running `pulumi preview`", || stack.preview()))?;
    go_on().map(|()| preview)
}

/// Refuses if the rehearsal shows harm. Either way the report gets the outcome.
pub fn rehearse(report: &mut Report, stack: &Stack, before: &State, after: &State) -> Result<()> {
    let [old, new] = shielded(|| {
        working("Rehearsing in a throwaway backend", || {
            rehearsal::rehearse(stack, before, after)
        })
    })?;
    go_on()?;
    let outcome = Outcome::of(&old, &new);
    tell(report, "rehearsal", "Rehearsal", &outcome);
    if outcome.did_harm() {
        return Err(Error::refused(format!(
            "in the rehearsal, the edit {}; the stack was not touched",
            harm(&outcome)
        ))
        .with_details(outcome.broken)
        .hint("If the edit needs a change to the program, make that first and rehearse again."));
    }
    Ok(())
}

/// Writes `after`. With `verify`, previews a live stack before and after, and rolls back on harm.
pub fn write(
    report: &mut Report,
    sink: &Sink,
    loaded: &Loaded,
    after: &State,
    intent: &Intent,
    verify: bool,
) -> Result<Receipt> {
    let live = if let (Sink::Stack(stack, store), true) = (sink, verify) {
        Some((stack, store, preview(stack)?))
    } else {
        None
    };
    go_on()?;
    let (receipt, now) = sink.prepare(loaded, after)?.commit(after, intent)?;
    let Some(((stack, store, old), now)) = live.zip(now) else {
        return Ok(receipt);
    };
    shielded(|| {
        // A preview that is interrupted or cannot be read proves nothing, so the edit does not stay.
        let new = working("Running `pulumi preview`", || stack.preview()).unwrap_or_else(|error| {
            Preview {
                errors: vec![error.message().to_owned()],
                ..Preview::default()
            }
        });
        let outcome = Outcome::of(&old, &new);
        tell(report, "verification", "Verification", &outcome);
        if !outcome.did_harm() {
            return Ok(receipt);
        }
        let backup = store.backup_path(loaded.state.input.sha256());
        report.set("backup", &backup.to_string_lossy());
        Err(match restore(stack, store, &now, receipt.id, loaded.state.input.sha256()) {
            Ok(_) => {
                Error::refused(format!("the edit {}, so it was rolled back; the stack is as it was", harm(&outcome)))
                    .with_details(outcome.broken)
                    .hint("If the edit needs a change to the program, make that first and run this again.")
            }
            Err(error) => error
                .at(format!("the edit {}, and the rollback failed", harm(&outcome)))
                .with_kind(ErrorKind::Partial)
                .hint(format!(
                    "The stack still holds the edit. Do not run `up` before `stackmend undo STATE`; the backup is {}.",
                    backup.display()
                )),
        })
    })
}

/// Imports the backup `hash` over `now`, taking back entry `id`.
pub fn restore(stack: &Stack, store: &Store, now: &State, id: u64, hash: &str) -> Result<Receipt> {
    shielded(|| {
        working("Restoring the backup", || {
            store.restore(stack, now, id, hash)
        })
    })
}

fn harm(outcome: &Outcome) -> String {
    if outcome.new.is_empty() {
        "broke the preview".to_owned()
    } else {
        format!("brought {}", count(outcome.new.len(), "new diff"))
    }
}

fn tell(report: &mut Report, key: &'static str, title: &str, outcome: &Outcome) {
    let groups = [
        ("cured", Tone::Good, &outcome.cured),
        ("remaining", Tone::Plain, &outcome.remaining),
        ("new", Tone::Bad, &outcome.new),
    ];
    let counts: Vec<String> = groups
        .iter()
        .map(|(name, _, items)| format!("{} {name}", items.len()))
        .collect();
    report.doc.gap();
    report.doc.labelled(
        0,
        Tone::Strong,
        &format!("{title}:"),
        format!("of the preview's diffs, {}.", counts.join(", ")),
    );
    let mut json = serde_json::json!({"errors": outcome.broken});
    for (name, tone, items) in groups {
        let line = |item: &Item| {
            format!(
                "{} {} {}",
                item.op,
                item.urn.label(),
                item.path.as_deref().unwrap_or_default()
            )
        };
        at_most(20, items.iter().map(line))
            .into_iter()
            .for_each(|line| {
                report
                    .doc
                    .line(2, [(tone, format!("{name:10}{}", line.trim_end()))])
            });
        json[name] = items
            .iter()
            .map(|item| serde_json::json!({"urn": item.urn.as_str(), "op": item.op, "path": item.path}))
            .collect();
    }
    if outcome.no_baseline {
        report
            .doc
            .say(2, "The state could not be previewed before the edit, so only deletes and replacements count as new.");
    }
    report.set(key, &json);
}

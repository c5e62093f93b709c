//! A run whose log stops before its end.

use crate::check::codes;
use crate::check::verdict::Verdict;
use crate::diagnose::directory::Directory;
use crate::runs::transcript::{Named, PulumiRun};
use crate::words::at_most;

pub fn verdict(run: &PulumiRun, directory: &Directory<'_>) -> Verdict {
    let mut fact = format!(
        "The log stops before `{}` ended: it was killed or still runs, or the log is cut short.",
        run.command()
    );
    let under_way = run
        .unfinished
        .iter()
        .map(|(named, doing)| format!("{} {}", doing.participle(), named.label()));
    let under_way = at_most(8, under_way);
    if !under_way.is_empty() {
        fact += &format!(" It was {}.", under_way.join(", "));
    }
    let pending: Vec<_> = directory
        .state
        .iter()
        .flat_map(|state| state.with_pending().skip(state.resources.len()))
        .collect();
    Verdict::new(&codes::INTERRUPTED_RUN, &fact).also_about(run.unfinished.iter().filter_map(
        |(named, _)| match named {
            Named::Urn(urn) => Some(urn),
            Named::Heading(kind, name) => {
                let stored = directory.by_heading(kind, name);
                Some(
                    &stored
                        .or_else(|| pending.iter().copied().find(|it| it.urn.name() == name))?
                        .urn,
                )
            }
            Named::Nothing => None,
        },
    ))
}

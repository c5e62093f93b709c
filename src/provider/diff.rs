//! A provider's answer to `Diff`, read as Pulumi's engine reads it.

use super::messages::{CHANGES_NONE, CHANGES_UNKNOWN, DiffResponse};
use crate::asking::provider::{DiffResult, ResourceEntry};
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};

/// Where the provider does not know, the engine compares the inputs.
pub fn diff(response: &DiffResponse, entry: &ResourceEntry, news: &Json) -> DiffResult {
    if response.changes == CHANGES_NONE {
        return DiffResult::Takes;
    }
    let keys = |keys: &[String]| {
        keys.iter()
            .map(|key| PropertyPath::of(&[key]))
            .collect::<Vec<_>>()
    };
    let detailed = |only_replacing: bool| {
        let listed = response
            .detailed_diff
            .iter()
            .filter(|(_, diff)| !only_replacing || diff.kind % 2 == 1);
        listed
            .map(|(path, _)| PropertyPath::parse(path))
            .collect::<Vec<_>>()
    };
    let (mut paths, mut replacing) = (detailed(false), detailed(true));
    if replacing.is_empty() {
        replacing = keys(&response.replaces);
    }
    if paths.is_empty() {
        paths = keys(&response.diffs);
    }
    if response.changes == CHANGES_UNKNOWN {
        let changed = differences(&entry.inputs, news)
            .into_iter()
            .filter(|it| it.before != it.after);
        paths = changed.map(|it| it.path).collect();
        if paths.is_empty() {
            return DiffResult::Takes;
        }
    }
    paths.retain(|path| !replacing.contains(path));
    DiffResult::Changes {
        replacing,
        updating: paths,
    }
}

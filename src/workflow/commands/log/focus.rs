//! Narrowing a change to the path that was asked about.

use crate::error::Result;
use crate::facts::compare::{Delta, is_bookkeeping};
use crate::json::Difference;
use crate::json::path::PropertyPath;
use crate::state::State;
use crate::state::resource::Resource;

/// Without a path, all but bookkeeping counts.
pub struct Focus<'a>(pub Option<&'a PropertyPath>);

impl Focus<'_> {
    /// The part of `delta` that was asked for. A resource that comes with the path also shows its first value there.
    pub fn narrowed(&self, delta: Delta, earlier: &State, later: &State) -> Result<Vec<Delta>> {
        let values_in = |resource: &Resource, state: &State| -> Result<Vec<Difference>> {
            let tree = resource.open(&state.keys)?;
            let value = |path: PropertyPath| {
                Some(Difference {
                    after: Some(tree.at(&path)?.clone()),
                    before: None,
                    path,
                })
            };
            Ok(self.places().into_iter().filter_map(value).collect())
        };
        Ok(match delta {
            Delta::Changed {
                old,
                new,
                mut differences,
            } => {
                differences.retain(|difference| self.concerns(difference));
                vec![Delta::Changed {
                    old,
                    new,
                    differences,
                }]
            }
            whole if self.0.is_none() => vec![whole],
            Delta::Removed(old) if values_in(&old, earlier)?.is_empty() => Vec::new(),
            Delta::Removed(old) => vec![Delta::Removed(old)],
            Delta::Added(new) => match values_in(&new, later)? {
                differences if differences.is_empty() => Vec::new(),
                differences => vec![
                    Delta::Added(new.clone()),
                    Delta::Changed {
                        old: new.clone(),
                        new,
                        differences,
                    },
                ],
            },
        })
    }

    fn places(&self) -> Vec<PropertyPath> {
        self.0.into_iter().flat_map(PropertyPath::places).collect()
    }

    fn concerns(&self, difference: &Difference) -> bool {
        if self.0.is_none() {
            return !is_bookkeeping(difference);
        }
        self.places()
            .iter()
            .any(|place| match place.strip_prefix(&difference.path[..]) {
                Some(below) => {
                    let [old, new] = [&difference.before, &difference.after]
                        .map(|side| side.as_ref().and_then(|value| value.at(below)));
                    below.is_empty() || old != new
                }
                None => difference.path.starts_with(place),
            })
    }
}

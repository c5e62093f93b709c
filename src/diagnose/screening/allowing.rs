//! `--allow`: the stops that a reviewer has accepted.

use super::stop::{Screening, Stop};
use crate::state::glob::Glob;
use crate::state::urn::Urn;

impl Screening {
    /// Each target is a URN, a glob, or a name that only one stop has.
    pub fn allow(&mut self, targets: &[String]) {
        for target in targets {
            let glob = Glob::new(target);
            let named = self.those(|urn| urn.name() == target);
            let matched = match named.len() {
                0 => self.those(|urn| {
                    urn.as_str() == target || glob.matches(urn.as_str()) || glob.matches(urn.name())
                }),
                1 => named,
                _ => {
                    self.ambiguous.push(target.clone());
                    continue;
                }
            };
            if matched.is_empty() {
                self.unmatched.push(target.clone());
            }
            for at in matched {
                self.stops[at].is_allowed = true;
            }
        }
    }

    /// The shortest target that allows `urn` and nothing else, in any stack.
    pub fn target_for(&self, urn: &Urn) -> String {
        if self.those(|other| other.name() == urn.name()).len() == 1 {
            return urn.name().to_owned();
        }
        match urn.as_str().split_once("::") {
            Some((_, rest)) => format!("urn:pulumi:*::{}", Glob::escape(rest)),
            None => urn.to_string(),
        }
    }

    /// Only the resource that would be lost counts. Under its new name, another may be lost too.
    fn those(&self, fits: impl Fn(&Urn) -> bool) -> Vec<usize> {
        let is_meant = |stop: &Stop| stop.can_be_allowed() && stop.urn.as_ref().is_some_and(&fits);
        (0..self.stops.len())
            .filter(|at| is_meant(&self.stops[*at]))
            .collect()
    }
}

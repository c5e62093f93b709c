//! All that is known of a stack when it is diagnosed. Any part may be absent.

use super::answers::weigh::Asked;
use super::history::past::Past;
use crate::check::verdict::Verdict;
use crate::check::wording::LookedAt;
use crate::facts::holdings::Holdings;
use crate::facts::owners::OtherStacks;
use crate::pairing::Mapping;
use crate::recipe::Recipe;
use crate::runs::preview::Preview;
use crate::runs::transcript::PulumiRun;
use crate::state::State;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub state: Option<&'a State>,
    /// The same with its secrets open, where only Pulumi could open them.
    pub opened: Option<&'a State>,
    /// What the state shows by itself.
    pub of_state: &'a [Verdict],
    pub other_stacks: Option<&'a OtherStacks>,
    /// With the resources that it only renames.
    pub preview: Option<(&'a Preview, &'a Mapping)>,
    /// Of a log's runs, the one that counts.
    pub run: Option<&'a PulumiRun>,
    pub past: &'a Past,
    pub asked: Option<&'a Asked<'a>>,
    pub recipes: &'a [Recipe],
    pub holdings: &'a Holdings,
    pub show_secrets: bool,
}

impl Case<'_> {
    /// What the files suggest, unless a provider that was asked knows better; with what the history says of it.
    pub fn conclude(&self, by_files: Verdict) -> Verdict {
        self.past.told(match self.asked {
            Some(asked) => asked.weigh(by_files),
            None => by_files,
        })
    }

    pub fn looked_at(&self) -> LookedAt {
        LookedAt {
            state: self.state.is_some(),
            preview: self.preview.is_some(),
            log: self.run.is_some(),
            history: self.past.was_read(),
            providers: self.asked.is_some(),
        }
    }
}

//! What the history answered to the verdicts' inquiries, and how that is told.

use std::collections::{HashMap, HashSet};

use crate::check::certainty::Support;
use crate::check::codes;
use crate::check::cure::Offer;
use crate::check::inquiry::Inquiry;
use crate::check::verdict::Verdict;
use crate::grouping::grouped;
use crate::json::path::PropertyPath;
use crate::prose::{Prose, prose};
use crate::state::urn::Urn;
use crate::words::{at_most, count};

#[derive(Default)]
pub struct Past {
    pub recollections: HashMap<Inquiry, Vec<Recollection>>,
    /// The inquiries about a value or a resource that the last `up` had otherwise than the program has it now.
    pub changed_by_program: HashSet<Inquiry>,
    pub extent: Extent,
    /// The time of the oldest update and how many resources it dropped, if that was a refresh.
    pub dropped_at_first: Option<(String, usize)>,
}

#[derive(Default)]
pub enum Extent {
    /// Nothing was asked, or the source has no history.
    #[default]
    NotSearched,
    Unreadable(String),
    Searched {
        updates: usize,
        of: usize,
    },
}

/// One update, as far as it matters here.
#[derive(Clone, Debug)]
pub struct Moment {
    pub version: u64,
    pub time: String,
    /// Such as `update`, `refresh` or `import`.
    pub kind: String,
    pub succeeded: bool,
    /// `None` if its record does not tell.
    pub is_targeted: Option<bool>,
    /// Whether it deleted anything, or may have.
    pub deletes: bool,
}

/// What made the difference between an earlier state and the next.
#[derive(Clone, Debug)]
pub enum Agent {
    /// No update: an import of an edited state, or `pulumi state`.
    Edit,
    Refresh(Moment),
    Update(Moment),
}

/// What an earlier state has, and the present one does not.
#[derive(Clone, Debug)]
pub struct Recollection {
    pub urn: Urn,
    /// `None` for a whole resource.
    pub path: Option<PropertyPath>,
    /// The update that left that state.
    pub after: Moment,
    pub agent: Agent,
    /// Whether bringing it back is a cure.
    pub is_worth_restoring: bool,
    /// The `restore` that was found to do so.
    pub offer: Option<Offer>,
    /// The stack that has the resource now.
    pub moved_to: Option<String>,
}

impl Past {
    pub fn was_asked(&self) -> bool {
        !matches!(self.extent, Extent::NotSearched)
    }

    pub fn was_read(&self) -> bool {
        matches!(self.extent, Extent::Searched { updates: 1.., .. })
    }

    pub fn recall(&self, inquiry: &Inquiry) -> Option<&Recollection> {
        self.recollections.get(inquiry)?.first()
    }

    /// `verdict` with the answers to its inquiries. What they can bring back goes ahead of any other cure.
    pub fn told(&self, verdict: Verdict) -> Verdict {
        let answers = verdict
            .inquiries
            .iter()
            .filter_map(|it| self.recollections.get(it));
        let found: Vec<&Recollection> = answers.flatten().collect();
        if found.is_empty() {
            // A change that the program may well ask for needs no word on the history.
            let is_open = !verdict.inquiries.is_empty() && !verdict.is(&codes::REAL_CHANGE);
            let history = verdict
                .history
                .clone()
                .or(self.shortfall().filter(|_| is_open));
            return Verdict { history, ..verdict };
        }
        if let Some((it, stack)) = found
            .iter()
            .find_map(|it| Some((it, it.moved_to.as_ref()?)))
        {
            let name = it.urn.name();
            return Verdict {
                history: Some(format!("{name} was moved to `{stack}`.").into()),
                ..verdict.shown().hinted(format!(
                    "Take {name} out of this program, and read what you need of it through a stack reference."
                ))
            };
        }
        let by_update = grouped(found.iter().copied(), |it| it.after.version);
        let sentences: Vec<String> = by_update.iter().map(|it| story(it, &verdict)).collect();
        let mut offers = Vec::new();
        for offer in found
            .iter()
            .filter_map(|it| it.offer.as_ref())
            .chain(&verdict.offers)
        {
            if !offers.contains(offer) {
                offers.push(offer.clone());
            }
        }
        let verdict = if verdict.support == Support::Unknown && found[0].is_worth_restoring {
            verdict.hinted("That edit may be the cause. Unless it was meant, take it back.")
        } else {
            verdict
        };
        Verdict {
            history: Some(sentences.join(" ").into()),
            offers,
            ..verdict.also_about(found.iter().map(|it| &it.urn))
        }
    }

    fn shortfall(&self) -> Option<Prose> {
        Some(match &self.extent {
            Extent::NotSearched => return None,
            Extent::Unreadable(why) => format!("The history was not searched: {why}.").into(),
            Extent::Searched { updates: 0, .. } => "No earlier state could be read.".into(),
            Extent::Searched { updates, of } if updates == of => prose!(
                "Nothing in the whole history, of {}, explains it.",
                count(*of, "update")
            ),
            Extent::Searched { updates, of } => prose!(
                "Nothing in the last {} of {} updates explains it; `stackmend log STATE` reads further.",
                updates.to_string(),
                of.to_string()
            ),
        })
    }
}

/// `found` are of one update.
fn story(found: &[&Recollection], verdict: &Verdict) -> String {
    let first = found[0];
    let what = found.iter().map(|it| match &it.path {
        Some(path) if verdict.urn.as_ref() == Some(&it.urn) => format!("another `{path}`"),
        Some(path) => format!("another `{path}` for {}", it.urn.name()),
        None => it.urn.name().to_owned(),
    });
    let verb = if first.path.is_some() {
        "changed"
    } else {
        "dropped"
    };
    let by = match &first.agent {
        Agent::Edit => format!("No update {verb} that, so an import or `pulumi state` did."),
        Agent::Refresh(it) => {
            let deed = match first.path {
                None => "dropped that, as one also does with another account's credentials",
                Some(_) if first.is_worth_restoring => "changed that",
                Some(_) => "read the present one from the cloud",
            };
            format!("The refresh of {} (update {}) {deed}.", it.time, it.version)
        }
        Agent::Update(it) => format!("Update {}, of {}, {verb} that.", it.version, it.time),
    };
    format!(
        "After update {} ({}), the state had {}. {by}",
        first.after.version,
        first.after.time,
        at_most(3, what).join(", ")
    )
}

//! Putting inquiries to a stack's earlier states. They are shown here one at a time, the newest first.

use std::collections::{HashMap, HashSet};

use super::past::{Agent, Moment, Recollection};
use crate::check::inquiry::Inquiry;
use crate::diagnose::diffs::harmless::{canonical, leaves};
use crate::diagnose::directory::is_shown_as;
use crate::facts::Facts;
use crate::grouping::indexed;
use crate::json::path::PropertyPath;
use crate::json::{Json, differences};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub const DEEPEST: usize = 20;
/// An update with `--target` leaves other entries as they were, and its record may not say so. So this many are read.
const SHALLOWEST: usize = 3;
/// Of the values that an edit changed in one resource, or in a whole state, this many are reported.
const MOST_EDITS: usize = 5;

pub struct PastSearch<'a> {
    now: LiveResources<'a>,
    open: Vec<Inquiry>,
    /// The update that left the state which is being looked at, and the one after that.
    moment: Option<Moment>,
    later: Option<Moment>,
    pub depth: usize,
    pub changed_by_program: HashSet<Inquiry>,
}

/// A state's live resources.
struct LiveResources<'a> {
    state: &'a State,
    by_name: HashMap<&'a str, Vec<&'a Resource>>,
}

impl<'a> LiveResources<'a> {
    fn of(state: &'a State) -> Self {
        let live = state.resources.iter().filter(|it| !it.delete);
        let by_name = indexed(live, |&it| Some(it.urn.name()));
        Self { state, by_name }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'a Resource> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    fn get(&self, urn: &Urn) -> Option<&'a Resource> {
        self.named(urn.name()).find(|resource| resource.urn == *urn)
    }

    fn open(&self, urn: &Urn) -> Option<Json> {
        self.get(urn)?.open(&self.state.keys).ok()
    }
}

/// What one earlier state says to one inquiry.
enum Reply {
    LookFurther,
    /// It has the input, or lacks the resource, otherwise than the program does now.
    NotAsDeclared,
    Closed(Vec<Recollection>),
}

impl<'a> PastSearch<'a> {
    pub fn new(now: &'a State, inquiries: Vec<Inquiry>) -> Self {
        Self {
            now: LiveResources::of(now),
            open: inquiries,
            moment: None,
            later: None,
            depth: 0,
            changed_by_program: HashSet::new(),
        }
    }

    pub fn wants_more(&self) -> bool {
        self.depth < DEEPEST && !self.open.is_empty()
    }

    /// `old` is the state after `moment`. Returns the inquiries that it answers.
    pub fn see(&mut self, old: &State, moment: Moment) -> Vec<(Inquiry, Vec<Recollection>)> {
        let then = LiveResources::of(old);
        let is_up = moment.kind == "update" && moment.succeeded && moment.is_targeted != Some(true);
        let is_whole_up = is_up && moment.is_targeted == Some(false);
        self.later = self.moment.replace(moment);
        self.depth += 1;
        let mut answered = Vec::new();
        for inquiry in std::mem::take(&mut self.open) {
            match self.answer(&inquiry, &then) {
                Reply::Closed(found) => answered.push((inquiry, found)),
                Reply::LookFurther => self.open.push(inquiry),
                Reply::NotAsDeclared => {
                    self.changed_by_program
                        .extend(is_up.then(|| inquiry.clone()));
                    let is_of_preview = !matches!(inquiry, Inquiry::Lost { is_met: true, .. });
                    let is_settled = is_of_preview && self.changed_by_program.contains(&inquiry);
                    let is_beyond_doubt = is_whole_up && matches!(inquiry, Inquiry::Input { .. });
                    if !is_beyond_doubt && (!is_settled || self.depth < SHALLOWEST) {
                        self.open.push(inquiry);
                    }
                }
            }
        }
        answered
    }

    fn answer(&self, inquiry: &Inquiry, then: &LiveResources<'_>) -> Reply {
        match inquiry {
            Inquiry::Input {
                urn,
                property,
                declared,
            } => self.of_input(then, urn, property, declared.as_deref()),
            Inquiry::Output { urn, property } => self.of_output(then, urn, property),
            Inquiry::Lost {
                kind, name, urn, ..
            } => {
                let is_it = |it: &&Resource| {
                    urn.as_ref()
                        .map_or_else(|| is_shown_as(&it.type_token, kind), |urn| it.urn == *urn)
                };
                let lost: Vec<&Resource> = then
                    .named(name)
                    .filter(is_it)
                    .filter(|it| self.now.get(&it.urn).is_none())
                    .collect();
                match lost.as_slice() {
                    [] => Reply::NotAsDeclared,
                    [only] => self.of_lost(only),
                    _ => Reply::Closed(Vec::new()),
                }
            }
            Inquiry::Edits(urn) => self.of_edits(then, urn.as_ref()),
        }
    }

    fn recollection(
        &self,
        urn: &Urn,
        path: Option<PropertyPath>,
        agent: Agent,
        is_worth_restoring: bool,
    ) -> Option<Recollection> {
        Some(Recollection {
            urn: urn.clone(),
            path,
            after: self.moment.clone()?,
            agent,
            is_worth_restoring,
            offer: None,
            moved_to: None,
        })
    }

    /// Pulumi stamps a resource that it changes, so an unchanged stamp means that it did not.
    fn agent(&self, is_stamp_kept: bool) -> Agent {
        match &self.later {
            Some(later) if is_stamp_kept || later.kind == "import" => Agent::Edit,
            Some(later) if later.kind == "refresh" => Agent::Refresh(later.clone()),
            Some(later) => Agent::Update(later.clone()),
            None => Agent::Edit,
        }
    }

    fn of_lost(&self, resource: &Resource) -> Reply {
        let agent = match self.agent(false) {
            Agent::Refresh(later) | Agent::Update(later) if !later.deletes => Agent::Edit,
            agent => agent,
        };
        // What an update deleted is gone, and an object of its name is another one.
        let is_worth_restoring = resource.retain || !matches!(agent, Agent::Update(_));
        let found = self.recollection(&resource.urn, None, agent, is_worth_restoring);
        Reply::Closed(Vec::from_iter(found))
    }

    /// The value at `path` then and now, and what changed it; if both entries stand for one object, and it is open.
    fn both(
        &self,
        then: &LiveResources<'_>,
        urn: &Urn,
        path: &PropertyPath,
    ) -> Option<([Json; 2], Agent)> {
        let (old, new) = (then.open(urn)?, self.now.open(urn)?);
        let values = [&old, &new].map(|tree| tree.at(path).cloned().unwrap_or_default());
        let is_closed = values
            .iter()
            .any(|it| it.any(|part| part.revealed().is_err()));
        (old.text("id") == new.text("id") && !is_closed)
            .then(|| (values, self.agent(is_stamp_kept(&old, &new))))
    }

    fn of_input(
        &self,
        then: &LiveResources<'_>,
        urn: &Urn,
        property: &PropertyPath,
        declared: Option<&str>,
    ) -> Reply {
        let path = PropertyPath::of(&["inputs"]).join(property);
        let Some(([was, is], agent)) = self.both(then, urn, &path) else {
            return Reply::Closed(Vec::new());
        };
        // The program's value is hidden, so all that can be learnt is whether a refresh wrote the stored one.
        let Some(declared) = declared else {
            let is_of_up = self.moment.as_ref().is_some_and(|it| it.kind == "update");
            return match (leaves(&was, &is).is_empty(), agent) {
                (true, _) if !is_of_up => Reply::LookFurther,
                (false, agent @ Agent::Refresh(_)) => Reply::Closed(Vec::from_iter(
                    self.recollection(urn, Some(path), agent, false),
                )),
                _ => Reply::Closed(Vec::new()),
            };
        };
        if leaves(&was, &is).is_empty() || canonical(&was) != declared {
            return Reply::NotAsDeclared;
        }
        // An input that the program itself replaced, and now sets back, is the program's change.
        if matches!(agent, Agent::Update(_)) {
            return Reply::Closed(Vec::new());
        }
        let was_edited = matches!(agent, Agent::Edit);
        Reply::Closed(Vec::from_iter(self.recollection(
            urn,
            Some(path),
            agent,
            was_edited,
        )))
    }

    fn of_output(&self, then: &LiveResources<'_>, urn: &Urn, property: &PropertyPath) -> Reply {
        let path = PropertyPath::of(&["outputs"]).join(property);
        let Some(([was, is], agent)) = self.both(then, urn, &path) else {
            return Reply::Closed(Vec::new());
        };
        if leaves(&was, &is).is_empty() {
            return Reply::LookFurther;
        }
        // The cloud is the truth: what a refresh or an update read there is not taken back.
        let is_worth_restoring = matches!(agent, Agent::Edit) || (is.is_empty() && !was.is_null());
        Reply::Closed(Vec::from_iter(self.recollection(
            urn,
            Some(path),
            agent,
            is_worth_restoring,
        )))
    }

    fn of_edits(&self, then: &LiveResources<'_>, urn: Option<&Urn>) -> Reply {
        let all = || {
            self.now
                .state
                .resources
                .iter()
                .filter(|resource| resource.custom && !resource.delete)
        };
        let asked: Vec<&Resource> =
            urn.map_or_else(|| all().collect(), |urn| Vec::from_iter(self.now.get(urn)));
        let changed = asked
            .into_iter()
            .filter(|it| then.get(&it.urn).is_some_and(|old| *old.text != *it.text));
        let mut found = Vec::new();
        for resource in changed {
            let Some((old, new)) = then.open(&resource.urn).zip(self.now.open(&resource.urn))
            else {
                continue;
            };
            if matches!(self.agent(is_stamp_kept(&old, &new)), Agent::Edit) {
                let edit = |path| self.recollection(&resource.urn, Some(path), Agent::Edit, true);
                found.extend(edited_places(&old, &new).into_iter().filter_map(edit));
            }
            if found.len() >= MOST_EDITS {
                break;
            }
        }
        found.truncate(MOST_EDITS);
        // A failed update saves the edited state too, so the edit may lie behind it.
        if found.is_empty() && self.depth < SHALLOWEST {
            Reply::LookFurther
        } else {
            Reply::Closed(found)
        }
    }
}

fn is_stamp_kept(old: &Json, new: &Json) -> bool {
    !old.text("modified").is_empty() && old.text("modified") == new.text("modified")
}

/// The id and the outputs that differ. A closed secret differs each time that it is sealed.
fn edited_places(old: &Json, new: &Json) -> Vec<PropertyPath> {
    let mut places = Vec::new();
    for difference in differences(old, new) {
        let place = PropertyPath(difference.path.iter().take(2).cloned().collect());
        let is_closed = [old, new]
            .iter()
            .filter_map(|tree| tree.at(&place))
            .any(|it| it.any(|part| part.revealed().is_err()));
        let counts = matches!(place.field(), Some("outputs" | "id"))
            && Facts::records_of_shape().all(|record| record != place);
        if counts && !is_closed && !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

//! What a stack's earlier states say of a finding. They are shown here one at a time, the newest first.

use std::collections::HashMap;

use super::errors::is_shown_as;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::inquiry::Inquiry;
use crate::facts::Facts;
use crate::json::path::PropertyPath;
use crate::json::special::is_marker;
use crate::json::{Json, differences};
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// One update, as far as it matters here.
#[derive(Clone, Debug)]
pub struct Moment {
    pub version: u64,
    pub time: String,
    /// Such as `update`, `refresh` or `import`.
    pub kind: String,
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
    /// The position of the finding that asked.
    pub finding: usize,
    pub urn: Urn,
    /// `None` for a whole resource.
    pub path: Option<PropertyPath>,
    pub agent: Agent,
    /// Whether bringing it back is a cure.
    pub is_worth_restoring: bool,
}

/// A question that no state has answered yet.
struct Open {
    finding: usize,
    inquiry: Inquiry,
    /// Nothing speaks against its finding, so only the last few updates are asked.
    is_routine: bool,
}

/// How many updates are read for a finding that has no better explanation, and for one that has.
pub const DEEPEST: usize = 20;
const ROUTINE_DEPTH: usize = 3;
/// Of the values that an edit changed in one resource, or in a whole state, this many are reported.
const MOST_EDITS: usize = 5;

pub struct PastSearch<'a> {
    now: LiveResources<'a>,
    open: Vec<Open>,
    /// The update after the state that is shown next.
    later: Option<Moment>,
    pub depth: usize,
}

/// A state's live resources.
struct LiveResources<'a> {
    state: &'a State,
    by_name: HashMap<&'a str, Vec<&'a Resource>>,
}

impl<'a> LiveResources<'a> {
    fn of(state: &'a State) -> Self {
        let mut by_name: HashMap<&str, Vec<&Resource>> = HashMap::new();
        for resource in state.resources.iter().filter(|resource| !resource.delete) {
            by_name
                .entry(resource.urn.name())
                .or_default()
                .push(resource);
        }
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

/// What one earlier state says to one question.
enum Reply {
    LookFurther,
    Closed(Vec<Recollection>),
}

impl<'a> PastSearch<'a> {
    pub fn new(now: &'a State, findings: &[&mut Finding]) -> Self {
        let mut open = Vec::new();
        for (at, finding) in findings.iter().enumerate() {
            let is_routine = finding.is(&codes::REAL_CHANGE);
            open.extend(finding.extra.inquiries.iter().map(|inquiry| Open {
                finding: at,
                inquiry: inquiry.clone(),
                is_routine,
            }));
        }
        let now = if open.is_empty() {
            LiveResources {
                state: now,
                by_name: HashMap::new(),
            }
        } else {
            LiveResources::of(now)
        };
        Self {
            now,
            open,
            later: None,
            depth: 0,
        }
    }

    pub fn wants_more(&self) -> bool {
        self.depth < DEEPEST
            && self
                .open
                .iter()
                .any(|open| !open.is_routine || self.depth < ROUTINE_DEPTH)
    }

    /// `old` is the state after `moment`.
    pub fn see(&mut self, old: &State, moment: Moment) -> Vec<Recollection> {
        let then = LiveResources::of(old);
        let mut found = Vec::new();
        let mut open = std::mem::take(&mut self.open);
        open.retain(|it| !it.is_routine || self.depth < ROUTINE_DEPTH);
        open.retain(|question| match self.answer(question, &then) {
            Reply::LookFurther => true,
            Reply::Closed(recollections) => {
                found.extend(recollections);
                false
            }
        });
        (self.open, self.later, self.depth) = (open, Some(moment), self.depth + 1);
        found
    }

    fn answer(&self, question: &Open, then: &LiveResources<'_>) -> Reply {
        match &question.inquiry {
            Inquiry::Value {
                urn,
                path,
                declared,
            } => self.of_value(question, then, urn, path, declared.as_ref()),
            Inquiry::Lost { kind, name, urn } => {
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
                    [] => Reply::LookFurther,
                    [only] => Reply::Closed(vec![self.of_lost(question, only)]),
                    _ => Reply::Closed(Vec::new()),
                }
            }
            Inquiry::Edits(urn) => self.of_edits(question, then, urn.as_ref()),
        }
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

    fn of_lost(&self, question: &Open, resource: &Resource) -> Recollection {
        let agent = match self.agent(false) {
            Agent::Refresh(later) | Agent::Update(later) if !later.deletes => Agent::Edit,
            agent => agent,
        };
        // What an update deleted is gone, and an object of its name is another one.
        let is_worth_restoring = resource.retain || !matches!(agent, Agent::Update(_));
        Recollection {
            finding: question.finding,
            urn: resource.urn.clone(),
            path: None,
            agent,
            is_worth_restoring,
        }
    }

    /// The resource then and now, if both stand for one object.
    fn both(&self, then: &LiveResources<'_>, urn: &Urn) -> Option<(Json, Json)> {
        let (old, new) = (then.open(urn)?, self.now.open(urn)?);
        (old.text("id") == new.text("id")).then_some((old, new))
    }

    fn of_value(
        &self,
        question: &Open,
        then: &LiveResources<'_>,
        urn: &Urn,
        path: &PropertyPath,
        declared: Option<&Json>,
    ) -> Reply {
        let Some((old, new)) = self.both(then, urn) else {
            return Reply::Closed(Vec::new());
        };
        let (was, is) = (old.at(path), new.at(path));
        if [was, is]
            .into_iter()
            .flatten()
            .any(|value| value.any(|part| part.revealed().is_err()))
        {
            return Reply::Closed(Vec::new());
        }
        if is_same(was, is) {
            return Reply::LookFurther;
        }
        let agent = self.agent(is_stamp_kept(&old, &new));
        let is_visible =
            declared.is_none_or(|it| !it.any(|part| part.as_str().is_some_and(is_marker)));
        let was_declared = is_visible && is_same(was, declared);
        let is_input = path.field() == Some("inputs");
        // An input that the program itself replaced, and now sets back, is the program's change.
        if is_input && (!was_declared || matches!(agent, Agent::Update(_))) {
            return Reply::Closed(Vec::new());
        }
        let is_lost = is.is_none_or(Json::is_empty) && !is_input;
        // The cloud is the truth: what a refresh or an update read there is not taken back.
        let is_worth_restoring = matches!(agent, Agent::Edit) || (is_lost && was.is_some());
        let path = Some(path.clone());
        Reply::Closed(vec![Recollection {
            finding: question.finding,
            urn: urn.clone(),
            path,
            agent,
            is_worth_restoring,
        }])
    }

    fn of_edits(&self, question: &Open, then: &LiveResources<'_>, urn: Option<&Urn>) -> Reply {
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
                found.extend(
                    edited_places(&old, &new)
                        .into_iter()
                        .map(|path| Recollection {
                            finding: question.finding,
                            urn: resource.urn.clone(),
                            path: Some(path),
                            agent: Agent::Edit,
                            is_worth_restoring: true,
                        }),
                );
            }
            if found.len() >= MOST_EDITS {
                break;
            }
        }
        found.truncate(MOST_EDITS);
        // A failed update saves the edited state too, so the edit may lie behind it.
        if found.is_empty() && self.depth + 1 < ROUTINE_DEPTH {
            Reply::LookFurther
        } else {
            Reply::Closed(found)
        }
    }
}

fn is_same(one: Option<&Json>, other: Option<&Json>) -> bool {
    let [one, other] = [one, other].map(|value| value.cloned().unwrap_or_default());
    let is_bookkeeping = |path: &PropertyPath| {
        path.iter()
            .any(|it| it.key().is_some_and(Facts::is_list_of_defaults))
    };
    differences(&one, &other)
        .iter()
        .all(|difference| is_bookkeeping(&difference.path))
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

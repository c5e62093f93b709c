//! The deletes of objects that another entry keeps: of the same state, or of another stack.

use std::collections::{HashMap, HashSet};

use crate::check::certainty::Test;
use crate::check::codes;
use crate::check::cure::Cure;
use crate::check::remedy::Operation;
use crate::check::severity::Severity;
use crate::check::verdict::Verdict;
use crate::diagnose::case::Case;
use crate::facts::Facts;
use crate::facts::identity::{Claim, Sameness, names_object, owns_its_id};
use crate::facts::naming::names_in;
use crate::facts::owners::OtherStacks;
use crate::facts::rivals::rivals;
use crate::runs::step::{PreviewStep, StepOp};
use crate::state::State;
use crate::state::graph::Graph;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

pub fn verdicts(case: &Case<'_>, steps: &[&PreviewStep]) -> Vec<Verdict> {
    let Some(state) = case.state else {
        return Vec::new();
    };
    let is_delete = |step: &&PreviewStep| step.op == StepOp::Delete && !step.is_refresh;
    let deletes: Vec<&PreviewStep> = steps.iter().copied().filter(is_delete).collect();
    let mut found = twins(&deletes, state);
    found.extend(behind_own_code(&deletes, steps, state));
    if let Some(others) = case.other_stacks {
        found.extend(by_other_stacks(steps, state, others));
    }
    found
}

/// The deletes of an object that another resource of the state, which stays, also stands for.
fn twins(deletes: &[&PreviewStep], state: &State) -> Vec<Verdict> {
    let deleted: HashSet<&Urn> = deletes.iter().map(|step| &step.urn).collect();
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut told = HashSet::new();
    for pair in rivals(&Graph::new(&state.resources), &state.keys, names_object) {
        let mut both = [pair.first, pair.second].map(|at| &state.resources[at]);
        both.sort_by_key(|it| deleted.contains(&it.urn));
        let [kept, going] = both;
        let is_divided = deleted.contains(&going.urn) && !deleted.contains(&kept.urn);
        let deletes_object = !going.retain && !going.external && !going.delete && !kept.delete;
        if pair.sameness == Sameness::Same
            && is_divided
            && deletes_object
            && told.insert(&going.urn)
        {
            let fact = format!(
                "The program keeps this very object as {}: both have the same id.",
                kept.urn.label()
            );
            found.push(keeping(&fact, going));
        }
    }
    found
}

/// The deletes of a dynamic resource that has the id or the name of one that stays, or that `steps` create.
/// Only its code knows what it deletes.
fn behind_own_code(
    deletes: &[&PreviewStep],
    steps: &[&PreviewStep],
    state: &State,
) -> Vec<Verdict> {
    let deleted: HashSet<&Urn> = deletes.iter().map(|step| &step.urn).collect();
    let is_dynamic = |urn: &Urn| Facts::of_type(urn.type_token()).manages_anything();
    if !deleted.iter().any(|urn| is_dynamic(urn)) {
        return Vec::new();
    }
    let (graph, all) = (Graph::new(&state.resources), &state.resources);
    let mut staying: HashMap<String, &Urn> = HashMap::new();
    for step in steps
        .iter()
        .filter(|step| step.op == StepOp::Create && !is_dynamic(&step.urn))
    {
        let names = names_in(&step.new).into_iter();
        staying.extend(names.map(|(_, name)| (name.to_owned(), &step.urn)));
    }
    for (at, it) in all.iter().enumerate() {
        if names_object(it) && !it.delete && !deleted.contains(&it.urn) && !is_dynamic(&it.urn) {
            let claim = Claim::at(&graph, at, &state.keys);
            staying.extend(
                claim
                    .names()
                    .into_iter()
                    .map(|name| (name.to_owned(), &it.urn)),
            );
        }
    }
    let mut found = Vec::new();
    for (at, going) in all.iter().enumerate() {
        if !deleted.contains(&going.urn)
            || !is_dynamic(&going.urn)
            || going.retain
            || going.external
        {
            continue;
        }
        // One that depends on its namesake was made after it, to do something with it.
        let is_own = |kept: &&&Urn| going.links.iter().all(|link| link.urn != ***kept);
        let claim = Claim::at(&graph, at, &state.keys);
        let names = claim.names();
        if let Some(kept) = names
            .iter()
            .filter_map(|name| staying.get(*name))
            .find(is_own)
        {
            found.push(Verdict {
                message: format!(
                    "It has the id or the name of {}, which the program keeps. If its code manages that object, `up` deletes it.",
                    kept.label()
                ),
                severity: Severity::Warning,
                ..keeping("", going).likely(Test::FindObject)
            });
        }
    }
    found
}

/// The deletes and replacements of an object that another stack owns too.
fn by_other_stacks(steps: &[&PreviewStep], state: &State, others: &OtherStacks) -> Vec<Verdict> {
    let destroying = steps.iter().filter(|step| step.destroys());
    let destroyed: HashSet<&Urn> = destroying.map(|step| &step.urn).collect();
    let is_going = |it: &Resource| destroyed.contains(&it.urn) && owns_its_id(it) && !it.retain;
    let mut found = Vec::new();
    for it in others.owners_of(state, is_going) {
        if it.sameness == Sameness::Same && !it.owner.delete {
            let fact = format!(
                "`{}` keeps this very object, as {}.",
                it.stack,
                it.owner.urn.label()
            );
            found.push(keeping(&fact, it.of));
        }
    }
    found
}

fn keeping(fact: &str, going: &Resource) -> Verdict {
    let forget = Cure::steps(vec![Operation::detach(true)])
        .on(&going.urn)
        .labelled("Forget the old name");
    Verdict::new(&codes::DELETES_KEPT_OBJECT, fact)
        .cured_by([forget])
        .unasked()
        .of_step(StepOp::Delete.name())
        .about(&going.urn)
}
